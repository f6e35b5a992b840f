//! The goals of a query to any of several.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::query::GoalVolume;
use crate::{error::InputError, lattice::bounds::Bounds};

/// Goals whose distances are worked out together.
const LANES: usize = 8;
pub const MOST_GOALS: usize = 1 << 16;

#[derive(Debug)]
pub struct GoalList {
    pub points: Vec<Vec3>,
    /// Empty, or one for each point.
    pub volumes: Vec<Option<Arc<dyn GoalVolume>>>,
    /// The x and the z of each point. The last is filled up with points at infinity.
    lanes: Vec<[[f32; LANES]; 2]>,
    /// The most metres that a volume reaches from its point, seen from above.
    pub extent: f32,
    bounds: Option<Bounds>,
    pub fault: Option<InputError>,
}

/// Volumes are equal if they are the same allocation.
impl PartialEq for GoalList {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || !self.has_volumes() && !other.has_volumes() && self.points == other.points
    }
}

impl GoalList {
    pub fn new(mut points: Vec<Vec3>, mut volumes: Vec<Option<Arc<dyn GoalVolume>>>) -> Self {
        let (mut extent, mut fault) = (0.0_f32, None);
        volumes.resize(if volumes.iter().any(Option::is_some) { points.len() } else { 0 }, None);
        for (index, volume) in volumes.iter().enumerate() {
            let Some(bounds) = volume.as_ref().map(|volume| volume.bounds()) else { continue };
            points[index] = if bounds.is_valid() { bounds.center() } else { Vec3::NAN };
            extent = extent.max(bounds.size().xz().length() / 2.0);
        }
        if points.is_empty() {
            fault = Some(InputError::new("goals", "is empty, but must have at least one"));
        } else if points.len() > MOST_GOALS {
            fault = Some(InputError::new(
                "goals",
                format!("has more than {MOST_GOALS}, which is the limit"),
            ));
        } else if let Some(index) = points.iter().position(|point| !point.is_finite()) {
            fault = InputError::check_point(&format!("goals[{index}]"), points[index]).err();
        }
        let lanes = points.chunks(LANES).map(|chunk| {
            [0, 2].map(|axis| {
                std::array::from_fn(|lane| {
                    chunk.get(lane).map_or(f32::INFINITY, |point| point[axis])
                })
            })
        });
        Self {
            lanes: lanes.collect(),
            bounds: Bounds::of_points(points.iter().copied()),
            points,
            volumes,
            extent,
            fault,
        }
    }

    pub fn has_volumes(&self) -> bool {
        !self.volumes.is_empty()
    }

    pub fn volume(&self, index: usize) -> Option<&Arc<dyn GoalVolume>> {
        self.volumes.get(index)?.as_ref()
    }

    #[inline]
    fn squares(&self, from: Vec2) -> impl Iterator<Item = [f32; LANES]> {
        self.lanes.iter().map(move |[xs, zs]| {
            std::array::from_fn(|lane| {
                let (x, z) = (xs[lane] - from.x, zs[lane] - from.y);
                x * x + z * z
            })
        })
    }

    /// The square of the distance to the nearest point, seen from above.
    pub fn least_square(&self, from: Vec2) -> f32 {
        let lesser = |least: [f32; LANES], squares: [f32; LANES]| {
            std::array::from_fn(|lane| {
                if squares[lane] < least[lane] { squares[lane] } else { least[lane] }
            })
        };
        self.squares(from)
            .fold([f32::INFINITY; LANES], lesser)
            .into_iter()
            .fold(f32::INFINITY, f32::min)
    }

    /// No point has a greater square than this.
    pub fn most_square(&self, from: Vec2) -> f32 {
        self.bounds
            .map_or(0.0, |all| (from - all.min.xz()).max(all.max.xz() - from).length_squared())
    }

    /// Gives the index and the square of the distance of each point with a square of at most `most`.
    #[inline]
    pub fn for_each_within(&self, from: Vec2, most: f32, mut visit: impl FnMut(usize, f32)) {
        for (first, squares) in (0..).step_by(LANES).zip(self.squares(from)) {
            if squares.iter().fold(false, |any, square| any | (*square <= most)) {
                let own = (first..self.points.len()).zip(squares);
                own.filter(|(_, square)| *square <= most)
                    .for_each(|(index, square)| visit(index, square));
            }
        }
    }

    pub fn nearest_to(&self, from: Vec2) -> Option<usize> {
        let mut nearest = None;
        self.for_each_within(from, self.least_square(from), |index, _| {
            nearest = nearest.or(Some(index))
        });
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filling_of_the_last_lanes_is_never_a_goal() {
        let list =
            GoalList::new((0..11).map(|x| Vec3::new(x as f32, 50.0, 0.0)).collect(), Vec::new());
        let mut all = Vec::new();
        list.for_each_within(Vec2::ZERO, f32::INFINITY, |index, _| all.push(index));
        assert_eq!(all, Vec::from_iter(0..11));
        assert_eq!(
            (list.nearest_to(Vec2::X * 9.2), list.least_square(Vec2::X * 12.0)),
            (Some(9), 4.0)
        );
    }
}
