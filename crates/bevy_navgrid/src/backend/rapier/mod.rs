//! Rapier.

pub mod carry;
pub mod character;
pub mod collider;
pub mod contexts;
pub mod controller;
pub mod hierarchy;
pub mod loading;

use bevy::prelude::*;
use bevy_rapier3d::plugin::{PhysicsSet, RapierContextInitialization};
use navgrid_parry::ParryGeometry;

use crate::{
    backend::{
        colliders,
        contract::{Backend, ColliderSet, has_characters},
        presence::{RAPIER, ServedBy, Usage},
    },
    clock::Lockstep,
    schedule::{NavGridSystems, NavSchedules, Step},
    steps::AppSteps,
};

pub struct Rapier;

impl Backend for Rapier {
    fn scan_colliders(&self, app: &mut App) -> Box<dyn ColliderSet> {
        colliders::follow::<Self>(app);
        app.add_systems(Startup, hierarchy::keep_moves_of_parent_bodies);
        if app.world().contains_resource::<Lockstep>() {
            app.add_to_step(Step::BeginSync, collider::apply_scales);
        }
        Box::new(ParryGeometry::default())
    }

    fn serve_agents(&self, app: &mut App, schedules: NavSchedules) {
        colliders::measure::<Self>(app);
        let read = character::read_characters
            .run_if(has_characters::<character::IsPhysical>)
            .in_set(ServedBy(RAPIER.name));
        let drive = controller::drive_controllers
            .run_if(has_characters::<character::IsPhysical>)
            .in_set(ServedBy(RAPIER.name));
        app.register_type::<contexts::NavContext>()
            .configure_sets(
                schedules.agents,
                NavGridSystems::Agents.before(PhysicsSet::SyncBackend),
            )
            .configure_sets(schedules.sync, NavGridSystems::Sync.after(PhysicsSet::Writeback))
            .configure_sets(schedules.carry, NavGridSystems::Carry.after(PhysicsSet::Writeback))
            .add_observer(contexts::mark_member)
            .add_observer(contexts::note_default)
            .add_systems(Startup, hierarchy::turn_moves_of_child_controllers)
            .add_to_step(
                Step::ReadPhysics,
                read.before(colliders::volume::find_target_shapes::<Self>),
            )
            .add_to_step(Step::DriveControllers, drive);
    }

    fn usage(&self) -> &'static Usage {
        &RAPIER
    }

    fn is_running(&self, world: &World) -> bool {
        world.contains_resource::<RapierContextInitialization>()
    }
}
