//! The ECS face of [`navgrid::Walker`].

pub mod choice;
pub mod components;
pub mod crowd;
pub mod events;
pub mod gate_users;
pub mod goal;
pub mod goal_sets;
pub mod group;
pub mod journeys;
pub mod motion;
pub mod order;
pub mod patrol;
pub mod refuge;
pub mod report;
pub mod routine;
pub mod step;
pub mod target;
pub mod think;
pub mod threads;

use bevy::prelude::*;

use self::{
    components::NavAgent, crowd::AgentCrowd, group::GroupOrders, patrol::NavPatrol,
    target::TargetBodies,
};
use crate::{
    backend::contract::TargetShapes,
    overlay::gate::NavGateStatus,
    requests::{filters::sweep_filters, journeys::claim_request_journeys},
    schedule::{AgentStep, NavGridSystems, NavSchedules, SyncStep},
};

pub(crate) fn install(app: &mut App, schedules: NavSchedules) {
    let list = (
        patrol::begin_patrols.run_if(any_with_component::<NavPatrol>),
        group::give_places.run_if(group::has_work),
        choice::list_choosers,
        choice::review_choices.run_if(choice::has_choosers),
        target::list_targets,
    );
    let list = list.chain().in_set(AgentStep::ListTargets);
    let walk = (
        think::deliver_paths.run_if(think::has_answers),
        think::think,
        choice::ask_for_choices.run_if(choice::has_choosers),
        crowd::gather,
        step::step,
        patrol::advance_patrols.run_if(any_with_component::<NavPatrol>),
    );
    // Observers run once all have moved, so that what they do to an agent is not undone by its step.
    let walk = walk.chain_ignore_deferred().in_set(AgentStep::Walk);
    let claim = journeys::claim_agent_journeys.in_set(SyncStep::Area);
    let drop_users = gate_users::drop_absent_users
        .run_if(any_with_component::<NavGateStatus>)
        .in_set(NavGridSystems::Search);
    let keep_filters = think::keep_filters.in_set(SyncStep::KeepFilters).before(sweep_filters);
    app.init_resource::<AgentCrowd>()
        .init_resource::<TargetShapes>()
        .init_resource::<TargetBodies>()
        .init_resource::<GroupOrders>()
        .init_resource::<choice::Choosers>()
        .init_resource::<goal_sets::GoalSets>()
        .add_observer(report::forget_removed)
        .add_systems(schedules.agents, (list, walk))
        .add_systems(
            schedules.sync,
            (claim.before(claim_request_journeys), drop_users, keep_filters),
        );
    for step in [
        AgentStep::ListTargets,
        AgentStep::ReadPhysics,
        AgentStep::Walk,
        AgentStep::DriveControllers,
    ] {
        app.configure_sets(schedules.agents, step.run_if(any_with_component::<NavAgent>));
    }
}
