//! One tile as one profile walks it, with everything that a search reads.

use std::sync::{Arc, OnceLock};

use glam::IVec2;

use super::{passage::Passage, routes::TileRoutes};
use crate::{
    floors::{layers::Floors, packed::Packed},
    lattice::{
        coords::{TILE_AREA, TILE_BITS, TILE_SIDE, layer_of, local_of},
        direction::{ALL_MOVES, Direction, STRAIGHT_MOVES, diagonal_after, move_bit, turned},
    },
};

/// The flags in a node's word, above its eight bits of allowed moves.
pub mod flag {
    pub const OPEN: u16 = 1 << 8;
    /// A neighbour has another cost.
    pub const MIXED_COST: u16 = 1 << 9;
    pub const LINK_END: u16 = 1 << 10;
    /// A neighbour lies in another layer.
    pub const SHIFTS_LAYER: u16 = 1 << 11;
    /// A neighbour has another height.
    pub const UNEVEN: u16 = 1 << 12;
    /// It has a [`Passage`](super::super::passage::Passage): it is nudged, or joins a node that is.
    pub const PASSAGE: u16 = 1 << 13;

    /// A search cannot jump past this node.
    pub const NO_JUMP: u16 = MIXED_COST | LINK_END | PASSAGE;
}

/// The group of portals that are the ends of links. Groups 0 to 3 are the tile's sides.
pub const LINK_ENDS: usize = 4;
pub const GROUPS: usize = LINK_ENDS + 1;

/// A node of the coarse graph: a way out of the tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    pub node: u32,
    /// Half the cost of the step across the border.
    pub toll: f32,
}

/// One bit a node of a layer: by rows for the x directions, by columns for the z directions.
pub type BitRows = [u32; TILE_SIDE as usize];

#[derive(Clone)]
pub struct Tile {
    pub coord: IVec2,
    pub floors: Arc<Floors>,
    pub words: Box<[u16]>,
    /// The layer in each direction of the nodes that shift layer, sorted by node.
    pub shifts: Box<[(u32, [u16; 8])]>,
    /// Sorted by node.
    pub passages: Box<[(u32, Passage)]>,
    pub costs: Packed<f32>,
    pub least_cost: f32,
    pub greatest_cost: f32,
    /// The part of the tile that each node can reach without leaving it.
    pub pieces: Packed<u32>,
    pub piece_count: u32,
    /// For each layer and straight direction, the nodes that a jump has to look at.
    pub stops: Box<[[BitRows; 4]]>,
    /// For each layer, by rows, the nodes that are level with all eight neighbours and join them.
    pub plain: Box<[BitRows]>,
    /// Both tiles of a border list its portals in the same order.
    pub portals: Vec<Portal>,
    /// Where each group of portals starts, and where the last ends.
    pub groups: [u32; GROUPS + 1],
    pub open_count: u32,
    pub routes: OnceLock<TileRoutes>,
}

/// The moves that a straight arrival makes necessary, because no diagonal reaches them sooner.
#[inline]
pub const fn forced_moves(moves: u8, arrival: Direction) -> u8 {
    let (left, back, right) = (turned(arrival, 1), turned(arrival, 2), turned(arrival, 3));
    let mut forced = 0;
    if moves & move_bit(diagonal_after(left)) == 0 {
        forced |= move_bit(left) | move_bit(diagonal_after(arrival));
    }
    if moves & move_bit(diagonal_after(back)) == 0 {
        forced |= move_bit(right) | move_bit(diagonal_after(right));
    }
    forced & moves
}

/// For each set of moves, the straight directions in which a jump ends or turns there.
const STOPPING: [u8; 256] = {
    let (mut table, mut at) = ([0; 256], 0);
    while at < 1024 {
        let (moves, direction) = (at / 4, at % 4);
        if moves & (1 << direction) == 0 || forced_moves(moves as u8, direction) != 0 {
            table[moves] |= 1 << direction;
        }
        at += 1;
    }
    table
};

pub fn find_stops(words: &[u16]) -> Box<[[BitRows; 4]]> {
    let layer_stops = |words: &[u16]| {
        // Every jump pauses at the tile's border.
        let last = 1 << (TILE_SIDE - 1);
        let mut stops = [[last; _], [last; _], [1; _], [1; _]];
        for (node, word) in words.iter().enumerate() {
            let special = word & (flag::NO_JUMP | flag::SHIFTS_LAYER) != 0;
            let stopping = u32::from(if special {
                STRAIGHT_MOVES
            } else {
                STOPPING[usize::from(*word as u8)]
            });
            if stopping != 0 && word & flag::OPEN != 0 {
                let (x, z) = (node % TILE_SIDE as usize, node >> TILE_BITS);
                stops[0][z] |= (stopping & 1) << x;
                stops[1][x] |= (stopping >> 1 & 1) << z;
                stops[2][z] |= (stopping >> 2 & 1) << x;
                stops[3][x] |= (stopping >> 3) << z;
            }
        }
        stops
    };
    words.chunks(TILE_AREA).map(layer_stops).collect()
}

pub fn find_plain(words: &[u16]) -> Box<[BitRows]> {
    const MINDED: u16 = ALL_MOVES as u16 | flag::SHIFTS_LAYER | flag::UNEVEN;
    let row = |words: &[u16]| {
        (0..)
            .zip(words)
            .fold(0, |row, (x, word)| row | u32::from(word & MINDED == ALL_MOVES.into()) << x)
    };
    let side = TILE_SIDE as usize;
    words
        .chunks(TILE_AREA)
        .map(|layer| std::array::from_fn(|z| row(&layer[z * side..][..side])))
        .collect()
}

impl Tile {
    #[inline]
    pub fn column_of(&self, node: u32) -> IVec2 {
        (self.coord << TILE_BITS) + local_of(node)
    }

    #[cold]
    pub fn shifted_layer(&self, node: u32, direction: Direction) -> u32 {
        match self.shifts.binary_search_by_key(&node, |shift| shift.0) {
            Ok(at) => u32::from(self.shifts[at].1[direction]),
            Err(_) => layer_of(node),
        }
    }

    pub fn group(&self, group: usize) -> &[Portal] {
        &self.portals[self.groups[group] as usize..self.groups[group + 1] as usize]
    }

    pub fn open_nodes(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.words).filter(|(_, word)| **word & flag::OPEN != 0).map(|(node, _)| node)
    }

    /// This tile with links ending at exactly the sorted `nodes`.
    pub fn with_link_ends(&self, nodes: &[u32]) -> Self {
        let mut tile = Self { routes: OnceLock::new(), ..self.clone() };
        for old in tile.portals.drain(tile.groups[LINK_ENDS] as usize..) {
            tile.words[old.node as usize] &= !flag::LINK_END;
        }
        for &node in nodes {
            tile.words[node as usize] |= flag::LINK_END;
            tile.portals.push(Portal { node, toll: 0.0 });
        }
        tile.groups[LINK_ENDS + 1] = tile.portals.len() as u32;
        tile.stops = find_stops(&tile.words);
        tile
    }
}
