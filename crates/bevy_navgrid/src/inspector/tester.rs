//! The page that tries a path between two clicks.

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::{Barrier, Path, PathError, PathQuery};

use super::{
    form::{edit_point, show_error},
    pointer::{NavPointer, Picking},
    probe::{collider_name, lock_at, name_of, verdict},
    state::InspectorTab,
    view::{chosen_grid, edit_options, pick_walker},
};
use crate::{
    debug::{
        lines::{NavGizmos, pin},
        options::NavGridDebug,
        palette::BLUE,
        path_test::PathTest,
        screen::unit_of,
        spaces::Shown,
    },
    grid::id::NavId,
    overlay::link::PlatformLink,
};

#[derive(Resource, Default)]
pub struct Tester {
    /// A start that waits for its goal.
    start: Option<Vec3>,
}

pub fn take_click(
    mut commands: Commands,
    mut tester: ResMut<Tester>,
    picking: Res<Picking>,
    pointer: NavPointer,
) {
    if picking.tool == Some(InspectorTab::Path)
        && picking.clicked
        && let Some(point) = pointer.point_in_chosen()
    {
        let query = tester.start.take().map(|start| PathQuery::new(start, point));
        tester.start = query.is_none().then_some(point);
        // The pointer reads the options, so they are written afterwards.
        commands.queue(|world: &mut World| {
            edit_options(world, |options, _| {
                (options.enabled, options.selected, options.sides) = (true, query, true)
            })
        });
    }
}

pub fn draw_pin(
    mut gizmos: Gizmos<NavGizmos>,
    tester: Res<Tester>,
    picking: Res<Picking>,
    shown: Shown,
) {
    if let Some(start) = tester.start.filter(|_| picking.tool == Some(InspectorTab::Path)) {
        shown.draw_in(shown.chosen().space, &mut gizmos, |gizmos| {
            pin(gizmos, shown.frames.projection.to_grid(start), BLUE)
        });
    }
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    ui.label(if world.resource::<Tester>().start.is_some() {
        "Now click a goal."
    } else {
        "Click a start on the level."
    });
    edit_options(world, |options, world| {
        pick_walker(options, world, ui);
        let Some(query) = &mut options.selected else { return };
        edit_point(ui, "Start", &mut query.start);
        edit_point(ui, "Goal", &mut query.goal);
        if ui.button("Clear").clicked() {
            options.selected = None;
        }
        ui.separator();
        show_findings(world, options, ui);
    });
}

fn show_findings(world: &World, options: &NavGridDebug, ui: &mut egui::Ui) {
    let Some(findings) = &world.resource::<PathTest>().findings else {
        ui.label(if options.enabled { "Searching…" } else { "The view is switched off." });
        return;
    };
    let projection = &chosen_grid(world).projection;
    egui::Grid::new("modes").striped(true).show(ui, |ui| {
        ["Mode", "Outcome", "Length", "Cost", "Nodes", "Time"]
            .into_iter()
            .for_each(|title| drop(ui.strong(title)));
        ui.end_row();
        for (mode, report, time) in &findings.by_mode {
            let outcome = match &report.result {
                Ok(path) if path.is_partial() => "partial",
                Ok(_) if findings.snapped[1].is_some() => "nearby",
                Ok(_) => "found",
                Err(PathError::NoPath) => "no path",
                Err(PathError::LimitReached) => "limit",
                Err(_) => "invalid",
            };
            let figures = report
                .result
                .as_ref()
                .map(|path| projection.to_game([path.length(), path.cost()]))
                .map(|[length, cost]| {
                    [format!("{length:.1}{}", unit_of(projection)), format!("{cost:.1}")]
                });
            let [length, cost] = figures.unwrap_or_default();
            for text in [
                format!("{mode:?}"),
                outcome.into(),
                length,
                cost,
                report.expanded.to_string(),
                format!("{time:.0?}"),
            ] {
                ui.label(text);
            }
            ui.end_row();
        }
    });
    for gate in findings.traced.result.iter().flat_map(Path::gates) {
        let (name, how) = (
            gate.id.entity().map(|entity| name_of(world, entity)),
            if gate.is_open { "open" } else { "shut" },
        );
        ui.label(format!("Through {}, which is {how}", name.unwrap_or_default()));
    }
    let links = findings.traced.result.iter().flat_map(Path::links);
    for ride in links.filter_map(|link| world.get::<PlatformLink>(link.id.entity()?)) {
        ui.label(format!(
            "By {}, between stops {} and {}",
            name_of(world, ride.platform),
            ride.stops[0],
            ride.stops[1]
        ));
    }
    if let Some(Barrier::Locked(lock)) = findings.separation.map(|separation| separation.barrier) {
        show_error(ui, lock_at(world, lock));
    } else if let Some(separation) = projection.to_game(findings.separation) {
        let Vec3 { x, y, z } = separation.near.position.midpoint(separation.far.position);
        ui.label(format!(
            "Regions {} and {} come closest at ({x:.1}, {y:.1}, {z:.1}):",
            separation.near.region, separation.far.region
        ));
        let culprit =
            separation.culprit.map(|collider| format!(", at {}", collider_name(world, collider)));
        show_error(ui, format!("{}{}", separation.barrier, culprit.unwrap_or_default()));
    } else if let Err(error) = &findings.traced.result {
        show_error(ui, error);
    }
    for (end, metres) in ["start", "goal"].into_iter().zip(projection.to_game(findings.snapped)) {
        if let Some(metres) = metres {
            show_error(
                ui,
                format!(
                    "The {end} is not on walkable ground. A floor {metres:.2}{} away stands in \
                     for it.",
                    unit_of(projection)
                ),
            );
        }
    }
    if let Some(report) = &findings.refused {
        ui.label(verdict(world, &options.view(chosen_grid(world)).projected(projection), report));
    }
}
