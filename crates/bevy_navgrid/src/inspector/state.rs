//! What the inspector shows.

use std::path::PathBuf;

use bevy::prelude::*;
use navgrid::setters;

/// A page of the inspector.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::inspector"]
pub enum InspectorTab {
    /// Every setting.
    #[default]
    Settings,
    /// The layers of the view.
    View,
    /// What the floor under the pointer is, or why it was refused.
    Probe,
    /// A path between two clicks, or what separates them.
    Path,
    /// Live figures.
    Stats,
    /// The agents by their states, or all about one.
    Agents,
}

/// The state of the inspector. Change it at any time.
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Default)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::inspector"]
pub struct NavGridInspector {
    /// Whether its window shows.
    pub open: bool,
    /// The page that shows.
    pub tab: InspectorTab,
    /// The point that the Probe page is pinned to. With `None` it follows the pointer.
    pub probe: Option<Vec3>,
    /// The key that opens and closes it. F3 by default.
    pub toggle_key: Option<KeyCode>,
    /// The file that Save writes. `None` is that of the
    /// [`NavGridSettingsPlugin`](crate::NavGridSettingsPlugin), or else `navgrid.ron` among the assets.
    pub save_path: Option<PathBuf>,
}

impl Default for NavGridInspector {
    fn default() -> Self {
        Self {
            open: true,
            tab: default(),
            probe: None,
            toggle_key: Some(KeyCode::F3),
            save_path: None,
        }
    }
}

impl NavGridInspector {
    setters! {
        with_open(open: bool),
        with_tab(tab: InspectorTab),
        with_probe(probe: Vec3),
        with_toggle_key(toggle_key: Option<KeyCode>),
        with_save_path(save_path: PathBuf),
    }
}

/// The inspector's "Look at it" has been pressed. The camera is the game's, so it is the game's to move.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct LookAtAgent {
    /// The agent.
    pub entity: Entity,
}

impl LookAtAgent {
    /// For a game that sends its camera to an agent by other means too.
    pub fn new(entity: Entity) -> Self {
        Self { entity }
    }
}
