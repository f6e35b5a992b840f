//! Walks bodies to their goals, alone or in a crowd.

mod avoid;
mod changes;
mod crossing;
mod crowd;
mod decide;
mod gait;
mod motion;
mod planner;
mod progress;
mod route;
mod slide;
mod walker;

pub use self::{
    changes::ChangeLog,
    crossing::LinkCrossing,
    crowd::Crowd,
    gait::{Avoidance, Gait, WhenUnreachable},
    walker::{Situation, WalkEvent, WalkState, Walker},
};
