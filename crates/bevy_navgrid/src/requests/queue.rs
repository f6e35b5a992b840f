//! The open requests: who asked what, and what each still waits for.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{
    ecs::entity::EntityHashMap,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use navgrid::{Bounds, Path, PathError, PathQuery};

use super::{
    components::Priority,
    intake::Intake,
    workers::{Ticket, Workers},
};
use crate::{
    clock::Clock,
    grid::{nav_grid::NavGrid, pending::Claimant, state::GridState},
    job::discard,
    settings::NavGridSettings,
};

/// Frames that a critical request waits for the edits made before it.
const CRITICAL_PATIENCE: u64 = 2;

/// Requests of each priority that are taken in, or passed to the workers, in one frame.
pub(super) const MOST_A_FRAME: usize = 1024;

/// The requests for which there is room at all times.
const KEPT_ROOM: usize = 32;

/// An entity may be an agent and hold a request too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Client {
    Request(Entity),
    Agent(Entity),
    /// An agent that picks one of a set, or a refuge.
    Chooser(Entity),
}

impl Client {
    pub fn claimant(self) -> Claimant {
        match self {
            Self::Request(entity) => Claimant::Request(entity),
            Self::Agent(entity) | Self::Chooser(entity) => Claimant::Agent(entity),
        }
    }
}

#[derive(Clone)]
pub(super) struct OpenRequest {
    pub ticket: Ticket,
    pub client: Client,
    pub query: PathQuery,
    pub priority: Priority,
    pub frame: u64,
    pub seconds: f64,
    pub retries: u32,
    /// The frame whose edits it waits for.
    needs: u64,
}

#[derive(Resource, Clone, Default)]
pub struct RequestQueue {
    pub(super) workers: Workers,
    pub(super) open: BTreeMap<Ticket, OpenRequest>,
    tickets: HashMap<Client, Ticket>,
    issued: Ticket,
    /// Those not yet with the workers, by priority and then by the frame that they need.
    held: [BTreeSet<(u64, Ticket)>; 4],
    /// Those that wait for a hold to lift or for their ground to be scanned.
    parked: BTreeSet<Ticket>,
    /// What those were last found to wait for.
    parked_for: (Vec<Bounds>, HashSet<Claimant>),
    pub(super) intake: Intake,
    /// In a plane: each open `PathRequest`'s query as the game wrote it.
    pub(super) as_written: EntityHashMap<PathQuery>,
    /// Asked since the last run.
    incoming: HashMap<Client, (Ticket, PathQuery, Priority)>,
    pub(super) cancelled: u64,
    /// The revision at which each request that wants fresh paths was last answered.
    pub(super) refreshing: EntityHashMap<u64>,
    /// Answers that the agents have yet to pick up.
    pub for_agents: Vec<(Entity, Ticket, Result<Path, PathError>)>,
    pub for_choosers: Vec<(Entity, Ticket, Result<Path, PathError>)>,
}

impl RequestQueue {
    /// Asks in the next run of the search phase. An earlier request of this client is cancelled.
    pub fn ask(&mut self, client: Client, query: PathQuery, priority: Priority) -> Ticket {
        self.cancel(client);
        self.issued += 1;
        self.incoming.insert(client, (self.issued, query, priority));
        self.issued
    }

    /// For a clone, which lacks the queries that tasks were searching.
    pub fn search_all_again(&mut self) {
        self.workers = default();
        let open = Vec::from_iter(self.open.values().map(|open| (open.ticket, open.needs)));
        self.parked.clear();
        self.held = default();
        open.into_iter().for_each(|(ticket, needs)| self.hold(ticket, needs));
    }

    /// How many requests have been made, and how many of those are unanswered.
    pub fn counts(&self) -> [u64; 2] {
        [self.issued, (self.open.len() + self.incoming.len() + self.intake.len()) as u64]
    }

    /// Whether this request has yet to be answered.
    pub fn is_open(&self, client: Client, ticket: Ticket) -> bool {
        let asked = self.incoming.get(&client).map(|asked| &asked.0);
        asked.or_else(|| self.tickets.get(&client)) == Some(&ticket)
    }

    pub fn cancel(&mut self, client: Client) {
        self.incoming.remove(&client);
        if let Client::Request(entity) = client {
            self.refreshing.remove(&entity);
            self.intake.remove(entity);
            self.as_written.remove(&entity);
        }
        self.cancel_open(client);
    }

    pub(super) fn cancel_open(&mut self, client: Client) {
        if let Some(&ticket) = self.tickets.get(&client) {
            self.withdraw(ticket);
            self.cancelled += 1;
        }
    }

    pub(super) fn open_for(&self, client: Client) -> Option<&OpenRequest> {
        self.open.get(self.tickets.get(&client)?)
    }

