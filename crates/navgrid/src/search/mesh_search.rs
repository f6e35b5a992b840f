//! The fast search: A* from gate to gate over the tiles' polygons.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    cone::Cone,
    frontier::{Corner, NONE, Outcome, Queue},
    goal_set::GoalSet,
    heuristic::Heuristic,
    taut_route::{Gate, TautRoute},
};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
        tile::Tile,
    },
    lattice::direction::{STEPS, WEST, opposite},
};

/// Overstating the distance left keeps the search from widening around every obstacle.
const HEURISTIC_WEIGHT: f32 = 1.1;

#[derive(Clone, Copy)]
enum Entry {
    /// At the start, or by a link's hop.
    Floor { node: u32, hop: u32 },
    /// From a portal of the parent's tile to one of its own. Where the cost changes, at one place.
    Gate { portals: [u32; 2], place: Option<u8> },
}

/// A way into a polygon.
#[derive(Clone, Copy)]
struct State {
    cone: Cone,
    /// The estimated cost of a whole route by it.
    total: f32,
    parent: u32,
    page: u32,
    polygon: u32,
    entry: Entry,
    closed: bool,
}

/// A tile that the search has entered.
#[derive(Clone, Copy)]
struct Page<'g> {
    tile: &'g Tile,
    /// Where the slots of its portals begin. Those of its links' ends follow.
    first_slot: u32,
    neighbors: [u32; 4],
}

/// The memory of a search, which is kept for the next.
#[derive(Default)]
pub struct MeshMemory {
    page_of: FxHashMap<IVec2, u32>,
    /// The state of the gate that begins with each portal, and of each link's end.
    slots: Vec<u32>,
    states: Vec<State>,
    queue: Queue,
    route: TautRoute,
}

pub struct MeshSearch<'a, 'g> {
    graph: &'g Graph,
    goals: &'a GoalSet,
    heuristic: &'a Heuristic,
    memory: &'a mut MeshMemory,
    pages: SmallVec<[Page<'g>; 32]>,
    /// Whether the route may run at any angle.
    is_free: bool,
    origin: IVec2,
    /// The corners of the box round the goals.
    target: [Vec2; 2],
    least_cost: f32,
    /// The cheapest way to a goal so far: its cost, its last state and its floor.
    best: Option<(f32, u32, CellKey)>,
    pub expanded: u32,
}

impl<'a, 'g> MeshSearch<'a, 'g> {
    pub fn new(
        graph: &'g Graph,
        start: CellRef<'g>,
        (goals, heuristic): (&'a GoalSet, &'a Heuristic),
        is_free: bool,
        memory: &'a mut MeshMemory,
    ) -> Self {
        memory.page_of.clear();
        memory.slots.clear();
        memory.states.clear();
        memory.queue.clear();
        let origin = start.column();
        let mut search = Self {
            graph,
            goals,
            heuristic,
            memory,
            pages: SmallVec::new(),
            is_free,
            origin,
            target: [goals.columns.min, goals.columns.max]
                .map(|corner| (corner - origin).as_vec2()),
            least_cost: graph.least_cost(),
            best: None,
            expanded: 0,
        };
        let page = search.page(start.tile);
        let state = search.state_at(start, page, 0.0, (NONE, NONE));
        search.memory.states.push(state);
        search.memory.queue.push(0.0, 0);
        search
    }

    /// Fills `corners` from the end back, with lines at any angle between them.
    pub fn run(&mut self, limit: u32, corners: &mut Vec<Corner>) -> Outcome {
        while let Some((priority, index)) = self.memory.queue.pop() {
            if self.best.is_some_and(|best| best.0 <= priority) {
                break;
            }
            if self.memory.states[index as usize].closed {
                continue;
            }
            if self.expanded >= limit {
                if self.best.is_some() {
                    break;
                }
                let gap = |index: &u32| {
                    self.goals
                        .columns
                        .gap_to(self.floor_of(*index).column)
                        .as_i64vec2()
                        .length_squared()
                };
                let nearest = (0..self.memory.states.len() as u32).min_by_key(gap).unwrap_or(index);
                self.unwind(nearest, self.floor_of(nearest), corners);
                return Outcome::Limit;
            }
            self.expand(index);
        }
        let Some((_, last, goal)) = self.best else { return Outcome::Exhausted };
        self.unwind(last, goal, corners);
        Outcome::Found
    }

