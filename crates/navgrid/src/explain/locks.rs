//! Names the lock that keeps a filter out.

use glam::{Vec3, Vec3Swizzles};

use super::{barrier::Barrier, separation::Separation};
use crate::{
    graph::{
        access::Access,
        cell_ref::CellRef,
        lock::{Lock, Lockable},
        reach::Reach,
        vary::vary,
        view::GraphView,
    },
    lattice::{coords::column_at, rect::CellRect},
    query::cells::CellInfo,
    search::query::PathQuery,
    settings::{area::Cost, search::SearchMode},
};

impl<'g> GraphView<'g> {
    /// The lock as it stops this filter: by its key, or as a gate that was given up.
    fn as_it_stops(&self, lock: Lock) -> Lock {
        Lock { key: lock.key.filter(|_| !self.graph.access.opens(lock.key)), ..lock }
    }

    /// A gate or a zone that keeps this filter from a place, and would not keep out every other.
    pub(super) fn lock_at(&self, feet: Vec3) -> Option<Lock> {
        let (body, column) =
            (self.profile(), CellRect::single(column_at(feet.xz(), self.cell_size)));
        let mut near = self.grid.zones_near(column, body).filter(|(zone, lock)| {
            zone.cost == Cost::Impassable
                && (lock.key.is_some() || matches!(lock.on, Lockable::Gate(_)))
                && self.graph.access.is_stopped_by(*lock)
        });
        let (_, lock) = near.find(|(zone, _)| zone.coverage(body, self.cell_size)(feet))?;
        Some(self.as_it_stops(lock))
    }

    /// Where the path of one who has every key last leaves the ground that this filter can reach.
    pub(super) fn separation_by_lock(
        &self,
        start: CellRef<'g>,
        goal: CellRef<'g>,
        reach: &Reach,
    ) -> Option<Separation> {
        let own = &self.graph.access;
        let mut keys: Vec<_> = self.grid.filter_index.keys().collect();
        keys.dedup();
        let master = Access { keys, filter: own.filter.clone().giving_up([]), ..(**own).clone() };
        let graph = vary(self.grid, self.graph, master);
        let master = GraphView::of(self.grid, &graph);
        let query = PathQuery::new(self.center(start), self.center(goal));
        let query =
            query.with_mode(SearchMode::Exact).with_smooth(false).with_max_expanded(u32::MAX);
        let path = master.report_on(&query, None).result.ok()?;

        // Each cell on the way, with the lock of the link that leads to it.
        let mut cells = Vec::new();
        for (index, &[from, to]) in path.points().array_windows().enumerate() {
            let link = path.links().iter().find(|link| link.point == index).map(|link| link.id);
            let lock = link.and_then(|id| {
                Some(Lock { on: Lockable::Link(id), key: self.grid.links.get(id.0)?.key })
            });
            let count = if link.is_some() {
                1
            } else {
                (2.0 * from.distance(to) / self.cell_size) as u32 + 1
            };
            let points = (1..=count).map(|nth| from.lerp(to, nth as f32 / count as f32));
            cells
                .extend(points.filter_map(|point| Some((master.locate_near(point)?.0.cell, lock))));
        }
        let own_cell = |(cell, _): &(CellRef, _)| self.graph.find(cell.key());
        let last = cells
            .iter()
            .rposition(|cell| own_cell(cell).is_some_and(|cell| reach.contains(self.graph, cell)));
        let (near, beyond) = (
            last.and_then(|last| own_cell(&cells[last])),
            &cells[last.map_or(0, |last| last + 1)..],
        );
        let lock = beyond.iter().find_map(|(cell, link)| {
            link.filter(|lock| own.is_stopped_by(*lock))
                .or_else(|| self.lock_at(master.center(*cell)))
        })?;
        let [near, far] = [near.unwrap_or(start), beyond.iter().find_map(own_cell).unwrap_or(goal)];
        let [near, far] = [near, far].map(|cell| CellInfo::of(self, cell));
        Some(Separation { near, far, barrier: Barrier::Locked(lock), culprit: None })
    }
}
