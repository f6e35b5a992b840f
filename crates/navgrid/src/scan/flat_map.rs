//! The rules of [`tile_map`](super::tile_map), a row at a time, for the commonest kind of map:
//! one floor to a column, and bodies that fit in a cell.

use std::sync::Arc;

use glam::IVec2;

use super::tile_map::erosion_of;
use crate::{
    floors::layers::{Floors, pass},
    lattice::{
        coords::{ROW, TILE_AREA, node_of},
        direction::{EAST, NORTH, SOUTH, WEST},
        rect::CellRect,
        tile_table::TileTable,
    },
    settings::grid::GridSettings,
};

const SIDE: usize = ROW + 2;

/// The heights of a tile and the ring of columns around it. NaN where there is no floor.
type Heights = [[f32; SIDE]; SIDE];

/// Each profile's passes for a whole tile, unless the map there is not of that kind.
pub fn flat_passes(
    settings: &GridSettings,
    tiles: &TileTable<Arc<Floors>>,
    coord: IVec2,
) -> Option<Vec<[u8; TILE_AREA]>> {
    if settings.profiles.iter().any(|profile| erosion_of(profile, settings.cell_size).is_some()) {
        return None;
    }
    let heights = gather(tiles, coord)?;
    Some(settings.profiles.iter().map(|profile| passes_of(&heights, profile.step + 1e-3)).collect())
}

fn gather(tiles: &TileTable<Arc<Floors>>, coord: IVec2) -> Option<Heights> {
    let (columns, mut heights) = (CellRect::of_tile(coord).grown(1), [[f32::NAN; SIDE]; SIDE]);
    let height = |bits: u8, height: f32| if bits & pass::PRESENT == 0 { f32::NAN } else { height };
    for (coord, floors) in tiles.within(columns.tiles()) {
        if floors.layers > 1 {
            return None;
        }
        let part = columns.intersection(CellRect::of_tile(coord));
        for z in part.min.y..part.max.y + 1 {
            let (node, at) =
                (node_of(part.min.with_y(z), 0), (part.min.with_y(z) - columns.min).as_usizevec2());
            if part.min.x == part.max.x {
                heights[at.y][at.x] = height(floors.passes(0).get(node), floors.heights.get(node));
            } else {
                let (passes, row) = (
                    floors.passes(0).row(node as usize / ROW),
                    floors.heights.row(node as usize / ROW),
                );
                (0..ROW).for_each(|x| heights[at.y][x + 1] = height(passes[x], row[x]));
            }
        }
    }
    Some(heights)
}

fn passes_of(heights: &Heights, max_rise: f32) -> [u8; TILE_AREA] {
    let (heights, mut passes) = (heights.as_flattened(), [0; TILE_AREA]);
    // Each edge is judged once, in a loop that takes many at a time.
    let edges = |stride: usize| {
        let mut joins = [0_u8; SIDE * SIDE];
        for (joins, (from, to)) in joins.iter_mut().zip(heights.iter().zip(&heights[stride..])) {
            *joins = u8::from((from - to).abs() <= max_rise);
        }
        joins
    };
    // A floor joins itself, and a NaN does not.
    let (own, east, south) = (edges(0), edges(1), edges(SIDE));
    for (row, first) in passes.as_chunks_mut::<ROW>().0.iter_mut().zip((SIDE + 1..).step_by(SIDE)) {
        let from = |edges: &[u8], first: usize| edges[first..].as_chunks::<ROW>().0[0];
        let (to_east, to_west, east_below) =
            (from(&east, first), from(&east, first - 1), from(&east, first + SIDE));
        let (to_south, to_north, south_beside) =
            (from(&south, first), from(&south, first - SIDE), from(&south, first + 1));
        let has_floor = from(&own, first);
        for x in 0..ROW {
            let quad = to_east[x] & to_south[x] & east_below[x] & south_beside[x];
            let sides = to_east[x] << EAST
                | to_south[x] << SOUTH
                | to_west[x] << WEST
                | to_north[x] << NORTH;
            row[x] = sides | (quad * pass::QUAD) | (has_floor[x] * pass::WALKABLE);
        }
    }
    passes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures::*, scan::tile_map::tile_map_spans};

    #[test]
    fn the_passes_are_those_of_the_general_rules() {
        let grid = field(70, 70, |x, z| {
            fastrand::Rng::with_seed((x * 70 + z) as u64).choice(*b"....1112#").unwrap().into()
        });
        let (settings, window) = (grid.settings(), CellRect::of_tile(IVec2::ONE));
        let passes = flat_passes(settings, &grid.0.floors, IVec2::ONE).unwrap();
        let ground = tile_map_spans(settings, &grid.0.floors, &settings.profiles[0], window);
        for column in window.cells() {
            let general = ground.column(column).next().map_or(0, |span| ground.passes[span]);
            assert_eq!(passes[0][node_of(column, 0) as usize], general, "{column}");
        }
    }

    #[test]
    fn a_bridge_in_the_next_tile_needs_the_general_rules() {
        let grid = with_floors(&field(40, 4, |_, _| '.'), 32, 0, &[0.0, 3.0]);
        assert!(flat_passes(grid.settings(), &grid.0.floors, IVec2::ZERO).is_none());
    }
}
