//! Coordinates: columns on a lattice fixed to the origin, square tiles of them, and directions.

use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::Bounds;

pub const TILE_BITS: u32 = 5;
pub const TILE_SIDE: i32 = 1 << TILE_BITS;
pub const TILE_AREA: usize = 1 << (2 * TILE_BITS);
/// Further out, an `f32` cannot tell one column from the next.
pub const MAX_COLUMN: i32 = 1 << 24;

/// 0 to 3 are +x, +z, -x, -z. Direction `4 + n` is the diagonal between `n` and the next.
pub type Direction = usize;
pub const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

pub const fn opposite(direction: Direction) -> Direction {
    direction ^ 2
}

/// The direction with the signs of `delta`, which is not zero.
#[inline]
pub fn direction_of(delta: IVec2) -> Direction {
    [6, 3, 7, 2, 0, 0, 5, 1, 4][(delta.y.signum() * 3 + delta.x.signum() + 4) as usize]
}

/// The directions whose bits are set.
#[inline]
pub fn directions_in(mut bits: u8) -> impl Iterator<Item = Direction> {
    std::iter::from_fn(move || {
        let direction = (bits != 0).then(|| bits.trailing_zeros() as usize & 7)?;
        bits &= bits - 1;
        Some(direction)
    })
}

#[inline]
pub fn tile_of(column: IVec2) -> IVec2 {
    column >> TILE_BITS
}

/// A floor's number within its tile: by layer, then row, then column.
#[inline]
pub fn node_of(column: IVec2, layer: u32) -> u32 {
    let local = column & (TILE_SIDE - 1);
    layer << (2 * TILE_BITS) | (local.y << TILE_BITS | local.x) as u32
}

#[inline]
pub fn layer_of(node: u32) -> u32 {
    node >> (2 * TILE_BITS)
}

/// A node's column, counted from its tile's corner.
#[inline]
pub fn local_of(node: u32) -> IVec2 {
    IVec2::new(node as i32, (node >> TILE_BITS) as i32) & (TILE_SIDE - 1)
}

#[inline]
pub fn center_of(column: IVec2, cell_size: f32) -> Vec2 {
    ((column.as_dvec2() + 0.5) * f64::from(cell_size)).as_vec2()
}

/// A position in cells.
#[inline]
pub fn in_cells(position: Vec2, cell_size: f32) -> DVec2 {
    let limit = DVec2::splat(f64::from(MAX_COLUMN));
    (position.as_dvec2() / f64::from(cell_size)).max(-limit).min(limit)
}

/// Rounds down without a call to the C library, which `floor` is on baseline x86-64.
#[inline]
pub fn floor_of(cells: DVec2) -> IVec2 {
    let truncated = cells.as_ivec2();
    truncated - IVec2::from(truncated.as_dvec2().cmpgt(cells))
}

#[inline]
pub fn column_at(position: Vec2, cell_size: f32) -> IVec2 {
    floor_of(in_cells(position, cell_size))
}

/// A rectangle of columns or of tiles, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRect {
    pub min: IVec2,
    pub max: IVec2,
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
