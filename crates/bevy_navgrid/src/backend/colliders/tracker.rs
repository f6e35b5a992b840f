//! Keeps track of the colliders that count, and passes their changes on.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashMap,
    prelude::*,
};
use navgrid::{Area, Bounds, GoalVolume, InputError};

use super::{
    components::DynamicObstacle,
    doubts,
    engine::Engine,
    level::{Level, is_rounding, is_tremble, report},
    mounts::Mounts,
    pace::Verdict,
    role::{Contexts, Role, is_disabled, lineage, role_of},
    solid::{Ground, Solid},
};
use crate::{
    backend::contract::Leaves,
    clock::{Clock, Lockstep},
    grid::{
        access::{GridMut, GridsMut},
        nav_grid::NavGrid,
    },
    settings::ActiveSettings,
    space::{Space, frames::Frames, parts::part_of},
    warning::Warnings,
};

/// Entities looked at in one frame, so that a large level does not stall it.
const BUDGET: usize = 2048;
/// Metres under the lowest static collider at which an obstacle has fallen out of the level.
const LOST_BELOW: f32 = 200.0;

#[derive(Resource, Clone, Default)]
pub struct ColliderTracker {
    pub(super) contexts: Contexts,
    /// Entities that may have changed, with all that is under them.
    pub(super) dirty: EntityHashSet,
    /// Those of one earlier frame that are still to be looked at, and that frame.
    backlog: (Vec<Entity>, u64),
    complete_until: u64,
    pub(super) levels: HashMap<Space, Level>,
    /// The space of each collider that is in one.
    homes: EntityHashMap<Entity>,
    pub(super) mounts: Mounts,
    /// Colliders that would count but for a bad transform.
    refused: EntityHashSet,
    /// The bodies of the colliders that Bevy's transforms do not reach.
    pub(super) on_bodies: EntityHashMap<Entity>,
    /// Colliders whose area the settings do not list, by the entity that names it.
    unknown_areas: EntityHashMap<(Space, String)>,
}

impl ColliderTracker {
    /// Goes back to a clone, and looks anew at whatever the game may not have put back.
    pub fn go_back_to(&mut self, saved: &Self) {
        let (left, none) = (std::mem::replace(self, saved.clone()), Level::default());
        for (one, other) in [(&left, saved), (saved, &left)] {
            for (space, level) in &one.levels {
                self.dirty.extend(level.unlike(other.levels.get(space).unwrap_or(&none)));
            }
        }
        self.dirty.extend(left.dirty.into_iter().chain(left.backlog.0));
    }

    fn is_behind(&self) -> bool {
        !self.dirty.is_empty() || !self.backlog.0.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.levels.values().map(Level::len).sum()
    }

    /// Whether a change of this collider matters and is not followed in every frame anyway.
    pub(super) fn is_swept(&self, entity: Entity) -> bool {
        self.levels.get(&Space::WORLD).is_some_and(|level| level.statics.contains_key(&entity))
            || self.homes.contains_key(&entity)
            || self.refused.contains(&entity)
    }

    /// Whether a grid has this collider now.
    #[cfg(feature = "avian")]
    pub fn is_scanned(&self, entity: Entity) -> bool {
        self.levels.get(&Space(self.homes.get(&entity).copied())).is_some_and(|level| {
            level.statics.contains_key(&entity)
                || level.obstacles.get(&entity).is_some_and(|pace| pace.is_scanned())
        })
    }

    /// The box of each obstacle's collider in a space, and whether it blocks the grid now.
    pub fn obstacle_boxes(&self, space: Space) -> impl Iterator<Item = (Bounds, bool)> {
        let obstacles =
            self.levels.get(&space).into_iter().flat_map(|level| level.obstacles.values());
        obstacles
            .filter(|pace| pace.gate.is_none())
            .map(|pace| (pace.latest.bounds(), pace.is_scanned()))
    }

    /// Where a collider is in its grid.
    fn place<E: Engine>(
        &mut self,
        entity: EntityRef,
        role: &Role,
        world: &World,
    ) -> GlobalTransform {
        let (id, line) = (entity.id(), || lineage(world, entity.id()));
        if let Some(space) = role.space.0 {
            if line().any(|at| at.id() == space) {
                self.mounts
                    .add(id, line().map(|at| at.id()).take_while(|at| *at != space).collect());
            }
            let transforms = line().map(|at| (at.id(), at.get().copied().unwrap_or_default()));
            return world.resource::<Frames>().place(role.space, transforms);
        }
        let on_body =
            role.body.and_then(|body| Some((body.id(), E::place_on_body(world, entity, body)?)));
        self.on_bodies.extend(on_body.map(|(body, _)| (id, body)));
        on_body.map(|(_, placed)| placed).or(entity.get().copied()).unwrap_or_default()
    }

