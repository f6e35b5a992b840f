//! Finds the colliders that Rapier has yet to make.

use bevy::prelude::*;

use crate::backend::colliders::loading::Finder;

/// Rapier has these two only with its `async-collider` feature, which needs the renderer. A glob
/// import in an inner scope shadows the stand-ins if the game has turned that on.
pub fn loading_colliders(world: &mut World) -> Finder {
    #[derive(Component)]
    #[allow(dead_code, reason = "shadowed in builds that have the real one")]
    struct AsyncCollider;
    #[derive(Component)]
    #[allow(dead_code, reason = "shadowed in builds that have the real one")]
    struct AsyncSceneCollider;
    {
        #[allow(unused_imports, reason = "brings nothing in builds without the feature")]
        use bevy_rapier3d::geometry::*;
        type IsLoading = Or<(With<AsyncCollider>, With<AsyncSceneCollider>)>;
        let mut query = world.query_filtered::<(Entity, Has<AsyncCollider>), IsLoading>();
        Box::new(move |world| query.iter(world).collect())
    }
}
