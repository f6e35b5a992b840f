//! Follows a goal that moves.

use glam::Vec3;

use super::{Corridor, Ending};
use crate::{
    agent::{goal::gap_to, keep_out::KeepOuts, situation::Situation},
    graph::cell_point::CellPoint,
    search::query::PathQuery,
};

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
