//! Who waits where, who is let aboard, and who has each lane. Those who leave a deck go first.

use std::collections::BTreeMap;

use bevy::prelude::*;
use navgrid::Crowd;

use super::{
    calls::Dispatch,
    components::NavPlatform,
    docks::{DockId, Docks},
    doors::gates_across,
    gangway::{Lane, Side},
    trip::{Phase, Trip, Trips},
};
use crate::{
    agent::crowd::AgentCrowd,
    grid::{access::Grids, id::NavId},
    space::{frames::Frames, parts::Each},
};

/// Metres by which one who has a lane counts as nearer to it, so that it does not change hands.
const TENURE: f32 = 0.4;
/// Metres out of its way that one goes for a lane that is free.
const DETOUR: f32 = 1.5;
/// Metres from its gangway within which one who leaves a deck holds up those who would board.
const AT_THE_DOOR: f32 = 5.0;

/// Seconds later than one who waits at another stop that one may come, and still board first.
const FAIRNESS: f64 = 15.0;

/// Gives a place to one who has none, and lets the queue move up.
fn give_spots(party: &mut [&mut Trip]) {
    for index in 0..party.len() {
        let trip = &party[index];
        if trip.hop.from != Side::Shore || trip.phase != Phase::Queue {
            continue;
        }
        let (queue, own) = (trip.hop.gangway.queue(), trip.spot);
        let is_free = |spot: &Vec3| {
            party.iter().enumerate().all(|(nth, other)| {
                nth == index
                    || other.spot.is_none_or(|taken| {
                        taken.distance(*spot) >= trip.body.radius + other.body.radius
                    })
            })
        };
        let rank = queue.iter().position(|spot| Some(*spot) == own);
        // Any of the first few will do, so that nobody crosses the aisle for one place.
        let slack = 4 + 2 * trip.hop.gangway.lanes.len();
        let ahead = &queue[..rank.map_or(queue.len(), |rank| rank.saturating_sub(slack))];
        let first = ahead
            .iter()
            .position(is_free)
            .map_or(&[][..], |first| &ahead[first..(first + slack).min(ahead.len())]);
        let best = first
            .iter()
            .copied()
            .filter(is_free)
            .min_by(|a, b| a.distance(trip.body.feet).total_cmp(&b.distance(trip.body.feet)));
        party[index].spot = best.or(own.filter(|_| rank.is_some()));
    }
}

/// The place aboard for one more, which leaves the way in free for `more` who come after it.
fn free_berth(
    trip: &Trip,
    claims: &[(Vec3, f32)],
    is_occupied: impl Fn(Vec3) -> bool,
    more: usize,
) -> Option<Vec3> {
    let door = trip.hop.gangway.nearest(Side::Shore, trip.body.feet).ends[0];
    let exit = trip.onward.as_ref().map(|onward| onward.gangway.nearest(Side::Deck, door).ends[0]);
    // On a deck that is left at the far end, all go through to there.
    let far_end = exit.filter(|exit| exit.distance(door) > 4.0 * trip.body.radius);
    let (mut berths, from) = (trip.hop.gangway.berths.to_vec(), far_end.unwrap_or(door));
    berths.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let is_free = |berth: &Vec3| {
        claims.iter().all(|(other, radius)| other.distance(*berth) >= radius + trip.body.radius)
            && !is_occupied(*berth)
    };
    let depth = if far_end.is_some() { 1 } else { more + 2 + trip.hop.gangway.lanes.len().min(4) };
    berths.into_iter().filter(is_free).take(depth).last()
}

/// Lets aboard as many as there is room for, in the order in which they came, and none who came
/// after `latest`. False if some are left.
fn admit(
    party: &mut [&mut Trip],
    (mut room, latest): (u32, f64),
    mut claims: Vec<(Vec3, f32)>,
    is_occupied: impl Fn(&Trip, Vec3) -> bool,
) -> bool {
    let wants_in =
        |trip: &Trip| trip.hop.from == Side::Shore && trip.berth.is_none() && trip.body.speed > 0.0;
    let mut left = party.iter().filter(|trip| wants_in(trip)).count();
    for trip in party.iter_mut().filter(|trip| wants_in(trip)) {
        left -= 1;
        trip.berth = (room > 0 && trip.since <= latest)
            .then(|| {
                free_berth(
                    trip,
                    &claims,
                    |berth| is_occupied(trip, berth),
                    left.min(room as usize - 1),
                )
            })
            .flatten();
        let Some(berth) = trip.berth else { return false };
        claims.push((berth, trip.body.radius));
        room -= 1;
    }
    true
}

