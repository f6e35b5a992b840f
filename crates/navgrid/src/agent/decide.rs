//! What a walker decides in each frame, before anyone moves.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    crossing::LinkCrossing,
    planner::Planner,
    progress::Progress,
    route::{Ending, Route},
    walker::{Intent, Situation, WalkEvent, WalkState, Walker},
};
use crate::{error::PathError, graph::cell_point::CellPoint, search::query::PathQuery};

/// Seconds between checks of the way ahead, for a walker that is off its line.
const GLANCE_PERIOD: f32 = 0.12;
/// Seconds without progress after which a walker asks for a new path, and between such tries.
const PATIENCE: f32 = 1.0;
/// Seconds without progress after which it is stuck.
const STUCK_AFTER: f32 = 2.5;

impl Walker {
    /// Decides what to do. The goal is a query whose `start`, `profile` and `partial` are ignored.
    pub fn think(&mut self, now: &Situation, feet: Vec3, goal: Option<&PathQuery>) {
        self.sense(now, feet);
        let here = self.crossing.is_none().then(|| now.view.footing(feet)).flatten();
        self.here = here.map(|cell_point| (cell_point.cell.key(), cell_point.offset));
        self.intent = Intent::Stand;
        if goal.is_some() != self.goal.is_some() {
            self.planner =
                Planner::new((feet.x * 12.9898 + feet.z * 78.233).abs().fract().max(0.0));
            self.restart();
        }
        self.goal = goal.map(|goal| goal.goal);
        let state = match (goal, here) {
            _ if self.crossing.is_some() => WalkState::OnLink,
            (None, _) => WalkState::Idle,
            (Some(goal), _) if let Err(error) = goal.validate() => self.refuse(error.into()),
            (Some(goal), Some(here)) => self.pursue(now, here, goal),
            (Some(_), None) => self.recover(now),
        };
        if let Some(error) = self.planner.news.take() {
            self.events.push(WalkEvent::Unreachable(*error));
        }
        if std::mem::replace(&mut self.state, state) != state && state == WalkState::Stuck {
            self.events.push(WalkEvent::Stuck);
        }
    }

    /// Compares where the feet are with where the last step meant them to be.
    fn sense(&mut self, now: &Situation, feet: Vec3) {
        let before = std::mem::replace(&mut self.feet, feet);
        let Some((expected, seconds)) = self.last_step.take() else { return };
        if self.crossing().is_some_and(|crossing| crossing.handed_over) {
            return;
        }
        let surprise = expected.distance(feet);
        let is_near = surprise <= 2.0 * now.body_size() + 0.5 + 2.0 * expected.distance(before);
        if !is_near {
            (self.crossing, self.velocity, self.wanted) = (None, Vec3::ZERO, Vec2::ZERO);
            self.restart();
            self.planner.route = None;
            return;
        }
        self.strayed |= expected.xz().distance_squared(feet.xz()) > 1e-8;
        let gained = (feet - before).xz().dot(self.wanted.normalize_or_zero());
        self.progress.note(gained, self.wanted.length() * seconds, seconds);
    }

    fn refuse(&mut self, error: PathError) -> WalkState {
        if self.planner.failure() != Some(&error) {
            self.restart();
            self.planner.refuse(error);
        }
        WalkState::Unreachable
    }

