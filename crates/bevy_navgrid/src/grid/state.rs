//! What the stages of the plugin know of one grid.

use bevy::prelude::*;
use navgrid::{Bounds, ChangeLog};

use super::{growth::Growth, pending::PendingChanges, status::Readiness};

/// One grid's state, apart from what a game reads. Each stage tells the others through this.
#[derive(Resource, Default)]
pub(crate) struct GridState {
    pub inbox: PendingChanges,
    pub readiness: Readiness,
    pub growth: Growth,
    /// The changed boxes of recent revisions.
    pub history: ChangeLog,
    /// The published grid holds all changes up to this frame.
    pub applied: u64,
    /// The boxes that this frame's update scanned.
    pub scanned: Vec<Bounds>,
    /// The revision against which every held path has been checked.
    pub paths_checked: Option<u64>,
}
