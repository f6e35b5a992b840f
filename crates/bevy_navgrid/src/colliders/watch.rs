//! Notices which colliders may have changed.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_rapier3d::prelude::*;

use super::{DynamicObstacle, Mirror, NavArea, NavContext, NavIgnore, role::Contexts};
use crate::{NavAgent, PathRequest, clock::Clock, settings::InForce};

/// With more colliders than this, the sweep is skipped in some frames.
const SWEPT_A_FRAME: usize = 4096;

/// Whatever bears on the colliders of an entity and of those under it.
type Rules = (
    (
        Collider,
        Sensor,
        ColliderDisabled,
        CollisionGroups,
        ColliderScale,
        RigidBody,
        RigidBodyDisabled,
    ),
    (DynamicObstacle, NavArea, NavIgnore, NavAgent, KinematicCharacterController),
);

pub fn add_observers(app: &mut App) {
    type Matters = (Or<(With<Collider>, With<Children>)>, Allow<Disabled>);
    fn doubt<E: EntityEvent, B: Bundle>(
        event: On<E, B>,
        entities: Query<(), Matters>,
        mut mirror: ResMut<Mirror>,
    ) {
        if entities.contains(event.event_target()) {
            mirror.doubtful.insert(event.event_target());
        }
    }
    type Places = (ChildOf, Disabled);
    app.add_observer(doubt::<Insert, Rules>)
        .add_observer(doubt::<Remove, Rules>)
        .add_observer(doubt::<Insert, Places>)
        .add_observer(doubt::<Remove, Places>)
        .add_observer(doubt::<Insert, RapierContextEntityLink>);
}

/// Looks at every collider anew when the context or the settings that pick colliders change.
pub fn follow_context(
    mut mirror: ResMut<Mirror>,
    mut last: Local<Option<(Contexts, u32, f32)>>,
    settings: Res<InForce>,
    chosen: Query<Entity, With<NavContext>>,
    default: Query<Entity, With<DefaultRapierContext>>,
    colliders: Query<Entity, With<Collider>>,
) {
    mirror.contexts = Contexts { chosen: chosen.iter().next(), default: default.iter().next() };
    let now = Some((mirror.contexts, settings.scan.groups, settings.scan.vast_size));
    // Observers have reported the first frame's colliders, unless they are older than the plugin.
    if std::mem::replace(&mut *last, now) != now {
        mirror.doubtful.extend(&colliders);
    }
}

pub fn notice_edited_obstacles(
    mut mirror: ResMut<Mirror>,
    edited: Query<Entity, Changed<DynamicObstacle>>,
) {
    mirror.doubtful.extend(&edited);
}

/// A request must see the edits made before it, so a new one brings the sweep forward.
pub fn is_sweep_due(
    mirror: Res<Mirror>,
    clock: Res<Clock>,
    asked: Query<(), Changed<PathRequest>>,
) -> bool {
    clock.frame.is_multiple_of(mirror.len().div_ceil(SWEPT_A_FRAME).max(1) as u64)
        || !asked.is_empty()
}

/// Finds components that were edited in place, which no observer sees.
pub fn sweep(
    mut mirror: ResMut<Mirror>,
    moved: Query<
        Entity,
        (With<Collider>, Or<(Changed<GlobalTransform>, Changed<Collider>, Changed<ColliderScale>)>),
    >,
    edited: Query<
        Entity,
        Or<(
            Changed<CollisionGroups>,
            Changed<RigidBody>,
            Changed<NavArea>,
            Changed<RapierContextEntityLink>,
        )>,
    >,
) {
    for entity in &moved {
        if mirror.is_swept(entity) {
            mirror.doubtful.insert(entity);
        }
    }
    mirror.doubtful.extend(&edited);
}
