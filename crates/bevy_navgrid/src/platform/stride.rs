//! Takes an agent over the sill, where neither grid has ground for it.
//!
//! An agent is always in the space that is under its middle, and changes only while the two meet.
//! So a platform that leaves either takes it along or leaves it on firm ground.

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{Avoidance, GridView};

use super::{
    calls::Dispatch,
    docks::Docks,
    gangway::{Lane, Side},
    trip::{Phase, Stretch, Trip},
};
use crate::{
    agent::{
        components::NavAgent,
        crowd::AgentCrowd,
        events::{AgentHeldBack, AgentStuck},
        locate::Locator,
        motion::{NavAgentState, NavMotion},
        whereabouts::Leg,
    },
    clock::Delta,
    grid::{access::Grids, id::NavId, pin::Place},
    space::{Space, parts::Each},
};

/// Seconds for which one presses on against others, or towards its berth.
pub const PERSISTENCE: f32 = 2.0;
/// One that is not solid comes this near to others, in shares of touching, once it has pressed on
/// for so many seconds.
const SQUEEZE: (f32, f32) = (0.75, 0.6);
/// The radii by which one may stray from its lane to get round someone.
const LEEWAY: f32 = 0.5;
/// Metres a second at which one that is paused finishes its step.
const LEAST_SPEED: f32 = 1.0;
/// Metres within which a point of a lane is reached.
const THERE: f32 = 0.03;

#[derive(SystemParam)]
pub struct Guide<'w, 's> {
    pub commands: Commands<'w, 's>,
    locator: Locator<'w, 's>,
    platforms: Query<'w, 's, &'static mut Dispatch>,
    docks: Res<'w, Docks>,
    crowds: Each<'w, 's, AgentCrowd>,
    grids: Grids<'w, 's>,
    pub delta: Delta<'w>,
}

impl Guide<'_, '_> {
    pub fn is_open(&self, trip: &Trip) -> bool {
        self.docks.all.get(&trip.hop.dock).is_some_and(|dock| dock.is_open)
    }

    /// Metres that a body can go before it touches another, on either side of the sill.
    fn room_ahead(
        &self,
        entity: Entity,
        trip: &Trip,
        heading: Vec3,
        spaces: [Space; 2],
        most: f32,
    ) -> f32 {
        let (mut room, body) = (most, trip.body);
        let share = if !body.is_solid && trip.waited > SQUEEZE.1 { SQUEEZE.0 } else { 0.97 };
        for (space, crowd) in
            spaces.into_iter().filter_map(|space| Some((space, self.crowds.get(space)?)))
        {
            let into = self.locator.spaces.frames.between(spaces[0], space);
            let (feet, heading) = (into * body.feet, (into.rotation * heading).xz());
            crowd.visit_bodies(
                feet,
                body.radius + most + 0.5,
                body.height,
                |id, other, velocity, radius| {
                    // The crowd is as it was before the latest step.
                    for other in
                        [0.0, 2.0].map(|steps| other + velocity * steps * self.delta.seconds())
                    {
                        let (offset, touching) =
                            ((other - feet).xz(), share * (radius + body.radius));
                        let (ahead, aside) = (offset.dot(heading), offset.perp_dot(heading));
                        if id.entity() != Some(entity) && ahead > 0.0 && aside.abs() < touching {
                            room = room.min(
                                (ahead - (touching * touching - aside * aside).sqrt()).max(0.0),
                            );
                        }
                    }
                },
            );
        }
        room
    }

    /// Someone who stands still where it would touch a body at `point` of a space.
    pub fn standing_at(
        &self,
        entity: Entity,
        trip: &Trip,
        Place { space, point }: Place,
        share: f32,
    ) -> Option<Entity> {
        let mut found = None;
        self.crowds.get(space)?.visit_bodies(
            point,
            share.max(1.0) * 2.0 * trip.body.radius,
            trip.body.height,
            |id, feet, velocity, radius| {
                if velocity.length() < 0.2
                    && feet.xz().distance(point.xz()) < share * (radius + trip.body.radius)
                {
                    found = found.or(id.entity().filter(|other| *other != entity));
                }
            },
        );
        found
    }

