//! Puts valid settings in force.

use bevy::prelude::*;

use navgrid::InputError;

use super::{nav_grid::NavGrid, state::GridState, status::NavGridStatus};
use crate::{
    clock::Lockstep,
    settings::{ActiveSettings, NavGridSettings, ScanArea},
    space::{components::NavSpace, frames::Frames, parts::Own},
    warning::Warnings,
};

/// The settings of a space that has none of its own.
pub(super) fn inherited(world: &NavGridSettings) -> NavGridSettings {
    world.clone().with_scan(world.scan.clone().with_area(ScanArea::Auto))
}

fn adopt(
    settings: Result<NavGridSettings, InputError>,
    space: Option<Entity>,
    mut active: Mut<ActiveSettings>,
    status: &mut NavGridStatus,
    warnings: &mut Warnings,
) {
    let error = settings.map(|settings| active.set_if_neq(ActiveSettings(settings))).err();
    match &error {
        None => {}
        Some(_) if error == status.settings_error => {}
        Some(error) => {
            warnings.always_on(space, format!("`NavGridSettings` were not applied: {error}"))
        }
    }
    status.settings_error = error;
}

/// With no colliders nothing can be scanned again, so the settings have to fit the file.
pub(crate) fn follow_saved_grid(
    mut state: ResMut<GridState>,
    settings: Option<ResMut<NavGridSettings>>,
    mut warnings: ResMut<Warnings>,
    frames: Res<Frames>,
) {
    let (Some(saved), Some(mut settings)) = (state.saved_settings.take(), settings) else { return };
    let projection = &frames.projection;
    let is_unset =
        projection.scale_defaults(settings.grid.clone()) == projection.scale_defaults(default());
    if !is_unset && projection.to_grid(settings.grid.clone()).needs_rescan_for(&saved) {
        warnings.always(
            "the saved grid has other cells or bodies than `NavGridSettings`, and there is \
             nothing to scan, so its settings are used; save it again"
                .into(),
        );
    } else if !is_unset {
        // An area that is not listed would cost 1, though it may be lava.
        for (name, cost) in saved.areas {
            settings.grid.areas.entry(name).or_insert(cost);
        }
        return;
    }
    settings
        .reborrow()
        .map_unchanged(|settings| &mut settings.grid)
        .set_if_neq(projection.to_game(saved));
}

pub(crate) fn project_inserted(
    _: On<Insert, NavGrid>,
    grid: Option<ResMut<NavGrid>>,
    frames: Res<Frames>,
) {
    if let Some((mut grid, plane)) = grid.zip(frames.projection.plane()) {
        grid.project(*plane).ok();
    }
}

/// Keeps the grid answering in the plane, through new settings and through a game's loading of another.
pub(crate) fn follow_plane(
    mut grid: ResMut<NavGrid>,
    mut state: ResMut<GridState>,
    frames: Res<Frames>,
) {
    if let Some(plane) = frames.projection.plane()
        && (grid.projection.plane() != Some(plane) || grid.grid.settings() != &state.projected_for)
    {
        state.projected_for.clone_from(grid.grid.settings());
        grid.bypass_change_detection().project(*plane).ok();
    }
}

pub(crate) fn adopt_settings(
    settings: Option<ResMut<NavGridSettings>>,
    mut active: ResMut<ActiveSettings>,
    mut status: ResMut<NavGridStatus>,
    mut warnings: ResMut<Warnings>,
    mut spaces: Query<(
        Entity,
        Ref<NavSpace>,
        &mut Own<ActiveSettings>,
        &mut Own<NavGridStatus>,
        &mut Own<GridState>,
    )>,
    world: Res<GridState>,
    frames: Res<Frames>,
    lockstep: Option<Res<Lockstep>>,
) {
    if let Some(mut settings) = settings.filter(|settings| settings.is_changed()) {
        if frames.projection.plane().is_some() {
            let scaled = frames.projection.scale_defaults(settings.grid.clone());
            settings.reborrow().map_unchanged(|settings| &mut settings.grid).set_if_neq(scaled);
        }
        let is_threaded = lockstep.is_some() && !settings.execution.inline;
        let problem =
            "is false, but in lockstep no result may depend on how fast a thread is; keep it true";
        let refusal = is_threaded.then(|| InputError::new("execution.inline", problem));
        adopt(
            refusal.map_or_else(|| settings.in_metres(&frames.projection), Err),
            None,
            active.reborrow(),
            &mut status,
            &mut warnings,
        );
    }
    for (entity, space, own, mut status, mut state) in &mut spaces {
        let inherits = space.settings.is_none();
        state.readiness.awaits_settings = inherits && world.readiness.awaits_settings;
        if space.is_changed() || inherits && active.is_changed() {
            let mut settings = space.settings.clone().unwrap_or_else(|| inherited(&active));
            settings.execution.inline |= lockstep.is_some();
            adopt(
                settings.validate().map(|()| settings),
                Some(entity),
                own.map_unchanged(|own| &mut own.0),
                &mut status,
                &mut warnings,
            );
        }
    }
}
