//! Physics engines: the contract with them, and a folder for each.
#![cfg_attr(not(feature = "rapier"), allow(dead_code, reason = "no backend is built"))]

pub mod contract;
#[cfg(feature = "rapier")]
pub mod rapier;

use self::contract::Backend;

/// The backend that the crate's features bring.
pub const DEFAULT_BACKEND: Option<&dyn Backend> = cfg_select! {
    feature = "rapier" => { Some(&rapier::Rapier) }
    _ => { None }
};
