//! Shows each walker its world. Agents think side by side, and change nothing but themselves.

use std::sync::atomic::Ordering;

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use navgrid::{GridView, InputError, PathError, Situation};

use super::{
    choice::Choice,
    components::{Movement, NavAgent},
    goal::{Goal, NavTarget},
    group::March,
    motion::{Frame, NavAgentState, NavMotion},
    order::{Order, Source},
    patrol::NavPatrol,
    routine::Routine,
    target::TargetBodies,
    threads::for_each_agent,
};
use crate::{
    backend::contract::{Character, TargetShapes},
    grid::{nav_grid::NavGrid, state::GridState},
    overlay::link::NavLink,
    placement::Placements,
    requests::queue::{Client, RequestQueue},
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
    links: Query<'w, 's, (), With<NavLink>>,
    targets: Res<'w, TargetBodies>,
    shapes: Res<'w, TargetShapes>,
    requests: Res<'w, RequestQueue>,
    grid: Res<'w, NavGrid>,
    grid_state: Res<'w, GridState>,
    time: Res<'w, Time>,
}

pub fn has_answers(requests: Res<RequestQueue>) -> bool {
    !requests.for_agents.is_empty()
}

/// Hands each answer to the agent that waits for it.
pub fn deliver_paths(mut requests: ResMut<RequestQueue>, mut agents: Query<&mut NavMotion>) {
    for (entity, ticket, answer) in requests.for_agents.drain(..) {
        if let Some(mut motion) =
            agents.get_mut(entity).ok().filter(|motion| motion.ticket == Some(ticket))
        {
            if motion.walker.awaits_path() {
                motion.orders.note_answer();
            }
            motion.ticket = None;
            motion.walker.deliver(answer);
        }
    }
}

/// One that sleeps, or whose game is paused, would not otherwise count as using its filter.
pub fn keep_filters(agents: Query<&NavAgent>, grid: Res<NavGrid>) {
    for agent in agents.iter().filter(|agent| !agent.filter.is_empty()) {
        _ = agent.view(grid.snapshot(), &agent.filter);
    }
}

pub fn think(mut agents: Query<Thinker>, around: Surroundings) {
    let (is_ready, seconds) = (around.grid.is_ready(), around.time.delta_secs());
    let (grid, changes) = (around.grid.snapshot(), &around.grid_state.history);
    for_each_agent(&mut agents, |mut thinker| {
        if is_ready
            && thinker.keeps_routine()
            && thinker.motion.walker.cruises(grid, changes, seconds)
        {
            return;
        }
        *thinker.motion.routine = None;
        let state = thinker.think(&around).unwrap_or_else(|error| {
            let has_order = thinker.target.is_some() || thinker.patrol.is_some();
            sit_out(&mut thinker.motion, has_order, around.grid.is_ready().then_some(error))
        });
        thinker.state.set_if_neq(state);
    });
}

impl ThinkerItem<'_, '_> {
    #[inline]
    fn orders(&self) -> [bool; 3] {
        [self.target.is_some(), self.patrol.is_some(), self.march.is_some()]
    }

    #[inline]
    fn keeps_routine(&self) -> bool {
        let is_kept = |routine: Routine| {
            routine.translation == self.transform.translation && routine.orders == self.orders()
        };
        self.motion.routine.is_some_and(is_kept)
            && self.parent.is_none()
            && !(self.agent.is_changed() || self.character.is_changed())
            && self.target.as_ref().is_none_or(|target| !target.is_changed())
            && self.patrol.as_ref().is_none_or(|patrol| !patrol.is_changed())
            && self.march.as_ref().is_none_or(|march| !march.is_changed())
    }

