//! The rules of [`tile_map`](super::tile_map), a row at a time, for the commonest kind of map:
//! one floor to a column, and bodies that fit in a cell.

use std::sync::Arc;

use glam::IVec2;

use super::tile_map::erosion_of;
use crate::{
    floors::{
        layers::{Floors, pass},
        packed::Packed,
    },
    lattice::{
        bits::row_bits,
        coords::{ROW, node_of},
        direction::{EAST, NORTH, SOUTH, WEST},
        rect::CellRect,
        tile_table::TileTable,
    },
    settings::grid::GridSettings,
};

const SIDE: usize = ROW + 2;

/// A bit for each column of a tile and of the ring around it.
type Plane = [u64; SIDE];

/// The floors of a tile and its ring.
struct Ground {
    present: Plane,
    /// `None` if they all have one height.
    heights: Option<Box<[[f32; SIDE]; SIDE]>>,
}

/// Each profile's passes for a whole tile, unless the map there is not of that kind.
pub fn flat_passes(
    settings: &GridSettings,
    tiles: &TileTable<Arc<Floors>>,
    coord: IVec2,
) -> Option<Box<[Packed<u8>]>> {
    if settings.profiles.iter().any(|profile| erosion_of(profile, settings.cell_size).is_some()) {
        return None;
    }
    let (ground, profiles) = (Ground::around(tiles, coord)?, settings.profiles.iter().enumerate());
    // The first profile's passes also say where there is a floor.
    let on_floor = |index: usize| pass::WALKABLE | if index == 0 { pass::PRESENT } else { 0 };
    Some(profiles.map(|(index, body)| ground.passes(body.step + 1e-3, on_floor(index))).collect())
}

impl Ground {
    fn around(tiles: &TileTable<Arc<Floors>>, coord: IVec2) -> Option<Self> {
        let columns = CellRect::of_tile(coord).grown(1);
        let parts = tiles.within(columns.tiles());
        if parts.iter().any(|(_, floors)| floors.layers > 1) {
            return None;
        }
        let level = parts.first()?.1.lowest;
        let is_level =
            parts.iter().all(|(_, floors)| [floors.lowest, floors.highest] == [level; 2]);
        let mut ground =
            Self { present: [0; SIDE], heights: (!is_level).then(|| [[0.0; SIDE]; SIDE].into()) };
        let is_present = |bits: u8| bits & pass::PRESENT != 0;
        for (coord, floors) in parts {
            let (part, passes) = (columns.intersection(CellRect::of_tile(coord)), floors.passes(0));
            for first in (part.min.y..part.max.y + 1).map(|z| part.min.with_y(z)) {
                let (node, at) = (node_of(first, 0), (first - columns.min).as_usizevec2());
                let heights = ground.heights.as_mut().map(|heights| &mut heights[at.y][at.x..]);
                let present = if part.min.x == part.max.x {
                    heights.into_iter().for_each(|row| row[0] = floors.heights.get(node));
                    is_present(passes.get(node)).into()
                } else {
                    let nth = node as usize / ROW;
                    (heights.into_iter())
                        .for_each(|row| row[..ROW].copy_from_slice(&floors.heights.row(nth)));
                    passes.row_where(nth, is_present)
                };
                ground.present[at.y] |= u64::from(present) << at.x;
            }
        }
        Some(ground)
    }

    /// The floors that join the one so many columns and rows further on.
    #[inline(always)]
    fn edges(&self, [x, z]: [usize; 2], max_rise: f32) -> Plane {
        let mut edges = [0; SIDE];
        for (row, edges) in edges[..SIDE - z].iter_mut().enumerate() {
            *edges = self.present[row] & self.present[row + z] >> x;
            if let Some(heights) = &self.heights {
                let is_near =
                    |at: usize| (heights[row][at] - heights[row + z][at + x]).abs() <= max_rise;
                let rest = (ROW..SIDE - x).map(|at| u64::from(is_near(at)) << at);
                *edges &= u64::from(row_bits(is_near)) | rest.sum::<u64>();
            }
        }
        edges
    }

    fn passes(&self, max_rise: f32, on_floor: u8) -> Packed<u8> {
        let (east, south) = (self.edges([1, 0], max_rise), self.edges([0, 1], max_rise));
        let bits = [on_floor, 1 << EAST, 1 << WEST, 1 << SOUTH, 1 << NORTH, pass::QUAD];
        let rows: [_; ROW] = std::array::from_fn(|north| {
            let z = north + 1;
            let quad = east[z] & east[z + 1] & south[z] & south[z] >> 1;
            [self.present[z], east[z], east[z] << 1, south[z], south[north], quad]
                .map(|plane| (plane >> 1) as u32)
        });
        let starts =
            |planes: &[u32; 6]| planes.iter().fold(1, |all, plane| all | plane ^ plane << 1);
        Packed::from_starts(rows.iter().map(starts), |z, x| {
            rows[z].iter().zip(bits).map(|(plane, bits)| (plane >> x & 1) as u8 * bits).sum()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures::*, scan::tile_map::tile_map_spans};

    #[test]
    fn the_passes_are_those_of_the_general_rules() {
        for cells in [b"....1112#", b".......##"] {
            let grid = field(70, 70, |x, z| {
                fastrand::Rng::with_seed((x * 70 + z) as u64).choice(*cells).unwrap().into()
            });
            let (settings, window) = (grid.settings(), CellRect::of_tile(IVec2::ONE));
            let passes = flat_passes(settings, &grid.0.floors, IVec2::ONE).unwrap();
            let ground = tile_map_spans(settings, &grid.0.floors, &settings.profiles[0], window);
            for column in window.cells() {
                let general =
                    ground.column(column).next().map(|span| ground.passes[span] | pass::PRESENT);
                assert_eq!(passes[0].get(node_of(column, 0)), general.unwrap_or(0), "{column}");
            }
        }
    }

    #[test]
    fn a_bridge_in_the_next_tile_needs_the_general_rules() {
        let grid = with_floors(&field(40, 4, |_, _| '.'), 32, 0, &[0.0, 3.0]);
        assert!(flat_passes(grid.settings(), &grid.0.floors, IVec2::ZERO).is_none());
    }
}