/// Those who may not go lose theirs.
fn give_lanes(party: &mut [&mut Trip], is_usable: impl Fn(&Trip, &Lane) -> bool) {
    let in_use = party.iter().filter_map(|trip| match trip.phase {
        Phase::Stride(lane, _) => {
            Some((lane, trip.body.radius, trip.is_beyond().then_some(trip.hop.from)))
        }
        _ => None,
    });
    let mut taken: Vec<_> = in_use.collect();
    let mut bids = Vec::new();
    for (index, trip) in party.iter_mut().enumerate().filter(|(_, trip)| !trip.is_striding()) {
        let (held, side) = (std::mem::replace(&mut trip.phase, Phase::Queue), trip.hop.from);
        let distance = |lane: &Lane| side.of(lane.ends).distance(trip.body.feet);
        let whole_way = |lane: &Lane| {
            distance(lane)
                + 2.0
                    * DETOUR
                    * trip.missed.iter().filter(|end| **end == lane.ends[0]).count() as f32
                + trip.toward.map_or(0.0, |goal| side.other().of(lane.ends).distance(goal))
        };
        let usable: Vec<&Lane> = trip
            .hop
            .gangway
            .lanes
            .iter()
            .filter(|lane| trip.may_go && is_usable(trip, lane))
            .collect();
        let shortest = usable.iter().map(|lane| whole_way(lane)).fold(f32::MAX, f32::min);
        for lane in usable.into_iter().filter(|lane| whole_way(lane) <= shortest + DETOUR) {
            let is_own = matches!(held, Phase::Lane(own) if own.ends[0] == lane.ends[0]);
            bids.push((
                side == Side::Shore,
                distance(lane) + trip.missed.len() as f32 - if is_own { TENURE } else { 0.0 },
                index,
                *lane,
            ));
        }
    }
    bids.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for (.., index, lane) in bids {
        let trip = &mut party[index];
        // One may follow another who is over the sill already.
        let clashes = |(other, radius, past): &(Lane, f32, Option<Side>)| {
            *past != Some(trip.hop.from)
                && other.sills[0].distance(lane.sills[0]) < radius + trip.body.radius
        };
        if trip.phase == Phase::Queue && !taken.iter().any(clashes) {
            trip.phase = Phase::Lane(lane);
            taken.push((lane, trip.body.radius, None));
        }
    }
}

pub fn give_turns(
    mut trips: ResMut<Trips>,
    mut platforms: Query<(&NavPlatform, &mut Dispatch)>,
    docks: Res<Docks>,
    crowds: Each<AgentCrowd>,
    frames: Res<Frames>,
    grids: Grids,
) {
    let Trips { of, aboard, .. } = &mut *trips;
    let claims: Vec<_> = of
        .iter()
        .filter_map(|(entity, trip)| {
            Some((trip.hop.dock.deck, *entity, trip.berth?, trip.body.radius))
        })
        .collect();
    let waiting = of
        .values()
        .filter(|trip| trip.is_near && trip.hop.boards_platform() && trip.body.speed > 0.0);
    let waiting: Vec<_> = waiting.map(|trip| (trip.hop.dock, trip.since)).collect();
    let mut parties = BTreeMap::<DockId, Vec<&mut Trip>>::new();
    of.values_mut()
        .filter(|trip| trip.is_near)
        .for_each(|trip| parties.entry(trip.hop.dock).or_default().push(trip));
    for (id, mut party) in parties {
        party.sort_by(|a, b| a.since.total_cmp(&b.since));
        give_spots(&mut party);
        let is_open = docks.all.get(&id).is_some_and(|dock| dock.is_open);
        let mut may_board = true;
        if let Some((terms, mut dispatch)) =
            id.stop.and(id.deck.0).and_then(|deck| platforms.get_mut(deck).ok())
        {
            let leaves = |trip: &&mut Trip| {
                trip.hop.from == Side::Deck
                    && trip.body.speed > 0.0
                    && (trip.is_striding() || trip.distance_to_gangway() < AT_THE_DOOR)
            };
            may_board = is_open
                && !dispatch.is_leaving(docks.now)
                && (dispatch.is_out_of_patience(docks.now) || !party.iter().any(leaves));
            let boarders =
                party.iter_mut().filter(|trip| trip.hop.from == Side::Shore && !trip.is_striding());
            boarders
                .filter(|trip| !may_board || trip.body.speed == 0.0)
                .for_each(|trip| trip.berth = None);
            if may_board {
                let own = || claims.iter().filter(|claim| claim.0 == id.deck);
                let coming = party
                    .iter()
                    .filter(|trip| {
                        trip.hop.from == Side::Shore && trip.berth.is_some() && !trip.is_beyond()
                    })
                    .count() as u32;
                let room = terms
                    .capacity
                    .unwrap_or(u32::MAX)
                    .saturating_sub(coming + aboard.get(&id.deck).unwrap_or(&0));
                let is_occupied = |trip: &Trip, berth| {
                    let crowd: Option<&Crowd> = crowds.get(id.deck).map(|crowd| &**crowd);
                    let mut is_occupied = false;
                    crowd.inspect(|crowd| {
                        crowd.visit_bodies(
                            berth,
                            trip.body.radius,
                            trip.body.height,
                            |body, _, _, _| {
                                is_occupied |= own().all(|claim| Some(claim.1) != body.entity())
                            },
                        )
                    });
                    is_occupied
                };
                // One that stays though it has been called away keeps a timetable, and is fair by that.
                let elsewhere = waiting.iter().filter(|(dock, _)| {
                    dock.deck == id.deck && *dock != id && !dispatch.is_called()
                });
                let latest =
                    elsewhere.fold(f64::MAX, |latest, (_, since)| latest.min(since + FAIRNESS));
                dispatch.is_full = !admit(
                    &mut party,
                    (room, latest),
                    own().map(|claim| (claim.2, claim.3)).collect(),
                    is_occupied,
                );
            }
        }
        let pose = frames.between(id.deck, id.shore);
        for trip in &mut party {
            trip.may_go = is_open
                && trip.body.speed > 0.0
                && (!trip.hop.boards_platform() || may_board && trip.berth.is_some());
        }
        let is_usable = |trip: &Trip, lane: &Lane| {
            lane.holds(pose, trip.body.step)
                && gates_across(id, *lane, trip.body.height, &frames, &grids)
                    .all(|(.., gate)| gate.is_open())
        };
        give_lanes(&mut party, is_usable);
    }
}
