//! The open and closed nodes of a search, in memory that is kept for the next.

use super::queue::Queue;
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
        tile::Tile,
    },
    lattice::{
        bit_plane::{BitPlane, WORD},
        coord_map::CoordMap,
        direction::direction_of,
    },
};

pub const NONE: u32 = u32::MAX;
/// The arrival of a node that has to look in every direction.
pub const FROM_ANYWHERE: u8 = 8;
/// After a search that needed more slots than this, the memory is given back.
const KEPT_SLOTS: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct State {
    pub cost: f64,
    pub key: CellKey,
    pub parent: u32,
    /// The number of the link hop that led here, if one did.
    pub hop: u32,
    pub arrival: u8,
    pub closed: bool,
}

/// A corner of a route, with the link hop that leads to it.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub key: CellKey,
    pub hop: u32,
}

impl Corner {
    pub fn walked(key: CellKey) -> Self {
        Self { key, hop: NONE }
    }
}

/// Where a search keeps what it knows of each tile that it has been to.
pub type Pages = CoordMap<u32, 16>;

#[derive(Clone, Default)]
pub struct Frontier {
    pub states: Vec<State>,
    queue: Queue,
    /// Where each visited tile's slots begin.
    pages: Pages,
    /// Each node's state. An entry counts only if its bit in `is_seen` is set, so none is ever cleared,
    /// and none has to be fetched for a node that is new.
    slots: Vec<u32>,
    is_seen: BitPlane,
    pub expanded: u32,
}

impl Frontier {
    pub fn reset(&mut self) {
        self.states.clear();
        self.queue.clear();
        self.pages.clear();
        self.is_seen.0.clear();
        self.expanded = 0;
    }

    pub fn release_excess(&mut self) {
        if self.slots.len() > KEPT_SLOTS {
            *self = Self::default();
        }
    }

    #[inline(never)]
    fn open_page(&mut self, tile: &Tile) -> u32 {
        let first = self.is_seen.0.len() * WORD;
        self.is_seen.0.resize((first + tile.words.len()) / WORD, 0);
        self.slots.resize(self.slots.len().max(first + tile.words.len()), NONE);
        *self.pages.get_or_insert_with(tile.coord, || first as u32)
    }

    #[inline(always)]
    fn index_at(&self, slot: usize) -> Option<u32> {
        self.is_seen.has(slot).then(|| self.slots[slot])
    }

    /// The index of a floor's state, if the search has been there.
    pub fn index_of(&self, cell: CellRef) -> Option<u32> {
        self.index_at((self.pages.get(cell.tile.coord)? + cell.node) as usize)
    }

    /// Records a way to `cell`, if it is the cheapest so far.
    #[inline]
    pub fn offer(
        &mut self,
        cell: CellRef,
        cost: f64,
        (parent, arrival, hop): (u32, u8, u32),
        estimate: impl FnOnce(CellRef) -> f64,
    ) {
        let page = self.pages.get(cell.tile.coord).copied();
        let slot = (page.unwrap_or_else(|| self.open_page(cell.tile)) + cell.node) as usize;
        let state = || State { cost, key: cell.key(), parent, hop, arrival, closed: false };
        let index = if let Some(index) = self.index_at(slot) {
            let known = &mut self.states[index as usize];
            // Equal ways differ by rounding, and must not reopen a node.
            if cost >= known.cost * (1.0 - 1e-11) {
                return;
            }
            *known = state();
            index
        } else {
            let index = self.states.len() as u32;
            self.slots[slot] = index;
            self.is_seen.set(slot);
            self.states.push(state());
            index
        };
        self.queue.push((cost + estimate(cell)) as f32, index);
    }

    /// Orders the open nodes by another estimate.
    pub fn reorder(&mut self, estimate: impl Fn(CellKey) -> f64) {
        self.queue.clear();
        for (index, state) in (0..).zip(&self.states).filter(|(_, state)| !state.closed) {
            self.queue.push((state.cost + estimate(state.key)) as f32, index);
        }
    }

    /// Closes the most promising open node.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        loop {
            let (_, index) = self.queue.pop()?;
            if !std::mem::replace(&mut self.states[index as usize].closed, true) {
                return Some(index);
            }
        }
    }

    /// Adds the corners from the state `index` back to its source, in that order.
    pub fn corners_back_from<'g>(
        &self,
        graph: &'g Graph,
        mut index: u32,
        cell_of: impl Fn(CellKey) -> CellRef<'g>,
        corners: &mut Vec<Corner>,
    ) {
        while let Some(state) = self.states.get(index as usize) {
            corners.push(Corner { key: state.key, hop: state.hop });
            index = state.parent;
            let Some(parent) = self.states.get(index as usize).filter(|_| state.hop == NONE) else {
                continue;
            };
            // A jump runs diagonally first, and leaves no state where it turns.
            let delta = state.key.column - parent.key.column;
            let diagonals = delta.abs().min_element();
            if diagonals > 0 && diagonals < delta.abs().max_element() {
                let column = parent.key.column + delta.signum() * diagonals;
                let key = CellKey { column, layer: 0 };
                let walk = || {
                    (0..diagonals)
                        .fold(cell_of(parent.key), |at, _| graph.step(at, direction_of(delta)))
                        .key()
                };
                corners.push(Corner::walked(if cell_of(key).tile.floors.layers == 1 {
                    key
                } else {
                    walk()
                }));
            }
        }
    }
}

/// How a search ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Found,
    Limit,
    Exhausted,
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::fixtures::*;

    fn offer(frontier: &mut Frontier, cell: CellRef, cost: f64, parent: u32) {
        frontier.offer(cell, cost, (parent, FROM_ANYWHERE, NONE), |_| 0.0);
    }

    #[test]
    fn only_a_cheaper_way_reopens_a_node() {
        let (grid, mut frontier) = (map(&["."]), Frontier::default());
        let popped = [5.0, 6.0, 5.0 - 1e-13, 4.0].map(|cost| {
            offer(&mut frontier, cell(&grid, 0, 0), cost, NONE);
            frontier.pop()
        });
        assert_eq!((popped, frontier.states[0].cost), ([Some(0), None, None, Some(0)], 4.0));
    }

    #[test]
    fn a_new_search_ignores_the_slots_of_the_last() {
        let (grid, mut frontier) = (map(&[".."]), Frontier::default());
        offer(&mut frontier, cell(&grid, 0, 0), 1.0, NONE);
        frontier.reset();
        offer(&mut frontier, cell(&grid, 1, 0), 1.0, NONE);
        assert_eq!([0, 1].map(|x| frontier.index_of(cell(&grid, x, 0))), [None, Some(0)]);
    }

    #[test]
    fn a_jump_gets_back_the_corner_at_which_it_left_the_diagonal() {
        let (grid, mut frontier, mut corners) =
            (field(6, 3, |_, _| '.'), Frontier::default(), Vec::new());
        offer(&mut frontier, cell(&grid, 0, 0), 0.0, NONE);
        offer(&mut frontier, cell(&grid, 5, 2), 6.0, 0);
        frontier.corners_back_from(graph(&grid), 1, |key| graph(&grid).cell(key), &mut corners);
        assert!(
            corners
                .iter()
                .map(|corner| corner.key.column)
                .eq([(5, 2), (2, 2), (0, 0)].map(IVec2::from))
        );
    }
}
