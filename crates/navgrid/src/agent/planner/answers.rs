//! Decides whether to take the path that has come.

use super::{Asked, Need, Planner, Request, terms_of};
use crate::{
    agent::{
        corridor::{Corridor, Ending},
        goal::gap_to,
        situation::Situation,
    },
    error::PathError,
    graph::cell_point::CellPoint,
    path::result::Path,
    search::query::PathQuery,
};

/// A new corridor replaces one that still works only at this share of its cost, or less.
pub const WORTH_A_CHANGE: f32 = 0.98;
/// The same for a restless walker, which then keeps to its side.
const WORTH_A_TURNABOUT: f32 = 0.8;

impl Asked {
    /// Whether it was for the walker's own graph and present goal, and its answer is taken at any cost.
    fn is_plain(&self, now: &Situation, goal: &PathQuery) -> bool {
        (self.need, self.goal, self.terms) == (Need::Any, goal.goal, terms_of(now, goal))
            && !self.has_keep_outs
    }
}

impl Planner {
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
        // The query stood in for a look at the grid's changes, but one round bodies may miss a way that has opened.
        if asked.has_keep_outs && self.failure.is_some() {
            self.want(Need::Better);
        }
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
        let is_in_sight = new.keep_in_sight(&now.view, here, &self.keep_outs);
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
            && (old.ending != Ending::Nearest || path.is_partial())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        ChangeLog, Floor, Gait, Grid,
        agent::keep_out::{Cause, KeepOut},
        fixtures::*,
    };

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

    /// A planner that has been led up to a wall, with that corridor, and its goal beyond.
    fn walled_off(walled: &Grid) -> (Planner, Option<Corridor>, PathQuery) {
        let (goal, changes) = (PathQuery::new(at(0, 0), at(59, 5)), ChangeLog::default());
        let now = Situation::new(walled.default_view(), &changes, Gait::default(), 0.1);
        let (mut planner, mut corridor) = (Planner::default(), None);
        planner.want(Need::Any);
        planner.ask(&now, at(0, 0), &goal);
        let query = planner.take_query().unwrap();
        planner.deliver(walled.find_path(&query));
        planner.consider(&now, center(walled, 0, 0), &goal, &mut corridor);
        planner.pass_time(1.0);
        assert_eq!(corridor.as_ref().unwrap().ending, Ending::Nearest);
        (planner, corridor, goal)
    }

    #[test]
    fn an_answer_that_is_of_no_use_does_not_leave_a_walker_content_with_the_nearest_place() {
        let walled = field(60, 30, |x, _| if x == 20 { '#' } else { '.' });
        let open = edited(&walled, |edit| edit.set_cell((20, 5).into(), Floor::at(0.0)));
        let changes = ChangeLog::default();
        let now = Situation::new(walled.default_view(), &changes, Gait::default(), 0.1);
        // There is no way round a body, or the way has shut again.
        for (need, is_found) in [(Need::Detour, false), (Need::Better, true)] {
            let (mut planner, mut corridor, goal) = walled_off(&walled);
            if !is_found {
                planner.keep_outs.add(KeepOut {
                    center: at(9, 9),
                    radius: 1.0,
                    cause: Cause::Body,
                });
            }
            planner.want(need);
            assert!(planner.ask(&now, at(0, 0), &goal));
            planner.deliver(if is_found { open.find_path(&goal) } else { Err(PathError::NoPath) });
            planner.consider(&now, center(&walled, 0, 0), &goal, &mut corridor);
            assert!(!planner.is_content(), "{need:?}");
        }
    }

    #[test]
    fn a_path_that_is_cut_while_it_is_searched_for_is_not_taken_on_trust() {
        for is_recorded in [true, false] {
            assert_eq!(ending_after_shutting((40, 5), is_recorded), Ending::Cut);
            assert_eq!(ending_after_shutting((40, 25), is_recorded), Ending::Point);
        }
    }
}
