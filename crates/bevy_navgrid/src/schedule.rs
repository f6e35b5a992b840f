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

/// The steps of [`NavGridSystems::Sync`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SyncStep {
    Transforms,
    Begin,
    Leaves,
    Gates,
    Level,
    Area,
    Overlay,
    Platforms,
    /// Runs now and then. Whoever holds a filter says so in this, and the rest are then dropped.
    KeepFilters,
}

/// The steps of [`NavGridSystems::Agents`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AgentStep {
    BeginTick,
    FollowEdits,
    /// This and the next run only in a game that has spaces, as do `Route` and `Carry`.
    PlaceSpaces,
    Locate,
    ListTargets,
    ReadPhysics,
    Route,
    Walk,
    Carry,
    DriveControllers,
}

/// The steps of [`NavGridSystems::Carry`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AfterPhysics {
    PlaceSpaces,
    Carry,
}

/// The schedules that the game has chosen.
#[derive(Resource, Clone, Copy)]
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

    pub fn order_phases(self, app: &mut App) {
        use NavGridSystems::*;
        app.insert_resource(self);
        app.configure_sets(self.agents, Agents.before(TransformSystems::Propagate).before(Sync));
        app.configure_sets(
            self.sync,
            (Sync, Update, Search, Report).chain().after(TransformSystems::Propagate),
        );
        let steps = (
            SyncStep::Transforms,
            SyncStep::Begin,
            SyncStep::Leaves,
            SyncStep::Gates,
            SyncStep::Level,
            SyncStep::Area,
            SyncStep::Overlay,
            SyncStep::Platforms,
            SyncStep::KeepFilters,
        );
        app.configure_sets(self.sync, steps.chain().in_set(Sync));
        let steps = (
            AgentStep::BeginTick,
            AgentStep::FollowEdits,
            AgentStep::PlaceSpaces,
            AgentStep::Locate,
            AgentStep::ListTargets,
            AgentStep::ReadPhysics,
            AgentStep::Route,
            AgentStep::Walk,
            AgentStep::Carry,
            AgentStep::DriveControllers,
        );
        app.configure_sets(self.agents, steps.chain().in_set(Agents));
        let steps = (AfterPhysics::PlaceSpaces, AfterPhysics::Carry).chain();
        app.configure_sets(self.carry, steps.in_set(Carry));
        app.configure_sets(
            self.carry,
            Carry.after(Agents).before(TransformSystems::Propagate).before(Sync),
        );
    }
}
