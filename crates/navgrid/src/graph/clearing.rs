//! A rectangle of level, open ground. Whoever stays inside one need not read the grid.

use glam::{IVec2, Vec2, Vec3};

use super::{cell_ref::CellRef, view::GraphView};
use crate::lattice::{
    bounds::Bounds,
    coords::{TILE_SIDE, center_of, layer_of, local_of, tile_of},
};

/// The cells across the square that it is grown in.
const SIDE: i32 = u32::BITS as i32;
/// The most cells by which that is moved the way that a walker goes.
const LEAD: f32 = 11.0;

#[derive(Clone, Copy, Debug, Default)]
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
    /// It reaches furthest along `heading`, and takes in the point that is `ahead` if it can.
    pub(crate) fn clearing_around(
        &self,
        cell: CellRef,
        heading: Vec2,
        ahead: Vec2,
    ) -> Option<Clearing> {
        let local = local_of(cell.node);
        if cell.tile.plain[layer_of(cell.node) as usize][local.y as usize] >> local.x & 1 == 0 {
            return None;
        }
        let own = SIDE / 2 - (heading * LEAD).as_ivec2();
        let far = own + (ahead / self.cell_size).as_ivec2().clamp(-own, SIDE - 1 - own);
        let corner = cell.column() - own;
        let rows = self.plain_from(corner, cell);
        let [min, max] = grow(&rows, [own.min(far), own.max(far)])
            .or_else(|| grow(&rows, [own; 2]))?
            .map(|end| center_of(corner + end, self.cell_size));
        // Just short of the cells' rims, which rounding could put in the next cells.
        let rim = 0.4 * self.cell_size;
        let seed = center_of(cell.column(), self.cell_size);
        Some(Clearing { min: min - rim, max: max + rim, height: cell.height(), seed })
    }

    /// The cells of the square from `corner` that are plain, and walked as fast as `cell`.
    fn plain_from(&self, corner: IVec2, cell: CellRef) -> [u32; SIDE as usize] {
        let layer = layer_of(cell.node) as usize;
        let has_speeds = !self.grid.settings.area_speeds.is_empty();
        let tiles = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|offset| {
            let tile = self.graph.tile(tile_of(corner) + offset);
            let tile =
                tile.filter(|tile| !has_speeds || tile.floors.areas.uniform() == Some(cell.area()));
            tile.and_then(|tile| tile.plain.get(layer)).unwrap_or(&[0; _])
        });
        let (local, side) = (corner & (TILE_SIDE - 1), TILE_SIDE as usize);
        std::array::from_fn(|row| {
            let (pair, z) = ((local.y as usize + row) / side * 2, (local.y as usize + row) % side);
            ((u64::from(tiles[pair][z]) | u64::from(tiles[pair + 1][z]) << side) >> local.x) as u32
        })
    }
}

/// The corners of a rectangle of set bits, whose sides are pushed out in turn from those of a smaller
/// one. `None` if not all of that is set.
fn grow(rows: &[u32; SIDE as usize], [min, max]: [IVec2; 2]) -> Option<[IVec2; 2]> {
    let (mut top, mut bottom) = (min.y as usize, max.y as usize);
    let mut columns = u32::MAX << min.x & u32::MAX >> (SIDE - 1 - max.x);
    let mut common = rows[top..=bottom].iter().fold(u32::MAX, |common, row| common & row);
    if common & columns != columns {
        return None;
    }
    loop {
        let before = (top, bottom, columns);
        columns |= (columns << 1 | columns >> 1) & common;
        let fits = |row: usize| rows.get(row).is_some_and(|row| row & columns == columns);
        top -= usize::from(fits(top.wrapping_sub(1)));
        bottom += usize::from(fits(bottom + 1));
        common &= rows[top] & rows[bottom];
        if (top, bottom, columns) == before {
            return Some([
                IVec2::new(columns.trailing_zeros() as i32, top as i32),
                IVec2::new(columns.ilog2() as i32, bottom as i32),
            ]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_holds_only_set_bits_and_no_side_could_move_out() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let mut rows = [u32::MAX; SIDE as usize];
            (0..random.usize(..12))
                .for_each(|_| rows[random.usize(..32)] &= !(1 << random.u32(..32)));
            let is_set = |x: i32, z: i32| {
                (0..32).contains(&x) && (0..32).contains(&z) && rows[z as usize] >> x & 1 != 0
            };
            let is_full = |min: IVec2, max: IVec2| {
                (min.y..=max.y).all(|z| (min.x..=max.x).all(|x| is_set(x, z)))
            };
            let [a, b] = [(); 2].map(|()| IVec2::new(random.i32(4..28), random.i32(4..28)));
            let grown = grow(&rows, [a.min(b), a.max(b)]);
            assert_eq!(grown.is_some(), is_full(a.min(b), a.max(b)));
            let Some([min, max]) = grown else { continue };
            assert!(is_full(min, max) && min.cmple(a.min(b)).all() && max.cmpge(a.max(b)).all());
            for axis in IVec2::AXES {
                assert!(!is_full(min - axis, max) && !is_full(min, max + axis), "{min} {max}");
            }
        }
    }
}
