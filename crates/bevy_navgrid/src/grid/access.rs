//! Every grid with its state, for the plugin's own systems.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{nav_grid::NavGrid, state::GridState, status::NavGridStatus};
use crate::{
    settings::ActiveSettings,
    space::{Space, parts::Own},
};

#[derive(Clone, Copy)]
pub struct GridRef<'a> {
    pub space: Space,
    pub grid: &'a NavGrid,
    pub state: &'a GridState,
    pub settings: &'a ActiveSettings,
}

#[derive(SystemParam)]
pub struct Grids<'w, 's> {
    grid: Res<'w, NavGrid>,
    state: Res<'w, GridState>,
    settings: Res<'w, ActiveSettings>,
    spaces: Query<
        'w,
        's,
        (Entity, &'static Own<NavGrid>, &'static Own<GridState>, &'static Own<ActiveSettings>),
        Allow<Disabled>,
    >,
}

impl<'a> GridRef<'a> {
    /// Changes with the grid. After a rollback, a revision's number may stand for another grid.
    #[cfg(feature = "debug")]
    pub fn stamp(self) -> (u64, u64) {
        (self.grid.revision(), self.state.checksum)
    }

    fn of(
        (entity, grid, state, settings): (
            Entity,
            &'a Own<NavGrid>,
            &'a Own<GridState>,
            &'a Own<ActiveSettings>,
        ),
    ) -> Self {
        Self { space: Space::of(entity), grid, state, settings }
    }
}

impl Grids<'_, '_> {
    #[inline]
    pub fn world(&self) -> GridRef<'_> {
        GridRef {
            space: Space::WORLD,
            grid: &self.grid,
            state: &self.state,
            settings: &self.settings,
        }
    }

    #[inline]
    pub fn get(&self, space: Space) -> Option<GridRef<'_>> {
        match space.0 {
            None => Some(self.world()),
            Some(entity) => self.spaces.get(entity).ok().map(GridRef::of),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = GridRef<'_>> {
        [self.world()].into_iter().chain(self.spaces.iter().map(GridRef::of))
    }
}

pub struct GridMut<'a> {
    pub space: Space,
    pub grid: Mut<'a, NavGrid>,
    pub status: Mut<'a, NavGridStatus>,
    pub state: &'a mut GridState,
    pub settings: Ref<'a, ActiveSettings>,
}

type Owned<'a> = (
    Entity,
    Mut<'a, Own<NavGrid>>,
    Mut<'a, Own<NavGridStatus>>,
    Mut<'a, Own<GridState>>,
    Ref<'a, Own<ActiveSettings>>,
);

impl<'a> GridMut<'a> {
    fn of((entity, grid, status, state, settings): Owned<'a>) -> Self {
        Self {
            space: Space::of(entity),
            grid: grid.map_unchanged(|own| &mut own.0),
            status: status.map_unchanged(|own| &mut own.0),
            state: state.into_inner(),
            settings: settings.map(|own| &own.0),
        }
    }
}

#[derive(SystemParam)]
pub struct GridsMut<'w, 's> {
    world: WorldGrid<'w>,
    spaces: Query<'w, 's, Owned<'static>, Allow<Disabled>>,
}

#[derive(SystemParam)]
struct WorldGrid<'w> {
    grid: ResMut<'w, NavGrid>,
    status: ResMut<'w, NavGridStatus>,
    state: ResMut<'w, GridState>,
    settings: Res<'w, ActiveSettings>,
}

impl WorldGrid<'_> {
    fn borrow(&mut self) -> GridMut<'_> {
        let Self { grid, status, state, settings } = self;
        GridMut {
            space: Space::WORLD,
            grid: grid.reborrow(),
            status: status.reborrow(),
            state,
            settings: Res::clone(settings).into(),
        }
    }
}

impl GridsMut<'_, '_> {
    pub fn get(&mut self, space: Space) -> Option<GridMut<'_>> {
        match space.0 {
            None => Some(self.world.borrow()),
            Some(entity) => self.spaces.get_mut(entity).ok().map(GridMut::of),
        }
    }

    pub fn iter(&mut self) -> impl Iterator<Item = GridMut<'_>> {
        [self.world.borrow()].into_iter().chain(self.spaces.iter_mut().map(GridMut::of))
    }
}
