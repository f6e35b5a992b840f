//! Layered navigation grids: the scan rules, the search and the steering, with no engine attached.
//!
//! A Bevy game uses this through `bevy_navgrid`. On its own it serves tools and servers:
//!
//! ```
//! use navgrid::{Floor, Grid, GridSettings, PathQuery, glam::{IVec2, Vec3}};
//!
//! let mut edit = Grid::new(GridSettings::default().with_cell_size(1.0))?.edit();
//! for x in 0..10 {
//!     edit.set_cell(IVec2::new(x, 0), Floor::at(0.0))?;
//! }
//! let grid = edit.commit().grid;
//!
//! let query = PathQuery::new(Vec3::new(0.5, 0.0, 0.5), Vec3::new(9.5, 0.0, 0.5));
//! assert_eq!(grid.find_path(&query)?.length(), 9.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | scan a level | [`Geometry`], with [`Grid::scan`] once or a [`Survey`] to stay current |
//! | set cells, zones and links | [`Grid::edit`] |
//! | ask questions | [`Grid::find_path`], and [`GridView`] for the rest |
//! | move bodies | [`Walker`] and [`Crowd`] |

mod bounds;
mod error;
mod geometry;
mod grid;
mod scan;
mod search;
mod setters;
mod settings;
mod steering;

pub use glam;

pub use self::{
    bounds::Bounds,
    error::{InputError, PathError},
    geometry::{BodyProbe, ColliderId, DownRay, Geometry, Neighborhood, RayLattice, Surface},
    grid::{
        Cell, CellInfo, Floor, Footprint, Grid, GridEdit, GridView, GridWork, Link, LinkId,
        LinkState, MemoryUse, Patch, RegionId, Stage, Update, Zone, ZoneId,
    },
    scan::{Barrier, Claim, ClaimId, FloorReport, Refusal, Separation, Survey},
    search::{GoalVolume, Path, PathLink, PathQuery, SearchReport},
    settings::{Area, Cost, Directions, GridSettings, Profile, SearchMode, SearchSettings},
    steering::{
        Avoidance, ChangeLog, Crowd, Gait, LinkCrossing, Situation, WalkEvent, WalkState, Walker,
        WhenUnreachable,
    },
};
