//! The grid and its search, on tile maps, held to a Dijkstra that shares nothing with them.

mod filters;
mod locked_maps;
mod model;
mod questions;
mod random_maps;
mod scenes;
