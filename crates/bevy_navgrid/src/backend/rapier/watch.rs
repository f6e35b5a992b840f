//! Notices which colliders may have changed.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_rapier3d::prelude::*;

use super::{
    components::{DynamicObstacle, NavArea, NavContext, NavIgnore},
    role::Contexts,
    tracker::ColliderTracker,
};
use crate::{
    backend::contract::Character, clock::Clock, grid::state::GridState, settings::ActiveSettings,
};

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
    (DynamicObstacle, NavArea, NavIgnore, Character, KinematicCharacterController),
);

pub fn add_observers(app: &mut App) {
    type Matters = (Or<(With<Collider>, With<Children>)>, Allow<Disabled>);
    fn mark_dirty<E: EntityEvent, B: Bundle>(
        event: On<E, B>,
        entities: Query<(), Matters>,
        mut tracker: ResMut<ColliderTracker>,
    ) {
        if entities.contains(event.event_target()) {
            tracker.dirty.insert(event.event_target());
        }
    }
    type Places = (ChildOf, Disabled);
    app.add_observer(mark_dirty::<Insert, Rules>)
        .add_observer(mark_dirty::<Remove, Rules>)
        .add_observer(mark_dirty::<Insert, Places>)
        .add_observer(mark_dirty::<Remove, Places>)
        .add_observer(mark_dirty::<Insert, RapierContextEntityLink>);
}

/// Looks at every collider anew when the context or the settings that pick colliders change.
pub fn follow_context(
    mut tracker: ResMut<ColliderTracker>,
    mut last: Local<Option<(Contexts, u32, f32)>>,
    settings: Res<ActiveSettings>,
    chosen: Query<Entity, With<NavContext>>,
    default: Query<Entity, With<DefaultRapierContext>>,
    colliders: Query<Entity, With<Collider>>,
) {
    tracker.contexts = Contexts { chosen: chosen.iter().next(), default: default.iter().next() };
    let now = Some((tracker.contexts, settings.scan.groups, settings.scan.vast_size));
    // Observers have reported the first frame's colliders, unless they are older than the plugin.
    if std::mem::replace(&mut *last, now) != now {
        tracker.dirty.extend(&colliders);
    }
}

pub fn notice_edited_obstacles(
    mut tracker: ResMut<ColliderTracker>,
    edited: Query<Entity, Changed<DynamicObstacle>>,
) {
    tracker.dirty.extend(&edited);
}

/// A request must see the edits made before it, so a new one brings the sweep forward.
pub fn is_sweep_due(
    tracker: Res<ColliderTracker>,
    clock: Res<Clock>,
    state: Res<GridState>,
) -> bool {
    clock.frame.is_multiple_of(tracker.len().div_ceil(SWEPT_A_FRAME).max(1) as u64)
        || state.inbox.is_urgent
}

/// Finds components that were edited in place, which no observer sees.
pub fn sweep(
    mut tracker: ResMut<ColliderTracker>,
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
        if tracker.is_swept(entity) {
            tracker.dirty.insert(entity);
        }
    }
    tracker.dirty.extend(&edited);
}
