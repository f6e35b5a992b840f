//! Passes on the walkers' queries and events.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use navgrid::{LinkCrossing, PathError, WalkEvent};

use super::{
    components::NavAgent,
    events::{
        AgentHeldBack, AgentStuck, Arrived, GateAbandoned, GatePassed, GateReached,
        GoalUnreachable, LinkCrossed, LinkReached, TargetLost,
    },
    group::March,
    motion::{NavAgentState, NavMotion},
    order::Source,
};
use crate::{
    backend::contract::Character,
    grid::id::NavId,
    overlay::{
        gate::NavGateStatus,
        link::{NavLink, PlatformLink},
    },
    requests::queue::{Client, RequestQueue},
    space::parts::EachMut,
    warning::Warnings,
};

pub fn forget_removed(
    removed: On<Remove, NavAgent>,
    mut commands: Commands,
    mut queues: EachMut<RequestQueue>,
    mut agents: Query<(&mut NavMotion, &mut NavAgentState), Allow<Disabled>>,
) {
    commands.entity(removed.entity).try_remove::<(Character, March)>();
    if let Ok((mut motion, mut state)) = agents.get_mut(removed.entity) {
        if let Some(mut requests) = queues.get(motion.space) {
            requests.cancel(Client::Agent(removed.entity));
            requests.cancel(Client::Chooser(removed.entity));
        }
        (*motion, *state) = default();
    }
}

#[derive(SystemParam)]
pub struct Reporter<'w, 's> {
    commands: Commands<'w, 's>,
    links: Query<'w, 's, &'static NavLink>,
    gates: Query<'w, 's, &'static mut NavGateStatus>,
    marches: Query<'w, 's, &'static mut March>,
    states: Query<'w, 's, &'static NavAgentState>,
    queues: EachMut<'w, 's, RequestQueue>,
    rides: Query<'w, 's, (), With<PlatformLink>>,
    pub warnings: ResMut<'w, Warnings>,
}

impl Reporter<'_, '_> {
    #[inline]
    pub fn report(&mut self, entity: Entity, agent: &NavAgent, motion: &mut NavMotion) {
        if motion.walker.has_news()
            || motion.ticket.is_some()
            || motion.has_lost_target
            || motion.has_new_refusal
        {
            self.pass_on_faults(entity, motion);
            self.pass_on_query(entity, agent, motion);
            self.pass_on_events(entity, agent, motion);
        }
    }

    fn pass_on_faults(&mut self, entity: Entity, motion: &mut NavMotion) {
        if std::mem::take(&mut motion.has_lost_target) {
            self.commands.trigger(TargetLost { entity });
        }
        if std::mem::take(&mut motion.has_new_refusal)
            && let Some(PathError::BadInput(error)) = motion.refusal.as_deref()
        {
            self.warnings.refuse(entity, "the `NavAgent` stands still", error);
            if self.states.get(entity) == Ok(&NavAgentState::Unreachable) {
                self.commands.trigger(GoalUnreachable { entity, error: error.clone().into() });
            }
        }
    }

    fn pass_on_query(&mut self, entity: Entity, agent: &NavAgent, motion: &mut NavMotion) {
        let Some(mut requests) = self.queues.get(motion.space) else { return };
        if let Some(query) = motion.walker.take_query() {
            motion.ticket = Some(requests.ask(Client::Agent(entity), query, agent.priority));
        } else if motion.ticket.take_if(|_| !motion.walker.awaits_path()).is_some() {
            requests.cancel(Client::Agent(entity));
        }
    }

