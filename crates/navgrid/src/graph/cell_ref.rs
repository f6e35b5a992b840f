use glam::IVec2;

use super::tile::{Tile, flag};
use crate::{
    lattice::{coords::layer_of, direction::Direction},
    settings::area::Area,
};

/// A floor's address, which borrows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellKey {
    pub column: IVec2,
    pub layer: u32,
}

impl CellKey {
    /// An order that depends on coordinates alone.
    pub fn rank(self) -> (i32, i32, u32) {
        (self.column.y, self.column.x, self.layer)
    }
}

/// A floor with its tile at hand.
#[derive(Clone, Copy)]
pub struct CellRef<'g> {
    pub tile: &'g Tile,
    pub node: u32,
}

impl PartialEq for CellRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && std::ptr::eq(self.tile, other.tile)
    }
}

impl CellRef<'_> {
    #[inline]
    pub fn word(self) -> u16 {
        self.tile.words[self.node as usize]
    }

    #[inline]
    pub fn moves(self) -> u8 {
        self.word() as u8
    }

    #[inline]
    pub fn can_move(self, direction: Direction) -> bool {
        self.word() & (1 << direction) != 0
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self.word() & flag::OPEN != 0
    }

    /// Whether all its neighbours have its height.
    #[inline]
    pub fn is_level(self) -> bool {
        self.word() & flag::UNEVEN == 0
    }

    #[inline]
    pub fn column(self) -> IVec2 {
        self.tile.column_of(self.node)
    }

    #[inline]
    pub fn key(self) -> CellKey {
        CellKey { column: self.column(), layer: layer_of(self.node) }
    }

    #[inline]
    pub fn height(self) -> f32 {
        self.tile.floors.heights.get(self.node)
    }

    #[inline]
    pub fn area(self) -> Area {
        self.tile.floors.areas.get(self.node)
    }

    #[inline]
    pub fn cost(self) -> f32 {
        self.tile.costs.get(self.node)
    }
}
