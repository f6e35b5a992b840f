//! The page of settings.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::{Bounds, Cost, Directions, GridSettings, Profile, SearchMode, SearchSettings};

use super::{
    draft::{Draft, file_error},
    form::{Form, edit_point, show_error, slider},
    state::NavGridInspector,
    view,
};
use crate::{
    asset::help::help_for,
    clock::{Clock, Lockstep},
    grid::nav_grid::NavGrid,
    settings::{Execution, RequestSettings, ScanArea, ScanSettings},
};

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    file_error(world).into_iter().for_each(|error| show_error(ui, error));
    world.resource_scope(|world, mut draft: Mut<Draft>| {
        let draft = &mut *draft;
        let (before, error) = (draft.settings.clone(), draft.settings.validate().err());
        show_buttons(draft, world.resource(), error.is_none(), ui);
        // Always one row, or a slider would move from under the pointer as its value turns bad.
        match &error {
            Some(error) => drop(
                ui.add(
                    egui::Label::new(
                        egui::RichText::new(format!("Not applied: see {}", error.field))
                            .color(ui.visuals().warn_fg_color),
                    )
                    .truncate(),
                )
                .on_hover_text(error.to_string()),
            ),
            None if world.contains_resource::<Lockstep>() => {
                show_error(ui, "In lockstep, a change here parts this peer from the rest.")
            }
            None => drop(ui.label("Changes apply as soon as they rest.")),
        }
        let (form, settings) = (&mut Form::new(ui, error.as_ref()), &mut draft.settings);
        form.projection = world.resource::<NavGrid>().projection.clone();
        form.group("Grid", "grid.", true, |form| {
            edit_grid(form, &mut settings.grid, &mut draft.new_area)
        });
        if form.projection.plane().is_none() {
            form.group("Scanned area", "scan.", false, |form| {
                edit_scan(form, &mut settings.scan, world.resource())
            });
        }
        form.group("Requests", "requests.", false, |form| {
            edit_requests(form, &mut settings.requests)
        });
        form.group("Execution", "execution.", false, |form| {
            edit_execution(form, &mut settings.execution)
        });
        view::edit_reveal(world, form);
        if draft.settings != before {
            (draft.edited_at, draft.saved) = (Some(world.resource::<Clock>().seconds), None);
        }
    });
}

fn show_buttons(
    draft: &mut Draft,
    inspector: &NavGridInspector,
    is_valid: bool,
    ui: &mut egui::Ui,
) {
    let file = draft.file(inspector);
    ui.horizontal(|ui| {
        if ui
            .add_enabled(is_valid, egui::Button::new("Save"))
            .on_hover_text(file.display().to_string())
            .clicked()
        {
            let name = file.file_name().unwrap_or_default().display();
            draft.saved = Some(
                draft
                    .settings
                    .save(&file)
                    .map(|()| format!("Saved {name}"))
                    .map_err(|error| error.to_string()),
            );
        }
        let reset = ui.add_enabled(draft.first.is_some(), egui::Button::new("Reset all"));
        if reset.on_hover_text("To the settings that the game started with").clicked()
            && let Some(first) = &draft.first
        {
            draft.settings.clone_from(first);
        }
        if let Some(Ok(text)) = &draft.saved {
            ui.label(text);
        }
    });
    if let Some(Err(text)) = &draft.saved {
        show_error(ui, text);
    }
}

fn edit_grid(form: &mut Form, grid: &mut GridSettings, new_area: &mut String) {
    let usual = GridSettings::default();
    form.length("cell_size", 0.05..=2.0, &mut grid.cell_size, usual.cell_size);
    if form.projection.plane().is_none() {
        form.switch("two_sided", &mut grid.two_sided, usual.two_sided);
    }
    let (mut removed, can_remove) = (None, grid.profiles.len() > 1);
    for (index, profile) in grid.profiles.iter_mut().enumerate() {
        form.group(
            &format!("Profile: {}", profile.name),
            &format!("profiles[{index}]."),
            index == 0,
            |form| {
                edit_profile(form, profile, &grid.areas);
                if can_remove && form.ui.button("Remove profile").clicked() {
                    removed = Some(index);
                }
            },
        );
    }
    removed.map(|index| grid.profiles.remove(index));
    if form
        .ui
        .button("Add profile")
        .on_hover_text(help_for("profiles").unwrap_or_default())
        .clicked()
    {
        let unused = (2..)
            .map(|number| format!("body {number}"))
            .find(|name| grid.profiles.iter().all(|profile| profile.name != *name));
        grid.profiles.extend(unused.map(Profile::new));
    }
    form.explain("profiles");
    form.group("Area costs", "areas.", false, |form| edit_areas(form, grid, &usual, new_area));
    form.group("Search", "search.", false, |form| edit_search(form, &mut grid.search));
    form.group("Limits", "", false, |form| {
        form.number("max_columns", "", 1 << 16..=1 << 30, &mut grid.max_columns, usual.max_columns);
        form.number("max_floors", "", 1..=4096, &mut grid.max_floors, usual.max_floors);
    });
}

