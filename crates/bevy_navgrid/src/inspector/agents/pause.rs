//! Stops all agents, and lets them take one frame at a time.

use bevy::prelude::*;
use bevy_egui::egui;

use crate::{
    agent::motion::NavMotion, clock::Lockstep, debug::history::Noting, schedule::Step,
    steps::AppSteps,
};

/// It is not there in lockstep, where the other peers would walk on.
#[derive(Resource, Default)]
struct Pause {
    is_on: bool,
    /// Frames that have been asked for, and whether this one is left out.
    steps: u32,
    skips: bool,
}

pub fn install(app: &mut App) {
    if app.world().contains_resource::<Lockstep>() {
        return;
    }
    let runs = |pause: Res<Pause>| !pause.skips;
    app.init_resource::<Pause>()
        .add_to_step(Step::BeginTick, take_step)
        .configure_sets(Last, Noting.run_if(runs));
    for step in [Step::ListTargets, Step::Route, Step::Walk] {
        app.configure_step(step, step.run_if(runs));
    }
}

fn take_step(mut pause: ResMut<Pause>, mut agents: Query<&mut NavMotion>) {
    pause.skips = pause.is_on && pause.steps == 0;
    pause.steps = pause.steps.saturating_sub(1);
    if pause.skips {
        // A game that applies their velocities must find none.
        agents.iter_mut().for_each(|mut motion| motion.sit_out());
    }
}

pub fn is_paused(world: &World) -> bool {
    world.get_resource::<Pause>().is_some_and(|pause| pause.is_on)
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let Some(mut pause) = world.get_resource_mut::<Pause>() else { return };
    ui.horizontal(|ui| {
        ui.checkbox(&mut pause.is_on, "Pause all agents")
            .on_hover_text("The rest of the game goes on.");
        for (label, frames) in [("Step", 1), ("Step 10", 10)] {
            if ui.add_enabled(pause.is_on, egui::Button::new(label)).clicked() {
                pause.steps += frames;
            }
        }
    });
}
