//! Notices when right of way has settled nothing, and all who contest a place only shuffle on it.
//!
//! One of them then backs off and starts afresh. Each waits a time of its own for that, and another
//! at each try, so the same knot is not tied again.
//!
//! Two who are wedged between jagged walls cannot part while either stands or presses on. They got in
//! together, so in the end both unwind: they go back the way they came, at the same time.

use glam::Vec2;

use super::{
    contact::TOUCHING,
    member::{Member, Role},
    neighbors::{Neighbor, Neighbors, scatter},
    stay::Stay,
    tide::Tide,
};
use crate::agent::navigator::TICK;

/// The body sizes within which a walker is still in one place, and the seconds after which it is bogged.
const ONE_PLACE: f32 = 1.5;
const BOGGED_AFTER: f32 = 1.5;
/// The same for one who goes to and fro, with the seconds in which it moves.
const ONE_STRETCH: f32 = 5.0;
const PACING_AFTER: f32 = 5.0;
/// The same for one who tries to back out, and is then hooked.
const ONE_SPOT: f32 = 0.25;
const HOOKED_AFTER: f32 = 0.5;
/// Seconds for which it must have been blocked besides. Until then, the others may well make room.
const LAST_RESORT: f32 = 4.0;
/// How often it is hooked in one place before it tries the way on, and before it is shut in.
const HOOKS_TO_TRY_ON: u32 = 3;
const HOOKS_TO_BE_SHUT_IN: u32 = 8;
/// The body sizes within which a gridlock is the one that it has backed out of before.
const SAME_KNOT: f32 = 12.0;
/// The least and the most seconds of gridlock after which a walker backs off, the first few times.
const PATIENCE: [f32; 2] = [1.0, 3.0];
/// The seconds more while the other side ebbs for it.
const WITH_TIDE: f32 = 4.0;
/// The least and the most body sizes by which it does.
const BACK_OFF: [f32; 2] = [1.5, 4.0];
/// With more bodies than this right beside it, it cannot.
const MOST_AROUND: usize = 4;
/// Seconds in one place after which the head of a jam backs off all the same.
const DESPERATE_AFTER: f32 = 3.0;

/// That a walker is to back off from another.
#[derive(Clone, Copy)]
pub struct BackOff<'c> {
    pub other: &'c Member,
    pub metres: f32,
    /// Whether it goes back the way it came, and not wherever there is room.
    pub unwinds: bool,
    /// Whether those whom it touches do too. If they passed that on, it would never end.
    pub leads: bool,
}

