//! One profile's moves, costs, regions, portals and links, and points and lines on them.

pub mod attach;
pub mod bridges;
pub mod cell_point;
pub mod cell_ref;
pub mod clearing;
pub mod derive;
pub mod grouped;
pub mod halo;
pub mod link_table;
pub mod links;
pub mod mesh;
pub mod metric;
pub mod outline;
pub mod partition;
pub mod passage;
pub mod passage_trace;
pub mod profile_graph;
pub mod reach;
pub mod regions;

pub mod seams;
pub mod shortcuts;
pub mod slide;
pub mod snap;
pub mod snapshot;
pub mod stops;
pub mod tile;
pub mod trace;
pub mod view;
pub mod zone;
