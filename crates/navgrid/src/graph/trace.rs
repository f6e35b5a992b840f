//! Follows a straight line through tested space, for its cost and its heights.

use std::hint::select_unpredictable;

use glam::{I64Vec2, IVec2, Vec2, Vec2Swizzles};

use super::{
    cell_point::{CellPoint, ONE},
    cell_ref::CellRef,
    passage_trace::CellCrossing,
    profile_graph::Graph,
    tile::flag,
};
use crate::lattice::{
    coords::{TILE_SIDE, local_of},
    direction::{Direction, STRAIGHT_MOVES, direction_of, directions_in, opposite},
};

/// Cells from a quad's corner to its near sides, to the borders between its cells, and to its far sides.
const NEAR_SIDE: f32 = 0.0;
const CELL_BORDER: f32 = 0.5;
const FAR_SIDE: f32 = 1.0;
/// Where the diagonal is among a crossing's directions, after the two axes.
const BOTH_AXES: usize = 2;

/// One quad on a line's way. Coordinates are mirrored so that the line runs towards +x and +z.
pub struct QuadCrossing<'g> {
    /// The quad's corner that the line leaves behind.
    pub corner: CellRef<'g>,
    /// The line's start, from that corner.
    origin: I64Vec2,
    span: I64Vec2,
    /// The reciprocal of `span`.
    per_span: Vec2,
    /// The axis along which the line came into the quad, unless it starts there.
    entered: Option<usize>,
    /// The real directions of mirrored x and z, and of both.
    directions: [Direction; 3],
}

impl<'g> QuadCrossing<'g> {
    /// The shares of the line at which it reaches `cells` from the corner, along each axis.
    #[inline]
    fn reaches(&self, cells: f32) -> Vec2 {
        let shares = (cells * ONE as f32 - self.origin.as_vec2()) * self.per_span;
        // A line along an axis has either always been there or never gets there.
        Vec2::select(shares.is_nan_mask(), Vec2::NEG_INFINITY, shares)
    }

    /// The share of the line at which it enters the quad, and the height there.
    #[inline(always)]
    pub fn entry(&self, graph: &'g Graph) -> Option<(f32, f32)> {
        let (across_x, origin, span) =
            (self.entered? == 0, self.origin.as_vec2(), self.span.as_vec2());
        // Which side is entered cannot be predicted, so it is picked without a branch.
        let [origin, span, per_span] = [origin, span, self.per_span]
            .map(|pair| select_unpredictable(across_x, pair, pair.yx()));
        let share = -origin.x * per_span.x;
        let along = (origin.y + share * span.y) / ONE as f32;
        let height = self.corner.height();
        if along <= 0.0 || self.corner.is_level() {
            return Some((share, height));
        }
        let beside = graph.step(self.corner, self.directions[usize::from(across_x)]).height();
        Some((share, height + (beside - height) * along.min(1.0)))
    }

    /// The sum of multiplier times share over the cells that the line crosses in this quad.
    fn excess_over(&self, graph: &'g Graph, base: f32) -> f32 {
        let (enter, leave) = (
            self.reaches(NEAR_SIDE).max_element().max(0.0),
            self.reaches(FAR_SIDE).min_element().min(1.0),
        );
        let middle = self.reaches(CELL_BORDER).max(Vec2::splat(enter)).min(Vec2::splat(leave));
        let (first, second) = (middle.min_element(), middle.max_element());
        let between = self.directions[usize::from(middle.x > middle.y)];
        let over = |direction: Direction, share: f32| match graph.try_step(self.corner, direction) {
            Some(cell) if share > 0.0 => (cell.cost() - base) * share,
            _ => 0.0,
        };
        over(between, second - first) + over(self.directions[BOTH_AXES], leave - second)
    }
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

