//! A 2D game's coordinates, which are converted at the edge of the grid.

pub mod mapping;
pub mod projection;
pub mod xy;
