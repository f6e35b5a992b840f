//! Turns a target into the query that a walker takes.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use navgrid::{GridView, PathQuery, Projection};

use super::{
    choice::{Choosers, has_choosers},
    components::{NavAgent, NavAvoid},
    goal::{Goal, NavTarget},
    goal_sets::GoalSets,
    motion::NavMotion,
};
use crate::{
    backend::contract::{TargetShapes, TargetSpaces},
    grid::{
        access::Grids,
        pin::{Place, place_of},
    },
    placement::Placements,
    space::{Space, membership::Spaces},
};

/// The chased entities that exist: their feet, and the radius that avoidance keeps agents from.
#[derive(Resource, Clone)]
pub struct TargetBodies(EntityHashMap<(Place, Option<f32>)>, Projection);

impl TargetBodies {
    pub fn new(projection: Projection) -> Self {
        Self(default(), projection)
    }

    /// The least range to a shape at which an agent's body still fits beside it.
    pub fn range_to_touch(&self, agent: &NavAgent, view: &GridView) -> f32 {
        view.profile().radius + self.1.to_grid(agent.arrival_distance).max(1.5 * view.cell_size())
    }

    pub fn place_of(&self, entity: Entity) -> Option<Place> {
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
                let (Place { point: feet, .. }, radius) = *self.0.get(&entity)?;
                let (touching, at_least) =
                    (self.range_to_touch(agent, view), |least| target.range_of_at_least(least));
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

/// Whether any target is more than a point, or was in the last frame.
pub fn has_pursuits(
    targets: Query<&NavTarget, With<NavAgent>>,
    shapes: Res<TargetShapes>,
    choosers: Res<Choosers>,
) -> bool {
    !shapes.is_empty()
        || has_choosers(choosers)
        || targets.iter().any(|target| !matches!(target.goal, Goal::Point(_)))
}

pub fn list_targets(
    mut found: ResMut<TargetBodies>,
    mut shapes: ResMut<TargetShapes>,
    targets: Query<(&NavTarget, &NavMotion), With<NavAgent>>,
    sets: Res<GoalSets>,
    mut homes: ResMut<TargetSpaces>,
    bodies: Query<AnyOf<((&NavAgent, &NavMotion), &NavAvoid)>>,
    (placements, spaces, grids): (Placements, Spaces, Grids),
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
    let projection = &spaces.frames.projection;
    let look_at = |&entity: &Entity| {
        let last = Some(Space(homes.get(&entity).copied()));
        let placed = |height| place_of(entity, height, last, &spaces, &placements, &grids);
        Some((
            entity,
            match bodies.get(entity) {
                Ok((Some((agent, motion)), _)) => {
                    let origin = motion
                        .aboard()
                        .map(|aboard| aboard.local.translation)
                        .or_else(|| Some(placements.of(entity)?.translation()))?;
                    let view = grids.get(motion.space).and_then(|of| {
                        of.grid.snapshot().view_or_default(agent.profile.as_deref()).ok()
                    });
                    (
                        Place {
                            space: motion.space,
                            point: projection.to_grid(origin - Vec3::Y * agent.origin_height),
                        },
                        view.map(|view| view.profile().radius),
                    )
                }
                Ok((_, Some(avoided))) => {
                    (placed(avoided.origin_height)?, Some(projection.to_grid(avoided.radius)))
                }
                _ => (placed(0.0)?, None),
            },
        ))
    };
    found.0.clear();
    found.0.extend(shapes.keys().filter_map(look_at));
    homes.clear();
    homes.extend(found.0.iter().filter_map(|(entity, (place, _))| Some((*entity, place.space.0?))));
}
