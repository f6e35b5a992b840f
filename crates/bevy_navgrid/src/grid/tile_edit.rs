//! Changes to the cells of a tile map.

use std::sync::Arc;

use bevy::prelude::*;
use navgrid::{Floor, GridEdit, InputError};
use smallvec::SmallVec;

/// A batch of changes to a tile map. Column `(i, j)` covers x from `i` to `i + 1` cells, and z
/// from `j` to `j + 1`.
pub struct TileEdit {
    pub(super) edit: GridEdit,
    pub(super) tile_changes: Vec<TileChange>,
}

impl TileEdit {
    /// Gives a column one floor, or blocks it with `None`.
    pub fn set_cell(
        &mut self,
        column: IVec2,
        floor: impl Into<Option<Floor>>,
    ) -> Result<(), InputError> {
        self.set_column(column, floor.into().as_slice())
    }

    /// Gives a column any number of floors, as under and on a bridge.
    pub fn set_column(&mut self, column: IVec2, floors: &[Floor]) -> Result<(), InputError> {
        self.edit.set_column(column, floors)?;
        self.tile_changes.push(TileChange::Column(column, floors.into()));
        Ok(())
    }

    /// Removes every floor.
    pub fn clear_floors(&mut self) {
        self.edit.clear_floors();
        self.tile_changes = vec![TileChange::Clear];
    }
}

/// One batch of changes to a tile map, kept so that it can be applied to another grid.
pub(crate) type TileChanges = Arc<Vec<TileChange>>;

#[derive(Debug)]
pub(crate) enum TileChange {
    Column(IVec2, SmallVec<[Floor; 1]>),
    Clear,
}

impl TileChange {
    pub fn apply(&self, edit: &mut GridEdit) -> Result<(), InputError> {
        match self {
            Self::Column(column, floors) => return edit.set_column(*column, floors),
            Self::Clear => edit.clear_floors(),
        }
        Ok(())
    }
}