    /// Gives the share of an open line and the height at each point where its slope may change.
    #[inline(always)]
    pub fn trace_heights<'g>(
        &'g self,
        from: CellPoint<'g>,
        delta: I64Vec2,
        mut visit: impl FnMut(f32, f32),
    ) {
        let mut reached = 0.0;
        // Of a level stretch, the two ends say all.
        let by_quads = self.trace_quads(from, delta, flag::UNEVEN, |quad| {
            if let Some((share, height)) = quad.entry(self) {
                reached = share;
                visit(share, height);
            }
        });
        if by_quads.is_err() {
            self.trace_cells(from, delta, |crossing| {
                for (share, point) in crossing.bends().filter(|bend| bend.0 > reached) {
                    visit(share, self.height_on_slope(point));
                }
            });
        }
    }

    /// The same over the lattice alone. The error is the last floor before the line leaves that.
    ///
    /// It visits the first quad, each whose corner has any of the `heeded` flags, and the one after.
    #[inline(always)]
    pub fn trace_quads<'g>(
        &'g self,
        from: CellPoint<'g>,
        delta: I64Vec2,
        heeded: u16,
        mut visit: impl FnMut(&QuadCrossing<'g>),
    ) -> Result<CellRef<'g>, CellRef<'g>> {
        if delta == I64Vec2::ZERO {
            return Ok(from.cell);
        }
        let one = i64::from(ONE);
        // A line along an axis needs the quads on the side that it lies on, or only the edges.
        let heading = IVec2::select(
            delta.cmpeq(I64Vec2::ZERO),
            from.offset.signum(),
            delta.signum().as_ivec2(),
        );
        let needed = 1_u16 << direction_of(heading);
        // An edge into a passage does not run from centre to centre.
        let minded = if heading.x * heading.y == 0 { needed | flag::PASSAGE } else { needed };
        let sign = IVec2::select(heading.cmplt(IVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let directions = [sign.with_y(0), sign.with_x(0), sign].map(direction_of);
        let mut at = QuadCrossing {
            corner: from.cell,
            origin: (from.offset * sign).as_i64vec2(),
            span: delta.abs(),
            per_span: delta.abs().as_vec2().recip(),
            entered: None,
            directions,
        };
        for (axis, direction) in directions[..BOTH_AXES].iter().enumerate() {
            if at.origin[axis] < 0 {
                at.corner = self.try_step(at.corner, opposite(*direction)).ok_or(at.corner)?;
                at.origin[axis] += one;
            }
        }

        let lines = (at.origin + at.span - 1).max(I64Vec2::ZERO) / one;
        let mut left = lines.element_sum();
        let mut lead = (one - at.origin.x) * at.span.y - (one - at.origin.y) * at.span.x;
        let (strides, mut was_heeded) = (sign * IVec2::new(1, TILE_SIDE), true);
        let (lead_x, lead_z) = (at.span.y * one, at.span.x * one);
        loop {
            if !was_heeded {
                // Plain quads within the tile need only their words read.
                let (words, local) = (&*at.corner.tile.words, local_of(at.corner.node));
                let room = IVec2::select(sign.cmpgt(IVec2::ZERO), TILE_SIDE - 1 - local, local);
                let (mut node, mut ahead) = (at.corner.node, room);
                while (left > 0) & (ahead.min_element() > 0)
                    && words[node as usize] & (minded | heeded | flag::SHIFTS_LAYER) == needed
                {
                    let across = IVec2::new(i32::from(lead <= 0), i32::from(lead >= 0));
                    lead += select_unpredictable(lead <= 0, lead_x, 0)
                        - select_unpredictable(lead >= 0, lead_z, 0);
                    node = node.wrapping_add_signed(across.dot(strides));
                    (ahead, left) = (ahead - across, left - i64::from(across.element_sum()));
                    at.entered = Some((1 - across.x) as usize);
                }
                at.corner.node = node;
                at.origin -= (room - ahead).as_i64vec2() * one;
            }
            let word = at.corner.word();
            if word & minded != needed {
                return Err(at.corner);
            }
            if std::mem::replace(&mut was_heeded, word & heeded != 0) || was_heeded {
                visit(&at);
            }
            if left <= 0 {
                break;
            }
            let (across_x, across_z) = (i64::from(lead <= 0), i64::from(lead >= 0));
            // Along x, along z or both, picked without a branch.
            let axes = (across_x + 2 * across_z - 1) as usize;
            at.corner = self.step(at.corner, directions[axes]);
            at.origin -= I64Vec2::new(across_x, across_z) * one;
            at.entered = Some(1 - across_x as usize);
            lead += across_x * lead_x - across_z * lead_z;
            left -= across_x + across_z;
        }

        // A point halfway between two centres belongs to the cell on its positive side.
        let end = (at.origin + at.span).as_ivec2() + (sign + 1) / 2;
        for (axis, direction) in directions[..BOTH_AXES].iter().enumerate() {
            if end[axis] > ONE / 2 {
                at.corner = self.try_step(at.corner, *direction).ok_or(at.corner)?;
            }
        }
        Ok(at.corner)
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
            let (cost, entered) =
                (quad.corner.cost(), quad.reaches(NEAR_SIDE).max_element().max(0.0));
            mean += (cost - current) * (1.0 - entered);
            current = cost;
            if quad.corner.word() & flag::MIXED_COST != 0 {
                mean += quad.excess_over(self, cost);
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
