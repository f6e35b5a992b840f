use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};
use navgrid::{Cost, Footprint, Projection, Zone, ZoneId, setters};

use super::steady::{Overlay, Steady};
use crate::{
    clock::{Clock, Delta},
    graveyard::Bury,
    grid::{
        access::{GridMut, GridsMut},
        nav_grid::NavGrid,
    },
    placement::Placements,
    space::{Space, membership::Spaces, parts::EachMut},
    warning::Warnings,
};

/// A volume around the entity that changes what its floors cost, or keeps bodies out.
///
/// It follows the entity's position and its turn about Y (in a plane, z), but not its scale. Where zones overlap
/// the costliest counts, times the multiplier of the floor's area. No ray is cast for a zone.
///
/// ```
/// # use std::time::Duration;
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # let (mut world, blast) = (World::new(), Vec3::ZERO);
/// let fire = CostZone::circle(4.0, 10.0).expires_after(Duration::from_secs(10));
/// world.spawn((Transform::from_translation(blast), fire));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct CostZone {
    /// Its outline, in metres.
    pub footprint: Footprint,
    /// Its full height in metres, half above the entity and half below. 2 by default.
    pub height: f32,
    /// The multiplier, or [`Cost::Impassable`] to keep out the whole body as a wall does.
    pub cost: Cost,
    /// The game time left until this component is removed.
    pub lifetime: Option<Duration>,
    /// Whether the whole entity is despawned then.
    pub despawn_on_expiry: bool,
    /// It does not exist for the holders of this key.
    #[reflect(default)]
    pub unless_key: Option<String>,
}

impl CostZone {
    fn new(footprint: Footprint, cost: Cost) -> Self {
        Self {
            footprint,
            height: 2.0,
            cost,
            lifetime: None,
            despawn_on_expiry: false,
            unless_key: None,
        }
    }

    /// An upright cylinder.
    pub fn circle(radius: f32, cost: impl Into<Cost>) -> Self {
        Self::new(Footprint::Circle(radius), cost.into())
    }

    /// A box of this full size along the entity's x and z, or in a plane its x and y.
    pub fn rectangle(size: Vec2, cost: impl Into<Cost>) -> Self {
        Self::new(Footprint::Rectangle(size), cost.into())
    }

    setters! { with_height(height: f32) }

    /// Sets [`unless_key`](field@Self::unless_key).
    #[must_use]
    pub fn unless_key(self, name: impl Into<String>) -> Self {
        Self { unless_key: Some(name.into()), ..self }
    }

    /// Removes this component after some game time.
    #[must_use]
    pub fn expires_after(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Despawns the entity after some game time.
    #[must_use]
    pub fn despawns_after(self, lifetime: Duration) -> Self {
        Self { despawn_on_expiry: true, ..self.expires_after(lifetime) }
    }

    /// The zone that this makes at a transform, as [`would_block`](crate::GridView::would_block) takes it.
    pub fn at(&self, transform: impl Into<GlobalTransform>) -> Zone {
        let transform: GlobalTransform = transform.into();
        let along = transform.affine().x_axis;
        let zone = Zone::new(transform.translation(), self.footprint, self.cost)
            .with_height(self.height)
            .with_yaw(libm::atan2f(-along.z, along.x));
        self.unless_key.as_deref().map_or(zone, |key| zone.unless_key(key))
    }

    /// The same in a [`NavPlane`](crate::NavPlane), where a zone turns about z.
    pub fn at_2d(&self, transform: impl Into<GlobalTransform>) -> Zone {
        let transform: GlobalTransform = transform.into();
        let along = transform.affine().x_axis;
        self.at(transform).with_yaw(libm::atan2f(along.y, along.x))
    }

    fn on_grid(&self, transform: GlobalTransform, projection: &Projection) -> Zone {
        projection.inward().map_or_else(|| self.at(transform), |by| by.map(self.at_2d(transform)))
    }
}

/// A command that removes every [`CostZone`] and leaves the entities: `commands.queue(ClearCostZones)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClearCostZones;

impl Command for ClearCostZones {
    type Out = ();

