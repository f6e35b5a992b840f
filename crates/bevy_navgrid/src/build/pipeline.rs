//! Starts updates, and publishes the grids that they make.

use std::sync::Arc;

use bevy::{platform::collections::HashSet, prelude::*};
use navgrid::{Grid, Update};

use super::publish::Publisher;
use super::{
    builder::{BuildSettings, GridBuilder, Outcome, Pace, Progress},
    publish::Publishers,
};
use crate::{
    backend::contract::ColliderSet,
    clock::Clock,
    grid::{
        nav_grid::NavGrid,
        pending::{Changes, Claimant},
    },
    job::{SharedJob, pool},
    settings::{Execution, NavGridSettings},
    space::parts::EachMut,
};

/// The tiles of long journeys that one update takes, off the main thread.
const POOLED_JOURNEY_TILES: usize = 48;

#[derive(Clone)]
struct Running {
    job: SharedJob<Outcome>,
    covers: u64,
    progress: Progress,
}

/// A series of grids with the same settings, made one at a time.
#[derive(Clone)]
struct Pipeline {
    settings_used: BuildSettings,
    /// Away while an update runs. A fork shares it until either starts an update.
    idle: Option<Arc<GridBuilder>>,
    running: Option<Running>,
    pending: Changes,
    /// Whether it has yet to start its first update.
    is_fresh: bool,
    /// Its latest grid holds all changes up to this frame.
    applied: u64,
    /// But for the long journeys of these.
    unscanned: HashSet<Claimant>,
    /// The published tile map that its grids were made from.
    base: Option<Grid>,
}

impl Pipeline {
    fn start(&mut self, covers: u64, grid: &NavGrid, execution: &Execution, is_live: bool) {
        if self.running.is_none()
            && self.pending.is_empty()
            && !self.is_fresh
            && self.unscanned.is_empty()
        {
            self.applied = covers;
            return;
        }
        let Some(builder) = self.idle.take() else { return };
        let (settings_used, changes) =
            (self.settings_used.clone(), std::mem::take(&mut self.pending));
        let inline = execution.is_inline();
        let pace = Pace {
            helpers: if inline { 0 } else { pool().thread_num().saturating_sub(1) },
            // A grid that is to replace another must lack nothing that the other has.
            journey_tiles: match (is_live, inline) {
                (false, _) => usize::MAX,
                (true, true) => execution.tiles_per_frame as usize,
                (true, false) => POOLED_JOURNEY_TILES,
            },
        };
        let base = (grid.is_tile_map && (is_live || self.is_fresh)).then(|| grid.grid.clone());
        self.base = base.clone().or(self.base.take());
        let progress = Progress::default();
        let shared = progress.clone();
        let work = async move {
            Arc::unwrap_or_clone(builder)
                .with_tile_map(base)
                .update(settings_used, changes, pace, shared)
                .await
        };
        self.running = Some(Running { job: SharedJob::start(inline, work), covers, progress });
        self.is_fresh = false;
    }

    /// The update that has just ended, and whether it made a new grid.
    fn poll(&mut self, budget: &mut u32, out: &mut Publisher) -> Option<(Update, bool)> {
        let Running { job, covers, .. } = self.running.as_mut()?;
        let Outcome { builder, update, is_new, problems } = job.poll(budget)?;
        self.unscanned = builder.unscanned();
        (self.applied, self.idle, self.running) = (*covers, Some(builder), None);
        out.stats.columns_scanned += update.columns_cast;
        out.stats.tiles_loaded += update.tiles_loaded;
        if update.tiles_stale > 0 {
            let (stale, all) = (update.tiles_stale, update.tiles_stale + update.tiles_loaded);
            out.warnings.once(out.space.0, "stale", || {
                format!(
                    "the saved grid is stale: {stale} of {all} tiles have changed or are not in \
                     it, and were scanned; save it again"
                )
            });
        }
        for problem in problems {
            out.warnings.refuse(problem.entity.or(out.space.0), problem.outcome, &problem.error);
        }
        Some((update, is_new))
    }

    fn progress(&self) -> Option<f32> {
        self.running.as_ref().map(|running| running.progress.get())
    }
}

#[derive(Resource, Clone)]
pub struct Pipelines {
    live: Pipeline,
    /// Builds the grid for new settings, and then catches up with the live one.
    next: Option<(Pipeline, Option<Update>)>,
    is_outdated: bool,
}

impl Pipelines {
    pub fn new(
        grid: &NavGrid,
        settings: &NavGridSettings,
        colliders: Option<Box<dyn ColliderSet>>,
    ) -> Self {
        let settings_used = BuildSettings::of(settings);
        let builder =
            GridBuilder::new(grid.grid.clone(), settings_used.clone(), grid.is_tile_map, colliders);
        let live = Pipeline {
            settings_used,
            idle: Some(Arc::new(builder)),
            running: None,
            pending: default(),
            is_fresh: false,
            applied: 0,
            unscanned: default(),
            base: None,
        };
        Self { live, next: None, is_outdated: false }
    }

