//! Where a straight jump has to look, as one bit a node, so that it passes a row in one step.

use std::borrow::Cow;

use super::tile::{flag, layer_bits, open_floor_of};
use crate::lattice::{
    bits::{BitRows, row_bits, transposed},
    coords::{ROW, TILE_AREA},
    direction::{Direction, EAST, NORTH, SOUTH, WEST, diagonal_after, move_bit, turned},
};

/// One layer of a tile, for jumps in one straight direction. A lane is a row or a column along it.
#[derive(Clone, Copy)]
pub struct Stops {
    /// For each lane, the nodes at which a jump turns or ends, and the last of the tile.
    nodes: BitRows,
    /// The lanes in which a jump from the tile before finds no turn and goes on to the tile after.
    pub through: u32,
    /// Those in which it finds no turn and meets a wall.
    pub blind: u32,
}

/// The stops of a tile that is one open floor.
static OPEN_FLOOR: [[Stops; 4]; 1] = {
    let forward = Stops { nodes: [1 << (ROW - 1); _], through: u32::MAX, blind: 0 };
    let backward = Stops { nodes: [1; _], ..forward };
    [[forward, forward, backward, backward]]
};

/// Whether a direction goes towards +x or +z.
pub const fn is_forward(direction: Direction) -> bool {
    matches!(direction, EAST | SOUTH)
}

/// A node's lane, and its place in that.
#[inline(always)]
pub fn lane_of<const D: Direction>(node: u32) -> (usize, u32) {
    let (x, z) = (node % ROW as u32, node / ROW as u32 % ROW as u32);
    if matches!(D, EAST | WEST) { (z as usize, x) } else { (x as usize, z) }
}

/// The number within its layer of the node at a place in a lane.
#[inline(always)]
pub fn node_in<const D: Direction>(lane: usize, place: u32) -> u32 {
    let (lane, side) = (lane as u32, ROW as u32);
    if matches!(D, EAST | WEST) { lane * side + place } else { place * side + lane }
}

/// Whether a jump may turn at a node, or has to look at it for another reason than a wall ahead.
#[inline(always)]
pub fn may_turn<const D: Direction>(word: u16) -> bool {
    let has = |direction: Direction| word & 1 << direction != 0;
    let (left, right) = (turned(D, 1), turned(D, 3));
    // A diagonal needs both its straight moves, so these are all the forced moves.
    has(left) & !has(diagonal_after(left))
        | has(right) & !has(diagonal_after(turned(D, 2)))
        | (word & (flag::NO_JUMP | flag::SHIFTS_LAYER) != 0)
}

impl Stops {
    /// The place of the first stop from `place` on, with `extra` stops in that lane.
    #[inline(always)]
    pub fn next<const D: Direction>(&self, lane: usize, place: u32, extra: u32) -> u32 {
        let nodes = self.nodes[lane % ROW] | extra;
        match is_forward(D) {
            true => place + (nodes >> place).trailing_zeros(),
            false => place - (nodes << (ROW as u32 - 1 - place)).leading_zeros(),
        }
    }

    fn towards<const D: Direction>(layer: &[u16]) -> Self {
        let goes_on = |word: u16| word & u16::from(move_bit(D)) != 0;
        let rows = layer_bits(layer, |word| {
            (word & flag::OPEN != 0) & (may_turn::<D>(word) | !goes_on(word))
        });
        let (lanes, mut stops) =
            (if matches!(D, EAST | WEST) { rows } else { transposed(rows) }, OPEN_FLOOR[0][D]);
        stops.nodes.iter_mut().zip(lanes).for_each(|(nodes, found)| *nodes |= found);
        let entry = if is_forward(D) { 0 } else { ROW as u32 - 1 };
        let firsts: [u16; ROW] = std::array::from_fn(|lane| {
            layer[node_in::<D>(lane, stops.next::<D>(lane, entry, 0)) as usize]
        });
        let plain = row_bits(|lane| !may_turn::<D>(firsts[lane]));
        let open = row_bits(|lane| goes_on(firsts[lane]));
        Self { through: plain & open, blind: plain & !open, ..stops }
    }
}

/// For each layer and straight direction.
pub fn find_stops(words: &[u16]) -> Cow<'static, [[Stops; 4]]> {
    if open_floor_of(words).is_some() {
        return Cow::Borrowed(&OPEN_FLOOR);
    }
    let layer_stops = |layer: &[u16]| {
        [
            Stops::towards::<EAST>(layer),
            Stops::towards::<SOUTH>(layer),
            Stops::towards::<WEST>(layer),
            Stops::towards::<NORTH>(layer),
        ]
    };
    words.chunks(TILE_AREA).map(layer_stops).collect()
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::fixtures::*;

    #[test]
    fn a_lane_is_blind_before_a_pillar_and_turns_beside_it() {
        let grid = field(96, 32, |x, z| if (x, z) == (40, 5) { '#' } else { '.' });
        let stops = graph(&grid).tile(IVec2::X).unwrap().stops[0];
        for direction in [EAST, WEST] {
            assert_eq!((stops[direction].blind, stops[direction].through), (1 << 5, !(0b111 << 4)));
        }
        assert_eq!([4, 5, 7].map(|lane| stops[EAST].next::<EAST>(lane, 0, 0)), [9, 7, 31]);
        assert_eq!([4, 5, 7].map(|lane| stops[WEST].next::<WEST>(lane, 31, 0)), [7, 9, 0]);
    }
}