impl<'c> BackOff<'c> {
    /// What a walker does who touches one that unwinds.
    #[inline]
    pub fn along_with(near: &Neighbors<'c>, size: f32) -> Option<Self> {
        let mut touching = near.within(TOUCHING * near.me.radius);
        let other = touching.find(|other| other.body.is_unwinding)?.body;
        Some(Self { other, metres: BACK_OFF[0] * size, unwinds: true, leads: false })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Gridlock {
    in_place: Stay,
    on_stretch: Stay,
    on_spot: Stay,
    /// How often it has been hooked since it last got anywhere.
    hooks: u32,
    locked_for: f32,
    pub without_news: u8,
    /// Where it last backed off, and how often it has about there.
    knot: Vec2,
    tries: u32,
}

impl Gridlock {
    /// Whether one at `feet` has been in one place for a while.
    #[inline]
    pub fn is_bogged(&self, feet: Vec2, size: f32) -> bool {
        self.in_place.seconds_at(feet, ONE_PLACE * size) > BOGGED_AFTER
            || self.on_stretch.seconds_at(feet, ONE_STRETCH * size) > PACING_AFTER
    }

    /// The seconds for which it has got nowhere.
    #[inline]
    pub fn blocked_for(&self) -> f32 {
        self.in_place.seconds.max(self.on_stretch.seconds - PACING_AFTER)
    }

    /// On a tick of one who tries to back out: whether it has done so in vain for long enough.
    #[inline]
    pub fn is_hooked(&mut self, me: &Member, size: f32, may_get_room: bool) -> bool {
        self.on_spot.tick(me.position(), ONE_SPOT * size);
        let is_hooked = self.on_spot.seconds
            > HOOKED_AFTER * (1.0 + me.lot) * back_off(self.hooks / 8)
            && (!may_get_room || self.blocked_for() > LAST_RESORT);
        if is_hooked {
            (self.on_spot, self.hooks) = (Stay::default(), self.hooks + 1);
        }
        is_hooked
    }

    #[inline]
    pub fn has_been_hooked(&self) -> bool {
        self.hooks > 0
    }

    pub fn is_hooked_again(&self) -> bool {
        self.hooks >= HOOKS_TO_TRY_ON
    }

    pub fn is_shut_in(&self) -> bool {
        self.hooks >= HOOKS_TO_BE_SHUT_IN
    }

    /// Whether it has had to back off hereabouts.
    #[inline]
    pub fn has_backed_off(&self) -> bool {
        self.tries > 0
    }

    /// On a tick of one who `is_trying` to move.
    #[inline]
    pub fn judge<'c>(
        &mut self,
        near: &Neighbors<'c>,
        size: f32,
        is_trying: bool,
    ) -> Option<BackOff<'c>> {
        let me = near.me;
        // One who stands by, or makes way for the tide, has no news either way.
        let tells = |Neighbor { body, .. }: &&Neighbor| match body.role {
            Role::Standing => body.is_queued,
            Role::Fixed => !body.is_still(),
            _ => !body.tide.is_some_and(Tide::ebbs),
        };
        let heard = near.within(2.0 * size).filter(tells).map(|other| other.body.without_news);
        self.without_news = match is_trying && me.is_stalled {
            true => heard.fold(me.without_news, u8::min).saturating_add(1),
            false => 0,
        };
        self.in_place.tick(me.position(), ONE_PLACE * size);
        // To stand is not to pace, but to inch along against another is.
        let is_against =
            |other: &Neighbor| other.body.role == Role::Walking && me.opposes(other.body);
        if me.velocity.length() > me.top_speed / 4.0
            || is_trying && near.within(TOUCHING * me.radius).any(is_against)
        {
            self.on_stretch.tick(me.position(), ONE_STRETCH * size);
        }
        if !self.is_bogged(me.position(), size) {
            (self.locked_for, self.hooks) = (0.0, 0);
            self.tries *= u32::from(self.knot.distance(me.position()) < SAME_KNOT * size);
            return None;
        }
        if !is_trying {
            return None;
        }
        let is_locked = |other: &Neighbor| match other.body.role {
            Role::Walking | Role::Meek => other.body.is_bogged,
            // Whoever is to land there waits for the place to clear.
            Role::Landing => true,
            // One who stands is in the knot only if it is asked to move, and cannot.
            Role::Standing => other.body.is_making_room && other.body.is_bogged,
            Role::Fixed => false,
        };
        let is_at_odds = |other: &&Neighbor| {
            me.is_wedged
                || other.body.is_retreating
                || other.body.heading.dot(me.heading) < -0.5
                || me.is_making_room && other.toward.dot(me.heading) > 0.0
        };
        // One who stands by will undo nothing. For one who stands in its way, it has other means.
        let stands_by = |other: &Neighbor| {
            let is_in_way = other.gap < size / 2.0 && other.toward.dot(me.heading) > 0.3;
            other.body.is_still() && !other.body.is_queued && !is_in_way
        };
        if !near.within(2.0 * size).all(|other| is_locked(other) || stands_by(other)) {
            self.locked_for = (self.locked_for - TICK).max(0.0);
            return None;
        }
        // In the thick of a jam, to back off would only stir that up.
        let is_pushed =
            me.is_making_room && !me.is_retreating && !me.is_cornered && me.rank.nearness < 0;
        let is_desperate = me.is_wedged && self.in_place.seconds > DESPERATE_AFTER;
        let has_room = !is_pushed && (is_desperate || near.within(size).count() <= MOST_AROUND);
        let other = near
            .within(1.5 * size)
            .filter(|other| is_locked(other))
            .find(is_at_odds)
            .filter(|_| has_room)?;
        self.locked_for += TICK;
        let draw = scatter((me.lot.to_bits() >> 4).wrapping_add(self.tries)) / 2.0 + 0.5;
        let between = |[least, most]: [f32; 2], share: f32| least + (most - least) * share;
        let patience = between(PATIENCE, draw.x) * back_off(self.tries.saturating_sub(2));
        let patience = patience + WITH_TIDE * f32::from(me.tide.is_some_and(Tide::flows));
        (self.locked_for > patience).then(|| {
            (self.locked_for, self.knot, self.tries) = (0.0, me.position(), self.tries + 1);
            let metres = between(BACK_OFF, draw.y) * size;
            let has_failed_twice = self.tries > 2;
            BackOff {
                other: other.body,
                metres,
                unwinds: has_failed_twice,
                leads: has_failed_twice,
            }
        })
    }
}

