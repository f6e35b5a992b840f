//! The colliders that count in one grid.

use std::sync::Arc;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use navgrid::{Bounds, GoalVolume};
use navgrid_parry::Solid;

use super::{
    components::DynamicObstacle,
    pace::{ObstaclePace, is_same_thing},
};
use crate::grid::pending::ColliderShape;

/// Metres and radians by which rounding may shift what keeps up with a moving space.
const TREMBLE: (f32, f32) = (0.005, 0.001);

#[derive(Default)]
pub struct Level {
    pub statics: EntityHashMap<Solid>,
    pub obstacles: EntityHashMap<ObstaclePace>,
    pub vast: EntityHashSet,
    pub lowest: Option<f32>,
    /// A box round all that it has ever had.
    pub extent: Option<Bounds>,
    /// Those of a space that are not under it, and so move within it when it moves.
    pub loose: EntityHashSet,
    /// The pose and the scale of its space, as its colliders were placed by.
    pub frame: Option<(Isometry3d, Vec3)>,
    /// What its grid has yet to be told.
    pub reports: Vec<(Entity, Option<ColliderShape>)>,
    pub is_replaced: bool,
}

pub fn report(entity: Entity, solid: Option<Solid>) -> (Entity, Option<ColliderShape>) {
    (entity, solid.map(|solid| Arc::new(solid) as ColliderShape))
}

impl Level {
    pub fn len(&self) -> usize {
        self.statics.len() + self.obstacles.len()
    }

    pub fn remove(&mut self, entity: Entity) {
        self.vast.remove(&entity);
        self.loose.remove(&entity);
        let (pace, was_static) = (self.obstacles.remove(&entity), self.statics.remove(&entity));
        if was_static.is_some() || pace.is_some_and(|pace| pace.is_scanned()) {
            self.reports.push(report(entity, None));
        }
    }

    /// Leaves a loose collider where it was, unless it has really moved.
    pub fn steady(&self, entity: Entity, solid: &mut Solid) {
        let old =
            self.statics.get(&entity).or(self.obstacles.get(&entity).map(|pace| &pace.latest));
        if let Some(old) = old
            && old.pose.translation.distance(solid.pose.translation) < TREMBLE.0
            && old.pose.rotation.angle_between(solid.pose.rotation) < TREMBLE.1
        {
            solid.pose = old.pose;
        }
    }

    fn measure(&mut self, entity: Entity, solid: &Solid, vast_size: f32) -> Bounds {
        let bounds = solid.bounds();
        let is_vast = bounds.size().xz().max_element() > vast_size || !bounds.size().is_finite();
        _ = if solid.walkable && is_vast {
            self.vast.insert(entity)
        } else {
            self.vast.remove(&entity)
        };
        self.extent = Some(self.extent.map_or(bounds, |extent| extent.union(bounds)));
        bounds
    }

    pub fn set_static(&mut self, entity: Entity, solid: Solid, vast_size: f32) {
        let bottom = self.measure(entity, &solid, vast_size).min.y;
        let was_obstacle = self.obstacles.remove(&entity).and_then(ObstaclePace::into_scanned);
        let scanned = self.statics.insert(entity, solid.clone()).or(was_obstacle);
        if !scanned.is_some_and(|old| is_same_thing(&old, &solid) && old.pose == solid.pose) {
            self.reports.push(report(entity, Some(solid)));
        }
        self.lowest = Some(self.lowest.map_or(bottom, |lowest| lowest.min(bottom)));
    }

    pub fn set_obstacle(
        &mut self,
        entity: Entity,
        solid: Solid,
        vast_size: f32,
        settings: DynamicObstacle,
        now: f64,
    ) -> &mut ObstaclePace {
        self.measure(entity, &solid, vast_size);
        let was_static = self.statics.remove(&entity);
        let pace = match self.obstacles.remove(&entity) {
            Some(mut pace) if pace.settings == settings => {
                pace.observe(solid, now);
                pace
            }
            other => ObstaclePace::new(
                settings,
                solid,
                was_static.or(other.and_then(ObstaclePace::into_scanned)),
                now,
            ),
        };
        self.obstacles.entry(entity).insert(pace).into_mut()
    }
}
