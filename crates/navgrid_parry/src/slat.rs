//! Tells the pieces that are narrow enough to lie between the rays.

use glam::{Vec3, Vec3Swizzles};
use navgrid::Bounds;

use super::{
    parry3d::math::Pose,
    piece::{Convex, Piece},
};

impl Piece<'_> {
    #[inline]
    pub fn may_be_ground(&self, is_ground: &dyn Fn(Vec3) -> bool) -> bool {
        self.owner.solid.walkable
            && match self.convex {
                Convex::Triangle { normal, .. } => is_ground(normal),
                _ => true,
            }
    }

    /// A line along its top, if it is ground and narrower than `width` as seen from above.
    #[inline]
    pub fn slat(&self, width: f32, is_ground: &dyn Fn(Vec3) -> bool) -> Option<[Vec3; 2]> {
        match self.convex {
            _ if !self.may_be_ground(is_ground) => None,
            Convex::Triangle { corners, .. } => along_triangle(corners, width),
            Convex::Cuboid { pose, local } => along_box(&pose, local, width),
            Convex::Hull { pose, shape, .. } | Convex::Curved { pose, shape } => {
                let local = shape.compute_local_aabb();
                along_box(&pose, Bounds::new(local.mins, local.maxs), width)
            }
            Convex::HalfSpace { .. } => None,
        }
    }
}

/// The longest edge, which is the diagonal of a plank's top. The small triangles of a fine mesh are
/// no slats.
fn along_triangle([a, b, c]: [Vec3; 3], width: f32) -> Option<[Vec3; 2]> {
    let length = |[from, to]: &[Vec3; 2]| from.xz().distance_squared(to.xz());
    let edge =
        [[a, b], [b, c], [c, a]].into_iter().max_by(|a, b| length(a).total_cmp(&length(b)))?;
    let (twice_area, length) = ((b - a).xz().perp_dot((c - a).xz()).abs(), length(&edge).sqrt());
    (length > width && twice_area < width * length).then_some(edge)
}

fn along_box(pose: &Pose, local: Bounds, width: f32) -> Option<[Vec3; 2]> {
    let mut halves = Vec3::AXES.map(|axis| pose.rotation * (axis * local.size() / 2.0));
    halves.sort_by(|a, b| b.xz().length_squared().total_cmp(&a.xz().length_squared()));
    let [long, a, b] = halves;
    let across = long.xz().perp().normalize_or_zero();
    let top = pose.transform_point(local.center()) + Vec3::Y * (a.y.abs() + b.y.abs());
    let half_width = a.xz().dot(across).abs() + b.xz().dot(across).abs();
    (2.0 * half_width < width).then_some([top - long, top + long])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plank_gives_the_middle_of_its_top_and_a_slab_nothing() {
        let plank = Bounds::around(Vec3::ZERO, Vec3::new(0.1, 0.5, 2.0));
        let ends = [-2.0, 2.0].map(|z| Vec3::new(0.0, 0.5, z));
        assert_eq!(along_box(&Pose::IDENTITY, plank, 0.25), Some(ends));
        assert_eq!(along_box(&Pose::IDENTITY, plank, 0.15), None);
    }

    #[test]
    fn only_a_long_thin_triangle_is_a_slat() {
        let half_plank = [Vec3::ZERO, Vec3::X * 0.2, Vec3::Z * 2.0];
        assert_eq!(along_triangle(half_plank, 0.25), Some([half_plank[1], half_plank[2]]));
        assert_eq!(along_triangle(half_plank, 0.15), None);
        assert_eq!(along_triangle(half_plank, 3.0), None);
    }
}
