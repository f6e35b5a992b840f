//! Shows each walker its world. Agents think side by side, and change nothing but themselves.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use navgrid::{GridView, InputError, PathError, Projection, Situation};

use super::{
    choice::Choice,
    components::{Movement, NavAgent},
    goal::{Goal, NavTarget},
    group::March,
    motion::{Frame, NavAgentState, NavMotion},
    order::{Order, Source},
    patrol::NavPatrol,
    plane::{self, InPlane},
    routine::Routine,
    target::TargetBodies,
    threads::for_each_agent,
    whereabouts::{Destination, Leg},
};
use crate::{
    backend::contract::{Character, TargetShapes},
    clock::Delta,
    grid::{
        access::{GridRef, Grids},
        id::NavId,
    },
    news::{News, Reader, Unread},
    overlay::link::NavLink,
    placement::Placements,
    requests::queue::{Client, RequestQueue},
    space::{
        Space,
        frames::Frames,
        membership::no_such_space,
        parts::{Each, EachMut},
    },
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Thinker {
    entity: Entity,
    agent: Ref<'static, NavAgent>,
    target: Option<Ref<'static, NavTarget>>,
    patrol: Option<Ref<'static, NavPatrol>>,
    march: Option<Ref<'static, March>>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    character: Ref<'static, Character>,
    motion: &'static mut NavMotion,
    state: &'static mut NavAgentState,
}

#[derive(SystemParam)]
pub struct Surroundings<'w, 's> {
    placements: Placements<'w, 's>,
    links: Query<'w, 's, &'static NavLink>,
    targets: Res<'w, TargetBodies>,
    shapes: Res<'w, TargetShapes>,
    requests: Each<'w, 's, RequestQueue>,
    grids: Grids<'w, 's>,
    frames: Res<'w, Frames>,
    delta: Delta<'w>,
}

/// Hands each answer to the agent that waits for it.
pub fn deliver_paths(mut queues: EachMut<RequestQueue>, mut agents: Query<&mut NavMotion>) {
    for (space, mut requests) in queues.iter().filter(|(_, queue)| !queue.for_agents.is_empty()) {
        for (entity, ticket, answer) in requests.for_agents.drain(..) {
            if let Some(mut motion) = agents
                .get_mut(entity)
                .ok()
                .filter(|motion| (motion.space, motion.ticket) == (space, Some(ticket)))
            {
                if motion.walker.awaits_path() {
                    motion.orders.note_answer();
                }
                motion.ticket = None;
                motion.walker.deliver(answer);
            }
        }
    }
}

/// One that sleeps, or whose game is paused, would not otherwise count as using its filter.
pub fn keep_filters(agents: Query<(&NavAgent, &NavMotion)>, grids: Grids) {
    for (agent, motion) in agents.iter().filter(|(agent, _)| !agent.filter.is_empty()) {
        _ = grids.get(motion.space).and_then(|of| agent.view(of.grid.snapshot(), &agent.filter));
    }
}

pub fn think(mut agents: Query<Thinker>, around: Surroundings, mut news: News) {
    let unread = news.read(Reader::Think);
    let (world, seconds) = (around.grids.world(), around.delta.seconds());
    let (is_ready, grid, changes) =
        (world.grid.is_ready(), world.grid.snapshot(), &world.state.history);
    for_each_agent(
        &mut agents,
        #[inline(always)]
        |mut thinker| {
            thinker.motion.prefetch_ahead(2);
            let goes_on = match *thinker.motion.routine {
                None => false,
                Some(routine) if routine.is_in_world => {
                    is_ready
                        && thinker.parent.is_none()
                        && thinker.keeps(routine, thinker.transform.translation, unread)
                        && thinker.motion.walker.cruises(grid, changes, seconds)
                }
                Some(routine) => thinker.cruises_elsewhere(routine, &around, unread),
            };
            if goes_on {
                return;
            }
            let of = around.grids.get(thinker.motion.space);
            *thinker.motion.routine = None;
            let known = of.ok_or_else(|| no_such_space(thinker.motion.space));
            let state = known.and_then(|of| thinker.think(of, &around)).unwrap_or_else(|error| {
                let has_order = thinker.target.is_some() || thinker.patrol.is_some();
                sit_out(
                    &mut thinker.motion,
                    has_order,
                    of.is_none_or(|of| of.grid.is_ready()).then_some(error),
                )
            });
            thinker.state.set_if_neq(state);
        },
    );
}

#[inline]
fn march_for<'a>(march: Option<&'a March>, target: Option<&NavTarget>) -> Option<&'a March> {
    march.filter(|march| target.is_some_and(|target| march.is_for(target)))
}

