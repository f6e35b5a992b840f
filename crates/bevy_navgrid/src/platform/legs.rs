//! Turns each trip into the leg that its agent walks.

use bevy::prelude::*;
use navgrid::WalkState;

use super::{
    gangway::Side,
    stride::{Guide, PERSISTENCE},
    trip::{Phase, Stretch, Trip, Trips},
};
use crate::agent::{
    components::NavAgent,
    events::GatePassed,
    motion::{NavAgentState, NavMotion},
    report::leave_gate,
    whereabouts::{Destination, Leg},
};

impl Guide<'_, '_> {
    /// The leg of one who has no lane.
    fn wait(&self, trip: &mut Trip, motion: &NavMotion) -> Leg {
        let (side, state) = (
            trip.hop.from,
            if trip.is_near { NavAgentState::AtPlatform } else { NavAgentState::Moving },
        );
        let door = side.of(trip.hop.gangway.nearest(side, trip.body.feet).ends);
        // Its way may bend so that another lane is nearer, which is no reason to plan again.
        let door = if let Some(Leg::Walk { to, range, .. }) = motion.leg()
            && range > 1.0
            && !trip.is_near
            && trip.hop.gangway.lanes.iter().any(|lane| side.of(lane.ends) == to)
        {
            to
        } else {
            door
        };
        if side == Side::Deck && trip.hop.dock.stop.is_some() && !self.is_open(trip) {
            if motion.walker.velocity().length() < 0.25 * trip.body.speed {
                trip.waited += self.delta.seconds();
            }
            let (to, range) = trip.berth.map_or((door, 2.0), |berth| (berth, 0.05));
            let state = NavAgentState::Riding;
            return if trip.waited < PERSISTENCE {
                Leg::Walk { to, range, passing: false, state }
            } else {
                Leg::Stand(state)
            };
        }
        match trip.spot {
            Some(to) if motion.walker.state() != WalkState::Unreachable => {
                Leg::Walk { to, range: 0.15, passing: false, state }
            }
            _ if side == Side::Shore && trip.is_near => Leg::Stand(state),
            _ => Leg::Walk { to: door, range: 2.0, passing: false, state },
        }
    }
}

pub fn guide_agents(
    mut trips: ResMut<Trips>,
    mut agents: Query<(&NavAgent, &mut NavMotion)>,
    mut guide: Guide,
) {
    trips.of.retain(|&entity, trip| {
        let Ok((agent, motion)) = agents.get_mut(entity) else { return false };
        let motion = motion.into_inner();
        if let Phase::Lane(lane) = trip.phase
            && motion.walker.crossing().is_none()
            && guide.can_set_out(trip, &lane)
        {
            (trip.phase, trip.waited) = (Phase::Stride(lane, Stretch::ToSill), 0.0);
        }
        if motion.whereabouts.as_ref().is_none_or(|known| known.goal == Destination::None) {
            trip.onward = None;
            if let Phase::Stride(lane, Stretch::ToSill) = trip.phase {
                trip.phase = Phase::Stride(lane, Stretch::Back);
            }
        }
        if let Phase::Lane(lane) = trip.phase {
            let is_held = matches!(
                motion.walker.state(),
                WalkState::HeldBack | WalkState::Stuck | WalkState::Unreachable
            );
            trip.waited = if is_held { trip.waited + guide.delta.seconds() } else { 0.0 };
            if trip.waited > PERSISTENCE {
                trip.miss(&lane);
            }
        }
        let leg = match trip.phase {
            Phase::Queue => Some(guide.wait(trip, motion)),
            Phase::Lane(lane) => Some(Leg::Walk {
                to: trip.hop.from.of(lane.ends),
                range: 0.05,
                passing: true,
                state: NavAgentState::Moving,
            }),
            Phase::Stride(lane, stretch) => {
                guide.stride((entity, agent, motion), trip, lane, stretch)
            }
        };
        if leg.is_some() {
            motion.set_leg(leg);
            return true;
        }
        let velocity = if let Some(Leg::Stride { velocity, .. }) = motion.leg() {
            velocity.with_y(0.0)
        } else {
            Vec3::ZERO
        };
        motion.start_afresh(velocity);
        for gate in motion
            .whereabouts
            .iter_mut()
            .filter(|_| trip.is_beyond())
            .flat_map(|known| known.gates.drain(..))
        {
            guide.commands.queue(move |world: &mut World| {
                let is_last = leave_gate(world, entity, gate);
                world.trigger(GatePassed { entity, gate, is_last });
            });
        }
        if !trip.is_beyond() {
            (trip.phase, trip.waited, trip.berth) = (Phase::Queue, 0.0, None);
        } else if let Some(onward) = trip.onward.take() {
            *trip = Trip {
                berth: trip.berth,
                is_near: true,
                ..Trip::new(onward, None, trip.body, trip.since)
            };
        } else {
            motion.set_leg(Some(Leg::Stand(NavAgentState::Moving)));
            return false;
        }
        motion.set_leg(Some(guide.wait(trip, motion)));
        true
    });
}
