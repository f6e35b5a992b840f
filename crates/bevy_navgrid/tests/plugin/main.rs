//! The plugin's behaviour, in headless apps with real physics. One binary, since Bevy is slow to link.
//!
//! The engine is the one that `NavGridPlugin::default()` scans: Rapier, or Avian in a build without it.

mod support;

mod engines;
mod lockstep;
mod no_physics;
mod peers;
mod plane;
mod released_0_1;
mod released_0_2;
mod snapshots;
mod type_paths;

#[cfg(all(any(feature = "rapier", feature = "avian"), feature = "asset"))]
mod files;
#[cfg(all(any(feature = "rapier", feature = "avian"), feature = "inspector"))]
mod inspected_agents;
#[cfg(all(any(feature = "rapier", feature = "avian"), feature = "inspector"))]
mod inspector;
#[cfg(all(any(feature = "rapier", feature = "avian"), feature = "debug"))]
mod view;

#[cfg(feature = "ggrs")]
mod on_ggrs;

#[cfg(feature = "avian")]
mod on_avian;

#[cfg(any(feature = "rapier", feature = "avian"))]
mod agents;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod areas;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod bad_input;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod buildings;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod by_walking;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod chasing;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod colliders;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod controllers;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod costs;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod crowds;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod disagreements;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod gates;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod groups;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod keys;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod leaping;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod loading;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod obstacles;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod odd_doors;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod odd_shapes;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod orders;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod paths;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod platform_faults;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod platforms;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod random_levels;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod random_play;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod recovery;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod replanning;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod requests;
#[cfg(all(any(feature = "rapier", feature = "avian"), feature = "asset"))]
mod saved_grids;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod saving;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod scanning;
mod schedules;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod soak;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod spaces;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod stalls;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod touching_spaces;
#[cfg(any(feature = "rapier", feature = "avian"))]
mod why;
