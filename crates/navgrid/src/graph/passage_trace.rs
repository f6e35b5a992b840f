//! Follows a straight line a cell at a time, where it may lead along a narrow passage.

use glam::{I64Vec2, IVec2, Vec2};
use smallvec::SmallVec;

use super::{
    cell_point::{CellPoint, ONE},
    cell_ref::CellRef,
    profile_graph::Graph,
};
use crate::lattice::{
    direction::{ALL_MOVES, STEPS, direction_of, directions_in},
    stretch::{Stretch, in_box, in_disc},
};

const HALF: f32 = ONE as f32 / 2.0;
/// Units by which tested space is widened, for rounding.
const ROUNDING: f32 = 1.0;

/// The part of a line that is in one cell.
pub struct CellCrossing<'g> {
    pub cell: CellRef<'g>,
    /// The offsets at which it enters and leaves, and the shares of the whole line there.
    pub ends: [Vec2; 2],
    pub shares: [f32; 2],
}

impl CellCrossing<'_> {
    fn is_tested(&self) -> bool {
        let (cell, from, way) = (self.cell, self.ends[0], self.ends[1] - self.ends[0]);
        let passage = cell.passage();
        let moves = passage.map_or(Some(cell.moves()), |passage| passage.lattice_moves);
        // A corner that is barely clipped is tested as well as the cells on both sides of it are.
        if moves == Some(ALL_MOVES) || way.length_squared() <= ROUNDING {
            return true;
        }
        let mut stretches = SmallVec::<[Stretch; 16]>::new();
        stretches.extend(directions_in(moves.unwrap_or(0)).map(|direction| {
            let rim = STEPS[direction].as_vec2() * HALF;
            in_box(from, way, rim.min(Vec2::ZERO) - ROUNDING, rim.max(Vec2::ZERO) + ROUNDING)
        }));
        if let Some(passage) = passage {
            let (point, leeway) = (passage.point.as_vec2(), passage.leeway + ROUNDING);
            stretches.push(in_disc(from, way, point, leeway));
            for spoke in passage.spokes.iter().flatten() {
                let (along, length) = (spoke.end - point).normalize_and_length();
                let local = |vector: Vec2| Vec2::new(along.dot(vector), along.perp_dot(vector));
                stretches.push(in_box(
                    local(from - point),
                    local(way),
                    Vec2::new(0.0, -leeway),
                    Vec2::new(length, leeway),
                ));
                stretches.push(in_disc(from, way, spoke.end, leeway));
            }
        }
        let mut reached = 0.0;
        while reached < 1.0 {
            let begun = stretches.iter().filter(|stretch| stretch[0] <= reached);
            let further = begun.fold(reached, |most, stretch| stretch[1].max(most));
            if further == reached {
                return false;
            }
            reached = further;
        }
        true
    }

    /// The shares and the points at which the ground's slope may change, in order.
    pub fn bends(&self) -> impl Iterator<Item = (f32, CellPoint<'_>)> {
        let (from, way) = (self.ends[0], self.ends[1] - self.ends[0]);
        let point = CellPoint::center(self.cell).offset.as_vec2();
        let mut parts =
            [-from.x / way.x, -from.y / way.y, (point - from).dot(way) / way.length_squared(), 1.0];
        parts.sort_by(f32::total_cmp);
        parts.into_iter().filter(|part| *part > 0.0 && *part <= 1.0).map(move |part| {
            let share = self.shares[0] + (self.shares[1] - self.shares[0]) * part;
            (share, CellPoint::nearest(self.cell, (from + way * part).round().as_ivec2()))
        })
    }
}

impl Graph {
    /// Like [`trace`](Self::trace), and slower, but it knows the passages.
    #[cold]
    pub fn trace_cells<'g>(
        &'g self,
        from: CellPoint<'g>,
        delta: I64Vec2,
        mut visit: impl FnMut(&CellCrossing<'g>),
    ) -> Option<CellRef<'g>> {
        let (one, sign) = (i64::from(ONE), delta.signum());
        // The line's start, from the centre of the present cell.
        let (mut cell, mut origin, mut entered) = (from.cell, from.offset.as_i64vec2(), 0.0);
        loop {
            let room = one / 2 - origin * sign;
            let leaves = room.cmplt(delta.abs());
            let shares = [0, 1].map(|axis| {
                if leaves.test(axis) { room[axis] as f64 / delta[axis].abs() as f64 } else { 1.0 }
            });
            let left = shares[0].min(shares[1]);
            let at = |share: f64| (origin.as_dvec2() + delta.as_dvec2() * share).as_vec2();
            let crossing = CellCrossing {
                cell,
                ends: [at(entered), at(left)],
                shares: [entered as f32, left as f32],
            };
            if !crossing.is_tested() {
                return None;
            }
            visit(&crossing);
            if !leaves.any() {
                return Some(cell);
            }
            // Through a very corner, either way round will do.
            let mut hops = (0..2)
                .filter(|axis| leaves.test(*axis) && shares[*axis] == left)
                .map(|axis| IVec2::AXES[axis] * sign.as_ivec2());
            let (next, hop) =
                hops.find_map(|hop| Some((self.try_step(cell, direction_of(hop))?, hop)))?;
            (cell, origin, entered) = (next, origin - hop.as_i64vec2() * one, left);
        }
    }
}
