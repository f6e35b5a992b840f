//! Questions about paths, and about what can be reached.

use glam::{Vec3, Vec3Swizzles};
use std::sync::Arc;

use super::view::GridView;
use crate::{
    build::{change_log::ChangeLog, grid::Grid},
    error::{InputError, PathError},
    graph::{
        cell_point::CellPoint,
        view::GraphView,
        zone::{Zone, ZoneId},
    },
    path::{find::SearchReport, result::Path, shared::SharedRoutes},
    search::query::PathQuery,
    settings::area::Cost,
};

impl Grid {
    /// Searches now, on this thread.
    pub fn find_path(&self, query: &PathQuery) -> Result<Path, PathError> {
        self.default_view().find_path(query)
    }
}

impl GridView<'_> {
    /// Searches now, on this thread.
    pub fn find_path(&self, query: &PathQuery) -> Result<Path, PathError> {
        self.search(query).result
    }

    /// Searches now, and reports the work done.
    pub fn search(&self, query: &PathQuery) -> SearchReport {
        if let Some(query) = self.unprojected(query) {
            return self.projection.to_game(self.in_metres().search(&query));
        }
        let Some(zones) = &query.keep_out else { return self.inner.report_on(query, None) };
        let view = self.inner.for_query(query).ok();
        let mut report = match view
            .and_then(|view| Some((view.index, GridView::of(view).grid_with(zones).ok()?)))
        {
            Some((profile, grid)) => GraphView::new(&grid.0, profile).report_on(query, None),
            None => self.inner.report_on(query, None),
        };
        report.result.iter_mut().for_each(|path| path.revision = self.revision());
        report
    }

    /// Searches now, unless `shared` knows the way: a goal that many queries have gets one field for
    /// them all. Which of two equally good paths is given then depends on what was asked before.
    pub fn search_shared(&self, query: &PathQuery, shared: &mut SharedRoutes) -> SearchReport {
        if let Some(query) = self.unprojected(query) {
            return self.projection.to_game(self.in_metres().search_shared(&query, shared));
        }
        let limit = query.max_expanded.or(self.inner.grid.settings.search.max_expanded);
        match query.keep_out.is_none() && limit.is_none() && shared.note(query) {
            true => self.inner.report_with(query, None, Some(shared)),
            false => self.search(query),
        }
    }

    /// Searches now, and reports where the search looked.
    pub fn search_traced(&self, query: &PathQuery) -> SearchReport {
        let query = self.projection.to_grid(query.clone());
        self.projection.to_game(self.inner.report_on(&query, Some(Vec::new())))
    }

    /// Whether the query has a whole path, or why not. This reads labels, and searches only for a way
    /// [away from](PathQuery::away_from) a threat.
    pub fn check(&self, query: &PathQuery) -> Result<(), PathError> {
        self.inner.check(self.unprojected(query).as_ref().unwrap_or(query))
    }

    /// Whether there is a path between two points. This reads labels and does not search.
    pub fn is_reachable(&self, from: Vec3, to: Vec3) -> bool {
        self.check(&PathQuery::new(from, to)).is_ok()
    }

    /// Whether a footprint placed here would cut any of `starts` off from `goal`, or cover either.
    /// Starts that have no path as it is do not count. The zone's cost is ignored, and the grid is
    /// left as it is.
    pub fn would_block(
        &self,
        footprint: Zone,
        starts: &[Vec3],
        goal: Vec3,
    ) -> Result<bool, InputError> {
        self.would_block_together(&[footprint], starts, goal)
    }

    /// Like [`would_block`](Self::would_block), for several footprints that are placed at once.
    pub fn would_block_together(
        &self,
        footprints: &[Zone],
        starts: &[Vec3],
        goal: Vec3,
    ) -> Result<bool, InputError> {
        let mut edit = Grid(Arc::new(self.inner.detached())).edit();
        for &(id, zone) in self.coming {
            match zone {
                Some(zone) => edit.set_zone(id, zone)?,
                None => edit.remove_zone(id),
            }
        }
        let before = edit.commit().grid;
        let before = GraphView::new(&before.0, self.inner.index);
        let after =
            GridView::of(before).grid_with(&self.projection.to_grid(footprints.to_vec()))?;
        let after = &after.0.graphs[self.inner.index];
        let Some(goal) = before.snap(self.projection.to_grid(goal)) else { return Ok(false) };
        let still_joined = |start: &CellPoint| {
            Some(after.reaches(after.find(start.cell.key())?, after.find(goal.cell.key())?))
        };
        Ok((starts.iter().filter_map(|start| before.snap(self.projection.to_grid(*start))))
            .filter(|start| before.graph.reaches(start.cell, goal.cell))
            .any(|start| still_joined(&start) != Some(true)))
    }

    /// The query in metres, if it is not so already.
    #[inline]
    fn unprojected(&self, query: &PathQuery) -> Option<PathQuery> {
        self.projection.inward().map(|by| by.map(query.clone()))
    }

    /// A copy of the grid in which these zones are impassable.
    fn grid_with(&self, zones: &[Zone]) -> Result<Grid, InputError> {
        let mut edit = Grid(Arc::new(self.inner.detached())).edit();
        let unused =
            (0..=u64::MAX).rev().map(ZoneId).filter(|id| self.inner.grid.zones.get(id.0).is_none());
        for (id, zone) in unused.zip(zones) {
            edit.set_zone(id, Zone { cost: Cost::Impassable, ..*zone })?;
        }
        Ok(edit.commit().grid)
    }

    /// Whether a path, perhaps from an older grid, can still be walked from end to end.
    pub fn is_path_open(&self, path: &Path) -> bool {
        let in_metres = self.projection.inward().map(|by| by.map(path.clone()));
        self.inner.is_path_open(in_metres.as_ref().unwrap_or(path))
    }

    /// The same for a path that was open at the revision `since`. It walks only the legs that the
    /// `changes` since then have touched, so a long path costs little more than a short one.
    pub fn is_path_still_open(&self, path: &Path, changes: &ChangeLog, since: u64) -> bool {
        if since == self.revision() {
            return true;
        }
        let in_metres = self.projection.inward().map(|by| by.map(path.clone()));
        let path = in_metres.as_ref().unwrap_or(path);
        let points = path.points().iter().map(|point| point.xz());
        let changed = changes.along(since..self.revision(), points, self.inner.cell_size);
        self.inner.are_legs_open(path, |leg| changed.lie_across(leg))
    }
}
