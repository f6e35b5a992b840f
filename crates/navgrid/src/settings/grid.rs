//! The settings of a whole grid.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    area::{Area, Cost},
    filter::NavFilter,
    profile::Profile,
    search::SearchSettings,
};
use crate::{error::InputError, setters};

pub(crate) const MAX_PROFILES: usize = 16;

/// Everything that shapes a [`Grid`](crate::Grid).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::settings")]
pub struct GridSettings {
    /// The side of a cell in metres, from 0.01 to 1,000. Halving it takes four times the memory.
    pub cell_size: f32,
    /// The bodies that walk the grid, from 1 to 16. The first is the default.
    pub profiles: Vec<Profile>,
    /// The cost of each named area.
    #[serde(deserialize_with = "super::names::each_once")]
    pub areas: BTreeMap<String, Cost>,
    /// The share of its speed that an agent keeps in a named area, from 0.01 to 100. Paths do not
    /// heed it: give the area a cost too.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    #[serde(deserialize_with = "super::names::each_once")]
    pub area_speeds: BTreeMap<String, f32>,
    /// Whether the backs of triangles are floors too, for meshes with mixed winding.
    pub two_sided: bool,
    /// The defaults of queries.
    pub search: SearchSettings,
    /// The most columns that the grid may cover. A square kilometre at cell 0.25 has 16 million.
    pub max_columns: u64,
    /// The most floors kept in one column, from 1 to 4,096. The lowest are kept.
    pub max_floors: u32,
}

impl Default for GridSettings {
    fn default() -> Self {
        let areas = [
            ("road", Cost::Times(0.8)),
            ("grass", Cost::Times(1.0)),
            ("dirt", Cost::Times(1.2)),
            ("sand", Cost::Times(1.5)),
            ("swamp", Cost::Times(3.0)),
            ("water", Cost::Impassable),
        ];
        Self {
            cell_size: 0.25,
            profiles: vec![Profile::default()],
            areas: areas.map(|(name, cost)| (name.to_owned(), cost)).into(),
            area_speeds: BTreeMap::new(),
            two_sided: false,
            search: SearchSettings::default(),
            max_columns: 64_000_000,
            max_floors: 128,
        }
    }
}

impl GridSettings {
    setters! {
        with_cell_size(cell_size: f32),
        with_profiles(profiles: impl Into<Vec<Profile>>),
        with_two_sided(two_sided: bool),
        with_search(search: SearchSettings),
        with_max_columns(max_columns: u64),
        with_max_floors(max_floors: u32),
    }

    /// Adds an area, or changes its cost.
    #[must_use]
    pub fn with_area(mut self, name: impl Into<String>, cost: impl Into<Cost>) -> Self {
        self.areas.insert(name.into(), cost.into());
        self
    }

    /// Sets the share of its speed that an agent keeps in an area.
    #[must_use]
    pub fn with_area_speed(mut self, name: impl Into<String>, share: f32) -> Self {
        self.area_speeds.insert(name.into(), share);
        self
    }

    /// The name of `area`, if these settings list it.
    pub fn area_name(&self, area: Area) -> Option<&str> {
        self.areas.keys().map(String::as_str).find(|name| Area::named(name) == area)
    }

