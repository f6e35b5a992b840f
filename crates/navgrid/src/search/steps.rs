//! Turns lines at any angle into the grid's own moves, as few runs of them as fit.

use glam::IVec2;

use super::frontier::{Corner, NONE};
use crate::{
    graph::{cell_ref::CellRef, profile_graph::Graph},
    lattice::direction::{ALL_MOVES, direction_of},
};

/// Adds corners to a route of open lines, which runs from its end back.
pub fn lay_steps(graph: &Graph, corners: &mut Vec<Corner>) {
    let (lines, metric) = (corners.len(), &graph.metric);
    let takes_diagonals = metric.allowed == ALL_MOVES && metric.diagonal < 2.0 * metric.straight;
    let mut cells = Vec::new();
    for index in 0..lines {
        let corner = corners[index];
        corners.push(corner);
        if corner.hop == NONE && index + 1 < lines {
            cells_along(graph, graph.cell(corner.key), corners[index + 1].key.column, &mut cells);
            add_bends(graph, &cells, takes_diagonals, corners);
        }
    }
    corners.drain(..lines);
}

/// The floors nearest to an open line, each one move from the last.
fn cells_along<'g>(graph: &'g Graph, from: CellRef<'g>, to: IVec2, cells: &mut Vec<CellRef<'g>>) {
    let delta = to - from.column();
    let (long, short) = (delta.abs().max_element(), delta.abs().min_element());
    let straight =
        direction_of(if delta.x.abs() == long { delta.with_y(0) } else { delta.with_x(0) });
    let (mut at, mut error) = (from, long / 2);
    cells.clear();
    cells.push(from);
    for _ in 0..long {
        error += short;
        at = graph.step(at, if error >= long { direction_of(delta) } else { straight });
        error %= long;
        cells.push(at);
    }
}

/// Adds the corners between the first and the last of `cells`.
fn add_bends(graph: &Graph, cells: &[CellRef], takes_diagonals: bool, corners: &mut Vec<Corner>) {
    let &[from, .., to] = cells else { return };
    let delta = to.column() - from.column();
    let part =
        if takes_diagonals { delta.signum() * delta.abs().min_element() } else { delta.with_y(0) };
    if part == IVec2::ZERO || part == delta {
        return;
    }
    // A single diagonal has an open quad, so its bend is always taken.
    let is_alike =
        |next: &CellRef| cells.len() == 2 || next.cost() == from.cost() && !next.is_nudged();
    let run = |start, delta: IVec2| {
        (0..delta.abs().max_element())
            .try_fold(start, |at, _| graph.try_step(at, direction_of(delta)).filter(is_alike))
    };
    let bend = |first: IVec2| run(from, first).filter(|bend| run(*bend, delta - first) == Some(to));
    match bend(part).or_else(|| bend(delta - part)) {
        Some(bend) => corners.push(Corner::walked(bend.key())),
        None => {
            let middle = cells.len() / 2;
            add_bends(graph, &cells[..=middle], takes_diagonals, corners);
            corners.push(Corner::walked(cells[middle].key()));
            add_bends(graph, &cells[middle..], takes_diagonals, corners);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Directions, Grid, Profile, fixtures::*};

    fn steps(grid: &Grid, ends: [(i32, i32); 2]) -> Vec<(i32, i32)> {
        let mut corners = ends.map(|(x, z)| Corner::walked(cell(grid, x, z).key())).to_vec();
        lay_steps(graph(grid), &mut corners);
        corners.iter().map(|corner| corner.key.column.into()).collect()
    }

    #[test]
    fn open_ground_takes_one_bend() {
        let grid = field(9, 4, |_, _| '.');
        assert_eq!(steps(&grid, [(0, 0), (8, 3)]), [(0, 0), (3, 3), (8, 3)]);
        let four = with_profile(&grid, Profile::default().with_directions(Directions::Four));
        assert_eq!(steps(&four, [(0, 0), (8, 3)]), [(0, 0), (8, 0), (8, 3)]);
    }

    #[test]
    fn walls_and_swamps_beside_the_line_keep_the_steps_near_it() {
        for symbol in ['#', '~'] {
            let grid =
                field(17, 5, |x, z| if matches!((x, z), (4, 4) | (12, 0)) { symbol } else { '.' });
            assert_eq!(steps(&grid, [(0, 0), (16, 4)]), [(0, 0), (2, 2), (8, 2), (10, 4), (16, 4)]);
        }
    }
}
