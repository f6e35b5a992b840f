//! Coordinates: columns on a lattice fixed to the origin, and square tiles of them.

use glam::{DVec2, IVec2, Vec2};

pub const TILE_BITS: u32 = 5;
pub const TILE_SIDE: i32 = 1 << TILE_BITS;
/// The nodes in one row of a tile.
pub const ROW: usize = 1 << TILE_BITS;
pub const TILE_AREA: usize = 1 << (2 * TILE_BITS);
/// Further out, an `f32` cannot tell one column from the next.
pub const MAX_COLUMN: i32 = 1 << 24;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_positions_round_down() {
        assert_eq!(column_at(Vec2::new(-0.01, 0.24), 0.25), IVec2::new(-1, 0));
        assert_eq!(column_at(Vec2::new(-0.25, 0.25), 0.25), IVec2::new(-1, 1));
        assert_eq!(tile_of(IVec2::new(-1, 31)), IVec2::new(-1, 0));
        assert_eq!(tile_of(IVec2::new(-33, 32)), IVec2::new(-2, 1));
    }

    #[test]
    fn a_centre_is_half_a_cell_in() {
        assert_eq!(center_of(IVec2::new(-1, 2), 0.25), Vec2::new(-0.125, 0.625));
    }

    #[test]
    fn a_node_holds_its_layer_and_its_place_in_the_tile() {
        let node = node_of(IVec2::new(-1, 34), 3);
        assert_eq!(node, 3 * 1024 + 2 * 32 + 31);
        assert_eq!((layer_of(node), local_of(node)), (3, IVec2::new(31, 2)));
    }

    #[test]
    fn far_positions_stop_at_the_last_column() {
        let column = column_at(Vec2::new(f32::MAX, f32::NEG_INFINITY), 0.01);
        assert_eq!(column, IVec2::new(MAX_COLUMN, -MAX_COLUMN));
    }
}
