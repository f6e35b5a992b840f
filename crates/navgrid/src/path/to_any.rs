//! The path to the nearest of many goals. Only those that could win are snapped and searched for.

use glam::Vec3Swizzles;

use super::{
    find::{Ends, Workspace},
    result::Path,
};
use crate::{
    error::PathError,
    graph::{cell_point::CellPoint, cell_ref::CellKey, view::GraphView},
    lattice::rect::CellRect,
    search::{
        goal_floors::Wanted, goal_list::GoalList, goal_set::GoalSet, heuristic::Heuristic,
        query::PathQuery,
    },
    trig,
};

/// The goals of the first search: enough that one behind a wall does not make it a long one.
const FIRST_BATCH: usize = 6;

/// A goal that can be reached.
struct Candidate<'g> {
    index: usize,
    columns: CellRect,
    ending: Ending<'g>,
}

enum Ending<'g> {
    Point(CellPoint<'g>),
    InRange(GoalSet),
}

/// The goals that have been looked at, which are all those up to some distance.
struct Shortlist<'q, 'g> {
    view: GraphView<'g>,
    query: &'q PathQuery,
    list: &'q GoalList,
    start: CellPoint<'g>,
    /// The square of that distance.
    seen: f32,
    candidates: Vec<Candidate<'g>>,
    error: PathError,
}

impl PathQuery {
    /// This query with one goal of its list in place of them all.
    fn for_goal(&self, list: &GoalList, index: usize) -> Self {
        let (goal, volume) = (list.points[index], list.volume(index).cloned());
        let (start, range, in_sight) = (self.start, self.range, self.in_sight);
        let (mode, smooth, max_expanded) = (self.mode, self.smooth, self.max_expanded);
        Self { start, goal, volume, range, in_sight, mode, smooth, max_expanded, ..Self::default() }
    }
}

impl<'g> Shortlist<'_, 'g> {
    /// Looks at the goals up to a square of the distance, nearest first, until there are `enough`.
    fn widen(&mut self, most: f32, enough: usize, scratch: &mut GoalSet) {
        let mut new = smallvec::SmallVec::<[(f32, usize); 32]>::new();
        self.list.for_each_within(self.query.start.xz(), most, |index, square| {
            new.extend((square > self.seen).then_some((square, index)));
        });
        new.sort_unstable_by_key(|(square, index)| (square.to_bits(), *index));
        for (square, index) in new {
            if self.candidates.len() >= enough && square > self.seen {
                return;
            }
            self.seen = square;
            match self.settle(index, scratch) {
                Ok((columns, ending)) => self.candidates.push(Candidate { index, columns, ending }),
                Err(PathError::NoPath) => self.error = PathError::NoPath,
                Err(_) => {}
            }
        }
        self.seen = self.seen.max(most);
    }

    fn settle(
        &self,
        index: usize,
        scratch: &mut GoalSet,
    ) -> Result<(CellRect, Ending<'g>), PathError> {
        let view = &self.view;
        let goal = if self.query.range > 0.0 || self.list.volume(index).is_some() {
            view.settle_goal(
                self.start,
                &self.query.for_goal(self.list, index),
                Wanted::Path,
                scratch,
            )?
            .goal
        } else {
            let goal = view.snap(self.list.points[index]).ok_or(PathError::InvalidGoal)?;
            Some(
                view.graph
                    .reaches(self.start.cell, goal.cell)
                    .then_some(goal)
                    .ok_or(PathError::NoPath)?,
            )
        };
        Ok(match goal {
            Some(goal) => (CellRect::single(goal.cell.column()), Ending::Point(goal)),
            None => (scratch.columns, Ending::InRange(scratch.clone())),
        })
    }

    fn gather(&mut self, enough: usize, scratch: &mut GoalSet) {
        while self.candidates.len() < enough && self.seen < f32::INFINITY {
            let next = match self.seen {
                ..0.0 => self.list.least_square(self.query.start.xz()),
                seen => (6.0 * seen).max(64.0 * self.view.cell_size * self.view.cell_size),
            };
            let is_last = next > self.list.most_square(self.query.start.xz());
            self.widen(if is_last { f32::INFINITY } else { next }, enough, scratch);
        }
    }

    /// Adds the goals that a route of less than `cost` might lead to, and keeps only such. Returns how
    /// many of those are new.
    fn keep_rivals(&mut self, cost: f32, scratch: &mut GoalSet) -> usize {
        let (view, start) = (self.view, self.start.cell.column());
        let reach = view.reach_of(start, cost);
        let snap = view.grid.settings.search.snap_horizontal.max(view.cell_size);
        let slack = snap
            + self.query.range
            + self.list.extent
            + view.position(self.start).xz().distance(self.query.start.xz());
        let known = self.candidates.len();
        self.widen(trig::squared(reach + slack), usize::MAX, scratch);
        let is_near = |candidate: &Candidate| {
            let cells = match candidate.ending {
                Ending::Point(goal) => {
                    view.in_metres(goal.fixed() - self.start.fixed()).length() / view.cell_size
                }
                Ending::InRange(_) => candidate.columns.gap_to(start).as_vec2().length() - 1.0,
            };
            cells * view.cell_size <= reach
        };
        let new = self.candidates[known..].iter().filter(|candidate| is_near(candidate)).count();
        self.candidates.retain(is_near);
        new
    }

    /// One search for all the candidates.
    fn search(&self, workspace: &mut Workspace) -> Result<Path, PathError> {
        let (view, graph, start) = (&self.view, self.view.graph, self.start);
        workspace.goals.clear();
        for candidate in &self.candidates {
            match &candidate.ending {
                Ending::Point(goal) => workspace.goals.insert(goal.cell),
                Ending::InRange(floors) => workspace.goals.add(floors),
            }
        }
        let heuristic = Heuristic::new(graph, start.cell.column(), workspace.goals.columns)
            .with_parts(self.candidates.iter().map(|candidate| candidate.columns));
        let first = &self.candidates[0];
        let query = PathQuery {
            partial: self.query.partial,
            ..self.query.for_goal(self.list, first.index)
        };
        let goal = match first.ending {
            Ending::Point(goal) if self.candidates.len() == 1 => Some(goal),
            _ => None,
        };
        let ends = view.find_corners(
            &query,
            Ends { start, goal, partial: false },
            &heuristic,
            workspace,
            None,
        )?;
        let end = workspace.corners.first().map(|corner| corner.key);
        let winner = end.and_then(|end| self.winner_at(end)).unwrap_or(first);
        let goal = match winner.ending {
            Ending::Point(goal) if !ends.0.partial => Some(goal),
            _ => None,
        };
        let path = view.shape(&query, (Ends { goal, ..ends.0 }, ends.1), workspace);
        Ok(Path { goal_index: Some(winner.index), ..path })
    }

    /// The candidate that a floor serves, or else the one that it is nearest to.
    fn winner_at(&self, end: CellKey) -> Option<&Candidate<'g>> {
        let cell = self.view.graph.cell(end);
        self.candidates.iter().min_by_key(|candidate| {
            let serves = match &candidate.ending {
                Ending::Point(goal) => goal.cell == cell,
                Ending::InRange(floors) => floors.contains(cell),
            };
            (
                !serves,
                self.list.points[candidate.index].distance(self.view.center(cell)).to_bits(),
                candidate.index,
            )
        })
    }
}