/// What an agent's components tell it to do, in metres.
#[inline]
pub fn own_order(
    target: Option<&NavTarget>,
    patrol: Option<&NavPatrol>,
    march: Option<&March>,
    choice: Option<&Choice>,
    projection: &Projection,
) -> Result<Option<Order>, InputError> {
    if target.is_some_and(|target| target.goal.needs_choice()) {
        return Ok(choice.and_then(Choice::order));
    }
    let own =
        target.map(|target| Order { target: projection.to_grid(*target), source: Source::Target });
    match march_for(march, target).and_then(March::order).or(own) {
        None => Ok(patrol
            .map(NavPatrol::order)
            .transpose()?
            .map(|order| Order { target: projection.to_grid(order.target), ..order })),
        order => Ok(order),
    }
}

impl ThinkerItem<'_, '_> {
    #[inline]
    fn orders(&self) -> [bool; 3] {
        [self.target.is_some(), self.patrol.is_some(), self.march.is_some()]
    }

    #[inline(never)]
    fn cruises_elsewhere(
        &mut self,
        routine: Routine,
        around: &Surroundings,
        unread: Unread,
    ) -> bool {
        let Some(of) = around.grids.get(self.motion.space) else { return false };
        let translation = match self.motion.aboard() {
            Some(aboard) => aboard.local.translation,
            None if self.motion.in_plane.is_some() && self.parent.is_none() => {
                self.transform.translation.with_z(routine.translation.z)
            }
            None => return false,
        };
        of.grid.is_ready()
            && self.keeps(routine, translation, unread)
            && self.motion.walker.cruises(
                of.grid.snapshot(),
                &of.state.history,
                around.delta.seconds(),
            )
    }

    #[inline]
    fn keeps(&self, routine: Routine, translation: Vec3, unread: Unread) -> bool {
        routine.translation == translation
            && routine.orders == self.orders()
            && !(unread.has(&self.agent) || unread.has(&self.character))
            && self.target.as_ref().is_none_or(|target| !unread.has(target))
            && self.patrol.as_ref().is_none_or(|patrol| !unread.has(patrol))
            && self.march.as_ref().is_none_or(|march| !unread.has(march))
    }

