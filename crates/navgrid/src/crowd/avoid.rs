//! Picks a velocity that keeps clear of the nearest bodies, by ORCA.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions};
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::neighbors::{Crowd, Member};

const MOST_NEIGHBORS: usize = 8;
/// Seconds ahead within which collisions are avoided.
pub const HORIZON: f32 = 0.8;
/// Seconds in which bodies that overlap draw apart.
const PARTING: f32 = 0.15;
/// Radians by which a walker bears right of someone in its way, so that two never mirror each other.
const KEEP_RIGHT: f32 = 0.3;

/// The nearest members to one, nearest first, each with the gap between the bodies.
pub struct Neighbors<'c> {
    crowd: &'c Crowd,
    own: u32,
    nearest: SmallVec<[(f32, u32); MOST_NEIGHBORS + 1]>,
}

impl<'c> Neighbors<'c> {
    pub fn of(crowd: &'c Crowd, own: u32) -> Option<Self> {
        let mut nearest: SmallVec<[(f32, u32); MOST_NEIGHBORS + 1]> = SmallVec::new();
        crowd.visit_near(own, |index, gap| {
            if nearest.len() < MOST_NEIGHBORS || gap < nearest[MOST_NEIGHBORS - 1].0 {
                nearest.insert(nearest.partition_point(|other| other.0 <= gap), (gap, index));
                nearest.truncate(MOST_NEIGHBORS);
            }
        });
        (!nearest.is_empty()).then_some(Self { crowd, own, nearest })
    }

    fn member(&self, index: u32) -> &'c Member {
        &self.crowd.members[index as usize]
    }

    pub fn least_gap(&self) -> f32 {
        self.nearest[0].0
    }

    /// Whether someone within `gap` has settled for the same goal, and nearer to it.
    pub fn has_one_settled_before(&self, goal: Vec3, gap: f32) -> bool {
        let me = self.member(self.own);
        self.nearest.iter().take_while(|entry| entry.0 <= gap).any(|&(_, index)| {
            let other = self.member(index);
            other.has_settled
                && me.shares_goal_with(other)
                && other.feet.distance_squared(goal) < me.feet.distance_squared(goal)
        })
    }

    pub fn avoid(&self, wanted: Vec2, top_speed: f32, seconds: f32) -> Vec2 {
        let me = self.member(self.own);
        let convert = |vector: Vec2| dodgy_2d::Vec2::new(vector.x, vector.y);
        let mut is_confronted = false;
        let mut others: SmallVec<[Cow<Agent>; MOST_NEIGHBORS]> = SmallVec::new();
        for &(_, index) in &self.nearest {
            let other = self.member(index);
            // Those who came first keep their places, or latecomers would herd them off the goal.
            let came_first = |first: &Member, late: &Member| {
                first.has_settled && !late.has_settled && first.shares_goal_with(late)
            };
            if came_first(me, other) {
                continue;
            }
            let firmness = if other.yielding > 0.0 { me.firmness.min(other.firmness) } else { 1.0 };
            let (mut apart, radii) =
                ((other.feet - me.feet).xz(), (me.radius + other.radius) * firmness);
            if radii <= 0.0 {
                continue;
            }
            if apart.length_squared() < 1e-8 {
                // The crate would part them at random, and runs must repeat.
                let side = if index > self.own { 1e-3 } else { -1e-3 };
                apart = Vec2::from_angle((index + self.own) as f32) * side;
            }
            let closing = wanted - other.velocity;
            let when = apart.dot(closing) / closing.length_squared();
            is_confronted |= when > 0.0
                && other.velocity.dot(wanted) <= 0.0
                && apart.dot(wanted) > 0.0
                && (apart - closing * when.min(HORIZON)).length_squared() < radii * radii
                // One who is met on the right is better passed on the left.
                && wanted.perp_dot(apart) < 0.3 * radii * wanted.length();
            others.push(Cow::Owned(Agent {
                position: convert(apart),
                velocity: convert(other.velocity),
                radius: radii,
                avoidance_responsibility: if came_first(other, me) { 0.0 } else { other.yielding },
            }));
        }
        let preferred =
            if is_confronted { Vec2::from_angle(KEEP_RIGHT).rotate(wanted) } else { wanted };
        let agent = Agent {
            position: dodgy_2d::Vec2::ZERO,
            velocity: convert(me.velocity),
            radius: 0.0,
            avoidance_responsibility: me.yielding,
        };
        let options = AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: HORIZON,
            obstacle_time_horizon: HORIZON,
        };
        let chosen = agent.compute_avoiding_velocity(
            &others,
            &[],
            convert(preferred),
            top_speed,
            seconds.max(PARTING),
            &options,
        );
        Some(Vec2::new(chosen.x, chosen.y))
            .filter(|chosen| chosen.is_finite())
            .unwrap_or(Vec2::ZERO)
    }
}
