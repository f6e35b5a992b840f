//! The queue of the requests that flood the ground: fields and spots.

use std::collections::BTreeMap;

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
    tasks::futures_lite::future::yield_now,
};
use navgrid::{DistanceField, FieldSearch, Grid, GridView, NavFilter, PathError, Projection};

use crate::{
    clock::Clock,
    grid::access::{GridRef, Grids},
    job::SharedJob,
    news::{News, Reader},
    space::{
        Space,
        membership::{Spaces, no_such_space},
    },
    turns::Turns,
};

/// The cells that a job floods or scores before it lets another have a turn.
pub const PIECE: u32 = 250;
const MOST_RUNNING: usize = 64;
/// Requests of one kind that are refused or timed out in one frame.
const MOST_FAILURES: usize = 512;

/// A component that asks for something, and has exactly one outcome.
pub trait Question:
    Component<Mutability = bevy::ecs::component::Mutable> + Clone + PartialEq
{
    type Answer: Clone + Send + 'static;
    const READER: Reader;

    /// The profile and the filter.
    fn asker(&self) -> (Option<&str>, &NavFilter);

    /// The points whose ground must be there first.
    fn origins(&self) -> &[Vec3];

    fn begin(&self, view: &GridView) -> Result<FieldSearch, PathError>;

    fn conclude(&self, field: DistanceField) -> impl Future<Output = Self::Answer> + Send;

    fn deliver(
        world: &mut World,
        entity: Entity,
        space: Space,
        outcome: Result<Self::Answer, PathError>,
    );
}

#[derive(Clone)]
struct Open<Q: Question> {
    entity: Entity,
    space: Space,
    question: Q,
    frame: u64,
    seconds: f64,
    job: Option<SharedJob<Result<Q::Answer, PathError>>>,
}

#[derive(Resource, Clone)]
pub struct Questions<Q: Question> {
    /// By ticket, so the oldest is first.
    open: BTreeMap<u64, Open<Q>>,
    tickets: EntityHashMap<u64>,
    issued: u64,
}

impl<Q: Question> Questions<Q> {
    fn cancel(&mut self, entity: Entity) {
        self.tickets.remove(&entity).and_then(|ticket| self.open.remove(&ticket));
    }

    /// A game that writes the same request in every frame still gets its answer.
    pub fn ask(&mut self, entity: Entity, space: Space, question: &Q, clock: &Clock) {
        let open = self.tickets.get(&entity).and_then(|ticket| self.open.get(ticket));
        if open.is_none_or(|open| open.question != *question || open.space != space) {
            self.cancel(entity);
            self.issued += 1;
            self.tickets.insert(entity, self.issued);
            let (question, frame, seconds) = (question.clone(), clock.frame, clock.seconds);
            self.open
                .insert(self.issued, Open { entity, space, question, frame, seconds, job: None });
        }
    }
}

pub fn install<Q: Question>(app: &mut App) {
    let cancel = |removed: On<Remove, Q>, mut questions: ResMut<Questions<Q>>| {
        questions.cancel(removed.entity)
    };
    let ask_when_enabled = |enabled: On<Remove, Disabled>,
                            mut asked: Query<&mut Q, Allow<Disabled>>| {
        asked.get_mut(enabled.entity).iter_mut().for_each(|question| question.set_changed());
    };
    app.insert_resource(Questions::<Q> { open: default(), tickets: default(), issued: 0 })
        .add_observer(cancel)
        .add_observer(ask_when_enabled);
}

async fn answer<Q: Question>(
    question: Q,
    grid: Grid,
    projection: Projection,
) -> Result<Q::Answer, PathError> {
    let (profile, filter) = question.asker();
    let mut search = question
        .begin(&grid.view_or_default(profile)?.with_filter(filter)?.projected(&projection))?;
    while !search.advance(PIECE) {
        yield_now().await;
    }
    Ok(question.conclude(search.finish()).await)
}

pub fn serve<Q: Question>(
    mut commands: Commands,
    mut questions: ResMut<Questions<Q>>,
    changed: Query<(Entity, Ref<Q>), Changed<Q>>,
    mut news: News,
    turns: Turns,
    grids: Grids,
    spaces: Spaces,
    clock: Res<Clock>,
) {
    let settings = grids.world().settings;
    let mut outcomes = Vec::new();
    let unread = news.read(Q::READER);
    let changed = changed.iter().filter(|(_, question)| unread.has(question));
    for (entity, question) in turns.sorted(changed, |asked| asked.0) {
        questions.ask(entity, spaces.of(entity), &question, &clock);
        if questions.open.len() - outcomes.len() > settings.requests.max_waiting as usize {
            outcomes.push((questions.tickets[&entity], Err(PathError::QueueFull)));
        }
    }
    let (mut budget, mut running) = (settings.execution.nodes_per_frame.div_ceil(PIECE), 0);
    let refused = outcomes.first().map_or(u64::MAX, |first| first.0);
    for (&ticket, open) in questions.open.range_mut(..refused).take(MOST_RUNNING + MOST_FAILURES) {
        let Some(GridRef { grid, state, settings, .. }) = grids.get(open.space) else {
            outcomes.push((ticket, Err(no_such_space(open.space).into())));
            continue;
        };
        let (inline, earliest) =
            (settings.execution.is_inline(), clock.seconds - f64::from(settings.requests.timeout));
        let is_ready = grid.is_ready()
            && open
                .question
                .origins()
                .iter()
                .all(|origin| !grid.holds.meet(&[grid.projection.to_grid(*origin); 2]));
        if !is_ready {
            open.job = None;
        } else if open.job.is_none() && running < MOST_RUNNING && open.frame <= state.applied {
            open.job = Some(SharedJob::start(
                inline,
                answer(open.question.clone(), grid.snapshot().clone(), grid.projection.clone()),
            ));
        }
        running += usize::from(open.job.is_some());
        let overdue = || {
            (open.seconds < earliest).then_some(Err(if is_ready {
                PathError::TimedOut
            } else {
                PathError::NotReady
            }))
        };
        if let Some(outcome) =
            open.job.as_mut().and_then(|job| job.poll(&mut budget)).or_else(overdue)
        {
            budget = budget.saturating_sub(1);
            outcomes.push((ticket, outcome));
        }
    }
    for (ticket, outcome) in outcomes {
        let Some(Open { entity, space, question, .. }) = questions.open.remove(&ticket) else {
            continue;
        };
        questions.tickets.remove(&entity);
        commands.queue(move |world: &mut World| {
            // An observer of an earlier answer may have changed or removed this request.
            if world.get::<Q>(entity) == Some(&question) {
                Q::deliver(world, entity, space, outcome);
            }
        });
    }
}
