//! Passes on the changes of zones or links, but for a tremble too slight to matter until it ends.

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};

/// Seconds without a move after which a slight one is passed on after all.
const FINAL_AFTER: f64 = 0.25;
/// In cells.
const SLIGHT: f32 = 0.05;

pub trait Overlay: Clone + PartialEq + Send + Sync + 'static {
    /// The most metres that any of it has moved, if nothing else has changed.
    fn moved_from(&self, old: &Self) -> Option<f32>;
}

#[derive(Clone)]
struct Tremble<T> {
    latest: T,
    began: f64,
    moved: f64,
}

/// `None` stands for one that is refused.
#[derive(Resource, Clone)]
pub struct Steady<T: Overlay> {
    sent: EntityHashMap<Option<T>>,
    trembling: EntityHashMap<Tremble<T>>,
}

impl<T: Overlay> Default for Steady<T> {
    fn default() -> Self {
        Self { sent: default(), trembling: default() }
    }
}

impl<T: Overlay> Steady<T> {
    pub fn sent(&self, entity: Entity) -> Option<&Option<T>> {
        self.sent.get(&entity)
    }

    pub fn observe(
        &mut self,
        entity: Entity,
        new: Option<T>,
        cell_size: f32,
        now: f64,
        changes: &mut HashMap<Entity, Option<T>>,
    ) {
        let (old, tremble) = (self.sent.get(&entity), self.trembling.remove(&entity));
        match (old, new) {
            (Some(old), new) if *old == new && tremble.is_none() => {}
            (Some(Some(old)), Some(latest))
                if latest.moved_from(old).is_some_and(|metres| metres < SLIGHT * cell_size) =>
            {
                let began = tremble.as_ref().map_or(now, |tremble| tremble.began);
                let moved = tremble
                    .filter(|tremble| tremble.latest == latest)
                    .map_or(now, |tremble| tremble.moved);
                self.trembling.insert(entity, Tremble { latest, began, moved });
            }
            (_, new) => {
                self.sent.insert(entity, new.clone());
                changes.insert(entity, new);
            }
        }
    }

    pub fn forget(
        &mut self,
        is_gone: impl Fn(Entity) -> bool,
        changes: &mut HashMap<Entity, Option<T>>,
    ) {
        changes.extend(
            self.sent.extract_if(|entity, _| is_gone(*entity)).map(|(entity, _)| (entity, None)),
        );
        self.trembling.retain(|entity, _| !is_gone(*entity));
    }

    /// Passes on the trembles that have ended, and says whether any other seems about to.
    pub fn finish(&mut self, now: f64, changes: &mut HashMap<Entity, Option<T>>) -> bool {
        for (entity, ended) in
            self.trembling.extract_if(|_, tremble| now - tremble.moved >= FINAL_AFTER)
        {
            self.sent.insert(entity, Some(ended.latest.clone()));
            changes.insert(entity, Some(ended.latest));
        }
        self.trembling
            .values()
            .any(|tremble| tremble.moved < now || now - tremble.began < FINAL_AFTER)
    }
}
