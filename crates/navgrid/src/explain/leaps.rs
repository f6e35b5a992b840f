//! Says why a profile that drops, jumps or climbs has no link between two floors.

use glam::Vec3;

use super::barrier::Barrier;
use crate::{
    graph::view::GraphView,
    scan::leap::{covers, gap_between, is_clear_at},
};

impl GraphView<'_> {
    /// `None` if there is neither a gap nor a ledge, or the profile has no reach for it at all.
    pub(super) fn leap_between(&self, from: Vec3, to: Vec3) -> Option<Barrier> {
        let (body, geometry) = (self.profile(), self.grid.geometry.as_deref()?);
        if !body.leaps() || !is_clear_at(geometry, [from, to], from.y.max(to.y) + body.step + 0.01)
        {
            return None;
        }
        let gap = gap_between(geometry, body, self.cell_size, [from, to]);
        let (rise, is_gap) = (to.y - from.y, gap > self.cell_size);
        let (barrier, reach) = if is_gap && !covers(body.jump, gap) {
            (Barrier::Jump { gap, reach: body.jump }, body.jump)
        } else if rise > body.climb.max(body.step) {
            (Barrier::Climb { height: rise, reach: body.climb }, body.climb)
        } else if -rise > body.deepest_fall() {
            (Barrier::Drop { height: -rise, reach: body.deepest_fall() }, body.drop.max(body.climb))
        } else {
            return (is_gap || rise.abs() > body.step).then_some(Barrier::NoRoomInTheAir);
        };
        (reach > 0.0).then_some(barrier)
    }
}
