//! The open and closed nodes of a search, in memory that is kept for the next.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        profile_graph::Graph,
    },
    lattice::direction::direction_of,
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
    slot: u32,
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

/// Cheapest first, and among equals the latest, which is usually the nearest to the goal.
#[derive(Clone, Default)]
pub struct Queue(BinaryHeap<Reverse<u64>>);

impl Queue {
    #[inline]
    pub fn push(&mut self, priority: f32, index: u32) {
        self.0.push(Reverse(u64::from(priority.to_bits()) << 32 | u64::from(!index)));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(f32, u32)> {
        self.0.pop().map(|Reverse(entry)| (f32::from_bits((entry >> 32) as u32), !(entry as u32)))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[derive(Clone, Default)]
pub struct Frontier {
    pub states: Vec<State>,
    queue: Queue,
    /// Where each visited tile's slots begin.
    pages: FxHashMap<IVec2, u32>,
    last_page: Option<(IVec2, u32)>,
    /// Each node's state. An entry counts only if that state points back, so none is ever cleared.
    slots: Vec<u32>,
    used: usize,
    pub expanded: u32,
}

impl Frontier {
    pub fn reset(&mut self) {
        self.states.clear();
        self.queue.clear();
        self.pages.clear();
        (self.last_page, self.used, self.expanded) = (None, 0, 0);
    }

    pub fn release_excess(&mut self) {
        if self.slots.len() > KEPT_SLOTS {
            *self = Self::default();
        }
    }

    #[inline]
    fn slot_of(&mut self, cell: CellRef) -> u32 {
        match self.last_page {
            Some((coord, first)) if coord == cell.tile.coord => first + cell.node,
            _ => self.open_page(cell) + cell.node,
        }
    }

    fn open_page(&mut self, cell: CellRef) -> u32 {
        let first = *self.pages.entry(cell.tile.coord).or_insert_with(|| {
            self.used += cell.tile.words.len();
            (self.used - cell.tile.words.len()) as u32
        });
        if self.slots.len() < self.used {
            self.slots.resize(self.used, NONE);
        }
        self.last_page = Some((cell.tile.coord, first));
        first
    }

    /// The index of a floor's state, if the search has been there.
    pub fn index_of(&self, cell: CellRef) -> Option<u32> {
        let slot = self.pages.get(&cell.tile.coord)? + cell.node;
        let index = self.slots[slot as usize];
        self.states.get(index as usize).is_some_and(|state| state.slot == slot).then_some(index)
    }

    /// Records a way to `cell`, if it is the cheapest so far.
    #[inline]
    pub fn offer(
        &mut self,
        cell: CellRef,
        cost: f64,
        (parent, arrival, hop): (u32, u8, u32),
        estimate: impl FnOnce(IVec2) -> f64,
    ) {
        let slot = self.slot_of(cell);
        let mut index = self.slots[slot as usize];
        let state = || State { cost, key: cell.key(), slot, parent, hop, arrival, closed: false };
        match self.states.get_mut(index as usize).filter(|known| known.slot == slot) {
            // Equal ways differ by rounding, and must not reopen a node.
            Some(known) if cost >= known.cost * (1.0 - 1e-11) => return,
            Some(known) => *known = state(),
            None => {
                index = self.states.len() as u32;
                self.slots[slot as usize] = index;
                self.states.push(state());
            }
        }
        self.queue.push((cost + estimate(cell.column())) as f32, index);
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
    use super::*;
    use crate::fixtures::*;

    fn offer(frontier: &mut Frontier, cell: CellRef, cost: f64, parent: u32) {
        frontier.offer(cell, cost, (parent, FROM_ANYWHERE, NONE), |_| 0.0);
    }

    #[test]
    fn the_queue_gives_the_cheapest_and_then_the_latest() {
        let mut queue = Queue::default();
        (0..).zip([2.0, 0.5, 2.0, 10.0]).for_each(|(index, priority)| queue.push(priority, index));
        assert!(std::iter::from_fn(|| queue.pop()).eq([(0.5, 1), (2.0, 2), (2.0, 0), (10.0, 3)]));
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
