//! Takes requests in, and gives each its one outcome.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use navgrid::{Path, PathError, PathQuery};

use super::{
    components::{NavPath, PathFailed, PathFound, PathRequest, bounds_of},
    homes::{Homes, refuse},
    queue::{Client, MOST_A_FRAME, OpenRequest, RequestQueue},
    workers::Answer,
};
use crate::{
    clock::Clock,
    grid::{
        access::{GridMut, GridsMut},
        nav_grid::NavGrid,
        state::GridState,
        stats::NavGridStats,
    },
    news::{News, Reader},
    settings::ActiveSettings,
    space::{
        Space,
        frames::Frames,
        membership::Spaces,
        parts::{EachMut, part_of_mut},
    },
    turns::Turns,
};

/// Outcomes delivered in one frame, so that a burst of answers does not stall it.
const DELIVERIES: u32 = 512;

pub fn cancel_removed(
    removed: On<Remove, PathRequest>,
    mut queues: EachMut<RequestQueue>,
    mut homes: ResMut<Homes>,
) {
    if let Some(mut requests) = queues.get(homes.set(removed.entity, Space::WORLD)) {
        requests.cancel(Client::Request(removed.entity));
    }
}

/// Queries pass over a disabled entity, so whatever it asked meanwhile has gone unseen.
pub fn ask_when_enabled(
    enabled: On<Remove, Disabled>,
    mut requests: Query<&mut PathRequest, Allow<Disabled>>,
) {
    if let Ok(mut request) = requests.get_mut(enabled.entity) {
        request.set_changed();
    }
}

pub fn take_requests(
    mut commands: Commands,
    mut queues: EachMut<RequestQueue>,
    mut homes: ResMut<Homes>,
    mut stats: ResMut<NavGridStats>,
    changed: Query<(Entity, Ref<PathRequest>), Changed<PathRequest>>,
    spaces: Spaces,
    mut news: News,
    turns: Turns,
) {
    let unread = news.read(Reader::Paths);
    let changed = changed.iter().filter(|(_, request)| unread.has(request));
    for (entity, request) in turns.sorted(changed, |asked| asked.0) {
        let (client, space) = (Client::Request(entity), spaces.of(entity));
        if let Some(mut old) = Some(homes.set(entity, space))
            .filter(|old| *old != space)
            .and_then(|old| queues.get(old))
        {
            old.cancel(client);
        }
        let Some(mut requests) = queues.get(space) else {
            stats.requests += 1;
            refuse(&mut commands, entity, &request, space);
            continue;
        };
        let written = requests.as_written.get(&entity);
        // A game that writes the same request in every frame still gets its answer.
        if requests.open_for(client).is_none_or(|open| {
            *written.unwrap_or(&open.query) != request.query || open.priority != request.priority
        }) {
            requests.cancel_open(client);
            requests.intake.add(entity, request.priority);
        }
    }
}

/// Asks for those that have waited longest, and again for those that want fresh paths.
fn ask_for_requests(
    requests: &mut RequestQueue,
    (grid, state): (&NavGrid, &GridState),
    all: &Query<&PathRequest, Allow<Disabled>>,
    turns: &Turns,
) {
    let mut outdated: Vec<Entity> = requests
        .refreshing
        .extract_if(|_, revision| state.history.since(*revision).next().is_some())
        .map(|entry| entry.0)
        .collect();
    outdated.sort_unstable_by_key(|entity| (turns.of(*entity), *entity));
    for (entity, request) in
        outdated.into_iter().filter_map(|entity| Some((entity, all.get(entity).ok()?)))
    {
        requests.intake.add(entity, request.priority);
    }
    for entity in requests.intake.take(MOST_A_FRAME) {
        if let Ok(request) = all.get(entity) {
            let query = grid.projection.to_grid(request.query.clone());
            requests.ask(Client::Request(entity), query, request.priority);
            requests
                .as_written
                .extend(grid.projection.plane().map(|_| (entity, request.query.clone())));
        }
    }
}

