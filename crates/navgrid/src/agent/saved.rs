//! What is saved of a walker. Games keep this in their files, so it holds only what cannot be
//! worked out again, and any new field needs a default.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{crossing::LinkCrossing, goal::GoalWatch, navigator::Navigator, state::WalkState};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedWalker {
    feet: Vec3,
    velocity: Vec3,
    goal: Option<Vec3>,
    /// Whether the arrival at that goal has been reported.
    has_arrived: bool,
    crossing: Option<LinkCrossing>,
}

impl Navigator {
    /// Its own feet and velocity are out of date in a cruise.
    pub fn saved(&self, feet: Vec3, velocity: Vec3) -> SavedWalker {
        SavedWalker {
            feet,
            velocity,
            goal: self.goal.map(|goal| goal.point),
            has_arrived: self.approach.arrived_at.is_some(),
            crossing: self.crossing.as_deref().copied(),
        }
    }

    pub fn loaded(saved: SavedWalker) -> Self {
        let mut walker = Self::default();
        walker.state = match (saved.crossing, saved.goal) {
            (Some(_), _) => WalkState::OnLink,
            (None, Some(_)) => WalkState::Waiting,
            (None, None) => WalkState::Idle,
        };
        (walker.feet, walker.velocity) = (saved.feet, saved.velocity);
        walker.goal = saved.goal.map(GoalWatch::new);
        walker.approach.arrived_at = saved.goal.filter(|_| saved.has_arrived);
        walker.crossing = saved.crossing.map(Box::new);
        walker
    }
}
