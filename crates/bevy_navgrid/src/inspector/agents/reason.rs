//! Says in a sentence why an agent does what it does.

use bevy::prelude::*;
use navgrid::{Bounds, Gate, PathError};

use crate::{
    agent::{
        components::NavAgent,
        goal::{Goal, NavTarget},
        motion::{NavAgentState, NavMotion},
        patrol::NavPatrol,
        whereabouts::Destination,
    },
    debug::{history::feet_of, screen::unit_of},
    grid::{id::NavId, nav_grid::NavGrid},
    inspector::probe::name_of,
    platform::{
        components::NavPlatformStatus,
        gangway::Side,
        trip::{Phase, Trip, Trips},
    },
    requests::queue::RequestQueue,
    space::{Space, frames::Frames, parts::part_of},
};

/// Metres from a gate within which one that is held up counts as in its queue.
const QUEUE: f32 = 8.0;
const TAKES_TURNS: &str = "it takes its turn at a narrow place";

pub fn name_of_state(state: NavAgentState) -> &'static str {
    match state {
        NavAgentState::Idle => "Idle",
        NavAgentState::Waiting => "Waiting",
        NavAgentState::Moving => "Moving",
        NavAgentState::OnLink => "On a link",
        NavAgentState::Arrived => "Arrived",
        NavAgentState::HeldBack => "Held back",
        NavAgentState::Unreachable => "Unreachable",
        NavAgentState::Stuck => "Stuck",
        NavAgentState::AtGate => "At a gate",
        NavAgentState::AtPlatform => "At a platform",
        NavAgentState::Riding => "Riding",
    }
}

pub fn is_in_trouble(
    world: &World,
    agent: Entity,
    state: NavAgentState,
    motion: &NavMotion,
) -> bool {
    matches!(state, NavAgentState::Stuck | NavAgentState::HeldBack | NavAgentState::AtGate)
        || motion.failure().is_some()
        || awaits_ground(world, agent, motion)
        || trip_of(world, agent).is_some()
}

/// For an agent in any state. It looks at all the others, so it is for one at a time.
pub fn sentence(
    world: &World,
    entity: Entity,
    agent: &NavAgent,
    state: NavAgentState,
    motion: &NavMotion,
) -> String {
    let unit = unit_of(&world.resource::<Frames>().projection);
    let is_ready = part_of::<NavGrid>(world, motion.space).is_some_and(NavGrid::is_ready);
    match state {
        NavAgentState::HeldBack | NavAgentState::AtGate
            if let Some((gate, ahead @ 1..)) = queue_of(world, entity, motion.space) =>
        {
            format!("it waits its turn at {}, {ahead} ahead", name_of(world, gate))
        }
        _ if motion.walker.has_turned_back() => {
            "it has given up on a jam, and goes another way or back over a link".into()
        }
        _ if motion.walker.is_crammed() => {
            "it overlaps others with no room to part, and may walk out through them".into()
        }
        _ if motion.walker.is_wedged() => "it works itself free from beside a body".into(),
        _ if motion.walker.lets_crowd_by() => {
            "it and those who go its way draw back, to let a crowd by".into()
        }
        _ if is_in_trouble(world, entity, state, motion) => trouble(world, entity, motion),
        _ if motion.walker.is_covered() => {
            "it walks out of a collider, as others make room for it".into()
        }
        NavAgentState::Idle if world.get::<NavTarget>(entity).is_some() => {
            "its target is gone".into()
        }
        NavAgentState::Idle => "it has no target".into(),
        NavAgentState::Waiting if !is_ready => "it waits for the grid to be ready".into(),
        NavAgentState::Waiting => "it waits for a path".into(),
        NavAgentState::OnLink if motion.crossing().is_some_and(|on| on.handed_over) => {
            "the game is to carry it over a link, and then call `finish_link`".into()
        }
        NavAgentState::OnLink => motion.link().map_or("it is in the air".into(), |link| {
            format!("it crosses {}", name_of(world, link))
        }),
        NavAgentState::Arrived
            if world.get::<NavTarget>(entity).is_none()
                && world.get::<NavPatrol>(entity).is_some() =>
        {
            "it stands at a point of its patrol".into()
        }
        NavAgentState::Arrived => "it is within range of its target".into(),
        _ if agent.paused || agent.speed == 0.0 => "it is paused, and keeps its path".into(),
        _ if let Some(left) = motion.remaining_distance() => match motion.walker.bottleneck() {
            Some(_) => format!("{TAKES_TURNS}, and has {left:.1}{unit} to go"),
            None => format!("it has {left:.1}{unit} to go"),
        },
        _ => "it steps from one space to another".into(),
    }
}

/// The gate just before an agent on its route, and how many are nearer to that on theirs.
fn queue_of(world: &World, own: Entity, space: Space) -> Option<(Entity, usize)> {
    let (grid, frames) = (part_of::<NavGrid>(world, space)?.snapshot(), world.resource::<Frames>());
    let mut agents = world.try_query::<(&NavAgent, &NavMotion, &GlobalTransform)>()?;
    let metres_to =
        |gate: &Gate, (agent, motion, transform): (&NavAgent, &NavMotion, &GlobalTransform)| {
            let feet = feet_of(agent, motion, transform, frames);
            let metres = feet.xz().distance(gate.doorway.center.xz());
            let into =
                Isometry3d::new(gate.doorway.center, Quat::from_rotation_y(gate.doorway.yaw))
                    .inverse();
            let route = || {
                [feet]
                    .into_iter()
                    .chain(motion.walker.corners())
                    .map(|point| into * (point + Vec3::Y * 0.5))
            };
            let is_through = || {
                route().zip(route().skip(1)).any(|(from, to)| {
                    Bounds::around(Vec3::ZERO, gate.doorway.size / 2.0).meets_line(from, to)
                })
            };
            (motion.space == space && metres < QUEUE && is_through()).then_some(metres)
        };
    let own = agents.get(world, own).ok()?;
    let gates = grid.gates().filter_map(|(id, gate)| Some((id, gate, metres_to(gate, own)?)));
    let (id, gate, metres) = gates.min_by(|a, b| a.2.total_cmp(&b.2))?;
    let ahead = agents
        .iter(world)
        .filter_map(|other| metres_to(gate, other))
        .filter(|theirs| *theirs < metres);
    Some((id.entity()?, ahead.count()))
}

pub fn awaits_ground(world: &World, agent: Entity, motion: &NavMotion) -> bool {
    part_of::<RequestQueue>(world, motion.space)
        .is_some_and(|requests| requests.awaits_ground(agent))
}

pub fn trip_of(world: &World, agent: Entity) -> Option<&Trip> {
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

/// For one that [is in trouble](is_in_trouble).
pub fn trouble(world: &World, agent: Entity, motion: &NavMotion) -> String {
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
        (_, Some(other)) if walker.backs_out_of_gridlock() => {
            format!("it backs out of a gridlock with {}, to try again", name_of(world, other))
        }
        (_, Some(other)) if walker.refuge().is_some() => {
            format!("it gives way to {}", name_of(world, other))
        }
        (_, Some(other)) if walker.bottleneck().is_some() => {
            format!("{TAKES_TURNS}, behind {}", name_of(world, other))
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
