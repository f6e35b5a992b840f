//! Moves agents that are kinematic bodies. Avian has no character controller of its own.

use avian3d::{
    parry::{
        bounding_volume::BoundingVolume,
        math::Pose,
        shape::{Capsule, Shape},
    },
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    character::Solids,
    slide::{Kind, Nearby, SKIN, Sweeper},
    stride::{Legs, Stride},
};
use crate::{
    backend::{
        colliders::{
            promise::{self, HOVER, TERMINAL_SPEED, falls_short, promised_capsule},
            tracker::ColliderTracker,
        },
        contract::{Character, ControllerOrder},
    },
    placement::Placements,
};

/// Metres that a collider may have moved since physics last sorted it into its trees.
const LAG: f32 = 0.5;

#[derive(SystemParam)]
pub struct Surroundings<'w, 's> {
    solids: Solids<'w, 's>,
    trees: SpatialQuery<'w, 's>,
    bodies: Query<'w, 's, (&'static RigidBody, Has<Character>, Has<RigidBodyDisabled>)>,
    placements: Placements<'w, 's>,
    tracker: Option<Res<'w, ColliderTracker>>,
}

impl Surroundings<'_, '_> {
    fn pose_of(&self, entity: Entity) -> Option<Pose> {
        let (_, rotation, translation) =
            self.placements.of(entity)?.to_scale_rotation_translation();
        (translation.is_finite() && rotation.is_finite())
            .then(|| Pose::from_parts(translation, rotation.normalize()))
    }

    fn near(&self, body: Entity, layers: CollisionLayers, reach: ColliderAabb) -> Vec<Nearby<'_>> {
        let mut found = Vec::new();
        self.trees.aabb_intersections_with_aabb_callback(reach, |entity| {
            found.push(entity);
            true
        });
        // The order within the trees depends on when they were last rebuilt.
        found.sort_unstable();
        let read = |entity| {
            let (collider, theirs, of) = self.solids.all.get(entity).ok()?;
            if !layers.interacts_with(*theirs) || of.is_some_and(|of| of.body == body) {
                return None;
            }
            let kind = match of.and_then(|of| Some((of.body, self.bodies.get(of.body).ok()?))) {
                Some((_, (_, _, true))) => return None,
                Some((_, (_, true, _))) => Kind::Character,
                Some((other, (RigidBody::Dynamic, ..))) => Kind::Loose(other),
                _ => Kind::Level {
                    is_scanned: self.tracker.as_ref().is_some_and(|all| all.is_scanned(entity)),
                },
            };
            Some(Nearby { shape: &**collider.shape_scaled(), pose: self.pose_of(entity)?, kind })
        };
        found.into_iter().filter_map(read).collect()
    }

    /// The move that a body makes of its order, with a drop of up to `fall`.
    fn follow(
        &self,
        body: Entity,
        order: &ControllerOrder,
        fall: f32,
        carried_for: &mut f32,
    ) -> Option<Stride> {
        let (entity, collider, layers) = self.solids.of_body(body)?;
        let shape: &dyn Shape = &**collider.shape_scaled();
        let pose = self.pose_of(entity)?;
        let reach = order.way.length() + order.body.step + fall + LAG;
        let reach = shape.compute_aabb(&pose).loosened(reach);
        let nearby = self.near(body, layers, ColliderAabb::from_min_max(reach.mins, reach.maxs));
        let sweeper = Sweeper { shape, pose, nearby: &nearby };
        let walk = || Legs::new(sweeper, order.body).walk(order.way.with_y(0.0), fall);
        let left = std::mem::take(carried_for);
        let walked = (left <= 0.0).then(walk);
        // The grid promises nothing about what it does not know.
        let is_held_up = walked.as_ref().is_none_or(|stride| {
            falls_short(order.way, stride.end)
                && stride.bumps.iter().all(|bump| bump.0 == Kind::Level { is_scanned: true })
        });
        if !is_held_up || !has_promised_room(order, &nearby) {
            return Some(walked.unwrap_or_else(walk));
        }
        // A body that stands is still as high as it was put.
        let end = order.way + Vec3::Y * if order.way == Vec3::ZERO { 0.0 } else { HOVER };
        *carried_for = promise::carried_for(left, sweeper.fits(end), order.seconds);
        Some(Stride { end, is_grounded: true, bumps: Vec::new() })
    }
}

fn has_promised_room(order: &ControllerOrder, nearby: &[Nearby]) -> bool {
    let ((bottom, top, radius), (start, way)) =
        (promised_capsule(order.body), order.promised_sweep());
    let (shape, pose) = (&Capsule::new(bottom, top, radius), Pose::from_translation(start));
    order.is_promised && Sweeper { shape, pose, nearby }.cast(Vec3::ZERO, way).is_none()
}

/// Walks each body its way, lets it fall, and pushes the dynamic bodies that it meets.
pub fn drive_bodies(
    mut characters: Query<(Entity, &mut Character, Option<&ChildOf>)>,
    mut world: ParamSet<(Surroundings, Query<&mut Transform>)>,
    mut velocities: Query<&mut LinearVelocity>,
    masses: Query<&ComputedMass>,
    gravity: Option<Res<Gravity>>,
) {
    let gravity = gravity.map_or(9.81, |gravity| -gravity.0.y).max(0.0);
    for (entity, mut character, parent) in &mut characters {
        if character.order.is_none() {
            continue;
        }
        let is_halted = character.controller.is_some_and(|state| state.is_halted);
        let Some(order) = character.order.take().filter(|_| !is_halted) else { continue };
        let speed = (character.fall_speed + gravity * order.seconds).min(TERMINAL_SPEED);
        // The grid's floor holds it up where no collider does, as on a tile map.
        let room = order.clearance.map_or(f32::MAX, |clearance| (clearance - SKIN).max(0.0));
        let fall = (speed * order.seconds).min(room);
        let around = world.p0();
        let Some(stride) = around.follow(entity, &order, fall, &mut character.carried_for) else {
            continue;
        };
        character.fall_speed = if stride.is_grounded || fall == room { 0.0 } else { speed };
        let frame = parent.map(|parent| around.placements.frame_within(parent.parent()).affine());
        let moved = frame.map_or(stride.end, |frame| frame.inverse().transform_vector3(stride.end));
        if moved != Vec3::ZERO
            && moved.is_finite()
            && let Ok(mut transform) = world.p1().get_mut(entity)
        {
            transform.translation += moved;
        }
        for (kind, normal) in stride.bumps {
            if let Kind::Loose(other) = kind
                && let Ok([ours, theirs]) = masses.get_many([entity, other])
                && let Ok(mut velocity) = velocities.get_mut(other)
            {
                let away = -normal.with_y(0.0).normalize_or_zero();
                let closing = (order.way / order.seconds - velocity.0).dot(away);
                let gain = closing / (1.0 + theirs.value() * ours.inverse());
                if gain > 0.0 && gain.is_finite() {
                    velocity.0 += away * gain;
                }
            }
        }
    }
}
