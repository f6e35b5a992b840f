//! The plugin's behaviour, in headless apps with real Rapier. One binary, since Bevy is slow to link.

mod support;

mod no_physics;
mod released_0_1;
mod type_paths;

#[cfg(all(feature = "rapier", feature = "asset"))]
mod files;
#[cfg(all(feature = "rapier", feature = "inspector"))]
mod inspector;
#[cfg(all(feature = "rapier", feature = "debug"))]
mod view;

#[cfg(feature = "rapier")]
mod agents;
#[cfg(feature = "rapier")]
mod areas;
#[cfg(feature = "rapier")]
mod bad_input;
#[cfg(feature = "rapier")]
mod buildings;
#[cfg(feature = "rapier")]
mod by_walking;
#[cfg(feature = "rapier")]
mod chasing;
#[cfg(feature = "rapier")]
mod colliders;
#[cfg(feature = "rapier")]
mod controllers;
#[cfg(feature = "rapier")]
mod costs;
#[cfg(feature = "rapier")]
mod crowds;
#[cfg(feature = "rapier")]
mod disagreements;
#[cfg(feature = "rapier")]
mod gates;
#[cfg(feature = "rapier")]
mod groups;
#[cfg(feature = "rapier")]
mod keys;
#[cfg(feature = "rapier")]
mod leaping;
#[cfg(feature = "rapier")]
mod loading;
#[cfg(feature = "rapier")]
mod obstacles;
#[cfg(feature = "rapier")]
mod odd_doors;
#[cfg(feature = "rapier")]
mod odd_shapes;
#[cfg(feature = "rapier")]
mod orders;
#[cfg(feature = "rapier")]
mod paths;
#[cfg(feature = "rapier")]
mod platform_faults;
#[cfg(feature = "rapier")]
mod platforms;
#[cfg(feature = "rapier")]
mod random_levels;
#[cfg(feature = "rapier")]
mod random_play;
#[cfg(feature = "rapier")]
mod recovery;
#[cfg(feature = "rapier")]
mod replanning;
#[cfg(feature = "rapier")]
mod requests;
#[cfg(all(feature = "rapier", feature = "asset"))]
mod saved_grids;
#[cfg(feature = "rapier")]
mod saving;
#[cfg(feature = "rapier")]
mod scanning;
#[cfg(feature = "rapier")]
mod soak;
#[cfg(feature = "rapier")]
mod spaces;
#[cfg(feature = "rapier")]
mod stalls;
#[cfg(feature = "rapier")]
mod touching_spaces;
#[cfg(feature = "rapier")]
mod why;
