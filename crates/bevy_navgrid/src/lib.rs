//! Navigation for Bevy with no bake step.
//!
//! [`NavGridPlugin`] scans the level's Rapier or Avian colliders into a grid with any number of floors, keeps
//! it current, finds paths off the main thread and walks agents along them. Units are metres, and Y
//! is up, unless a 2D game names its [plane](NavPlane).
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_navgrid::prelude::*;
//! use bevy_rapier3d::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, TransformPlugin))
//!     .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::default()))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn((Collider::cuboid(5.0, 0.1, 5.0), Transform::from_xyz(0.0, -0.1, 0.0)));
//!         commands.spawn((NavAgent::default(), NavTarget::point(Vec3::X)));
//!     })
//!     .add_observer(|_: On<Arrived>, mut exit: MessageWriter<AppExit>| {
//!         exit.write(AppExit::Success);
//!     });
//! assert_eq!(app.run(), AppExit::Success);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | move a character | [`NavAgent`] and [`NavTarget`]; read [`NavAgentState`] and [`NavMotion`] |
//! | walk a round, or move a group | [`NavPatrol`] and [`OrderGroup`] |
//! | get a path in the background | [`PathRequest`], then [`PathFound`] and [`NavPath`] |
//! | ask now | [`NavGrid::find_path`], and [`GridView`] for other questions |
//! | block the way | `DynamicObstacle`, or a [`CostZone`] |
//! | price the ground | `NavArea` and [`CostZone`] |
//! | add a ladder, a jump or a teleporter | [`NavLink`] |
//! | add doors, keys and factions | [`NavGate`], [`GateReached`] and [`NavFilter`] |
//! | ask by walking distance | [`NavTarget::nearest_of`], [`NavTarget::away_from`], [`FieldRequest`] and [`SpotRequest`] |
//! | add ships, lifts, ferries or several matches | [`NavSpace`], [`InSpace`], [`NavPlatform`] and [`NavGrids`] |
//! | load and stream levels | [`NavHold`], [`nav_ready`], [`NavGridStatus`], [`NavAnchor`] |
//! | skip the scan, or ship a level with no colliders | [`NavGrid::save`], [`NavGrid::load`] and `NavGridPlugin::with_saved_grid` |
//! | tune sizes and limits | [`NavGridSettings`] and [`Profile`] |
//! | use Avian | `NavGridPlugin::avian`, with the feature `avian` |
//! | do without physics | [`NavGridPlugin::tile_map`] or [`NavGridPlugin::with_geometry`] |
//! | make a 2D game | [`NavGridPlugin::with_plane`] and [`NavPlane`] |
//! | play in lockstep, or roll back | [`NavGridPlugin::in_lockstep`] and [`NavSnapshot`] |
//! | order systems | [`NavGridSystems`] |
//!
#![doc = include_str!("../features.md")]

mod agent;
#[cfg(feature = "asset")]
mod asset;
mod backend;
mod build;
mod clock;
#[cfg(feature = "debug")]
mod debug;
mod graveyard;
mod grid;
#[cfg(feature = "inspector")]
mod inspector;
mod job;
mod lockstep;
mod news;
mod overlay;
mod placement;
mod platform;
mod plugin;
mod requests;
mod schedule;
mod settings;
mod space;
mod steps;
mod turns;
mod warning;

pub use navgrid::{
    self, Area, Avoidance, Barrier, BodyProbe, Bounds, Cell, CellInfo, ColliderId, Cost,
    Directions, DistanceField, DownRay, Floor, FloorReport, Footprint, Formation, FoundLink,
    GateId, Geometry, GoalVolume, GridFileError, GridSettings, GridView, InputError, Key, LinkArc,
    LinkId, LinkKind, LinkState, Lock, Lockable, NavFilter, NavPlane, Path, PathError, PathGate,
    PathLink, PathQuery, Profile, Refusal, RegionId, SearchMode, SearchReport, SearchSettings,
    Separation, Spot, Surface, WhenUnreachable, Zone,
};

