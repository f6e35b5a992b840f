use serde::{Deserialize, Serialize};

use crate::{error::InputError, setters};

/// How a path is searched for. All modes agree on whether there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum SearchMode {
    /// `Exact` up to [`SearchSettings::fast_beyond`], and `Fast` further.
    #[default]
    Auto,
    /// The cheapest path on the grid.
    Exact,
    /// A nearly cheapest path, planned on a coarse graph. Exact at short range.
    Fast,
}

/// What a query does unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSettings {
    /// The kind of search.
    pub mode: SearchMode,
    /// Metres between start and goal, height included, beyond which `Auto` searches fast.
    pub fast_beyond: f32,
    /// Whether paths are pulled straight, off the grid's directions.
    pub smooth: bool,
    /// The most nodes that one search expands, at least 1. `None` is no limit.
    pub max_expanded: Option<u32>,
    /// Metres sideways that a point is moved to find its floor, up to 256 cells.
    pub snap_horizontal: f32,
    /// Metres up or down that a point is moved to find its floor.
    pub snap_vertical: f32,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            mode: SearchMode::Auto,
            fast_beyond: 16.0,
            smooth: true,
            max_expanded: None,
            snap_horizontal: 1.5,
            snap_vertical: 2.0,
        }
    }
}

impl SearchSettings {
    setters! {
        with_mode(mode: SearchMode),
        with_fast_beyond(fast_beyond: f32),
        with_smooth(smooth: bool),
        with_max_expanded(max_expanded: Option<u32>),
        with_snap_horizontal(snap_horizontal: f32),
        with_snap_vertical(snap_vertical: f32),
    }

    pub(super) fn validate(&self, cell_size: f32) -> Result<(), InputError> {
        InputError::check_range("fast_beyond", self.fast_beyond, 0.0, 1e6)?;
        InputError::check_range("max_expanded", self.max_expanded.unwrap_or(1), 1, u32::MAX)?;
        InputError::check_range("snap_horizontal", self.snap_horizontal, 0.0, 256.0 * cell_size)?;
        InputError::check_range("snap_vertical", self.snap_vertical, 0.0, 1e6)
    }
}
