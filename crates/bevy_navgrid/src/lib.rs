//! x

mod agent;
#[cfg(feature = "asset")]
mod asset;
mod clock;
#[cfg(feature = "rapier")]
mod colliders;
#[cfg(feature = "debug")]
mod debug;
mod grid;
#[cfg(feature = "inspector")]
mod inspector;
mod job;
mod markers;
mod overlay;
mod plugin;
mod scan;
mod search;
mod settings;
mod stats;
mod status;
mod warning;

pub use navgrid::{
    self, Area, Avoidance, Barrier, Bounds, Cell, CellInfo, Cost, Directions, Floor, FloorReport,
    Footprint, Geometry, GridSettings, GridView, InputError, LinkState, Path, PathError, PathQuery,
    Profile, Refusal, SearchMode, SearchSettings, Separation, WhenUnreachable,
};

#[cfg(feature = "asset")]
pub use self::asset::{NavGridSettingsFile, NavGridSettingsPlugin, RonError, RonFile, RonReader};
#[cfg(feature = "rapier")]
pub use self::colliders::{DynamicObstacle, NavArea, NavContext, NavIgnore};
#[cfg(feature = "debug")]
pub use self::debug::{
    FloorColors, HeightSlice, NavGridDebug, NavGridDebugPlugin, PathReveal, RevealCue, RevealPhase,
    RevealSettings,
};
#[cfg(feature = "inspector")]
pub use self::inspector::{InspectorTab, NavGridInspector, NavGridInspectorPlugin, NavPointer};
pub use self::{
    agent::{
        AgentStuck, Arrived, Goal, GoalUnreachable, LinkCrossed, LinkReached, Movement, NavAgent,
        NavAgentState, NavAvoid, NavMotion, NavTarget, TargetLost,
    },
    grid::{NavGrid, NavGridChanged, NavId, TileEdit},
    markers::{NavAnchor, NavHold},
    overlay::{ClearCostZones, CostZone, NavLink, NavLinkStatus},
    plugin::{NavGridPlugin, NavGridSystems},
    scan::NavGeometry,
    search::{NavPath, PathBlocked, PathFailed, PathFound, PathRequest, Priority},
    settings::{Execution, NavGridSettings, RequestSettings, ScanArea, ScanSettings},
    stats::NavGridStats,
    status::{NavGridStatus, nav_ready},
    warning::NavWarning,
};

/// What most games need.
pub mod prelude {
    #[cfg(feature = "asset")]
    pub use crate::NavGridSettingsPlugin;
    pub use crate::{
        AgentStuck, Area, Arrived, Avoidance, Bounds, ClearCostZones, Cost, CostZone, Execution,
        Floor, GoalUnreachable, GridSettings, LinkCrossed, LinkReached, Movement, NavAgent,
        NavAgentState, NavAnchor, NavAvoid, NavGrid, NavGridChanged, NavGridPlugin,
        NavGridSettings, NavGridStats, NavGridStatus, NavGridSystems, NavHold, NavId, NavLink,
        NavMotion, NavPath, NavTarget, PathBlocked, PathError, PathFailed, PathFound, PathQuery,
        PathRequest, Priority, Profile, ScanArea, ScanSettings, SearchMode, WhenUnreachable,
        nav_ready,
    };
    #[cfg(feature = "rapier")]
    pub use crate::{DynamicObstacle, NavArea, NavIgnore};
    #[cfg(feature = "debug")]
    pub use crate::{
        FloorColors, HeightSlice, NavGridDebug, NavGridDebugPlugin, PathReveal, RevealCue,
        RevealPhase,
    };
    #[cfg(feature = "inspector")]
    pub use crate::{InspectorTab, NavGridInspector, NavGridInspectorPlugin, NavPointer};
}
