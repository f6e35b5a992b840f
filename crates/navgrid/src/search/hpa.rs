//! HPA*: A* over the portals between tiles, refined from each tile's cached routes.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::{
    frontier::{Corner, NONE, Outcome, Queue},
    goal_set::GoalSet,
    heuristic::Heuristic,
    tile_routes::TileSearch,
};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
        tile::{GROUPS, LINK_ENDS, Tile},
    },
    lattice::direction::{STEPS, opposite},
};

/// Overstating the distance left keeps the search from widening around every obstacle.
const HEURISTIC_WEIGHT: f32 = 1.1;

/// A tile that the search has entered.
#[derive(Clone, Copy)]
struct VisitedTile {
    coord: IVec2,
    /// The first node of each group of portals. Two tiles share the nodes of their border.
    first_nodes: [u32; GROUPS],
    /// Where this tile's portals begin in `node_of_portal`.
    first_portal: u32,
    /// Where its portals' costs to the goal begin in `finishes`, once they are known.
    first_finish: u32,
}

#[derive(Clone, Copy)]
enum Arrival {
    FromStart,
    FromPortal(u32),
    ByHop(u32),
}

/// A crossing between two tiles, or the end of a link.
#[derive(Clone, Copy)]
struct AbstractNode {
    cost: f32,
    parent: u32,
    /// The tile in which it was reached, and which portal it is there.
    page: u32,
    portal: u32,
    arrival: Arrival,
    closed: bool,
}

const UNSEEN: AbstractNode = AbstractNode {
    cost: f32::INFINITY,
    parent: NONE,
    page: NONE,
    portal: NONE,
    arrival: Arrival::FromStart,
    closed: false,
};

#[derive(Default)]
pub struct HpaSearch {
    pages: Vec<VisitedTile>,
    page_of: FxHashMap<IVec2, u32>,
    node_of_portal: Vec<u32>,
    nodes: Vec<AbstractNode>,
    finishes: Vec<f32>,
    queue: Queue,
    from_start: TileSearch,
    from_goal: TileSearch,
    /// The page that `from_goal` last searched.
    goal_page: u32,
    pub expanded: u32,
}

/// Where the best path so far enters the goal's tile.
#[derive(Clone, Copy)]
struct Finish {
    cost: f32,
    node: u32,
    page: u32,
    portal: u32,
}

impl HpaSearch {
    /// Fills `corners` from the end back. The start's own tile must hold no goal.
    pub fn run(
        &mut self,
        graph: &Graph,
        start: CellRef,
        goals: &GoalSet,
        heuristic: &Heuristic,
        limit: u32,
        corners: &mut Vec<Corner>,
    ) -> Outcome {
        self.reset();
        let page = self.page(start.tile);
        self.from_start.run(graph, start.tile, std::iter::once(start.node), 0);
        self.expanded = self.from_start.frontier.expanded;
        for portal in 0..start.tile.portals.len() {
            if let Some(cost) = self.from_start.cost_to(start.tile, portal) {
                self.offer(
                    start.tile,
                    heuristic,
                    AbstractNode { cost, page, portal: portal as u32, ..UNSEEN },
                );
            }
        }

        let mut best: Option<Finish> = None;
        while let Some((priority, index)) = self.queue.pop() {
            if best.is_some_and(|best| best.cost <= priority) {
                break;
            }
            if self.nodes[index as usize].closed {
                continue;
            }
            // One node is always taken, so that a partial path gets somewhere.
            if self.expanded >= limit && self.expanded > self.from_start.frontier.expanded {
                if best.is_some() {
                    break;
                }
                let nearest = self.closed_keys(graph).min_by_key(|(_, key)| {
                    goals.columns.gap_to(key.column).as_i64vec2().length_squared()
                });
                match nearest {
                    Some((node, _)) => self.unwind(graph, node, corners),
                    None => corners.push(Corner::walked(start.key())),
                }
                return Outcome::Limit;
            }
            let finish = self.expand(graph, index, goals, heuristic);
            if finish.is_some_and(|finish| best.is_none_or(|best| finish.cost < best.cost)) {
                best = finish;
            }
        }

        let Some(best) = best else { return Outcome::Exhausted };
        let tile = self.tile(graph, best.page);
        if self.goal_page != best.page {
            self.from_goal.run(graph, tile, goals.nodes_in(tile.coord), 0);
        }
        self.from_goal.corners_back_from(graph, tile, best.portal as usize, corners);
        corners.reverse();
        self.unwind(graph, best.node, corners);
        Outcome::Found
    }

    /// The nodes that were expanded.
    pub fn closed_keys<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (u32, CellKey)> {
        (0..)
            .zip(&self.nodes)
            .filter(|(_, node)| node.closed)
            .map(|(index, node)| (index, self.cell(graph, node).key()))
    }

    fn reset(&mut self) {
        self.pages.clear();
        self.page_of.clear();
        self.node_of_portal.clear();
        self.nodes.clear();
        self.finishes.clear();
        self.queue.clear();
        self.goal_page = NONE;
    }

