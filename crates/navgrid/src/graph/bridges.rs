//! The small directed graph of regions and the links between them.

use rpds::RedBlackTreeMapSync;

/// How many hops lead from one region to another.
#[derive(Clone, Default)]
pub struct Bridges(RedBlackTreeMapSync<(u64, u64), u32>);

impl Bridges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&mut self, from: u64, to: u64, change: i32) {
        if from == to {
            return;
        }
        match self.0.get(&(from, to)).unwrap_or(&0).saturating_add_signed(change) {
            0 => drop(self.0.remove_mut(&(from, to))),
            count => self.0.insert_mut((from, to), count),
        }
    }

    /// The first region, from the label `least` up, to which a hop leads from `from`.
    pub fn next(&self, from: u64, least: u64) -> Option<u64> {
        self.0.range((from, least)..=(from, u64::MAX)).next().map(|((_, to), _)| *to)
    }
}
