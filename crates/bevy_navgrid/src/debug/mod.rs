//! The 3D view of the grid.

mod cell_mesh;
mod egui_setup;
mod floors;
mod lines;
mod material;
mod options;
mod palette;
mod reveal;
mod screen;
mod trial;

use bevy::{gizmos::GizmoPlugin, pbr::PbrPlugin, prelude::*};
use bevy_egui::EguiPrimaryContextPass;

#[cfg(feature = "inspector")]
pub(crate) use self::{
    lines::{NavGizmos, pin},
    palette::{BLUE, ORANGE, WHITE, to_egui},
    trial::Trial,
};
pub use self::{
    options::{FloorColors, HeightSlice, NavGridDebug},
    reveal::{PathReveal, RevealCue, RevealPhase, RevealSettings},
};
use crate::{NavGrid, NavGridSystems};

/// Draws the grid and what walks on it. [`NavGridDebug`] switches its layers, and [`PathReveal`]
/// shows a path point by point.
///
/// It adds `EguiPlugin` unless the game does, before or after it. In an app with no renderer it
/// draws nothing, and reveals still run.
#[derive(Clone, Debug, Default)]
pub struct NavGridDebugPlugin {
    options: Option<NavGridDebug>,
}

impl NavGridDebugPlugin {
    /// Starts with these layers.
    pub fn new(options: NavGridDebug) -> Self {
        Self { options: Some(options) }
    }
}

impl Plugin for NavGridDebugPlugin {
    fn build(&self, app: &mut App) {
        if let Some(options) = &self.options {
            app.insert_resource(options.clone());
        }
        app.init_resource::<NavGridDebug>()
            .init_resource::<trial::Trial>()
            .register_type::<(NavGridDebug, PathReveal)>();
    }

    // Here, so that the order of the plugins does not matter.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<NavGrid>() {
            return warn!("the navigation view has nothing to show; add `NavGridPlugin`");
        }
        let logic =
            (reveal::advance_reveals, trial::run_trial).chain().after(NavGridSystems::Report);
        app.add_systems(PostUpdate, logic);
        if app.world().contains_resource::<Assets<Mesh>>() {
            app.init_resource::<floors::Drawn>().add_systems(Update, floors::update_floors);
        }
        if app.is_plugin_added::<PbrPlugin>() {
            material::install(app);
        }
        if app.is_plugin_added::<GizmoPlugin>() {
            lines::install(app);
        }
        egui_setup::install(app);
        app.add_systems(EguiPrimaryContextPass, (screen::show_legend, screen::show_banner).chain());
    }
}

/// Adds a plugin during `finish`, when Bevy would no longer finish it.
pub(crate) fn add_late<P: Plugin + Default>(app: &mut App) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(P::default());
        P::default().finish(app);
    }
}
