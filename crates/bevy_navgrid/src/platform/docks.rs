//! The places at which spaces are joined: a platform's stops, and wherever two spaces touch.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use navgrid::Bounds;

use super::{
    deck::{Decks, shared_views},
    gangway::{Gangway, Side},
};
use crate::{
    clock::Delta,
    grid::access::{GridRef, Grids},
    space::{Space, frames::Frames},
};

/// Seconds between two notes of where the spaces are, and between two looks at those that touch.
const WAKE_PERIOD: f64 = 0.1;
const TOUCH_PERIOD: f64 = 0.25;
/// Spaces that pass one another at more metres a second are not joined.
const TOUCH_SPEED: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DockId {
    pub deck: Space,
    pub shore: Space,
    /// `None` where they merely touch.
    pub stop: Option<usize>,
}

impl DockId {
    pub fn space(self, side: Side) -> Space {
        side.of([self.deck, self.shore])
    }
}

#[derive(Clone, Default)]
pub struct Dock {
    pub gangways: Vec<Arc<Gangway>>,
    /// Whether the deck is there now.
    pub is_open: bool,
    /// For a touch: the pose and the revisions that its gangways were found for.
    basis: Option<(Isometry3d, [u64; 2])>,
}

#[derive(Clone, Default)]
struct Wake {
    seconds: f64,
    poses: HashMap<Space, Isometry3d>,
}

#[derive(Resource, Clone, Default)]
pub struct Docks {
    pub all: BTreeMap<DockId, Dock>,
    pub decks: Decks,
    /// The older is first.
    wakes: [Wake; 2],
    pub now: f64,
    /// When the touches in each realm were last looked for.
    looked: HashMap<Space, f64>,
}

pub fn note_wakes(mut docks: ResMut<Docks>, frames: Res<Frames>, delta: Delta) {
    let Docks { wakes, now, .. } = &mut *docks;
    *now += delta.get().as_secs_f64();
    if *now - wakes[1].seconds >= WAKE_PERIOD {
        wakes.swap(0, 1);
        wakes[1].seconds = *now;
        wakes[1].poses.clear();
        wakes[1].poses.extend(frames.iter().map(|(space, frame)| (space, frame.pose)));
    }
}

pub fn placed(bounds: Bounds, pose: Isometry3d) -> Bounds {
    let half = Mat3::from_quat(pose.rotation).abs() * (bounds.size() / 2.0);
    Bounds::around(pose * bounds.center(), half)
}

impl Docks {
    pub fn forget(&mut self, space: Space) {
        self.all.retain(|id, _| id.deck != space && id.shore != space);
        self.decks.forget(space);
        self.looked.remove(&space);
    }

    /// How a deck's origin has lately moved over a shore.
    pub fn velocity(&self, deck: Space, shore: Space, frames: &Frames) -> Vec3 {
        let then = |space| {
            self.wakes
                .iter()
                .find_map(|wake| wake.poses.get(&space).copied())
                .unwrap_or(frames.pose(space))
        };
        let moved = Vec3::from(
            frames.between(deck, shore).translation
                - then(shore).inverse_mul(then(deck)).translation,
        );
        moved / (self.now - self.wakes[0].seconds).max(WAKE_PERIOD) as f32
    }

    pub fn survey(&mut self, deck: GridRef, shore: GridRef, pose: Isometry3d) -> Vec<Arc<Gangway>> {
        let found = shared_views(deck.grid, shore.grid).flat_map(|views| {
            Gangway::find(
                &self.decks.get(deck.space, &views[0]),
                shore.grid.snapshot(),
                views,
                pose,
            )
        });
        found.map(Arc::new).collect()
    }

    /// Brings the touches of a realm up to date. Only an agent that needs one has this done.
    pub fn look_for_touches(
        &mut self,
        realm: Space,
        is_platform: impl Fn(Space) -> bool,
        frames: &Frames,
        grids: &Grids,
    ) {
        if self.looked.get(&realm).is_some_and(|last| self.now - last < TOUCH_PERIOD) {
            return;
        }
        self.looked.insert(realm, self.now);
        let within = frames
            .iter()
            .filter(|(space, frame)| frame.realm == realm && *space != realm)
            .map(|(space, _)| space);
        let mut spaces: Vec<GridRef> = within
            .chain([realm])
            .filter_map(|space| grids.get(space))
            .filter(|of| of.grid.is_ready())
            .collect();
        // The smaller of a pair is the deck, whose edge is walked.
        spaces.sort_by_key(|of| (of.space == realm, of.grid.default_view().walkable_cells()));
        let is_touch = |id: &DockId| id.stop.is_none() && frames.realm(id.deck) == realm;
        let mut old: BTreeMap<_, _> = self.all.extract_if(.., |id, _| is_touch(id)).collect();
        let docks_at = |deck: Space, shore| {
            is_platform(deck) && frames.get(deck).is_some_and(|frame| frame.host == shore)
        };
        for (index, &deck) in spaces.iter().enumerate() {
            for &shore in &spaces[index + 1..] {
                let pose = frames.between(deck.space, shore.space);
                let is_near = deck
                    .state
                    .extent
                    .zip(shore.state.extent)
                    .is_none_or(|(own, other)| placed(own, pose).grown(1.0).intersects(other));
                if !is_near
                    || docks_at(deck.space, shore.space)
                    || docks_at(shore.space, deck.space)
                    || self.velocity(deck.space, shore.space, frames).length() > TOUCH_SPEED
                {
                    continue;
                }
                let (id, basis) = (
                    DockId { deck: deck.space, shore: shore.space, stop: None },
                    Some((pose, [deck, shore].map(|of| of.grid.revision()))),
                );
                let known = old.remove(&id).filter(|dock| dock.basis == basis);
                let dock = known.unwrap_or_else(|| Dock {
                    gangways: self.survey(deck, shore, pose),
                    is_open: true,
                    basis,
                });
                self.all.insert(id, dock);
            }
        }
    }
}
