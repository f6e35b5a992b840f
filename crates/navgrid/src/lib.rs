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
//! | set cells, zones, links and gates | [`Grid::edit`] |
//! | ask questions | [`Grid::find_path`], and [`GridView`] for the rest |
//! | ask in the pixels of a 2D game | [`NavPlane`] and [`GridView::projected`] |
//! | move bodies | [`Walker`] and [`Crowd`] |
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod agent;
mod build;
mod crowd;
mod error;
mod explain;
mod file;
#[cfg(test)]
mod fixtures;
mod floors;
mod graph;
mod lattice;
mod path;
mod plane;
mod prefetch;
mod query;
mod scan;
mod search;
mod setters;
mod settings;
mod trig;

pub use glam;

pub use self::{
    agent::{
        crossing::LinkCrossing,
        gait::{Avoidance, Gait, WhenUnreachable},
        situation::Situation,
        state::{BodyId, WalkEvent, WalkState},
    },
    build::{
        change_log::ChangeLog,
        claim::{Claim, ClaimId},
        edit::GridEdit,
        grid::Grid,
        saved_grid::SavedGrid,
        survey::Survey,
        work::{GridWork, Stage, Update},
    },
    crowd::{formation::Formation, neighbors::Crowd, walker::Walker},
    error::{GridFileError, InputError, PathError},
    explain::{barrier::Barrier, floor::FloorReport, separation::Separation},
    floors::floor::Floor,
    graph::{
        found_links::FoundLink,
        gate::{Gate, GateId},
        links::{Link, LinkId, LinkState},
        lock::{Lock, Lockable},
        zone::{Footprint, Zone, ZoneId},
    },
    lattice::{bounds::Bounds, panel::Panel},
    path::{
        find::SearchReport,
        result::{Path, PathGate, PathLink},
        shared::SharedRoutes,
    },
    plane::{
        mapping::{Mapping, Planar},
        projection::Projection,
        xy::NavPlane,
    },
    query::{
        cells::{Cell, CellInfo, RegionId},
        field::{DistanceField, Spot},
        memory::MemoryUse,
        patches::Patch,
        view::GridView,
        walking::FieldSearch,
    },
    scan::{
        arc::{LinkArc, LinkKind},
        geometry::{BodyProbe, ColliderId, DownRay, Geometry, Neighborhood, RayLattice, Surface},
        raster::Raster,
        refusal::Refusal,
    },
    search::query::{GoalVolume, PathQuery},
    settings::{
        area::{Area, Cost},
        filter::NavFilter,
        grid::GridSettings,
        key::Key,
        profile::{Directions, Profile},
        search::{SearchMode, SearchSettings},
    },
};
