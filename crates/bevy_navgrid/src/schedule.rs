//! The order in which the plugin's systems run.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

/// The plugin's phases. The first five run in this order. All are in `PostUpdate` unless the plugin says otherwise.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NavGridSystems {
    /// Agents decide and move, before Rapier and before transforms propagate.
    Agents,
    /// Settings, colliders, zones, links and anchors are read, after both of those.
    Sync,
    /// Scans start, and finished grids are published.
    Update,
    /// Searches start, and answers and `PathBlocked` are delivered.
    Search,
    /// The status, statistics and warnings are brought up to date.
    Report,
    /// Agents are put where their spaces have gone, after physics and before transforms propagate.
    /// It is in `PostUpdate`, except in lockstep.
    Carry,
}

/// Declares `Step` and `PHASES` from one list, so that no step can be left out of its phase.
macro_rules! phases {
    ($($phase:ident { $($(#[$doc:meta])* $step:ident,)* })*) => {
        /// A part of a phase. The commands of one are applied before the next.
        #[derive(SystemSet, ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Step {
            $($($(#[$doc])* $step,)*)*
        }

        /// Each phase with its steps, in order.
        pub(crate) const PHASES: &[(NavGridSystems, &[Step])] =
            &[$((NavGridSystems::$phase, &[$(Step::$step),*])),*];
    };
}

phases! {
    Agents {
        BeginTick,
        FollowEdits,
        PlaceSpaces,
        Locate,
        ListTargets,
        ReadPhysics,
        Route,
        Walk,
        Carry,
        DriveControllers,
        CheckAgents,
    }
    Carry {
        PlaceSpacesAfterPhysics,
        CarryAfterPhysics,
    }
    Sync {
        Transforms,
        BeginSync,
        NoticeRequests,
        Leaves,
        Gates,
        MovedSpaces,
        Level,
        Area,
        Overlay,
        Platforms,
        /// Runs now and then. Whoever holds a filter says so in this, and the rest are then dropped.
        KeepFilters,
    }
    Update {
        Publish,
        ReportLinks,
        FollowPlane,
    }
    Search {
        Paths,
        Fields,
        Spots,
        GateUsers,
    }
    Report {
        Status,
        Save,
    }
}

/// The schedules that the game has chosen.
#[derive(Clone, Copy)]
pub(crate) struct NavSchedules {
    pub sync: InternedScheduleLabel,
    pub agents: InternedScheduleLabel,
    pub carry: InternedScheduleLabel,
}

impl NavSchedules {
    pub fn all_in(schedule: impl ScheduleLabel) -> Self {
        let schedule = schedule.intern();
        Self { sync: schedule, agents: schedule, carry: schedule }
    }

    pub fn of(self, phase: NavGridSystems) -> InternedScheduleLabel {
        match phase {
            NavGridSystems::Agents => self.agents,
            NavGridSystems::Carry => self.carry,
            _ => self.sync,
        }
    }

    pub fn order_phases(self, app: &mut App) {
        use NavGridSystems::*;
        app.configure_sets(self.agents, Agents.before(TransformSystems::Propagate).before(Sync));
        app.configure_sets(
            self.sync,
            (Sync, Update, Search, Report).chain().after(TransformSystems::Propagate),
        );
        app.configure_sets(
            self.carry,
            Carry.after(Agents).before(TransformSystems::Propagate).before(Sync),
        );
    }
}
