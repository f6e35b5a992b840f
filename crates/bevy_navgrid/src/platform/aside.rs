//! Clears a platform's doorway. One who stands there cannot be pushed off the deck, so it is sent
//! further in until the leaver is out.

use bevy::prelude::*;
use navgrid::Avoidance;

use super::{
    gangway::Side,
    stride::Guide,
    trip::{Phase, Trip, Trips},
};
use crate::{
    agent::{
        components::NavAgent,
        motion::{NavAgentState, NavMotion},
        whereabouts::Leg,
    },
    grid::pin::Place,
};

/// Seconds for which a leaver is held back before it asks for room.
const ASKS_AFTER: f32 = 0.3;

fn is_leaving(trip: &Trip) -> bool {
    trip.hop.from == Side::Deck && trip.hop.dock.stop.is_some() && trip.may_go
}

pub fn clear_doorways(
    mut trips: ResMut<Trips>,
    mut agents: Query<(&NavAgent, &mut NavMotion)>,
    guide: Guide,
) {
    let Trips { of, aside, .. } = &mut *trips;
    aside.retain(|_, leaver| of.get(leaver).is_some_and(is_leaving));
    let held = of.iter().filter(|(_, trip)| is_leaving(trip) && trip.waited > ASKS_AFTER);
    let requests = held.filter_map(|(&leaver, trip)| {
        let Phase::Lane(lane) = trip.phase else { return None };
        let (door, on_deck) = (lane.ends[0], |point| Place { space: trip.hop.dock.deck, point });
        let blocker = guide.standing_at(leaver, trip, on_deck(door), 1.0)?;
        let is_free =
            |berth: &Vec3| guide.standing_at(blocker, trip, on_deck(*berth), 0.75).is_none();
        // The nearest that is well clear of the door, or else the furthest from it.
        let miss = |berth: &Vec3| (berth.distance(door) - 4.0 * trip.body.radius).abs();
        let berths = trip.hop.gangway.berths.iter().copied();
        Some((leaver, blocker, berths.filter(is_free).min_by(|a, b| miss(a).total_cmp(&miss(b)))?))
    });
    for (leaver, blocker, to) in Vec::from_iter(requests) {
        let Ok((agent, mut motion)) = agents.get_mut(blocker) else { continue };
        if agent.avoidance != Avoidance::Yield || aside.insert(blocker, leaver).is_some() {
            continue;
        }
        match of.get_mut(&blocker) {
            Some(rider) if rider.may_go => {}
            Some(rider) => (rider.berth, rider.waited) = (Some(to), 0.0),
            None => motion.set_leg(Some(Leg::Walk {
                to,
                range: 0.1,
                passing: false,
                state: NavAgentState::Riding,
            })),
        }
    }
}
