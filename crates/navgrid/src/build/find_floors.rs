//! Finds one tile's floors for an edit: in a saved grid, in a tile map or by a scan.

use std::sync::Arc;

use glam::IVec2;

use super::edit::GridEdit;
use crate::{
    floors::layers::{FloorRecord, Floors, FloorsDraft},
    lattice::{bounds::Bounds, rect::CellRect},
    scan::{
        flat_map::flat_passes,
        tile_map::filter_tile_map,
        window::{ScanCounts, scan_window},
    },
};

pub(super) struct NewFloors {
    pub floors: Option<Arc<Floors>>,
    pub changed: CellRect,
    pub counts: ScanCounts,
}

impl GridEdit {
    pub(super) fn find_floors(&self, tile: IVec2) -> NewFloors {
        let grid = &self.next;
        let old = grid.floors.get(tile).map(|floors| &**floors);
        if let Some(saved) = self
            .saved
            .as_ref()
            .filter(|_| old.is_none())
            .and_then(|saved| saved.current(tile, grid))
        {
            return NewFloors {
                floors: Some(saved.floors.clone()),
                changed: CellRect::of_tile(tile),
                counts: ScanCounts::default(),
            };
        }
        if let (None, Some(old)) = (&grid.geometry, old)
            && let Some(passes) = flat_passes(&grid.settings, &grid.floors, tile)
        {
            let ((floors, local), corner) = (old.with_passes(passes), CellRect::of_tile(tile).min);
            let changed = if local.is_empty() {
                local
            } else {
                CellRect { min: local.min + corner, max: local.max + corner }
            };
            return NewFloors {
                floors: Some(floors.into()),
                changed,
                counts: ScanCounts::default(),
            };
        }
        let mut draft = FloorsDraft::of(old, grid.graphs.len());
        let (mut changed, mut counts) = (CellRect::EMPTY, ScanCounts::default());
        for &window in &self.windows.0[&tile] {
            let mut write = |column, floors: &[FloorRecord], nudges: &[_]| {
                if draft.set_column(column, floors.iter().copied())
                    | draft.set_nudges(column, nudges)
                {
                    changed = changed.union(CellRect::single(column));
                }
            };
            match &grid.geometry {
                Some(geometry) => counts.add(scan_window(
                    &**geometry,
                    &grid.settings,
                    window,
                    old,
                    grid.clip.unwrap_or(Bounds::EVERYWHERE),
                    write,
                )),
                None => filter_tile_map(
                    &grid.settings,
                    &grid.floors,
                    window.columns,
                    |column, floors| write(column, floors, &[]),
                ),
            }
        }
        NewFloors { floors: draft.freeze().map(Arc::new), changed, counts }
    }
}
