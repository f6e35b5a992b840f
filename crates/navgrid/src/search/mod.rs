//! From a query to a path: snap the ends, search, smooth.

mod coarse;
mod find;
mod frontier;
mod goal;
mod jump;
mod marks;
mod metric;
mod outline;
mod path;
mod queries;
mod query;
mod reach;
mod smooth;
mod snap;
mod tighten;
mod tile_routes;

pub use self::{
    find::SearchReport,
    path::{Path, PathLink},
    query::{GoalVolume, PathQuery},
};
pub(crate) use self::{goal::Vicinity, metric::Metric, reach::Reach, tile_routes::TileRoutes};
