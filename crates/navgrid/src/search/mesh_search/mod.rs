//! The fast search: A* from portal to portal over the tiles' polygons.

mod unwind;

use glam::{IVec2, Vec2};

use super::{
    cone::{Bend, Cone, crossing},
    frontier::{Corner, NONE, Outcome},
    goal_set::GoalSet,
    heuristic::Heuristic,
    mesh_memory::{MeshMemory, Offer, Page, Visit, Way, recycled},
};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        mesh::Portal,
        profile_graph::Graph,
    },
    lattice::{
        coords::{TILE_BITS, TILE_SIDE},
        direction::{STEPS, opposite},
    },
};

/// Overstating the distance left keeps the search from widening around every obstacle.
const HEURISTIC_WEIGHT: f32 = 1.1;
/// The weight grows to that over so many cells to the goal. On a short way one wrong door shows.
const FULL_WEIGHT_FROM: f32 = 160.0;
/// The total of a slot that has been expanded, which no offer beats.
const CLOSED: f32 = -1.0;

/// Points are in cells from the start.
pub struct MeshSearch<'a, 'g> {
    graph: &'g Graph,
    start: CellRef<'g>,
    goals: &'a GoalSet,
    heuristic: &'a Heuristic,
    memory: &'a mut MeshMemory,
    pages: Vec<Page<'g>>,
    /// Whether a way is as long as its straight line, or else as its steps.
    is_free: bool,
    /// The corners of the box round the goals.
    target: [Vec2; 2],
    least_cost: f32,
    weight: f32,
    /// The cheapest way to a goal so far: its cost, its last visit and its floor.
    best: Option<(f32, u32, CellKey)>,
}

impl<'a, 'g> MeshSearch<'a, 'g> {
    pub fn new(
        graph: &'g Graph,
        start: CellRef<'g>,
        (goals, heuristic): (&'a GoalSet, &'a Heuristic),
        is_free: bool,
        memory: &'a mut MeshMemory,
    ) -> Self {
        memory.reset();
        let target = [goals.columns.min, goals.columns.max]
            .map(|corner| (corner - start.column()).as_vec2());
        let (pages, least_cost) = (recycled(std::mem::take(&mut memory.pages)), graph.least_cost());
        let gap = heuristic.nearest_part(start.column()).gap_to(start.column());
        let far = (gap.as_vec2().length() / FULL_WEIGHT_FROM).min(1.0);
        let weight = 1.0 + (HEURISTIC_WEIGHT - 1.0) * far;
        Self {
            weight,
            graph,
            start,
            goals,
            heuristic,
            memory,
            pages,
            is_free,
            target,
            least_cost,
            best: None,
        }
    }

    /// Fills `corners` from the end back, with lines at any angle between them. Routes that seem
    /// to cost more than `most_cost` are left out.
    pub fn run(&mut self, limit: u32, most_cost: f32, corners: &mut Vec<Corner>) -> Outcome {
        let (page, entry) =
            (self.page(self.start.tile.coord), Bend { point: Vec2::ZERO, cost: 0.0 });
        self.memory.offers.push(Offer {
            entry,
            total: 0.0,
            parent: NONE,
            page,
            slot: NONE,
            hop: NONE,
        });
        self.expand(0);
        while let Some((priority, index)) = self.memory.queue.pop() {
            if priority > most_cost * self.weight
                || self.best.is_some_and(|best| best.0 <= priority)
            {
                break;
            }
            let Offer { page, slot, total, .. } = self.memory.offers[index as usize];
            let known =
                &mut self.memory.totals[(self.pages[page as usize].first_slot + slot) as usize];
            if *known != total {
                continue;
            }
            *known = CLOSED;
            if self.expanded() >= limit {
                if self.best.is_some() {
                    break;
                }
                self.unwind_nearest(corners);
                return Outcome::Limit;
            }
            self.expand(index);
        }
        let Some((_, last, goal)) = self.best else { return Outcome::Exhausted };
        self.unwind(last, goal, corners);
        Outcome::Found
    }

    pub fn expanded(&self) -> u32 {
        self.memory.visits.len() as u32
    }

    /// A floor at the way into each polygon that was expanded.
    pub fn closed_floors(&self) -> impl Iterator<Item = CellKey> {
        self.memory
            .visits
            .iter()
            .map(|visit| self.floor_of(&self.memory.offers[visit.offer as usize]))
    }

