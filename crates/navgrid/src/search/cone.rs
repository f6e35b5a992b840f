//! What a search over polygons remembers of a route, to tell how long it will be once pulled taut.
//!
//! Points are in cells from the search's start.

use std::hint::select_unpredictable;

use glam::Vec2;

/// A point at which a route may bend, and the cost as far as that.
#[derive(Clone, Copy, Debug)]
pub struct Bend {
    pub point: Vec2,
    pub cost: f32,
}

/// The route's latest bend, and the wedge in which it can go straight on through the portals since.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// That bend, and then the points that bound the wedge on the left and on the right.
    bends: [Bend; 3],
}

const ROOT: usize = 0;
const LEFT: usize = 1;
const RIGHT: usize = 2;

impl Cone {
    /// A route that ends at a point, and may go on any way.
    #[inline]
    pub fn at(point: Vec2, cost: f32) -> Self {
        Self { bends: [Bend { point, cost }; 3] }
    }

    /// The last bend on the way to a point. Which it is cannot be predicted, so there is no branch.
    #[inline(always)]
    pub fn bend_before(&self, point: Vec2) -> Bend {
        let root = self.bends[ROOT].point;
        let turn = |side: usize| (self.bends[side].point - root).perp_dot(point - root);
        self.bends
            [(usize::from(turn(LEFT) < 0.0) * LEFT).max(usize::from(turn(RIGHT) > 0.0) * RIGHT)]
    }

    #[inline(always)]
    pub fn reach(&self, point: Vec2, cost_of: impl Fn(Vec2) -> f32) -> Bend {
        let bend = self.bend_before(point);
        Bend { point, cost: bend.cost + cost_of(point - bend.point) }
    }

    /// The route once it has gone through one more portal, whose ends are given left first.
    #[inline(always)]
    pub fn through(&self, [left, right]: [Vec2; 2], cost_of: impl Fn(Vec2) -> f32 + Copy) -> Self {
        let root = self.bends[ROOT].point;
        let is_left = |point: Vec2| (self.bends[LEFT].point - root).perp_dot(point - root) < 0.0;
        let is_right = |point: Vec2| (self.bends[RIGHT].point - root).perp_dot(point - root) > 0.0;
        let ends = [self.reach(left, cost_of), self.reach(right, cost_of)];
        let bends = if is_left(right) {
            [self.bends[LEFT], ends[0], ends[1]]
        } else if is_right(left) {
            [self.bends[RIGHT], ends[0], ends[1]]
        } else {
            let left = select_unpredictable(is_left(left), self.bends[LEFT], ends[0]);
            [
                self.bends[ROOT],
                left,
                select_unpredictable(is_right(right), self.bends[RIGHT], ends[1]),
            ]
        };
        Self { bends }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;

    /// The cost to a point from the origin, going east through portals given as x and a range of z.
    fn cost(portals: &[(f32, f32, f32)], to: (f32, f32)) -> f32 {
        let through = |cone: Cone, &(x, left, right): &(f32, f32, f32)| {
            cone.through([Vec2::new(x, left), Vec2::new(x, right)], Vec2::length)
        };
        portals.iter().fold(Cone::at(Vec2::ZERO, 0.0), through).reach(to.into(), Vec2::length).cost
    }

    #[test]
    fn portals_that_a_line_passes_add_nothing() {
        assert_near(cost(&[(2.0, -9.0, 9.0), (4.0, 0.0, 30.0)], (8.0, 6.0)), 10.0);
    }

    #[test]
    fn a_route_bends_round_the_end_of_an_earlier_portal() {
        assert_near(cost(&[(4.0, 3.0, 9.0), (6.0, -50.0, 50.0)], (8.0, 0.0)), 10.0);
    }

    #[test]
    fn a_slalom_bends_at_each_portal() {
        let portals = [(4.0, 3.0, 9.0), (8.0, -9.0, 0.0), (12.0, 3.0, 9.0)];
        assert_near(cost(&portals, (16.0, 0.0)), 20.0);
    }
}
