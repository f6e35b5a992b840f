//! Decides when a walker needs a new path, and whether to take the one that comes.

mod jams;

use glam::Vec3;

use super::{
    corridor::{Corridor, Ending},
    gait::WhenUnreachable,
    goal::gap_to,
    keep_out::KeepOuts,
    situation::Situation,
};
use crate::{
    error::PathError, graph::cell_point::CellPoint, path::result::Path, search::query::PathQuery,
};

/// The least seconds between two queries.
const ASK_PERIOD: f32 = 0.1;
/// More useless answers in a row than this take about as long as it takes to be stuck.
const MOST_FUTILE: u8 = 16;
/// A new corridor replaces one that still works only at this share of its cost, or less.
pub const WORTH_A_CHANGE: f32 = 0.98;
/// The same, while orders come less than the seconds below apart. A walker then keeps to its side.
const WORTH_A_TURNABOUT: f32 = 0.8;
const RESTLESS: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Need {
    #[default]
    Nothing,
    /// A path that is cheaper than the corridor.
    Better,
    /// A path round the keep-outs, if there is one.
    Detour,
    /// A path round them to where it came from.
    WayBack,
    Any,
}

/// All of a goal but its place. A change needs a new query.
pub type Terms = (f32, bool, usize, WhenUnreachable);

pub fn terms_of(now: &Situation, goal: &PathQuery) -> Terms {
    (goal.range, goal.in_sight, now.view.index, now.gait.when_unreachable)
}

/// What is kept of a query that was sent.
#[derive(Clone, Copy, Debug)]
pub struct Asked {
    start: Vec3,
    pub goal: Vec3,
    pub terms: Terms,
    need: Need,
    is_partial: bool,
    has_keep_outs: bool,
}

impl Asked {
    /// Whether it was for the walker's own graph and present goal, and its answer is taken at any cost.
    fn is_plain(&self, now: &Situation, goal: &PathQuery) -> bool {
        (self.need, self.goal, self.terms) == (Need::Any, goal.goal, terms_of(now, goal))
            && !self.has_keep_outs
    }
}

#[derive(Clone, Debug, Default)]
enum Request {
    #[default]
    None,
    Outgoing(Box<PathQuery>),
    Sent,
    Answered(Box<Result<Path, PathError>>),
}

#[derive(Clone, Debug, Default)]
pub struct Planner {
    /// Why the latest query did not reach the goal.
    failure: Option<Box<PathError>>,
    /// Whether that has yet to be reported.
    has_news: bool,

    request: Request,
    pub asked: Option<Asked>,

    need: Need,
    cooldown: f32,
    /// Seconds for which another order would be one too many.
    restless_for: f32,
    pub is_restless: bool,
    /// Whether the keep-outs have just been found to leave no way.
    is_shut_in: bool,
    /// How many paths in a row could not be walked by the time that they came.
    futile_answers: u8,
    pub keep_outs: KeepOuts,
    /// Where to withdraw to if there is no way round the jam among those, and the most metres that one may add.
    way_back: Option<Vec3>,
    longest_bypass: f32,
    /// The seconds that it has left to get there, once it is on its way. Meanwhile it asks for no other path.
    withdraws_for: f32,
}

impl Planner {
    pub fn failure(&self) -> Option<&PathError> {
        self.failure.as_deref()
    }

    #[inline]
    pub fn take_news(&mut self) -> Option<PathError> {
        std::mem::take(&mut self.has_news).then(|| self.failure().cloned()).flatten()
    }

    #[inline]
    pub fn take_query(&mut self) -> Option<PathQuery> {
        if !self.has_query() {
            return None;
        }
        match std::mem::replace(&mut self.request, Request::Sent) {
            Request::Outgoing(query) => Some(*query),
            _ => None,
        }
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        matches!(self.request, Request::Outgoing(_) | Request::Sent)
    }

    #[inline]
    pub fn has_query(&self) -> bool {
        matches!(self.request, Request::Outgoing(_))
    }

    /// Whether a path is on its way, or is about to be asked for.
    pub fn is_replanning(&self) -> bool {
        self.is_waiting()
            || self.has_answer()
            || self.need == Need::Any && self.cooldown <= ASK_PERIOD
    }

    pub fn has_new_order(&self) -> bool {
        self.restless_for > 0.0
    }

