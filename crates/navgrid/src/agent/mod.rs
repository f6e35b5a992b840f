//! One walker on its way to a goal.

pub mod crossing;
pub mod decide;
pub mod gait;
pub mod planner;
pub mod progress;
pub mod route;
pub mod walker;
