//! Says why a profile that drops, jumps or climbs has no link between two floors.

use glam::Vec3;

use super::barrier::Barrier;
use crate::{
    graph::view::GraphView,
    scan::{
        chasm::Chasm,
        leap::{covers, is_clear_at},
    },
};

impl GraphView<'_> {
    /// `None` if there is neither a gap nor a ledge, or a step says it better.
    pub(super) fn leap_between(&self, from: Vec3, to: Vec3) -> Option<Barrier> {
        let (body, geometry) = (self.profile(), self.grid.geometry.as_deref()?);
        let knee = from.y.max(to.y) + body.step + 0.01;
        if !body.leaps() || !is_clear_at(geometry, [from, to], knee..knee) {
            return None;
        }
        let gap = Chasm::between(geometry, body, self.cell_size, [from, to]).width();
        let (rise, is_gap) = (to.y - from.y, gap > self.cell_size);
        let (up, down) = (body.climb.max(body.step), body.deepest_fall());
        if rise > up {
            (is_gap || up > body.step).then_some(Barrier::Climb { height: rise, reach: up })
        } else if -rise > down {
            (is_gap || down > body.step).then_some(Barrier::Drop { height: -rise, reach: down })
        } else if is_gap && !covers(body.jump, gap) {
            (body.jump > 0.0).then_some(Barrier::Jump { gap, reach: body.jump })
        } else {
            (is_gap || rise.abs() > body.step).then_some(Barrier::NoRoomInTheAir)
        }
    }
}
