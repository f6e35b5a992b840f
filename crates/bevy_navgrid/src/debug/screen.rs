//! What the view writes on the screen: the legend, and the words of a reveal.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, egui};
use navgrid::{Projection, Refusal};

use super::{
    cell_mesh::Paint,
    field::DrawnField,
    floors::Drawn,
    history::History,
    options::NavGridDebug,
    palette,
    path_test::PathTest,
    reveal::{PathReveal, RevealPhase},
};
use crate::{agent::components::NavAgent, space::frames::Frames};

/// Seconds for which "Start!" and "Finish!" show.
const LINGER: f32 = 1.5;

/// What follows a length.
pub fn unit_of(projection: &Projection) -> &'static str {
    if projection.plane().is_some() { " units" } else { " m" }
}

fn named(entries: &[(Color, &str)]) -> Vec<(Color, String)> {
    entries.iter().map(|(color, name)| (*color, (*name).to_owned())).collect()
}

fn key_to(paint: Paint, is_flat: bool) -> (&'static str, Vec<(Color, String)>) {
    let needs_heights =
        |refusal| matches!(refusal, Refusal::TooSteep | Refusal::LowCeiling | Refusal::OnObstacle);
    let refusals = paint.refusals().filter(|(refusal, _)| !(is_flat && needs_heights(*refusal)));
    let refusals = refusals.map(|(refusal, color)| (color, refusal.to_string()));
    match paint {
        Paint::Walkability => (
            "Floors",
            [(palette::WALKABLE, "walkable".into())].into_iter().chain(refusals).collect(),
        ),
        Paint::Cost => {
            let costs =
                [0.5, 1.0, 2.0, 4.0, 8.0].map(|cost| (palette::of_cost(cost), format!("× {cost}")));
            ("Cost", costs.into_iter().chain(refusals).collect())
        }
        Paint::Region => (
            "Regions",
            named(&[
                (palette::REGIONS[0], "one colour: joined by walking"),
                (palette::REGIONS[1], "six colours repeat"),
            ]),
        ),
        Paint::Height { lowest, highest } => {
            let entry =
                |share: f32| (palette::ramp(share), format!("{} m", lowest.lerp(highest, share)));
            ("Height", [1.0, 0.75, 0.5, 0.25, 0.0].map(entry).into())
        }
        Paint::Sides(_) => (
            "The tested path has no way",
            named(&[
                (palette::BLUE, "the start's side"),
                (palette::ORANGE, "the goal's side"),
                (palette::GREY, "other regions"),
            ]),
        ),
    }
}

pub(super) fn show_legend(
    mut contexts: EguiContexts,
    options: Res<NavGridDebug>,
    drawn: Option<Res<Drawn>>,
    field: Option<Res<DrawnField>>,
    agents: Query<(), With<NavAgent>>,
    frames: Res<Frames>,
    path_test: Res<PathTest>,
    history: Res<History>,
) {
    if !options.enabled || !options.legend {
        return;
    }
    let states = || {
        let mut entries =
            Vec::from(palette::STATES.map(|(_, name, color)| (color, name.to_owned())));
        entries.dedup();
        ("Agents", entries)
    };
    let floors = drawn
        .and_then(|drawn| drawn.paint())
        .map(|paint| key_to(paint, frames.projection.plane().is_some()));
    let floors = floors.or(field.and_then(|field| field.greatest_cost).map(|greatest| {
        let entry = |share: f32| {
            (
                palette::ramp(1.0 - share),
                format!("{:.0}{}", share * greatest, unit_of(&frames.projection)),
            )
        };
        ("Walk to a source", [0.0, 0.25, 0.5, 0.75, 1.0].map(entry).into())
    }));
    let has_nodes = options.expanded
        && path_test.findings.as_ref().is_some_and(|found| !found.traced.trace.is_empty());
    let keys = [
        floors,
        has_nodes.then(|| ("Search", named(&[(palette::MINT, "an expanded node")]))),
        (options.jams && history.jams().next().is_some()).then(|| {
            ("Jams", named(&[(palette::of_jam(0.0), "slight"), (palette::of_jam(1.0), "bad")]))
        }),
        (options.agents && !agents.is_empty()).then(states),
        options.agent.map(|_| {
            (
                "The chosen agent",
                named(&[
                    (palette::SKY, "route and velocity"),
                    (palette::GREEN, "wanted velocity"),
                    (palette::WHITE, "track"),
                    (palette::GREY, "neighbours"),
                ]),
            )
        }),
    ];
    let keys = Vec::from_iter(keys.into_iter().flatten());
    let Some(context) = contexts.ctx_mut().ok().filter(|_| !keys.is_empty()) else { return };
    let area = egui::Area::new("navgrid legend".into())
        .anchor(egui::Align2::LEFT_BOTTOM, [12.0, -12.0])
        .interactable(false);
    area.show(context, |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            palette::brighten_text(ui);
            ui.spacing_mut().interact_size.y = 12.0;
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for (title, entries) in keys {
                ui.strong(title);
                for (color, name) in entries {
                    ui.horizontal(|ui| {
                        let (swatch, _) =
                            ui.allocate_exact_size([12.0; 2].into(), egui::Sense::empty());
                        ui.painter().rect(
                            swatch,
                            2.0,
                            palette::to_egui(color),
                            (1.0, egui::Color32::GRAY),
                            egui::StrokeKind::Inside,
                        );
                        ui.label(name);
                    });
                }
            }
        });
    });
}

pub(super) fn show_banner(mut contexts: EguiContexts, reveals: Query<&PathReveal>) {
    let is_announced = |reveal: &&PathReveal| match reveal.phase() {
        RevealPhase::Waiting => false,
        RevealPhase::Countdown(_) => true,
        RevealPhase::Revealing => reveal.is_first && reveal.elapsed < LINGER,
        RevealPhase::Finished => reveal.elapsed < LINGER,
    };
    let (Some(reveal), Ok(context)) = (reveals.iter().find(is_announced), contexts.ctx_mut())
    else {
        return;
    };
    let painter =
        context.layer_painter(egui::LayerId::new(egui::Order::Foreground, "navgrid banner".into()));
    let place = context.content_rect().center_top() + egui::vec2(0.0, 14.0);
    for (offset, color) in
        [(2.0, egui::Color32::from_black_alpha(160)), (0.0, egui::Color32::WHITE)]
    {
        painter.text(
            place + egui::Vec2::splat(offset),
            egui::Align2::CENTER_TOP,
            reveal.phase(),
            egui::FontId::proportional(56.0),
            color,
        );
    }
}
