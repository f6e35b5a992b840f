//! Sorts points into square bins, to find those near a place.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use glam::{IVec2, Vec2, Vec4};

use crate::lattice::bits::bits_of;

/// The most points of one bin that are looked at, so that a heap on one point is not quadratic.
const MOST_A_BIN: usize = 48;
/// The most bins that a search reaches across, each way.
const MOST_BINS: f32 = 24.0;
/// The points that are tested at once, with no branch.
const BATCH: usize = 4;

/// The ground that is searched: a disc, of which only an inner one reaches behind a line.
#[derive(Clone, Copy, Debug)]
pub struct Lookout {
    pub center: Vec2,
    pub reach: f32,
    /// The way that it faces, and how far it reaches the other way.
    pub facing: Vec2,
    pub reach_behind: f32,
}

impl Lookout {
    /// The share of its reach by which the line lies behind the centre.
    const ABEAM: f32 = 0.2;

    #[inline]
    pub fn around(center: Vec2, reach: f32) -> Self {
        Self { center, reach, facing: Vec2::ZERO, reach_behind: reach }
    }
}

/// A lookout with each figure in every lane.
struct Screen {
    center: [Vec4; 2],
    facing: [Vec4; 2],
    reaches_squared: [Vec4; 2],
    abeam: Vec4,
}

impl Screen {
    #[inline(always)]
    fn of(Lookout { center, reach, facing, reach_behind }: Lookout) -> Self {
        Self {
            center: [Vec4::splat(center.x), Vec4::splat(center.y)],
            facing: [Vec4::splat(facing.x), Vec4::splat(facing.y)],
            reaches_squared: [reach, reach_behind].map(|reach| Vec4::splat(reach * reach)),
            abeam: Vec4::splat(-Lookout::ABEAM * reach),
        }
    }

    /// A bit for each point that lies within it.
    #[inline(always)]
    fn test(&self, x: Vec4, z: Vec4) -> u32 {
        let (x, z) = (x - self.center[0], z - self.center[1]);
        let is_within = |nth: usize| (x * x + z * z).cmplt(self.reaches_squared[nth]);
        let is_ahead = (x * self.facing[0] + z * self.facing[1]).cmpgt(self.abeam);
        (is_within(0) & (is_ahead | is_within(1))).bitmask()
    }
}

/// The rows of bins are wound round a ring of slots, so far places may share a slot.
#[derive(Clone, Debug, Default)]
pub struct Bins {
    bins_a_metre: f32,
    /// The slots from one row to the next.
    stride: usize,
    /// Where each slot's points start.
    starts: Vec<u32>,
    /// By slot, with a batch to spare at the end.
    xs: Vec<f32>,
    zs: Vec<f32>,
    names: Vec<u32>,
    /// The slot of each point, in the order in which they were given.
    homes: Vec<u32>,
}

