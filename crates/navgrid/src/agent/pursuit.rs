//! What a walker on the grid does about its goal.

use glam::{Vec3, Vec3Swizzles};

use super::{
    corridor::{Corridor, Ending},
    crossing::LinkCrossing,
    keep_out::{Cause, KeepOut},
    navigator::{Approach, Intent, Navigator},
    planner::Need,
    progress::{Progress, STUCK_AFTER},
    situation::Situation,
    state::{Input, WalkEvent, WalkState},
};
use crate::{
    graph::links::{LinkId, LinkState},
    query::view::GridView,
    search::query::PathQuery,
};

/// Seconds without progress after which a walker that others hinder is held back.
pub const HELD_AFTER: f32 = 0.5;
/// Seconds of being held back after which that is reported.
const REPORT_AFTER: f32 = 0.5;
/// Seconds without progress, and nobody to blame, between tries at another way.
const PATIENCE: f32 = 1.0;
/// Seconds for which something that the grid does not know of is planned round.
const UNSEEN_FOR: f32 = 20.0;
/// Seconds for which a walker that has passed its goal goes on, until its next path comes.
const COAST: f32 = 0.15;
/// Seconds at rest that make up for being pushed off it once.
const FORGIVEN_AFTER: f32 = 3.0;
/// Metres within which a walker is at a point.
const AT: f32 = 5e-3;

impl Approach {
    #[inline]
    pub fn forgive(&mut self, seconds: f32) {
        self.returns = (self.returns - seconds / FORGIVEN_AFTER).max(0.0);
    }
}

impl Navigator {
    /// `elapsed` is the seconds that this frame's tick stands for, if it has one.
    #[inline]
    pub fn pursue(
        &mut self,
        now: &Situation,
        goal: &PathQuery,
        has_goal_moved: bool,
        elapsed: f32,
    ) {
        let is_close = || self.remaining().is_some_and(|left| left < now.gait.speed / 2.0);
        let is_new = self.state == WalkState::Waiting;
        if self.is_tick || is_new || self.planner.has_answer() || has_goal_moved && is_close() {
            self.keep_corridor(now, goal, elapsed);
        } else if self.velocity != Vec3::ZERO && self.clearing().is_none() {
            // With none it would have to think in every frame up to its tick.
            self.renew_clearing(now);
        }
        let mut excess = self.excess(now, goal);
        if excess <= 0.0 && self.state != WalkState::Arrived && self.drop_stale_end(now, goal) {
            excess = self.excess(now, goal);
        }
        let slack = if self.state == WalkState::Arrived { now.gait.arrival_distance } else { 0.0 };
        let needs_way = match excess <= slack {
            true => self.stay_in_range(now, goal, excess, elapsed),
            false => self.close_in(now, goal, excess, elapsed),
        };
        if needs_way
            && !self.planner.is_content()
            && let Some(here) = self.here(now)
            && self.planner.ask(now, now.view.position(here), goal)
        {
            (self.scouted, self.scouted_ease) = (Some(now.view.revision()), now.view.eased());
        }
    }

    #[inline]
    pub fn remaining(&self) -> Option<f32> {
        self.corridor.as_ref().map(|corridor| corridor.remaining(self.feet))
    }

    fn keep_corridor(&mut self, now: &Situation, goal: &PathQuery, elapsed: f32) {
        self.has_new_premises &= !self.is_tick;
        self.planner.pass_time(elapsed);
        let has_answer = self.planner.has_answer();
        if has_answer && let Some(here) = self.here(now) {
            self.planner.consider(now, here, goal, &mut self.corridor);
        }
        self.heed_changes(now, elapsed);
        if has_answer || self.velocity != Vec3::ZERO {
            self.renew_clearing(now);
        }
        self.glance(now);
        if !self.planner.withdraws() {
            self.follow_goal(now, goal);
            self.scout(now, goal, elapsed);
        }
        if self.corridor.is_some() {
            self.mind_gates(now, Some(goal), elapsed);
        }
    }

    /// The floor that stood in for a blocked goal counts no more once the goal is free again.
    #[cold]
    fn drop_stale_end(&mut self, now: &Situation, goal: &PathQuery) -> bool {
        let (view, near) = (&now.view, now.view.cell_size / 2.0);
        let is_stale = |way: &&mut Corridor| {
            way.ending == Ending::Point
                && view.snap(way.goal).is_some_and(|floor| {
                    view.position(floor).distance(goal.goal) + near < way.end().distance(goal.goal)
                })
        };
        let Some(corridor) = self.corridor.as_mut().filter(is_stale) else { return false };
        corridor.ending = Ending::Cut;
        self.planner.want_any();
        true
    }

