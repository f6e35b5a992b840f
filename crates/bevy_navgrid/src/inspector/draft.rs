//! The settings as they are being edited. They are applied once they rest and are valid.

use std::path::PathBuf;

use bevy::prelude::*;

use super::state::NavGridInspector;
use crate::{
    asset::plugin::{NavGridSettingsPlugin, SettingsSource},
    clock::Clock,
    grid::nav_grid::NavGrid,
    settings::NavGridSettings,
};

/// Seconds without an edit after which a slider rests.
const REST: f64 = 0.3;

#[derive(Resource)]
pub struct Draft {
    pub settings: NavGridSettings,
    /// Those that the game's grid was first ready with.
    pub first: Option<NavGridSettings>,
    /// The game's, as they were last seen.
    applied: Option<NavGridSettings>,
    /// When it was last edited, if that is yet to be applied.
    pub edited_at: Option<f64>,
    /// The name typed for a new area.
    pub new_area: String,
    /// What came of the last save.
    pub saved: Option<Result<String, String>>,
    /// The settings' file, unless the game names another.
    file: PathBuf,
    pub assets: PathBuf,
}

impl Draft {
    pub fn file(&self, inspector: &NavGridInspector) -> PathBuf {
        inspector.save_path.clone().unwrap_or_else(|| self.file.clone())
    }
}

pub fn install(app: &mut App) {
    let assets = app
        .get_added_plugins::<AssetPlugin>()
        .first()
        .map_or("assets", |plugin| &plugin.file_path)
        .to_owned();
    let name = app
        .get_added_plugins::<NavGridSettingsPlugin>()
        .first()
        .map_or("navgrid.ron", |plugin| &plugin.path)
        .to_owned();
    #[cfg(not(any(target_arch = "wasm32", target_os = "android")))]
    let assets = bevy::asset::io::file::FileAssetReader::get_base_path().join(assets);
    let file = [assets.as_ref(), std::path::Path::new(&name)].iter().collect();
    app.insert_resource(Draft {
        settings: default(),
        first: None,
        applied: None,
        edited_at: None,
        new_area: String::new(),
        saved: None,
        file,
        assets: PathBuf::from(&assets),
    })
    .add_systems(Update, exchange);
}

fn exchange(
    mut draft: ResMut<Draft>,
    mut settings: If<ResMut<NavGridSettings>>,
    clock: Res<Clock>,
    grid: Res<NavGrid>,
) {
    if draft.first.is_none() && grid.is_ready() {
        draft.first = Some(settings.clone());
    }
    // A rollback marks them as changed, whether or not they are.
    if settings.is_changed() && draft.applied.replace(settings.clone()).as_ref() != Some(&settings)
    {
        (draft.settings, draft.edited_at) = (settings.clone(), None);
    } else if draft.edited_at.take_if(|at| clock.seconds - *at >= REST).is_some()
        && draft.settings.validate().is_ok()
    {
        settings.set_if_neq(draft.settings.clone());
    }
}

/// Why the settings file is not in force, if it is not.
pub fn file_error(world: &World) -> Option<String> {
    world.get_resource::<SettingsSource>()?.error.clone()
}