#[cfg(feature = "asset")]
pub use self::asset::{
    file::{RonError, RonFile, RonReader},
    plugin::{NavGridSettingsFile, NavGridSettingsPlugin},
    saved_grid::{GridSaved, SaveGrid},
};
#[cfg(any(feature = "rapier", feature = "avian"))]
pub use self::backend::colliders::components::{DynamicObstacle, NavArea, NavIgnore};
#[cfg(feature = "rapier")]
pub use self::backend::rapier::{contexts::NavContext, controller::controller_for};
#[cfg(feature = "debug")]
pub use self::debug::{
    NavGridDebugPlugin,
    options::{FloorColors, HeightSlice, NavGridDebug},
    reveal::{PathReveal, RevealCue, RevealPhase},
    reveal_settings::RevealSettings,
};
#[cfg(feature = "inspector")]
pub use self::inspector::{
    NavGridInspectorPlugin,
    pointer::NavPointer,
    state::{InspectorTab, LookAtAgent, NavGridInspector},
};
#[cfg(feature = "ggrs")]
pub use self::lockstep::ggrs::NavGridRollbackPlugin;
pub use self::{
    agent::{
        components::{Movement, NavAgent, NavAvoid},
        events::{
            AgentHeldBack, AgentStuck, Arrived, GateAbandoned, GatePassed, GateReached,
            GoalUnreachable, LinkCrossed, LinkReached, PatrolPointReached, TargetLost,
        },
        goal::{Goal, NavTarget},
        goal_sets::{NavGoalOf, NavGoals},
        group::OrderGroup,
        motion::{NavAgentState, NavMotion},
        patrol::{NavPatrol, PatrolMode},
    },
    build::{
        geometry::NavGeometry,
        markers::{NavAnchor, NavHold, NavHoldBounds},
    },
    grid::{
        id::NavId,
        nav_grid::{NavGrid, NavGridChanged},
        nav_grids::{NavGrids, NavGridsMut},
        stats::NavGridStats,
        status::{NavGridStatus, nav_ready},
        tile_edit::TileEdit,
    },
    lockstep::snapshot::NavSnapshot,
    overlay::{
        gate::{NavGate, NavGateStatus},
        link::{NavLink, NavLinkStatus, PlatformLink},
        zone::{ClearCostZones, CostZone},
    },
    platform::components::{
        NavPlatform, NavPlatformStatus, PlatformCalled, PlatformReached, PlatformStalled,
    },
    plugin::NavGridPlugin,
    requests::{
        components::{NavPath, PathBlocked, PathFailed, PathFound, PathRequest, Priority},
        fields::{FieldFailed, FieldFound, FieldRequest, FieldStale, NavField},
        spots::{SpotFailed, SpotFound, SpotRequest},
    },
    schedule::NavGridSystems,
    settings::{Execution, NavGridSettings, RequestSettings, ScanArea, ScanSettings},
    space::components::{InSpace, NavSpace},
    turns::LockstepId,
    warning::NavWarning,
};

/// What most games need.
pub mod prelude {
    #[cfg(feature = "ggrs")]
    pub use crate::NavGridRollbackPlugin;
    #[cfg(feature = "rapier")]
    pub use crate::controller_for;
    pub use crate::{
        AgentHeldBack, AgentStuck, Area, Arrived, Avoidance, Bounds, ClearCostZones, Cost,
        CostZone, Execution, FieldFailed, FieldFound, FieldRequest, FieldStale, Floor, Formation,
        GateAbandoned, GatePassed, GateReached, GoalUnreachable, GridSettings, InSpace,
        LinkCrossed, LinkReached, LockstepId, Movement, NavAgent, NavAgentState, NavAnchor,
        NavAvoid, NavField, NavFilter, NavGate, NavGateStatus, NavGoalOf, NavGoals, NavGrid,
        NavGridChanged, NavGridPlugin, NavGridSettings, NavGridStats, NavGridStatus,
        NavGridSystems, NavGrids, NavGridsMut, NavHold, NavId, NavLink, NavMotion, NavPath,
        NavPatrol, NavPlane, NavPlatform, NavPlatformStatus, NavSnapshot, NavSpace, NavTarget,
        NavWarning, OrderGroup, PathBlocked, PathError, PathFailed, PathFound, PathQuery,
        PathRequest, PatrolPointReached, PlatformCalled, PlatformReached, PlatformStalled,
        Priority, Profile, ScanArea, ScanSettings, SearchMode, SpotFailed, SpotFound, SpotRequest,
        WhenUnreachable, nav_ready,
    };
    #[cfg(any(feature = "rapier", feature = "avian"))]
    pub use crate::{DynamicObstacle, NavArea, NavIgnore};
    #[cfg(feature = "debug")]
    pub use crate::{
        FloorColors, HeightSlice, NavGridDebug, NavGridDebugPlugin, PathReveal, RevealCue,
        RevealPhase,
    };
    #[cfg(feature = "asset")]
    pub use crate::{GridSaved, NavGridSettingsPlugin, SaveGrid};
    #[cfg(feature = "inspector")]
    pub use crate::{
        InspectorTab, LookAtAgent, NavGridInspector, NavGridInspectorPlugin, NavPointer,
    };
}
