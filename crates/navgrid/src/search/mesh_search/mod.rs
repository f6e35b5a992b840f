//! The fast search: A* from portal to portal over the tiles' polygons.

mod climb;
mod expand;
mod unwind;

use glam::{IVec2, Vec2};

use super::{
    aim::Aim,
    cone::Bend,
    frontier::{Corner, NONE, Outcome},
    mesh_memory::{MeshMemory, Offer, Page, Way, recycled},
    points::{LANES, Measure},
    stairs::Stairs,
};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        mesh::Portal,
        profile_graph::Graph,
    },
    lattice::coords::TILE_BITS,
};

/// Overstating the distance left keeps the search from widening around every obstacle.
const HEURISTIC_WEIGHT: f32 = 1.1;
/// The weight grows to that over so many cells to the goal. On a short way one wrong door shows.
const FULL_WEIGHT_FROM: f32 = 160.0;
/// The total of a slot that has been expanded, which no offer beats.
const CLOSED: f32 = -1.0;

/// For a way of at least so many cells.
fn weight_for(cells: f32) -> f32 {
    1.0 + (HEURISTIC_WEIGHT - 1.0) * (cells / FULL_WEIGHT_FROM).min(1.0)
}

/// Points are in cells from the start.
pub struct MeshSearch<'a, 'g> {
    graph: &'g Graph,
    aim: Aim<'a, 'g>,
    memory: &'a mut MeshMemory,
    stairs: &'a mut Stairs,
    pages: Vec<Page<'g>>,
    offers: Vec<Offer<'g>>,
    measure: Measure,
    /// The corners of the box round the goals.
    target: [Vec2; 2],
    least_cost: f32,
    weight: f32,
    /// The cheapest way to a goal so far: its cost, its last visit and its floor.
    best: Option<(f32, u32, CellKey)>,
}

impl<'a, 'g> MeshSearch<'a, 'g> {
    pub fn new(
        aim: Aim<'a, 'g>,
        is_free: bool,
        memory: &'a mut MeshMemory,
        stairs: &'a mut Stairs,
    ) -> Self {
        let (graph, Aim { start, goals, heuristic, .. }) = (aim.view.graph, aim);
        memory.reset();
        stairs.clear();
        let target = [goals.columns.min, goals.columns.max]
            .map(|corner| (corner - start.column()).as_vec2());
        let (pages, offers) = (recycled(&mut memory.pages), recycled(&mut memory.offers));
        let gap = heuristic.nearest_part(start.column()).gap_to(start.column());
        Self {
            weight: weight_for(gap.as_vec2().length()),
            graph,
            aim,
            memory,
            stairs,
            pages,
            offers,
            measure: Measure::new(&graph.metric, is_free),
            target,
            least_cost: graph.least_cost(),
            best: None,
        }
    }

    /// Fills `corners` from the end back, with lines at any angle between them. Routes that seem
    /// to cost more than `most_cost` are left out.
    pub fn run(&mut self, limit: u32, most_cost: f32, corners: &mut Vec<Corner>) -> Outcome {
        let (page, entry) =
            (self.page(self.aim.start.tile.coord), Bend { point: Vec2::ZERO, cost: 0.0 });
        self.offers.push(Offer {
            entry,
            total: 0.0,
            parent: NONE,
            page,
            slot: NONE,
            way: Way::Floor { node: self.aim.start.node, hop: NONE },
        });
        self.expand(0);
        let needs_stairs_after = self.aim.needs_stairs_after();
        while let Some((priority, index)) = self.memory.queue.pop() {
            if priority > most_cost * self.weight
                || self.best.is_some_and(|best| best.0 <= priority)
            {
                break;
            }
            let Offer { slot, total, .. } = self.offers[index as usize];
            let known = &mut self.memory.totals[slot as usize];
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
            if Some(self.expanded()) == needs_stairs_after {
                self.plan_stairs();
            }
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
        self.memory.visits.iter().map(|visit| self.floor_of(&self.offers[visit.offer as usize]))
    }

    /// How many cells from a portal's first end an offer goes through it.
    fn place_of(&self, offer: &Offer, portal: &Portal) -> u32 {
        let first = self.pages[offer.page as usize].corner + portal.end(0).as_vec2() / 2.0;
        ((offer.entry.point - first).max_element() + 0.5) as u32
    }

    /// The last floor before an offer's portal, or the one that it begins on.
    fn floor_of(&self, offer: &Offer) -> CellKey {
        let tile = self.pages[offer.page as usize].tile;
        let node = match &offer.way {
            Way::Floor { node, .. } => *node,
            Way::Portal(portal) => tile.node_along(portal, self.place_of(offer, portal)),
        };
        CellRef { tile, node }.key()
    }

    #[inline(always)]
    fn page(&mut self, coord: IVec2) -> u32 {
        self.memory.page_of.get(coord).copied().unwrap_or_else(|| self.open_page(coord))
    }

    #[inline(never)]
    fn open_page(&mut self, coord: IVec2) -> u32 {
        let MeshMemory { page_of, totals, .. } = &mut *self.memory;
        *page_of.get_or_insert_with(coord, || {
            let slot =
                self.graph.slots.get(coord).expect("portals lead only into tiles that exist");
            let (tile, seams) = (&*slot.tile, &*slot.seams);
            self.pages.push(Page {
                tile,
                seams,
                first_slot: totals.len() as u32,
                corner: ((coord << TILE_BITS) - self.aim.start.column()).as_vec2(),
                has_errands: !tile.link_ends.is_empty() || self.aim.goals.may_be_in(coord),
            });
            let slots = tile.mesh.portals.items.len() + seams.items.len() + tile.link_ends.len();
            // The last polygon's slots are also read several at once.
            totals.resize(totals.len() + slots + LANES, f32::INFINITY);
            self.pages.len() as u32 - 1
        })
    }
}

impl Drop for MeshSearch<'_, '_> {
    fn drop(&mut self) {
        self.memory.pages = recycled(&mut self.pages);
        self.memory.offers = recycled(&mut self.offers);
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
