//! What Rapier's colliders mean.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_rapier3d::{parry::shape::SharedShape, prelude::*};
use navgrid::InputError;

use super::{Rapier, contexts::NavContext, loading::loading_colliders};
use crate::{
    backend::{
        colliders::{
            engine::Engine,
            loading::Loader,
            role::lineage,
            solid::{Pose, SUBDIVISIONS, Solid, scan_with_parry},
        },
        presence::{RAPIER, Usage},
    },
    warning::Warnings,
};

#[derive(Debug)]
struct RapierShape(SharedShape);

impl RapierShape {
    fn key(&self) -> (usize, Vec3) {
        (Arc::as_ptr(&self.0.0).addr(), Vec3::ONE)
    }

    fn measured(&self) -> &SharedShape {
        &self.0
    }

    fn scanned(&self) -> &SharedShape {
        &self.0
    }
}

scan_with_parry!(RapierShape, bevy_rapier3d::parry, navgrid_parry);

fn scale_of(transform: &GlobalTransform, custom: Option<&ColliderScale>) -> Vec3 {
    let (scale, ..) = transform.to_scale_rotation_translation();
    match custom {
        Some(ColliderScale::Absolute(absolute)) => *absolute,
        Some(ColliderScale::Relative(relative)) => *relative * scale,
        None => scale,
    }
}

/// Rapier would do this on a tick that depends on the frame rate, and the new shape would be scanned.
pub fn apply_scales(
    mut colliders: Query<
        (&mut Collider, &GlobalTransform, Option<&ColliderScale>),
        Or<(Changed<Collider>, Changed<GlobalTransform>, Changed<ColliderScale>)>,
    >,
) {
    for (mut collider, transform, custom) in &mut colliders {
        let (old, scale) = (collider.scale(), scale_of(transform, custom));
        if Pose::checked(Vec3::ZERO, Quat::IDENTITY, scale).is_ok() {
            collider.bypass_change_detection().set_scale(scale, SUBDIVISIONS);
            if collider.scale() != old {
                collider.set_changed();
            }
        }
    }
}

impl Engine for Rapier {
    const USAGE: &'static Usage = &RAPIER;
    const LOADER: Loader =
        Loader { component: "AsyncCollider", what: "an async collider", finder: loading_colliders };
    const ROUNDS_POSES: bool = false;

    type Collider = Collider;
    type Sensor = Sensor;
    type ColliderDisabled = ColliderDisabled;
    type Scale = ColliderScale;
    type Layers = CollisionGroups;
    type Body = RigidBody;
    type BodyDisabled = RigidBodyDisabled;
    type Controller = KinematicCharacterController;
    type ContextLink = RapierContextEntityLink;
    type DefaultContext = DefaultRapierContext;
    type ChosenContext = NavContext;
    type Heartbeat = RapierContextColliders;

    fn moves(body: &RigidBody) -> bool {
        *body != RigidBody::Fixed
    }

    fn memberships(groups: Option<&CollisionGroups>) -> u32 {
        groups.map_or(u32::MAX, |groups| groups.memberships.bits())
    }

    fn context(link: &RapierContextEntityLink) -> Entity {
        link.0
    }

    fn solid_of(
        collider: &Collider,
        transform: &GlobalTransform,
        custom: Option<&ColliderScale>,
    ) -> Result<Solid, InputError> {
        let ((_, rotation, translation), scale) =
            (transform.to_scale_rotation_translation(), scale_of(transform, custom));
        let pose = Pose::checked(translation, rotation, scale)?;
        let mut scaled = collider.clone();
        scaled.set_scale(scale, SUBDIVISIONS);
        let mirrored = scale.element_product() < 0.0;
        Ok(Solid { mirrored, ..Solid::new(RapierShape(scaled.raw), pose) })
    }

    /// That is one where it, or an entity between it and its body, has no `Transform`.
    fn place_on_body(
        world: &World,
        collider: EntityRef,
        body: EntityRef,
    ) -> Option<GlobalTransform> {
        let between = || lineage(world, collider.id()).take_while(|at| at.id() != body.id());
        between().find(|at| !at.contains::<Transform>())?;
        let offset = between()
            .filter_map(|at| at.get::<Transform>())
            .fold(Transform::IDENTITY, |inner, outer| *outer * inner);
        let placed = body.get::<GlobalTransform>()?.mul_transform(offset).compute_transform();
        Some(placed.with_scale(collider.get().map_or(Vec3::ONE, GlobalTransform::scale)).into())
    }

    fn check_disabled(collider: EntityRef, warnings: &mut Warnings) {
        if collider.contains::<RapierColliderHandle>() {
            warnings.once(Some(collider.id()), "Disabled", || {
                "it is disabled and has left the grid, but Rapier keeps it solid; add \
                 `ColliderDisabled` first"
                    .into()
            });
        }
    }

    fn check_body(world: &World, body: Entity, warnings: &mut Warnings) {
        let parent = lineage(world, body).nth(1).and_then(|parent| parent.get::<GlobalTransform>());
        if parent.is_some_and(|parent| !parent.affine().matrix3.abs_diff_eq(default(), 1e-4)) {
            warnings.once(Some(body), "parent", || {
                "Rapier may misplace a `RigidBody` under a turned or scaled parent, and the grid \
                 has it where Bevy does; move the body to the parent, or remove it"
                    .into()
            });
        }
    }
}