    /// How many metres further it has to go, at the least, before it has arrived.
    #[inline]
    fn excess(&mut self, now: &Situation, goal: &PathQuery) -> f32 {
        let (floor, gait) = (self.feet.with_y(self.floor_height()), &now.gait);
        let by_corridor =
            self.corridor.as_ref().filter(|way| way.ending == Ending::Point).map(|way| {
                let stride = if gait.passing { gait.speed * now.seconds } else { 0.0 };
                way.remaining(floor) + way.goal.distance(goal.goal)
                    - gait.arrival_distance.max(stride).max(AT)
            });
        if goal.range == 0.0
            && goal.volume.is_none()
            && let Some(excess) = by_corridor
        {
            return excess;
        }
        let may_look = self.is_tick || self.state == WalkState::Waiting;

        let by_range = self.goal.as_mut().map(|watch| watch.excess(now, goal, floor, may_look));
        by_range.into_iter().chain(by_corridor).fold(f32::INFINITY, f32::min)
    }

    /// Says whether it has any use for a path.
    fn stay_in_range(
        &mut self,
        now: &Situation,
        goal: &PathQuery,
        excess: f32,
        elapsed: f32,
    ) -> bool {
        self.feed(Input::InRange);
        if self.planner.withdraws() {
            self.corridor = None;
            self.planner.ask_after(0.0);
        }
        self.approach.forgive(elapsed);
        self.approach.withdrawals = 0;
        if self.approach.arrived_at.replace(goal.goal).is_none() {
            self.events.push(WalkEvent::Arrived);
            self.is_arriving = true;
            self.approach.coast_for = if now.gait.passing { COAST } else { 0.0 };
        }
        (self.progress, self.hindrance) = (Progress::default(), None);
        let is_following = self.goal.is_some_and(|watch| watch.velocity().is_some());
        if is_following && self.corridor.is_some() && !now.gait.passing {
            self.intent = Intent::Follow((excess + self.depth(now, goal)).min(self.to_gate()));
        } else {
            self.coast(now);
        }
        // Only a floor that stands in for the goal can be bettered from here.
        is_following || self.corridor.as_ref().is_some_and(|way| way.ending == Ending::Point)
    }

    /// How far into the range it aims, or braking would never get it there.
    fn depth(&self, now: &Situation, goal: &PathQuery) -> f32 {
        let is_following = self.goal.is_some_and(|watch| watch.velocity().is_some());
        let for_jolts = if is_following { (goal.range / 4.0).min(0.2) } else { 0.0 };
        (now.gait.arrival_distance / 2.0 + 0.02).max(for_jolts)
    }

    fn coast(&mut self, now: &Situation) {
        if self.approach.coast_for > 0.0 {
            self.approach.coast_for -= now.seconds;
            self.intent = Intent::Coast;
        }
    }

    /// Says whether it has any use for a path, which it always has.
    #[inline]
    fn close_in(&mut self, now: &Situation, goal: &PathQuery, excess: f32, elapsed: f32) -> bool {
        self.approach.returns += f32::from(self.state == WalkState::Arrived);
        self.feed(Input::OutOfRange);
        // Being jostled off a goal that stays put does not start a new approach.
        let is_near = self.hindrance.is_some() || excess < 4.0 * now.body_size();
        self.approach.arrived_at =
            self.approach.arrived_at.filter(|at| *at == goal.goal && is_near);

        let halt = match self.planner.failure() {
            Some(_) => Input::NoWay,
            None if self.planner.asks_in_vain() => Input::NoProgress,
            None => Input::NoWayYet,
        };
        self.end_withdrawal(now);
        let Some(corridor) = &self.corridor else {
            self.feed(halt);
            self.coast(now);
            return true;
        };
        let remaining = corridor.remaining(self.feet.with_y(self.floor_height()));
        let close_enough =
            if corridor.ending == Ending::Nearest { now.gait.arrival_distance } else { 0.0 };
        let is_at_end = corridor.corner_after().is_none()
            && corridor.corner().xz().distance(self.feet.xz()) <= close_enough.max(AT);
        let is_crowded_out = corridor.ending == Ending::Nearest
            && self.hindrance.is_some_and(|held| held.is_waiting);
        let is_stale = corridor.ending == Ending::Cut && self.approach.coast_for > 0.0;
        if is_at_end || is_crowded_out || is_stale {
            if is_at_end {
                self.planner.ran_out(self.feet);
            }
            self.feed(halt);
            self.coast(now);
            return true;
        }
        self.approach.coast_for = 0.0;
        self.feed(Input::Way);
        if !self.enter_link(now) {
            self.intent =
                Intent::Follow(remaining.min(excess + self.depth(now, goal)).min(self.to_gate()));
            if self.stop().is_some_and(|stop| stop.is_waiting) {
                (self.progress, self.hindrance) = (Progress::default(), None);
                self.feed(Input::GateShut);
            } else {
                self.judge_progress(now, elapsed);
            }
        }
        true
    }

