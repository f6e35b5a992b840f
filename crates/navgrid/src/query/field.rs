//! The walking distance between some sources and every floor around them.

use std::{fmt, sync::Arc};

use glam::Vec3;

use super::{cells::Cell, view::GridView};
use crate::{
    graph::{
        cell_point::CellPoint,
        cell_ref::{CellKey, CellRef},
        snapshot::Snapshot,
        view::GraphView,
    },
    plane::projection::Projection,
    search::flood::{Flood, Flow, for_each_way},
};

/// One floor of a [`DistanceField`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// Its cell.
    pub cell: Cell,
    /// The cell's centre, on the ground.
    pub position: Vec3,
    /// The cost of the cheapest walk between it and a source, in metres of plain ground.
    pub cost: f32,
    /// The index of that source.
    pub source: usize,
}

pub(super) struct Sheet {
    /// The grid as it was, with the filter's graph as its profile's.
    pub grid: Snapshot,
    pub profile: usize,
    /// Each, and the floor that it snapped to.
    pub sources: Vec<(Vec3, Option<CellKey>)>,
    pub flood: Flood,
    /// In the units of `projection`.
    pub max_cost: f32,
    pub projection: Projection,
}

impl Sheet {
    pub fn view(&self) -> GraphView<'_> {
        GraphView::new(&self.grid, self.profile)
    }
}

/// The cost of walking from each floor to the nearest of some sources, up to a bound.
///
/// It is cheap to clone, and goes on answering for the grid that it was made from. Costs are those
/// of the grid's own steps, as of an exact path that is not smoothed.
#[derive(Clone)]
pub struct DistanceField(pub(super) Arc<Sheet>);

impl fmt::Debug for DistanceField {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("DistanceField")
            .field("cells", &self.0.flood.order.len())
            .finish_non_exhaustive()
    }
}

impl DistanceField {
    fn slot_at(&self, point: Vec3) -> Option<(CellPoint<'_>, u32)> {
        let floor = self.0.view().snap(self.0.projection.to_grid(point))?;
        Some((floor, self.0.flood.find(floor.cell)?))
    }

    fn spot(&self, slot: u32) -> Spot {
        let (view, key, entry) = (self.0.view(), self.0.flood.key(slot), self.0.flood.entry(slot));
        let position = view.center(view.graph.cell(key));
        self.0.projection.to_game(Spot {
            cell: Cell(key),
            position,
            cost: entry.cost * view.cell_size,
            source: entry.source as usize,
        })
    }

    /// The floor that a point snaps to, if that is within the bound.
    pub fn spot_at(&self, point: Vec3) -> Option<Spot> {
        self.slot_at(point).map(|(_, slot)| self.spot(slot))
    }

    /// The cost from the floor that a point snaps to, if that is within the bound.
    pub fn cost_at(&self, point: Vec3) -> Option<f32> {
        self.spot_at(point).map(|spot| spot.cost)
    }

    /// The index of the source that is the cheapest walk from a point.
    pub fn nearest_source(&self, point: Vec3) -> Option<usize> {
        self.spot_at(point).map(|spot| spot.source)
    }

