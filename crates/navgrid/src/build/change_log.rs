use std::collections::VecDeque;

use crate::lattice::bounds::Bounds;

/// The latest boxes in which a grid changed, for whoever looks only now and then.
#[derive(Clone, Debug, Default)]
pub struct ChangeLog {
    boxes: VecDeque<(u64, Bounds)>,
    /// Changes up to this revision may be missing.
    forgotten: u64,
}

impl ChangeLog {
    const CAPACITY: usize = 4096;

    /// Adds the boxes that changed with `revision`, such as those of an [`Update`](crate::Update).
    pub fn record(&mut self, revision: u64, changed: &[Bounds]) {
        self.boxes
            .extend(changed.iter().take(Self::CAPACITY + 1).map(|bounds| (revision, *bounds)));
        let excess = self.boxes.len().saturating_sub(Self::CAPACITY);
        self.forgotten = self.boxes.drain(..excess).next_back().map_or(self.forgotten, |old| old.0);
    }

    /// Boxes that hold all changes after `revision`, latest first.
    pub fn since(&self, revision: u64) -> impl Iterator<Item = Bounds> {
        let known = self.boxes.iter().rev().take_while(move |entry| entry.0 > revision);
        let unknown = (revision < self.forgotten).then_some(Bounds::EVERYWHERE);
        unknown.into_iter().chain(known.map(|entry| entry.1))
    }
}
