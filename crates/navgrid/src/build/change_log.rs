use std::{collections::VecDeque, ops::Range};

use crate::lattice::{bounds::Bounds, silhouette::Silhouette};

/// The latest boxes in which a grid changed, for whoever looks only now and then.
#[derive(Clone, Debug, Default)]
pub struct ChangeLog {
    boxes: VecDeque<(u64, Bounds)>,
    /// Changes up to this revision may be missing.
    forgotten: u64,
    /// The same changes, where one box stands for a stretch of a moving obstacle's way. A reader
    /// then has as much to read after a second as after a frame.
    trails: VecDeque<(u64, Bounds)>,
    forgotten_trails: u64,
    /// From the revision that was recorded before the latest one, to that.
    latest: Range<u64>,
    /// No revision after this one was skipped.
    unbroken_since: u64,
    /// The boxes of the latest revision, which every walker asks about.
    silhouette: Silhouette,
}

impl ChangeLog {
    const CAPACITY: usize = 4096;

    /// Adds the boxes that changed with `revision`, such as those of an [`Update`](crate::Update).
    pub fn record(&mut self, revision: u64, changed: &[Bounds]) {
        self.boxes
            .extend(changed.iter().take(Self::CAPACITY + 1).map(|bounds| (revision, *bounds)));
        if revision != self.latest.end.wrapping_add(1) {
            self.unbroken_since = revision.saturating_sub(1);
        }
        self.latest = self.latest.end..revision;
        self.silhouette = Silhouette::of(changed);
        let excess = self.boxes.len().saturating_sub(Self::CAPACITY);
        self.forgotten = self.boxes.drain(..excess).next_back().map_or(self.forgotten, |old| old.0);
        changed
            .iter()
            .take(Self::CAPACITY + 1)
            .for_each(|bounds| self.add_trail(revision, *bounds));
        let excess = self.trails.len().saturating_sub(Self::CAPACITY);
        self.forgotten_trails =
            self.trails.drain(..excess).next_back().map_or(self.forgotten_trails, |old| old.0);
    }

    fn add_trail(&mut self, revision: u64, bounds: Bounds) {
        /// The latest trails that are tried, and the share by which one may outgrow a change.
        const TRIED: usize = 256;
        const SLACK: f32 = 0.5;
        let most = bounds.size() * (1.0 + SLACK);
        let goes_on = |(_, trail): &(u64, Bounds)| trail.union(bounds).size().cmple(most).all();
        let back = self.trails.iter().rev().take(TRIED).position(goes_on);
        let old = back.and_then(|back| self.trails.remove(self.trails.len() - 1 - back));
        self.trails.push_back((revision, old.map_or(bounds, |(_, trail)| trail.union(bounds))));
    }

    /// Like [`since`](Self::since), in fewer and looser boxes.
    pub(crate) fn roughly_since(&self, revision: u64) -> impl Iterator<Item = &Bounds> {
        let known = self.trails.iter().rev().take_while(move |entry| entry.0 > revision);
        let unknown = (revision < self.forgotten_trails).then_some(&Bounds::EVERYWHERE);
        unknown.into_iter().chain(known.map(|entry| &entry.1))
    }

    /// Whether it has been told of each revision after the first of these, up to the last.
    pub(crate) fn has_all(&self, revisions: &Range<u64>) -> bool {
        (self.unbroken_since..revisions.end).contains(&revisions.start)
            && revisions.end == self.latest.end
    }

    /// Whether it is known that nothing in `bounds` changed from one revision to a later one.
    #[inline]
    pub(crate) fn is_quiet(&self, revisions: Range<u64>, bounds: &Bounds) -> bool {
        let is_known = revisions.start < revisions.end && revisions.end == self.latest.end;
        is_known
            && (revisions == self.latest && !self.silhouette.may_meet(bounds)
                || !self.roughly_since(revisions.start).any(|changed| changed.intersects(*bounds)))
    }

    /// Boxes that hold all changes after `revision`, latest first.
    pub fn since(&self, revision: u64) -> impl Iterator<Item = Bounds> {
        let known = self.boxes.iter().rev().take_while(move |entry| entry.0 > revision);
        let unknown = (revision < self.forgotten).then_some(Bounds::EVERYWHERE);
        unknown.into_iter().chain(known.map(|entry| entry.1))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn spot(x: f32) -> Bounds {
        Bounds::around(Vec3::X * x, Vec3::ONE)
    }

    #[test]
    fn only_later_changes_are_listed_and_the_latest_first() {
        let mut log = ChangeLog::default();
        (1..=3).for_each(|revision| log.record(revision, &[spot(revision as f32)]));
        assert!(log.since(1).eq([spot(3.0), spot(2.0)]));
        assert_eq!(log.since(3).count(), 0);
    }

    #[test]
    fn a_moving_box_leaves_a_short_trail_that_covers_its_way() {
        let mut log = ChangeLog::default();
        (1..=100)
            .for_each(|revision| log.record(revision, &[spot(revision as f32 / 20.0), spot(-9.0)]));
        assert!(log.roughly_since(0).count() < 8);
        for since in [0, 37, 99] {
            let is_covered = |changed: Bounds| {
                log.roughly_since(since).any(|trail| trail.union(changed) == *trail)
            };
            assert!(log.since(since).all(is_covered));
        }
        assert!(log.is_quiet(99..100, &spot(20.0)) && !log.is_quiet(99..100, &spot(5.0)));
        assert!(!log.is_quiet(100..101, &spot(20.0)), "that revision was never recorded");
    }

    #[test]
    fn a_log_that_has_skipped_a_revision_knows_that_it_lacks_it() {
        let mut log = ChangeLog::default();
        [7, 8, 10, 11].into_iter().for_each(|revision| log.record(revision, &[spot(0.0)]));
        assert_eq!([8..11, 9..11, 9..12].map(|span| log.has_all(&span)), [false, true, false]);
    }

    #[test]
    fn whoever_missed_a_forgotten_change_is_told_that_everything_changed() {
        let mut log = ChangeLog::default();
        log.record(1, &[spot(1.0)]);
        log.record(2, &vec![spot(2.0); ChangeLog::CAPACITY]);
        assert_eq!(log.since(0).next(), Some(Bounds::EVERYWHERE));
        assert_eq!(log.since(1).next(), Some(spot(2.0)));
    }
}
