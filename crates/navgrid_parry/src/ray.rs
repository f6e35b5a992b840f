//! Where a vertical line meets a piece. In `f64`, so that shared edges and distant levels work.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use navgrid::{Bounds, DownRay, Raster, Surface};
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
    #[inline]
    fn is_wall(&self) -> bool {
        self.normal.y.abs() < f64::from(UPRIGHT)
    }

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

    /// A surface with what its solid says of it.
    #[inline]
    fn tagged(&self, surface: Surface) -> Surface {
        let solid = &self.owner.solid;
        (surface.with_collider(self.owner.id))
            .with_area(solid.area)
            .with_priority(solid.priority)
            .with_patch_size(self.owner.patch_size)
            .with_walkable(solid.walkable)
    }

    /// Empty unless it is a solid with flat faces.
    fn faces(&self) -> SmallVec<[Face; 6]> {
        match self.convex {
            Convex::Triangle { .. } | Convex::Curved { .. } => SmallVec::new(),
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
        }
    }

    /// Where the vertical line through a point meets it.
    #[inline(always)]
    pub fn surface_at(&self, position: Vec2) -> Option<Surface> {
        let surface = match self.convex {
            _ if self.is_wall() => None,
            Convex::Triangle { corners, normal } => {
                let shadow = Shadow::of(corners);
                shadow.holds(position).then(|| Surface::new(shadow.height_at(position), normal))
            }
            _ => self.through_solid(&self.faces(), position),
        };
        surface.map(|surface| self.tagged(surface))
    }

    /// A share of the way from one ray to another, short of which none meets it.
    #[inline]
    pub fn bare_share(&self, ends: &[DownRay; 2]) -> f32 {
        let Convex::Triangle { corners, .. } = self.convex else { return 0.0 };
        let shadow = Shadow::of(corners);
        // Metres that outweigh the rounding of a ray's place and of its heights.
        let slack = f64::from(1e-3 + 4e-7 * ends[0].bounds().min.abs().max_element());
        let margins = shadow.weights.map(|weight| slack * weight.abs().element_sum());
        let (margin, rise) = (DVec2::from(margins), shadow.rises);
        let steepness = (shadow.weights[0] * rise.x + shadow.weights[1] * rise.y).abs();
        let leeway = slack * (1.0 + steepness.element_sum());
        // How far a ray is inside each of the three edges, and its heights round the face's.
        let depths = |ray: &DownRay| {
            let weights = shadow.weights_at(ray.position);
            let (height, inside) =
                (shadow.first.y + weights.dot(rise), weights + margin + Shadow::MARGIN);
            let third = 1.0 - (weights - margin).element_sum() + Shadow::MARGIN;
            let [top, bottom] = [ray.top, ray.bottom].map(f64::from);
            [inside.x, inside.y, third, top + leeway - height, height + leeway - bottom]
        };
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (near, far) in depths(&ends[0]).into_iter().zip(depths(&ends[1])) {
            match (near < 0.0, far < 0.0) {
                (true, true) => return f32::INFINITY,
                (true, false) => enters = enters.max(near / (near - far)),
                (false, true) => leaves = leaves.min(near / (near - far)),
                (false, false) => {}
            }
        }
        if enters > leaves { f32::INFINITY } else { enters as f32 }
    }

    fn through_solid(&self, faces: &[Face], position: Vec2) -> Option<Surface> {
        match self.convex {
            Convex::Curved { pose, shape } => {
                through_curved(&Squared::of(shape), &pose, self.bounds, position)
            }
            _ => through_faces(faces, position.as_dvec2()),
        }
    }

    /// Adds the hits that [`surface_at`](Self::surface_at) finds for a raster's rays. It must not be a wall.
    #[inline]
    pub fn rasterize(&self, raster: &mut Raster) {
        if let Convex::Triangle { corners: corners @ [a, b, c], normal } = self.convex {
            let (shadow, surface) = (Shadow::of(corners), self.tagged(Surface::new(a.y, normal)));
            return match shadow.sides() {
                None => {}
                Some(sides) if a.y == b.y && a.y == c.y => {
                    raster.add_face(surface, self.bounds, &sides, |_| [a.y + 0.0; 2])
                }
                Some(sides) => {
                    raster.add_face(surface, self.bounds, &sides, |at| [shadow.height_at(at); 2])
                }
            };
        }
        let faces = self.faces();
        if let Some((top, sides)) = as_prism(&faces) {
            return raster
                .add_face(self.tagged(top), self.bounds, &sides, |_| [top.height, top.underside]);
        }
        for (ray, position) in raster.lattice().rays_over(self.bounds) {
            if let Some(surface) = self.through_solid(&faces, position) {
                raster.add_hit(ray, self.tagged(surface));
            }
        }
    }
}

/// The top and the sides of a solid that has only walls between a level top and bottom.
fn as_prism(faces: &[Face]) -> Option<(Surface, SmallVec<[DVec3; 6]>)> {
    let (walls, ends): (SmallVec<[&Face; 6]>, SmallVec<[&Face; 6]>) =
        faces.iter().partition(|face| face.is_wall());
    let end =
        |normal: DVec3| ends.iter().find(|face| face.normal == normal).filter(|_| ends.len() == 2);
    let (top, bottom) = (end(DVec3::Y)?.offset, -end(DVec3::NEG_Y)?.offset);
    let side = |wall: &&Face| (-wall.normal.xz()).extend(wall.offset - wall.normal.y * top + GRACE);
    let surface = Surface::new(top as f32, Vec3::Y).with_underside(bottom as f32);
    Some((surface, walls.iter().map(side).collect()))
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
    for face in faces.iter().filter(|face| !face.is_wall()) {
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
        .filter(|face| face.is_wall())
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
    /// The weight by which a line may miss an edge and still hit.
    const MARGIN: f64 = 1e-6;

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
    fn weights_at(&self, position: Vec2) -> DVec2 {
        let offset = position.as_dvec2() - self.first.xz();
        DVec2::new(self.weights[0].dot(offset), self.weights[1].dot(offset))
    }

    #[inline]
    fn holds(&self, position: Vec2) -> bool {
        let weights = self.weights_at(position);
        (weights.x >= -Self::MARGIN)
            & (weights.y >= -Self::MARGIN)
            & (weights.x + weights.y <= 1.0 + Self::MARGIN)
    }

    /// The same as three half-planes, if it has an area.
    #[inline]
    fn sides(&self) -> Option<[DVec3; 3]> {
        let side = |weight: DVec2| weight.extend(-weight.dot(self.first.xz()));
        let (second, third) = (side(self.weights[0]), side(self.weights[1]));
        let (first, margin) = (DVec3::Z - second - third, DVec3::Z * Self::MARGIN);
        first.is_finite().then_some([first + margin, second + margin, third + margin])
    }

    #[inline]
    fn height_at(&self, position: Vec2) -> f32 {
        (self.first.y + self.weights_at(position).dot(self.rises)) as f32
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
