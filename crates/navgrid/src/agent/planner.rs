//! Decides when a walker needs a new path, and whether to take the one that comes.

use glam::Vec3;

use super::{
    gait::WhenUnreachable,
    route::{Ending, Route},
    walker::Situation,
};
use crate::{
    error::PathError,
    graph::{cell_point::CellPoint, links::LinkState, view::GraphView},
    lattice::bounds::Bounds,
    path::result::Path,
    query::view::GridView,
    search::query::PathQuery,
};

/// Seconds between checks of the way just ahead against a changing grid.
const REVIEW_PERIOD: f32 = 0.2;
/// Seconds between checks of the whole route, and looks for a better one.
pub const SCOUT_PERIOD: f32 = 0.8;
/// The least seconds between two queries.
const ASK_PERIOD: f32 = 0.1;
/// A new route replaces one that still works only at this share of its cost, or less.
const WORTH_A_CHANGE: f32 = 0.98;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
enum Need {
    #[default]
    Nothing,
    Better,
    Any,
}

/// The range, the profile's index and what to do without a route. A change needs a new query.
type Terms = (f32, usize, WhenUnreachable);

fn terms_of(now: &Situation, goal: &PathQuery) -> Terms {
    (goal.range, now.view.index, now.gait.when_unreachable)
}

/// A query that was sent, with copies of the parts that are read in every frame.
#[derive(Clone, Debug)]
struct Asked {
    goal: Vec3,
    terms: Terms,
    query: Box<PathQuery>,
}

/// What is seldom read is boxed: a crowd's time goes on fetching its walkers from memory.
#[derive(Clone, Debug, Default)]
pub struct Planner {
    pub route: Option<Route>,
    /// Why the latest query did not reach the goal.
    failure: Option<Box<PathError>>,
    /// A failure that has not been reported yet.
    pub news: Option<Box<PathError>>,
    pub outgoing: Option<Box<PathQuery>>,
    pub answer: Option<Box<Result<Path, PathError>>>,
    /// The latest query, and whether its answer is still to come.
    asked: Option<Asked>,
    pub waiting: bool,
    need: Need,
    /// Whether the answer to come is wanted only if it is better.
    optional: bool,
    /// What a shortcut that was asked for must cost less than.
    cost_to_beat: Option<f32>,
    cooldown: f32,
    review: Watch,
    scout: Watch,
}

/// Fires when the grid has changed, but not more often than its period.
#[derive(Clone, Copy, Debug, Default)]
struct Watch {
    revision: u64,
    wait: f32,
}

impl Watch {
    /// The revision last seen, if it is time to look again.
    fn due(&mut self, now: &Situation, period: f32) -> Option<u64> {
        // The phase is kept, so that a crowd's checks stay spread over the frames.
        self.wait -= now.seconds;
        if self.wait > 0.0 {
            return None;
        }
        self.wait = self.wait % period + period;
        let seen = std::mem::replace(&mut self.revision, now.view.revision());
        (seen != self.revision).then_some(seen)
    }
}

impl Planner {
    /// `phase`, from 0 to 1, sets this planner's checks apart from those of others.
    pub fn new(phase: f32) -> Self {
        let watch = |period: f32| Watch { revision: 0, wait: phase * period };
        Self { review: watch(REVIEW_PERIOD), scout: watch(SCOUT_PERIOD), ..Self::default() }
    }

    pub fn failure(&self) -> Option<&PathError> {
        self.failure.as_deref()
    }

    /// Gives up on a goal that cannot be used.
    pub fn refuse(&mut self, error: PathError) {
        self.route = None;
        self.fail(error);
    }

    pub fn replan(&mut self) {
        self.need = Need::Any;
    }

    /// Forgets the query under way, whose answer is of no more use.
    pub fn restart(&mut self) {
        (self.waiting, self.answer, self.outgoing) = (false, None, None);
        (self.failure, self.cooldown, self.need) = (None, 0.0, Need::Any);
        self.route.iter_mut().for_each(|route| route.ending = Ending::Cut);
    }

