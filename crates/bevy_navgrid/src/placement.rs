//! Where an entity is in this frame. Its `GlobalTransform` is a frame old, or not yet set.

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    transform::systems::{mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms},
};

/// The most ancestors that are looked at, since a hierarchy may loop.
pub(crate) const DEEPEST: usize = 1024;

#[derive(SystemParam)]
pub(crate) struct Placements<'w, 's> {
    transforms: Query<'w, 's, &'static Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Placements<'_, '_> {
    /// `None` if the entity is gone, or has no `Transform`.
    pub fn of(&self, entity: Entity) -> Option<GlobalTransform> {
        self.has(entity).then(|| self.frame_within(entity))
    }

    pub fn has(&self, entity: Entity) -> bool {
        self.transforms.contains(entity)
    }

    /// An entity and its ancestors, each with its own `Transform`.
    pub fn line(&self, entity: Entity) -> impl Iterator<Item = (Entity, Transform)> {
        let line = [entity].into_iter().chain(self.parents.iter_ancestors(entity)).take(DEEPEST);
        line.map(|entity| (entity, self.transforms.get(entity).copied().unwrap_or_default()))
    }

    /// The frame that an entity's children are in. One with no `Transform` only groups them.
    pub fn frame_within(&self, entity: Entity) -> GlobalTransform {
        let line = [entity].into_iter().chain(self.parents.iter_ancestors(entity));
        line.filter_map(|entity| self.transforms.get(entity).ok())
            .fold(GlobalTransform::IDENTITY, |inner, outer| *outer * inner)
    }
}

/// Bevy propagates transforms in `PostUpdate` only, so another schedule would read old ones.
pub(crate) fn propagate_transforms(world: &mut World) {
    // These fail only without `TransformPlugin`.
    world.run_system_cached(mark_dirty_trees).ok();
    world.run_system_cached(propagate_parent_transforms).ok();
    world.run_system_cached(sync_simple_transforms).ok();
}