/// How many times as long a walker waits after so many failures. Where nothing helps, it should come to rest.
fn back_off(failures: u32) -> f32 {
    (1 << failures.min(16)) as f32
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::Crowd;

    /// The seconds at which one backs off from another that stays before it.
    fn back_offs(heading: Vec2, is_bogged: bool) -> Vec<f32> {
        let walker = Member { radius: 0.4, height: 1.8, role: Role::Walking, ..Member::default() };
        let mut crowd = Crowd::default();
        crowd.members.add(&Member { heading: Vec2::X, lot: 0.3, ..walker });
        crowd.members.add(&Member { feet: Vec3::X * 0.8, heading, is_bogged, ..walker });
        crowd.sort();
        let (mut near, mut gridlock) =
            (Neighbors::none(&crowd, &crowd.members[0]), Gridlock::default());
        near.find(0, false, 3.0);
        let ticks = (1..=3000).filter(|_| gridlock.judge(&near, 0.4, true).is_some());
        ticks.map(|tick| tick as f32 * TICK).collect()
    }

    #[test]
    fn one_who_is_locked_with_another_backs_off_soon_and_then_ever_more_seldom() {
        let times = back_offs(Vec2::NEG_X, true);
        assert!((2.5..4.7).contains(&times[0]) && times[2] < 11.0, "{times:?}");
        assert!(times.iter().filter(|seconds| **seconds > 100.0).count() <= 2, "{times:?}");
    }

    #[test]
    fn one_who_goes_to_and_fro_is_bogged_and_one_who_gets_on_is_not() {
        let is_bogged = |place_at: fn(f32) -> f32| {
            let (crowd, mut gridlock) = (Crowd::default(), Gridlock::default());
            (0..100).any(|tick| {
                let feet = Vec3::X * place_at(tick as f32 * TICK);
                let me = Member { feet, velocity: Vec2::X, top_speed: 3.0, ..Member::default() };
                gridlock.judge(&Neighbors::none(&crowd, &me), 0.4, true);
                gridlock.is_bogged(me.position(), 0.4)
            })
        };
        assert!(is_bogged(|seconds| 3.0 * (seconds % 1.0 - 0.5).abs()));
        assert!(!is_bogged(|seconds| seconds));
    }

    #[test]
    fn only_one_who_touches_another_unwinds_along_with_it() {
        let unwinds = |metres: f32, is_unwinding: bool| {
            let walker = Member { radius: 0.4, height: 1.8, ..Member::default() };
            let mut crowd = Crowd::default();
            crowd.members.add(&walker);
            crowd.members.add(&Member { feet: Vec3::X * metres, is_unwinding, ..walker });
            crowd.sort();
            let mut near = Neighbors::none(&crowd, &crowd.members[0]);
            near.find(0, false, 3.0);
            BackOff::along_with(&near, 0.4).is_some()
        };
        assert!(unwinds(0.8, true) && !unwinds(1.2, true) && !unwinds(0.8, false));
    }

    /// Which of a file of stalled walkers are frozen after 20 s, behind a `head` that stays as it is.
    fn frozen_behind(head: Member) -> Vec<bool> {
        let place = |nth: usize, body: Member| Member {
            feet: Vec3::X * 0.8 * nth as f32,
            radius: 0.4,
            height: 1.8,
            ..body
        };
        let stalled = Member { role: Role::Walking, is_stalled: true, ..Member::default() };
        let mut file =
            Vec::from_iter((0..60).map(|nth| (place(nth, stalled), Gridlock::default())));
        for _ in 0..200 {
            let mut crowd = Crowd::default();
            file.iter().for_each(|(body, _)| _ = crowd.members.add(body));
            crowd.members.add(&place(60, head));
            crowd.sort();
            for (own, (body, gridlock)) in file.iter_mut().enumerate() {
                let mut near = Neighbors::none(&crowd, &crowd.members[own]);
                near.find(own as u32, false, 3.0);
                gridlock.judge(&near, 0.45, true);
                body.without_news = gridlock.without_news;
            }
        }
        file.iter().map(|(body, _)| body.is_frozen()).collect()
    }

    #[test]
    fn a_file_is_frozen_only_if_nobody_in_it_gets_on_or_has_cause_to_wait() {
        let idle = Member { role: Role::Standing, ..Member::default() };
        for head in [idle, Member::default()] {
            assert_eq!(frozen_behind(head), [true; 60]);
        }
        for head in [Member { role: Role::Walking, ..idle }, Member { is_queued: true, ..idle }] {
            assert_eq!(frozen_behind(head), [false; 60]);
        }
    }

    #[test]
    fn the_head_of_a_jam_backs_off_in_the_end_however_many_are_around_it() {
        let first_back_off = |is_wedged: bool| {
            let walker =
                Member { radius: 0.4, height: 1.8, role: Role::Walking, ..Member::default() };
            let mut crowd = Crowd::default();
            crowd.members.add(&Member { heading: Vec2::X, lot: 0.3, is_wedged, ..walker });
            for nth in 0..6 {
                let feet = glam::Quat::from_rotation_y(nth as f32) * Vec3::X * 0.8;
                crowd.members.add(&Member { feet, heading: -Vec2::X, is_bogged: true, ..walker });
            }
            crowd.sort();
            let (mut near, mut gridlock) =
                (Neighbors::none(&crowd, &crowd.members[0]), Gridlock::default());
            near.find(0, false, 3.0);
            (1..200).find(|_| gridlock.judge(&near, 0.4, true).is_some())
        };
        assert!(first_back_off(true).is_some_and(|tick| (40..62).contains(&tick)));
        assert_eq!(first_back_off(false), None);
    }

    #[test]
    fn a_queue_is_no_gridlock_and_nor_is_a_stream_that_passes() {
        assert_eq!((back_offs(Vec2::X, true), back_offs(Vec2::NEG_X, false)), (vec![], vec![]));
    }
}