    /// The entities whose `PathRequest` is yet to be answered, or is to be answered again.
    pub(super) fn unanswered(&self) -> BTreeSet<Entity> {
        let clients = self.tickets.keys().chain(self.incoming.keys());
        let asked = clients.filter_map(|client| {
            if let Client::Request(entity) = client { Some(*entity) } else { None }
        });
        asked.chain(self.intake.entities()).chain(self.refreshing.keys().copied()).collect()
    }

    /// What has been asked since the last call, in order.
    pub(super) fn take_incoming(&mut self, clock: &Clock) -> Vec<OpenRequest> {
        let Clock { frame, seconds } = *clock;
        let mut incoming: Vec<_> = (self.incoming.drain())
            .map(|(client, (ticket, query, priority))| OpenRequest {
                ticket,
                client,
                query,
                priority,
                frame,
                seconds,
                retries: 0,
                needs: 0,
            })
            .collect();
        incoming.sort_unstable_by_key(|open| open.ticket);
        // The room that a burst took would be copied into every snapshot.
        self.incoming.shrink_to(2 * incoming.len().max(KEPT_ROOM));
        self.tickets.shrink_to(2 * (self.tickets.len() + incoming.len()).max(KEPT_ROOM));
        incoming
    }

    pub(super) fn admit(&mut self, open: OpenRequest) {
        let (ticket, frame) = (open.ticket, open.frame);
        self.tickets.insert(open.client, ticket);
        self.open.insert(ticket, open);
        self.hold(ticket, frame);
    }

    /// Has a request searched once the grid holds the edits of `frame`.
    pub(super) fn hold(&mut self, ticket: Ticket, frame: u64) {
        if let Some(open) = self.open.get_mut(&ticket) {
            open.needs = frame;
            self.held[open.priority as usize].insert((frame, ticket));
        }
    }

    /// The same, but a critical request waits for as long as any other.
    pub(super) fn hold_fully(&mut self, ticket: Ticket, frame: u64) {
        if let Some(open) = self.open.get_mut(&ticket) {
            open.needs = frame;
            self.held[(open.priority as usize).max(1)].insert((frame, ticket));
        }
    }

    /// Has a request searched again once a hold has changed.
    pub(super) fn park(&mut self, ticket: Ticket) {
        self.parked.insert(ticket);
    }

    pub(super) fn is_parked(&self, ticket: Ticket) -> bool {
        self.parked.contains(&ticket)
    }

    /// Whether this agent's request waits for a hold, or for its ground to be scanned.
    #[cfg(feature = "inspector")]
    pub fn awaits_ground(&self, agent: Entity) -> bool {
        self.tickets.get(&Client::Agent(agent)).is_some_and(|ticket| self.is_parked(*ticket))
    }

    /// Takes a request out, wherever it is.
    pub(super) fn withdraw(&mut self, ticket: Ticket) -> Option<OpenRequest> {
        self.workers.queue().cancel(ticket);
        self.close(ticket)
    }

    pub(super) fn close(&mut self, ticket: Ticket) -> Option<OpenRequest> {
        let open = self.open.remove(&ticket)?;
        self.tickets.remove(&open.client);
        self.parked.remove(&ticket);
        for held in &mut self.held {
            held.remove(&(open.needs, ticket));
        }
        Some(open)
    }

    /// Moves the requests that need wait no longer to the workers.
    pub(super) fn release(
        &mut self,
        grid: &NavGrid,
        state: &GridState,
        frame: u64,
        settings: &NavGridSettings,
    ) {
        if grid.holds.boxes().ne(self.parked_for.0.iter().copied())
            || state.unscanned != self.parked_for.1
        {
            self.parked_for = (grid.holds.boxes().collect(), state.unscanned.clone());
            std::mem::take(&mut self.parked).into_iter().for_each(|ticket| self.hold(ticket, 0));
        }
        let old = std::mem::replace(&mut self.workers.queue().grid, grid.snapshot().clone());
        // The workers are usually the last to hold it.
        if !old.is_clone_of(grid.snapshot()) {
            discard(old, settings.execution.is_inline());
        }
        let mut queue = self.workers.queue();
        queue.cache_size = settings.requests.cache_size as usize;
        if !grid.is_ready() {
            return;
        }
        for (level, held) in self.held.iter_mut().enumerate() {
            let is_critical = level == Priority::Critical as usize;
            let limit = state.applied.max(if is_critical {
                frame.saturating_sub(CRITICAL_PATIENCE)
            } else {
                0
            });
            for _ in 0..MOST_A_FRAME {
                let due =
                    held.first().is_some_and(|first| first.0 <= limit).then(|| held.pop_first());
                let Some((_, ticket)) = due.flatten() else { break };
                let Some(open) = self.open.get(&ticket) else { continue };
                if grid.holds.meet(&[open.query.start, open.query.goal])
                    || !is_critical && state.unscanned.contains(&open.client.claimant())
                {
                    self.parked.insert(ticket);
                    continue;
                }
                // A request's path must not depend on what else was asked.
                let may_share = !matches!(open.client, Client::Request(_));
                queue.push(ticket, open.priority, open.query.clone(), may_share);
            }
        }
    }
}
