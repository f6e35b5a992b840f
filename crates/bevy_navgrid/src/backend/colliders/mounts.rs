//! The colliders under spaces. Their `GlobalTransform` changes whenever the space moves, so what is
//! watched is the `Transform` of each entity between the two.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

#[derive(Clone, Default)]
pub struct Mounts {
    /// For each collider: itself and its ancestors, short of the space.
    lines: EntityHashMap<Vec<Entity>>,
    /// In how many of those lines each entity is.
    uses: EntityHashMap<u32>,
}

impl Mounts {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn has(&self, collider: Entity) -> bool {
        self.lines.contains_key(&collider)
    }

    pub fn carries_any(&self, entity: Entity) -> bool {
        self.uses.contains_key(&entity)
    }

    pub fn add(&mut self, collider: Entity, line: Vec<Entity>) {
        line.iter().for_each(|entity| *self.uses.entry(*entity).or_default() += 1);
        self.lines.insert(collider, line);
    }

    pub fn remove(&mut self, collider: Entity) {
        for entity in self.lines.remove(&collider).into_iter().flatten() {
            if let Some(left) =
                self.uses.remove(&entity).map(|uses| uses - 1).filter(|left| *left > 0)
            {
                self.uses.insert(entity, left);
            }
        }
    }
}
