//! Jump point search (JPS), which jumps across plain ground and steps where costs change.
//!
//! Of all equally cheap paths it follows only those that go diagonally as early as they can. Such
//! a path turns only at an obstacle's corner, so the cells between need no state.

use glam::IVec2;

use super::{
    frontier::{FROM_ANYWHERE, Frontier, NONE},
    goal_set::{GoalSet, LayerBits, has_goal},
};
use crate::{
    graph::{
        cell_ref::CellRef,
        profile_graph::Graph,
        tile::{flag, forced_moves},
    },
    lattice::{
        coords::{TILE_BITS, TILE_SIDE, layer_of, local_of},
        direction::{
            ALL_MOVES, Direction, EAST, NORTH, NORTH_EAST, NORTH_WEST, SOUTH, SOUTH_EAST,
            SOUTH_WEST, WEST, diagonal_after, directions_in, move_bit, turned,
        },
    },
};

/// Jumps end after so many pauses or diagonal steps. Otherwise one on open ground would sweep the
/// whole level, most of it away from the goal.
const STRAIGHT_PAUSES: u32 = 3;
const DIAGONAL_STEPS: u32 = 24;

pub struct JumpSearch<'a, 'g, Estimate> {
    pub graph: &'g Graph,
    pub frontier: &'a mut Frontier,
    pub goals: &'a GoalSet,
    pub estimate: Estimate,
}

impl<'a, 'g, Estimate: Fn(IVec2) -> f64> JumpSearch<'a, 'g, Estimate> {
    pub fn add_source(&mut self, cell: CellRef) {
        self.frontier.offer(cell, 0.0, (NONE, FROM_ANYWHERE, NONE), &self.estimate);
    }

    #[inline]
    fn offer(&mut self, cell: CellRef, cost: f64, parent: u32, direction: Direction) {
        self.frontier.offer(cell, cost, (parent, direction as u8, NONE), &self.estimate);
    }

    /// Offers the successors of a state that was just closed.
    pub fn expand(&mut self, index: u32, cell: CellRef<'g>) {
        let (graph, state) = (self.graph, self.frontier.states[index as usize]);
        let moves = cell.moves() & graph.metric.allowed;
        self.frontier.expanded += 1;
        if !graph.metric.jumps || cell.word() & flag::NO_JUMP != 0 {
            for direction in directions_in(moves) {
                let next = graph.step(cell, direction);
                self.offer(
                    next,
                    state.cost + graph.metric.step_cost(direction, cell, next),
                    index,
                    direction,
                );
            }
            if cell.word() & flag::LINK_END != 0 {
                for (hop_index, hop) in graph.links.leaving(state.key) {
                    let way = (index, FROM_ANYWHERE, hop_index);
                    self.frontier.offer(
                        graph.cell(hop.to),
                        state.cost + hop.cost,
                        way,
                        &self.estimate,
                    );
                }
            }
            return;
        }
        let wanted = match usize::from(state.arrival) {
            arrival @ EAST..=NORTH => move_bit(arrival) | forced_moves(cell.moves(), arrival),
            arrival @ SOUTH_EAST..=NORTH_EAST => {
                move_bit(arrival) | move_bit(turned(arrival, 0)) | move_bit(turned(arrival, 1))
            }
            _ => ALL_MOVES,
        };
        let (layer_bits, multiplier) = (self.goals.layer_bits(cell), f64::from(cell.cost()));
        let from = Run {
            cell,
            layer_bits,
            cost: state.cost,
            straight: graph.metric.straight * multiplier,
            parent: index,
        };
        let diagonal = graph.metric.diagonal * multiplier;
        for direction in directions_in(moves & wanted) {
            match direction {
                EAST => self.straight::<EAST>(from),
                SOUTH => self.straight::<SOUTH>(from),
                WEST => self.straight::<WEST>(from),
                NORTH => self.straight::<NORTH>(from),
                SOUTH_EAST => self.diagonal::<EAST, SOUTH>(from, diagonal),
                SOUTH_WEST => self.diagonal::<SOUTH, WEST>(from, diagonal),
                NORTH_WEST => self.diagonal::<WEST, NORTH>(from, diagonal),
                _ => self.diagonal::<NORTH, EAST>(from, diagonal),
            }
        }
    }

    #[inline(always)]
    fn advance(&self, run: &mut Run<'a, 'g>, direction: Direction) {
        let next = self.graph.step(run.cell, direction);
        if !std::ptr::eq(next.tile, run.cell.tile) || layer_of(next.node) != layer_of(run.cell.node)
        {
            run.layer_bits = self.goals.layer_bits(next);
        }
        run.cell = next;
    }

