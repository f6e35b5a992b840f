//! Decides which agents are on a trip: those whose path leads over a platform, and those whose goal
//! is in another space.

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{GridView, LinkId, PathError, PathQuery};

use super::{
    components::PlatformReached,
    docks::{DockId, Docks},
    gangway::Side,
    route::{Platforms, Router, view_in},
    stops::Services,
    trip::{Body, Hop, Trip, Trips},
};
use crate::{
    agent::{
        components::NavAgent,
        events::GoalUnreachable,
        motion::{NavAgentState, NavMotion},
        target::TargetBodies,
        whereabouts::{Destination, Leg},
    },
    backend::contract::TargetShapes,
    clock::Delta,
    grid::{access::Grids, id::NavId, pin::Place},
    overlay::link::PlatformLink,
    placement::Placements,
    space::{Space, frames::Frames, membership::no_such_space},
    turns::Turns,
};

/// Seconds between two looks at an agent's way.
const PERIOD: f32 = 0.2;
/// Metres of walking from a gangway within which an agent waits its turn.
const NEAR: f32 = 10.0;
/// Metres by which a goal must move to be routed to anew.
const MOVED: f32 = 2.0;
/// Routes that are searched in one frame.
const ROUTES: u32 = 8;

#[derive(SystemParam)]
pub struct Planner<'w, 's> {
    commands: Commands<'w, 's>,
    trips: ResMut<'w, Trips>,
    docks: ResMut<'w, Docks>,
    services: Res<'w, Services>,
    platforms: Platforms<'w, 's>,
    rides: Query<'w, 's, &'static PlatformLink>,
    frames: Res<'w, Frames>,
    targets: (Res<'w, TargetBodies>, Res<'w, TargetShapes>),
    turns: Turns<'w>,
}

enum Plan {
    /// The agent's own search is enough.
    Direct,
    Hop(Hop, Option<Hop>),
    Wait,
    Fail(PathError),
}

impl Planner<'_, '_> {
    fn is_platform(&self, space: Space) -> bool {
        space.0.is_some_and(|space| self.platforms.contains(space))
    }

    fn look_for_touches(&mut self, space: Space, grids: &Grids) {
        let is_platform =
            |space: Space| space.0.is_some_and(|space| self.platforms.contains(space));
        self.docks.look_for_touches(self.frames.realm(space), is_platform, &self.frames, grids);
    }

    /// The hops on and off the platform that a link stands for, when it is entered at `start`.
    fn ride(&self, link: LinkId, start: Vec3, shore: Space, grids: &Grids) -> Option<Plan> {
        let (ride, grid) =
            (self.rides.get(link.entity()?).ok()?, grids.get(shore)?.grid.snapshot());
        let (_, link) = grid
            .links_in(navgrid::Bounds::new(start, start).grown(2.0))
            .find(|(id, _)| *id == link)?;
        let mut ends = [(ride.stops[0], link.start), (ride.stops[1], link.end)];
        ends.sort_by(|a, b| a.1.distance(start).total_cmp(&b.1.distance(start)));
        let hop = |(stop, end): (usize, Vec3), from| {
            let dock = DockId { deck: Space::of(ride.platform), shore, stop: Some(stop) };
            let mut gangways = self.docks.all.get(&dock)?.gangways.iter();
            let gangway = gangways.find(|gangway| {
                gangway.middle().ends[1] == end && link.profiles.contains(&gangway.profiles[1])
            })?;
            Some(Hop { dock, from, gangway: gangway.clone() })
        };
        Some(Plan::Hop(hop(ends[0], Side::Shore)?, Some(hop(ends[1], Side::Deck)?)))
    }

    /// The ride that is just ahead on the agent's route.
    fn ride_ahead(&self, motion: &mut NavMotion, grids: &Grids) -> Option<Plan> {
        if let Some(&on) = motion.walker.crossing() {
            // The game knows nothing of this link, so nobody else would take the agent off it.
            if on.link.entity().is_some_and(|link| self.rides.contains(link)) {
                motion.cancel_link();
            }
            return self.ride(on.link, on.from, motion.space, grids);
        }
        let (link, start, _) = motion.walker.next_link().filter(|(.., metres)| *metres < NEAR)?;
        self.ride(link, start, motion.space, grids)
    }

    fn is_sound(&mut self, trip: &mut Trip, grids: &Grids) -> bool {
        if trip.hop.dock.stop.is_none() {
            self.look_for_touches(trip.hop.dock.deck, grids);
        }
        let is_stalled = trip
            .hop
            .dock
            .deck
            .0
            .and_then(|deck| self.platforms.get(deck).ok())
            .is_some_and(|(_, status)| status.is_stalled);
        let can_leave = trip.hop.from == Side::Deck
            && self.docks.all.get(&trip.hop.dock).is_some_and(|dock| dock.is_open);
        trip.hop.renew(&self.docks) && (!is_stalled || can_leave || trip.hop.dock.stop.is_none())
    }

