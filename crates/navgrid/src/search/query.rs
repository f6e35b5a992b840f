use std::{fmt::Debug, sync::Arc};

#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::goal_list::{GoalList, MOST_GOALS};
use crate::{
    error::InputError,
    graph::zone::Zone,
    lattice::bounds::Bounds,
    setters,
    settings::{filter::NavFilter, search::SearchMode},
};

/// A goal with a size, such as a building.
pub trait GoalVolume: Debug + Send + Sync {
    /// A box that holds it.
    fn bounds(&self) -> Bounds;
    /// The distance to it from a point, or zero inside it.
    fn distance(&self, point: Vec3) -> f32;
}

impl GoalVolume for Bounds {
    fn bounds(&self) -> Bounds {
        *self
    }

    fn distance(&self, point: Vec3) -> f32 {
        self.nearest(point).distance(point)
    }
}

/// A question for a path. Options left at `None` follow the [settings](crate::SearchSettings).
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct PathQuery {
    /// Where the path starts. It snaps to the floor beneath it.
    pub start: Vec3,
    /// Where the path leads. It snaps likewise.
    pub goal: Vec3,
    /// Any reachable floor within this many metres of the goal will do.
    pub range: f32,
    /// If set, `range` is measured to this instead of to `goal`.
    #[cfg_attr(feature = "bevy_reflect", reflect(ignore))]
    pub volume: Option<Arc<dyn GoalVolume>>,
    /// The name of the body that walks. `None` is the view's profile, or the grid's first.
    pub profile: Option<String>,
    /// The kind of search.
    pub mode: Option<SearchMode>,
    /// Whether the path is pulled straight.
    pub smooth: Option<bool>,
    /// The most nodes that one search expands. A query [to any](Self::to_any) of several goals may
    /// search twice; if the second search is cut short, the path leads to the goal of the first.
    pub max_expanded: Option<u32>,
    /// Where there is no path, or the limit is met, lead as near to the goal as possible.
    pub partial: bool,
    /// A floor is in range only if a body on it can see the goal.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub in_sight: bool,
    /// The keys and the costs of whoever walks. `None` is the view's filter.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub filter: Option<NavFilter>,
    /// Impassable for this query alone: the bodies that a walker has to go round.
    #[cfg_attr(feature = "bevy_reflect", reflect(ignore))]
    pub(crate) keep_out: Option<Arc<[Zone]>>,
    /// If set, any of these will do in place of `goal`.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub(crate) goals: Option<Goals>,
    /// Whether `goal` is a threat to get `range` away from.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub(crate) flees: bool,
}

/// A scene keeps the points, and no volumes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Vec3>", into = "Vec<Vec3>")]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "bevy_reflect", reflect(opaque, Clone, Serialize, Deserialize))]
pub(crate) struct Goals(pub Arc<GoalList>);

impl From<Vec<Vec3>> for Goals {
    fn from(points: Vec<Vec3>) -> Self {
        Self(Arc::new(GoalList::new(points, Vec::new())))
    }
}

impl From<Goals> for Vec<Vec3> {
    fn from(goals: Goals) -> Self {
        goals.0.points.clone()
    }
}

/// Volumes are equal if they are the same allocation.
impl PartialEq for PathQuery {
    fn eq(&self, other: &Self) -> bool {
        let volume = |of: &Self| of.volume.as_ref().map(|volume| Arc::as_ptr(volume).cast::<()>());
        let options = |of: &Self| (of.mode, of.smooth, of.max_expanded, of.partial, of.in_sight);
        (self.start, self.goal, self.range) == (other.start, other.goal, other.range)
            && (volume(self), &self.profile) == (volume(other), &other.profile)
            && options(self) == options(other)
            && self.keep_out == other.keep_out
            && self.filter == other.filter
            && (&self.goals, self.flees) == (&other.goals, other.flees)
    }
}

