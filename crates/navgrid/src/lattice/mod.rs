//! Coordinates only: columns, tiles, directions and boxes.

pub mod bit_plane;
pub mod bits;
pub mod bounds;
pub mod catalog;
pub mod coord_map;
pub mod coords;
pub mod direction;
pub mod panel;
pub mod rect;
pub mod silhouette;
pub mod stretch;
pub mod tile_table;
