//! Searches within one tile, which find the edges of the HPA* graph.

use std::cell::RefCell;

use super::{
    frontier::{Corner, Frontier},
    goal_set::GoalSet,
    jps::JumpSearch,
};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
        routes::{Route, TileRoutes},
        tile::Tile,
    },
    lattice::coords::{layer_of, node_of},
};

/// A search within one tile, from some of its floors to its portals.
#[derive(Default)]
pub struct TileSearch {
    pub frontier: Frontier,
    goals: GoalSet,
}

impl TileSearch {
    /// Finds the cheapest way from any of `sources` to each of the portals from `first` on.
    pub fn run(
        &mut self,
        graph: &Graph,
        tile: &Tile,
        sources: impl Iterator<Item = u32>,
        first: usize,
    ) {
        self.frontier.reset();
        self.goals.clear();
        let mut pieces = smallvec::SmallVec::<[u32; 4]>::new();
        let mut jps = JumpSearch::<_, true> {
            graph,
            frontier: &mut self.frontier,
            goals: &self.goals,
            estimate: |_| 0.0,
        };
        for node in sources {
            jps.add_source(CellRef { tile, node });
            if !pieces.contains(&tile.pieces.get(node)) {
                pieces.push(tile.pieces.get(node));
            }
        }
        let mut wanted = 0;
        for portal in &tile.portals[first..] {
            let cell = CellRef { tile, node: portal.node };
            if pieces.contains(&tile.pieces.get(portal.node)) && !self.goals.contains(cell) {
                self.goals.insert(cell);
                wanted += 1;
            }
        }
        let mut jps = JumpSearch::<_, true> {
            graph,
            frontier: &mut self.frontier,
            goals: &self.goals,
            estimate: |_| 0.0,
        };
        while wanted > 0
            && let Some(index) = jps.frontier.pop()
        {
            let cell = cell_in(tile, jps.frontier.states[index as usize].key);
            wanted -= usize::from(jps.goals.contains(cell));
            jps.expand(index, cell);
        }
    }

    /// The cost of the way to a portal, toll included.
    pub fn cost_to(&mut self, tile: &Tile, portal: usize) -> Option<f32> {
        let portal = tile.portals[portal];
        let index = self.frontier.index_of(CellRef { tile, node: portal.node })?;
        Some(self.frontier.states[index as usize].cost as f32 + portal.toll)
    }

    /// Adds the corners from a portal back to the source.
    pub fn corners_back_from(
        &mut self,
        graph: &Graph,
        tile: &Tile,
        portal: usize,
        corners: &mut Vec<Corner>,
    ) {
        if let Some(index) =
            self.frontier.index_of(CellRef { tile, node: tile.portals[portal].node })
        {
            self.frontier.corners_back_from(graph, index, |key| cell_in(tile, key), corners);
        }
    }
}

#[inline]
fn cell_in(tile: &Tile, key: CellKey) -> CellRef<'_> {
    CellRef { tile, node: node_of(key.column, key.layer) }
}

impl Tile {
    /// The tile's routes, worked out on first use. `graph` need not hold this tile yet.
    #[inline]
    pub(crate) fn routes(&self, graph: &Graph) -> &TileRoutes {
        thread_local!(static SEARCH: RefCell<TileSearch> = RefCell::default());
        self.routes
            .get_or_init(|| SEARCH.with_borrow_mut(|search| TileRoutes::find(graph, self, search)))
    }
}

