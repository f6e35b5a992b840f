//! Finds the pieces that may overlap a box, among all those around a tile.

use glam::{Vec3, Vec3A};
use navgrid::Bounds;

const SLABS: usize = 64;
const WORD: usize = u64::BITS as usize;

/// Each axis is cut into slabs. For each there is a word of bits for the boxes that start no later,
/// and one for those that end no sooner. A question is then the common bits of six words.
pub struct Slabs {
    origin: Vec3A,
    per_metre: Vec3A,
    /// For each 64 boxes.
    tables: Vec<Table>,
    /// The same with a bit for each of those tables. Boxes that follow one another mostly lie together.
    summaries: Vec<Table>,
    /// For each table, the boxes that a ray can meet.
    floors: Vec<u64>,
}

/// The starts and then the ends, by axis and then by slab.
type Table = [[u64; SLABS]; 6];

/// A slab for each row of a table.
type Place = [usize; 6];

#[inline(always)]
fn bits_at(table: &Table, place: &Place, among: u64) -> impl Iterator<Item = usize> + use<> {
    let mut bits = (0..6).fold(among, |bits, row| bits & table[row][place[row] % SLABS]);
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(bit)
    })
}

impl Slabs {
    /// Boxes and questions may lie outside the `region` that is cut up. Each says if it is a wall.
    pub fn new(boxes: impl ExactSizeIterator<Item = (Bounds, bool)>, region: Bounds) -> Self {
        let tables = boxes.len().div_ceil(WORD);
        let mut slabs = Self {
            origin: region.min.into(),
            per_metre: (SLABS as f32 / region.size().max(Vec3::ONE * 0.01)).into(),
            tables: vec![[[0; _]; _]; tables],
            summaries: vec![[[0; _]; _]; tables.div_ceil(WORD)],
            floors: vec![0; tables],
        };
        for (index, (bounds, is_wall)) in boxes.enumerate() {
            let (place, group) = (slabs.place_of(bounds.min, bounds.max), index / WORD);
            let (table, summary) = (&mut slabs.tables[group], &mut slabs.summaries[group / WORD]);
            slabs.floors[group] |= u64::from(!is_wall) << (index % WORD);
            for row in 0..6 {
                table[row][place[row]] |= 1 << (index % WORD);
                summary[row][place[row]] |= 1 << (group % WORD);
            }
        }
        for table in slabs.tables.iter_mut().chain(&mut slabs.summaries) {
            let mut sums = [0; 6];
            for slab in 0..SLABS {
                for (row, sum) in sums.iter_mut().enumerate() {
                    let bits = &mut table[row][if row < 3 { slab } else { SLABS - 1 - slab }];
                    *sum |= *bits;
                    *bits = *sum;
                }
            }
        }
        slabs
    }

    #[inline(always)]
    fn place_of(&self, among_starts: Vec3, among_ends: Vec3) -> Place {
        /// Adding this leaves a whole number in the low bits, which is quicker than a cast.
        const ROUNDING: f32 = (1 << 23) as f32;
        let slabs_to = |point: Vec3| {
            let slabs = (Vec3A::from(point) - self.origin) * self.per_metre;
            slabs.max(Vec3A::ZERO).min(Vec3A::splat((SLABS - 1) as f32)) + ROUNDING
        };
        let (start, end) = (slabs_to(among_starts), slabs_to(among_ends));
        let slab = |slabs: f32| slabs.to_bits() as usize % SLABS;
        [slab(start.x), slab(start.y), slab(start.z), slab(end.x), slab(end.y), slab(end.z)]
    }

    /// Gives `take` the index of each box that overlaps or nearly overlaps `bounds`, until it takes one.
    #[inline(always)]
    pub fn find(
        &self,
        bounds: Bounds,
        with_walls: bool,
        mut take: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let place = self.place_of(bounds.max, bounds.min);
        for (nth, summary) in self.summaries.iter().enumerate() {
            for group in bits_at(summary, &place, u64::MAX).map(|bit| nth * WORD + bit) {
                let among = if with_walls { u64::MAX } else { self.floors[group] };
                for index in
                    bits_at(&self.tables[group], &place, among).map(|bit| group * WORD + bit)
                {
                    if take(index) {
                        return Some(index);
                    }
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_box_that_overlaps_is_offered_and_few_others() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any_box = || {
            let mut point = |size: f32| Vec3::from_array([(); 3].map(|()| random.f32() * size));
            Bounds::around(point(12.0) - 1.0, point(2.0))
        };
        let boxes: Vec<Bounds> = (0..200).map(|_| any_box()).collect();
        let slabs = Slabs::new(
            boxes.iter().map(|bounds| (*bounds, false)),
            Bounds::new(Vec3::ZERO, Vec3::splat(10.0)),
        );
        let (mut offered, mut overlapping) = (0, 0);
        for question in (0..200).map(|_| any_box()) {
            let mut found = Vec::new();
            slabs.find(question, false, |index| {
                found.push(index);
                false
            });
            offered += found.len();
            for index in (0..200).filter(|index| boxes[*index].intersects(question)) {
                assert!(found.contains(&index));
                overlapping += 1;
            }
        }
        assert!(overlapping > 1000 && offered < overlapping * 4 / 3, "{offered}, {overlapping}");
    }
}
