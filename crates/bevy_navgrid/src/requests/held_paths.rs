//! Tells an entity when the world cuts the path that it holds.

use bevy::prelude::*;

use super::components::{NavPath, PathBlocked};
use crate::{
    grid::access::{GridMut, GridsMut},
    space::parts::EachMut,
    turns::Turns,
};

/// Paths walked in one frame. Those that no change is near cost far less, and count for less.
const CHECKS: u32 = 128;

#[derive(Resource, Clone, Default)]
pub struct PathWatch {
    unchecked: Vec<Entity>,
    /// The revision at which the present round of checks began.
    revision: u64,
}

pub fn watch_paths(
    mut commands: Commands,
    mut watches: EachMut<PathWatch>,
    mut paths: Query<(Entity, &mut NavPath)>,
    mut grids: GridsMut,
    turns: Turns,
) {
    for of in turns.sorted(grids.iter(), |of| of.space.0) {
        if let Some(mut watch) = watches.get(of.space) {
            check_paths(&mut commands, &mut watch, &mut paths, of, &turns);
        }
    }
}

fn check_paths(
    commands: &mut Commands,
    watch: &mut PathWatch,
    paths: &mut Query<(Entity, &mut NavPath)>,
    GridMut { space, grid, state, .. }: GridMut,
    turns: &Turns,
) {
    if watch.unchecked.is_empty() && watch.revision != grid.revision() {
        watch.revision = grid.revision();
        let held = paths.iter().filter(|(_, path)| path.space == space).map(|(entity, _)| entity);
        watch.unchecked.extend(turns.sorted(held, |entity| *entity));
    }
    let mut budget = CHECKS * 8;
    while budget > 0
        && let Some(entity) = watch.unchecked.pop()
    {
        budget -= 1;
        let Some((_, mut path)) =
            paths.get_mut(entity).ok().filter(|(_, path)| path.space == space)
        else {
            continue;
        };
        let since = std::mem::replace(&mut path.bypass_change_detection().checked, grid.revision());
        // One that was loaded has been checked against no grid.
        let is_loaded = since == 0;
        if !is_loaded && !state.history.since(since).any(|changed| changed.intersects(path.bounds))
        {
            continue;
        }
        budget = budget.saturating_sub(7);
        let view = grid
            .snapshot()
            .view_or_default(path.profile.as_deref())
            .and_then(|view| view.with_filter(&path.filter));
        let blocked =
            !view.map(|view| view.projected(&grid.projection)).is_ok_and(|view| {
                match path.blocked || is_loaded {
                    true => view.is_path_open(&path),
                    false => view.is_path_still_open(&path, &state.history, since),
                }
            });
        if path.blocked != blocked {
            path.blocked = blocked;
            if blocked {
                commands.trigger(PathBlocked { entity });
            }
        }
    }
    state.paths_checked = watch.unchecked.is_empty().then_some(watch.revision);
}