    /// Jumps from a floor that can move in direction `D`.
    #[inline(always)]
    fn straight<const D: usize>(&mut self, mut run: Run<'a, 'g>) {
        let axis = usize::from(matches!(D, SOUTH | NORTH));
        for _ in 0..STRAIGHT_PAUSES {
            self.advance(&mut run, D);
            let CellRef { tile, node } = run.cell;
            let local = local_of(node);
            let (row, along, stride) =
                if axis == 0 { (local.y, local.x, 1) } else { (local.x, local.y, 1 << TILE_BITS) };
            let goals = run.layer_bits[axis][row as usize];
            let stops = tile.stops[layer_of(node) as usize][D][row as usize] | goals;
            let (steps, end) = if matches!(D, EAST | SOUTH) {
                let steps = (stops >> along).trailing_zeros();
                run.cell.node += steps * stride;
                (steps, along as u32 + steps)
            } else {
                let steps = (stops << (TILE_SIDE - 1 - along)).leading_zeros();
                run.cell.node -= steps * stride;
                (steps, along as u32 - steps)
            };
            run.cost += f64::from(steps + 1) * run.straight;
            let word = run.cell.word();
            if goals >> end & 1 != 0
                || word & flag::NO_JUMP != 0
                || forced_moves(word as u8, D) != 0
            {
                break;
            }
            if run.cell.moves() & move_bit(D) == 0 {
                return;
            }
        }
        self.offer(run.cell, run.cost, run.parent, D);
    }

    /// Jumps along the diagonal between directions `A` and `B`, and along both from each step.
    fn diagonal<const A: usize, const B: usize>(&mut self, mut run: Run<'a, 'g>, step_cost: f64) {
        for step in 1.. {
            self.advance(&mut run, diagonal_after(A));
            run.cost += step_cost;
            let too_far = step == DIAGONAL_STEPS;
            if too_far
                || run.cell.word() & flag::NO_JUMP != 0
                || has_goal(run.layer_bits, run.cell.node)
            {
                return self.offer(run.cell, run.cost, run.parent, diagonal_after(A));
            }
            let moves = run.cell.moves();
            if moves & move_bit(A) != 0 {
                self.straight::<A>(run);
            }
            if moves & move_bit(B) != 0 {
                self.straight::<B>(run);
            }
            if moves & move_bit(diagonal_after(A)) == 0 {
                return;
            }
        }
    }
}

/// A jump under way.
#[derive(Clone, Copy)]
struct Run<'a, 'g> {
    cell: CellRef<'g>,
    layer_bits: &'a LayerBits,
    cost: f64,
    /// The cost of a straight step on this ground.
    straight: f64,
    parent: u32,
}

#[cfg(test)]
mod tests {
    use crate::{PathQuery, SearchMode, fixtures::*};

    #[test]
    fn jumps_find_what_single_steps_do_among_scattered_walls_and_swamps() {
        for rarity in [8, 30, 200] {
            let grid = field(40, 40, |x, z| {
                match fastrand::Rng::with_seed((x * 40 + z) as u64).u32(..rarity) {
                    0 if (x, z) != (20, 20) => '#',
                    1 if x < 12 => '~',
                    _ => '.',
                }
            });
            let costs = dijkstra(&grid, at(20, 20));
            assert!(costs.len() > 1200);
            for (end, cost) in costs {
                let path = unsmoothed(
                    &grid,
                    at(20, 20),
                    at(end.column().x, end.column().y),
                    SearchMode::Exact,
                );
                assert!(
                    (path.cost() - cost).abs() < 1e-3,
                    "{rarity}, {end:?}: {path:?} is not {cost}"
                );
            }
        }
    }

    #[test]
    fn open_ground_is_crossed_in_a_few_jumps() {
        let query =
            PathQuery::new(at(0, 0), at(199, 60)).with_mode(SearchMode::Exact).with_smooth(false);
        let report = field(200, 64, |_, _| '.').default_view().search(&query);
        assert_near(report.result.unwrap().cost(), 139.0 + 60.0 * 2_f64.sqrt());
        assert!(report.expanded < 20, "{}", report.expanded);
    }

    #[test]
    fn a_jump_stops_at_the_end_of_a_link() {
        let link = crate::Link::one_way(at(5, 0), at(25, 0)).with_cost(1.0);
        let grid = with_links(&field(30, 1, |_, _| '.'), [link]);
        assert_eq!(unsmoothed(&grid, at(0, 0), at(29, 0), SearchMode::Exact).cost(), 10.0);
    }
}
