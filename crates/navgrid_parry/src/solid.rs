use std::sync::{Arc, OnceLock};

use glam::Vec3;
use navgrid::{Area, Bounds, ColliderId, GoalVolume, InputError, setters};

use super::{
    form::{Form, Kind, placed},
    parry3d::{math::Pose, shape::SharedShape},
};

/// A shape at a pose, and what its surface is like.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solid {
    /// Any Parry shape, with its scale baked in.
    pub shape: SharedShape,
    /// Where it is.
    pub pose: Pose,
    /// The kind of ground on it.
    pub area: Area,
    /// Which area counts where solids lie flush: see [`Surface::priority`](navgrid::Surface::priority).
    pub priority: i16,
    /// Whether its top may be stood on.
    pub walkable: bool,
    /// Whether a negative scale has turned its triangles inside out.
    pub mirrored: bool,
}

impl Solid {
    /// Plain, walkable ground.
    pub fn new(shape: SharedShape, pose: Pose) -> Self {
        Self { shape, pose, area: Area::PLAIN, priority: 0, walkable: true, mirrored: false }
    }

    setters! { with_area(area: Area),
    with_priority(priority: i16), with_walkable(walkable: bool), with_mirrored(mirrored: bool) }
}

impl GoalVolume for Solid {
    fn bounds(&self) -> Bounds {
        let local = self.shape.compute_local_aabb();
        placed(Bounds::new(local.mins.min(local.maxs), local.mins.max(local.maxs)), &self.pose)
    }

    fn distance(&self, point: Vec3) -> f32 {
        let local = self.pose.inverse_transform_point(point);
        match self.shape.as_cuboid() {
            // Parry's own answer is wrong for a mirrored cuboid.
            Some(cuboid) => (local.abs() - cuboid.half_extents.abs()).max(Vec3::ZERO).length(),
            None => self.shape.distance_to_local_point(local, true),
        }
    }
}

/// A solid that has been checked and made ready to scan.
pub(crate) struct Entry {
    pub id: ColliderId,
    pub solid: Solid,
    pub form: Arc<Form>,
    pub bounds: Bounds,
    /// The shadow of its own box, which a turn about the vertical does not change.
    pub patch_size: f32,
    /// The world's up in the shape's frame when the form was made.
    up: Vec3,
    pub fingerprint: OnceLock<u64>,
}

impl Entry {
    /// Reuses the form of `old` if the solid has only moved.
    pub fn new(id: ColliderId, mut solid: Solid, old: Option<&Self>) -> Result<Self, InputError> {
        InputError::check_range(
            "translation",
            solid.pose.translation.abs().element_sum(),
            0.0,
            1e12,
        )?;
        InputError::check_range("rotation's length", solid.pose.rotation.length(), 0.5, 2.0)?;
        solid.pose.rotation = solid.pose.rotation.normalize();
        let up = solid.pose.rotation.inverse() * Vec3::Y;
        let serves = |old: &&Self| {
            // Which side of a mesh is its ground depends on how it lies.
            let has_meshes = matches!(old.form.kind, Kind::Mesh { .. } | Kind::Parts(..));
            Arc::ptr_eq(&old.solid.shape.0, &solid.shape.0)
                && old.solid.mirrored == solid.mirrored
                && (!has_meshes || old.up.abs_diff_eq(up, 1e-6))
        };
        let (form, up) = match old.filter(serves) {
            Some(old) => (old.form.clone(), old.up),
            None => (Arc::new(Form::of(&solid.shape, solid.mirrored, up)?), up),
        };
        let size = form.local.size();
        let faces = Vec3::new(size.y * size.z, size.x * size.z, size.x * size.y);
        let patch_size =
            faces.min(Vec3::splat(1e30)).dot((solid.pose.rotation.inverse() * Vec3::Y).abs());
        Ok(Self {
            id,
            patch_size,
            bounds: form.bounds_at(&solid.pose),
            form,
            solid,
            up,
            fingerprint: OnceLock::new(),
        })
    }
}
