//! The floors that will do for a goal.

use glam::Vec3;

use super::query::{GoalVolume, PathQuery};
use crate::{
    graph::{cell_ref::CellRef, reach::Reach, view::GraphView},
    lattice::{bounds::Bounds, rect::CellRect},
    scan::geometry::BodyProbe,
};

/// The share of a body's height at which it sees.
const EYE_LEVEL: f32 = 0.85;

/// Where a look at a volume ends: just short of it, since it may itself be a scanned collider.
fn near_side(volume: &dyn GoalVolume, eye: Vec3, eye_height: f32) -> Vec3 {
    const SHORT_BY: f32 = 0.05;
    const MOST_STEPS: usize = 24;
    let bounds = volume.bounds();
    let aim = bounds.center().with_y(bounds.min.y + eye_height.min(EYE_LEVEL * bounds.size().y));
    (0..MOST_STEPS)
        .fold(eye, |at, _| at.move_towards(aim, (volume.distance(at) - SHORT_BY).max(0.0)))
}

/// The surroundings of a goal in which a path may end.
#[derive(Clone, Copy)]
pub struct GoalRange<'q> {
    point: Vec3,
    volume: Option<&'q dyn GoalVolume>,
    pub range: f32,
    waist: f32,
}

impl<'q> GoalRange<'q> {
    /// `floor` is the height of the floor that the query's goal point stands on.
    pub fn new(view: &GraphView, query: &'q PathQuery, floor: Option<f32>) -> Self {
        Self {
            point: query.goal.with_y(floor.unwrap_or(query.goal.y)),
            volume: query.volume.as_deref(),
            range: query.range,
            waist: view.profile().height / 2.0,
        }
    }

    /// Whether no scanned collider or shut gate is between the eyes of a body at `feet` and those of the goal.
    /// In a tile map, whether there are floors all the way.
    pub fn is_seen_from(&self, view: &GraphView, feet: Vec3) -> bool {
        let eye_height = EYE_LEVEL * view.profile().height;
        let eye = feet + Vec3::Y * eye_height;
        let seen = match self.volume {
            Some(volume) => near_side(volume, eye, eye_height),
            None => self.point + Vec3::Y * eye_height,
        };
        if view.grid.gates.is_any_across(eye, seen) {
            return false;
        }
        match view.grid.geometry.as_deref() {
            Some(geometry) => geometry.obstruction(&BodyProbe::line(eye, seen)).is_none(),
            None => view.is_over_floors(eye, seen),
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
    /// The reachable floor that is nearest to a goal. One who drops from ledges must be able to return.
    pub(crate) fn nearest_reachable(&self, start: CellRef<'g>, goal: &GoalRange) -> CellRef<'g> {
        let (reach, core) = (Reach::from(self.graph, start), goal.core());
        let may_go = |region: &u64| match self.profile().leaps() {
            true => reach.has_round_trip(*region),
            false => reach.has_region(*region),
        };
        let mut best = (goal.distance(self.center(start)), start);
        let (mut margin, mut searched) = (8.0 * self.cell_size, CellRect::EMPTY);
        // Widening rings keep the work near the goal, however large the level is.
        loop {
            let tiles = CellRect::touching(core.grown(margin), self.cell_size).tiles();
            let mut candidates = self.graph.slots.within(tiles);
            candidates.retain(|(coord, slot)| {
                !searched.contains(*coord) && slot.regions.iter().any(may_go)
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
                let pieces: smallvec::SmallVec<[bool; 16]> =
                    slot.regions.iter().map(may_go).collect();
                for node in
                    tile.open_nodes().filter(|node| pieces[tile.mesh.piece_of(*node) as usize])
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
        assert_eq!([distance(Some(0.0)), distance(None)], [4.0, 5.0]);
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
