//! Finds the bodies near a body.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    bins::{Bins, Lookout},
    link_turns::Claim,
    member::{Member, Role},
    roster::Roster,
};
use crate::{agent::state::BodyId, prefetch::prefetch_start};

/// A bin's side, in mean radii.
const BIN_RADII: f32 = 6.0;
/// The most neighbours that a body minds. Twelve small bodies fit round one three times their size.
pub const MOST_NEIGHBORS: usize = 14;

/// Everyone that walkers avoid in one frame. Clear it, add them all, and [`sort`](Self::sort) it.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    pub(crate) members: Roster,
    pub(crate) claims: Vec<Claim>,
    /// The greatest speed that any member may have in this frame. Zero if all are at rest.
    pub(crate) top_speed: f32,
    pub(super) bins: Bins,
    /// Whether the bins and what follows are for these members, and not for those of an earlier frame.
    is_sorted: bool,
    /// Members too wide for the bins. Everyone looks at these.
    pub(super) giants: Vec<u32>,
    pub(super) widest_binned: f32,
    /// Whether any member moves, and whether any wants to be woken by that.
    pub(super) has_stir: bool,
    pub(super) has_sleepers: bool,
    /// For each slot of the bins, whether someone moves nearby. Empty until a sleeper needs it.
    pub(super) astir: Vec<bool>,
}

impl Crowd {
    /// Empties the crowd, keeping its memory.
    pub fn clear(&mut self) {
        self.members.clear();
        self.claims.clear();
        (self.is_sorted, self.has_sleepers) = (false, false);
    }

    /// Adds an upright cylinder that is no walker and never gives way. One with a value that is
    /// not finite is left out.
    pub fn add_bystander(&mut self, feet: Vec3, velocity: Vec3, radius: f32, height: f32) {
        self.add_named_bystander(BodyId::default(), feet, velocity, radius, height);
    }

    /// The same, with the name that a walker reports when it is held back by it.
    pub fn add_named_bystander(
        &mut self,
        id: BodyId,
        feet: Vec3,
        velocity: Vec3,
        radius: f32,
        height: f32,
    ) {
        if (feet + velocity + radius + height).is_finite() && radius > 0.0 {
            let velocity = velocity.xz();
            let (heading, pace) = (velocity.normalize_or_zero(), velocity.length());
            self.members.add(&Member {
                feet,
                radius,
                height,
                top_speed: pace,
                agility: pace,
                velocity,
                push: velocity,
                heading,
                course: heading,
                pace,
                reach: pace,
                id,
                // Nothing tells whether it was put there in this frame.
                has_moved: true,
                ..Member::default()
            });
        }
    }

    /// Makes the crowd ready for [`Walker::step`](crate::Walker::step).
    pub fn sort(&mut self) {
        self.is_sorted = true;
        self.claims.sort_unstable_by_key(|claim| (claim.link, claim.member));
        if self.members.close() {
            self.fill_bins();
            self.astir.clear();
        }
        if self.has_stir && self.has_sleepers && self.astir.is_empty() {
            self.mark_stir();
        }
    }

    fn fill_bins(&mut self) {
        let discs = self.members.discs();
        // Whole millimetres add up to the same in any order.
        let (mut millimetres, mut top_speed, mut widest, mut has_stir) = (0, 0.0, 0.0, false);
        for disc in discs {
            millimetres += u64::from((disc.radius.min(8.0) * 1e3) as u32);
            top_speed = if disc.top_speed > top_speed { disc.top_speed } else { top_speed };
            widest = if disc.radius > widest { disc.radius } else { widest };
            has_stir |= disc.stirs;
        }
        let mean_radius = millimetres as f32 / 1e3 / discs.len().max(1) as f32;
        let bin_size = (BIN_RADII * mean_radius).max(0.5);
        let binned = (0..).zip(discs).filter(|(_, disc)| disc.radius <= bin_size);
        self.giants.clear();
        if widest > bin_size {
            let giants = (0..).zip(discs).filter(|(_, disc)| disc.radius > bin_size);
            self.giants.extend(giants.map(|(index, _)| index));
            widest = binned.clone().map(|(_, disc)| disc.radius).fold(0.0, f32::max);
        }
        (self.top_speed, self.widest_binned, self.has_stir) = (top_speed, widest, has_stir);
        self.bins.fill(bin_size, discs.len(), binned.map(|(index, disc)| (index, disc.center)));
    }

    /// Visits the name, the feet, the velocity and the radius of each body that would overlap one of this size at
    /// `feet`. It knows those that joined before the latest [`sort`](Self::sort).
    pub fn visit_bodies(
        &self,
        feet: Vec3,
        radius: f32,
        height: f32,
        mut visit: impl FnMut(BodyId, Vec3, Vec3, f32),
    ) {
        if (feet + radius + height).is_finite() && radius >= 0.0 {
            self.visit_near(feet, height, radius, |_, body, _| {
                if body.role != Role::Landing {
                    visit(body.id, body.feet, body.velocity.extend(0.0).xzy(), body.radius);
                }
            });
        }
    }

    /// Visits the members whose bodies come within `reach` of an axis that rises `height` from
    /// `feet`, each with its index and its own axis' distance.
    #[inline]
    pub(crate) fn visit_near(
        &self,
        feet: Vec3,
        height: f32,
        reach: f32,
        visit: impl FnMut(u32, &Member, f32),
    ) {
        self.visit_within(Lookout::around(feet.xz(), reach), [feet.y, height], visit);
    }

