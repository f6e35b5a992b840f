//! The ground that a body is about to cover.

use glam::Vec2;
use smallvec::{SmallVec, smallvec};

use super::{member::Member, neighbors::Crowd};
use crate::agent::keep_out::distance_to_segment;

/// The most corners of a lane.
pub const MOST_CORNERS: usize = 10;
/// The [corners](Member::corners) of one who shows none.
pub const NO_LANE: [u32; 2] = [0; 2];

pub struct Lane {
    /// Its middle line: at least two points.
    points: SmallVec<[Vec2; MOST_CORNERS + 1]>,
    /// How far from that a body is out of the way.
    pub half_width: f32,
}

impl Lane {
    pub fn of(body: &Member, crowd: &Crowd, half_width: f32) -> Self {
        let mut points = smallvec![body.position()];
        points.extend_from_slice(crowd.members.lane_of(body));
        if points.len() == 1 {
            points.push(body.position() + body.heading * body.reach);
        }
        Self { points, half_width }
    }

    pub fn distance(&self, point: Vec2) -> f32 {
        self.points
            .windows(2)
            .map(|leg| distance_to_segment(point, leg[0], leg[1]))
            .fold(f32::MAX, f32::min)
    }

    pub fn contains(&self, point: Vec2) -> bool {
        self.distance(point) < self.half_width
    }

    /// Whether the body only gets further from a point.
    pub fn starts_after(&self, point: Vec2) -> bool {
        point.distance(self.points[0]) <= self.distance(point) + 1e-4
    }

    /// Whether a point lies straight on from the lane's start or end, whichever is nearer.
    pub fn lines_up_with(&self, point: Vec2) -> bool {
        let mut points = self.points.clone();
        if !self.starts_after(point) {
            points.reverse();
        }
        // A narrow passage that is askew to the grid is walked in short zigzags.
        let far = points
            .iter()
            .find(|far| far.distance(points[0]) > 2.0 * self.half_width)
            .or(points.last());
        far.is_some_and(|far| {
            (*far - points[0]).normalize_or_zero().perp_dot(point - points[0]).abs()
                < self.half_width
        })
    }

    pub fn ends_before(&self, point: Vec2) -> bool {
        point.distance(self.points[self.points.len() - 1]) <= self.distance(point) + 1e-4
    }
}
