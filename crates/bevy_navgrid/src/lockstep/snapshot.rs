//! Takes and restores the whole state of navigation.

use std::{fmt, sync::Arc};

use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashSet, world::WorldId},
    prelude::*,
};
use navgrid::{Bounds, Grid};

use super::{
    checksum::Ledger,
    column::{Moment, Restore, Saved, holders},
    state,
};
use crate::{
    clock::{Clock, Lockstep},
    graveyard::{Era, Graveyard, Helper, bury, exhume},
    grid::nav_grid::{NavGrid, NavGridChanged},
    news::{Bookmarks, Restoring},
    platform::docks::Docks,
    requests::queue::{Client, RequestQueue},
    settings::ActiveSettings,
    space::{
        Space,
        components::{InSpace, NavSpace},
        frames::Frames,
        parts::{Own, Parts, part_of, part_of_mut},
    },
    turns::Roll,
    warning::Warnings,
};

/// All of navigation between two ticks: the grids, the scans and requests under way, every
/// navigation component, and each agent's `Transform`.
///
/// It shares the grids' tiles, so its cost follows the number of agents. A clone costs nothing. In
/// [lockstep](crate::NavGridPlugin::in_lockstep), the ticks after a restore repeat themselves to the bit.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, NavGridPlugin::tile_map(default()).in_lockstep(FixedUpdate)));
/// let world = app.world_mut();
///
/// let saved = NavSnapshot::take(world);
/// world.run_schedule(FixedUpdate);
/// let first = NavSnapshot::take(world).checksum();
///
/// saved.restore(world);
/// world.run_schedule(FixedUpdate);
/// assert_eq!(NavSnapshot::take(world).checksum(), first);
/// ```
#[derive(Clone)]
pub struct NavSnapshot(Option<Arc<Contents>>);

struct Contents {
    world: WorldId,
    taken: Tick,
    tick: u64,
    marks: Bookmarks,
    roll: Roll,
    buried: Vec<Entity>,
    _era: Era,
    parts: Vec<Box<dyn Saved>>,
}

impl fmt::Debug for NavSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("NavSnapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl NavSnapshot {
    /// Take it before the plugin's phases or after them, and not between two. In a world with no
    /// `NavGridPlugin` it is empty.
    pub fn take(world: &World) -> Self {
        let Some(yard) = world.get_resource::<Graveyard>() else { return Self(None) };
        // So that whatever is spawned from now on is newer.
        let taken = world.as_unsafe_world_cell_readonly().increment_change_tick();
        let marks = world.resource::<Bookmarks>();
        Self(Some(Arc::new(Contents {
            world: world.id(),
            taken,
            tick: world.resource::<Clock>().frame,
            marks: marks.clone(),
            roll: world.resource::<Roll>().clone(),
            buried: yard.buried().collect(),
            _era: yard.era(taken),
            parts: state::take(&Moment { world, tick: taken, marks }),
        })))
    }

    /// Puts everything back, as often as is wanted. Navigation components that have been added or
    /// removed since are removed or added.
    ///
    /// Spawning and despawning are the game's job, and so are its colliders and the places of what was
    /// no agent then: undo those first. An entity that is newer than the snapshot keeps the game's
    /// components, and plans afresh. One that is gone stays so, with a [`NavWarning`](crate::NavWarning).
    pub fn restore(&self, world: &mut World) {
        let Some(saved) = self.0.as_deref() else { return };
        if saved.world == world.id() {
            saved.restore(world);
        } else if let Some(mut warnings) = world.get_resource_mut::<Warnings>() {
            warnings.always(
                "the `NavSnapshot` is not restored, since it was taken in another `World`".into(),
            );
        }
    }

    /// How many ticks had run when it was taken.
    pub fn tick(&self) -> u64 {
        self.0.as_ref().map_or(0, |saved| saved.tick)
    }

    /// A number that is the same on peers that agree. It covers the cells, the agents' places, orders
    /// and motion, gates, platforms and answers, and no entity's id.
    pub fn checksum(&self) -> u64 {
        self.ledger(false).0
    }

    /// The figures behind the [`checksum`](Self::checksum), a line for each thing. Compare two peers'
    /// to see where they parted. Its wording may change in any release.
    pub fn report(&self) -> String {
        self.ledger(true).1
    }

    fn ledger(&self, keeps_text: bool) -> (u64, String) {
        let Some(saved) = self.0.as_deref() else { return default() };
        let mut ledger = Ledger::new(&saved.roll, keeps_text);
        saved.parts.iter().for_each(|part| part.enter(&mut ledger));
        ledger.finish()
    }
}

