//! Works out whether the grid is ready, and whether it has settled.

use bevy::prelude::*;

use super::{markers::NavHold, pipeline::Pipelines};
use crate::{
    clock::Clock,
    grid::{
        nav_grid::NavGrid,
        state::GridState,
        status::{Hold, NavGridStatus},
    },
    warning::Warnings,
};

pub(crate) fn update_readiness(
    mut state: ResMut<GridState>,
    mut status: ResMut<NavGridStatus>,
    mut grid: ResMut<NavGrid>,
    mut warnings: ResMut<Warnings>,
    pipelines: Res<Pipelines>,
    clock: Res<Clock>,
    holders: Query<Entity, With<NavHold>>,
) {
    const PATIENCE: f64 = 10.0;
    let GridState { readiness, .. } = &mut *state;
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

    state.applied = pipelines.applied();
    let readiness = &state.readiness;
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
    mut state: ResMut<GridState>,
    pipelines: Res<Pipelines>,
    grid: Res<NavGrid>,
    clock: Res<Clock>,
) {
    let GridState { readiness, inbox, .. } = &mut *state;
    let is_idle = pipelines.applied() == clock.frame
        && !pipelines.is_rebuilding()
        && inbox.changes.is_empty();
    let restless = std::mem::take(&mut readiness.restless);
    let settled =
        status.ready && is_idle && !restless && state.paths_checked == Some(grid.revision());
    let progress = pipelines.progress().unwrap_or(if status.ready { 1.0 } else { 0.0 });
    let now = (settled, progress, pipelines.is_rebuilding());
    if (status.settled, status.progress, status.rebuilding) != now {
        (status.settled, status.progress, status.rebuilding) = now;
    }
}
