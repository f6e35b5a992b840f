//! Keeps track of the colliders that count, and passes their changes on.

use std::sync::Arc;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use bevy_rapier3d::prelude::RapierColliderHandle;
use bevy_rapier3d::prelude::{Collider, ColliderScale};
use navgrid::{Area, Bounds, GoalVolume, InputError};
use navgrid_parry::Solid;

use super::{
    components::DynamicObstacle,
    doubts,
    pace::{ObstaclePace, Verdict, is_same_thing},
    role::{Contexts, Role, is_disabled, place_on_body, role_of, solid_of},
};
use crate::{
    backend::contract::Leaves,
    clock::Clock,
    grid::{nav_grid::NavGrid, pending::ColliderShape, state::GridState},
    settings::ActiveSettings,
    warning::Warnings,
};

/// Entities looked at in one frame, so that a large level does not stall it.
const BUDGET: usize = 2048;
/// Metres under the lowest static collider at which an obstacle has fallen out of the level.
const LOST_BELOW: f32 = 200.0;

#[derive(Resource, Default)]
pub struct ColliderTracker {
    pub(super) contexts: Contexts,
    /// Entities that may have changed, with all that is under them.
    pub(super) dirty: EntityHashSet,
    /// Those of one earlier frame that are still to be looked at, and that frame.
    backlog: (Vec<Entity>, u64),
    complete_until: u64,
    statics: EntityHashMap<Solid>,
    obstacles: EntityHashMap<ObstaclePace>,
    /// Colliders that would count but for a bad transform.
    refused: EntityHashSet,
    vast: EntityHashSet,
    /// The bodies of the colliders that Bevy's transforms do not reach.
    pub(super) on_bodies: EntityHashMap<Entity>,
    /// Colliders whose area the settings do not list, by the entity that names it.
    unknown_areas: EntityHashMap<String>,
    lowest: Option<f32>,
}

impl ColliderTracker {
    pub(super) fn len(&self) -> usize {
        self.statics.len() + self.obstacles.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a move of this collider matters and is not followed in every frame anyway.
    pub(super) fn is_swept(&self, entity: Entity) -> bool {
        self.statics.contains_key(&entity) || self.refused.contains(&entity)
    }

    /// The box of each obstacle's collider, and whether it blocks the grid now.
    pub fn obstacle_boxes(&self) -> impl Iterator<Item = (Bounds, bool)> {
        self.obstacles
            .values()
            .filter(|pace| pace.gate.is_none())
            .map(|pace| (pace.latest.bounds(), pace.is_scanned()))
    }

    /// The entity's collider, if it counts.
    fn read<'a>(
        &mut self,
        entity: EntityRef<'a>,
        world: &'a World,
        out: &mut Reports,
    ) -> Option<(Role<'a>, Result<Solid, InputError>)> {
        let Some(role) = role_of(world, entity, out.settings.scan.groups, self.contexts) else {
            doubts::check_left_out(entity, out.warnings);
            return None;
        };
        if is_disabled(world, entity) {
            if entity.contains::<RapierColliderHandle>() {
                doubts::report_disabled(entity.id(), out.warnings);
            }
            return None;
        }
        let on_body =
            role.body.and_then(|body| Some((body.id(), place_on_body(world, entity, body)?)));
        self.on_bodies.extend(on_body.map(|(body, _)| (entity.id(), body)));
        let transform =
            on_body.map(|(_, placed)| placed).or(entity.get().copied()).unwrap_or_default();
        let solid = solid_of(entity.get()?, &transform, entity.get());
        solid.iter().for_each(|solid| {
            doubts::check_scanned(
                world,
                entity.id(),
                &role,
                solid,
                &out.settings.grid,
                out.warnings,
            )
        });
        Some((role, solid))
    }

    fn refresh(&mut self, entity: Entity, world: &World, out: &mut Reports) {
        self.on_bodies.remove(&entity);
        let (role, solid) =
            world.get_entity(entity).ok().and_then(|entity| self.read(entity, world, out)).unzip();
        let pace = self.obstacles.remove(&entity);
        let was_static = self.statics.remove(&entity);
        self.vast.remove(&entity);
        self.refused.remove(&entity);
        if let Some(Err(error)) = &solid {
            out.warnings.refuse(entity, "the collider is not scanned", error);
            self.refused.insert(entity);
        }
        let (Some(role), Some(Ok(solid))) = (role, solid) else {
            if was_static.is_some() || pace.is_some_and(|pace| pace.is_scanned()) {
                out.report(entity, None);
            }
            return;
        };
        let solid = solid
            .with_area(role.area.map_or(Area::PLAIN, |(_, area)| Area::named(&area.name)))
            .with_priority(role.area.map_or(0, |(_, area)| area.priority))
            .with_walkable(role.obstacle.is_none_or(|(_, obstacle)| obstacle.walkable));
        if let Some((owner, area)) =
            role.area.filter(|(_, area)| !out.settings.grid.areas.contains_key(&*area.name))
        {
            self.unknown_areas.insert(owner, area.name.to_string());
        }
        let bounds = solid.bounds();
        if solid.walkable
            && (bounds.size().xz().max_element() > out.settings.scan.vast_size
                || !bounds.size().is_finite())
        {
            self.vast.insert(entity);
        }
        let now = out.clock.seconds;
        let Some((owner, settings)) = role.obstacle else {
            let scanned = was_static.or(pace.and_then(ObstaclePace::into_scanned));
            if !scanned.is_some_and(|old| is_same_thing(&old, &solid) && old.pose == solid.pose) {
                out.report(entity, Some(solid.clone()));
            }
            self.lowest = Some(self.lowest.map_or(bounds.min.y, |lowest| lowest.min(bounds.min.y)));
            self.statics.insert(entity, solid);
            return;
        };
        let settings = settings.validate().map_or_else(
            |error| {
                out.warnings.refuse(owner, "the `DynamicObstacle` keeps the default pace", &error);
                DynamicObstacle::default()
                    .with_walkable(settings.walkable)
                    .with_only_at_rest(settings.only_at_rest)
            },
            |()| settings,
        );
        let mut pace = match pace {
            Some(mut pace) if pace.settings == settings => {
                pace.observe(solid, now);
                pace
            }
            other => ObstaclePace::new(
                settings,
                solid,
                was_static.or(other.and_then(ObstaclePace::into_scanned)),
                now,
            ),
        };
        pace.gate = role.gate;
        self.obstacles.insert(entity, pace);
    }
}

