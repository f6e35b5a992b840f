//! Finds the entities whose component has changed, among very many that have not.

use bevy::{
    ecs::{change_detection::Tick, query::ArchetypeFilter, system::SystemParam},
    prelude::*,
};

/// The ticks that are compared in one go.
const BATCH: usize = 256;

/// As `Query<Entity, (F, Changed<T>)>`, which goes entity by entity and is several times slower.
#[derive(SystemParam)]
pub struct Edited<'w, 's, T: Component, F: ArchetypeFilter + 'static = ()> {
    all: Query<'w, 's, (Entity, Ref<'static, T>), F>,
}

impl<T: Component, F: ArchetypeFilter> Edited<'_, '_, T, F> {
    pub fn for_each(&self, mut visit: impl FnMut(Entity)) {
        // A disabling component that is stored sparsely leaves gaps in the tables.
        let Ok(tables) = self.all.contiguous_iter() else {
            let changed = self.all.iter().filter(|(_, component)| component.is_changed());
            return changed.for_each(|(entity, _)| visit(entity));
        };
        for (entities, column) in tables {
            let (last_run, this_run) = (column.last_run_tick(), column.this_run_tick());
            let is_new = |tick: &Tick| tick.is_newer_than(last_run, this_run);
            let batches = entities.chunks(BATCH).zip(column.changed_ticks_slice().chunks(BATCH));
            for (entities, ticks) in batches {
                if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                    let changed = entities.iter().zip(ticks).filter(|(_, tick)| is_new(tick));
                    changed.for_each(|(entity, _)| visit(*entity));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Component)]
    struct Size(u32);

    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    fn edited(sizes: Edited<Size>) -> Vec<Entity> {
        let mut found = Vec::new();
        sizes.for_each(|entity| found.push(entity));
        found
    }

    #[test]
    fn each_edit_is_found_once_however_the_tables_are_stored() {
        for is_sparse in [false, true] {
            let mut world = World::new();
            if is_sparse {
                world.register_disabling_component::<Asleep>();
            }
            let all: Vec<Entity> = world.spawn_batch((0..600).map(Size)).collect();
            assert_eq!(world.run_system_cached(edited).unwrap(), all);
            let some = [0, BATCH - 1, BATCH, 599].map(|index| all[index]);
            for entity in some {
                world.get_mut::<Size>(entity).unwrap().0 += 1;
            }
            assert_eq!(world.run_system_cached(edited).unwrap(), some);
            assert_eq!(world.run_system_cached(edited).unwrap(), []);
        }
    }
}
