//! What a scan or a tile map found, for every profile alike.

pub mod floor;
pub mod heights;
pub mod layers;
pub mod nudge;
pub mod packed;
