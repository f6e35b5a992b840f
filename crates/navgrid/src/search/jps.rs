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
        stops::{Stops, is_forward, lane_of, may_turn, node_in},
        tile::{flag, forced_moves},
    },
    lattice::{
        bits::bits_of,
        coords::{ROW, TILE_AREA, TILE_SIDE, layer_of, local_of},
        direction::{
            ALL_MOVES, Direction, EAST, NORTH, NORTH_EAST, NORTH_WEST, SOUTH, SOUTH_EAST,
            SOUTH_WEST, STEPS, WEST, diagonal_after, directions_in, move_bit, turned,
        },
    },
};

/// A diagonal jump ends at the first tile border after so many steps. Otherwise one on open ground
/// would sweep the whole level, most of it away from the goal.
const DIAGONAL_STEPS: i32 = 24;

/// The tiles that a straight jump crosses at most, for the same reason: a little past the goals.
pub fn reach_between(start: IVec2, goals: &GoalSet) -> u32 {
    2 + (goals.columns.gap_to(start).max_element() / TILE_SIDE) as u32
}

pub struct JumpSearch<'a, 'g, Estimate> {
    pub graph: &'g Graph,
    pub frontier: &'a mut Frontier,
    pub goals: &'a GoalSet,
    pub estimate: Estimate,
    /// A straight jump ends after so many tiles.
    pub reach: u32,
}

impl<'a, 'g, Estimate: Fn(CellRef) -> f64> JumpSearch<'a, 'g, Estimate> {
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
        self.advance(&mut run, D);
        run.cost += run.straight;
        self.run_on::<D>(run);
    }

    /// Goes on with a straight jump from a floor that it has not looked at yet.
    #[inline(always)]
    fn run_on<const D: usize>(&mut self, mut run: Run<'a, 'g>) {
        for pause in 1.. {
            let CellRef { tile, node } = run.cell;
            let (lane, place) = lane_of::<D>(node);
            let goals = run.layer_bits.lanes[D % 2][lane];
            let end = tile.stops[layer_of(node) as usize][D].next::<D>(lane, place, goals);
            run.cell.node = node - node_in::<D>(0, place) + node_in::<D>(0, end);
            run.cost += f64::from(end.abs_diff(place)) * run.straight;
            let word = run.cell.word();
            if (goals >> end & 1 != 0)
                | (word & flag::NO_JUMP != 0)
                | (forced_moves(word as u8, D) != 0)
            {
                break;
            }
            if !run.cell.can_move(D) {
                return;
            }
            if pause == self.reach {
                break;
            }
            self.advance(&mut run, D);
            run.cost += run.straight;
        }
        self.offer(run.cell, run.cost, run.parent, D);
    }

    /// Jumps along the diagonal between directions `A` and `B`, and along both from each step.
    fn diagonal<const A: usize, const B: usize>(&mut self, mut run: Run<'a, 'g>, step_cost: f64) {
        let (direction, mut taken) = (diagonal_after(A), 0);
        let (step, goes_on) = (STEPS[direction], u16::from(move_bit(direction)));
        // Each round takes the steps within one layer of one tile.
        loop {
            self.advance(&mut run, direction);
            run.cost += step_cost;
            let (first, CellRef { tile, mut node }) = (run, run.cell);
            let layer = layer_of(node) as usize;
            let (words, stops) = (&tile.words.as_chunks().0[layer], &tile.stops[layer]);
            let local = local_of(node);
            let room =
                IVec2::select(step.cmpgt(IVec2::ZERO), TILE_SIDE - 1 - local, local).min_element();
            let (mut fans, mut steps) = ([Fan::default(); 2], 0);
            let is_over = loop {
                let word = words[node as usize % TILE_AREA];
                if (word & flag::NO_JUMP != 0)
                    | has_goal(run.layer_bits, node)
                    | (taken >= DIAGONAL_STEPS)
                {
                    break true;
                }
                fans[0].add::<A>(words, &stops[A], node);
                fans[1].add::<B>(words, &stops[B], node);
                if (word & (goes_on | flag::SHIFTS_LAYER) != goes_on) | (steps == room) {
                    break false;
                }
                node = node.wrapping_add_signed(step.x + step.y * TILE_SIDE);
                steps += 1;
            };
            (run.cell.node, taken) = (node, taken + steps + 1);
            run.cost += f64::from(steps) * step_cost;
            self.spread::<A>(first, fans[0], direction, step_cost);
            self.spread::<B>(first, fans[1], direction, step_cost);
            if is_over {
                return self.offer(run.cell, run.cost, run.parent, direction);
            }
            if !run.cell.can_move(direction) {
                return;
            }
        }
    }

    /// Makes the straight jumps from a stretch of a diagonal that begins at `first`. Those that
    /// leave its tile cross the next ones together, and only those that find something go singly.
    #[inline(always)]
    fn spread<const D: usize>(
        &mut self,
        first: Run<'a, 'g>,
        fan: Fan,
        diagonal: Direction,
        step_cost: f64,
    ) {
        let (CellRef { mut tile, node }, (first_lane, first_place)) =
            (first.cell, lane_of::<D>(first.cell.node));
        let steps_to = |lane: usize| lane.abs_diff(first_lane) as i32;
        let single = fan.turning | fan.started & first.layer_bits.marked[D % 2];
        for steps in bits_of(single).map(steps_to) {
            let node =
                node.wrapping_add_signed(steps * STEPS[diagonal].dot(IVec2::new(1, TILE_SIDE)));
            let cost = first.cost + f64::from(steps) * step_cost;
            self.straight::<D>(Run { cell: CellRef { tile, node }, cost, ..first });
        }
        let (entry, base) =
            (if is_forward(D) { 0 } else { ROW as u32 - 1 }, node - node % TILE_AREA as u32);
        let (mut lanes, mut crossed) = (fan.leaving & !single, 0);
        while lanes != 0 {
            (tile, crossed) = (self.graph.neighbor(tile, STEPS[D]), crossed + 1);
            let (stops, layer_bits) = (
                &tile.stops[layer_of(node) as usize][D],
                self.goals.layer_bits(CellRef { tile, node }),
            );
            let through = if crossed < self.reach { stops.through } else { 0 };
            let single = lanes & (!(through | stops.blind) | layer_bits.marked[D % 2]);
            let cells = f64::from(crossed * ROW as u32 - first_place.abs_diff(entry));
            for lane in bits_of(single) {
                let cell = CellRef { tile, node: base + node_in::<D>(lane, entry) };
                let cost = first.cost
                    + cells * first.straight
                    + f64::from(steps_to(lane)) * (step_cost - first.straight);
                self.run_on::<D>(Run { cell, layer_bits, cost, ..first });
            }
            lanes &= through & !single;
        }
    }
}

