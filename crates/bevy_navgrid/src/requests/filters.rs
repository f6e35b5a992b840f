//! Has the graphs of new filters made off the main thread, and drops those that nobody uses.

use bevy::prelude::*;

use super::{components::NavPath, fields::NavField};
use crate::{clock::Clock, grid::access::Grids};

/// Seconds between two sweeps. A filter is dropped by the second in a row that finds it unused.
const SWEEP_PERIOD: f64 = 5.0;

pub fn is_sweep_due(mut due: Local<f64>, clock: Res<Clock>, grids: Grids) -> bool {
    if clock.seconds < *due {
        return false;
    }
    *due = clock.seconds + SWEEP_PERIOD;
    grids.iter().any(|of| of.grid.snapshot().live_filters().next().is_some())
}

pub fn sweep_filters(grids: Grids, paths: Query<&NavPath>, fields: Query<&NavField>) {
    let keep = |space, profile: Option<&str>, filter| {
        grids.get(space).map(|of| of.grid.snapshot().keep_filter(profile, filter))
    };
    // Held paths and fields are checked against their filters after every change.
    for path in paths.iter().filter(|path| !path.filter.is_empty()) {
        keep(path.space, path.profile.as_deref(), &path.filter);
    }
    for field in &fields {
        keep(field.space, Some(&field.view().profile().name), field.view().filter());
    }
    for of in grids.iter().filter(|of| of.grid.snapshot().forget_unused_filters() > 0) {
        of.state.has_new_filters.raise();
    }
}
