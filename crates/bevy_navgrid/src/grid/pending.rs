//! Changes that wait for the next update. A later change of one thing replaces an earlier one, so
//! their number is bounded by the size of the world, however long an update takes.

use std::{any::Any, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use navgrid::{Bounds, Claim, Gate, Geometry, Link, SavedGrid, Zone};

/// Who wants some of the world scanned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Claimant {
    FixedArea,
    /// The box round all anchors.
    Anchors,
    Anchor(Entity),
    /// One of the extents of a game's own geometry.
    Extent(usize),
    Collider(Entity),
    Request(Entity),
    Agent(Entity),
}

impl Claimant {
    pub fn entity(self) -> Option<Entity> {
        match self {
            Self::Anchor(entity) | Self::Collider(entity) => Some(entity),
            Self::Request(entity) | Self::Agent(entity) => Some(entity),
            Self::FixedArea | Self::Anchors | Self::Extent(_) => None,
        }
    }
}

/// A collider in the form that its backend scans.
pub type ColliderShape = Arc<dyn Any + Send + Sync>;

/// `None` removes.
#[derive(Clone, Default)]
pub struct Changes {
    pub solids: HashMap<Entity, Option<ColliderShape>>,
    pub geometry: Option<Arc<dyn Geometry>>,
    pub saved: Option<SavedGrid>,
    pub claims: HashMap<Claimant, Option<Claim>>,
    pub zones: HashMap<Entity, Option<Zone>>,
    pub links: HashMap<Entity, Option<Link>>,
    pub gates: HashMap<Entity, Option<Gate>>,
    /// Whether filters have come or gone, which even an empty edit takes care of.
    pub has_new_filters: bool,
    pub touched: Vec<Bounds>,
}

impl Changes {
    /// Past this many, boxes to rescan are merged.
    const MOST_BOXES: usize = 1 << 14;

    pub fn is_empty(&self) -> bool {
        self.geometry.is_none()
            && self.saved.is_none()
            && !self.has_new_filters
            && self.solids.len()
                + self.claims.len()
                + self.zones.len()
                + self.links.len()
                + self.gates.len()
                + self.touched.len()
                == 0
    }

    pub fn absorb(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        self.solids.extend(later.solids);
        self.geometry = later.geometry.or(self.geometry.take());
        self.saved = later.saved.or(self.saved.take());
        self.claims.extend(later.claims);
        self.zones.extend(later.zones);
        self.links.extend(later.links);
        self.gates.extend(later.gates);
        self.has_new_filters |= later.has_new_filters;

        self.touched.extend(later.touched);
        if self.touched.len() > Self::MOST_BOXES {
            self.touched = self.touched.drain(..).reduce(Bounds::union).into_iter().collect();
        }
    }
}

/// What this frame's systems have found.
#[derive(Clone, Default)]
pub struct PendingChanges {
    pub changes: Changes,
    /// While colliders are taken in over several frames: the last frame whose changes are all in.
    pub complete_until: Option<u64>,
    /// Whether the level has ground that is scanned only where it is needed.
    pub has_vast_ground: bool,
    /// Whether a request was made in this frame, which must see every edit before it.
    pub is_urgent: bool,
}