    pub fn asks_in_vain(&self) -> bool {
        self.futile_answers > MOST_FUTILE
    }

    pub fn is_shut_in(&self) -> bool {
        self.is_shut_in && !self.keep_outs.is_empty()
    }

    #[inline]
    pub fn has_answer(&self) -> bool {
        matches!(self.request, Request::Answered(_))
    }

    /// Whether it has nothing to ask, and waits for nothing.
    #[inline]
    pub fn is_content(&self) -> bool {
        self.need == Need::Nothing && matches!(self.request, Request::None)
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.is_content() && !self.is_timed()
    }

    /// Whether time that passes would change anything in it.
    #[inline]
    pub fn is_timed(&self) -> bool {
        self.cooldown > 0.0
            || self.withdraws()
            || self.has_new_order()
            || !self.keep_outs.is_empty()
    }

    pub fn deliver(&mut self, answer: Result<Path, PathError>) {
        if self.is_waiting() {
            self.request = Request::Answered(Box::new(answer));
        }
    }

    pub fn want(&mut self, need: Need) {
        if need > self.need {
            self.need = need;
        }
    }

    /// Called when the corridor is cut. An answer that was optional is now needed.
    pub fn want_any(&mut self) {
        let is_open = !matches!(self.request, Request::None);
        match self
            .asked
            .as_mut()
            .filter(|asked| is_open && !asked.has_keep_outs && asked.need != Need::WayBack)
        {
            Some(asked) => asked.need = Need::Any,
            None => self.need = Need::Any,
        }
    }

    /// Forgets the query under way, whose answer is of no more use.
    pub fn restart(&mut self) {
        let is_restless = self.restless_for > 0.0 && self.failure.is_none();
        *self = Self {
            need: if is_restless { Need::Better } else { Need::Any },
            is_restless,
            restless_for: RESTLESS,
            asked: self.asked,

            ..Self::default()
        };
    }

    /// Forgets the query under way, and asks it again.
    pub fn ask_again(&mut self) {
        (self.request, self.cooldown) = (Request::None, 0.0);
        self.want(Need::Any);
    }

    pub fn fail(&mut self, error: PathError) {
        self.has_news |= self.failure.replace(Box::new(error)).is_none();
    }

    pub fn pass_time(&mut self, seconds: f32) {
        self.cooldown = (self.cooldown - seconds).max(0.0);
        self.restless_for = (self.restless_for - seconds).max(0.0);
        if self.is_restless && self.restless_for == 0.0 {
            self.is_restless = false;
            self.want(Need::Better);
        }
        self.keep_outs.age(seconds);
        if self.withdraws() {
            self.withdraws_for -= seconds;
            if !self.withdraws() {
                self.ask_after(0.0);
            }
        }
    }

    /// Sends a query if one is needed and it is time, and says whether it did.
    pub fn ask(&mut self, now: &Situation, start: Vec3, goal: &PathQuery) -> bool {
        if self.need == Need::Nothing
            || !matches!(self.request, Request::None)
            || self.cooldown > 0.0
        {
            return false;
        }
        let need = match std::mem::take(&mut self.need) {
            Need::Better if self.withdraws() => return false,
            _ if self.withdraws() => Need::WayBack,
            need => need,
        };
        let has_keep_outs = !self.keep_outs.is_empty()
            && (matches!(need, Need::Detour | Need::WayBack) || !self.is_shut_in);
        // A goal with no floor is blocked, not cut off, so it is approached whatever the gait says.
        let partial = !has_keep_outs
            && need != Need::WayBack
            && (now.gait.when_unreachable == WhenUnreachable::Approach
                || self.failure() == Some(&PathError::InvalidGoal));
        let keep_out = has_keep_outs.then(|| self.keep_outs.zones(&now.view));
        let filter =
            Some(&now.view.graph.access.filter).filter(|filter| !filter.is_empty()).cloned();
        let back = self.way_back.filter(|_| need == Need::WayBack);
        let to = back.map_or_else(|| goal.clone(), |back| PathQuery::new(start, back));
        let query = PathQuery { start, partial, keep_out, filter, ..to };
        self.request = Request::Outgoing(Box::new(query.with_profile(&now.view.profile().name)));
        let terms = terms_of(now, goal);
        self.asked =
            Some(Asked { start, goal: goal.goal, terms, need, is_partial: partial, has_keep_outs });
        self.cooldown = ASK_PERIOD;
        true
    }

