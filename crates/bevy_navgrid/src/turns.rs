//! The order in which entities take their turns.
//!
//! A query's order follows ids and the game's other components, and two peers need not have the same.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use bevy::{
    ecs::{
        entity::{Entities, EntityHashMap},
        entity_disabling::Disabled,
        query::{IterQueryData, QueryFilter},
        system::SystemParam,
    },
    prelude::*,
};

use crate::{clock::Lockstep, settings::ActiveSettings};

/// Fixes an entity's turn in [lockstep](crate::NavGridPlugin::in_lockstep), for a game whose peers do
/// not spawn things in the same order.
///
/// Those with an id go first, from the lowest. The rest, and those with equal ids, go in the order in
/// which they got their first navigation component.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(immutable)]
#[reflect(Component)]
pub struct LockstepId(pub u64);

/// Only the order of these is the same on every peer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    has_no_id: bool,
    id: u64,
    serial: u64,
}

impl Turn {
    pub fn id(self) -> Option<u64> {
        (!self.has_no_id).then_some(self.id)
    }
}

#[derive(Clone, Default)]
struct Lists {
    in_order: BTreeMap<Turn, Entity>,
    /// The same entities. To walk the tree would cost more than the rest of a sleeper's frame.
    flat: OnceLock<Vec<Entity>>,
    turns: EntityHashMap<Turn>,
    issued: u64,
    /// How many were left when it was last swept.
    kept: usize,
}

/// Agents and avoided bodies, and in lockstep all else whose order matters.
#[derive(Resource, Clone, Default)]
pub struct Roll(Arc<Lists>);

impl Roll {
    pub fn turn_of(&self, entity: Entity) -> Option<Turn> {
        self.0.turns.get(&entity).copied()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.flat.get_or_init(|| self.0.in_order.values().copied().collect()).iter().copied()
    }

    fn edit(&mut self) -> &mut Lists {
        let lists = Arc::make_mut(&mut self.0);
        lists.flat.take();
        lists
    }

    /// One that is there already keeps its place among those with the same id.
    pub fn add(&mut self, entity: Entity, id: Option<u64>) {
        let old = self.turn_of(entity);
        if old.is_some_and(|old| old.id() == id) {
            return;
        }
        self.remove(entity);
        let lists = self.edit();
        lists.issued += 1;
        let serial = old.map_or(lists.issued, |old| old.serial);
        let turn = Turn { has_no_id: id.is_none(), id: id.unwrap_or(0), serial };
        lists.turns.insert(entity, turn);
        lists.in_order.insert(turn, entity);
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(turn) = self.turn_of(entity) {
            let lists = self.edit();
            lists.turns.remove(&entity);
            lists.in_order.remove(&turn);
        }
    }

    /// One that loses its components first is despawned unseen.
    fn forget_despawned(&mut self, entities: &Entities) {
        if self.0.turns.len() > 2 * self.0.kept {
            let Lists { in_order, turns, kept, .. } = self.edit();
            in_order.retain(|_, entity| entities.contains(*entity));
            turns.retain(|entity, _| entities.contains(*entity));
            *kept = turns.len();
        }
    }
}

pub fn install(app: &mut App) {
    let name = |named: On<Insert, LockstepId>,
                ids: Query<&LockstepId, Allow<Disabled>>,
                mut roll: ResMut<Roll>| {
        roll.add(named.entity, ids.get(named.entity).ok().map(|id| id.0));
    };
    app.init_resource::<Roll>().add_observer(name).add_observer(
        |gone: On<Remove, LockstepId>, mut roll: ResMut<Roll>| roll.add(gone.entity, None),
    );
}

/// Gives a turn to every entity that gets a `T`.
pub fn enrol<T: Component>(app: &mut App) {
    let join = |roll: &mut Roll, entity| roll.add(entity, roll.turn_of(entity).and_then(Turn::id));
    app.add_observer(move |added: On<Add, T>, mut roll: ResMut<Roll>, entities: &Entities| {
        join(&mut roll, added.entity);
        roll.forget_despawned(entities);
    })
    .add_observer(|gone: On<Despawn, T>, mut roll: ResMut<Roll>| roll.remove(gone.entity));
    // Some may be older than the plugin.
    let world = app.world_mut();
    let mut older =
        world.query_filtered::<(Entity, Option<&LockstepId>), (With<T>, Allow<Disabled>)>();
    let mut older =
        Vec::from_iter(older.iter(world).map(|(entity, id)| (entity, id.map(|id| id.0))));
    older.sort_unstable_by_key(|(entity, _)| entity.index_u32());
    older.into_iter().for_each(|(entity, id)| world.resource_mut::<Roll>().add(entity, id));
}

/// As `for_each`, but with no call for each item, if `visit` is inlined too. To hand a query's item to a
/// call costs as much as the rest of a sleeping agent's frame.
#[inline(always)]
pub fn visit_each<I: Iterator>(items: I, mut visit: impl FnMut(I::Item)) {
    items.fold(
        (),
        #[inline(always)]
        |(), item| visit(item),
    );
}

#[derive(SystemParam)]
pub struct Turns<'w> {
    roll: Res<'w, Roll>,
    settings: Res<'w, ActiveSettings>,
    lockstep: Option<Res<'w, Lockstep>>,
}

impl Turns<'_> {
    pub fn is_lockstep(&self) -> bool {
        self.lockstep.is_some()
    }

    /// For a query of agents or avoided bodies. Only inline execution promises the same results on
    /// every run, and a query's own order is faster.
    #[inline]
    pub fn take<'s, D: IterQueryData, F: QueryFilter>(
        &self,
        query: &mut Query<'_, 's, (Entity, D), F>,
        mut visit: impl FnMut((Entity, D::Item<'_, 's>)),
    ) {
        let is_in_order = || {
            let mut roll = self.roll.entities();
            query.iter().all(|(entity, _)| roll.any(|next| next == entity))
        };
        if !self.settings.execution.inline || is_in_order() {
            return visit_each(query.iter_mut(), visit);
        }
        let mut in_order = query.iter_many_mut(self.roll.entities());
        while let Some(item) = in_order.fetch_next() {
            visit(item);
        }
    }

    /// A key to sort by. `None`, which is the world among spaces, goes first.
    pub fn of(&self, entity: impl Into<Option<Entity>>) -> Option<Turn> {
        self.roll.turn_of(entity.into()?)
    }

    /// The items in their entities' turns in lockstep, and otherwise as they come.
    pub fn sorted<I: IntoIterator, E: Into<Option<Entity>>>(
        &self,
        items: I,
        entity: fn(&I::Item) -> E,
    ) -> impl Iterator<Item = I::Item> + use<I, E> {
        let mut items = items.into_iter().fuse();
        let mut sorted =
            Vec::from_iter(items.by_ref().take(if self.is_lockstep() { usize::MAX } else { 0 }));
        sorted.sort_by_cached_key(|item| self.of(entity(item)));
        sorted.into_iter().chain(items)
    }
}
