//! What one search is for.

use super::{goal_set::GoalSet, heuristic::Heuristic};
use crate::graph::{cell_ref::CellRef, view::GraphView};

#[derive(Clone, Copy)]
pub struct Aim<'a, 'g> {
    pub view: &'a GraphView<'g>,
    pub start: CellRef<'g>,
    pub goals: &'a GoalSet,
    pub heuristic: &'a Heuristic,
}
