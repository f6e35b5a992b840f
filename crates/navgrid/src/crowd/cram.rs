//! Frees those who were put into one another where there is no room to part.
//!
//! If they went on pushing apart, they would hold one another in the corners for good. So those who are
//! not solid walk out through one another, though not through anyone who has only come near.

use super::{
    contact::is_heaped,
    neighbors::{Neighbor, Neighbors},
};
use crate::agent::navigator::TICK;

/// Seconds for which it must have been in a heap, or shut in, to count as crammed.
const CRAMMED_AFTER: f32 = 3.0;

/// What the others know of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Packing {
    #[default]
    Loose,
    /// It has been part of a heap since it last got anywhere.
    Heaped,
    Crammed,
}

impl Packing {
    #[inline]
    pub fn lets_through(self, other: Self) -> bool {
        self.min(other) != Self::Loose && self.max(other) == Self::Crammed
    }
}

/// It lasts while a walker that may squeeze is bogged in one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cram {
    seconds: f32,
}

impl Cram {
    #[inline]
    pub fn packing(&self) -> Packing {
        match self.seconds {
            0.0 => Packing::Loose,
            ..=CRAMMED_AFTER => Packing::Heaped,
            _ => Packing::Crammed,
        }
    }

    /// On a tick at which it tries to move.
    pub fn tick(&mut self, near: &Neighbors, is_shut_in: bool) {
        let me = near.me;
        let is_in_heap = |other: &Neighbor| {
            !other.body.is_fixed() && is_heaped(me, other)
                // One who is stuck in the heap's only way out is part of it. One in a slow queue is not.
                || me.is_frozen() && other.body.packing == Packing::Crammed
        };
        // Whoever walked into a jam can walk out again. A heap may have had just the room to part, and none to move.
        let is_locked = is_shut_in && self.packing() != Packing::Loose;
        self.seconds += TICK * f32::from(is_locked || near.within(0.0).any(is_in_heap));
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::{Packing::*, *};
    use crate::{
        Crowd,
        crowd::member::{Member, Role},
    };

    /// After spells of so many seconds, each so many metres from another, and shut in or not.
    fn packing_after(spells: &[(f32, f32, bool)]) -> Packing {
        let walker = Member { radius: 0.4, height: 1.8, role: Role::Walking, ..Member::default() };
        let mut cram = Cram::default();
        for &(seconds, metres, is_shut_in) in spells {
            let mut crowd = Crowd::default();
            crowd.members.add(&walker);
            crowd.members.add(&Member { feet: Vec3::X * metres, ..walker });
            crowd.sort();
            let mut near = Neighbors::none(&crowd, &crowd.members[0]);
            near.find(0, false, 3.0);
            (0..(seconds / TICK) as u32).for_each(|_| cram.tick(&near, is_shut_in));
        }
        cram.packing()
    }

    #[test]
    fn only_one_who_has_been_deep_in_another_is_ever_crammed() {
        assert_eq!(packing_after(&[(60.0, 0.74, true)]), Loose);
        assert_eq!(packing_after(&[(4.0, 0.3, false)]), Crammed);
        assert_eq!(packing_after(&[(1.0, 0.3, false), (60.0, 0.8, false)]), Heaped);
        assert_eq!(packing_after(&[(1.0, 0.3, false), (3.0, 0.8, true)]), Crammed);
    }

    #[test]
    fn one_who_touches_a_crammed_one_joins_the_heap_only_if_its_own_jam_is_frozen() {
        let packing_with = |without_news: u8| {
            let walker =
                Member { radius: 0.4, height: 1.8, role: Role::Walking, ..Member::default() };
            let (mut crowd, mut cram) = (Crowd::default(), Cram::default());
            crowd.members.add(&Member { without_news, ..walker });
            crowd.members.add(&Member { feet: Vec3::X * 0.75, packing: Crammed, ..walker });
            crowd.sort();
            let mut near = Neighbors::none(&crowd, &crowd.members[0]);
            near.find(0, false, 3.0);
            cram.tick(&near, false);
            cram.packing()
        };
        assert_eq!([10, 100].map(packing_with), [Loose, Heaped]);
    }

    #[test]
    fn one_who_is_crammed_passes_through_nobody_who_has_only_come_near() {
        let passes = |own: Packing| [Loose, Heaped, Crammed].map(|other| own.lets_through(other));
        assert_eq!(
            [Loose, Heaped, Crammed].map(passes),
            [[false; 3], [false, false, true], [false, true, true]]
        );
    }
}
