//! Counts what the plugin does, for the game and for Bevy's diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};
use navgrid::{Path, PathError};

use super::access::{GridMut, GridsMut};
use crate::{clock::Clock, job::SharedJob};

/// Totals since the app started, or since the game put a default in their place. They cover
/// the requests and agents of all spaces, not [`NavGrid::find_path`](crate::NavGrid::find_path).
///
/// Each is also a Bevy diagnostic, such as `navgrid/requests`.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Resource, Default)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::stats"]
pub struct NavGridStats {
    /// Requests made. Each is later counted once below, or is still in the queue.
    pub requests: u64,
    /// Whole paths found.
    pub found: u64,
    /// Partial paths found.
    pub partial: u64,
    /// Requests whose ends are not joined.
    pub no_path: u64,
    /// Requests whose start has no floor.
    pub invalid_start: u64,
    /// Requests whose goal has no floor.
    pub invalid_goal: u64,
    /// Searches that met their limit of nodes.
    pub limit_reached: u64,
    /// Requests with a value that cannot be used.
    pub bad_input: u64,
    /// Requests that ran out of time, retries or room in the queue.
    pub gave_up: u64,
    /// Requests that were changed or removed before their answer.
    pub cancelled: u64,
    /// Requests that are waiting or being searched now.
    pub queue_depth: u64,
    /// Nodes that the searches expanded.
    pub nodes_expanded: u64,
    /// Answers that came from the cache.
    pub cache_hits: u64,
    /// Columns that had a ray cast down them.
    pub columns_scanned: u64,
    /// Bytes that the grids hold, at most a second ago.
    pub memory_bytes: u64,
    /// Tiles that came from a saved grid, and so were not scanned.
    #[reflect(default)]
    pub tiles_loaded: u64,
    total_length: f64,
    total_seconds: f64,
    total_frames: u64,
}

impl NavGridStats {
    /// Requests that have had an outcome.
    pub fn answered(&self) -> u64 {
        let failed = self.no_path + self.invalid_start + self.invalid_goal + self.limit_reached;
        self.found + self.partial + failed + self.bad_input + self.gave_up
    }

    /// The mean length of the paths found, in metres.
    pub fn mean_path_length(&self) -> f64 {
        self.total_length / (self.found + self.partial).max(1) as f64
    }

    /// The mean wait for an outcome, in seconds.
    pub fn mean_latency(&self) -> f64 {
        self.total_seconds / self.answered().max(1) as f64
    }

    /// The mean wait for an outcome, in frames.
    pub fn mean_latency_frames(&self) -> f64 {
        self.total_frames as f64 / self.answered().max(1) as f64
    }

    /// Every figure, with the name that it has as a diagnostic after `navgrid/`.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
        let counts = [
            ("requests", self.requests),
            ("found", self.found),
            ("partial", self.partial),
            ("no_path", self.no_path),
            ("invalid_start", self.invalid_start),
            ("invalid_goal", self.invalid_goal),
            ("limit_reached", self.limit_reached),
            ("bad_input", self.bad_input),
            ("gave_up", self.gave_up),
            ("cancelled", self.cancelled),
            ("queue_depth", self.queue_depth),
            ("nodes_expanded", self.nodes_expanded),
            ("cache_hits", self.cache_hits),
            ("columns_scanned", self.columns_scanned),
            ("memory_bytes", self.memory_bytes),
            ("tiles_loaded", self.tiles_loaded),
        ];
        let means =
            [("mean_path_length", self.mean_path_length()), ("mean_latency", self.mean_latency())];
        counts.map(|(name, count)| (name, count as f64)).into_iter().chain(means)
    }

    pub(crate) fn count_outcome(
        &mut self,
        result: &Result<Path, PathError>,
        seconds: f64,
        frames: u64,
    ) {
        *match result {
            Ok(path) if path.is_partial() => &mut self.partial,
            Ok(_) => &mut self.found,
            Err(PathError::NoPath) => &mut self.no_path,
            Err(PathError::InvalidStart) => &mut self.invalid_start,
            Err(PathError::InvalidGoal) => &mut self.invalid_goal,
            Err(PathError::LimitReached) => &mut self.limit_reached,
            Err(PathError::BadInput(_)) => &mut self.bad_input,
            Err(_) => &mut self.gave_up,
        } += 1;
        self.total_length += result.as_ref().map_or(0.0, |path| f64::from(path.length()));
        self.total_seconds += seconds;
        self.total_frames += frames;
    }
}

#[derive(Resource)]
pub(crate) struct DiagnosticPaths(Vec<DiagnosticPath>);

pub(crate) fn register_diagnostics(app: &mut App) {
    let path_of = |(name, _)| DiagnosticPath::from_components(["navgrid", name]);
    let paths: Vec<DiagnosticPath> = NavGridStats::default().figures().map(path_of).collect();
    for path in &paths {
        app.register_diagnostic(Diagnostic::new(path.clone()).with_smoothing_factor(0.0));
    }
    app.insert_resource(DiagnosticPaths(paths));
}

pub(crate) fn report_diagnostics(
    mut diagnostics: Diagnostics,
    stats: Res<NavGridStats>,
    paths: Res<DiagnosticPaths>,
) {
    for (path, (_, value)) in paths.0.iter().zip(stats.figures()) {
        diagnostics.add_measurement(path, || value);
    }
}

#[derive(Clone, Default)]
pub struct MemoryCount {
    job: Option<SharedJob<usize>>,
    revision: u64,
    due: f64,
    bytes: u64,
}

/// Adding up visits every tile, so it is done seldom and off the main thread.
pub(crate) fn measure_memory(
    mut stats: ResMut<NavGridStats>,
    mut grids: GridsMut,
    clock: Res<Clock>,
) {
    let mut total = 0;
    for GridMut { grid, state, settings, .. } in grids.iter() {
        let count = &mut state.memory;
        let is_outdated = count.revision != grid.revision() || count.bytes == 0 && grid.is_ready();
        if count.job.is_none() && is_outdated && clock.seconds >= count.due {
            let snapshot = grid.snapshot().clone();
            (count.revision, count.due) = (grid.revision(), clock.seconds + 1.0);
            count.job = Some(SharedJob::start(settings.execution.is_inline(), async move {
                snapshot.memory_use().total()
            }));
        }
        if let Some(bytes) = count.job.as_mut().and_then(|job| job.poll(&mut 1)) {
            (count.bytes, count.job) = (bytes as u64, None);
        }
        total += count.bytes;
    }
    stats.reborrow().map_unchanged(|stats| &mut stats.memory_bytes).set_if_neq(total);
}