    #[inline(never)]
    fn think(&mut self, around: &Surroundings) -> Result<NavAgentState, InputError> {
        let (grid, order) = (&around.grid, self.order()?);
        let frame = self.frame(order.as_ref(), around)?;
        let Some(view) = self.view(around)? else {
            return Ok(sit_out(
                &mut self.motion,
                self.target.is_some() || self.patrol.is_some(),
                None,
            ));
        };
        let choice = self.choice().map(|choice| (choice.is_lost, choice.failure().is_some()));
        let query = order.and_then(|order| {
            around.targets.query_for(&order.target, &self.agent, &view, &around.shapes)
        });
        let motion = &mut *self.motion;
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
            .take_if(|ticket| !around.requests.is_open(Client::Agent(self.entity), *ticket))
            .is_some()
        {
            motion.walker.ask_again();
        }
        let now = Situation::new(view, &around.grid_state.history, frame.gait, frame.seconds);
        motion.walker.think(&now, frame.feet, query.as_ref());
        (motion.frame, motion.refusal) = (Some(frame), None);
        Ok(match NavAgentState::of(motion.walker.state()) {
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
    fn view<'g>(&self, around: &'g Surroundings) -> Result<Option<GridView<'g>>, InputError> {
        let (grid, profile) = (around.grid.snapshot(), self.agent.profile.as_deref());
        if let Some(view) = grid.view_or_default(profile)?.with_prepared_filter(&self.agent.filter)
        {
            return Ok(Some(view));
        }
        grid.keep_filter(profile, &self.agent.filter)?;
        around.grid_state.has_new_filters.store(true, Ordering::Relaxed);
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
        self.march
            .as_deref()
            .filter(|march| self.target.as_deref().is_some_and(|target| march.is_for(target)))
    }

    #[inline]
    fn order(&self) -> Result<Option<Order>, InputError> {
        if self.target.as_ref().is_some_and(|target| target.goal.needs_choice()) {
            return Ok(self.choice().and_then(Choice::order));
        }
        let own =
            self.target.as_deref().map(|target| Order { target: *target, source: Source::Target });
        match self.march().and_then(March::order).or(own) {
            None => self.patrol.as_deref().map(NavPatrol::order).transpose(),
            order => Ok(order),
        }
    }

    #[inline]
    fn frame(&self, order: Option<&Order>, around: &Surroundings) -> Result<Frame, InputError> {
        let (agent, character, local) =
            (&*self.agent, &*self.character, self.transform.translation);
        let parent = self.parent.map(|parent| around.placements.frame_within(parent.parent()));
        let origin = parent.map_or(local, |parent| parent.transform_point(local));
        let mut gait = agent.gait()?;
        InputError::check_point("translation", origin)?;
        gait.solid |= character.is_solid;
        gait.passing = order.is_some_and(|order| order.target.passing);
        gait.speed = self.march().map_or(gait.speed, |march| march.speed.min(gait.speed).max(0.0));
        let mut feet = origin - Vec3::Y * agent.origin_height;
        if let Some(controller) = character.controller.filter(|_| agent.movement == Movement::Auto)
        {
            feet += character.owed;
            gait.speed = if controller.is_halted { 0.0 } else { gait.speed };
        }
        let seconds = character.seconds.filter(|_| agent.movement != Movement::Velocity);
        let is_plain = parent.is_none()
            && seconds.is_none()
            && self.choice().is_none()
            && order.is_none_or(|order| matches!(order.target.goal, Goal::Point(_)));
        let (seconds, plain_orders) =
            (seconds.unwrap_or(around.time.delta_secs()), is_plain.then(|| self.orders()));
        Ok(Frame { gait, feet, seconds, plain_orders, parent: parent.map(Box::new) })
    }
}

/// For an agent that cannot walk in this frame, because of `error` or since the grid is not ready.
fn sit_out(motion: &mut NavMotion, has_order: bool, error: Option<InputError>) -> NavAgentState {
    let is_known = |error: &InputError| matches!(motion.refusal.as_deref(), Some(PathError::BadInput(known)) if known.field == error.field);
    motion.has_new_refusal = error.as_ref().is_some_and(|error| !is_known(error));
    (motion.frame, motion.refusal) = (None, error.map(|error| Box::new(error.into())));
    match (has_order, &motion.refusal) {
        (false, _) => NavAgentState::Idle,
        (true, None) => NavAgentState::Waiting,
        (true, Some(_)) => NavAgentState::Unreachable,
    }
}
