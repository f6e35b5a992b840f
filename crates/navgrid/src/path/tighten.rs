//! Slides a corner that stands in the open up to whatever the path goes round.
//!
//! Cutting corners only drops them. One that a portal or a diagonal put in the open has to move.

use glam::Vec2;

use super::waypoint::Waypoint;
use crate::{
    graph::{
        cell_point::{CellPoint, ONE},
        profile_graph::Graph,
    },
    lattice::direction::direction_of,
    search::frontier::NONE,
};

/// A corner stays if even a straight line would save less than this share of the whole route.
const LEAST_SAVING: f32 = 0.01;

/// Says whether any corner moved.
pub fn tighten(graph: &Graph, route: &mut [Waypoint]) -> bool {
    let least_saving = LEAST_SAVING * route.iter().map(|waypoint| waypoint.cost).sum::<f32>();
    let mut moved = false;
    for index in 2..route.len() {
        let [before, corner, after] = &mut route[index - 2..=index] else { continue };
        if corner.hop != NONE || after.hop != NONE {
            continue;
        }
        let mut bend = Bend {
            ends: [before.cell_point(graph), after.cell_point(graph)],
            corner: corner.cell_point(graph),
            costs: [corner.cost, after.cost],
        };
        for end in [1, 0] {
            if bend.is_slack(graph, least_saving) && bend.slide_towards(graph, end) {
                (*corner, after.cost) =
                    (Waypoint { cost: bend.costs[0], ..Waypoint::at(bend.corner) }, bend.costs[1]);
                moved = true;
            }
        }
    }
    moved
}

/// A corner with its two legs.
struct Bend<'g> {
    ends: [CellPoint<'g>; 2],
    corner: CellPoint<'g>,
    costs: [f32; 2],
}

impl<'g> Bend<'g> {
    fn leg(&self, end: usize) -> Vec2 {
        (self.ends[end].fixed() - self.corner.fixed()).as_vec2() / ONE as f32
    }

    /// Whether the inside of the turn is free, and there is enough to gain.
    fn is_slack(&self, graph: &Graph, least_saving: f32) -> bool {
        let (back, on) = (self.leg(0), self.leg(1));
        let inward = (back.normalize_or_zero() + on.normalize_or_zero()).signum().as_ivec2();
        self.corner.cell.can_move(direction_of(inward))
            && self.costs[0] + self.costs[1]
                - graph.metric.line_length(on - back) * graph.least_cost()
                > least_saving
    }

    /// Bisects one leg for the furthest cell that makes the bend cheaper.
    fn slide_towards(&mut self, graph: &'g Graph, end: usize) -> bool {
        let (origin, leg) = (self.corner, self.ends[end].fixed() - self.corner.fixed());
        let cells = leg.abs().max_element() / i64::from(ONE);
        let (mut reached, mut refused) = (0, cells);
        while refused - reached > 1 {
            let middle = (reached + refused) / 2;
            let corner = graph.trace(origin, leg * middle / cells).map(CellPoint::center);
            if corner.is_some_and(|corner| self.move_if_cheaper(graph, corner)) {
                reached = middle;
            } else {
                refused = middle;
            }
        }
        reached > 0
    }

    fn move_if_cheaper(&mut self, graph: &'g Graph, corner: CellPoint<'g>) -> bool {
        let costs = graph
            .line_cost(self.ends[0], corner)
            .and_then(|first| Some([first, graph.line_cost(corner, self.ends[1])?]));
        let cheaper =
            costs.filter(|[first, second]| first + second < self.costs[0] + self.costs[1]);
        if let Some(costs) = cheaper {
            (self.corner, self.costs) = (corner, costs);
        }
        cheaper.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn a_corner_in_the_open_slides_up_to_the_wall() {
        let grid = field(21, 21, |x, z| if x > 10 && z > 10 { '#' } else { '.' });
        let mut route = route(&grid, &[(20, 10), (0, 10), (10, 20)]);
        assert!(tighten(graph(&grid), &mut route));
        assert_eq!(columns_of(&route), [(20, 10), (10, 10), (10, 20)]);
        assert_eq!([route[1].cost, route[2].cost], [10.0, 10.0]);
        assert!(!tighten(graph(&grid), &mut route));
    }

    #[test]
    fn a_corner_does_not_slide_into_costlier_ground() {
        let grid = field(11, 11, |x, z| if x == 0 || z == 0 { '=' } else { '~' });
        assert!(!tighten(graph(&grid), &mut route(&grid, &[(10, 0), (0, 0), (0, 10)])));
    }

    #[test]
    fn a_bend_with_little_to_gain_is_left() {
        let grid = field(41, 3, |_, _| '.');
        assert!(!tighten(graph(&grid), &mut route(&grid, &[(0, 0), (20, 2), (40, 0)])));
    }
}
