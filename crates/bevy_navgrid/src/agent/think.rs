//! Shows each walker its world, and passes on its queries and events.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use navgrid::{InputError, Situation, WalkEvent};

use super::{
    components::{Movement, NavAgent, NavAvoid},
    events::{AgentStuck, Arrived, GoalUnreachable, LinkCrossed, LinkReached, TargetLost},
    goal::{Goal, NavTarget},
    motion::{Frame, NavAgentState, NavMotion},
    target::Targets,
};
use crate::{
    backend::contract::Character,
    grid::{id::NavId, nav_grid::NavGrid, state::GridState},
    overlay::link::NavLink,
    requests::queue::{Client, RequestQueue},
    warning::Warnings,
};

/// Everyone that agents avoid in this frame.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct AgentCrowd(navgrid::Crowd);

pub fn forget_removed(
    removed: On<Remove, NavAgent>,
    mut commands: Commands,
    mut requests: ResMut<RequestQueue>,
    mut agents: Query<(&mut NavMotion, &mut NavAgentState)>,
) {
    requests.cancel(Client::Agent(removed.entity));
    commands.entity(removed.entity).try_remove::<Character>();
    if let Ok((mut motion, mut state)) = agents.get_mut(removed.entity) {
        (*motion, *state) = default();
    }
}

#[derive(SystemParam)]
pub struct Surroundings<'w, 's> {
    commands: Commands<'w, 's>,
    targets: Targets<'w, 's>,
    links: Query<'w, 's, &'static NavLink>,
    characters: Query<'w, 's, &'static Character>,
    requests: ResMut<'w, RequestQueue>,
    warnings: ResMut<'w, Warnings>,
}

pub(super) fn think(
    mut agents: Query<(
        Entity,
        &NavAgent,
        Option<&NavTarget>,
        &Transform,
        Option<&ChildOf>,
        &mut NavMotion,
        &mut NavAgentState,
    )>,
    mut around: Surroundings,
    mut crowd: ResMut<AgentCrowd>,
    grid: Res<NavGrid>,
    grid_state: Res<GridState>,
    time: Res<Time>,
) {
    crowd.clear();
    around.targets.begin_frame();
    for (entity, agent, target, transform, parent, mut motion, mut state) in &mut agents {
        let motion = &mut *motion;
        let prepared = around.frame_of(entity, agent, transform, parent).and_then(|frame| {
            Ok((frame, grid.snapshot().view_or_default(agent.profile.as_deref())?))
        });
        let (frame, view) = match prepared {
            Ok(prepared) => prepared,
            Err(error) => {
                state.set_if_neq(around.sit_out(
                    entity,
                    motion,
                    target.is_some(),
                    grid.is_ready().then_some(error),
                ));
                continue;
            }
        };
        let query = target.and_then(|target| around.targets.query_for(target, agent, &view, &grid));
        around.note_target(entity, motion, target.map(|target| (*target, query.is_some())));
        motion.journey = Some([frame.feet, query.as_ref().map_or(frame.feet, |query| query.goal)]);
        // While a level loads, those who have a route and ground under them carry on.
        if !grid.is_ready()
            && (motion.walker.remaining_distance().is_none() || view.walkable_cells() == 0)
        {
            state.set_if_neq(around.sit_out(entity, motion, query.is_some(), None));
            continue;
        }
        let Frame { gait, feet, .. } = frame;
        (motion.frame, motion.refusal) = (Some(frame), None);
        if motion.has_asked
            && let Some(answer) = around.requests.for_agents.remove(&entity)
        {
            motion.has_asked = false;
            if motion.walker.awaits_path() {
                motion.overtaken = 0;
            }
            motion.walker.deliver(answer);
        }
        let now = Situation::new(view, &grid_state.history, gait, time.delta_secs());
        motion.walker.think(&now, feet, query.as_ref());
        around.pass_on_query(entity, agent, motion);
        around.pass_on_events(entity, agent, motion);
        motion.walker.join(&now, &mut crowd);
        state.set_if_neq(NavAgentState::of(motion.walker.state()));
    }
}

impl Surroundings<'_, '_> {
    fn frame_of(
        &self,
        entity: Entity,
        agent: &NavAgent,
        transform: &Transform,
        parent: Option<&ChildOf>,
    ) -> Result<Frame, InputError> {
        let parent = parent.and_then(|parent| {
            self.targets.transforms.compute_global_transform(parent.parent()).ok()
        });
        let origin = parent
            .map_or(transform.translation, |parent| parent.transform_point(transform.translation));
        let gait = agent.gait()?;
        InputError::check_point("translation", origin)?;
        let feet = origin - Vec3::Y * agent.origin_height + self.owed_move(entity, agent);
        Ok(Frame { gait, feet, parent: parent.map(Box::new) })
    }

    /// What its character controller has been told and has yet to do, as physics has not run.
    fn owed_move(&self, entity: Entity, agent: &NavAgent) -> Vec3 {
        let character =
            self.characters.get(entity).ok().filter(|_| agent.movement == Movement::Auto);
        character.and_then(|character| character.owed).unwrap_or_default()
    }

