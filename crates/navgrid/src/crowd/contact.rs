//! Keeps bodies apart at close quarters.
//!
//! A body first makes way for those that it yields to. Then its move is cut to its own share of
//! each gap. Both of a pair work the shares out from the same figures, so no gap ever closes, and
//! the order in which bodies move does not matter.

use std::hint::select_unpredictable;

use glam::Vec2;

use super::{
    member::{Member, Role, STILL},
    neighbors::{Neighbor, Neighbors},
};
use crate::trig::larger;

/// Seconds ahead within which a body makes way.
pub const COURTESY: f32 = 0.3;
/// Seconds in which bodies that overlap draw apart.
const PARTING: f32 = 0.08;
/// The share of their distance by which bodies at rest may be too near, so that they do rest.
const TOLERANCE: f32 = 0.03;
/// Bodies nearer than this share of their least distance were put there, and may slide any way.
const HEAPED: f32 = 0.8;
/// The share of the comfortable distance within which one body is in line behind another.
const QUEUE_WIDTH: f32 = 0.78;
/// Courses with a greater dot product than this are one queue.
const SAME_QUEUE: f32 = 0.75;
/// Seconds in which a body closes up to the one before it.
const HEADWAY: f32 = 0.05;
/// The share by which the one before it is expected to do what it means to.
const TRUST: f32 = 0.35;
/// The share of the comfortable distance that those who go one way keep.
const CLOSE_ORDER: f32 = 0.95;
/// Radii by which a walker steps back from one that is pinned.
const STEP_BACK: f32 = 0.7;
/// The gap, in radii, within which two bodies may jam each other.
pub const TOUCHING: f32 = 0.3;
/// One is abreast if the cosine from the course to it is nearer to zero than this.
const ABREAST: f32 = 0.8;
/// Metres that rounding may add to a move.
const SLACK: f32 = 1e-4;
/// Frame after frame that would add up. Bodies closer than this share of their least distance get none.
const SUNK: f32 = 0.985;
/// So no press brings bodies closer than this share. Those who are were put there.
const PUT_THERE: f32 = 0.98;
const SWEEPS: usize = 3;

/// The least change that keeps a relative velocity from meeting a disc within `seconds`. This is
/// the truncated velocity obstacle of ORCA, taken as it is and not as a half-plane.
#[inline]
fn evasion(other: &Neighbor, radius: f32, closing: Vec2, seconds: f32) -> Vec2 {
    let (toward, distance) = (other.toward, other.distance);
    let from_tip = closing - toward * (distance / seconds);
    let along = from_tip.dot(toward) * distance;
    if along < 0.0 && along * along > radius * radius * from_tip.length_squared() {
        let length = from_tip.length();
        return from_tip * ((radius / seconds - length).max(0.0) / length.max(1e-6));
    }
    let (sine, side) =
        (radius / distance, if toward.perp_dot(closing) >= 0.0 { 1.0 } else { -1.0 });
    let leg = toward.rotate(Vec2::new((1.0 - sine * sine).max(0.0).sqrt(), sine * side));
    let outward = leg.perp() * side;
    outward * (-closing.dot(outward)).max(0.0)
}

/// The velocity to expect of another: what it insists on if that is towards me, else what it has.
#[inline]
fn expected_velocity(other: &Neighbor, radius: f32) -> Vec2 {
    let body = other.body;
    let away = body.push.dot(other.toward);
    let is_coming = (away < body.velocity.dot(other.toward)) & (away < 0.0);
    let velocity = *select_unpredictable(is_coming, &body.push, &body.velocity);
    let stops_short =
        body.reach < other.distance - radius && body.pace > 0.0 && velocity.dot(other.toward) < 0.0;
    if stops_short { Vec2::ZERO } else { velocity }
}

/// Slows `wanted` to the pace of those that the body queues behind, or it would skate round them.
#[inline]
pub fn follow_queue(near: &Neighbors, wanted: Vec2, seconds: f32) -> Vec2 {
    let (me, headway) = (near.me, HEADWAY.max(2.0 * seconds));
    // A little over the speed, with no root to wait for.
    let reach = 1.01 * wanted.abs().element_sum() * headway;
    let may_slow = |other: &Neighbor| {
        (other.distance - me.comfortable_distance(other.body) < reach) | other.body.is_retreating
    };
    match me.bottleneck.is_some() || near.has(may_slow) {
        true => slow_for_queue(near, wanted, headway, seconds),
        false => wanted,
    }
}

