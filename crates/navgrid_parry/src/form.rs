//! Parry's shapes sorted into a few kinds, with mirrored ones put right.

use glam::{Mat3, Vec3};
use navgrid::{Bounds, InputError};

use super::parry3d::{
    bounding_volume::Aabb,
    math::Pose,
    partitioning::{Bvh, BvhBuildStrategy},
    shape::{ConvexPolyhedron, SharedShape, TriMesh, TypedShape},
};

/// The points whose dot product with `normal` is at most `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

pub enum Kind {
    Cuboid,
    Hull(Vec<Plane>),
    /// Any other convex shape.
    Curved,
    HalfSpace(Vec3),
    Triangle([Vec3; 3]),
    Mesh {
        flipped: bool,
    },
    HeightField,
    /// The shape is stored unmirrored, and `signs` mirror it again.
    Voxels {
        signs: Vec3,
    },
    Polyline,
    Parts(Bvh, Vec<(Pose, Form)>),
}

pub struct Form {
    pub shape: SharedShape,
    pub kind: Kind,
    pub local: Bounds,
}

pub fn aabb_of(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.min, bounds.max)
}

/// The box around a box that has been moved by `pose`.
pub fn placed(bounds: Bounds, pose: &Pose) -> Bounds {
    let half = Mat3::from_quat(pose.rotation).abs() * (bounds.max * 0.5 - bounds.min * 0.5);
    Bounds::around(pose.transform_point(bounds.center()), half)
}

impl Form {
    /// `up` is the world's up in the shape's own frame.
    pub fn of(shape: &SharedShape, mirrored: bool, up: Vec3) -> Result<Self, InputError> {
        let not_finite = || InputError::new("shape", "has a size or a vertex that is not finite");
        let finite = |points: &[Vec3]| {
            points.iter().all(|point| point.is_finite()).then_some(()).ok_or_else(not_finite)
        };
        let (shape, kind) = match shape.as_typed_shape() {
            TypedShape::Cuboid(_) => (shape.clone(), Kind::Cuboid),
            TypedShape::ConvexPolyhedron(hull) => {
                finite(hull.points())?;
                match planes_of(hull) {
                    planes if planes.len() >= 4 => (shape.clone(), Kind::Hull(planes)),
                    // A flat hull has no sides to bound it, but it has triangles that face each way.
                    _ => {
                        let (vertices, triangles) = hull.to_trimesh();
                        let mesh = SharedShape::trimesh(vertices, triangles)
                            .map_err(|error| InputError::new("shape", error.to_string()))?;
                        (mesh, Kind::Mesh { flipped: false })
                    }
                }
            }
            TypedShape::HalfSpace(half) => {
                let normal = half.normal.try_normalize().ok_or_else(not_finite)?;
                return Ok(Self {
                    shape: shape.clone(),
                    kind: Kind::HalfSpace(normal),
                    local: Bounds::EVERYWHERE,
                });
            }
            TypedShape::Triangle(triangle) => {
                (shape.clone(), Kind::Triangle(triangle.vertices().to_owned()))
            }
            TypedShape::TriMesh(mesh) => {
                finite(mesh.vertices())?;
                (shape.clone(), Kind::Mesh { flipped: is_flipped(mesh, mirrored, up) })
            }
            TypedShape::HeightField(field) => {
                field
                    .heights()
                    .data()
                    .iter()
                    .all(|height| height.is_finite())
                    .then_some(())
                    .ok_or_else(not_finite)?;
                (shape.clone(), Kind::HeightField)
            }
            TypedShape::Voxels(voxels) => {
                InputError::check_range(
                    "voxel size",
                    voxels.voxel_size().abs().min_element(),
                    1e-4,
                    1e9,
                )?;
                let signs = voxels.voxel_size().signum();
                let upright = if signs == Vec3::ONE {
                    shape.clone()
                } else {
                    SharedShape::new(voxels.clone().scaled(signs))
                };
                (upright, Kind::Voxels { signs })
            }
            TypedShape::Polyline(line) => {
                finite(line.vertices())?;
                (shape.clone(), Kind::Polyline)
            }
            TypedShape::Compound(compound) => {
                return Self::of_parts(shape, compound.shapes(), mirrored, up);
            }
            _ if shape.as_support_map().is_some() => (unmirrored(shape), Kind::Curved),
            _ => {
                return Err(InputError::new(
                    "shape",
                    "is a custom shape that is not convex, which cannot be scanned",
                ));
            }
        };
        let Aabb { mins, maxs } = shape.compute_local_aabb();
        finite(&[mins, maxs])?;
        let signs = if let Kind::Voxels { signs } = kind { signs } else { Vec3::ONE };
        let (a, b) = (mins * signs, maxs * signs);
        InputError::check_range("size", (a - b).abs().max_element(), 0.0, 1e12)?;
        Ok(Self { shape, kind, local: Bounds::new(a.min(b), a.max(b)) })
    }

