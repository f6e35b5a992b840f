//! The portals from a tile's polygons to those of the four tiles beside it.

use std::sync::Arc;

use glam::IVec2;

use super::{
    grouped::Grouped,
    mesh::{BorderEdge, Portal},
    profile_graph::Graph,
    tile::Tile,
};
use crate::lattice::{
    coords::local_of,
    direction::{Direction, FIRST_DIAGONAL, STEPS, opposite},
};

/// Brings the seams of the `changed` tiles, and of those beside them, up to date.
pub fn stitch(graph: &mut Graph, changed: &[IVec2]) {
    let around = |coord: &IVec2| {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| coord + step)
    };
    let mut coords: Vec<IVec2> = changed.iter().flat_map(around).collect();
    coords.sort_unstable_by_key(|coord| (coord.y, coord.x));
    coords.dedup();
    let mut portals = Vec::new();
    for coord in coords {
        let Some(tile) = graph.tile(coord) else { continue };
        portals.clear();
        for (side, step) in STEPS[..FIRST_DIAGONAL].iter().enumerate() {
            graph
                .tile(coord + step)
                .into_iter()
                .for_each(|other| add_seam(tile, other, side, &mut portals));
        }
        let seams = Arc::new(Grouped::new(tile.mesh.polygons.len(), &portals));
        graph.slots.get_mut(coord).into_iter().for_each(|slot| slot.seams = seams.clone());
    }
}

/// Adds a portal, with its near polygon, wherever an edge of each tile faces one of the other.
fn add_seam(tile: &Tile, other: &Tile, side: Direction, portals: &mut Vec<(u32, Portal)>) {
    let place =
        |edge: &BorderEdge, end: usize| local_of(edge.ends[end]).dot(STEPS[side].perp().abs());
    let (mut nears, mut fars) =
        (tile.mesh.borders.of(side as u32), other.mesh.borders.of(opposite(side) as u32));
    while let ([near, ..], [far, ..]) = (nears, fars) {
        let across = |end: usize| other.beside(far.ends[end], opposite(side));
        let (near_ends, far_ends) =
            (place(near, 1) <= place(far, 1), place(far, 1) <= place(near, 1));
        let first = if place(near, 0) >= place(far, 0) { near.ends[0] } else { across(0) };
        let last = if near_ends { near.ends[1] } else { across(1) };
        let changes_cost = tile.mesh.polygons[near.polygon as usize].cost
            != other.mesh.polygons[far.polygon as usize].cost;
        portals.push((near.polygon, Portal::new([first, last], side, far.polygon, changes_cost)));
        (nears, fars) = (&nears[usize::from(near_ends)..], &fars[usize::from(far_ends)..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*};

    /// The rows of the portals between the first two tiles, which both must agree on.
    fn portals(grid: &Grid) -> Vec<[i32; 2]> {
        let [near, far] = [IVec2::ZERO, IVec2::X].map(|coord| {
            let seams = &graph(grid).slots.get(coord).unwrap().seams;
            let rows = |portal: &Portal| [0, 1].map(|end| local_of(portal.node(end)).y);
            seams.items.iter().map(rows).collect::<Vec<_>>()
        });
        assert_eq!(near, far);
        near
    }

    #[test]
    fn each_door_has_a_portal() {
        let grid = field(34, 32, |x, z| if x != 32 || matches!(z, 2..=4 | 31) { '.' } else { '#' });
        assert_eq!(portals(&grid), [[2, 4], [31, 31]]);
    }

    #[test]
    fn a_road_on_either_side_has_a_portal_of_its_own() {
        for road in [0..32, 32..34, 0..34] {
            let grid = field(34, 8, |x, z| if z == 3 && road.contains(&x) { '=' } else { '~' });
            assert_eq!(portals(&grid), [[0, 2], [3, 3], [4, 7]]);
        }
    }

    #[test]
    fn an_edit_deep_in_one_tile_renews_the_seams_of_the_next() {
        let grid = field(64, 8, |_, _| '.');
        let grid =
            edited(&grid, |edit| (0..8).try_for_each(|z| edit.set_cell(IVec2::new(16, z), None)));
        let far = graph(&grid).slots.get(IVec2::X).unwrap().seams.items[0].far;
        assert_eq!(far, cell(&grid, 31, 0).tile.mesh.polygon_of.get(31));
        assert_ne!(far, 0);
    }
}
