//! A collider, whichever release of Parry its shape comes from.

use std::{any::Any, fmt::Debug, sync::Arc};

use bevy::prelude::*;
use navgrid::{Area, Bounds, GoalVolume, InputError};

/// The sides of the hull that both engines make of a round shape that is scaled unevenly.
pub const SUBDIVISIONS: u32 = 10;

/// A shape with its scale baked in.
pub trait Shape: Any + Debug + Send + Sync {
    /// The same for two shapes only if they are alike: the address of what it is made of, and
    /// the scale that is applied to that.
    fn identity(&self) -> (usize, Vec3);
    fn bounds(&self, pose: Pose) -> Bounds;
    fn distance(&self, pose: Pose, point: Vec3) -> f32;
    /// Adds points whose hull holds it.
    fn add_outline(&self, pose: Pose, points: &mut Vec<Vec3>);
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub translation: Vec3,
    pub rotation: Quat,
}

impl Pose {
    /// A transform's pose, if that and the `scale` that the engine gives a shape can be used.
    pub fn checked(translation: Vec3, rotation: Quat, scale: Vec3) -> Result<Self, InputError> {
        InputError::check_point("translation", translation)?;
        if !scale.is_finite() || !rotation.is_finite() || snapped(scale).cmpeq(Vec3::ZERO).any() {
            return Err(InputError::new(
                "Transform",
                format!(
                    "has scale {scale} and rotation {rotation}, but both must be finite, and no \
                     scale zero"
                ),
            ));
        }
        Ok(Self { translation, rotation })
    }

    /// About the radians between two rotations. Unlike an arc cosine, it is precise near zero.
    pub fn turn_to(&self, other: &Self) -> f32 {
        let (a, b) = (self.rotation, other.rotation);
        2.0 * (a - b).length().min((a + b).length())
    }
}

/// Without the rounding errors that a turn leaves in the scale of a `GlobalTransform`.
pub fn snapped(scale: Vec3) -> Vec3 {
    (scale * 1e4).round() / 1e4
}

/// What a collider is like to walk on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub area: Area,
    pub priority: i16,
    pub walkable: bool,
}

#[derive(Clone, Debug)]
pub struct Solid {
    pub shape: Arc<dyn Shape>,
    pub pose: Pose,
    pub ground: Ground,
    /// Whether a negative scale has turned its triangles inside out.
    pub mirrored: bool,
}

impl Solid {
    pub fn new(shape: impl Shape, pose: Pose) -> Self {
        let ground = Ground { area: Area::PLAIN, priority: 0, walkable: true };
        Self { shape: Arc::new(shape), pose, ground, mirrored: false }
    }

    /// Whether the two differ in their poses at most.
    pub fn is_same_thing(&self, other: &Self) -> bool {
        self.shape.identity() == other.shape.identity()
            && (self.ground, self.mirrored) == (other.ground, other.mirrored)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.is_same_thing(other) && self.pose == other.pose
    }

    pub fn local_bounds(&self) -> Bounds {
        self.shape.bounds(Pose::default())
    }
}

impl GoalVolume for Solid {
    fn bounds(&self) -> Bounds {
        self.shape.bounds(self.pose)
    }

    fn distance(&self, point: Vec3) -> f32 {
        self.shape.distance(self.pose, point)
    }
}

/// Makes a type a [`Shape`], and lets the `ParryGeometry` of `$scan` hold those.
///
/// The type has `key()`, which is its identity, `measured()`, which gives a `SharedShape` of
/// `$parry` quickly, and `scanned()`, which gives the exact one and runs off the main thread.
macro_rules! scan_with_parry {
    ($shape:ty, $($parry:ident)::+, $($scan:ident)::+) => {
        const _: () = {
            use std::{any::Any, sync::Arc};

            use navgrid::{Bounds, Claim, ColliderId, Geometry, GoalVolume, InputError};
            use $($parry)::+ as parry;
            use $($scan)::+ as scan;
            use $crate::{
                backend::{
                    colliders::solid::{Ground, Pose, Shape, Solid},
                    contract::ColliderSet,
                },
                grid::pending::ColliderShape,
            };

            fn parry_pose(pose: Pose) -> parry::math::Pose {
                parry::math::Pose::from_parts(pose.translation, pose.rotation)
            }

            /// A mesh may lie askew in its own frame, so its vertices are used.
            fn outline(shape: &dyn parry::shape::Shape, pose: parry::math::Pose, points: &mut Vec<Vec3>) {
                if let Some(compound) = shape.as_compound() {
                    let parts = compound.shapes().iter();
                    return parts.for_each(|(inner, part)| outline(&**part, pose * *inner, points));
                }
                let vertices = shape.as_trimesh().map(|mesh| mesh.vertices());
                let vertices = vertices.or(shape.as_convex_polyhedron().map(|hull| hull.points()));
                let corners = shape.compute_local_aabb().vertices();
                points.extend(vertices.unwrap_or(&corners).iter().map(|point| pose * *point));
            }

            impl Shape for $shape {
                fn identity(&self) -> (usize, Vec3) {
                    self.key()
                }

                fn bounds(&self, pose: Pose) -> Bounds {
                    scan::Solid::new(self.measured().clone(), parry_pose(pose)).bounds()
                }

                fn distance(&self, pose: Pose, point: Vec3) -> f32 {
                    scan::Solid::new(self.measured().clone(), parry_pose(pose)).distance(point)
                }

                fn add_outline(&self, pose: Pose, points: &mut Vec<Vec3>) {
                    outline(&**self.measured(), parry_pose(pose), points);
                }
            }

            impl ColliderSet for scan::ParryGeometry {
                fn insert(&mut self, id: ColliderId, shape: &ColliderShape) -> Result<Claim, InputError> {
                    let solid: &Solid = shape.downcast_ref().expect("backends report only solids");
                    let shape: &dyn Any = &*solid.shape;
                    let shape: &$shape = shape.downcast_ref().expect("one engine is scanned");
                    let Ground { area, priority, walkable } = solid.ground;
                    let solid = scan::Solid::new(shape.scanned().clone(), parry_pose(solid.pose))
                        .with_area(area)
                        .with_priority(priority)
                        .with_walkable(walkable)
                        .with_mirrored(solid.mirrored);
                    let bounds = Self::insert(self, id, solid)?;
                    Ok(if walkable { Claim::Ground(bounds) } else { Claim::Presence(bounds) })
                }

                fn measure(&self, shape: &ColliderShape) -> Bounds {
                    shape.downcast_ref::<Solid>().expect("backends report only solids").bounds()
                }

                fn remove(&mut self, id: ColliderId) {
                    Self::remove(self, id);
                }

                fn bounds(&self, id: ColliderId) -> Option<Bounds> {
                    Self::bounds(self, id)
                }

                fn geometry(&self) -> Arc<dyn Geometry> {
                    Arc::new(self.clone())
                }

                fn boxed_clone(&self) -> Box<dyn ColliderSet> {
                    Box::new(self.clone())
                }
            }
        };
    };
}
pub(crate) use scan_with_parry;
