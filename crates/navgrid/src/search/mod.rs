//! From a start cell to a set of goal cells: A*, JPS and HPA*.

pub mod astar;
pub mod field;
pub mod frontier;
pub mod goal_floors;
pub mod goal_range;
pub mod goal_set;
pub mod heuristic;
pub mod hpa;
pub mod jps;
pub mod query;
pub mod tile_routes;