    fn pass_on_events(&mut self, entity: Entity, agent: &NavAgent, motion: &mut NavMotion) {
        let (mut hands_over, source) = (false, motion.orders.latest.map(|order| order.source));
        let projection =
            motion.in_plane.as_ref().map(|known| known.projection.clone()).unwrap_or_default();
        for event in motion.walker.take_events() {
            // A group's waypoint is given up at the first trouble, for the member's own way.
            let is_routine = matches!(
                event,
                WalkEvent::LinkEntered(_)
                    | WalkEvent::LinkLeft(_)
                    | WalkEvent::GateReached(_)
                    | WalkEvent::GatePassed(_)
            );
            let is_waypoint = source == Some(Source::Waypoint);
            if is_waypoint
                && !is_routine
                && let Ok(mut march) = self.marches.get_mut(entity)
            {
                march.waypoint = None;
            }
            match event {
                WalkEvent::Arrived | WalkEvent::Unreachable(_)
                    if is_waypoint || source == Some(Source::Leg) => {}
                // It stays where it is, until it has been sent to wait for the platform.
                WalkEvent::LinkEntered(crossing)
                    if crossing.link.entity().is_some_and(|link| self.rides.contains(link)) =>
                {
                    hands_over = true
                }
                WalkEvent::Arrived => {
                    motion.orders.note_arrival();
                    if source == Some(Source::Target) {
                        self.commands.trigger(Arrived { entity });
                    } else if source == Some(Source::Cornered) {
                        self.commands.trigger(GoalUnreachable { entity, error: PathError::NoPath });
                    }
                    if self.marches.contains(entity) {
                        self.commands.entity(entity).try_remove::<March>();
                    }
                }
                WalkEvent::Stuck => self.commands.trigger(AgentStuck { entity }),
                WalkEvent::HeldBack(body) if let Some(by) = body.entity() => {
                    self.commands.trigger(AgentHeldBack { entity, by });
                }
                WalkEvent::Unreachable(error) => {
                    if let PathError::BadInput(error) = &error {
                        self.warnings.refuse(entity, "the `NavTarget` cannot be used", error);
                    }
                    self.commands.trigger(GoalUnreachable { entity, error });
                }
                WalkEvent::LinkEntered(crossing) => {
                    let LinkCrossing { link, kind, arc, from, to, .. } =
                        projection.to_game(crossing);
                    let link = link.entity().unwrap_or(Entity::PLACEHOLDER);
                    hands_over =
                        agent.manual_links || self.links.get(link).is_ok_and(|link| link.manual);

                    self.commands.trigger(LinkReached {
                        entity,
                        link,
                        kind,
                        arc,
                        from,
                        to,
                        manual: hands_over,
                    });
                }
                WalkEvent::LinkLeft(LinkCrossing { link, kind, .. }) => {
                    let link = link.entity().unwrap_or(Entity::PLACEHOLDER);
                    self.commands.trigger(LinkCrossed { entity, link, kind });
                }
                WalkEvent::GateReached(id) if let Some(gate) = id.entity() => {
                    if let Ok(mut status) = self.gates.get_mut(gate)
                        && !status.users.contains(&entity)
                    {
                        status.users.push(entity);
                    }
                    self.commands.trigger(GateReached { entity, gate });
                }
                WalkEvent::GatePassed(id) if let Some(gate) = id.entity() => {
                    self.commands.queue(move |world: &mut World| {
                        let is_last = leave_gate(world, entity, gate);
                        world.trigger(GatePassed { entity, gate, is_last });
                    });
                }
                WalkEvent::GateAbandoned(id) if let Some(gate) = id.entity() => {
                    self.commands.queue(move |world: &mut World| {
                        let is_last = leave_gate(world, entity, gate);
                        world.trigger(GateAbandoned { entity, gate, is_last });
                    });
                }
                _ => {}
            }
        }
        if hands_over {
            motion.walker.hand_over_link();
        }
        if let Some(known) = &mut motion.in_plane {
            known.crossing = projection.to_game(motion.walker.crossing().copied());
        }
    }
}

/// Says whether it was the last. It runs after all who reach the gate in this frame are counted.
pub fn leave_gate(world: &mut World, agent: Entity, gate: Entity) -> bool {
    world.get_mut::<NavGateStatus>(gate).is_none_or(|mut status| {
        status.users.retain(|user| *user != agent);
        status.users.is_empty()
    })
}
