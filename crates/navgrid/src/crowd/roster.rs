//! The members of a crowd. They are kept from frame to frame, since most join as they did before.

use std::{
    ops::Deref,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::Vec2;

use super::{lane::MOST_CORNERS, member::Member};

/// Names one copy of a member into one roster. Whoever has not changed since need not be copied again.
///
/// No two copies have the same, so it is safe to clone a walker, or to show it another crowd.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Receipt(u64);

impl Receipt {
    pub const NONE: Self = Self(0);
}

/// The receipts that a roster may still give.
#[derive(Debug, Default)]
struct Book(std::ops::Range<u64>);

impl Book {
    #[inline]
    fn next(&mut self) -> Receipt {
        const SIZE: u64 = 1 << 16;
        static ISSUED: AtomicU64 = AtomicU64::new(1);
        if self.0.is_empty() {
            let first = ISSUED.fetch_add(SIZE, Ordering::Relaxed);
            self.0 = first..first + SIZE;
        }
        self.0.start += 1;
        Receipt(self.0.start - 1)
    }
}

impl Clone for Book {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What sorting needs of a member, so that it need not fetch the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disc {
    pub center: Vec2,
    pub radius: f32,
    pub top_speed: f32,
    /// Whether it moves, or is anywhere else than in the last frame.
    pub stirs: bool,
}

/// As a slice, it is those who have joined since it was cleared.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    /// From `count` on, these are of an earlier frame.
    members: Vec<Member>,
    discs: Vec<Disc>,
    receipts: Vec<Receipt>,
    /// Room for each member's lane, up to the last who has shown one.
    corners: Vec<Vec2>,
    count: usize,
    is_changed: bool,
    book: Book,
}

impl Deref for Roster {
    type Target = [Member];

    #[inline]
    fn deref(&self) -> &[Member] {
        &self.members[..self.count]
    }
}

impl Roster {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn add(&mut self, member: &Member) -> Receipt {
        let disc = Disc {
            center: member.position(),
            radius: member.radius,
            top_speed: member.top_speed,
            stirs: member.top_speed > 0.0 || member.has_moved,
        };
        let (at, receipt) = (self.count, self.book.next());
        if at < self.members.len() {
            self.is_changed |= self.discs[at] != disc;
            self.members[at] = *member;
            (self.discs[at], self.receipts[at]) = (disc, receipt);
        } else {
            self.is_changed = true;
            self.members.push(*member);
            self.discs.push(disc);
            self.receipts.push(receipt);
        }
        self.count += 1;
        receipt
    }

    /// Whether the next to join would take the place of the copy that has this receipt.
    #[inline]
    pub fn is_next(&self, receipt: Receipt) -> bool {
        self.receipts.get(self.count) == Some(&receipt)
    }

    /// Has that copy join as it is.
    #[inline]
    pub fn keep_next(&mut self) {
        self.count += 1;
    }

    /// The same, but for what changes in a cruise.
    #[inline]
    pub fn move_next(&mut self, member: &Member) {
        let kept = &mut self.members[self.count];
        (kept.feet, kept.reach) = (member.feet, member.reach);
        (kept.velocity, kept.push) = (member.velocity, member.push);
        (kept.heading, kept.course) = (member.heading, member.course);
        (kept.queueing, kept.keep_right) = (member.queueing, member.keep_right);
        (kept.rank, kept.is_making_room) = (member.rank, member.is_making_room);
        self.discs[self.count].center = member.position();
        (self.count, self.is_changed) = (self.count + 1, true);
    }

    /// Notes the corners of the next to be added, and returns where they are.
    pub fn set_next_lane(&mut self, corners: impl Iterator<Item = Vec2>) -> [u32; 2] {
        let first = self.count * MOST_CORNERS;
        self.corners.resize(self.corners.len().max(first + MOST_CORNERS), Vec2::ZERO);
        let room = self.corners[first..first + MOST_CORNERS].iter_mut();
        let count = room.zip(corners).fold(0, |count, (own, corner)| {
            *own = corner;
            count + 1
        });
        [first as u32, first as u32 + count]
    }

    pub fn lane_of(&self, member: &Member) -> &[Vec2] {
        &self.corners[member.corners[0] as usize..member.corners[1] as usize]
    }

    pub fn discs(&self) -> &[Disc] {
        &self.discs[..self.count]
    }

    /// Forgets those who have not joined again. Says whether any disc differs from the last time.
    pub fn close(&mut self) -> bool {
        let has_shrunk = self.count < self.members.len();
        self.members.truncate(self.count);
        self.discs.truncate(self.count);
        self.receipts.truncate(self.count);
        std::mem::take(&mut self.is_changed) || has_shrunk
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn member_at(x: f32) -> Member {
        Member { feet: Vec3::X * x, ..Member::default() }
    }

    #[test]
    fn a_receipt_holds_for_one_copy_in_one_place_of_one_roster() {
        let mut used = Roster::default();
        used.add(&member_at(0.0));
        used.clear();
        let mut rosters = [Roster::default(), Roster::default(), used.clone(), used];
        let receipts = rosters.each_mut().map(|roster| roster.add(&member_at(1.0)));
        for (roster, own) in rosters.iter_mut().zip(receipts) {
            assert!(!roster.is_next(own));
            roster.clear();
            assert_eq!(receipts.iter().filter(|receipt| roster.is_next(**receipt)).count(), 1);
            roster.add(&member_at(2.0));
            roster.clear();
            assert!(!roster.is_next(own) && !roster.is_next(Receipt::NONE));
        }
    }

    #[test]
    fn it_needs_sorting_again_just_when_someone_has_come_gone_or_moved() {
        let mut roster = Roster::default();
        let frames: [&[f32]; 6] = [&[0.0], &[0.0], &[0.0, 1.0], &[0.0, 2.0], &[0.0], &[0.0]];
        let changes = frames.map(|places| {
            roster.clear();
            places.iter().for_each(|x| _ = roster.add(&member_at(*x)));
            roster.close()
        });
        assert_eq!(changes, [true, false, true, true, true, false]);
    }
}
