//! Picks a heading that will keep clear of others, by scoring a fan of them.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{
    member::{Member, NEAR_CORNER, Role},
    neighbors::{MOST_NEIGHBORS, Neighbor, Neighbors},
};
use crate::{agent::steering::Wish, trig::larger};

/// Seconds ahead within which collisions are foreseen.
pub const HORIZON: f32 = 1.0;
/// The share of the comfortable distance by which a walker likes to miss others.
const BERTH: f32 = 1.1;
/// The same where there is room to spare, and what it then costs to walk right into another walker.
const WIDE_BERTH: f32 = 1.25;
const NEEDLESSLY: f32 = 2.0;
/// What it costs to turn square to the way, against one for walking right into someone.
const DETOUR: f32 = 1.65;
/// What it costs to turn square to the present heading.
const FICKLENESS: f32 = 0.35;
/// Radii by which someone who comes the other way seems to be further left. So lanes form.
const KEEP_RIGHT: f32 = 0.35;
/// What it costs to walk right into each kind of body.
const IMMOVABLE: f32 = 3.0;
const GATHERING: f32 = 1.0;
const CROSSING: f32 = 0.8;
const STANDING: f32 = 0.6;
const IN_MY_STREAM: f32 = 0.3;
const IN_MY_QUEUE: f32 = 0.1;
/// The share by which one who goes my way is expected to keep to what it does, and not to what it wishes.
const DOUBT: f32 = 0.2;
/// The share by which one who crosses my way is expected to do what it wishes.
const RESOLVE: f32 = 0.4;
/// The share of its cost that a collision loses by being at the horizon.
const FADING: f32 = 0.68;
/// What word of an oncoming stream, or of a queue, loses with each body that passes it on.
const HEARSAY: f32 = 0.08;
/// In radii: how far ahead the front of a stream looks out for another, and how far round that place.
const OUTLOOK: f32 = 22.0;
const OUTLOOK_WIDTH: f32 = 8.0;
/// With so many close by who go its way, a walker is in a stream.
const STREAM: f32 = 3.0;
/// What it gains to turn square to the right, just before an oncoming stream.
const LANE_PULL: f32 = 0.95;
/// The most headings that are tried against the walls.
const MOST_TRIES: usize = 3;

const FAN: usize = 16;
/// The sines of the headings, from the way itself. Small turns are the most common.
const SINES: [f32; FAN] = [
    0.0, 0.07, -0.07, 0.16, -0.16, 0.28, -0.28, 0.43, -0.43, 0.6, -0.6, 0.78, -0.78, 0.94, -0.94,
    1.0,
];

/// Someone to keep clear of, where the walker is at the origin and its way is the x axis.
struct Threat {
    position: Vec2,
    velocity: Vec2,
    berth: f32,
    weight: f32,
}

impl Threat {
    #[inline(always)]
    fn of(me: &Member, wish: &Wish, other: &Neighbor, has_room: bool) -> Option<Self> {
        let (body, ahead) = (other.body, other.toward.dot(wish.heading));
        if ahead < -0.2 {
            return None;
        }
        let goes_my_way = (body.role == Role::Walking)
            & ((body.heading.dot(wish.heading) > 0.3) | (body.course.dot(me.course) > 0.7));
        let wished = body.heading * body.pace;
        let (velocity, weight) = match body.role {
            Role::Walking if goes_my_way && me.gathers_with(body) => (body.velocity, GATHERING),
            // One who goes my way and is held up is followed, and not gone round.
            Role::Walking if goes_my_way => (
                wished.lerp(body.velocity, DOUBT),
                if me.keeps_in_line { IN_MY_QUEUE } else { IN_MY_STREAM },
            ),
            _ if me.cannot_shift(body) => (body.velocity, IMMOVABLE),
            Role::Walking => (body.velocity.lerp(wished, RESOLVE), CROSSING),
            _ => (body.velocity, STANDING),
        };
        let is_beside = !has_room && goes_my_way & (ahead < 0.3);
        if is_beside || me.rank.mass == f32::MAX && !me.cannot_shift(body) {
            return None;
        }
        let local =
            |vector: Vec2| Vec2::new(wish.heading.dot(vector), wish.heading.perp_dot(vector));
        let (berth, weight) = match has_room && body.role == Role::Walking {
            true => (WIDE_BERTH, weight.max(NEEDLESSLY)),
            false => (BERTH, weight),
        };
        let (berth, mut position) =
            (berth * me.comfortable_distance(body), local(other.toward * other.distance));
        position.y -= KEEP_RIGHT * me.radius * f32::from(body.heading.dot(wish.heading) < -0.3);
        let weight =
            if !body.is_fixed() && body.rank.mass < me.rank.mass { weight / 3.0 } else { weight };
        Some(Self { position, velocity: local(velocity), berth, weight })
    }

