//! Answers a query: settles its ends, picks a search, and shapes the result.

use std::cell::RefCell;

use glam::Vec3;

use super::{
    builder::PathBuilder,
    flight::Threats,
    result::Path,
    shared::SharedRoutes,
    smooth::smooth,
    waypoint::{Waypoint, lay_out},
};
use crate::{
    error::PathError,
    graph::{
        cell_point::CellPoint,
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
        view::GraphView,
    },
    lattice::{coords::TILE_SIDE, direction::ALL_MOVES},
    search::{
        aim::Aim,
        astar::find_cheapest,
        frontier::{Corner, Frontier, NONE, Outcome},
        goal_floors::Wanted,
        goal_range::GoalRange,
        goal_set::GoalSet,
        heuristic::Heuristic,
        mesh_memory::MeshMemory,
        mesh_search::MeshSearch,
        query::PathQuery,
        refine::refine,
        stairs::Stairs,
        steps::lay_steps,
    },
    settings::search::SearchMode,
};

/// Within this many cells along each axis, the fast mode searches exactly.
const SHORT_RANGE: i32 = TILE_SIDE + TILE_SIDE / 4;

/// A search's result, and the work that it took.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchReport {
    /// The path, or why there is none.
    pub result: Result<Path, PathError>,
    /// How many nodes were expanded.
    pub expanded: u32,
    /// Where they were. Only [`search_traced`](crate::GridView::search_traced) fills this in.
    pub trace: Vec<Vec3>,
}

/// All the memory of a search, kept per thread.
#[derive(Default)]
pub(super) struct Workspace {
    pub goals: GoalSet,
    frontier: Frontier,
    mesh: MeshMemory,
    stairs: Stairs,
    pub corners: Vec<Corner>,
    route: Vec<Waypoint>,
    builder: PathBuilder,
    pub expanded: u32,
    trace: Option<Vec<CellKey>>,
}

fn with_workspace<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());
    // A game's `GoalVolume` or `Geometry` may itself search.
    WORKSPACE.with(|pooled| match pooled.try_borrow_mut() {
        Ok(mut workspace) => work(&mut workspace),
        Err(_) => work(&mut Workspace::default()),
    })
}

/// The cost of a route over ground of one cost. Infinite if it takes a link.
fn cost_of_lines(graph: &Graph, corners: &[Corner]) -> f32 {
    let cells = |[to, from]: &[Corner; 2]| match to.hop {
        NONE => (to.key.column - from.key.column).as_vec2().length(),
        _ => f32::INFINITY,
    };
    corners.array_windows().map(cells).sum::<f32>()
        * graph.least_cost()
        * graph.metric.straight as f32
}

/// The ends of a query that has an answer. The floors to make for are in the workspace.
pub(super) struct Ends<'g> {
    pub start: CellPoint<'g>,
    /// The very point to end on, if the search ends in its cell.
    pub goal: Option<CellPoint<'g>>,
    pub partial: bool,
}

impl<'g> GraphView<'g> {
    pub fn check(&self, query: &PathQuery) -> Result<(), PathError> {
        let view = self.for_query(query)?;
        if query.flees {
            let query = PathQuery { partial: false, ..query.clone() };
            return view.report_on(&query, None).result.map(drop);
        } else if let Some(goals) = &query.goals {
            return with_workspace(|workspace| {
                view.check_any(query, &goals.0, &mut workspace.goals)
            });
        }
        // A goal that can itself be reached spares a look at its range.
        if query.range > 0.0
            && query.volume.is_none()
            && let Some((start, goal)) = view.snap(query.start).zip(view.snap(query.goal))
            && view.graph.reaches(start.cell, goal.cell)
        {
            return Ok(());
        }
        with_workspace(|workspace| {
            view.settle_ends(query, Wanted::Verdict, &mut workspace.goals).map(drop)
        })
    }

    pub(crate) fn for_query(&self, query: &PathQuery) -> Result<Self, PathError> {
        query.validate()?;
        let named = query.profile.as_deref().map(|name| self.grid.settings.profile_index(name));
        let (profile, own) = (named.transpose()?.unwrap_or(self.index), &self.graph.access.filter);
        match query.filter.as_ref().unwrap_or(own) {
            filter if profile == self.index && filter == own => Ok(*self),
            filter => Ok(GraphView::new(self.grid, profile).filtered(filter)?),
        }
    }

