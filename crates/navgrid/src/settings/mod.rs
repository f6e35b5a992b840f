//! What the user chooses: the cell size, the bodies, the costs and the limits.

pub mod area;
pub mod filter;
pub mod grid;
pub mod key;
mod names;
pub mod profile;
pub mod search;
