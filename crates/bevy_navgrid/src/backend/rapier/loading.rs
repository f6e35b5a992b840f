//! Holds the grid back until the level's colliders are there.

use bevy::prelude::*;
use bevy_rapier3d::plugin::RapierContextInitialization;

use super::{components::NavIgnore, tracker::ColliderTracker};
use crate::{
    grid::{state::GridState, status::Hold},
    warning::Warnings,
};

/// Rapier has these two only with its `async-collider` feature, which needs the renderer. A glob
/// import in an inner scope shadows the stand-ins if the game has turned that on.
fn loading_collider(
    world: &mut World,
) -> impl FnMut(&World) -> Option<Entity> + Send + Sync + use<> {
    #[derive(Component)]
    #[allow(dead_code, reason = "shadowed in builds that have the real one")]
    struct AsyncCollider;
    #[derive(Component)]
    #[allow(dead_code, reason = "shadowed in builds that have the real one")]
    struct AsyncSceneCollider;
    {
        #[allow(unused_imports, reason = "brings nothing in builds without the feature")]
        use bevy_rapier3d::geometry::*;
        let mut query = world.query_filtered::<Entity, (Or<(With<AsyncCollider>, With<AsyncSceneCollider>)>, Without<NavIgnore>)>();
        move |world| query.iter(world).next()
    }
}

type Finder = Box<dyn FnMut(&World) -> Option<Entity> + Send + Sync>;

pub fn hold_for_colliders(world: &mut World, mut finder: Local<Option<Finder>>) {
    let loading =
        finder.get_or_insert_with(|| Box::new(loading_collider(world)))(world).map(|entity| Hold {
            what: "an async collider",
            entity: Some(entity),
            advice: Some("check that its asset loads, or mark it `NavIgnore`"),
        });
    let empty = world.resource::<ColliderTracker>().is_empty().then_some(Hold {
        what: "a collider to scan",
        entity: None,
        advice: Some("the level needs a `Collider` that is no sensor and is not on a moving body"),
    });
    world.resource_mut::<GridState>().readiness.hold = loading.or(empty);
}

pub fn check_for_rapier(
    rapier: Option<Res<RapierContextInitialization>>,
    mut warnings: ResMut<Warnings>,
) {
    if rapier.is_none() {
        let line = "app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());";
        warnings.always(format!("Rapier's plugin is missing; add `{line}`"));
    }
}
