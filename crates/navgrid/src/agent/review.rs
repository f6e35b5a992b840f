//! Keeps a corridor right while the walker strays, the goal moves and the grid changes.

use glam::{Vec3, Vec3Swizzles};

use super::{
    corridor::Ending,
    goal::gap_to,
    navigator::Navigator,
    planner::{Need, answers::WORTH_A_CHANGE, terms_of},
    situation::Situation,
    state::WalkState,
};
use crate::{
    error::PathError,
    graph::{cell_point::CellPoint, clearing::Clearing, gate::GateId, lock::Lockable},
    lattice::bounds::Bounds,
    search::query::PathQuery,
    settings::key::Key,
};

/// Seconds between looks for a better way.
const SCOUT_PERIOD: f32 = 0.8;
/// While the grid keeps changing, a walker asks for a better way this many times in what is left of
/// its walk, and checks the whole of that this many times, at most about some seconds apart.
const SCOUTS: f32 = 4.0;
const REVIEWS: f32 = 12.0;
const MOST_BETWEEN_REVIEWS: f32 = 2.0;
/// Seconds of walking within which it always learns on the next tick that its way is blocked.
const NOTICE: f32 = 1.0;
/// Seconds of walking that are checked when the walker is off its line and far from its corner.
const GLANCE: f32 = 0.8;
/// Cells around a cut-off walker or its goal within which a change may let it get nearer.
const NEARBY: f32 = 64.0;

/// For how long a walker's ticks would find nothing to do about its corridor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lull {
    /// If the grid stays at this revision, and if it changes away from the walker.
    pub seconds: f32,
    pub seconds_if_changed: f32,
    pub revision: u64,
}

impl Situation<'_> {
    /// The metres of its way within which a walker always learns on the next tick that it is blocked.
    #[inline]
    pub(crate) fn notice_at(&self, speed: f32) -> f32 {
        speed.max(self.gait.speed) * NOTICE + 2.0 * self.body_size()
    }

    /// The metres from its corner within which a walker that is off its line looks for a new one.
    /// Further off, it checks half as many.
    #[inline]
    pub(crate) fn glance(&self) -> f32 {
        self.gait.speed * GLANCE + 2.0 * self.body_size()
    }
}

impl Navigator {
    /// For a walker that keeps to a clearing. `None` if every tick counts.
    #[inline]
    pub fn lull(&self, now: &Situation, clearing: &Clearing) -> Option<Lull> {
        let revision = now.view.revision();
        let is_untroubled = self.state == WalkState::Moving
            && !self.has_new_premises
            && self.planner.is_idle()
            && self.approach.held_for == 0.0
            && self.approach.arrived_at.is_none()
            && self.is_far_from_gates(now, clearing.bounds());
        let due = |since: Option<u64>, seconds: f32| {
            if since == Some(revision) { f32::INFINITY } else { seconds }
        };
        // Changes since the latest tick have not been held against the corridor either.
        let ticked = self.reviewed.map(|_| self.ticked).filter(|_| is_untroubled)?;
        Some(Lull {
            seconds: due(self.reviewed, self.until_review).min(due(self.scouted, self.until_scout)),
            seconds_if_changed: self.until_review.min(self.until_scout),
            revision: ticked,
        })
    }

    /// For one at rest: whether a later tick would find anything to do, with the grid still at `revision`.
    #[inline]
    pub fn has_loose_ends(&self, revision: u64) -> bool {
        let is_behind = self.ticked != revision
            || self.corridor.is_some() && [self.reviewed, self.scouted] != [Some(revision); 2];
        self.gates.is_some()
            || self.filter.given_up().next().is_some()
            || self.goal.is_some()
                && (is_behind || self.planner.is_timed() || self.approach.returns > 0.0)
    }

    /// Takes note of the ticks that have passed in a [lull](Self::lull).
    #[inline]
    pub fn skip_ticks(&mut self, seconds: f32) {
        (self.until_review, self.until_scout) =
            (self.until_review - seconds, self.until_scout - seconds);
    }

