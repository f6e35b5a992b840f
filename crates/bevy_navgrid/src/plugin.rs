//! Puts the parts together.

use std::sync::Arc;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use navgrid::{Geometry, GridSettings, NavPlane, Projection};

use crate::{
    agent::{
        components::{NavAgent, NavAvoid},
        goal::NavTarget,
        goal_sets::{NavGoalOf, NavGoals},
        group::March,
        motion::{NavAgentState, NavMotion},
        patrol::NavPatrol,
    },
    backend::{
        BACKENDS,
        contract::Backend,
        presence::{self, Choice},
    },
    build::{
        geometry::NavGeometry,
        markers::{NavAnchor, NavHold, NavHoldBounds},
    },
    clock::Lockstep,
    grid::{nav_grid::NavGrid, stats::NavGridStats, status::NavGridStatus},
    overlay::{
        gate::{NavGate, NavGateStatus},
        link::{NavLink, NavLinkStatus},
        zone::CostZone,
    },
    placement::propagate_transforms,
    platform::components::{NavPlatform, NavPlatformStatus},
    requests::{
        components::{NavPath, PathRequest},
        fields::FieldRequest,
    },
    schedule::{NavSchedules, Step},
    settings::NavGridSettings,
    space::components::{InSpace, NavSpace},
    steps::AppSteps,
    turns::LockstepId,
    warning::Warnings,
};

/// Where the floors come from.
#[derive(Clone)]
enum Source {
    Physics(&'static dyn Backend),
    Geometry(Arc<dyn Geometry>),
    TileMap,
    /// The default in a build with no engine. It works as a tile map.
    Nothing,
}

/// Scans the level, keeps the grid current, answers requests and moves agents.
///
/// It needs `TimePlugin` and `TransformPlugin`, which `DefaultPlugins` has. By default it scans
/// Rapier's colliders. Without the `rapier` feature it scans Avian's, and without `avian` too it is
/// a [tile map](Self::tile_map).
#[derive(Clone)]
pub struct NavGridPlugin {
    settings: Option<NavGridSettings>,
    source: Source,
    schedules: NavSchedules,
    lockstep: Option<InternedScheduleLabel>,
    plane: Option<NavPlane>,
    #[cfg(feature = "asset")]
    saved_grid: Option<String>,
}

impl Default for NavGridPlugin {
    fn default() -> Self {
        Self {
            settings: None,
            source: BACKENDS.first().copied().map_or(Source::Nothing, Source::Physics),
            schedules: NavSchedules::all_in(PostUpdate),
            lockstep: None,
            plane: None,
            #[cfg(feature = "asset")]
            saved_grid: None,
        }
    }
}

impl NavGridPlugin {
    /// Starts with these settings.
    pub fn new(settings: NavGridSettings) -> Self {
        Self { settings: Some(settings), ..default() }
    }

    /// Scans Avian's colliders, and walks agents that are kinematic bodies over them.
    #[cfg(feature = "avian")]
    pub fn avian(settings: NavGridSettings) -> Self {
        Self { source: Source::Physics(&crate::backend::avian::Avian), ..Self::new(settings) }
    }

    /// Scans nothing. The game sets the cells with [`NavGrid::edit`].
    pub fn tile_map(settings: NavGridSettings) -> Self {
        Self { source: Source::TileMap, ..Self::new(settings) }
    }

    /// Scans the game's own geometry in place of colliders. [`NavGeometry`] changes it later.
    #[must_use]
    pub fn with_geometry(self, geometry: Arc<dyn Geometry>) -> Self {
        Self { source: Source::Geometry(geometry), ..self }
    }

    /// Lays a [tile map](Self::tile_map) on the XY plane of a 2D game.
    ///
    /// Every position, size and speed is then in the game's units, and those left at their defaults
    /// are scaled to them. Agents keep their z, and turn about it.
    ///
    /// ```
    /// # use bevy_navgrid::prelude::*;
    /// let settings = NavGridSettings::default().with_grid(GridSettings::default().with_cell_size(32.0));
    /// NavGridPlugin::tile_map(settings).with_plane(NavPlane::xy().with_units_per_metre(32.0));
    /// ```
    #[must_use]
    pub fn with_plane(self, plane: NavPlane) -> Self {
        Self { plane: Some(plane), ..self }
    }

    /// Starts from a [saved grid](NavGrid::save) among the game's assets.
    ///
    /// With colliders it is a cache: only the tiles whose colliders have changed since are scanned.
    /// For a [tile map](Self::tile_map) it is the whole level. A file that is stale or cannot be used
    /// gives a [`NavWarning`](crate::NavWarning).
    #[cfg(feature = "asset")]
    #[must_use]
    pub fn with_saved_grid(self, path: impl Into<String>) -> Self {
        Self { saved_grid: Some(path.into()), ..self }
    }

