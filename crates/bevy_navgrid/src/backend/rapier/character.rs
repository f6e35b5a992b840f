//! Finds out what physics makes of each agent's body.

use bevy::{ecs::query::QueryData, prelude::*};
use bevy_rapier3d::prelude::*;

use crate::{
    backend::contract::{Character, ControllerState},
    grid::nav_grid::NavGrid,
    warning::Warnings,
};

#[derive(QueryData)]
pub struct Body {
    controller: Option<&'static KinematicCharacterController>,
    output: Option<Ref<'static, KinematicCharacterControllerOutput>>,
    kind: Option<&'static RigidBody>,
    groups: Option<&'static CollisionGroups>,
    context: Option<&'static RapierContextEntityLink>,
    interpolation: Option<&'static TransformInterpolation>,
    has_collider: Has<Collider>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

impl BodyItem<'_, '_> {
    /// Whether physics would keep two of its kind apart.
    fn is_solid(&self) -> bool {
        let own = self.groups.copied().unwrap_or_default();
        let meets = |other: CollisionGroups| {
            other.filters.intersects(own.memberships) && own.filters.intersects(other.memberships)
        };
        let kind = match self.kind {
            None | Some(RigidBody::Fixed) => QueryFilterFlags::EXCLUDE_FIXED,
            Some(RigidBody::Dynamic) => QueryFilterFlags::EXCLUDE_DYNAMIC,
            Some(_) => QueryFilterFlags::EXCLUDE_KINEMATIC,
        };
        let collides = match self.controller {
            Some(controller) => {
                controller.filter_groups.is_none_or(meets)
                    && !controller.filter_flags.contains(kind)
            }
            None => self.kind == Some(&RigidBody::Dynamic) && meets(own),
        };
        collides && self.has_collider && !self.is_sensor && !self.is_disabled
    }
}

pub type IsPhysical = Or<(With<KinematicCharacterController>, With<RigidBody>)>;

pub fn read_characters(
    mut characters: Query<
        (Entity, &mut Character, &mut Transform, &GlobalTransform, Has<ChildOf>, Body),
        IsPhysical,
    >,
    mut plain: Query<&mut Character, (Without<KinematicCharacterController>, Without<RigidBody>)>,
    mut warnings: ResMut<Warnings>,
    contexts: Query<(&RapierConfiguration, &SimulationToRenderTime)>,
    mode: Option<Res<TimestepMode>>,
    grid: Res<NavGrid>,
    time: Res<Time>,
) {
    for mut character in plain.iter_mut().filter(|was| {
        was.controller.is_some() || was.is_solid || was.is_dynamic || was.seconds.is_some()
    }) {
        *character = default();
    }
    let is_interpolated = matches!(mode.as_deref(), Some(TimestepMode::Interpolated { .. }));
    for (entity, mut character, mut transform, global, has_parent, body) in &mut characters {
        let context = body.context.and_then(|context| contexts.get(context.0).ok());
        let is_halted =
            context.is_some_and(|(configuration, _)| !configuration.physics_pipeline_active);
        let controller = body
            .controller
            .filter(|controller| body.has_collider || controller.custom_shape.is_some());
        if body.controller.is_some() && controller.is_none() && grid.is_ready() {
            warnings.once(Some(entity), "controller", || {
                "its `KinematicCharacterController` has no `Collider` on the same entity and can \
                 move nothing, so the `Transform` is moved; put the collider there, or set \
                 `custom_shape`"
                    .into()
            });
        }
        character.is_solid = body.is_solid();
        character.is_dynamic = body.kind == Some(&RigidBody::Dynamic);
        character.controller = controller.map(|_| ControllerState { is_halted });
        let has_moved = body.output.as_ref().is_some_and(|output| output.is_changed());
        if has_moved || controller.is_none_or(|controller| controller.translation.is_none()) {
            (character.owed, character.owing_for) = (Vec3::ZERO, 0.0);
        }
        // In this mode, Rapier undoes the move of a kinematic body in a frame that it does not step.
        let is_undone =
            is_interpolated && !is_halted && body.kind == Some(&RigidBody::KinematicPositionBased);
        character.seconds = context.filter(|_| is_undone).map(|(_, clock)| {
            character.skipped += time.delta_secs();
            if clock.diff + time.delta_secs() > 0.0 {
                std::mem::take(&mut character.skipped)
            } else {
                0.0
            }
        });
        // An interpolated `Transform` lags behind the body, and the next move starts from the body.
        if character.seconds.is_some_and(|seconds| seconds > 0.0)
            && !has_parent
            && transform.translation == global.translation()
            && let Some(end) = body.interpolation.and_then(|interpolation| interpolation.end)
        {
            (transform.translation, transform.rotation) = (end.translation, end.rotation);
        }
    }
}