struct Dispatcher<'a, 'w, 's> {
    commands: &'a mut Commands<'w, 's>,
    space: Space,
    requests: &'a mut RequestQueue,
    stats: Mut<'a, NavGridStats>,
    state: &'a mut GridState,
    grid: &'a NavGrid,
    settings: &'a ActiveSettings,
    clock: &'a Clock,
}

pub fn serve_requests(
    mut commands: Commands,
    mut queues: EachMut<RequestQueue>,
    mut stats: ResMut<NavGridStats>,
    mut grids: GridsMut,
    clock: Res<Clock>,
    all: Query<&PathRequest, Allow<Disabled>>,
    turns: Turns,
) {
    let (mut depth, mut cancelled) = (0, 0);
    for GridMut { space, grid, state, settings, .. } in turns.sorted(grids.iter(), |of| of.space.0)
    {
        let Some(requests) = queues.get(space).map(Mut::into_inner) else { continue };
        ask_for_requests(requests, (&grid, state), &all, &turns);
        let (commands, stats) = (&mut commands, stats.reborrow());
        Dispatcher {
            commands,
            space,
            requests,
            stats,
            state,
            grid: &grid,
            settings: &settings,
            clock: &clock,
        }
        .serve();
        depth += (requests.open.len() + requests.intake.len()) as u64;
        cancelled += std::mem::take(&mut requests.cancelled);
    }
    if cancelled > 0 || stats.queue_depth != depth {
        stats.cancelled += cancelled;
        stats.queue_depth = depth;
    }
}

