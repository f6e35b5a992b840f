//! Shows a shape of either release of Parry to the newer one's GJK.
//!
//! The older misses some overlaps, and both engines are to give the same cells.

use glam::Vec3;
use parry3d::{math::Pose, shape::SupportMap};

pub struct Bridged<'a>(pub &'a dyn super::parry3d::shape::SupportMap);

impl SupportMap for Bridged<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.local_support_point(direction)
    }

    fn support_point(&self, pose: &Pose, direction: Vec3) -> Vec3 {
        self.0.support_point(pose, direction)
    }

    fn support_point_toward(&self, pose: &Pose, direction: Vec3) -> Vec3 {
        self.0.support_point_toward(pose, direction)
    }
}
