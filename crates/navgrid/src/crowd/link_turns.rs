//! A link's lane is used in one direction at a time, in batches, and a walker waits for its landing to clear.

use glam::{Vec3, Vec3Swizzles};

use super::{
    give_way::BATCH,
    member::{Member, Role},
    neighbors::Crowd,
};
use crate::graph::links::LinkId;

/// Radii from a link's mouth at which a walker waits for its turn.
pub const WAITING_RADII: f32 = 5.0;

/// A member that is on a link, or about to take it.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub link: LinkId,
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
    pub member: u32,
    pub urgency: f32,
    pub is_on: bool,
    /// Whether the game or gravity carries it over, at a pace that nobody can follow or halt.
    pub is_carried: bool,
    /// Whether the link is one of several with no room to wait between them. Those are claimed
    /// together, in all their lanes, or two sides would meet half way.
    pub is_chained: bool,
    /// Whether it is on this link, or on its way through the chain.
    pub is_under_way: bool,
}

impl Claim {
    /// Whether it shares its way, in either direction, with one between these ends.
    pub fn is_in_lane(&self, [from, to]: [Vec3; 2]) -> bool {
        let aside = (to - from).xz().perp().normalize_or_zero();
        [self.from, self.to]
            .iter()
            .any(|end| (*end - from).xz().dot(aside).abs() <= (1.5 * self.radius).max(0.1))
    }
}