impl Dispatcher<'_, '_, '_> {
    fn serve(&mut self) {
        self.admit_incoming();
        let Self { requests, grid, settings, clock, state, .. } = self;
        requests.release(grid, state, clock.frame, settings);
        let inline = settings.execution.is_inline();
        if inline {
            requests.workers.serve_inline(settings.execution.nodes_per_frame);
        }
        // Taken before the workers start, so that a quick answer does not race this frame.
        let answers = requests.workers.queue().take_answers(DELIVERIES);
        if !inline {
            requests.workers.serve_on_pool();
        }
        answers.into_iter().for_each(|answer| self.receive(answer));
        self.end_overdue();
    }

    fn admit_incoming(&mut self) {
        for open in self.requests.take_incoming(self.clock) {
            self.stats.requests += 1;
            let is_full = self.requests.open.len() >= self.settings.requests.max_waiting as usize;
            match open.query.validate() {
                Err(error) => self.deliver(open, Err(error.into())),
                Ok(()) if is_full => self.deliver(open, Err(PathError::QueueFull)),
                Ok(()) => self.requests.admit(open),
            }
        }
    }

    fn receive(&mut self, Answer { ticket, result, revision, expanded }: Answer) {
        self.stats.nodes_expanded += u64::from(expanded.unwrap_or(0));
        self.stats.cache_hits += u64::from(expanded.is_none());
        let Some(open) = self.requests.open.get(&ticket) else { return };
        if !self.grid.is_ready() {
            return self.requests.hold(ticket, self.clock.frame);
        }
        if self.grid.holds.put_in_doubt(self.grid.snapshot(), &open.query, &result) {
            return self.requests.park(ticket);
        }
        let is_outdated =
            revision != self.grid.revision() && !self.still_holds(open, &result, revision);
        if is_outdated && open.retries < self.settings.requests.max_retries {
            self.requests.open.entry(ticket).and_modify(|open| open.retries += 1);
            return self.requests.hold(ticket, 0);
        }
        let falls_short = result.as_ref().map_or_else(
            |error| {
                matches!(
                    error,
                    PathError::NoPath | PathError::InvalidStart | PathError::InvalidGoal
                )
            },
            Path::is_partial,
        );
        if falls_short && self.state.growth.widen(open.client.claimant(), &self.settings.scan) {
            return self.requests.hold_fully(ticket, self.clock.frame + 1);
        }
        if let Some(open) = self.requests.close(ticket) {
            self.deliver(open, if is_outdated { Err(PathError::KeptChanging) } else { result });
        }
    }

    /// Whether an answer from an older grid is right for the present one too.
    fn still_holds(
        &self,
        open: &OpenRequest,
        result: &Result<Path, PathError>,
        revision: u64,
    ) -> bool {
        let (grid, query) = (self.grid.snapshot(), &open.query);
        // A flight has no verdict but a search, so one that had no way out is taken to have none still.
        let verdict = || {
            if query.is_flight() {
                Err(PathError::NoPath)
            } else {
                grid.default_view().check(query)
            }
        };
        match result {
            Ok(path) => {
                let bounds = bounds_of(path);
                // An agent checks its path itself, and sets out on as much of it as is open.
                let is_touched = matches!(open.client, Client::Request(_))
                    && self.state.history.since(revision).any(|changed| changed.intersects(bounds));
                let is_open = || {
                    grid.view_for(query).is_ok_and(|view| {
                        view.is_path_still_open(path, &self.state.history, revision)
                    })
                };
                let is_limited =
                    query.max_expanded.or(grid.settings().search.max_expanded).is_some();
                (!is_touched || is_open())
                    && (!path.is_partial() || is_limited || verdict().is_err())
            }
            Err(PathError::LimitReached) => verdict().is_ok(),
            Err(error) => verdict().err().as_ref() == Some(error),
        }
    }

    fn end_overdue(&mut self) {
        let earliest = self.clock.seconds - f64::from(self.settings.requests.timeout);
        for _ in 0..DELIVERIES {
            let overdue =
                self.requests.open.first_key_value().filter(|(_, open)| open.seconds < earliest);
            let Some(ticket) = overdue.map(|entry| *entry.0) else { return };
            let is_ready = self.grid.is_ready() && !self.requests.is_parked(ticket);
            let Some(open) = self.requests.withdraw(ticket) else { return };
            self.deliver(
                open,
                Err(if is_ready { PathError::TimedOut } else { PathError::NotReady }),
            );
        }
    }

    fn deliver(&mut self, open: OpenRequest, result: Result<Path, PathError>) {
        let shown = self.grid.projection.outward().map(|by| by.map(result.clone()));
        self.stats.count_outcome(
            shown.as_ref().unwrap_or(&result),
            self.clock.seconds - open.seconds,
            self.clock.frame - open.frame,
        );
        let source = (self.space, self.grid.revision());
        match open.client {
            Client::Agent(entity) => self.requests.for_agents.push((entity, open.ticket, result)),
            Client::Chooser(entity) => {
                self.requests.for_choosers.push((entity, open.ticket, result))
            }
            Client::Request(entity) => {
                let query = self.requests.as_written.remove(&entity).unwrap_or(open.query);
                let result = shown.unwrap_or(result);
                self.commands.queue(move |world: &mut World| {
                    hand_over(world, entity, query, result, source)
                });
            }
        }
    }
}

pub(super) fn hand_over(
    world: &mut World,
    entity: Entity,
    query: PathQuery,
    result: Result<Path, PathError>,
    (space, revision): (Space, u64),
) {
    // An observer of an earlier answer may have changed or removed this request.
    let is_wanted = |request: &&PathRequest| {
        request.query == query || query.validate().is_err() && request.query.validate().is_err()
    };
    let Some(request) = world.get::<PathRequest>(entity).filter(is_wanted) else { return };
    if request.refresh
        && let Some(requests) = part_of_mut::<RequestQueue>(world, space)
    {
        let found_at = result.as_ref().map_or(revision, Path::revision);
        requests.refreshing.insert(entity, found_at);
    }
    let projection = world.resource::<Frames>().projection.clone();
    let Ok(mut holder) = world.get_entity_mut(entity) else { return };
    match result {
        Ok(path) => {
            holder.insert(NavPath::new(path, query, revision, space, &projection));
            world.trigger(PathFound { entity });
        }
        Err(error) => {
            holder.remove::<NavPath>();
            world.trigger(PathFailed { entity, error });
        }
    }
}
