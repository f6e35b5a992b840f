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
    space::{
        Space,
        components::{InSpace, NavSpace},
        frames::{self, Frames},
        parts::Own,
    },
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
    (NavSpace, InSpace),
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
        .add_observer(mark_dirty::<Remove, ChildOf>)
        .add_observer(|gone: On<Remove, NavSpace>, mut tracker: ResMut<ColliderTracker>| {
            let loose = tracker.levels.remove(&Space::of(gone.entity)).map(|level| level.loose);
            tracker.dirty.extend(loose.into_iter().flatten());
        });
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

/// Looks anew at the colliders of a space that has changed in a way that moves them within it.
pub fn notice_moved_spaces(
    mut tracker: ResMut<ColliderTracker>,
    mut contexts: Local<frames::Contexts>,
    frames: Res<Frames>,
    resettled: Query<Entity, Changed<Own<ActiveSettings>>>,
    named: Query<(Entity, Ref<InSpace>), Without<Character>>,
    linked: Query<Entity, With<Collider>>,
) {
    let ColliderTracker { levels, dirty, .. } = &mut *tracker;
    if *contexts != frames.contexts || resettled.iter().any(|space| contexts.has_owner(space)) {
        contexts.clone_from(&frames.contexts);
        dirty.extend(&linked);
    }
    dirty.extend(&resettled);
    dirty.extend(
        named
            .iter()
            .filter(|(_, named)| named.is_changed() || resettled.contains(named.0))
            .map(|(entity, _)| entity),
    );
    for (space, frame) in frames.iter() {
        let Some(level) = levels.get_mut(&space) else { continue };
        let Some((pose, scale)) = level.frame.replace((frame.pose, frame.scale)) else { continue };
        dirty.extend(space.0.filter(|_| scale != frame.scale));
        if pose != frame.pose {
            dirty.extend(&level.loose);
        }
    }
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
    mounts: Edited<Transform, With<ChildOf>>,
    colliders: Edited<Collider>,
    scales: Edited<ColliderScale, With<Collider>>,
    groups: Edited<CollisionGroups>,
    bodies: Edited<RigidBody>,
    areas: Edited<NavArea>,
    contexts: Edited<RapierContextEntityLink>,
) {
    transforms.for_each(|entity| {
        if !tracker.mounts.has(entity) && tracker.is_swept(entity) {
            tracker.dirty.insert(entity);
        }
    });
    if !tracker.mounts.is_empty() {
        mounts.for_each(|entity| {
            if tracker.mounts.carries_any(entity) {
                tracker.dirty.insert(entity);
            }
        });
    }
    let mut moved = |entity| {
        if tracker.is_swept(entity) {
            tracker.dirty.insert(entity);
        }
    };
    colliders.for_each(&mut moved);
    scales.for_each(&mut moved);
    let mut ruled_anew = |entity| _ = tracker.dirty.insert(entity);
    groups.for_each(&mut ruled_anew);
    bodies.for_each(&mut ruled_anew);
    areas.for_each(&mut ruled_anew);
    contexts.for_each(&mut ruled_anew);
}
