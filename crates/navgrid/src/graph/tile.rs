//! One tile as one profile walks it, with everything that a search reads.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use glam::IVec2;

use super::{
    contours::Ramp,
    mesh::{Mesh, Portal},
    passage::Passage,
    stops::{Stops, find_stops},
};
use crate::{
    floors::{layers::Floors, packed::Packed},
    lattice::{
        bits::{BitRows, bits_of, row_bits},
        coords::{ROW, TILE_AREA, TILE_BITS, layer_of, local_of, node_of},
        direction::{ALL_MOVES, Direction, STEPS, diagonal_after, direction_of, move_bit, turned},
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

#[derive(Clone)]
pub struct Tile {
    pub coord: IVec2,
    pub floors: Arc<Floors>,
    /// Borrowed, like `stops` and `plain`, if the tile is one open floor.
    pub words: Cow<'static, [u16]>,
    /// The layer in each direction of the nodes that shift layer.
    pub shifts: Packed<[u16; 8]>,
    /// Sorted by node.
    pub passages: Box<[(u32, Passage)]>,
    pub costs: Packed<f32>,
    pub least_cost: f32,
    pub greatest_cost: f32,
    /// For each layer and straight direction, the nodes that a jump has to look at.
    pub stops: Cow<'static, [[Stops; 4]]>,
    /// For each layer, by rows, the nodes that are level with all eight neighbours and join them.
    pub plain: Cow<'static, [BitRows]>,
    pub mesh: Mesh,
    /// Read through [`ramps_of`](super::view::GraphView::ramps_of).
    pub ramps: OnceLock<Box<[Ramp]>>,
    /// The nodes at which links start or end, sorted.
    pub link_ends: Box<[u32]>,
    pub open_count: u32,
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

const OPEN_WORD: u16 = flag::OPEN | ALL_MOVES as u16;
/// The words of a tile that is one open floor: level, and sloping.
static OPEN_FLOORS: [[u16; TILE_AREA]; 2] = [[OPEN_WORD; _], [OPEN_WORD | flag::UNEVEN; _]];
static PLAIN_FLOORS: [[BitRows; 1]; 2] = [[[u32::MAX; _]], [[0; _]]];

pub fn open_floor_of(words: &[u16]) -> Option<usize> {
    OPEN_FLOORS.iter().position(|open| open == words)
}

/// Most of a landscape is open floor, whose tiles share their tables.
pub fn share_words(words: Vec<u16>) -> Cow<'static, [u16]> {
    open_floor_of(&words).map_or(Cow::Owned(words), |kind| Cow::Borrowed(&OPEN_FLOORS[kind]))
}

pub fn find_plain(words: &[u16]) -> Cow<'static, [BitRows]> {
    const MINDED: u16 = ALL_MOVES as u16 | flag::SHIFTS_LAYER | flag::UNEVEN;
    if let Some(kind) = open_floor_of(words) {
        return Cow::Borrowed(&PLAIN_FLOORS[kind]);
    }
    let plain = |row: &[u16; ROW]| row_bits(|x| row[x] & MINDED == ALL_MOVES.into());
    let layers = words.as_chunks::<ROW>().0.as_chunks::<ROW>().0;
    layers.iter().map(|rows| std::array::from_fn(|z| plain(&rows[z]))).collect()
}

/// For each row of each layer, its open nodes.
pub fn open_rows(words: &[u16]) -> impl Iterator<Item = u32> {
    words.as_chunks::<ROW>().0.iter().map(|row| row_bits(|x| row[x] & flag::OPEN != 0))
}

impl Tile {
    #[inline]
    pub fn column_of(&self, node: u32) -> IVec2 {
        (self.coord << TILE_BITS) + local_of(node)
    }

    /// The node must shift layer.
    #[inline(never)]
    pub fn shifted_layer(&self, node: u32, direction: Direction) -> u32 {
        self.shifts.get(node)[direction].into()
    }

    /// The neighbour in a direction that `node` can move in, by its number in its own tile.
    #[inline]
    pub fn beside(&self, node: u32, direction: Direction) -> u32 {
        let shifts = self.words[node as usize] & flag::SHIFTS_LAYER != 0;
        let layer = if shifts { self.shifted_layer(node, direction) } else { layer_of(node) };
        node_of(local_of(node) + STEPS[direction], layer)
    }

    /// The near node so many cells from the first end of one of its portals.
    pub fn node_along(&self, portal: &Portal, cells: u32) -> u32 {
        let along = direction_of(STEPS[portal.direction()].perp().abs());
        (0..cells).fold(portal.node(0), |node, _| self.beside(node, along))
    }

    pub fn open_nodes(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(open_rows(&self.words))
            .flat_map(|(row, open)| bits_of(open).map(move |x| (row * ROW + x) as u32))
    }

    /// This tile with links ending at exactly the sorted `nodes`.
    pub fn with_link_ends(&self, nodes: &[u32]) -> Self {
        let mut words = self.words.to_vec();
        self.link_ends.iter().for_each(|node| words[*node as usize] &= !flag::LINK_END);
        nodes.iter().for_each(|node| words[*node as usize] |= flag::LINK_END);
        let (mut stops, mut layers) = (
            self.stops.clone(),
            Vec::from_iter(self.link_ends.iter().chain(nodes).map(|node| layer_of(*node) as usize)),
        );
        layers.sort_unstable();
        layers.dedup();
        match words.len() {
            TILE_AREA => stops = find_stops(&words),
            _ => layers.into_iter().for_each(|layer| {
                stops.to_mut()[layer] = find_stops(&words[layer * TILE_AREA..][..TILE_AREA])[0]
            }),
        }
        Self { stops, words: share_words(words), link_ends: nodes.into(), ..self.clone() }
    }
}
