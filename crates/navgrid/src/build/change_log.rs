use std::{collections::VecDeque, ops::Range};

use glam::{Vec2, Vec3Swizzles};

use crate::lattice::{
    bounds::Bounds,
    silhouette::{Footprint, Footprints, Silhouette},
};

/// The latest boxes in which a grid changed, for whoever looks only now and then.
#[derive(Clone, Debug, Default)]
pub struct ChangeLog {
    boxes: VecDeque<(u64, Bounds)>,
    /// Changes up to this revision may be missing.
    forgotten: u64,
    /// The same changes, where one box stands for a stretch of a moving obstacle's way. A reader
    /// then has as much to read after a second as after a frame.
    trails: VecDeque<Trail>,
    forgotten_trails: u64,
    latest: u64,
    /// No revision after this one was skipped.
    unbroken_since: u64,
    /// The trails after a recent revision, which every walker asks about.
    silhouette: Silhouette,
    pictured_since: u64,
}

#[derive(Clone, Copy, Debug)]
struct Trail {
    footprint: Footprint,
    revision: u64,
    bounds: Bounds,
}

impl ChangeLog {
    const CAPACITY: usize = 4096;

    /// Adds the boxes that changed with `revision`, such as those of an [`Update`](crate::Update).
    /// Walkers take a revision that it was not told of for a change everywhere.
    pub fn record(&mut self, revision: u64, changed: &[Bounds]) {
        self.record_span(revision.saturating_sub(1)..revision, changed);
    }

    /// The same for all the boxes that changed from one revision to a later one.
    pub fn record_span(&mut self, revisions: Range<u64>, changed: &[Bounds]) {
        let revision = revisions.end;
        let changed = if changed.len() > Self::CAPACITY { &[Bounds::EVERYWHERE] } else { changed };
        self.boxes.extend(changed.iter().map(|bounds| (revision, *bounds)));
        if revisions.start != self.latest {
            self.unbroken_since = revisions.start;
        }
        self.latest = revision;
        let excess = self.boxes.len().saturating_sub(Self::CAPACITY);
        self.forgotten = self.boxes.drain(..excess).next_back().map_or(self.forgotten, |old| old.0);
        changed.iter().for_each(|bounds| self.add_trail(revision, *bounds));
        let excess = self.trails.len().saturating_sub(Self::CAPACITY);
        self.forgotten_trails = self
            .trails
            .drain(..excess)
            .next_back()
            .map_or(self.forgotten_trails, |old| old.revision);
        self.picture_recent_trails();
    }

    fn picture_recent_trails(&mut self) {
        /// Those of earlier revisions than the latest. With more, the picture would rule little out.
        const MOST_EARLIER: usize = 256;
        let earlier = self.trails.iter().rev().skip_while(|trail| trail.revision == self.latest);
        self.pictured_since = { earlier }.nth(MOST_EARLIER).map_or(0, |trail| trail.revision);
        let recent = self.trails_since(self.pictured_since);
        self.silhouette = Silhouette::of(recent.map(|trail| trail.bounds));
    }

    fn add_trail(&mut self, revision: u64, bounds: Bounds) {
        /// The latest trails that are tried, and the share by which one may outgrow a change.
        const TRIED: usize = 256;
        const SLACK: f32 = 0.5;
        let most = bounds.size() * (1.0 + SLACK);
        let goes_on = |trail: &Trail| trail.bounds.union(bounds).size().cmple(most).all();
        let back = self.trails.iter().rev().take(TRIED).position(goes_on);
        let old = back.and_then(|back| self.trails.remove(self.trails.len() - 1 - back));
        let bounds = old.map_or(bounds, |trail| trail.bounds.union(bounds));
        self.trails.push_back(Trail { footprint: Footprint::of(&bounds), revision, bounds });
    }

    #[inline]
    fn trails_since(&self, revision: u64) -> impl Iterator<Item = &Trail> + Clone {
        self.trails.iter().rev().take_while(move |trail| trail.revision > revision)
    }

    /// Like [`since`](Self::since), in fewer and looser boxes.
    pub(crate) fn roughly_since(&self, revision: u64) -> impl Iterator<Item = &Bounds> {
        let unknown = (revision < self.forgotten_trails).then_some(&Bounds::EVERYWHERE);
        unknown.into_iter().chain(self.trails_since(revision).map(|trail| &trail.bounds))
    }