    /// Says once why it gets nowhere.
    fn report(&mut self, entity: Entity, trip: &mut Trip, by: Option<Entity>) -> NavAgentState {
        let is_news = !std::mem::replace(&mut trip.has_reported, true);
        match by {
            Some(by) if is_news => self.commands.trigger(AgentHeldBack { entity, by }),
            None if is_news => self.commands.trigger(AgentStuck { entity }),
            _ => {}
        }
        if by.is_some() { NavAgentState::HeldBack } else { NavAgentState::Stuck }
    }

    /// The heading and the metres of a step to `to`, which slips round those who are in the way.
    fn steer(
        &self,
        entity: Entity,
        trip: &Trip,
        [from, to]: [Vec3; 2],
        beyond: Space,
        stride: f32,
    ) -> (Vec3, f32) {
        let (feet, spaces) = (trip.body.feet, [trip.space(), beyond]);
        let (straight, length) = (to - feet).with_y(0.0).normalize_and_length();
        let mut best =
            (straight, self.room_ahead(entity, trip, straight, spaces, stride.min(length)));
        let aside =
            |point: Vec3| (point - from).xz().perp_dot((to - from).xz().normalize_or_zero()).abs();
        let is_clear = |end: Vec3| {
            spaces.iter().all(|space| {
                let into = self.locator.spaces.frames.between(spaces[0], *space);
                let side = if *space == trip.hop.dock.deck { Side::Deck } else { Side::Shore };
                self.view(trip, side).is_some_and(|view| view.is_way_clear(into * feet, into * end))
            })
        };
        for turn in [0.5, -0.5, 1.0, -1.0, 1.4, -1.4] {
            if best.1 > 0.5 * stride.min(length) {
                break;
            }
            let heading = Quat::from_rotation_y(turn) * straight;
            let metres = self.room_ahead(entity, trip, heading, spaces, (0.6 * stride).min(length));
            let end = feet + heading * metres;
            if metres > best.1
                && aside(end) <= aside(feet).max(LEEWAY * trip.body.radius)
                && is_clear(end)
            {
                best = (heading, metres);
            }
        }
        best
    }

