//! Ladders, jumps and teleporters, and the edges that they add to a graph.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::found_links::MOST_LANES;
use crate::{
    error::InputError,
    lattice::{bounds::Bounds, catalog::Placed},
    setters,
    settings::{grid::GridSettings, key::Key, profile::Profile},
};

/// Names a link to its owner. Paths hand it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::grid::links")]
pub struct LinkId(pub u64);

/// A way between two places other than walking. Its ends snap to floors as a query's do.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::grid::links")]
#[non_exhaustive]
pub struct Link {
    /// Where it is entered.
    pub start: Vec3,
    /// Where it is left.
    pub end: Vec3,
    /// Whether it also leads from `end` to `start`.
    pub two_way: bool,
    /// The cost of using it, in metres of plain ground, from 0. `None` is its length.
    pub cost: Option<f32>,
    /// The names of the profiles that may use it. Empty allows all.
    pub profiles: Vec<String>,
    /// Only the holders of this key may use it.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub key: Option<Key>,
    /// Metres across it, from 0 to 64. As many bodies as fit in that cross abreast, 32 at most.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub width: f32,
}

impl Link {
    /// A link from `start` to `end` only.
    pub fn one_way(start: Vec3, end: Vec3) -> Self {
        Self { start, end, two_way: false, cost: None, profiles: Vec::new(), key: None, width: 0.0 }
    }

    /// A link that leads both ways.
    pub fn two_way(start: Vec3, end: Vec3) -> Self {
        Self { two_way: true, ..Self::one_way(start, end) }
    }

    setters! { with_cost(cost: f32), with_width(width: f32) }

    /// Allows only the named profiles.
    #[must_use]
    pub fn with_profiles(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.profiles = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets [`key`](field@Self::key).
    #[must_use]
    pub fn with_key(self, name: &str) -> Self {
        Self { key: Some(Key::named(name)), ..self }
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self, settings: &GridSettings) -> Result<(), InputError> {
        InputError::check_point("start", self.start)?;
        InputError::check_point("end", self.end)?;
        InputError::check_range("cost", self.price(), 0.0, 1e9)?;
        InputError::check_range("width", self.width, 0.0, 64.0)?;
        self.profiles.iter().try_for_each(|name| settings.profile_index(name).map(drop))
    }

    /// Boxes round its two ends, as wide as those look for floors.
    pub(crate) fn surroundings(&self, settings: &GridSettings) -> [Bounds; 2] {
        [self.start, self.end].map(|end| {
            Bounds::new(end, end).grown(self.width / 2.0 + settings.search.snap_horizontal)
        })
    }

    /// The ends of its lanes. A link that leads straight up has no sides, and so one lane.
    pub(crate) fn lanes(&self, body: &Profile) -> impl Iterator<Item = [Vec3; 2]> {
        let aside = (self.end - self.start).cross(Vec3::Y).normalize_or_zero();
        let fitting =
            if aside == Vec3::ZERO { 1.0 } else { (self.width / body.lane_width()).floor() };
        let count = fitting.clamp(1.0, MOST_LANES as f32);
        (0..count as u32).map(move |nth| {
            let shift = aside * self.width * ((nth as f32 + 0.5) / count - 0.5);
            [self.start + shift, self.end + shift]
        })
    }

    pub(crate) fn price(&self) -> f32 {
        self.cost.unwrap_or_else(|| self.start.distance(self.end))
    }
}

/// Whether a link works for one profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::grid::links")]
pub enum LinkState {
    /// Both ends have a floor.
    Connected,
    /// There is no walkable floor near its start.
    NoFloorAtStart,
    /// There is no walkable floor near its end.
    NoFloorAtEnd,
    /// Both ends have a floor, but it needs a key that the view's filter lacks.
    Locked,
}

impl Placed for Link {
    fn boxes(&self) -> impl Iterator<Item = Bounds> {
        [self.start, self.end].into_iter().map(|end| Bounds::new(end, end).grown(self.width / 2.0))
    }
}
