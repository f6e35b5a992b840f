//! What the tests need of an engine, from Rapier.

use bevy::ecs::system::SystemParam;
pub use bevy_rapier3d::{parry, prelude::*};

use super::*;

pub const STATIC: RigidBody = RigidBody::Fixed;
pub const KINEMATIC: RigidBody = RigidBody::KinematicPositionBased;
pub const PHYSICS_BEGINS: PhysicsSet = PhysicsSet::SyncBackend;
pub const PLUGIN_NAME: &str = "RapierPhysicsPlugin";

/// What the engine keeps on an entity, and a clone must not have.
pub type Handles = (RapierColliderHandle, RapierContextEntityLink);

pub fn physics() -> impl Plugin {
    RapierPhysicsPlugin::<NoUserData>::default()
}

pub fn fixed_physics() -> impl Plugin {
    RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule()
}

pub fn pause_physics(world: &mut World, is_paused: bool) {
    let mut configurations = world.query::<&mut RapierConfiguration>();
    configurations.single_mut(world).unwrap().physics_pipeline_active = !is_paused;
}

pub fn shape_of(collider: &Collider) -> &parry::shape::SharedShape {
    &collider.raw
}

pub fn in_layers(memberships: u32) -> CollisionGroups {
    CollisionGroups::new(Group::from_bits_retain(memberships), Group::ALL)
}

pub fn moving_at(linear: Vec3) -> impl Bundle {
    Velocity::linear(linear)
}

/// A kinematic body that physics moves.
pub fn sailing_at(linear: Vec3, angular: Vec3) -> impl Bundle {
    (RigidBody::KinematicVelocityBased, Velocity { linear, angular })
}

/// The engine's own queries.
#[derive(SystemParam)]
pub struct Probe<'w, 's>(ReadRapierContext<'w, 's>);

impl Probe<'_, '_> {
    /// What a shape hits first, and after which share of the way.
    pub fn sweep(
        &self,
        (shape, from, way): (&Collider, Vec3, Vec3),
        counts: &dyn Fn(Entity) -> bool,
    ) -> Option<(Entity, f32)> {
        let options =
            ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: true, ..default() };
        let (context, filter) = (self.0.single().unwrap(), QueryFilter::new().predicate(&counts));
        let hit = context.cast_shape(from, Quat::IDENTITY, way, &*shape.raw, options, filter);
        hit.map(|(entity, hit)| (entity, hit.time_of_impact))
    }

    /// The normal at each collider that a line meets.
    pub fn normals(&self, from: Vec3, way: Vec3, counts: &dyn Fn(Entity) -> bool) -> Vec<Vec3> {
        let (mut normals, filter) = (Vec::new(), QueryFilter::new().predicate(&counts));
        let (direction, length) = way.normalize_and_length();
        self.0.single().unwrap().intersect_ray(from, direction, length, true, filter, |_, hit| {
            normals.push(hit.normal);
            true
        });
        normals
    }
}
