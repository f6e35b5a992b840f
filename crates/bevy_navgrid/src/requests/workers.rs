//! The queries that are ready to be searched, shared with the tasks that search them.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::tasks::{Task, futures_lite::future::yield_now};
use navgrid::{Grid, Path, PathError, PathQuery, SharedRoutes};

use super::{cache::Cache, components::Priority};
use crate::job::pool;

/// What a query costs besides its search, counted in nodes.
const OVERHEAD: u32 = 32;
/// Nodes that a task expands before it lets a scan have a turn.
const QUANTUM: u32 = 8000;

/// Names one request. Later requests have greater tickets.
pub type Ticket = u64;

#[derive(Clone)]
pub struct Answer {
    pub ticket: Ticket,
    pub result: Result<Path, PathError>,
    pub revision: u64,
    /// `None` if it came from the cache.
    pub expanded: Option<u32>,
}

#[derive(Clone, Default)]
pub struct WorkQueue {
    pub grid: Grid,
    pub cache_size: usize,
    /// By priority, so that a critical answer is not delivered behind a batch either.
    answers: [VecDeque<Answer>; 4],
    /// Each query, and whether it may share a field with others.
    by_priority: [BTreeMap<Ticket, (PathQuery, bool)>; 4],
    turn: u32,
    workers: usize,
}

/// The level whose turn it is if that has any, or else the most urgent that has.
fn pick(turn: u32, has_any: impl Fn(usize) -> bool) -> Option<usize> {
    [turn.trailing_zeros().min(3) as usize, 0, 1, 2, 3].into_iter().find(|level| has_any(*level))
}

impl WorkQueue {
    pub fn push(&mut self, ticket: Ticket, priority: Priority, query: PathQuery, may_share: bool) {
        self.by_priority[priority as usize].insert(ticket, (query, may_share));
    }

    pub fn cancel(&mut self, ticket: Ticket) {
        self.by_priority.iter_mut().for_each(|level| drop(level.remove(&ticket)));
    }

    fn pop(&mut self) -> Option<(usize, Ticket, (PathQuery, bool))> {
        self.turn = self.turn.wrapping_add(1);
        let level = pick(self.turn, |level| !self.by_priority[level].is_empty())?;
        self.by_priority[level].pop_first().map(|(ticket, query)| (level, ticket, query))
    }

    pub fn take_answers(&mut self, most: u32) -> Vec<Answer> {
        let next = |turn| {
            let level = pick(turn, |level| !self.answers[level].is_empty())?;
            self.answers[level].pop_front()
        };
        (1..=most).map_while(next).collect()
    }
}

#[derive(Default)]
struct Shared {
    queue: Mutex<WorkQueue>,
    /// Snapshots share these two.
    cache: Mutex<Arc<Cache>>,
    routes: Mutex<Arc<SharedRoutes>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    /// Answers one query, and returns the work that it took. Nobody waits for a lock while it searches.
    fn serve_one(&self, is_worker: bool) -> Option<u32> {
        let mut queue = lock(&self.queue);
        let Some((level, ticket, (query, may_share))) = queue.pop() else {
            queue.workers -= usize::from(is_worker);
            return None;
        };
        let (grid, cache_size) = (queue.grid.clone(), queue.cache_size);
        drop(queue);
        let revision = grid.revision();
        let cached = lock(&self.cache).get(revision, &query).filter(|_| cache_size > 0);
        let (result, expanded) = cached.map(|result| (result, None)).unwrap_or_else(|| {
            if may_share && let Ok(mut routes) = self.routes.try_lock() {
                let report = grid.default_view().search_shared(&query, Arc::make_mut(&mut routes));
                return (report.result, Some(report.expanded));
            }
            let report = grid.default_view().search(&query);
            Arc::make_mut(&mut lock(&self.cache)).insert(
                revision,
                query,
                &report.result,
                cache_size,
            );
            (report.result, Some(report.expanded))
        });
        lock(&self.queue).answers[level].push_back(Answer { ticket, result, revision, expanded });
        Some(expanded.unwrap_or(0).saturating_add(OVERHEAD))
    }

    /// False if it ran out of queries first.
    fn serve(&self, mut budget: u32, is_worker: bool) -> bool {
        while budget > 0 {
            let Some(work) = self.serve_one(is_worker) else { return false };
            budget = budget.saturating_sub(work);
        }
        true
    }
}

#[derive(Default)]
pub struct Workers {
    shared: Arc<Shared>,
    /// Kept so that dropping the app cancels them.
    tasks: Vec<Task<()>>,
}

/// It lacks the queries that tasks are searching.
impl Clone for Workers {
    fn clone(&self) -> Self {
        let Shared { queue, cache, routes } = &*self.shared;
        let queue = WorkQueue { workers: 0, ..lock(queue).clone() }.into();
        let cache = lock(cache).clone().into();
        let routes = lock(routes).clone().into();
        Self { shared: Arc::new(Shared { queue, cache, routes }), tasks: Vec::new() }
    }
}

impl Workers {
    pub fn queue(&self) -> MutexGuard<'_, WorkQueue> {
        lock(&self.shared.queue)
    }

    pub fn serve_inline(&self, nodes: u32) {
        self.shared.serve(nodes, false);
    }

    pub fn serve_on_pool(&mut self) {
        self.tasks.retain(|task| !task.is_finished());
        let mut queue = lock(&self.shared.queue);
        let waiting: usize = queue.by_priority.iter().map(BTreeMap::len).sum();
        // A worker that a game's own code has panicked is not waited for.
        queue.workers = if self.tasks.is_empty() { 0 } else { queue.workers };
        let started =
            pool().thread_num().max(1).saturating_sub(queue.workers).min(waiting.div_ceil(8));
        queue.workers += started;
        drop(queue);
        for shared in std::iter::repeat_n(self.shared.clone(), started) {
            self.tasks.push(pool().spawn(async move {
                while shared.serve(QUANTUM, true) {
                    yield_now().await;
                }
            }));
        }
    }
}
