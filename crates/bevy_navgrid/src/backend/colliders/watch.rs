//! Notices which colliders may have changed.

use bevy::{
    ecs::{component::ComponentId, entity_disabling::DefaultQueryFilters, world::DeferredWorld},
    prelude::*,
};

use super::{
    components::{DynamicObstacle, NavArea, NavIgnore},
    edited::Edited,
    engine::Engine,
    role::Contexts,
    tracker::ColliderTracker,
};
use crate::{
    backend::contract::{Character, Leaves},
    clock::{Clock, Lockstep},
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
type Rules<E> = (
    (<E as Engine>::Collider, <E as Engine>::Sensor, <E as Engine>::ColliderDisabled),
    (<E as Engine>::Layers, <E as Engine>::Scale),
    (<E as Engine>::Body, <E as Engine>::BodyDisabled, <E as Engine>::Controller),
    (DynamicObstacle, NavArea, NavIgnore, Character, Leaves),
    (NavSpace, InSpace),
);

/// It reads the entity from the world, since a query passes over one that is disabled.
fn mark_dirty<E: Engine, V: EntityEvent, B: Bundle>(event: On<V, B>, mut world: DeferredWorld) {
    let matters =
        |entity: EntityRef| entity.contains::<E::Collider>() || entity.contains::<Children>();
    if world.get_entity(event.event_target()).is_ok_and(matters) {
        world.resource_mut::<ColliderTracker>().dirty.insert(event.event_target());
    }
}

pub fn add_observers<E: Engine>(app: &mut App) {
    app.add_observer(mark_dirty::<E, Insert, Rules<E>>)
        .add_observer(mark_dirty::<E, Remove, Rules<E>>)
        .add_observer(mark_dirty::<E, Insert, (ChildOf, E::ContextLink)>)
        .add_observer(mark_dirty::<E, Remove, ChildOf>)
        .add_observer(|gone: On<Remove, NavSpace>, mut tracker: ResMut<ColliderTracker>| {
            let loose = tracker.levels.remove(&Space::of(gone.entity)).map(|level| level.loose);
            tracker.dirty.extend(loose.into_iter().flatten());
        });
}

/// A game may register components of its own that disable an entity.
pub fn observe_disabling<E: Engine>(
    mut commands: Commands,
    mut observed: Local<Vec<ComponentId>>,
    filters: Res<DefaultQueryFilters>,
) {
    for id in filters.disabling_ids() {
        if !observed.contains(&id) {
            observed.push(id);
            commands.spawn(Observer::new(mark_dirty::<E, Insert, ()>).with_component(id));
            commands.spawn(Observer::new(mark_dirty::<E, Remove, ()>).with_component(id));
        }
    }
}

/// Finds edited obstacles, and colliders with no transform of their own whose bodies have moved.
pub fn notice_edits(
    mut tracker: ResMut<ColliderTracker>,
    obstacles: Query<Entity, Changed<DynamicObstacle>>,
    moved: Query<(), Changed<GlobalTransform>>,
) {
    let ColliderTracker { on_bodies, dirty, .. } = &mut *tracker;
    dirty.extend(&obstacles);
    dirty.extend(
        on_bodies.iter().filter(|(_, body)| moved.contains(**body)).map(|(collider, _)| *collider),
    );
}

/// Looks anew at the colliders of a space that has changed in a way that moves them within it.
pub fn notice_moved_spaces<E: Engine>(
    mut tracker: ResMut<ColliderTracker>,
    mut contexts: Local<frames::Contexts>,
    frames: Res<Frames>,
    resettled: Query<Entity, Changed<Own<ActiveSettings>>>,
    named: Query<(Entity, Ref<InSpace>), Without<Character>>,
    linked: Query<Entity, With<E::Collider>>,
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
pub fn follow_context<E: Engine>(
    mut tracker: ResMut<ColliderTracker>,
    mut last: Local<Option<(Contexts, u32, f32)>>,
    settings: Res<ActiveSettings>,
    chosen: Query<Entity, With<E::ChosenContext>>,
    default: Query<Entity, With<E::DefaultContext>>,
    colliders: Query<Entity, With<E::Collider>>,
) {
    tracker.contexts = Contexts { chosen: chosen.iter().next(), default: default.iter().next() };
    let now = Some((tracker.contexts, settings.scan.groups, settings.scan.vast_size));
    // Observers have reported the first frame's colliders, unless they are older than the plugin.
    if std::mem::replace(&mut *last, now) != now {
        tracker.dirty.extend(&colliders);
    }
}

/// A request must see the edits made before it, so a new one brings the sweep forward.
pub fn is_sweep_due(
    tracker: Res<ColliderTracker>,
    clock: Res<Clock>,
    state: Res<GridState>,
    lockstep: Option<Res<Lockstep>>,
) -> bool {
    clock.frame.is_multiple_of(tracker.len().div_ceil(SWEPT_A_FRAME).max(1) as u64)
        || state.inbox.is_urgent
        || lockstep.is_some()
}

/// Finds components that were edited in place, which no observer sees.
pub fn sweep<E: Engine>(
    mut tracker: ResMut<ColliderTracker>,
    transforms: Edited<GlobalTransform, With<E::Collider>>,
    mounts: Edited<Transform, With<ChildOf>>,
    colliders: Edited<E::Collider>,
    scales: Edited<E::Scale, With<E::Collider>>,
    groups: Edited<E::Layers>,
    bodies: Edited<E::Body>,
    areas: Edited<NavArea>,
    contexts: Edited<E::ContextLink>,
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