    fn query(
        &self,
        agent: &NavAgent,
        motion: &NavMotion,
        goal: Place,
        grids: &Grids,
    ) -> Option<PathQuery> {
        let (target, view) =
            (motion.whereabouts.as_ref()?.aim?, view_in(grids, goal.space, agent)?);
        let mut query = self.targets.0.query_for(&target, agent, &view, &self.targets.1)?;
        query.goal = if query.volume.is_some() { query.goal } else { goal.point };
        Some(query)
    }

    /// `None` if this frame has no time for it.
    fn route(
        &mut self,
        (agent, motion, was_riding): (&NavAgent, &NavMotion, bool),
        [start, goal]: [Place; 2],
        view: &GridView,
        grids: &Grids,
        budget: &mut u32,
    ) -> Option<Plan> {
        let is_here = start.space == goal.space;
        let Some(beyond) = grids.get(goal.space) else {
            return Some(Plan::Fail(no_such_space(goal.space).into()));
        };
        let fallback = |plan| Some(if is_here { Plan::Direct } else { plan });
        let is_pending = self
            .services
            .pending
            .iter()
            .any(|shore| self.frames.realm(*shore) == self.frames.realm(start.space));
        if grids.get(start.space).is_none_or(|of| !of.grid.is_ready())
            || !beyond.grid.is_ready() && !beyond.state.readiness.is_empty
        {
            return fallback(Plan::Wait);
        }
        let Some(mut query) = self.query(agent, motion, goal, grids) else {
            return fallback(Plan::Fail(PathError::InvalidGoal));
        };
        query.start = start.point;
        let is_joined = is_here && view.check(&query) != Err(PathError::NoPath);
        if is_joined && !was_riding {
            return Some(Plan::Direct);
        }
        *budget = budget.checked_sub(1)?;
        if is_joined {
            // It keeps its place in the queue, if the new way leads over the same platform.
            let path = view.find_path(&query).ok();
            let first = path.as_ref().and_then(|path| {
                path.links().first().map(|link| (link.id, path.points()[link.point]))
            });
            return Some(
                first
                    .and_then(|(link, at)| self.ride(link, at, start.space, grids))
                    .unwrap_or(Plan::Direct),
            );
        }
        self.look_for_touches(start.space, grids);
        let router = Router {
            agent,
            docks: &self.docks,
            platforms: &self.platforms,
            frames: &self.frames,
            grids,
            turns: &self.turns,
        };
        let is_unready = || {
            is_pending
                || grids.iter().any(|of| {
                    !of.grid.is_ready()
                        && !of.state.readiness.is_empty
                        && of.state.readiness.last_hold.is_none()
                        && self.frames.realm(of.space) == self.frames.realm(start.space)
                })
        };
        match router.first_hop(start, goal.space, &query) {
            Some(hop) => Some(Plan::Hop(hop, None)),
            None if is_unready() => Some(Plan::Wait),
            None => fallback(Plan::Fail(PathError::NoPath)),
        }
    }

    /// Says what trip the agent is on from now.
    fn adopt(
        &mut self,
        entity: Entity,
        motion: &mut NavMotion,
        plan: Plan,
        old: Option<Trip>,
        body: Body,
    ) -> Option<Trip> {
        let known = motion.whereabouts.as_mut()?;
        let failure = if let Plan::Fail(error) = &plan { Some(error.clone()) } else { None };
        if let Some(error) = failure.clone().filter(|_| known.failure.is_none()) {
            self.commands.trigger(GoalUnreachable { entity, error });
        }
        let (leg, trip) = match plan {
            Plan::Direct => (None, None),
            Plan::Wait => (Some(Leg::Stand(NavAgentState::Waiting)), None),
            Plan::Fail(_) => (Some(Leg::Stand(NavAgentState::Unreachable)), None),
            Plan::Hop(hop, onward) => {
                let same = old.filter(|old| (old.hop.dock, old.hop.from) == (hop.dock, hop.from));
                let trip =
                    same.unwrap_or_else(|| Trip::new(hop.clone(), None, body, self.docks.now));
                (
                    known.leg.or(Some(Leg::Stand(NavAgentState::Waiting))),
                    Some(Trip { hop, onward, ..trip }),
                )
            }
        };
        known.failure = failure;
        motion.set_leg(leg);
        trip
    }

