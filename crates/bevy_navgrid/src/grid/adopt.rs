//! Puts valid settings in force.

use bevy::prelude::*;

use super::status::NavGridStatus;
use crate::{
    settings::{ActiveSettings, NavGridSettings},
    warning::Warnings,
};

pub(crate) fn adopt_settings(
    settings: Option<Res<NavGridSettings>>,
    mut active: ResMut<ActiveSettings>,
    mut status: ResMut<NavGridStatus>,
    mut warnings: ResMut<Warnings>,
) {
    let Some(settings) = settings.filter(|settings| settings.is_changed()) else { return };
    let error = settings.validate().err();
    match &error {
        None => drop(active.set_if_neq(ActiveSettings(settings.clone()))),
        Some(_) if error == status.settings_error => {}
        Some(error) => warnings.always(format!("`NavGridSettings` were not applied: {error}")),
    }
    status.settings_error = error;
}
