//! x

mod agent;
mod clock;
#[cfg(feature = "rapier")]
mod colliders;
mod grid;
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
    self, Area, Avoidance, Bounds, Cell, CellInfo, Cost, Directions, Floor, FloorReport, Footprint,
    Geometry, GridSettings, GridView, InputError, LinkState, Path, PathError, PathQuery, Profile,
    Refusal, SearchMode, SearchSettings, WhenUnreachable,
};

#[cfg(feature = "rapier")]
pub use self::colliders::{DynamicObstacle, NavArea, NavContext, NavIgnore};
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
}