    #[inline(never)]
    fn think(&mut self, of: GridRef, around: &Surroundings) -> Result<NavAgentState, InputError> {
        let projection = &around.frames.projection;
        if projection.plane().is_some() && self.motion.in_plane.is_none() {
            self.motion.in_plane =
                Some(Box::new(InPlane { projection: projection.clone(), crossing: None }));
        }
        let (grid, order) = (of.grid, self.order(projection)?);
        let mut frame = self.frame(order.as_ref(), around)?;
        let is_placed = self.motion.whereabouts.as_ref().is_none_or(|known| known.search.is_none());
        let Some(view) = self.view(of)?.filter(|_| is_placed) else {
            return Ok(sit_out(
                &mut self.motion,
                self.target.is_some() || self.patrol.is_some(),
                None,
            ));
        };
        // No revision will tell it when the graph of its own filter is there.
        frame.plain_orders.take_if(|_| *view.filter() != self.agent.filter);
        let choice = self.choice().map(|choice| (choice.is_lost, choice.failure().is_some()));
        let query = order.and_then(|order| {
            around.targets.query_for(&order.target, &self.agent, &view, &around.shapes)
        });
        let (leg, motion) = (self.motion.leg(), &mut *self.motion);
        if let Some(Leg::Stride { state, .. }) = leg {
            motion.frame = Some(frame);
            return Ok(state);
        }
        // A game that has taken a link away and given a new order will not carry the agent over.
        let is_handed_over = motion.walker.crossing().is_some_and(|crossing| crossing.handed_over);
        motion.is_diverted =
            is_handed_over && (motion.is_diverted || order != motion.orders.latest);
        if motion.is_diverted && motion.link().is_some_and(|link| !around.links.contains(link)) {
            motion.cancel_link();
        }
        let is_lost =
            order.is_some() && query.is_none() || choice.is_some_and(|(is_lost, _)| is_lost);
        motion.has_lost_target |=
            motion.orders.take(order, is_lost, &mut motion.walker, frame.seconds);
        motion.journey = Some([frame.feet, query.as_ref().map_or(frame.feet, |query| query.goal)]);
        // While a level loads, those who have a route and ground under them carry on.
        if !grid.is_ready()
            && (motion.walker.remaining_distance().is_none() || view.walkable_cells() == 0)
        {
            return Ok(sit_out(motion, query.is_some(), None));
        }
        // A clone, or an agent that was put back to an earlier state, waits for another's answer.
        if motion
            .ticket
            .take_if(|ticket| {
                around
                    .requests
                    .get(of.space)
                    .is_none_or(|requests| !requests.is_open(Client::Agent(self.entity), *ticket))
            })
            .is_some()
        {
            motion.walker.ask_again();
        }
        let now = Situation::new(view, &of.state.history, frame.gait, frame.seconds);
        motion.walker.think(&now, frame.feet, query.as_ref());
        let next_link = || around.links.get(motion.walker.next_link()?.0.entity()?).ok();
        let is_manual = self.agent.manual_links
            || !around.links.is_empty() && next_link().is_some_and(|link| link.manual);
        motion.walker.expect_hand_over(is_manual);
        (motion.frame, motion.refusal) = (Some(frame), None);
        Ok(match NavAgentState::of(motion.walker.state()) {
            _ if let Some(Leg::Stand(state)) = leg => state,
            state @ (NavAgentState::OnLink | NavAgentState::Stuck | NavAgentState::AtGate) => state,
            NavAgentState::HeldBack
                if let Some(Leg::Walk { state: NavAgentState::Moving, .. }) = leg =>
            {
                NavAgentState::HeldBack
            }
            _ if let Some(Leg::Walk { state, .. }) = leg => state,
            NavAgentState::Arrived
                if order.is_some_and(|order| order.source == Source::Waypoint) =>
            {
                NavAgentState::Moving
            }
            NavAgentState::Arrived | NavAgentState::Idle if let Some((false, true)) = choice => {
                NavAgentState::Unreachable
            }
            NavAgentState::Idle if let Some((false, _)) = choice => NavAgentState::Waiting,
            state => state,
        })
    }