/// The straight jumps in one direction from a stretch of a diagonal, as a bit for each lane.
#[derive(Clone, Copy, Default)]
struct Fan {
    started: u32,
    /// Those that may turn within the tile.
    turning: u32,
    /// Those that otherwise go on into the next tile.
    leaving: u32,
}

impl Fan {
    /// How a jump ends cannot be predicted, so it is noted without a branch.
    #[inline(always)]
    fn add<const D: usize>(&mut self, words: &[u16; TILE_AREA], stops: &Stops, node: u32) {
        let (word, (lane, place)) = (words[node as usize % TILE_AREA], lane_of::<D>(node));
        let ahead =
            if is_forward(D) { (place + 1).min(ROW as u32 - 1) } else { place.saturating_sub(1) };
        let end = words[node_in::<D>(lane, stops.next::<D>(lane, ahead, 0)) as usize % TILE_AREA];
        let started = u32::from(word >> D & 1) << lane;
        self.started |= started;
        self.turning |=
            started & u32::from(may_turn::<D>(end) | (word & flag::SHIFTS_LAYER != 0)) << lane;
        self.leaving |= started & u32::from(end >> D & 1) << lane;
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
    use crate::{Floor, PathQuery, SearchMode, fixtures::*};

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
    fn jumps_find_what_single_steps_do_across_many_tiles_and_under_a_bridge() {
        for (seed, rarity) in [(1, 60), (2, 900), (3, 9000)] {
            let mut random = fastrand::Rng::with_seed(seed);
            let grid = edited(&field(1, 1, |_, _| '.'), |edit| {
                for column in rect((-40, -40), (99, 99)).cells() {
                    let (x, z) = column.into();
                    // A ramp along x rises from the ground to a deck, which has ground beneath.
                    let deck = ((x + 10) as f32 / 8.0).min(3.0);
                    let is_wall = x == 63 && z % 37 > 2 || z == -1 && x > 70;
                    let heights = match (20..40).contains(&z) && deck > 0.0 {
                        _ if is_wall || random.u32(..rarity) == 0 => vec![],
                        true if deck == 3.0 => vec![0.0, deck],
                        true => vec![deck],
                        false => vec![0.0],
                    };
                    edit.set_column(column, &Vec::from_iter(heights.into_iter().map(Floor::at)))?;
                }
                Ok(())
            });
            for start in [at(-38, -33), at(95, 96), at(50, 30).with_y(3.0)] {
                let mut costs = Vec::from_iter(dijkstra(&grid, start));
                assert!(costs.len() > 19_000);
                costs.sort_by(|a, b| a.1.total_cmp(&b.1));
                for (end, cost) in costs.into_iter().step_by(97) {
                    let goal = grid.default_view().cell_info(end).unwrap().position;
                    let found = unsmoothed(&grid, start, goal, SearchMode::Exact).cost();
                    assert!(
                        (found - cost).abs() < 5e-3,
                        "{rarity}, {start} to {goal}: {found}, {cost}"
                    );
                }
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
