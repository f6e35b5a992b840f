//! The timing and the look of reveals.

use bevy::prelude::*;
use navgrid::setters;

/// The timing and the look of every [`PathReveal`](crate::PathReveal).
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::debug::reveal"]
pub struct RevealSettings {
    /// The number that the countdown starts from. Zero skips it.
    pub countdown: u32,
    /// Seconds for which each number shows.
    pub seconds_per_count: f32,
    /// Seconds from one waypoint to the next.
    pub seconds_per_waypoint: f32,
    /// The most metres between waypoints. Longer lines get more of them.
    pub spacing: f32,
    /// The side of a cube, in metres.
    pub cube_size: f32,
}

impl Default for RevealSettings {
    fn default() -> Self {
        Self {
            countdown: 5,
            seconds_per_count: 1.0,
            seconds_per_waypoint: 0.03,
            spacing: 1.1,
            cube_size: 0.45,
        }
    }
}

impl RevealSettings {
    setters! {
        with_countdown(countdown: u32),
        with_seconds_per_count(seconds_per_count: f32),
        with_seconds_per_waypoint(seconds_per_waypoint: f32),
        with_spacing(spacing: f32),
        with_cube_size(cube_size: f32),
    }
}