    fn of_parts(
        shape: &SharedShape,
        parts: &[(Pose, SharedShape)],
        mirrored: bool,
        up: Vec3,
    ) -> Result<Self, InputError> {
        let part = |(pose, shape): &(Pose, SharedShape)| {
            InputError::check_point("part's pose", pose.transform_point(Vec3::ONE))?;
            Ok((*pose, Self::of(shape, mirrored, pose.rotation.inverse() * up)?))
        };
        let parts: Vec<(Pose, Self)> = parts.iter().map(part).collect::<Result<_, InputError>>()?;
        let boxes = parts.iter().map(|(pose, form)| form.bounds_at(pose));
        let local = boxes
            .clone()
            .reduce(Bounds::union)
            .ok_or_else(|| InputError::new("shape", "has no parts"))?;
        // The compound's own tree is wrong once its parts are mirrored.
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.map(aabb_of).enumerate());
        Ok(Self { shape: shape.clone(), kind: Kind::Parts(tree, parts), local })
    }

    pub fn bounds_at(&self, pose: &Pose) -> Bounds {
        /// Beyond any grid, yet safe to add and multiply.
        const FAR: f32 = 1e15;
        let Kind::HalfSpace(normal) = self.kind else { return placed(self.local, pose) };
        let level = (pose.rotation * normal).abs_diff_eq(Vec3::Y, 1e-7);
        Bounds::new(
            Vec3::splat(-FAR),
            Vec3::new(FAR, if level { pose.translation.y } else { FAR }, FAR),
        )
    }
}

/// Scaling leaves a hull's own normals wrong, so they are worked out from its corners.
fn planes_of(hull: &ConvexPolyhedron) -> Vec<Plane> {
    let middle = hull.points().iter().sum::<Vec3>() / hull.points().len() as f32;
    let planes = hull.faces().iter().filter_map(|face| {
        let indices = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
            [..face.num_vertices_or_edges as usize];
        let corner = |index: &u32| hull.points()[*index as usize];
        let first = corner(indices.first()?);
        let area: Vec3 = indices
            .windows(2)
            .map(|pair| (corner(&pair[0]) - first).cross(corner(&pair[1]) - first))
            .sum();
        let normal = area.try_normalize()? * area.dot(first - middle).signum();
        let offset = hull.points().iter().map(|point| point.dot(normal)).fold(f32::MIN, f32::max);
        Some(Plane { normal, offset })
    });
    planes.collect()
}

/// A mesh with no triangle facing up is surely ground that was wound the other way.
fn is_flipped(mesh: &TriMesh, mirrored: bool, up: Vec3) -> bool {
    let up = if mirrored { -up } else { up };
    let faces_up = mesh
        .triangles()
        .any(|triangle| triangle.scaled_normal().normalize_or_zero().dot(up) > 0.05);
    mirrored == faces_up
}

fn unmirrored(shape: &SharedShape) -> SharedShape {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => SharedShape::ball(ball.radius.abs()),
        TypedShape::Capsule(capsule) => {
            SharedShape::capsule(capsule.segment.a, capsule.segment.b, capsule.radius.abs())
        }
        TypedShape::Cylinder(cylinder) => {
            SharedShape::cylinder(cylinder.half_height.abs(), cylinder.radius.abs())
        }
        TypedShape::RoundCuboid(round) => {
            let half = round.inner_shape.half_extents.abs();
            SharedShape::round_cuboid(half.x, half.y, half.z, round.border_radius)
        }
        TypedShape::RoundCylinder(round) => {
            let inner = round.inner_shape;
            SharedShape::round_cylinder(
                inner.half_height.abs(),
                inner.radius.abs(),
                round.border_radius,
            )
        }
        _ => shape.clone(),
    }
}
