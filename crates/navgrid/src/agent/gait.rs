use crate::{error::InputError, setters};

/// How an agent treats other agents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::steering::gait")]
pub enum Avoidance {
    /// It steers round others, and steps aside for them while it stands.
    #[default]
    Yield,
    /// It never gives way. Others go round it.
    HoldGround,
    /// It neither avoids others nor is avoided.
    Off,
}

/// What an agent does when no route leads to its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::steering::gait")]
pub enum WhenUnreachable {
    /// It goes as near as it can.
    #[default]
    Approach,
    /// It stays where it is.
    Stay,
}

/// How a [`Walker`](crate::Walker) moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// Top speed over the ground in metres a second, from 0 to 10,000.
    pub speed: f32,
    /// Metres a second gained or lost each second, from 0.001. It may be infinite.
    pub acceleration: f32,
    /// The walk ends this many metres before the end of the route, from 0 to 10,000.
    pub arrival_distance: f32,
    /// How it treats others.
    pub avoidance: Avoidance,
    /// What it does when there is no route.
    pub when_unreachable: WhenUnreachable,
    /// Whether it never overlaps others, not even to end a deadlock.
    pub solid: bool,
    /// The lighter gives way to the heavier, except in a queue. From 0.001 to 1,000,000.
    pub mass: f32,
    /// Whether it arrives at speed, with no braking.
    pub passing: bool,
}

impl Default for Gait {
    fn default() -> Self {
        Self {
            speed: 3.0,
            acceleration: 20.0,
            arrival_distance: 0.1,
            avoidance: Avoidance::default(),
            when_unreachable: WhenUnreachable::default(),
            solid: false,
            mass: 1.0,
            passing: false,
        }
    }
}

impl Gait {
    setters! {
        with_speed(speed: f32),
        with_acceleration(acceleration: f32),
        with_arrival_distance(arrival_distance: f32),
        with_avoidance(avoidance: Avoidance),
        with_when_unreachable(when_unreachable: WhenUnreachable),
        with_solid(solid: bool),
        with_mass(mass: f32),
        with_passing(passing: bool),
    }

    /// Finds the first value that cannot be used.
    #[inline]
    pub fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("speed", self.speed, 0.0, 1e4)?;
        InputError::check_range("acceleration", self.acceleration, 1e-3, f32::INFINITY)?;
        InputError::check_range("mass", self.mass, 1e-3, 1e6)?;
        InputError::check_range("arrival_distance", self.arrival_distance, 0.0, 1e4)
    }
}
