//! Changes that wait for the next update. A later change of one thing replaces an earlier one, so
//! their number is bounded by the size of the world, however long an update takes.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use navgrid::{Bounds, Claim, Geometry, Link, Zone};

use crate::grid::Strokes;

/// Who wants some of the world scanned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Claimant {
    FixedArea,
    Anchors,
    /// One of the extents of a game's own geometry.
    Extent(usize),
    #[cfg(feature = "rapier")]
    Collider(Entity),
    Request(Entity),
    Agent(Entity),
}

impl Claimant {
    pub fn entity(self) -> Option<Entity> {
        match self {
            #[cfg(feature = "rapier")]
            Self::Collider(entity) => Some(entity),
            Self::Request(entity) | Self::Agent(entity) => Some(entity),
            Self::FixedArea | Self::Anchors | Self::Extent(_) => None,
        }
    }
}

/// `None` removes.
#[derive(Clone, Default)]
pub struct Changes {
    #[cfg(feature = "rapier")]
    pub solids: HashMap<Entity, Option<navgrid_parry::Solid>>,
    pub geometry: Option<Arc<dyn Geometry>>,
    pub claims: HashMap<Claimant, Option<Claim>>,
    pub zones: HashMap<Entity, Option<Zone>>,
    pub links: HashMap<Entity, Option<Link>>,
    pub touched: Vec<Bounds>,
    pub strokes: Vec<Strokes>,
}

impl Changes {
    /// Past this many, boxes to rescan are merged.
    const MOST_BOXES: usize = 1 << 14;

    pub fn is_empty(&self) -> bool {
        #[cfg(feature = "rapier")]
        if !self.solids.is_empty() {
            return false;
        }
        self.geometry.is_none()
            && self.claims.len()
                + self.zones.len()
                + self.links.len()
                + self.touched.len()
                + self.strokes.len()
                == 0
    }

    pub fn absorb(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        #[cfg(feature = "rapier")]
        self.solids.extend(later.solids);
        self.geometry = later.geometry.or(self.geometry.take());
        self.claims.extend(later.claims);
        self.zones.extend(later.zones);
        self.links.extend(later.links);
        self.strokes.extend(later.strokes);
        self.touched.extend(later.touched);
        if self.touched.len() > Self::MOST_BOXES {
            self.touched = self.touched.drain(..).reduce(Bounds::union).into_iter().collect();
        }
    }
}

/// What this frame's systems have found.
#[derive(Resource, Default)]
pub struct Inbox {
    pub changes: Changes,
    /// While colliders are taken in over several frames: the last frame whose changes are all in.
    pub complete_until: Option<u64>,
    /// Whether the level has ground that is scanned only where it is needed.
    pub has_vast_ground: bool,
}
