//! Mirrors Rapier's colliders for the scan.
//!
//! They are read from their components, not from Rapier's sets, so the grid is right whenever and
//! however often physics runs.

mod components;
mod hierarchy;
mod loading;
mod mirror;
mod pace;
mod role;
mod watch;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use self::components::{DynamicObstacle, NavArea, NavContext, NavIgnore};
pub(crate) use self::{mirror::Mirror, role::solid_of};
use crate::plugin::SyncStep;

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        watch::follow_context,
        watch::notice_edited_obstacles,
        watch::sweep.run_if(watch::is_sweep_due),
        mirror::take_in_colliders,
        mirror::follow_obstacles,
        loading::hold_for_colliders,
    );
    app.init_resource::<Mirror>()
        .add_systems(
            Startup,
            (hierarchy::keep_moves_of_parent_bodies, loading::check_for_rapier).chain(),
        )
        .add_systems(schedule, systems.chain().in_set(SyncStep::Level));
    watch::add_observers(app);
}
