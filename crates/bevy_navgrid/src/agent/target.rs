//! Turns a target into the query that a walker takes.

use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use navgrid::{GoalVolume, GridView, PathQuery};

use super::{
    components::{NavAgent, NavAvoid},
    goal::{Goal, NavTarget},
};
use crate::{backend::contract::TargetShapes, grid::nav_grid::NavGrid};

/// A chased entity as it is in this frame.
#[derive(Clone)]
pub struct TargetBody {
    feet: Vec3,
    volume: Option<Arc<dyn GoalVolume>>,
    /// The radius that avoidance keeps agents from.
    radius: Option<f32>,
}

#[derive(SystemParam)]
pub struct Targets<'w, 's> {
    /// Global transforms are a frame old here, and those of new entities are not set.
    pub transforms: TransformHelper<'w, 's>,
    bodies: Query<'w, 's, AnyOf<(&'static NavAgent, &'static NavAvoid)>>,
    shapes: Res<'w, TargetShapes>,
    seen: Local<'s, EntityHashMap<Option<TargetBody>>>,
}

impl Targets<'_, '_> {
    pub fn begin_frame(&mut self) {
        self.seen.clear();
    }

    /// `None` if the entity to chase is gone.
    pub fn query_for(
        &mut self,
        target: &NavTarget,
        agent: &NavAgent,
        view: &GridView,
        grid: &NavGrid,
    ) -> Option<PathQuery> {
        let entity = match target.goal {
            Goal::Point(point) => {
                return Some(PathQuery::new(Vec3::ZERO, point).with_range(target.range));
            }
            Goal::Entity(entity) => entity,
        };
        if !self.seen.contains_key(&entity) {
            let body = self.look_at(entity, grid);
            self.seen.insert(entity, body);
        }
        let body = self.seen.get(&entity)?.as_ref()?;
        let touching = view.profile().radius + agent.arrival_distance.max(1.5 * view.cell_size());
        // Not `max`, which would hide a range that is NaN or negative.
        let at_least =
            |least: f32| if (0.0..least).contains(&target.range) { least } else { target.range };
        Some(match (&body.volume, body.radius) {
            (Some(volume), _) => {
                PathQuery::to_volume(Vec3::ZERO, volume.clone(), at_least(touching))
            }
            (None, radius) => PathQuery::new(Vec3::ZERO, body.feet)
                .with_range(at_least(radius.map_or(0.0, |radius| radius + touching))),
        })
    }

    fn look_at(&self, entity: Entity, grid: &NavGrid) -> Option<TargetBody> {
        let origin = self.transforms.compute_global_transform(entity).ok()?.translation();
        let (origin_height, radius) = match self.bodies.get(entity) {
            Ok((Some(agent), _)) => {
                let view = grid.snapshot().view_or_default(agent.profile.as_deref());
                (agent.origin_height, view.ok().map(|view| view.profile().radius))
            }
            Ok((_, Some(avoided))) => (avoided.origin_height, Some(avoided.radius)),
            _ => (0.0, None),
        };
        let volume = self.shapes.get(&entity).cloned().flatten();
        Some(TargetBody { feet: origin - Vec3::Y * origin_height, volume, radius })
    }
}

pub fn list_targets(mut shapes: ResMut<TargetShapes>, targets: Query<&NavTarget, With<NavAgent>>) {
    shapes.clear();
    for target in &targets {
        if let Goal::Entity(entity) = target.goal {
            shapes.insert(entity, None);
        }
    }
}
