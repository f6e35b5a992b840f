//! The egui inspector.

pub mod agents;
pub mod draft;
pub mod filter;
pub mod form;
pub mod grid_file;
pub mod pointer;
pub mod probe;
pub mod settings;
pub mod state;
pub mod stats;
pub mod tester;
pub mod view;

use bevy::{gizmos::GizmoPlugin, input::InputSystems, prelude::*};
use bevy_egui::{EguiContext, EguiPreUpdateSet, EguiPrimaryContextPass, PrimaryEguiContext, egui};

use self::state::{InspectorTab, NavGridInspector};
use crate::{
    debug::{
        NavGridDebugPlugin,
        late::add_late,
        options::NavGridDebug,
        palette::{VERMILION, brighten_text, to_egui},
        path_test::PathTest,
    },
    grid::{nav_grid::NavGrid, status::NavGridStatus},
    space::{Space, parts::part_of},
};

impl NavGridInspector {
    /// Draws the inspector into any egui panel, such as one of the game's own editor.
    pub fn show(world: &mut World, ui: &mut egui::Ui) {
        ui.scope(|ui| Self::show_pages(world, ui));
    }

    fn show_pages(world: &mut World, ui: &mut egui::Ui) {
        brighten_text(ui);
        let Some(mut tab) = world
            .get_resource::<Self>()
            .map(|inspector| inspector.tab)
            .filter(|_| world.contains_resource::<draft::Draft>())
        else {
            ui.label("Add NavGridPlugin and NavGridInspectorPlugin to the app.");
            return;
        };
        view::pick_space(world, ui);
        let chosen = Space(world.resource::<NavGridDebug>().space);
        show_status(
            part_of(world, chosen).unwrap_or_else(|| world.resource()),
            view::chosen_grid(world),
            ui,
        );
        ui.horizontal(|ui| {
            use InspectorTab::*;
            for choice in [Settings, View, Probe, Path, Stats, Agents] {
                ui.selectable_value(&mut tab, choice, format!("{choice:?}"));
            }
        });
        world.resource_mut::<Self>().map_unchanged(|inspector| &mut inspector.tab).set_if_neq(tab);
        let mut picking = world.resource_mut::<pointer::Picking>();
        let is_panel = ui.layer_id().order == egui::Order::Background;
        (picking.shown, picking.panel) =
            (Some(tab), is_panel.then(|| ui.max_rect() * ui.ctx().zoom_factor()));
        ui.separator();
        show_notices(world, tab, ui);
        egui::ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| match tab {
            InspectorTab::Settings => settings::show(world, ui),
            InspectorTab::View => view::show(world, ui),
            InspectorTab::Probe => probe::show(world, ui),
            InspectorTab::Path => tester::show(world, ui),
            InspectorTab::Stats => stats::show(world, ui),
            InspectorTab::Agents => agents::show(world, ui),
        });
    }
}

/// What one page has left on, and would puzzle whoever is on another.
fn show_notices(world: &mut World, tab: InspectorTab, ui: &mut egui::Ui) {
    if tab != InspectorTab::Agents && agents::pause::is_paused(world) {
        form::show_error(ui, "The agents are paused, on the Agents page.");
    }
    view::edit_options(world, |options, world| {
        if tab != InspectorTab::Path
            && options.sides
            && world.resource::<PathTest>().sides().is_some()
        {
            ui.horizontal(|ui| {
                form::show_error(ui, "The colours show why a tested path fails.");
                options.selected.take_if(|_| ui.button("End the test").clicked());
            });
        }
    });
}

fn show_status(status: &NavGridStatus, grid: &NavGrid, ui: &mut egui::Ui) {
    let cells = grid.default_view().walkable_cells();
    let (progress, text) = match &status.waiting_for {
        Some(what) => (0.0, format!("Waiting for {what}")),
        None if status.rebuilding => (status.progress, "Rebuilding".into()),
        None if !status.ready => (status.progress, "Scanning".into()),
        None if cells == 0 => {
            let text = egui::RichText::new("No cell is walkable. The Probe says why.")
                .color(egui::Color32::WHITE);
            ui.add(egui::ProgressBar::new(1.0).fill(to_egui(VERMILION)).text(text));
            return;
        }
        None => (1.0, format!("Ready: {cells} walkable cells")),
    };
    ui.add(egui::ProgressBar::new(progress).text(text));
}

/// A window in which to tune the settings and find out why a path goes where it does.
///
/// It adds [`NavGridDebugPlugin`] and `EguiPlugin` unless the game does. While it shows, clicks and
/// scrolls on egui's windows are taken out of Bevy's mouse input, and so are left clicks on the
/// level while the Probe or Path page shows, and those on an agent while the Agents page does.
#[derive(Clone, Debug, Default)]
pub struct NavGridInspectorPlugin {
    inspector: Option<NavGridInspector>,
}

impl NavGridInspectorPlugin {
    /// Starts in this state.
    pub fn new(inspector: NavGridInspector) -> Self {
        Self { inspector: Some(inspector) }
    }
}

impl Plugin for NavGridInspectorPlugin {
    fn build(&self, app: &mut App) {
        if let Some(inspector) = &self.inspector {
            app.insert_resource(inspector.clone());
        }
        app.init_resource::<NavGridInspector>()
            .init_resource::<pointer::Picking>()
            .register_type::<NavGridInspector>();
    }

    fn finish(&self, app: &mut App) {
        add_late::<NavGridDebugPlugin>(app);
        if !app.world().contains_resource::<NavGrid>() {
            return;
        }
        draft::install(app);
        agents::pause::install(app);
        let input = (
            toggle,
            pointer::take_input,
            (probe::follow_pointer, tester::take_click, agents::pick::take_click).chain(),
        )
            .chain();
        app.init_resource::<probe::Probe>()
            .init_resource::<tester::Tester>()
            .init_resource::<stats::Plots>()
            .init_resource::<agents::list::Listed>()
            .init_resource::<agents::pick::Sending>()
            .init_resource::<grid_file::LastSave>()
            .add_systems(PreUpdate, input.after(InputSystems).after(EguiPreUpdateSet::ProcessInput))
            .add_systems(EguiPrimaryContextPass, show_window);
        if app.is_plugin_added::<GizmoPlugin>() {
            app.add_systems(Update, (probe::draw_pin, tester::draw_pin).chain());
        }
    }
}

fn toggle(mut inspector: ResMut<NavGridInspector>, keys: Option<Res<ButtonInput<KeyCode>>>) {
    if inspector.toggle_key.zip(keys).is_some_and(|(key, keys)| keys.just_pressed(key)) {
        inspector.open = !inspector.open;
    }
}

fn show_window(
    world: &mut World,
    contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>,
) {
    const WIDTH: f32 = 330.0;
    let mut open = world.resource::<NavGridInspector>().open;
    let Some(context) = contexts
        .single_mut(world)
        .ok()
        .filter(|_| open)
        .map(|mut context| context.get_mut().clone())
    else {
        return;
    };
    let screen = context.content_rect();
    egui::Window::new("Navigation")
        .open(&mut open)
        .default_pos([screen.right() - WIDTH - 28.0, 12.0])
        .default_size([WIDTH, screen.height() - 70.0])
        .show(&context, |ui| NavGridInspector::show(world, ui));
    world
        .resource_mut::<NavGridInspector>()
        .map_unchanged(|inspector| &mut inspector.open)
        .set_if_neq(open);
}
