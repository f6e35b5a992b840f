//! Finds the bodies near a body.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::lattice::coords::floor_of;

/// The most members of one bin that are looked at, so that a heap on one point is not quadratic.
const MOST_A_BIN: usize = 48;

#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    pub feet: Vec3,
    pub velocity: Vec2,
    pub radius: f32,
    pub height: f32,
    /// Metres beyond its own radius within which it minds others.
    pub sight: f32,
    /// Its part in avoiding a collision. Zero never gives way.
    pub yielding: f32,
    /// The share of its radius that it insists on.
    pub firmness: f32,
    /// The point that it gathers around, and whether it has come to rest there.
    pub goal: Option<Vec3>,
    pub has_settled: bool,
}

impl Member {
    pub fn shares_goal_with(&self, other: &Self) -> bool {
        self.goal.zip(other.goal).is_some_and(|(a, b)| a.distance(b) < self.radius + other.radius)
    }
}

/// Enough of a member to rule it out without fetching it.
#[derive(Clone, Copy, Debug, Default)]
struct Binned {
    position: Vec2,
    row: i32,
    index: u32,
}

/// Everyone that walkers avoid in one frame. Clear it, add them all, and [`sort`](Self::sort) it.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    pub(crate) members: Vec<Member>,
    bin_size: f32,
    /// Where each hashed bin starts in `binned`.
    starts: Vec<u32>,
    binned: Vec<Binned>,
    /// Members too wide for the bins. Everyone looks at these.
    giants: Vec<u32>,
    widest_binned: f32,
}

impl Crowd {
    /// Empties the crowd, keeping its memory.
    pub fn clear(&mut self) {
        self.members.clear();
        self.starts.clear();
        self.giants.clear();
    }

    /// Adds an upright cylinder that is no walker and never gives way. One with a value that is
    /// not finite is left out.
    pub fn add_bystander(&mut self, feet: Vec3, velocity: Vec3, radius: f32, height: f32) {
        if (feet + velocity + radius + height).is_finite() && radius > 0.0 {
            let velocity = velocity.xz();
            self.members.push(Member {
                feet,
                velocity,
                radius,
                height,
                firmness: 1.0,
                ..Member::default()
            });
        }
    }

    /// Makes the crowd ready for [`Walker::step`](crate::Walker::step).
    pub fn sort(&mut self) {
        let reach: f32 =
            self.members.iter().map(|member| 2.0 * member.radius.min(8.0) + member.sight).sum();
        self.bin_size = (reach / self.members.len().max(1) as f32).max(0.1);
        self.starts.clear();
        self.starts.resize((2 * self.members.len()).next_power_of_two() + 2, 0);
        self.giants.clear();
        self.widest_binned = 0.0;
        for index in 0..self.members.len() {
            let Member { feet, radius, .. } = self.members[index];
            if radius > self.bin_size {
                self.giants.push(index as u32);
            } else {
                let slot = self.slot_of(self.bin_of(feet.xz()));
                self.starts[slot + 2] += 1;
                self.widest_binned = self.widest_binned.max(radius);
            }
        }
        for slot in 1..self.starts.len() {
            self.starts[slot] += self.starts[slot - 1];
        }
        self.binned.resize(self.members.len() - self.giants.len(), Binned::default());
        for index in
            (0..self.members.len()).filter(|index| self.members[*index].radius <= self.bin_size)
        {
            let position = self.members[index].feet.xz();
            let bin = self.bin_of(position);
            let slot = self.slot_of(bin);
            self.binned[self.starts[slot + 1] as usize] =
                Binned { position, row: bin.y, index: index as u32 };
            self.starts[slot + 1] += 1;
        }
    }

    fn bin_of(&self, position: Vec2) -> IVec2 {
        floor_of((position / self.bin_size).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_dvec2())
    }

    /// The bins of a row have consecutive slots.
    fn slot_of(&self, bin: IVec2) -> usize {
        let hash =
            (bin.y as u32).wrapping_mul(0x9e37_79b1).rotate_left(16).wrapping_add(bin.x as u32);
        hash as usize & (self.starts.len() - 3)
    }

    /// The members of `count` slots from `first` on, which is no further than the last slot.
    fn in_slots(&self, first: usize, count: usize) -> &[Binned] {
        &self.binned[self.starts[first] as usize..self.starts[first + count] as usize]
    }

    /// Visits the members in sight of one, on its storey, with the gap between their bodies.
    #[inline]
    pub(crate) fn visit_near(&self, own: u32, mut visit: impl FnMut(u32, f32)) {
        let Some(me) = self.members.get(own as usize).filter(|_| !self.starts.is_empty()) else {
            return;
        };
        let mut look_at = |index: u32| {
            let other = &self.members[index as usize];
            let (apart, radii) = (other.feet - me.feet, me.radius + other.radius);
            let squared = apart.xz().length_squared();
            if squared < (radii + me.sight).powi(2)
                && index != own
                && apart.y < me.height
                && -apart.y < other.height
            {
                visit(index, squared.sqrt() - radii);
            }
        };
        self.giants.iter().copied().for_each(&mut look_at);
        let reach = (me.radius + me.sight + self.widest_binned).min(8.0 * self.bin_size);
        let (min, max) = (self.bin_of(me.feet.xz() - reach), self.bin_of(me.feet.xz() + reach));
        let slots = self.starts.len() - 2;
        let width = ((max.x - min.x + 1) as usize).min(slots);
        for row in min.y..max.y + 1 {
            let mut scan = |entries: &[Binned]| {
                for entry in entries {
                    if entry.position.distance_squared(me.feet.xz()) < reach * reach
                        && entry.row == row
                    {
                        look_at(entry.index);
                    }
                }
            };
            let first = self.slot_of(IVec2::new(min.x, row));
            if first + width <= slots && self.in_slots(first, width).len() <= MOST_A_BIN {
                scan(self.in_slots(first, width));
                continue;
            }
            for slot in first..first + width {
                let entries = self.in_slots(slot % slots, 1);
                scan(&entries[..entries.len().min(MOST_A_BIN)]);
            }
        }
    }
}