    pub fn report_on(&self, query: &PathQuery, trace: Option<Vec<CellKey>>) -> SearchReport {
        self.report_with(query, trace, None)
    }

    pub fn report_with(
        &self,
        query: &PathQuery,
        trace: Option<Vec<CellKey>>,
        shared: Option<&mut SharedRoutes>,
    ) -> SearchReport {
        let view = match self.for_query(query) {
            Ok(view) => view,
            Err(error) => {
                return SearchReport { result: Err(error), expanded: 0, trace: Vec::new() };
            }
        };
        with_workspace(|workspace| {
            (workspace.expanded, workspace.trace) = (0, trace);
            let result = match (&query.goals, shared) {
                (_, Some(shared)) if query.flees => {
                    view.answer_flight(query, workspace, &mut shared.threats)
                }
                (_, None) if query.flees => {
                    view.answer_flight(query, workspace, &mut Threats::default())
                }
                (Some(goals), _) => view.answer_any(query, &goals.0, workspace),
                (None, shared) => view.answer(query, workspace, shared),
            };
            workspace.frontier.release_excess();
            let trace = workspace
                .trace
                .take()
                .into_iter()
                .flatten()
                .map(|key| view.center(view.graph.cell(key)));
            SearchReport { result, expanded: workspace.expanded, trace: trace.collect() }
        })
    }

