//! Whether the grid can be trusted yet.

use bevy::prelude::*;
use navgrid::InputError;

use crate::{
    NavGrid, NavHold,
    clock::Clock,
    scan::{Inbox, Pipelines},
    search::PathWatch,
    warning::Warnings,
};

/// How far the grid has come.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Resource, Default)]
#[non_exhaustive]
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
pub(crate) struct Hold {
    pub what: &'static str,
    pub entity: Option<Entity>,
    /// What to do if it lasts. A hold that the game asked for has none.
    pub advice: Option<&'static str>,
}

#[derive(Resource, Default)]
pub(crate) struct Readiness {
    /// Set anew in each frame by whoever has a reason.
    pub hold: Option<Hold>,
    /// Set anew in each frame while the settings file loads.
    pub awaits_settings: bool,
    /// Set anew in each frame while an obstacle has a pose that is yet to be scanned.
    pub restless: bool,
    last_hold: Option<(Hold, f64)>,
    /// The grid is ready once it holds the changes of this frame.
    needs_frame: u64,
}

impl Readiness {
    /// The level is being replaced.
    pub fn start_over(&mut self, clock: &Clock) {
        self.needs_frame = clock.frame;
    }
}

pub(crate) fn update_readiness(
    mut readiness: ResMut<Readiness>,
    mut status: ResMut<NavGridStatus>,
    mut grid: ResMut<NavGrid>,
    mut warnings: ResMut<Warnings>,
    pipelines: Res<Pipelines>,
    clock: Res<Clock>,
    holders: Query<Entity, With<NavHold>>,
) {
    const PATIENCE: f64 = 10.0;
    let asked_for = holders.iter().next().map(|entity| Hold {
        what: "a `NavHold`",
        entity: Some(entity),
        advice: None,
    });
    let settings = readiness.awaits_settings.then_some(Hold {
        what: "the settings file",
        entity: None,
        advice: None,
    });
    let hold = asked_for.or(settings).or(readiness.hold.take());
    if hold.is_some() || readiness.last_hold.is_some() || readiness.needs_frame == 0 {
        readiness.start_over(&clock);
    }
    let since = readiness
        .last_hold
        .filter(|last| Some(last.0) == hold)
        .map_or(clock.seconds, |last| last.1);
    if hold != readiness.last_hold.map(|last| last.0) {
        status.waiting_for = hold.map(|hold| hold.what.to_owned());
    }
    readiness.last_hold = hold.map(|hold| (hold, since));
    if let Some(Hold { what, entity, advice: Some(advice) }) =
        hold.filter(|_| clock.seconds - since > PATIENCE)
    {
        warnings.once(entity, what, || format!("the grid is still waiting for {what}; {advice}"));
    }

    let is_current = pipelines.applied() >= readiness.needs_frame
        && (status.ready || !pipelines.is_rebuilding());
    let ready = hold.is_none() && is_current;
    if grid.ready != ready {
        grid.ready = ready;
    }
    status.map_unchanged(|status| &mut status.ready).set_if_neq(ready);
}

pub(crate) fn update_status(
    mut status: ResMut<NavGridStatus>,
    mut readiness: ResMut<Readiness>,
    pipelines: Res<Pipelines>,
    inbox: Res<Inbox>,
    watch: Res<PathWatch>,
    grid: Res<NavGrid>,
    clock: Res<Clock>,
) {
    let is_idle = pipelines.applied() == clock.frame
        && !pipelines.is_rebuilding()
        && inbox.changes.is_empty();
    let restless = std::mem::take(&mut readiness.restless);
    let settled = status.ready && is_idle && !restless && watch.is_done(&grid);
    let progress = pipelines.progress().unwrap_or(if status.ready { 1.0 } else { 0.0 });
    let now = (settled, progress, pipelines.is_rebuilding());
    if (status.settled, status.progress, status.rebuilding) != now {
        (status.settled, status.progress, status.rebuilding) = now;
    }
}
