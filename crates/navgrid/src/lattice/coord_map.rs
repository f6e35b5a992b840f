//! A map by coordinates that finds keys which lie together without hashing them.

use glam::IVec2;
use rustc_hash::FxHashMap;

/// Keys within a square of this `SIDE` each have a seat of their own. A search looks up a hundred
/// tiles or more, and hashing them took a tenth of its time.
#[derive(Clone)]
pub struct CoordMap<V, const SIDE: usize> {
    seats: [[Option<(IVec2, V)>; SIDE]; SIDE],
    /// The keys whose seats were taken.
    others: FxHashMap<IVec2, V>,
}

impl<V, const SIDE: usize> Default for CoordMap<V, SIDE> {
    fn default() -> Self {
        Self { seats: [const { [const { None }; _] }; _], others: FxHashMap::default() }
    }
}

impl<V, const SIDE: usize> CoordMap<V, SIDE> {
    #[inline(always)]
    fn seat_of(key: IVec2) -> usize {
        key.y as usize % SIDE * SIDE + key.x as usize % SIDE
    }

    pub fn len(&self) -> usize {
        self.seats.as_flattened().iter().flatten().count() + self.others.len()
    }

    #[inline(always)]
    pub fn get(&self, key: IVec2) -> Option<&V> {
        match &self.seats.as_flattened()[Self::seat_of(key)] {
            Some((seated, value)) if *seated == key => Some(value),
            _ => self.get_other(key),
        }
    }

    #[inline(never)]
    fn get_other(&self, key: IVec2) -> Option<&V> {
        self.others.get(&key)
    }

    pub fn get_mut(&mut self, key: IVec2) -> Option<&mut V> {
        match &mut self.seats.as_flattened_mut()[Self::seat_of(key)] {
            Some((seated, value)) if *seated == key => Some(value),
            _ => self.others.get_mut(&key),
        }
    }

    pub fn get_or_insert_with(&mut self, key: IVec2, new: impl FnOnce() -> V) -> &mut V {
        let seat = &mut self.seats.as_flattened_mut()[Self::seat_of(key)];
        match seat.as_ref().map_or(!self.others.contains_key(&key), |seated| seated.0 == key) {
            true => &mut seat.get_or_insert_with(|| (key, new())).1,
            false => self.others.entry(key).or_insert_with(new),
        }
    }

    pub fn remove(&mut self, key: IVec2) {
        self.seats.as_flattened_mut()[Self::seat_of(key)].take_if(|seated| seated.0 == key);
        self.others.remove(&key);
    }

    pub fn clear(&mut self) {
        self.seats.as_flattened_mut().fill_with(|| None);
        self.others.clear();
    }

    /// Every entry, in no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, &V)> {
        let seated = self.seats.as_flattened().iter().flatten().map(|(key, value)| (*key, value));
        seated.chain(self.others.iter().map(|(key, value)| (*key, value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_want_one_seat_come_and_go_as_in_a_hash_map() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut map, mut model) = (CoordMap::<_, 4>::default(), FxHashMap::default());
        for _ in 0..5000 {
            let key = IVec2::new(random.i32(-6..6), random.i32(-1..5));
            if random.bool() {
                *map.get_or_insert_with(key, || 0) += 1;
                *model.entry(key).or_insert(0) += 1;
            } else {
                map.remove(key);
                model.remove(&key);
            }
            assert_eq!((map.len(), map.iter().count()), (model.len(), model.len()));
            assert_eq!(map.get_mut(key), model.get_mut(&key));
            assert!(model.iter().all(|(key, count)| map.get(*key) == Some(count)));
        }
    }
}
