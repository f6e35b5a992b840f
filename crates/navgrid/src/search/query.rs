use std::{fmt::Debug, sync::Arc};

use glam::Vec3;

use crate::{
    error::InputError, graph::zone::Zone, lattice::bounds::Bounds, setters,
    settings::search::SearchMode,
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
    /// The most nodes to expand.
    pub max_expanded: Option<u32>,
    /// Where there is no path, or the limit is met, lead as near to the goal as possible.
    pub partial: bool,
    /// A floor is in range only if a body on it can see the goal.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub in_sight: bool,
    /// Impassable for this query alone: the bodies that a walker has to go round.
    #[cfg_attr(feature = "bevy_reflect", reflect(ignore))]
    pub(crate) keep_out: Option<Arc<[Zone]>>,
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

    setters! {
        with_range(range: f32),
        with_mode(mode: SearchMode),
        with_smooth(smooth: bool),
        with_max_expanded(max_expanded: u32),
        with_partial(partial: bool),
        with_in_sight(in_sight: bool),
    }

    /// Sets [`profile`](field@Self::profile).
    #[must_use]
    pub fn with_profile(mut self, name: impl Into<String>) -> Self {
        self.profile = Some(name.into());
        self
    }

    /// Finds the first number that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        InputError::check_point("start", self.start)?;
        InputError::check_point("goal", self.goal)?;
        if self.volume.as_ref().is_some_and(|volume| !volume.bounds().is_valid()) {
            return Err(InputError::new("volume", "must have finite bounds"));
        }
        InputError::check_range("range", self.range, 0.0, 1e9)
    }
}
