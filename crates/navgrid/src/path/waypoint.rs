//! A route as corners with the cost of each leg, before it becomes a path.

use glam::IVec2;

use crate::{
    graph::{
        cell_point::{CellPoint, ONE},
        cell_ref::CellKey,
        passage::Passage,
        profile_graph::Graph,
    },
    search::frontier::{Corner, NONE},
};

/// A corner of a path, and the leg that leads to it.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub key: CellKey,
    pub offset: IVec2,
    pub hop: u32,
    /// In cell lengths.
    pub cost: f32,
}

impl Waypoint {
    pub fn at(cell_point: CellPoint) -> Self {
        Self { key: cell_point.cell.key(), offset: cell_point.offset, hop: NONE, cost: 0.0 }
    }

    #[inline]
    pub fn cell_point<'g>(&self, graph: &'g Graph) -> CellPoint<'g> {
        CellPoint { cell: graph.cell(self.key), offset: self.offset }
    }
}

/// Lays out a route from `start` through `corners`, which run from its end back, and costs it.
pub fn lay_out(
    graph: &Graph,
    start: CellPoint,
    corners: &[Corner],
    end: Option<CellPoint>,
    route: &mut Vec<Waypoint>,
) {
    route.clear();
    route.push(Waypoint::at(start));
    let centers = corners.iter().rev().map(|corner| Waypoint {
        key: corner.key,
        offset: passage_at(graph, corner.key).map_or(IVec2::ZERO, |passage| passage.point),
        hop: corner.hop,
        cost: 0.0,
    });
    for next in centers.chain(end.map(Waypoint::at)) {
        let is_center = |point: &Waypoint| point.offset == IVec2::ZERO && point.hop == NONE;
        let way = |from: &Waypoint, to: &Waypoint| (to.key.column - from.key.column).as_i64vec2();
        match &mut route[..] {
            [.., last]
                if next.hop == NONE && (last.key, last.offset) == (next.key, next.offset) => {}
            [.., before, last]
                if before.offset == IVec2::ZERO
                    && is_center(last)
                    && is_center(&next)
                    && way(before, last).perp_dot(way(last, &next)) == 0
                    && way(before, last).dot(way(last, &next)) > 0
                    && passage_at(graph, last.key).is_none() =>
            {
                *last = next;
            }
            _ => route.push(next),
        }
    }
    for index in 1..route.len() {
        route[index].cost = leg_cost(graph, &route[index - 1], &route[index]);
    }
}

#[inline]
fn passage_at(graph: &Graph, key: CellKey) -> Option<&Passage> {
    graph.has_passages().then(|| graph.cell(key).passage()).flatten()
}

fn leg_cost(graph: &Graph, from: &Waypoint, to: &Waypoint) -> f32 {
    if to.hop != NONE {
        return graph.links.hop_into(to.key, to.hop).cost as f32;
    }
    if passage_at(graph, from.key).is_some()
        && let Some(cost) = graph.cost_of_edge(from.cell_point(graph), to.cell_point(graph))
    {
        return cost;
    }
    let delta = (to.key.column - from.key.column).as_vec2()
        + (to.offset - from.offset).as_vec2() / ONE as f32;
    let plain = graph.metric.line_length(delta) * graph.least_cost();
    if graph.has_one_cost() {
        plain
    } else {
        graph.line_cost(from.cell_point(graph), to.cell_point(graph)).unwrap_or(plain)
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn repeated_corners_and_those_in_line_are_dropped() {
        let route = route(&field(5, 3, |_, _| '.'), &[(0, 0), (1, 0), (2, 0), (2, 0), (4, 2)]);
        assert_eq!(columns_of(&route), [(0, 0), (2, 0), (4, 2)]);
    }

    #[test]
    fn each_leg_is_priced_by_the_ground_under_it() {
        let route = route(&map(&[".~.", "##."]), &[(0, 0), (2, 0), (2, 1)]);
        assert!(route.iter().map(|waypoint| waypoint.cost).eq([0.0, 4.0, 1.0]), "{route:?}");
    }
}
