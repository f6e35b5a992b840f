//! The grid and its search, on tile maps, held to a Dijkstra that shares nothing with them.

mod model;
mod random_maps;
mod scenes;
