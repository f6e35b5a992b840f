//! One agent's way onto or off a deck.

use std::sync::Arc;

use bevy::{ecs::entity::EntityIndexMap, platform::collections::HashMap, prelude::*};

use super::{
    docks::{DockId, Docks},
    gangway::{Gangway, Lane, Side},
};
use crate::space::Space;

/// A step from one space to another.
#[derive(Clone, Debug)]
pub struct Hop {
    pub dock: DockId,
    pub from: Side,
    pub gangway: Arc<Gangway>,
}

impl Hop {
    pub fn space(&self) -> Space {
        self.dock.space(self.from)
    }

    pub fn beyond(&self) -> Space {
        self.dock.space(self.from.other())
    }

    pub fn boards_platform(&self) -> bool {
        self.dock.stop.is_some() && self.from == Side::Shore
    }

    /// Takes the gangway that has taken the place of its own. False if none has.
    pub fn renew(&mut self, docks: &Docks) -> bool {
        let (old, all) =
            (&self.gangway, docks.all.get(&self.dock).map_or(&[][..], |dock| &dock.gangways));
        if all.iter().any(|gangway| Arc::ptr_eq(gangway, old)) {
            return true;
        }
        let point = old.middle().ends[0];
        let miss =
            |gangway: &&Arc<Gangway>| gangway.nearest(Side::Deck, point).ends[0].distance(point);
        let fitting =
            all.iter().filter(|gangway| gangway.profiles == old.profiles && miss(gangway) < 2.0);
        fitting
            .min_by(|a, b| miss(a).total_cmp(&miss(b)))
            .cloned()
            .map(|gangway| self.gangway = gangway)
            .is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// It comes near, and waits.
    Queue,
    /// It goes to the start of the lane that it has been given.
    Lane(Lane),
    Stride(Lane, Stretch),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stretch {
    ToSill,
    /// The deck has left, or others have not made room.
    Back,
    /// It is in the space beyond.
    Beyond,
}

/// An agent's body in this frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    pub step: f32,
    pub speed: f32,
    pub is_solid: bool,
}

#[derive(Clone, Debug)]
pub struct Trip {
    pub hop: Hop,
    /// Where it leaves the platform that it boards, if its path has said so.
    pub onward: Option<Hop>,
    pub phase: Phase,
    pub body: Body,
    /// When it began to wait ashore.
    pub since: f64,
    /// Whether it has come near enough to have a turn.
    pub is_near: bool,
    /// Where it waits ashore.
    pub spot: Option<Vec3>,
    /// Where it is to stand on the platform. To have one is to be let aboard.
    pub berth: Option<Vec3>,
    /// Seconds for which it has got nowhere in a stride, or on the way to its berth.
    pub waited: f32,
    /// Its goal, if that is in the space beyond.
    pub toward: Option<Vec3>,
    /// The ends on deck of the lanes that it has lately failed at. It tries others, and others go first.
    pub missed: Vec<Vec3>,
    /// Whether it is its turn, but for a free lane.
    pub may_go: bool,
    /// Whether the game has been told of what holds it up.
    pub has_reported: bool,
}

impl Trip {
    pub fn new(hop: Hop, onward: Option<Hop>, body: Body, since: f64) -> Self {
        Self {
            hop,
            onward,
            phase: Phase::Queue,
            body,
            since,
            is_near: false,
            spot: None,
            berth: None,
            waited: 0.0,
            toward: None,
            missed: Vec::new(),
            may_go: false,
            has_reported: false,
        }
    }

    pub fn miss(&mut self, lane: &Lane) {
        const REMEMBERED: usize = 4;
        self.missed.push(lane.ends[0]);
        self.missed.drain(..self.missed.len().saturating_sub(REMEMBERED));
        self.waited = 0.0;
    }

    pub fn is_striding(&self) -> bool {
        matches!(self.phase, Phase::Stride(..))
    }

    pub fn is_beyond(&self) -> bool {
        matches!(self.phase, Phase::Stride(_, Stretch::Beyond))
    }

    /// The space that the agent is in.
    pub fn space(&self) -> Space {
        if self.is_beyond() { self.hop.beyond() } else { self.hop.space() }
    }

    pub fn distance_to_gangway(&self) -> f32 {
        self.hop
            .from
            .of(self.hop.gangway.nearest(self.hop.from, self.body.feet).ends)
            .distance(self.body.feet)
    }
}

#[derive(Resource, Clone, Default)]
pub struct Trips {
    pub of: EntityIndexMap<Trip>,
    /// Those who have been sent out of a doorway, and for whom.
    pub aside: EntityIndexMap<Entity>,
    /// How many agents each space has.
    pub aboard: HashMap<Space, u32>,
}
