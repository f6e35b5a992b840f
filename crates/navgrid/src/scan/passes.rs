//! Turns what is known of a field's spans into the edges and quads that a body may use.

use super::spans::SpanField;
use crate::{
    floors::layers::pass,
    lattice::{
        bit_plane::{BitPlane, WORD, places_in},
        direction::{EAST, NORTH, SOUTH, WEST, opposite},
        rect::CellRect,
    },
};

/// Each bit of a byte as the lowest bit of a byte of its own.
const SPREAD: [u64; 256] = {
    let (mut table, mut byte) = ([0; _], 1);
    while byte < table.len() {
        table[byte] = table[byte / 2] << 8 | byte as u64 & 1;
        byte += 1;
    }
    table
};

impl SpanField {
    /// Sets the passes of the spans in `window`. `fits` tests an edge's or a quad's spans, and is
    /// spared those in the open, and those that are level if the body `fits_level_quad`.
    pub fn set_passes(
        &mut self,
        window: CellRect,
        fits_level_quad: bool,
        fits: impl Fn(&Self, &[usize]) -> bool,
    ) {
        let (words, joins, row) = (self.words(), &self.joins, self.strides()[1] as isize);
        let standing =
            BitPlane::from_fn(words, |word| self.present.word(word) & !self.refused.word(word));
        let tested = self.present_in(CellRect { min: window.min - 1, max: window.max });
        let [mut east, mut south, mut doubtful] = [(); 3].map(|()| BitPlane::clear(words));
        let mut passes = vec![0; words * WORD];
        for (word, bytes) in passes.as_chunks_mut::<WORD>().0.iter_mut().enumerate() {
            let walkable = tested.word(word) & standing.word(word);
            if walkable == 0 {
                continue;
            }
            let open = |axis: usize, offset: isize| {
                joins.in_layer[axis].word(word)
                    & joins.passable[axis].word(word)
                    & standing.beside(word, offset)
            };
            let firm = |axis: usize, offset: isize| {
                joins.in_layer[axis].beside(word, offset) & joins.firm[axis].beside(word, offset)
            };
            let edges = [open(0, 1), open(1, row)];
            let quad = edges[0]
                & edges[1]
                & firm(0, 0)
                & firm(1, 0)
                & firm(0, row)
                & firm(1, 1)
                & standing.beside(word, row + 1);
            let shifts = joins.shifting[EAST].word(word)
                | joins.shifting[SOUTH].word(word)
                | joins.shifting[EAST].beside(word, row)
                | joins.shifting[SOUTH].beside(word, 1);
            let nudged = [0, 1, row, row + 1]
                .into_iter()
                .fold(0, |any, corner| any | self.nudged.beside(word, corner));
            let slopes = edges[0] & !joins.level[0].word(word)
                | edges[1] & !joins.level[1].word(word)
                | quad & !joins.level[1].beside(word, 1);
            let sure = walkable
                & !shifts
                & !nudged
                & (self.in_the_open.word(word) | if fits_level_quad { !slopes } else { 0 });
            (east.0[word], south.0[word], doubtful.0[word]) =
                (edges[0] & sure, edges[1] & sure, walkable & !sure);
            let planes = [
                (east.word(word), 1 << EAST),
                (south.word(word), 1 << SOUTH),
                (east.beside(word, -1), 1 << WEST),
                (south.beside(word, -row), 1 << NORTH),
                (quad & sure, pass::QUAD),
                (walkable, pass::WALKABLE),
            ];
            for (nth, eight) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                let spread = |(bits, flag): (u64, u8)| {
                    SPREAD[usize::from((bits >> (8 * nth)) as u8)] * u64::from(flag)
                };
                *eight = planes.into_iter().map(spread).sum::<u64>().to_le_bytes();
            }
        }
        for (word, bits) in doubtful.0.into_iter().enumerate() {
            places_in(word, bits).for_each(|span| self.test_passes(span, &fits, &mut passes));
        }
        self.passes = passes;
    }

    fn test_passes(&self, span: usize, fits: impl Fn(&Self, &[usize]) -> bool, passes: &mut [u8]) {
        let open = |from: usize, axis: usize| {
            self.next(from, axis)
                .filter(|to| self.joins.passable[axis].has(from) && !self.refused.has(*to))
        };
        let edges = [0, 1].map(|axis| open(span, axis).filter(|to| fits(self, &[span, *to])));
        if let [Some(east), Some(south)] = edges
            && let Some(far) = open(east, 1)
            && self.next(south, 0) == Some(far)
            && [(span, 0), (span, 1), (east, 1), (south, 0)]
                .into_iter()
                .all(|(from, axis)| self.joins.firm[axis].has(from))
            && fits(self, &[span, east, south, far])
        {
            passes[span] |= pass::QUAD;
        }
        passes[span] |= if self.nudged.has(span) { pass::NUDGED } else { 0 };
        for (axis, to) in edges.into_iter().enumerate() {
            if let Some(to) = to {
                passes[span] |= 1 << axis;
                passes[to] |= 1 << opposite(axis);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Refusal, fixtures::rect, scan::joins::tests::joined};

    #[test]
    fn a_quad_needs_four_firm_sides_and_room_for_the_body() {
        let pass_of = |is_far_side_firm: bool, most_spans: usize| {
            let mut ground = joined(rect((0, 0), (1, 1)), |_, _| vec![0.0]);
            if !is_far_side_firm {
                ground.joins.firm[0].unset(2);
            }
            ground.set_passes(ground.cells, most_spans == 4, |_, spans| spans.len() <= most_spans);
            ground.passes[0]
        };
        assert_eq!(pass_of(true, 4), pass::WALKABLE | pass::QUAD | 0b11);
        assert_eq!(pass_of(false, 4), pass::WALKABLE | 0b11);
        assert_eq!(pass_of(true, 2), pass::WALKABLE | 0b11);
        assert_eq!(pass_of(true, 1), pass::WALKABLE);
    }

    #[test]
    fn level_ground_gets_the_passes_that_single_tests_give_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let heights: Vec<Vec<f32>> = (0..900)
            .map(|_| {
                (0..3)
                    .filter_map(|storey| {
                        Some(
                            storey as f32
                                + [None, Some(0.1)]
                                    .get(random.usize(..9))
                                    .copied()
                                    .unwrap_or(Some(0.0))?,
                        )
                    })
                    .collect()
            })
            .collect();
        let mut ground =
            joined(rect((0, 0), (29, 29)), |x, z| heights[(z * 30 + x) as usize].clone());
        for span in ground.present.clone().places().filter(|_| random.u8(..20) == 0) {
            ground.refuse(span, Refusal::NearWall, None);
        }
        let is_level = |ground: &SpanField, spans: &[usize]| {
            spans.iter().all(|span| ground.heights[*span] == ground.heights[spans[0]])
        };
        let [quick, slow] = [true, false].map(|is_spared| {
            ground.set_passes(ground.cells, is_spared, is_level);
            ground.passes.clone()
        });
        assert_eq!(quick, slow);
        assert!(quick.iter().filter(|bits| **bits & pass::QUAD != 0).count() > 300);
    }
}
