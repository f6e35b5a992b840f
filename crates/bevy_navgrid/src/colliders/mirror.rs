//! Keeps track of the colliders that count, and passes their changes on.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use bevy_rapier3d::prelude::{Collider, ColliderScale};
use navgrid::{Area, GoalVolume};
use navgrid_parry::Solid;

use super::{
    DynamicObstacle,
    pace::{Paced, Verdict, is_same_thing},
    role::{Colliders, Contexts},
};
use crate::{
    NavGrid, clock::Clock, scan::Inbox, settings::InForce, status::Readiness, warning::Warnings,
};

/// Entities looked at in one frame, so that a large level does not stall it.
const BUDGET: usize = 2048;
/// Metres under the lowest static collider at which an obstacle has fallen out of the level.
const LOST_BELOW: f32 = 200.0;

#[derive(Resource, Default)]
pub struct Mirror {
    pub(super) contexts: Contexts,
    /// Entities that may have changed, with all that is under them.
    pub(super) doubtful: EntityHashSet,
    /// Those of one earlier frame that are still to be looked at, and that frame.
    backlog: (Vec<Entity>, u64),
    complete_until: u64,
    statics: EntityHashMap<Solid>,
    obstacles: EntityHashMap<Paced>,
    /// Colliders that would count but for a bad transform.
    refused: EntityHashSet,
    vast: EntityHashSet,
    /// Colliders whose area the settings do not list, by the entity that names it.
    unknown_areas: EntityHashMap<String>,
    lowest: Option<f32>,
}

impl Mirror {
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
    #[cfg(feature = "debug")]
    pub fn obstacle_boxes(&self) -> impl Iterator<Item = (navgrid::Bounds, bool)> {
        self.obstacles.values().map(|paced| (paced.latest.bounds(), paced.is_scanned()))
    }

    fn refresh(&mut self, entity: Entity, colliders: &Colliders, out: &mut Outlet) {
        let role = colliders.role(entity, out.settings.scan.groups, self.contexts);
        let solid = role.as_ref().and_then(|_| colliders.solid(entity));
        let paced = self.obstacles.remove(&entity);
        let was_static = self.statics.remove(&entity);
        self.vast.remove(&entity);
        self.refused.remove(&entity);
        if let Some(Err(error)) = &solid {
            out.warnings.refuse(entity, "the collider is not scanned", error);
            self.refused.insert(entity);
        }
        let (Some(role), Some(Ok(solid))) = (role, solid) else {
            if was_static.is_some() || paced.is_some_and(|paced| paced.is_scanned()) {
                out.inbox.changes.solids.insert(entity, None);
            }
            return;
        };
        let solid = solid
            .with_area(role.area.map_or(Area::PLAIN, |(_, area)| Area::named(&area.name)))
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
            let scanned = was_static.or(paced.and_then(Paced::into_scanned));
            if !scanned.is_some_and(|old| is_same_thing(&old, &solid) && old.pose == solid.pose) {
                out.inbox.changes.solids.insert(entity, Some(solid.clone()));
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
        let paced = match paced {
            Some(mut paced) if paced.settings == settings => {
                paced.observe(solid, now);
                paced
            }
            other => {
                Paced::new(settings, solid, was_static.or(other.and_then(Paced::into_scanned)), now)
            }
        };
        self.obstacles.insert(entity, paced);
    }
}

#[derive(bevy::ecs::system::SystemParam)]
pub struct Outlet<'w> {
    inbox: ResMut<'w, Inbox>,
    warnings: ResMut<'w, Warnings>,
    readiness: ResMut<'w, Readiness>,
    settings: Res<'w, InForce>,
    clock: Res<'w, Clock>,
}

pub fn take_in_colliders(
    mut mirror: ResMut<Mirror>,
    mut out: Outlet,
    colliders: Colliders,
    children: Query<&Children>,
    grid: Res<NavGrid>,
) {
    let (mirror, mut budget) = (&mut *mirror, BUDGET);
    while budget > 0 {
        if mirror.backlog.0.is_empty() {
            mirror.complete_until =
                if mirror.doubtful.is_empty() { out.clock.frame } else { mirror.backlog.1 };
            if mirror.doubtful.is_empty() {
                break;
            }
            mirror.backlog =
                (std::mem::take(&mut mirror.doubtful).into_iter().collect(), out.clock.frame);
            // If none of the old level is left, the grid is not to be trusted until it has the new one.
            if mirror.backlog.0.len() >= mirror.statics.len()
                && !mirror.statics.is_empty()
                && mirror.statics.keys().all(|entity| !colliders.exists(*entity))
            {
                out.readiness.start_over(&out.clock);
                mirror.lowest = None;
            }
        }
        let Some(entity) = mirror.backlog.0.pop() else { break };
        mirror.backlog.0.extend(children.get(entity).into_iter().flatten());
        mirror.refresh(entity, &colliders, &mut out);
        budget -= 1;
    }
    out.inbox.complete_until = Some(mirror.complete_until).filter(|frame| *frame < out.clock.frame);
    out.inbox.has_vast_ground = !mirror.vast.is_empty();
    // Until the grid is ready, the settings file may still bring the area.
    for (owner, name) in mirror.unknown_areas.extract_if(|_, _| grid.is_ready()) {
        if !out.settings.grid.areas.contains_key(&name) {
            out.warnings.once(Some(owner), &name, || {
                format!("the `NavArea` `{name}` is not listed in `grid.areas`, so it costs 1")
            });
        }
    }
}

pub fn follow_obstacles(
    mut mirror: ResMut<Mirror>,
    mut out: Outlet,
    colliders: Colliders,
    moved: Query<(), Or<(Changed<GlobalTransform>, Changed<Collider>, Changed<ColliderScale>)>>,
) {
    let (Mirror { obstacles, doubtful, lowest, .. }, now) = (&mut *mirror, out.clock.seconds);
    for (&entity, paced) in obstacles.iter_mut() {
        if moved.contains(entity) {
            match colliders.solid(entity) {
                Some(Ok(solid)) => paced.observe(
                    solid.with_area(paced.latest.area).with_walkable(paced.latest.walkable),
                    now,
                ),
                _ => out.readiness.restless |= doubtful.insert(entity),
            }
        }
        let top = paced.latest.pose.translation.y + paced.reach;
        match paced.judge(now, lowest.is_some_and(|lowest| top < lowest - LOST_BELOW)) {
            Verdict::Current => {}
            Verdict::Later => out.readiness.restless = true,
            Verdict::Scan(solid) => drop(out.inbox.changes.solids.insert(entity, solid)),
        }
    }
}
