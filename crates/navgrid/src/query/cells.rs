//! The public read API: enough to write a search of one's own.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::view::GridView;
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        view::GraphView,
    },
    lattice::{bounds::Bounds, coords::column_at, direction::directions_in, rect::CellRect},
    settings::area::Area,
};

/// A handle to one walkable floor of one column.
///
/// After an edit it may name another floor of that column or none, but is always safe to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell(pub(crate) CellKey);

impl Cell {
    /// The column: `(i, j)` covers x from `i` to `i + 1` cells and z from `j` to `j + 1`.
    pub fn column(self) -> IVec2 {
        self.0.column
    }
}

/// Equal for cells of one grid and profile that are joined by walking. Links do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionId(pub(crate) u64);

impl std::fmt::Display for RegionId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// What is known of a [`Cell`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellInfo {
    /// The cell itself.
    pub cell: Cell,
    /// Its centre, on the ground.
    pub position: Vec3,
    /// Its kind of ground.
    pub area: Area,
    /// Its multiplier, with zones.
    pub cost: f32,
    /// Its region.
    pub region: RegionId,
}

impl<'g> GridView<'g> {
    /// The highest walkable cell in the point's own column that is no more than a step above it
    /// and within the vertical snap distance below it.
    pub fn cell_at(&self, point: Vec3) -> Option<Cell> {
        let point = self.projection.to_grid(point);
        let heights = point.y - self.inner.grid.settings.search.snap_vertical
            ..=point.y + self.inner.profile().step;
        let floors = self.inner.graph.column(column_at(point.xz(), self.inner.cell_size));
        let floor = floors.filter(|floor| heights.contains(&floor.height())).last()?;
        point.is_finite().then(|| Cell(floor.key()))
    }

    /// What is known of a cell, if it is still walkable.
    pub fn cell_info(&self, cell: Cell) -> Option<CellInfo> {
        self.inner
            .graph
            .find(cell.0)
            .map(|floor| self.projection.to_game(CellInfo::of(&self.inner, floor)))
    }

    /// The cells one step or one link away, each with the cost of getting there.
    pub fn neighbors(&self, cell: Cell) -> impl Iterator<Item = (Cell, f32)> + use<'g> {
        let (graph, cell_size) = (self.inner.graph, f64::from(self.cell_size()));
        graph.find(cell.0).into_iter().flat_map(move |from| {
            let steps = directions_in(from.moves() & graph.metric.allowed).map(move |direction| {
                let to = graph.step(from, direction);
                (to.key(), graph.metric.step_cost(direction, from, to))
            });
            let hops = graph.links.leaving(cell.0).map(|(_, hop)| (hop.to, hop.cost));
            steps.chain(hops).map(move |(key, cost)| (Cell(key), (cost * cell_size) as f32))
        })
    }

    /// The walkable cells whose centres lie in `bounds`, in an order fixed by their coordinates.
    pub fn cells_in(&self, bounds: Bounds) -> impl Iterator<Item = CellInfo> + use<'g> {
        let (view, bounds) = (*self, self.projection.to_grid(bounds));
        (self.inner.graph.cells_within(CellRect::centered_in(bounds, self.inner.cell_size)))
            .filter(move |floor| (bounds.min.y..=bounds.max.y).contains(&floor.height()))
            .map(move |floor| view.projection.to_game(CellInfo::of(&view.inner, floor)))
    }
}

impl CellInfo {
    pub(crate) fn of(view: &GraphView, floor: CellRef) -> Self {
        Self {
            cell: Cell(floor.key()),
            position: view.center(floor),
            area: floor.tile.floors.areas.get(floor.node),
            cost: floor.cost(),
            region: RegionId(view.graph.region(floor)),
        }
    }
}
