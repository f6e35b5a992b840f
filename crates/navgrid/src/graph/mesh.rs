//! The coarse graph of one tile: its floor as polygons, and the portals between them.
//!
//! A polygon is a stack of rows of nodes of one cost, in which every edge and quad is open. Each
//! row and each column meets it in one stretch. So a shortest way across it never turns back along
//! either axis, and bends only at notches.

use std::ops::Range;

use glam::IVec2;

use crate::{
    floors::packed::Packed,
    lattice::{
        coords::local_of,
        direction::{Direction, FIRST_DIAGONAL, opposite},
    },
};

#[derive(Clone, Debug)]
pub struct Polygon {
    pub cost: f32,
    /// The part of the tile that can be reached from it without leaving the tile.
    pub piece: u32,
    pub(super) exits: Range<u32>,
    pub(super) notches: Range<u32>,
}

/// A straight stretch of a polygon's rim from which each node can step out, with open quads between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    /// Its first and last node, going towards +x or +z.
    pub ends: [u32; 2],
    pub polygon: u32,
    /// On the tile's border: which of that side's gaps it is in. Both tiles number them alike.
    pub opening: u32,
    pub direction: u8,
}

impl Portal {
    #[inline]
    pub fn direction(&self) -> Direction {
        usize::from(self.direction) % FIRST_DIAGONAL
    }

    /// The axis that it lies along.
    #[inline]
    pub fn along(&self) -> usize {
        1 - self.direction() % 2
    }

    /// Where its ends are along that axis, from the tile's corner.
    #[inline]
    pub fn span(&self) -> [i32; 2] {
        self.ends.map(|node| local_of(node).to_array()[self.along()])
    }
}

/// A corner that juts into a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notch {
    pub node: u32,
    /// The signs along x and z of the quadrant that is outside.
    pub outside: [i8; 2],
}

impl Notch {
    #[inline]
    pub fn outside(&self) -> IVec2 {
        IVec2::from(self.outside.map(i32::from))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub polygon_of: Packed<u32>,
    pub polygons: Box<[Polygon]>,
    /// First those within the tile, in pairs that face each other. Then those of each side, in order.
    pub portals: Box<[Portal]>,
    /// Where each side's portals start, and where the last end.
    pub(super) sides: [u32; 5],
    pub(super) exits: Box<[u32]>,
    pub(super) notches: Box<[Notch]>,
    pub piece_count: u32,
}

fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

impl Mesh {
    #[inline]
    pub fn piece_of(&self, node: u32) -> u32 {
        match self.piece_count {
            1 => 0,
            _ => self.polygons[self.polygon_of.get(node) as usize].piece,
        }
    }

    /// The indices of a polygon's portals.
    #[inline]
    pub fn exits(&self, polygon: u32) -> &[u32] {
        part(&self.exits, &self.polygons[polygon as usize].exits)
    }

    #[inline]
    pub fn notches(&self, polygon: u32) -> &[Notch] {
        part(&self.notches, &self.polygons[polygon as usize].notches)
    }

    /// The portal that faces this one, unless that is in another tile.
    #[inline]
    pub fn twin(&self, portal: u32) -> Option<u32> {
        (portal < self.sides[0]).then_some(portal ^ 1)
    }

    /// The portals on one side of the tile.
    #[inline]
    pub fn side(&self, side: Direction) -> &[Portal] {
        part(&self.portals, &(self.sides[side]..self.sides[side + 1]))
    }

    /// The indices of the portals that face some of one in the next tile.
    #[inline]
    pub fn facing(&self, portal: &Portal) -> impl Iterator<Item = u32> {
        let (side, [first, last]) = (opposite(portal.direction()), portal.span());
        let portals = self.side(side);
        let before = |own: &Portal| (own.opening, own.span()[1]) < (portal.opening, first);
        let start = portals.partition_point(before);
        (self.sides[side] + start as u32..)
            .zip(&portals[start..])
            .take_while(move |(_, own)| own.opening == portal.opening && own.span()[0] <= last)
            .map(|(index, _)| index)
    }

    pub fn heap_bytes(&self) -> usize {
        self.polygon_of.heap_bytes()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.portals)
            + size_of_val(&*self.exits)
            + size_of_val(&*self.notches)
    }
}
