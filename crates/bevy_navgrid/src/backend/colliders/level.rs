//! The colliders that count in one grid.

use std::sync::Arc;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use navgrid::{Bounds, GoalVolume};

use super::{
    components::DynamicObstacle,
    pace::ObstaclePace,
    solid::{Pose, Solid},
};
use crate::grid::pending::ColliderShape;

/// Whether rounding may have shifted what keeps up with a moving space from one pose to the other.
pub fn is_tremble(a: &Pose, b: &Pose) -> bool {
    a.translation.distance(b.translation) < 0.005 && a.turn_to(b) < 0.001
}

/// Whether two poses differ only in their last bits.
pub fn is_rounding(a: &Pose, b: &Pose) -> bool {
    const ERROR: f32 = 16.0 * f32::EPSILON;
    a.translation.distance(b.translation) < ERROR * a.translation.length().max(1.0)
        && a.turn_to(b) < ERROR
}

#[derive(Clone, Default)]
pub struct Level {
    /// Snapshots share these.
    pub statics: Arc<EntityHashMap<Solid>>,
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

    fn take_static(&mut self, entity: Entity) -> Option<Solid> {
        self.statics
            .contains_key(&entity)
            .then(|| Arc::make_mut(&mut self.statics).remove(&entity))?
    }

    /// The colliders that it has otherwise than `other` does, or that `other` lacks.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Entity> {
        let statics = (!Arc::ptr_eq(&self.statics, &other.statics)).then(|| self.statics.iter());
        let statics = statics.into_iter().flatten().filter(|(entity, solid)| {
            other.statics.get(*entity).is_none_or(|other| !other.is_same_as(solid))
        });
        let obstacles = self.obstacles.iter().filter(|(entity, pace)| {
            other.obstacles.get(*entity).is_none_or(|other| !other.latest.is_same_as(&pace.latest))
        });
        statics.map(|entry| *entry.0).chain(obstacles.map(|entry| *entry.0))
    }

    pub fn remove(&mut self, entity: Entity) {
        self.vast.remove(&entity);
        self.loose.remove(&entity);
        let (pace, was_static) = (self.obstacles.remove(&entity), self.take_static(entity));
        if was_static.is_some() || pace.is_some_and(|pace| pace.is_scanned()) {
            self.reports.push(report(entity, None));
        }
    }

    /// Leaves a collider where it was, unless it has really moved.
    pub fn steady(&self, entity: Entity, solid: &mut Solid, is_same: fn(&Pose, &Pose) -> bool) {
        let old =
            self.statics.get(&entity).or(self.obstacles.get(&entity).map(|pace| &pace.latest));
        if let Some(old) = old.filter(|old| is_same(&old.pose, &solid.pose)) {
            solid.pose = old.pose;
        }
    }

    fn measure(&mut self, entity: Entity, solid: &Solid, vast_size: f32) -> Bounds {
        let bounds = solid.bounds();
        let is_vast = bounds.size().xz().max_element() > vast_size || !bounds.size().is_finite();
        _ = if solid.ground.walkable && is_vast {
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
        if self.statics.get(&entity).is_none_or(|old| !old.is_same_as(&solid)) {
            Arc::make_mut(&mut self.statics).insert(entity, solid.clone());
            if was_obstacle.is_none_or(|old| !old.is_same_as(&solid)) {
                self.reports.push(report(entity, Some(solid)));
            }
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
        let was_static = self.take_static(entity);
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
