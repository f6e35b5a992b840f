//! The tested space of a cell in a narrow passage.
//!
//! A nudged cell has no quads. Its edges run from its own point to its neighbours' points, and the
//! scan has tested some leeway on each side of them. Each half of such an edge is a spoke.

use glam::{IVec2, Vec2};

use super::{
    cell_point::{CellPoint, ONE, nearest_on_lattice},
    cell_ref::CellRef,
    profile_graph::Graph,
    tile::flag,
};
use crate::lattice::direction::{Direction, STEPS};

/// The part of an edge that is in one cell. Offsets are in the units of a cell point.
#[derive(Clone, Copy, Debug)]
pub struct Spoke {
    /// On the cell's border.
    pub end: Vec2,
    /// The metres from the cell's height to the ground there.
    pub rise: f32,
    /// Of the whole edge, in cells.
    pub length: f32,
}

impl Spoke {
    /// From one cell's point and rise to its neighbour's, whose rise is over the same cell.
    pub fn between(
        (from, low): (IVec2, f32),
        direction: Direction,
        (to, high): (IVec2, f32),
    ) -> Self {
        let step = STEPS[direction];
        let way = to + step * ONE - from;
        let share = (ONE / 2 - from.dot(step)) as f32 / way.dot(step) as f32;
        Self {
            end: from.as_vec2() + way.as_vec2() * share,
            rise: low + (high - low) * share,
            length: way.as_vec2().length() / ONE as f32,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub point: IVec2,
    pub rise: f32,
    pub leeway: f32,
    /// The moves that join centres. `None` if its own centre is not tested.
    pub lattice_moves: Option<u8>,
    pub spokes: [Option<Spoke>; 4],
}

impl Passage {
    /// The nearest point of a spoke, and its rise.
    fn nearest_on_spokes(&self, offset: Vec2) -> (Vec2, f32) {
        let point = self.point.as_vec2();
        let nearest = self.spokes.iter().flatten().map(|spoke| {
            let way = spoke.end - point;
            let share = ((offset - point).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            (point + way * share, self.rise + (spoke.rise - self.rise) * share)
        });
        let gap = |found: &(Vec2, f32)| found.0.distance_squared(offset);
        nearest.fold(
            (point, self.rise),
            |best, found| if gap(&found) < gap(&best) { found } else { best },
        )
    }

    /// The tested offset that is nearest to one within the cell.
    pub fn nearest(&self, offset: IVec2) -> IVec2 {
        /// Units by which a point is put inside the leeway, so that rounding leaves it there.
        const INSET: f32 = 2.0;
        let (wanted, (on_spoke, _)) = (offset.as_vec2(), self.nearest_on_spokes(offset.as_vec2()));
        if on_spoke.distance(wanted) <= self.leeway {
            return offset;
        }
        let in_leeway =
            on_spoke.move_towards(wanted, (self.leeway - INSET).max(0.0)).round().as_ivec2();
        let on_lattice = self.lattice_moves.map(|moves| nearest_on_lattice(moves, offset));
        on_lattice
            .filter(|found| found.distance_squared(offset) <= in_leeway.distance_squared(offset))
            .unwrap_or(in_leeway)
    }

    /// The rise at a tested offset, unless that lies on the lattice.
    pub fn rise_at(&self, offset: IVec2) -> Option<f32> {
        let is_on_lattice =
            self.lattice_moves.is_some_and(|moves| nearest_on_lattice(moves, offset) == offset);
        (!is_on_lattice).then(|| self.nearest_on_spokes(offset.as_vec2()).1)
    }
}

impl<'g> CellRef<'g> {
    #[inline]
    pub fn passage(self) -> Option<&'g Passage> {
        (self.word() & flag::PASSAGE != 0).then(|| self.look_up_passage()).flatten()
    }

    #[cold]
    fn look_up_passage(self) -> Option<&'g Passage> {
        let at = self.tile.passages.binary_search_by_key(&self.node, |entry| entry.0).ok()?;
        Some(&self.tile.passages[at].1)
    }

    #[inline]
    pub fn is_nudged(self) -> bool {
        self.passage().is_some_and(|passage| passage.lattice_moves.is_none())
    }
}

impl Graph {
    /// What a search pays from one cell's own point to the next's, if a spoke joins the two.
    pub fn cost_of_edge(&self, from: CellPoint, to: CellPoint) -> Option<f32> {
        let direction =
            STEPS.iter().position(|step| *step == to.cell.column() - from.cell.column())?;
        let is_edge = from.cell.passage()?.spokes.get(direction)?.is_some()
            && [from, to].iter().all(|end| *end == CellPoint::center(end.cell));
        is_edge.then(|| self.metric.step_cost(direction, from.cell, to.cell) as f32)
    }
}