    /// A floor of each state that was expanded.
    pub fn closed_floors(&self) -> impl Iterator<Item = CellKey> {
        let closed = (0..).zip(&self.memory.states).filter(|(_, state)| state.closed);
        closed.map(|(index, _)| self.floor_of(index))
    }

    fn tile(&self, page: u32) -> &'g Tile {
        self.pages[page as usize].tile
    }

    #[inline]
    fn gate(&self, pages: [u32; 2], portals: [u32; 2]) -> Gate<'g> {
        Gate([0, 1].map(|side| {
            let tile = self.tile(pages[side]);
            (tile, &tile.mesh.portals[portals[side] as usize])
        }))
    }

    /// The floor in the middle of a state's way in.
    fn floor_of(&self, index: u32) -> CellKey {
        let state = &self.memory.states[index as usize];
        match state.entry {
            Entry::Floor { node, .. } => CellRef { tile: self.tile(state.page), node }.key(),
            Entry::Gate { portals, .. } => {
                let gate = self
                    .gate([self.memory.states[state.parent as usize].page, state.page], portals);
                gate.floors(0, (gate.span()[1] - gate.span()[0]) / 2)[1]
            }
        }
    }

    fn page(&mut self, tile: &'g Tile) -> u32 {
        let MeshMemory { page_of, slots, .. } = &mut *self.memory;
        *page_of.entry(tile.coord).or_insert_with(|| {
            self.pages.push(Page { tile, first_slot: slots.len() as u32, neighbors: [NONE; 4] });
            slots.resize(slots.len() + tile.mesh.portals.len() + tile.link_ends.len(), NONE);
            self.pages.len() as u32 - 1
        })
    }

    #[inline]
    fn point_of(&self, column: IVec2) -> Vec2 {
        (column - self.origin).as_vec2()
    }

    /// The cost of a line over ground of one cost.
    #[inline]
    fn pricing(&self, cost: f32) -> impl Fn(Vec2) -> f32 + Copy + use<'g> {
        let (metric, is_free) = (&self.graph.metric, self.is_free);
        let rate = cost * metric.straight as f32;
        move |delta| if is_free { delta.length() * rate } else { metric.steps_length(delta) * cost }
    }

    #[inline]
    fn estimate(&self, point: Vec2) -> f32 {
        let gap = (self.target[0] - point).max(point - self.target[1]).max(Vec2::ZERO);
        self.heuristic
            .with_shortcuts(self.pricing(self.least_cost)(gap), || point.as_ivec2() + self.origin)
    }

    fn state_at(&self, floor: CellRef, page: u32, cost: f32, (parent, hop): (u32, u32)) -> State {
        let point = self.point_of(floor.column());
        State {
            cone: Cone::at(point, cost),
            total: cost + self.estimate(point),
            parent,
            page,
            polygon: floor.tile.mesh.polygon_of.get(floor.node),
            entry: Entry::Floor { node: floor.node, hop },
            closed: false,
        }
    }

    #[inline]
    fn known(&self, slot: u32) -> Option<&State> {
        self.memory.states.get(self.memory.slots[slot as usize] as usize)
    }

    /// Keeps a state if it is the best in its slot. `cost` is the part of its total that is known.
    #[inline]
    fn offer(&mut self, slot: u32, state: State, cost: f32) {
        let MeshMemory { slots, states, queue, .. } = &mut *self.memory;
        let index = &mut slots[slot as usize];
        match states.get_mut(*index as usize) {
            Some(known) if known.closed || known.total <= state.total => return,
            Some(known) => *known = state,
            None => {
                *index = states.len() as u32;
                states.push(state);
            }
        }
        queue.push(cost + (state.total - cost) * HEURISTIC_WEIGHT, *index);
    }

    /// Offers each way out of a state's polygon.
    fn expand(&mut self, index: u32) {
        self.memory.states[index as usize].closed = true;
        self.expanded += 1;
        let State { page, polygon, entry, .. } = self.memory.states[index as usize];
        let tile = self.tile(page);
        for &exit in tile.mesh.exits(polygon) {
            if let Some(twin) = tile.mesh.twin(exit) {
                if !matches!(entry, Entry::Gate { portals, .. } if portals[1] == exit) {
                    self.offer_gate(index, [page; 2], [exit, twin]);
                }
                continue;
            }
            let portal = &tile.mesh.portals[exit as usize];
            let far = self.neighbor(page, portal.direction());
            for facing in self.tile(far).mesh.facing(portal) {
                self.offer_gate(index, [page, far], [exit, facing]);
            }
        }
        if !tile.link_ends.is_empty() || self.goals.may_be_in(tile.coord) {
            self.visit_floors(index);
        }
    }

    #[inline]
    fn neighbor(&mut self, page: u32, side: usize) -> u32 {
        if self.pages[page as usize].neighbors[side] == NONE {
            let far = self.page(self.graph.neighbor(self.tile(page), STEPS[side]));
            self.pages[page as usize].neighbors[side] = far;
            self.pages[far as usize].neighbors[opposite(side)] = page;
        }
        self.pages[page as usize].neighbors[side]
    }

    #[inline(always)]
    fn offer_gate(&mut self, parent: u32, pages: [u32; 2], portals: [u32; 2]) {
        let gate = self.gate(pages, portals);
        let [(tile, near), (far_tile, far)] = gate.0;
        // Both ways through a gate share the slot of the portal with which it begins.
        let owner = usize::from(
            (near.span()[0], near.direction() < WEST) < (far.span()[0], far.direction() < WEST),
        );
        let slot = self.pages[pages[owner] as usize].first_slot + portals[owner];
        if self.known(slot).is_some_and(|known| known.closed) {
            return;
        }

        // The gate is taken to lie halfway between its two rows of floors.
        let (ahead, along) = (STEPS[near.direction()].as_vec2(), Vec2::AXES[near.along()]);
        let [first, last] = gate.span();
        let base = self.point_of(tile.column_of(near.ends[0]))
            + ahead / 2.0
            + along * (first - near.span()[0]) as f32;
        let length = (last - first) as f32;
        let ends = [base, base + along * length];
        let costs = [
            &tile.mesh.polygons[near.polygon as usize],
            &far_tile.mesh.polygons[far.polygon as usize],
        ]
        .map(|polygon| polygon.cost);
        let cost_of = self.pricing(costs[0]);
        let mut cone = self.memory.states[parent as usize]
            .cone
            .through([ends[gate.left_end()], ends[1 - gate.left_end()]], cost_of);

        // Where the way to the goal crosses it. A goal behind it is mirrored.
        let to_goal = self.target[0].midpoint(self.target[1]) - base;
        let (depth, aside) = (to_goal.dot(ahead).abs(), to_goal.dot(along));
        let (bend, before) = cone.bend_before(base + ahead * depth + along * aside, cost_of);
        let (back, from) = ((base - bend).dot(ahead), (bend - base).dot(along));
        let share = if back > 0.0 { back / (back + depth) } else { 0.0 };
        let mut cells = (from + (aside - from) * share).max(0.0).min(length);
        let place = (costs[0] != costs[1]).then(|| {
            cells = ((cells + 0.5) as i32) as f32;
            first as u8 + cells as u8
        });
        let point = base + along * cells;
        let cost = before + cost_of(point - bend);
        if place.is_some() || back < 0.0 {
            cone = Cone::at(point, cost);
        }
        let (total, entry) = (cost + self.estimate(point), Entry::Gate { portals, place });
        self.offer(
            slot,
            State {
                cone,
                total,
                parent,
                page: pages[1],
                polygon: far.polygon,
                entry,
                closed: false,
            },
            cost,
        );
    }

    /// Looks at the goals and the links' ends in a state's polygon.
    fn visit_floors(&mut self, index: u32) {
        let State { cone, page, polygon, .. } = self.memory.states[index as usize];
        let (graph, tile) = (self.graph, self.tile(page));
        let (cost_of, origin) =
            (self.pricing(tile.mesh.polygons[polygon as usize].cost), self.origin);
        let reach = |node: u32| {
            (tile.mesh.polygon_of.get(node) == polygon).then(|| {
                let floor = CellRef { tile, node }.key();
                (cone.cost_to((floor.column - origin).as_vec2(), cost_of), floor)
            })
        };
        for (cost, floor) in self.goals.nodes_in(tile.coord).filter_map(reach) {
            if self.best.is_none_or(|best| cost < best.0) {
                self.best = Some((cost, index, floor));
            }
        }
        for (cost, floor) in tile.link_ends.iter().copied().filter_map(reach) {
            for (number, hop) in graph.links.leaving(floor) {
                let (end, cost) = (graph.cell(hop.to), cost + hop.cost as f32);
                let (page, nth) = (
                    self.page(end.tile),
                    end.tile.link_ends.partition_point(|node| *node < end.node),
                );
                let slot = self.pages[page as usize].first_slot
                    + (end.tile.mesh.portals.len() + nth) as u32;
                self.offer(slot, self.state_at(end, page, cost, (index, number)), cost);
            }
        }
    }

    /// Pulls the way to a floor of a state's polygon taut.
    fn unwind(&mut self, last: u32, end: CellKey, corners: &mut Vec<Corner>) {
        let mut route = std::mem::take(&mut self.memory.route);
        let state = |index: u32| self.memory.states.get(index as usize);
        let way: SmallVec<[&State; 64]> =
            std::iter::successors(state(last), |child| state(child.parent)).collect();
        for child in way.iter().rev() {
            let parent = state(child.parent).unwrap_or(child);
            match child.entry {
                Entry::Floor { node, hop } => {
                    let key = CellRef { tile: self.tile(child.page), node }.key();
                    if hop != NONE {
                        route.walk_to(
                            self.tile(parent.page),
                            parent.polygon,
                            self.graph.links.hop_into(key, hop).from,
                        );
                    }
                    route.start_at(Corner { key, hop });
                }
                Entry::Gate { portals, place } => {
                    route.pass(self.gate([parent.page, child.page], portals), place.map(i32::from));
                }
            }
        }
        route.walk_to(self.tile(way[0].page), way[0].polygon, end);
        route.finish(corners);
        drop(way);
        self.memory.route = route;
    }
}

