//! The `pathfinding` crate's A*, with integer costs, an octile heuristic and no allocation a node.

use glam::IVec2;
use pathfinding::prelude::astar;

use crate::{map::Map, scenario::Query};

/// Their ratio is within 2e-8 of the root of two.
const STRAIGHT: u64 = 5741;
const DIAGONAL: u64 = 8119;

/// `weight` is the whole-number multiplier of a cell.
pub fn find_path(
    map: &Map,
    [start, goal]: Query,
    weight: impl Fn(IVec2) -> u64,
) -> Option<Vec<IVec2>> {
    let weight = &weight;
    let successors = |&from: &IVec2| {
        [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
            .into_iter()
            .filter_map(move |(x, y)| {
                let (to, diagonal) = (from + IVec2::new(x, y), x != 0 && y != 0);
                let open = map.is_open(to)
                    && (!diagonal
                        || map.is_open(from.with_x(to.x)) && map.is_open(from.with_y(to.y)));
                open.then(|| {
                    (to, if diagonal { DIAGONAL } else { STRAIGHT } * (weight(from) + weight(to)))
                })
            })
    };
    let octile = |from: &IVec2| {
        let gap = (goal - from).abs().as_u64vec2();
        2 * (STRAIGHT * gap.max_element() + (DIAGONAL - STRAIGHT) * gap.min_element())
    };
    astar(&start, successors, octile, |cell| *cell == goal).map(|(cells, _)| cells)
}
