//! Pulls a route straight wherever a line is walkable and no costlier.

use super::{tighten::tighten, waypoint::Waypoint};
use crate::{graph::profile_graph::Graph, search::frontier::NONE};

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
    let (mut kept, mut anchor) = (1, route[0].cell_point(graph));
    for index in 2..route.len() {
        let (corner, next) = (route[kept], route[index]);
        let walked = corner.hop == NONE && next.hop == NONE;
        let cut = walked.then(|| graph.line_cost(anchor, next.cell_point(graph))).flatten();
        match cut.filter(|cost| *cost <= (corner.cost + next.cost) * (1.0 + 1e-6)) {
            Some(cost) => route[kept] = Waypoint { cost, ..next },
            None => {
                anchor = corner.cell_point(graph);
                kept += 1;
                route[kept] = next;
            }
        }
    }
    route.truncate(kept + 1);
}
