//! The requests that have been made and not yet looked at, so that a burst takes several frames.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::components::Priority;

#[derive(Clone, Default)]
pub struct Intake {
    /// An entry counts only if `waiting` has its entity at that priority.
    by_priority: [VecDeque<Entity>; 4],
    waiting: EntityHashMap<Priority>,
}

impl Intake {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.waiting.keys().copied()
    }

    pub fn add(&mut self, entity: Entity, priority: Priority) {
        if self.waiting.insert(entity, priority) != Some(priority) {
            self.by_priority[priority as usize].push_back(entity);
        }
    }

    pub fn remove(&mut self, entity: Entity) {
        self.waiting.remove(&entity);
    }

    /// The oldest of each priority, up to `most` of each.
    pub fn take(&mut self, most: usize) -> Vec<Entity> {
        let mut taken = Vec::new();
        for (level, entities) in self.by_priority.iter_mut().enumerate() {
            for entity in entities.drain(..most.min(entities.len())) {
                if self.waiting.get(&entity).is_some_and(|priority| *priority as usize == level) {
                    self.waiting.remove(&entity);
                    taken.push(entity);
                }
            }
        }
        taken
    }
}
