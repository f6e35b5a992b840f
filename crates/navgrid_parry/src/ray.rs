//! Where a vertical line meets a piece. In `f64`, so that shared edges and distant levels work.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use navgrid::{Bounds, Surface};
use smallvec::SmallVec;

use super::{
    form::Plane,
    parry3d::{math::Pose, query::Ray},
    piece::{Convex, Piece, faces_of},
    squared::Squared,
};

/// Metres by which a line may miss an edge and still hit.
const GRACE: f64 = 1e-5;
/// A face whose normal rises less than this is a wall, which a vertical line never meets.
const UPRIGHT: f32 = 1e-4;

/// A face in world space.
struct Face {
    normal: DVec3,
    offset: f64,
}

impl Face {
    /// How far inside the face the line is at height zero.
    #[inline]
    fn depth(&self, position: DVec2) -> f64 {
        self.offset - self.normal.xz().dot(position)
    }
}

impl Piece<'_> {
    #[inline]
    pub fn is_wall(&self) -> bool {
        matches!(self.convex, Convex::Triangle { normal, .. } if normal.y.abs() < UPRIGHT)
    }

    /// Casts each of `rays`, and gives those that hit to `hit`.
    #[inline]
    pub fn cast<T>(&self, rays: impl Iterator<Item = (T, Vec2)>, mut hit: impl FnMut(T, Surface)) {
        let solid = &self.owner.solid;
        let mut hit = |ray: T, surface: Option<Surface>| {
            if let Some(surface) = surface {
                hit(
                    ray,
                    surface
                        .with_collider(self.owner.id)
                        .with_area(solid.area)
                        .with_priority(solid.priority)
                        .with_patch_size(self.owner.patch_size)
                        .with_walkable(solid.walkable),
                );
            }
        };
        let faces: SmallVec<[Face; 6]> = match self.convex {
            _ if self.is_wall() => return,
            Convex::Triangle { corners, normal } => {
                let mut shadow = None;
                for (ray, position) in rays {
                    let height =
                        shadow.get_or_insert_with(|| Shadow::of(corners)).height_at(position);
                    hit(ray, height.map(|height| Surface::new(height, normal)));
                }
                return;
            }
            Convex::Curved { pose, shape } => {
                let squared = Squared::of(shape);
                return rays.for_each(|(ray, position)| {
                    hit(ray, through_curved(&squared, &pose, self.bounds, position))
                });
            }
            Convex::Cuboid { pose, local } => {
                faces_of(local).iter().map(|plane| face_of(plane, &pose)).collect()
            }
            Convex::Hull { pose, planes, .. } => {
                planes.iter().map(|plane| face_of(plane, &pose)).collect()
            }
            Convex::HalfSpace { point, normal } => {
                [face_of(&Plane { normal, offset: 0.0 }, &Pose::from_translation(point))]
                    .into_iter()
                    .collect()
            }
        };
        rays.for_each(|(ray, position)| hit(ray, through_faces(&faces, position.as_dvec2())));
    }
}

fn face_of(plane: &Plane, pose: &Pose) -> Face {
    let normal = (pose.rotation.as_dquat().normalize() * plane.normal.as_dvec3()).normalize();
    Face { normal, offset: f64::from(plane.offset) + normal.dot(pose.translation.as_dvec3()) }
}

#[inline]
fn through_faces(faces: &[Face], position: DVec2) -> Option<Surface> {
    /// The top of a half-space that has none.
    const SKY: f64 = 1e15;
    let (mut top, mut bottom, mut normal) = (SKY, -SKY, DVec3::X);
    let is_wall = |face: &&Face| face.normal.y.abs() < f64::from(UPRIGHT);
    for face in faces.iter().filter(|face| !is_wall(face)) {
        let height = face.depth(position) / face.normal.y;
        if face.normal.y < 0.0 {
            bottom = bottom.max(height);
        } else if height < top {
            (top, normal) = (height, face.normal);
        }
    }
    let level = if top == SKY { 0.0 } else { top };
    let inside = faces
        .iter()
        .filter(is_wall)
        .all(|face| face.depth(position) - face.normal.y * level >= -GRACE);
    (inside && bottom <= top + GRACE)
        .then(|| Surface::new(top as f32, normal.as_vec3()).with_underside(bottom as f32))
}

/// A triangle seen from above.
struct Shadow {
    first: DVec3,
    /// The weights of the second and third corner for each metre from the first. Not finite if the
    /// triangle has no area.
    weights: [DVec2; 2],
    rises: DVec2,
}

impl Shadow {
    #[inline]
    fn of([first, second, third]: [Vec3; 3]) -> Self {
        let (first, second, third) = (first.as_dvec3(), second.as_dvec3(), third.as_dvec3());
        let (a, b) = (second - first, third - first);
        let per_area = a.xz().perp_dot(b.xz()).recip();
        Self {
            first,
            weights: [-b.xz().perp() * per_area, a.xz().perp() * per_area],
            rises: DVec2::new(a.y, b.y),
        }
    }

    #[inline]
    fn height_at(&self, position: Vec2) -> Option<f32> {
        let offset = position.as_dvec2() - self.first.xz();
        let weights = DVec2::new(self.weights[0].dot(offset), self.weights[1].dot(offset));
        let is_inside =
            (weights.x >= -1e-6) & (weights.y >= -1e-6) & (weights.x + weights.y <= 1.0 + 1e-6);
        is_inside.then(|| (self.first.y + weights.dot(self.rises)) as f32)
    }
}

fn through_curved(shape: &Squared, pose: &Pose, bounds: Bounds, position: Vec2) -> Option<Surface> {
    let (above, below) = (bounds.max.y + 0.1, bounds.min.y - 0.1);
    let cast = |height: f32, direction: Vec3| {
        let ray = Ray::new(Vec3::new(position.x, height, position.y), direction);
        shape.cast(pose, &ray, above - below)
    };
    let top = cast(above, Vec3::NEG_Y)?;
    let height = above - top.time_of_impact;
    let underside = cast(below, Vec3::Y).map_or(height, |bottom| below + bottom.time_of_impact);
    Some(Surface::new(height, top.normal.normalize_or(Vec3::X)).with_underside(underside))
}
