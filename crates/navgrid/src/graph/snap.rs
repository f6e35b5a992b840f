//! Finds the floor that a point belongs to.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::{
    cell_point::{CellPoint, ONE},
    cell_ref::CellRef,
    view::GraphView,
};
use crate::{
    lattice::{
        bounds::Bounds,
        coords::{column_at, tile_of},
        rect::CellRect,
    },
    scan::geometry::{BodyProbe, Geometry},
};

/// The most floors that are tried against the walls for one point.
const MOST_TRIES: usize = 64;

#[derive(Clone, Copy)]
struct Candidate<'g> {
    order: (bool, u32),
    cell_point: CellPoint<'g>,
    position: Vec3,
}

impl<'g> GraphView<'g> {
    /// The nearest floor within the snap distances that is not behind a wall.
    pub(crate) fn snap(&self, point: Vec3) -> Option<CellPoint<'g>> {
        let search = &self.grid.settings.search;
        self.standing_over(point)
            .or_else(|| self.snap_within(point, search.snap_horizontal, search.snap_vertical, true))
    }

    /// What the end of a link snaps to.
    pub(crate) fn landing(&self, end: Vec3) -> Option<CellPoint<'g>> {
        let saved = self.grid.landings.get(&(self.index as u8, end.to_array().map(f32::to_bits)));
        self.snap(saved.copied().unwrap_or(Some(end))?)
    }

    /// The cell point under a point that lies within a body standing there, so nothing can be between.
    #[inline]
    fn standing_over(&self, point: Vec3) -> Option<CellPoint<'g>> {
        let ((column, offset), body) = (self.split(point.xz()), self.profile());
        let vertical = self.grid.settings.search.snap_vertical;
        let within = |cell: &CellRef| {
            (-body.step.min(vertical)..=body.height.min(vertical))
                .contains(&(point.y - cell.height()))
        };
        let cell_point =
            CellPoint::nearest(self.graph.column(column).filter(within).last()?, offset);
        (cell_point.offset == offset && point.is_finite()).then(|| self.drawn_in(cell_point))
    }

    pub(crate) fn snap_within(
        &self,
        point: Vec3,
        horizontal: f32,
        vertical: f32,
        mind_walls: bool,
    ) -> Option<CellPoint<'g>> {
        if !point.is_finite() {
            return None;
        }
        let geometry = self.grid.geometry.as_deref();
        let is_clear = |floor: Vec3| match geometry {
            Some(geometry) => self.is_in_sight(geometry, point, floor),
            None => self.is_over_floors(point, floor),
        };
        // Most points are just beside a floor, so the reach is widened only as need be.
        let (mut reach, mut tried) = (2.0 * self.cell_size, 0);
        let Candidate { cell_point, position, .. } = loop {
            let candidates = self.candidates(point, horizontal, vertical, reach);
            let found = candidates.iter().take(MOST_TRIES).skip(tried).find(|found| {
                !mind_walls
                    || !self.is_gate_between(point, found.position) && is_clear(found.position)
            });
            match found {
                Some(found) => break *found,
                None if reach >= horizontal || candidates.len() >= MOST_TRIES => return None,
                None => (reach, tried) = (2.0 * reach, candidates.len()),
            }
        };
        // A path's ends are found again from their coordinates, so they must survive the trip.
        let again = CellPoint::nearest(
            cell_point.cell,
            self.offset_from(cell_point.cell.column(), position.xz()),
        );
        let offset = again.offset.min(IVec2::splat(ONE / 2 - 1));
        Some(self.drawn_in(CellPoint { offset, ..again }))
    }

    /// The floors that a point may snap to, best first, as far as those within `reach` are sure to be the best.
    fn candidates(
        &self,
        point: Vec3,
        horizontal: f32,
        vertical: f32,
        reach: f32,
    ) -> Vec<Candidate<'g>> {
        let around = Bounds::around(point, Vec3::splat(reach.min(horizontal)));
        let scored = |cell: CellRef<'g>| {
            let drop = point.y - cell.height();
            if drop.abs() > vertical {
                return None;
            }
            let cell_point = CellPoint::nearest(cell, self.offset_from(cell.column(), point.xz()));
            let position = self.position(cell_point);
            let aside = position.xz().distance(point.xz());
            // Floors overhead come last, and height matters less than distance: points are often
            // a body's middle.
            let (overhead, score) =
                (drop < -self.profile().step - 0.01, aside * aside + drop * drop / 4.0);
            let is_in_reach =
                aside <= horizontal || cell.column() == column_at(point.xz(), self.cell_size);
            let is_sure = reach >= horizontal || !overhead && score < 0.99 * reach * reach;
            (is_in_reach && is_sure).then_some(Candidate {
                order: (overhead, score.to_bits()),
                cell_point,
                position,
            })
        };
        let cells = self.graph.cells_within(CellRect::touching(around, self.cell_size));
        let mut candidates: Vec<_> = cells.filter_map(scored).collect();
        candidates.sort_by_key(|candidate| candidate.order);
        candidates
    }

    /// A passage's tested space may end at a cell's rim, so rounding could push a point out of it.
    /// This moves the point towards the cell's own, as little as it takes to be located again.
    fn drawn_in(&self, point: CellPoint<'g>) -> CellPoint<'g> {
        if point.cell.passage().is_none() {
            return point;
        }
        let center = CellPoint::center(point.cell);
        let moved = |units: i32| {
            let offset = point.offset.as_vec2().move_towards(center.offset.as_vec2(), units as f32);
            CellPoint { offset: offset.round().as_ivec2(), ..point }
        };
        let is_located = |point: &CellPoint<'g>| {
            self.locate(self.position(*point)).is_some_and(|found| found.cell == point.cell)
        };
        let distances = [0].into_iter().chain((1..ONE.ilog2()).map(|bits| 1 << bits));
        distances.map(moved).find(is_located).unwrap_or(center)
    }

    /// Whether nothing stands between a point and the knees of a body on `floor`.
    fn is_in_sight(&self, geometry: &dyn Geometry, point: Vec3, floor: Vec3) -> bool {
        let knee = self.profile().step + 0.02;
        let end = floor + Vec3::Y * knee;
        let eye = point.with_y(if point.y < floor.y {
            point.y + knee
        } else {
            end.y.max(point.y + 0.02)
        });
        let is_open =
            |from: Vec3, to: Vec3| geometry.obstruction(&BodyProbe::line(from, to)).is_none();
        let above_end = end.with_y(eye.y);
        // A point inside a solid, or on its side, has no side of it to prefer.
        is_open(eye, end)
            || eye.y > end.y && is_open(eye, above_end) && is_open(above_end, end)
            || !is_open(eye, eye)
    }

    /// In a tile map: whether the way to `floor`, once over floors, stays over them.
    pub(crate) fn is_over_floors(&self, point: Vec3, floor: Vec3) -> bool {
        let has_floor = |position: Vec3| {
            let column = column_at(position.xz(), self.cell_size);
            self.grid
                .floors
                .get(tile_of(column))
                .is_some_and(|floors| floors.column(column).next().is_some())
        };
        let samples = (point.xz().distance(floor.xz()) / self.cell_size * 4.0) as u32 + 1;
        let along =
            (0..samples).map(|sample| has_floor(point.lerp(floor, sample as f32 / samples as f32)));
        along.skip_while(|over_floor| !over_floor).all(|over_floor| over_floor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*};

    fn snapped(grid: &Grid, point: Vec3) -> Option<Vec3> {
        view(grid).snap(point).map(|cell_point| view(grid).position(cell_point))
    }

    #[test]
    fn a_point_over_open_ground_only_drops() {
        let grid = map(&["..", ".."]);
        assert_eq!(snapped(&grid, Vec3::new(0.75, 1.0, 1.25)), Some(Vec3::new(0.75, 0.0, 1.25)));
    }

    #[test]
    fn nothing_snaps_from_beyond_the_snap_distances() {
        let grid = map(&["."]);
        for (near, far) in [(Vec3::X * 1.4, Vec3::X * 1.6), (Vec3::Y * 1.9, Vec3::Y * 2.1)] {
            assert_eq!(snapped(&grid, at(0, 0) + near), Some(at(0, 0)));
            assert_eq!(snapped(&grid, at(0, 0) + far), None);
        }
        assert_eq!(snapped(&grid, at(0, 0).with_x(f32::NAN)), None);
    }

    #[test]
    fn the_candidates_within_a_short_reach_are_the_first_of_all() {
        let (grid, mut random) = (
            map(&["01#3.#..", "1##.8#2.", "..####1.", "2.#4###.", "....0.#."]),
            fastrand::Rng::with_seed(1),
        );
        for _ in 0..200 {
            let point = Vec3::new(8.0 * random.f32(), 2.0 * random.f32(), 5.0 * random.f32());
            let [few, all] = [2.0, 6.0].map(|reach| {
                Vec::from_iter(
                    view(&grid)
                        .candidates(point, 6.0, 2.0, reach)
                        .iter()
                        .map(|found| found.position),
                )
            });
            assert!(few.len() < all.len() && all.starts_with(&few), "{point}");
        }
    }

    #[test]
    fn the_floor_below_beats_a_nearer_one_overhead() {
        let grid = with_floors(&map(&["."]), 0, 0, &[0.0, 2.5]);
        assert_eq!(snapped(&grid, at(0, 0).with_y(1.9)), Some(at(0, 0)));
        assert_eq!(snapped(&grid, at(0, 0).with_y(2.2)), Some(at(0, 0).with_y(2.5)));
    }

    #[test]
    fn a_point_does_not_snap_through_a_wall() {
        // The slot between the walls is too narrow to stand in.
        let (west, east) = (slab(1.9..2.0, 0.0..3.0), slab(2.5..2.6, 0.0..3.0));
        let point = Vec3::new(2.05, 0.0, 0.125);
        assert_eq!(snapped(&Boxes(vec![GROUND, west, east]).scan(), point), None);
        assert_eq!(snapped(&Boxes(vec![GROUND, west]).scan(), point), Some(point.with_x(2.625)));
    }
}