    pub fn update<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>, goal: &PathQuery) {
        self.cooldown -= now.seconds;
        self.cost_to_beat = self.cost_to_beat.filter(|_| self.waiting || self.answer.is_some());
        if let Some(answer) = self.answer.take() {
            self.consider(now, here, goal, *answer);
        }
        let next_link = self.route.as_ref().and_then(|route| route.corner_after()?.link);
        if self.review.due(now, REVIEW_PERIOD).is_some() && !self.is_open_ahead(now, here)
            || next_link.is_some_and(|link| {
                GridView { inner: now.view }.link_state(link) != Some(LinkState::Connected)
            })
        {
            self.check_route(now, here);
        }
        if !self.waiting {
            self.follow_goal(now, here, goal);
            if let Some(since) = self.scout.due(now, SCOUT_PERIOD) {
                self.scout(now, here, goal, since);
            }
        }
    }

    /// Sends a query, if one is needed and it is time.
    pub fn ask<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>, goal: &PathQuery) {
        if self.need == Need::Nothing || self.waiting || self.cooldown > 0.0 {
            return;
        }
        // A goal with no floor is blocked, not cut off, so it is approached whatever the gait says.
        let partial = now.gait.when_unreachable == WhenUnreachable::Approach
            || self.failure() == Some(&PathError::InvalidGoal);
        let query = PathQuery { start: now.view.position(here), partial, ..goal.clone() }
            .with_profile(&now.view.profile().name);
        self.outgoing = Some(Box::new(query.clone()));
        self.asked =
            Some(Asked { goal: goal.goal, terms: terms_of(now, goal), query: Box::new(query) });
        self.optional = std::mem::take(&mut self.need) == Need::Better;
        (self.waiting, self.cooldown) = (true, ASK_PERIOD);
        self.scout.revision = now.view.revision();
    }

    pub fn is_open_ahead<'g>(&self, now: &Situation<'g>, here: CellPoint<'g>) -> bool {
        self.route
            .as_ref()
            .is_some_and(|route| route.is_open_for(&now.view, here, now.look_ahead()))
    }

    pub fn check_route<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>) -> Option<f32> {
        let route = self.route.as_mut()?;
        // A corner that is out of sight is not yet a blocked route.
        route.rejoin_if_hidden(&now.view, here);
        let cost = route.review(&now.view, here);
        if route.ending == Ending::Cut {
            self.need = if self.waiting && !self.optional { self.need } else { Need::Any };
            self.optional = false;
            return None;
        }
        cost
    }

    fn consider<'g>(
        &mut self,
        now: &Situation<'g>,
        here: CellPoint<'g>,
        goal: &PathQuery,
        answer: Result<Path, PathError>,
    ) {
        let Some(asked) = self.asked.as_ref().map(|asked| (*asked.query).clone()) else { return };
        let path = match answer {
            Ok(path) => path,
            Err(PathError::InvalidStart | PathError::NotReady) => return self.replan(),
            Err(PathError::TimedOut | PathError::KeptChanging | PathError::QueueFull) => {
                self.cooldown = 1.0;
                return self.replan();
            }
            Err(error) => {
                let try_nearest = error == PathError::InvalidGoal && !asked.partial;
                self.need = if try_nearest { Need::Any } else { Need::Nothing };
                self.route = None;
                return self.fail(error);
            }
        };
        let ending = if path.is_partial() {
            Ending::Nearest
        } else if now.gap_to(&asked, path.end()) <= asked.range + 1e-3 && asked.range > 0.0 {
            Ending::InRange
        } else {
            Ending::Point
        };
        // Most looks for a shortcut find none, which shows without walking either route.
        let is_no_better = self.cost_to_beat.take().is_some_and(|cost| path.cost() > cost);
        if is_no_better
            && self.optional
            && self.serves_as(path.end(), ending, now)
            && asked.goal == goal.goal
        {
            return;
        }
        let mut route = Route::new(&path, ending, asked.goal);
        if path.is_partial() {
            self.fail(now.view.check(&asked).err().unwrap_or(PathError::LimitReached));
        } else {
            self.failure = None;
            route.follow(now, here, goal);
        }
        route.rejoin_if_hidden(&now.view, here);
        let cost = route.review(&now.view, here);
        let old_cost = self.optional.then(|| self.check_route(now, here)).flatten();
        let same_purpose = self.serves_as(route.end(), ending, now);
        if let Some(old_cost) = old_cost
            && cost.is_none_or(|cost| same_purpose && cost > old_cost * WORTH_A_CHANGE)
        {
            return;
        }
        self.need = if cost.is_some() { Need::Nothing } else { Need::Any };
        self.route = Some(route);
    }

    /// Whether the present route ends as well as one to `end` would.
    fn serves_as(&self, end: Vec3, ending: Ending, now: &Situation) -> bool {
        self.route.as_ref().is_some_and(|old| {
            old.ending == ending
                && (ending == Ending::InRange || old.end().distance(end) <= now.view.cell_size)
        })
    }

    fn fail(&mut self, error: PathError) {
        if self.failure.replace(Box::new(error.clone())).is_none() {
            self.news = Some(Box::new(error));
        }
    }

    fn follow_goal<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>, goal: &PathQuery) {
        let Some(asked) = self.asked.as_ref().filter(|asked| asked.terms == terms_of(now, goal))
        else {
            return self.replan();
        };
        if asked.goal == goal.goal
            && self.route.as_ref().is_none_or(|route| route.goal == goal.goal)
        {
            return;
        }
        let (feet, drift) = (now.view.position(here), asked.goal.distance(goal.goal));
        let has_drifted = |distance: f32| drift > 0.1 * distance + now.view.cell_size;
        let need = match self.route.as_mut().filter(|_| self.failure.is_none()) {
            None if has_drifted(feet.distance(goal.goal)) => Need::Any,
            // A short move may have taken the goal out of its pen.
            None if drift > now.view.cell_size
                && self.cooldown <= 0.0
                && self.failure.as_deref() != Some(&PathError::LimitReached) =>
            {
                match now.view.check(&PathQuery { start: feet, ..goal.clone() }) {
                    Ok(()) => Need::Any,
                    Err(_) => {
                        self.cooldown = REVIEW_PERIOD;
                        Need::Nothing
                    }
                }
            }
            None => Need::Nothing,
            Some(route) => match route.follow(now, here, goal) {
                false => Need::Any,
                true if has_drifted(route.remaining(feet)) => Need::Better,
                true => Need::Nothing,
            },
        };
        if need > self.need {
            self.need = need;
        }
    }

    fn scout<'g>(
        &mut self,
        now: &Situation<'g>,
        here: CellPoint<'g>,
        goal: &PathQuery,
        since: u64,
    ) {
        let (view, feet) = (&now.view, now.view.position(here));
        let mut changes = now.changes.since(since).peekable();
        if self.need != Need::Nothing || changes.peek().is_none() {
            return;
        }
        let cost = self.check_route(now, here);
        let worth_asking = match (cost, &self.route) {
            (Some(cost), Some(route)) if self.failure.is_none() => {
                let beyond = if route.ending == Ending::InRange {
                    route.end().distance(goal.goal)
                } else {
                    0.0
                };
                let bound = cost * WORTH_A_CHANGE + beyond * view.graph.least_cost();
                let towards = if beyond > 0.0 { goal.goal } else { route.end() };
                let could_be_shorter = view.shortcut_test(feet, towards, bound);
                // The floor that stands in for a blocked goal is due for another look.
                let stands_in =
                    route.ending == Ending::Point && now.gap_to(goal, route.end()) > view.cell_size;
                let around_goal =
                    Bounds::new(goal.goal, goal.goal).grown(route.end().distance(goal.goal));
                (stands_in || could_be_shorter(&Bounds::EVERYWHERE))
                    && changes.any(|bounds| {
                        could_be_shorter(&bounds) || stands_in && bounds.intersects(around_goal)
                    })
            }
            (_, Some(_)) => true,
            (_, None) => !matches!(
                view.check(&PathQuery { start: feet, ..goal.clone() }),
                Err(PathError::NoPath | PathError::BadInput(_))
            ),
        };
        if worth_asking && self.need == Need::Nothing {
            self.need = Need::Better;
            self.cost_to_beat = cost
                .filter(|_| self.failure.is_none() && self.cooldown <= 0.0)
                .map(|cost| cost * WORTH_A_CHANGE);
        }
    }

    /// Called at the end of a route that has not led to an arrival.
    pub fn ran_out(&mut self, feet: Vec3) {
        let has_moved =
            self.asked.as_ref().is_some_and(|asked| asked.query.start.distance(feet) > 0.5);
        let goes_on = match self.failure() {
            None => true,
            Some(PathError::LimitReached) => has_moved,
            Some(_) => false,
        };
        if goes_on && !self.waiting {
            self.replan();
        }
    }
}

impl Route {
    fn rejoin_if_hidden<'g>(&mut self, view: &GraphView<'g>, here: CellPoint<'g>) {
        if view.walk_straight(here, self.corner()).is_err() {
            self.rejoin(view, here);
        }
    }

    /// Keeps the end with a goal that moves, without a search. False if that takes one.
    fn follow<'g>(&mut self, now: &Situation<'g>, here: CellPoint<'g>, goal: &PathQuery) -> bool {
        let (view, shift) = (&now.view, goal.goal - self.goal);
        if shift.length() <= 0.05 * self.remaining(view.position(here)) {
            return true;
        }
        let end = match self.ending {
            Ending::InRange => view.locate_near(self.end() + shift.with_y(0.0)).map(|near| near.0),
            Ending::Point if goal.range == 0.0 => view.snap(goal.goal),
            _ => None,
        };
        let serves = |end: &Vec3| {
            self.ending != Ending::InRange || now.gap_to(goal, *end) <= goal.range + view.cell_size
        };
        let end = end.map(|end| view.position(end)).filter(serves);
        let moved = end.is_some_and(|end| self.move_end(view, here, end));
        if moved {
            self.goal = goal.goal;
        }
        moved
    }
}
