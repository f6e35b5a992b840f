//! Runs unseen, which is fast even with no GPU, and draws only the last frames.

use std::path::PathBuf;

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};

/// Frames for flashes to fade and meshes to be built, and then frames that are drawn.
const UNSEEN: u32 = 20;
const SEEN: u32 = 8;

/// Takes the picture of `--screenshot`, and exits.
#[derive(Resource, Default)]
pub struct Shutter {
    file: Option<PathBuf>,
    frames: Option<u32>,
    /// How many pictures of a film are wanted, and how many are saved.
    film: Option<u32>,
    saved: u32,
}

impl Shutter {
    /// The scene is ready. This does nothing if no picture was asked for.
    pub fn press(&mut self) {
        self.frames.get_or_insert(0);
    }
}

pub fn install(app: &mut App, file: Option<PathBuf>, film: Option<u32>) {
    app.insert_resource(Shutter { file, film, ..default() }).add_systems(Update, shoot);
}

fn shoot(
    mut commands: Commands,
    mut shutter: ResMut<Shutter>,
    mut cameras: Query<&mut Camera>,
    mut time: ResMut<Time<Virtual>>,
) {
    let Shutter { file: Some(file), frames, film, .. } = &mut *shutter else { return };
    for mut camera in &mut cameras {
        camera.is_active = frames.is_some_and(|frames| frames >= UNSEEN);
    }
    let Some(frames) = frames else { return };
    if film.is_none() {
        time.pause();
    }
    *frames += 1;
    let count = film.unwrap_or(1);
    let Some(nth) = frames.checked_sub(UNSEEN + SEEN).filter(|nth| *nth < count) else { return };
    let file =
        if film.is_some() { file.with_extension(format!("{nth:03}.png")) } else { file.clone() };
    let save = move |shot: On<ScreenshotCaptured>,
                     mut shutter: ResMut<Shutter>,
                     mut exit: MessageWriter<AppExit>| {
        let write =
            || -> Result { Ok(shot.image.clone().try_into_dynamic()?.to_rgb8().save(&file)?) };
        let result = write().inspect_err(|error| error!("cannot save {}: {error}", file.display()));
        shutter.saved += 1;
        if result.is_err() || shutter.saved == count {
            exit.write(if result.is_ok() { AppExit::Success } else { AppExit::error() });
        }
    };
    commands.spawn(Screenshot::primary_window()).observe(save);
}
