//! Dijkstra's search over every cell up to some cost, kept in pages of one layer of one tile.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
        tile::flag,
    },
    lattice::{
        coords::{TILE_AREA, TILE_BITS, layer_of, local_of},
        direction::directions_in,
    },
};

/// Which way its costs run. They differ only where a link leads one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    FromSources,
    ToSources,
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// In cell lengths.
    pub cost: f32,
    /// The slot one step nearer to the source. A source's is its own.
    pub parent: u32,
    pub source: u32,
}

const UNSEEN: Entry = Entry { cost: f32::INFINITY, parent: 0, source: 0 };

/// A tile and one of its layers.
type PageKey = (IVec2, u32);

/// A slot is a page's index, and a node's place in that.
pub struct Flood {
    pub flow: Flow,
    bound: f32,
    pub pages: Vec<PageKey>,
    page_of: FxHashMap<PageKey, u32>,
    entries: Vec<Box<[Entry; TILE_AREA]>>,
    /// By a priority's bits and then the slot.
    open: BinaryHeap<Reverse<u64>>,
    closed: Vec<[u32; TILE_AREA / 32]>,
    /// The slots that are closed, in that order.
    pub order: Vec<u32>,
}

/// The floors one step or one link from a cell, with the cost of each.
#[inline(always)]
pub fn for_each_way<'g>(
    graph: &'g Graph,
    cell: CellRef<'g>,
    flow: Flow,
    mut visit: impl FnMut(CellRef<'g>, f32),
) {
    let is_plain = cell.word() & (flag::MIXED_COST | flag::PASSAGE) == 0;
    let multiplier = f64::from(cell.cost());
    for direction in directions_in(cell.moves() & graph.metric.allowed) {
        let next = graph.step(cell, direction);
        let cost = match is_plain {
            true => graph.metric.step_length(direction) * multiplier,
            false => graph.metric.step_cost(direction, cell, next),
        };
        visit(next, cost as f32);
    }
    if cell.word() & flag::LINK_END != 0 {
        let mut hop_to = |key: CellKey, cost: f64| visit(graph.cell(key), cost as f32);
        match flow {
            Flow::FromSources => {
                graph.links.leaving(cell.key()).for_each(|(_, hop)| hop_to(hop.to, hop.cost))
            }
            Flow::ToSources => {
                graph.links.entering(cell.key()).for_each(|(_, hop)| hop_to(hop.from, hop.cost))
            }
        }
    }
}

fn page_key(cell: CellRef) -> PageKey {
    (cell.tile.coord, layer_of(cell.node))
}

impl Flood {
    /// It goes no further than `bound` cell lengths.
    pub fn new(flow: Flow, bound: f32) -> Self {
        let (pages, page_of, entries, open, closed, order) = Default::default();
        Self { flow, bound, pages, page_of, entries, open, closed, order }
    }

    pub fn add_source(&mut self, cell: CellRef, source: u32) {
        let slot = self.slot_for(cell);
        self.offer(slot, Entry { cost: 0.0, parent: slot, source }, 0.0);
    }

    fn slot_for(&mut self, cell: CellRef) -> u32 {
        let page = *self.page_of.entry(page_key(cell)).or_insert_with(|| {
            self.pages.push(page_key(cell));
            self.entries.push(Box::new([UNSEEN; _]));
            self.closed.push([0; _]);
            self.pages.len() as u32 - 1
        });
        page * TILE_AREA as u32 + cell.node % TILE_AREA as u32
    }

    #[inline]
    fn offer(&mut self, slot: u32, entry: Entry, estimate: f32) {
        let known = &mut self.entries[slot as usize / TILE_AREA][slot as usize % TILE_AREA];
        // Equal ways differ by rounding, and are not worth queueing.
        if entry.cost < known.cost * (1.0 - 1e-6) {
            *known = entry;
            self.open.push(Reverse(
                u64::from((entry.cost + estimate).to_bits()) << 32 | u64::from(slot),
            ));
        }
    }

