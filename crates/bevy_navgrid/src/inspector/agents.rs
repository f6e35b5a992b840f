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
        whereabouts::Destination,
    },
    grid::{id::NavId, nav_grid::NavGrid},
    platform::{
        components::NavPlatformStatus,
        gangway::Side,
        trip::{Phase, Trip, Trips},
    },
    requests::queue::RequestQueue,
    space::{Space, frames::Frames, parts::part_of},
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

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let mut query = world.query::<(Entity, &NavAgent, &NavAgentState, &NavMotion)>();
    let mut troubled: Vec<_> = query
        .iter(world)
        .filter(|(entity, _, state, motion)| {
            matches!(state, NavAgentState::Stuck | NavAgentState::HeldBack | NavAgentState::AtGate)
                || motion.failure().is_some()
                || awaits_ground(world, *entity, motion)
                || trip_of(world, *entity).is_some()
        })
        .collect();
    troubled.sort_unstable_by_key(|(entity, .., motion)| {
        (Trouble::of(world, *entity, motion), entity.index())
    });
    let [stuck, waiting, at_gates, on_trips, held] = [
        Trouble::Stuck,
        Trouble::AwaitsGround,
        Trouble::AtGate,
        Trouble::OnTrip,
        Trouble::HeldBack,
    ]
    .map(|kind| {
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
    if on_trips > 0 {
        ui.label(format!("Platforms and other spaces keep {on_trips} waiting or riding."));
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
                asked = Some((
                    query,
                    agent.profile.clone(),
                    motion.walker.filter().clone(),
                    motion.space,
                ));
            }
        });
        show_error(ui, reason(world, entity, motion));
    }
    if let Some((query, profile, filter, space)) = asked {
        edit_options(world, |options, _| {
            (options.enabled, options.selected, options.profile) = (true, Some(query), profile);
            (options.filter, options.space) = (filter, space.0);
        });
        world.resource_mut::<NavGridInspector>().tab = InspectorTab::Path;
    }
}

/// What the agent asks for, with its target's range, size and sight.
fn route_of(world: &World, agent: &NavAgent, motion: &NavMotion) -> Option<PathQuery> {
    let [feet, goal] = motion.journey?;
    let grid = part_of::<NavGrid>(world, motion.space)?.snapshot();
    let view = grid.view_or_default(agent.profile.as_deref()).ok();
    let ordered = motion.orders.latest.zip(view).and_then(|(order, view)| {
        world.resource::<TargetBodies>().query_for(&order.target, agent, &view, world.resource())
    });
    let mut query = ordered.unwrap_or(PathQuery::new(feet, goal));
    query.start = feet;
    Some(world.resource::<Frames>().projection.to_game(query))
}

fn awaits_ground(world: &World, agent: Entity, motion: &NavMotion) -> bool {
    part_of::<RequestQueue>(world, motion.space)
        .is_some_and(|requests| requests.awaits_ground(agent))
}

fn trip_of(world: &World, agent: Entity) -> Option<&Trip> {
    world
        .resource::<Trips>()
        .of
        .get(&agent)
        .filter(|trip| trip.is_near && trip.phase == Phase::Queue)
}

fn describe_trip(world: &World, trip: &Trip) -> String {
    let dock = trip.hop.dock;
    let (name, status) = dock
        .deck
        .0
        .map(|deck| (name_of(world, deck), world.get::<NavPlatformStatus>(deck)))
        .unwrap_or_default();
    let is_ahead = |other: &&Trip| {
        other.hop.dock == dock
            && other.hop.from == Side::Shore
            && other.is_near
            && other.since < trip.since
    };
    let ahead = world.resource::<Trips>().of.values().filter(is_ahead).count();
    match (dock.stop, trip.hop.from) {
        (None, _) => format!("it waits its turn to step on or off {name}"),
        (Some(stop), Side::Deck) => format!("it rides {name} to stop {stop}"),
        (Some(stop), _) if status.is_some_and(|status| status.docked == Some(stop)) => {
            format!("it waits for room on {name}, {ahead} ahead")
        }
        (Some(stop), _) => format!("it waits for {name} at stop {stop}, {ahead} ahead"),
    }
}

/// One that the agent is on, or that stops in its space.
fn stalled_platform(world: &World, motion: &NavMotion) -> Option<Entity> {
    let near = world
        .resource::<Frames>()
        .iter()
        .filter(|(space, frame)| *space == motion.space || frame.host == motion.space);
    near.filter_map(|(space, _)| space.0).find(|space| {
        world.get::<NavPlatformStatus>(*space).is_some_and(|status| status.is_stalled)
    })
}

fn foreign_goal(motion: &NavMotion) -> Option<Space> {
    let Destination::At(goal) = motion.whereabouts.as_ref()?.goal else { return None };
    Some(goal.space).filter(|space| *space != motion.space)
}

fn reason(world: &World, agent: Entity, motion: &NavMotion) -> String {
    let walker = &motion.walker;
    match (motion.failure(), motion.held_by()) {
        _ if let Some(trip) = trip_of(world, agent) => describe_trip(world, trip),
        (Some(PathError::NoPath), _) if let Some(stalled) = stalled_platform(world, motion) => {
            format!("{} has stalled, and no other route is open", name_of(world, stalled))
        }
        (Some(PathError::NoPath), _) if let Some(goal) = foreign_goal(motion) => {
            let name =
                |space: Space| space.0.map_or("the world".into(), |space| name_of(world, space));
            format!(
                "its goal is in {}, which nothing joins to {} now",
                name(goal),
                name(motion.space)
            )
        }
        _ if awaits_ground(world, agent, motion) => {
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
