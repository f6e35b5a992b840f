//! The ECS face of [`navgrid::Walker`].

pub mod components;
pub mod events;
pub mod goal;
pub mod journeys;
pub mod motion;
pub mod step;
pub mod target;
pub mod think;

use bevy::prelude::*;

use self::{components::NavAgent, think::AgentCrowd};
use crate::{
    backend::contract::TargetShapes,
    requests::journeys::claim_request_journeys,
    schedule::{AgentStep, NavSchedules, SyncStep},
};

pub(crate) fn install(app: &mut App, schedules: NavSchedules) {
    let walk = (think::think, think::add_bystanders, step::step).chain().in_set(AgentStep::Walk);
    let claim = journeys::claim_agent_journeys.in_set(SyncStep::Area);
    app.init_resource::<AgentCrowd>()
        .init_resource::<TargetShapes>()
        .add_observer(think::forget_removed)
        .add_systems(schedules.agents, (target::list_targets.in_set(AgentStep::ListTargets), walk))
        .add_systems(schedules.sync, claim.before(claim_request_journeys));
    for step in [
        AgentStep::ListTargets,
        AgentStep::ReadPhysics,
        AgentStep::Walk,
        AgentStep::DriveControllers,
    ] {
        app.configure_sets(schedules.agents, step.run_if(any_with_component::<NavAgent>));
    }
}
