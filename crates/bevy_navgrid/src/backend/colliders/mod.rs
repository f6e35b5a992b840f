//! Follows the colliders of any [`Engine`].
//!
//! They are read from their components, not from the engine's own sets, so the grid is right
//! whenever and however often physics runs.

pub mod components;
pub mod doubts;
pub mod edited;
pub mod engine;
pub mod leaves;
pub mod level;
pub mod loading;
pub mod mounts;
pub mod pace;
pub mod promise;
pub mod role;
pub mod solid;
pub mod tracker;
pub mod volume;
pub mod watch;

use bevy::{ecs::entity_disabling::DefaultQueryFilters, prelude::*};

use self::{
    components::{DynamicObstacle, NavArea, NavIgnore},
    engine::Engine,
    tracker::ColliderTracker,
};
use crate::{
    backend::{
        contract::{Leaves, TargetShapes},
        presence::ServedBy,
    },
    schedule::Step,
    steps::AppSteps,
};

/// Reports changed colliders to the grids.
pub fn follow<E: Engine>(app: &mut App) {
    let systems = (
        watch::follow_context::<E>,
        watch::observe_disabling::<E>.run_if(resource_changed::<DefaultQueryFilters>),
        watch::notice_edits,
        watch::sweep::<E>.run_if(watch::is_sweep_due),
        tracker::take_in_colliders::<E>.run_if(tracker::has_work),
        tracker::follow_obstacles::<E>,
        loading::hold_for_colliders::<E>,
    );
    app.init_resource::<ColliderTracker>()
        .add_to_step(Step::MovedSpaces, watch::notice_moved_spaces::<E>)
        .add_to_step(Step::Level, systems.chain());
    watch::add_observers::<E>(app);
}

/// Gives gates and targets their shapes.
pub fn measure<E: Engine>(app: &mut App) {
    let leaves = leaves::find_leaves::<E>.run_if(any_with_component::<Leaves>);
    let targets =
        volume::find_target_shapes::<E>.run_if(|chased: Res<TargetShapes>| !chased.is_empty());
    app.register_type::<(DynamicObstacle, NavArea, NavIgnore)>()
        .add_to_step(Step::Leaves, leaves.in_set(ServedBy(E::USAGE.name)))
        .add_to_step(Step::ReadPhysics, targets.in_set(ServedBy(E::USAGE.name)));
}
