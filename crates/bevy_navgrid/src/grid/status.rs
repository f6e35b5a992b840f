//! Whether the grid can be trusted yet.

use bevy::prelude::*;
use navgrid::InputError;

use crate::clock::Clock;

/// How far the grid has come.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Resource, Default)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::status"]
pub struct NavGridStatus {
    /// The level is loaded and scanned, so queries are answered.
    pub ready: bool,
    /// It is ready, every change so far is in the grid, and every blocked path has been reported.
    pub settled: bool,
    /// How much of the scan or rebuild under way is done, from 0 to 1. It is 1 if there is none.
    pub progress: f32,
    /// A grid for new settings is being built, and the old one answers meanwhile.
    pub rebuilding: bool,
    /// What holds the grid back, if it is something other than the scan.
    pub waiting_for: Option<String>,
    /// Why the present [`NavGridSettings`](crate::NavGridSettings) are not in force.
    pub settings_error: Option<InputError>,
}

/// A run condition: the grid is [ready](NavGridStatus::ready).
pub fn nav_ready(status: Option<Res<NavGridStatus>>) -> bool {
    status.is_some_and(|status| status.ready)
}

/// A reason why the level is not complete.
#[derive(Clone, Copy, PartialEq)]
pub struct Hold {
    pub what: &'static str,
    pub entity: Option<Entity>,
    /// What to do if it lasts. A hold that the game asked for has none.
    pub advice: Option<&'static str>,
}

#[derive(Clone, Default)]
pub struct Readiness {
    /// Set anew in each frame by whoever has a reason.
    pub hold: Option<Hold>,
    /// Set anew in each frame while the settings file loads.
    pub awaits_settings: bool,
    pub awaits_saved_grid: bool,
    /// Whether it has been offered one, which half a level would not match.
    pub has_saved_grid: bool,
    /// Set anew in each frame while an obstacle has a pose that is yet to be scanned.
    pub restless: bool,
    /// Whether there is nothing to scan, and nothing is loading.
    pub is_empty: bool,
    /// Whether it would be ready, but for the platforms that stop in it.
    pub is_scanned: bool,
    /// It is not ready for the first time until it holds the changes of this frame, which they make.
    pub platforms_need_frame: u64,
    pub last_hold: Option<(Hold, f64)>,
    /// The grid is ready once it holds the changes of this frame.
    pub needs_frame: u64,
}

impl Readiness {
    /// The level is being replaced.
    pub fn start_over(&mut self, clock: &Clock) {
        self.needs_frame = clock.frame;
    }
}
