//! One profile's graph, with the snapshot that turns its cells into places in the world.

use std::fmt;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    cell_point::CellPoint,
    cell_ref::CellRef,
    links::{LinkEdge, LinkId},
    profile_graph::Graph,
    snapshot::Snapshot,
};
use crate::{
    lattice::{
        bounds::Bounds,
        coords::{center_of, column_at},
    },
    settings::profile::Profile,
};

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

    /// A test of whether a route from `from` to `to` through a box could cost less than `cost`.
    pub(crate) fn shortcut_test(
        &self,
        from: Vec3,
        to: Vec3,
        cost: f32,
    ) -> impl Fn(&Bounds) -> bool + use<> {
        let column = column_at(to.xz(), self.cell_size);
        let metric = &self.graph.metric;
        let per_metre = self.graph.least_cost()
            * metric.straight.min(metric.diagonal / std::f64::consts::SQRT_2) as f32;
        let saving = |hop: &LinkEdge| {
            ((hop.to.column - hop.from.column).as_vec2().length() * per_metre - hop.cost as f32)
                .max(0.0)
        };
        let saved_by_links = self.graph.links.hops.iter().map(saving).sum::<f32>() * self.cell_size;
        let (from, to) = (from.xz(), center_of(column, self.cell_size));
        move |bounds| {
            let gap = |point: Vec2| point.max(bounds.min.xz()).min(bounds.max.xz()).distance(point);
            (gap(from) + gap(to)).max(from.distance(to)) * per_metre - saved_by_links < cost
        }
    }
}
