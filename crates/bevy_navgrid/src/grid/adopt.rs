//! Puts valid settings in force.

use bevy::prelude::*;

use super::{state::GridState, status::NavGridStatus};
use crate::{
    settings::{ActiveSettings, NavGridSettings, ScanArea},
    space::{components::NavSpace, parts::Own},
    warning::Warnings,
};

/// The settings of a space that has none of its own.
pub(super) fn inherited(world: &NavGridSettings) -> NavGridSettings {
    world.clone().with_scan(world.scan.clone().with_area(ScanArea::Auto))
}

fn adopt(
    settings: &NavGridSettings,
    space: Option<Entity>,
    mut active: Mut<ActiveSettings>,
    status: &mut NavGridStatus,
    warnings: &mut Warnings,
) {
    let error = settings.validate().err();
    match &error {
        None => drop(active.set_if_neq(ActiveSettings(settings.clone()))),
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
) {
    let (Some(saved), Some(mut settings)) = (state.saved_settings.take(), settings) else { return };
    let is_unset = settings.grid == default();
    if !is_unset && settings.grid.needs_rescan_for(&saved) {
        warnings.always("the saved grid has other cells or bodies than `NavGridSettings`, and there is nothing to scan, so its settings are used; save it again".into());
    } else if !is_unset {
        return;
    }
    settings.reborrow().map_unchanged(|settings| &mut settings.grid).set_if_neq(saved);
}

pub(crate) fn adopt_settings(
    settings: Option<Res<NavGridSettings>>,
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
) {
    if let Some(settings) = settings.filter(|settings| settings.is_changed()) {
        adopt(&settings, None, active.reborrow(), &mut status, &mut warnings);
    }
    for (entity, space, own, mut status, mut state) in &mut spaces {
        let inherits = space.settings.is_none();
        state.readiness.awaits_settings = inherits && world.readiness.awaits_settings;
        if space.is_changed() || inherits && active.is_changed() {
            let settings = space.settings.clone().unwrap_or_else(|| inherited(&active));
            adopt(
                &settings,
                Some(entity),
                own.map_unchanged(|own| &mut own.0),
                &mut status,
                &mut warnings,
            );
        }
    }
}
