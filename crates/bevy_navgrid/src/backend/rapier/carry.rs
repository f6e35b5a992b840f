//! Moves a character where its controller will not, though the grid has promised the way.
//!
//! Rapier's controller needs more headroom than its capsule, gives up at the corner of a stair,
//! sticks to kinematic ground and may sink through a floor.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use bevy_rapier3d::{
    parry::{
        math::Pose,
        query::{DefaultQueryDispatcher, ShapeCastOptions},
        shape::{Capsule, Shape},
    },
    prelude::*,
};

use crate::backend::{
    colliders::promise::{self, HOVER, falls_short, promised_capsule},
    contract::{BodySize, Character, ControllerOrder},
};

#[derive(SystemParam)]
pub struct Contexts<'w, 's> {
    worlds: Query<
        'w,
        's,
        (
            &'static RapierContextSimulation,
            &'static RapierContextColliders,
            &'static RapierRigidBodySet,
        ),
    >,
    configurations: Query<'w, 's, &'static RapierConfiguration>,
    bodies: Query<'w, 's, &'static RigidBody>,
    characters: Query<'w, 's, (), With<Character>>,
}

#[derive(QueryData)]
pub struct Carrier {
    entity: Entity,
    output: Option<Ref<'static, KinematicCharacterControllerOutput>>,
    context: Option<&'static RapierContextEntityLink>,
    collider: Option<&'static Collider>,
}

impl CarrierItem<'_, '_> {
    pub fn configuration<'a>(&self, contexts: &'a Contexts) -> Option<&'a RapierConfiguration> {
        contexts.configurations.get(self.context?.0).ok()
    }

    pub fn is_grounded(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.grounded)
    }

    /// Whether the level, and not a body that could be pushed or gone round, has just stopped it.
    fn is_held_up(&self, contexts: &Contexts) -> bool {
        let is_body = |hit: &CharacterCollision| {
            contexts.characters.contains(hit.entity)
                || contexts.bodies.get(hit.entity) == Ok(&RigidBody::Dynamic)
        };
        self.output.as_ref().filter(|output| output.is_changed()).is_some_and(|output| {
            falls_short(output.desired_translation, output.effective_translation)
                && !output.collisions.iter().any(is_body)
        })
    }

    /// The translation to give it, unless the controller is to make this move.
    pub fn carry(
        &self,
        order: &ControllerOrder,
        controller: &KinematicCharacterController,
        carried_for: &mut f32,
        contexts: &Contexts,
    ) -> Option<Vec3> {
        let left = std::mem::take(carried_for);
        let has_missed_floor =
            self.output.as_ref().is_some_and(|output| output.is_changed() && !output.grounded);
        let sunk =
            order.clearance.filter(|clearance| has_missed_floor && *clearance < -2.0 * HOVER);
        // A long stride down a stair would end further over it than the controller snaps.
        let is_long_descent = |body: &BodySize| order.way.y < -(body.step + 2.0 * HOVER);
        let body = Some(order.body).filter(|_| order.is_promised).filter(|body| {
            left > 0.0 || sunk.is_some() || is_long_descent(body) || self.is_held_up(contexts)
        })?;
        let (simulation, colliders, bodies) = contexts.worlds.get(self.context?.0).ok()?;
        let filter = QueryFilter {
            flags: controller.filter_flags,
            groups: controller.filter_groups,
            exclude_collider: Some(self.entity),
            exclude_rigid_body: Some(self.entity),
            predicate: None,
        };
        // A body that stands is still as high as it was put.
        let lift = Vec3::Y
            * if order.way == Vec3::ZERO { sunk.map_or(0.0, |depth| HOVER - depth) } else { HOVER };
        let (is_clear, fits) = RapierQueryPipeline::new_scoped(
            &simulation.broad_phase,
            colliders,
            bodies,
            &filter,
            &DefaultQueryDispatcher,
            |level| {
                let touches = |place: Vec3, shape: &dyn Shape| {
                    level
                        .query_pipeline
                        .intersect_shape(Pose::from_translation(place), shape)
                        .next()
                        .is_some()
                };
                let ((bottom, top, radius), sweep) = (
                    promised_capsule(body),
                    ShapeCastOptions {
                        max_time_of_impact: 1.0,
                        stop_at_penetration: false,
                        ..default()
                    },
                );
                let ((start, way), capsule) =
                    (order.promised_sweep(), Capsule::new(bottom, top, radius));
                let is_clear = level
                    .query_pipeline
                    .cast_shape(&Pose::from_translation(start), way, &capsule, sweep)
                    .is_none();
                (is_clear, self.collider.is_none_or(|own| !touches(order.origin + lift, &*own.raw)))
            },
        );
        if !is_clear {
            return None;
        }
        *carried_for = promise::carried_for(left, fits, order.seconds);
        Some(order.local + lift)
    }
}
