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
    schedule::Step,
    space::{frames::Frames, parts::init_everywhere},
    steps::AppSteps,
    turns::enrol,
};

pub(crate) fn install(app: &mut App) {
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
    let walk = (
        // As one system, since in lockstep each costs a hand-over to a thread.
        think::deliver_paths.pipe(think::think).pipe(crowd::gather).pipe(step::step),
        choice::ask_for_choices.run_if(choice::has_choosers),
        patrol::advance_patrols.run_if(any_with_component::<NavPatrol>),
    );
    // Observers run once all have moved, so that what they do to an agent is not undone by its step.
    let walk = walk.chain_ignore_deferred();
    let drop_users = gate_users::drop_absent_users.run_if(any_with_component::<NavGateStatus>);
    let projection = app.world().resource::<Frames>().projection.clone();
    if projection.plane().is_some() {
        app.add_observer(plane::scale_defaults);
    }
    if app.world().resource::<NavGrid>().is_tile_map {
        app.add_to_step(Step::CheckAgents, doubts::check_agents);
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
        .add_to_step(Step::Locate, (carry::carry::<0>, locate::find_spaces).chain())
        .add_to_step(Step::ListTargets, list.chain())
        .add_to_step(Step::Route, locate::find_goals)
        .add_to_step(Step::Walk, walk)
        .add_to_step(Step::Carry, carry::carry::<1>)
        .add_to_step(Step::CarryAfterPhysics, carry::carry::<2>)
        .add_to_step(Step::Area, journeys::claim_agent_journeys.before(claim_request_journeys))
        .add_to_step(Step::KeepFilters, think::keep_filters.before(sweep_filters))
        .add_to_step(Step::GateUsers, drop_users);
    let steps = [Step::ListTargets, Step::ReadPhysics, Step::Walk, Step::DriveControllers];
    app.sleep_until_any::<NavAgent>(&steps).sleep_until_any::<NavAgent>(&[Step::CheckAgents]);
    // An alarm rings for good, and not on a peer that has never guessed at an agent.
    for step in steps {
        app.configure_step(step, step.run_if(any_with_component::<NavAgent>));
    }
}
