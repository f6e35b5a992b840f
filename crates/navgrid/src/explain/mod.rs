//! Why a place is blocked or cut off.

pub mod barrier;
pub mod floor;
pub mod leaps;
pub mod locks;
pub mod questions;
pub mod raycast;
pub mod separation;
