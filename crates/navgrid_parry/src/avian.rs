//! The same for the release of Parry that Avian uses, whose shapes are other types.
#![allow(clippy::duplicate_mod, reason = "one source is built for each release")]

#[path = "bridge.rs"]
mod bridge;
#[path = "fingerprint.rs"]
mod fingerprint;
#[path = "form.rs"]
mod form;
#[path = "index.rs"]
mod index;
#[path = "narrowed.rs"]
mod narrowed;
#[path = "overlap.rs"]
mod overlap;
#[path = "piece.rs"]
mod piece;
#[path = "ray.rs"]
mod ray;
#[path = "slabs.rs"]
mod slabs;
#[path = "slat.rs"]
mod slat;
#[path = "solid.rs"]
mod solid;
#[path = "squared.rs"]
mod squared;

pub use parry3d_avian as parry3d;

pub use self::{index::ParryGeometry, solid::Solid};