impl Bins {
    /// Sorts in at most `count` named points.
    #[inline]
    pub fn fill(
        &mut self,
        bin_size: f32,
        count: usize,
        points: impl Iterator<Item = (u32, Vec2)> + Clone,
    ) {
        let slots = (2 * count).next_power_of_two().max(64);
        (self.bins_a_metre, self.stride) = (1.0 / bin_size, slots.isqrt() | 1);
        self.starts.clear();
        self.starts.resize(slots + 2, 0);
        let mut homes = std::mem::take(&mut self.homes);
        homes.clear();
        homes.extend(points.clone().map(|(_, point)| self.slot_at(point) as u32));
        homes.iter().for_each(|slot| self.starts[*slot as usize + 2] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.xs.resize(homes.len() + BATCH, 0.0);
        self.zs.resize(homes.len() + BATCH, 0.0);
        self.names.resize(homes.len(), 0);
        for ((name, point), slot) in points.zip(&homes) {
            let next = &mut self.starts[*slot as usize + 1];
            let at = *next as usize;
            (self.xs[at], self.zs[at], self.names[at]) = (point.x, point.y, name);
            *next += 1;
        }
        self.homes = homes;
    }

    #[inline]
    pub fn slots(&self) -> usize {
        self.starts.len().saturating_sub(2)
    }

    #[inline]
    pub fn bin_of(&self, point: Vec2) -> IVec2 {
        let bins = (point * self.bins_a_metre).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        bins.as_ivec2() - IVec2::from(bins.cmplt(Vec2::ZERO))
    }

    #[inline]
    pub fn slot_of(&self, bin: IVec2) -> usize {
        let along = (bin.y as usize).wrapping_mul(self.stride).wrapping_add(bin.x as usize);
        along & self.slots().wrapping_sub(1)
    }

    #[inline]
    pub fn slot_at(&self, point: Vec2) -> usize {
        self.slot_of(self.bin_of(point))
    }

    /// Where the points of `count` slots from `first` on are. It goes no further than the last slot.
    #[inline]
    fn in_slots(&self, first: usize, count: usize) -> [usize; 2] {
        [self.starts[first], self.starts[first + count]].map(|at| at as usize)
    }

    pub fn count_at(&self, point: Vec2) -> usize {
        let [start, end] = self.in_slots(self.slot_at(point), 1);
        end - start
    }

    /// Visits the names of the points within a lookout, some at a time.
    #[inline]
    pub fn visit(&self, mut lookout: Lookout, mut visit: impl FnMut(&[u32])) {
        let slots = self.slots();
        if slots == 0 {
            return;
        }
        lookout.reach = lookout.reach.min(MOST_BINS / self.bins_a_metre);
        let min = self.bin_of(lookout.center - lookout.reach);
        let size = (self.bin_of(lookout.center + lookout.reach) - min + 1).as_usizevec2();
        // Rows that would overlap on the ring are one run, so that no point is met twice.
        let (runs, length) = match size.x <= self.stride && size.y * self.stride <= slots {
            true => (size.y, size.x),
            false => (1, (size.y * self.stride + size.x).min(slots)),
        };
        let screen = Screen::of(lookout);
        let mut sieve = Sieve { bins: self, screen, passed: 0, firsts: [0; _], batches: 0 };
        for run in 0..runs {
            let first = (self.slot_of(min) + run * self.stride) & (slots - 1);
            let whole = (first + length <= slots).then(|| self.in_slots(first, length));
            if let Some(whole) = whole.filter(|[start, end]| end - start <= MOST_A_BIN) {
                sieve.sift(whole, &mut visit);
                continue;
            }
            for slot in first..first + length {
                let [start, end] = self.in_slots(slot & (slots - 1), 1);
                sieve.sift([start, end.min(start + MOST_A_BIN)], &mut visit);
            }
        }
        sieve.empty(&mut visit);
    }
}

/// Notes the points within a lookout as bits, since which they are cannot be predicted.
struct Sieve<'b> {
    bins: &'b Bins,
    screen: Screen,
    passed: u64,
    /// Where each batch of those bits starts among the points.
    firsts: [usize; u64::BITS as usize / BATCH],
    batches: usize,
}

impl Sieve<'_> {
    #[inline(always)]
    fn sift(&mut self, [mut start, end]: [usize; 2], visit: &mut impl FnMut(&[u32])) {
        loop {
            if self.batches == self.firsts.len() {
                self.empty(visit);
            }
            let batch = |axis: &[f32]| Vec4::from_slice(&axis[start..start + BATCH]);
            let within = self.screen.test(batch(&self.bins.xs), batch(&self.bins.zs));
            let within = within & !(u32::MAX << (end - start).min(BATCH));
            self.passed |= u64::from(within) << (self.batches * BATCH);
            self.firsts[self.batches] = start;
            (self.batches, start) = (self.batches + 1, start + BATCH);
            if start >= end {
                break;
            }
        }
    }

    #[inline(never)]
    fn empty(&mut self, visit: &mut impl FnMut(&[u32])) {
        let (mut names, mut count) = ([0; u64::BITS as usize], 0);
        for bit in bits_of(std::mem::take(&mut self.passed)) {
            names[count] = self.bins.names[self.firsts[bit / BATCH] + bit % BATCH];
            count += 1;
        }
        self.batches = 0;
        visit(&names[..count]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lookout_of_any_size_meets_each_point_within_it_once() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in [1, 5, 40, 400] {
            let mut any = || Vec2::new(random.f32() - 0.5, random.f32() - 0.5);
            let (points, mut bins) =
                (Vec::from_iter((0..count).map(|_| any() * 90.0)), Bins::default());
            bins.fill(2.0, count, (0..).zip(points.iter().copied()));
            for _ in 0..300 {
                let (center, reach, facing) =
                    (any() * 90.0, any().x.abs() * 90.0, any().normalize());
                let lookout = Lookout { center, reach, facing, reach_behind: reach / 3.0 };
                let mut found = Vec::new();
                bins.visit(lookout, |names| found.extend_from_slice(names));
                found.sort_unstable();
                let is_within = |name: &u32| {
                    let apart = points[*name as usize] - center;
                    apart.length()
                        < if apart.dot(facing) > -0.2 * reach { reach } else { reach / 3.0 }
                };
                assert_eq!(found, Vec::from_iter((0..count as u32).filter(is_within)));
            }
        }
    }
}