    /// The same for a lookout, and an axis that rises from `foot`. Some behind the lookout are visited too.
    #[inline]
    fn visit_within(
        &self,
        lookout: Lookout,
        [foot, height]: [f32; 2],
        mut visit: impl FnMut(u32, &Member, f32),
    ) {
        if !self.is_sorted {
            return;
        }
        let members = &*self.members;
        let mut look_at = |indices: &[u32]| {
            indices.iter().for_each(|index| prefetch_start(&members[*index as usize]));
            for &index in indices {
                let other = &members[index as usize];
                let (above, within) = (other.feet.y - foot, lookout.reach + other.radius);
                let squared = other.position().distance_squared(lookout.center);
                if (squared < within * within) & (above < height) & (-above < other.height) {
                    visit(index, other, squared.sqrt());
                }
            }
        };
        let [reach, reach_behind] =
            [lookout.reach, lookout.reach_behind].map(|reach| reach + self.widest_binned);
        self.bins.visit(Lookout { reach, reach_behind, ..lookout }, &mut look_at);
        if !self.giants.is_empty() {
            look_at(&self.giants);
        }
    }
}

/// Another body, as one sees it.
#[derive(Clone, Copy)]
pub struct Neighbor<'c> {
    pub body: &'c Member,
    /// A unit vector.
    pub toward: Vec2,
    /// Between the centres, and between the bodies.
    pub distance: f32,
    pub gap: f32,
}

/// The nearest members to one, nearest first, in an order that does not depend on the crowd's.
pub struct Neighbors<'c> {
    pub me: &'c Member,
    pub crowd: &'c Crowd,
    list: [Neighbor<'c>; MOST_NEIGHBORS],
    count: usize,
}

impl<'c> Neighbors<'c> {
    pub fn none(crowd: &'c Crowd, me: &'c Member) -> Self {
        let nobody = Neighbor { body: me, toward: Vec2::X, distance: 0.0, gap: 0.0 };
        Self { me, crowd, list: [nobody; _], count: 0 }
    }

    /// Finds those within `sight` of the body of member `own`. The member after it may be its landing.
    #[inline]
    pub fn find(&mut self, own: u32, has_landing: bool, sight: f32) {
        self.find_within(
            own,
            has_landing,
            Lookout::around(self.me.position(), self.me.radius + sight),
        );
    }

    /// The same, but with less sight behind it.
    #[inline]
    pub fn find_ahead(&mut self, own: u32, sight: f32, sight_behind: f32) {
        let (center, facing) = (self.me.position(), self.me.heading);
        let [reach, reach_behind] = [sight, sight_behind].map(|sight| self.me.radius + sight);
        self.find_within(own, false, Lookout { center, reach, facing, reach_behind });
    }

    fn find_within(&mut self, own: u32, has_landing: bool, lookout: Lookout) {
        let (me, crowd) = (self.me, self.crowd);
        crowd.visit_within(lookout, [me.feet.y, me.height], |index, other, distance| {
            if index == own || has_landing && index == own + 1 || me.squeezes_past(other) {
                return;
            }
            let gap = distance - me.radius - other.radius;
            let key = |of: &Member| (of.feet.x, of.feet.z);
            let is_before = |known: &Neighbor| {
                gap < known.gap || gap == known.gap && key(other) < key(known.body)
            };
            let mut at = self.count;
            while at > 0 && is_before(&self.list[at - 1]) {
                if at < MOST_NEIGHBORS {
                    self.list[at] = self.list[at - 1];
                }
                at -= 1;
            }
            if at < MOST_NEIGHBORS {
                let toward = match distance > 1e-5 {
                    true => (other.position() - me.position()) / distance,
                    false => (scatter(index) - scatter(own)).normalize_or(Vec2::X),
                };
                self.list[at] =
                    Neighbor { body: &crowd.members[index as usize], toward, distance, gap };
                self.count = MOST_NEIGHBORS.min(self.count + 1);
            }
        });
    }

    #[inline]
    pub fn all(&self) -> &[Neighbor<'c>] {
        &self.list[..self.count]
    }

    /// Whether any passes a test. It asks all, since a branch for each would cost more.
    #[inline(always)]
    pub fn has(&self, test: impl Fn(&Neighbor<'c>) -> bool) -> bool {
        self.all().iter().fold(false, |has, other| has | test(other))
    }

    /// Those whose bodies are less than `gap` away.
    #[inline]
    pub fn within(&self, gap: f32) -> impl Iterator<Item = &Neighbor<'c>> {
        self.all().iter().take_while(move |other| other.gap < gap)
    }

    pub fn is_full(&self) -> bool {
        self.count == MOST_NEIGHBORS
    }
}

/// Where a member counts as being among others on its very point. The points fill a square evenly.
pub fn scatter(index: u32) -> Vec2 {
    let spread = |step: u32| (index.wrapping_mul(step) >> 8) as f32 / (1 << 23) as f32 - 1.0;
    Vec2::new(spread(0xc13f_a9a9), spread(0x91e1_0da5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bins_find_what_looking_at_everyone_finds() {
        let (mut random, mut crowd) = (fastrand::Rng::with_seed(3), Crowd::default());
        for index in 0..400 {
            let feet =
                Vec3::new(random.f32() - 0.5, random.f32() / 10.0, random.f32() - 0.5) * 60.0;
            crowd.add_bystander(
                feet,
                Vec3::ZERO,
                if index % 90 == 0 { 7.0 } else { 0.1 + random.f32() },
                1.8,
            );
        }
        crowd.sort();
        for me in crowd.members.iter() {
            let mut found = Vec::new();
            crowd.visit_near(me.feet, 1.8, 3.0, |index, _, _| found.push(index as usize));
            found.sort_unstable();
            let is_near = |index: &usize| {
                let other = &crowd.members[*index];
                other.position().distance(me.position()) < 3.0 + other.radius
                    && (other.feet.y - me.feet.y).abs() < 1.8
            };
            assert_eq!(found, (0..400).filter(is_near).collect::<Vec<_>>());
        }
    }
}
