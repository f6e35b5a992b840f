//! The boxes of the colliders on and under each gate.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{
    parry::{math::Pose, shape::Shape},
    prelude::*,
};
use navgrid::Panel;

use super::{components::NavIgnore, role::solid_of};
use crate::{
    backend::contract::{Character, Leaves},
    placement::Placements,
    settings::ActiveSettings,
    space::{Space, membership::Spaces, parts::Each},
};

/// The most entities under a gate that are looked at.
const MOST_PARTS: usize = 1024;

#[derive(SystemParam)]
pub struct Parts<'w, 's> {
    /// The entities that do not hide what is under them.
    family: Query<
        'w,
        's,
        (Option<&'static Children>, Has<Leaves>),
        (Without<NavIgnore>, Without<Character>, Without<RigidBodyDisabled>),
    >,
    solids: Query<
        'w,
        's,
        (
            Ref<'static, Collider>,
            Ref<'static, GlobalTransform>,
            Option<Ref<'static, ColliderScale>>,
            Option<&'static CollisionGroups>,
        ),
        (Without<Sensor>, Without<ColliderDisabled>),
    >,
    spaces: Spaces<'w, 's>,
    placements: Placements<'w, 's>,
}

/// Points whose hull holds a shape. A mesh may lie askew in its own frame, so its vertices are used.
fn add_outline(shape: &dyn Shape, pose: &Pose, points: &mut Vec<Vec3>) {
    if let Some(compound) = shape.as_compound() {
        return compound
            .shapes()
            .iter()
            .for_each(|(inner, part)| add_outline(&**part, &(*pose * *inner), points));
    }
    let vertices = shape.as_trimesh().map(|mesh| mesh.vertices());
    let vertices = vertices.or(shape.as_convex_polyhedron().map(|hull| hull.points()));
    let corners = shape.compute_local_aabb().vertices();
    points.extend(vertices.unwrap_or(&corners).iter().map(|point| *pose * *point));
}

impl Parts<'_, '_> {
    fn leaf(
        &self,
        entity: Entity,
        known: &[(Entity, Panel)],
        (space, groups): (Space, u32),
    ) -> Option<(Entity, Panel)> {
        let (collider, transform, scale, own) = self.solids.get(entity).ok()?;
        if own.is_some_and(|own| own.memberships.bits() & groups == 0) {
            return None;
        }
        let has_changed = collider.is_changed()
            || transform.is_changed()
            || self.spaces.frames.is_in_use()
            || scale.as_ref().is_some_and(Ref::is_changed);
        known.iter().find(|leaf| leaf.0 == entity && !has_changed).copied().or_else(|| {
            let placed = self.spaces.place(entity, space, &transform, &self.placements);
            let (solid, mut points) =
                (solid_of(&collider, &placed, scale.as_deref()).ok()?, Vec::new());
            add_outline(&*solid.shape, &solid.pose, &mut points);
            Some((entity, Panel::around(points)?))
        })
    }
}

pub fn find_leaves(
    mut gates: Query<(Entity, &mut Leaves)>,
    mut lists: Local<(Vec<Entity>, Vec<(Entity, Panel)>)>,
    parts: Parts,
    settings: Each<ActiveSettings>,
) {
    let (open, found) = &mut *lists;
    for (gate, mut leaves) in &mut gates {
        let space = parts.spaces.of(gate);
        let groups = settings.get(space).map_or(0, |settings| settings.scan.groups);
        open.clear();
        found.clear();
        open.push(gate);
        for _ in 0..MOST_PARTS {
            let Some(entity) = open.pop() else { break };
            if let Ok((children, is_gate)) = parts.family.get(entity)
                && (entity == gate || !is_gate)
            {
                open.extend(children.into_iter().flatten());
                found.extend(parts.leaf(entity, &leaves.parts, (space, groups)));
            }
        }
        if leaves.parts != *found {
            leaves.parts.clone_from(found);
        }
    }
}
