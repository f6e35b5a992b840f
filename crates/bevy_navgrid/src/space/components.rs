//! How a game makes spaces, and puts things in them.

use bevy::prelude::*;

use crate::settings::NavGridSettings;

/// Gives the colliders on and under this entity a grid of their own, which goes where the entity
/// goes with no rescan. Its up is the entity's Y, and it is in metres whatever the entity's scale.
///
/// It has its own status, requests and crowd. [`NavGrids`](crate::NavGrids) reads it. Its colliders
/// are in no other grid, and may be on any kind of body.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # use bevy_rapier3d::prelude::*;
/// # let mut world = World::new();
/// let ship = world.spawn((Collider::cuboid(4.0, 0.5, 15.0), NavSpace::default())).id();
/// let bow = NavTarget::point(Vec3::new(0.0, 0.5, -12.0)).in_space(ship);
/// world.spawn((NavAgent::default(), Transform::from_xyz(0.0, 0.5, 0.0), InSpace(ship), bow));
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavSpace {
    /// Its own settings. `None` follows the world's, but scans everything in the space.
    pub settings: Option<NavGridSettings>,
    /// A physics context, whose colliders and agents are all in this space wherever they are in the
    /// hierarchy. They never meet those of another context.
    #[entities]
    pub context: Option<Entity>,
}

impl NavSpace {
    navgrid::setters! { with_settings(settings: NavGridSettings), with_context(context: Entity) }
}

/// Puts this entity, and all under it, in a [`NavSpace`] that it is not under.
///
/// It works on agents, colliders, zones, links, gates, holds and requests. An agent that has none is
/// put in the space that it stands on, and the plugin keeps this current as it boards and leaves.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
pub struct InSpace(#[entities] pub Entity);

/// From the backend: the physics context of an agent or a space.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct InContext(pub Entity);
