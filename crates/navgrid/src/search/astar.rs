//! The exact search: A* over the cells, with the successors that JPS leaves.

use super::{
    aim::Aim,
    frontier::{Corner, FROM_ANYWHERE, Frontier, NONE, Outcome},
    jps::{JumpSearch, reach_between},
    points::Measure,
    stairs::Stairs,
};
use crate::graph::cell_ref::{CellKey, CellRef};

/// Fills `corners` from the end back.
pub fn find_cheapest(
    aim: &Aim,
    limit: u32,
    (frontier, stairs): (&mut Frontier, &mut Stairs),
    corners: &mut Vec<Corner>,
) -> Outcome {
    let (graph, Aim { start, goals, heuristic, .. }) = (aim.view.graph, *aim);
    let direct = |cell: CellRef| heuristic.estimate(cell.column());
    frontier.reset();
    frontier.offer(start, 0.0, (NONE, FROM_ANYWHERE, NONE), direct);
    let pause = aim.needs_stairs_after().unwrap_or(limit).min(limit);
    let (mut end, mut outcome) = search(aim, pause, frontier, direct);
    if outcome == Outcome::Limit && pause < limit {
        stairs.plan(aim, Measure::new(&graph.metric, false));
        let by_stairs = |cell: CellRef| match stairs.is_planned() {
            true => direct(cell).max(stairs.estimate_at(cell).into()),
            false => direct(cell),
        };
        frontier.states[end as usize].closed = false;
        frontier.reorder(|key| by_stairs(graph.cell(key)));
        (end, outcome) = search(aim, limit, frontier, by_stairs);
    }
    if outcome == Outcome::Limit {
        let gap = |key: CellKey| goals.columns.gap_to(key.column).as_i64vec2().length_squared();
        let nearest = (0..).zip(&frontier.states).min_by_key(|(_, state)| gap(state.key));
        end = nearest.map_or(end, |(index, _)| index);
    }
    frontier.corners_back_from(graph, end, |key| graph.cell(key), corners);
    outcome
}

/// Also returns the state that it closed last and did not expand, if there is one.
fn search(
    aim: &Aim,
    limit: u32,
    frontier: &mut Frontier,
    estimate: impl Fn(CellRef) -> f64,
) -> (u32, Outcome) {
    let (graph, goals) = (aim.view.graph, aim.goals);
    let reach = reach_between(aim.start.column(), goals);
    let mut jps = JumpSearch { graph, frontier, goals, reach, estimate };
    while let Some(index) = jps.frontier.pop() {
        let cell = graph.cell(jps.frontier.states[index as usize].key);
        if goals.contains(cell) {
            return (index, Outcome::Found);
        }
        if jps.frontier.expanded >= limit {
            return (index, Outcome::Limit);
        }
        jps.expand(index, cell);
    }
    (NONE, Outcome::Exhausted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*, search::heuristic::Heuristic};

    /// Searches from the first column, and gives the corners from the end back.
    fn search(grid: &Grid, ends: &[(i32, i32)], limit: u32) -> (Outcome, Vec<(i32, i32)>) {
        let (goals, mut corners) = (goals(grid, ends), Vec::new());
        let heuristic = Heuristic::new(graph(grid), glam::IVec2::ZERO, goals.columns);
        let aim = Aim {
            view: &view(grid),
            start: cell(grid, 0, 0),
            goals: &goals,
            heuristic: &heuristic,
        };
        let outcome = find_cheapest(
            &aim,
            limit,
            (&mut Frontier::default(), &mut Stairs::default()),
            &mut corners,
        );
        (outcome, corners.iter().map(|corner| corner.key.column.into()).collect())
    }

    #[test]
    fn a_route_turns_at_the_corners_of_a_wall() {
        let (outcome, corners) = search(&map(&[".#.", ".#.", "..."]), &[(2, 0)], u32::MAX);
        assert!(outcome == Outcome::Found);
        assert_eq!(corners, [(2, 0), (2, 2), (0, 2), (0, 0)]);
    }

    #[test]
    fn the_cheapest_goal_beats_the_nearest() {
        let grid = map(&[".~.", ".##", ".##", ".##"]);
        assert_eq!(search(&grid, &[(2, 0), (0, 3)], u32::MAX).1[0], (0, 3));
    }

    #[test]
    fn a_sealed_goal_exhausts_the_search() {
        assert!(search(&map(&["..#."]), &[(3, 0)], u32::MAX) == (Outcome::Exhausted, Vec::new()));
    }

    #[test]
    fn at_its_limit_a_search_leads_to_the_nearest_floor_seen() {
        let (outcome, corners) = search(&map(&[".~.~.~.~"]), &[(7, 0)], 3);
        assert!(outcome == Outcome::Limit);
        assert_eq!(corners[0], (3, 0));
    }
}
