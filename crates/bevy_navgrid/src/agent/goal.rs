//! Where a game sends its agents.

use bevy::prelude::*;

/// What a [`NavTarget`] points at.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::agent::components"]
pub enum Goal {
    /// A point. If it is blocked, the floor that it snaps to stands in for it.
    Point(Vec3),
    /// An entity, wherever it goes.
    Entity(Entity),
}

/// Where a [`NavAgent`](crate::NavAgent) goes. It stays after the arrival; removing it stops the
/// agent.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::agent::components"]
pub struct NavTarget {
    /// The point or the entity.
    pub goal: Goal,
    /// Metres from the agent's axis within which it has arrived. For an entity with colliders on
    /// or under it they are measured to those. A range too small for the bodies to fit is widened.
    pub range: f32,
}

impl NavTarget {
    /// Walks to a point.
    pub fn point(point: Vec3) -> Self {
        Self { goal: Goal::Point(point), range: 0.0 }
    }

    /// Chases an entity.
    pub fn entity(entity: Entity) -> Self {
        Self { goal: Goal::Entity(entity), range: 0.0 }
    }

    /// Sets [`range`](field@Self::range).
    #[must_use]
    pub fn within(self, range: f32) -> Self {
        Self { range, ..self }
    }
}
