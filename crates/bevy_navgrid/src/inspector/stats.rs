//! The page of live figures.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_egui::egui;

use super::form::label_of;
use crate::{
    clock::{Clock, Lockstep},
    debug::palette::{ORANGE, to_egui},
    debug::screen::unit_of,
    grid::stats::NavGridStats,
    lockstep::snapshot::NavSnapshot,
    space::frames::Frames,
};

const SECONDS_A_SAMPLE: f64 = 0.25;
const SAMPLES: usize = 120;
const PLOTS: [&str; 6] = [
    "Requests a second",
    "Latency in ms",
    "Queue depth",
    "Nodes a second",
    "Columns scanned a second",
    "Memory in MB",
];

#[derive(Resource, Default)]
pub struct Plots {
    last: Option<(f64, NavGridStats)>,
    samples: VecDeque<[f64; PLOTS.len()]>,
}

impl Plots {
    fn sample(&mut self, now: f64, stats: &NavGridStats) {
        if self.last.as_ref().is_some_and(|last| (now - last.0).abs() < SECONDS_A_SAMPLE) {
            return;
        }
        let Some((then, old)) = self.last.replace((now, stats.clone())) else { return };
        let rate = |count: fn(&NavGridStats) -> u64| {
            count(stats).saturating_sub(count(&old)) as f64 / (now - then)
        };
        let waited = |of: &NavGridStats| of.mean_latency() * of.answered() as f64;
        let latency = (waited(stats) - waited(&old)).max(0.0)
            / stats.answered().saturating_sub(old.answered()).max(1) as f64;
        self.samples.push_back([
            rate(|of| of.requests),
            latency * 1e3,
            stats.queue_depth as f64,
            rate(|of| of.nodes_expanded),
            rate(|of| of.columns_scanned),
            stats.memory_bytes as f64 / 1e6,
        ]);
        self.samples.drain(..self.samples.len().saturating_sub(SAMPLES));
    }
}

fn rounded(value: f64) -> String {
    format!("{value:.*}", if value.fract() == 0.0 || value >= 100.0 { 0 } else { 2 })
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let (now, stats) =
        (world.resource::<Clock>().seconds, world.resource::<NavGridStats>().clone());
    let length_unit = unit_of(&world.resource::<Frames>().projection);
    if world.contains_resource::<Lockstep>() {
        show_lockstep(world, ui);
    }
    let mut plots = world.resource_mut::<Plots>();
    plots.sample(now, &stats);
    for (index, title) in PLOTS.into_iter().enumerate() {
        let values: Vec<f64> = plots.samples.iter().map(|sample| sample[index]).collect();
        plot(ui, title, &values);
    }
    egui::Grid::new("totals").striped(true).show(ui, |ui| {
        for (index, (name, value)) in stats.figures().enumerate() {
            ui.label(label_of(name));
            let unit = match name {
                "mean_path_length" => length_unit,
                "mean_latency" => " s",
                _ => "",
            };
            ui.label(rounded(value) + unit);
            if index % 2 == 1 {
                ui.end_row();
            }
        }
    });
    if ui.button("Reset totals").clicked() {
        world.insert_resource(NavGridStats::default());
    }
    super::grid_file::show(world, ui);
}

fn show_lockstep(world: &World, ui: &mut egui::Ui) {
    let snapshot = NavSnapshot::take(world);
    ui.monospace(format!("Tick {}: {:016x}", snapshot.tick(), snapshot.checksum()));
    let help =
        "The figures behind that checksum, to compare with another peer's for the same tick.";
    if ui.button("Copy the report").on_hover_text(help).clicked() {
        ui.ctx().copy_text(snapshot.report());
    }
    ui.separator();
}

fn plot(ui: &mut egui::Ui, title: &str, values: &[f64]) {
    let peak = values.iter().copied().fold(0.0, f64::max);
    ui.label(format!(
        "{title}: {} (peak {})",
        rounded(values.last().copied().unwrap_or(0.0)),
        rounded(peak)
    ));
    let (rect, _) =
        ui.allocate_exact_size([ui.available_width(), 28.0].into(), egui::Sense::hover());
    ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
    let point = |(age, value): (usize, &f64)| {
        rect.shrink(2.0)
            .lerp_inside([1.0 - age as f32 / SAMPLES as f32, 1.0 - (value / peak.max(1e-9)) as f32])
    };
    ui.painter().line(values.iter().rev().enumerate().map(point).collect(), (1.5, to_egui(ORANGE)));
}
