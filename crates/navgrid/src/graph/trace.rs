//! Follows a straight line through tested space, for its end and its cost.

use glam::{I64Vec2, IVec2, Vec2};

use super::{
    cell_point::{CellPoint, ONE},
    cell_ref::CellRef,
    passage_trace::CellCrossing,
    profile_graph::Graph,
    quad_walk::{BOTH_AXES, QuadWalk},
    tile::flag,
};
use crate::lattice::direction::{Direction, STRAIGHT_MOVES, direction_of, directions_in};

/// Cells from a quad's corner to the borders between its cells, and to its far sides.
const CELL_BORDER: f32 = 0.5;
const FAR_SIDE: f32 = 1.0;

/// The sum of multiplier times share over the cells that a line crosses in one quad.
fn excess_over<'g>(graph: &'g Graph, quad: &QuadWalk<'g>, base: f32) -> f32 {
    let (enter, leave) = (quad.entered(), quad.reaches(FAR_SIDE).min_element().min(1.0));
    let middle = quad.reaches(CELL_BORDER).max(Vec2::splat(enter)).min(Vec2::splat(leave));
    let (first, second) = (middle.min_element(), middle.max_element());
    let between = quad.directions[usize::from(middle.x > middle.y)];
    let over = |direction: Direction, share: f32| match graph.try_step(quad.corner, direction) {
        Some(cell) if share > 0.0 => (cell.cost() - base) * share,
        _ => 0.0,
    };
    over(between, second - first) + over(quad.directions[BOTH_AXES], leave - second)
}

