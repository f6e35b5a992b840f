//! Answers requests off the main thread, and watches the paths that entities hold.

mod cache;
mod desk;
mod lanes;
mod request;
mod systems;
mod watch;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use self::request::{NavPath, PathBlocked, PathFailed, PathFound, PathRequest, Priority};
pub(crate) use self::{
    desk::{Client, Desk},
    watch::PathWatch,
};
use crate::NavGridSystems;

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (watch::watch_paths, systems::take_requests, systems::serve_requests);
    app.init_resource::<Desk>()
        .init_resource::<PathWatch>()
        .add_observer(systems::cancel_removed)
        .add_observer(systems::ask_when_enabled)
        .add_systems(schedule, systems.chain().in_set(NavGridSystems::Search));
}
