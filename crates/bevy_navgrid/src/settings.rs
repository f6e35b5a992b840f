//! Everything that a game can tune.

use bevy::prelude::*;
use navgrid::{Bounds, GridSettings, InputError, Projection, setters};
use serde::{Deserialize, Serialize};

/// All of the plugin's settings. Change them at any time: the grid is rebuilt in the background
/// while the old one keeps answering. Settings that are not [valid](Self::validate) give one
/// warning, and the last good ones stay in force.
///
/// ```
/// # use bevy_navgrid::prelude::*;
/// let ogre = Profile::new("ogre").with_radius(1.0).with_height(3.0);
/// let grid = GridSettings::default().with_profiles([Profile::default(), ogre]);
/// let plugin = NavGridPlugin::new(NavGridSettings::default().with_grid(grid));
/// ```
#[derive(Resource, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Resource, Default)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NavGridSettings {
    #[reflect(ignore)]
    version: u32,
    /// Cells, bodies, costs and the defaults of queries.
    pub grid: GridSettings,
    /// What is scanned.
    pub scan: ScanSettings,
    /// The limits of the request queue.
    pub requests: RequestSettings,
    /// Where scans and searches run.
    pub execution: Execution,
}

impl Default for NavGridSettings {
    fn default() -> Self {
        Self {
            version: Self::FORMAT,
            grid: default(),
            scan: default(),
            requests: default(),
            execution: default(),
        }
    }
}

impl NavGridSettings {
    pub(crate) const FORMAT: u32 = 1;

    setters! {
        with_grid(grid: GridSettings),
        with_scan(scan: ScanSettings),
        with_requests(requests: RequestSettings),
        with_execution(execution: Execution),
    }

    /// These settings, which are in a game's units, as the grid takes them.
    pub(crate) fn in_metres(&self, projection: &Projection) -> Result<Self, InputError> {
        self.validate()?;
        let settings = self.clone().with_grid(projection.to_grid(self.grid.clone()));
        settings.validate().map_err(|error| {
            InputError::new(error.field, format!("in metres {}", error.problem))
        })?;
        Ok(settings)
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        self.grid.validate().map_err(|error| error.inside("grid"))?;
        self.scan.validate(&self.grid).map_err(|error| error.inside("scan"))?;
        self.requests.validate().map_err(|error| error.inside("requests"))?;
        self.execution.validate().map_err(|error| error.inside("execution"))
    }
}

/// The part of the world that is scanned.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ScanArea {
    /// Everything under the static colliders. Vast ground, such as a half-space, counts only within
    /// the padding of other colliders, agents and requests.
    #[default]
    Auto,
    /// This box.
    Fixed(Bounds),
    /// The box around all [`NavAnchor`](crate::NavAnchor)s, plus the padding, at any height.
    /// Where that would exceed `max_columns`, it works as [`EachAnchor`](Self::EachAnchor).
    Anchors,
    /// The padding around each anchor alone, for players who may be far apart.
    EachAnchor,
}

impl ScanArea {
    pub(crate) fn follows_anchors(self) -> bool {
        matches!(self, Self::Anchors | Self::EachAnchor)
    }
}

/// What is scanned. A tile map ignores these.
#[derive(Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ScanSettings {
    /// The part of the world.
    pub area: ScanArea,
    /// Metres scanned around anchors, and around whatever stands on vast ground. Up to 10,000.
    pub padding: f32,
    /// Metres by which the anchors' area may grow for a request that finds no route. Up to 10,000.
    pub max_growth: f32,
    /// A collider that is longer than this many metres is vast ground.
    pub vast_size: f32,
    /// A collider counts if it is a member of one of these collision groups.
    pub groups: u32,
}

impl Default for ScanSettings {
    fn default() -> Self {
        Self {
            area: ScanArea::Auto,
            padding: 16.0,
            max_growth: 0.0,
            vast_size: 1500.0,
            groups: u32::MAX,
        }
    }
}

