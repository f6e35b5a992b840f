//! The agents in one state, or all that are in trouble.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    detail::why_button,
    pick::choose,
    reason::{awaits_ground, is_in_trouble, name_of_state, trip_of, trouble},
};
use crate::{
    agent::{
        components::NavAgent,
        motion::{NavAgentState, NavMotion},
    },
    debug::palette::STATES,
    inspector::{form::show_error, probe::name_of},
};

const MOST_LISTED: usize = 100;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Stuck,
    AwaitsGround,
    AtGate,
    OnTrip,
    HeldBack,
}

impl Trouble {
    fn of(world: &World, agent: Entity, motion: &NavMotion) -> Self {
        if awaits_ground(world, agent, motion) {
            Self::AwaitsGround
        } else if motion.awaited_gate().is_some() {
            Self::AtGate
        } else if trip_of(world, agent).is_some() {
            Self::OnTrip
        } else if motion.held_by().is_some() && motion.failure().is_none() {
            Self::HeldBack
        } else {
            Self::Stuck
        }
    }
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub enum Listed {
    #[default]
    Troubled,
    All,
    In(NavAgentState),
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let mut query = world.query_filtered::<(Entity, &NavAgentState, &NavMotion), With<NavAgent>>();
    let judge = |(entity, state, motion): (Entity, &NavAgentState, &NavMotion)| {
        (
            is_in_trouble(world, entity, *state, motion)
                .then(|| Trouble::of(world, entity, motion)),
            entity,
            *state,
        )
    };
    let mut agents = Vec::from_iter(query.iter(world).map(judge));
    let count = |kind| agents.iter().filter(|agent| agent.0 == Some(kind)).count();
    ui.label(format!(
        "{} of {} agents are stuck or have no route.",
        count(Trouble::Stuck),
        agents.len()
    ));
    for (kind, before, after) in [
        (Trouble::AwaitsGround, "Ground that is not ready keeps", " waiting"),
        (Trouble::AtGate, "Shut gates keep", " waiting"),
        (Trouble::OnTrip, "Platforms and other spaces keep", " waiting or riding"),
        (Trouble::HeldBack, "Others are in the way of", ""),
    ] {
        if count(kind) > 0 {
            ui.label(format!("{before} {}{after}.", count(kind)));
        }
    }
    let is_among =
        |(trouble, _, state): &(Option<Trouble>, Entity, NavAgentState), listed| match listed {
            Listed::Troubled => trouble.is_some(),
            Listed::All => true,
            Listed::In(wanted) => *state == wanted,
        };
    let mut listed = *world.resource::<Listed>();
    ui.horizontal_wrapped(|ui| {
        let states = STATES.map(|(state, ..)| (Listed::In(state), name_of_state(state)));
        for (choice, name) in
            [(Listed::Troubled, "In trouble"), (Listed::All, "All")].into_iter().chain(states)
        {
            let count = agents.iter().filter(|agent| is_among(agent, choice)).count();
            if count > 0 || choice == listed || !matches!(choice, Listed::In(_)) {
                ui.selectable_value(&mut listed, choice, format!("{name} ({count})"));
            }
        }
    });
    world.insert_resource(listed);
    ui.label("Click an agent, here or on the level.");
    agents.retain(|agent| is_among(agent, listed));
    agents.sort_unstable_by_key(|(trouble, entity, _)| {
        (trouble.filter(|_| listed == Listed::Troubled), entity.index_u32())
    });
    for &(has_trouble, entity, state) in agents.iter().take(MOST_LISTED) {
        ui.separator();
        ui.horizontal(|ui| {
            if ui.button(name_of(world, entity)).clicked() {
                choose(world, Some(entity));
            }
            ui.label(name_of_state(state));
            if has_trouble.is_some() {
                why_button(world, ui, entity);
            }
        });
        if let Some(motion) = has_trouble.and(world.get(entity)) {
            show_error(ui, trouble(world, entity, motion));
        }
    }
    if agents.len() > MOST_LISTED {
        ui.label(format!("And {} more.", agents.len() - MOST_LISTED));
    }
}