struct Reports<'a> {
    state: &'a mut GridState,
    warnings: &'a mut Warnings,
    settings: &'a ActiveSettings,
    clock: &'a Clock,
}

impl Reports<'_> {
    fn report(&mut self, entity: Entity, solid: Option<Solid>) {
        self.state
            .inbox
            .changes
            .solids
            .insert(entity, solid.map(|solid| Arc::new(solid) as ColliderShape));
    }
}

pub fn take_in_colliders(world: &mut World) {
    world.resource_scope(|world, mut tracker: Mut<ColliderTracker>| {
        world.resource_scope(|world, mut state: Mut<GridState>| {
            world.resource_scope(|world, mut warnings: Mut<Warnings>| {
                let (settings, clock) = (world.resource(), world.resource());
                take_in(
                    &mut tracker,
                    world,
                    Reports { state: &mut state, warnings: &mut warnings, settings, clock },
                );
            });
        });
    });
}

fn take_in(tracker: &mut ColliderTracker, world: &World, mut out: Reports) {
    let (grid, mut budget) = (world.resource::<NavGrid>(), BUDGET);
    while budget > 0 {
        if tracker.backlog.0.is_empty() {
            tracker.complete_until =
                if tracker.dirty.is_empty() { out.clock.frame } else { tracker.backlog.1 };
            if tracker.dirty.is_empty() {
                break;
            }
            tracker.backlog =
                (std::mem::take(&mut tracker.dirty).into_iter().collect(), out.clock.frame);
            // If none of the old level is left, the grid is not to be trusted until it has the new one.
            if tracker.backlog.0.len() >= tracker.statics.len()
                && !tracker.statics.is_empty()
                && tracker.statics.keys().all(|entity| {
                    !world.get_entity(*entity).is_ok_and(|entity| {
                        entity.contains::<Collider>() && !is_disabled(world, entity)
                    })
                })
            {
                out.state.readiness.start_over(out.clock);
                tracker.lowest = None;
            }
        }
        let Some(entity) = tracker.backlog.0.pop() else { break };
        tracker.backlog.0.extend(world.get::<Children>(entity).into_iter().flatten());
        tracker.refresh(entity, world, &mut out);
        budget -= 1;
    }
    out.state.inbox.complete_until =
        Some(tracker.complete_until).filter(|frame| *frame < out.clock.frame);
    out.state.inbox.has_vast_ground = !tracker.vast.is_empty();
    // Until the grid is ready, the settings file may still bring the area.
    for (owner, name) in tracker.unknown_areas.extract_if(|_, _| grid.is_ready()) {
        if !out.settings.grid.areas.contains_key(&name) {
            out.warnings.once(Some(owner), &name, || {
                format!("the `NavArea` `{name}` is not listed in `grid.areas`, so it costs 1")
            });
        }
    }
}

pub fn follow_obstacles(
    mut tracker: ResMut<ColliderTracker>,
    mut state: ResMut<GridState>,
    mut warnings: ResMut<Warnings>,
    settings: Res<ActiveSettings>,
    clock: Res<Clock>,
    gates: Query<&Leaves>,
    moved: Query<
        (&Collider, &GlobalTransform, Option<&ColliderScale>),
        Or<(Changed<GlobalTransform>, Changed<Collider>, Changed<ColliderScale>)>,
    >,
) {
    let mut out =
        Reports { state: &mut state, warnings: &mut warnings, settings: &settings, clock: &clock };
    let (ColliderTracker { obstacles, dirty, lowest, on_bodies, .. }, now) =
        (&mut *tracker, clock.seconds);
    for (&entity, pace) in obstacles.iter_mut() {
        if let Ok((collider, transform, scale)) = moved.get(entity) {
            match solid_of(collider, transform, scale) {
                Ok(solid) if !on_bodies.contains_key(&entity) => pace.observe(
                    solid
                        .with_area(pace.latest.area)
                        .with_priority(pace.latest.priority)
                        .with_walkable(pace.latest.walkable),
                    now,
                ),
                _ => out.state.readiness.restless |= dirty.insert(entity),
            }
        }
        let top = pace.latest.pose.translation.y + pace.reach;
        let is_shut =
            pace.gate.is_some_and(|gate| gates.get(gate).is_ok_and(|gate| !gate.are_scanned));
        match pace.judge(now, is_shut || lowest.is_some_and(|lowest| top < lowest - LOST_BELOW)) {
            Verdict::Current => {}
            Verdict::Later => out.state.readiness.restless = true,
            Verdict::Scan(solid) => out.report(entity, solid),
        }
    }
}
