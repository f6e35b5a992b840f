//! Pulls a route straight wherever a line is walkable and no costlier.

use smallvec::SmallVec;

use super::{tighten::tighten, waypoint::Waypoint};
use crate::{
    graph::{profile_graph::Graph, tile::flag},
    lattice::direction::{Direction, STEPS, STRAIGHT_MOVES, directions_in},
    search::frontier::NONE,
};

/// Drops each corner that can be cut, and draws in those that are left. A route that `is_taut`
/// within its polygons keeps the corners at which it touches a wall.
pub fn smooth(graph: &Graph, route: &mut Vec<Waypoint>, is_taut: bool) {
    if is_taut
        && route
            .array_windows()
            .all(|[before, corner, after]| hugs_wall(graph, [before, corner, after]))
    {
        return;
    }
    if graph.has_passages() {
        straighten_passages(graph, route);
    }
    loop {
        let before = route.len();
        cut_corners(graph, route, is_taut);
        // A corner may be cut once the one after it has gone. Few are left after a poor pass.
        if (before - route.len()) * 4 < before {
            break;
        }
    }
    if tighten(graph, route) {
        cut_corners(graph, route, is_taut);
    }
}

/// Joins up the points on a narrow passage's middle line, and leaves out the cells beside it.
fn straighten_passages(graph: &Graph, route: &mut Vec<Waypoint>) {
    /// The most corners between two points of one passage.
    const MOST_BESIDE: usize = 4;
    let nudged: SmallVec<[usize; 64]> =
        (0..route.len()).filter(|index| graph.cell(route[*index].key).is_nudged()).collect();
    // From the back, so that the indices before stay good.
    let is_one_passage = |a: &usize, b: &usize| {
        b - a <= MOST_BESIDE + 1 && route[a + 1..=*b].iter().all(|point| point.hop == NONE)
    };
    let passages: SmallVec<[&[usize]; 8]> = nudged.chunk_by(is_one_passage).collect();
    passages.into_iter().rev().for_each(|points| straighten(graph, route, points));
}

fn straighten(graph: &Graph, route: &mut Vec<Waypoint>, points: &[usize]) {
    let &[first, .., last] = points else { return };
    let walked: f32 = route[first + 1..=last].iter().map(|point| point.cost).sum();
    let line = graph.line_cost(route[first].cell_point(graph), route[last].cell_point(graph));
    if let Some(cost) = line.filter(|cost| *cost <= walked * (1.0 + 1e-6)) {
        route[last].cost = cost;
        route.drain(first + 1..last);
    } else if points.len() > 2 {
        straighten(graph, route, &points[points.len() / 2..]);
        straighten(graph, route, &points[..=points.len() / 2]);
    }
}

/// Whether a route turns round a blocked quad that touches its corner.
fn hugs_wall(graph: &Graph, [before, corner, after]: [&Waypoint; 3]) -> bool {
    let [back, on] = [before, after].map(|end| (end.key.column - corner.key.column).as_i64vec2());
    let (cell, turn) = (graph.cell(corner.key), back.perp_dot(on).signum());
    let is_inside = |diagonal: Direction| {
        let way = STEPS[diagonal].as_i64vec2();
        back.perp_dot(way) * turn > 0 && way.perp_dot(on) * turn > 0
    };
    cell.word() & flag::PASSAGE == 0
        && directions_in(!cell.moves() & !STRAIGHT_MOVES).any(is_inside)
}

fn cut_corners(graph: &Graph, route: &mut Vec<Waypoint>, is_taut: bool) {
    if route.len() < 3 {
        return;
    }
    // The leg under construction runs from `route[kept - 1]` to `route[kept]`.
    let (mut kept, mut anchor) = (1, route[0].cell_point(graph));
    for index in 2..route.len() {
        let (corner, next) = (route[kept], route[index]);
        let walked = corner.hop == NONE && next.hop == NONE;
        let is_held = is_taut && hugs_wall(graph, [&route[kept - 1], &corner, &next]);
        let cut =
            (walked && !is_held).then(|| graph.line_cost(anchor, next.cell_point(graph))).flatten();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, Link, PathQuery, fixtures::*};

    fn smoothed(grid: &Grid, columns: &[(i32, i32)]) -> Vec<Waypoint> {
        let mut route = route(grid, columns);
        smooth(graph(grid), &mut route, false);
        route
    }

    #[test]
    fn a_zigzag_in_the_open_becomes_one_line() {
        let route = smoothed(&field(5, 4, |_, _| '.'), &[(0, 0), (2, 0), (2, 2), (4, 2), (4, 3)]);
        assert_eq!((columns_of(&route), route[1].cost), (vec![(0, 0), (4, 3)], 5.0));
    }

    #[test]
    fn corners_stay_around_a_wall_and_around_a_swamp() {
        let around = [(0, 0), (0, 1), (6, 1), (6, 0)];
        for rows in [[".#####.", "......."], [".~~~~~.", "......."]] {
            let route = smoothed(&map(&rows), &around);
            assert!(
                route.len() == 4 && route[1..3].iter().all(|corner| corner.key.column.y == 1),
                "{route:?}"
            );
        }
    }

    #[test]
    fn the_ends_of_a_link_are_never_cut() {
        let link = Link::one_way(at(2, 1), at(17, 1)).with_cost(1.0);
        let grid = with_links(&field(20, 2, |_, _| '.'), [link]);
        let path = grid.find_path(&PathQuery::new(at(0, 0), at(19, 0))).unwrap();
        assert_eq!(path.points(), [at(0, 0), at(2, 1), at(17, 1), at(19, 0)]);
    }
}
