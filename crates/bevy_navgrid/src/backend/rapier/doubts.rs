//! Warns of colliders that will not do what the game seems to mean.

use bevy::prelude::*;
use bevy_rapier3d::prelude::{Collider, Sensor};
use navgrid::{GoalVolume, GridSettings};
use navgrid_parry::Solid;

use super::{
    components::NavArea,
    role::{Role, lineage},
};
use crate::warning::Warnings;

pub fn check_left_out(entity: EntityRef, warnings: &mut Warnings) {
    if entity.contains::<NavArea>() && entity.contains::<Sensor>() && entity.contains::<Collider>()
    {
        warnings.once(Some(entity.id()), "Sensor", || {
            "a `Sensor` is not scanned, so its `NavArea` marks nothing; use a `CostZone`".into()
        });
    }
}

pub fn report_disabled(entity: Entity, warnings: &mut Warnings) {
    warnings.once(Some(entity), "Disabled", || {
        "it is disabled and has left the grid, but Rapier keeps it solid; add `ColliderDisabled` first".into()
    });
}

pub fn check_scanned(
    world: &World,
    entity: Entity,
    role: &Role,
    solid: &Solid,
    grid: &GridSettings,
    warnings: &mut Warnings,
) {
    if let Some(body) = role.body
        && let Some(parent) =
            lineage(world, body.id()).nth(1).and_then(|parent| parent.get::<GlobalTransform>())
        && !parent.affine().matrix3.abs_diff_eq(default(), 1e-4)
    {
        warnings.once(Some(body.id()), "parent", || {
            "Rapier may misplace a `RigidBody` under a turned or scaled parent, and the grid has it where Bevy does; move the body to the parent, or remove it".into()
        });
    }
    let Some((owner, area)) = role.area else { return };
    let size = solid.shape.compute_local_aabb().extents().abs();
    let up = (solid.pose.rotation.inverse() * Vec3::Y).abs().max_position();
    let width = size[(up + 1) % 3].min(size[(up + 2) % 3]);
    // A thin wall under a floor's area is no strip.
    let is_strip = owner == entity || solid.bounds().size().y <= grid.profiles[0].step;
    if is_strip && width < grid.cell_size {
        warnings.once_on(entity, &format!("strip of {}", area.name), || {
            format!("its `NavArea` `{}` is {width:.2} m wide, so cells of {} m may miss it; widen it, or use a `CostZone`", area.name, grid.cell_size)
        });
    }
}