    /// How bad a velocity is, by how near and how soon the closest approach is.
    #[inline(always)]
    fn danger(&self, x: f32, y: f32, horizon: f32) -> f32 {
        let (closing_x, closing_y) = (x - self.velocity.x, y - self.velocity.y);
        let toward = self.position.x * closing_x + self.position.y * closing_y;
        let when = toward / (closing_x * closing_x + closing_y * closing_y + 1e-6);
        let when = if when > horizon { horizon } else { when };
        let when = if when > 0.0 { when } else { 0.0 };
        let (miss_x, miss_y) =
            (self.position.x - closing_x * when, self.position.y - closing_y * when);
        let depth = 1.0 - (miss_x * miss_x + miss_y * miss_y) * (1.0 / (self.berth * self.berth));
        let depth = if depth > 0.0 { depth } else { 0.0 };
        self.weight * depth * (1.0 - when * (FADING / HORIZON))
    }
}

/// From 0 to 1: how near a walker is to a stream that comes the other way. Word of it passes back
/// through its own stream, so that those behind make for their side before they meet anyone.
#[inline]
pub fn keep_right(near: &Neighbors) -> f32 {
    let me = near.me;
    let (mut met, mut heard, mut fellows, mut is_led) = (0.0_f32, 0.0_f32, 0.0_f32, false);
    // With no branch, since none of these could be predicted.
    for other in near.all() {
        let (ahead, walks, opposes) = (
            other.toward.dot(me.heading),
            other.body.role == Role::Walking,
            me.opposes(other.body),
        );
        met += f32::from(walks & opposes & (ahead > 0.5));
        let is_heard = walks & !opposes & (ahead > -0.2) & (other.gap < 3.0 * me.radius);
        heard = larger(other.body.keep_right * f32::from(is_heard), heard);
        let is_fellow =
            walks & (other.body.heading.dot(me.heading) > 0.8) & (other.gap < 3.0 * me.radius);
        (fellows, is_led) = (fellows + f32::from(is_fellow), is_led | is_fellow & (ahead > 0.8));
    }
    if fellows >= STREAM && !is_led {
        met = met.max(oncoming(near));
    }
    // One who comes alone is simply gone round.
    ((met - 1.0) / 2.0).min(1.0).max(heard - HEARSAY).max(0.0)
}

/// How many come the other way, well before a walker. Two streams need that long to narrow.
fn oncoming(near: &Neighbors) -> f32 {
    let (me, mut count) = (near.me, 0.0);
    let ahead = me.heading * (OUTLOOK * me.radius).min(me.reach);
    let place = me.feet + Vec3::new(ahead.x, 0.0, ahead.y);
    near.crowd.visit_near(place, me.height, OUTLOOK_WIDTH * me.radius, |_, body, _| {
        let comes = body.role == Role::Walking && body.heading.dot(me.heading) < -0.8;
        count += f32::from(comes && !me.shares_goal_with(body));
    });
    count
}

/// What a walker hears of a queue from those beside and before it.
#[inline]
pub fn queueing(near: &Neighbors) -> f32 {
    let me = near.me;
    let before = near.within(2.0 * me.radius).filter(|other| other.toward.dot(me.heading) > -0.2);
    (before.map(|other| other.body.queueing).fold(0.0, f32::max) - HEARSAY).max(0.0)
}

