//! Coordinates only: columns, tiles, directions and boxes.

pub mod bits;
pub mod bounds;
pub mod catalog;
pub mod coords;
pub mod direction;
pub mod rect;
pub mod silhouette;
pub mod tile_table;
