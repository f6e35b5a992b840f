//! The ways through a halo's nudged nodes.

use std::collections::BTreeSet;

use super::Halo;
use crate::{
    floors::{layers::pass, nudge::Nudge},
    graph::{
        cell_point::ONE,
        passage::{Passage, Spoke},
        tile::flag,
    },
    lattice::direction::{STRAIGHT_MOVES, directions_in},
};

impl Halo {
    #[inline]
    pub(super) fn nudge_at(&self, index: usize) -> Nudge {
        let is_nudged = self.passes[index] & pass::NUDGED != 0;
        is_nudged.then(|| self.nudges.get(&index).copied()).flatten().unwrap_or_default()
    }

    /// Flags the nodes at and beside the nudged ones, and returns the middle tile's passages.
    pub fn lay_passages(&mut self, leeway: f32, cell_size: f32) -> Box<[(u32, Passage)]> {
        let mut indices = BTreeSet::new();
        for &index in self.nudges.keys().filter(|index| self.costs[**index].is_finite()) {
            indices.insert(index);
            let sides = directions_in(self.words[index] as u8 & STRAIGHT_MOVES);
            indices.extend(sides.filter_map(|side| self.beside(index, side)));
        }
        let inside =
            |index: usize| Some((self.node_at(index)?, self.lay_passage(index, leeway, cell_size)));
        indices.into_iter().filter_map(inside).collect()
    }

    fn lay_passage(&mut self, index: usize, leeway: f32, cell_size: f32) -> Passage {
        let is_nudged = |index: usize| self.passes[index] & pass::NUDGED != 0;
        let point_of = |other: usize| {
            let nudge = self.nudge_at(other);
            let rise = self.heights[other] - self.heights[index] + nudge.in_cells().y * cell_size;
            (nudge.flat() * (ONE / Nudge::FLAT), rise)
        };
        let (point, rise) = point_of(index);
        let spokes: [_; 4] = std::array::from_fn(|direction| {
            let next = self.beside(index, direction)?;
            (is_nudged(index) || is_nudged(next))
                .then(|| Spoke::between((point, rise), direction, point_of(next)))
        });
        let on_spokes = (0..)
            .zip(&spokes)
            .fold(0, |moves, (direction, spoke)| moves | u8::from(spoke.is_some()) << direction);
        let lattice_moves = (!is_nudged(index)).then_some(self.words[index] as u8 & !on_spokes);
        let is_level = rise == 0.0 && spokes.iter().flatten().all(|spoke| spoke.rise == 0.0);
        self.words[index] |= flag::PASSAGE | if is_level { 0 } else { flag::UNEVEN };
        let leeway = leeway / cell_size * ONE as f32;
        Passage { point, rise, leeway, lattice_moves, spokes }
    }
}
