//! Avian.

pub mod character;
pub mod collider;
pub mod controller;
pub mod hierarchy;
pub mod slide;
pub mod stride;

use avian3d::{collider_tree::ColliderTrees, prelude::PhysicsSystems};
use bevy::prelude::*;
use bevy_transform_interpolation::reset_easing_states_on_transform_change;
use navgrid_parry::avian::ParryGeometry;

use crate::{
    backend::{
        colliders,
        contract::{Backend, ColliderSet, has_characters},
        presence::{AVIAN, ServedBy, Usage},
    },
    schedule::{NavGridSystems, NavSchedules, Step},
    steps::AppSteps,
};

pub struct Avian;

impl Backend for Avian {
    fn scan_colliders(&self, app: &mut App) -> Box<dyn ColliderSet> {
        colliders::follow::<Self>(app);
        app.add_systems(Startup, collider::check_transforms_are_kept);
        Box::new(ParryGeometry::default())
    }

    fn serve_agents(&self, app: &mut App, schedules: NavSchedules) {
        colliders::measure::<Self>(app);
        let is_due =
            || resource_exists::<ColliderTrees>.and_then(has_characters::<character::IsPhysical>);
        let read = character::read_characters.run_if(is_due()).in_set(ServedBy(AVIAN.name));
        let drive = controller::drive_bodies.run_if(is_due()).in_set(ServedBy(AVIAN.name));
        // Avian leaves this order open, and in the other its interpolation undoes an agent's move.
        let order = (|| {})
            .after(reset_easing_states_on_transform_change)
            .before(RunFixedMainLoopSystems::FixedMainLoop);
        app.add_systems(RunFixedMainLoop, order)
            .add_systems(Startup, hierarchy::keep_child_bodies_in_place);
        app.configure_sets(schedules.agents, NavGridSystems::Agents.before(PhysicsSystems::First))
            .configure_sets(schedules.sync, NavGridSystems::Sync.after(PhysicsSystems::Last))
            .configure_sets(schedules.carry, NavGridSystems::Carry.after(PhysicsSystems::Last))
            .add_to_step(Step::ReadPhysics, read)
            .add_to_step(Step::DriveControllers, drive);
    }

    fn usage(&self) -> &'static Usage {
        &AVIAN
    }

    fn is_running(&self, world: &World) -> bool {
        world.contains_resource::<ColliderTrees>()
    }
}
