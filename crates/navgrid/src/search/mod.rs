//! From a start cell to a set of goal cells: A* with jumps over the cells, or over the polygons.

pub mod aim;
pub mod astar;
pub mod cone;
pub mod field;
pub mod flood;
pub mod frontier;
pub mod funnel;
pub mod goal_floors;
pub mod goal_list;
pub mod goal_range;
pub mod goal_set;
pub mod heuristic;
pub mod jps;
pub mod mesh_memory;
pub mod mesh_search;
pub mod points;
pub mod query;
pub mod queue;
pub mod refine;
pub mod stairs;
pub mod steps;
pub mod taut_route;
