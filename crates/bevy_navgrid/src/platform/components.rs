//! Lifts and ferries, as a game describes them.

use bevy::prelude::*;
use navgrid::{Gait, InputError, setters};

use crate::space::components::NavSpace;

const MOST_STOPS: usize = 32;

/// A [`NavSpace`] that docks: a lift or a ferry. The game moves it.
///
/// Paths lead over it where that is quicker. An agent waits clear of it, triggers
/// [`PlatformCalled`], boards while it rests at the stop, rides, and leaves. Where its deck lies at a
/// stop, the ground is closed to all.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # use bevy_rapier3d::prelude::*;
/// # let mut world = World::new();
/// let lift = NavPlatform::with_stops([Vec3::ZERO, Vec3::Y * 6.0]);
/// world.spawn((Collider::cuboid(1.5, 0.1, 1.5), lift));
///
/// fn run(mut lifts: Query<(&mut Transform, &NavPlatform, &NavPlatformStatus)>, time: Res<Time>) {
///     for (mut place, lift, status) in &mut lifts {
///         if let Some(stop) = status.called_to {
///             place.translation = place.translation.move_towards(lift.stops[stop], lift.speed * time.delta_secs());
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(run);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[require(NavSpace, NavPlatformStatus)]
#[non_exhaustive]
pub struct NavPlatform {
    /// Where its origin is at each stop, from 1 to 32 of them, half a metre apart or more. They are points of the world, or of the
    /// space that the platform is itself in.
    pub stops: Vec<Vec3>,
    /// Seconds that a traveller must expect to wait for it, from 0. 5 by default. With `speed`, it
    /// decides whether the stairs are quicker.
    pub wait: f32,
    /// Metres a second at which it goes from stop to stop, from 0.001. 2 by default.
    pub speed: f32,
    /// Seconds that it may stand still when it is called, before it has [stalled](PlatformStalled).
    /// From 0.5, and 15 by default. A ferry needs more than its longest rest.
    pub patience: f32,
    /// The most agents aboard. With `None`, as many as there is room for.
    pub capacity: Option<u32>,
    /// How it lies at each stop, for a ferry that turns on the way. Where none is given, it is taken
    /// to lie as it does now, until it has been there.
    pub rotations: Vec<Quat>,
}

impl NavPlatform {
    /// A platform that stops at these points.
    pub fn with_stops(stops: impl IntoIterator<Item = Vec3>) -> Self {
        Self {
            stops: stops.into_iter().collect(),
            wait: 5.0,
            speed: 2.0,
            patience: 15.0,
            capacity: None,
            rotations: Vec::new(),
        }
    }

    setters! {
        with_wait(wait: f32),
        with_speed(speed: f32),
        with_patience(patience: f32),
        with_capacity(capacity: u32),
        with_rotations(rotations: impl Into<Vec<Quat>>)
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        if !(1..=MOST_STOPS).contains(&self.stops.len()) {
            return Err(InputError::new(
                "stops",
                format!("has {} points, but must have from 1 to {MOST_STOPS}", self.stops.len()),
            ));
        }
        self.stops.iter().try_for_each(|stop| InputError::check_point("stops", *stop))?;
        if let Some(twin) = (1..self.stops.len()).find(|&stop| {
            self.stops[..stop].iter().any(|other| other.distance(self.stops[stop]) < 0.5)
        }) {
            return Err(InputError::new(
                format!("stops[{twin}]"),
                "is within half a metre of an earlier stop",
            ));
        }
        self.rotations.iter().try_for_each(|rotation| {
            InputError::check_range("rotations' length", rotation.length(), 0.5, 2.0)
        })?;
        InputError::check_range("wait", self.wait, 0.0, 1e6)?;
        InputError::check_range("speed", self.speed, 1e-3, 1e6)?;
        InputError::check_range("patience", self.patience, 0.5, f32::INFINITY)?;
        InputError::check_range("capacity", self.capacity.unwrap_or(1), 1, u32::MAX)
    }

    /// In metres that a usual agent would walk meanwhile.
    pub(super) fn cost_of_waiting(&self) -> f32 {
        self.wait * Gait::default().speed
    }

    pub(super) fn cost_of_riding(&self, metres: f32) -> f32 {
        metres / self.speed * Gait::default().speed
    }
}

/// How a [`NavPlatform`] stands. The plugin keeps this current.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct NavPlatformStatus {
    /// The stop at which it rests, within a quarter of a metre.
    pub docked: Option<usize>,
    /// The stop of the latest [`PlatformCalled`], until it docks or nobody wants it there.
    pub called_to: Option<usize>,
    /// Whether agents are still boarding or leaving. A ferry may wait for that.
    pub is_busy: bool,
    /// Whether it has [stalled](PlatformStalled).
    pub is_stalled: bool,
    /// How many agents are aboard.
    pub aboard: u32,
    /// How many wait for it, at all its stops.
    pub waiting: u32,
}

/// An agent wants the platform at a stop: to board there, or to leave.
///
/// There is one call at a time, and it comes only once nobody is boarding or leaving. So a lift can
/// simply go where it is called. A ferry with a timetable can ignore it.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PlatformCalled {
    /// The platform.
    #[event_target]
    pub platform: Entity,
    /// The index of the stop.
    pub stop: usize,
    /// The agent.
    pub by: Entity,
}

/// The platform is of no use for now. Agents take another way, or trigger
/// [`GoalUnreachable`](crate::GoalUnreachable).
///
/// - It was called, and has not moved for its `patience`. That lasts until it moves, and the call is
///   repeated every five seconds.
/// - It moves, but has docked nowhere for twice its `patience` and its route. That lasts until it does.
/// - It is there, but nobody could get on or off for its `patience`, as when it is full of idle
///   agents. That lasts until one leaves, or for twice as long each time.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PlatformStalled {
    /// The platform.
    #[event_target]
    pub platform: Entity,
}

/// The agent has begun to wait for a platform.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PlatformReached {
    /// The agent.
    pub entity: Entity,
    /// The platform.
    pub platform: Entity,
    /// The index of the stop at which it waits.
    pub stop: usize,
}
