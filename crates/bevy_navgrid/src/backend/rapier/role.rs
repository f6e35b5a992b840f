//! Decides whether a collider counts, and what it is to the scan.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{geometry::get_snapped_scale, parry::math::Pose, prelude::*};
use navgrid::InputError;
use navgrid_parry::Solid;

use super::components::{DynamicObstacle, NavArea, NavIgnore};
use crate::backend::contract::Character;

/// What Rapier uses unless its configuration says otherwise.
const SUBDIVISIONS: u32 = 10;

pub struct Role<'a> {
    pub obstacle: Option<(Entity, DynamicObstacle)>,
    pub area: Option<(Entity, &'a NavArea)>,
}

/// The Rapier context to scan, and the one that colliders have unless they choose.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Contexts {
    pub chosen: Option<Entity>,
    pub default: Option<Entity>,
}

#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    shapes: Query<
        'w,
        's,
        (&'static Collider, Option<&'static GlobalTransform>, Option<&'static ColliderScale>),
    >,
    solid: Query<
        'w,
        's,
        Option<&'static CollisionGroups>,
        (With<Collider>, Without<Sensor>, Without<ColliderDisabled>),
    >,
    lineage: Query<
        'w,
        's,
        (
            Option<&'static ChildOf>,
            Option<(&'static RigidBody, Has<RigidBodyDisabled>)>,
            Option<&'static DynamicObstacle>,
            Option<&'static NavArea>,
            Option<&'static RapierContextEntityLink>,
            Has<KinematicCharacterController>,
        ),
        (Without<NavIgnore>, Without<Character>),
    >,
}

impl Colliders<'_, '_> {
    /// `None` if the entity has no collider that counts.
    pub fn role(&self, entity: Entity, groups: u32, contexts: Contexts) -> Option<Role<'_>> {
        let memberships =
            self.solid.get(entity).ok()?.map_or(u32::MAX, |groups| groups.memberships.bits());
        let (mut role, mut body, mut context) = (Role { obstacle: None, area: None }, None, None);
        let mut next = Some(entity);
        // The bound is for a hierarchy that loops.
        for _ in 0..1024 {
            let Some(at) = next else { break };
            let (parent, own_body, obstacle, area, link, is_character) =
                self.lineage.get(at).ok()?;
            role.obstacle = role.obstacle.or(obstacle.map(|obstacle| (at, *obstacle)));
            role.area = role.area.or(area.map(|area| (at, area)));
            if is_character && role.obstacle.is_none() {
                return None;
            }
            (body, context, next) =
                (body.or(own_body), context.or(link), parent.map(ChildOf::parent));
        }
        let (moves, is_disabled) =
            body.map_or((false, false), |(body, off)| (*body != RigidBody::Fixed, off));
        let context = context.map(|link| link.0).or(contexts.default);
        let counts = memberships & groups != 0 && context == contexts.chosen.or(contexts.default);
        (counts && !is_disabled && (!moves || role.obstacle.is_some())).then_some(role)
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.shapes.contains(entity)
    }

    pub fn solid(&self, entity: Entity) -> Option<Result<Solid, InputError>> {
        let (collider, transform, scale) = self.shapes.get(entity).ok()?;
        Some(solid_of(collider, transform.unwrap_or(&GlobalTransform::IDENTITY), scale))
    }
}

/// A collider as Rapier has it, or will have after its next run.
pub fn solid_of(
    collider: &Collider,
    transform: &GlobalTransform,
    custom: Option<&ColliderScale>,
) -> Result<Solid, InputError> {
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    let scale = match custom {
        Some(ColliderScale::Absolute(absolute)) => *absolute,
        Some(ColliderScale::Relative(relative)) => *relative * scale,
        None => scale,
    };
    InputError::check_point("translation", translation)?;
    if !scale.is_finite()
        || !rotation.is_finite()
        || get_snapped_scale(scale).cmpeq(Vec3::ZERO).any()
    {
        return Err(InputError::new(
            "Transform",
            format!(
                "has scale {scale} and rotation {rotation}, but both must be finite, and no scale zero"
            ),
        ));
    }
    let mut scaled = collider.clone();
    scaled.set_scale(scale, SUBDIVISIONS);
    Ok(Solid::new(scaled.raw, Pose::from_parts(translation, rotation))
        .with_mirrored(scale.element_product() < 0.0))
}
