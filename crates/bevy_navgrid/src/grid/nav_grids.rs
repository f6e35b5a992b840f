//! The system parameters through which a game reads the grids of its spaces.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{nav_grid::NavGrid, status::NavGridStatus};
use crate::space::{
    Space,
    frames::Frames,
    parts::{Each, EachMut},
};

/// The grid of each [`NavSpace`](crate::NavSpace). `None` names the world's.
///
/// A grid takes and gives points in its space's own coordinates.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn check_decks(grids: NavGrids, ships: Query<Entity, With<NavSpace>>) {
///     for ship in &ships {
///         let bow_to_stern = PathQuery::new(Vec3::Z * -10.0, Vec3::Z * 10.0);
///         if let Some(Ok(path)) = grids.get(ship).map(|grid| grid.find_path(&bow_to_stern)) {
///             info!("it ends at {:?}", grids.to_world(ship, path.end()));
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(check_decks);
/// ```
#[derive(SystemParam)]
pub struct NavGrids<'w, 's> {
    grids: Each<'w, 's, NavGrid>,
    statuses: Each<'w, 's, NavGridStatus>,
    frames: Res<'w, Frames>,
}

impl NavGrids<'_, '_> {
    /// The grid of a space, unless the entity is none.
    pub fn get(&self, space: impl Into<Option<Entity>>) -> Option<&NavGrid> {
        self.grids.get(Space(space.into()))
    }

    /// How far that grid has come.
    pub fn status(&self, space: impl Into<Option<Entity>>) -> Option<&NavGridStatus> {
        self.statuses.get(Space(space.into()))
    }

    /// Every grid, with its space. The world's is first.
    pub fn iter(&self) -> impl Iterator<Item = (Option<Entity>, &NavGrid)> {
        self.grids.iter().map(|(space, grid)| (space.0, grid))
    }

    /// Where a point of a space is in the world. Like a `GlobalTransform`, it is as of the last frame.
    pub fn to_world(&self, space: Entity, point: Vec3) -> Option<Vec3> {
        Some(self.frames.get(Space::of(space))?.shown * point)
    }

    /// The reverse of [`to_world`](Self::to_world).
    pub fn to_space(&self, space: Entity, point: Vec3) -> Option<Vec3> {
        Some(self.frames.get(Space::of(space))?.shown.inverse() * point)
    }
}

/// The same grids, to [rescan](NavGrid::rescan) or to [edit](NavGrid::edit). Where the plugin scans
/// no colliders, each space is a tile map.
#[derive(SystemParam)]
pub struct NavGridsMut<'w, 's> {
    grids: EachMut<'w, 's, NavGrid>,
}

impl NavGridsMut<'_, '_> {
    /// The grid of a space, unless the entity is none. `None` names the world's.
    pub fn get_mut(&mut self, space: impl Into<Option<Entity>>) -> Option<Mut<'_, NavGrid>> {
        self.grids.get(Space(space.into()))
    }
}
