//! What Avian's colliders mean.

use std::sync::{Arc, OnceLock};

use avian3d::{parry::shape::SharedShape, physics_transform::PhysicsTransformConfig, prelude::*};
use bevy::prelude::*;
use navgrid::InputError;

use super::Avian;
use crate::{
    backend::{
        colliders::{
            engine::Engine,
            loading::{Finder, Loader},
            solid::{Pose, SUBDIVISIONS, Solid, scan_with_parry, snapped},
        },
        presence::{AVIAN, Usage},
    },
    warning::Warnings,
};

/// The last bits of the scale that Avian has baked in depend on whether it has run yet. What is
/// scanned must not, or a saved grid would seem stale.
#[derive(Debug)]
struct AvianShape {
    collider: Collider,
    scale: Vec3,
    scaled: OnceLock<SharedShape>,
}

impl AvianShape {
    fn key(&self) -> (usize, Vec3) {
        (Arc::as_ptr(&self.collider.shape().0).addr(), self.scale)
    }

    fn measured(&self) -> &SharedShape {
        match self.collider.scale().abs_diff_eq(self.scale, 1e-4) {
            true => self.collider.shape_scaled(),
            false => self.scanned(),
        }
    }

    fn scanned(&self) -> &SharedShape {
        self.scaled.get_or_init(|| {
            let mut collider = self.collider.clone();
            collider.set_scale(self.scale, SUBDIVISIONS);
            collider.shape_scaled().clone()
        })
    }
}

scan_with_parry!(AvianShape, avian3d::parry, navgrid_parry::avian);

/// Stands for a component that Avian does not have.
#[derive(Component)]
pub enum Absent<const NTH: u8> {}

impl Engine for Avian {
    const USAGE: &'static Usage = &AVIAN;
    const LOADER: Loader = Loader {
        component: "ColliderConstructor",
        what: "a collider constructor",
        finder: loading_colliders,
    };
    const ROUNDS_POSES: bool = true;

    type Collider = Collider;
    type Sensor = Sensor;
    type ColliderDisabled = ColliderDisabled;
    type Scale = Absent<0>;
    type Layers = CollisionLayers;
    type Body = RigidBody;
    type BodyDisabled = RigidBodyDisabled;
    type Controller = Absent<1>;
    type ContextLink = Absent<2>;
    type DefaultContext = Absent<3>;
    type ChosenContext = Absent<4>;
    // Avian takes away a constructor that has failed.
    type Heartbeat = Absent<5>;

    fn moves(body: &RigidBody) -> bool {
        !body.is_static()
    }

    fn memberships(layers: Option<&CollisionLayers>) -> u32 {
        layers.copied().unwrap_or_default().memberships.0
    }

    fn context(link: &Absent<2>) -> Entity {
        match *link {}
    }

    fn solid_of(
        collider: &Collider,
        transform: &GlobalTransform,
        _: Option<&Absent<0>>,
    ) -> Result<Solid, InputError> {
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        let pose = Pose::checked(translation, rotation, scale)?;
        let (collider, scale) = (collider.clone(), snapped(scale).abs());
        Ok(Solid::new(AvianShape { collider, scale, scaled: OnceLock::new() }, pose))
    }
}

fn loading_colliders(world: &mut World) -> Finder {
    type IsLoading = Or<(With<ColliderConstructor>, With<ColliderConstructorHierarchy>)>;
    let mut query = world.query_filtered::<(Entity, Has<ColliderConstructor>), IsLoading>();
    Box::new(move |world| query.iter(world).collect())
}

pub fn check_transforms_are_kept(
    config: Option<Res<PhysicsTransformConfig>>,
    mut warnings: ResMut<Warnings>,
) {
    if config.is_some_and(|config| !config.position_to_transform || !config.transform_to_position) {
        warnings.always(
            "`PhysicsTransformConfig` parts `Position` from `Transform`, and navigation reads and \
             moves only the `Transform`; copy each to the other"
                .into(),
        );
    }
}
