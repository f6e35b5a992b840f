//! Targets that are not one place: a search picks one, and the agent then walks there as to any.

use std::{hash::BuildHasher, sync::Arc};

use bevy::{ecs::system::SystemParam, platform::hash::FixedHasher, prelude::*};
use navgrid::{NavFilter, Path, PathError, PathQuery, WalkState};

use super::{
    components::NavAgent,
    events::GoalUnreachable,
    goal::{Goal, NavTarget},
    goal_sets::{GoalSets, NavGoalOf, NavGoals},
    motion::NavMotion,
    order::{Order, Source},
    refuge::{Flight, Refuge},
    target::TargetBodies,
};
use crate::{
    backend::contract::TargetShapes,
    clock::Delta,
    grid::nav_grid::NavGrid,
    placement::Placements,
    requests::{
        queue::{Client, RequestQueue},
        workers::Ticket,
    },
    space::{
        Space,
        frames::Frames,
        parts::{Each, EachMut},
    },
    turns::Turns,
};

/// Seconds between two looks for the nearest of a set, while the world changes.
const NEAREST_PERIOD: f32 = 1.0;
/// The same for a refuge. All who flee ask in the same frame, and so share one flood of the threat.
const BEAT: f64 = 0.25;
/// One who is far from the threat looks on so many beats.
const FAR_BEATS: u64 = 4;
/// Metres that a threat or an agent at rest must move for a choice to be made anew.
const NOTICED: f32 = 0.3;

#[derive(Clone, Debug, PartialEq)]
enum Picked {
    Member(Entity),
    Refuge(Refuge),
    Nothing(PathError),
}

/// What a choice was made from.
#[derive(Clone, Debug, Default)]
struct Basis {
    revision: u64,
    version: u64,
    filter: NavFilter,
    feet: Vec3,
    threat: Vec3,
    members: Option<Arc<[Entity]>>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    target: NavTarget,
    /// The one in which it looks.
    pub space: Space,
    picked: Option<Picked>,
    /// Whether the set or the threat is gone.
    pub is_lost: bool,
    basis: Basis,
    flight: Flight,
    ticket: Option<Ticket>,
    is_due: bool,
    wait: f32,
    last_feet: Vec3,
}

impl Choice {
    pub fn member(&self) -> Option<Entity> {
        if let Some(Picked::Member(member)) = self.picked { Some(member) } else { None }
    }

    pub fn failure(&self) -> Option<&PathError> {
        match self.picked.as_ref()? {
            Picked::Nothing(error) => Some(error),
            Picked::Refuge(refuge) if !refuge.is_safe() => Some(&PathError::NoPath),
            _ => None,
        }
    }

    pub fn order(&self) -> Option<Order> {
        Some(match *self.picked.as_ref()? {
            Picked::Member(member) => Order {
                target: NavTarget { goal: Goal::Entity(member), ..self.target },
                source: Source::Target,
            },
            Picked::Refuge(refuge) => refuge.order(),
            Picked::Nothing(_) => return None,
        })
    }

    /// Returns an error that has yet to be reported.
    fn take_answer(
        &mut self,
        answer: Result<Path, PathError>,
        state: WalkState,
        range: f32,
    ) -> Option<PathError> {
        let picked = match (answer, &self.basis.members) {
            (Ok(path), Some(members)) => Picked::Member(*members.get(path.goal_index()?)?),
            (Ok(path), None) => {
                let old =
                    if let Some(Picked::Refuge(old)) = &self.picked { Some(old) } else { None };
                Picked::Refuge(self.flight.take_answer(&path, old, state, range)?)
            }
            // The walker itself deals with being off the grid, and the queue's troubles pass.
            (Err(PathError::InvalidStart), _) if self.picked.is_none() => {
                self.basis.revision = 0;
                Picked::Nothing(PathError::InvalidStart)
            }
            (Err(error @ (PathError::BadInput(_) | PathError::LimitReached)), _) => {
                Picked::Nothing(error)
            }
            (Err(_), _) => {
                self.basis.revision = 0;
                return None;
            }
        };
        let was_nothing = matches!(self.picked.replace(picked), Some(Picked::Nothing(_)));
        if let (Some(Picked::Nothing(error)), false) = (&self.picked, was_nothing) {
            Some(error.clone())
        } else {
            None
        }
    }
}

/// Metres within which a refuge is reached, so that several can share one.
fn refuge_range(agent: &NavAgent, grid: &NavGrid) -> f32 {
    let view = grid.snapshot().view_or_default(agent.profile.as_deref());
    view.map_or(0.0, |view| view.profile().radius.max(view.cell_size() / 2.0))
}

#[derive(SystemParam)]
pub struct Options<'w, 's> {
    sets: ResMut<'w, GoalSets>,
    lists: Query<'w, 's, Option<&'static NavGoals>>,
    members: Query<'w, 's, &'static NavGoalOf>,
    placements: Placements<'w, 's>,
    grids: Each<'w, 's, NavGrid>,
    frames: Res<'w, Frames>,
    delta: Delta<'w>,
    turns: Turns<'w>,
}

