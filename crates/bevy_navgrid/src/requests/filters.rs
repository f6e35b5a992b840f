//! Has the graphs of new filters made off the main thread, and drops those that nobody uses.

use bevy::prelude::*;

use super::{components::NavPath, fields::NavField};
use crate::{
    clock::Clock,
    grid::access::{Grids, GridsMut},
};

/// Seconds between two sweeps. A filter is dropped by the second in a row that finds it unused.
const SWEEP_PERIOD: f64 = 5.0;

pub fn is_sweep_due(mut due: Local<f64>, clock: Res<Clock>, grids: Grids) -> bool {
    // A restore puts the clock back.
    if (*due - 2.0 * SWEEP_PERIOD..*due).contains(&clock.seconds) {
        return false;
    }
    *due = clock.seconds + SWEEP_PERIOD;
    grids.iter().any(|of| of.grid.snapshot().live_filters().next().is_some())
}

pub fn sweep_filters(mut grids: GridsMut, paths: Query<&NavPath>, fields: Query<&NavField>) {
    let mut keep = |space, profile: Option<&str>, filter| {
        grids.get(space).map(|of| of.grid.snapshot().keep_filter(profile, filter))
    };
    // Held paths and fields are checked against their filters after every change.
    for path in paths.iter().filter(|path| !path.filter.is_empty()) {
        keep(path.space, path.profile.as_deref(), &path.filter);
    }
    for field in &fields {
        keep(field.space, Some(&field.view().profile().name), field.view().filter());
    }
    for mut of in grids.iter().filter(|of| of.grid.snapshot().forget_unused_filters() > 0) {
        of.state.has_new_filters.raise();
        // No update may be started for this, since other peers have asked about other filters.
        if of.state.seen.is_repeatable() && of.grid.grid.is_clone_of(&of.state.seen) {
            of.state.seen = of.state.seen.clone().repeatable();
            of.grid.bypass_change_detection().grid = of.state.seen.clone();
        }
    }
}
