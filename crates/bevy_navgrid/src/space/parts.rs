//! The world keeps each part of a grid's state as a resource, and a space as a component.

use std::sync::Arc;

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{Space, components::NavSpace};

/// A space's own copy of a resource.
#[derive(Component, Clone, Deref, DerefMut)]
pub struct Own<T: Resource>(pub T);

type Step = Arc<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

/// How to add and to remove each part, in the order in which they are added.
#[derive(Resource, Default, Clone)]
pub struct Parts(Vec<[Step; 2]>);

impl Parts {
    /// Any that it has are replaced.
    pub fn give(&self, space: &mut EntityWorldMut) {
        self.0.iter().for_each(|[add, _]| add(space));
    }
}

/// Has `make` called for each new space. It can read the parts that were declared before it.
pub fn give_each_space<T: Resource>(
    app: &mut App,
    make: impl Fn(&EntityWorldMut) -> T + Send + Sync + 'static,
) {
    let add: Step = Arc::new(move |space| _ = space.insert(Own(make(space))));
    let remove: Step = Arc::new(|space| _ = space.remove::<Own<T>>());
    app.world_mut().resource_mut::<Parts>().0.push([add, remove]);
}

/// One of those earlier parts.
pub fn declared<'a, T: Resource>(space: &'a EntityWorldMut) -> &'a T {
    space.get::<Own<T>>().expect("parts are added in the order of their declaration")
}

/// Gives the world and each space a default `T`.
pub fn init_everywhere<T: Resource + Default>(app: &mut App) {
    app.init_resource::<T>();
    give_each_space(app, |_| T::default());
}

pub fn open(added: On<Add, NavSpace>, mut commands: Commands, parts: Res<Parts>) {
    let parts = parts.clone();
    commands
        .entity(added.entity)
        .queue_silenced(move |mut space: EntityWorldMut| parts.give(&mut space));
}

pub fn close(removed: On<Remove, NavSpace>, mut commands: Commands, parts: Res<Parts>) {
    let parts = parts.clone();
    commands.entity(removed.entity).queue_silenced(move |mut space: EntityWorldMut| {
        parts.0.iter().for_each(|[_, remove]| remove(&mut space));
    });
}

pub fn part_of<T: Resource>(world: &World, space: Space) -> Option<&T> {
    match space.0 {
        None => world.get_resource(),
        Some(entity) => world.get::<Own<T>>(entity).map(|own| &own.0),
    }
}

pub fn part_of_mut<T: Resource<Mutability = Mutable>>(
    world: &mut World,
    space: Space,
) -> Option<&mut T> {
    match space.0 {
        None => world.get_resource_mut().map(Mut::into_inner),
        Some(entity) => world.get_mut::<Own<T>>(entity).map(|own| &mut own.into_inner().0),
    }
}

/// Reads one part of every grid.
#[derive(SystemParam)]
pub struct Each<'w, 's, T: Resource> {
    world: Res<'w, T>,
    spaces: Query<'w, 's, (Entity, &'static Own<T>), Allow<Disabled>>,
}

impl<T: Resource> Each<'_, '_, T> {
    #[inline]
    pub fn get(&self, space: Space) -> Option<&T> {
        match space.0 {
            None => Some(&self.world),
            Some(entity) => self.spaces.get(entity).ok().map(|(_, own)| &own.0),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Space, &T)> {
        let spaces = self.spaces.iter().map(|(entity, own)| (Space::of(entity), &own.0));
        [(Space::WORLD, &*self.world)].into_iter().chain(spaces)
    }
}

/// Changes one part of every grid.
#[derive(SystemParam)]
pub struct EachMut<'w, 's, T: Resource<Mutability = Mutable>> {
    world: ResMut<'w, T>,
    spaces: Query<'w, 's, (Entity, &'static mut Own<T>), Allow<Disabled>>,
}

impl<T: Resource<Mutability = Mutable>> EachMut<'_, '_, T> {
    #[inline]
    pub fn get(&mut self, space: Space) -> Option<Mut<'_, T>> {
        match space.0 {
            None => Some(self.world.reborrow()),
            Some(entity) => {
                self.spaces.get_mut(entity).ok().map(|(_, own)| own.map_unchanged(|own| &mut own.0))
            }
        }
    }

    pub fn iter(&mut self) -> impl Iterator<Item = (Space, Mut<'_, T>)> {
        let spaces = self
            .spaces
            .iter_mut()
            .map(|(entity, own)| (Space::of(entity), own.map_unchanged(|own| &mut own.0)));
        [(Space::WORLD, self.world.reborrow())].into_iter().chain(spaces)
    }
}