    fn apply(self, world: &mut World) {
        let zones: Vec<Entity> =
            world.query_filtered::<Entity, With<CostZone>>().iter(world).collect();
        for entity in zones {
            world
                .get_entity_mut(entity)
                .into_iter()
                .for_each(|mut entity| drop(entity.take::<CostZone>()));
        }
    }
}

pub fn expire_zones(
    mut commands: Commands,
    mut zones: Query<(Entity, &mut CostZone)>,
    delta: Delta,
) {
    for (entity, mut zone) in &mut zones {
        let Some(left) = &mut zone.bypass_change_detection().lifetime else { continue };
        *left = left.saturating_sub(delta.get());
        if !left.is_zero() {
            continue;
        }
        commands.entity(entity).try_remove::<CostZone>();
        if zone.despawn_on_expiry {
            commands.bury(entity);
        }
    }
}

impl Overlay for Zone {
    fn moved_from(&self, old: &Self) -> Option<f32> {
        let turn = 2.0 * libm::sinf((self.yaw - old.yaw) / 2.0).abs();
        let swing = match self.footprint {
            Footprint::Rectangle(size) => turn * size.length() / 2.0,
            _ => 0.0,
        };
        let is_same = (self.footprint, self.height, self.cost, self.unless_key)
            == (old.footprint, old.height, old.cost, old.unless_key);
        is_same.then(|| self.center.distance(old.center) + swing)
    }
}

/// `would_block` allows for a zone from the moment that it is spawned.
pub fn expect_inserted(
    inserted: On<Insert, CostZone>,
    zones: Query<&CostZone>,
    placements: Placements,
    spaces: Spaces,
    mut grids: EachMut<NavGrid>,
) {
    let (entity, space) = (inserted.entity, spaces.of(inserted.entity));
    let placed = zones.get(entity).ok().map(|zone| {
        zone.on_grid(spaces.frames.place(space, placements.line(entity)), &spaces.frames.projection)
    });
    if let Some(mut grid) = grids.get(space) {
        grid.bypass_change_detection()
            .expect_zone(ZoneId(entity.to_bits()), placed.filter(|zone| zone.validate().is_ok()));
    }
}

pub fn expect_removed(removed: On<Remove, CostZone>, spaces: Spaces, mut grids: EachMut<NavGrid>) {
    if let Some(mut grid) = grids.get(spaces.of(removed.entity)) {
        grid.bypass_change_detection().expect_zone(ZoneId(removed.entity.to_bits()), None);
    }
}

pub fn sync_zones(
    mut grids: GridsMut,
    mut warnings: ResMut<Warnings>,
    mut known: EachMut<Steady<Zone>>,
    clock: Res<Clock>,
    zones: Query<(Entity, Ref<CostZone>, Ref<GlobalTransform>)>,
    spaces: Spaces,
    placements: Placements,
) {
    let mut changes = HashMap::<Space, HashMap<_, _>>::new();
    for (entity, zone, transform) in &zones {
        let space = spaces.of(entity);
        let (Some(mut known), Some(of)) = (known.get(space), grids.get(space)) else { continue };
        if !zone.is_changed()
            && !transform.is_changed()
            && space == Space::WORLD
            && known.sent(entity).is_some()
        {
            continue;
        }
        let zone = zone.on_grid(
            spaces.place(entity, space, &transform, &placements),
            &spaces.frames.projection,
        );
        let zone = zone
            .validate()
            .map_err(|error| warnings.refuse(entity, "the `CostZone` is ignored", &error))
            .ok()
            .map(|()| zone);
        known.observe(
            entity,
            zone,
            of.grid.snapshot().settings().cell_size,
            clock.seconds,
            changes.entry(space).or_default(),
        );
    }
    for GridMut { space, mut grid, state, .. } in grids.iter() {
        let Some(mut known) = known.get(space) else { continue };
        let (grid, mut changes) =
            (grid.bypass_change_detection(), changes.remove(&space).unwrap_or_default());
        known.forget(|entity| !zones.contains(entity) || spaces.of(entity) != space, &mut changes);
        state.readiness.restless |= known.finish(clock.seconds, &mut changes);
        for (entity, zone) in &changes {
            grid.expect_zone(ZoneId(entity.to_bits()), *zone);
        }
        grid.coming_zones.retain_mut(|(id, zone)| {
            *zone = known.sent(Entity::from_bits(id.0)).copied().flatten();
            grid.grid.zone(*id) != zone.as_ref()
        });
        state.inbox.changes.zones.extend(changes);
    }
}
