//! Change detection that comes through a restore.
//!
//! To put a component back marks it as changed. Most systems then find nothing new in it. For those
//! here a change means something by itself, as when the same request is made again.

use bevy::{
    ecs::{
        change_detection::{CheckChangeTicks, Tick},
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};

/// It is there while a snapshot is put back. What changes then has not happened, and is no event.
#[derive(Resource)]
pub struct Restoring;

/// A system to which a change is an order.
#[derive(Clone, Copy)]
pub enum Reader {
    Goals,
    Think,
    Paths,
    Fields,
    Spots,
}

const READERS: usize = 5;

/// For how many readers a change is news. Whatever is news to one is news to those that ran before it.
pub type Freshness = u8;

/// Where each reader has read up to.
#[derive(Resource, Clone, Default)]
pub struct Bookmarks([Tick; READERS]);

impl Bookmarks {
    /// The tick of the changes that are news to this many readers, after a restore that began at `base`.
    pub fn tick_of(base: Tick, freshness: Freshness) -> Tick {
        Tick::new(base.get().wrapping_add(u32::from(freshness)))
    }

    /// The freshness of a change that no reader has seen.
    pub const UNSEEN: Freshness = READERS as Freshness;

    pub fn freshness(&self, changed: Tick, now: Tick) -> Freshness {
        self.0.iter().filter(|mark| changed.is_newer_than(**mark, now)).count() as Freshness
    }

    /// The same marks in the same order, among the ticks from `base`. `then` is when they were these.
    pub fn moved_to(&self, base: Tick, then: Tick) -> Self {
        Self(self.0.map(|mark| Self::tick_of(base, self.freshness(mark, then))))
    }
}

/// Keeps the marks of readers that do not run from wrapping round.
pub fn clamp_bookmarks(check: On<CheckChangeTicks>, mut marks: ResMut<Bookmarks>) {
    marks.0.iter_mut().for_each(|mark| _ = mark.check_tick(*check));
}

#[derive(SystemParam)]
pub struct News<'w> {
    marks: ResMut<'w, Bookmarks>,
    ticks: SystemChangeTick,
}

impl News<'_> {
    /// What has changed since the reader last ran.
    pub fn peek(&self, reader: Reader) -> Unread {
        Unread { mark: self.marks.0[reader as usize], now: self.ticks.this_run() }
    }

    /// The same, which counts as read from now.
    pub fn read(&mut self, reader: Reader) -> Unread {
        let unread = self.peek(reader);
        self.marks.0[reader as usize] = unread.now;
        unread
    }
}

#[derive(Clone, Copy)]
pub struct Unread {
    mark: Tick,
    now: Tick,
}

impl Unread {
    #[inline]
    pub fn has(self, component: &impl DetectChanges) -> bool {
        component.last_changed().is_newer_than(self.mark, self.now)
    }
}
