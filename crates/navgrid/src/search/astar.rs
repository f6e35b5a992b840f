//! The exact search: A* over the cells, with the successors that JPS leaves.

use super::{
    frontier::{Corner, Frontier, Outcome},
    goal_set::GoalSet,
    heuristic::Heuristic,
    jps::{JumpSearch, reach_between},
};
use crate::graph::{
    cell_ref::{CellKey, CellRef},
    profile_graph::Graph,
};

/// Fills `corners` from the end back.
pub fn find_cheapest(
    graph: &Graph,
    start: CellRef,
    goals: &GoalSet,
    heuristic: &Heuristic,
    limit: u32,
    frontier: &mut Frontier,
    corners: &mut Vec<Corner>,
) -> Outcome {
    frontier.reset();
    let mut jps = JumpSearch {
        graph,
        frontier,
        goals,
        reach: reach_between(start.column(), goals),
        estimate: |column| heuristic.estimate(column),
    };
    jps.add_source(start);
    let (end, outcome) = loop {
        let Some(index) = jps.frontier.pop() else { return Outcome::Exhausted };
        let cell = graph.cell(jps.frontier.states[index as usize].key);
        if goals.contains(cell) {
            break (index, Outcome::Found);
        }
        if jps.frontier.expanded >= limit {
            let gap = |key: CellKey| goals.columns.gap_to(key.column).as_i64vec2().length_squared();
            let nearest = (0..).zip(&jps.frontier.states).min_by_key(|(_, state)| gap(state.key));
            break (nearest.map_or(index, |(index, _)| index), Outcome::Limit);
        }
        jps.expand(index, cell);
    };
    frontier.corners_back_from(graph, end, |key| graph.cell(key), corners);
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*};

    /// Searches from the first column, and gives the corners from the end back.
    fn search(grid: &Grid, ends: &[(i32, i32)], limit: u32) -> (Outcome, Vec<(i32, i32)>) {
        let (goals, mut corners) = (goals(grid, ends), Vec::new());
        let heuristic = Heuristic::new(graph(grid), glam::IVec2::ZERO, goals.columns);
        let outcome = find_cheapest(
            graph(grid),
            cell(grid, 0, 0),
            &goals,
            &heuristic,
            limit,
            &mut Frontier::default(),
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
