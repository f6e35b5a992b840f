//! Questions about paths, and about what can be reached.

use glam::Vec3;
use std::sync::Arc;

use super::view::GridView;
use crate::{
    build::grid::Grid,
    error::{InputError, PathError},
    graph::{
        cell_point::CellPoint,
        zone::{Zone, ZoneId},
    },
    path::{find::SearchReport, result::Path},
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
        self.inner.report_on(query, None)
    }

    /// Searches now, and reports where the search looked.
    pub fn search_traced(&self, query: &PathQuery) -> SearchReport {
        self.inner.report_on(query, Some(Vec::new()))
    }

    /// Whether the query has a whole path, or why not. This reads labels and does not search.
    pub fn check(&self, query: &PathQuery) -> Result<(), PathError> {
        self.inner.check(query)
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
        let mut edit = Grid(Arc::new(self.inner.grid.clone())).edit();
        let unused = (0..)
            .map(ZoneId)
            .find(|id| !self.inner.grid.zones.contains_key(id))
            .unwrap_or(ZoneId(0));
        edit.set_zone(unused, Zone { cost: Cost::Impassable, ..footprint })?;
        let after = edit.commit().grid;
        let after = &after.0.graphs[self.inner.index];
        let Some(goal) = self.inner.snap(goal) else { return Ok(false) };
        let still_joined = |start: &CellPoint| {
            Some(after.reaches(after.find(start.cell.key())?, after.find(goal.cell.key())?))
        };
        Ok((starts.iter().filter_map(|start| self.inner.snap(*start)))
            .filter(|start| self.inner.graph.reaches(start.cell, goal.cell))
            .any(|start| still_joined(&start) != Some(true)))
    }

    /// Whether a path, perhaps from an older grid, can still be walked from end to end.
    pub fn is_path_open(&self, path: &Path) -> bool {
        self.inner.is_path_open(path)
    }
}