impl<'g> GraphView<'g> {
    fn shortlist<'q>(
        &self,
        query: &'q PathQuery,
        list: &'q GoalList,
    ) -> Result<Shortlist<'q, 'g>, PathError> {
        let start = self.snap(query.start).ok_or(PathError::InvalidStart)?;
        let (candidates, error) = (Vec::with_capacity(2 * FIRST_BATCH), PathError::InvalidGoal);
        Ok(Shortlist { view: *self, query, list, start, seen: -1.0, candidates, error })
    }

    pub(super) fn check_any(
        &self,
        query: &PathQuery,
        list: &GoalList,
        scratch: &mut GoalSet,
    ) -> Result<(), PathError> {
        let mut shortlist = self.shortlist(query, list)?;
        shortlist.gather(1, scratch);
        if shortlist.candidates.is_empty() { Err(shortlist.error) } else { Ok(()) }
    }

    pub(super) fn answer_any(
        &self,
        query: &PathQuery,
        list: &GoalList,
        workspace: &mut Workspace,
    ) -> Result<Path, PathError> {
        let mut shortlist = self.shortlist(query, list)?;
        shortlist.gather(1, &mut workspace.goals);
        let Some(first) = shortlist.candidates.first() else {
            let index = list
                .nearest_to(query.start.xz())
                .filter(|_| query.partial)
                .ok_or(shortlist.error)?;
            let query = PathQuery { partial: true, ..query.for_goal(list, index) };
            return Ok(Path { goal_index: Some(index), ..self.answer(&query, workspace, None)? });
        };
        // The nearest as the crow flies is most likely the nearest on foot, if it is in plain sight.
        if !matches!(first.ending, Ending::Point(goal) if self.graph.sees(shortlist.start, goal)) {
            shortlist.gather(FIRST_BATCH, &mut workspace.goals);
        }
        let path = shortlist.search(workspace)?;
        if path.partial || shortlist.keep_rivals(path.cost, &mut workspace.goals) == 0 {
            return Ok(path);
        }
        let better = shortlist.search(workspace).ok();
        Ok(better.filter(|better| !better.partial && better.cost < path.cost).unwrap_or(path))
    }
}
