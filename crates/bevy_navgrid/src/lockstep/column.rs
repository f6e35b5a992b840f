//! One kind of component, as all entities had it at one moment.

use std::marker::PhantomData;

use bevy::{
    ecs::{
        archetype::Archetype, change_detection::Tick, component::Mutable, entity::EntityHashSet,
        entity_disabling::DefaultQueryFilters,
    },
    prelude::*,
};

use super::checksum::Ledger;
use crate::news::{Bookmarks, Freshness};

/// The moment at which a snapshot is taken.
pub struct Moment<'w> {
    pub world: &'w World,
    pub tick: Tick,
    pub marks: &'w Bookmarks,
}

/// A restore under way.
pub struct Restore<'w> {
    pub world: &'w mut World,
    /// When the snapshot was taken, and where the ticks of its changes now begin.
    pub taken: Tick,
    pub base: Tick,
    /// The entities that have been spawned since, and those that have been despawned.
    pub newcomers: EntityHashSet,
    pub missing: EntityHashSet,
}

impl Restore<'_> {
    pub fn is_newcomer(&self, entity: Entity) -> bool {
        let spawned = self.world.entities().entity_get_spawn_or_despawn_tick(entity);
        spawned.is_some_and(|tick| tick.is_newer_than(self.taken, self.world.read_change_tick()))
    }
}

/// Something that a snapshot holds.
pub trait Saved: Send + Sync {
    fn restore(&self, restore: &mut Restore);
    fn enter(&self, _ledger: &mut Ledger) {}
}

/// What becomes of a component on an entity that is newer than the snapshot.
pub enum Newcomer<T> {
    /// It is the game's, and counts as just added.
    Keeps,
    /// It tells of a time that is undone.
    Resets(fn() -> T),
    Loses,
}

