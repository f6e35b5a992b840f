//! Answers requests off the main thread, and watches the paths that entities hold.

pub mod cache;
pub mod components;
pub mod dispatch;
pub mod held_paths;
pub mod intake;
pub mod journeys;
pub mod queue;
pub mod workers;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use self::queue::RequestQueue;
use crate::{
    build::area::claim_around_anchors,
    schedule::{NavGridSystems, SyncStep},
};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (held_paths::watch_paths, dispatch::take_requests, dispatch::serve_requests);
    let claim =
        journeys::claim_request_journeys.in_set(SyncStep::Area).before(claim_around_anchors);
    app.init_resource::<RequestQueue>()
        .add_observer(dispatch::cancel_removed)
        .add_observer(dispatch::ask_when_enabled)
        .add_systems(schedule, journeys::flag_new_requests.in_set(SyncStep::Begin))
        .add_systems(schedule, (claim, systems.chain().in_set(NavGridSystems::Search)));
}
