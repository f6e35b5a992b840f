//! A* over the cells, which jumps across plain ground and steps where costs change.
//!
//! Of all equally cheap paths it follows only those that go diagonally as early as they can. Such
//! a path turns only at an obstacle's corner, so the cells between need no state.

use glam::IVec2;

use super::{
    frontier::{FROM_ANYWHERE, Frontier, NONE},
    marks::{Marks, Sheet, is_marked},
};
use crate::grid::{
    graph::Graph,
    lattice::{Direction, TILE_BITS, TILE_SIDE, directions_in, layer_of, local_of},
    place::Place,
    tile::{flag, forced_moves},
};

/// Jumps end after so many pauses or diagonal steps. Otherwise one on open ground would sweep the
/// whole level, most of it away from the goal.
const STRAIGHT_PAUSES: u32 = 3;
const DIAGONAL_STEPS: u32 = 24;

/// A search that stays in one tile and ignores links if `CONFINED`.
pub struct Jumper<'a, 'g, Estimate, const CONFINED: bool> {
    pub graph: &'g Graph,
    pub frontier: &'a mut Frontier,
    pub marks: &'a Marks,
    pub estimate: Estimate,
}

/// For each position along an axis, the moves that stay in the tile.
const fn inward(low: u8, high: u8) -> [u8; TILE_SIDE as usize] {
    let mut moves = [0xff; _];
    (moves[0], moves[TILE_SIDE as usize - 1]) = (!low, !high);
    moves
}
const INWARD_X: [u8; TILE_SIDE as usize] = inward(0b0110_0100, 0b1001_0001);
const INWARD_Z: [u8; TILE_SIDE as usize] = inward(0b1100_1000, 0b0011_0010);

impl<'a, 'g, Estimate: Fn(IVec2) -> f64, const CONFINED: bool> Jumper<'a, 'g, Estimate, CONFINED> {
    pub fn add_source(&mut self, place: Place) {
        self.frontier.offer(place, 0.0, (NONE, FROM_ANYWHERE, NONE), &self.estimate);
    }

    #[inline(always)]
    fn moves(place: Place) -> u8 {
        let local = local_of(place.node);
        place.moves()
            & if CONFINED { INWARD_X[local.x as usize] & INWARD_Z[local.y as usize] } else { 0xff }
    }

    #[inline]
    fn offer(&mut self, place: Place, cost: f64, parent: u32, direction: Direction) {
        self.frontier.offer(place, cost, (parent, direction as u8, NONE), &self.estimate);
    }

    /// Offers the successors of a state that was just closed.
    pub fn expand(&mut self, index: u32, place: Place<'g>) {
        let (graph, state) = (self.graph, self.frontier.states[index as usize]);
        let moves = Self::moves(place) & graph.metric.allowed;
        self.frontier.expanded += 1;
        if !graph.metric.jumps || place.word() & flag::NO_JUMP != 0 {
            for direction in directions_in(moves) {
                let next = graph.step(place, direction);
                self.offer(
                    next,
                    state.cost + graph.metric.step_cost(direction, place, next),
                    index,
                    direction,
                );
            }
            if !CONFINED && place.word() & flag::LINK_END != 0 {
                for (hop_index, hop) in graph.links.leaving(state.key) {
                    let way = (index, FROM_ANYWHERE, hop_index);
                    self.frontier.offer(
                        graph.place(hop.to),
                        state.cost + hop.cost,
                        way,
                        &self.estimate,
                    );
                }
            }
            return;
        }
        let wanted = match usize::from(state.arrival) {
            arrival @ 0..4 => 1 << arrival | forced_moves(place.moves(), arrival),
            arrival @ 4..8 => 1 << arrival | 1 << (arrival & 3) | 1 << ((arrival + 1) & 3),
            _ => 0xff,
        };
        let (sheet, multiplier) = (self.marks.sheet(place), f64::from(place.cost()));
        let from = Run {
            place,
            sheet,
            cost: state.cost,
            straight: graph.metric.straight * multiplier,
            parent: index,
        };
        let diagonal = graph.metric.diagonal * multiplier;
        for direction in directions_in(moves & wanted) {
            match direction {
                0 => self.straight::<0>(from),
                1 => self.straight::<1>(from),
                2 => self.straight::<2>(from),
                3 => self.straight::<3>(from),
                4 => self.diagonal::<0, 1>(from, diagonal),
                5 => self.diagonal::<1, 2>(from, diagonal),
                6 => self.diagonal::<2, 3>(from, diagonal),
                _ => self.diagonal::<3, 0>(from, diagonal),
            }
        }
    }

    #[inline(always)]
    fn advance(&self, run: &mut Run<'a, 'g>, direction: Direction) {
        let next = self.graph.step(run.place, direction);
        if !std::ptr::eq(next.tile, run.place.tile)
            || layer_of(next.node) != layer_of(run.place.node)
        {
            run.sheet = self.marks.sheet(next);
        }
        run.place = next;
    }

    /// Jumps from a floor that can move in direction `D`.
    #[inline(always)]
    fn straight<const D: usize>(&mut self, mut run: Run<'a, 'g>) {
        for _ in 0..if CONFINED { TILE_SIDE as u32 } else { STRAIGHT_PAUSES } {
            self.advance(&mut run, D);
            let Place { tile, node } = run.place;
            let local = local_of(node);
            let (lane, along, stride) =
                if D & 1 == 0 { (local.y, local.x, 1) } else { (local.x, local.y, 1 << TILE_BITS) };
            let marks = run.sheet[D & 1][lane as usize];
            let stops = tile.stops[layer_of(node) as usize][D][lane as usize] | marks;
            let (steps, end) = if D < 2 {
                let steps = (stops >> along).trailing_zeros();
                run.place.node += steps * stride;
                (steps, along as u32 + steps)
            } else {
                let steps = (stops << (TILE_SIDE - 1 - along)).leading_zeros();
                run.place.node -= steps * stride;
                (steps, along as u32 - steps)
            };
            run.cost += f64::from(steps + 1) * run.straight;
            let word = run.place.word();
            if marks >> end & 1 != 0
                || word & flag::NO_JUMP != 0
                || forced_moves(word as u8, D) != 0
            {
                break;
            }
            if Self::moves(run.place) & (1 << D) == 0 {
                return;
            }
        }
        self.offer(run.place, run.cost, run.parent, D);
    }

    /// Jumps along the diagonal between directions `A` and `B`, and along both from each step.
    fn diagonal<const A: usize, const B: usize>(&mut self, mut run: Run<'a, 'g>, step_cost: f64) {
        for step in 1.. {
            self.advance(&mut run, 4 + A);
            run.cost += step_cost;
            let too_far = !CONFINED && step == DIAGONAL_STEPS;
            if too_far
                || run.place.word() & flag::NO_JUMP != 0
                || is_marked(run.sheet, run.place.node)
            {
                return self.offer(run.place, run.cost, run.parent, 4 + A);
            }
            let moves = Self::moves(run.place);
            if moves & (1 << A) != 0 {
                self.straight::<A>(run);
            }
            if moves & (1 << B) != 0 {
                self.straight::<B>(run);
            }
            if moves & (16 << A) == 0 {
                return;
            }
        }
    }
}

/// A jump under way.
#[derive(Clone, Copy)]
struct Run<'a, 'g> {
    place: Place<'g>,
    sheet: &'a Sheet,
    cost: f64,
    /// The cost of a straight step on this ground.
    straight: f64,
    parent: u32,
}
