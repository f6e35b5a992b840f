//! Puts off the plugin's own despawns for as long as a snapshot may bring the entities back.

use std::sync::{Arc, Weak};

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

/// On an entity that the plugin has spawned for itself.
#[derive(Component)]
pub struct Helper;

/// A snapshot holds that of the time between two burials.
#[derive(Clone, Default)]
pub struct Era(Arc<()>);

#[derive(Resource, Default)]
pub struct Graveyard {
    era: Era,
    /// The earlier eras that some snapshot is from.
    past: Vec<Weak<()>>,
    /// Each entity, and the eras in which it may have been alive.
    graves: Vec<(Entity, Vec<Weak<()>>)>,
    /// Is offered each entity first, and says whether it has seen to it.
    pub undertaker: Option<fn(&mut World, Entity) -> bool>,
}

impl Graveyard {
    pub fn era(&self) -> Era {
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
    let mut yard = world.resource_mut::<Graveyard>();
    let ended = Arc::downgrade(&std::mem::take(&mut yard.era).0);
    yard.past.push(ended);
    yard.past.retain(|era| era.strong_count() > 0);
    let eras = yard.past.clone();
    if eras.is_empty() {
        world.despawn(entity);
    } else {
        yard.graves.push((entity, eras));
        world.entity_mut(entity).insert_recursive::<Children>(Disabled);
    }
}

pub fn exhume(world: &mut World, entity: Entity) {
    world.resource_mut::<Graveyard>().graves.retain(|grave| grave.0 != entity);
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove_recursive::<Children, Disabled>();
    }
}

pub fn has_graves(yard: Res<Graveyard>) -> bool {
    !yard.graves.is_empty()
}

pub fn clear_graves(mut commands: Commands, mut yard: ResMut<Graveyard>) {
    let is_forgotten =
        |(_, eras): &mut (Entity, Vec<Weak<()>>)| eras.iter().all(|era| era.strong_count() == 0);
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