    /// Runs every phase but [`Agents`](crate::NavGridSystems::Agents) in this schedule.
    #[must_use]
    pub fn with_sync_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedules: NavSchedules { sync: schedule.intern(), ..self.schedules }, ..self }
    }

    /// Runs [`Agents`](crate::NavGridSystems::Agents) in this schedule. Choose Rapier's, if that is
    /// a fixed one.
    #[must_use]
    pub fn with_agent_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedules: NavSchedules { agents: schedule.intern(), ..self.schedules }, ..self }
    }

    /// Runs every phase in this schedule, on the fixed budgets of [`Execution`](crate::Execution).
    ///
    /// The same inputs then give the same bits on the same tick, whatever the frame rate, the threads,
    /// the entities' ids or their other components. [`NavSnapshot`](crate::NavSnapshot) checks that,
    /// and rolls back. The game's own inputs belong in that schedule too, before
    /// [`Agents`](crate::NavGridSystems::Agents).
    #[must_use]
    pub fn in_lockstep(self, schedule: impl ScheduleLabel) -> Self {
        let schedules = NavSchedules::all_in(schedule);
        Self { schedules, lockstep: Some(schedules.sync), ..self }
    }

    /// What is scanned and in which coordinates, and what is wrong with the game's choice of those.
    fn source_and_projection(&self) -> (Source, Projection, Option<String>) {
        let Some(plane) = self.plane else { return (self.source.clone(), default(), None) };
        let project = |plane| Projection::new(plane, &GridSettings::default());
        let fault = match plane.validate() {
            Err(error) => Some(format!("the `NavPlane` is replaced by `NavPlane::xy()`: {error}")),
            Ok(()) if matches!(self.source, Source::TileMap | Source::Nothing) => None,
            Ok(()) => Some(
                "nothing is scanned in a `NavPlane`; start from \
                 `NavGridPlugin::tile_map(settings)`, and set its cells"
                    .into(),
            ),
        };
        (
            Source::TileMap,
            project(plane).or_else(|_| project(NavPlane::xy())).unwrap_or_default(),
            fault,
        )
    }
}

impl Plugin for NavGridPlugin {
    fn build(&self, app: &mut App) {
        if let Some(settings) = &self.settings {
            app.insert_resource(settings.clone());
        }
        let schedules = self.lockstep.map_or(self.schedules, NavSchedules::all_in);
        if self.lockstep.is_some() {
            app.init_resource::<Lockstep>();
        }
        crate::turns::install(app);
        schedules.order_phases(app);
        crate::steps::install(app, schedules);
        if schedules.sync != PostUpdate.intern() {
            app.add_to_step(Step::Transforms, propagate_transforms);
        }
        let (source, projection, fault) = self.source_and_projection();
        crate::space::install(app, schedules, projection);
        let has_colliders = matches!(source, Source::Physics(_));
        crate::grid::install(
            app,
            matches!(source, Source::TileMap | Source::Nothing),
            has_colliders,
        );
        let (colliders, choice) = match &source {
            Source::Physics(backend) => {
                (Some(backend.scan_colliders(app)), Choice::Engine(*backend))
            }
            Source::Geometry(geometry) => {
                app.insert_resource(NavGeometry::new(geometry.clone()));
                (None, Choice::NoEngine)
            }
            Source::TileMap => (None, Choice::NoEngine),
            Source::Nothing => (None, Choice::Nothing),
        };
        if self.plane.is_none() {
            presence::install(app, schedules, choice);
        }
        if let Some(fault) = fault {
            app.world_mut().resource_mut::<Warnings>().always(fault);
        }
        crate::build::install(app, colliders);
        crate::overlay::install(app);
        crate::requests::install(app);
        crate::agent::install(app);
        crate::platform::install(app);
        crate::lockstep::install(app, schedules, self.schedules);
        #[cfg(feature = "asset")]
        crate::asset::saved_grid::install(app);
        register_types(app);
    }

    // Here, so that the order of the plugins does not matter.
    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        if let Some(path) = &self.saved_grid {
            crate::asset::saved_grid::load(app, path);
        }
    }
}

/// For games that build without `reflect_auto_register`.
fn register_types(app: &mut App) {
    app.register_type::<(NavGridSettings, NavGridStatus, NavGridStats, NavGrid)>()
        .register_type::<(NavAnchor, NavHold, NavHoldBounds, PathRequest, NavPath, FieldRequest)>()
        .register_type::<(CostZone, NavLink, NavLinkStatus, NavGate, NavGateStatus)>()
        .register_type::<(NavAgent, NavTarget, NavAgentState, NavMotion, NavAvoid, NavPatrol)>()
        .register_type::<(March, NavGoalOf, NavGoals, LockstepId)>()
        .register_type::<(NavSpace, InSpace, NavPlatform, NavPlatformStatus)>();
}
