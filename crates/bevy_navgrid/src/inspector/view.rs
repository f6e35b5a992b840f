//! The page of the view's layers.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    filter::edit_filter,
    form::{Form, slider},
    probe::name_of,
};
use crate::{
    debug::path_test::PathTest,
    debug::{
        options::{FloorColors, HeightSlice, NavGridDebug},
        reveal_settings::RevealSettings,
    },
    grid::nav_grid::NavGrid,
    requests::fields::NavField,
    space::{Space, frames::Frames, parts::part_of},
};

/// Edits a copy, so that the view sees a change only when there is one.
pub fn edit_options(world: &mut World, edit: impl FnOnce(&mut NavGridDebug, &World)) {
    let mut options = world.resource::<NavGridDebug>().clone();
    edit(&mut options, world);
    world.resource_mut::<NavGridDebug>().set_if_neq(options);
}

/// The grid that the pages are about.
pub fn chosen_grid(world: &World) -> &NavGrid {
    part_of(world, Space(world.resource::<NavGridDebug>().space))
        .unwrap_or_else(|| world.resource())
}

pub fn pick_space(world: &mut World, ui: &mut egui::Ui) {
    edit_options(world, |options, world| {
        let (frames, before) = (world.resource::<Frames>(), options.space);
        options.space.take_if(|space| frames.get(Space::of(*space)).is_none());
        let name =
            |space: Option<Entity>| space.map_or("The world".into(), |space| name_of(world, space));
        if frames.iter().next().is_some() {
            egui::ComboBox::from_label("Space").selected_text(name(options.space)).show_ui(
                ui,
                |ui| {
                    for space in [None].into_iter().chain(frames.iter().map(|(space, _)| space.0)) {
                        ui.selectable_value(&mut options.space, space, name(space));
                    }
                },
            );
        }
        options.selected.take_if(|_| options.space != before);
    });
}

pub fn pick_profile(name: &mut Option<String>, grid: &NavGrid, ui: &mut egui::Ui) {
    let profiles = &grid.settings().profiles;
    let shown =
        profiles.iter().position(|profile| Some(&profile.name) == name.as_ref()).unwrap_or(0);
    ui.horizontal_wrapped(|ui| {
        ui.label("Profile");
        for (index, profile) in profiles.iter().enumerate() {
            if ui.selectable_label(index == shown, &profile.name).clicked() {
                *name = Some(profile.name.clone());
            }
        }
    });
}

pub fn pick_walker(options: &mut NavGridDebug, world: &World, ui: &mut egui::Ui) {
    pick_profile(&mut options.profile, chosen_grid(world), ui);
    edit_filter(&mut options.filter, world, ui);
}

fn pick_colors(options: &mut NavGridDebug, world: &World, ui: &mut egui::Ui) {
    let (has_sides, is_flat) = (
        world.resource::<PathTest>().sides().is_some(),
        chosen_grid(world).projection.plane().is_some(),
    );
    ui.horizontal_wrapped(|ui| {
        use FloorColors::*;
        for colors in [Walkability, Cost, Region].into_iter().chain((!is_flat).then_some(Height)) {
            let is_shown = options.colors == colors && !(has_sides && options.sides);
            if ui.selectable_label(is_shown, format!("{colors:?}")).clicked() {
                (options.colors, options.sides) = (colors, options.sides && !has_sides);
            }
        }
        if has_sides {
            options.sides |=
                ui.selectable_label(options.sides, "Sides of the tested path").clicked();
        }
    });
}