    /// For an agent that cannot walk in this frame, because of `error` or since the grid is not ready.
    fn sit_out(
        &mut self,
        entity: Entity,
        motion: &mut NavMotion,
        has_target: bool,
        error: Option<InputError>,
    ) -> NavAgentState {
        motion.frame = None;
        if let Some(error) = error.as_ref().filter(|_| motion.refusal.is_none()) {
            self.warnings.refuse(entity, "the `NavAgent` stands still", error);
            if has_target {
                self.commands.trigger(GoalUnreachable { entity, error: error.clone().into() });
            }
        }
        motion.refusal = error.map(|error| Box::new(error.into()));
        match (has_target, &motion.refusal) {
            (false, _) => NavAgentState::Idle,
            (true, None) => NavAgentState::Waiting,
            (true, Some(_)) => NavAgentState::Unreachable,
        }
    }

    fn note_target(
        &mut self,
        entity: Entity,
        motion: &mut NavMotion,
        target: Option<(NavTarget, bool)>,
    ) {
        /// A point that moves less than this in one frame is followed, and is no new order.
        const NEW_ORDER: f32 = 0.5;
        /// Past this many, a query is left to finish, or a fast target would never be set out for.
        const MOST_OVERTAKEN: u8 = 2;
        let before = std::mem::replace(&mut motion.target, target);
        if before == target {
            return;
        }
        if target.is_some_and(|(_, is_found)| !is_found)
            && before.map(|(old, found)| (old.goal, found))
                != target.map(|(new, found)| (new.goal, found))
        {
            self.commands.trigger(TargetLost { entity });
        }
        let is_new = match (before.map(|old| old.0.goal), target.map(|new| new.0.goal)) {
            (Some(Goal::Point(old)), Some(Goal::Point(new))) => old.distance(new) > NEW_ORDER,
            (old, new) => old != new,
        };
        if is_new && (!motion.has_asked || motion.overtaken < MOST_OVERTAKEN) {
            motion.overtaken += u8::from(motion.has_asked);
            motion.walker.restart();
        }
    }

    fn pass_on_query(&mut self, entity: Entity, agent: &NavAgent, motion: &mut NavMotion) {
        if let Some(query) = motion.walker.take_query() {
            self.requests.ask(Client::Agent(entity), query, agent.priority);
        } else if motion.has_asked && !motion.walker.awaits_path() {
            self.requests.cancel(Client::Agent(entity));
        }
        motion.has_asked = motion.walker.awaits_path();
    }

    fn pass_on_events(&mut self, entity: Entity, agent: &NavAgent, motion: &mut NavMotion) {
        let mut hands_over = false;
        for event in motion.walker.take_events() {
            match event {
                WalkEvent::Arrived => self.commands.trigger(Arrived { entity }),
                WalkEvent::Stuck => self.commands.trigger(AgentStuck { entity }),
                WalkEvent::Unreachable(error) => {
                    if let navgrid::PathError::BadInput(error) = &error {
                        self.warnings.refuse(entity, "the `NavTarget` cannot be used", error);
                    }
                    self.commands.trigger(GoalUnreachable { entity, error });
                }
                WalkEvent::LinkEntered(crossing) if let Some(link) = crossing.link.entity() => {
                    hands_over =
                        agent.manual_links || self.links.get(link).is_ok_and(|link| link.manual);
                    self.commands.trigger(LinkReached {
                        entity,
                        link,
                        from: crossing.from,
                        to: crossing.to,
                        manual: hands_over,
                    });
                }
                WalkEvent::LinkLeft(crossing) if let Some(link) = crossing.link.entity() => {
                    self.commands.trigger(LinkCrossed { entity, link });
                }
                _ => {}
            }
        }
        if hands_over {
            motion.walker.hand_over_link();
        }
    }
}

pub(super) fn add_bystanders(
    mut crowd: ResMut<AgentCrowd>,
    mut warnings: ResMut<Warnings>,
    mut last_seen: Local<EntityHashMap<Vec3>>,
    bystanders: Query<(Entity, &NavAvoid), Without<NavAgent>>,
    transforms: TransformHelper,
    time: Res<Time>,
) {
    /// Anything faster has been teleported.
    const TOP_SPEED: f32 = 100.0;
    last_seen.retain(|entity, _| bystanders.contains(*entity));
    for (entity, body) in &bystanders {
        let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
        let feet = transform.translation() - Vec3::Y * body.origin_height;
        if let Err(error) = body.validate().and(InputError::check_point("translation", feet)) {
            warnings.refuse(entity, "the `NavAvoid` is ignored", &error);
            continue;
        }
        let velocity = last_seen.insert(entity, feet).map(|last| (feet - last) / time.delta_secs());
        crowd.add_bystander(
            feet,
            velocity.filter(|velocity| velocity.length() < TOP_SPEED).unwrap_or_default(),
            body.radius,
            body.height,
        );
    }
    crowd.sort();
}