    fn pursue<'g>(
        &mut self,
        now: &Situation<'g>,
        here: CellPoint<'g>,
        goal: &PathQuery,
    ) -> WalkState {
        (self.refuge, self.adrift) = (None, 0.0);
        let feet = now.view.position(here);
        self.glance(now, here);
        self.planner.update(now, here, goal);
        let excess = self.excess(now, feet, goal);
        let slack = if self.state == WalkState::Arrived { now.gait.arrival_distance } else { 0.0 };
        if excess <= slack {
            if self.announced.replace(goal.goal).is_none() {
                self.events.push(WalkEvent::Arrived);
            }
            // Only a floor that stands in for the goal can be bettered from here.
            if self.planner.route.as_ref().is_some_and(|route| route.ending == Ending::Point) {
                self.planner.ask(now, here, goal);
            }
            self.progress = Progress::default();
            return WalkState::Arrived;
        }
        // Being jostled off a goal that stays put does not start a new approach.
        let jostled =
            |at: &Vec3| *at == goal.goal && (self.is_hemmed_in || excess < 4.0 * now.body_size());
        self.announced = self.announced.filter(jostled);
        let state = self.travel(now, feet, excess);
        self.planner.ask(now, here, goal);
        state
    }

    /// How many metres further it has to go, at the least, before it has arrived.
    fn excess(&self, now: &Situation, feet: Vec3, goal: &PathQuery) -> f32 {
        let route = self.planner.route.as_ref();
        let by_route = route.filter(|route| route.ending == Ending::Point).map(|route| {
            route.remaining(feet) + route.goal.distance(goal.goal)
                - now.gait.arrival_distance.max(5e-3)
        });
        if goal.range == 0.0 && goal.volume.is_none() && by_route.is_some() {
            return by_route.unwrap_or(f32::INFINITY);
        }
        // The exact gap needs the goal's floor, which is worth finding only nearby.
        let flat = match &goal.volume {
            Some(volume) => volume.bounds().nearest(feet).xz().distance(feet.xz()),
            None => goal.goal.xz().distance(feet.xz()),
        };
        let gap = if flat > goal.range + 1.0 { flat } else { now.gap_to(goal, feet) };
        (gap - goal.range - 5e-3).min(by_route.unwrap_or(f32::INFINITY))
    }

    fn glance<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>) {
        self.glance_in -= now.seconds;
        if !self.strayed || self.glance_in > 0.0 {
            return;
        }
        (self.strayed, self.glance_in) = (false, GLANCE_PERIOD);
        // Far from a corner, a small sidestep changes little, and long lines are costly to follow.
        let is_far = |route: &Route| route.corner().distance(self.feet) > now.look_ahead();
        if self.planner.route.as_ref().is_some_and(is_far) && self.planner.is_open_ahead(now, here)
        {
            self.strayed = true;
            return;
        }
        if self.planner.route.as_mut().is_some_and(|route| !route.rejoin(&now.view, here)) {
            self.planner.check_route(now, here);
        }
    }

    fn travel(&mut self, now: &Situation, feet: Vec3, excess: f32) -> WalkState {
        let halted = if self.planner.failure().is_some() {
            WalkState::Unreachable
        } else {
            WalkState::Waiting
        };
        let Some(route) = &mut self.planner.route else { return halted };
        let near_corner = route.corner().xz().distance(feet.xz());
        let entry =
            if self.is_hemmed_in { 2.0 * now.body_size() } else { now.view.cell_size / 2.0 };
        if let Some(after) = route.corner_after()
            && let Some(link) = after.link.filter(|_| near_corner <= entry && now.gait.speed > 0.0)
        {
            let crossing = LinkCrossing::new(&now.view, link, route.corner(), after.point);
            route.pass_corner();
            (self.crossing, self.progress) = (Some(Box::new(crossing)), Progress::default());
            self.events.push(WalkEvent::LinkEntered(crossing));
            return WalkState::OnLink;
        }
        let remaining = route.remaining(feet);
        let close_enough =
            if route.ending == Ending::Nearest { now.gait.arrival_distance } else { 0.0 };
        if remaining <= close_enough.max(5e-3) {
            self.planner.ran_out(feet);
            return halted;
        }
        if self.settled > 0.0 {
            return if self.planner.failure().is_some() { halted } else { WalkState::HeldBack };
        }
        // It aims a little beyond the rim of the range, or braking would never get it there.
        self.intent =
            Intent::Follow(remaining.min(excess + now.gait.arrival_distance / 2.0 + 0.02));
        self.judge_progress()
    }

    fn judge_progress(&mut self) -> WalkState {
        let stalled = self.progress.stalled;
        self.retried_at = self.retried_at.min(stalled);
        if !self.progress.is_crawling() {
            return WalkState::Moving;
        }
        if self.is_hemmed_in {
            return if stalled > PATIENCE / 2.0 { WalkState::HeldBack } else { WalkState::Moving };
        }
        if stalled - self.retried_at > PATIENCE {
            self.retried_at = stalled;
            self.planner.replan();
        }
        if stalled > STUCK_AFTER { WalkState::Stuck } else { WalkState::Moving }
    }

    fn recover(&mut self, now: &Situation) -> WalkState {
        let (view, feet) = (&now.view, self.feet);
        self.glance_in -= now.seconds;
        let still_holds = |(floor, revision, from): &(Option<Vec3>, u64, Vec3)| match floor {
            Some(floor) => {
                view.locate(*floor).is_some() && floor.distance(feet) <= floor.distance(*from) + 0.1
            }
            None => {
                (*revision == view.revision() || self.glance_in > 0.0) && from.distance(feet) < 1.0
            }
        };
        if !self.refuge.as_deref().is_some_and(still_holds) {
            let search = &view.grid.settings.search;
            let floor = [1.0, 4.0].into_iter().find_map(|times: f32| {
                let aside = (search.snap_horizontal.max(2.0 * now.body_size()) * times)
                    .min(256.0 * view.cell_size);
                view.snap_within(feet, aside, search.snap_vertical * times, true)
            });
            self.refuge = Some(Box::new((
                floor.map(|cell_point| view.position(cell_point)),
                view.revision(),
                feet,
            )));
            self.glance_in = if floor.is_some() { 0.0 } else { PATIENCE };
        }
        self.strayed = true;
        match self.refuge.as_deref().copied() {
            Some((Some(floor), ..)) => {
                self.intent = Intent::Recover(floor);
                self.judge_progress()
            }
            // The ground under it may be about to be scanned.
            _ => {
                self.adrift += now.seconds;
                if self.adrift > PATIENCE { WalkState::Stuck } else { WalkState::Waiting }
            }
        }
    }
}
