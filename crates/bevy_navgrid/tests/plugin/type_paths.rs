//! A saved Bevy scene names each type by its path, so a type that moves keeps the released one.

use crate::support::*;

macro_rules! assert_paths {
    ($($module:literal: $($kind:ty),+;)*) => {
        $($(assert_eq!(<$kind>::module_path(), Some($module), stringify!($kind));)+)*
    };
}

#[test]
fn reflected_types_keep_their_released_paths() {
    assert_paths! {
        "bevy_navgrid::agent::components": Goal, Movement, NavAgent, NavAvoid, NavTarget;
        "bevy_navgrid::agent::events": AgentStuck, Arrived, GoalUnreachable, LinkCrossed, LinkReached, TargetLost;
        "bevy_navgrid::agent::motion": NavAgentState, NavMotion;
        "bevy_navgrid::grid": NavGrid, NavGridChanged;
        "bevy_navgrid::markers": NavAnchor, NavHold;
        "bevy_navgrid::overlay::link": NavLink, NavLinkStatus;
        "bevy_navgrid::overlay::zone": CostZone;
        "bevy_navgrid::scan::geometry": NavGeometry;
        "bevy_navgrid::search::request": NavPath, PathBlocked, PathFailed, PathFound, PathRequest, Priority;
        "bevy_navgrid::settings": Execution, NavGridSettings, RequestSettings, ScanArea, ScanSettings;
        "bevy_navgrid::stats": NavGridStats;
        "bevy_navgrid::status": NavGridStatus;
        "bevy_navgrid::warning": NavWarning;
        "navgrid::bounds": navgrid::Bounds;
        "navgrid::error": navgrid::InputError, navgrid::PathError;
        "navgrid::grid::links": navgrid::Link, navgrid::LinkId, navgrid::LinkState;
        "navgrid::grid::zone": navgrid::Footprint, navgrid::Zone;
        "navgrid::scan::explain": navgrid::Refusal;
        "navgrid::search::path": navgrid::Path, navgrid::PathLink;
        "navgrid::search::query": navgrid::PathQuery;
        "navgrid::settings": navgrid::GridSettings;
        "navgrid::settings::area": navgrid::Area, navgrid::Cost;
        "navgrid::settings::profile": navgrid::Directions, navgrid::Profile;
        "navgrid::settings::search": navgrid::SearchMode, navgrid::SearchSettings;
        "navgrid::steering::crossing": navgrid::LinkCrossing;
        "navgrid::steering::gait": navgrid::Avoidance, navgrid::WhenUnreachable;
    }
    #[cfg(feature = "asset")]
    assert_paths! {
        "bevy_navgrid::asset::plugin": NavGridSettingsFile;
    }
    #[cfg(feature = "rapier")]
    assert_paths! {
        "bevy_navgrid::colliders::components": NavContext;
    }
    #[cfg(any(feature = "rapier", feature = "avian"))]
    assert_paths! {
        "bevy_navgrid::colliders::components": DynamicObstacle, NavArea, NavIgnore;
    }
    #[cfg(feature = "debug")]
    assert_paths! {
        "bevy_navgrid::debug::options": FloorColors, HeightSlice, NavGridDebug;
        "bevy_navgrid::debug::reveal": PathReveal, RevealCue, RevealPhase, RevealSettings;
    }
    #[cfg(feature = "inspector")]
    assert_paths! {
        "bevy_navgrid::inspector": InspectorTab, NavGridInspector;
    }
}