/// A heading to take in place of the wish's, if that runs into someone.
///
/// `horizon` is the seconds for which the walker goes on at all. One who `has_room` keeps well clear of
/// other walkers. `is_open` says whether a heading is clear of walls.
#[inline]
pub fn swerve(
    near: &Neighbors,
    wish: &Wish,
    keep_right: f32,
    horizon: f32,
    has_room: bool,
    is_open: impl Fn(Vec2) -> bool,
) -> Option<Vec2> {
    let mut threats = SmallVec::<[Threat; MOST_NEIGHBORS]>::new();
    let mut straight_on = 0.0;
    for other in near.all() {
        if let Some(threat) = Threat::of(near.me, wish, other, has_room) {
            straight_on += threat.danger(wish.speed, 0.0, horizon);
            threats.push(threat);
        }
    }
    let bias = if wish.reach > NEAR_CORNER { keep_right * LANE_PULL } else { 0.0 };
    if bias == 0.0 && straight_on == 0.0 {
        return None;
    }
    let cosines = SINES.map(|sine| (1.0 - sine * sine).sqrt());
    let going = near.me.velocity.normalize_or(wish.heading);
    let (along, across) = (wish.heading.dot(going), wish.heading.perp_dot(going));
    let mut costs: [f32; FAN] = std::array::from_fn(|turn| {
        DETOUR * (1.0 - cosines[turn]) - bias * SINES[turn]
            + FICKLENESS * (1.0 - along * cosines[turn] - across * SINES[turn])
    });
    for threat in &threats {
        for turn in 0..FAN {
            costs[turn] +=
                threat.danger(wish.speed * cosines[turn], wish.speed * SINES[turn], horizon);
        }
    }
    for _ in 0..MOST_TRIES {
        let best = cheapest(&costs);
        let heading = wish.heading.rotate(Vec2::new(cosines[best], SINES[best]));
        if best == 0 || is_open(heading) {
            return (best != 0).then_some(heading);
        }
        // A wall that stops one turn stops the sharper ones on its side.
        for turn in (best..FAN).filter(|turn| SINES[*turn] * SINES[best] > 0.0) {
            costs[turn] = f32::INFINITY;
        }
    }
    None
}

/// The first of the least. By halves and with no branch, since which it is cannot be predicted.
#[inline(always)]
fn cheapest(costs: &[f32; FAN]) -> usize {
    let mut least = *costs;
    for half in [8, 4, 2, 1] {
        for turn in 0..half {
            least[turn] =
                if least[turn + half] < least[turn] { least[turn + half] } else { least[turn] };
        }
    }
    let ties = (0..FAN).fold(0, |ties, turn| ties | u32::from(costs[turn] == least[0]) << turn);
    ties.trailing_zeros() as usize % FAN
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Crowd;

    fn heading_past(place: Vec3, velocity: Vec3, is_open: fn(Vec2) -> bool) -> Option<Vec2> {
        let mut crowd = Crowd::default();
        crowd.add_bystander(Vec3::ZERO, Vec3::X * 3.0, 0.4, 1.8);
        crowd.add_bystander(place, velocity, 0.4, 1.8);
        crowd.sort();
        let mut near = Neighbors::none(&crowd, &crowd.members[0]);
        near.find(0, false, 4.0);
        swerve(
            &near,
            &Wish { heading: Vec2::X, speed: 3.0, reach: 9.0 },
            0.0,
            HORIZON,
            false,
            is_open,
        )
    }

    #[test]
    fn the_cheapest_turn_is_the_first_of_the_least() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let costs: [f32; FAN] = std::array::from_fn(|_| f32::from(random.i8(-9..9)));
            let first = (0..FAN).min_by(|a, b| costs[*a].total_cmp(&costs[*b]));
            assert_eq!(Some(cheapest(&costs)), first, "{costs:?}");
        }
    }

    #[test]
    fn a_walker_keeps_right_unless_a_wall_is_there_and_ignores_those_who_will_miss_it() {
        let (ahead, oncoming) = (Vec3::X * 3.0, Vec3::X * -3.0);
        assert!(heading_past(ahead, oncoming, |_| true).unwrap().y > 0.2);
        assert!(heading_past(ahead, oncoming, |heading| heading.y < 0.0).unwrap().y < -0.2);
        assert_eq!(heading_past(ahead, -oncoming, |_| true), None);
        assert_eq!(heading_past(ahead + Vec3::Z * 1.5, oncoming, |_| true), None);
    }
}
