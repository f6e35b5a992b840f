//! Pulls a route straight wherever a line is walkable and no dearer.

use glam::IVec2;

use super::{
    frontier::{Corner, NONE},
    tighten::tighten,
};
use crate::grid::{
    graph::Graph,
    place::Key,
    spot::{ONE, Spot},
};

/// A corner of a path, and the leg that leads to it.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub key: Key,
    pub offset: IVec2,
    pub hop: u32,
    /// In cell lengths.
    pub cost: f32,
}

impl Waypoint {
    pub fn at(spot: Spot) -> Self {
        Self { key: spot.place.key(), offset: spot.offset, hop: NONE, cost: 0.0 }
    }

    #[inline]
    pub fn spot<'g>(&self, graph: &'g Graph) -> Spot<'g> {
        Spot { place: graph.place(self.key), offset: self.offset }
    }
}

/// Lays out a route from `start` through `corners`, which run from its end back, and costs it.
pub fn lay_out(
    graph: &Graph,
    start: Spot,
    corners: &[Corner],
    end: Option<Spot>,
    route: &mut Vec<Waypoint>,
) {
    route.clear();
    route.push(Waypoint::at(start));
    let centers = corners.iter().rev().map(|corner| Waypoint {
        key: corner.key,
        offset: IVec2::ZERO,
        hop: corner.hop,
        cost: 0.0,
    });
    for next in centers.chain(end.map(Waypoint::at)) {
        let is_center = |point: &Waypoint| point.offset == IVec2::ZERO && point.hop == NONE;
        let heading = |from: &Waypoint, to: &Waypoint| (to.key.column - from.key.column).signum();
        match &mut route[..] {
            [.., last]
                if next.hop == NONE && (last.key, last.offset) == (next.key, next.offset) => {}
            [.., before, last]
                if before.offset == IVec2::ZERO
                    && is_center(last)
                    && is_center(&next)
                    && heading(before, last) == heading(last, &next) =>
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

fn leg_cost(graph: &Graph, from: &Waypoint, to: &Waypoint) -> f32 {
    if to.hop != NONE {
        return graph.links.hops[to.hop as usize].cost as f32;
    }
    let delta = (to.key.column - from.key.column).as_vec2()
        + (to.offset - from.offset).as_vec2() / ONE as f32;
    let plain = graph.metric.line_length(delta) * graph.least_cost();
    if graph.has_one_cost() {
        plain
    } else {
        graph.line_cost(from.spot(graph), to.spot(graph)).unwrap_or(plain)
    }
}

/// Drops each corner that can be cut, and draws in those that are left.
pub fn smooth(graph: &Graph, route: &mut Vec<Waypoint>) {
    loop {
        let before = route.len();
        cut_corners(graph, route);
        // A corner may be cut once the one after it has gone. Few are left after a poor pass.
        if (before - route.len()) * 4 < before {
            break;
        }
    }
    if tighten(graph, route) {
        cut_corners(graph, route);
    }
}

fn cut_corners(graph: &Graph, route: &mut Vec<Waypoint>) {
    if route.len() < 3 {
        return;
    }
    // The leg under construction runs from `route[kept - 1]` to `route[kept]`.
    let (mut kept, mut anchor) = (1, route[0].spot(graph));
    for index in 2..route.len() {
        let (corner, next) = (route[kept], route[index]);
        let walked = corner.hop == NONE && next.hop == NONE;
        let cut = walked.then(|| graph.line_cost(anchor, next.spot(graph))).flatten();
        match cut.filter(|cost| *cost <= (corner.cost + next.cost) * (1.0 + 1e-6)) {
            Some(cost) => route[kept] = Waypoint { cost, ..next },
            None => {
                anchor = corner.spot(graph);
                kept += 1;
                route[kept] = next;
            }
        }
    }
    route.truncate(kept + 1);
}
