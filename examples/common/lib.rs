//! What the examples share: a window or none, a camera, scenery and level files.

#![cfg(feature = "view")]

#[cfg(test)]
mod late_colliders;
mod launch;
mod level_file;
mod orbit;
mod scenery;
mod screenshot;
mod text_map;

pub use self::{
    launch::{Help, Launch, Mode, Notice, give_up},
    level_file::{Door, LevelFile},
    orbit::Orbit,
    scenery::{Paint, Shape, block, figure, marker, ramp},
    screenshot::Shutter,
    text_map::text_map,
};

/// Compiles the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/getting-started.md")]
#[doc = include_str!("../../docs/avian.md")]
#[doc = include_str!("../../docs/2d.md")]
#[doc = include_str!("../../docs/settings.md")]
#[doc = include_str!("../../docs/obstacles-and-costs.md")]
#[doc = include_str!("../../docs/agents.md")]
#[doc = include_str!("../../docs/crowds.md")]
#[doc = include_str!("../../docs/jumps.md")]
#[doc = include_str!("../../docs/spaces.md")]
#[doc = include_str!("../../docs/doors-and-keys.md")]
#[doc = include_str!("../../docs/walking-distance.md")]
#[doc = include_str!("../../docs/saved-grids.md")]
#[doc = include_str!("../../docs/multiplayer.md")]
#[doc = include_str!("../../docs/debugging.md")]
#[doc = include_str!("../../docs/tools-and-servers.md")]
struct Manual;
