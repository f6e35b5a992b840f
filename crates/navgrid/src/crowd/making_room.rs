//! What a body that stands does for others of its own accord.

use glam::{Vec2, Vec3Swizzles};

use super::{
    member::{Role, STILL},
    neighbors::{Neighbors, scatter},
};

/// So many bodies within half a radius were put there, and would take long to push one another apart.
const HEAP: usize = 8;
/// The radius that a heap spreads to, in radii for each root of its number. It leaves some slack.
const SPREAD: f32 = 1.25;

/// The way out of the lanes of those who come, no longer than one.
pub fn sidestep(near: &Neighbors) -> Vec2 {
    let me = near.me;
    let steps = near.all().iter().filter_map(|other| {
        let (body, radius) = (other.body, me.comfortable_distance(other.body));
        let is_coming =
            body.pace > STILL && body.heading.dot(other.toward) < -0.3 && body.reach > other.gap;
        if !is_coming
            || body.role == Role::Meek
            || me.shares_goal_with(body)
            || me.is_queued && me.goes_with(body)
            || !me.yields_to(body)
        {
            return None;
        }
        let aside = -body.heading.perp_dot(other.toward) * other.distance;
        let side = if aside > 0.0 { 1.0 } else { -1.0 };
        Some(body.heading.perp() * side * (2.0 * (1.0 - aside.abs() / radius)).clamp(0.0, 0.7))
    });
    steps.sum::<Vec2>().clamp_length_max(1.0)
}

/// For one who is in range: the way further in, if others with its goal come up behind it.
pub fn move_up(near: &Neighbors) -> Vec2 {
    let (me, Some(goal)) = (near.me, near.me.goal) else { return Vec2::ZERO };
    let inward = (goal.xz() - me.position()).normalize_or_zero();
    let mut behind = near
        .all()
        .iter()
        .take_while(|other| other.gap < 1.5 * me.radius)
        .filter(|other| other.toward.dot(inward) < -0.3);
    let is_followed = behind.any(|other| {
        other.body.shares_goal_with(me)
            && (other.body.role == Role::Walking || other.body.velocity.dot(inward) > 0.5)
    });
    if is_followed && !me.keeps_place { inward } else { Vec2::ZERO }
}

/// A body's way out of a heap. All of a heap get to their places at once, so no two ways cross.
#[derive(Clone, Copy, Debug)]
pub struct Dispersal {
    pub velocity: Vec2,
    pub seconds: f32,
}

impl Dispersal {
    /// Whether a body is in a heap.
    #[inline]
    pub fn is_due(near: &Neighbors) -> bool {
        near.all().get(HEAP - 2).is_some_and(|other| other.distance < near.me.radius / 2.0)
    }

    /// `own` is the body's index in the crowd.
    pub fn begin(near: &Neighbors, own: u32, speed: f32) -> Option<Self> {
        let me = near.me;
        if !(Self::is_due(near) && speed > 0.0) {
            return None;
        }
        let radius = SPREAD * me.radius * (near.crowd.bins.count_at(me.position()) as f32).sqrt();
        let in_square = scatter(own);
        let in_disc = in_square.normalize_or_zero() * in_square.abs().max_element();
        Some(Self { velocity: in_disc * speed, seconds: radius / speed })
    }
}