impl Options<'_, '_> {
    /// Decides whether a choice is to be made anew in this frame.
    fn review(
        &mut self,
        choice: &mut Choice,
        feet: Vec3,
        state: WalkState,
        filter: &NavFilter,
        now: f64,
    ) {
        let (revision, seconds) =
            (self.grids.get(choice.space).map_or(0, NavGrid::revision), self.delta.seconds());
        let has_jumped =
            std::mem::replace(&mut choice.last_feet, feet).distance(feet) > 2.0 + 100.0 * seconds;
        let is_at_rest = matches!(state, WalkState::Idle | WalkState::Arrived);
        let is_outdated = choice.basis.revision != revision || choice.basis.filter != *filter;
        choice.wait -= seconds;
        choice.basis.revision = if has_jumped { 0 } else { choice.basis.revision };
        match choice.target.goal {
            Goal::NearestOf(entity) => {
                let list = self.lists.get(entity);
                choice.is_lost = list.is_err();
                let list = list.ok().flatten();
                let members = || list.into_iter().flat_map(|list| list.iter());
                let set = self.sets.look_at((entity, choice.space), || {
                    let hash = |(entity, place): (Entity, Transform)| {
                        let figures = [
                            place.translation.extend(0.0),
                            place.rotation.into(),
                            place.scale.extend(0.0),
                        ];
                        FixedHasher.hash_one((
                            entity,
                            figures.map(|four| four.to_array().map(f32::to_bits)),
                        ))
                    };
                    let present = members().filter(|member| self.members.contains(*member));
                    present
                        .flat_map(|member| self.placements.line(member))
                        .map(hash)
                        .fold(0, u64::wrapping_add)
                });
                let is_member = |member| self.members.get(member).is_ok_and(|of| of.0 == entity);
                if choice.member().is_some_and(|member| !is_member(member)) {
                    (choice.picked, choice.wait) = (None, 0.0);
                }
                let has_news = is_outdated || choice.basis.version != set.version;
                choice.is_due = choice.wait <= 0.0
                    && (choice.picked.is_none() || has_news && state != WalkState::Arrived);
                choice.is_due &= !choice.is_lost && choice.ticket.is_none();
                if choice.is_due {
                    choice.basis.version = set.version;
                    set.want_listing(revision, || {
                        self.turns.sorted(members(), |member| *member).collect()
                    });
                }
            }
            Goal::AwayFrom(entity) => {
                let threat = self.placements.has(entity).then(|| {
                    self.frames.projection.to_grid(
                        self.frames.place(choice.space, self.placements.line(entity)).translation(),
                    )
                });
                choice.is_lost = threat.is_none();
                let threat = threat.unwrap_or(choice.basis.threat);
                let period = if threat.distance(feet) > 2.0 * choice.target.range {
                    FAR_BEATS as f64 * BEAT
                } else {
                    BEAT
                };

                let is_beat = (now / period) as u64
                    != ((now - self.delta.get().as_secs_f64()) / period) as u64;
                if let Some(Picked::Refuge(refuge)) = &choice.picked {
                    choice.flight.observe(refuge, state);
                }
                let has_news = is_outdated
                    || state == WalkState::HeldBack
                    || choice.flight.must_go_on
                    || !threat.abs_diff_eq(choice.basis.threat, NOTICED)
                    || is_at_rest && feet.distance(choice.basis.feet) > NOTICED;
                choice.is_due = (choice.picked.is_none() && choice.wait <= 0.0
                    || is_beat && has_news)
                    && !choice.is_lost
                    && choice.ticket.is_none();
                choice.basis.threat = if choice.is_due { threat } else { choice.basis.threat };
            }
            Goal::Point(_) | Goal::Entity(_) => {}
        }
        if choice.is_lost {
            choice.picked = None;
        }
    }
}

