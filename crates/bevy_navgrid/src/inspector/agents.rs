//! The page of agents that are in trouble.

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::{PathError, PathQuery};

use super::{
    form::show_error,
    probe::name_of,
    state::{InspectorTab, NavGridInspector},
    view::edit_options,
};
use crate::{
    agent::{
        components::NavAgent,
        goal::{Goal, NavTarget},
        motion::{NavAgentState, NavMotion},
        target::TargetBodies,
    },
    grid::{id::NavId, nav_grid::NavGrid},
    requests::queue::RequestQueue,
};

const MOST_LISTED: usize = 100;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Stuck,
    AwaitsGround,
    AtGate,
    HeldBack,
}

impl Trouble {
    fn of(world: &World, agent: Entity, motion: &NavMotion) -> Self {
        if world.resource::<RequestQueue>().awaits_ground(agent) {
            Self::AwaitsGround
        } else if motion.awaited_gate().is_some() {
            Self::AtGate
        } else if motion.held_by().is_some() && motion.failure().is_none() {
            Self::HeldBack
        } else {
            Self::Stuck
        }
    }
}

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let mut query = world.query::<(Entity, &NavAgent, &NavAgentState, &NavMotion)>();
    let mut troubled: Vec<_> = query
        .iter(world)
        .filter(|(entity, _, state, motion)| {
            matches!(state, NavAgentState::Stuck | NavAgentState::HeldBack | NavAgentState::AtGate)
                || motion.failure().is_some()
                || world.resource::<RequestQueue>().awaits_ground(*entity)
        })
        .collect();
    troubled.sort_unstable_by_key(|(entity, .., motion)| {
        (Trouble::of(world, *entity, motion), entity.index())
    });
    let [stuck, waiting, at_gates, held] =
        [Trouble::Stuck, Trouble::AwaitsGround, Trouble::AtGate, Trouble::HeldBack].map(|kind| {
            troubled
                .iter()
                .filter(|(entity, .., motion)| Trouble::of(world, *entity, motion) == kind)
                .count()
        });
    ui.label(format!("{stuck} of {} agents are stuck or have no route.", query.iter(world).len()));
    if waiting > 0 {
        ui.label(format!("Ground that is not ready keeps {waiting} waiting."));
    }
    if at_gates > 0 {
        ui.label(format!("Shut gates keep {at_gates} waiting."));
    }
    if held > 0 {
        ui.label(format!("Others are in the way of {held}."));
    }
    let mut asked = None;
    for (entity, agent, _, motion) in troubled.into_iter().take(MOST_LISTED) {
        ui.separator();
        ui.horizontal(|ui| {
            ui.strong(name_of(world, entity));
            if let Some(query) = route_of(world, agent, motion)
                && ui.button("Why?").on_hover_text("Try its route on the Path page").clicked()
            {
                asked = Some((query, agent.profile.clone(), motion.walker.filter().clone()));
            }
        });
        show_error(ui, reason(world, entity, motion));
    }
    if let Some((query, profile, filter)) = asked {
        edit_options(world, |options, _| {
            (options.enabled, options.selected, options.profile) = (true, Some(query), profile);
            options.filter = filter;
        });
        world.resource_mut::<NavGridInspector>().tab = InspectorTab::Path;
    }
}

/// What the agent asks for, with its target's range, size and sight.
fn route_of(world: &World, agent: &NavAgent, motion: &NavMotion) -> Option<PathQuery> {
    let [feet, goal] = motion.journey?;
    let grid = world.resource::<NavGrid>().snapshot();
    let view = grid.view_or_default(agent.profile.as_deref()).ok();
    let ordered = motion.orders.latest.zip(view).and_then(|(order, view)| {
        world.resource::<TargetBodies>().query_for(&order.target, agent, &view, world.resource())
    });
    let mut query = ordered.unwrap_or(PathQuery::new(feet, goal));
    query.start = feet;
    Some(query)
}

fn reason(world: &World, agent: Entity, motion: &NavMotion) -> String {
    let walker = &motion.walker;
    match (motion.failure(), motion.held_by()) {
        _ if world.resource::<RequestQueue>().awaits_ground(agent) => {
            "its way leads into a `NavHold`, or over ground that is still being scanned".into()
        }
        _ if let Some(gate) = motion.awaited_gate() => {
            format!("it waits for {} to open", name_of(world, gate))
        }
        (Some(error), _) if let Some(gate) = walker.gates_given_up().find_map(NavId::entity) => {
            format!("{} did not open, and {error}", name_of(world, gate))
        }
        (Some(PathError::NoPath), _)
            if matches!(world.get(agent), Some(NavTarget { goal: Goal::AwayFrom(_), .. })) =>
        {
            "it is cornered".into()
        }
        (Some(error), _) => error.to_string(),
        (_, Some(other)) if walker.refuge().is_some() => {
            format!("it gives way to {}", name_of(world, other))
        }
        (_, Some(other)) => format!("it is held back by {}", name_of(world, other)),
        _ if walker.is_covered() => "it is inside a collider, and finds no way out".into(),
        _ if walker.is_off_grid() => "it is off walkable ground, and finds no way back".into(),
        _ if walker.planned_round().next().is_some() => {
            "it gets nowhere: something that the grid does not know of stops its body".into()
        }
        _ => "it gets nowhere".into(),
    }
}
