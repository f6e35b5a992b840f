//! Where a straight jump has to look, as one bit a node, so that it passes a row in one step.

use std::borrow::Cow;

use super::tile::{flag, open_floor_of};
use crate::lattice::{
    bits::{BitRows, bit_planes, row_bits, transposed},
    coords::{ROW, TILE_AREA},
    direction::{Direction, EAST, NORTH, SOUTH, WEST, diagonal_after, turned},
};

const SPECIAL: u16 = flag::NO_JUMP | flag::SHIFTS_LAYER;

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
        | (word & SPECIAL != 0)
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

    #[inline(always)]
    fn towards<const D: Direction>(rows: &[RowFlags; ROW]) -> Self {
        let (left, right) = (turned(D, 1), turned(D, 3));
        // As `may_turn`, a row at a time.
        let turns = rows.each_ref().map(|RowFlags { moves, special, .. }| {
            moves[left] & !moves[diagonal_after(left)]
                | moves[right] & !moves[diagonal_after(turned(D, 2))]
                | special
        });
        let found: BitRows = std::array::from_fn(|z| rows[z].open & (turns[z] | !rows[z].moves[D]));
        let (is_along_rows, mut stops) = (matches!(D, EAST | WEST), OPEN_FLOOR[0][D]);
        let lanes = if is_along_rows { found } else { transposed(found) };
        stops.nodes.iter_mut().zip(lanes).for_each(|(nodes, found)| *nodes |= found);

        // What a jump from the tile before finds at the first stop of each lane.
        let (mut turning, mut open, mut unstopped) = (0, 0, u32::MAX);
        for nth in 0..ROW {
            let z = if is_forward(D) { nth } else { ROW - 1 - nth };
            if is_along_rows {
                let x = stops.next::<D>(z, if is_forward(D) { 0 } else { ROW as u32 - 1 }, 0);
                turning |= (turns[z] >> x & 1) << z;
                open |= (rows[z].moves[D] >> x & 1) << z;
            } else {
                let stopped = if nth == ROW - 1 { unstopped } else { unstopped & found[z] };
                (turning, open) = (turning | stopped & turns[z], open | stopped & rows[z].moves[D]);
                unstopped &= !stopped;
            }
        }
        Self { through: !turning & open, blind: !turning & !open, ..stops }
    }
}

/// The words of a row, as a bit a node.
struct RowFlags {
    moves: [u32; 8],
    open: u32,
    /// Those that a jump has to look at, whatever their moves.
    special: u32,
}

impl RowFlags {
    #[inline(always)]
    fn of(row: &[u16; ROW]) -> Self {
        Self {
            moves: bit_planes(|x| row[x] as u8),
            open: row_bits(|x| row[x] & flag::OPEN != 0),
            special: row_bits(|x| row[x] & SPECIAL != 0),
        }
    }
}

/// For each layer and straight direction.
pub fn find_stops(words: &[u16]) -> Cow<'static, [[Stops; 4]]> {
    if open_floor_of(words).is_some() {
        return Cow::Borrowed(&OPEN_FLOOR);
    }
    let layer_stops = |layer: &[u16]| {
        let layer = &std::array::from_fn(|z| RowFlags::of(&layer.as_chunks().0[z]));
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

    fn assert_as_node_by_node<const D: Direction>(words: &[u16]) {
        let stops = find_stops(words)[0][D];
        let places = || (0..32).map(|nth| if is_forward(D) { nth } else { 31 - nth });
        for lane in 0..ROW {
            let word = |place: u32| words[node_in::<D>(lane, place) as usize];
            let goes_on = |place: u32| word(place) & 1 << D != 0;
            let is_stop = |place: &u32| {
                word(*place) & flag::OPEN != 0 && (may_turn::<D>(word(*place)) || !goes_on(*place))
                    || Some(*place) == places().next_back()
            };
            assert_eq!(stops.nodes[lane], places().filter(is_stop).map(|place| 1 << place).sum());
            let first = places().find(is_stop).unwrap();
            let is_plain = !may_turn::<D>(word(first));
            assert_eq!(
                [stops.through, stops.blind].map(|lanes| lanes >> lane & 1 != 0),
                [is_plain && goes_on(first), is_plain && !goes_on(first)]
            );
        }
    }

    #[test]
    fn the_stops_of_whole_rows_are_those_of_their_nodes() {
        for seed in 1..20 {
            let grid = field(96, 96, |x, z| {
                match fastrand::Rng::with_seed((x * 96 + z) as u64).u32(..20 * seed) {
                    0 => '#',
                    1 => '~',
                    _ => '.',
                }
            });
            let words = &graph(&grid).tile(IVec2::ONE).unwrap().words;
            assert_as_node_by_node::<EAST>(words);
            assert_as_node_by_node::<SOUTH>(words);
            assert_as_node_by_node::<WEST>(words);
            assert_as_node_by_node::<NORTH>(words);
        }
    }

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
