//! Searches a route over polygons again, cell by cell, where it meets sharp changes of cost.
//!
//! The polygons settle which side of each swamp to pass. Where to enter one and where to leave it
//! depends on the costs at both ends, which only the exact search weighs.

use super::{
    aim::Aim,
    astar::find_cheapest,
    frontier::{Corner, Frontier, NONE, Outcome},
    goal_set::GoalSet,
    heuristic::Heuristic,
    stairs::Stairs,
};
use crate::graph::{tile::flag, view::GraphView};

/// Up to this factor between two costs, a poor place to cross from one to the other costs little.
const MILD_CONTRAST: f32 = 3.5;
/// A stretch that is searched again ends at a plain corner once it has this many cells.
const SHORTEST_STRETCH: i32 = 24;
/// And at any corner once it has this many.
const LONGEST_STRETCH: i32 = 96;
/// A stretch that takes more nodes than this stays as it was.
const MOST_EXPANDED: u32 = 4096;

/// `corners` run from the end back.  Expands at most `limit` nodes, and returns how many.
pub fn refine(
    view: &GraphView,
    corners: &mut Vec<Corner>,
    limit: u32,
    (frontier, stairs): (&mut Frontier, &mut Stairs),
    goals: &mut GoalSet,
) -> u32 {
    let graph = view.graph;
    let is_at_change = |corner: Corner| graph.cell(corner.key).word() & flag::MIXED_COST != 0;
    let (count, mut last, mut expanded) = (corners.len(), 0, 0);
    while last < count {
        let (mut first, mut cells, mut crosses) = (last, 0, false);
        while first + 1 < count
            && corners[first].hop == NONE
            && cells < if is_at_change(corners[first]) { LONGEST_STRETCH } else { SHORTEST_STRETCH }
        {
            let (to, from) = (corners[first].key, corners[first + 1].key);
            let (near, far) = (graph.cell(from).cost(), graph.cell(to).cost());
            crosses |= near.max(far) > MILD_CONTRAST * near.min(far);
            (first, cells) = (first + 1, cells + (to.column - from.column).abs().max_element());
        }
        let (kept, next) = (corners.len(), first.max(last + 1));
        let mut is_replaced = false;
        if crosses {
            let start = graph.cell(corners[first].key);
            goals.clear();
            goals.insert(graph.cell(corners[last].key));
            let (heuristic, limit) = (
                Heuristic::new(graph, start.column(), goals.columns),
                MOST_EXPANDED.min(limit - expanded),
            );
            is_replaced = find_cheapest(
                &Aim { view, start, goals, heuristic: &heuristic },
                limit,
                (frontier, stairs),
                corners,
            ) == Outcome::Found;
            expanded += frontier.expanded;
        }
        if is_replaced {
            // The next stretch ends where this one starts.
            corners.pop();
        } else {
            corners.truncate(kept);
            corners.extend_from_within(last..next);
        }
        last = next;
    }
    corners.drain(..count);
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    /// A route across a swamp that is narrow only in row 0.
    fn refined(limit: u32) -> (Vec<(i32, i32)>, u32) {
        let grid =
            field(12, 3, |x, z| if x == 5 || z > 0 && (2..10).contains(&x) { '~' } else { '=' });
        let mut corners =
            [11, 10, 9, 2, 1, 0].map(|x| Corner::walked(cell(&grid, x, 1).key())).to_vec();
        let expanded = refine(
            &view(&grid),
            &mut corners,
            limit,
            (&mut Frontier::default(), &mut Stairs::default()),
            &mut GoalSet::default(),
        );
        (corners.iter().map(|corner| corner.key.column.into()).collect(), expanded)
    }

    #[test]
    fn a_swamp_is_crossed_where_it_is_narrow() {
        let (corners, _) = refined(u32::MAX);
        assert_eq!((corners[0], corners[corners.len() - 1]), ((11, 1), (0, 1)));
        assert!(corners.contains(&(5, 0)), "{corners:?}");
    }

    #[test]
    fn at_the_limit_the_route_stays_as_it_was() {
        assert_eq!(refined(3), ([11, 10, 9, 2, 1, 0].map(|x| (x, 1)).to_vec(), 3));
    }
}