    /// The entity's collider, if it counts.
    fn read<'a, E: Engine>(
        &mut self,
        entity: EntityRef<'a>,
        world: &'a World,
        warnings: &mut Warnings,
    ) -> Option<(Role<'a>, Result<Solid, InputError>)> {
        let Some(role) = role_of::<E>(world, entity, self.contexts) else {
            doubts::check_left_out::<E>(entity, warnings);
            return None;
        };
        if is_disabled(world, entity) {
            E::check_disabled(entity, warnings);
            return None;
        }
        let solid =
            E::solid_of(entity.get()?, &self.place::<E>(entity, &role, world), entity.get());
        if let Ok(solid) = &solid {
            doubts::check_scanned::<E>(
                world,
                entity.id(),
                &role,
                solid,
                &role.settings.grid,
                warnings,
            );
        }
        Some((role, solid))
    }

    fn refresh<E: Engine>(&mut self, entity: Entity, world: &World, warnings: &mut Warnings) {
        self.on_bodies.remove(&entity);
        self.mounts.remove(entity);
        self.refused.remove(&entity);
        let (role, solid) = world
            .get_entity(entity)
            .ok()
            .and_then(|entity| self.read::<E>(entity, world, warnings))
            .unzip();
        if let Some(Err(error)) = &solid {
            warnings.refuse(entity, "the collider is not scanned", error);
            self.refused.insert(entity);
        }
        let (found, old) =
            (role.zip(solid.and_then(Result::ok)), Space(self.homes.remove(&entity)));
        if found.as_ref().is_none_or(|(role, _)| role.space != old)
            && let Some(level) = self.levels.get_mut(&old)
        {
            level.remove(entity);
        }
        let Some((role, mut solid)) = found else { return };
        solid.ground = Ground {
            area: role.area.map_or(Area::PLAIN, |(_, area)| Area::named(&area.name)),
            priority: role.area.map_or(0, |(_, area)| area.priority),
            walkable: role.obstacle.is_none_or(|(_, obstacle)| obstacle.walkable),
        };
        if let Some((owner, area)) =
            role.area.filter(|(_, area)| !role.settings.grid.areas.contains_key(&*area.name))
        {
            self.unknown_areas.insert(owner, (role.space, area.name.to_string()));
        }
        let (level, vast_size) =
            (self.levels.entry(role.space).or_default(), role.settings.scan.vast_size);
        if let Some(space) = role.space.0 {
            self.homes.insert(entity, space);
            level.loose.remove(&entity);
            if !self.mounts.has(entity) {
                level.loose.insert(entity);
                level.steady(entity, &mut solid, is_tremble);
            }
        }
        if E::ROUNDS_POSES {
            level.steady(entity, &mut solid, is_rounding);
        }
        let Some((owner, settings)) = role.obstacle else {
            return level.set_static(entity, solid, vast_size);
        };
        let settings = settings.validate().map_or_else(
            |error| {
                warnings.refuse(owner, "the `DynamicObstacle` keeps the default pace", &error);
                DynamicObstacle::default()
                    .with_walkable(settings.walkable)
                    .with_only_at_rest(settings.only_at_rest)
            },
            |()| settings,
        );
        level
            .set_obstacle(entity, solid, vast_size, settings, world.resource::<Clock>().seconds)
            .gate = role.gate;
    }

    /// If none of an old level is left, its grid is not to be trusted until it has the new one.
    fn notice_replaced_levels<E: Engine>(&mut self, world: &World) {
        let is_left = |entity: &Entity| {
            world
                .get_entity(*entity)
                .is_ok_and(|entity| entity.contains::<E::Collider>() && !is_disabled(world, entity))
        };
        for level in self.levels.values_mut() {
            if (1..=self.backlog.0.len()).contains(&level.statics.len())
                && !level.statics.keys().any(is_left)
            {
                (level.is_replaced, level.lowest) = (true, None);
            }
        }
    }
}

