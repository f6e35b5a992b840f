//! The public questions that cast rays again to find a cause.

use glam::Vec3;

use super::{barrier::Barrier, floor::FloorReport, separation::Separation};
use crate::{
    lattice::bounds::Bounds,
    plane::mapping::{Mapping, Planar},
    query::view::GridView,
};

impl GridView<'_> {
    /// Reports on the surface in the point's column that is nearest to its height.
    pub fn explain(&self, point: Vec3) -> Option<FloorReport> {
        self.projection.to_game(self.inner.explain(self.projection.to_grid(point)))
    }

    /// Reports on every surface in the point's column, highest first. This casts rays.
    pub fn explain_column(&self, point: Vec3) -> Vec<FloorReport> {
        self.projection.to_game(self.inner.explain_column(self.projection.to_grid(point)))
    }

    /// Reports on every surface of the scanned columns in a box. It costs as much as scanning them.
    pub fn explain_area(&self, bounds: Bounds) -> Vec<FloorReport> {
        self.projection.to_game(self.inner.explain_area(self.projection.to_grid(bounds)))
    }

    /// Why no path leads from one point to another. `None` if one does, or an end has no floor.
    /// If keys would open a way, it names the first lock on that which cannot be got round.
    ///
    /// Of the places that are about as close as the closest, it takes the one that is most nearly
    /// passable: the door that is too narrow, not the wall beside it. It reads both regions whole and
    /// casts rays, so it is for debugging, not for every frame.
    pub fn separation(&self, from: Vec3, to: Vec3) -> Option<Separation> {
        let [from, to] = self.projection.to_grid([from, to]);
        self.projection.to_game(self.inner.separation(from, to))
    }

    /// The first point at which the line from `from` to `to` meets a scanned collider, a shut gate or
    /// a floor of a tile map. It is meant for the mouse: it takes far longer than a physics engine's ray.
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        if let Some(by) = self.projection.inward() {
            // A line that lay in the floor would meet it at once.
            let [from, to] = by.map([from, to]).map(|end| end + 0.5 * Vec3::Y);
            return self.projection.to_game(self.inner.raycast(from, to));
        }
        self.inner.raycast(from, to)
    }

    /// The height of the highest surface within a step of a point that is not too steep to stand on,
    /// whether or not the body has room there. It casts a ray.
    pub fn surface_near(&self, point: Vec3) -> Option<f32> {
        self.inner.surface_near(self.projection.to_grid(point))
    }

    /// Whether no scanned collider is in the body's way as its feet go straight from one point to
    /// another. It asks nothing of the ground, so it works off the grid too.
    pub fn is_way_clear(&self, from: Vec3, to: Vec3) -> bool {
        let [from, to] = self.projection.to_grid([from, to]);
        self.inner.is_way_clear(from, to)
    }
}

impl Planar for FloorReport {
    fn mapped(self, by: Mapping) -> Self {
        Self { position: by.map(self.position), ..self }
    }
}

impl Planar for Separation {
    fn mapped(self, by: Mapping) -> Self {
        let barrier = match self.barrier {
            Barrier::Narrow { radius } => Barrier::Narrow { radius: by.map(radius) },
            // The others that have a length are about heights.
            barrier => barrier,
        };
        Self { near: by.map(self.near), far: by.map(self.far), barrier, ..self }
    }
}
