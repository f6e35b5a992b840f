//! The way to a set of goals from every floor: Dijkstra's search from the goals back, carried on
//! only as far as it is asked.

use super::{
    frontier::{Corner, FROM_ANYWHERE, Frontier, NONE},
    goal_set::GoalSet,
};
use crate::{
    graph::{cell_ref::CellRef, profile_graph::Graph, tile::flag},
    lattice::direction::directions_in,
};

#[derive(Clone, Default)]
pub struct GoalField {
    pub goals: GoalSet,
    /// A state's parent is its next floor, and its hop is the link that leads there.
    frontier: Frontier,
}

impl GoalField {
    pub fn start_over(&mut self, graph: &Graph, goals: &GoalSet) {
        self.goals.clone_from(goals);
        self.frontier.reset();
        for tile in goals.columns.tiles().cells().filter_map(|coord| graph.tile(coord)) {
            for node in goals.nodes_in(tile.coord) {
                self.frontier.offer(
                    CellRef { tile, node },
                    0.0,
                    (NONE, FROM_ANYWHERE, NONE),
                    |_| 0.0,
                );
            }
        }
    }

    /// How many floors know their way.
    pub fn size(&self) -> u32 {
        self.frontier.expanded
    }

    /// The state of a floor that knows its way.
    pub fn find(&self, cell: CellRef) -> Option<u32> {
        self.frontier.index_of(cell).filter(|index| self.frontier.states[*index as usize].closed)
    }

    /// Fills `corners` with the way from a state, from its end back.
    pub fn route_from(&self, mut index: u32, corners: &mut Vec<Corner>) {
        let mut hop = NONE;
        while let Some(state) = self.frontier.states.get(index as usize) {
            corners.push(Corner { key: state.key, hop });
            (index, hop) = (state.parent, state.hop);
        }
        corners.reverse();
    }

    /// The state of `start`, if the field gets there before its size is `limit`.
    pub fn spread_to(&mut self, graph: &Graph, start: CellRef, limit: u32) -> Option<u32> {
        while self.frontier.expanded < limit {
            let index = self.frontier.pop()?;
            let state = self.frontier.states[index as usize];
            let cell = graph.cell(state.key);
            self.frontier.expanded += 1;
            for direction in directions_in(cell.moves() & graph.metric.allowed) {
                let before = graph.step(cell, direction);
                let cost = state.cost + graph.metric.step_cost(direction, before, cell);
                self.frontier.offer(before, cost, (index, FROM_ANYWHERE, NONE), |_| 0.0);
            }
            if cell.word() & flag::LINK_END != 0 {
                for (number, hop) in graph.links.entering(state.key) {
                    self.frontier.offer(
                        graph.cell(hop.from),
                        state.cost + hop.cost,
                        (index, FROM_ANYWHERE, number),
                        |_| 0.0,
                    );
                }
            }
            if state.key == start.key() {
                return Some(index);
            }
        }
        None
    }
}