    /// Metres to where it has to wait for a gate.
    #[inline]
    fn to_gate(&self) -> f32 {
        self.stop().map_or(f32::INFINITY, |stop| self.remaining().unwrap_or(0.0) - stop.left)
    }

    /// The link that starts at the next corner, with its two ends.
    #[inline]
    pub fn next_link(&self) -> Option<(LinkId, Vec3, Vec3)> {
        let corridor = self.corridor.as_ref()?;
        let after = corridor.corner_after()?;
        Some((after.link?, corridor.corner(), after.point))
    }

    #[inline]
    fn enter_link(&mut self, now: &Situation) -> bool {
        let Some((link, from, to)) = self.next_link() else { return false };
        let is_there = from.xz().distance(self.feet.xz()) <= now.view.cell_size / 2.0;
        if !is_there || !self.may_enter_link || now.gait.speed == 0.0 {
            return false;
        }
        if GridView::of(now.view).link_state(link) != Some(LinkState::Connected) {
            self.reviewed = None;
            return false;
        }
        let crossing = LinkCrossing::new(&now.view, link, from, to);
        self.note_way_in(now, [from, to]);
        self.corridor.iter_mut().for_each(|corridor| corridor.pass_corner());
        (self.crossing, self.progress) = (Some(Box::new(crossing)), Progress::default());
        (self.hindrance, self.may_enter_link, self.approach.held_for) = (None, false, 0.0);
        self.events.push(WalkEvent::LinkEntered(crossing));
        self.feed(Input::LinkEntered);
        true
    }

    #[inline]
    pub fn judge_progress(&mut self, now: &Situation, elapsed: f32) {
        let stalled = self.progress.stalled;
        match self.hindrance {
            Some(held) if held.is_waiting || stalled > HELD_AFTER => {
                self.feed(Input::Hindered);
                self.approach.retried_at = stalled;
                self.approach.held_for = (self.approach.held_for + elapsed).min(4.0 * REPORT_AFTER);
                if self.approach.held_for > REPORT_AFTER && !self.approach.has_reported_hold {
                    self.approach.has_reported_hold = true;
                    self.events.push(WalkEvent::HeldBack(held.by));
                }
                // Once the others have gone, it starts with a clean slate.
                self.progress.stalled = stalled.min(4.0 * HELD_AFTER);
            }
            _ if stalled <= HELD_AFTER => {
                self.feed(Input::Progress);
                self.approach.retried_at = 0.0;
                self.approach.held_for = (self.approach.held_for - elapsed).max(0.0);
                self.approach.has_reported_hold &= self.approach.held_for > 0.0;
            }
            _ => self.try_another_way(now, stalled),
        }
    }

    /// Something that the grid does not know of may be holding the body up.
    #[cold]
    fn try_another_way(&mut self, now: &Situation, stalled: f32) {
        let is_after_crowd = self.state == WalkState::HeldBack;
        if is_after_crowd {
            (self.progress, self.approach.retried_at) = (Progress::default(), 0.0);
            return self.feed(Input::Progress);
        }
        if stalled > STUCK_AFTER {
            self.feed(Input::NoProgress);
        }
        if stalled - self.approach.retried_at <= PATIENCE {
            return;
        }
        // It has gone round one thing already, and is stopped again.
        let is_stopped_again = self.planner.keep_outs.has_unseen();
        if is_stopped_again {
            self.feed(Input::NoProgress);
        }
        let is_first_try =
            std::mem::replace(&mut self.approach.retried_at, stalled) == 0.0 && !is_stopped_again;
        let heading = self
            .corridor
            .as_ref()
            .and_then(|way| (way.corner() - self.feet).with_y(0.0).try_normalize());
        match heading.filter(|_| !is_first_try && self.intent != Intent::Recover) {
            Some(heading) => {
                let radius = now.body_size();
                let center = self.feet.with_y(self.floor_height()) + heading * 2.0 * radius;
                self.planner.keep_outs.add(KeepOut {
                    center,
                    radius,
                    cause: Cause::Unseen(UNSEEN_FOR),
                });
                self.planner.want(Need::Detour);
            }
            None => self.planner.want(Need::Any),
        }
    }
}