fn edit_profile(form: &mut Form, profile: &mut Profile, areas: &BTreeMap<String, Cost>) {
    let usual = Profile::default();
    form.row("name", &mut profile.name, usual.name, |ui, name| {
        ui.add(egui::TextEdit::singleline(name).desired_width(140.0)) | ui.label("Name")
    });
    form.length("radius", 0.0..=2.5, &mut profile.radius, usual.radius);
    if form.projection.plane().is_none() {
        form.length("height", 0.1..=6.0, &mut profile.height, usual.height);
        form.length("step", 0.0..=2.0, &mut profile.step, usual.step);
        form.number("slope", "°", 0.0..=85.0, &mut profile.slope, usual.slope);
        form.length("drop", 0.0..=10.0, &mut profile.drop, usual.drop);
        form.length("jump", 0.0..=6.0, &mut profile.jump, usual.jump);
        form.length("climb", 0.0..=4.0, &mut profile.climb, usual.climb);
    }
    form.group("Moves and costs", "", false, |form| {
        form.choice("directions", &[Directions::Four, Directions::Eight], &mut profile.directions);
        form.number(
            "straight_cost",
            "",
            0.1..=10.0,
            &mut profile.straight_cost,
            usual.straight_cost,
        );
        form.number(
            "diagonal_cost",
            "",
            0.1..=10.0,
            &mut profile.diagonal_cost,
            usual.diagonal_cost,
        );
        for (name, shared) in areas {
            let mut cost = profile.areas.get(name).copied();
            form.row(&format!("areas.{name}"), &mut cost, None, |ui, own| {
                let mut cost = own.unwrap_or(*shared);
                let response = edit_cost(ui, name, &mut cost);
                *own = if cost == own.unwrap_or(*shared) { *own } else { Some(cost) };
                response.on_hover_text(help_for("profile.areas").unwrap_or_default())
            });
            profile.areas.remove(name);
            profile.areas.extend(cost.map(|cost| (name.clone(), cost)));
        }
    });
}

fn edit_cost(ui: &mut egui::Ui, name: &str, cost: &mut Cost) -> egui::Response {
    let mut is_closed = *cost == Cost::Impassable;
    if ui
        .checkbox(
            &mut is_closed,
            if *cost == Cost::Impassable { format!("{name} is impassable") } else { String::new() },
        )
        .on_hover_text("Impassable")
        .changed()
    {
        *cost = if is_closed { Cost::Impassable } else { Cost::Times(1.0) };
    }
    match cost {
        Cost::Times(multiplier) => ui.add(slider(multiplier, 0.1..=20.0).prefix("× ").text(name)),
        _ => ui.response(),
    }
}

fn edit_areas(
    form: &mut Form,
    grid: &mut GridSettings,
    usual: &GridSettings,
    new_area: &mut String,
) {
    grid.areas.retain(|name, cost| {
        let mut stays = true;
        form.row(
            name,
            cost,
            usual.areas.get(name).copied().unwrap_or(Cost::Times(1.0)),
            |ui, cost| {
                let response =
                    edit_cost(ui, name, cost).on_hover_text(help_for("areas").unwrap_or_default());
                stays = !ui.small_button("🗙").on_hover_text("Remove this area").clicked();
                response
            },
        );
        let mut share = grid.area_speeds.remove(name).unwrap_or(1.0);
        form.row(&format!("speed in {name}"), &mut share, 1.0, |ui, share| {
            let response =
                ui.add(egui::DragValue::new(share).range(0.01..=100.0).speed(0.01).prefix("× "));
            ui.label(format!("speed in {name}"));
            response.on_hover_text(help_for("area_speeds").unwrap_or_default())
        });
        if stays && share != 1.0 {
            grid.area_speeds.insert(name.clone(), share);
        }
        for profile in grid.profiles.iter_mut().filter(|_| !stays) {
            profile.areas.remove(name);
        }
        stays
    });
    form.ui.horizontal(|ui| {
        ui.add(egui::TextEdit::singleline(new_area).hint_text("name").desired_width(120.0));
        if ui.add_enabled(!new_area.is_empty(), egui::Button::new("Add area")).clicked() {
            grid.areas.entry(std::mem::take(new_area)).or_insert(Cost::Times(1.0));
        }
    });
}

