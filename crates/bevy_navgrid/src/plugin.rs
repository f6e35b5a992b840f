//! Puts the parts together.

use std::sync::Arc;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use navgrid::{Geometry, Grid};

use crate::{
    NavGeometry, NavGrid, NavGridChanged, NavGridSettings, NavGridStats, NavGridStatus, NavWarning,
    agent,
    clock::{Clock, tick},
    grid::History,
    overlay, scan, search,
    settings::{InForce, adopt_settings},
    stats,
    status::{Readiness, update_readiness, update_status},
    warning::{Warnings, send_warnings},
};

/// The plugin's phases, in their order. All are in `PostUpdate` unless the plugin says otherwise.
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
}

/// The steps of [`NavGridSystems::Sync`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SyncStep {
    Begin,
    Level,
    Area,
    Overlay,
}

/// Where the floors come from.
#[derive(Clone)]
enum Source {
    #[cfg(feature = "rapier")]
    Rapier,
    Geometry(Arc<dyn Geometry>),
    TileMap,
}

/// Scans the level, keeps the grid current, answers requests and moves agents.
///
/// It needs `TimePlugin` and `TransformPlugin`, which `DefaultPlugins` has. By default it scans
/// Rapier's colliders; without the `rapier` feature it is a [tile map](Self::tile_map).
#[derive(Clone)]
pub struct NavGridPlugin {
    settings: Option<NavGridSettings>,
    source: Source,
    sync_schedule: InternedScheduleLabel,
    agent_schedule: InternedScheduleLabel,
}

impl Default for NavGridPlugin {
    fn default() -> Self {
        Self {
            settings: None,
            #[cfg(feature = "rapier")]
            source: Source::Rapier,
            #[cfg(not(feature = "rapier"))]
            source: Source::TileMap,
            sync_schedule: PostUpdate.intern(),
            agent_schedule: PostUpdate.intern(),
        }
    }
}

impl NavGridPlugin {
    /// Starts with these settings.
    pub fn new(settings: NavGridSettings) -> Self {
        Self { settings: Some(settings), ..default() }
    }

    /// Scans nothing. The game sets the cells with [`NavGrid::edit`].
    pub fn tile_map(settings: NavGridSettings) -> Self {
        Self { source: Source::TileMap, ..Self::new(settings) }
    }

    /// Scans the game's own geometry in place of Rapier's. [`NavGeometry`] changes it later.
    #[must_use]
    pub fn with_geometry(self, geometry: Arc<dyn Geometry>) -> Self {
        Self { source: Source::Geometry(geometry), ..self }
    }

    /// Runs every phase but [`NavGridSystems::Agents`] in this schedule.
    #[must_use]
    pub fn with_sync_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { sync_schedule: schedule.intern(), ..self }
    }

    /// Runs [`NavGridSystems::Agents`] in this schedule. Choose Rapier's, if that is a fixed one.
    #[must_use]
    pub fn with_agent_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { agent_schedule: schedule.intern(), ..self }
    }

    fn order_phases(&self, app: &mut App) {
        use NavGridSystems::*;
        app.configure_sets(
            self.agent_schedule,
            Agents.before(TransformSystems::Propagate).before(Sync),
        );
        app.configure_sets(
            self.sync_schedule,
            (Sync, Update, Search, Report).chain().after(TransformSystems::Propagate),
        );
        let steps = (SyncStep::Begin, SyncStep::Level, SyncStep::Area, SyncStep::Overlay);
        app.configure_sets(self.sync_schedule, steps.chain().in_set(Sync));
        #[cfg(feature = "rapier")]
        {
            use bevy_rapier3d::plugin::PhysicsSet;
            app.configure_sets(self.agent_schedule, Agents.before(PhysicsSet::SyncBackend));
            app.configure_sets(self.sync_schedule, Sync.after(PhysicsSet::Writeback));
        }
    }
}

impl Plugin for NavGridPlugin {
    fn build(&self, app: &mut App) {
        if let Some(settings) = &self.settings {
            app.insert_resource(settings.clone());
        }
        let settings = app.world_mut().get_resource_or_init::<NavGridSettings>().clone();
        let settings = if settings.validate().is_ok() { settings } else { default() };
        let grid = NavGrid {
            grid: Grid::new(settings.grid.clone()).unwrap_or_default(),
            ready: false,
            is_tile_map: matches!(self.source, Source::TileMap),
            rescans: Vec::new(),
            painted: Vec::new(),
        };
        let schedule = self.sync_schedule;
        scan::install(app, schedule, &grid, &settings);
        app.insert_resource(grid)
            .insert_resource(InForce(settings))
            .init_resource::<NavGridStatus>()
            .init_resource::<NavGridStats>()
            .init_resource::<Readiness>()
            .init_resource::<History>()
            .init_resource::<Clock>()
            .init_resource::<Warnings>()
            .add_message::<NavGridChanged>()
            .add_message::<NavWarning>()
            .add_systems(schedule, (tick, adopt_settings).chain().in_set(SyncStep::Begin))
            .add_systems(
                schedule,
                (scan::update_grid, update_readiness, overlay::report_links)
                    .chain()
                    .in_set(NavGridSystems::Update),
            )
            .add_systems(
                schedule,
                (update_status, stats::measure_memory, stats::report_diagnostics, send_warnings)
                    .chain()
                    .in_set(NavGridSystems::Report),
            );
        self.order_phases(app);
        match &self.source {
            #[cfg(feature = "rapier")]
            Source::Rapier => crate::colliders::install(app, schedule),
            Source::Geometry(geometry) => {
                app.insert_resource(NavGeometry::new(geometry.clone()));
                app.add_systems(schedule, scan::sync_geometry.in_set(SyncStep::Level));
            }
            Source::TileMap => {}
        }
        overlay::install(app, schedule);
        search::install(app, schedule);
        agent::install(app, self.agent_schedule);
        stats::register_diagnostics(app);
        register_types(app);
    }
}

/// For games that build without `reflect_auto_register`.
fn register_types(app: &mut App) {
    use crate::*;
    app.register_type::<(NavGridSettings, NavGridStatus, NavGridStats, NavGrid, NavAnchor, NavHold)>()
        .register_type::<(PathRequest, NavPath, CostZone, NavLink, NavLinkStatus)>()
        .register_type::<(NavAgent, NavTarget, NavAgentState, NavMotion, NavAvoid)>();
    #[cfg(feature = "rapier")]
    app.register_type::<(DynamicObstacle, NavArea, NavIgnore, NavContext)>();
}
