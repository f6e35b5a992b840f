//! The set of floors at which a search stops, in the form that jumps read.

use glam::IVec2;

use crate::{
    graph::cell_ref::CellRef,
    lattice::{
        bits::{BitRows, bits_of},
        coords::{layer_of, local_of, node_of},
        rect::CellRect,
    },
};

/// The goals of one layer of one tile: by rows, then by columns.
#[derive(Clone, Copy, PartialEq)]
pub struct LayerBits {
    pub lanes: [BitRows; 2],
    /// The rows, then the columns, that have any.
    pub marked: [u32; 2],
}

const NO_HEIGHTS: [f32; 2] = [f32::MAX, f32::MIN];
static BLANK: LayerBits = LayerBits { lanes: [[0; _]; 2], marked: [0; 2] };

#[derive(Clone, PartialEq)]
pub struct GoalSet {
    /// Sorted by key.
    layers: Vec<((i32, i32, u32), LayerBits)>,
    pub columns: CellRect,
    /// The lowest and the highest.
    pub heights: [f32; 2],
    tiles: CellRect,
}

impl Default for GoalSet {
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            columns: CellRect::EMPTY,
            heights: NO_HEIGHTS,
            tiles: CellRect::EMPTY,
        }
    }
}

#[inline]
fn key_of(cell: CellRef) -> (i32, i32, u32) {
    (cell.tile.coord.y, cell.tile.coord.x, layer_of(cell.node))
}

impl GoalSet {
    pub fn clear(&mut self) {
        self.layers.clear();
        (self.columns, self.heights, self.tiles) = (CellRect::EMPTY, NO_HEIGHTS, CellRect::EMPTY);
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    pub fn insert(&mut self, cell: CellRef) {
        let at = self
            .layers
            .binary_search_by_key(&key_of(cell), |layer_bits| layer_bits.0)
            .unwrap_or_else(|at| {
                self.layers.insert(at, (key_of(cell), BLANK));
                at
            });
        let (local, LayerBits { lanes: [rows, columns], marked }) =
            (local_of(cell.node), &mut self.layers[at].1);
        *marked = [marked[0] | 1 << local.y, marked[1] | 1 << local.x];
        rows[local.y as usize] |= 1 << local.x;
        columns[local.x as usize] |= 1 << local.y;
        self.take_in(CellRect::single(cell.column()), [cell.height(); 2]);
    }

    /// Adds all the floors of another set.
    pub fn add(&mut self, other: &Self) {
        for (key, bits) in &other.layers {
            match self.layers.binary_search_by_key(key, |own| own.0) {
                Err(at) => self.layers.insert(at, (*key, *bits)),
                Ok(at) => {
                    let LayerBits { lanes, marked } = &mut self.layers[at].1;
                    let own = lanes.as_flattened_mut().iter_mut().chain(marked);
                    own.zip(bits.lanes.as_flattened().iter().chain(&bits.marked))
                        .for_each(|(own, more)| *own |= more);
                }
            }
        }
        self.take_in(other.columns, other.heights);
    }

    fn take_in(&mut self, columns: CellRect, [lowest, highest]: [f32; 2]) {
        self.columns = self.columns.union(columns);
        self.heights = [self.heights[0].min(lowest), self.heights[1].max(highest)];
        self.tiles = self.columns.tiles();
    }

    #[inline]
    pub fn may_be_in(&self, tile: IVec2) -> bool {
        self.tiles.contains(tile)
    }

    #[inline]
    pub fn layer_bits(&self, cell: CellRef) -> &LayerBits {
        if !self.may_be_in(cell.tile.coord) {
            return &BLANK;
        }
        self.layers
            .binary_search_by_key(&key_of(cell), |layer_bits| layer_bits.0)
            .map_or(&BLANK, |at| &self.layers[at].1)
    }

    #[inline]
    pub fn contains(&self, cell: CellRef) -> bool {
        has_goal(self.layer_bits(cell), cell.node)
    }

    /// The marked nodes of a tile.
    pub fn nodes_in(&self, tile: IVec2) -> impl Iterator<Item = u32> {
        let layers = self.layers.iter().filter(move |((z, x, _), _)| IVec2::new(*x, *z) == tile);
        layers.flat_map(|((_, _, layer), bits)| {
            bits_of(bits.marked[0]).flat_map(move |z| {
                bits_of(bits.lanes[0][z])
                    .map(move |x| node_of(IVec2::new(x as i32, z as i32), *layer))
            })
        })
    }
}

#[inline]
pub fn has_goal(layer_bits: &LayerBits, node: u32) -> bool {
    let local = local_of(node);
    layer_bits.lanes[0][local.y as usize] >> local.x & 1 != 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn a_goal_is_one_floor_of_one_tile() {
        let grid = with_floors(&field(40, 4, |_, _| '.'), 1, 2, &[0.0, 3.0]);
        let goals = goals(&grid, &[(35, 1), (1, 2)]);
        let all = graph(&grid).cells_within(rect((0, 0), (39, 3)));
        assert!(
            all.filter(|cell| goals.contains(*cell)).eq([cell(&grid, 1, 2), cell(&grid, 35, 1)])
        );
        assert!(goals.nodes_in(IVec2::X).eq([32 + 3]));
        assert_eq!(goals.columns, rect((1, 1), (35, 2)));
    }

    #[test]
    fn a_goal_is_marked_by_row_and_by_column_until_cleared() {
        let grid = field(4, 4, |_, _| '.');
        let mut goals = goals(&grid, &[(3, 1)]);
        let [rows, columns] = goals.layer_bits(cell(&grid, 0, 0)).lanes;
        assert_eq!((rows[1], columns[3]), (1 << 3, 1 << 1));
        goals.clear();
        assert!(goals.is_empty() && !goals.contains(cell(&grid, 3, 1)));
    }
}