/// A name in the checksum, and the figures under it. No entity's id may be among those.
pub type Figures<T> = Option<(&'static str, fn(&T, &mut Vec<f64>))>;

/// How one kind of component is saved.
pub struct Kind<T> {
    pub copy: fn(&T) -> T,
    /// Makes the first what `copy` would make of the second.
    pub put_back: fn(&mut T, &T),
    /// Reads what its copies share. Plain reads wait for memory side by side, and counts of owners in turn.
    pub fetch: Option<fn(&T)>,
    pub newcomer: Newcomer<T>,
    pub figures: Figures<T>,
}

impl<T: Clone> Kind<T> {
    pub fn cloned(newcomer: Newcomer<T>, figures: Figures<T>) -> Self {
        Self { copy: T::clone, put_back: T::clone_from, fetch: None, newcomer, figures }
    }
}

fn archetypes<T: Component, Beside: Component>(world: &World) -> impl Iterator<Item = &Archetype> {
    let ids = world.component_id::<T>().zip(world.component_id::<Beside>());
    ids.into_iter().flat_map(|(own, beside)| {
        world
            .archetypes()
            .iter()
            .filter(move |archetype| archetype.contains(own) && archetype.contains(beside))
    })
}

fn entities_in(archetype: &Archetype) -> impl Iterator<Item = Entity> {
    archetype.entities().iter().map(|entry| entry.id())
}

/// The entities that have both, even if they are disabled.
pub fn holders<T: Component, Beside: Component>(world: &World) -> impl Iterator<Item = Entity> {
    archetypes::<T, Beside>(world).flat_map(entities_in)
}

fn count<T: Component, Beside: Component>(world: &World) -> usize {
    archetypes::<T, Beside>(world).map(|archetype| archetype.len() as usize).sum()
}

fn is_disabled(world: &World, archetype: &Archetype) -> bool {
    let filters = world.get_resource::<DefaultQueryFilters>();
    filters.is_some_and(|filters| filters.disabling_ids().any(|id| archetype.contains(id)))
}

/// Every `T` on an entity that has a `Beside`.
pub struct Column<T, Beside = T> {
    kind: Kind<T>,
    rows: Vec<(Entity, Freshness, T)>,
    /// These are first. The rest take no part in the game, and each peer may despawn them when it likes.
    enabled: usize,
    beside: PhantomData<Beside>,
}

impl<T: Component, Beside: Component> Column<T, Beside> {
    pub fn take(Moment { world, tick, marks }: &Moment, kind: Kind<T>) -> Self {
        let mut rows = Vec::with_capacity(count::<T, Beside>(world));
        let row = |(entity, value): (Entity, Ref<T>)| {
            (entity, marks.freshness(value.last_changed(), *tick), (kind.copy)(&value))
        };
        if rows.capacity() > 0
            && let Some(mut query) = world.try_query_filtered::<(Entity, Ref<T>), With<Beside>>()
        {
            if let Some(fetch) = kind.fetch {
                query.iter(world).for_each(|(_, value)| fetch(&value));
            }
            query.iter(world).for_each(|item| rows.push(row(item)));
        }
        let enabled = rows.len();
        let disabled =
            archetypes::<T, Beside>(world).filter(|archetype| is_disabled(world, archetype));
        let disabled = disabled.flat_map(entities_in);
        rows.extend(
            disabled.filter_map(|entity| Some(row((entity, world.entity(entity).get_ref()?)))),
        );
        Self { kind, rows, enabled, beside: PhantomData }
    }

    /// Sees to those that had none at the time. `restored` had one, and have it again.
    fn undo_additions(&self, restore: &mut Restore, restored: usize) {
        if count::<T, Beside>(restore.world) == restored {
            return;
        }
        let known = EntityHashSet::from_iter(self.rows.iter().map(|row| row.0));
        let added = holders::<T, Beside>(restore.world).filter(|entity| !known.contains(entity));
        for entity in Vec::from_iter(added) {
            let is_newcomer = restore.is_newcomer(entity);
            restore.newcomers.extend(is_newcomer.then_some(entity));
            let (id, world) = (restore.world.component_id::<T>(), &mut *restore.world);
            let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
            match self.kind.newcomer {
                Newcomer::Keeps if is_newcomer => {
                    id.and_then(|id| entity.get_mut_by_id(id).ok())
                        .iter_mut()
                        .for_each(|value| value.set_changed());
                }
                Newcomer::Resets(fresh) if is_newcomer => _ = entity.insert(fresh()),
                _ => _ = entity.remove::<T>(),
            }
        }
    }
}

impl<T, Beside> Drop for Column<T, Beside> {
    fn drop(&mut self) {
        if let Some(fetch) = self.kind.fetch {
            self.rows.iter().for_each(|row| fetch(&row.2));
        }
    }
}

impl<T: Component<Mutability = Mutable>, Beside: Component> Saved for Column<T, Beside> {
    fn restore(&self, restore: &mut Restore) {
        let (base, mut others) = (restore.base, Vec::new());
        let put = |mut value: Mut<T>, (_, freshness, saved): &(Entity, Freshness, T)| {
            (self.kind.put_back)(&mut value, saved);
            value.set_last_changed(Bookmarks::tick_of(base, *freshness));
        };
        if !self.rows.is_empty() {
            let mut state = restore.world.query::<&mut T>();
            let mut query = state.query_mut(restore.world);
            for (nth, row) in self.rows.iter().enumerate() {
                query.get_mut(row.0).map_or_else(|_| others.push(nth), |value| put(value, row));
            }
        }
        let mut restored = self.rows.len();
        for nth in others {
            let row @ (entity, _, saved) = &self.rows[nth];
            let Ok(mut holder) = restore.world.get_entity_mut(*entity) else {
                restore.missing.extend((nth < self.enabled).then_some(*entity));
                restored -= 1;
                continue;
            };
            if !holder.contains::<T>() {
                holder.insert((self.kind.copy)(saved));
            }
            // Observers may have altered what was inserted.
            restore.world.get_mut(*entity).into_iter().for_each(|value| put(value, row));
        }
        self.undo_additions(restore, restored);
    }

    fn enter(&self, ledger: &mut Ledger) {
        if let Some((name, figures)) = self.kind.figures {
            let rows = self.rows[..self.enabled].iter().map(|(entity, _, value)| (*entity, value));
            ledger.enter_all(name, rows, figures);
        }
    }
}

/// A column of a component that can only be replaced, which tells observers.
pub struct Immutable<T, Beside = T>(pub Column<T, Beside>);

impl<T: Component + PartialEq, Beside: Component> Saved for Immutable<T, Beside> {
    fn restore(&self, restore: &mut Restore) {
        let mut restored = 0;
        for (entity, _, saved) in &self.0.rows {
            let Ok(mut holder) = restore.world.get_entity_mut(*entity) else { continue };
            if holder.get() != Some(saved) {
                holder.insert((self.0.kind.copy)(saved));
            }
            // A relationship with one that is gone is dropped at once.
            restored += usize::from(restore.world.get::<T>(*entity).is_some());
        }
        self.0.undo_additions(restore, restored);
    }
}
