//! Rapier.
//!
//! Colliders are read from their components, not from Rapier's sets, so the grid is right whenever
//! and however often physics runs.

pub mod carry;
pub mod character;
pub mod collider_set;
pub mod components;
pub mod contexts;
pub mod controller;
pub mod doubts;
pub mod edited;
pub mod hierarchy;
pub mod leaves;
pub mod level;
pub mod loading;
pub mod mounts;
pub mod pace;
pub mod role;
pub mod tracker;
pub mod volume;
pub mod watch;

use bevy::prelude::*;
use bevy_rapier3d::plugin::PhysicsSet;
use navgrid::Bounds;
use navgrid_parry::ParryGeometry;

use self::{
    components::{DynamicObstacle, NavArea, NavContext, NavIgnore},
    tracker::ColliderTracker,
};
use crate::{
    backend::contract::{Backend, ColliderSet, Leaves, TargetShapes},
    schedule::{AgentStep, NavGridSystems, NavSchedules, SyncStep},
    space::{Space, has_spaces},
};

pub struct Rapier;

impl Backend for Rapier {
    fn scan_colliders(&self, app: &mut App, schedules: NavSchedules) -> Box<dyn ColliderSet> {
        let systems = (
            watch::follow_context,
            watch::observe_disabling,
            watch::notice_edited_obstacles,
            watch::notice_moved_bodies,
            watch::notice_moved_spaces.run_if(has_spaces),
            watch::sweep.run_if(watch::is_sweep_due),
            tracker::take_in_colliders,
            tracker::follow_obstacles,
            loading::hold_for_colliders,
        );
        app.init_resource::<ColliderTracker>()
            .add_systems(
                Startup,
                (hierarchy::keep_moves_of_parent_bodies, loading::check_for_rapier).chain(),
            )
            .add_systems(schedules.sync, systems.chain().in_set(SyncStep::Level));
        watch::add_observers(app);
        Box::new(ParryGeometry::default())
    }

    fn serve_agents(&self, app: &mut App, schedules: NavSchedules) {
        let read = (
            character::read_characters.run_if(character::has_characters),
            volume::find_target_shapes.run_if(|chased: Res<TargetShapes>| !chased.is_empty()),
        )
            .chain();
        let drive = controller::drive_controllers.run_if(character::has_characters);
        app.register_type::<(DynamicObstacle, NavArea, NavIgnore, NavContext)>()
            .configure_sets(
                schedules.agents,
                NavGridSystems::Agents.before(PhysicsSet::SyncBackend),
            )
            .configure_sets(schedules.sync, NavGridSystems::Sync.after(PhysicsSet::Writeback))
            .configure_sets(PostUpdate, NavGridSystems::Carry.after(PhysicsSet::Writeback))
            .add_observer(contexts::mark_member)
            .add_observer(contexts::note_default)
            .add_systems(Startup, hierarchy::turn_moves_of_child_controllers)
            .add_systems(
                schedules.sync,
                leaves::find_leaves.run_if(any_with_component::<Leaves>).in_set(SyncStep::Leaves),
            )
            .add_systems(schedules.agents, read.in_set(AgentStep::ReadPhysics))
            .add_systems(schedules.agents, drive.in_set(AgentStep::DriveControllers));
    }

    fn obstacle_boxes(&self, world: &World, space: Space) -> Vec<(Bounds, bool)> {
        world
            .get_resource::<ColliderTracker>()
            .into_iter()
            .flat_map(|tracker| tracker.obstacle_boxes(space))
            .collect()
    }
}