    /// The unit vector along which to walk from a point to its nearest source. Where a link is next
    /// it points to the far end of that, and in a source's own cell it is zero.
    pub fn direction_at(&self, point: Vec3) -> Option<Vec3> {
        /// Cells along the way at which it may aim, so that it is not held to eight directions.
        const AHEAD: usize = 8;
        let (view, flood, (from, slot)) = (self.0.view(), &self.0.flood, self.slot_at(point)?);
        let is_free = view.graph.metric.euclidean && view.graph.metric.allowed == u8::MAX;
        let way = flood.way_back(slot).skip(1).take(if is_free { AHEAD } else { 1 });
        let mut way = way.map(|slot| (CellPoint::center(view.graph.cell(flood.key(slot))), slot));
        let Some((next, _)) = way.next() else { return Some(Vec3::ZERO) };
        let is_no_dearer = |(to, far): &(CellPoint, u32)| {
            // The line starts up to 0.71 cells off the centre, from which the steps are costed.
            let most = flood.entry(slot).cost - flood.entry(*far).cost + from.cell.cost() * 0.71;
            view.graph.line_cost(from, *to).is_some_and(|cost| cost <= most)
        };
        let is_link = (next.cell.column() - from.cell.column()).abs().max_element() != 1;
        let [here, center, end] =
            [from, CellPoint::center(from.cell), next].map(|at| view.position(at));
        // A corner can be in the way of one who stands off the step's line. It rejoins that ahead of
        // itself, since any stride would overshoot the centre.
        let first = if is_link || view.graph.sees(from, next) {
            end
        } else {
            let share = (here - center).dot(end - center) / center.distance_squared(end);
            center.lerp(end, share.max(0.0) + 0.15)
        };
        let far = way.take_while(|far| !is_link && is_no_dearer(far)).last();
        let way = (far.map_or(first, |far| view.position(far.0)) - here).normalize_or_zero();
        Some(self.0.projection.outward().map_or(way, |by| by.direction(way)))
    }

    /// Every floor within the bound, cheapest first.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Spot> + DoubleEndedIterator + Send {
        self.0.flood.order.iter().map(|slot| self.spot(*slot))
    }

    /// The bound that it was made with.
    pub fn max_cost(&self) -> f32 {
        self.0.max_cost
    }

    /// The revision of the grid that it was made from.
    pub fn revision(&self) -> u64 {
        self.0.grid.revision
    }

    /// The view that it was made from, with its profile and its filter.
    pub fn view(&self) -> GridView<'_> {
        GridView::of(self.0.view()).projected(&self.0.projection)
    }

    /// Whether a field that is made from `view` may differ from this. It is false if the ground has
    /// changed only beyond the floors of this one and those beside them.
    pub fn is_stale(&self, view: &GridView) -> bool {
        if view.inner.hides_history() {
            return view.revision() != self.revision();
        }
        let (Sheet { flood, sources, .. }, old, new) = (&*self.0, self.0.view(), &view.inner);
        let has_moved =
            |(point, floor): &(Vec3, _)| new.snap(*point).map(|found| found.cell.key()) != *floor;
        let has_changed = |(page, (coord, _)): (usize, &(_, u32))| {
            let shared = |view: &GraphView| {
                (
                    view.graph.slots.get(*coord).map(|slot| Arc::as_ptr(&slot.tile)),
                    view.graph.links.tiles.get(*coord).map(Arc::as_ptr),
                )
            };
            shared(&old) != shared(new)
                && flood.slots_of(page).map(|slot| flood.key(slot)).any(|key| {
                    let before = old.graph.cell(key);
                    new.graph
                        .find(key)
                        .is_none_or(|now| !is_alike((&old, before), (new, now), flood.flow))
                })
        };
        old.cell_size != new.cell_size
            || flood.pages.iter().enumerate().any(has_changed)
            || sources.iter().any(has_moved)
    }
}

/// Whether a floor is where it was, and has the same ways on at the same costs.
fn is_alike<'a, 'b>(
    old: (&GraphView<'a>, CellRef<'a>),
    new: (&GraphView<'b>, CellRef<'b>),
    flow: Flow,
) -> bool {
    fn ways<'g>(
        (view, cell): (&GraphView<'g>, CellRef<'g>),
        flow: Flow,
    ) -> smallvec::SmallVec<[(CellKey, f32); 8]> {
        let mut ways = smallvec::SmallVec::new();
        for_each_way(view.graph, cell, flow, |next, cost| ways.push((next.key(), cost)));
        ways
    }
    old.0.center(old.1) == new.0.center(new.1) && ways(old, flow) == ways(new, flow)
}
