//! Changes to the cells of a tile map.

use bevy::prelude::*;
use navgrid::{Floor, GridEdit, InputError};

#[derive(Clone, Debug)]
pub(crate) enum TileChange {
    Set(IVec2, Vec<Floor>),
    Clear,
}

impl TileChange {
    pub fn repeat(&self, edit: &mut GridEdit) {
        match self {
            // It was checked the first time.
            Self::Set(column, floors) => _ = edit.set_column(*column, floors),
            Self::Clear => edit.clear_floors(),
        }
    }
}

/// A batch of changes to a tile map. Column `(i, j)` covers x from `i` to `i + 1` cells, and z
/// from `j` to `j + 1`. In a [`NavPlane`](crate::NavPlane) it is the game's tile `(i, j)`.
pub struct TileEdit {
    pub(super) edit: GridEdit,
    pub(super) is_flat: bool,
    /// What has been done, if that must be done again on a grid that is being loaded.
    pub(super) log: Option<Vec<TileChange>>,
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
        if self.is_flat && (floors.len() > 1 || floors.iter().any(|floor| floor.height != 0.0)) {
            let problem = format!(
                "of tile {column} must be one `Floor::at(0.0)` or none, since a `NavPlane` is flat"
            );
            return Err(InputError::new("floors", problem));
        }
        self.edit.set_column(column, floors)?;
        self.log.iter_mut().for_each(|log| log.push(TileChange::Set(column, floors.to_vec())));
        Ok(())
    }

    /// Removes every floor.
    pub fn clear_floors(&mut self) {
        self.edit.clear_floors();
        self.log.iter_mut().for_each(|log| log.push(TileChange::Clear));
    }
}
