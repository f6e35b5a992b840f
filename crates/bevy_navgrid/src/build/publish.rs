//! Puts a new grid in `NavGrid`, which owns the cells of a tile map, and says what changed.

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{Bounds, Grid, Update};

use crate::{
    grid::{
        nav_grid::{NavGrid, NavGridChanged},
        state::GridState,
        stats::NavGridStats,
    },
    job::pool,
    settings::ActiveSettings,
    warning::Warnings,
};

#[derive(SystemParam)]
pub struct Publisher<'w> {
    pub(super) grid: ResMut<'w, NavGrid>,
    pub(super) state: ResMut<'w, GridState>,
    pub(super) stats: ResMut<'w, NavGridStats>,
    pub(super) warnings: ResMut<'w, Warnings>,
    messages: MessageWriter<'w, NavGridChanged>,
    pub(super) settings: Res<'w, ActiveSettings>,
}

pub fn has_game_edits(grid: Res<NavGrid>, state: Res<GridState>) -> bool {
    !grid.grid.is_clone_of(&state.seen)
}

/// Takes note of what the game has done to `NavGrid`: edits, or an old clone put back.
pub fn follow_game_edits(mut out: Publisher) {
    let mut changed = std::mem::take(&mut out.grid.edited);
    let seen = &out.state.seen;
    if out.grid.basis != seen.revision() {
        let mut edit = seen.edit();
        edit.copy_floors(seen, &out.grid.grid);
        let update = edit.commit();
        (out.grid.grid, changed) = (update.grid, update.changed);
    }
    out.announce(&changed);
}

impl Publisher<'_> {
    /// `base` is the tile map that the update started from.
    pub(super) fn publish(&mut self, mut update: Update, base: Option<&Grid>, is_rebuilt: bool) {
        if let Some(base) = base.filter(|base| !base.is_clone_of(&self.grid.grid)) {
            let mut edit = update.grid.edit();
            edit.copy_floors(base, &self.grid.grid);
            update.grid = edit.commit().grid;
        }
        let grid = update.grid.succeeding(&self.grid.grid);
        let old = std::mem::replace(&mut self.grid.grid, grid);
        self.announce(if is_rebuilt { &[Bounds::EVERYWHERE] } else { &update.changed });
        if is_rebuilt || update.changed.len() > 256 {
            self.discard(old);
        }
    }

    fn announce(&mut self, changed: &[Bounds]) {
        let (state, revision) = (&mut *self.state, self.grid.revision());
        let old = std::mem::replace(&mut state.seen, self.grid.grid.clone());
        self.grid.basis = revision;
        if revision == old.revision() {
            return;
        }
        let reach = old.settings().search.snap_horizontal;
        for grid in [&old, &state.seen] {
            let links = changed.iter().flat_map(|bounds| grid.links_in(bounds.grown(reach)));
            state.disturbed_links.extend(links.map(|(id, _)| id));
        }
        state.history.record(revision, changed);
        self.messages
            .write_batch(changed.iter().map(|&bounds| NavGridChanged { bounds, revision }));
    }

    /// Freeing a whole level takes milliseconds.
    pub(super) fn discard(&self, large: impl Send + 'static) {
        if !self.settings.execution.is_inline() {
            pool().spawn(async move { drop(large) }).detach();
        }
    }
}