fn edit_search(form: &mut Form, search: &mut SearchSettings) {
    let usual = SearchSettings::default();
    form.choice("mode", &[SearchMode::Auto, SearchMode::Exact, SearchMode::Fast], &mut search.mode);
    form.length("fast_beyond", 0.0..=200.0, &mut search.fast_beyond, usual.fast_beyond);
    form.switch("smooth", &mut search.smooth, usual.smooth);
    form.row("max_expanded", &mut search.max_expanded, usual.max_expanded, |ui, limit| {
        let mut is_limited = limit.is_some();
        let response = ui.checkbox(&mut is_limited, "Max expanded");
        *limit = is_limited.then(|| limit.unwrap_or(10_000));
        limit.as_mut().map(|nodes| ui.add(egui::DragValue::new(nodes).speed(50).suffix(" nodes")));
        response
    });
    form.length("snap_horizontal", 0.0..=10.0, &mut search.snap_horizontal, usual.snap_horizontal);
    form.length("snap_vertical", 0.0..=10.0, &mut search.snap_vertical, usual.snap_vertical);
}

fn edit_scan(form: &mut Form, scan: &mut ScanSettings, grid: &NavGrid) {
    let usual = ScanSettings::default();
    form.row("area", &mut scan.area, usual.area, |ui, area| {
        ui.selectable_value(area, ScanArea::Auto, "Auto");
        ui.selectable_value(area, ScanArea::Anchors, "Anchors");
        ui.selectable_value(area, ScanArea::EachAnchor, "Each");
        let is_fixed = matches!(area, ScanArea::Fixed(_));
        if ui.selectable_label(is_fixed, "Fixed").clicked() && !is_fixed {
            *area = ScanArea::Fixed(
                grid.default_view()
                    .bounds()
                    .unwrap_or(Bounds::around(Vec3::ZERO, Vec3::splat(20.0)))
                    .grown(1.0),
            );
        }
        ui.label("Area")
    });
    if let ScanArea::Fixed(bounds) = &mut scan.area {
        edit_point(form.ui, "Min", &mut bounds.min);
        edit_point(form.ui, "Max", &mut bounds.max);
    }
    form.number("padding", " m", 0.0..=200.0, &mut scan.padding, usual.padding);
    form.number("max_growth", " m", 0.0..=500.0, &mut scan.max_growth, usual.max_growth);
    form.number("vast_size", " m", 50.0..=10_000.0, &mut scan.vast_size, usual.vast_size);
    form.row("groups", &mut scan.groups, usual.groups, |ui, groups| {
        ui.add(egui::DragValue::new(groups).hexadecimal(8, false, true)) | ui.label("Groups")
    });
}

fn edit_requests(form: &mut Form, requests: &mut RequestSettings) {
    let usual = RequestSettings::default();
    form.number("timeout", " s", 0.1..=600.0, &mut requests.timeout, usual.timeout);
    form.number("max_retries", "", 0..=32, &mut requests.max_retries, usual.max_retries);
    form.number("max_waiting", "", 1..=1_000_000, &mut requests.max_waiting, usual.max_waiting);
    form.number("cache_size", "", 0..=4096, &mut requests.cache_size, usual.cache_size);
}

fn edit_execution(form: &mut Form, execution: &mut Execution) {
    let usual = Execution::default();
    form.switch("inline", &mut execution.inline, usual.inline);
    form.number(
        "tiles_per_frame",
        "",
        1..=256,
        &mut execution.tiles_per_frame,
        usual.tiles_per_frame,
    );
    form.number(
        "nodes_per_frame",
        "",
        100..=1_000_000,
        &mut execution.nodes_per_frame,
        usual.nodes_per_frame,
    );
}
