//! Where an entity is in this frame. Its `GlobalTransform` is a frame old, or not yet set.

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    transform::systems::{mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms},
};

#[derive(SystemParam)]
pub(crate) struct Placements<'w, 's> {
    transforms: Query<'w, 's, &'static Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Placements<'_, '_> {
    /// `None` if the entity is gone, or has no `Transform`.
    pub fn of(&self, entity: Entity) -> Option<GlobalTransform> {
        self.transforms.contains(entity).then(|| self.frame_within(entity))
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
