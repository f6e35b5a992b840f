//! What the stages of the plugin know of one grid.

use std::sync::atomic::AtomicBool;

use bevy::{platform::collections::HashSet, prelude::*};
use navgrid::{Bounds, ChangeLog, Grid, GridSettings, LinkId, SavedGrid};

use super::{
    growth::Growth,
    nav_grid::NavGrid,
    pending::{Claimant, PendingChanges},
    stats::MemoryCount,
    status::Readiness,
};

/// One grid's state, apart from what a game reads. Each stage tells the others through this.
#[derive(Resource, Default)]
pub struct GridState {
    pub inbox: PendingChanges,
    pub readiness: Readiness,
    pub growth: Growth,
    /// The changed boxes of recent revisions.
    pub history: ChangeLog,
    /// The published grid holds all changes up to this frame.
    pub applied: u64,
    /// Those whose long journeys it does not hold yet, even so.
    pub unscanned: HashSet<Claimant>,
    /// The grid that the plugin last saw in `NavGrid`.
    pub seen: Grid,
    /// The links whose state may have changed since it was last reported.
    pub disturbed_links: Vec<LinkId>,
    /// Whether the grid was ready when they were.
    pub were_links_ready: bool,
    /// The boxes that this frame's update scanned.
    pub scanned: Vec<Bounds>,
    /// The revision against which every held path has been checked.
    pub paths_checked: Option<u64>,
    /// Set by whoever waits for a filter. Agents think side by side, and so share it.
    pub has_new_filters: AtomicBool,
    /// For a space: a box that holds all its ground, once it has any.
    pub extent: Option<Bounds>,
    pub memory: MemoryCount,
    pub is_tile_map: bool,
    /// Those of a saved grid that is to be the whole level.
    pub saved_settings: Option<GridSettings>,
}

impl GridState {
    pub fn of(grid: &NavGrid) -> Self {
        Self { seen: grid.grid.clone(), is_tile_map: grid.is_tile_map, ..default() }
    }

    pub fn offer(&mut self, saved: SavedGrid) {
        self.saved_settings = self.is_tile_map.then(|| saved.settings().clone());
        (self.inbox.changes.saved, self.readiness.has_saved_grid) = (Some(saved), true);
    }
}
