//! Turns a target into the query that a walker takes.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use navgrid::{GridView, PathQuery};

use super::{
    components::{NavAgent, NavAvoid},
    goal::{Goal, NavTarget},
};
use crate::{backend::contract::TargetShapes, grid::nav_grid::NavGrid, placement::Placements};

/// The chased entities that exist: their feet, and the radius that avoidance keeps agents from.
#[derive(Resource, Default)]
pub struct TargetBodies(EntityHashMap<(Vec3, Option<f32>)>);

impl TargetBodies {
    /// `None` if the entity to chase is gone.
    #[inline]
    pub fn query_for(
        &self,
        target: &NavTarget,
        agent: &NavAgent,
        view: &GridView,
        shapes: &TargetShapes,
    ) -> Option<PathQuery> {
        let query = match target.goal {
            Goal::Point(point) => PathQuery::new(Vec3::ZERO, point).with_range(target.range),
            Goal::Entity(entity) => {
                let (feet, radius) = *self.0.get(&entity)?;
                let touching =
                    view.profile().radius + agent.arrival_distance.max(1.5 * view.cell_size());
                // Not `max`, which would hide a range that is NaN or negative.
                let at_least = |least: f32| {
                    if (0.0..least).contains(&target.range) { least } else { target.range }
                };
                match shapes.get(&entity).cloned().flatten() {
                    Some(volume) => PathQuery::to_volume(Vec3::ZERO, volume, at_least(touching)),
                    None => PathQuery::new(Vec3::ZERO, feet)
                        .with_range(at_least(radius.map_or(0.0, |radius| radius + touching))),
                }
            }
        };
        Some(query.with_in_sight(target.in_sight))
    }
}

pub fn list_targets(
    mut found: ResMut<TargetBodies>,
    mut shapes: ResMut<TargetShapes>,
    targets: Query<&NavTarget, With<NavAgent>>,
    bodies: Query<AnyOf<(&NavAgent, &NavAvoid)>>,
    placements: Placements,
    grid: Res<NavGrid>,
) {
    shapes.clear();
    for target in &targets {
        if let Goal::Entity(entity) = target.goal {
            shapes.insert(entity, None);
        }
    }
    let look_at = |entity: &Entity| {
        let origin = placements.of(*entity)?.translation();
        let (origin_height, radius) = match bodies.get(*entity) {
            Ok((Some(agent), _)) => {
                let view = grid.snapshot().view_or_default(agent.profile.as_deref());
                (agent.origin_height, view.ok().map(|view| view.profile().radius))
            }
            Ok((_, Some(avoided))) => (avoided.origin_height, Some(avoided.radius)),
            _ => (0.0, None),
        };
        Some((*entity, (origin - Vec3::Y * origin_height, radius)))
    };
    found.0.clear();
    found.0.extend(shapes.keys().filter_map(look_at));
}