fn slow_for_queue(near: &Neighbors, wanted: Vec2, headway: f32, seconds: f32) -> Vec2 {
    let (me, (heading, speed)) = (near.me, wanted.normalize_and_length());
    let limits = near.all().iter().filter_map(|other| {
        let (body, radius) = (other.body, me.comfortable_distance(other.body));
        let (ahead, aside) = (
            heading.dot(other.toward) * other.distance,
            heading.perp_dot(other.toward) * other.distance,
        );
        let is_in_line = (ahead > 0.0) & (aside.abs() < QUEUE_WIDTH * radius);
        let may_slow = (other.distance - radius < speed * headway) | body.is_retreating;
        if !(is_in_line & may_slow & (body.role == Role::Walking)) {
            return None;
        }
        let is_queued = me.keeps_in_line
            && !me.is_frozen()
            && !me.gathers_with(body)
            && me.course.dot(body.course) > SAME_QUEUE
            && me.yields_to(body);
        // One who backs out needs room to turn into its refuge.
        let is_driven =
            body.is_retreating && body.velocity.dot(heading) > STILL && !me.yields_to(body);
        (is_queued || is_driven).then(|| {
            let room = ahead - (radius * radius - aside * aside).sqrt();
            if is_driven {
                return (body.velocity.dot(heading) + (room - radius) / COURTESY).max(0.0);
            }
            body.velocity.lerp(body.push, TRUST).dot(heading).max(0.0) + room.max(0.0) / headway
        })
    });
    let merging = if me.bottleneck.is_some() { near.all() } else { &[] };
    let turns = merging.iter().filter_map(|other| me.merging_speed(other.body, seconds));
    let limit = turns.fold(limits.fold(speed, f32::min), f32::min);
    if limit < speed { heading * limit } else { wanted }
}

/// Two who go abreast into a narrowing are each held by the wall and by the other, though neither
/// walks into anyone. This is the other, for the one who has to drop back.
#[inline]
fn jammed_abreast<'n, 'c>(near: &'n Neighbors<'c>) -> Option<&'n Neighbor<'c>> {
    let me = near.me;
    if !(me.is_stalled && me.role == Role::Walking) || me.is_retreating {
        return None;
    }
    near.within(TOUCHING * me.radius).find(|other| {
        let body = other.body;
        let goes_first = if me.yields_to(body) { body.is_wedged } else { body.asks_room };
        goes_first && other.toward.dot(me.course).abs() < ABREAST
    })
}

/// Whether a walker's own way takes it out of a landing, which reaches `radius` from its centre.
fn is_leaving(me: &Member, landing: &Neighbor, radius: f32) -> bool {
    let is_heading_out = landing.toward.dot(me.heading) < 0.5 || landing.distance < me.radius;
    let stops_there = me.goal.is_some_and(|goal| goal.distance(landing.body.feet) < radius);
    me.pace > 0.0
        && match me.is_retreating {
            true => is_heading_out || landing.distance < radius,
            false => is_heading_out && !stops_there,
        }
}

/// The velocity nearest to `wanted` that makes way, and the highest of those who force it to move.
/// `walls` are the least and the greatest velocity that the walls leave.
#[inline]
pub fn make_way<'c>(
    near: &Neighbors<'c>,
    wanted: Vec2,
    walls: [Vec2; 2],
    seconds: f32,
) -> (Vec2, Option<&'c Member>) {
    let (me, jammed) = (near.me, jammed_abreast(near));
    let backwards =
        |other: &Neighbor| (-me.course - other.toward).normalize_or_zero() * me.pace / 2.0;
    let (mut velocity, mut forced_by) =
        (jammed.map_or(wanted, backwards), jammed.map(|other| other.body));
    for _ in 0..SWEEPS {
        let before = velocity;
        for other in near.all().iter().rev() {
            let radius = me.comfortable_distance(other.body);
            let theirs = expected_velocity(other, radius);
            let closing = velocity - theirs;
            let within_courtesy = larger(closing.dot(other.toward), 0.0) * COURTESY.max(seconds);
            if other.distance - radius - STEP_BACK * me.radius * f32::from(other.body.asks_room)
                > within_courtesy
            {
                continue;
            }
            let (yields, is_walking) = (me.yields_to(other.body), me.role == Role::Walking);
            let is_courtesy = !yields && is_walking && other.body.asks_room;
            let radius = match other.body.role {
                _ if is_courtesy => radius + STEP_BACK * me.radius,
                // In a jam all keep their distance, or there would be no room to undo it.
                Role::Walking
                    if is_walking
                        && !(me.is_solid || other.body.is_stalled || other.body.is_making_room)
                        && !me.opposes(other.body)
                        && other.toward.dot(me.heading) > 0.0 =>
                {
                    radius * CLOSE_ORDER
                }
                _ => radius,
            };
            let room = other.distance - radius;
            let is_leaving = other.body.role == Role::Landing && is_leaving(me, other, radius);
            if room > within_courtesy || is_leaving || !(yields || is_courtesy) {
                continue;
            }
            let overlap = (-room - TOLERANCE * radius).max(0.0);
            let change = match room > 0.0 {
                true => evasion(other, radius, closing, COURTESY.max(seconds)),
                false => {
                    let parting = if overlap > 0.0 {
                        (overlap + TOLERANCE * radius / 2.0) / PARTING.max(2.0 * seconds)
                    } else {
                        0.0
                    };
                    -other.toward * (closing.dot(other.toward) + parting).max(0.0)
                }
            };
            if change != Vec2::ZERO {
                velocity = (velocity + change).clamp(walls[0], walls[1]);
            }
            let is_forced =
                change != Vec2::ZERO && (theirs.dot(other.toward) < -STILL || overlap > 0.0);
            if is_forced
                && yields
                && forced_by.is_none_or(|known| {
                    other.body.is_fixed() || known.rank < other.body.rank && !known.is_fixed()
                })
            {
                forced_by = Some(other.body);
            }
        }
        if velocity.distance_squared(before) < 1e-4 {
            break;
        }
    }
    (velocity, forced_by)
}

