//! Moves a cell point through tested space, which it can never leave.

use glam::{I64Vec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    cell_point::{CellPoint, ONE},
    tile::flag,
    view::GraphView,
};
use crate::lattice::direction::direction_of;

/// How far a line may stray from tested space and still count as open. Smoothed paths graze
/// corners exactly, so a body that rounding has put a hair off its line needs some slack.
const GRAZE: i64 = ONE as i64 / 16;

fn stride_count(delta: I64Vec2) -> i64 {
    delta.abs().max_element() / i64::from(ONE / 2) + 1
}

/// Equal parts of `delta`, none longer than half a cell along an axis.
fn strides(delta: I64Vec2) -> impl Iterator<Item = IVec2> {
    let count = stride_count(delta);
    (0..count).map(move |nth| (delta * (nth + 1) / count - delta * nth / count).as_ivec2())
}

impl<'g> GraphView<'g> {
    /// The way from a cell point to a point, in the units of offsets.
    #[inline]
    pub(crate) fn delta_to(&self, from: CellPoint<'g>, point: Vec3) -> I64Vec2 {
        let (column, offset) = self.split(point.xz());
        column.as_i64vec2() * i64::from(ONE) + offset.as_i64vec2() - from.fixed()
    }

    pub(crate) fn in_units(&self, metres: Vec2) -> I64Vec2 {
        (metres * (ONE as f32 / self.cell_size)).round().as_i64vec2()
    }

    pub(crate) fn in_metres(&self, units: I64Vec2) -> Vec2 {
        units.as_vec2() * (self.cell_size / ONE as f32)
    }

