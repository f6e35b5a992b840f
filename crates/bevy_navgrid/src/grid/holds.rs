//! The boxes in which the level is not complete.

use bevy::prelude::*;
use navgrid::Bounds;

/// Each box, with the frame whose changes the grid must hold before it is lifted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Holds(Vec<(Bounds, u64)>);

impl Holds {
    pub fn boxes(&self) -> impl Iterator<Item = Bounds> + Clone {
        self.0.iter().map(|hold| hold.0)
    }

    /// Whether a line through these points runs into any.
    pub fn meet(&self, points: &[Vec3]) -> bool {
        let meets = |bounds: Bounds| points.windows(2).any(|leg| bounds.meets_line(leg[0], leg[1]));
        self.boxes().any(meets)
    }

    /// `held` are the boxes that the game holds in this frame.
    pub fn follow(&mut self, held: &[Bounds], frame: u64, applied: u64) {
        self.0.retain(|(bounds, needs)| *needs > applied && !held.contains(bounds));
        self.0.extend(held.iter().map(|bounds| (*bounds, frame + 1)));
    }
}