pub fn has_work(tracker: Res<ColliderTracker>) -> bool {
    tracker.is_behind() || !tracker.unknown_areas.is_empty()
}

pub fn take_in_colliders<E: Engine>(world: &mut World) {
    world.resource_scope(|world, mut tracker: Mut<ColliderTracker>| {
        world.resource_scope(|world, mut warnings: Mut<Warnings>| {
            take_in::<E>(&mut tracker, world, &mut warnings)
        });
    });
}

fn take_in<E: Engine>(tracker: &mut ColliderTracker, world: &World, warnings: &mut Warnings) {
    let frame = world.resource::<Clock>().frame;
    // Which would be put off depends on their ids.
    let budget = if world.contains_resource::<Lockstep>() { usize::MAX } else { BUDGET };
    let mut seen = EntityHashSet::new();
    for _ in 0..budget {
        if tracker.backlog.0.is_empty() {
            tracker.complete_until =
                if tracker.dirty.is_empty() { frame } else { tracker.backlog.1 };
            if tracker.dirty.is_empty() {
                break;
            }
            tracker.backlog = (std::mem::take(&mut tracker.dirty).into_iter().collect(), frame);
            tracker.notice_replaced_levels::<E>(world);
        }
        let Some(entity) = tracker.backlog.0.pop() else { break };
        let children = world.get::<Children>(entity).into_iter().flatten();
        // A hierarchy may loop, and lockstep has no next frame to leave that to.
        tracker.backlog.0.extend(children.filter(|child| budget == BUDGET || seen.insert(**child)));
        tracker.refresh::<E>(entity, world, warnings);
    }
    // Until the grid is ready, the settings file may still bring the area.
    let is_due = |_: &Entity, (space, _): &mut (Space, String)| {
        part_of(world, *space).is_none_or(NavGrid::is_ready)
    };
    for (owner, (space, name)) in tracker.unknown_areas.extract_if(is_due) {
        if part_of::<ActiveSettings>(world, space)
            .is_some_and(|settings| !settings.grid.areas.contains_key(&name))
        {
            warnings.once(Some(owner), &name, || {
                format!("the `NavArea` `{name}` is not listed in `grid.areas`, so it costs 1")
            });
        }
    }
}

pub fn follow_obstacles<E: Engine>(
    mut tracker: ResMut<ColliderTracker>,
    mut grids: GridsMut,
    clock: Res<Clock>,
    gates: Query<&Leaves>,
    moved: Query<
        (&E::Collider, &GlobalTransform, Option<&E::Scale>),
        Or<(Changed<GlobalTransform>, Changed<E::Collider>, Changed<E::Scale>)>,
    >,
) {
    let complete_until =
        Some(tracker.complete_until).filter(|frame| tracker.is_behind() && *frame < clock.frame);
    let (ColliderTracker { levels, dirty, on_bodies, .. }, now) = (&mut *tracker, clock.seconds);
    for GridMut { space, state, .. } in grids.iter() {
        state.inbox.complete_until = complete_until;
        let Some(level) = levels.get_mut(&space) else { continue };
        for (&entity, pace) in level.obstacles.iter_mut() {
            if space == Space::WORLD
                && let Ok((collider, transform, scale)) = moved.get(entity)
            {
                match E::solid_of(collider, transform, scale) {
                    Ok(solid) if !on_bodies.contains_key(&entity) => {
                        pace.observe(Solid { ground: pace.latest.ground, ..solid }, now)
                    }
                    _ => state.readiness.restless |= dirty.insert(entity),
                }
            }
            let top = pace.latest.pose.translation.y + pace.reach;
            let is_shut =
                pace.gate.is_some_and(|gate| gates.get(gate).is_ok_and(|gate| !gate.are_scanned));
            match pace
                .judge(now, is_shut || level.lowest.is_some_and(|lowest| top < lowest - LOST_BELOW))
            {
                Verdict::Current => {}
                Verdict::Later => state.readiness.restless = true,
                Verdict::Scan(solid) => level.reports.push(report(entity, solid)),
            }
        }
        state.inbox.changes.solids.extend(std::mem::take(&mut level.reports));
        state.inbox.has_vast_ground = !level.vast.is_empty();
        if state.inbox.complete_until.is_none() {
            state.extent = level.extent;
        }
        if std::mem::take(&mut level.is_replaced) {
            state.readiness.start_over(&clock);
        }
    }
}