pub enum Turn<'c> {
    Mine,
    /// Its side has the link, but this body is at the far end or too near the mouth.
    Next(&'c Member),
    /// The other side has the link.
    Theirs(&'c Member),
}

fn overlaps(me: &Member, feet: Vec3, other: &Member) -> bool {
    other.position().distance(feet.xz()) < me.least_distance(other) && is_level(me, feet, other)
}

fn is_level(me: &Member, feet: Vec3, other: &Member) -> bool {
    let above = other.feet.y - feet.y;
    above < me.height && -above < other.height
}

impl Crowd {
    pub(super) fn claims_on(&self, link: LinkId) -> &[Claim] {
        let first = self.claims.partition_point(|claim| claim.link < link);
        &self.claims
            [first..first + self.claims[first..].partition_point(|claim| claim.link == link)]
    }

    /// The nearest body that `counts`, of those within `reach` of `me` if that stood at `feet`.
    fn nearest_that(
        &self,
        me: &Member,
        feet: Vec3,
        reach: f32,
        counts: impl Fn(&Member, f32) -> bool,
    ) -> Option<&Member> {
        let mut nearest: Option<(f32, u32)> = None;
        self.visit_near(feet, me.height, reach, |index, other, distance| {
            if counts(other, distance) && nearest.is_none_or(|known| distance < known.0) {
                nearest = Some((distance, index));
            }
        });
        nearest.map(|(_, index)| &self.members[index as usize])
    }

    /// The body nearest to a place, of those that `me` would overlap there.
    fn occupant(&self, me: &Member, feet: Vec3) -> Option<&Member> {
        self.nearest_that(me, feet, 1.1 * me.radius, |other, _| {
            other.role != Role::Landing && !std::ptr::eq(other, me) && overlaps(me, feet, other)
        })
    }

    /// A body that `me` would land on, and that is not walking off.
    pub(super) fn standing_at(&self, me: &Member, feet: Vec3) -> Option<&Member> {
        self.occupant(me, feet).filter(|other| other.velocity.length() <= 0.25 * other.top_speed)
    }

    pub(crate) fn turn_of(&self, own: &Claim) -> Turn<'_> {
        let (me, claims) = (&self.members[own.member as usize], self.claims_on(own.link));
        let claims = claims.iter().filter(|claim| {
            own.is_chained || claim.is_chained || claim.is_in_lane([own.from, own.to])
        });
        let body = |claim: &Claim| &self.members[claim.member as usize];
        let is_with_me =
            |claim: &&Claim| claim.from.distance(own.from) <= claim.from.distance(own.to);
        let (ours, theirs) =
            (claims.clone().filter(is_with_me), claims.filter(|claim| !is_with_me(claim)));
        let by_urgency = |a: &&Claim, b: &&Claim| a.urgency.total_cmp(&b.urgency);
        if let Some(coming) = theirs
            .clone()
            .filter(|claim| claim.is_on || claim.is_under_way && !own.is_under_way)
            .max_by(by_urgency)
        {
            return Turn::Theirs(body(coming));
        }
        let waiting = ours
            .clone()
            .filter(|claim| !claim.is_under_way)
            .map(|claim| claim.urgency)
            .fold(own.urgency, f32::max);
        let under_way = if ours.clone().any(|claim| claim.is_under_way) { BATCH } else { 0.0 };
        let is_before_us = |claim: &&Claim| {
            let ours = waiting + under_way;
            claim.urgency > ours
                || claim.urgency == ours && claim.from.to_array() > own.from.to_array()
        };
        if let Some(first) = theirs
            .filter(|claim| claim.is_under_way == own.is_under_way)
            .max_by(by_urgency)
            .filter(is_before_us)
        {
            return Turn::Theirs(body(first));
        }
        let is_in_the_way = |claim: &&Claim| {
            claim.is_on
                && claim.is_in_lane([own.from, own.to])
                && (claim.is_carried || overlaps(me, own.from, body(claim)))
        };
        // One who cannot halt on the way waits even for one who walks off.
        let at_far_end = || match own.is_carried {
            true => self.occupant(me, own.to).or_else(|| self.landing_first(own)),
            false => self.standing_at(me, own.to),
        };
        ours.filter(is_in_the_way)
            .max_by(by_urgency)
            .map(body)
            .or_else(at_far_end)
            .map_or(Turn::Mine, Turn::Next)
    }

    /// One who leaps, or is about to, to where a body would land, and who goes before it.
    fn landing_first(&self, own: &Claim) -> Option<&Member> {
        let (me, mut first) = (&self.members[own.member as usize], None::<&Member>);
        let order = |body: &Member| (body.lot, body.feet.to_array());
        self.visit_near(own.to, me.height, 1.1 * me.radius, |index, landing, _| {
            if landing.role != Role::Landing || !overlaps(me, own.to, landing) {
                return;
            }
            // A landing joins the crowd right after its owner, who is fixed while on the link.
            let other = &self.members[index as usize - 1];
            let is_ready = other.goes_freely()
                && other.reach < other.radius / 2.0
                && !overlaps(other, landing.feet, me);
            let goes_first = other.is_fixed() || is_ready && order(other) > order(me);
            if goes_first && first.is_none_or(|known| order(other) > order(known)) {
                first = Some(other);
            }
        });
        first
    }

    /// Whom on its link a body would run into by moving to `feet`.
    pub(crate) fn leader_on_link(&self, own: &Claim, feet: Vec3) -> Option<&Member> {
        let on_link = self.claims_on(own.link).iter().filter(|claim| claim.is_on);
        on_link
            .map(|claim| &self.members[claim.member as usize])
            .find(|other| self.is_ahead(own, feet, other))
    }

    /// Whom at the link's end it would run into.
    pub(crate) fn on_landing(&self, own: &Claim, feet: Vec3) -> Option<&Member> {
        let me = &self.members[own.member as usize];
        self.occupant(me, own.to).filter(|other| self.is_ahead(own, feet, other))
    }

    /// Who might step under or over `me` in the `seconds` in which that climbs to `feet`. Until they are
    /// level, neither minds the other.
    pub(crate) fn passing_under(&self, me: &Member, feet: Vec3, seconds: f32) -> Option<&Member> {
        let reach = 1.1 * me.radius + self.top_speed * seconds;
        self.nearest_that(me, feet, reach, |other, distance| {
            let stride = (2.0 * other.velocity.length()).min(other.top_speed) * seconds;
            !other.is_fixed()
                && !is_level(me, me.feet, other)
                && stride > 0.0
                && distance < me.least_distance(other) + stride
        })
    }

    fn is_ahead(&self, own: &Claim, feet: Vec3, other: &Member) -> bool {
        let me = &self.members[own.member as usize];
        overlaps(me, feet, other) && other.feet.distance(own.to) < me.feet.distance(own.to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each of two may take off, from either side of their landings, which are `apart`.
    fn may_leap(apart: f32, is_first_on: bool) -> [bool; 2] {
        let mut crowd = Crowd::default();
        for (nth, side) in [(0, -1.0), (1, 1.0)] {
            let (from, to) = (Vec3::X * side * 3.0, Vec3::X * side * apart / 2.0);
            let body = Member { radius: 0.4, height: 1.8, ..Member::default() };
            let is_on = is_first_on && nth == 0;
            let role = if is_on { Role::Fixed } else { Role::Walking };
            crowd.members.add(&Member { feet: from, role, ..body });
            crowd.members.add(&Member { feet: to, role: Role::Landing, ..body });
            crowd.claims.push(Claim {
                link: LinkId(nth.into()),
                from,
                to,
                radius: 0.4,
                member: 2 * nth,
                urgency: 0.0,
                is_on,
                is_carried: true,
                is_chained: false,
                is_under_way: is_on,
            });
        }
        crowd.sort();
        [0, 1].map(|nth| matches!(crowd.turn_of(&crowd.claims[nth]), Turn::Mine))
    }

    #[test]
    fn of_two_who_would_leap_to_one_place_only_one_does() {
        assert_eq!(may_leap(0.3, false), [false, true]);
        assert!(!may_leap(0.3, true)[1], "the other is in the air");
        assert_eq!(may_leap(1.0, false), [true, true]);
    }
}