impl ScanSettings {
    setters! {
        with_area(area: ScanArea),
        with_padding(padding: f32),
        with_max_growth(max_growth: f32),
        with_vast_size(vast_size: f32),
        with_groups(groups: u32),
    }

    fn validate(&self, grid: &GridSettings) -> Result<(), InputError> {
        InputError::check_range("padding", self.padding, 0.0, 1e4)?;
        InputError::check_range("max_growth", self.max_growth, 0.0, 1e4)?;
        InputError::check_range("vast_size", self.vast_size, 1.0, 1e9)?;
        let ScanArea::Fixed(bounds) = self.area else { return Ok(()) };
        if !bounds.is_valid() || bounds.size().min_element() <= 0.0 {
            let problem = format!(
                "is {} to {}, but `min` must be less than `max` on every axis",
                bounds.min, bounds.max
            );
            return Err(InputError::new("area", problem));
        }
        let columns = (bounds.size().xz().as_dvec2() / f64::from(grid.cell_size)).element_product();
        if columns > grid.max_columns as f64 {
            let problem = format!(
                "covers {columns:.0} columns; shrink it, or raise `grid.cell_size` or \
                 `grid.max_columns`"
            );
            return Err(InputError::new("area", problem));
        }
        Ok(())
    }
}

/// The limits of the queue that serves requests and agents.
#[derive(Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RequestSettings {
    /// Seconds that a request may wait, from 0.001. Waiting for the first scan counts.
    pub timeout: f32,
    /// How often a request is searched again because the level changed under its answer.
    pub max_retries: u32,
    /// The most requests that wait at once, at least 1. More are refused.
    pub max_waiting: u32,
    /// How many answers are kept for repeated queries, up to a million. Zero keeps none.
    pub cache_size: u32,
}

impl Default for RequestSettings {
    fn default() -> Self {
        Self { timeout: 60.0, max_retries: 8, max_waiting: 100_000, cache_size: 256 }
    }
}

impl RequestSettings {
    setters! {
        with_timeout(timeout: f32),
        with_max_retries(max_retries: u32),
        with_max_waiting(max_waiting: u32),
        with_cache_size(cache_size: u32),
    }

    fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("timeout", self.timeout, 1e-3, 1e9)?;
        InputError::check_range("max_waiting", self.max_waiting, 1, u32::MAX)?;
        InputError::check_range("cache_size", self.cache_size, 0, 1_000_000)
    }
}

/// Where scans and searches run.
#[derive(Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Execution {
    /// Run them inside the frame, on the budgets below, so that every run gives the same results
    /// on the same frames. Lockstep turns it on, and refuses to have it turned off. A build without Bevy's `multi_threaded` always does.
    pub inline: bool,
    /// Inline: the tiles of 32 by 32 columns that are scanned or repaired a frame, at least 1.
    pub tiles_per_frame: u32,
    /// Inline: no search starts once a frame has expanded this many nodes. At least 1.
    pub nodes_per_frame: u32,
}

impl Default for Execution {
    fn default() -> Self {
        Self { inline: false, tiles_per_frame: 8, nodes_per_frame: 8000 }
    }
}

impl Execution {
    /// Inline, with the default budgets.
    pub fn inline() -> Self {
        Self { inline: true, ..default() }
    }

    setters! { with_tiles_per_frame(tiles_per_frame: u32), with_nodes_per_frame(nodes_per_frame: u32) }

    pub(crate) fn is_inline(&self) -> bool {
        self.inline || !bevy::tasks::cfg::multi_threaded!()
    }

    fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("tiles_per_frame", self.tiles_per_frame, 1, u32::MAX)?;
        InputError::check_range("nodes_per_frame", self.nodes_per_frame, 1, u32::MAX)
    }
}

/// The last valid settings, in metres.
#[derive(Resource, Clone, Deref, PartialEq)]
pub struct ActiveSettings(pub NavGridSettings);
