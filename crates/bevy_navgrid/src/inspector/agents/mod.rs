//! The page of agents: a list, or all about the chosen one.

pub mod detail;
pub mod list;
pub mod pause;
pub mod pick;
pub mod reason;

use bevy::prelude::*;
use bevy_egui::egui;

use crate::{agent::components::NavAgent, debug::options::NavGridDebug};

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    pause::show(world, ui);
    match world
        .resource::<NavGridDebug>()
        .agent
        .filter(|agent| world.get::<NavAgent>(*agent).is_some())
    {
        Some(agent) => detail::show(world, ui, agent),
        None => list::show(world, ui),
    }
}
