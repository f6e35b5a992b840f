//! What a search over polygons remembers of a route, to tell how long it will be once pulled taut.
//!
//! Points are in cells from the search's start.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec2Swizzles};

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

    /// Which bend is the last on the way to a point.
    #[inline(always)]
    fn side_of(&self, point: Vec2) -> usize {
        let root = self.bends[ROOT].point;
        let turn = |side: usize| (self.bends[side].point - root).perp_dot(point - root);
        // The side cannot be predicted, so it is picked without a branch.
        let side = usize::from(turn(LEFT) < 0.0) * LEFT + usize::from(turn(RIGHT) > 0.0) * RIGHT;
        if side <= RIGHT {
            return side;
        }
        // What lies behind the root is reached by turning back round the nearer side.
        let way = |side: usize| {
            self.bends[side].point.distance(root) + self.bends[side].point.distance(point)
        };
        if way(LEFT) <= way(RIGHT) { LEFT } else { RIGHT }
    }

    #[inline(always)]
    pub fn bend_before(&self, point: Vec2) -> Bend {
        self.bends[self.side_of(point)]
    }

    #[inline(always)]
    pub fn reach(&self, point: Vec2, cost_of: impl Fn(Vec2) -> f32) -> Bend {
        let bend = self.bend_before(point);
        Bend { point, cost: bend.cost + cost_of(point - bend.point) }
    }

    /// The route once it has gone through one more portal, whose ends it has reached, left first.
    #[inline(always)]
    pub fn through(&self, ends: [Bend; 2]) -> Self {
        let (left, right) = (ends[0].point, ends[1].point);
        let bends = match (self.side_of(left), self.side_of(right)) {
            (LEFT, LEFT) => [self.bends[LEFT], ends[0], ends[1]],
            (RIGHT, RIGHT) => [self.bends[RIGHT], ends[0], ends[1]],
            (first, second) => [
                self.bends[ROOT],
                select_unpredictable(first == LEFT, self.bends[LEFT], ends[0]),
                select_unpredictable(second == RIGHT, self.bends[RIGHT], ends[1]),
            ],
        };
        // Seen from behind, a portal is reached round its nearer end.
        let root = bends[ROOT].point;
        if (left - root).perp_dot(right - root) < 0.0 {
            return Self {
                bends: [ends[usize::from(ends[1].cost < ends[0].cost)], ends[0], ends[1]],
            };
        }
        Self { bends }
    }
}

/// The point of a portal at which the way between two points is about cheapest, if the ground
/// before it is `dearness` times as costly as that beyond.
#[inline(always)]
pub fn crossing([first, last]: [Vec2; 2], from: Vec2, to: Vec2, dearness: f32) -> Vec2 {
    // Along each axis, as if the portal lay along it. The clamp keeps the answer that counts.
    let (before, after) = ((from - first).abs().yx(), (to - first).abs().yx() * dearness);
    (from + (to - from) * before / (before + after + 1e-3)).max(first).min(last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;

    /// The cost to a point from the origin, going east through portals given as x and a range of z.
    fn cost(portals: &[(f32, f32, f32)], to: (f32, f32)) -> f32 {
        let through = |cone: Cone, &(x, left, right): &(f32, f32, f32)| {
            cone.through([left, right].map(|z| cone.reach(Vec2::new(x, z), Vec2::length)))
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

    #[test]
    fn a_route_turns_back_round_the_nearer_end_of_a_portal() {
        assert_near(cost(&[(0.001, -3.0, 20.0)], (-4.0, 0.0)), 8.0);
        assert_near(cost(&[(0.001, -20.0, 3.0)], (-4.0, 0.0)), 8.0);
    }
}
