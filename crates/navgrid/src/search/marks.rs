//! The set of floors at which a search stops, in the form that jumps read.

use glam::IVec2;

use crate::grid::{
    lattice::{CellRect, layer_of, local_of},
    place::Place,
    tile::Lanes,
};

/// The marks of one layer of one tile: by rows, then by columns.
pub type Sheet = [Lanes; 2];
static BLANK: Sheet = [[0; _]; 2];

pub struct Marks {
    /// Sorted by key.
    sheets: Vec<((i32, i32, u32), Sheet)>,
    pub columns: CellRect,
    tiles: CellRect,
}

impl Default for Marks {
    fn default() -> Self {
        Self { sheets: Vec::new(), columns: CellRect::EMPTY, tiles: CellRect::EMPTY }
    }
}

#[inline]
fn key_of(place: Place) -> (i32, i32, u32) {
    (place.tile.coord.y, place.tile.coord.x, layer_of(place.node))
}

impl Marks {
    pub fn clear(&mut self) {
        self.sheets.clear();
        (self.columns, self.tiles) = (CellRect::EMPTY, CellRect::EMPTY);
    }

    pub fn is_empty(&self) -> bool {
        self.sheets.is_empty()
    }

    pub fn insert(&mut self, place: Place) {
        let at = self.sheets.binary_search_by_key(&key_of(place), |sheet| sheet.0).unwrap_or_else(
            |at| {
                self.sheets.insert(at, (key_of(place), BLANK));
                at
            },
        );
        let (local, [rows, columns]) = (local_of(place.node), &mut self.sheets[at].1);
        rows[local.y as usize] |= 1 << local.x;
        columns[local.x as usize] |= 1 << local.y;
        self.columns = self.columns.union(CellRect::single(place.column()));
        self.tiles = self.columns.tiles();
    }

    #[inline]
    pub fn may_be_in(&self, tile: IVec2) -> bool {
        self.tiles.contains(tile)
    }

    #[inline]
    pub fn sheet(&self, place: Place) -> &Sheet {
        if !self.may_be_in(place.tile.coord) {
            return &BLANK;
        }
        self.sheets
            .binary_search_by_key(&key_of(place), |sheet| sheet.0)
            .map_or(&BLANK, |at| &self.sheets[at].1)
    }

    #[inline]
    pub fn contains(&self, place: Place) -> bool {
        is_marked(self.sheet(place), place.node)
    }

    /// The marked nodes of a tile.
    pub fn nodes_in(&self, tile: IVec2) -> impl Iterator<Item = u32> {
        let sheets = self.sheets.iter().filter(move |((z, x, _), _)| IVec2::new(*x, *z) == tile);
        sheets.flat_map(|((_, _, layer), [rows, _])| {
            (0..).zip(rows).filter(|(_, row)| **row != 0).flat_map(move |(z, row)| {
                let marked = (0..u32::BITS as i32).filter(move |x| row >> x & 1 != 0);
                marked.map(move |x| crate::grid::lattice::node_of(IVec2::new(x, z), *layer))
            })
        })
    }
}

#[inline]
pub fn is_marked(sheet: &Sheet, node: u32) -> bool {
    let local = local_of(node);
    sheet[0][local.y as usize] >> local.x & 1 != 0
}
