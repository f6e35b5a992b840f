//! Rectangles of columns or of tiles.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::{
    bounds::Bounds,
    coords::{TILE_BITS, TILE_SIDE, column_at, floor_of, in_cells, tile_of},
};

/// A rectangle of columns or of tiles, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Default for CellRect {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl CellRect {
    pub const EMPTY: Self = Self { min: IVec2::splat(1 << 29), max: IVec2::splat(-(1 << 29)) };

    pub fn single(cell: IVec2) -> Self {
        Self { min: cell, max: cell }
    }

    pub fn of_tile(tile: IVec2) -> Self {
        Self { min: tile << TILE_BITS, max: (tile << TILE_BITS) + (TILE_SIDE - 1) }
    }

    /// The columns that `bounds` touches.
    pub fn touching(bounds: Bounds, cell_size: f32) -> Self {
        Self {
            min: column_at(bounds.min.xz(), cell_size),
            max: column_at(bounds.max.xz(), cell_size),
        }
    }

    /// The columns whose centres lie in `bounds`.
    #[inline]
    pub fn centered_in(bounds: Bounds, cell_size: f32) -> Self {
        Self {
            min: -floor_of(0.5 - in_cells(bounds.min.xz(), cell_size)),
            max: floor_of(in_cells(bounds.max.xz(), cell_size) - 0.5),
        }
    }

    pub fn bounds(self, cell_size: f32, bottom: f32, top: f32) -> Bounds {
        let (min, max) = (self.min.as_vec2() * cell_size, (self.max + 1).as_vec2() * cell_size);
        Bounds::new(Vec3::new(min.x, bottom, min.y), Vec3::new(max.x, top, max.y))
    }

    pub fn tiles(self) -> Self {
        Self { min: tile_of(self.min), max: tile_of(self.max) }
    }

    pub fn grown(self, margin: i32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn intersects(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        cell.x >= self.min.x && cell.x <= self.max.x && cell.y >= self.min.y && cell.y <= self.max.y
    }

    /// How many cells along each axis lie between `cell` and the rectangle.
    #[inline]
    pub fn gap_to(self, cell: IVec2) -> IVec2 {
        (self.min - cell).max(cell - self.max).max(IVec2::ZERO)
    }

    #[inline]
    /// How many cells along each axis lie between two rectangles.
    pub fn gap_between(self, other: Self) -> IVec2 {
        (self.min - other.max).max(other.min - self.max).max(IVec2::ZERO)
    }

    pub fn width(self) -> usize {
        (self.max.x - self.min.x + 1) as usize
    }

    pub fn area(self) -> u64 {
        (self.max - self.min + 1).max(IVec2::ZERO).as_u64vec2().element_product()
    }

    /// The position of `cell` in the order of [`Self::cells`].
    #[inline]
    pub fn index(self, cell: IVec2) -> usize {
        (cell.y - self.min.y) as usize * self.width() + (cell.x - self.min.x) as usize
    }

    /// Every cell, row by row.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = IVec2> + Clone {
        let mut next = if self.is_empty() { IVec2::MAX } else { self.min };
        std::iter::from_fn(move || {
            let cell = (next.y <= self.max.y).then_some(next)?;
            next = if cell.x < self.max.x {
                cell + IVec2::X
            } else {
                IVec2::new(self.min.x, cell.y + 1)
            };
            Some(cell)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::rect;

    #[test]
    fn a_box_touches_more_columns_than_it_holds_centres_of() {
        let bounds = Bounds::new(Vec3::new(-0.4, 0.0, 0.5), Vec3::new(2.4, 0.0, 1.5));
        assert_eq!(CellRect::touching(bounds, 1.0), rect((-1, 0), (2, 1)));
        assert_eq!(CellRect::centered_in(bounds, 1.0), rect((0, 0), (1, 1)));
    }

    #[test]
    fn cells_come_row_by_row_in_the_order_of_their_indices() {
        let rect = rect((-1, 4), (0, 5));
        assert!(rect.cells().eq([(-1, 4), (0, 4), (-1, 5), (0, 5)].map(IVec2::from)));
        assert!(rect.cells().map(|cell| rect.index(cell)).eq(0..4));
        assert_eq!(rect.area(), 4);
    }

    #[test]
    fn rectangles_side_by_side_share_nothing() {
        let shared = rect((0, 0), (3, 3)).intersection(rect((4, 0), (7, 3)));
        assert_eq!((shared.is_empty(), shared.area(), shared.cells().count()), (true, 0, 0));
        assert!(rect((0, 0), (3, 3)).intersects(rect((3, 3), (7, 7))));
        assert_eq!(CellRect::EMPTY.union(rect((1, 2), (3, 4))), rect((1, 2), (3, 4)));
    }

    #[test]
    fn the_gap_is_zero_along_an_axis_that_overlaps() {
        assert_eq!(rect((0, 0), (3, 3)).gap_to(IVec2::new(2, 8)), IVec2::new(0, 5));
        assert_eq!(rect((0, 0), (3, 3)).gap_to(IVec2::new(-2, 3)), IVec2::new(2, 0));
    }

    #[test]
    fn one_ring_around_a_tile_reaches_its_eight_neighbours() {
        let tile = CellRect::of_tile(IVec2::new(-1, 1));
        assert_eq!(tile, rect((-32, 32), (-1, 63)));
        assert_eq!(tile.grown(1).tiles(), rect((-2, 0), (0, 2)));
    }
}
