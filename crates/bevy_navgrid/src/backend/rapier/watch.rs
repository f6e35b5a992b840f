//! Notices which colliders may have changed.

use bevy::{
    ecs::{component::ComponentId, entity_disabling::DefaultQueryFilters, world::DeferredWorld},
    prelude::*,
};
use bevy_rapier3d::prelude::*;

use super::{
    components::{DynamicObstacle, NavArea, NavContext, NavIgnore},
    edited::Edited,
    role::Contexts,
    tracker::ColliderTracker,
};
use crate::{
    backend::contract::{Character, Leaves},
    clock::Clock,
    grid::state::GridState,
    settings::ActiveSettings,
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
    (DynamicObstacle, NavArea, NavIgnore, Character, KinematicCharacterController, Leaves),
);

/// It reads the entity from the world, since a query passes over one that is disabled.
fn mark_dirty<E: EntityEvent, B: Bundle>(event: On<E, B>, mut world: DeferredWorld) {
    let matters =
        |entity: EntityRef| entity.contains::<Collider>() || entity.contains::<Children>();
    if world.get_entity(event.event_target()).is_ok_and(matters) {
        world.resource_mut::<ColliderTracker>().dirty.insert(event.event_target());
    }
}

pub fn add_observers(app: &mut App) {
    app.add_observer(mark_dirty::<Insert, Rules>)
        .add_observer(mark_dirty::<Remove, Rules>)
        .add_observer(mark_dirty::<Insert, (ChildOf, RapierContextEntityLink)>)
        .add_observer(mark_dirty::<Remove, ChildOf>);
}

/// A game may register components of its own that disable an entity.
pub fn observe_disabling(
    mut commands: Commands,
    mut observed: Local<Vec<ComponentId>>,
    filters: Res<DefaultQueryFilters>,
) {
    for id in filters.disabling_ids() {
        if !observed.contains(&id) {
            observed.push(id);
            commands.spawn(Observer::new(mark_dirty::<Insert, ()>).with_component(id));
            commands.spawn(Observer::new(mark_dirty::<Remove, ()>).with_component(id));
        }
    }
}

/// A collider with no transform of its own moves with its body.
pub fn notice_moved_bodies(
    mut tracker: ResMut<ColliderTracker>,
    moved: Query<(), Changed<GlobalTransform>>,
) {
    let ColliderTracker { on_bodies, dirty, .. } = &mut *tracker;
    dirty.extend(
        on_bodies.iter().filter(|(_, body)| moved.contains(**body)).map(|(collider, _)| *collider),
    );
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
    transforms: Edited<GlobalTransform, With<Collider>>,
    colliders: Edited<Collider>,
    scales: Edited<ColliderScale, With<Collider>>,
    groups: Edited<CollisionGroups>,
    bodies: Edited<RigidBody>,
    areas: Edited<NavArea>,
    contexts: Edited<RapierContextEntityLink>,
) {
    let mut moved = |entity| {
        if tracker.is_swept(entity) {
            tracker.dirty.insert(entity);
        }
    };
    transforms.for_each(&mut moved);
    colliders.for_each(&mut moved);
    scales.for_each(&mut moved);
    let mut ruled_anew = |entity| _ = tracker.dirty.insert(entity);
    groups.for_each(&mut ruled_anew);
    bodies.for_each(&mut ruled_anew);
    areas.for_each(&mut ruled_anew);
    contexts.for_each(&mut ruled_anew);
}
