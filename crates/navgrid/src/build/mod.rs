//! From edits and rescans to a new grid, and what changed.

pub mod aftermath;
pub mod change_log;
pub mod claim;
pub mod edit;
pub mod filters;
pub mod find_floors;
pub mod find_links;
pub mod grid;
pub mod saved_grid;
pub mod survey;
pub mod tile_draft;
pub mod work;
