//! Has the graphs of new filters made off the main thread, and drops those that nobody uses.

use std::sync::atomic::Ordering;

use bevy::prelude::*;

use super::{components::NavPath, fields::NavField};
use crate::{
    clock::Clock,
    grid::{nav_grid::NavGrid, state::GridState},
};

/// Seconds between two sweeps. A filter is dropped by the second in a row that finds it unused.
const SWEEP_PERIOD: f64 = 5.0;

pub fn is_sweep_due(mut due: Local<f64>, clock: Res<Clock>, grid: Res<NavGrid>) -> bool {
    if clock.seconds < *due {
        return false;
    }
    *due = clock.seconds + SWEEP_PERIOD;
    grid.snapshot().live_filters().next().is_some()
}

pub fn sweep_filters(
    grid: Res<NavGrid>,
    state: Res<GridState>,
    paths: Query<&NavPath>,
    fields: Query<&NavField>,
) {
    let grid = grid.snapshot();
    // Held paths and fields are checked against their filters after every change.
    for path in paths.iter().filter(|path| !path.filter.is_empty()) {
        _ = grid.keep_filter(path.profile.as_deref(), &path.filter);
    }
    for view in fields.iter().map(|field| field.view()) {
        _ = grid.keep_filter(Some(&view.profile().name), view.filter());
    }
    if grid.forget_unused_filters() > 0 {
        state.has_new_filters.store(true, Ordering::Relaxed);
    }
}
