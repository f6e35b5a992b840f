//! The ECS face of [`navgrid::Walker`].

pub mod carry;
pub mod choice;
pub mod components;
pub mod crowd;
pub mod doubts;
pub mod events;
pub mod gate_users;
pub mod goal;
pub mod goal_sets;
pub mod group;
pub mod journeys;
pub mod locate;
pub mod motion;
pub mod order;
pub mod patrol;
pub mod plane;
pub mod refuge;
pub mod report;
pub mod routine;
pub mod step;
pub mod target;
pub mod think;
pub mod threads;
pub mod whereabouts;

use bevy::prelude::*;

use self::{
    components::NavAgent, crowd::AgentCrowd, group::GroupOrders, patrol::NavPatrol,
    target::TargetBodies,
};
use crate::{
    backend::contract::{TargetShapes, TargetSpaces},
    grid::nav_grid::NavGrid,
    overlay::gate::NavGateStatus,
    requests::{filters::sweep_filters, journeys::claim_request_journeys},
    schedule::{AfterPhysics, AgentStep, NavGridSystems, NavSchedules, SyncStep},
    space::{frames::Frames, parts::init_everywhere},
    turns::enrol,
};

pub(crate) fn install(app: &mut App, schedules: NavSchedules) {
    let pursuits = (
        choice::list_choosers,
        choice::review_choices.run_if(choice::has_choosers),
        target::list_targets,
    );
    let list = (
        patrol::begin_patrols.run_if(any_with_component::<NavPatrol>),
        group::give_places.run_if(group::has_work),
        pursuits.chain().run_if(target::has_pursuits),
    );
    let list = list.chain().in_set(AgentStep::ListTargets);
    let walk = (
        // As one system, since each costs a hand-over to a thread, however few the agents.
        think::deliver_paths.pipe(think::think).pipe(crowd::gather).pipe(step::step),
        choice::ask_for_choices.run_if(choice::has_choosers),
        patrol::advance_patrols.run_if(any_with_component::<NavPatrol>),
    );
    // Observers run once all have moved, so that what they do to an agent is not undone by its step.
    let walk = walk.chain_ignore_deferred().in_set(AgentStep::Walk);
    let claim = journeys::claim_agent_journeys.in_set(SyncStep::Area);
    let drop_users = gate_users::drop_absent_users
        .run_if(any_with_component::<NavGateStatus>)
        .in_set(NavGridSystems::Search);
    let keep_filters = think::keep_filters.in_set(SyncStep::KeepFilters).before(sweep_filters);
    let locate = (carry::carry::<0>, locate::find_spaces).chain().in_set(AgentStep::Locate);
    let route = locate::find_goals.in_set(AgentStep::Route);
    let projection = app.world().resource::<Frames>().projection.clone();
    if projection.plane().is_some() {
        app.add_observer(plane::scale_defaults);
    }
    if app.world().resource::<NavGrid>().is_tile_map {
        let check =
            doubts::check_agents.after(AgentStep::DriveControllers).in_set(NavGridSystems::Agents);
        app.add_systems(schedules.agents, check);
    }
    enrol::<NavAgent>(app);
    enrol::<components::NavAvoid>(app);
    init_everywhere::<AgentCrowd>(app);
    app.init_resource::<TargetSpaces>()
        .init_resource::<TargetShapes>()
        .insert_resource(TargetBodies::new(projection))
        .init_resource::<GroupOrders>()
        .init_resource::<choice::Choosers>()
        .init_resource::<goal_sets::GoalSets>()
        .add_observer(report::forget_removed)
        .add_systems(
            schedules.agents,
            (locate, list, route, walk, carry::carry::<1>.in_set(AgentStep::Carry)),
        )
        .add_systems(schedules.carry, carry::carry::<2>.in_set(AfterPhysics::Carry))
        .add_systems(
            schedules.sync,
            (claim.before(claim_request_journeys), drop_users, keep_filters),
        );
    let steps = (
        AgentStep::ListTargets,
        AgentStep::ReadPhysics,
        AgentStep::Walk,
        AgentStep::DriveControllers,
    );
    app.configure_sets(schedules.agents, steps.run_if(any_with_component::<NavAgent>));
}