    /// Whether it has been told of each revision after the first of these, up to the last.
    #[inline]
    fn has_all(&self, revisions: &Range<u64>) -> bool {
        (self.unbroken_since..revisions.end).contains(&revisions.start)
            && revisions.end == self.latest
    }

    /// Whether it is known that nothing in `bounds` changed from one revision to a later one.
    #[inline]
    pub(crate) fn is_quiet(&self, revisions: Range<u64>, bounds: &Bounds) -> bool {
        // A trail is looser than its boxes, and those of one revision are few enough to look through.
        let (since, is_latest) = (revisions.start, revisions.start + 1 == revisions.end);
        let is_hit = |trail: &Trail| {
            trail.bounds.intersects(*bounds)
                && (!is_latest || self.since(since).any(|changed| changed.intersects(*bounds)))
        };
        self.trails_over(revisions, bounds).is_some_and(|mut trails| !trails.any(is_hit))
    }

    /// What may have changed near a line through these points, on any storey, grown by `margin`.
    #[inline]
    pub(crate) fn along(
        &self,
        revisions: Range<u64>,
        points: impl Iterator<Item = Vec2>,
        margin: f32,
    ) -> Footprints {
        let around = Bounds::of_points(points.map(|point| point.extend(0.0).xzy()));
        let around = around.map_or(Bounds::EVERYWHERE, |bounds| bounds.grown(margin));
        let mut changed = Footprints::default();
        match self.trails_over(revisions, &around) {
            Some(trails) => trails.for_each(|trail| changed.add(trail.footprint.grown(margin))),
            None => changed.add(Footprint::of(&Bounds::EVERYWHERE)),
        }
        changed
    }

    /// The trails that meet `bounds` as seen from above. `None` if any may be missing.
    #[inline]
    fn trails_over(
        &self,
        revisions: Range<u64>,
        bounds: &Bounds,
    ) -> Option<impl Iterator<Item = &Trail>> {
        (self.has_all(&revisions) && revisions.start >= self.forgotten_trails).then(|| {
            let is_ruled_out =
                revisions.start >= self.pictured_since && !self.silhouette.may_meet(bounds);
            let footprint = Footprint::of(bounds);
            self.trails_since(if is_ruled_out { revisions.end } else { revisions.start })
                .filter(move |trail| trail.footprint.meets(footprint))
        })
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
    fn no_change_is_missed_however_long_ago_it_was() {
        let (mut random, mut log, mut quiet) =
            (fastrand::Rng::with_seed(1), ChangeLog::default(), 0);
        for revision in 1..200 {
            let count = [0, 1, 5, 90][random.usize(..4)];
            log.record(revision, &Vec::from_iter((0..count).map(|_| spot(random.f32() * 900.0))));
            for since in revision.saturating_sub(9)..revision {
                let place = spot(random.f32() * 900.0);
                if log.is_quiet(since..revision, &place) {
                    assert!(log.since(since).all(|changed| !changed.intersects(place)));
                    quiet += 1;
                }
            }
        }
        assert!(quiet > 500, "{quiet}");
    }

    #[test]
    fn the_last_of_more_boxes_than_it_keeps_is_not_missed() {
        let (mut log, mut changed) = (ChangeLog::default(), vec![spot(0.0); 5000]);
        changed.push(spot(500.0));
        log.record(1, &changed);
        assert!(!log.is_quiet(0..1, &spot(500.0)));
    }

    #[test]
    fn a_log_that_has_skipped_a_revision_knows_that_it_lacks_it() {
        let mut log = ChangeLog::default();
        [7, 8, 10, 11].into_iter().for_each(|revision| log.record(revision, &[spot(0.0)]));
        let is_quiet = |revisions| log.is_quiet(revisions, &spot(20.0));
        assert_eq!([8..11, 9..11, 9..12].map(is_quiet), [false, true, false]);
        log.record_span(11..15, &[spot(0.0)]);
        assert!(log.is_quiet(9..15, &spot(20.0)) && !log.is_quiet(13..15, &spot(0.0)));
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
