//! Resources, and each space's own copies of them, as they were at one moment.

use bevy::{ecs::component::Mutable, prelude::*};

use super::{
    checksum::Ledger,
    column::{Figures, Restore, Saved, holders},
};
use crate::{
    backend::KnownColliders,
    space::{
        Space,
        parts::{Own, part_of},
    },
};

pub struct Single<T> {
    pub value: T,
    pub figures: Figures<T>,
}

impl<T: Resource<Mutability = Mutable> + Clone> Saved for Single<T> {
    fn restore(&self, restore: &mut Restore) {
        restore.world.insert_resource(self.value.clone());
    }

    fn enter(&self, ledger: &mut Ledger) {
        if let Some((name, figures)) = self.figures {
            ledger.enter(format_args!("{name}"), &self.value, figures);
        }
    }
}

/// One part of every grid.
pub struct Everywhere<T> {
    copies: Vec<(Space, T)>,
    figures: Figures<T>,
    is_quiet: bool,
}

impl<T: Resource + Clone> Everywhere<T> {
    pub fn take(world: &World, figures: Figures<T>) -> Self {
        let spaces =
            [Space::WORLD].into_iter().chain(holders::<Own<T>, Own<T>>(world).map(Space::of));
        let copies =
            spaces.filter_map(|space| Some((space, part_of::<T>(world, space)?.clone()))).collect();
        Self { copies, figures, is_quiet: false }
    }

    /// It is put back with no mark of a change.
    pub fn quietly(self) -> Self {
        Self { is_quiet: true, ..self }
    }
}

impl<T: Resource<Mutability = Mutable> + Clone> Saved for Everywhere<T> {
    fn restore(&self, Restore { world, .. }: &mut Restore) {
        for (space, saved) in &self.copies {
            let part = match space.0 {
                None => world.get_resource_mut(),
                Some(entity) => {
                    world.get_mut::<Own<T>>(entity).map(|own| own.map_unchanged(|own| &mut own.0))
                }
            };
            if let Some(mut part) = part {
                *if self.is_quiet { part.bypass_change_detection() } else { &mut part } =
                    saved.clone();
            }
        }
    }

    fn enter(&self, ledger: &mut Ledger) {
        let Some((name, figures)) = self.figures else { return };
        if let Some((Space::WORLD, world)) = self.copies.first() {
            ledger.enter(format_args!("{name}"), world, figures);
        }
        let spaces = self.copies.iter().filter_map(|(space, part)| Some((space.0?, part)));
        ledger.enter_all(&format!("{name} of space"), spaces, figures);
    }
}

impl Saved for KnownColliders {
    fn restore(&self, restore: &mut Restore) {
        self.put_back(restore.world);
    }
}
