//! What the stages of the plugin know of one grid.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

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
#[derive(Resource, Clone, Default)]
pub struct GridState {
    pub inbox: PendingChanges,
    pub readiness: Readiness,
    pub growth: Growth,
    /// The changed boxes of recent revisions.
    pub history: Arc<ChangeLog>,
    /// In lockstep: a hash of the cells in all those boxes, from the first revision on.
    pub checksum: u64,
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
    /// Set by whoever waits for a filter.
    pub has_new_filters: Flag,
    /// For a space: a box that holds all its ground, once it has any.
    pub extent: Option<Bounds>,
    pub memory: MemoryCount,
    pub is_tile_map: bool,
    /// Those of a saved grid that is to be the whole level.
    pub saved_settings: Option<GridSettings>,
    /// In a plane: those that its projection was last made for.
    pub projected_for: GridSettings,
}

/// Agents think side by side, and any may raise it.
#[derive(Default)]
pub struct Flag(AtomicBool);

impl Flag {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn take(&mut self) -> bool {
        std::mem::take(self.0.get_mut())
    }
}

impl Clone for Flag {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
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
