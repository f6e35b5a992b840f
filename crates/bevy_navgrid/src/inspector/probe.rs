//! The page that reads the floor under the pointer.

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::{ColliderId, FloorReport, GridView, Lock, Refusal};

use super::{
    form::{edit_point, show_error},
    pointer::{NavPointer, Picking},
    state::{InspectorTab, NavGridInspector},
    view::{chosen_grid, edit_options, pick_walker},
};
use crate::{
    debug::{
        lines::{NavGizmos, pin},
        palette::WHITE,
        spaces::Shown,
    },
    grid::id::NavId,
};

#[derive(Resource, Default)]
pub struct Probe {
    /// Where it was last.
    point: Vec3,
    /// Whether it follows a pointer that is over nothing.
    misses: bool,
}

pub fn follow_pointer(
    mut probe: ResMut<Probe>,
    mut inspector: ResMut<NavGridInspector>,
    picking: Res<Picking>,
    pointer: NavPointer,
) {
    let follows =
        picking.tool == Some(InspectorTab::Probe) && (picking.clicked || inspector.probe.is_none());
    let point = follows.then(|| pointer.point_in_chosen());
    probe.misses = point == Some(None) && pointer.ray().is_some();
    if let Some(point) = point.flatten() {
        probe.point = point;
        if picking.clicked {
            inspector.probe = Some(point);
        }
    }
}

pub fn draw_pin(
    mut gizmos: Gizmos<NavGizmos>,
    probe: Res<Probe>,
    picking: Res<Picking>,
    shown: Shown,
) {
    if picking.tool == Some(InspectorTab::Probe) && !probe.misses {
        shown.draw_in(shown.chosen().space, &mut gizmos, |gizmos| {
            pin(gizmos, shown.frames.projection.to_grid(probe.point), WHITE)
        });
    }
}

/// The `Name` of an entity, or of the nearest one above it that has one.
pub fn name_of(world: &World, entity: Entity) -> String {
    let lineage = std::iter::successors(Some(entity), |entity| {
        world.get::<ChildOf>(*entity).map(ChildOf::parent)
    });
    let name = lineage.take(64).find_map(|entity| world.get::<Name>(entity));
    name.map_or_else(|| format!("entity {entity}"), |name| format!("{name} ({entity})"))
}

pub fn collider_name(world: &World, collider: ColliderId) -> String {
    collider
        .entity()
        .map_or_else(|| format!("collider {}", collider.0), |entity| name_of(world, entity))
}

/// Such as "locked: needs key red, at Vault door".
pub fn lock_at(world: &World, lock: Lock) -> String {
    lock.on
        .entity()
        .map_or(lock.to_string(), |entity| format!("{lock}, at {}", name_of(world, entity)))
}

/// Rounded first, so that a floor a hair under zero shows no minus sign.
fn height_of(report: &FloorReport) -> String {
    format!("{:.2} m", (report.position.y * 100.0).round() / 100.0 + 0.0)
}

/// The rule that refused a floor, with the figures that it compared.
pub fn verdict(world: &World, view: &GridView, report: &FloorReport) -> String {
    let (Some(refusal), body) = (report.refusal, view.profile()) else { return "Walkable".into() };
    if let Some(lock) = report.lock {
        return format!("Refused: {}", lock_at(world, lock));
    }
    let figures = match refusal {
        Refusal::TooSteep => format!(" ({:.0}°, limit {:.0}°)", report.slope, body.slope),
        Refusal::LowCeiling => format!(" ({:.2} m, needs {:.2})", report.headroom, body.height),
        Refusal::NearWall | Refusal::NearEdge => format!(" for radius {:.2}", body.radius),
        _ => String::new(),
    };
    let culprit = report.culprit.map(|collider| format!(": {}", collider_name(world, collider)));
    format!("Refused: {refusal}{figures}{}", culprit.unwrap_or_default())
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    ui.label("Point at the level. A click pins the probe.");
    let pinned = world.resource::<NavGridInspector>().probe;
    let (mut point, mut is_pinned) =
        (pinned.unwrap_or(world.resource::<Probe>().point), pinned.is_some());
    edit_point(ui, "Point", &mut point);
    ui.checkbox(&mut is_pinned, "Pinned");
    world.resource_mut::<Probe>().point = point;
    world
        .resource_mut::<NavGridInspector>()
        .map_unchanged(|inspector| &mut inspector.probe)
        .set_if_neq(is_pinned.then_some(point));
    edit_options(world, |options, world| {
        let grid = chosen_grid(world);
        pick_walker(options, world, ui);
        ui.separator();
        if world.resource::<Probe>().misses {
            return show_error(ui, "Nothing that is scanned lies under the pointer.");
        }
        let view = options.view(grid).projected(&grid.projection);
        if grid.is_tile_map {
            ui.label(format!("Tile {}", grid.tile_at(point)));
        }
        let mut reports = view.explain_column(point);
        reports.sort_by(|a, b| {
            (a.position.y - point.y).abs().total_cmp(&(b.position.y - point.y).abs())
        });
        let Some((nearest, others)) = reports.split_first() else {
            return show_error(
                ui,
                if grid.is_tile_map {
                    "This tile has no floor."
                } else {
                    "No scanned collider lies above or below this point."
                },
            );
        };
        show_report(world, &view, nearest, ui);
        if !others.is_empty() {
            ui.separator();
            ui.strong("Above and below");
        }
        for other in others {
            ui.label(format!("{}: {}", height_of(other), verdict(world, &view, other)));
        }
    });
}

fn show_report(world: &World, view: &GridView, report: &FloorReport, ui: &mut egui::Ui) {
    match report.refusal {
        None => drop(ui.strong("Walkable")),
        Some(_) => show_error(ui, verdict(world, view, report)),
    }
    let cell = report.cell.and_then(|cell| view.cell_info(cell));
    let area = chosen_grid(world).settings().area_name(report.area).unwrap_or("plain");
    let rows = [
        ("Height", Some(height_of(report))),
        ("Slope", Some(format!("{:.1}°", report.slope))),
        (
            "Headroom",
            Some(if report.headroom.is_finite() {
                format!("{:.2} m", report.headroom)
            } else {
                "open sky".into()
            }),
        ),
        ("Area", Some(area.to_owned())),
        ("Cost", cell.map(|cell| format!("× {:.2}", cell.cost))),
        ("Region", cell.map(|cell| cell.region.to_string())),
        ("Collider", report.collider.map(|collider| collider_name(world, collider))),
    ];
    // A plane has no heights, which the first three are about.
    let skipped = if chosen_grid(world).projection.plane().is_some() { 3 } else { 0 };
    egui::Grid::new("floor").show(ui, |ui| {
        for (name, value) in
            rows.into_iter().skip(skipped).filter_map(|(name, value)| Some((name, value?)))
        {
            ui.label(name);
            ui.label(value);
            ui.end_row();
        }
    });
}
