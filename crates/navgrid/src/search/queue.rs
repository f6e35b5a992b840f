//! The ways that a search has still to look at.

use std::hint::select_unpredictable;

const CHILDREN: usize = 4;
const EMPTY: u64 = u64::MAX;

/// Cheapest first, and among equals the latest, which is usually the nearest to the goal.
///
/// A heap with four children a node. With the standard binary one, searches took 3 to 7% longer.
#[derive(Clone, Default)]
pub struct Queue {
    /// Empty from `len` on, for at least one node's children.
    entries: Vec<u64>,
    len: usize,
    /// The entry that was popped last stays on top until the next takes its place. That one is
    /// usually about as cheap, so it has not far to sink.
    is_top_spent: bool,
}

impl Queue {
    #[inline(always)]
    pub fn push(&mut self, priority: f32, index: u32) {
        let entry = u64::from(priority.to_bits()) << 32 | u64::from(!index);
        if std::mem::take(&mut self.is_top_spent) {
            return self.sink(entry);
        }
        let mut at = self.len;
        self.len += 1;
        if self.entries.len() < self.len + CHILDREN {
            self.entries.resize(2 * (self.len + CHILDREN), EMPTY);
        }
        let entries = &mut self.entries[..];
        while at > 0 && entries[(at - 1) / CHILDREN] > entry {
            entries[at] = entries[(at - 1) / CHILDREN];
            at = (at - 1) / CHILDREN;
        }
        entries[at] = entry;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(f32, u32)> {
        if self.is_top_spent {
            self.len -= 1;
            let last = std::mem::replace(&mut self.entries[self.len], EMPTY);
            self.sink(if self.len > 0 { last } else { EMPTY });
        }
        self.is_top_spent = self.len > 0;
        let entry = *self.entries[..self.len].first()?;
        Some((f32::from_bits((entry >> 32) as u32), !(entry as u32)))
    }

    /// Puts an entry in place of the top one.
    #[inline(always)]
    fn sink(&mut self, entry: u64) {
        let (entries, mut at) = (&mut self.entries[..], 0);
        let lesser = |a: (u64, usize), b: (u64, usize)| select_unpredictable(b.0 < a.0, b, a);
        while at * CHILDREN + 1 < self.len {
            let first = at * CHILDREN + 1;
            let children = &entries[first..first + CHILDREN];
            let child = |nth: usize| (children[nth], first + nth);
            let (least, place) = lesser(lesser(child(0), child(1)), lesser(child(2), child(3)));
            if entry <= least {
                break;
            }
            (entries[at], at) = (least, place);
        }
        entries[at] = entry;
    }

    pub fn clear(&mut self) {
        self.entries[..self.len].fill(EMPTY);
        (self.len, self.is_top_spent) = (0, false);
    }
}

#[cfg(test)]
mod tests {
    use std::{cmp::Reverse, collections::BinaryHeap};

    use super::*;

    #[test]
    fn the_queue_gives_the_cheapest_and_then_the_latest() {
        let mut queue = Queue::default();
        (0..).zip([2.0, 0.5, 2.0, 10.0]).for_each(|(index, priority)| queue.push(priority, index));
        assert!(std::iter::from_fn(|| queue.pop()).eq([(0.5, 1), (2.0, 2), (2.0, 0), (10.0, 3)]));
    }

    #[test]
    fn any_mix_of_pushes_and_pops_agrees_with_the_standard_heap() {
        let (mut random, mut queue) = (fastrand::Rng::with_seed(1), Queue::default());
        for pushes_in_ten in [7, 3, 5, 9, 5] {
            let mut model = BinaryHeap::new();
            queue.clear();
            for index in 0..3000 {
                if random.u8(..10) < pushes_in_ten {
                    let priority = random.u8(..);
                    queue.push(priority.into(), index);
                    model.push((Reverse(priority), index));
                } else {
                    let least = model.pop().map(|(priority, index)| (priority.0.into(), index));
                    assert_eq!(queue.pop(), least);
                }
            }
        }
    }
}