    #[inline]
    pub fn entry(&self, slot: u32) -> Entry {
        self.entries[slot as usize / TILE_AREA][slot as usize % TILE_AREA]
    }

    #[inline]
    pub fn key(&self, slot: u32) -> CellKey {
        let (tile, layer) = self.pages[slot as usize / TILE_AREA];
        CellKey { column: (tile << TILE_BITS) + local_of(slot), layer }
    }

    /// A cell's slot, if the flood has come to it.
    #[inline]
    pub fn find(&self, cell: CellRef) -> Option<u32> {
        let slot =
            self.page_of.get(&page_key(cell))? * TILE_AREA as u32 + cell.node % TILE_AREA as u32;
        self.entry(slot).cost.is_finite().then_some(slot)
    }

    /// The slots of one page that the flood has come to.
    pub fn slots_of(&self, page: usize) -> impl Iterator<Item = u32> {
        let slots = (page * TILE_AREA) as u32..((page + 1) * TILE_AREA) as u32;
        slots.filter(|slot| self.entry(*slot).cost.is_finite())
    }

    /// Closes one more cell, and returns its slot. `judge` may refuse a way to a cell at a cost, and
    /// otherwise gives an estimate of the cost that is left, which makes it A*.
    #[inline]
    pub fn step(
        &mut self,
        graph: &Graph,
        judge: impl Fn(CellRef, f32) -> Option<f32>,
    ) -> Option<u32> {
        let slot = loop {
            let slot = self.open.pop()?.0 as u32;
            let word = &mut self.closed[slot as usize / TILE_AREA][slot as usize % TILE_AREA / 32];
            if std::mem::replace(word, *word | 1 << (slot % 32)) & 1 << (slot % 32) == 0 {
                break slot;
            }
        };
        self.order.push(slot);
        let (cell, Entry { cost, source, .. }) = (graph.cell(self.key(slot)), self.entry(slot));
        for_each_way(graph, cell, self.flow, |next, step| {
            let cost = cost + step;
            let Some(estimate) = (cost <= self.bound).then(|| judge(next, cost)).flatten() else {
                return;
            };
            let is_on_page =
                std::ptr::eq(next.tile, cell.tile) && layer_of(next.node) == layer_of(cell.node);
            let next = if is_on_page {
                slot - cell.node % TILE_AREA as u32 + next.node % TILE_AREA as u32
            } else {
                self.slot_for(next)
            };
            self.offer(next, Entry { cost, parent: slot, source }, estimate);
        });
        Some(slot)
    }

    /// Closes up to so many cells, and says whether that was all.
    pub fn spread(&mut self, graph: &Graph, cells: u32) -> bool {
        !(0..cells).all(|_| self.step(graph, |_, _| Some(0.0)).is_some())
    }

    /// The slots from one back to its source.
    pub fn way_back(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(slot), |slot| {
            Some(self.entry(*slot).parent).filter(|parent| parent != slot)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Link, fixtures::*};

    #[test]
    fn a_link_that_leads_one_way_counts_in_one_flow_only() {
        let grid =
            with_links(&map(&["..#.~."]), [Link::one_way(at(1, 0), at(3, 0)).with_cost(5.0)]);
        let costs = |flow, source, bound| {
            let mut flood = Flood::new(flow, bound);
            flood.add_source(cell(&grid, source, 0), 0);
            assert!(flood.spread(graph(&grid), 100));
            Vec::from_iter(flood.order.iter().map(|slot| flood.entry(*slot).cost))
        };
        assert_eq!(costs(Flow::FromSources, 0, 9.0), [0.0, 1.0, 6.0, 8.0]);
        assert_eq!(costs(Flow::ToSources, 0, 9.0), [0.0, 1.0]);
        assert_eq!(costs(Flow::ToSources, 3, 5.5), [0.0, 2.0, 4.0, 5.0]);
    }
}