/// Takes the answers that have come, and finds out who has to ask again.
pub fn review_choices(
    mut commands: Commands,
    mut agents: Query<(&NavAgent, Option<&NavTarget>, &mut NavMotion)>,
    mut choosers: ResMut<Choosers>,
    mut queues: EachMut<RequestQueue>,
    mut options: Options,
) {
    options.sets.begin_frame();
    choosers.seconds += options.delta.get().as_secs_f64();
    let now = choosers.seconds;
    for (space, mut requests) in options.turns.sorted(queues.iter(), |queue| queue.0.0) {
        let Some(grid) = options.grids.get(space) else { continue };
        for (entity, ticket, answer) in std::mem::take(&mut requests.for_choosers) {
            let Ok((agent, target, motion)) = agents.get_mut(entity) else { continue };
            let NavMotion { choice: Some(choice), walker, .. } = motion.into_inner() else {
                continue;
            };
            if choice.space == space
                && choice.ticket.take_if(|own| *own == ticket).is_some()
                && target.is_some_and(|target| {
                    options.frames.projection.to_grid(*target).is_same_as(&choice.target)
                })
                && let Some(error) =
                    choice.take_answer(answer, walker.state(), refuge_range(agent, grid))
            {
                commands.trigger(GoalUnreachable { entity, error });
            }
        }
    }
    choosers.agents.retain(|&entity| {
        let Ok((_, target, motion)) = agents.get_mut(entity) else { return false };
        let has_leg = motion.leg().is_some();
        let NavMotion { choice, walker, journey, space, .. } = motion.into_inner();
        let mut requests = queues.get(choice.as_ref().map_or(*space, |choice| choice.space));
        let Some(&target) = target.filter(|target| target.goal.needs_choice()) else {
            *choice = None;
            requests.iter_mut().for_each(|requests| requests.cancel(Client::Chooser(entity)));
            return false;
        };
        let target = options.frames.projection.to_grid(target);
        let feet = journey.map_or(Vec3::ZERO, |[feet, _]| feet);
        choice.take_if(|choice| {
            !choice.target.is_same_as(&target) || choice.space != *space && !has_leg
        });
        let choice = choice.get_or_insert_with(|| {
            Box::new(Choice {
                target,
                space: *space,
                picked: None,
                is_lost: false,
                basis: default(),
                flight: default(),
                ticket: None,
                is_due: false,
                wait: 0.0,
                last_feet: feet,
            })
        });
        // A clone, or an agent that was put back to an earlier state, waits for another's answer.
        choice.ticket.take_if(|ticket| {
            requests.is_none_or(|requests| !requests.is_open(Client::Chooser(entity), *ticket))
        });
        // It keeps to its choice while a platform takes it there.
        if !has_leg {
            options.review(choice, feet, walker.state(), walker.filter(), now);
        }
        true
    });
}

#[derive(Resource, Clone, Default)]
pub struct Choosers {
    /// Those that have, or had in the last frame, a target that needs a choice.
    agents: bevy::ecs::entity::EntityIndexSet,
    /// For which there have been any. It sets the beat.
    seconds: f64,
}

pub fn list_choosers(
    mut choosers: ResMut<Choosers>,
    turns: Turns,
    agents: Query<(Entity, &NavTarget), With<NavAgent>>,
) {
    let new = agents
        .iter()
        .filter(|(entity, target)| target.goal.needs_choice() && !choosers.agents.contains(entity));
    let mut new = Vec::from_iter(new.map(|(entity, _)| entity));
    new.sort_by_key(|entity| turns.of(*entity));
    choosers.agents.extend(new);
}

pub fn has_choosers(choosers: Res<Choosers>) -> bool {
    !choosers.agents.is_empty()
}

pub fn ask_for_choices(
    mut agents: Query<(&NavAgent, &mut NavMotion, Option<&NavGoalOf>)>,
    mut queues: EachMut<RequestQueue>,
    mut sets: ResMut<GoalSets>,
    choosers: Res<Choosers>,
    bodies: Res<TargetBodies>,
    shapes: Res<TargetShapes>,
    grids: Each<NavGrid>,
) {
    for &entity in choosers.agents.iter() {
        let Ok((agent, motion, own_set)) = agents.get_mut(entity) else { continue };
        let NavMotion { choice: Some(choice), frame, walker, .. } = motion.into_inner() else {
            continue;
        };
        let (Some(grid), Some(mut requests)) = (grids.get(choice.space), queues.get(choice.space))
        else {
            continue;
        };
        let (target, is_due) = (choice.target, std::mem::take(&mut choice.is_due));
        let listing = match target.goal {
            Goal::NearestOf(set) if is_due => {
                sets.listing((set, choice.space), grid.revision(), &bodies, &shapes).map(|all| {
                    if own_set == Some(&NavGoalOf(set)) { all.without(entity) } else { all.clone() }
                })
            }
            _ => None,
        };
        let view = grid.snapshot().view_or_default(agent.profile.as_deref());
        let (Some(frame), Ok(view), true) = (frame, view, is_due) else { continue };
        let mut query = match &listing {
            Some(listing) => {
                let least = if listing.query.has_volumes() {
                    bodies.range_to_touch(agent, &view)
                } else {
                    0.0
                };
                listing
                    .query
                    .clone()
                    .with_range(target.range_of_at_least(least))
                    .with_in_sight(target.in_sight)
            }
            None => {
                let range = refuge_range(agent, grid);
                let distance = choice.flight.distance_to_ask(target.range, range, walker.state());
                PathQuery::away_from(frame.feet, choice.basis.threat, distance)
            }
        };
        (query.start, query.profile, query.partial) = (frame.feet, agent.profile.clone(), true);
        let (filter, members) = (walker.filter().clone(), listing.map(|listing| listing.members));
        choice.ticket = Some(requests.ask(
            Client::Chooser(entity),
            query.with_filter(filter.clone()),
            agent.priority,
        ));
        choice.basis =
            Basis { revision: grid.revision(), filter, feet: frame.feet, members, ..choice.basis };
        choice.wait = NEAREST_PERIOD;
    }
}
