//! What the user chooses: the cell size, the bodies, the costs and the limits.

pub mod area;
pub mod grid;
mod names;
pub mod profile;
pub mod search;
