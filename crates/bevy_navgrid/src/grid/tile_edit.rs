//! Changes to the cells of a tile map.

use bevy::prelude::*;
use navgrid::{Floor, GridEdit, InputError};

/// A batch of changes to a tile map. Column `(i, j)` covers x from `i` to `i + 1` cells, and z
/// from `j` to `j + 1`. In a [`NavPlane`](crate::NavPlane) it is the game's tile `(i, j)`.
pub struct TileEdit {
    pub(super) edit: GridEdit,
    pub(super) is_flat: bool,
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
        self.edit.set_column(column, floors)
    }

    /// Removes every floor.
    pub fn clear_floors(&mut self) {
        self.edit.clear_floors();
    }
}
