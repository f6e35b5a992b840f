//! Things that are found by id or by place, in trees that their copies share.

use glam::{IVec2, Vec2, Vec3Swizzles};
use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::bounds::Bounds;

/// Metres across the squares of the first tier. Each tier's are twice the last's.
const FINEST: f32 = 8.0;

/// A tier, then the row and column of a square.
type Square = (u32, i32, i32);

/// Something that lies in a few boxes.
pub trait Placed {
    fn boxes(&self) -> impl Iterator<Item = Bounds>;
}

/// Each box is filed under the square of its least corner, in the first tier that is as wide.
#[derive(Clone)]
pub struct Catalog<T> {
    items: RedBlackTreeMapSync<u64, T>,
    places: RedBlackTreeSetSync<(Square, u64)>,
}

impl<T> Default for Catalog<T> {
    fn default() -> Self {
        Self { items: RedBlackTreeMapSync::new_sync(), places: RedBlackTreeSetSync::new_sync() }
    }
}

fn square_at(point: Vec2, tier: u32) -> IVec2 {
    let side = FINEST * (1u64 << tier) as f32;
    (point / side).floor().as_ivec2().clamp(IVec2::splat(-(1 << 30)), IVec2::splat(1 << 30))
}

fn square_of(bounds: Bounds) -> Square {
    let squares = (bounds.size().xz().max_element() / FINEST).ceil() as u32;
    let tier = u64::from(squares).next_power_of_two().ilog2();
    let square = square_at(bounds.min.xz(), tier);
    (tier, square.y, square.x)
}

impl<T: Placed> Catalog<T> {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn get(&self, id: u64) -> Option<&T> {
        self.items.get(&id)
    }

    /// Everything, in the order of the ids.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        self.items.iter().map(|(id, item)| (*id, item))
    }

    pub fn insert(&mut self, id: u64, item: T) {
        self.remove(id);
        item.boxes().for_each(|bounds| self.places.insert_mut((square_of(bounds), id)));
        self.items.insert_mut(id, item);
    }

    pub fn remove(&mut self, id: u64) {
        for bounds in self.items.get(&id).into_iter().flat_map(T::boxes) {
            self.places.remove_mut(&(square_of(bounds), id));
        }
        self.items.remove_mut(&id);
    }

    /// What meets `bounds` when seen from above, in the order of the ids.
    pub fn meeting(&self, bounds: Bounds) -> impl Iterator<Item = (u64, &T)> {
        let (min, max) = (bounds.min.xz(), bounds.max.xz());
        let meets = move |own: Bounds| (own.min.xz().cmple(max) & min.cmple(own.max.xz())).all();
        let ids = if self.is_empty() { Vec::new() } else { self.filed_near(min, max) };
        ids.into_iter()
            .filter_map(|id| Some((id, self.get(id)?)))
            .filter(move |(_, item)| item.boxes().any(meets))
    }

    fn filed_near(&self, min: Vec2, max: Vec2) -> Vec<u64> {
        let (mut ids, mut rest) = (Vec::new(), self.places.range(((0, i32::MIN, i32::MIN), 0)..));
        while let Some(&((tier, z, x), id)) = rest.next() {
            let (first, last) = (square_at(min, tier) - 1, square_at(max, tier));
            let next = if z > last.y {
                (tier + 1, i32::MIN, i32::MIN)
            } else if z < first.y || x < first.x {
                (tier, z.max(first.y), first.x)
            } else if x > last.x {
                (tier, z + 1, first.x)
            } else {
                ids.push(id);
                continue;
            };
            rest = self.places.range((next, 0)..);
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use glam::Vec3;

    use super::*;

    impl Placed for Bounds {
        fn boxes(&self) -> impl Iterator<Item = Bounds> {
            std::iter::once(*self)
        }
    }

    #[test]
    fn boxes_of_any_size_are_found_as_by_looking_at_each() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any_box = || {
            let center = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 600.0;
            let half = Vec3::new(random.f32(), 1.0, random.f32()) * 4f32.powi(random.i32(-2..5));
            Bounds::around(center, half)
        };
        let (mut catalog, mut plain) = (Catalog::default(), BTreeMap::new());
        for round in 0..2000 {
            let (id, item, asked) = (round * 7 % 300, any_box(), any_box());
            catalog.insert(id, item);
            plain.insert(id, item);
            catalog.remove(round % 450);
            plain.remove(&(round % 450));
            let wanted = plain.iter().filter(|(_, item)| item.intersects(asked)).map(|(id, _)| *id);
            assert!(catalog.meeting(asked).map(|(id, _)| id).eq(wanted));
        }
        assert_eq!(catalog.meeting(Bounds::EVERYWHERE).count(), plain.len());
        assert_eq!(catalog.places.size(), plain.len());
    }
}
