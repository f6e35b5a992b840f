//! The view of the grid.

pub mod canvas;
pub mod cell_mesh;
pub mod egui_setup;
pub mod field;
pub mod floors;
pub mod history;
pub mod late;
pub mod lines;
pub mod material;
pub mod options;
pub mod palette;
pub mod path_test;
pub mod reveal;
pub mod reveal_settings;
pub mod screen;
pub mod spaces;
pub mod walkers;

use bevy::{gizmos::GizmoPlugin, pbr::PbrPlugin, prelude::*};
use bevy_egui::EguiPrimaryContextPass;

use self::{options::NavGridDebug, reveal::PathReveal};
use crate::{
    grid::nav_grid::NavGrid, schedule::NavGridSystems, space::frames::Frames, space::has_spaces,
};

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
            .init_resource::<path_test::PathTest>()
            .register_type::<(NavGridDebug, PathReveal)>();
    }

    // Here, so that the order of the plugins does not matter.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<NavGrid>() {
            return warn!("the navigation view has nothing to show; add `NavGridPlugin`");
        }
        history::install(app);
        let logic = (reveal::advance_reveals, path_test::run_path_test)
            .chain()
            .after(NavGridSystems::Report);
        app.add_systems(PostUpdate, logic);
        if app.world().contains_resource::<Assets<Mesh>>() {
            app.init_resource::<floors::Drawn>()
                .init_resource::<field::DrawnField>()
                .init_resource::<spaces::Roots>()
                .add_systems(
                    PostUpdate,
                    spaces::move_roots
                        .run_if(has_spaces)
                        .after(NavGridSystems::Carry)
                        .before(TransformSystems::Propagate),
                )
                .add_systems(Update, (field::update_field, floors::update_floors).chain());
        }
        if app.world().resource::<Frames>().projection.plane().is_some() {
            material::install_flat(app);
        } else if app.is_plugin_added::<PbrPlugin>() {
            material::install(app);
        }
        if app.is_plugin_added::<GizmoPlugin>() {
            lines::install(app);
            walkers::install(app);
        }
        egui_setup::install(app);
        app.add_systems(EguiPrimaryContextPass, (screen::show_legend, screen::show_banner).chain());
    }
}
