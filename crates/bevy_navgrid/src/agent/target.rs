//! Turns a target into the query that a walker takes.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use navgrid::{GridView, PathQuery};

use super::{
    components::{NavAgent, NavAvoid},
    goal::{Goal, NavTarget},
    goal_sets::GoalSets,
    motion::NavMotion,
};
use crate::{backend::contract::TargetShapes, grid::nav_grid::NavGrid, placement::Placements};

/// The chased entities that exist: their feet, and the radius that avoidance keeps agents from.
#[derive(Resource, Default)]
pub struct TargetBodies(EntityHashMap<(Vec3, Option<f32>)>);

/// The least range to a shape at which an agent's body still fits beside it.
pub fn range_to_touch(agent: &NavAgent, view: &GridView) -> f32 {
    view.profile().radius + agent.arrival_distance.max(1.5 * view.cell_size())
}

impl TargetBodies {
    pub fn feet_of(&self, entity: Entity) -> Option<Vec3> {
        self.0.get(&entity).map(|body| body.0)
    }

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
            Goal::NearestOf(_) | Goal::AwayFrom(_) => return None,
            Goal::Entity(entity) => {
                let (feet, radius) = *self.0.get(&entity)?;
                let (touching, at_least) =
                    (range_to_touch(agent, view), |least| target.range_of_at_least(least));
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
    targets: Query<(&NavTarget, &NavMotion), With<NavAgent>>,
    sets: Res<GoalSets>,
    bodies: Query<AnyOf<(&NavAgent, &NavAvoid)>>,
    placements: Placements,
    grid: Res<NavGrid>,
) {
    shapes.clear();
    for (target, motion) in &targets {
        let chased = match target.goal {
            Goal::Entity(entity) => Some(entity),
            Goal::NearestOf(_) => motion.chosen_goal(),
            Goal::Point(_) | Goal::AwayFrom(_) => None,
        };
        shapes.extend(chased.map(|entity| (entity, None)));
    }
    shapes.extend(sets.members_to_list().map(|member| (member, None)));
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
