//! Loads a saved grid as a Bevy asset, and saves one to a file.

use std::path::{Path, PathBuf};

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, LoadState, io::Reader},
    prelude::*,
};
use navgrid::{GridFileError, SavedGrid};

use super::write::replace;
use crate::{
    grid::{access::GridsMut, nav_grid::NavGrid, state::GridState},
    job::Job,
    schedule::Step,
    space::Space,
    steps::AppSteps,
    warning::Warnings,
};

#[derive(Asset, TypePath)]
struct SavedGridFile(SavedGrid);

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = SavedGridFile;
    type Settings = ();
    type Error = GridFileError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Self::Asset, GridFileError> {
        /// A little over the largest that a file may be.
        const MOST_BYTES: u64 = (1 << 30) + 64;
        let mut bytes = Vec::new();
        reader.take(MOST_BYTES).read_to_end(&mut bytes).await?;
        SavedGrid::read(&bytes[..]).map(SavedGridFile)
    }
}

#[derive(Resource)]
pub struct SavedGridSource {
    /// Among the assets.
    pub path: String,
    /// It is kept, since after a restore the grid may wait for it again.
    handle: Handle<SavedGridFile>,
}

pub fn load(app: &mut App, path: &str) {
    let server = app
        .world()
        .get_resource::<AssetServer>()
        .cloned()
        .ok_or("the app has no `AssetPlugin`".to_owned());
    let parsed =
        AssetPath::try_parse(path).map(AssetPath::into_owned).map_err(|error| error.to_string());
    let (server, parsed) = match server.and_then(|server| Ok((server, parsed?))) {
        Ok(found) => found,
        Err(cause) => {
            return app.world_mut().resource_mut::<Warnings>().always(not_used(path, cause));
        }
    };
    app.init_asset::<SavedGridFile>().register_asset_loader(Loader);
    app.world_mut().resource_mut::<GridState>().readiness.awaits_saved_grid = true;
    app.insert_resource(SavedGridSource { path: path.into(), handle: server.load(parsed) })
        .add_systems(
            PreUpdate,
            take_file.run_if(|state: Res<GridState>| state.readiness.awaits_saved_grid),
        );
}

fn not_used(path: &str, cause: impl std::fmt::Display) -> String {
    format!("the saved grid `{path}` is not used: {cause}")
}

fn take_file(
    source: Res<SavedGridSource>,
    mut state: ResMut<GridState>,
    mut warnings: ResMut<Warnings>,
    files: Res<Assets<SavedGridFile>>,
    server: Res<AssetServer>,
) {
    let id = source.handle.id();
    match (files.get(id), server.load_state(id)) {
        (Some(file), _) => state.offer(file.0.clone()),
        (_, LoadState::Failed(error)) => {
            let ours = match &*error {
                bevy::asset::AssetLoadError::AssetLoaderError(error) => {
                    error.error().downcast_ref::<GridFileError>()
                }
                _ => None,
            };
            warnings.always(not_used(
                &source.path,
                ours.map_or_else(|| error.to_string(), GridFileError::to_string),
            ));
        }
        _ => return,
    }
    state.readiness.awaits_saved_grid = false;
}

impl NavGrid {
    /// [Saves](Self::save) to a file. That is replaced whole or not at all. In a browser it is a download.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<(), GridFileError> {
        let mut bytes = Vec::new();
        self.save(&mut bytes)?;
        // A symbolic link stays one.
        Ok(replace(
            &std::fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().to_owned()),
            &bytes,
        )?)
    }
}

/// Spawn this to have the world's grid saved, off the main thread, once it has settled. The entity
/// then gets one [`GridSaved`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn bake(mut commands: Commands) {
///     commands.spawn(SaveGrid::to("assets/keep.navgrid").then_exit());
/// }
/// # bevy::ecs::system::assert_is_system(bake);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
pub struct SaveGrid {
    /// The file.
    pub path: PathBuf,
    /// Whether the app then exits, with an error if the grid was not saved.
    pub exits: bool,
}

impl SaveGrid {
    /// Saves to this file.
    pub fn to(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), exits: false }
    }

    /// Sets [`exits`](field@Self::exits), for a build pipeline.
    #[must_use]
    pub fn then_exit(self) -> Self {
        Self { exits: true, ..self }
    }
}

/// A [`SaveGrid`] is done, and has been removed from its entity.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct GridSaved {
    /// The entity that asked.
    pub entity: Entity,
    /// Why the file was not written, if it was not.
    pub error: Option<String>,
}

#[derive(Component)]
struct Saving {
    since: f64,
    job: Option<Job<Result<(), GridFileError>>>,
}

pub fn install(app: &mut App) {
    app.register_type::<SaveGrid>()
        .sleep_until_any::<SaveGrid>(&[Step::Save])
        .add_to_step(Step::Save, save_grids.run_if(any_with_component::<SaveGrid>));
}

fn save_grids(
    mut commands: Commands,
    mut orders: Query<(Entity, &SaveGrid, Option<&mut Saving>)>,
    mut grids: GridsMut,
    mut warnings: ResMut<Warnings>,
    clock: Res<crate::clock::Clock>,
) {
    /// Seconds after which a level in which something always moves is saved as it is.
    const PATIENCE: f64 = 2.0;
    let Some(of) = grids.get(Space::WORLD) else { return };
    for (entity, order, saving) in &mut orders {
        let Some(mut saving) = saving else {
            commands.entity(entity).insert(Saving { since: clock.seconds, job: None });
            continue;
        };
        let waited = clock.seconds - saving.since;
        let is_current =
            of.status.settled || of.status.ready && !of.status.rebuilding && waited > PATIENCE;
        // A scan may take as long as it likes, but a level that never comes must not hang a pipeline.
        let is_overdue =
            of.status.waiting_for.is_some() && waited > f64::from(of.settings.requests.timeout);
        if saving.job.is_none() && (is_current || is_overdue) {
            let (grid, path) = (of.grid.clone(), order.path.clone());
            saving.job =
                Some(Job::start(
                    of.settings.execution.is_inline(),
                    async move { grid.save_to(path) },
                ));
        }
        let Some(result) = saving.job.as_mut().and_then(|job| job.poll(&mut 1)) else { continue };
        let error = result
            .err()
            .map(|error| format!("the grid was not saved to `{}`: {error}", order.path.display()));
        match &error {
            None => info!("the grid is saved in `{}`", order.path.display()),
            Some(error) => {
                warnings.always(error.clone());
                // The warning goes out in the next frame, which an app that exits does not have.
                if order.exits {
                    error!("{error}");
                }
            }
        }
        if order.exits {
            commands.write_message(if error.is_none() {
                AppExit::Success
            } else {
                AppExit::error()
            });
        }
        commands.entity(entity).remove::<(SaveGrid, Saving)>();
        commands.trigger(GridSaved { entity, error });
    }
}
