//! Whether a body touches a piece. All in a frame at the body's feet, where `f32` is exact enough.

use glam::{Vec3, Vec3Swizzles};
use navgrid::{BodyProbe, Bounds};
use parry3d::{
    math::Pose,
    query::details::intersection_test_support_map_support_map,
    shape::{Cuboid, Shape, SupportMap, Triangle},
};

use crate::{
    form::{Plane, placed},
    piece::{Convex, Piece, faces_of},
};

struct Support<'a>(&'a BodyProbe);

impl SupportMap for Support<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.support(direction)
    }
}

impl Piece<'_> {
    pub fn overlaps(&self, probe: &BodyProbe) -> bool {
        let origin = probe.feet()[0];
        let relative = |pose: Pose| Pose::from_parts(pose.translation - origin, pose.rotation);
        let meets = |pose: &Pose, shape: &dyn SupportMap| {
            intersection_test_support_map_support_map(pose, &Support(probe), shape)
        };
        let meets_shape = |pose: &Pose, shape: &dyn Shape| {
            shape.as_support_map().is_some_and(|shape| meets(pose, shape))
        };
        // How far the probe reaches against a direction.
        let least_along = |normal: Vec3| probe.support(-normal).dot(normal);
        let outside = |pose: &Pose, plane: &Plane| {
            let normal = pose.rotation * plane.normal;
            least_along(normal) > plane.offset + normal.dot(pose.translation)
        };
        match self.convex {
            Convex::Triangle { corners, normal } => {
                let corners = corners.map(|corner| corner - origin);
                if probe.feet().len() == 1 && !probe.flat_ended {
                    return capsule_meets_triangle(probe, corners, normal);
                }
                let offset = normal.dot(corners[0]);
                let straddles = least_along(normal) <= offset && least_along(-normal) <= -offset;
                straddles && meets(&Pose::IDENTITY, &Triangle::from(corners))
            }
            Convex::HalfSpace { point, normal } => {
                least_along(normal) <= normal.dot(point - origin)
            }
            Convex::Curved { pose, shape } => meets_shape(&relative(pose), shape),
            Convex::Hull { pose, planes, shape } => {
                let pose = relative(pose);
                !planes.iter().any(|plane| outside(&pose, plane)) && meets_shape(&pose, shape)
            }
            Convex::Cuboid { pose, local } => {
                let pose = relative(pose);
                if faces_of(local).iter().any(|plane| outside(&pose, plane)) {
                    return false;
                }
                // GJK loses its way on a slab that is vastly larger than the probe.
                let world = probe.bounds();
                let near =
                    placed(Bounds::new(world.min - origin, world.max - origin), &pose.inverse())
                        .grown(0.1);
                let part = Bounds::new(local.nearest(near.min), local.nearest(near.max));
                meets(
                    &(pose * Pose::from_translation(part.center())),
                    &Cuboid::new(part.size() / 2.0),
                )
            }
        }
    }
}

/// The commonest test of a scan, in closed form.
#[inline]
fn capsule_meets_triangle(probe: &BodyProbe, corners: [Vec3; 3], normal: Vec3) -> bool {
    let BodyProbe { bottom, top, radius, .. } = *probe;
    let offset = normal.dot(corners[0]);
    let (low, high) = (normal.y * bottom - offset, normal.y * top - offset);
    if low.min(high) > radius || low.max(high) < -radius {
        return false;
    }
    let edges = [0, 1, 2].map(|at| (corners[at], corners[(at + 1) % 3] - corners[at]));
    // The axis' nearest point to the plane. If that is not over the face, an edge is nearer.
    let share = if low == high { 0.5 } else { (low / (low - high)).clamp(0.0, 1.0) };
    let nearest = Vec3::Y * (bottom + (top - bottom) * share);
    if normal != Vec3::ZERO
        && edges.iter().all(|(start, along)| along.cross(nearest - *start).dot(normal) >= 0.0)
    {
        return true;
    }
    edges.into_iter().any(|(start, along)| {
        let project = |dot: f32, length_squared: f32| {
            if length_squared > 0.0 { (dot / length_squared).clamp(0.0, 1.0) } else { 0.0 }
        };
        let on_axis = |share: f32| Vec3::Y * (start.y + along.y * share).max(bottom).min(top);
        let guess = on_axis(project(-start.xz().dot(along.xz()), along.xz().length_squared()));
        let share = project((guess - start).dot(along), along.length_squared());
        (start + along * share).distance_squared(on_axis(share)) <= radius * radius
    })
}