impl Graph {
    /// Whether a line that leaves the lattice at `stop` may go on in a passage. It is then in the cell
    /// that it started in, in `stop`, or beside that.
    #[inline]
    fn may_enter_passage<'g>(&'g self, from: CellPoint<'g>, stop: CellRef<'g>) -> bool {
        let beside = directions_in(stop.moves() & STRAIGHT_MOVES).map(|side| self.step(stop, side));
        self.has_passages()
            && [from.cell, stop]
                .into_iter()
                .chain(beside)
                .any(|cell| cell.word() & flag::PASSAGE != 0)
    }

    /// Walks from `from` as far as `delta`, and returns the floor that the line ends on.
    #[inline]
    pub fn trace<'g>(&'g self, from: CellPoint<'g>, delta: I64Vec2) -> Option<CellRef<'g>> {
        let by_cells = |stop| {
            self.may_enter_passage(from, stop).then(|| self.trace_cells(from, delta, |_| {}))?
        };
        self.trace_quads(from, delta, 0, |_| {}).map_or_else(by_cells, Some)
    }

    /// The same over the lattice alone. The error is the last floor before the line leaves that.
    ///
    /// If any flags are `heeded`, it visits the first quad, each whose corner has one, and the one after.
    #[inline(always)]
    pub fn trace_quads<'g>(
        &'g self,
        from: CellPoint<'g>,
        delta: I64Vec2,
        heeded: u16,
        mut visit: impl FnMut(&QuadWalk<'g>),
    ) -> Result<CellRef<'g>, CellRef<'g>> {
        if delta == I64Vec2::ZERO {
            return Ok(from.cell);
        }
        let mut walk = QuadWalk::start(self, from, delta)?;
        let mut was_heeded = heeded != 0;
        loop {
            if !was_heeded {
                walk.run(heeded, 0, |_| {});
            }
            if !walk.is_open() {
                return Err(walk.corner);
            }
            if std::mem::replace(&mut was_heeded, walk.corner.word() & heeded != 0) || was_heeded {
                visit(&walk);
            }
            if walk.is_last() {
                return walk.end();
            }
            walk.advance();
        }
    }

    /// Whether the straight line between two cell points stays in tested space.
    #[inline]
    pub fn sees<'g>(&'g self, from: CellPoint<'g>, to: CellPoint<'g>) -> bool {
        self.trace(from, to.fixed() - from.fixed()).is_some_and(|end| self.ends_at(end, to))
    }

    /// The cost of that line in cell lengths, if it can be walked.
    pub fn line_cost<'g>(&'g self, from: CellPoint<'g>, to: CellPoint<'g>) -> Option<f32> {
        let delta = to.fixed() - from.fixed();
        let length = self.metric.line_length(delta.as_vec2() / ONE as f32);
        if self.has_one_cost() {
            return self.sees(from, to).then(|| length * from.cell.cost());
        }
        // The mean multiplier, as if the latest corner's cost held to the end of the line.
        let (mut mean, mut current) = (from.cell.cost(), from.cell.cost());
        let by_quads = self.trace_quads(from, delta, flag::MIXED_COST, |quad| {
            let cost = quad.corner.cost();
            mean += (cost - current) * (1.0 - quad.entered());
            current = cost;
            if quad.corner.word() & flag::MIXED_COST != 0 {
                mean += excess_over(self, quad, cost);
            }
        });
        let end = by_quads.map_or_else(
            |stop| {
                mean = 0.0;
                let add = |part: &CellCrossing| {
                    mean += part.cell.cost() * (part.shares[1] - part.shares[0])
                };
                self.may_enter_passage(from, stop).then(|| self.trace_cells(from, delta, add))?
            },
            Some,
        )?;
        self.ends_at(end, to).then_some(length * mean)
    }

    /// Whether a line that ended on `end` is on the storey of `to`, which may lie on a cell's rim.
    #[inline]
    fn ends_at<'g>(&'g self, end: CellRef<'g>, to: CellPoint<'g>) -> bool {
        let apart = to.cell.column() - end.column();
        end == to.cell
            || apart != IVec2::ZERO && self.try_step(end, direction_of(apart)) == Some(to.cell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn a_line_keeps_to_the_quads_between_open_centres() {
        let grid = map(&[".....", ".....", "..#..", ".....", "....."]);
        let cases = [
            ((0, 1), (4, 1), true),
            ((0, 0), (4, 1), true),
            ((0, 2), (2, 0), true),
            ((0, 2), (4, 2), false),
            ((0, 1), (4, 2), false),
            ((0, 3), (3, 0), false),
        ];
        for (from, to, expected) in cases {
            let (a, b) = (center(&grid, from.0, from.1), center(&grid, to.0, to.1));
            assert_eq!(
                [graph(&grid).sees(a, b), graph(&grid).sees(b, a)],
                [expected; 2],
                "{from:?} {to:?}"
            );
        }
    }

    #[test]
    fn a_line_does_not_change_storey() {
        let grid = with_floors(&map(&["..."]), 2, 0, &[0.0, 3.0]);
        let floors = graph(&grid).column(IVec2::new(2, 0)).map(CellPoint::center);
        assert!(floors.map(|end| graph(&grid).sees(center(&grid, 0, 0), end)).eq([true, false]));
    }

    #[test]
    fn the_cost_of_every_line_agrees_with_sampling_the_ground() {
        let rows = ["..~~..=", ".~~=..=", "..=..~.", "~...~~.", "..=...."];
        let grid = map(&rows);
        let multiplier = |point: Vec2| match rows[point.y as usize].as_bytes()[point.x as usize] {
            b'~' => 3.0,
            b'=' => 0.8,
            _ => 1.0,
        };
        let columns = rect((0, 0), (6, 4)).cells();
        for (from, to) in columns.clone().flat_map(|from| columns.clone().map(move |to| (from, to)))
        {
            let (start, end) = (from.as_vec2() + 0.5, to.as_vec2() + 0.5);
            let sum: f32 =
                (0..2000).map(|n| multiplier(start.lerp(end, (n as f32 + 0.5) / 2000.0))).sum();
            let sampled = sum / 2000.0 * start.distance(end);
            let cost =
                graph(&grid).line_cost(center(&grid, from.x, from.y), center(&grid, to.x, to.y));
            assert!(
                (cost.unwrap() - sampled).abs() < 0.02,
                "{from} to {to}: {cost:?} is not {sampled}"
            );
        }
    }
}
