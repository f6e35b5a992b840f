//! What a game says about its agents.

use bevy::prelude::*;
use navgrid::{
    Avoidance, Gait, Grid, GridView, InputError, NavFilter, Projection, WhenUnreachable, setters,
};

use super::motion::{NavAgentState, NavMotion};
use crate::{backend::contract::Character, grid::pin::Place, requests::components::Priority};

/// What carries out an agent's moves.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Movement {
    /// Rapier's `KinematicCharacterController` if the entity has one, or under Avian its kinematic
    /// body if that has a collider, with gravity. Otherwise the `Transform`.
    #[default]
    Auto,
    /// The plugin moves the `Transform` along the ground.
    Transform,
    /// The plugin moves and turns nothing. The game applies [`NavMotion::velocity`].
    Velocity,
}

/// A character that walks to its [`NavTarget`](crate::NavTarget). Its own colliders never block the
/// grid.
///
/// Its size is that of its profile. To teleport it, write its `Transform`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # let mut world = World::new();
/// # let player = world.spawn_empty().id();
/// world
///     .spawn((NavAgent::default().with_speed(4.0), NavTarget::entity(player).within(2.0)))
///     .observe(|_: On<Arrived>| info!("caught up"));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, NavAgentState, NavMotion, Character)]
#[non_exhaustive]
pub struct NavAgent {
    /// The name of its body in the settings. `None` is the first.
    pub profile: Option<String>,
    /// Top speed over the ground in metres a second, from 0 to 10,000. At 0 it keeps its path.
    pub speed: f32,
    /// Metres a second gained or lost each second, from 0.001. It may be infinite.
    pub acceleration: f32,
    /// Radians a second at which it turns to face its way, from 0. It may be infinite.
    pub turn_rate: f32,
    /// It has arrived this many metres before a point, from 0 to 10,000.
    pub arrival_distance: f32,
    /// Metres from its feet up to its origin: half the height, for a centred capsule.
    pub origin_height: f32,
    /// Whether its forward axis, -Z, is turned to where it goes. In a plane, that is the plane's `forward`.
    pub facing: bool,
    /// Whether it stands still and keeps its path.
    pub paused: bool,
    /// What carries out its moves.
    pub movement: Movement,
    /// How it treats other agents.
    pub avoidance: Avoidance,
    /// What it does when no route leads to its target.
    pub when_unreachable: WhenUnreachable,
    /// Whether it hands over to the game at every link, and not only at manual ones.
    pub manual_links: bool,
    /// How soon its paths are searched.
    pub priority: Priority,
    /// Whether it never overlaps others, not even to end a deadlock. An agent whose collider meets
    /// those of its like is solid without this.
    #[reflect(default)]
    pub solid: bool,
    /// The lighter gives way to the heavier, except in a queue. From 0.001 to 1,000,000.
    #[reflect(default = "usual_mass")]
    pub mass: f32,
    /// Its keys, and its own costs for areas. A change takes effect within a few frames.
    #[reflect(default)]
    pub filter: NavFilter,
}

fn usual_mass() -> f32 {
    Gait::default().mass
}

impl Default for NavAgent {
    fn default() -> Self {
        let gait = Gait::default();
        Self {
            profile: None,
            speed: gait.speed,
            acceleration: gait.acceleration,
            turn_rate: 10.0,
            arrival_distance: gait.arrival_distance,
            origin_height: 0.0,
            facing: true,
            paused: false,
            movement: Movement::Auto,
            avoidance: gait.avoidance,
            when_unreachable: gait.when_unreachable,
            manual_links: false,
            priority: Priority::Normal,
            solid: gait.solid,
            mass: gait.mass,
            filter: NavFilter::default(),
        }
    }
}

impl NavAgent {
    setters! {
        with_speed(speed: f32),
        with_acceleration(acceleration: f32),
        with_turn_rate(turn_rate: f32),
        with_arrival_distance(arrival_distance: f32),
        with_origin_height(origin_height: f32),
        with_facing(facing: bool),
        with_paused(paused: bool),
        with_movement(movement: Movement),
        with_avoidance(avoidance: Avoidance),
        with_when_unreachable(when_unreachable: WhenUnreachable),
        with_manual_links(manual_links: bool),
        with_priority(priority: Priority),
        with_solid(solid: bool),
        with_mass(mass: f32),
        with_filter(filter: NavFilter),
    }

    /// Sets [`profile`](field@Self::profile).
    #[must_use]
    pub fn with_profile(self, name: impl Into<String>) -> Self {
        Self { profile: Some(name.into()), ..self }
    }

    /// The view that it walks by. Until its filter's graph is made, that is the one of the `last` filter.
    #[inline]
    pub(crate) fn view<'g>(&self, grid: &'g Grid, last: &NavFilter) -> Option<GridView<'g>> {
        let view = grid.view_or_default(self.profile.as_deref()).ok()?;
        view.with_prepared_filter(&self.filter).or_else(|| view.with_prepared_filter(last))
    }

    pub(crate) fn gait(&self, projection: &Projection) -> Result<Gait, InputError> {
        InputError::check_range("turn_rate", self.turn_rate, 0.0, f32::INFINITY)?;
        InputError::check_range("origin_height", self.origin_height, -1e4, 1e4)?;
        let gait = Gait::default()
            .with_speed(projection.to_grid(self.speed))
            .with_acceleration(projection.to_grid(self.acceleration))
            .with_arrival_distance(projection.to_grid(self.arrival_distance))
            .with_avoidance(self.avoidance)
            .with_solid(self.solid)
            .with_mass(self.mass)
            .with_when_unreachable(self.when_unreachable);
        gait.validate()?;
        Ok(if self.paused { gait.with_speed(0.0) } else { gait })
    }
}

/// Makes agents steer round an entity that is not an agent, such as the player.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, LastSeen)]
#[non_exhaustive]
pub struct NavAvoid {
    /// The radius of its body in metres, from 0 to 1,000.
    pub radius: f32,
    /// The height of its body in metres, from 0 to 1,000.
    pub height: f32,
    /// Metres from its feet up to its origin.
    pub origin_height: f32,
}

impl Default for NavAvoid {
    fn default() -> Self {
        Self { radius: 0.4, height: 1.8, origin_height: 0.0 }
    }
}

impl NavAvoid {
    setters! {
        with_radius(radius: f32),
        with_height(height: f32),
        with_origin_height(origin_height: f32)
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("radius", self.radius, 0.0, 1e3)?;
        InputError::check_range("height", self.height, 0.0, 1e3)?;
        InputError::check_range("origin_height", self.origin_height, -1e4, 1e4)
    }
}

/// Where the feet of a [`NavAvoid`] were in the last frame.
#[derive(Component, Clone, Debug, Default)]
pub struct LastSeen(pub Option<Place>);
