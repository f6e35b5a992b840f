//! The same bits on every peer, and snapshots to roll back to.

pub mod checksum;
pub mod column;
#[cfg(feature = "ggrs")]
pub mod ggrs;
pub mod resources;
pub mod snapshot;
pub mod state;
pub mod tick;

use bevy::prelude::*;

use crate::{
    agent::goal_sets::NavGoalOf,
    build::markers::NavHold,
    clock::Lockstep,
    graveyard::{Buried, Graveyard, clear_graves, has_graves},
    news::{Bookmarks, clamp_bookmarks},
    overlay::{gate::NavGate, link::NavLink, zone::CostZone},
    requests::{components::PathRequest, fields::FieldRequest, spots::SpotRequest},
    schedule::{NavSchedules, Step},
    space::components::NavSpace,
    steps::AppSteps,
    turns::enrol,
    warning::Warnings,
};

/// `asked` are the schedules that the game has named, which in lockstep are overruled.
pub(crate) fn install(app: &mut App, schedules: NavSchedules, asked: NavSchedules) {
    app.init_resource::<Bookmarks>()
        .init_resource::<Graveyard>()
        .add_observer(clamp_bookmarks)
        .add_observer(state::retire::<Buried>)
        .add_systems(Last, clear_graves.run_if(has_graves));
    if !app.world().contains_resource::<Lockstep>() {
        return;
    }
    for (setter, schedule) in
        [("with_sync_schedule", asked.sync), ("with_agent_schedule", asked.agents)]
    {
        if schedule != schedules.sync {
            app.world_mut().resource_mut::<Warnings>().always(format!(
                "`{setter}({schedule:?})` is not applied, since `in_lockstep` runs every phase in \
                 {:?}; remove it",
                schedules.sync
            ));
        }
    }
    enrol::<NavSpace>(app);
    enrol::<NavGate>(app);
    enrol::<NavLink>(app);
    enrol::<CostZone>(app);
    enrol::<NavHold>(app);
    enrol::<NavGoalOf>(app);
    enrol::<PathRequest>(app);
    enrol::<FieldRequest>(app);
    enrol::<SpotRequest>(app);
    let begin = (tick::measure(schedules.sync), tick::check_loading).chain();
    app.add_to_step(Step::BeginTick, begin);
}
