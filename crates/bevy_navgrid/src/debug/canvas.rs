//! Puts the view's meshes on the screen, in 3D or in a plane.

use bevy::{
    ecs::system::SystemParam,
    light::{NotShadowCaster, NotShadowReceiver},
    mesh::PrimitiveTopology,
    prelude::*,
};

use super::{
    material::{FlatMaterial, Materials},
    spaces::Roots,
};
use crate::space::{Space, frames::Frames};

#[derive(SystemParam)]
pub struct Canvas<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub frames: Res<'w, Frames>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: Option<Res<'w, Materials>>,
    flat: Option<Res<'w, FlatMaterial>>,
    roots: ResMut<'w, Roots>,
}

impl Canvas<'_, '_> {
    /// Shows a mesh at a place in a grid's coordinates.
    pub fn show(
        &mut self,
        name: &'static str,
        mesh: Mesh,
        (space, place): (Space, Vec3),
        sees_through: bool,
    ) -> Entity {
        let is_lines = mesh.primitive_topology() == PrimitiveTopology::LineList;
        let (mesh, plane) = (self.meshes.add(mesh), self.frames.projection.plane());
        let mut entity = self.commands.spawn(Name::new(name));
        if plane.is_some() {
            // Things in 2D are drawn in the order of their origins.
            let place = place + Vec3::Y * f32::from(is_lines);
            entity.insert((Mesh2d(mesh), Transform::from_translation(place)));
            self.flat.iter().for_each(|flat| _ = entity.insert(flat.0.clone()));
        } else {
            let place = Transform::from_translation(place);
            entity.insert((Mesh3d(mesh), place, NotShadowCaster, NotShadowReceiver));
            self.materials.iter().for_each(|all| all.apply(&mut entity, is_lines, sees_through));
        }
        self.roots.adopt(space, plane, &mut entity);
        entity.id()
    }
}
