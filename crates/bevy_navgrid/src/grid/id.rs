//! From the grid's ids back to entities.

use bevy::prelude::*;
use navgrid::{BodyId, ColliderId, GateId, LinkId, Lockable};

/// The grid's ids for colliders, links, gates and bodies stand for entities.
pub trait NavId: Copy {
    /// The entity that this id stands for. A link that was found stands for none, and an id from a
    /// game's own geometry may not.
    fn entity(self) -> Option<Entity>;
}

impl NavId for ColliderId {
    fn entity(self) -> Option<Entity> {
        Entity::try_from_bits(self.0)
    }
}

impl NavId for LinkId {
    fn entity(self) -> Option<Entity> {
        Entity::try_from_bits(self.0).filter(|_| !self.is_found())
    }
}

impl NavId for BodyId {
    fn entity(self) -> Option<Entity> {
        Entity::try_from_bits(self.0)
    }
}

impl NavId for GateId {
    fn entity(self) -> Option<Entity> {
        Entity::try_from_bits(self.0)
    }
}

impl NavId for Lockable {
    fn entity(self) -> Option<Entity> {
        match self {
            Self::Gate(gate) => gate.entity(),
            Self::Zone(zone) => Entity::try_from_bits(zone.0),
            Self::Link(link) => link.entity(),
            _ => None,
        }
    }
}
