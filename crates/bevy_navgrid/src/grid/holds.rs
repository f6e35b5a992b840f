//! The boxes in which the level is not complete.

use std::sync::Arc;

use bevy::prelude::*;
use navgrid::{Bounds, Grid, Path, PathError, PathQuery};

/// Each box, with the frame whose changes the grid must hold before it is lifted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Holds(Vec<(Bounds, u64)>);

impl Holds {
    pub fn boxes(&self) -> impl Iterator<Item = Bounds> + Clone {
        self.0.iter().map(|hold| hold.0)
    }

    /// Whether a line through these points runs into any.
    pub fn meet(&self, points: &[Vec3]) -> bool {
        let meets = |bounds: Bounds| points.windows(2).any(|leg| bounds.meets_line(leg[0], leg[1]));
        self.boxes().any(meets)
    }

    /// Whether an answer has to wait: its path runs into a box, or what comes there may make one.
    pub fn put_in_doubt(
        &self,
        grid: &Grid,
        query: &PathQuery,
        answer: &Result<Path, PathError>,
    ) -> bool {
        match answer {
            _ if self.0.is_empty() => false,
            Ok(path) if self.meet(path.points()) => true,
            Ok(path) if !path.is_partial() => false,
            _ => self.may_join_ends(grid, query),
        }
    }

    /// Whether a query has no path, and the ground of each end borders on a box.
    fn may_join_ends(&self, grid: &Grid, query: &PathQuery) -> bool {
        let Ok(view) = grid.view_for(query) else { return false };
        // Walkable ground stops short of an edge.
        let margin = view.profile().radius + 2.0 * view.cell_size();
        let borders = |end: Vec3| {
            let way_to = |bounds| PathQuery::to_volume(end, Arc::new(bounds), margin);
            self.boxes().any(|bounds| view.check(&way_to(bounds)).is_ok())
        };
        // The middle of a goal with a size has no floor, so its ground is not known.
        let has_size = query.range > 0.0 || query.volume.is_some();
        view.check(query) == Err(PathError::NoPath)
            && borders(query.start)
            && (borders(query.goal) || has_size && !view.is_reachable(query.goal, query.goal))
    }

    /// `held` are the boxes that the game holds in this frame.
    pub fn follow(&mut self, held: &[Bounds], frame: u64, applied: u64) {
        self.0.retain(|(bounds, needs)| *needs > applied && !held.contains(bounds));
        self.0.extend(held.iter().map(|bounds| (*bounds, frame + 1)));
    }
}
