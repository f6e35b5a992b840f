//! What a game asks, and what it gets back.

use bevy::prelude::*;
use navgrid::{Bounds, NavFilter, Path, PathError, PathQuery, Projection, SearchMode, setters};
use serde::{Deserialize, Serialize};

use crate::space::Space;

/// How soon a request is searched. Each level gets a share of the turns, so none starves.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::search::request"]
pub enum Priority {
    /// Goes first, and waits no more than two frames for a scan under way.
    Critical,
    /// Goes before the rest.
    High,
    /// The default.
    #[default]
    Normal,
    /// Goes last, but has one turn in eight.
    Low,
}

/// Asks for a path, which is searched off the main thread.
///
/// It waits until the grid is ready and holds the edits made before it, and then ends in one
/// [`PathFound`] or one [`PathFailed`]. It stays on its entity. Changing it asks anew, as
/// does enabling a disabled entity, and removing it cancels.
///
/// On an entity in a [`NavSpace`](crate::NavSpace) it asks that grid, in that grid's coordinates.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn ask(mut commands: Commands) {
///     commands.spawn(PathRequest::new(Vec3::ZERO, Vec3::X * 8.0)).observe(
///         |found: On<PathFound>, paths: Query<&NavPath>| {
///             if let Ok(path) = paths.get(found.entity) {
///                 info!("{:?}", path.points());
///             }
///         },
///     );
/// }
/// # bevy::ecs::system::assert_is_system(ask);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::search::request"]
pub struct PathRequest {
    /// The ends and the options.
    pub query: PathQuery,
    /// How soon it is searched.
    pub priority: Priority,
    /// Whether it is asked again whenever the grid changes.
    pub refresh: bool,
}

impl From<PathQuery> for PathRequest {
    fn from(query: PathQuery) -> Self {
        Self { query, priority: Priority::Normal, refresh: false }
    }
}

impl PathRequest {
    /// A path from `start` to `goal`. For more options, convert a [`PathQuery`].
    pub fn new(start: Vec3, goal: Vec3) -> Self {
        PathQuery::new(start, goal).into()
    }

    setters! { with_priority(priority: Priority), with_refresh(refresh: bool) }

    /// Any reachable floor within `range` metres of the goal will do.
    #[must_use]
    pub fn within(self, range: f32) -> Self {
        Self { query: self.query.with_range(range), ..self }
    }

    /// Searches for the named body.
    #[must_use]
    pub fn with_profile(self, name: impl Into<String>) -> Self {
        Self { query: self.query.with_profile(name), ..self }
    }

    /// Searches with these keys and costs.
    #[must_use]
    pub fn with_filter(self, filter: NavFilter) -> Self {
        Self { query: self.query.with_filter(filter), ..self }
    }

    /// Searches in this mode.
    #[must_use]
    pub fn with_mode(self, mode: SearchMode) -> Self {
        Self { query: self.query.with_mode(mode), ..self }
    }

    /// Where there is no path, leads as near to the goal as possible.
    #[must_use]
    pub fn with_partial(self, partial: bool) -> Self {
        Self { query: self.query.with_partial(partial), ..self }
    }
}

/// The latest answer to the entity's [`PathRequest`]. It derefs to a [`Path`].
#[derive(Component, Reflect, Clone, Debug, Deref, Serialize, Deserialize)]
#[reflect(opaque, Component, Serialize, Deserialize)]
#[type_path = "bevy_navgrid::search::request"]
pub struct NavPath {
    #[deref]
    path: Path,
    pub(super) profile: Option<String>,
    #[serde(default)]
    pub(super) filter: NavFilter,
    pub(super) bounds: Bounds,
    /// The revision for which `blocked` holds.
    #[serde(skip)]
    pub(super) checked: u64,
    pub(super) blocked: bool,
    #[serde(skip)]
    pub(crate) space: Space,
}

impl NavPath {
    pub(super) fn new(
        path: Path,
        query: PathQuery,
        checked: u64,
        space: Space,
        projection: &Projection,
    ) -> Self {
        let bounds =
            bounds_of(projection.inward().map(|by| by.map(path.clone())).as_ref().unwrap_or(&path));
        let (profile, filter) = (query.profile, query.filter.unwrap_or_default());
        Self { bounds, path, profile, filter, checked, blocked: false, space }
    }

    /// Whether the world has cut it since it was found.
    pub fn is_blocked(&self) -> bool {
        self.blocked
    }
}

/// A changed box that misses this one cannot have cut the path. Both are in the grid's coordinates.
pub(super) fn bounds_of(path: &Path) -> Bounds {
    let Bounds { min, max } =
        Bounds::of_points(path.points().iter().copied()).unwrap_or(Bounds::EVERYWHERE);
    Bounds::new(min.with_y(f32::MIN), max.with_y(f32::MAX))
}

/// The entity's request was answered, and it now has the [`NavPath`].
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::search::request"]
pub struct PathFound {
    /// The entity that asked.
    pub entity: Entity,
}

/// The entity's request has no path. An older [`NavPath`] has been removed.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::search::request"]
pub struct PathFailed {
    /// The entity that asked.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}

/// The world has cut the entity's [`NavPath`].
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
#[type_path = "bevy_navgrid::search::request"]
pub struct PathBlocked {
    /// The entity that holds the path.
    pub entity: Entity,
}