#[cfg(test)]
mod tests {
    use crate::{Link, PathQuery, SearchMode, fixtures::*};

    #[test]
    fn a_route_is_refined_through_the_only_doors() {
        let grid = field(130, 30, |x, z| match (x, z) {
            (45, 1..) | (80, ..29) => '#',
            _ => '.',
        });
        for (from, to) in [(at(0, 15), at(129, 15)), (at(129, 15), at(0, 15))] {
            let [fast, exact] =
                [SearchMode::Fast, SearchMode::Exact].map(|mode| unsmoothed(&grid, from, to, mode));
            assert!(grid.default_view().is_path_open(&fast));
            assert_eq!((fast.start(), fast.end()), (from, to));
            assert!((exact.cost() - 1e-3..1.1 * exact.cost()).contains(&fast.cost()), "{fast:?}");
        }
    }

    #[test]
    fn the_cheaper_of_two_lanes_wins_though_it_is_longer() {
        let grid = field(130, 9, |x, z| match (x, z) {
            (0 | 129, _) | (_, 8) => '.',
            (70..=90, 0) => '~',
            (_, 0) => '.',
            _ => '#',
        });
        assert_near(unsmoothed(&grid, at(0, 0), at(129, 0), SearchMode::Fast).cost(), 145.0);
    }

    #[test]
    fn a_link_is_an_edge_of_the_coarse_graph() {
        let link = Link::one_way(at(40, 0), at(120, 0)).with_cost(2.0);
        let grid = with_links(&field(130, 1, |_, _| '.'), [link]);
        let costs = [(0, 129), (129, 0)]
            .map(|(from, to)| unsmoothed(&grid, at(from, 0), at(to, 0), SearchMode::Fast).cost());
        assert_eq!(costs, [51.0, 129.0]);
    }

    #[test]
    fn far_fewer_nodes_are_expanded_than_by_the_exact_search() {
        let grid =
            field(256, 64, |x, z| if x % 4 == 1 && (z + x / 4) % 3 != 0 { '#' } else { '.' });
        let [fast, exact] = [SearchMode::Fast, SearchMode::Exact].map(|mode| {
            grid.default_view()
                .search(&PathQuery::new(at(0, 0), at(255, 40)).with_mode(mode))
                .expanded
        });
        assert!(fast > 0 && 2 * fast < exact, "{fast} against {exact}");
    }
}
