//! Rapier's colliders as the scan reads them.

use std::sync::Arc;

use navgrid::{Bounds, Claim, ColliderId, Geometry, InputError};
use navgrid_parry::{ParryGeometry, Solid};

use crate::{backend::contract::ColliderSet, grid::pending::ColliderShape};

impl ColliderSet for ParryGeometry {
    fn insert(&mut self, id: ColliderId, shape: &ColliderShape) -> Result<Claim, InputError> {
        let solid: &Solid = shape.downcast_ref().expect("this backend reports only solids");
        let bounds = Self::insert(self, id, solid.clone())?;
        Ok(if solid.walkable { Claim::Ground(bounds) } else { Claim::Presence(bounds) })
    }

    fn remove(&mut self, id: ColliderId) {
        Self::remove(self, id);
    }

    fn bounds(&self, id: ColliderId) -> Option<Bounds> {
        Self::bounds(self, id)
    }

    fn geometry(&self) -> Arc<dyn Geometry> {
        Arc::new(self.clone())
    }

    fn boxed_clone(&self) -> Box<dyn ColliderSet> {
        Box::new(self.clone())
    }
}
