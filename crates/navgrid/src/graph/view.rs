//! One profile's graph, with the snapshot that turns its cells into places in the world.

use std::{fmt, sync::Arc};

use glam::Vec3;

use super::{
    cell_point::CellPoint, cell_ref::CellRef, links::LinkId, profile_graph::Graph,
    snapshot::Snapshot,
};
use crate::{lattice::coords::center_of, settings::profile::Profile};

/// A profile's index, and its filter's fingerprint.
pub type Identity = (usize, u64);

#[derive(Clone, Copy)]
pub struct GraphView<'g> {
    pub grid: &'g Snapshot,
    pub graph: &'g Graph,
    /// The profile's index in the settings.
    pub index: usize,
    pub cell_size: f32,
}

impl fmt::Debug for GraphView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("GridView").field("profile", &self.profile().name).finish_non_exhaustive()
    }
}

impl<'g> GraphView<'g> {
    pub fn new(grid: &'g Snapshot, index: usize) -> Self {
        Self { grid, graph: &grid.graphs[index], index, cell_size: grid.settings.cell_size }
    }

    /// A view of a graph that was derived from `grid`, with any filter.
    #[inline]
    pub fn of(grid: &'g Snapshot, graph: &'g Graph) -> Self {
        Self { grid, graph, index: graph.access.profile, cell_size: grid.settings.cell_size }
    }

    /// Tells the profiles and the filters of one grid apart.
    #[inline]
    pub fn identity(&self) -> Identity {
        (self.index, self.graph.access.filter.fingerprint())
    }

    /// A copy of the grid that has this graph as its profile's, and keeps no other filter.
    pub fn detached(&self) -> Snapshot {
        let mut grid = Snapshot { variants: Arc::default(), ..self.grid.clone() };
        grid.graphs[self.index] = self.graph.clone();
        grid
    }

    pub fn profile(&self) -> &'g Profile {
        &self.grid.settings.profiles[self.index]
    }

    pub fn revision(&self) -> u64 {
        self.grid.revision
    }

    #[inline]
    pub(crate) fn center(&self, cell: CellRef) -> Vec3 {
        if cell.passage().is_some() {
            return self.position(CellPoint::center(cell));
        }
        let center = center_of(cell.column(), self.cell_size);
        Vec3::new(center.x, cell.height(), center.y)
    }

    /// The cost in metres of one leg of a path, if it is open.
    pub(crate) fn leg_cost(
        &self,
        from: CellPoint<'g>,
        to: CellPoint<'g>,
        link: Option<LinkId>,
    ) -> Option<f32> {
        let cells = match link {
            None => self.graph.line_cost(from, to)?,
            Some(id) => {
                let mut hops = self.graph.links.leaving(from.cell.key());
                hops.find(|(_, hop)| hop.id == id && hop.to == to.cell.key())?.1.cost as f32
            }
        };
        Some(cells * self.cell_size)
    }
}
