//! Calls each platform to where it is wanted, and keeps its status.

use bevy::prelude::*;

use super::{
    components::{NavPlatform, NavPlatformStatus, PlatformCalled, PlatformStalled},
    docks::{DockId, Docks},
    gangway::Side,
    trip::{Trip, Trips},
    vigil::{Demand, Stall, Vigil},
};
use crate::{
    space::{Space, frames::Frames},
    turns::Turns,
    warning::Warnings,
};

/// Seconds in which nobody has got on or off, after which it waits for them no longer.
const LONGEST_HOLD: f64 = 8.0;
/// Seconds after a call in which nobody is let aboard, since it is about to leave.
const DEPARTURE: f64 = 1.0;
const REPEAT: f64 = 5.0;

#[derive(Component, Clone, Default)]
pub struct Dispatch {
    /// The stop, who called, and when that was last said.
    call: Option<(usize, Entity, f64)>,
    pub vigil: Vigil,
    /// Whether someone who waits at its stop has not been let aboard.
    pub is_full: bool,
}

impl Dispatch {
    pub fn is_called(&self) -> bool {
        self.call.is_some()
    }

    pub fn is_leaving(&self, now: f64) -> bool {
        self.call.is_some_and(|(.., since)| now - since < DEPARTURE)
    }

    pub fn is_out_of_patience(&self, now: f64) -> bool {
        now - self.vigil.served_at > LONGEST_HOLD
    }
}

pub fn forget_removed(removed: On<Remove, NavPlatform>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !entity.contains::<NavPlatform>() {
            entity.remove::<(NavPlatformStatus, Dispatch)>();
        }
    });
}

pub fn dock_platforms(
    mut platforms: Query<(Entity, &NavPlatform, &mut NavPlatformStatus, &mut Dispatch)>,
    mut docks: ResMut<Docks>,
    frames: Res<Frames>,
) {
    for (entity, platform, mut status, mut dispatch) in &mut platforms {
        let deck = Space::of(entity);
        let Some(shore) = frames.get(deck).map(|frame| frame.host) else { continue };
        let (origin, velocity) =
            (frames.between(deck, shore).translation.into(), docks.velocity(deck, shore, &frames));
        if dispatch.vigil.follow(platform, origin, velocity, docks.now) {
            let called_to = dispatch.call.take().map(|call| call.0);
            dispatch.vigil.note_docking(called_to, platform.stops.len());
            dispatch.is_full = false;
        }
        let (docked, is_stalled) = (dispatch.vigil.docked, dispatch.vigil.stall.is_some());
        status.set_if_neq(NavPlatformStatus { docked, is_stalled, ..*status });
        let stops =
            DockId { deck, shore, stop: Some(0) }..=DockId { deck, shore, stop: Some(usize::MAX) };
        docks.all.range_mut(stops).for_each(|(id, dock)| dock.is_open = id.stop == docked);
    }
}

