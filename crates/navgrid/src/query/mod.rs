//! The public questions that a grid answers.

pub mod cells;
pub mod field;
pub mod ground;
pub mod memory;
pub mod patches;
pub mod paths;
mod planar;
pub mod view;
pub mod walking;
