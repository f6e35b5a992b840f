//! What a scan or a tile map found, for every profile alike.

pub mod bands;
pub mod draft;
pub mod floor;
mod freeze;
pub mod heights;
pub mod layers;
pub mod nudge;
pub mod packed;
