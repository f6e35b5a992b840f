//! The part of an edit that sets the cells of a tile map.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{edit::GridEdit, grid::Grid};
use crate::{
    error::InputError,
    floors::{draft::FloorsDraft, floor::Floor},
    graph::snapshot::Snapshot,
    lattice::{
        coords::{MAX_COLUMN, TILE_AREA, tile_of},
        rect::CellRect,
    },
    scan::tile_map::widest_reach,
    settings::area::Area,
};

/// So many tiles of an edit are drafted whole from their first write.
const MOST_UNLISTED: usize = 1024;
/// In each further tile, up to this many writes are only listed, so a map of scattered cells meets
/// its limit before it has taken the memory of whole tiles.
const MOST_LISTED: usize = 64;
const MAX_HEIGHT: f32 = 1e9;

type Column = SmallVec<[Floor; 1]>;

pub(super) struct TileDraft {
    listed: Vec<(IVec2, Column)>,
    floors: Option<FloorsDraft>,
    pub changed: CellRect,
}

impl Default for TileDraft {
    fn default() -> Self {
        Self { listed: Vec::new(), floors: None, changed: CellRect::EMPTY }
    }
}

impl TileDraft {
    #[inline(always)]
    fn write(&mut self, column: IVec2, floors: &[Floor], grid: &Snapshot) {
        match &mut self.floors {
            Some(draft) => {
                if draft.set_ground(column, floors) {
                    self.changed = self.changed.union(CellRect::single(column));
                }
            }
            None => self.list(column, floors, grid),
        }
    }

    fn list(&mut self, column: IVec2, floors: &[Floor], grid: &Snapshot) {
        self.listed.push((column, SmallVec::from_slice(floors)));
        if self.listed.len() > MOST_LISTED {
            self.flush(grid, tile_of(column));
        }
    }

    fn flush(&mut self, grid: &Snapshot, tile: IVec2) {
        self.floors.get_or_insert_with(|| {
            FloorsDraft::of(grid.floors.get(tile).map(|floors| &**floors), grid.graphs.len())
        });
        for (column, floors) in std::mem::take(&mut self.listed) {
            self.write(column, &floors, grid);
        }
    }
}

/// The drafts of an edit. A map is mostly written cell after cell, so the latest is kept at hand.
#[derive(Default)]
pub(super) struct TileDrafts {
    all: Vec<(IVec2, TileDraft)>,
    places: FxHashMap<IVec2, usize>,
    latest: usize,
}

impl TileDrafts {
    #[inline]
    fn get_mut(&mut self, tile: IVec2) -> Option<&mut TileDraft> {
        if self.all.get(self.latest)?.0 != tile {
            self.latest = *self.places.get(&tile)?;
        }
        Some(&mut self.all[self.latest].1)
    }

    /// Starts a draft if the tile has none.
    pub fn of(&mut self, tile: IVec2) -> &mut TileDraft {
        self.latest = *self.places.entry(tile).or_insert_with(|| {
            self.all.push((tile, TileDraft::default()));
            self.all.len() - 1
        });
        &mut self.all[self.latest].1
    }
}

impl GridEdit {
    /// Makes again the changes of floors that led from the tile map `before` to `after`, a whole
    /// tile at a time. With this edit's own grid as `before`, it ends with the floors of `after`.
    pub fn copy_floors(&mut self, before: &Grid, after: &Grid) {
        if self.next.clip.is_some() {
            return;
        }
        for tile in before.0.floors.differences(&after.0.floors) {
            let source = after.0.floors.get(tile);
            let draft = self.drafts.of(tile);
            for column in CellRect::of_tile(tile).cells() {
                let records = source.into_iter().flat_map(|floors| {
                    floors.column(column).map(|node| {
                        Floor::at(floors.heights.get(node)).with_area(floors.areas.get(node))
                    })
                });
                draft.write(column, &records.collect::<Column>(), &self.next);
            }
        }
    }

