//! Physics engines: the contract with them, what they share, and a folder for each.
#![cfg_attr(
    not(any(feature = "rapier", feature = "avian")),
    allow(dead_code, reason = "no backend is built")
)]

#[cfg(feature = "avian")]
pub mod avian;
#[cfg(any(feature = "rapier", feature = "avian"))]
pub mod colliders;
pub mod contract;
pub mod presence;
#[cfg(feature = "rapier")]
pub mod rapier;

use bevy::prelude::World;
use navgrid::Bounds;

use self::contract::Backend;
use crate::space::Space;

/// The backends that the crate's features bring. The first is the default.
pub const BACKENDS: &[&dyn Backend] = &[
    #[cfg(feature = "rapier")]
    &rapier::Rapier,
    #[cfg(feature = "avian")]
    &avian::Avian,
];

/// The box of each obstacle's collider, and whether it blocks the grid now.
#[cfg_attr(not(feature = "debug"), allow(dead_code, reason = "only the debug view asks"))]
pub fn obstacle_boxes(world: &World, space: Space) -> Vec<(Bounds, bool)> {
    cfg_select! {
        any(feature = "rapier", feature = "avian") => {
            let tracker = world.get_resource::<colliders::tracker::ColliderTracker>();
            tracker.into_iter().flat_map(|tracker| tracker.obstacle_boxes(space)).collect()
        }
        _ => {
            _ = (world, space);
            Vec::new()
        }
    }
}

/// What the backend knew of the colliders at one moment.
pub struct KnownColliders {
    #[cfg(any(feature = "rapier", feature = "avian"))]
    tracker: Option<colliders::tracker::ColliderTracker>,
}

#[cfg_attr(
    not(any(feature = "rapier", feature = "avian")),
    allow(unused_variables, reason = "no backend is built")
)]
impl KnownColliders {
    pub fn take(world: &World) -> Self {
        Self {
            #[cfg(any(feature = "rapier", feature = "avian"))]
            tracker: world.get_resource().cloned(),
        }
    }

    pub fn put_back(&self, world: &mut World) {
        #[cfg(any(feature = "rapier", feature = "avian"))]
        if let Some(tracker) = &self.tracker {
            world.resource_mut::<colliders::tracker::ColliderTracker>().go_back_to(tracker);
        }
    }
}
