//! Shows a path one waypoint at a time, after a countdown.

use std::fmt;

use bevy::prelude::*;
use navgrid::Path;

use super::{options::NavGridDebug, reveal_settings::RevealSettings};
use crate::{clock::Clock, requests::components::NavPath, space::frames::Frames};

/// The most waypoints that are added to one straight line.
const MOST_A_LEG: f32 = 256.0;

/// How far a [`PathReveal`] has come. It displays as the words on the screen.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RevealPhase {
    /// The entity has no path.
    #[default]
    Waiting,
    /// This number shows.
    Countdown(u32),
    /// Waypoints appear.
    Revealing,
    /// All of them show.
    Finished,
}

impl fmt::Display for RevealPhase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Waiting => f.write_str("No path"),
            Self::Countdown(number) => write!(f, "{number}"),
            Self::Revealing => f.write_str("Start!"),
            Self::Finished => f.write_str("Finish!"),
        }
    }
}

/// Shows this entity's [`NavPath`] as cubes that appear one by one, in a gradient from start to goal.
///
/// The first path is counted down to, on the screen and in the log. A different path replaces it at
/// once. The `NavPath` itself is never held up. It needs [`NavGridDebugPlugin`](crate::NavGridDebugPlugin).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # let mut world = World::new();
/// world.spawn((PathRequest::new(Vec3::ZERO, Vec3::X * 8.0).with_refresh(true), PathReveal::default()));
/// ```
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
pub struct PathReveal {
    phase: RevealPhase,
    /// Seconds since the phase began.
    pub(super) elapsed: f32,
    pub(super) waypoints: Vec<Vec3>,
    shown: usize,
    /// Only the first path's start is announced.
    pub(super) is_first: bool,
    has_begun: bool,
}

impl PathReveal {
    /// How far it has come.
    pub fn phase(&self) -> RevealPhase {
        self.phase
    }

    /// The waypoints that show now.
    pub fn shown(&self) -> &[Vec3] {
        &self.waypoints[..self.shown.min(self.waypoints.len())]
    }

    /// The phase that a new set of waypoints starts, if it starts one.
    fn replace(&mut self, waypoints: Vec<Vec3>, settings: &RevealSettings) -> Option<RevealPhase> {
        if waypoints == self.waypoints {
            return None;
        }
        (self.waypoints, self.shown) = (waypoints, 0);
        match self.phase {
            _ if self.waypoints.is_empty() => Some(RevealPhase::Waiting),
            RevealPhase::Countdown(_) => None,
            _ => {
                self.is_first = !std::mem::replace(&mut self.has_begun, true);
                let counts = self.is_first && settings.countdown > 0;
                Some(if counts {
                    RevealPhase::Countdown(settings.countdown)
                } else {
                    RevealPhase::Revealing
                })
            }
        }
    }

    /// The phase that is due. A long frame skips no number.
    fn tick(&mut self, seconds: f32, settings: &RevealSettings) -> Option<RevealPhase> {
        self.elapsed += seconds;
        match self.phase {
            RevealPhase::Countdown(_) if self.elapsed < settings.seconds_per_count => None,
            RevealPhase::Countdown(0 | 1) => Some(RevealPhase::Revealing),
            RevealPhase::Countdown(number) => Some(RevealPhase::Countdown(number - 1)),
            RevealPhase::Revealing => {
                let due = (self.elapsed / settings.seconds_per_waypoint.max(1e-9)) as usize;
                self.shown = self.shown.max(due.saturating_add(1));
                (self.shown >= self.waypoints.len()).then_some(RevealPhase::Finished)
            }
            RevealPhase::Waiting | RevealPhase::Finished => None,
        }
    }
}

/// A [`PathReveal`] has begun a phase.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct RevealCue {
    /// The entity whose path it shows.
    pub entity: Entity,
    /// The new phase.
    pub phase: RevealPhase,
}

/// Points that would put two cubes into one another are left out.
fn waypoints_of(path: &Path, spacing: f32) -> Vec<Vec3> {
    let mut waypoints = vec![path.start()];
    for &point in path.points() {
        let last = waypoints[waypoints.len() - 1];
        if last.distance(point) > spacing / 2.0 || point == path.end() && point != last {
            let count = (last.distance(point) / spacing.max(0.01)).ceil().clamp(1.0, MOST_A_LEG);
            waypoints.extend((1..=count as u32).map(|nth| last.lerp(point, nth as f32 / count)));
        }
    }
    waypoints
}

pub(super) fn advance_reveals(
    mut commands: Commands,
    mut reveals: Query<(Entity, &mut PathReveal, Option<Ref<NavPath>>)>,
    mut last_seconds: Local<f64>,
    options: Res<NavGridDebug>,
    clock: Res<Clock>,
    frames: Res<Frames>,
) {
    let seconds = (clock.seconds - std::mem::replace(&mut *last_seconds, clock.seconds)) as f32;
    let settings = &options.reveal;
    for (entity, mut reveal, path) in &mut reveals {
        let waypoints = match path {
            Some(path) if path.is_changed() || options.is_changed() || reveal.is_added() => {
                Some(waypoints_of(&path, frames.projection.to_game(settings.spacing)))
            }
            Some(_) => None,
            None => Some(Vec::new()),
        };
        let begun = waypoints.and_then(|waypoints| reveal.replace(waypoints, settings));
        let Some(phase) = begun.or_else(|| reveal.tick(seconds, settings)) else { continue };
        if reveal.is_first || phase != RevealPhase::Revealing {
            info!("{phase}");
        }
        (reveal.phase, reveal.elapsed) = (phase, 0.0);
        commands.trigger(RevealCue { entity, phase });
    }
}
