//! Lets [`navgrid`] scan [Parry](parry3d) shapes: the raycasts and the overlap tests.
//!
//! ```
//! use std::sync::Arc;
//!
//! use navgrid::{ColliderId, Grid, GridSettings, PathQuery, glam::Vec3};
//! use navgrid_parry::{ParryGeometry, Solid, parry3d::{math::Pose, shape::SharedShape}};
//!
//! let mut geometry = ParryGeometry::default();
//! let floor = Solid::new(SharedShape::cuboid(5.0, 0.5, 5.0), Pose::translation(0.0, -0.5, 0.0));
//! geometry.insert(ColliderId(0), floor)?;
//!
//! let grid = Grid::scan(GridSettings::default(), Arc::new(geometry))?;
//! let path = grid.find_path(&PathQuery::new(Vec3::X * -4.0, Vec3::X * 4.0))?;
//! assert_eq!(path.length(), 8.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "avian")]
pub mod avian;
mod bridge;
mod fingerprint;
mod form;
mod index;
mod narrowed;
mod overlap;
mod piece;
mod ray;
mod slabs;
mod slat;
mod solid;
mod squared;

pub use parry3d;

pub use self::{index::ParryGeometry, solid::Solid};
