//! Puts a new grid in `NavGrid`, which owns the cells of a tile map, and says what changed.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{Bounds, Grid, Update};
use xxhash_rust::xxh3::Xxh3;

use crate::{
    grid::{
        access::{GridMut, Grids, GridsMut},
        nav_grid::{NavGrid, NavGridChanged},
        state::GridState,
        stats::NavGridStats,
    },
    job::discard,
    settings::ActiveSettings,
    space::Space,
    turns::Turns,
    warning::Warnings,
};

#[derive(SystemParam)]
pub struct Publishers<'w, 's> {
    grids: GridsMut<'w, 's>,
    stats: ResMut<'w, NavGridStats>,
    warnings: ResMut<'w, Warnings>,
    messages: ResMut<'w, Messages<NavGridChanged>>,
    turns: Turns<'w>,
}

pub struct Publisher<'a> {
    pub(super) space: Space,
    pub(super) grid: Mut<'a, NavGrid>,
    pub(super) state: &'a mut GridState,
    pub(super) stats: Mut<'a, NavGridStats>,
    pub(super) warnings: &'a mut Warnings,
    messages: Mut<'a, Messages<NavGridChanged>>,
    pub(super) settings: Ref<'a, ActiveSettings>,
}

impl Publishers<'_, '_> {
    pub(super) fn for_each(&mut self, mut work: impl FnMut(Publisher)) {
        for GridMut { space, grid, state, settings, .. } in
            self.turns.sorted(self.grids.iter(), |of| of.space.0)
        {
            let (stats, messages) = (self.stats.reborrow(), self.messages.reborrow());
            work(Publisher {
                space,
                grid,
                state,
                stats,
                warnings: &mut self.warnings,
                messages,
                settings,
            });
        }
    }
}

fn is_edited(grid: &NavGrid, state: &GridState) -> bool {
    !grid.grid.is_clone_of(&state.seen) || grid.loaded.is_some()
}

pub fn has_game_edits(grids: Grids) -> bool {
    grids.iter().any(|of| is_edited(of.grid, of.state))
}

/// Takes note of what the game has done to a `NavGrid`: edits, or another put in its place.
pub fn follow_game_edits(mut publishers: Publishers) {
    publishers.for_each(|out| {
        if is_edited(&out.grid, out.state) {
            follow_edits(out);
        }
    });
}

fn follow_edits(mut out: Publisher) {
    let mut changed = std::mem::take(&mut out.grid.edited);
    let seen = &out.state.seen.clone();
    if let Some((saved, since)) = out.grid.loaded.take() {
        let mut edit = seen.edit();
        out.state.offer(saved.clone());
        // A whole level is in place at once, as an edit is.
        if out.state.inbox.changes.saved.take_if(|_| out.state.is_tile_map).is_some() {
            edit.restore(&saved);
            since.iter().for_each(|change| change.repeat(&mut edit));
        }
        let (grid, is_tile_map) = (edit.commit().grid, out.state.is_tile_map);
        (out.grid.grid, out.grid.is_tile_map, changed) =
            (grid, is_tile_map, vec![Bounds::EVERYWHERE]);
        out.grid.ready &= is_tile_map || out.state.readiness.is_scanned;
    } else if out.grid.basis != seen.revision() {
        let mut edit = seen.edit();
        edit.copy_floors(seen, &out.grid.grid);
        let update = edit.commit();
        (out.grid.grid, changed) = (update.grid, update.changed);
    }
    out.announce(&changed);
}

/// Peers' checksums part as soon as their levels do, and not once someone walks there.
fn checksum_after(before: u64, grid: &Grid, changed: &[Bounds]) -> u64 {
    let mut hash = Xxh3::with_seed(before);
    for cell in changed.iter().flat_map(|bounds| grid.default_view().cells_in(*bounds)) {
        let figures = [cell.position.x, cell.position.y, cell.position.z, cell.cost];
        hash.update(figures.map(f32::to_le_bytes).as_flattened());
    }
    hash.digest()
}

impl Publisher<'_> {
    /// `base` is the tile map that the update started from.
    pub(super) fn publish(&mut self, mut update: Update, base: Option<&Grid>, is_rebuilt: bool) {
        if let Some(base) = base.filter(|base| !base.is_clone_of(&self.grid.grid)) {
            let mut edit = update.grid.edit();
            edit.copy_floors(base, &self.grid.grid);
            update.grid = edit.commit().grid;
        }
        // The request queue still holds the old one, and frees it off the main thread.
        self.grid.grid = update.grid.succeeding(&self.grid.grid);
        self.announce(if is_rebuilt { &[Bounds::EVERYWHERE] } else { &update.changed });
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
        Arc::make_mut(&mut state.history).record_span(old.revision()..revision, changed);
        if state.seen.is_repeatable() {
            state.checksum = checksum_after(state.checksum, &state.seen, changed);
        }
        let space = self.space.0;
        if space.is_some() && self.grid.is_tile_map {
            state.extent = self.grid.default_view().bounds();
        }
        self.messages.write_batch(changed.iter().map(|&bounds| NavGridChanged {
            bounds: self.grid.projection.to_game(bounds),
            revision,
            space,
        }));
    }

    pub(super) fn discard(&self, large: impl Send + 'static) {
        discard(large, self.settings.execution.is_inline());
    }
}
