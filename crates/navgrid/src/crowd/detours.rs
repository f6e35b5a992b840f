//! Asks for ways round bodies that stand in the way, and tries harder where those fail.

use glam::Vec2;

use super::{
    member::{Member, Role},
    neighbors::{Neighbor, Neighbors},
};
use crate::agent::{
    keep_out::{Cause, KeepOut, MOST_KEEP_OUTS},
    navigator::{Navigator, TICK},
    planner::Need,
};

/// The seconds between searches double from the first to the second.
const PERIODS: [f32; 2] = [0.4, 4.0];
/// The share of the comfortable distance that a way round keeps, so that a gap that just fits is open.
const KEEP_OUT: f32 = 0.95;
/// The tries after which it backs out. In a gap, the nearest open cell may lie past the body, or be cut off.
const BACKS_OUT_AT: [u8; 2] = [3, 6];
/// The radii more that each later try keeps clear, and the most. A gap on the grid may be none for the body.
const WIDER: f32 = 0.1;
const WIDEST: f32 = 0.4;
/// The radii within which tries count as being at one gap.
const ONE_GAP: f32 = 6.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Detours {
    until_next: f32,
    period: f32,
    /// How often it has tried to get round bodies that it cannot shift, and its place and heading at first.
    tries: u8,
    gap: Vec2,
    way_in: Vec2,
    /// The radii more that it keeps clear there.
    margin: f32,
    /// The heading at first, on the tick after which it is to back out.
    pub wedged_going: Option<Vec2>,
}

impl Detours {
    #[inline]
    pub fn tick(&mut self) {
        self.until_next -= TICK;
    }

    /// On a tick with nobody in its way.
    #[inline]
    pub fn go_on(&mut self) {
        if self.until_next < -PERIODS[1] {
            self.period = 0.0;
        }
    }

    /// Asks for a way round a body, if it is time to. One that `is_company` has the same goal.
    pub fn ask(
        &mut self,
        near: &Neighbors,
        body: &Member,
        is_company: bool,
        walker: &mut Navigator,
    ) {
        if self.until_next > 0.0 {
            return;
        }
        self.period = (2.0 * self.period).clamp(PERIODS[0], PERIODS[1]);
        self.until_next = if walker.planner.is_shut_in() { self.period } else { PERIODS[0] };
        let (me, mut margin) = (near.me, 0.0);
        let is_immovable = me.cannot_shift(body);
        if is_immovable && !is_company && !body.is_queued {
            let is_elsewhere = self.gap.distance(me.position()) > ONE_GAP * me.radius;
            if is_elsewhere || self.tries == 0 || walker.planner.keep_outs.is_empty() {
                (self.tries, self.gap, self.way_in) = (0, me.position(), me.heading);
            }
            self.tries = self.tries.saturating_add(1);
            // To back into a queue would stir all of that up.
            let is_alone = || {
                near.within(3.0 * me.radius).all(|other| {
                    other.body.is_fixed() || other.body.is_still() && !other.body.is_queued
                })
            };
            self.wedged_going =
                (BACKS_OUT_AT.contains(&self.tries) && is_alone()).then_some(self.way_in);
            let is_in_vain = self.tries > BACKS_OUT_AT[0];
            self.margin = if is_in_vain { (self.margin + WIDER).min(WIDEST) } else { 0.0 };
            margin = self.margin * me.radius;
        }
        plan_round(near, body, is_immovable, margin, walker);
    }

    /// For one who is bogged down with another who backs out: the cause may be a body that stands further on.
    pub fn look_beyond(near: &Neighbors, walker: &mut Navigator) {
        let (me, bodies) = (near.me, || near.all().iter());
        let is_cause = |Neighbor { body, toward, .. }: &&Neighbor| {
            body.is_planted()
                && toward.dot(me.heading) > 0.7
                && !walker.planner.keep_outs.has_body_at(body.feet, body.radius)
        };
        if bodies().any(|other| other.body.is_retreating)
            && let Some(cause) = bodies().find(is_cause)
        {
            plan_round(near, cause.body, true, 0.0, walker);
        }
    }

    /// Forgets the bodies that no longer stand where the walker planned round them.
    pub fn forget_those_gone(&mut self, near: &Neighbors, walker: &mut Navigator) {
        let has_any_gone = walker.planner.keep_outs.retain_bodies(|disc| {
            let mut is_there = false;
            near.crowd.visit_near(disc.center, near.me.height, 0.0, |_, other, distance| {
                is_there |= distance < other.radius / 2.0 && other.role != Role::Walking;
            });
            is_there
        });
        if has_any_gone {
            walker.planner.want(Need::Better);
            self.margin = 0.0;
        }
    }
}

/// Has a walker ask for a way round a body, and round all that stand too near it to pass between.
fn plan_round(
    near: &Neighbors,
    first: &Member,
    only_immovable: bool,
    margin: f32,
    walker: &mut Navigator,
) {
    let (me, crowd) = (near.me, near.crowd);
    let (mut found, mut next) = (vec![first], 0);
    while let Some(&from) = found.get(next).filter(|_| found.len() < MOST_KEEP_OUTS) {
        let known = found.len();
        crowd.visit_near(
            from.feet,
            from.height,
            from.radius + 3.0 * me.radius,
            |index, other, _| {
                let stands =
                    other.is_still() && other.role != Role::Landing && other.role != Role::Walking;
                let is_new = !std::ptr::eq(other, me)
                    && !found.iter().any(|body| std::ptr::eq(*body, other));
                if stands && is_new && (!only_immovable || me.cannot_shift(other)) {
                    found.push(&crowd.members[index as usize]);
                }
            },
        );
        found[known..]
            .sort_by(|a, b| a.feet.x.total_cmp(&b.feet.x).then(a.feet.z.total_cmp(&b.feet.z)));
        next += 1;
    }
    // The nearest are added last, and so forgotten last.
    for body in found.into_iter().rev() {
        walker.planner.keep_outs.add(KeepOut {
            center: body.feet,
            radius: (KEEP_OUT * me.comfortable_distance(body) - me.radius).max(body.radius / 2.0)
                + margin,
            cause: Cause::Body,
        });
    }
    walker.planner.want(Need::Detour);
}
