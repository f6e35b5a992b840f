//! Whether a body touches a piece. All in a frame at the body's feet, where `f32` is exact enough.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use navgrid::{BodyProbe, Bounds};
use parry3d::{
    math::Pose,
    query::{PointQuery, details::intersection_test_support_map_support_map},
    shape::{Cuboid, SupportMap, Triangle},
};

use super::{
    bridge::Bridged,
    form::{Plane, placed},
    piece::{Convex, Piece},
};

struct Support<'a>(&'a BodyProbe);

impl SupportMap for Support<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.support(direction)
    }
}

/// What lies under a probe that covers a patch of ground, counted from the first of its feet.
#[inline]
pub fn underside_of(probe: &BodyProbe) -> Plane {
    let normal = match *probe.feet() {
        [first, east, south, ..] => (south - first).cross(east - first).normalize_or(Vec3::Y),
        _ => Vec3::Y,
    };
    Plane { normal, offset: probe.extent_along(normal)[0] }
}

impl Piece<'_> {
    /// Whether it is a triangle that lies [under](underside_of) the probe, as the far side of a ridge does.
    #[inline]
    pub fn is_under(&self, underside: &Plane, probe: &BodyProbe) -> bool {
        let Convex::Triangle { corners: [a, b, c], .. } = self.convex else { return false };
        let is_under =
            |corner: Vec3| underside.normal.dot(corner - probe.feet()[0]) < underside.offset;
        is_under(a) & is_under(b) & is_under(c)
    }

    /// Whether one of its faces has the whole probe outside it.
    #[inline]
    pub fn is_parted_from(&self, probe: &BodyProbe) -> bool {
        let origin = probe.feet()[0];
        match self.convex {
            Convex::Triangle { corners, normal } => {
                let (offset, [least, most]) =
                    (normal.dot(corners[0] - origin), probe.extent_along(normal));
                (least > offset) | (most < offset)
            }
            Convex::HalfSpace { point, normal } => {
                probe.extent_along(normal)[0] > normal.dot(point - origin)
            }
            Convex::Curved { .. } => false,
            Convex::Hull { pose, planes, .. } => is_outside_any(probe, &pose, planes),
            Convex::Cuboid { pose, local } => {
                let center = pose.translation - origin;
                (0..3).any(|axis| {
                    let normal = pose.rotation * Vec3::AXES[axis];
                    let ([least, most], offset) = (probe.extent_along(normal), normal.dot(center));
                    (least > local.max[axis] + offset) | (most < local.min[axis] + offset)
                })
            }
        }
    }

    #[inline]
    pub fn overlaps(&self, probe: &BodyProbe) -> bool {
        !self.is_parted_from(probe) && self.meets(probe)
    }

    fn meets(&self, probe: &BodyProbe) -> bool {
        let (origin, is_standing) = (probe.feet()[0], probe.feet().len() == 1);
        let relative = |pose: Pose| Pose::from_parts(pose.translation - origin, pose.rotation);
        let meets = |pose: &Pose, shape: &dyn SupportMap| {
            intersection_test_support_map_support_map(pose, &Support(probe), shape)
        };
        match self.convex {
            Convex::Triangle { corners: [a, b, c], normal } => {
                let corners = [a - origin, b - origin, c - origin];
                match (is_standing, probe.flat_ended) {
                    (true, false) => capsule_meets_triangle(probe, corners, normal),
                    (true, true) => cylinder_meets_triangle(probe, corners),
                    _ => {
                        let triangle = Triangle::from(corners);
                        pierces(probe, corners, normal)
                            || plainly_meets(probe, &triangle)
                                .unwrap_or_else(|| meets(&Pose::IDENTITY, &triangle))
                    }
                }
            }
            Convex::HalfSpace { .. } => true,
            Convex::Curved { pose, shape } | Convex::Hull { pose, shape, .. } => {
                shape.as_support_map().is_some_and(|shape| meets(&relative(pose), &Bridged(shape)))
            }
            Convex::Cuboid { pose, local } => {
                let pose = relative(pose);
                if is_standing && pose.rotation.x == 0.0 && pose.rotation.z == 0.0 {
                    return meets_upright_box(
                        probe,
                        pose.inverse_transform_point(Vec3::ZERO),
                        local,
                    );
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

/// Whether the lower end of a moving body's axis goes through a triangle, as a line does through a wall.
fn pierces(probe: &BodyProbe, corners: [Vec3; 3], normal: Vec3) -> bool {
    let (from, way) =
        (Vec3::Y * probe.bottom, probe.feet()[probe.feet().len() - 1] - probe.feet()[0]);
    let share = normal.dot(corners[0] - from) / normal.dot(way);
    let is_inside = |edge: usize| {
        let (start, end) = (corners[edge], corners[(edge + 1) % 3]);
        (end - start).cross(from + way * share - start).dot(normal) > 0.0
    };
    (0.0..=1.0).contains(&share) && (0..3).all(is_inside)
}

/// Whether a moving body meets a triangle, if that shows at a point of its way: it holds the nearest
/// point there, or is parted from the triangle along the line to it. That is quicker than GJK.
fn plainly_meets(probe: &BodyProbe, triangle: &Triangle) -> Option<bool> {
    const MARGIN: f32 = 1e-3;
    let way = probe.feet();
    (0..way.len()).find_map(|nth| {
        let feet = way[(nth + way.len() / 2) % way.len()] - way[0];
        let nearest = triangle.project_local_point(feet + Vec3::Y * probe.bottom, true).point;
        let height = nearest.y - feet.y;
        let on_axis = height.min(probe.top).max(probe.bottom);
        let (normal, distance) = (feet + Vec3::Y * on_axis - nearest).normalize_and_length();
        if distance + MARGIN < probe.radius && (on_axis == height || !probe.flat_ended) {
            return Some(true);
        }
        let least = probe.extent_along(normal)[0];
        let is_behind = |corner: &Vec3| normal.dot(*corner) + MARGIN < least;
        triangle.vertices().iter().all(is_behind).then_some(false)
    })
}

fn is_outside_any(probe: &BodyProbe, pose: &Pose, planes: &[Plane]) -> bool {
    let center = pose.translation - probe.feet()[0];
    planes.iter().any(|plane| {
        let normal = pose.rotation * plane.normal;
        probe.extent_along(normal)[0] > plane.offset + normal.dot(center)
    })
}

/// `feet` are in the box's own frame.
fn meets_upright_box(probe: &BodyProbe, feet: Vec3, solid: Bounds) -> bool {
    let aside = (solid.nearest(feet) - feet).xz().length_squared();
    let apart =
        (solid.min.y - feet.y - probe.top).max(feet.y + probe.bottom - solid.max.y).max(0.0);
    aside + apart * apart <= probe.radius * probe.radius && (apart == 0.0 || !probe.flat_ended)
}

/// Cuts the triangle to the cylinder's heights, and looks at what is left from above.
fn cylinder_meets_triangle(probe: &BodyProbe, corners: [Vec3; 3]) -> bool {
    let (mut outline, mut count) = ([Vec2::ZERO; 6], 0);
    for at in 0..3 {
        let (from, to) = (corners[at], corners[(at + 1) % 3]);
        if from.y.max(to.y) < probe.bottom || from.y.min(to.y) > probe.top {
            continue;
        }
        for (end, other) in [(from, to), (to, from)] {
            let height = end.y.max(probe.bottom).min(probe.top);
            let share = if height == end.y { 0.0 } else { (height - end.y) / (other.y - end.y) };
            outline[count] = end.xz() + (other.xz() - end.xz()) * share;
            count += 1;
        }
    }
    // The axis is inside if a ray from it leaves the outline an odd number of times.
    let mut is_inside = false;
    for at in 0..count {
        let (start, end) = (outline[at], outline[if at + 1 == count { 0 } else { at + 1 }]);
        let along = end - start;
        let share =
            (-start.dot(along) / (along.length_squared() + f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        if (start + along * share).length_squared() <= probe.radius * probe.radius {
            return true;
        }
        is_inside ^= ((start.y > 0.0) != (end.y > 0.0)) & (start.perp_dot(along) * along.y > 0.0);
    }
    is_inside
}

/// The commonest test of a scan, in closed form. The capsule must reach the triangle's plane.
#[inline]
fn capsule_meets_triangle(probe: &BodyProbe, corners: [Vec3; 3], normal: Vec3) -> bool {
    let BodyProbe { bottom, top, radius, .. } = *probe;
    let offset = normal.dot(corners[0]);
    let (low, high) = (normal.y * bottom - offset, normal.y * top - offset);
    // Each edge has a lane: where it starts, and how far it runs along each axis.
    let [a, b, c] = corners;
    let (x, y, z) =
        (Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y), Vec3A::new(a.z, b.z, c.z));
    let (dx, dy, dz) = (x.yzx() - x, y.yzx() - y, z.yzx() - z);
    // The axis' nearest point to the plane. If that is not over the face, an edge is nearer.
    let share = if low == high { 0.5 } else { (low / (low - high)).clamp(0.0, 1.0) };
    let up = bottom + (top - bottom) * share - y;
    let inside = (-dy * z - up * dz) * normal.x
        + (z * dx - dz * x) * normal.y
        + (dx * up + x * dy) * normal.z;
    if normal != Vec3::ZERO && inside.cmpge(Vec3A::ZERO).all() {
        return true;
    }
    let project = |dot: Vec3A, length_squared: Vec3A| {
        let share = (dot / length_squared).clamp(Vec3A::ZERO, Vec3A::ONE);
        Vec3A::select(length_squared.cmpgt(Vec3A::ZERO), share, Vec3A::ZERO)
    };
    let on_axis = |share: Vec3A| (y + dy * share).max(Vec3A::splat(bottom)).min(Vec3A::splat(top));
    let guess = on_axis(project(-(x * dx + z * dz), dx * dx + dz * dz));
    let share = project((guess - y) * dy - x * dx - z * dz, dx * dx + dy * dy + dz * dz);
    let (x, y, z) = (x + dx * share, y + dy * share - on_axis(share), z + dz * share);
    (x * x + y * y + z * z).cmple(Vec3A::splat(radius * radius)).any()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a closed form against GJK, wherever a millimetre of radius and height makes no difference.
    fn agrees_with_gjk(
        shape: impl Fn([Vec3; 3]) -> Box<dyn SupportMap>,
        meets: impl Fn(&BodyProbe, [Vec3; 3]) -> bool,
        flat_ended: bool,
    ) {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(1), [0; 2]);
        for round in 0..4000 {
            let mut point = || Vec3::from_array([(); 3].map(|()| random.f32() * 4.0 - 2.0));
            let mut points = [point(), point(), point()];
            if round % 2 == 0 {
                points[1] = points[0].with_y(points[1].y);
            }
            let body = |margin: f32| {
                let mut body =
                    BodyProbe::capsule(Vec3::ZERO, -0.3 - margin, 0.5 + margin, 0.4 + margin);
                body.flat_ended = flat_ended;
                body
            };
            let [less, more] = [-1e-3, 1e-3].map(|margin| {
                intersection_test_support_map_support_map(
                    &Pose::IDENTITY,
                    &Support(&body(margin)),
                    &*shape(points),
                )
            });
            if less == more {
                assert_eq!(meets(&body(0.0), points), less, "{points:?}");
                counts[usize::from(less)] += 1;
            }
        }
        assert!(counts[0] > 300 && counts[1] > 300, "{counts:?}");
    }

    #[test]
    fn a_cylinder_meets_the_triangles_that_gjk_says_it_does() {
        agrees_with_gjk(|points| Box::new(Triangle::from(points)), cylinder_meets_triangle, true);
    }

    #[test]
    fn a_capsule_meets_the_triangles_that_gjk_says_it_does() {
        let meets = |probe: &BodyProbe, [a, b, c]: [Vec3; 3]| {
            let normal = (b - a).cross(c - a).normalize();
            let [least, most] = probe.extent_along(normal);
            (least..=most).contains(&normal.dot(a))
                && capsule_meets_triangle(probe, [a, b, c], normal)
        };
        agrees_with_gjk(|points| Box::new(Triangle::from(points)), meets, false);
    }

    #[test]
    fn the_short_cuts_for_a_moving_body_agree_with_gjk() {
        let (mut random, mut settled) = (fastrand::Rng::with_seed(1), [0; 3]);
        for round in 0..8000 {
            let mut point = || Vec3::from_array([(); 3].map(|()| random.f32() * 4.0 - 2.0));
            let (corners @ [a, b, c], way) =
                ([point(), point(), point()], [Vec3::ZERO, point(), point()]);
            let mut body = BodyProbe::capsule(Vec3::ZERO, -0.3, 0.5, 0.2);
            body.flat_ended = round % 2 == 0;
            let (probe, triangle) = (body.across(&way), Triangle::from(corners));
            let meets = intersection_test_support_map_support_map(
                &Pose::IDENTITY,
                &Support(&probe),
                &triangle,
            );
            let is_pierced = pierces(&probe, corners, (b - a).cross(c - a).normalize());
            let plain = plainly_meets(&probe, &triangle);
            assert!((meets || !is_pierced) && plain != Some(!meets), "{corners:?}, {way:?}");
            settled[2] += u32::from(is_pierced);
            plain.into_iter().for_each(|meets| settled[usize::from(meets)] += 1);
        }
        assert!(settled.iter().all(|count| *count > 300), "{settled:?}");
    }

    #[test]
    fn a_body_meets_the_upright_boxes_that_gjk_says_it_does() {
        struct Shifted(Bounds);
        impl SupportMap for Shifted {
            fn local_support_point(&self, direction: Vec3) -> Vec3 {
                Vec3::select(direction.cmpgt(Vec3::ZERO), self.0.max, self.0.min)
            }
        }
        let solid = |[a, _, b]: [Vec3; 3]| Bounds::new(a.min(b), a.max(b));
        for flat_ended in [false, true] {
            agrees_with_gjk(
                |points| Box::new(Shifted(solid(points))),
                |probe, points| meets_upright_box(probe, Vec3::ZERO, solid(points)),
                flat_ended,
            );
        }
    }
}
