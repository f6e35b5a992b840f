//! Marks the floors at which the search for a goal with a range may stop.

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::{goal_range::GoalRange, goal_set::GoalSet};
use crate::{
    graph::{cell_point::CellPoint, cell_ref::CellRef, reach::Reach, tile::Tile, view::GraphView},
    lattice::{
        coords::{center_of, column_at, node_of},
        rect::CellRect,
    },
};

/// The most columns across a range from which sight is tested, since each test casts a ray.
const VANTAGES_ACROSS: i32 = 24;

/// What a query's ends are settled for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Path,
    /// Only whether there is a whole path, for which one floor in range is enough.
    Verdict,
}

impl<'g> GraphView<'g> {
    /// Marks the reachable floors in range at which a walk from outside can first be in it.
    /// Returns whether there is any floor in range, reachable or not.
    pub(crate) fn mark_range(
        &self,
        start: CellRef<'g>,
        goal: &GoalRange,
        wanted: Wanted,
        goals: &mut GoalSet,
    ) -> bool {
        let (reach, bounds) = (Reach::from(self.graph, start), goal.core().grown(goal.range));
        let columns = CellRect::centered_in(bounds, self.cell_size);
        let is_in_range = |cell: &CellRef| {
            bounds.contains(self.center(*cell)) && goal.distance(self.center(*cell)) <= goal.range
        };
        for (coord, slot) in self.graph.slots.within(columns.tiles()) {
            if !slot.regions.iter().any(|region| reach.has_region(*region)) {
                continue;
            }
            let tile = &*slot.tile;
            let link_ends = tile.link_ends.iter().copied();
            let rim = self.rim_columns(tile, columns.intersection(CellRect::of_tile(coord)), goal);
            rim.flat_map(|column| (0..tile.floors.layers).map(move |layer| node_of(column, layer)))
                .chain(link_ends)
                .map(|node| CellRef { tile, node })
                .filter(|cell| cell.is_open() && is_in_range(cell))
                .filter(|cell| {
                    reach.has_region(slot.regions[tile.mesh.piece_of(cell.node) as usize])
                })
                .for_each(|cell| goals.insert(cell));
            if wanted == Wanted::Verdict && !goals.is_empty() {
                break;
            }
        }
        !goals.is_empty() || self.graph.cells_within(columns).any(|cell| is_in_range(&cell))
    }

    /// The columns of a tile that are neither out of range nor more than one move deep in it.
    fn rim_columns(
        &self,
        tile: &Tile,
        columns: CellRect,
        goal: &GoalRange,
    ) -> impl Iterator<Item = IVec2> + use<> {
        let (core, body, cell_size) = (goal.core(), self.profile(), self.cell_size);
        let (middle, extent) = (core.center(), core.size().length() / 2.0);
        let longest_move = 1.5 * cell_size * (1.0 + body.gradient()) + body.step;
        let rise = (tile.floors.highest - middle.y).max(middle.y - tile.floors.lowest);
        let deep = (goal.range - extent - longest_move).max(0.0);
        let (inner, outer) = (deep * deep - rise * rise, goal.range + extent + cell_size);
        (columns.min.y..=columns.max.y).flat_map(move |z| {
            let aside = center_of(IVec2::new(0, z), cell_size).y - middle.z;
            let span = |squared: f32| {
                let half = (squared - aside * aside).max(0.0).sqrt();
                column_at(Vec2::new(middle.x - half, middle.x + half), cell_size)
            };
            let (outer, inner) = (span(outer * outer), span(inner));
            let (first, last) = (columns.min.x.max(outer.x), columns.max.x.min(outer.y));
            let beyond = first.max(inner.y).max(inner.x + 1);
            (first..=last.min(inner.x)).chain(beyond..=last).map(move |x| IVec2::new(x, z))
        })
    }

    /// Marks reachable floors in range from which the goal is seen: an even sample of them, and
    /// the goal's own. Returns whether there is any floor in range.
    pub(crate) fn mark_vantages(
        &self,
        start: CellRef<'g>,
        goal: &GoalRange,
        own_floor: Option<CellPoint<'g>>,
        goals: &mut GoalSet,
    ) -> bool {
        let reach = Reach::from(self.graph, start);
        let columns = CellRect::centered_in(goal.core().grown(goal.range), self.cell_size);
        let middle = column_at(goal.core().center().xz(), self.cell_size);
        let stride = (columns.max - columns.min).max_element() / VANTAGES_ACROSS + 1;
        let sampled = CellRect::single(IVec2::ZERO).grown(VANTAGES_ACROSS / 2 + 1).cells();
        let cells = sampled.flat_map(|offset| self.graph.column(middle + offset * stride));
        let mut has_floors = false;
        for cell in cells.chain(own_floor.map(|floor| floor.cell)) {
            let feet = self.center(cell);
            if goal.distance(feet) <= goal.range {
                has_floors = true;
                if reach.contains(self.graph, cell) && goal.is_seen_from(self, feet) {
                    goals.insert(cell);
                }
            }
        }
        has_floors
    }
}
