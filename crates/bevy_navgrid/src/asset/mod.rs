//! Settings in RON files.

pub mod advice;
pub mod file;
pub mod help;
pub mod locate;
pub mod plugin;
pub mod save;
pub mod saved_grid;
pub mod write;
