//! Holds the grid back until the level's colliders are there.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemState},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_asset::{AssetServer, Assets, LoadState};
use bevy_mesh::{Mesh, Mesh3d};

use super::{components::NavIgnore, engine::Engine, role::lineage, tracker::ColliderTracker};
use crate::{
    grid::{
        access::{GridMut, GridsMut},
        status::Hold,
    },
    space::{Space, membership::Spaces},
    warning::Warnings,
};

/// An engine makes a collider in its first run with the mesh. The others allow for the order of systems.
const MOST_CHANCES: u32 = 3;

/// Lists the entities whose colliders are still to be made, and whether each uses its own mesh.
pub type Finder = Box<dyn FnMut(&World) -> Vec<(Entity, bool)> + Send + Sync>;

/// How an engine makes colliders later.
pub struct Loader {
    pub component: &'static str,
    /// What the grid is then said to wait for.
    pub what: &'static str,
    pub finder: fn(&mut World) -> Finder,
}

#[derive(Default)]
pub struct Loading {
    finder: Option<Finder>,
    /// The frames in which the engine has run since each entity's mesh was there.
    chances: EntityHashMap<u32>,
}

pub fn hold_for_colliders<E: Engine>(
    world: &mut World,
    mut loading: Local<Loading>,
    grids: &mut SystemState<(GridsMut, Spaces, Res<ColliderTracker>)>,
    runs: &mut QueryState<(), Changed<E::Heartbeat>>,
) {
    let Loader { component, what, finder } = E::LOADER;
    let waiting = loading.finder.get_or_insert_with(|| finder(world))(world);
    let (has_run, chances) =
        (runs.iter(world).next().is_some(), std::mem::take(&mut loading.chances));
    let mut holders = Vec::new();
    for (entity, is_own_mesh) in waiting {
        if lineage(world, entity).any(|at| at.contains::<NavIgnore>()) {
            continue;
        }
        let mesh = world.get::<Mesh3d>(entity).filter(|_| is_own_mesh).map(|mesh| mesh.id());
        let load = mesh
            .zip(world.get_resource::<AssetServer>())
            .map(|(mesh, server)| server.load_state(mesh));
        let is_there = mesh
            .zip(world.get_resource::<Assets<Mesh>>())
            .is_some_and(|(mesh, all)| all.contains(mesh));
        let chances = if is_there {
            chances.get(&entity).unwrap_or(&0).saturating_add(has_run.into())
        } else {
            0
        };
        loading.chances.extend(is_there.then_some((entity, chances)));
        let cause = match load {
            Some(LoadState::Failed(error)) => format!("its mesh did not load: {error}"),
            _ if chances > MOST_CHANCES => {
                format!("{} can make no collider of its mesh", E::USAGE.name)
            }
            _ => {
                holders.push(entity);
                continue;
            }
        };
        world.resource_mut::<Warnings>().once(Some(entity), component, || {
            format!("the `{component}` is not waited for: {cause}")
        });
    }
    let Ok((mut grids, spaces, tracker)) = grids.get_mut(world) else { return };
    let holders: HashMap<Space, Entity> =
        holders.into_iter().rev().map(|entity| (spaces.of(entity), entity)).collect();
    for GridMut { space, state, .. } in grids.iter() {
        let loading = holders.get(&space).map(|entity| Hold {
            what,
            entity: Some(*entity),
            advice: Some("check that its asset loads, or mark it `NavIgnore`"),
        });
        // A game may have all its ground in spaces.
        let is_a_fault = space != Space::WORLD || tracker.len() == 0;
        let empty =
            tracker.levels.get(&space).is_none_or(|level| level.len() == 0).then_some(Hold {
                what: "a collider to scan",
                entity: None,
                advice: is_a_fault.then_some(
                    "the level needs a `Collider` that is no sensor and is not on a moving body",
                ),
            });
        state.readiness.is_empty =
            empty.is_some() && loading.is_none() && state.inbox.complete_until.is_none();
        state.readiness.hold = loading.or(empty);
    }
}
