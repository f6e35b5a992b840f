//! Builds an app with a window, without one, or for a screenshot.

use std::{path::PathBuf, time::Duration};

use bevy::{
    app::{Plugins, ScheduleRunnerPlugin},
    asset::{AssetMetaCheck, UnapprovedPathMode},
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_navgrid::prelude::*;

use crate::{orbit, scenery, screenshot};

/// The flags of every example.
#[derive(clap::Args, Clone, Debug)]
pub struct Launch {
    /// Run without a window, print what happens, and exit.
    #[arg(long)]
    headless: bool,
    /// Save a picture and exit.
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    screenshot: Option<PathBuf>,
    /// Save so many pictures in a row, at 30 a second of the game, with their numbers in their names.
    #[arg(long, value_name = "COUNT", requires = "screenshot", value_parser = clap::value_parser!(u32).range(1..))]
    film: Option<u32>,
}

/// How the example runs.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// For a user.
    Window,
    /// With no renderer.
    Headless,
    /// Unseen until the [`Shutter`](crate::Shutter) is pressed.
    Screenshot,
}

/// The example's controls, as (input, effect), to show beside the camera's.
#[derive(Resource)]
pub struct Help(pub &'static [(&'static str, &'static str)]);

/// A remark that shows under the help for a few seconds.
#[derive(Resource, Default)]
pub struct Notice(&'static str, f32);

impl Notice {
    /// Takes the place of the last.
    pub fn say(&mut self, text: &'static str) {
        *self = Self(text, 4.0);
    }
}

fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos", target_arch = "wasm32"))
        || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

impl Launch {
    #[cfg(test)]
    pub(crate) const HEADLESS: Self = Self { headless: true, screenshot: None, film: None };

    fn mode(&self) -> Mode {
        match (&self.screenshot, has_display()) {
            _ if self.headless => Mode::Headless,
            (None, true) => Mode::Window,
            (Some(_), true) => Mode::Screenshot,
            (None, false) => {
                println!("There is no display, so this runs headless.");
                Mode::Headless
            }
            (Some(_), false) => {
                eprintln!("A screenshot needs a display; run this under `xvfb-run`.");
                std::process::exit(1)
            }
        }
    }

    /// An app with the debug view and the inspector, but no grid and no physics yet. Unless it is for
    /// a user, its clock runs as fast as it can.
    pub fn app(&self, title: &str) -> App {
        self.app_with(title, (scenery::plugin, orbit::plugin))
    }

    /// The same with a `Camera2d`.
    pub fn app_2d(&self, title: &str) -> App {
        self.app_with(title, |app: &mut App| {
            app.insert_resource(ClearColor(Color::srgb_u8(18, 21, 30)))
                .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d))
                .add_observer(look_at_sprite);
        })
    }

    /// `view` is added if there is a window.
    fn app_with<M>(&self, title: &str, view: impl Plugins<M>) -> App {
        let (mut app, mode) = (App::new(), self.mode());
        let assets = AssetPlugin {
            // A page may be on a host that answers a missing file with another page.
            meta_check: AssetMetaCheck::Never,
            unapproved_path_mode: UnapprovedPathMode::Allow,
            ..default()
        };
        let plugins = DefaultPlugins.set(assets);
        if mode == Mode::Headless {
            let render = RenderPlugin {
                render_creation: WgpuSettings { backends: None, ..default() }.into(),
                ..default()
            };
            // These complain that there is no renderer.
            let log = LogPlugin {
                filter: "bevy_render=off,bevy_gizmos_render=off,bevy_gltf=error".into(),
                ..default()
            };
            let windows = WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            };
            app.add_plugins((
                plugins.set(render).set(windows).set(log).disable::<WinitPlugin>(),
                ScheduleRunnerPlugin::default(),
            ));
        } else {
            let render = RenderPlugin {
                synchronous_pipeline_compilation: mode == Mode::Screenshot,
                ..default()
            };
            let window = Window {
                title: format!("bevy_navgrid: {title}"),
                resolution: (1400, 800).into(),
                canvas: Some("#game".into()),
                fit_canvas_to_parent: true,
                ..default()
            };
            app.add_plugins(
                plugins.set(render).set(WindowPlugin { primary_window: Some(window), ..default() }),
            )
            .add_plugins(view)
            .add_systems(EguiPrimaryContextPass, show_help);
        }
        if mode != Mode::Window {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
                1.0 / 30.0,
            )));
        }
        screenshot::install(&mut app, self.screenshot.clone(), self.film);
        app.insert_resource(mode)
            .init_resource::<Notice>()
            .insert_resource(NavGridDebug::default().with_enabled(mode != Mode::Headless))
            .add_plugins((NavGridDebugPlugin::default(), NavGridInspectorPlugin::default()));
        app
    }
}

/// A system that fails an unattended run, if that has not ended in two minutes of the game's time.
pub fn give_up(reason: &'static str) -> impl Fn(MessageWriter<AppExit>, Res<Mode>, Res<Time>) {
    move |mut exit, mode, time| {
        if *mode != Mode::Window && time.elapsed_secs() > 120.0 {
            eprintln!("{reason}");
            exit.write(AppExit::error());
        }
    }
}

fn look_at_sprite(
    look: On<LookAtAgent>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
    places: Query<&GlobalTransform>,
) {
    if let Ok(place) = places.get(look.entity) {
        camera.translation = place.translation().with_z(camera.translation.z);
    }
}

fn show_help(
    mut contexts: EguiContexts,
    help: Option<Res<Help>>,
    solid: Query<(), With<Camera3d>>,
    mut notice: ResMut<Notice>,
    time: Res<Time<Real>>,
) {
    notice.1 -= time.delta_secs();
    const SHARED: [(&str, &str); 4] =
        [("Right drag", "orbit"), ("Middle drag", "pan"), ("Wheel", "zoom"), ("F3", "inspector")];
    let shared = if solid.is_empty() { &SHARED[3..] } else { &SHARED };
    let Ok(context) = contexts.ctx_mut() else { return };
    egui::Area::new("help".into()).fixed_pos([12.0, 12.0]).interactable(false).show(
        context,
        |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                egui::Grid::new("controls").min_row_height(12.0).show(ui, |ui| {
                    for (input, effect) in help.iter().flat_map(|help| help.0).chain(shared) {
                        ui.strong(*input);
                        ui.colored_label(egui::Color32::from_gray(205), *effect);
                        ui.end_row();
                    }
                });
                if notice.1 > 0.0 {
                    ui.colored_label(ui.visuals().warn_fg_color, notice.0);
                }
            });
        },
    );
}
