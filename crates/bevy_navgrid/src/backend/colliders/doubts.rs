//! Warns of colliders that will not do what the game seems to mean.

use bevy::prelude::*;
use navgrid::{GoalVolume, GridSettings};

use super::{components::NavArea, engine::Engine, role::Role, solid::Solid};
use crate::warning::Warnings;

pub fn check_left_out<E: Engine>(entity: EntityRef, warnings: &mut Warnings) {
    if entity.contains::<NavArea>()
        && entity.contains::<E::Sensor>()
        && entity.contains::<E::Collider>()
    {
        warnings.once(Some(entity.id()), "Sensor", || {
            "a `Sensor` is not scanned, so its `NavArea` marks nothing; use a `CostZone`".into()
        });
    }
}

pub fn check_scanned<E: Engine>(
    world: &World,
    entity: Entity,
    role: &Role,
    solid: &Solid,
    grid: &GridSettings,
    warnings: &mut Warnings,
) {
    if let Some(body) = role.body {
        E::check_body(world, body.id(), warnings);
    }
    let Some((owner, area)) = role.area else { return };
    let size = solid.local_bounds().size();
    let up = (solid.pose.rotation.inverse() * Vec3::Y).abs().max_position();
    let width = size[(up + 1) % 3].min(size[(up + 2) % 3]);
    // A thin wall under a floor's area is no strip.
    let is_strip = owner == entity || solid.bounds().size().y <= grid.profiles[0].step;
    if is_strip && width < grid.cell_size {
        warnings.once_on(entity, &format!("strip of {}", area.name), || {
            format!(
                "its `NavArea` `{}` is {width:.2} m wide, so cells of {} m may miss it; widen it, \
                 or use a `CostZone`",
                area.name, grid.cell_size
            )
        });
    }
}