    fn tile<'g>(&self, graph: &'g Graph, page: u32) -> &'g Tile {
        graph.tile(self.pages[page as usize].coord).expect("pages are made from this graph's tiles")
    }

    fn cell<'g>(&self, graph: &'g Graph, node: &AbstractNode) -> CellRef<'g> {
        let tile = self.tile(graph, node.page);
        CellRef { tile, node: tile.portals[node.portal as usize].node }
    }

    fn page(&mut self, tile: &Tile) -> u32 {
        if let Some(page) = self.page_of.get(&tile.coord) {
            return *page;
        }
        let mut page = VisitedTile {
            coord: tile.coord,
            first_nodes: [0; GROUPS],
            first_portal: self.node_of_portal.len() as u32,
            first_finish: NONE,
        };
        for (group, first) in page.first_nodes.iter_mut().enumerate() {
            let count = tile.group(group).len();
            let shared = (group < LINK_ENDS && count > 0)
                .then(|| self.page_of.get(&(tile.coord + STEPS[group])))
                .flatten();
            *first = shared.map_or(self.nodes.len() as u32, |other| {
                self.pages[*other as usize].first_nodes[opposite(group)]
            });
            if shared.is_none() {
                self.nodes.resize(self.nodes.len() + count, UNSEEN);
            }
            self.node_of_portal.extend(*first..*first + count as u32);
        }
        self.page_of.insert(tile.coord, self.pages.len() as u32);
        self.pages.push(page);
        self.pages.len() as u32 - 1
    }

    #[inline]
    fn offer(&mut self, tile: &Tile, heuristic: &Heuristic, node: AbstractNode) {
        let index = self.node_of_portal
            [(self.pages[node.page as usize].first_portal + node.portal) as usize];
        let known = &mut self.nodes[index as usize];
        if node.cost < known.cost && !known.closed {
            *known = node;
            let left = heuristic.estimate(tile.column_of(tile.portals[node.portal as usize].node));
            self.queue.push(node.cost + left as f32 * HEURISTIC_WEIGHT, index);
        }
    }

    /// Goes through a node and across the tile behind it.
    fn expand(
        &mut self,
        graph: &Graph,
        index: u32,
        goals: &GoalSet,
        heuristic: &Heuristic,
    ) -> Option<Finish> {
        self.nodes[index as usize].closed = true;
        self.expanded += 1;
        let node = self.nodes[index as usize];
        let near = self.tile(graph, node.page);
        let group = near.groups[1..].iter().filter(|end| **end <= node.portal).count();
        let (tile, page, entry) = if group == LINK_ENDS {
            self.follow_links(graph, index, heuristic);
            (near, node.page, node.portal)
        } else {
            let far = graph.neighbor(near, STEPS[group]);
            (far, self.page(far), far.groups[opposite(group)] + node.portal - near.groups[group])
        };
        for route in tile.routes(graph).leaving(entry) {
            let (cost, arrival) = (node.cost + route.cost, Arrival::FromPortal(entry));
            self.offer(
                tile,
                heuristic,
                AbstractNode {
                    cost,
                    parent: index,
                    page,
                    portal: route.to,
                    arrival,
                    closed: false,
                },
            );
        }

        if !goals.may_be_in(tile.coord) {
            return None;
        }
        if self.pages[page as usize].first_finish == NONE {
            self.pages[page as usize].first_finish = self.finishes.len() as u32;
            self.from_goal.run(graph, tile, goals.nodes_in(tile.coord), 0);
            self.goal_page = page;
            self.expanded += self.from_goal.frontier.expanded;
            let costs = (0..tile.portals.len())
                .map(|portal| self.from_goal.cost_to(tile, portal).unwrap_or(f32::INFINITY));
            self.finishes.extend(costs);
        }
        let cost =
            node.cost + self.finishes[(self.pages[page as usize].first_finish + entry) as usize];
        cost.is_finite().then_some(Finish { cost, node: index, page, portal: entry })
    }

    fn follow_links(&mut self, graph: &Graph, index: u32, heuristic: &Heuristic) {
        let node = self.nodes[index as usize];
        for (hop_index, hop) in graph.links.leaving(self.cell(graph, &node).key()) {
            let CellRef { tile, node: end_node } = graph.cell(hop.to);
            let portal = tile.groups[LINK_ENDS]
                + tile.group(LINK_ENDS).partition_point(|end| end.node < end_node) as u32;
            let (cost, page) = (node.cost + hop.cost as f32, self.page(tile));
            self.offer(
                tile,
                heuristic,
                AbstractNode {
                    cost,
                    parent: index,
                    page,
                    portal,
                    arrival: Arrival::ByHop(hop_index),
                    closed: false,
                },
            );
        }
    }

    /// Adds the corners from a node back to the start.
    fn unwind(&mut self, graph: &Graph, mut index: u32, corners: &mut Vec<Corner>) {
        while let Some(&node) = self.nodes.get(index as usize) {
            let tile = self.tile(graph, node.page);
            match node.arrival {
                Arrival::FromStart => {
                    self.from_start.corners_back_from(graph, tile, node.portal as usize, corners)
                }
                Arrival::FromPortal(entry) => {
                    tile.routes(graph).corners_back(tile, entry, node.portal, corners)
                }
                Arrival::ByHop(hop) => {
                    corners.push(Corner { key: self.cell(graph, &node).key(), hop })
                }
            }
            index = node.parent;
        }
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
