//! The exact search: A* over the cells, with the successors that JPS leaves.

use super::{
    frontier::{Corner, Frontier, Outcome},
    goal_set::GoalSet,
    heuristic::Heuristic,
    jps::JumpSearch,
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
    let mut jps = JumpSearch::<_, false> {
        graph,
        frontier,
        goals,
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
