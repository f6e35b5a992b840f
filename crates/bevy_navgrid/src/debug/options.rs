//! The switches of the view.

use bevy::prelude::*;
use navgrid::{GridView, NavFilter, PathQuery, setters};

use super::reveal_settings::RevealSettings;
use crate::grid::nav_grid::NavGrid;

/// What the colour of a cell says.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloorColors {
    /// Whether the body may stand there, or the rule that refused it.
    #[default]
    Walkability,
    /// Its multiplier, with zones.
    Cost,
    /// Cells that are joined by walking have one colour.
    Region,
    /// Its height.
    Height,
}

/// The heights between which floors are drawn.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightSlice {
    /// The least height, in metres.
    pub bottom: f32,
    /// The greatest height, in metres.
    pub top: f32,
}

impl HeightSlice {
    /// From `bottom` up to `top`.
    pub fn new(bottom: f32, top: f32) -> Self {
        Self { bottom, top }
    }

    pub(crate) fn holds(slice: Option<Self>, point: Vec3) -> bool {
        slice.is_none_or(|slice| (slice.bottom..=slice.top).contains(&point.y))
    }
}

/// What [`NavGridDebugPlugin`](crate::NavGridDebugPlugin) draws. Change it at any time.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn toggle(mut debug: ResMut<NavGridDebug>) {
///     debug.enabled = !debug.enabled;
/// }
/// # bevy::ecs::system::assert_is_system(toggle);
/// ```
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct NavGridDebug {
    /// Whether any layer is drawn. Off, the view holds no geometry and does no work. A
    /// [`PathReveal`](crate::PathReveal) is shown either way.
    pub enabled: bool,
    /// The name of the body whose grid is shown. `None`, or an unknown name, is the first.
    pub profile: Option<String>,
    /// Draws only these heights, and draws them through the level, to see inside buildings.
    pub slice: Option<HeightSlice>,
    /// Floors, as filled cells.
    pub floors: bool,
    /// What their colours say.
    pub colors: FloorColors,
    /// A key to those colours.
    pub legend: bool,
    /// The graph on which the fast mode plans.
    pub coarse_graph: bool,
    /// Links. One that does not work is drawn in vermilion. Those that were found are arcs, the first
    /// 4,096 of them, and orange if they lead only down. The lanes between two spaces are green while
    /// those meet.
    pub links: bool,
    /// The outlines of cost zones.
    pub zones: bool,
    /// The boxes of dynamic obstacles.
    pub obstacles: bool,
    /// A brief flash on each box that was scanned again.
    pub rescans: bool,
    /// The paths that entities hold, and the routes and patrols of agents. With an `agent` chosen, or
    /// more than 32, the only others drawn are those of the stuck and of those with no way.
    pub paths: bool,
    /// Each agent's velocity, a ring in the colour of its state, who holds it back, what it plans
    /// round, where it gives way to and where it takes its turn.
    pub agents: bool,
    /// The nodes that the `selected` query expanded.
    pub expanded: bool,
    /// A query that is kept answered and drawn. If it has no path, the floors may show its `sides`.
    /// Its profile and its filter are the view's unless it has its own.
    pub selected: Option<PathQuery>,
    /// The timing of reveals.
    pub reveal: RevealSettings,
    /// The keys and costs of the body whose grid is shown. One that cannot be used is left out.
    #[reflect(default)]
    pub filter: NavFilter,
    /// Each gate's doorway and leaves: green if it is open, sky blue if the filter may open it, and
    /// else vermilion.
    #[reflect(default = "shown")]
    pub gates: bool,
    /// An entity whose [`NavField`](crate::NavField) is drawn in place of the floors.
    #[reflect(default)]
    pub field: Option<Entity>,
    /// The [`NavSpace`](crate::NavSpace) that `selected`, the probe and the status are of. `None` is the
    /// world. All spaces are drawn, but for those of another physics context.
    #[reflect(default)]
    pub space: Option<Entity>,
    /// The agent whose route, track, velocities and neighbours are drawn.
    #[reflect(default)]
    pub agent: Option<Entity>,
    /// Squares in which the crowd has lately been held up, from yellow to vermilion.
    #[reflect(default = "shown")]
    pub jams: bool,
    /// Whether the two sides of a `selected` query with no path take the place of the `colors`.
    #[reflect(default = "shown")]
    pub sides: bool,
}

fn shown() -> bool {
    true
}

impl Default for NavGridDebug {
    fn default() -> Self {
        Self {
            enabled: true,
            profile: None,
            slice: None,
            floors: true,
            colors: default(),
            legend: true,
            coarse_graph: false,
            links: true,
            zones: true,
            obstacles: true,
            rescans: true,
            paths: true,
            agents: true,
            expanded: true,
            selected: None,
            reveal: default(),
            filter: default(),
            gates: shown(),
            field: None,
            space: None,
            agent: None,
            jams: shown(),
            sides: shown(),
        }
    }
}

impl NavGridDebug {
    setters! {
        with_enabled(enabled: bool),
        with_slice(slice: HeightSlice),
        with_floors(floors: bool),
        with_colors(colors: FloorColors),
        with_legend(legend: bool),
        with_coarse_graph(coarse_graph: bool),
        with_links(links: bool),
        with_zones(zones: bool),
        with_obstacles(obstacles: bool),
        with_rescans(rescans: bool),
        with_paths(paths: bool),
        with_agents(agents: bool),
        with_expanded(expanded: bool),
        with_selected(selected: PathQuery),
        with_reveal(reveal: RevealSettings),
        with_filter(filter: NavFilter),
        with_gates(gates: bool),
        with_field(field: Entity),
        with_space(space: Entity),
        with_agent(agent: Entity),
        with_jams(jams: bool),
        with_sides(sides: bool),
    }

    /// Sets [`profile`](field@Self::profile).
    #[must_use]
    pub fn with_profile(self, name: impl Into<String>) -> Self {
        Self { profile: Some(name.into()), ..self }
    }

    pub(crate) fn view<'g>(&self, grid: &'g NavGrid) -> GridView<'g> {
        view_of(grid, self.profile.as_deref(), &self.filter)
    }
}

/// The view that is nearest to the one asked for, in metres.
pub(super) fn view_of<'g>(
    grid: &'g NavGrid,
    profile: Option<&str>,
    filter: &NavFilter,
) -> GridView<'g> {
    let view = grid.snapshot().view_or_default(profile).unwrap_or(grid.snapshot().default_view());
    view.with_filter(filter).unwrap_or(view)
}
