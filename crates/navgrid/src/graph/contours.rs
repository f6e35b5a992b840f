//! Where a tile's floors rise through *contours*: heights that are so far apart that one lies between any
//! two floors of a column. What lies between two contours is a *tier*.

use glam::IVec2;

use super::{
    cell_ref::CellRef,
    halo::max_rise,
    tile::{Tile, flag},
    view::GraphView,
};
use crate::lattice::{
    bits::{bits_of, row_bits},
    coords::ROW,
    direction::{EAST, SOUTH},
    rect::CellRect,
};

/// The contours of one profile. Each has the number of the tier above it.
#[derive(Clone, Copy, Default)]
pub struct Contours {
    per_metre: f32,
}

/// The columns in which one piece of a tile rises through one contour, with a cell to spare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    pub contour: i32,
    pub piece: u32,
    pub columns: CellRect,
}

impl Contours {
    pub fn of(view: &GraphView) -> Self {
        // No move may skip a tier.
        let apart = view.profile().height.max(1.01 * max_rise(view.grid, &view.graph.access));
        Self { per_metre: apart.recip() }
    }

    /// Tier 0 lies around height zero, so that bumps in such ground cross no contour.
    #[inline(always)]
    pub fn tier_at(self, height: f32) -> i32 {
        /// Keeps sums of tiers from overflowing.
        const HIGHEST: f32 = 1e9;
        let tiers = (height * self.per_metre + 0.5).clamp(-HIGHEST, HIGHEST);
        tiers as i32 - i32::from(tiers < tiers as i32 as f32)
    }
}

impl<'g> GraphView<'g> {
    /// The ramps of a tile, lowest first. Few searches need them, so they are found on first use.
    #[inline]
    pub fn ramps_of(&self, tile: &'g Tile) -> &'g [Ramp] {
        tile.ramps.get_or_init(|| self.find_ramps(tile))
    }

    /// A tile answers for the edges from its nodes towards +x and +z. It is derived anew when the
    /// floors at their far ends change.
    fn find_ramps(&self, tile: &'g Tile) -> Box<[Ramp]> {
        let (contours, mut ramps) = (Contours::of(self), Vec::<Ramp>::new());
        for cell in suspects(tile, contours) {
            let tier = contours.tier_at(cell.height());
            let others = [EAST, SOUTH].map(|direction| self.graph.try_step(cell, direction));
            let tiers = others.into_iter().flatten().map(|other| contours.tier_at(other.height()));
            for contour in tiers.filter(|other| *other != tier).map(|other| other.max(tier)) {
                let (piece, columns) = (tile.mesh.piece_of(cell.node), around(cell.column()));
                match ramps
                    .binary_search_by_key(&(contour, piece), |ramp| (ramp.contour, ramp.piece))
                {
                    Ok(at) => ramps[at].columns = ramps[at].columns.union(columns),
                    Err(at) => ramps.insert(at, Ramp { contour, piece, columns }),
                }
            }
        }
        ramps.into()
    }
}

/// The quads beside an edge from this column, whose diagonals may cross the same contour.
fn around(column: IVec2) -> CellRect {
    CellRect::single(column).grown(1)
}

/// The floors from which an edge may lead into another tier, picked a row at a time.
fn suspects(tile: &Tile, contours: Contours) -> impl Iterator<Item = CellRef<'_>> {
    let tiers = move |row| tile.floors.heights.row(row).map(|height| contours.tier_at(height));
    tile.words.as_chunks::<ROW>().0.iter().enumerate().flat_map(move |(row, words)| {
        let mut bits = row_bits(|x| words[x] & flag::UNEVEN != 0);
        if bits != 0 && row % ROW != ROW - 1 {
            let (own, next) = (tiers(row), tiers(row + 1));
            bits &= 1 << (ROW - 1)
                | row_bits(|x| words[x] & flag::SHIFTS_LAYER != 0)
                | row_bits(|x| (own[x] != next[x]) | (own[x] != own[(x + 1) % ROW]));
        }
        bits_of(bits).map(move |x| CellRef { tile, node: (row * ROW + x) as u32 })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Floor, Grid, fixtures::*};

    fn ramps(grid: &Grid, coord: IVec2) -> Vec<(i32, CellRect)> {
        let ramps = view(grid).ramps_of(graph(grid).tile(coord).unwrap());
        ramps.iter().map(|ramp| (ramp.contour, ramp.columns)).collect()
    }

    #[test]
    fn a_ramp_is_where_a_move_crosses_a_contour_and_a_cliff_is_none() {
        // The first contour is at 0.9 m, and the floor of 2 m is a cliff's top.
        let grid =
            field(8, 6, |x, z| if z == 5 && x == 0 { '8' } else { b"00234455"[x as usize].into() });
        assert_eq!(ramps(&grid, IVec2::ZERO), [(1, rect((2, -1), (4, 6)))]);
    }

    #[test]
    fn a_ramp_at_a_border_follows_the_floor_in_the_next_tile() {
        for step in [IVec2::X, IVec2::Y] {
            let level = field(34, 34, |_, _| '3');
            assert_eq!(ramps(&level, IVec2::ZERO), []);
            let beyond = 32 * step + 5 * (1 - step);
            let raised = edited(&level, |edit| edit.set_cell(beyond, Some(Floor::at(1.0))));
            assert_eq!(ramps(&raised, IVec2::ZERO), [(1, around(beyond - step))]);
        }
    }

    #[test]
    fn a_ramp_is_found_where_its_floor_changes_layer() {
        let grid =
            edited(&map(&["34"]), |edit| edit.set_column(IVec2::X, &[-0.8, 1.0].map(Floor::at)));
        assert_eq!(ramps(&grid, IVec2::ZERO), [(1, around(IVec2::ZERO))]);
    }
}