    #[inline(always)]
    fn way_of(&self, offer: &Offer) -> Way<'g> {
        let Page { tile, seams, .. } = self.pages[offer.page as usize];
        let (slot, inner) = (offer.slot as usize, &tile.mesh.portals.items);
        if let Some(portal) = inner.get(slot) {
            Way::Portal { portal, leaves_tile: false }
        } else if let Some(portal) = seams.items.get(slot - inner.len()) {
            Way::Portal { portal, leaves_tile: true }
        } else {
            let end = tile.link_ends.get(slot - inner.len() - seams.items.len());
            Way::Floor(end.map_or(self.start, |&node| CellRef { tile, node }))
        }
    }

    /// How many cells from a portal's first end an offer goes through it.
    fn place_of(&self, offer: &Offer, portal: &Portal) -> u32 {
        let first = self.pages[offer.page as usize].corner + portal.ends[0].as_vec2() / 2.0;
        ((offer.entry.point - first).max_element() + 0.5) as u32
    }

    /// The last floor before an offer's portal, or the one that it begins on.
    fn floor_of(&self, offer: &Offer) -> CellKey {
        let tile = self.pages[offer.page as usize].tile;
        match self.way_of(offer) {
            Way::Floor(floor) => floor.key(),
            Way::Portal { portal, .. } => {
                CellRef { tile, node: tile.node_along(portal, self.place_of(offer, portal)) }.key()
            }
        }
    }

    #[inline]
    fn page(&mut self, coord: IVec2) -> u32 {
        let MeshMemory { page_of, totals, .. } = &mut *self.memory;
        *page_of.entry(coord).or_insert_with(|| {
            let slot =
                self.graph.slots.get(coord).expect("portals lead only into tiles that exist");
            let (tile, seams) = (&*slot.tile, &*slot.seams);
            self.pages.push(Page {
                tile,
                seams,
                first_slot: totals.len() as u32,
                corner: ((coord << TILE_BITS) - self.start.column()).as_vec2(),
                has_errands: !tile.link_ends.is_empty() || self.goals.may_be_in(coord),
            });
            let slots = tile.mesh.portals.items.len() + seams.items.len() + tile.link_ends.len();
            totals.resize(totals.len() + slots, f32::INFINITY);
            self.pages.len() as u32 - 1
        })
    }

    /// The corners of the box to make for from a point.
    #[inline(always)]
    fn target_from(&self, point: Vec2) -> [Vec2; 2] {
        if !self.heuristic.has_parts() {
            return self.target;
        }
        let part = self.heuristic.nearest_part(point.as_ivec2() + self.start.column());
        [part.min, part.max].map(|corner| (corner - self.start.column()).as_vec2())
    }

    /// The cost of a line over ground of one cost.
    #[inline(always)]
    fn pricing(&self, cost: f32) -> impl Fn(Vec2) -> f32 + Copy + use<'g> {
        let (metric, is_free) = (&self.graph.metric, self.is_free);
        let rate = cost * metric.straight as f32;
        move |delta| if is_free { delta.length() * rate } else { metric.steps_length(delta) * cost }
    }

    /// Queues a way if it is the best so far for its slot.
    #[inline(always)]
    fn offer(
        &mut self,
        entry: Bend,
        parent: u32,
        (page, first_slot): (u32, u32),
        slot: usize,
        hop: u32,
    ) {
        let [min, max] = self.target_from(entry.point);
        let gap = entry.point - entry.point.max(min).min(max);
        let column = || entry.point.as_ivec2() + self.start.column();
        let left = self.heuristic.with_shortcuts(self.pricing(self.least_cost)(gap), column);
        let MeshMemory { totals, offers, queue, .. } = &mut *self.memory;
        let (total, known) = (entry.cost + left, &mut totals[first_slot as usize + slot]);
        if total < *known {
            *known = total;
            queue.push(entry.cost + left * self.weight, offers.len() as u32);
            offers.push(Offer { entry, total, parent, page, slot: slot as u32, hop });
        }
    }

    /// Goes into the polygon behind an offer, and offers each way out of it.
    fn expand(&mut self, index: u32) {
        let offer = self.memory.offers[index as usize];
        let mut visit = Visit {
            cone: Cone::at(offer.entry.point, offer.entry.cost),
            offer: index,
            page: offer.page,
            polygon: 0,
        };
        // How the portal back looks from the far side.
        let mut back = (NONE, 0, Default::default());
        match self.way_of(&offer) {
            Way::Floor(floor) => visit.polygon = floor.tile.mesh.polygon_of.get(floor.node),
            Way::Portal { portal, leaves_tile } => {
                let (parent, Page { tile, corner, .. }) =
                    (self.memory.visits[offer.parent as usize], self.pages[offer.page as usize]);
                let (left, step) = (portal.left_end(), STEPS[portal.direction()]);
                if !portal.changes_cost {
                    let cost_of = self.pricing(tile.mesh.polygons[parent.polygon as usize].cost);
                    let end = |end: usize| {
                        parent.cone.reach(corner + portal.ends[end].as_vec2() / 2.0, cost_of)
                    };
                    visit.cone = parent.cone.through([end(left), end(1 - left)]);
                }
                back = (parent.polygon, opposite(portal.direction()), portal.ends[0]);
                if leaves_tile {
                    visit.page = self.page(tile.coord + step);
                    back.2 -= (step * 2 * TILE_SIDE).as_i8vec2();
                }
                visit.polygon = portal.far;
            }
        }
        let (own, Visit { cone, page, polygon, .. }) = (self.expanded(), visit);
        self.memory.visits.push(visit);

        let Page { tile, seams, first_slot, corner, has_errands } = self.pages[page as usize];
        let cost_of = self.pricing(tile.mesh.polygons[polygon as usize].cost);
        let dearness = tile.mesh.polygons[polygon as usize].cost / self.least_cost;
        let [min, max] = self.target_from(offer.entry.point);
        let goal = min.midpoint(max);
        let from = cone.bend_before(goal).point;
        for (portals, before) in [(&tile.mesh.portals, 0), (seams, tile.mesh.portals.items.len())] {
            for (slot, portal) in (before + portals.range(polygon).start..).zip(portals.of(polygon))
            {
                let known = &mut self.memory.totals[first_slot as usize + slot];
                let is_back = (portal.far == back.0)
                    & (portal.direction() == back.1)
                    & (portal.ends[0] == back.2);
                *known = if is_back { CLOSED } else { *known };
                if (*known == CLOSED) | portal.is_dead_end & !has_errands {
                    continue;
                }
                let (first, last) = (
                    corner + portal.ends[0].as_vec2() / 2.0,
                    corner + portal.ends[1].as_vec2() / 2.0,
                );
                let shortcut = self
                    .heuristic
                    .shortcut_from(|| first.midpoint(last).as_ivec2() + self.start.column());
                let aim = shortcut.map_or(goal, |column| (column - self.start.column()).as_vec2());
                let entry = cone.reach(crossing([first, last], from, aim, dearness), cost_of);
                self.offer(entry, own, (page, first_slot), slot, NONE);
            }
        }
        if has_errands {
            self.visit_floors(own);
        }
    }

    /// Looks at the goals and the links' ends in a polygon.
    fn visit_floors(&mut self, index: u32) {
        let Visit { cone, page, polygon, .. } = self.memory.visits[index as usize];
        let (graph, tile, origin) =
            (self.graph, self.pages[page as usize].tile, self.start.column());
        let cost_of = self.pricing(tile.mesh.polygons[polygon as usize].cost);
        let reach = |node: u32| {
            (tile.mesh.polygon_of.get(node) == polygon).then(|| {
                let floor = CellRef { tile, node }.key();
                (cone.reach((floor.column - origin).as_vec2(), cost_of).cost, floor)
            })
        };
        for (cost, floor) in self.goals.nodes_in(tile.coord).filter_map(reach) {
            if self.best.is_none_or(|best| cost < best.0) {
                self.best = Some((cost, index, floor));
            }
        }
        for (cost, floor) in tile.link_ends.iter().copied().filter_map(reach) {
            for (number, hop) in graph.links.leaving(floor) {
                let CellRef { tile, node } = graph.cell(hop.to);
                let page = self.page(tile.coord);
                let Page { seams, first_slot, .. } = self.pages[page as usize];
                let nth = tile.link_ends.partition_point(|end| *end < node);
                let entry = Bend {
                    point: (hop.to.column - origin).as_vec2(),
                    cost: cost + hop.cost as f32,
                };
                self.offer(
                    entry,
                    index,
                    (page, first_slot),
                    tile.mesh.portals.items.len() + seams.items.len() + nth,
                    number,
                );
            }
        }
    }
}

impl Drop for MeshSearch<'_, '_> {
    fn drop(&mut self) {
        self.memory.pages = recycled(std::mem::take(&mut self.pages));
    }
}

#[cfg(test)]
mod tests {
    use crate::{Link, PathQuery, SearchMode, fixtures::*};

    #[test]
    fn a_route_leads_through_the_only_doors() {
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

    #[test]
    fn a_route_that_turns_back_behind_a_wide_portal_goes_round_the_wall() {
        let grid = field(32, 70, |x, z| if (10..13).contains(&x) && z > 1 { '#' } else { '.' });
        for (from, to) in [(at(15, 2), at(5, 69)), (at(5, 69), at(15, 2))] {
            let path =
                grid.find_path(&PathQuery::new(from, to).with_mode(SearchMode::Fast)).unwrap();
            assert!(grid.default_view().is_path_open(&path), "{path:?}");
            assert_near(path.cost(), 5_f64.sqrt() + 4.0 + 4640_f64.sqrt());
        }
    }
}
