//! A rectangle of level, open ground. Whoever stays inside one need not read the grid.

use glam::{IVec2, Vec2, Vec3};

use super::{cell_ref::CellRef, view::GraphView};
use crate::lattice::{
    bounds::Bounds,
    coords::{TILE_SIDE, center_of, layer_of, local_of, tile_of},
};

/// The most cells that it reaches each way.
const REACH: usize = 15;

#[derive(Clone, Copy, Debug)]
pub struct Clearing {
    min: Vec2,
    max: Vec2,
    pub height: f32,
    /// The centre of the cell that it was grown from.
    pub seed: Vec2,
}

impl Clearing {
    /// The metres from a point to the nearest side, which are negative outside.
    #[inline]
    pub fn depth_at(&self, point: Vec2) -> f32 {
        (point - self.min).min(self.max - point).min_element()
    }

    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpgt(self.min).all() && point.cmplt(self.max).all()
    }

    pub fn bounds(&self) -> Bounds {
        let at = |flat: Vec2| Vec3::new(flat.x, self.height, flat.y);
        Bounds::new(at(self.min), at(self.max))
    }
}

impl GraphView<'_> {
    /// A clearing around a cell, if that is plain. Bodies walk at one speed all over it.
    pub(crate) fn clearing_around(&self, cell: CellRef) -> Option<Clearing> {
        let local = local_of(cell.node);
        if cell.tile.plain[layer_of(cell.node) as usize][local.y as usize] >> local.x & 1 == 0 {
            return None;
        }
        let [min, max] = grow(&self.plain_around(cell)?)
            .map(|corner| center_of(cell.column() + corner - REACH as i32, self.cell_size));
        // Just short of the cells' rims, which rounding could put in the next cells.
        let rim = 0.4 * self.cell_size;
        let seed = center_of(cell.column(), self.cell_size);
        Some(Clearing { min: min - rim, max: max + rim, height: cell.height(), seed })
    }

    /// The plain cells of a square that has `cell` at [`REACH`] both ways.
    fn plain_around(&self, cell: CellRef) -> Option<[u32; 2 * REACH + 1]> {
        let (corner, layer) = (cell.column() - REACH as i32, layer_of(cell.node) as usize);
        let has_speeds = !self.grid.settings.area_speeds.is_empty();
        let tiles = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|offset| {
            let tile = self.graph.tile(tile_of(corner) + offset);
            let tile =
                tile.filter(|tile| !has_speeds || tile.floors.areas.uniform() == Some(cell.area()));
            tile.and_then(|tile| tile.plain.get(layer)).unwrap_or(&[0; _])
        });
        let (local, side) = (corner & (TILE_SIDE - 1), TILE_SIDE as usize);
        let rows: [u32; _] = std::array::from_fn(|row| {
            let (pair, z) = ((local.y as usize + row) / side * 2, (local.y as usize + row) % side);
            ((u64::from(tiles[pair][z]) | u64::from(tiles[pair + 1][z]) << side) >> local.x) as u32
        });
        (rows[REACH] >> REACH & 1 != 0).then_some(rows)
    }
}

/// The corners of a rectangle of set bits, whose sides are pushed out from the middle in turn.
fn grow(rows: &[u32; 2 * REACH + 1]) -> [IVec2; 2] {
    let (mut top, mut bottom, mut columns, mut common) =
        (REACH, REACH, 1_u32 << REACH, rows[REACH]);
    for _ in 0..REACH {
        columns |= (columns << 1 | columns >> 1) & common;
        if rows[top - 1] & columns == columns {
            top -= 1;
        }
        if rows[bottom + 1] & columns == columns {
            bottom += 1;
        }
        common &= rows[top] & rows[bottom];
    }
    [
        IVec2::new(columns.trailing_zeros() as i32, top as i32),
        IVec2::new(columns.ilog2() as i32, bottom as i32),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_holds_only_set_bits_and_no_side_could_move_out() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let mut rows = [u32::MAX >> 1; 2 * REACH + 1];
            (0..random.usize(..12))
                .for_each(|_| rows[random.usize(..31)] &= !(1 << random.u32(..31)));
            rows[REACH] |= 1 << REACH;
            let is_set = |x: i32, z: i32| {
                (0..31).contains(&x) && (0..31).contains(&z) && rows[z as usize] >> x & 1 != 0
            };
            let is_full = |min: IVec2, max: IVec2| {
                (min.y..=max.y).all(|z| (min.x..=max.x).all(|x| is_set(x, z)))
            };
            let [min, max] = grow(&rows);
            assert!(is_full(min, max));
            for axis in IVec2::AXES {
                assert!(!is_full(min - axis, max) && !is_full(min, max + axis), "{min} {max}");
            }
        }
    }
}
