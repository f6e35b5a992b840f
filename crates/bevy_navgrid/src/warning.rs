//! Says each problem once.

use bevy::{ecs::entity::Entities, platform::collections::HashSet, prelude::*};
use navgrid::InputError;

/// Something that the plugin cannot use. It is also logged, and the rest of the level works.
#[derive(Message, Reflect, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavWarning {
    /// The entity at fault, if one is.
    pub entity: Option<Entity>,
    /// What is wrong, and what to change.
    pub text: String,
}

#[derive(Resource, Default)]
pub(crate) struct Warnings {
    said: HashSet<(Option<Entity>, String)>,
    unsent: Vec<NavWarning>,
    /// How many were left in `said` when it was last swept.
    kept: usize,
}

impl Warnings {
    /// Past this many the record starts over, so that it cannot grow for ever.
    const REMEMBERED: usize = 1 << 16;

    pub fn always(&mut self, text: String) {
        self.always_on(None, text);
    }

    pub fn always_on(&mut self, entity: Option<Entity>, text: String) {
        self.unsent.push(NavWarning { entity, text });
    }

    /// Names only the first of all the entities that a topic holds for.
    pub fn once_on(&mut self, entity: Entity, topic: &str, text: impl FnOnce() -> String) {
        if self.said.insert((None, topic.to_owned())) {
            self.unsent.push(NavWarning { entity: Some(entity), text: text() });
        }
    }

    /// Whether that has been done.
    pub fn has_said(&self, topic: &str) -> bool {
        self.said.contains(&(None, topic.to_owned()))
    }

    pub fn once(&mut self, entity: Option<Entity>, topic: &str, text: impl FnOnce() -> String) {
        if self.said.len() >= Self::REMEMBERED {
            self.said.clear();
            self.kept = 0;
        }
        if self.said.insert((entity, topic.to_owned())) {
            self.unsent.push(NavWarning { entity, text: text() });
        }
    }

    /// `outcome` says what became of the entity, such as "the collider is not scanned".
    pub fn refuse(&mut self, entity: impl Into<Option<Entity>>, outcome: &str, error: &InputError) {
        self.once(entity.into(), &error.field, || format!("{outcome}: {error}"));
    }

    /// Sweeps only once the record has doubled, so each warning pays for a constant share.
    fn forget_despawned(&mut self, entities: &Entities) {
        if self.said.len() > 2 * self.kept {
            self.said.retain(|(entity, _)| entity.is_none_or(|entity| entities.contains(entity)));
            self.kept = self.said.len();
        }
    }
}

pub(crate) fn label(entity: Entity, names: &Query<&Name>) -> String {
    names
        .get(entity)
        .map_or_else(|_| format!("entity {entity}"), |name| format!("`{name}` ({entity})"))
}

pub(crate) fn has_warnings(warnings: Res<Warnings>) -> bool {
    !warnings.unsent.is_empty()
}

pub(crate) fn send_warnings(
    mut warnings: ResMut<Warnings>,
    mut messages: MessageWriter<NavWarning>,
    names: Query<&Name>,
    entities: &Entities,
) {
    warnings.forget_despawned(entities);
    for mut warning in warnings.unsent.drain(..) {
        if let Some(entity) = warning.entity {
            warning.text = format!("{}: {}", label(entity, &names), warning.text);
        }
        warn!("{}", warning.text);
        messages.write(warning);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_despawned_are_forgotten() {
        let mut world = World::new();
        let mut warnings = Warnings::default();
        let staying = world.spawn_empty().id();
        for _ in 0..1000 {
            let passing = world.spawn_empty().id();
            for entity in [None, Some(staying), Some(passing)] {
                warnings.once(entity, "radius", String::new);
            }
            world.despawn(passing);
            warnings.forget_despawned(world.entities());
        }
        assert_eq!(warnings.unsent.len(), 1002);
        assert!(warnings.said.len() <= 4, "{} are remembered", warnings.said.len());
    }
}