    /// Whether a grid made with these settings must be scanned again to take `other`.
    pub fn needs_rescan_for(&self, other: &Self) -> bool {
        let shape = |of: &Self| (of.cell_size, of.two_sided, of.max_columns, of.max_floors);
        let bodies = self.profiles.iter().map(Profile::body);
        shape(self) != shape(other) || !bodies.eq(other.profiles.iter().map(Profile::body))
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("cell_size", self.cell_size, 0.01, 1000.0)?;
        InputError::check_range("max_columns", self.max_columns, 1024, 1 << 40)?;
        InputError::check_range("max_floors", self.max_floors, 1, 4096)?;
        for (name, cost) in &self.areas {
            let field = format!("areas.{name}");
            cost.validate(&field)?;
            if let Some(twin) = self.area_name(Area::named(name)).filter(|twin| twin != name) {
                return Err(InputError::new(field, format!("hashes like `{twin}`; rename one")));
            }
        }
        for (name, share) in &self.area_speeds {
            let field = format!("area_speeds.{name}");
            InputError::check_range(&field, *share, 0.01, 100.0)?;
            if !self.areas.contains_key(name) {
                return Err(InputError::new(field, "is not listed in the grid's `areas`"));
            }
        }
        if !(1..=MAX_PROFILES).contains(&self.profiles.len()) {
            let problem = format!(
                "has {} entries, but must have from 1 to {MAX_PROFILES}",
                self.profiles.len()
            );
            return Err(InputError::new("profiles", problem));
        }
        for (index, profile) in self.profiles.iter().enumerate() {
            (self.validate_profile(index, profile))
                .map_err(|error| error.inside(format!("profiles[{index}]")))?;
        }
        self.search.validate(self.cell_size).map_err(|error| error.inside("search"))
    }

    fn validate_profile(&self, index: usize, profile: &Profile) -> Result<(), InputError> {
        profile.validate(self.cell_size)?;
        if self.profile_index(&profile.name)? != index {
            return Err(InputError::new("name", format!("is `{}`, which is taken", profile.name)));
        }
        match profile.areas.keys().find(|name| !self.areas.contains_key(*name)) {
            Some(name) => {
                Err(InputError::new(format!("areas.{name}"), "is not listed in the grid's `areas`"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn profile_index(&self, name: &str) -> Result<usize, InputError> {
        (self.profiles.iter().position(|profile| profile.name == name)).ok_or_else(|| {
            let known: Vec<&str> = self.profiles.iter().map(|known| known.name.as_str()).collect();
            InputError::new(
                "profile",
                format!("is `{name}`, but the settings have only: {}", known.join(", ")),
            )
        })
    }

    /// The multiplier of each named area for one profile and filter.
    pub(crate) fn multipliers(&self, profile: &Profile, filter: &NavFilter) -> Vec<(Area, f32)> {
        let multiplier = |(name, cost): (&String, &Cost)| {
            let own = filter.area_costs().find(|own| own.0 == name).map(|own| own.1);
            (
                Area::named(name),
                own.unwrap_or(*profile.areas.get(name).unwrap_or(cost)).multiplier(),
            )
        };
        self.areas.iter().map(multiplier).collect()
    }

    pub(crate) fn speed_in(&self, area: Area) -> f32 {
        let listed = self.area_speeds.iter().find(|(name, _)| Area::named(name) == area);
        listed.map_or(1.0, |(_, share)| *share)
    }

    /// The columns each way that are cast to decide a cell.
    pub(crate) fn rim(&self) -> i32 {
        // The radius, then one cell each for an edge, a ledge and a bridged crack.
        (self.widest_radius_in_cells() as i32).max(1) + 3
    }

    /// The metres along each axis within which geometry bears on a cell's centre.
    pub(crate) fn influence(&self) -> f32 {
        // The radius, an edge, and the three cells that a narrow passage is sounded for.
        (self.rim() as f32 + 0.5).max(self.widest_radius_in_cells() + 4.0) * self.cell_size
    }

    /// The same up and down: a body's height, and what the ground can climb along both axes of the
    /// rim, with the steps that are looked for at its end.
    pub(crate) fn vertical_influence(&self) -> f32 {
        let of = |body: &Profile| {
            let rise = body.step + self.cell_size * body.gradient() + 0.01;
            body.height + (2 * self.rim() + 6) as f32 * rise
        };
        self.profiles.iter().map(of).fold(0.0, f32::max)
    }

    fn widest_radius_in_cells(&self) -> f32 {
        self.profiles.iter().map(|profile| profile.radius).fold(0.0, f32::max) / self.cell_size
    }
}