    /// `None` while the graph of its first filter is being made.
    #[inline]
    fn view<'g>(&self, of: GridRef<'g>) -> Result<Option<GridView<'g>>, InputError> {
        let (grid, profile) = (of.grid.snapshot(), self.agent.profile.as_deref());
        if let Some(view) = grid.view_or_default(profile)?.with_prepared_filter(&self.agent.filter)
        {
            return Ok(Some(view));
        }
        grid.keep_filter(profile, &self.agent.filter)?;
        of.state.has_new_filters.raise();
        Ok(self
            .agent
            .view(grid, self.motion.walker.filter())
            .filter(|_| self.motion.frame.is_some()))
    }

    #[inline]
    fn choice(&self) -> Option<&Choice> {
        self.motion.choice.as_deref()
    }

    #[inline]
    fn march(&self) -> Option<&March> {
        march_for(self.march.as_deref(), self.target.as_deref())
    }

    /// In the coordinates of its space.
    #[inline]
    fn order(&self, projection: &Projection) -> Result<Option<Order>, InputError> {
        let own = own_order(
            self.target.as_deref(),
            self.patrol.as_deref(),
            self.march.as_deref(),
            self.choice(),
            projection,
        )?;
        let Some(known) = &self.motion.whereabouts else {
            let named = own.and_then(|order| order.target.space);
            return named.map_or(Ok(own), |space| Err(no_such_space(Space::of(space))));
        };
        Ok(match (known.leg, known.goal, own) {
            (Some(Leg::Walk { to, range, passing, .. }), ..) => Some(Order {
                target: NavTarget { passing, ..NavTarget::point(to).within(range) },
                source: Source::Leg,
            }),
            (Some(_), ..) => None,
            (None, Destination::At(place), Some(own))
                if matches!(own.target.goal, Goal::Point(_)) =>
            {
                Some(Order {
                    target: NavTarget { goal: Goal::Point(place.point), ..own.target },
                    ..own
                })
            }
            (None, _, own) => own,
        })
    }

    #[inline]
    fn frame(&self, order: Option<&Order>, around: &Surroundings) -> Result<Frame, InputError> {
        let (agent, character, aboard) = (&*self.agent, &*self.character, self.motion.aboard());
        let local = aboard.map_or(self.transform, |aboard| &aboard.local).translation;
        let parent = self
            .parent
            .filter(|_| aboard.is_none())
            .map(|parent| around.placements.frame_within(parent.parent()));
        let projection = &around.frames.projection;
        let parent =
            if projection.plane().is_some() { parent.map(plane::without_depth) } else { parent };
        let origin = parent.map_or(local, |parent| parent.transform_point(local));
        let mut gait = agent.gait(projection)?;
        InputError::check_point("translation", origin)?;
        gait.solid |= character.is_solid;
        gait.passing = order.is_some_and(|order| order.target.passing);
        gait.speed = self
            .march()
            .map_or(gait.speed, |march| projection.to_grid(march.speed).min(gait.speed).max(0.0));
        let mut feet = projection.to_grid(origin - Vec3::Y * agent.origin_height);
        if let Some(controller) = character.controller.filter(|_| agent.movement == Movement::Auto)
        {
            feet += aboard
                .map_or(character.owed, |aboard| aboard.pose.rotation.inverse() * character.owed);
            gait.speed = if controller.is_halted { 0.0 } else { gait.speed };
        }
        let seconds = character.seconds.filter(|_| agent.movement != Movement::Velocity);
        let is_plain = parent.is_none()
            && seconds.is_none()
            && self.choice().is_none()
            && self.motion.leg().is_none()
            && order.is_none_or(|order| matches!(order.target.goal, Goal::Point(_)));
        let (seconds, plain_orders) =
            (seconds.unwrap_or(around.delta.seconds()), is_plain.then(|| self.orders()));
        Ok(Frame { gait, feet, seconds, plain_orders, parent: parent.map(Box::new) })
    }
}

/// For an agent that cannot walk in this frame, because of `error` or since the grid is not ready.
fn sit_out(motion: &mut NavMotion, has_order: bool, error: Option<InputError>) -> NavAgentState {
    let is_known = |error: &InputError| match motion.refusal.as_deref() {
        Some(PathError::BadInput(known)) => known.field == error.field,
        _ => false,
    };
    motion.has_new_refusal = error.as_ref().is_some_and(|error| !is_known(error));
    (motion.frame, motion.refusal) = (None, error.map(|error| Box::new(error.into())));
    match (has_order, &motion.refusal) {
        (false, _) => NavAgentState::Idle,
        (true, None) => NavAgentState::Waiting,
        (true, Some(_)) => NavAgentState::Unreachable,
    }
}
