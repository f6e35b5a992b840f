//! Fits a capsule to stairs and ramps that rise into it.
//!
//! A wide capsule with a low step touches the ground ahead of it. Such ground is no wall, so it
//! need only stay out of the promised share of the radius. Where even that is too much, as at the
//! back of a tread, the path rises off the ground, by less than a step.

use std::f32::consts::SQRT_2;

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};

use super::{
    clearance::Body,
    filter::SpanFilter,
    footing::{SLACK, gradient_of},
    geometry::BodyProbe,
    spans::{Span, SpanField},
};
use crate::settings::profile::Profile;

/// The share of the radius that a raise clears by an edge. What it has over the promised share lets
/// the straight way between two centres pass a nosing or a crest.
const OVER_EDGES: f32 = 0.92;
/// How many times the range of a raise is halved.
const HALVINGS: u32 = 6;
/// The parts of an edge in which a raised path is compared with the ground.
const PARTS: u32 = 16;
const QUAD_SIDES: [(usize, usize); 4] = [(0, 1), (0, 2), (1, 3), (2, 3)];

struct Incline {
    /// The most that it rises under the body.
    lift: f32,
    /// It is all slope, with no tread or landing whose edge a path must round.
    is_ramp: bool,
}

/// The ground under one point of an edge.
struct Sample {
    ground: Vec3,
    gradient: Vec2,
    /// The highest that a path may run there.
    path: f32,
}

impl SpanFilter<'_> {
    /// How far above a span a path must run, if only rising ground keeps the capsule off it.
    pub fn raise_on_incline(&self, body: &Body, ground: &SpanField, index: usize) -> Option<f32> {
        let Profile { radius, height, step, .. } = *self.profile;
        let Incline { lift, is_ramp } = self.incline_at(ground, index)?;
        let feet = self.feet(&ground.spans[index]);
        let is_clear = |probe: BodyProbe| self.geometry.obstruction(&probe).is_none();

        // Above that ground, walls still keep the full radius away.
        let standing = body.standing.across(&[feet]);
        let above_ground = if standing.bottom + lift <= standing.top {
            BodyProbe { bottom: standing.bottom + lift, ..standing }
        } else {
            let bottom = (step + lift).min(height - SLACK);
            BodyProbe::cylinder(feet, bottom, standing.top.max(bottom + SLACK), standing.radius)
        };
        if !is_clear(above_ground) {
            return None;
        }

        let aim = if is_ramp { body.moving.radius + SLACK } else { OVER_EDGES * radius };
        let clears = |raise: f32| {
            let center = standing.bottom + raise;
            is_clear(BodyProbe::capsule(feet, center, center, aim))
        };
        if clears(0.0) {
            return is_clear(body.moving.across(&[feet])).then_some(0.0);
        }
        let (mut short, mut enough) = (0.0, (step - self.profile.height_tolerance()).max(0.0));
        for _ in 0..HALVINGS {
            let middle = enough.midpoint(short);
            *(if clears(middle) { &mut enough } else { &mut short }) = middle;
        }
        // A low ceiling may leave no room for the raise.
        [enough, 0.0]
            .into_iter()
            .find(|raise| is_clear(body.moving.across(&[feet + Vec3::Y * raise])))
    }

    /// The joined ground that rises around a span, if it can touch the capsule and is no
    /// more than a step over the steepest slope.
    fn incline_at(&self, ground: &SpanField, index: usize) -> Option<Incline> {
        let (Profile { radius, step, .. }, cell_size) = (self.profile, self.settings.cell_size);
        let middle = &ground.spans[index];
        let mut incline = Incline { lift: 0.0, is_ramp: true };
        let (mut touches, mut is_too_steep) = (false, false);
        ground.spread(index, (radius / cell_size) as i32 + 1, |other| {
            let span = &ground.spans[other];
            let rise = span.height - middle.height;
            if rise <= *step {
                return;
            }
            let distance = (span.column - middle.column).as_vec2().length() * cell_size;
            // A tread may begin anywhere after the centre before its own.
            let nearest = (distance - SQRT_2 * cell_size).max(0.0);
            if nearest < *radius {
                incline.lift = incline.lift.max(rise);
                incline.is_ramp &= span.gradient.length() * distance > rise / 2.0;
                touches |= nearest.hypot((step + radius - rise).max(0.0)) < *radius;
                is_too_steep |= rise > step + distance * self.profile.gradient() + 0.01;
            }
        });
        (touches && !is_too_steep).then_some(incline)
    }

    /// Whether the capsule fits over an edge or a quad that has a span on an incline.
    pub fn fits_on_incline(&self, body: &Body, spans: &[&Span]) -> bool {
        let (mut feet, mut path) = ([Vec3::ZERO; 4], [Vec3::ZERO; 4]);
        for (nth, span) in spans.iter().enumerate() {
            feet[nth] = self.feet(span);
            path[nth] = feet[nth].with_y(span.path_height());
        }
        if self.geometry.obstruction(&body.moving.across(&path[..spans.len()])).is_some() {
            return false;
        }
        if let [near, far] = *spans {
            return self.keeps_to_ground(near, far, 0.0);
        }
        // Inside a quad, a line bulges by at most this over the heights at its ends.
        let bulge = (path[0].y + path[3].y - path[1].y - path[2].y).abs() / 4.0;
        let keeps =
            |(near, far): (usize, usize)| self.keeps_to_ground(spans[near], spans[far], bulge);
        self.is_clear_at_step(&feet) && (feet == path || QUAD_SIDES.into_iter().all(keeps))
    }

    /// Whether nothing stands a step above these points or between them. A raised capsule could
    /// pass over such a rail.
    fn is_clear_at_step(&self, feet: &[Vec3]) -> bool {
        let height = self.profile.step + 3.0 * SLACK;
        let probe = BodyProbe::capsule(Vec3::ZERO, height, height, SLACK).across(feet);
        self.geometry.obstruction(&probe).is_none()
    }

    /// Whether a path along an edge climbs no rail, and stays within a step of the ground with
    /// `margin` to spare.
    fn keeps_to_ground(&self, near: &Span, far: &Span, margin: f32) -> bool {
        let (step, tolerance) = (self.profile.step + SLACK, self.profile.height_tolerance());
        let (from, to) = (self.feet(near), self.feet(far));
        let [near_raise, far_raise] = [near, far].map(|span| span.raise.unwrap_or(0.0));
        let sample_at = |part: u32| {
            let share = part as f32 / PARTS as f32;
            let (feet, raise) = (from.lerp(to, share), near_raise.lerp(far_raise, share));
            let surface = self.ground_at(feet.xz(), feet.y - step, feet.y + step)?;
            Some(Sample {
                ground: feet.with_y(surface.height),
                gradient: gradient_of(&surface),
                path: feet.y + raise + raise.min(tolerance),
            })
        };
        // A sample that finds no ground is over a crack, which the footing has allowed.
        let samples: Vec<Sample> = (0..=PARTS).filter_map(sample_at).collect();
        samples.windows(2).all(|pair| {
            // A riser may stand anywhere between two samples, so the lower ground counts for both.
            let lowest = |at: &Sample| {
                let carried = |other: &Sample| {
                    other.ground.y + other.gradient.dot((at.ground - other.ground).xz())
                };
                at.ground.with_y(carried(&pair[0]).min(carried(&pair[1])))
            };
            pair.iter().all(|at| at.path - lowest(at).y + margin <= step)
                && self.is_clear_at_step(&[lowest(&pair[0]), lowest(&pair[1])])
        })
    }
}
