//! Warns of an agent that is plainly on another plane or scale than its tile map.

use bevy::prelude::*;
use navgrid::{GridSettings, GridView, Projection};

use super::{
    components::NavAgent,
    motion::{NavAgentState, NavMotion},
};
use crate::{grid::nav_grid::NavGrid, space::Space, space::frames::Frames, warning::Warnings};

const TOPIC: &str = "plane or scale";
const ADVICE: &str = "`.with_plane(NavPlane::xy().with_units_per_metre(..))`";
/// Seconds for one cell, beyond which an agent and a map are not in the same units. In a plane that
/// has no scale, one second is enough.
const SLOWEST: f32 = 5.0;
/// Metres a second under which a speed in pixels was meant as one in metres.
const CRAWL: f32 = 0.25;

pub fn check_agents(
    agents: Query<(Entity, &NavAgent, &NavMotion), Changed<NavAgentState>>,
    grid: Res<NavGrid>,
    frames: Res<Frames>,
    mut warnings: ResMut<Warnings>,
) {
    if !grid.is_ready() || warnings.has_said(TOPIC) {
        return;
    }
    let projection = &frames.projection;
    let found = agents.iter().find_map(|(entity, agent, motion)| {
        let [feet, goal] = motion.journey.filter(|_| motion.space == Space::WORLD)?;
        let view = grid.snapshot().view_or_default(agent.profile.as_deref()).ok()?;
        let text = misplaced(feet, &view, projection)
            .or_else(|| {
                [feet, goal].into_iter().find_map(|end| beyond_small_cells(end, &view, projection))
            })
            .or_else(|| too_slow(agent, &view, projection));
        Some((entity, text?))
    });
    if let Some((entity, text)) = found {
        warnings.once_on(entity, TOPIC, || text);
    }
}

/// `feet` are on the grid.
fn misplaced(feet: Vec3, view: &GridView, projection: &Projection) -> Option<String> {
    if view.nearest_point(feet).is_some() {
        return None;
    }
    let (place, cell) = (projection.to_game(feet), projection.to_game(view.cell_size()));
    let Some(map) = view.bounds() else {
        let radius = projection.to_game(view.profile().radius);
        return (projection.plane().is_some() && radius > 4.0 * cell).then(|| {
            format!(
                "no tile has room for the agent's radius of {radius}; `cell_size` is {cell}, and \
                 must be a tile's side in the game's units"
            )
        });
    };
    let is_far = |point: Vec3| map.nearest(point).distance(point) > map.size().length();
    let shown = projection.to_game(map);
    let is_upright = view.nearest_point(Vec3::new(feet.x, map.min.y, feet.y)).is_some();
    match projection.plane() {
        None if is_upright && feet.y > map.max.y || is_far(feet) => Some(format!(
            "the agent is at {place}, and the tile map lies on the XZ plane from {} to {}; a 2D \
             game adds {ADVICE} to the plugin, and gives `cell_size` in its own units",
            map.min.xz(),
            map.max.xz()
        )),
        Some(_) if is_far(feet) => Some(format!(
            "the agent is at {}, far off the tile map, which lies on the XY plane from {} to {}; \
             `cell_size` is {cell}, and must be a tile's side in the game's units",
            place.xy(),
            shown.min.xy(),
            shown.max.xy()
        )),
        _ => None,
    }
}

/// For a point that would be on the map if its cells were a metre wide, and not the default.
fn beyond_small_cells(point: Vec3, view: &GridView, projection: &Projection) -> Option<String> {
    let (usual, plane) = (GridSettings::default().cell_size, projection.plane()?);
    let is_beyond = (view.cell_size() - usual).abs() < 1e-6
        && view.cell_at(point * usual).is_some()
        && view.nearest_point(point).is_none()
        && !view.bounds()?.contains(point);
    is_beyond.then(|| {
        format!(
            "{} is off the tile map, whose `cell_size` was left at {}; set that to a tile's side",
            projection.to_game(point).xy(),
            usual * plane.units_per_metre
        )
    })
}

fn too_slow(agent: &NavAgent, view: &GridView, projection: &Projection) -> Option<String> {
    let (speed, cell) = (agent.speed, projection.to_game(view.cell_size()));
    let units = projection.plane().map(|plane| plane.units_per_metre);
    let seconds = if units == Some(1.0) { 1.0 } else { SLOWEST };
    let is_out_of_scale = speed * seconds < cell && view.profile().radius < view.cell_size() / 16.0;
    match units {
        _ if speed <= 0.0 => None,
        _ if is_out_of_scale => Some(format!(
            "at a `speed` of {speed}, the agent takes {:.0} s for one cell of {cell}; if those \
             are pixels, give the plugin their scale with {ADVICE}",
            cell / speed
        )),
        Some(units) if units >= 8.0 && speed < CRAWL * units => Some(format!(
            "the agent's `speed` is {speed}, and in a plane that is in the game's units; for \
             metres a second, multiply it by {units}"
        )),
        _ => None,
    }
}