    fn plan(
        &mut self,
        (entity, agent, motion): (Entity, &NavAgent, &mut NavMotion),
        mut trip: Option<Trip>,
        body: Body,
        (view, grids): (&GridView, &Grids),
        budget: &mut u32,
    ) -> Option<Trip> {
        let known = motion.whereabouts.as_ref()?;
        let goal = match known.goal {
            Destination::At(goal) => goal,
            Destination::Pending => return self.adopt(entity, motion, Plan::Wait, None, body),
            Destination::None => return self.adopt(entity, motion, Plan::Direct, None, body),
        };
        let is_lost =
            trip.as_ref().is_some_and(|trip| !trip.is_near) && motion.walker.failure().is_some();
        trip =
            trip.and_then(|mut trip| (!is_lost && self.is_sound(&mut trip, grids)).then_some(trip));
        let is_in_doubt =
            trip.is_none() && (known.leg.is_some() || motion.walker.failure().is_some());
        if is_in_doubt || has_moved(known.routed, goal) {
            let start = Place { space: motion.space, point: body.feet };
            let plan =
                self.route((agent, motion, trip.is_some()), [start, goal], view, grids, budget);
            let known = motion.whereabouts.as_mut()?;
            match plan {
                Some(plan) => {
                    known.routed = Some(goal);
                    trip = self.adopt(entity, motion, plan, trip, body);
                }
                None => {
                    known.until_route = 0.0;
                    if trip.is_none()
                        && (known.leg.is_some()
                            || known.routed.is_none_or(|old| old.space != goal.space))
                        && known.failure.is_none()
                    {
                        motion.set_leg(Some(Leg::Stand(NavAgentState::Waiting)));
                    }
                }
            }
        }
        if (trip.as_ref().is_none_or(|trip| !trip.is_near) || motion.walker.crossing().is_some())
            && let Some(ride) = self.ride_ahead(motion, grids)
        {
            trip = self.adopt(entity, motion, ride, trip, body);
        }
        let mut trip = trip?;
        trip.toward = (goal.space == trip.hop.beyond()).then_some(goal.point);
        let is_close = trip.onward.is_some()
            || motion.walker.remaining_distance().is_some_and(|left| left < NEAR)
            || motion.walker.state() == navgrid::WalkState::Arrived;
        let is_aboard = trip.hop.from == Side::Deck && trip.hop.dock.stop.is_some();
        if !trip.is_near && (is_aboard || is_close && trip.distance_to_gangway() < NEAR + 2.0) {
            (trip.is_near, trip.since) = (true, self.docks.now);
            if let (true, Some(platform), Some(stop)) =
                (trip.hop.boards_platform(), trip.hop.dock.deck.0, trip.hop.dock.stop)
            {
                self.commands.trigger(PlatformReached { entity, platform, stop });
            }
        }
        Some(trip)
    }
}

fn has_moved(routed: Option<Place>, goal: Place) -> bool {
    routed.is_none_or(|old| old.space != goal.space || old.point.distance(goal.point) > MOVED)
}

pub fn plan_trips(
    mut agents: Query<(Entity, (&NavAgent, &NavAgentState, &mut NavMotion))>,
    mut planner: Planner,
    placements: Placements,
    grids: Grids,
    delta: Delta,
    turns: Turns,
) {
    let (mut old, mut budget) = (std::mem::take(&mut planner.trips.of), ROUTES);
    planner.trips.aboard.clear();
    let mut nth = 0_u32;
    turns.take(&mut agents, |(entity, (agent, state, motion))| {
        let motion = motion.into_inner();
        nth += 1;
        if planner.is_platform(motion.space) {
            *planner.trips.aboard.entry(motion.space).or_default() += 1;
        }
        let Some(known) = motion.whereabouts.as_mut().filter(|known| known.search.is_none()) else {
            return;
        };
        if planner.trips.aside.contains_key(&entity) && !old.contains_key(&entity) {
            return;
        }
        known.until_route -= delta.seconds();
        let has_news = match known.goal {
            Destination::At(goal) => has_moved(known.routed, goal),
            Destination::Pending => true,
            Destination::None => known.routed.take().is_some() || known.leg.is_some(),
        };
        let is_due = has_news || known.until_route <= 0.0 || *state == NavAgentState::OnLink;
        if !is_due && known.leg.is_none() {
            return;
        }
        if known.until_route <= 0.0 {
            // Spread by agent, so that a crowd does not look all in one frame.
            known.until_route = PERIOD * (0.75 + (nth % 16) as f32 / 32.0);
        }
        let trip = known
            .leg
            .and_then(|_| old.swap_remove(&entity))
            .filter(|trip| trip.space() == motion.space);
        let view = grids
            .get(motion.space)
            .and_then(|of| agent.view(of.grid.snapshot(), motion.walker.filter()));
        let (Some(view), Ok(gait)) = (view, agent.gait(&default())) else {
            motion.set_leg(None);
            return;
        };
        let origin = motion.aboard().map_or_else(
            || placements.frame_within(entity).translation(),
            |aboard| aboard.local.translation,
        );
        let navgrid::Profile { radius, height, step, .. } = *view.profile();
        let body = Body {
            feet: origin - Vec3::Y * agent.origin_height,
            radius,
            height,
            step,
            speed: gait.speed,
            is_solid: motion.is_solid(),
        };
        let mut trip = trip.map(|trip| Trip { body, ..trip });
        let is_left_over = trip.is_none()
            && !matches!(
                motion.leg(),
                None | Some(Leg::Stand(NavAgentState::Waiting | NavAgentState::Unreachable))
            );
        if (is_due || is_left_over) && !trip.as_ref().is_some_and(Trip::is_striding) {
            trip = planner.plan((entity, agent, motion), trip, body, (&view, &grids), &mut budget);
        }
        match trip {
            Some(trip) => _ = planner.trips.of.insert(entity, trip),
            None => motion.whereabouts.iter_mut().for_each(|known| known.gates.clear()),
        }
    });
}
