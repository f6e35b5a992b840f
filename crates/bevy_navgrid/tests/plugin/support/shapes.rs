//! Colliders by half sizes, which are the same in both engines.

use super::{
    parry::{math::Pose, shape::SharedShape, utils::Array2},
    *,
};

macro_rules! as_in_parry {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        pub fn $name($($argument: $type),*) -> Collider {
            SharedShape::$name($($argument),*).into()
        }
    )*};
}

as_in_parry! {
    ball(radius: f32);
    capsule_y(half_height: f32, radius: f32);
    cone(half_height: f32, radius: f32);
    cuboid(x: f32, y: f32, z: f32);
    cylinder(half_height: f32, radius: f32);
    polyline(vertices: Vec<Vec3>, indices: Option<Vec<[u32; 2]>>);
    round_cone(half_height: f32, radius: f32, border: f32);
    round_cuboid(x: f32, y: f32, z: f32, border: f32);
    round_cylinder(half_height: f32, radius: f32, border: f32);
    segment(a: Vec3, b: Vec3);
    voxels_from_points(size: Vec3, points: &[Vec3]);
}

pub fn halfspace(normal: Vec3) -> Option<Collider> {
    Some(SharedShape::halfspace(normal.try_normalize()?).into())
}

pub fn convex_hull(points: &[Vec3]) -> Option<Collider> {
    SharedShape::convex_hull(points).map(Into::into)
}

pub fn trimesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<Collider> {
    SharedShape::trimesh(vertices, triangles).ok().map(Into::into)
}

pub fn heightfield(heights: Vec<f32>, rows: usize, columns: usize, scale: Vec3) -> Collider {
    SharedShape::heightfield(Array2::new(rows, columns, heights), scale).into()
}

pub fn compound(parts: Vec<(Vec3, Quat, Collider)>) -> Collider {
    let placed = |(at, turn, part)| (Pose::from_parts(at, turn), shape_of(&part).clone());
    SharedShape::compound(parts.into_iter().map(placed).collect()).into()
}