    fn settle_ends(
        &self,
        query: &PathQuery,
        wanted: Wanted,
        goals: &mut GoalSet,
    ) -> Result<Ends<'g>, PathError> {
        let start = self.snap(query.start).ok_or(PathError::InvalidStart)?;
        self.settle_goal(start, query, wanted, goals)
    }

    pub(super) fn settle_goal(
        &self,
        start: CellPoint<'g>,
        query: &PathQuery,
        wanted: Wanted,
        goals: &mut GoalSet,
    ) -> Result<Ends<'g>, PathError> {
        let snapped = query.volume.is_none().then(|| self.snap(query.goal)).flatten();
        let vicinity = GoalRange::new(self, query, snapped.map(|floor| self.height_at(floor)));
        let mut error = if snapped.is_some() { PathError::NoPath } else { PathError::InvalidGoal };
        goals.clear();
        if query.range > 0.0 || query.volume.is_some() {
            let feet = self.position(start);
            if vicinity.distance(feet) <= query.range
                && (!query.in_sight || vicinity.is_seen_from(self, feet))
            {
                goals.insert(start.cell);
                return Ok(Ends { start, goal: Some(start), partial: false });
            }
            let has_floors = match query.in_sight {
                true => self.mark_vantages(start.cell, &vicinity, snapped, goals),
                false => self.mark_range(start.cell, &vicinity, wanted, goals),
            };
            error = if has_floors { PathError::NoPath } else { error };
        }
        if !goals.is_empty() {
            return Ok(Ends { start, goal: None, partial: false });
        }
        if let Some(goal) = snapped.filter(|goal| self.graph.reaches(start.cell, goal.cell)) {
            goals.insert(goal.cell);
            return Ok(Ends { start, goal: Some(goal), partial: false });
        }
        if !query.partial || wanted == Wanted::Verdict {
            return Err(error);
        }
        let nearest = self.nearest_reachable(start.cell, &vicinity);
        goals.insert(nearest);
        Ok(Ends { start, goal: Some(CellPoint::center(nearest)), partial: true })
    }

    pub(super) fn answer(
        &self,
        query: &PathQuery,
        workspace: &mut Workspace,
        shared: Option<&mut SharedRoutes>,
    ) -> Result<Path, PathError> {
        let ends = self.settle_ends(query, Wanted::Path, &mut workspace.goals)?;
        let heuristic =
            Heuristic::new(self.graph, ends.start.cell.column(), workspace.goals.columns);
        let found = self.find_corners(query, ends, &heuristic, workspace, shared)?;
        Ok(self.shape(query, found, workspace))
    }

    /// Fills the workspace's corners. Returns the ends that they lead between, and whether they are taut.
    #[inline]
    pub(super) fn find_corners(
        &self,
        query: &PathQuery,
        Ends { start, mut goal, mut partial }: Ends<'g>,
        heuristic: &Heuristic,
        workspace: &mut Workspace,
        shared: Option<&mut SharedRoutes>,
    ) -> Result<(Ends<'g>, bool), PathError> {
        let (graph, defaults) = (self.graph, &self.grid.settings.search);
        let (smoothed, mut is_taut) = (query.smooth.unwrap_or(defaults.smooth), false);

        // Nothing beats a straight line over ground of one cost.
        let line_is_best = smoothed
            && graph.has_one_cost()
            && graph.metric.euclidean
            && !heuristic.may_beat_line(start.cell.column());
        workspace.corners.clear();
        if !goal.is_some_and(|goal| goal == start || line_is_best && graph.sees(start, goal)) {
            let Workspace { goals, corners, .. } = workspace;
            let (is_shared, spread) =
                shared.map_or((false, 0), |shared| shared.route(self, start.cell, goals, corners));
            let outcome = if is_shared {
                Outcome::Found
            } else {
                let near_is_enough = line_is_best && goal.is_some();
                let rise = goal.map_or(0.0, |goal| goal.cell.height() - start.cell.height());
                let taut = self.search_mesh(
                    query,
                    (start.cell, rise),
                    heuristic,
                    near_is_enough,
                    workspace,
                );
                is_taut = taut.is_some() && line_is_best && graph.metric.allowed == ALL_MOVES;
                taut.unwrap_or_else(|| self.search_cells(query, start.cell, heuristic, workspace))
            };
            workspace.expanded += spread;
            match outcome {
                Outcome::Found => {}
                Outcome::Limit if query.partial => (goal, partial) = (None, true),
                Outcome::Limit => return Err(PathError::LimitReached),
                Outcome::Exhausted => return Err(PathError::NoPath),
            }
        }
        Ok((Ends { start, goal, partial }, is_taut))
    }

    #[inline]
    pub(super) fn shape(
        &self,
        query: &PathQuery,
        (ends, is_taut): (Ends<'g>, bool),
        workspace: &mut Workspace,
    ) -> Path {
        lay_out(self.graph, ends.start, &workspace.corners, ends.goal, &mut workspace.route);
        if query.smooth.unwrap_or(self.grid.settings.search.smooth) {
            smooth(self.graph, &mut workspace.route, is_taut);
        }
        workspace.builder.path(self, &workspace.route, ends.partial)
    }

    fn limit_of(&self, query: &PathQuery) -> u32 {
        query.max_expanded.or(self.grid.settings.search.max_expanded).unwrap_or(u32::MAX)
    }

    /// Searches the polygons, unless the query is one for the exact search. With `try_near`, a short
    /// route is still taken if no path on the grid can be shorter. The goal lies `rise` metres higher.
    fn search_mesh(
        &self,
        query: &PathQuery,
        (start, rise): (CellRef<'g>, f32),
        heuristic: &Heuristic,
        try_near: bool,
        workspace: &mut Workspace,
    ) -> Option<Outcome> {
        let (graph, defaults) = (self.graph, &self.grid.settings.search);
        let Workspace { mesh, goals, corners, trace, frontier, stairs, .. } = workspace;
        let exact_within = match query.mode.unwrap_or(defaults.mode) {
            _ if graph.metric.zigzags() => return None,
            SearchMode::Exact => return None,
            SearchMode::Fast => 0.0,
            SearchMode::Auto => defaults.fast_beyond,
        };
        let cells = heuristic.nearest_part(start.column()).gap_to(start.column()).max_element();
        let is_far = (query.goal - query.start).with_y(rise).length() >= exact_within
            && cells.max((rise.abs() / self.cell_size) as i32) > SHORT_RANGE;
        if !is_far && !try_near {
            return None;
        }
        // The same route is found whether or not it is to be smoothed, so smoothing never costs more.
        let is_free = graph.metric.euclidean && graph.metric.allowed == ALL_MOVES;
        let mut search =
            MeshSearch::new(Aim { view: self, start, goals, heuristic }, is_free, mesh, stairs);
        let most = if is_far { f32::MAX } else { heuristic.estimate(start.column()) as f32 };
        let outcome = search.run(self.limit_of(query), most, corners);
        if !is_far && (outcome != Outcome::Found || cost_of_lines(graph, corners) > most) {
            corners.clear();
            return None;
        }
        trace.iter_mut().for_each(|trace| trace.extend(search.closed_floors()));
        let expanded = search.expanded();
        workspace.expanded += expanded;
        drop(search);
        if !graph.has_one_cost() {
            workspace.expanded +=
                refine(self, corners, self.limit_of(query) - expanded, (frontier, stairs), goals);
        }
        if !is_free || !query.smooth.unwrap_or(defaults.smooth) {
            lay_steps(graph, corners);
        }
        Some(outcome)
    }

    fn search_cells(
        &self,
        query: &PathQuery,
        start: CellRef<'g>,
        heuristic: &Heuristic,
        workspace: &mut Workspace,
    ) -> Outcome {
        let limit = self.limit_of(query);
        let Workspace { frontier, stairs, goals, corners, .. } = workspace;
        let outcome = find_cheapest(
            &Aim { view: self, start, goals, heuristic },
            limit,
            (frontier, stairs),
            corners,
        );
        let closed = workspace.frontier.states.iter().filter(|state| state.closed);
        workspace
            .trace
            .iter_mut()
            .for_each(|trace| trace.extend(closed.clone().map(|state| state.key)));
        workspace.expanded += workspace.frontier.expanded;
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Floor, Link, fixtures::*};

    #[test]
    fn each_end_that_fails_has_its_own_error() {
        let grid = map(&["..#.."]);
        let error = |from, to| view(&grid).check(&PathQuery::new(at(from, 0), at(to, 0))).err();
        assert_eq!(error(0, 1), None);
        assert_eq!(error(20, 1), Some(PathError::InvalidStart));
        assert_eq!(error(0, 20), Some(PathError::InvalidGoal));
        assert_eq!(error(0, 4), Some(PathError::NoPath));
    }

    #[test]
    fn a_line_of_sight_saves_the_search_only_over_ground_of_one_cost() {
        let query = PathQuery::new(at(0, 0), at(4, 0));
        let [plain, swampy] = [[".....", "....."], [".~~~.", "....."]]
            .map(|rows| view(&map(&rows)).report_on(&query, None));
        assert_eq!((plain.expanded, plain.result.unwrap().cost()), (0, 4.0));
        assert!(swampy.expanded > 0 && swampy.result.unwrap().cost() < 6.01);
    }

    #[test]
    fn a_goal_many_storeys_up_is_far_though_it_is_straight_overhead() {
        let searches = |height: f32| {
            let pillar = |x: i32, z: i32| x % 3 == 1 && z % 3 == 1;
            let tower =
                edited(&field(30, 30, |x, z| if pillar(x, z) { '#' } else { '.' }), |edit| {
                    edit.set_column(glam::IVec2::ZERO, &[0.0, height].map(Floor::at))
                });
            let top = at(0, 0).with_y(height);
            let tower = with_links(&tower, [Link::one_way(at(29, 29), top).with_cost(99.0)]);
            [SearchMode::Auto, SearchMode::Exact].map(|mode| {
                view(&tower)
                    .report_on(&PathQuery::new(at(0, 0), top).with_mode(mode), None)
                    .expanded
            })
        };
        let (low, high) = (searches(4.0), searches(60.0));
        assert!(low[0] == low[1] && high[0] < high[1], "{low:?} and {high:?}");
    }

    #[test]
    fn a_search_at_its_limit_fails_unless_a_partial_path_will_do() {
        let grid = map(&[".~.~.~.~"]);
        let query = PathQuery::new(at(0, 0), at(7, 0)).with_max_expanded(3);
        assert_eq!(grid.find_path(&query), Err(PathError::LimitReached));
        let path = grid.find_path(&query.with_partial(true)).unwrap();
        assert_eq!((path.is_partial(), path.end()), (true, at(3, 0)));
    }
}
