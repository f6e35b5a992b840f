//! What lies between two columns: slopes, steps and cracks.

use glam::{Vec2, Vec3Swizzles};

use super::{
    columns::best_floor,
    filter::SpanFilter,
    geometry::{DownRay, Surface},
    raster::tidy,
    spans::Span,
};
use crate::lattice::{coords::center_of, direction::STEPS};

/// How many times the span between two columns is halved in search of a step.
const HALVINGS: u32 = 4;
/// Metres by which the ground may differ from a smooth slope without being looked into.
pub const SMOOTH: f32 = 0.01;
pub const SLACK: f32 = 1e-3;

/// The ground between two floors, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    Broken,
    /// Along a crack: not a ledge, but not a way either.
    Crack,
    /// Across a crack or a steep strip, which a path may cross square on but not follow.
    Seam,
    Firm,
}

/// The ground at some share of the way between two columns.
#[derive(Clone, Copy)]
struct Sample {
    share: f32,
    height: f32,
    /// The rise over a whole cell at this slope.
    rise: f32,
}

pub fn gradient_of(surface: &Surface) -> Vec2 {
    -surface.normal.xz() / surface.normal.y
}

impl SpanFilter<'_> {
    /// The top surface between two heights, if it can be stood on.
    pub fn ground_at(&self, position: Vec2, bottom: f32, top: f32) -> Option<Surface> {
        let surfaces = &mut *self.surfaces.borrow_mut();
        surfaces.clear();
        self.geometry.cast_down(&DownRay { position, top, bottom }, surfaces);
        surfaces.retain_mut(|surface| {
            tidy(surface, self.settings.two_sided)
                && surface.height >= bottom
                && surface.underside.min(surface.height) <= top
        });
        let highest = surfaces.iter().map(|surface| surface.height).reduce(f32::max)?;
        let best = *best_floor(
            surfaces.iter().filter(|surface| surface.height >= highest - 2.0 * SLACK),
            |surface| **surface,
        )?;
        (best.height <= top && self.refusal_of(&best).is_none()).then_some(best)
    }

    #[inline]
    pub fn footing(&self, near: &Span, far: &Span, axis: usize) -> Footing {
        if near.bridges.is_some() || far.bridges.is_some() {
            let across = near.bridges.xor(far.bridges) == Some(axis as u8);
            return match (far.height - near.height).abs() <= self.profile.step + SLACK {
                true if across => Footing::Seam,
                true => Footing::Crack,
                false => Footing::Broken,
            };
        }
        let sample = |share: f32, span: &Span| Sample {
            share,
            height: span.height,
            rise: span.gradient[axis] * self.settings.cell_size,
        };
        let ends = [sample(0.0, near), sample(1.0, far)];
        if self.is_smooth(ends) {
            Footing::Firm
        } else {
            self.footing_between(near, axis, ends, ends, HALVINGS)
        }
    }

    /// Whether one slope, or two with a shallow crease, explain both samples.
    #[inline]
    fn is_smooth(&self, [near, far]: [Sample; 2]) -> bool {
        let (span, rise) = (far.share - near.share, far.height - near.height);
        let (least, most) = (near.rise.min(far.rise) * span, near.rise.max(far.rise) * span);
        (least - SMOOTH..=most + SMOOTH).contains(&rise)
            && (most - least) / 4.0 <= self.profile.step + SLACK
    }

    fn footing_between(
        &self,
        origin: &Span,
        axis: usize,
        whole: [Sample; 2],
        [near, far]: [Sample; 2],
        halvings: u32,
    ) -> Footing {
        let (step, cell_size) = (self.profile.step + SLACK, self.settings.cell_size);
        let (span, rise) = (far.share - near.share, far.height - near.height);
        if self.is_smooth([near, far]) {
            return Footing::Firm;
        }
        if halvings == 0 {
            let jump = rise - (near.rise + far.rise) / 2.0 * span;
            return if jump.abs() <= step { Footing::Firm } else { Footing::Broken };
        }
        let sample_at = |part: f32| {
            let share = near.share + span * part;
            let position =
                center_of(origin.column, cell_size) + STEPS[axis].as_vec2() * (share * cell_size);
            let surface = self.ground_at(
                position,
                near.height.min(far.height) - step,
                near.height.max(far.height) + step,
            )?;
            // A path runs straight from centre to centre, and must stay within a step of the ground.
            let chord = whole[0].height + (whole[1].height - whole[0].height) * share;
            let sample = Sample {
                share,
                height: surface.height,
                rise: gradient_of(&surface)[axis] * cell_size,
            };
            ((surface.height - chord).abs() <= step).then_some(sample)
        };
        let (middle, at_best) = match sample_at(0.5) {
            Some(middle) => (middle, Footing::Firm),
            None if rise.abs() <= step => return Footing::Seam,
            None => match sample_at(0.25).or_else(|| sample_at(0.75)) {
                Some(aside) => (aside, Footing::Seam),
                None => return Footing::Broken,
            },
        };
        match self.footing_between(origin, axis, whole, [near, middle], halvings - 1) {
            Footing::Broken => Footing::Broken,
            first => first.min(at_best).min(self.footing_between(
                origin,
                axis,
                whole,
                [middle, far],
                halvings - 1,
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::spans::SpanField, *};
    use crate::{Bounds, GridSettings, fixtures::*};

    fn ground(boxes: &[Bounds]) -> SpanField {
        Boxes(boxes.into()).spans(&GridSettings::default())
    }

    #[test]
    fn the_gradient_points_uphill() {
        let surface = Surface::new(0.0, glam::Vec3::new(-0.6, 0.8, 0.0));
        assert!(gradient_of(&surface).abs_diff_eq(Vec2::new(0.75, 0.0), 1e-6));
    }

    #[test]
    fn a_step_is_firm_up_to_the_limit() {
        for (height, footing) in [(0.4, Footing::Firm), (0.42, Footing::Broken)] {
            let ground = ground(&[GROUND, slab(2.0..8.0, 0.0..height)]);
            assert_eq!(footings(&ground, 7), [footing, Footing::Firm]);
        }
    }

    #[test]
    fn two_steps_within_one_cell_may_add_up_to_more_than_one() {
        let ground = ground(&[GROUND, slab(1.95..8.0, 0.0..0.3), slab(2.05..8.0, 0.0..0.6)]);
        assert_eq!(footings(&ground, 7)[0], Footing::Firm);
    }
}
