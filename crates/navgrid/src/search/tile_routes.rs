//! The cheapest ways between the portals of one tile: the edges of the coarse graph.

use std::cell::RefCell;

use super::{
    frontier::{Corner, Frontier},
    jump::Jumper,
    marks::Marks,
};
use crate::grid::{
    graph::Graph,
    lattice::{layer_of, node_of},
    place::{Key, Place},
    tile::Tile,
};

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub to: u32,
    /// With the tolls of both portals.
    pub cost: f32,
    /// Which run of corners it takes. Both directions share one, from the later portal back.
    run: u32,
}

#[derive(Clone, Debug)]
pub struct TileRoutes {
    starts: Box<[u32]>,
    routes: Box<[Route]>,
    runs: Box<[u32]>,
    /// The nodes at which routes turn, without their ends.
    turns: Box<[u32]>,
}

/// A search within one tile, from some of its floors to its portals.
#[derive(Default)]
pub struct TileSearch {
    pub frontier: Frontier,
    marks: Marks,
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
        self.marks.clear();
        let mut pieces = smallvec::SmallVec::<[u32; 4]>::new();
        let mut jumper = Jumper::<_, true> {
            graph,
            frontier: &mut self.frontier,
            marks: &self.marks,
            estimate: |_| 0.0,
        };
        for node in sources {
            jumper.add_source(Place { tile, node });
            if !pieces.contains(&tile.pieces.get(node)) {
                pieces.push(tile.pieces.get(node));
            }
        }
        let mut wanted = 0;
        for portal in &tile.portals[first..] {
            let place = Place { tile, node: portal.node };
            if pieces.contains(&tile.pieces.get(portal.node)) && !self.marks.contains(place) {
                self.marks.insert(place);
                wanted += 1;
            }
        }
        let mut jumper = Jumper::<_, true> {
            graph,
            frontier: &mut self.frontier,
            marks: &self.marks,
            estimate: |_| 0.0,
        };
        while wanted > 0
            && let Some(index) = jumper.frontier.pop()
        {
            let place = place_in(tile, jumper.frontier.states[index as usize].key);
            wanted -= usize::from(jumper.marks.contains(place));
            jumper.expand(index, place);
        }
    }

    /// The cost of the way to a portal, toll included.
    pub fn cost_to(&mut self, tile: &Tile, portal: usize) -> Option<f32> {
        let portal = tile.portals[portal];
        let index = self.frontier.index_of(Place { tile, node: portal.node })?;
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
        if let Some(index) = self.frontier.index_of(Place { tile, node: tile.portals[portal].node })
        {
            self.frontier.corners_back_from(graph, index, |key| place_in(tile, key), corners);
        }
    }
}

#[inline]
fn place_in(tile: &Tile, key: Key) -> Place<'_> {
    Place { tile, node: node_of(key.column, key.layer) }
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
            for to in from + 1..count {
                let Some(cost) = search.cost_to(tile, to) else { continue };
                corners.clear();
                search.corners_back_from(graph, tile, to, &mut corners);
                turns.extend(
                    corners
                        .windows(3)
                        .filter(|three| turns_at(three))
                        .map(|three| place_in(tile, three[1].key).node),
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

    #[inline]
    pub fn leaving(&self, portal: u32) -> &[Route] {
        &self.routes
            [self.starts[portal as usize] as usize..self.starts[portal as usize + 1] as usize]
    }

    /// Adds the corners from the portal `to` back to the portal `from`.
    pub fn corners_back(&self, tile: &Tile, from: u32, to: u32, corners: &mut Vec<Corner>) {
        let Some(route) = self.leaving(from).iter().find(|route| route.to == to) else { return };
        let turns = &self.turns
            [self.runs[route.run as usize] as usize..self.runs[route.run as usize + 1] as usize];
        let corner = |node: &u32| {
            Corner::walked(Key { column: tile.column_of(*node), layer: layer_of(*node) })
        };
        corners.push(corner(&tile.portals[to as usize].node));
        if to > from {
            corners.extend(turns.iter().map(corner));
        } else {
            corners.extend(turns.iter().rev().map(corner));
        }
        corners.push(corner(&tile.portals[from as usize].node));
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.starts)
            + size_of_val(&*self.routes)
            + size_of_val(&*self.runs)
            + size_of_val(&*self.turns)
    }
}

fn turns_at(three: &[Corner]) -> bool {
    let heading = |from: usize| (three[from + 1].key.column - three[from].key.column).signum();
    heading(0) != heading(1)
}