impl TileRoutes {
    fn find(graph: &Graph, tile: &Tile, search: &mut TileSearch) -> Self {
        let count = tile.portals.len();
        let mut found: Vec<(u32, Route)> = Vec::new();
        let (mut runs, mut turns, mut corners) = (vec![0], Vec::new(), Vec::new());
        for (from, portal) in tile.portals.iter().enumerate() {
            search.run(graph, tile, std::iter::once(portal.node), from + 1);
            let piece = tile.pieces.get(portal.node);
            for to in
                (from + 1..count).filter(|to| tile.pieces.get(tile.portals[*to].node) == piece)
            {
                let Some(cost) = search.cost_to(tile, to) else { continue };
                corners.clear();
                search.corners_back_from(graph, tile, to, &mut corners);
                turns.extend(
                    corners
                        .windows(3)
                        .filter(|three| {
                            turns_at(three) || cell_in(tile, three[1].key).passage().is_some()
                        })
                        .map(|three| cell_in(tile, three[1].key).node),
                );
                let route = |to: usize| Route {
                    to: to as u32,
                    cost: cost + portal.toll,
                    run: runs.len() as u32 - 1,
                };
                found.extend([(from as u32, route(to)), (to as u32, route(from))]);
                runs.push(turns.len() as u32);
            }
        }
        found.sort_unstable_by_key(|(from, route)| (*from, route.to));
        Self {
            starts: (0..=count as u32)
                .map(|portal| found.partition_point(|entry| entry.0 < portal) as u32)
                .collect(),
            routes: found.iter().map(|entry| entry.1).collect(),
            runs: runs.into(),
            turns: turns.into(),
        }
    }

    /// Adds the corners from the portal `to` back to the portal `from`.
    pub fn corners_back(&self, tile: &Tile, from: u32, to: u32, corners: &mut Vec<Corner>) {
        let Some(route) = self.leaving(from).iter().find(|route| route.to == to) else { return };
        let turns = &self.turns
            [self.runs[route.run as usize] as usize..self.runs[route.run as usize + 1] as usize];
        let corner = |node: &u32| {
            Corner::walked(CellKey { column: tile.column_of(*node), layer: layer_of(*node) })
        };
        corners.push(corner(&tile.portals[to as usize].node));
        if to > from {
            corners.extend(turns.iter().map(corner));
        } else {
            corners.extend(turns.iter().rev().map(corner));
        }
        corners.push(corner(&tile.portals[from as usize].node));
    }
}

fn turns_at(three: &[Corner]) -> bool {
    let heading = |from: usize| (three[from + 1].key.column - three[from].key.column).signum();
    heading(0) != heading(1)
}

#[cfg(test)]
mod tests {
    use crate::{Grid, fixtures::*};

    /// A corridor that bends twice within the second tile.
    fn dogleg() -> Grid {
        field(66, 6, |x, z| match (x, z) {
            (..=40, 0) | (40, _) | (40.., 5) => '.',
            _ => '#',
        })
    }

    #[test]
    fn a_route_costs_its_steps_and_both_tolls_either_way() {
        let grid = dogleg();
        let routes = cell(&grid, 40, 0).tile.routes(graph(&grid));
        let leaving = |portal| routes.leaving(portal).iter().map(|route| (route.to, route.cost));
        assert!(leaving(0).eq([(1, 37.0)]) && leaving(1).eq([(0, 37.0)]), "{routes:?}");
    }

    #[test]
    fn both_directions_read_one_run_of_corners() {
        let grid = dogleg();
        let tile = cell(&grid, 40, 0).tile;
        let back = |from, to| {
            let mut corners = Vec::new();
            tile.routes(graph(&grid)).corners_back(tile, from, to, &mut corners);
            corners.iter().map(|corner| corner.key.column.into()).collect::<Vec<(i32, i32)>>()
        };
        assert_eq!(back(0, 1), [(32, 0), (40, 0), (40, 5), (63, 5)]);
        assert_eq!(back(1, 0), [(63, 5), (40, 5), (40, 0), (32, 0)]);
    }

    #[test]
    fn portals_that_join_only_outside_the_tile_have_no_route() {
        let grid = field(34, 3, |x, z| if z == 1 && x < 33 { '#' } else { '.' });
        let route_counts = [0, 32].map(|x| {
            let tile = cell(&grid, x, 0).tile;
            (tile.portals.len(), tile.routes(graph(&grid)).routes.len())
        });
        assert_eq!(route_counts, [(2, 0), (2, 2)]);
    }
}
