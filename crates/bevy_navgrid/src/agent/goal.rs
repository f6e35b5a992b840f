//! Where a game sends its agents.

use bevy::{ecs::entity::MapEntities, prelude::*};

/// What a [`NavTarget`] points at.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::agent::components"]
pub enum Goal {
    /// A point. If it is blocked, the floor that it snaps to stands in for it.
    Point(Vec3),
    /// An entity, wherever it goes.
    Entity(#[entities] Entity),
    /// Whichever member of this set is the shortest walk.
    NearestOf(#[entities] Entity),
    /// Any place that this entity must walk the target's range to get to.
    AwayFrom(#[entities] Entity),
}

impl Goal {
    pub(super) fn needs_choice(self) -> bool {
        matches!(self, Self::NearestOf(_) | Self::AwayFrom(_))
    }
}

/// Where a [`NavAgent`](crate::NavAgent) goes. It stays after the arrival; removing it stops the
/// agent.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::agent::components"]
pub struct NavTarget {
    /// The point or the entity.
    #[entities]
    pub goal: Goal,
    /// Metres from the agent's axis within which it has arrived. For an entity with colliders on
    /// or under it they are measured to those. A range too small for the bodies to fit is widened.
    pub range: f32,
    /// Whether it is in range only with no scanned collider between its eyes and the target.
    #[reflect(default)]
    pub in_sight: bool,
    /// Whether it keeps turning to the target after it has arrived.
    #[reflect(default)]
    pub facing: bool,
    /// Whether it arrives at speed, with no braking, to go straight on to its next target.
    #[reflect(default)]
    pub passing: bool,
    /// The [`NavSpace`](crate::NavSpace) in whose coordinates a point is. With `None` it is a point of
    /// the world, which stays with the ground that it lies on when it is given.
    #[reflect(default)]
    #[entities]
    pub space: Option<Entity>,
}

impl NavTarget {
    /// Walks to a point.
    pub fn point(point: Vec3) -> Self {
        Self::of(Goal::Point(point))
    }

    /// Chases an entity.
    pub fn entity(entity: Entity) -> Self {
        Self::of(Goal::Entity(entity))
    }

    /// Goes to the nearest on foot of the entities that have a [`NavGoalOf(set)`](crate::NavGoalOf).
    /// [`NavMotion::chosen_goal`](crate::NavMotion::chosen_goal) says which.
    ///
    /// Until it arrives it looks again, once a second, if the set or the grid has changed.
    pub fn nearest_of(set: Entity) -> Self {
        Self::of(Goal::NearestOf(set))
    }

    /// Keeps `distance` metres on foot from an entity. It does not pass that, and avoids dead ends.
    ///
    /// It has arrived while it is that far, and flees again when the threat comes nearer. Cornered,
    /// it goes as far as it can and is then `Unreachable`.
    pub fn away_from(threat: Entity, distance: f32) -> Self {
        Self::of(Goal::AwayFrom(threat)).within(distance)
    }

    /// Equality under which a range that is NaN equals itself.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.range.to_bits() == other.range.to_bits() && self.within(0.0) == other.within(0.0)
    }

    /// Not `max`, which would hide a range that is NaN or negative.
    pub(super) fn range_of_at_least(&self, least: f32) -> f32 {
        if (0.0..least).contains(&self.range) { least } else { self.range }
    }

    fn of(goal: Goal) -> Self {
        Self { goal, range: 0.0, in_sight: false, facing: false, passing: false, space: None }
    }

    /// Sets [`range`](field@Self::range).
    #[must_use]
    pub fn within(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Sets [`in_sight`](field@Self::in_sight).
    #[must_use]
    pub fn in_sight(self) -> Self {
        Self { in_sight: true, ..self }
    }

    /// Sets [`facing`](field@Self::facing).
    #[must_use]
    pub fn facing(self) -> Self {
        Self { facing: true, ..self }
    }

    /// Sets [`space`](field@Self::space).
    #[must_use]
    pub fn in_space(self, space: Entity) -> Self {
        Self { space: Some(space), ..self }
    }

    /// Sets [`passing`](field@Self::passing).
    #[must_use]
    pub fn passing(self) -> Self {
        Self { passing: true, ..self }
    }
}
