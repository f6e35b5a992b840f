//! The floors that will do for a goal.

use glam::Vec3;

use super::query::{GoalVolume, PathQuery};
use crate::{
    graph::{cell_point::CellPoint, cell_ref::CellRef, reach::Reach, view::GraphView},
    lattice::{bounds::Bounds, rect::CellRect},
};

/// The surroundings of a goal in which a path may end.
#[derive(Clone, Copy)]
pub struct GoalRange<'q> {
    point: Vec3,
    volume: Option<&'q dyn GoalVolume>,
    pub range: f32,
    waist: f32,
}

impl<'q> GoalRange<'q> {
    /// `snapped` is the floor that the query's goal point stands on.
    pub fn new<'g>(
        view: &GraphView<'g>,
        query: &'q PathQuery,
        snapped: Option<CellPoint<'g>>,
    ) -> Self {
        Self {
            point: snapped
                .map_or(query.goal, |cell_point| query.goal.with_y(view.height_at(cell_point))),
            volume: query.volume.as_deref(),
            range: query.range,
            waist: view.profile().height / 2.0,
        }
    }

    /// The distance from a body's feet. A volume may float, so the waist counts for it too.
    pub fn distance(&self, feet: Vec3) -> f32 {
        match self.volume {
            Some(volume) => volume.distance(feet).min(volume.distance(feet + Vec3::Y * self.waist)),
            None => feet.distance(self.point),
        }
    }

    /// Holds all feet at distance zero.
    pub fn core(&self) -> Bounds {
        let of_volume = |volume: &dyn GoalVolume| Bounds {
            min: volume.bounds().min - Vec3::Y * self.waist,
            ..volume.bounds()
        };
        self.volume.map_or(Bounds::new(self.point, self.point), of_volume)
    }
}

impl<'g> GraphView<'g> {
    /// The reachable floor that is nearest to a goal.
    pub(crate) fn nearest_reachable(&self, start: CellRef<'g>, goal: &GoalRange) -> CellRef<'g> {
        let (reach, core) = (Reach::from(self.graph, start), goal.core());
        let mut best = (goal.distance(self.center(start)), start);
        let (mut margin, mut searched) = (8.0 * self.cell_size, CellRect::EMPTY);
        // Widening rings keep the work near the goal, however large the level is.
        loop {
            let tiles = CellRect::touching(core.grown(margin), self.cell_size).tiles();
            let mut candidates = self.graph.slots.within(tiles);
            candidates.retain(|(coord, slot)| {
                !searched.contains(*coord)
                    && slot.regions.iter().any(|region| reach.has_region(*region))
            });
            let mut candidates: Vec<_> = (candidates.into_iter())
                .map(|(coord, slot)| {
                    let floors = &slot.tile.floors;
                    let bounds = CellRect::of_tile(coord).bounds(
                        self.cell_size,
                        floors.lowest,
                        floors.highest,
                    );
                    (
                        (bounds.min - core.max).max(core.min - bounds.max).max(Vec3::ZERO).length(),
                        slot,
                    )
                })
                .collect();
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (least, slot) in candidates {
                if least >= best.0 {
                    break;
                }
                let tile = &*slot.tile;
                for node in tile
                    .open_nodes()
                    .filter(|node| reach.has_region(slot.regions[tile.pieces.get(*node) as usize]))
                {
                    let distance = goal.distance(self.center(CellRef { tile, node }));
                    if distance < best.0 {
                        best = (distance, CellRef { tile, node });
                    }
                }
            }
            if best.0 <= margin || !margin.is_finite() || best.0.is_nan() {
                return best.1;
            }
            (margin, searched) = (margin * 4.0, tiles);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::fixtures::*;

    #[test]
    fn a_snapped_goal_is_measured_from_its_floor() {
        let (grid, query) = (map(&["....."]), PathQuery::new(at(0, 0), at(4, 0).with_y(3.0)));
        let distance = |snapped| GoalRange::new(&view(&grid), &query, snapped).distance(at(0, 0));
        assert_eq!([distance(Some(center(&grid, 4, 0))), distance(None)], [4.0, 5.0]);
    }

    #[test]
    fn a_floating_volume_is_reached_by_the_waist() {
        let volume = Bounds::around(at(4, 0).with_y(1.0), Vec3::splat(0.5));
        let (grid, query) =
            (map(&["....."]), PathQuery::to_volume(at(0, 0), Arc::new(volume), 0.0));
        let range = GoalRange::new(&view(&grid), &query, None);
        assert_eq!([range.distance(at(4, 0)), range.distance(at(0, 0))], [0.0, 3.5]);
        assert!(range.core().contains(at(4, 0)));
    }

    #[test]
    fn the_nearest_reachable_floor_may_be_many_tiles_from_the_goal() {
        let grid = field(200, 3, |x, _| if x == 50 { '#' } else { '.' });
        let query = PathQuery::new(at(0, 0), at(199, 1));
        let range = GoalRange::new(&view(&grid), &query, None);
        assert_eq!(
            view(&grid).center(view(&grid).nearest_reachable(cell(&grid, 0, 0), &range)),
            at(49, 1)
        );
    }
}
