//! Loads the settings as a Bevy asset.

use bevy::{
    asset::{AssetLoadFailedEvent, AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};
use navgrid::setters;

use super::file::{RonError, RonReader};
use crate::{
    clock::{Clock, Lockstep},
    grid::{nav_grid::NavGrid, state::GridState},
    settings::NavGridSettings,
    warning::Warnings,
};

/// Settings that were loaded from a RON file.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct NavGridSettingsFile(NavGridSettings);

/// Takes [`NavGridSettings`] from a RON file among the game's assets.
///
/// The first scan waits for the file. With Bevy's `file_watcher` feature, it is applied again
/// whenever it changes. A file that cannot be used gives a [`NavWarning`](crate::NavWarning) with its
/// line and field, and the last good settings stay in force.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// App::new().add_plugins((DefaultPlugins, NavGridPlugin::default(), NavGridSettingsPlugin::new("navgrid.ron")));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NavGridSettingsPlugin {
    /// The asset's path. `navgrid.ron` by default.
    pub path: String,
    /// The limits on the file.
    pub reader: RonReader,
}

impl Default for NavGridSettingsPlugin {
    fn default() -> Self {
        Self::new("navgrid.ron")
    }
}

impl NavGridSettingsPlugin {
    /// Loads the asset at this path.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), reader: default() }
    }

    setters! { with_reader(reader: RonReader) }
}

impl Plugin for NavGridSettingsPlugin {
    fn build(&self, _: &mut App) {}

    // Here, so that the order of the plugins does not matter.
    fn finish(&self, app: &mut App) {
        let server = app.world().get_resource::<AssetServer>().cloned();
        let Some(server) = server.filter(|_| app.world().contains_resource::<NavGrid>()) else {
            return warn!(
                "`NavGridSettingsPlugin` does nothing; add `AssetPlugin` and `NavGridPlugin`"
            );
        };
        app.init_asset::<NavGridSettingsFile>().register_asset_loader(Loader(self.reader));
        app.init_asset::<Reading>().register_asset_loader(ReadingLoader(Loader(self.reader)));
        let path = match bevy::asset::AssetPath::try_parse(&self.path) {
            Ok(path) => path.into_owned(),
            Err(error) => {
                let text = format!("the settings file `{}` is not used: {error}", self.path);
                return app.world_mut().resource_mut::<Warnings>().always(text);
            }
        };
        app.world_mut().resource_mut::<GridState>().readiness.awaits_settings = true;
        app.insert_resource(SettingsSource {
            handle: server.load(path),
            failure: None,
            file: None,
            error: None,
        })
        .add_systems(PreUpdate, apply_file);
    }
}

#[derive(TypePath)]
struct Loader(RonReader);

// It claims no extension, so that the game's other RON files keep their own loaders.
impl AssetLoader for Loader {
    type Asset = NavGridSettingsFile;
    type Settings = ();
    type Error = RonError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Self::Asset, RonError> {
        let (name, mut bytes) = (context.path().to_string(), Vec::new());
        let read = reader.take(self.0.max_bytes.saturating_add(1)).read_to_end(&mut bytes).await;
        read.map_err(|error| RonError::of(&name, format!("cannot be read: {error}")))?;
        self.0.parse(&name, &bytes).map(NavGridSettingsFile)
    }
}

/// It loads even if the file is bad. Bevy would try a failed reload again by its extension, and log
/// that it has no loader for that.
#[derive(Asset, TypePath)]
struct Reading(Result<NavGridSettingsFile, RonError>);

#[derive(TypePath)]
struct ReadingLoader(Loader);

impl AssetLoader for ReadingLoader {
    type Asset = Reading;
    type Settings = ();
    type Error = std::convert::Infallible;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Reading, Self::Error> {
        Ok(Reading(self.0.load(reader, &(), context).await))
    }
}

#[derive(Resource)]
pub struct SettingsSource {
    handle: Handle<Reading>,
    /// Why it could not be loaded at all, if that is the latest news.
    failure: Option<String>,
    /// The last good one.
    file: Option<Handle<NavGridSettingsFile>>,
    /// Why the file is not in force.
    pub error: Option<String>,
}

fn apply_file(
    mut commands: Commands,
    mut source: ResMut<SettingsSource>,
    mut state: ResMut<GridState>,
    mut warnings: ResMut<Warnings>,
    mut loads: MessageReader<AssetEvent<Reading>>,
    mut failures: MessageReader<AssetLoadFailedEvent<Reading>>,
    mut files: ResMut<Assets<NavGridSettingsFile>>,
    readings: Res<Assets<Reading>>,
    lockstep: Option<Res<Lockstep>>,
    clock: Res<Clock>,
) {
    let id = source.handle.id();
    let has_loaded =
        loads.read().filter(|event| event.is_added(id) || event.is_modified(id)).count() > 0;
    let failure = failures.read().filter(|failure| failure.id == id).last();
    // After a restore, the grid may wait again for a file that has come.
    if has_loaded || failure.is_some() {
        source.failure = failure.map(|failure| format!("{}: {}", failure.path, failure.error));
    } else if !state.readiness.awaits_settings {
        return;
    }
    let outcome = match (source.failure.clone(), readings.get(id)) {
        (Some(failure), _) => Err(failure),
        (_, None) => return,
        _ if lockstep.is_some() && clock.frame > 0 && !state.readiness.awaits_settings => {
            Err("in lockstep `NavGridSettingsPlugin` does not apply a file that changes, since \
                 other peers would not"
                .into())
        }
        (_, Some(reading)) => reading.0.as_ref().map_err(RonError::to_string),
    };
    state.readiness.awaits_settings = false;
    match &outcome {
        Ok(file) => {
            let mut settings = file.0.clone();
            settings.execution.inline |= lockstep.is_some();
            commands.insert_resource(settings);
            let id = source.file.get_or_insert_with(|| files.reserve_handle()).id();
            _ = files.insert(id, (*file).clone());
        }
        Err(error) if source.error.as_ref() == Some(error) => {}
        Err(error) => warnings.always(format!("the last good settings stay in force: {error}")),
    }
    source.error = outcome.err();
}