/// The seconds for which a body can keep to `velocity` before a neighbour could touch it.
#[inline]
pub fn seconds_clear(near: &Neighbors, velocity: Vec2) -> f32 {
    let me = near.me;
    let most_closing = near.all().iter().map(|other| {
        let (body, toward) = (other.body, other.toward);
        // One who draws away may stop at once, so that is not counted on.
        let mine = larger(larger(velocity.dot(toward), me.velocity.dot(toward)), 0.0);
        let theirs = larger(larger(-body.velocity.dot(toward), -body.push.dot(toward)), 0.0);
        let room = other.distance - me.comfortable_distance(body);
        (mine + theirs + larger(body.agility, STILL)) / larger(room, 1e-6)
    });
    1.0 / most_closing.fold(0.0, |most, closing| larger(closing, most))
}

#[inline]
pub fn is_heaped(me: &Member, other: &Neighbor) -> bool {
    other.distance < HEAPED * me.least_distance(other.body)
}

/// The metres that `me` may move towards another in this frame.
#[inline]
fn allowance(me: &Member, other: &Neighbor) -> f32 {
    /// The speed that even a body that stands is given room for.
    const BASE_SPEED: f32 = 0.3;
    let least = me.least_distance(other.body);
    if is_heaped(me, other) || other.body.role == Role::Landing {
        return f32::INFINITY;
    }
    if other.distance < SUNK * least {
        return leeway_when_sunk(me, other);
    }
    let mine = me.push.dot(other.toward).max(0.0) + BASE_SPEED;
    let theirs = (-other.body.push.dot(other.toward)).max(0.0) + BASE_SPEED;
    (other.distance - least).max(0.0) * mine / (mine + theirs)
}

/// Two who were put too near each other may be locked between the notches of two walls. Once neither gets
/// anywhere they may come nearer, but solid bodies that do not overlap never begin to.
#[cold]
fn leeway_when_sunk(me: &Member, other: &Neighbor) -> f32 {
    let is_locked = |body: &Member| body.is_bogged && body.is_stalled;
    let was_put_there = other.distance < PUT_THERE * me.least_distance(other.body);
    match was_put_there && is_locked(me) && is_locked(other.body) {
        false => -SLACK,
        true if (me.is_solid || other.body.is_solid) && other.gap >= 0.0 => {
            other.gap / 2.0 - 2.0 * SLACK
        }
        true => f32::INFINITY,
    }
}

/// Whether another is near enough for its allowance to cut a move of `metres`.
#[inline]
fn may_limit(other: &Neighbor, metres: f32) -> bool {
    other.gap < 12.0 * metres + 0.1 * other.distance
}

/// The greatest share of a move that keeps within every allowance.
#[inline]
pub fn allowed_share(near: &Neighbors, shift: Vec2) -> f32 {
    let length = shift.length();
    let within = near.all().iter().take_while(|other| may_limit(other, length));
    within.fold(1.0, |share: f32, other| {
        let (toward, allowed) = (shift.dot(other.toward), allowance(near.me, other));
        if toward > allowed + SLACK { share.min(allowed.max(0.0) / toward) } else { share }
    })
}

