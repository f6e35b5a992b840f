//! How much room a body has around a point.

use glam::{Vec2, Vec3Swizzles};

use super::{cell_point::CellPoint, view::GraphView};
use crate::lattice::direction::{EAST, SOUTH, SOUTH_EAST, SOUTH_WEST, STEPS};

impl<'g> GraphView<'g> {
    /// Whether two bodies whose centres keep `distance` apart can pass here, whichever way they go.
    pub fn is_wide(&self, at: CellPoint<'g>, distance: f32) -> bool {
        [EAST, SOUTH, SOUTH_EAST, SOUTH_WEST]
            .map(|way| STEPS[way])
            .iter()
            .all(|way| self.room_across(at, way.as_vec2().normalize(), distance) >= distance)
    }

    /// The metres that a body can move either way along `across`, together, up to `most` each way.
    pub fn room_across(&self, from: CellPoint<'g>, across: Vec2, most: f32) -> f32 {
        let side = |across: Vec2| {
            let aim = self.position(from) + (across * most).extend(0.0).xzy();
            let (Ok(end) | Err(end)) = self.walk_straight(from, aim);
            self.in_metres(end.fixed() - from.fixed()).length()
        };
        side(across) + side(-across)
    }
}