    /// Makes a corridor of the answer, if one has come, and takes that if it should.
    pub fn consider<'g>(
        &mut self,
        now: &Situation<'g>,
        here: CellPoint<'g>,
        goal: &PathQuery,
        corridor: &mut Option<Corridor>,
    ) {
        let (Some(asked), true) = (self.asked, self.has_answer()) else { return };
        let Request::Answered(answer) = std::mem::take(&mut self.request) else { return };

        let query = PathQuery { start: asked.start, goal: asked.goal, ..goal.clone() };
        if asked.need == Need::WayBack {
            return self.consider_way_back(now, here, asked, *answer, corridor);
        }
        if asked.has_keep_outs {
            let is_too_far = |path: &Path| {
                let known = corridor.as_ref().map_or(f32::MAX, |way| way.remaining(asked.start));
                self.keep_outs.has_jam() && path.length() - known > self.longest_bypass
            };
            if !(*answer)
                .as_ref()
                .is_ok_and(|path| is_detour(now, &query, path) && !is_too_far(path))
            {
                return self.take_no_detour(asked);
            }
            self.is_shut_in = false;
        }
        let path = match *answer {
            Ok(path) => path,
            Err(error) => return self.take_error(error, asked, corridor),
        };
        let mut new = Corridor::new(&path, ending_of(now, &query, &path), asked.goal);
        if path.is_partial() {
            self.fail(now.view.check(&query).err().unwrap_or(PathError::LimitReached));
        } else {
            self.failure = None;
            new.follow(now, here, goal, &self.keep_outs);
        }
        let is_in_sight = now.view.walk_straight(here, new.corner()).is_ok();
        if !is_in_sight {
            new.rejoin(&now.view, here, &self.keep_outs);
        }
        // A crowd that sets out together would take several frames' time to check its paths again.
        let cost = if is_in_sight && asked.is_plain(now, goal) && is_current(now, &path, &new) {
            new.set_cost(&now.view, path.start(), path.cost());
            Some(path.cost())
        } else {
            new.review(&now.view, here)
        };
        self.futile_answers =
            if cost.is_some() { 0 } else { self.futile_answers.saturating_add(1) };
        // A keep-out may have moved the end of a link, to where it is not on the real grid.
        if cost.is_none() && asked.has_keep_outs {
            return self.take_no_detour(asked);
        }
        if asked.need == Need::Better
            && let Some(old) = corridor.as_mut().filter(|old| old.ending != Ending::Cut)
            && (old.follow(now, here, goal, &self.keep_outs) || old.ending == Ending::Nearest)
            && let Some(old_cost) = old.review(&now.view, here)
        {
            let worth = if self.is_restless { WORTH_A_TURNABOUT } else { WORTH_A_CHANGE };
            let ends_as_well = old.ending == new.ending
                && (new.ending == Ending::InRange && old.goal == new.goal
                    || old.end().distance(new.end()) <= now.view.cell_size);
            if cost.is_none_or(|cost| ends_as_well && cost > old_cost * worth) {
                return;
            }
        }
        self.want(if cost.is_some() { Need::Nothing } else { Need::Any });
        *corridor = Some(new);
    }

    fn take_error(&mut self, error: PathError, asked: Asked, corridor: &mut Option<Corridor>) {
        /// Seconds before a request that the game's queue gave up on is made again.
        const BACK_OFF: f32 = 1.0;
        match error {
            PathError::InvalidStart | PathError::NotReady => self.want(Need::Any),
            PathError::TimedOut | PathError::KeptChanging | PathError::QueueFull => {
                (self.need, self.cooldown) = (Need::Any, BACK_OFF);
            }
            error => {
                let try_nearest = error == PathError::InvalidGoal && !asked.is_partial;
                self.need = if try_nearest { Need::Any } else { Need::Nothing };
                *corridor = None;
                self.fail(error);
            }
        }
    }

    /// Called at the end of a corridor that has not led to an arrival.
    pub fn ran_out(&mut self, feet: Vec3) {
        let has_moved = self.asked.is_some_and(|asked| asked.start.distance(feet) > 0.5);
        let goes_on = match self.failure() {
            None => true,
            Some(PathError::LimitReached) => has_moved,
            Some(_) => false,
        };
        if goes_on {
            self.want_any();
        }
    }
}

