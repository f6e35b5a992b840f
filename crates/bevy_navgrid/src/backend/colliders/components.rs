//! How a game tells the scan about its colliders. Each holds for the entity and all under it.

use std::borrow::Cow;

use bevy::prelude::*;
use navgrid::{InputError, setters};

/// Makes the colliders on and under this entity block the grid wherever they go, whatever kind of
/// body they have. Only the ground under their old and new places is scanned again.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # use bevy_rapier3d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((Collider::cuboid(0.5, 0.5, 0.5), RigidBody::Dynamic, DynamicObstacle::default()));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::colliders::components"]
pub struct DynamicObstacle {
    /// Metres that some part of it must move before it is scanned again. The pose in which it
    /// comes to rest is scanned however small the move.
    pub min_move: f32,
    /// The least seconds between two scans while it moves.
    pub min_interval: f32,
    /// Whether it blocks only after staying within `min_move` of one pose for a quarter second.
    pub only_at_rest: bool,
    /// Whether its top may be walked on, as that of a drawbridge.
    pub walkable: bool,
}

impl Default for DynamicObstacle {
    fn default() -> Self {
        Self { min_move: 0.1, min_interval: 0.1, only_at_rest: false, walkable: false }
    }
}

impl DynamicObstacle {
    setters! {
        with_min_move(min_move: f32),
        with_min_interval(min_interval: f32),
        with_only_at_rest(only_at_rest: bool),
        with_walkable(walkable: bool),
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("min_move", self.min_move, 0.0, 1e6)?;
        InputError::check_range("min_interval", self.min_interval, 0.0, 1e6)
    }
}

/// Names the kind of ground on the colliders on and under this entity. The nearest one counts,
/// and [`GridSettings::areas`](crate::GridSettings::areas) gives its cost.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Component)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::colliders::components"]
pub struct NavArea {
    /// A name from the settings, such as `road` or `swamp`.
    pub name: Cow<'static, str>,
    /// Where colliders lie flush, the highest priority counts, and plain ground has 0. Among equals
    /// a named area beats plain ground, and then the smaller collider wins.
    #[reflect(default)]
    pub priority: i16,
}

impl NavArea {
    /// The area of this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), priority: 0 }
    }

    setters! { with_priority(priority: i16) }
}

/// Hides the colliders on and under this entity from the scan.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[type_path = "bevy_navgrid::colliders::components"]
pub struct NavIgnore;