    /// Checks the whole corridor, and returns its cost unless it is cut.
    pub fn review<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>) -> Option<f32> {
        let corridor = self.corridor.as_mut()?;
        // A corner that is out of sight is not yet a blocked corridor.
        corridor.keep_in_sight(&now.view, here, &self.planner.keep_outs);
        let cost = corridor.review(&now.view, here).filter(|_| corridor.ending != Ending::Cut);
        if cost.is_none() {
            self.planner.want_any();
        }
        cost
    }

    /// Seconds of walking that are left, at its usual speed.
    fn seconds_left(&self, now: &Situation) -> f32 {
        self.remaining().unwrap_or(0.0) / now.gait.speed.max(1.0)
    }

    /// Reviews the corridor if the grid has changed along it. While the grid keeps changing, only
    /// the next stretch is checked on each tick, so that a long way costs no more than a short one.
    pub fn heed_changes(&mut self, now: &Situation, elapsed: f32) {
        let (revision, feet, view) = (now.view.revision(), self.feet, &now.view);
        let ticked = std::mem::replace(&mut self.ticked, revision);
        self.until_review -= elapsed;
        let is_due = match (self.reviewed, &self.corridor) {
            (Some(since), _) if since == revision => return,
            (Some(since), Some(corridor)) if since < revision && self.until_review > 0.0 => {
                let metres = now.gait.speed * (self.until_review + NOTICE) + 2.0 * now.body_size();
                if ticked == revision
                    || !corridor.is_touched(now, feet, ticked, metres)
                    || self
                        .here(now)
                        .is_some_and(|here| corridor.is_open_within(view, here, metres))
                {
                    return;
                }
                true
            }
            (Some(since), Some(corridor)) if since < revision => {
                // Those who set out together must not all look in one frame.
                self.until_review = (self.seconds_left(now) / REVIEWS)
                    .clamp(NOTICE, MOST_BETWEEN_REVIEWS)
                    * (0.5 + self.stagger());
                !corridor.is_unharmed(now, feet.with_y(self.floor_height()), since)
            }
            _ => true,
        };
        self.reviewed = Some(revision);
        if is_due && let Some(here) = self.here(now) {
            self.review(now, here);
        }
    }

    /// For a walker that is off its line: finds the way on from where it is.
    pub fn glance(&mut self, now: &Situation) {
        let Some(corridor) = self.corridor.as_ref().filter(|_| self.has_strayed) else { return };
        let metres = now.glance();
        // Far from a corner, a small sidestep changes little.
        let is_far = corridor.corner().distance(self.feet) > metres;
        if is_far
            && self.is_clear_to(self.feet.xz().move_towards(corridor.corner().xz(), metres / 2.0))
        {
            return;
        }
        let (Some(here), Some(corridor)) = (self.here(now), &mut self.corridor) else { return };
        if is_far && corridor.is_open_for(&now.view, here, metres / 2.0) {
            return;
        }
        self.has_strayed = false;
        if !corridor.rejoin(&now.view, here, &self.planner.keep_outs) {
            self.review(now, here);
        }
    }

    pub fn follow_goal(&mut self, now: &Situation, goal: &PathQuery) {
        let Some(asked) = self.planner.asked.filter(|asked| asked.terms == terms_of(now, goal))
        else {
            return self.planner.want(Need::Any);
        };
        if asked.goal == goal.goal && self.corridor.as_ref().is_none_or(|way| way.goal == goal.goal)
        {
            return;
        }
        let Some(here) = self.here(now) else { return };
        let (planner, feet, cell_size) = (&mut self.planner, self.feet, now.view.cell_size);
        let drift = asked.goal.distance(goal.goal);
        let has_drifted = |distance: f32| drift > 0.1 * distance + cell_size;
        // A short move may have taken the goal out of its pen.
        let is_free = || {
            self.is_tick
                && drift > cell_size
                && planner.failure() != Some(&PathError::LimitReached)
                && now
                    .view
                    .check(&PathQuery { start: feet, in_sight: false, ..goal.clone() })
                    .is_ok()
        };
        let need = match self.corridor.as_mut().filter(|_| planner.failure().is_none()) {
            None if has_drifted(feet.distance(goal.goal)) || is_free() => Need::Any,
            None => Need::Nothing,
            Some(corridor) => match corridor.follow(now, here, goal, &planner.keep_outs) {
                false => Need::Any,
                // Nothing beats a straight line over plain ground.
                true if corridor.is_one_plain_leg() => Need::Nothing,
                true if has_drifted(corridor.remaining(feet)) => Need::Better,
                true => Need::Nothing,
            },
        };
        if !planner.is_waiting() {
            planner.want(need);
        }
    }

    /// Has the corridor checked under a new filter, and asks again if that may have opened a better way.
    #[cold]
    pub fn change_filter(&mut self, now: &Situation) {
        let (view, new) = (&now.view, &now.view.graph.access.filter);
        let old = std::mem::replace(&mut self.filter, new.clone());
        let has_looked = self.scouted == Some(view.revision());
        (self.reviewed, self.scouted_ease) = (None, if has_looked { view.eased() } else { 0 });
        if self.planner.is_waiting() || self.planner.has_answer() {
            return self.planner.ask_again();
        }
        let gained = new.keys().filter(|key| !old.has_key(key));
        let forgiven = old.given_up().filter(|gate| new.given_up().all(|still| still != *gate));
        let mut opened = (gained.flat_map(|key| view.grid.filter_index.locked_by(Key::named(key))))
            .chain(forgiven.map(|gate| Lockable::Gate(GateId(gate))))
            .flat_map(|lockable| view.grid.boxes_of(lockable));
        let may_help = match self.corridor.as_ref().filter(|_| self.planner.failure().is_none()) {
            Some(corridor) => {
                let beyond = corridor.end().distance(corridor.goal) * view.graph.least_cost();
                let bound = corridor.cost_at_most(view, self.feet) * WORTH_A_CHANGE + beyond;
                let is_shortcut = view.shortcut_test(self.feet, corridor.goal, bound);
                opened.any(|bounds| {
                    is_shortcut(&bounds.grown(now.body_size()))
                        || bounds.grown(now.body_size()).contains(corridor.goal)
                })
            }
            None => opened.next().is_some(),
        };
        if self.goal.is_some() && (may_help || old.area_costs().ne(new.area_costs())) {
            self.planner.want(Need::Better);
        }
    }

    /// Now and then, asks again if the grid has changed where that could lead to a better way.
    pub fn scout(&mut self, now: &Situation, goal: &PathQuery, elapsed: f32) {
        self.until_scout -= elapsed;
        if self.until_scout > 0.0 || !self.planner.is_content() {
            return;
        }
        self.until_scout = SCOUT_PERIOD;
        let view = &now.view;
        let since = self.scouted.replace(view.revision()).filter(|since| *since <= view.revision());
        // Gates that were only shut or locked have opened no better way.
        let ease = std::mem::replace(&mut self.scouted_ease, view.eased());
        if since == Some(view.revision()) || since.is_some() && ease == view.eased() {
            return;
        }
        let Some(feet) = self.here(now).map(|here| view.position(here)) else { return };
        let changed = |test: &dyn Fn(&Bounds) -> bool| match since {
            _ if !test(&Bounds::EVERYWHERE) => false,
            Some(since) => now.changes.roughly_since(since).any(test),
            None => true,
        };
        let near = |point: Vec3, metres: f32| {
            move |bounds: &Bounds| bounds.nearest(point).distance(point) <= metres
        };
        let verdict = || view.check(&PathQuery { start: feet, ..goal.clone() });
        let is_worth_asking = match (&self.corridor, self.planner.failure()) {
            (Some(corridor), None) => {
                let beyond = corridor.end().distance(goal.goal);
                let (towards, extra) = match corridor.ending {
                    Ending::InRange => (goal.goal, beyond * view.graph.least_cost()),
                    _ => (corridor.end(), 0.0),
                };
                let bound = corridor.cost_at_most(view, feet) * WORTH_A_CHANGE + extra;
                // The floor that stands in for a blocked goal is due for another look.
                let stands_in = corridor.ending == Ending::Point
                    && changed(&near(goal.goal, beyond))
                    && gap_to(now, goal, corridor.end()) > view.cell_size;
                stands_in || changed(&view.shortcut_test(feet, towards, bound))
            }
            (Some(corridor), Some(failure)) => {
                let metres = corridor.end().distance(goal.goal) + NEARBY * view.cell_size;
                changed(&near(goal.goal, metres))
                    || verdict().err().is_none_or(|error| error != *failure) && changed(&|_| true)
            }
            (None, failure) => {
                changed(&|_| true) && verdict().err().is_none_or(|error| Some(&error) != failure)
            }
        };
        if is_worth_asking {
            if self.planner.failure().is_none() {
                self.until_scout = SCOUT_PERIOD.max(self.seconds_left(now) / SCOUTS);
            }
            self.planner.want(Need::Better);
        }
    }
}