    #[inline]
    fn stride(&self, from: CellPoint<'g>, by: IVec2) -> CellPoint<'g> {
        let wanted = from.offset + by;
        let hop = (wanted + ONE / 2) >> ONE.ilog2();
        if hop == IVec2::ZERO {
            return CellPoint::nearest(from.cell, wanted);
        }
        let entered = self.graph.try_step_along(from.cell, hop);
        let (cell, made) = entered.unwrap_or((from.cell, IVec2::ZERO));
        if (from.cell.word() | cell.word()) & flag::PASSAGE == 0 {
            return CellPoint::nearest(cell, wanted - made * ONE);
        }
        self.stride_in_passage(from, wanted, hop)
    }

    /// A passage has no diagonals, and may cross the next cell far from where a move enters that. So
    /// each cell on the way round the corner is tried.
    #[cold]
    fn stride_in_passage(&self, from: CellPoint<'g>, wanted: IVec2, hop: IVec2) -> CellPoint<'g> {
        let gap = |point: &CellPoint| {
            (point.offset + (point.cell.column() - from.cell.column()) * ONE)
                .distance_squared(wanted)
        };
        let mut best = CellPoint::nearest(from.cell, wanted);
        for way in [[hop.with_y(0), hop.with_x(0)], [hop.with_x(0), hop.with_y(0)]] {
            let mut cell = from.cell;
            for step in way.into_iter().filter(|step| *step != IVec2::ZERO) {
                let Some(next) = self.graph.try_step(cell, direction_of(step)) else { break };
                let point =
                    CellPoint::nearest(next, wanted - (next.column() - from.cell.column()) * ONE);
                (cell, best) = (next, if gap(&point) <= gap(&best) { point } else { best });
            }
        }
        best
    }

    /// Moves by `delta`, sliding along whatever is in the way.
    #[inline]
    pub(crate) fn slide(&self, from: CellPoint<'g>, delta: I64Vec2) -> CellPoint<'g> {
        match delta.abs().max_element() < i64::from(ONE / 2) {
            true => self.stride(from, delta.as_ivec2()),
            false => strides(delta).fold(from, |at, by| self.stride(at, by)),
        }
    }

    /// For one whom `delta` has pushed against a wall's very end: a step across, to where it is open.
    pub(crate) fn round_jamb(&self, at: CellPoint<'g>, delta: I64Vec2) -> CellPoint<'g> {
        let (along, across) = if delta.x.abs() > delta.y.abs() { (0, 1) } else { (1, 0) };
        let mut heading = IVec2::ZERO;
        heading[along] = delta[along].signum() as i32;
        let is_at_jamb = heading != IVec2::ZERO
            && at.cell.passage().is_none()
            && at.offset[along] == 0
            && at.cell.can_move(direction_of(heading))
            && delta[across] * i64::from(at.offset[across]) <= 0;
        let (mut offset, most) = (at.offset, delta[along].abs().min(ONE.into()) as i32);
        if is_at_jamb {
            offset[across] -= offset[across].clamp(-most, most);
        }
        CellPoint { offset, ..at }
    }

    /// The tested space of a narrow passage has notches, which a long step passes over and a short one
    /// is caught in. This is where a longer step along `heading` gets to from `feet`, which are at or
    /// beside `from`. `None` if the way is really shut.
    #[cold]
    pub(crate) fn past_notch(
        &self,
        from: CellPoint<'g>,
        feet: Vec2,
        heading: Vec2,
    ) -> Option<Vec2> {
        [0.25, 0.49].into_iter().find_map(|cells| {
            let aim = feet + heading * cells * self.cell_size;
            let end = self.slide(from, self.delta_to(from, aim.extend(0.0).xzy()));
            let end = self.position(end).xz();
            ((end - feet).dot(heading) > cells * self.cell_size / 2.0).then_some(end)
        })
    }

    /// Walks straight to `to`. The error is the last cell point before the way is blocked.
    pub(crate) fn walk_straight(
        &self,
        from: CellPoint<'g>,
        to: Vec3,
    ) -> Result<CellPoint<'g>, CellPoint<'g>> {
        let goal = self.locate_near(to).map(|(cell_point, _)| cell_point);
        let delta = self.delta_to(from, to);
        let is_there = |cell_point: &CellPoint| {
            (cell_point.fixed() - from.fixed() - delta).abs().max_element() <= GRAZE
        };
        if let Some(goal) = goal.filter(|goal| is_there(goal) && self.graph.sees(from, *goal)) {
            return Ok(goal);
        }
        /// Strides that take a line past a corner that it grazes.
        const PAST_A_CORNER: i64 = 12;
        let (count, mut at, mut taken) = (stride_count(delta), from, 0);
        let on_line = |strides: i64| from.fixed() + delta * strides / count;
        while taken < count {
            // Strides are slow, so they start a little before the place at which the line is stopped.
            let stop = self.graph.trace_quads(at, on_line(count) - at.fixed(), 0, |_| {});
            let (Ok(stop) | Err(stop)) = stop;
            let cells = i64::from((stop.column() - at.cell.column()).abs().max_element()) - 2;
            let skip_to = (taken + 2 * cells).min(count);
            if skip_to > taken
                && let Some(cell) = self.graph.trace(at, on_line(skip_to) - at.fixed())
            {
                let center = CellPoint { cell, offset: IVec2::ZERO };
                let offset = (on_line(skip_to) - center.fixed()).as_ivec2();
                (at, taken) = (CellPoint { cell, offset }, skip_to);
            }
            for _ in 0..PAST_A_CORNER.min(count - taken) {
                taken += 1;
                let next = self.stride(at, (on_line(taken) - at.fixed()).as_ivec2());
                if (next.fixed() - on_line(taken)).abs().max_element() > GRAZE {
                    return Err(at);
                }
                at = next;
            }
        }
        let same_storey = (self.height_at(at) - to.y).abs() <= self.profile().step + 0.01;
        if same_storey { Ok(at) } else { Err(at) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn strides_are_short_and_lose_nothing_to_rounding() {
        let delta = I64Vec2::new(-7 * i64::from(ONE) - 1, 13);
        assert_eq!(strides(delta).sum::<IVec2>(), delta.as_ivec2());
        assert!(strides(delta).all(|by| by.abs().max_element() <= ONE / 2));
    }

    #[test]
    fn a_slide_runs_along_a_wall_and_never_through_it() {
        let grid = map(&["..#..", "..#..", "..#.."]);
        let (view, start) = (view(&grid), center(&grid, 0, 0));
        let end = view.slide(start, view.delta_to(start, at(4, 2)));
        assert_eq!(view.position(end), at(1, 2));
    }

    #[test]
    fn a_straight_walk_ends_where_one_that_takes_every_stride_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let is_wall = |x: i32, z: i32| fastrand::Rng::with_seed((x * 70 + z) as u64).u8(..90) == 0;
        let grid = field(70, 70, |x, z| if is_wall(x, z) { '#' } else { '.' });
        let (view, mut grazed) = (view(&grid), 0);
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| (random.i32(0..70), random.i32(0..70)));
            let Some(from) = view.locate(at(a.0, a.1)) else { continue };
            let (to, mut on_line) = (at(b.0, b.1) + Vec3::X * 0.01, from.fixed());
            let slowly = strides(view.delta_to(from, to)).try_fold(from, |at, by| {
                on_line += by.as_i64vec2();
                let next = view.stride(at, (on_line - at.fixed()).as_ivec2());
                if (next.fixed() - on_line).abs().max_element() > GRAZE {
                    Err(at)
                } else {
                    Ok(next)
                }
            });
            grazed += u32::from(slowly.is_ok_and(|end| !view.graph.sees(from, end)));
            let places = |end: Result<CellPoint, CellPoint>| {
                end.map(CellPoint::fixed).map_err(CellPoint::fixed)
            };
            assert_eq!(places(view.walk_straight(from, to)), places(slowly), "{a:?} to {b:?}");
        }
        assert!(grazed > 20, "{grazed}");
    }

    #[test]
    fn a_straight_walk_ends_before_a_gap_and_fails_under_another_storey() {
        let grid = with_floors(&map(&["...#."]), 2, 0, &[0.0, 3.0]);
        let view = view(&grid);
        let walk = |to| {
            let end = view.walk_straight(center(&grid, 0, 0), to);
            end.map(|end| view.position(end)).map_err(|end| view.position(end))
        };
        assert_eq!(walk(at(2, 0)), Ok(at(2, 0)));
        assert_eq!(walk(at(2, 0).with_y(3.0)), Err(at(2, 0)));
        let stop = walk(at(4, 0)).unwrap_err();
        assert!((2.0..=2.5).contains(&stop.x), "{stop}");
    }
}