/// Whom a platform serves next. Riders go first, and of those the one nearest to its door, which
/// stands in the way of the rest. But whoever has waited longer than all of them is fetched on the way.
fn next_served<'t>(
    trips: &[(Entity, &'t Trip)],
    docked: Option<usize>,
    has_room: bool,
) -> Option<(Entity, &'t Trip)> {
    let elsewhere =
        trips.iter().copied().filter(|(_, trip)| trip.hop.dock.stop != docked && !trip.is_beyond());
    let [riders, waiters] = [Side::Deck, Side::Shore]
        .map(|side| elsewhere.clone().filter(move |(_, trip)| trip.hop.from == side));
    let waiter = waiters.min_by(|a, b| a.1.since.total_cmp(&b.1.since));
    let rider = riders
        .clone()
        .min_by(|a, b| a.1.distance_to_gangway().total_cmp(&b.1.distance_to_gangway()));
    waiter
        .filter(|(_, waiter)| {
            has_room && riders.clone().all(|(_, rider)| waiter.since < rider.since)
        })
        .or(rider)
        .or(waiter)
}

pub fn call_platforms(
    mut commands: Commands,
    mut platforms: Query<(Entity, &NavPlatform, &mut NavPlatformStatus, &mut Dispatch)>,
    mut warnings: ResMut<Warnings>,
    trips: Res<Trips>,
    docks: Res<Docks>,
    turns: Turns,
) {
    let mut all: Vec<_> = trips
        .of
        .iter()
        .filter(|(_, trip)| trip.is_near && trip.hop.dock.stop.is_some())
        .map(|(entity, trip)| (*entity, trip))
        .collect();
    all.sort_by_key(|(_, trip)| trip.hop.dock.deck);
    for (platform, terms, mut status, mut dispatch) in
        turns.sorted(&mut platforms, |platform| platform.0)
    {
        let (deck, now, docked) = (Space::of(platform), docks.now, status.docked);
        let own = &all[all.partition_point(|(_, trip)| trip.hop.dock.deck < deck)
            ..all.partition_point(|(_, trip)| trip.hop.dock.deck <= deck)];
        let here = own.iter().map(|(_, trip)| trip).filter(|trip| trip.hop.dock.stop == docked);
        let is_moving = |trip: &&Trip| {
            trip.body.speed > 0.0
                && (trip.hop.from == Side::Deck
                    || trip.berth.is_some()
                    || !dispatch.is_full && dispatch.call.is_none())
        };
        let is_busy = !dispatch.is_out_of_patience(now)
            && here.clone().any(|trip| trip.is_striding() || is_moving(trip));
        let is_wanted = |stop| {
            stop < terms.stops.len()
                && (status.is_stalled
                    || own.iter().any(|(_, trip)| trip.hop.dock.stop == Some(stop)))
        };
        // One that is under way is let finish, so that it does not stop between two floors.
        dispatch.call.take_if(|(stop, ..)| {
            *stop >= terms.stops.len() || !is_wanted(*stop) && docked.is_some()
        });
        let aboard = trips.aboard.get(&deck).copied().unwrap_or(0);
        let has_room = !dispatch.is_full && terms.capacity.is_none_or(|most| aboard < most);
        let demand = match dispatch.call {
            Some(_) => Demand::Elsewhere,
            None if here.clone().any(|trip| trip.body.speed > 0.0) => Demand::Here,
            None => Demand::None,
        };
        let stall = dispatch
            .vigil
            .judge(terms, demand, aboard, now)
            .inspect(|_| commands.trigger(PlatformStalled { platform }));
        if stall == Some(Stall::Adrift) {
            warnings.once(Some(platform), "adrift", || {
                "the `NavPlatform` moves, but never docks; it must come to rest with its origin \
                 within 0.25 m of a stop"
                    .into()
            });
        }
        if let Some(Stall::Skips(stop, _)) = stall {
            warnings.once(Some(platform), "skips", || {
                format!(
                    "the `NavPlatform` docks elsewhere, but never at stop {stop}; send it there, \
                     or remove that stop"
                )
            });
        }
        let is_stalled = dispatch.vigil.stall.is_some();
        let call = match dispatch.call {
            None if !is_busy => next_served(own, docked, has_room)
                .and_then(|(by, trip)| Some((trip.hop.dock.stop?, by))),
            Some((stop, by, since)) if is_stalled && now - since >= REPEAT => Some((stop, by)),
            _ => None,
        };
        if let Some((stop, by)) = call {
            dispatch.call = Some((stop, by, now));
            commands.trigger(PlatformCalled { platform, stop, by });
        }
        let waiting = own
            .iter()
            .filter(|(_, trip)| trip.hop.from == Side::Shore && !trip.is_beyond())
            .count() as u32;
        status.set_if_neq(NavPlatformStatus {
            docked,
            called_to: dispatch.call.map(|call| call.0),
            is_busy,
            is_stalled,
            aboard,
            waiting,
        });
    }
}
