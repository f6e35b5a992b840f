//! Puts off the plugin's own despawns for as long as a snapshot may bring the entities back.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicU32, Ordering},
};

use bevy::{
    ecs::{change_detection::Tick, entity_disabling::Disabled},
    prelude::*,
};

/// On an entity that the plugin has spawned for itself.
#[derive(Component)]
pub struct Helper;

/// On one that only a restore can bring back. It takes no more part than if it were gone.
#[derive(Component, Clone)]
pub struct Buried;

/// The time between two burials, with the tick of its latest snapshot. Each of those holds it.
#[derive(Clone, Default)]
pub struct Era(Arc<AtomicU32>);

#[derive(Resource, Default)]
pub struct Graveyard {
    era: Era,
    /// The earlier eras that some snapshot is from.
    past: Vec<Weak<AtomicU32>>,
    /// Each entity, and the eras in which it may have been alive.
    graves: Vec<(Entity, Vec<Weak<AtomicU32>>)>,
    /// Is offered each entity first, and says whether it has seen to it.
    pub undertaker: Option<fn(&mut World, Entity) -> bool>,
}

impl Graveyard {
    pub fn era(&self, taken: Tick) -> Era {
        self.era.0.store(taken.get(), Ordering::Relaxed);
        self.era.clone()
    }

    pub fn buried(&self) -> impl Iterator<Item = Entity> {
        self.graves.iter().map(|grave| grave.0)
    }
}

/// Despawns an entity, or disables it until no earlier snapshot is left.
pub fn bury(world: &mut World, entity: Entity) {
    let undertaker = world.resource::<Graveyard>().undertaker;
    if world.get_entity(entity).is_err() || undertaker.is_some_and(|offer| offer(world, entity)) {
        return;
    }
    let (spawned, now) = (world.entity(entity).spawn_tick(), world.change_tick());
    let mut yard = world.resource_mut::<Graveyard>();
    let ended = Arc::downgrade(&std::mem::take(&mut yard.era).0);
    yard.past.push(ended);
    yard.past.retain(|era| era.strong_count() > 0);
    let has_seen_it =
        |era: Arc<AtomicU32>| !spawned.is_newer_than(Tick::new(era.load(Ordering::Relaxed)), now);
    let eras = Vec::from_iter(
        yard.past.iter().filter(|era| era.upgrade().is_some_and(has_seen_it)).cloned(),
    );
    if eras.is_empty() {
        world.despawn(entity);
    } else {
        yard.graves.push((entity, eras));
        world.entity_mut(entity).insert_recursive::<Children>(Buried);
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_recursive::<Children>(Disabled);
        }
    }
}

pub fn exhume(world: &mut World, entity: Entity) {
    world.resource_mut::<Graveyard>().graves.retain(|grave| grave.0 != entity);
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove_recursive::<Children, (Buried, Disabled)>();
    }
}

pub fn has_graves(yard: Res<Graveyard>) -> bool {
    !yard.graves.is_empty()
}

pub fn clear_graves(mut commands: Commands, mut yard: ResMut<Graveyard>) {
    let is_forgotten = |(_, eras): &mut (Entity, Vec<Weak<AtomicU32>>)| {
        eras.iter().all(|era| era.strong_count() == 0)
    };
    for (entity, _) in yard.graves.extract_if(.., is_forgotten) {
        commands.entity(entity).try_despawn();
    }
}

pub trait Bury {
    fn bury(&mut self, entity: Entity);
}

impl Bury for Commands<'_, '_> {
    fn bury(&mut self, entity: Entity) {
        self.queue(move |world: &mut World| bury(world, entity));
    }
}