fn pick_field(options: &mut NavGridDebug, world: &World, ui: &mut egui::Ui) {
    const MOST_LISTED: usize = 16;
    let Some(mut fields) = world.try_query::<(Entity, &NavField)>() else { return };
    ui.horizontal_wrapped(|ui| {
        for (entity, field) in fields.iter(world).take(MOST_LISTED) {
            let (is_shown, stale) =
                (options.field == Some(entity), if field.is_stale() { ", stale" } else { "" });
            let label = ui
                .selectable_label(is_shown, format!("Field of {}{stale}", name_of(world, entity)));
            if label.on_hover_text("Draws it in place of the floors.").clicked() {
                options.field = (!is_shown).then_some(entity);
            }
        }
    });
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    edit_options(world, |options, world| {
        ui.checkbox(&mut options.enabled, "Show the view");
        ui.add_enabled_ui(options.enabled, |ui| {
            pick_walker(options, world, ui);
            edit_slice(options, chosen_grid(world), ui);
            ui.separator();
            ui.checkbox(&mut options.floors, "Floors");
            pick_colors(options, world, ui);
            pick_field(options, world, ui);
            for (layer, name, help) in [
                (&mut options.legend, "Legend", "A key to the colours."),
                (
                    &mut options.coarse_graph,
                    "Coarse graph",
                    "The graph on which the fast mode plans.",
                ),
                (
                    &mut options.links,
                    "Links",
                    "Purple works, vermilion has an end with no floor, grey is for other profiles \
                     or keys. Green lanes join two spaces.",
                ),
                (
                    &mut options.zones,
                    "Cost zones",
                    "Vermilion ones are impassable, and the filter has the key to grey ones.",
                ),
                (
                    &mut options.gates,
                    "Gates",
                    "Green is open, sky blue may be opened, vermilion is locked.",
                ),
                (&mut options.obstacles, "Obstacle boxes", "Grey ones do not block now."),
                (&mut options.rescans, "Rescans", "A flash on each box that was scanned again."),
                (
                    &mut options.paths,
                    "Paths",
                    "Yellow ones are partial, and vermilion ones blocked. In a crowd, only the \
                     chosen agent and the troubled have theirs drawn.",
                ),
                (
                    &mut options.agents,
                    "Agents' states",
                    "A ring in the colour of the state, and the velocity.",
                ),
                (&mut options.jams, "Jams", "Where the crowd has lately been held up."),
                (
                    &mut options.expanded,
                    "Expanded nodes",
                    "Where the query of the Path page looked.",
                ),
            ] {
                ui.checkbox(layer, name).on_hover_text(help);
            }
        });
    });
}

fn edit_slice(options: &mut NavGridDebug, grid: &NavGrid, ui: &mut egui::Ui) {
    if grid.projection.plane().is_some() {
        return;
    }
    let mut is_sliced = options.slice.is_some();
    ui.checkbox(&mut is_sliced, "Height slice")
        .on_hover_text("Draws only some heights, through the level's walls and roofs.");
    if !is_sliced {
        options.slice = None;
        return;
    }
    let (lowest, highest) =
        options.view(grid).bounds().map_or((0.0, 0.0), |bounds| (bounds.min.y, bounds.max.y));
    let heights = lowest.floor() - 1.0..=highest.ceil() + 1.0;
    let slice = options.slice.get_or_insert(HeightSlice::new(*heights.start(), lowest + 1.5));
    ui.add(slider(&mut slice.top, heights.clone()).suffix(" m").text("Top"));
    ui.add(slider(&mut slice.bottom, heights).suffix(" m").text("Bottom"));
}

pub fn edit_reveal(world: &mut World, form: &mut Form) {
    edit_options(world, |options, _| {
        form.group("Path reveal", "reveal.", false, |form| {
            let (reveal, usual) = (&mut options.reveal, RevealSettings::default());
            form.number("countdown", "", 0..=10, &mut reveal.countdown, usual.countdown);
            form.number(
                "seconds_per_count",
                " s",
                0.0..=2.0,
                &mut reveal.seconds_per_count,
                usual.seconds_per_count,
            );
            form.number(
                "seconds_per_waypoint",
                " s",
                0.0..=0.5,
                &mut reveal.seconds_per_waypoint,
                usual.seconds_per_waypoint,
            );
            form.number("spacing", " m", 0.3..=5.0, &mut reveal.spacing, usual.spacing);
            form.number("cube_size", " m", 0.1..=1.0, &mut reveal.cube_size, usual.cube_size);
        });
    });
}
