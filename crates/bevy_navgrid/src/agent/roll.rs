//! The order in which agents take their turns.
//!
//! A query's order follows the game's other components, and two peers need not have the same.

use std::collections::BTreeMap;

use bevy::{
    ecs::{
        entity::EntityHashMap,
        entity_disabling::Disabled,
        query::{IterQueryData, QueryFilter},
        system::SystemParam,
    },
    prelude::*,
};

use super::components::{NavAgent, NavAvoid};
use crate::settings::ActiveSettings;

/// Agents and avoided bodies, in the order in which they became such.
#[derive(Resource)]
pub struct Roll {
    by_number: BTreeMap<u64, Entity>,
    numbers: EntityHashMap<u64>,
    issued: u64,
}

impl Roll {
    fn add(&mut self, entity: Entity) {
        self.issued += 1;
        self.by_number.insert(*self.numbers.entry(entity).or_insert(self.issued), entity);
    }
}

/// Some may be older than the plugin.
impl FromWorld for Roll {
    fn from_world(world: &mut World) -> Self {
        let mut roll = Self { by_number: default(), numbers: default(), issued: 0 };
        let mut bodies = world
            .query_filtered::<Entity, (Or<(With<NavAgent>, With<NavAvoid>)>, Allow<Disabled>)>();
        bodies.iter(world).for_each(|entity| roll.add(entity));
        roll
    }
}

pub fn enrol(added: On<Add, (NavAgent, NavAvoid)>, mut roll: ResMut<Roll>) {
    roll.add(added.entity);
}

pub fn strike_off(removed: On<Remove, (NavAgent, NavAvoid)>, mut commands: Commands) {
    let entity = removed.entity;
    // It may still be the other of the two.
    commands.queue(move |world: &mut World| {
        let stays = world
            .get_entity(entity)
            .is_ok_and(|at| at.contains::<NavAgent>() || at.contains::<NavAvoid>());
        let mut roll = world.resource_mut::<Roll>();
        if !stays && let Some(number) = roll.numbers.remove(&entity) {
            roll.by_number.remove(&number);
        }
    });
}

#[derive(SystemParam)]
pub struct Turns<'w> {
    roll: Res<'w, Roll>,
    settings: Res<'w, ActiveSettings>,
}

impl Turns<'_> {
    /// Only inline execution promises the same results on every run, and a query's own order is faster.
    #[inline]
    pub fn take<'s, D: IterQueryData, F: QueryFilter>(
        &self,
        query: &mut Query<'_, 's, D, F>,
        mut visit: impl FnMut(D::Item<'_, 's>),
    ) {
        if !self.settings.execution.inline {
            return query.iter_mut().for_each(visit);
        }
        let mut in_order = query.iter_many_mut(self.roll.by_number.values());
        while let Some(item) = in_order.fetch_next() {
            visit(item);
        }
    }

    pub fn number_of(&self, entity: Entity) -> u64 {
        self.roll.numbers.get(&entity).copied().unwrap_or_default()
    }

    pub fn sort(&self, entities: &mut [Entity]) {
        entities.sort_by_key(|entity| self.number_of(*entity));
    }
}
