//! Rays against a curved shape of any size and proportions.

use glam::Vec3;
use parry3d::query::{
    details::local_ray_intersection_with_support_map_with_params, gjk::VoronoiSimplex,
};

use super::parry3d::{
    math::Pose,
    query::{Ray, RayIntersection},
    shape::{FeatureId, Shape},
};

/// A shape, scaled along its own axes to fill a cube of side two. Parry's iteration has a fixed
/// tolerance, so on a wide, thin disc as it is, heights and normals come out rough.
pub struct Squared<'a> {
    shape: &'a dyn Shape,
    scale: Vec3,
}

impl parry3d::shape::SupportMap for Squared<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let direction = (direction * self.scale).normalize_or(Vec3::X);
        self.shape.as_support_map().map_or(Vec3::ZERO, |shape| shape.local_support_point(direction))
            * self.scale
    }
}

impl<'a> Squared<'a> {
    pub fn of(shape: &'a dyn Shape) -> Self {
        Self {
            shape,
            scale: shape.compute_local_aabb().half_extents().abs().max(Vec3::splat(1e-3)).recip(),
        }
    }

    pub fn cast(&self, pose: &Pose, ray: &Ray, length: f32) -> Option<RayIntersection> {
        // A ball has an exact answer of its own.
        if self.shape.as_support_map().is_none() || self.shape.as_ball().is_some() {
            return self.shape.cast_ray_and_get_normal(pose, ray, length, true);
        }
        let local = ray.inverse_transform_by(pose);
        let scaled = parry3d::query::Ray::new(local.origin * self.scale, local.dir * self.scale);
        let simplex = &mut VoronoiSimplex::new();
        let hit = local_ray_intersection_with_support_map_with_params(
            self, simplex, &scaled, length, true,
        )?;
        let normal = pose.rotation * (hit.normal * self.scale);
        Some(RayIntersection::new(hit.time_of_impact, normal, FeatureId::Unknown))
    }
}