/// A move like `shift` that keeps within every allowance. It slides along those whom it meets.
#[inline(always)]
pub fn keep_apart(near: &Neighbors, shift: Vec2) -> Vec2 {
    let is_near = |other: &Neighbor| may_limit(other, 1.01 * shift.abs().element_sum());
    if near.all().iter().take(1).any(is_near) { slide_apart(near, shift) } else { shift }
}

fn slide_apart(near: &Neighbors, mut shift: Vec2) -> Vec2 {
    for _ in 0..SWEEPS {
        if allowed_share(near, shift) == 1.0 {
            return shift;
        }
        for other in near.all().iter().rev() {
            shift -= other.toward * (shift.dot(other.toward) - allowance(near.me, other)).max(0.0);
        }
    }
    shift * allowed_share(near, shift)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::Crowd;

    #[test]
    fn of_two_who_are_jammed_abreast_the_one_who_gives_way_drops_back() {
        let walker = Member {
            radius: 0.4,
            height: 1.8,
            pace: 3.0,
            heading: Vec2::X,
            course: Vec2::X,
            role: Role::Walking,
            is_stalled: true,
            ..Member::default()
        };
        let speed_beside = |feet: Vec3, is_wedged: bool| {
            let mut crowd = Crowd::default();
            crowd.members.add(&walker);
            crowd.members.add(&Member { feet, is_wedged, ..walker });
            crowd.sort();
            let mut near = Neighbors::none(&crowd, &crowd.members[0]);
            near.find(0, false, 2.0);
            make_way(&near, Vec2::X * 3.0, [Vec2::MIN, Vec2::MAX], 0.02).0.x
        };
        let abreast = Vec3::new(0.05, 0.0, 0.8);
        assert!(speed_beside(abreast, true) < -0.5 && speed_beside(abreast, false) > 2.5);
        assert!(speed_beside(abreast * 1.5, true) > 2.5, "there is room between them");
    }

    #[test]
    fn no_gap_closes_however_bodies_try_to_move() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut places: Vec<_> =
            (0..36).map(|at| Vec2::new((at % 6) as f32, (at / 6) as f32)).collect();
        for _ in 0..200 {
            let mut crowd = Crowd::default();
            for place in &places {
                let push = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 6.0;
                crowd.add_bystander(Vec3::new(place.x, 0.0, place.y), push, 0.4, 1.8);
            }
            crowd.sort();
            for (own, place) in places.iter_mut().enumerate() {
                let mut near = Neighbors::none(&crowd, &crowd.members[own]);
                near.find(own as u32, false, 2.0);
                *place += keep_apart(&near, (Vec2::splat(2.5) - *place) * random.f32() * 0.2);
            }
        }
        let pairs = (0..36).flat_map(|a| (0..a).map(move |b| (a, b)));
        let least = pairs.map(|(a, b)| places[a].distance(places[b])).fold(9.0, f32::min);
        assert!((0.72..0.74).contains(&least), "{least}");
    }

    #[test]
    fn tiny_moves_do_not_add_up_to_an_overlap() {
        let mut apart = 0.74;
        for _ in 0..2000 {
            let mut crowd = Crowd::default();
            for feet in [Vec3::ZERO, Vec3::X * apart] {
                crowd.add_bystander(feet, Vec3::ZERO, 0.4, 1.8);
            }
            crowd.sort();
            let mut near = Neighbors::none(&crowd, &crowd.members[0]);
            near.find(0, false, 2.0);
            apart -= keep_apart(&near, Vec2::new(9e-5, 0.02)).x;
        }
        assert!((0.72..0.736).contains(&apart), "{apart}");
    }

    #[test]
    fn an_evasion_just_misses() {
        let body = Member::default();
        let other = Neighbor { body: &body, toward: Vec2::X, distance: 1.0, gap: 0.2 };
        for closing in [Vec2::new(1.0, 0.1), Vec2::new(6.0, 1.0), Vec2::new(9.0, -2.0)] {
            let closing = closing + evasion(&other, 0.8, closing, 0.25);
            let nearest = (0..=250).map(|tick| (closing * tick as f32 / 1e3).distance(Vec2::X));
            assert!((nearest.fold(9.0, f32::min) - 0.8).abs() < 1e-3);
        }
        assert_eq!(evasion(&other, 0.8, Vec2::new(0.5, 3.0), 0.25), Vec2::ZERO);
    }
}
