//! What the tests need of an engine, from Avian.

use avian3d::{collision::collider::ColliderCachePlugin, prelude::*};
pub use avian3d::{
    parry,
    prelude::{
        Collider, ColliderDisabled, LinearVelocity, LockedAxes, RigidBody, RigidBodyDisabled,
        Sensor,
    },
};
use bevy::{app::PluginGroupBuilder, ecs::system::SystemParam, mesh::Mesh, prelude::*};

pub const STATIC: RigidBody = RigidBody::Static;
pub const KINEMATIC: RigidBody = RigidBody::Kinematic;
pub const PHYSICS_BEGINS: PhysicsSystems = PhysicsSystems::First;
pub const PLUGIN_NAME: &str = "PhysicsPlugins";

/// What the engine keeps on an entity, and a clone must not have.
pub type Handles = (avian3d::collider_tree::ColliderTreeProxyKey, ColliderOf);

/// With what Avian needs of `DefaultPlugins`, and one substep, since few tests have forces.
pub fn physics() -> PluginGroupBuilder {
    PhysicsPlugins::default().build().disable::<ColliderCachePlugin>().add(|app: &mut App| {
        app.insert_resource(SubstepCount(1)).init_resource::<Assets<Mesh>>();
    })
}

pub fn fixed_physics() -> PluginGroupBuilder {
    physics()
}

pub fn pause_physics(world: &mut World, is_paused: bool) {
    let mut time = world.resource_mut::<Time<Physics>>();
    if is_paused { time.pause() } else { time.unpause() }
}

pub fn shape_of(collider: &Collider) -> &parry::shape::SharedShape {
    collider.shape_scaled()
}

pub fn in_layers(memberships: u32) -> CollisionLayers {
    CollisionLayers::new(LayerMask(memberships), LayerMask::ALL)
}

pub fn controller_for(_: &bevy_navgrid::Profile) -> RigidBody {
    RigidBody::Kinematic
}

pub fn moving_at(linear: Vec3) -> impl Bundle {
    LinearVelocity(linear)
}

/// A kinematic body that physics moves.
pub fn sailing_at(linear: Vec3, angular: Vec3) -> impl Bundle {
    (RigidBody::Kinematic, LinearVelocity(linear), AngularVelocity(angular))
}

/// The engine's own queries.
#[derive(SystemParam)]
pub struct Probe<'w, 's>(SpatialQuery<'w, 's>);

impl Probe<'_, '_> {
    /// What a shape hits first, and after which share of the way.
    pub fn sweep(
        &self,
        (shape, from, way): (&Collider, Vec3, Vec3),
        counts: &dyn Fn(Entity) -> bool,
    ) -> Option<(Entity, f32)> {
        let (direction, length) = Dir3::new_and_length(way).ok()?;
        let (config, all) = (ShapeCastConfig::from_max_distance(length), default());
        let hit = self.0.cast_shape_predicate(
            shape,
            from,
            Quat::IDENTITY,
            direction,
            &config,
            &all,
            counts,
        );
        hit.map(|hit| (hit.entity, hit.distance / length))
    }

    /// The normal at each collider that a line meets.
    pub fn normals(&self, from: Vec3, way: Vec3, counts: &dyn Fn(Entity) -> bool) -> Vec<Vec3> {
        let Ok((direction, length)) = Dir3::new_and_length(way) else { return Vec::new() };
        let hits = self.0.ray_hits(from, direction, length, u32::MAX, true, &default());
        hits.into_iter().filter(|hit| counts(hit.entity)).map(|hit| hit.normal).collect()
    }
}