    /// The published grid holds all changes up to this frame.
    pub fn applied(&self) -> u64 {
        self.live.applied
    }

    pub fn unscanned(&self) -> &HashSet<Claimant> {
        &self.live.unscanned
    }

    pub fn is_rebuilding(&self) -> bool {
        self.is_outdated
    }

    pub fn progress(&self) -> Option<f32> {
        match &self.next {
            Some((next, built)) => {
                Some(if built.is_some() { 1.0 } else { next.progress().unwrap_or(0.0) })
            }
            None => self.live.progress(),
        }
    }

    fn follow_settings(&mut self, settings: &NavGridSettings, is_answering: bool) {
        let settings_used = BuildSettings::of(settings);
        self.is_outdated = settings_used != self.live.settings_used;
        self.next.take_if(|(next, _)| next.settings_used != settings_used);
        let Some(builder) = &self.live.idle else { return };
        if !self.is_outdated || self.next.is_some() {
            return;
        }
        let pending = if is_answering {
            self.live.pending.clone()
        } else {
            std::mem::take(&mut self.live.pending)
        };
        let next = Pipeline {
            settings_used,
            idle: Some(builder.clone()),
            running: None,
            pending,
            is_fresh: true,
            applied: 0,
            unscanned: default(),
            base: None,
        };
        if is_answering {
            self.next = Some((next, None));
        } else {
            (self.live, self.is_outdated) = (next, false);
        }
    }

    fn collect(&mut self, budget: &mut u32, out: &mut Publisher) {
        if let Some((mut update, true)) = self.live.poll(budget, out) {
            out.state.scanned.append(&mut update.scanned);
            let is_reshaped = update.grid.settings() != out.grid.settings();
            out.publish(update, self.live.base.take().as_ref(), is_reshaped);
        }
        let Some((next, built)) = &mut self.next else { return };
        if let Some((update, _)) = next.poll(budget, out) {
            *built = Some(update);
        }
        if let Some((next, Some(update))) =
            self.next.take_if(|(next, built)| built.is_some() && next.applied >= self.live.applied)
        {
            out.publish(update, next.base.as_ref(), true);
            out.discard(std::mem::replace(&mut self.live, next));
            self.is_outdated = false;
        }
    }
}

pub fn update_grids(
    mut pipelines: EachMut<Pipelines>,
    mut publishers: Publishers,
    clock: Res<Clock>,
) {
    let mut spent = 0_u32;
    publishers.for_each(|out| {
        let Some(mut pipelines) = pipelines.get(out.space) else { return };
        // The grids share a frame's budget, but none is left to starve.
        let share = out.settings.execution.tiles_per_frame.saturating_sub(spent).max(1);
        let mut budget = share;
        update_grid(&mut pipelines, out, &clock, &mut budget);
        spent = spent.saturating_add(share - budget);
    });
}

fn update_grid(pipelines: &mut Pipelines, mut out: Publisher, clock: &Clock, budget: &mut u32) {
    let mut changes = std::mem::take(&mut out.state.inbox.changes);
    let direct = out.grid.bypass_change_detection();
    changes.touched.append(&mut direct.rescans);
    changes.has_new_filters = out.state.has_new_filters.take() && !direct.grid.is_repeatable();
    if let Some((next, _)) = &mut pipelines.next {
        next.pending.absorb(changes.clone());
    }
    pipelines.live.pending.absorb(changes);
    out.state.scanned.clear();

    let inline = out.settings.execution.is_inline();
    pipelines.collect(budget, &mut out);
    if out.settings.is_changed() || pipelines.is_outdated {
        pipelines.follow_settings(&out.settings, out.grid.is_ready());
    }
    // Scanning half a level now would mean scanning it again.
    let readiness = &out.state.readiness;
    // A file may be there in the first frame, before any hold has been looked for.
    let is_loading = readiness.has_saved_grid
        && (readiness.hold.is_some()
            || readiness.last_hold.is_some()
            || readiness.needs_frame == 0)
        && !out.state.is_tile_map;
    if readiness.awaits_settings
        || readiness.awaits_saved_grid
        || (out.state.inbox.complete_until.is_some() || is_loading) && pipelines.live.applied == 0
    {
        return;
    }
    let covers = out.state.inbox.complete_until.unwrap_or(clock.frame);
    if !matches!(pipelines.next, Some((_, Some(_)))) {
        pipelines.live.start(covers, &out.grid, &out.settings.execution, true);
    }
    pipelines
        .next
        .iter_mut()
        .for_each(|(next, _)| next.start(covers, &out.grid, &out.settings.execution, false));
    if inline {
        pipelines.collect(budget, &mut out);
    }
}
