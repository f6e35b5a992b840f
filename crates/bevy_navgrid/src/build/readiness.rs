//! Works out whether the grid is ready, and whether it has settled.

use bevy::prelude::*;
use navgrid::Bounds;

use super::{
    markers::{NavHold, NavHoldBounds},
    pipeline::Pipelines,
};
use crate::{
    clock::Clock,
    grid::{
        access::{GridMut, GridsMut},
        state::GridState,
        status::Hold,
    },
    settings::ScanArea,
    space::{membership::Spaces, parts::Each},
    turns::Turns,
    warning::Warnings,
};

pub(crate) fn update_readiness(
    mut grids: GridsMut,
    mut warnings: ResMut<Warnings>,
    pipelines: Each<Pipelines>,
    clock: Res<Clock>,
    holders: Query<(Entity, Option<&NavHoldBounds>), With<NavHold>>,
    spaces: Spaces,
    turns: Turns,
) {
    let holders: Vec<_> = turns
        .sorted(&holders, |holder| holder.0)
        .map(|holder| (spaces.of(holder.0), holder))
        .collect();
    for of in grids.iter() {
        let space = of.space;
        let own = holders.iter().filter(|holder| holder.0 == space).map(|holder| holder.1);
        if let Some(pipelines) = pipelines.get(space) {
            update_one(of, pipelines, own, &clock, &mut warnings);
        }
    }
}

fn update_one<'a>(
    GridMut { space, mut grid, mut status, state, settings }: GridMut,
    pipelines: &Pipelines,
    holders: impl Iterator<Item = (Entity, Option<&'a NavHoldBounds>)>,
    clock: &Clock,
    warnings: &mut Warnings,
) {
    const PATIENCE: f64 = 10.0;
    let GridState { readiness, .. } = &mut *state;
    let (mut boxes, mut whole) = (Vec::new(), None);
    for (entity, limit) in holders {
        match limit.map(|limit| grid.projection.to_grid(limit.bounds)) {
            Some(Bounds { min, max }) if min.cmple(max).all() => {
                // A query's ends may be this far from their floors.
                let slack = Vec3::Y * settings.grid.search.snap_vertical;
                boxes.push(Bounds::new(min - slack, max + slack));
                continue;
            }
            Some(Bounds { min, max }) => warnings.once(Some(entity), "bounds", || {
                format!(
                    "the `NavHold` holds the whole grid: its bounds are {min} to {max}, but must \
                     be in order"
                )
            }),
            None => {}
        }
        whole = whole.or(Some(entity));
    }
    grid.bypass_change_detection().holds.follow(&boxes, clock.frame, pipelines.applied());
    let asked_for =
        whole.map(|entity| Hold { what: "a `NavHold`", entity: Some(entity), advice: None });
    let file = readiness.awaits_settings.then_some(Hold {
        what: "the settings file",
        entity: None,
        advice: None,
    });
    let saved = readiness.awaits_saved_grid.then_some(Hold {
        what: "the saved grid",
        entity: None,
        advice: None,
    });
    let hold = asked_for.or(file).or(saved).or(readiness.hold.take());
    if hold.is_some() || readiness.last_hold.is_some() || readiness.needs_frame == 0 {
        readiness.start_over(clock);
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
        warnings.once(entity.or(space.0), what, || {
            format!("the grid is still waiting for {what}; {advice}")
        });
    }

    state.applied = pipelines.applied();
    if state.unscanned != *pipelines.unscanned() {
        state.unscanned.clone_from(pipelines.unscanned());
    }
    let readiness = &mut state.readiness;
    let is_current = pipelines.applied() >= readiness.needs_frame
        && (status.ready || !pipelines.is_rebuilding());
    readiness.is_scanned = hold.is_none() && is_current;
    let ready = readiness.is_scanned
        && (status.ready || pipelines.applied() >= readiness.platforms_need_frame);
    if grid.ready != ready {
        grid.ready = ready;
    }
    if let ScanArea::Fixed(Bounds { min, max }) = settings.scan.area
        && ready
        && !grid.is_tile_map
        && !pipelines.is_rebuilding()
        && grid.default_view().walkable_cells() == 0
    {
        let text = format!(
            "`scan.area` is {min} to {max}, which holds no walkable floor; move or grow it"
        );
        warnings.once(space.0, &text, || text.clone());
    }
    status.map_unchanged(|status| &mut status.ready).set_if_neq(ready);
}

pub(crate) fn update_status(mut grids: GridsMut, pipelines: Each<Pipelines>, clock: Res<Clock>) {
    for GridMut { space, grid, mut status, state, .. } in grids.iter() {
        let Some(pipelines) = pipelines.get(space) else { continue };
        let GridState { readiness, inbox, .. } = &mut *state;
        let is_idle = pipelines.applied() == clock.frame
            && !pipelines.is_rebuilding()
            && inbox.changes.is_empty()
            && pipelines.unscanned().is_empty();
        let restless = std::mem::take(&mut readiness.restless);
        let settled =
            status.ready && is_idle && !restless && state.paths_checked == Some(grid.revision());
        let progress = pipelines.progress().unwrap_or(if status.ready { 1.0 } else { 0.0 });
        let now = (settled, progress, pipelines.is_rebuilding());
        if (status.settled, status.progress, status.rebuilding) != now {
            (status.settled, status.progress, status.rebuilding) = now;
        }
    }
}