fn spaces(world: &World) -> Vec<Space> {
    let spaces = holders::<Own<NavGrid>, NavSpace>(world).map(Space::of);
    [Space::WORLD].into_iter().chain(spaces).collect()
}

impl Contents {
    fn restore(&self, world: &mut World) {
        world.flush();
        let base = world.change_tick();
        (0..=Bookmarks::UNSEEN).for_each(|_| _ = world.increment_change_tick());
        let grid_of = |space| Some((space, part_of::<NavGrid>(world, space)?.grid.clone()));
        let grids = Vec::from_iter(spaces(world).into_iter().filter_map(grid_of));
        let roll = world.resource::<Roll>().clone();

        let (newcomers, missing) = default();
        let mut restore = Restore { world, taken: self.taken, base, newcomers, missing };
        restore.world.insert_resource(Restoring);
        self.restore_graves(&mut restore);
        self.parts.iter().for_each(|part| part.restore(&mut restore));
        let Restore { newcomers, missing, .. } = restore;
        world.remove_resource::<Restoring>();
        world.insert_resource(self.marks.moved_to(base, self.taken));
        world.insert_resource(self.roll.clone());
        admit(world, &newcomers, &roll);
        announce(world, grids);

        let mut warnings = world.resource_mut::<Warnings>();
        if let Some(gone) = missing.iter().min() {
            warnings.once_on(*gone, "missing", || {
                "it was despawned after the `NavSnapshot` that is restored, so the replay lacks \
                 it; keep it disabled and without its navigation components while a snapshot has \
                 it, as bevy_ggrs's `despawn_rollback` does"
                    .into()
            });
            forget(world, &missing);
        }
        if !world.contains_resource::<Lockstep>() {
            search_again(world);
        }
    }

    fn restore_graves(&self, restore: &mut Restore) {
        let buried = EntityHashSet::from_iter(restore.world.resource::<Graveyard>().buried());
        let then = EntityHashSet::from_iter(self.buried.iter().copied());
        for &entity in buried.difference(&then) {
            if !restore.is_newcomer(entity) {
                exhume(restore.world, entity);
            }
        }
        let helpers =
            holders::<Helper, Helper>(restore.world).filter(|helper| restore.is_newcomer(*helper));
        for entity in Vec::from_iter(helpers.chain(then).filter(|entity| !buried.contains(entity)))
        {
            bury(restore.world, entity);
        }
    }
}

/// Takes in those that the snapshot knows nothing of, in the turns that they had.
fn admit(world: &mut World, newcomers: &EntityHashSet, roll: &Roll) {
    let mut turns =
        Vec::from_iter(newcomers.iter().filter_map(|new| Some((roll.turn_of(*new)?, *new))));
    turns.sort_unstable();
    turns
        .into_iter()
        .for_each(|(turn, entity)| world.resource_mut::<Roll>().add(entity, turn.id()));
    let parts = world.resource::<Parts>().clone();
    for &entity in newcomers {
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        if entity.contains::<Own<NavGrid>>() {
            parts.give(&mut entity);
        }
        if (entity.contains::<NavSpace>() || entity.contains::<InSpace>())
            && entity.resource::<Frames>().projection.plane().is_none()
        {
            entity.resource_mut::<Frames>().begin_use();
        }
    }
}

/// Does for those that are gone what their despawning did.
fn forget(world: &mut World, missing: &EntityHashSet) {
    for &entity in missing {
        world.resource_mut::<Frames>().forget(entity);
        world.resource_mut::<Docks>().forget(Space::of(entity));
    }
    for space in spaces(world) {
        let Some(queue) = part_of_mut::<RequestQueue>(world, space) else { continue };
        let clients = missing.iter().flat_map(|gone| {
            [Client::Request, Client::Agent, Client::Chooser].map(|client| client(*gone))
        });
        clients.for_each(|client| queue.cancel(client));
    }
}

/// A revision's number may come round again, so whoever keeps a picture of a grid is told.
fn announce(world: &mut World, before: Vec<(Space, Grid)>) {
    for (space, old) in before {
        if let Some(grid) =
            part_of::<NavGrid>(world, space).filter(|grid| !grid.grid.is_clone_of(&old))
        {
            let revision = grid.revision();
            world.write_message(NavGridChanged {
                bounds: Bounds::EVERYWHERE,
                revision,
                space: space.0,
            });
        }
    }
}

fn search_again(world: &mut World) {
    for space in spaces(world) {
        if part_of::<ActiveSettings>(world, space)
            .is_some_and(|settings| !settings.execution.is_inline())
        {
            part_of_mut(world, space).into_iter().for_each(RequestQueue::search_all_again);
        }
    }
}
