//! Finds out what physics makes of each agent's body.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::backend::contract::{Character, ControllerState};

/// The colliders that stop things.
#[derive(SystemParam)]
pub struct Solids<'w, 's> {
    pub all: Query<
        'w,
        's,
        (&'static Collider, &'static CollisionLayers, Option<&'static ColliderOf>),
        (Without<Sensor>, Without<ColliderDisabled>),
    >,
    attached: Query<'w, 's, &'static RigidBodyColliders>,
}

impl Solids<'_, '_> {
    /// The one that a body walks with: its own, or else the first under it.
    pub fn of_body(&self, body: Entity) -> Option<(Entity, &Collider, CollisionLayers)> {
        let attached = self.attached.get(body).into_iter().flat_map(|attached| attached.iter());
        [body].into_iter().chain(attached).find_map(|entity| {
            let (collider, layers, _) = self.all.get(entity).ok()?;
            Some((entity, collider, *layers))
        })
    }
}

pub type IsPhysical = (With<RigidBody>, Without<RigidBodyDisabled>);

pub fn read_characters(
    mut characters: Query<(Entity, &mut Character)>,
    bodies: Query<&RigidBody, IsPhysical>,
    solids: Solids,
    time: Res<Time<Physics>>,
) {
    for (entity, mut character) in &mut characters {
        let Ok(body) = bodies.get(entity) else {
            if character.controller.is_some() || character.is_solid || character.is_dynamic {
                *character = default();
            }
            continue;
        };
        let layers =
            solids.of_body(entity).map(|(.., layers)| layers).filter(|_| !body.is_static());
        character.is_solid = layers.is_some_and(|layers| layers.interacts_with(layers));
        character.is_dynamic = body.is_dynamic();
        character.controller = (layers.is_some() && body.is_kinematic())
            .then_some(ControllerState { is_halted: time.is_paused() });
    }
}
