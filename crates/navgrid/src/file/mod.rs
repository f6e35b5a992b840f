//! A grid as bytes. `docs/saved-grids.md` describes the format.

pub mod contents;
pub mod envelope;
pub mod floors;
pub mod overlay;

use std::io::{Read, Write};

use crate::{
    build::{grid::Grid, saved_grid::SavedGrid},
    error::GridFileError,
};

impl SavedGrid {
    /// Reads a file. It takes memory only in proportion to the bytes that are really there.
    pub fn read(reader: impl Read) -> Result<Self, GridFileError> {
        let (body, file_bytes) = envelope::open(reader)?;
        contents::decode(&body, file_bytes).map(|contents| Self(contents.into()))
    }

    /// Writes the file, in one piece. The same grid gives the same bytes on every target.
    pub fn write(&self, mut writer: impl Write) -> Result<(), GridFileError> {
        let file = envelope::seal(&contents::encode(&self.0)?, contents::nodes_of(&self.0))?;
        Ok(writer.write_all(&file).and_then(|()| writer.flush())?)
    }
}

impl Grid {
    /// Writes its floors, settings, zones, links and gates.
    ///
    /// ```
    /// # use navgrid::{Floor, Grid, glam::IVec2};
    /// let mut edit = Grid::default().edit();
    /// edit.set_cell(IVec2::ZERO, Floor::at(0.0))?;
    /// let mut bytes = Vec::new();
    /// edit.commit().grid.save(&mut bytes)?;
    /// let again = Grid::load(&bytes[..])?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, writer: impl Write) -> Result<(), GridFileError> {
        SavedGrid::of(self).write(writer)
    }

    /// Reads what [`save`](Self::save) wrote. It gives the same paths between the same floors. It has
    /// no geometry, so it takes walls to be where a tile map would: wherever there is no floor.
    pub fn load(reader: impl Read) -> Result<Self, GridFileError> {
        Ok(SavedGrid::read(reader)?.to_grid())
    }
}