    fn view(&self, trip: &Trip, side: Side) -> Option<GridView<'_>> {
        let profile: &String = side.of(trip.hop.gangway.profiles.each_ref());
        self.grids.get(trip.hop.dock.space(side))?.grid.view(profile).ok()
    }

    pub fn can_set_out(&self, trip: &Trip, lane: &Lane) -> bool {
        let (side, feet) = (trip.hop.from, trip.body.feet);
        let (start, sill) = (side.of(lane.ends), side.of(lane.sills));
        let view = self.view(trip, side);
        let (offset, way) = ((feet - start).xz(), (sill - start).xz().normalize_or_zero());
        // From a little behind or beside the start, the way to the sill is the lane's own but for walls.
        let is_close = offset.length() < 0.15
            || offset.length() < 1.2 * trip.body.radius
                && offset.dot(way) < 0.15
                && view.is_some_and(|view| view.is_way_clear(feet.with_y(start.y), sill));
        is_close && (feet.y - start.y).abs() <= trip.body.step + 0.1
    }

    /// `None` once the stride is over.
    pub fn stride(
        &mut self,
        (entity, agent, motion): (Entity, &NavAgent, &mut NavMotion),
        trip: &mut Trip,
        lane: Lane,
        mut stretch: Stretch,
    ) -> Option<Leg> {
        let (side, dock, seconds) = (trip.hop.from, trip.hop.dock, self.delta.seconds());
        let holds = self.is_open(trip)
            && lane
                .holds(self.locator.spaces.frames.between(dock.deck, dock.shore), trip.body.step);
        if stretch == Stretch::ToSill
            && (!holds || trip.waited > PERSISTENCE || trip.body.speed == 0.0)
        {
            if trip.waited > PERSISTENCE {
                trip.miss(&lane);
            }
            (stretch, trip.waited) = (Stretch::Back, 0.0);
        }
        // It goes over only if it can go on to firm ground. Until then it presses at the sill.
        let far_end = Place { space: trip.hop.beyond(), point: side.other().of(lane.ends) };
        let share = if trip.body.is_solid { 0.9 } else { SQUEEZE.0 };
        let at_far_end = self
            .standing_at(entity, trip, far_end, share)
            .filter(|_| stretch == Stretch::ToSill && agent.avoidance != Avoidance::Off);
        let (sill, onward) = (
            side.of(lane.sills),
            (side.of(lane.sills) - side.of(lane.ends)).xz().normalize_or_zero(),
        );
        if stretch == Stretch::ToSill
            && at_far_end.is_none()
            && (sill - trip.body.feet).xz().dot(onward) <= THERE
        {
            let feet = self.locator.spaces.frames.convert(
                trip.body.feet,
                trip.hop.space(),
                trip.hop.beyond(),
            );
            self.locator.transfer(
                entity,
                motion,
                Place { space: trip.hop.beyond(), point: feet + Vec3::Y * agent.origin_height },
            );
            (stretch, trip.body.feet, trip.waited) = (Stretch::Beyond, feet, 0.0);
            if let Some(mut dispatch) =
                dock.deck.0.and_then(|deck| self.platforms.get_mut(deck).ok())
            {
                dispatch.vigil.note_service(self.docks.now);
            }
        }
        (trip.phase, trip.spot) = (Phase::Stride(lane, stretch), None);
        let ([from, to], beyond) = match stretch {
            // A little further, so that it does not slow down there.
            Stretch::ToSill => (
                [
                    side.of(lane.ends),
                    sill + onward.extend(0.0).xzy()
                        * if at_far_end.is_none() { 0.1 } else { -0.05 },
                ],
                trip.hop.beyond(),
            ),
            Stretch::Back => ([sill, side.of(lane.ends)], trip.hop.beyond()),
            Stretch::Beyond => {
                ([lane.sills, lane.ends].map(|pair| side.other().of(pair)), trip.hop.space())
            }
        };
        let (way, stride) = (to - trip.body.feet, trip.body.speed.max(LEAST_SPEED) * seconds);
        let (straight, length) = way.with_y(0.0).normalize_and_length();
        let here = if stretch == Stretch::Beyond { side.other() } else { side };
        // Wherever the grid has ground again, the walker is better at getting through.
        let is_on_grid = || {
            self.view(trip, here)
                .and_then(|view| view.nearest_point(trip.body.feet))
                .is_some_and(|floor| floor.distance(trip.body.feet) < 0.01)
        };
        if stretch != Stretch::ToSill && (length <= THERE || is_on_grid()) {
            return None;
        }
        // Half off a deck that leaves is no place to be polite in.
        let is_polite = holds && agent.avoidance != Avoidance::Off;
        let (heading, metres) = if is_polite {
            self.steer(entity, trip, [from, to], beyond, stride)
        } else {
            (straight, stride.min(length))
        };
        let has_stopped = length <= THERE
            || motion
                .last_feet()
                .is_some_and(|last| (trip.body.feet - last).dot(straight) < 0.25 * stride);
        trip.waited += if has_stopped { seconds } else { 0.0 };
        // The step up or down is taken at once, within the first half of what is left.
        let rise = way.y * (2.0 * metres / length.max(1e-6)).min(1.0);
        let velocity =
            if seconds > 0.0 { (heading * metres + Vec3::Y * rise) / seconds } else { Vec3::ZERO };
        let state = if has_stopped && trip.waited > PERSISTENCE / 2.0 {
            let around = [trip.space(), beyond].map(|space| Place {
                space,
                point: self.locator.spaces.frames.convert(trip.body.feet, trip.space(), space),
            });
            let by = at_far_end.or_else(|| {
                around.into_iter().find_map(|place| self.standing_at(entity, trip, place, 1.5))
            });
            self.report(entity, trip, by)
        } else {
            NavAgentState::Moving
        };
        let heading = if stretch == Stretch::ToSill { onward.extend(0.0).xzy() } else { straight };
        Some(Leg::Stride { velocity, push: heading * trip.body.speed, beyond, state })
    }
}
