//! The boxes of the colliders on and under each gate.

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::Panel;

use super::{components::NavIgnore, engine::Engine};
use crate::{
    backend::contract::{Character, Leaves},
    clock::Lockstep,
    placement::Placements,
    settings::ActiveSettings,
    space::{Space, membership::Spaces, parts::Each},
};

/// The most entities under a gate that are looked at.
const MOST_PARTS: usize = 1024;

#[derive(SystemParam)]
pub struct Parts<'w, 's, E: Engine> {
    /// The entities that do not hide what is under them.
    family: Query<
        'w,
        's,
        (Option<&'static Children>, Has<Leaves>),
        (Without<NavIgnore>, Without<Character>, Without<<E as Engine>::BodyDisabled>),
    >,
    solids: Query<
        'w,
        's,
        (
            Ref<'static, <E as Engine>::Collider>,
            Ref<'static, GlobalTransform>,
            Option<Ref<'static, <E as Engine>::Scale>>,
            Option<&'static <E as Engine>::Layers>,
        ),
        (Without<<E as Engine>::Sensor>, Without<<E as Engine>::ColliderDisabled>),
    >,
    spaces: Spaces<'w, 's>,
    placements: Placements<'w, 's>,
    lockstep: Option<Res<'w, Lockstep>>,
}

impl<E: Engine> Parts<'_, '_, E> {
    fn leaf(
        &self,
        entity: Entity,
        known: &[(Entity, Panel)],
        (space, groups): (Space, u32),
    ) -> Option<(Entity, Panel)> {
        let (collider, transform, scale, own) = self.solids.get(entity).ok()?;
        if E::memberships(own) & groups == 0 {
            return None;
        }
        let has_changed = collider.is_changed()
            || transform.is_changed()
            || self.spaces.frames.is_in_use()
 // What it knows may be from a snapshot.
 || self.lockstep.is_some()
            || scale.as_ref().is_some_and(Ref::is_changed);
        known.iter().find(|leaf| leaf.0 == entity && !has_changed).copied().or_else(|| {
            let placed = self.spaces.place(entity, space, &transform, &self.placements);
            let (solid, mut points) =
                (E::solid_of(&collider, &placed, scale.as_deref()).ok()?, Vec::new());
            solid.shape.add_outline(solid.pose, &mut points);
            Some((entity, Panel::around(points)?))
        })
    }
}

pub fn find_leaves<E: Engine>(
    mut gates: Query<(Entity, &mut Leaves)>,
    mut lists: Local<(Vec<Entity>, Vec<(Entity, Panel)>)>,
    parts: Parts<E>,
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