/// Whether the grid is as it was along a path, since that was found. A link may have changed anywhere.
fn is_current(now: &Situation, path: &Path, corridor: &Corridor) -> bool {
    path.revision() == now.view.revision()
        || path.links().is_empty()
            && !corridor.is_touched(now, path.start(), path.revision(), f32::MAX)
}

fn ending_of(now: &Situation, query: &PathQuery, path: &Path) -> Ending {
    let is_in_range = || query.range > 0.0 && gap_to(now, query, path.end()) <= query.range + 1e-3;
    match path.is_partial() {
        true => Ending::Nearest,
        false if query.volume.is_some() || is_in_range() => Ending::InRange,
        false => Ending::Point,
    }
}

/// Whether a path round the keep-outs leads to the goal, and not just to a floor beside a body on it.
fn is_detour(now: &Situation, query: &PathQuery, path: &Path) -> bool {
    let is_at_goal =
        |floor| now.view.position(floor).distance(path.end()) < now.view.cell_size / 16.0;
    match ending_of(now, query, path) {
        Ending::Point => now.view.snap(query.goal).is_some_and(is_at_goal),
        ending => ending == Ending::InRange,
    }
}

impl Corridor {
    /// Keeps the end with a goal that moves, without a search. False if that takes one.
    pub fn follow<'g>(
        &mut self,
        now: &Situation<'g>,
        here: CellPoint<'g>,
        goal: &PathQuery,
        keep_outs: &KeepOuts,
    ) -> bool {
        let (view, shift) = (&now.view, goal.goal - self.goal);
        if shift.length() <= 0.05 * self.remaining(view.position(here)) {
            return true;
        }
        let ends = match self.ending {
            Ending::InRange => {
                let end = self.end();
                // Straight at the goal, and well into its range, or else the way that it went.
                let inward = (goal.goal - end)
                    .with_y(0.0)
                    .clamp_length_max(shift.length() + now.body_size());
                [inward, shift.with_y(0.0)].map(|by| view.locate_near(end + by).map(|near| near.0))
            }
            Ending::Point if goal.range == 0.0 => [view.snap(goal.goal), None],
            _ => [None; 2],
        };
        let is_ranged = self.ending == Ending::InRange;
        let serves =
            |end: &Vec3| !is_ranged || gap_to(now, goal, *end) <= goal.range + view.cell_size;
        let mut ends = ends.into_iter().flatten().map(|end| view.position(end)).filter(serves);
        let has_moved = ends.any(|end| self.move_end(view, here, end, keep_outs));
        if has_moved {
            self.goal = goal.goal;
        }
        has_moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ChangeLog, Gait, fixtures::*};

    /// The ending of the corridor that is made of a path round a wall, if a cell is shut before it comes.
    fn ending_after_shutting(column: (i32, i32), is_recorded: bool) -> Ending {
        let before = field(60, 30, |x, z| if x == 20 && z < 5 { '#' } else { '.' });
        let goal = PathQuery::new(at(0, 0), at(59, 5));
        let mut edit = before.edit();
        edit.set_cell(column.into(), None).unwrap();
        let (update, mut changes) = (edit.commit(), ChangeLog::default());
        if is_recorded {
            changes.record(update.grid.revision(), &update.changed);
        }
        let now = Situation::new(update.grid.default_view(), &changes, Gait::default(), 0.1);
        let (mut planner, mut corridor) = (Planner::default(), None);
        planner.want(Need::Any);
        assert!(planner.ask(&now, at(0, 0), &goal));
        planner.deliver(before.find_path(&goal));
        planner.consider(&now, center(&update.grid, 0, 0), &goal, &mut corridor);
        corridor.unwrap().ending
    }

    #[test]
    fn a_path_that_is_cut_while_it_is_searched_for_is_not_taken_on_trust() {
        for is_recorded in [true, false] {
            assert_eq!(ending_after_shutting((40, 5), is_recorded), Ending::Cut);
            assert_eq!(ending_after_shutting((40, 25), is_recorded), Ending::Point);
        }
    }
}
