//! Where each key and each area is used, so that a new filter visits only what it changes.

use glam::IVec2;
use rpds::RedBlackTreeSetSync;
use smallvec::SmallVec;

use super::{gate::GateId, lock::Lockable};
use crate::{
    floors::layers::Floors,
    settings::{area::Area, key::Key},
};

#[derive(Clone, Default)]
pub struct FilterIndex {
    locks: RedBlackTreeSetSync<(Key, Lockable)>,
    /// Each named area, with the x and z of a tile that has it.
    areas: RedBlackTreeSetSync<(Area, i32, i32)>,
}

fn named_areas(floors: Option<&Floors>) -> SmallVec<[Area; 8]> {
    let mut areas = SmallVec::new();
    for &area in floors.into_iter().flat_map(|floors| floors.areas.values()) {
        if area != Area::PLAIN && !areas.contains(&area) {
            areas.push(area);
        }
    }
    areas
}

impl FilterIndex {
    pub fn rekey(&mut self, on: Lockable, old: Option<Key>, new: Option<Key>) {
        if old != new {
            old.into_iter().for_each(|key| _ = self.locks.remove_mut(&(key, on)));
            new.into_iter().for_each(|key| self.locks.insert_mut((key, on)));
        }
    }

    pub fn refloor(&mut self, tile: IVec2, old: Option<&Floors>, new: Option<&Floors>) {
        let (old, new) = (named_areas(old), named_areas(new));
        for area in old.iter().filter(|area| !new.contains(area)) {
            self.areas.remove_mut(&(*area, tile.x, tile.y));
        }
        for area in new.iter().filter(|area| !old.contains(area)) {
            self.areas.insert_mut((*area, tile.x, tile.y));
        }
    }

    /// Every key in use, once for each lock, in a fixed order.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.locks.iter().map(|entry| entry.0)
    }

    pub fn locked_by(&self, key: Key) -> impl Iterator<Item = Lockable> {
        let from_first = self.locks.range((key, Lockable::Gate(GateId(0)))..);
        from_first.take_while(move |entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn tiles_with(&self, area: Area) -> impl Iterator<Item = IVec2> {
        let all = self.areas.range((area, i32::MIN, i32::MIN)..=(area, i32::MAX, i32::MAX));
        all.map(|(_, x, z)| IVec2::new(*x, *z))
    }
}
