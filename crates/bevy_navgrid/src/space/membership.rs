//! Which space an entity is in.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use navgrid::InputError;

use super::{
    Space,
    components::{InContext, InSpace, NavSpace},
    frames::{Contexts, Frames},
};
use crate::placement::{DEEPEST, Placements};

#[derive(SystemParam)]
pub struct Lineage<'w, 's> {
    entities: Query<
        'w,
        's,
        (
            Has<NavSpace>,
            Option<&'static InSpace>,
            Option<&'static InContext>,
            Option<&'static ChildOf>,
        ),
        Allow<Disabled>,
    >,
}

impl Lineage<'_, '_> {
    /// The space that the entity is in, if its own `NavSpace` is left aside.
    pub(super) fn space_around(&self, entity: Entity, contexts: &Contexts) -> Space {
        let (mut next, mut context) = (Some(entity), None);
        for _ in 0..DEEPEST {
            let Some((at, (is_space, named, own, parent))) =
                next.and_then(|at| Some((at, self.entities.get(at).ok()?)))
            else {
                break;
            };
            if is_space && at != entity {
                return Space::of(at);
            }
            if let Some(named) = named.filter(|named| named.0 != entity) {
                return Space::of(named.0);
            }
            (next, context) = (parent.map(ChildOf::parent), context.or(own));
        }
        contexts.space_of(context.map(|context| context.0))
    }
}

#[derive(SystemParam)]
pub struct Spaces<'w, 's> {
    pub frames: Res<'w, Frames>,
    lineage: Lineage<'w, 's>,
}

impl Spaces<'_, '_> {
    /// It may be one that is gone, if an `InSpace` names that.
    pub fn of(&self, entity: Entity) -> Space {
        if !self.frames.is_in_use() {
            Space::WORLD
        } else if self.lineage.entities.get(entity).is_ok_and(|(is_space, ..)| is_space) {
            Space::of(entity)
        } else {
            self.around(entity)
        }
    }

    /// The same, but one that is a space itself counts as in the one around it.
    pub fn around(&self, entity: Entity) -> Space {
        self.lineage.space_around(entity, &self.frames.contexts)
    }

    /// Where an entity is in a space. `global` must be current.
    pub fn place(
        &self,
        entity: Entity,
        space: Space,
        global: &GlobalTransform,
        placements: &Placements,
    ) -> GlobalTransform {
        if space == Space::WORLD {
            *global
        } else {
            self.frames.place(space, placements.line(entity))
        }
    }
}

/// The error of whatever is in a space that is gone, or never was one.
pub fn no_such_space(space: Space) -> InputError {
    let entity = space.0.unwrap_or(Entity::PLACEHOLDER);
    InputError::new("space", format!("is entity {entity}, which is gone or has no `NavSpace`"))
}
