//! Sweeps a shape through the colliders near it.

use avian3d::parry::{
    bounding_volume::BoundingVolume,
    math::Pose,
    query::{self, ShapeCastOptions},
    shape::Shape,
};
use bevy::prelude::*;

/// Metres that a body keeps from what it touches, so that a sweep along a surface does not hit it.
pub const SKIN: f32 = 0.01;
/// Metres by which two characters may overlap. A crowd counts on that in a crush.
const SQUEEZE: f32 = 0.06;
/// The sine of the flattest angle at which all of that is kept.
const GRAZING: f32 = 0.1;
/// The most surfaces that one move is bent by, or that a body is pushed out of.
const MOST_BENDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// What stands firm, and whether the grid knows of it.
    Level {
        is_scanned: bool,
    },
    /// A dynamic body, which gives way.
    Loose(Entity),
    Character,
}

pub struct Nearby<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Pose,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    /// The share of the way that is clear.
    pub share: f32,
    pub point: Vec3,
    /// Out of what was hit.
    pub normal: Vec3,
    pub other: &'a Nearby<'a>,
}

/// A shape, and all that it may meet. Its places are offsets from its `pose`.
#[derive(Clone, Copy)]
pub struct Sweeper<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Pose,
    pub nearby: &'a [Nearby<'a>],
}

impl<'a> Sweeper<'a> {
    fn pose_at(&self, place: Vec3) -> Pose {
        Pose::from_parts(self.pose.translation + place, self.pose.rotation)
    }

    /// The height of its lowest point.
    pub fn bottom(&self, place: Vec3) -> f32 {
        self.shape.compute_aabb(&self.pose_at(place)).mins.y
    }

    /// The first thing in its way. It does not stand on characters, so they stop no fall.
    pub fn cast(&self, from: Vec3, way: Vec3) -> Option<Hit<'a>> {
        let (direction, length) = (way.try_normalize()?, way.length());
        let options = ShapeCastOptions {
            max_time_of_impact: length + SKIN / GRAZING,
            stop_at_penetration: false,
            ..default()
        };
        let start = self.pose_at(from);
        let end = self.pose_at(from + way);
        let swept = self.shape.compute_swept_aabb(&start, &end).loosened(2.0 * SKIN);
        let may_stop = |other: &&Nearby| {
            (other.kind != Kind::Character || way.xz() != Vec2::ZERO)
                && other.shape.compute_aabb(&other.pose).intersects(&swept)
        };
        let hits = self.nearby.iter().filter(may_stop).filter_map(|other| {
            let (pose, shape) = (&other.pose, other.shape);
            let hit =
                query::cast_shapes(pose, Vec3::ZERO, shape, &start, direction, self.shape, options);
            let hit = hit.ok()??;
            let normal = (pose.rotation * hit.normal1).try_normalize()?;
            let approach = -normal.dot(direction);
            let gap = match other.kind {
                Kind::Character => {
                    let contact = query::contact(pose, shape, &start, self.shape, 0.0).ok()?;
                    contact.map_or(0.0, |contact| -contact.dist) - SQUEEZE
                }
                _ => SKIN,
            };
            let clear = hit.time_of_impact - gap / approach.max(GRAZING);
            let (share, point) = ((clear / length).clamp(0.0, 1.0), *pose * hit.witness1);
            (approach > 1e-3 && clear < length).then_some(Hit { share, point, normal, other })
        });
        hits.min_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// Where a straight move ends.
    pub fn advance(&self, from: Vec3, way: Vec3) -> (Vec3, Option<Hit<'a>>) {
        let hit = self.cast(from, way);
        (from + way * hit.map_or(1.0, |hit| hit.share), hit)
    }

    /// Where a move ends if `bend` turns what is left of it at each hit.
    pub fn slide(
        &self,
        mut place: Vec3,
        mut way: Vec3,
        mut bend: impl FnMut(Hit<'a>, Vec3) -> Vec3,
    ) -> Vec3 {
        let wanted = way;
        for _ in 0..MOST_BENDS {
            let (end, hit) = self.advance(place, way);
            place = end;
            let Some(hit) = hit else { break };
            way = bend(hit, way * (1.0 - hit.share));
            // In a corner it would go to and fro.
            if way.dot(wanted) <= 0.0 {
                break;
            }
        }
        place
    }

    /// The way out of the level's collider that it is deepest in, if it is too near any.
    fn way_out(&self, place: Vec3) -> Option<(Vec3, f32)> {
        let pose = self.pose_at(place);
        let near = self.shape.compute_aabb(&pose).loosened(SKIN);
        (self.nearby.iter())
            .filter(|other| matches!(other.kind, Kind::Level { .. }))
            .filter(|other| other.shape.compute_aabb(&other.pose).intersects(&near))
            .filter_map(|other| {
                query::contact(&other.pose, other.shape, &pose, self.shape, SKIN / 4.0).ok()?
            })
            .filter(|contact| contact.normal1.is_finite() && contact.dist.is_finite())
            .min_by(|a, b| a.dist.total_cmp(&b.dist))
            .map(|contact| (contact.normal1, SKIN - contact.dist))
    }

    pub fn fits(&self, place: Vec3) -> bool {
        self.way_out(place).is_none()
    }

    /// The nearest place at which it fits. Out of ground it goes straight up, so as not to creep
    /// down a slope.
    pub fn push_out(&self, mut place: Vec3, least_upright: f32) -> Option<Vec3> {
        for _ in 0..=MOST_BENDS {
            let Some((normal, depth)) = self.way_out(place) else { return Some(place) };
            place += depth * if normal.y >= least_upright { Vec3::Y / normal.y } else { normal };
        }
        None
    }
}