    /// Gives a column of a tile map one floor, or blocks it with `None`.
    #[inline(always)]
    pub fn set_cell(
        &mut self,
        column: IVec2,
        floor: impl Into<Option<Floor>>,
    ) -> Result<(), InputError> {
        let floor = floor.into();
        self.check_column(column, floor.as_slice())?;
        self.write_column(column, floor.as_slice())
    }

    /// Gives a column of a tile map any number of floors, as under and on a bridge.
    pub fn set_column(&mut self, column: IVec2, floors: &[Floor]) -> Result<(), InputError> {
        self.check_column(column, floors)?;
        let mut floors = Column::from_slice(floors);
        floors.sort_by(|a, b| a.height.total_cmp(&b.height));
        self.write_column(column, &floors)
    }

    /// The floors are checked and in order. A map is written a cell at a time, so the usual way through is inlined.
    #[inline(always)]
    fn write_column(&mut self, column: IVec2, floors: &[Floor]) -> Result<(), InputError> {
        match self.drafts.get_mut(tile_of(column)) {
            Some(draft) => draft.write(column, floors, &self.next),
            None => self.begin_draft(column, floors)?,
        }
        Ok(())
    }

    #[cold]
    fn begin_draft(&mut self, column: IVec2, floors: &[Floor]) -> Result<(), InputError> {
        let tile = tile_of(column);
        if self.next.floors.get(tile).is_none() {
            if floors.is_empty() {
                return Ok(());
            }
            let limit = self.next.settings.max_columns;
            if ((self.next.floors.len() + self.new_tiles + 1) * TILE_AREA) as u64 > limit {
                return Err(InputError::new(
                    "max_columns",
                    format!("is {limit}, and the map needs more; raise it"),
                ));
            }
            self.new_tiles += 1;
        }
        let is_one_of_few = self.drafts.all.len() < MOST_UNLISTED;
        let draft = self.drafts.of(tile);
        if is_one_of_few {
            draft.flush(&self.next, tile);
        }
        draft.write(column, floors, &self.next);
        Ok(())
    }

    #[inline(always)]
    fn check_column(&self, column: IVec2, floors: &[Floor]) -> Result<(), InputError> {
        let settings = &self.next.settings;
        if self.next.clip.is_some() {
            return Err(InputError::new(
                "column",
                "cannot be set: this grid is scanned, not a tile map",
            ));
        }
        InputError::check_range("column.x", column.x, -MAX_COLUMN, MAX_COLUMN)?;
        InputError::check_range("column.y", column.y, -MAX_COLUMN, MAX_COLUMN)?;
        if floors.len() > settings.max_floors as usize {
            let problem = format!(
                "is {}, and the column has {}; raise it",
                settings.max_floors,
                floors.len()
            );
            return Err(InputError::new("max_floors", problem));
        }
        for floor in floors {
            InputError::check_range("height", floor.height, -MAX_HEIGHT, MAX_HEIGHT)?;
            if floor.area != Area::PLAIN
                && !self.next.graphs[0].access.multipliers.iter().any(|known| known.0 == floor.area)
            {
                return Err(InputError::new("area", "is not listed in the grid's `areas`"));
            }
        }
        Ok(())
    }

    /// Removes every floor, and keeps the zones and links.
    pub fn clear_floors(&mut self) {
        self.drafts = TileDrafts::default();
        self.new_tiles = 0;
        for tile in self.all_tiles() {
            self.drop_tile(tile);
        }
    }

    /// Puts the tile map's new floors in place, and queues the columns that they bear on.
    pub(super) fn apply_drafts(&mut self) {
        let mut rects = Vec::new();
        for (tile, mut draft) in std::mem::take(&mut self.drafts).all {
            draft.flush(&self.next, tile);
            if let Some(floors) = draft.floors.filter(|_| !draft.changed.is_empty()) {
                self.put_floors(tile, floors.freeze().map(Arc::new), draft.changed.into());
                rects.push(draft.changed);
            }
        }
        for changed in rects {
            let columns = changed.grown(widest_reach(&self.next.settings));
            for (tile, _) in self.next.floors.within(columns.tiles()) {
                self.windows.add(tile, columns);
            }
        }
    }
}
