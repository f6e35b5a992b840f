//! Rolls navigation back with bevy_ggrs.

use bevy::prelude::*;
use bevy_ggrs::{
    LoadWorld, LoadWorldSystems, Rollback, RollbackApp, RollbackDespawnCommandExtension,
    RollbackDespawned, SaveWorld, SaveWorldSystems,
};

use super::{snapshot::NavSnapshot, state::retire};
use crate::{clock::Lockstep, graveyard::Graveyard};

/// Has bevy_ggrs save, check and restore a [`NavSnapshot`] with every frame of its own.
///
/// Despawn what has navigation components with `despawn_rollback`, which keeps the entity's id.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ggrs::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// App::new()
///     .add_plugins((MinimalPlugins, GgrsPlugin::<GgrsConfig<u8>>::default()))
///     .add_plugins((NavGridPlugin::tile_map(default()).in_lockstep(GgrsSchedule), NavGridRollbackPlugin));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct NavGridRollbackPlugin;

/// What was last saved, or is to be loaded.
#[derive(Resource, Clone)]
struct Latest(NavSnapshot);

impl Plugin for NavGridRollbackPlugin {
    fn build(&self, app: &mut App) {
        let take = |world: &mut World| world.insert_resource(Latest(NavSnapshot::take(world)));
        let restore = |world: &mut World| world.resource::<Latest>().0.clone().restore(world);
        app.insert_resource(Latest(NavSnapshot::take(&World::new())))
            .rollback_resource_with_clone::<Latest>()
            .checksum_resource::<Latest>(|latest| latest.0.checksum())
            .add_systems(SaveWorld, take.before(SaveWorldSystems::Checksum))
            // Last, since the game's own entities and colliders must be back by then.
            .add_systems(LoadWorld, restore.after(LoadWorldSystems::Mapping))
            .add_observer(retire::<RollbackDespawned>);
    }

    // Here, so that the order of the plugins does not matter.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<Lockstep>() {
            return warn!(
                "`NavGridRollbackPlugin` cannot keep peers together; add `NavGridPlugin` with \
                 `.in_lockstep(GgrsSchedule)`"
            );
        }
        app.world_mut().resource_mut::<Graveyard>().undertaker = Some(despawn_for_rollback);
    }
}

fn despawn_for_rollback(world: &mut World, entity: Entity) -> bool {
    let is_tracked = world.get::<Rollback>(entity).is_some();
    if is_tracked {
        world.commands().entity(entity).despawn_rollback();
        world.flush();
    }
    is_tracked
}
