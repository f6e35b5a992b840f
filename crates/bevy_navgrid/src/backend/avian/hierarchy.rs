//! Keeps agents that are kinematic bodies in place under their parents.
//!
//! Avian works a body's `Transform` out anew from its place in the world. That leaves it behind a
//! parent that physics moves, and otherwise lets it creep by rounding errors.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::backend::contract::Character;

#[derive(Resource, Default)]
pub struct Kept(Vec<(Entity, Transform)>);

pub fn keep_child_bodies_in_place(mut commands: Commands, mut schedules: ResMut<Schedules>) {
    commands.init_resource::<Kept>();
    for (_, schedule) in schedules.iter_mut() {
        if schedule.graph().system_sets.contains(PhysicsSystems::StepSimulation) {
            schedule.add_systems((
                note.in_set(PhysicsSystems::StepSimulation),
                put_back.in_set(PhysicsSystems::Last),
            ));
        }
    }
}

fn note(
    mut kept: ResMut<Kept>,
    bodies: Query<
        (Entity, &Transform, &RigidBody, &LinearVelocity, &AngularVelocity),
        (With<Character>, With<ChildOf>),
    >,
) {
    for (entity, transform, body, linear, angular) in &bodies {
        if body.is_kinematic() && linear.0 == Vec3::ZERO && angular.0 == Vec3::ZERO {
            kept.0.push((entity, *transform));
        }
    }
}

fn put_back(mut kept: ResMut<Kept>, mut transforms: Query<&mut Transform>) {
    for (entity, old) in kept.0.drain(..) {
        if let Ok(mut transform) = transforms.get_mut(entity) {
            transform.set_if_neq(old);
        }
    }
}
