//! Turns the velocity that a walker wants into a move that runs into nobody.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::Conduct,
    contact::{allowed_share, keep_apart},
    neighbors::Neighbors,
};
use crate::{
    agent::{
        navigator::{Intent, Navigator},
        situation::Situation,
        steering::{Wish, accelerate},
    },
    graph::cell_point::CellPoint,
    lattice::direction::{EAST, NORTH, SOUTH, WEST},
};

pub const NO_WALLS: [Vec2; 2] = [Vec2::MIN, Vec2::MAX];
/// Seconds without progress after which a walker no longer drifts out of a turn. In a narrow passage
/// that could carry it off its line and back to the same corner for good.
const CAREFUL_AFTER: f32 = 0.5;

impl Conduct {
    /// Takes up `wanted`, as far as its acceleration, its neighbours and the walls allow.
    /// `aim` is what counts as progress.
    #[inline]
    pub fn advance(
        &mut self,
        now: &Situation,
        walker: &mut Navigator,
        aim: Wish,
        wanted: Vec2,
        near: Option<&Neighbors>,
    ) -> Vec3 {
        let (gait, seconds, before) = (&now.gait, now.seconds, walker.velocity.xz());
        if wanted == Vec2::ZERO {
            return walker.stand(aim, seconds);
        }
        let is_own_way = wanted == aim.velocity() && walker.intent != Intent::Coast;
        let reach = if wanted == self.wish.velocity() { self.wish.reach } else { f32::MAX };
        let treads_carefully = is_own_way && walker.progress.stalled > CAREFUL_AFTER;
        let kept =
            if treads_carefully { aim.heading * before.dot(aim.heading).max(0.0) } else { before };
        let mut velocity = accelerate(kept, wanted, reach, gait.acceleration, seconds);
        if let Some(near) = near {
            velocity = keep_apart(near, velocity * seconds) / seconds;
        }
        if walker.gates.is_some() {
            velocity = walker.keep_off_gates(now, velocity);
        }
        let is_on_line =
            is_own_way && velocity.perp_dot(aim.heading).abs() <= 1e-3 * velocity.dot(aim.heading);
        walker.has_strayed |= !is_on_line;
        let metres = velocity.length() * seconds;
        let rounds =
            is_own_way && walker.gets_to_corner(metres) && !walker.swings_wide(now, velocity);
        let cuts_notches = self.wriggle.as_ref().is_some_and(|wriggle| wriggle.cuts_notches);
        let slide = |walker: &Navigator, velocity| {
            let cut = cuts_notches.then(|| walker.cut_notch(now, velocity)).flatten();
            cut.or_else(|| walker.slide(now, velocity))
        };
        let end = if rounds { walker.round_corners(now, metres) } else { slide(walker, velocity) };
        let Some(mut end) = end else { return walker.stand(aim, seconds) };
        // A wall has taken much of the step.
        walker.has_strayed |= end.1.distance_squared(walker.feet.xz()) < 0.5 * metres * metres;
        if let Some(near) = near {
            // A wall may have turned the move towards someone.
            let mut shift = end.1 - walker.feet.xz();
            let mut share = allowed_share(near, shift);
            if share < 1.0
                && walker.progress.stalled > CAREFUL_AFTER
                && let Some(beside) = walker.slide_beside(now, velocity)
            {
                (end, shift) = (beside, beside.1 - walker.feet.xz());
                share = allowed_share(near, shift);
            }
            if share < 1.0 {
                end = slide(walker, shift * share / seconds).unwrap_or(end);
                walker.has_strayed = true;
            }
            let shift = end.1 - walker.feet.xz();
            if share < 1.0 && allowed_share(near, shift) < 1.0 {
                return walker.stand(aim, seconds);
            }
        }
        if walker.gates.is_some() && walker.runs_into_gate(now, end.1) {
            walker.has_strayed = true;
            return walker.stand(aim, seconds);
        }
        // A body stops before it turns back.
        if !rounds && (end.1 - walker.feet.xz()).dot(before) < 0.0 {
            return walker.stand(aim, seconds);
        }
        let (start, feet) = (walker.feet.xz(), walker.finish_step(now, end, aim));
        // Far from the origin, a short frame's gain in speed would be lost in the rounding of the feet.
        if metres < 64.0 * f32::EPSILON * start.abs().max_element()
            && feet.xz() == start + velocity * seconds
        {
            (walker.velocity.x, walker.velocity.z) = velocity.into();
        }
        feet
    }
}

/// The least and the greatest velocity that the walls right beside a body leave it.
#[inline]
pub fn walls_at(now: &Situation, walker: &Navigator) -> [Vec2; 2] {
    let here = walker.clearing().is_none().then(|| walker.here(now)).flatten();
    let Some(CellPoint { cell, offset }) = here else { return NO_WALLS };
    let room = now.view.in_metres(offset.as_i64vec2()) / now.seconds;
    let limit =
        |direction, open: f32, walled: f32| if cell.can_move(direction) { open } else { walled };
    [
        Vec2::new(limit(WEST, f32::MIN, -room.x), limit(NORTH, f32::MIN, -room.y)),
        Vec2::new(limit(EAST, f32::MAX, -room.x), limit(SOUTH, f32::MAX, -room.y)),
    ]
}
