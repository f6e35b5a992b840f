//! Finds one tile's floors for an edit: in a saved grid, in a tile map or by a scan.

use std::sync::Arc;

use glam::IVec2;

use super::edit::GridEdit;
use crate::{
    floors::{draft::FloorsDraft, layers::Floors},
    lattice::{bounds::Bounds, rect::CellRect},
    scan::{
        flat_map::flat_passes,
        tile_map::filter_tile_map,
        window::{ScanCounts, Window, scan_window},
    },
};

pub(super) struct NewFloors {
    pub floors: Option<Arc<Floors>>,
    pub changed: Window,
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
                changed: CellRect::of_tile(tile).into(),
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
                changed: changed.into(),
                counts: ScanCounts::default(),
            };
        }
        old.and_then(|old| self.rescan_bands(tile, old)).unwrap_or_else(|| self.work_out(tile, old))
    }

    /// Works the tile's windows out again, in a draft of all its floors.
    fn work_out(&self, tile: IVec2, old: Option<&Floors>) -> NewFloors {
        let grid = &self.next;
        // A column at the limit may have lost floors that now have room.
        let is_full = old.is_some_and(|old| old.depth() >= grid.settings.max_floors);
        let before = FloorsDraft::of(old, grid.graphs.len());
        let (draft, columns, counts) = self.redraft(tile, &before, is_full);
        let floors = draft.freeze();
        let both = || old.into_iter().chain(&floors);
        let changed = Window {
            columns,
            bottom: both().map(|floors| floors.lowest).fold(f32::MAX, f32::min),
            top: both().map(|floors| floors.highest).fold(f32::MIN, f32::max),
        };
        NewFloors { floors: floors.map(Arc::new), changed, counts }
    }

    /// The same in only the bands that the windows reach, unless the tile needs another layout.
    fn rescan_bands(&self, tile: IVec2, old: &Floors) -> Option<NewFloors> {
        let (grid, all) =
            (&self.next, self.windows.0[&tile].iter().copied().reduce(Window::union)?);
        let (places, is_full) = (old.bands.holding(&all.heights()), |floors: &Floors| {
            floors.depth() >= grid.settings.max_floors
        });
        if grid.geometry.is_none() || places.len() == old.bands.list.len() || is_full(old) {
            return None;
        }
        let before = FloorsDraft::of_layers(old, old.bands.layers(&places), grid.graphs.len());
        let (draft, columns, counts) = self.redraft(tile, &before, false);
        if columns.is_empty() {
            return Some(NewFloors {
                floors: grid.floors.get(tile).cloned(),
                changed: Window::EMPTY,
                counts,
            });
        }
        let (bottom, top) = draft.differing_heights(&before, columns);
        let floors = old
            .with_bands(places, &before.counts, &draft.freeze_in_bands()?)
            .filter(|floors| !is_full(floors))?;
        Some(NewFloors {
            floors: Some(floors.into()),
            changed: Window { columns, bottom, top },
            counts,
        })
    }

    /// A draft with the tile's windows worked out again, and the columns in which that has changed it.
    fn redraft(
        &self,
        tile: IVec2,
        before: &FloorsDraft,
        at_all_heights: bool,
    ) -> (FloorsDraft, CellRect, ScanCounts) {
        let (grid, windows) = (&self.next, &self.windows.0[&tile]);
        let (mut draft, mut counts) = (before.clone(), ScanCounts::default());
        for &window in windows {
            match &grid.geometry {
                Some(geometry) => {
                    let window = if at_all_heights { window.columns.into() } else { window };
                    let clip = grid.clip.unwrap_or(Bounds::EVERYWHERE);
                    counts.add(scan_window(&**geometry, &grid.settings, window, clip, &mut draft));
                }
                None => filter_tile_map(
                    &grid.settings,
                    &grid.floors,
                    window.columns,
                    |column, floors| {
                        draft.set_column(column, floors);
                    },
                ),
            }
        }
        let changes = windows.iter().map(|window| draft.differences(before, window.columns));
        let changed = changes.fold(CellRect::EMPTY, CellRect::union);
        (draft, changed, counts)
    }
}
