use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::area::Cost;
use crate::{error::InputError, setters};

/// The steps that a search may take from a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Directions {
    /// Along the axes only. Turn smoothing off to keep the path on them.
    Four,
    /// Along the axes and diagonals, never cutting a corner.
    #[default]
    Eight,
}

/// A named body, with the way it moves and what the ground costs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// What queries and agents call it. Unique, and not empty.
    pub name: String,
    /// Metres kept from walls and drops, from 0 to 64 cells.
    pub radius: f32,
    /// Metres of headroom needed, from 0.01 to 1,000.
    pub height: f32,
    /// The highest step climbed at once, in metres. Less than `height`.
    pub step: f32,
    /// The steepest ground walked on, in degrees, from 0 to 85.
    pub slope: f32,
    /// The highest ledge that it drops from, in metres, from 0 to 32. With this, `jump` or `climb`,
    /// a scanned grid finds links for it.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub drop: f32,
    /// The widest gap that it jumps, in metres from edge to edge, from 0 to 64 cells.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub jump: f32,
    /// The highest ledge or wall that it climbs up, down or over, in metres, from 0 to 8.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub climb: f32,
    /// Four or eight directions.
    pub directions: Directions,
    /// The cost of a step along an axis, in cell lengths, from 0.01 to 100.
    pub straight_cost: f32,
    /// The cost of a diagonal step, in cell lengths, from 0.01 to 100.
    pub diagonal_cost: f32,
    /// Costs that replace those of [`GridSettings::areas`](crate::GridSettings::areas).
    #[serde(deserialize_with = "super::names::each_once")]
    pub areas: BTreeMap<String, Cost>,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            name: "person".into(),
            radius: 0.4,
            height: 1.8,
            step: 0.4,
            slope: 45.0,
            drop: 0.0,
            jump: 0.0,
            climb: 0.0,
            directions: Directions::Eight,
            straight_cost: 1.0,
            diagonal_cost: std::f32::consts::SQRT_2,
            areas: BTreeMap::new(),
        }
    }
}

impl Profile {
    /// A person-sized body of this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    setters! {
        with_radius(radius: f32),
        with_height(height: f32),
        with_step(step: f32),
        with_slope(slope: f32),
        with_drop(drop: f32),
        with_jump(jump: f32),
        with_climb(climb: f32),
        with_directions(directions: Directions),
        with_straight_cost(straight_cost: f32),
        with_diagonal_cost(diagonal_cost: f32),
    }

    /// Gives an area another cost for this profile.
    #[must_use]
    pub fn with_area(mut self, name: impl Into<String>, cost: impl Into<Cost>) -> Self {
        self.areas.insert(name.into(), cost.into());
        self
    }

    /// The rise of the steepest allowed ground for each metre across.
    pub(crate) fn gradient(&self) -> f32 {
        libm::tanf(self.slope.to_radians())
    }

    /// How far a path's height may stray from the heights that the scan tested.
    pub(crate) fn height_tolerance(&self) -> f32 {
        (self.radius * 0.025).max(1e-3)
    }

    /// The radius that every tested point keeps clear.
    pub(crate) fn tested_radius(&self) -> f32 {
        0.85 * self.radius + self.height_tolerance()
    }

    /// Metres each side of a narrow passage's middle line that are tested too.
    pub(crate) fn leeway(&self, cell_size: f32) -> f32 {
        ((self.radius - self.tested_radius()) / 2.0).clamp(0.0, cell_size / 4.0)
    }

    /// Whether links are found for it.
    pub(crate) fn leaps(&self) -> bool {
        self.jump > 0.0 || self.deepest_fall() > self.step
    }

    pub(crate) fn deepest_fall(&self) -> f32 {
        self.drop.max(self.climb).max(self.step)
    }

    /// The most metres of gap or of wall that it gets over. A thicker wall can be stood on.
    pub(crate) fn widest_leap(&self) -> f32 {
        self.jump.max(if self.climb > self.step { 3.0 * self.radius } else { self.radius })
    }

    /// The metres between two bodies that cross a link abreast.
    pub(crate) fn lane_width(&self) -> f32 {
        (2.2 * self.radius).max(0.5)
    }

    pub(super) fn body(&self) -> [f32; 4] {
        [self.radius, self.height, self.step, self.slope]
    }

    pub(super) fn validate(&self, cell_size: f32) -> Result<(), InputError> {
        if self.name.is_empty() {
            return Err(InputError::new("name", "must not be empty"));
        }
        InputError::check_range("radius", self.radius, 0.0, 64.0 * cell_size).map_err(|error| {
            InputError::new("radius", error.problem + ", which is 64 times `cell_size`")
        })?;
        InputError::check_range("height", self.height, 0.01, 1000.0)?;
        InputError::check_range("step", self.step, 0.0, 1000.0)?;
        if self.step >= self.height {
            let problem =
                format!("is {}, but must be less than the height, {}", self.step, self.height);
            return Err(InputError::new("step", problem));
        }
        InputError::check_range("slope", self.slope, 0.0, 85.0)?;
        InputError::check_range("drop", self.drop, 0.0, 32.0)?;
        InputError::check_range("jump", self.jump, 0.0, 64.0 * cell_size).map_err(|error| {
            InputError::new("jump", error.problem + ", which is 64 times `cell_size`")
        })?;
        InputError::check_range("climb", self.climb, 0.0, 8.0)?;
        InputError::check_range("straight_cost", self.straight_cost, 0.01, 100.0)?;
        InputError::check_range("diagonal_cost", self.diagonal_cost, 0.01, 100.0)?;
        (self.areas.iter()).try_for_each(|(name, cost)| cost.validate(&format!("areas.{name}")))
    }
}