impl PathQuery {
    /// A path from `start` to `goal`.
    pub fn new(start: Vec3, goal: Vec3) -> Self {
        Self { start, goal, ..Self::default() }
    }

    /// A path from `start` to within `range` of a volume.
    pub fn to_volume(start: Vec3, volume: Arc<dyn GoalVolume>, range: f32) -> Self {
        Self {
            goal: volume.bounds().center(),
            volume: Some(volume),
            start,
            range,
            ..Self::default()
        }
    }

    /// A path to whichever of some goals is the cheapest walk, of at most 65,536.
    /// [`Path::goal_index`](crate::Path::goal_index) says which. A range holds for each of them.
    ///
    /// To ask again from elsewhere, clone the query and set its `start`: the goals are shared.
    pub fn to_any(start: Vec3, goals: impl IntoIterator<Item = Vec3>) -> Self {
        let points = goals.into_iter().take(MOST_GOALS + 1);
        Self::to_listed(start, GoalList::new(points.collect(), Vec::new()))
    }

    /// Like [`to_any`](Self::to_any), where each goal is a volume if it has one, and else its point.
    pub fn to_any_sized(
        start: Vec3,
        goals: impl IntoIterator<Item = (Vec3, Option<Arc<dyn GoalVolume>>)>,
    ) -> Self {
        let (points, volumes) = goals.into_iter().take(MOST_GOALS + 1).unzip();
        Self::to_listed(start, GoalList::new(points, volumes))
    }

    fn to_listed(start: Vec3, list: GoalList) -> Self {
        let goal = list.nearest_to(start.xz()).map_or(start, |index| list.points[index]);
        Self { goals: Some(Goals(Arc::new(list))), ..Self::new(start, goal) }
    }

    /// A path to a floor that a threat must walk `distance` metres of plain ground to get to. It
    /// keeps to floors that the walker gets to first, and avoids dead ends if there is a way on.
    ///
    /// From a safe place it is one point long. A cornered walker has no path, or a partial one to the
    /// floor furthest from the threat. The threat is `goal`, and the distance is `range`.
    pub fn away_from(start: Vec3, threat: Vec3, distance: f32) -> Self {
        Self { flees: true, range: distance, ..Self::new(start, threat) }
    }

    /// Whether it leads [away from](Self::away_from) its goal.
    pub fn is_flight(&self) -> bool {
        self.flees
    }

    /// Whether its goal, or any of them, is a volume. A game's own volume may change.
    pub fn has_volumes(&self) -> bool {
        self.volume.is_some() || self.goals.as_ref().is_some_and(|goals| goals.0.has_volumes())
    }

    setters! {
        with_range(range: f32),
        with_mode(mode: SearchMode),
        with_smooth(smooth: bool),
        with_max_expanded(max_expanded: u32),
        with_partial(partial: bool),
        with_in_sight(in_sight: bool),
        with_filter(filter: NavFilter),
    }

    /// Sets [`profile`](field@Self::profile).
    #[must_use]
    pub fn with_profile(mut self, name: impl Into<String>) -> Self {
        self.profile = Some(name.into());
        self
    }

    #[inline]
    pub(crate) fn validate_for_walker(&self) -> Result<(), InputError> {
        self.validate()?;
        match self.flees || self.goals.is_some() {
            true => Err(InputError::new(
                "goal",
                "is not one place; search for it first, and give the walker the end of that path",
            )),
            false => Ok(()),
        }
    }

    /// Finds the first number that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        InputError::check_point("start", self.start)?;
        if let Some(fault) = self.goals.as_ref().and_then(|goals| goals.0.fault.as_ref()) {
            return Err(fault.clone());
        }
        InputError::check_point(if self.flees { "threat" } else { "goal" }, self.goal)?;
        if self.volume.as_ref().is_some_and(|volume| !volume.bounds().is_valid()) {
            return Err(InputError::new("volume", "must have finite bounds"));
        }
        InputError::check_range(if self.flees { "distance" } else { "range" }, self.range, 0.0, 1e9)
    }
}
