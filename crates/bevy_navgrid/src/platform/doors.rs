//! The gates across a gangway. A walker asks only for those on its own grid's route, so a trip asks
//! for these, once the deck is there and it is the agent's turn.

use bevy::prelude::*;
use navgrid::{Gate, GateId};

use super::{
    docks::DockId,
    gangway::{Lane, Side},
    route::view_in,
    trip::{Phase, Trips},
};
use crate::{
    agent::{components::NavAgent, events::GateReached, motion::NavMotion},
    grid::{access::Grids, id::NavId},
    overlay::gate::NavGateStatus,
    space::{Space, frames::Frames},
    turns::Turns,
};

pub fn gates_across<'g>(
    dock: DockId,
    lane: Lane,
    height: f32,
    frames: &'g Frames,
    grids: &'g Grids,
) -> impl Iterator<Item = (Space, GateId, &'g Gate)> {
    [Side::Deck, Side::Shore].into_iter().flat_map(move |side| {
        let (space, waist) = (dock.space(side), Vec3::Y * height / 2.0);
        let far = frames.convert(side.other().of(lane.ends), dock.space(side.other()), space);
        let is_across = move |gate: &Gate| {
            let into =
                Isometry3d::new(gate.doorway.center, Quat::from_rotation_y(gate.doorway.yaw))
                    .inverse();
            navgrid::Bounds::around(Vec3::ZERO, gate.doorway.size / 2.0 + 0.2)
                .meets_line(into * (side.of(lane.ends) + waist), into * (far + waist))
        };
        let gates = grids.get(space).into_iter().flat_map(|of| of.grid.snapshot().gates());
        gates.filter(move |(_, gate)| is_across(gate)).map(move |(id, gate)| (space, id, gate))
    })
}

/// Whoever drops one of its gates without having passed it is found to have abandoned it.
pub fn ask_for_gates(
    mut commands: Commands,
    mut agents: Query<(&NavAgent, &mut NavMotion)>,
    mut statuses: Query<&mut NavGateStatus>,
    trips: Res<Trips>,
    frames: Res<Frames>,
    grids: Grids,
    turns: Turns,
) {
    for (&entity, trip) in &trips.of {
        let Ok((agent, mut motion)) = agents.get_mut(entity) else { continue };
        let Some(known) = motion.whereabouts.as_mut() else { continue };
        let lane = match trip.phase {
            Phase::Lane(lane) | Phase::Stride(lane, _) => Some(lane),
            Phase::Queue => {
                trip.may_go.then(|| trip.hop.gangway.nearest(trip.hop.from, trip.body.feet))
            }
        };
        let across = lane
            .into_iter()
            .flat_map(|lane| gates_across(trip.hop.dock, lane, trip.body.height, &frames, &grids));
        let may_open = |(space, id, _): &(Space, GateId, &Gate)| {
            view_in(&grids, *space, agent).is_some_and(|view| view.may_open(*id))
        };
        known.gates.clear();
        known.gates.extend(across.filter(may_open).filter_map(|(_, id, _)| id.entity()));
        known.gates.sort_by_key(|gate| turns.of(*gate));
        for &gate in &known.gates {
            if let Ok(mut status) = statuses.get_mut(gate)
                && !status.users.contains(&entity)
            {
                status.users.push(entity);
                commands.trigger(GateReached { entity, gate });
            }
        }
    }
}
