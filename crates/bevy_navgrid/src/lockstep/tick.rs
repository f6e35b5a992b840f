//! Fixes the length of each tick, and warns of whatever makes it differ between peers.

use std::time::Duration;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::{clock::Lockstep, grid::access::Grids, warning::Warnings};

/// A runner may round its ticks to whole nanoseconds.
const ROUNDING: Duration = Duration::from_micros(1);

/// A fixed schedule that the game runs by hand, to catch up, does not get its own `Time`.
pub fn measure(
    schedule: InternedScheduleLabel,
) -> impl Fn(ResMut<Lockstep>, Res<Time>, Res<Time<Fixed>>, ResMut<Warnings>) {
    let fixed = [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ];
    let is_fixed = fixed.contains(&schedule);
    move |mut lockstep, time, fixed, mut warnings| {
        let tick = if is_fixed { fixed.timestep() } else { time.delta() };
        let last = std::mem::replace(&mut lockstep.tick, tick);
        if !is_fixed && !last.is_zero() && tick.abs_diff(last) > ROUNDING {
            warnings.once(None, "tick", || {
                format!(
                    "`in_lockstep({schedule:?})` cannot keep peers together: one tick took \
                     {last:?} and the next {tick:?}; name `FixedUpdate`, or set `Time` before \
                     each run"
                )
            });
        }
    }
}

pub fn check_loading(grids: Grids, mut warnings: ResMut<Warnings>) {
    for readiness in grids.iter().map(|of| &of.state.readiness) {
        let colliders =
            readiness.last_hold.filter(|(hold, _)| hold.entity.is_some() && hold.advice.is_some());
        let late = [
            readiness.awaits_settings.then_some((
                "the file of `NavGridSettingsPlugin`",
                "give the settings to `NavGridPlugin`",
            )),
            readiness.awaits_saved_grid.then_some((
                "the file of `with_saved_grid`",
                "insert `NavGrid::load(..)` before the first tick",
            )),
            colliders.map(|(hold, _)| (hold.what, "spawn plain colliders")),
        ];
        for (what, advice) in late.into_iter().flatten() {
            warnings.once(None, &format!("{what} in lockstep"), || {
                format!(
                    "lockstep has begun without {what}, which each peer will get on another tick; \
                     {advice}, or start ticking later"
                )
            });
        }
    }
}
