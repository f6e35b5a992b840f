//! What a search over polygons remembers of a route, to tell how long it will be once pulled taut.
//!
//! Points are in cells from the search's start.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3A, Vec4};

use super::points::Points;

/// A point at which a route may bend, and the cost as far as that.
#[derive(Clone, Copy, Debug)]
pub struct Bend {
    pub point: Vec2,
    pub cost: f32,
}

/// The route's latest bend, and the wedge in which it can go straight on through the portals since.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// That bend, and then the points that bound the wedge on the left and on the right: x, z and cost.
    bends: [Vec3A; 3],
}

/// The bends from which some points are reached.
pub struct LastBends {
    pub points: Points,
    costs: Vec4,
    /// A bit for each point that lies beyond the wedge's left side, and the same for its right.
    beyond: [u32; 2],
}

impl LastBends {
    #[inline(always)]
    fn costs_on_to(&self, points: Points, cost_of: impl Fn(Points) -> Vec4) -> Vec4 {
        self.costs + cost_of(points - self.points)
    }
}

const ROOT: usize = 0;
const LEFT: usize = 1;
const RIGHT: usize = 2;
/// The ends of the next portal, after those.
const LEFT_END: usize = 3;
const RIGHT_END: usize = 4;

impl Cone {
    /// A route that ends at a point, and may go on any way.
    #[inline]
    pub fn at(point: Vec2, cost: f32) -> Self {
        Self { bends: [point.extend(cost).into(); 3] }
    }

    /// The last bend on the way to each point.
    #[inline(always)]
    pub fn bends_before(&self, points: Points) -> LastBends {
        let root = self.bends[ROOT].truncate();
        let turn =
            |side: usize| Points::splat(self.bends[side].truncate() - root).perp_dot(points - root);
        let (mut is_left, mut is_right) =
            (turn(LEFT).cmplt(Vec4::ZERO), turn(RIGHT).cmpgt(Vec4::ZERO));
        if (is_left & is_right).any() {
            // What lies behind the root is reached by turning back round the nearer side.
            let prefers_left = self.extra_by_left(points).cmple(Vec4::ZERO);
            (is_left, is_right) =
                (is_left & (!is_right | prefers_left), is_right & (!is_left | !prefers_left));
        }
        let pick = |part: usize| {
            let of = |bend: usize| Vec4::splat(self.bends[bend].to_array()[part]);
            Vec4::select(is_left, of(LEFT), Vec4::select(is_right, of(RIGHT), of(ROOT)))
        };
        LastBends {
            points: Points { x: pick(0), z: pick(1) },
            costs: pick(2),
            beyond: [is_left.bitmask(), is_right.bitmask()],
        }
    }

    /// How much further each point is by way of the left side than of the right.
    #[inline(never)]
    fn extra_by_left(&self, points: Points) -> Vec4 {
        let way = |side: usize| {
            let bend = self.bends[side].truncate();
            bend.distance(self.bends[ROOT].truncate()) + (points - bend).length()
        };
        way(LEFT) - way(RIGHT)
    }

    #[inline(always)]
    pub fn costs_to(&self, points: Points, cost_of: impl Fn(Points) -> Vec4) -> Vec4 {
        self.bends_before(points).costs_on_to(points, cost_of)
    }

    /// The route once it has gone through one more portal, whose left end is given first.
    #[inline(always)]
    pub fn through(&self, [left, right]: [Vec2; 2], cost_of: impl Fn(Points) -> Vec4) -> Self {
        let points = Points::from([left, right, left, right]);
        let last = self.bends_before(points);
        let costs = last.costs_on_to(points, cost_of);
        let ends = [Vec3A::from(left.extend(costs.x)), Vec3A::from(right.extend(costs.y))];
        // Which ends lie beyond each side cannot be predicted, so the bends are picked with no branch.
        let (beyond_left, beyond_right) = (last.beyond[0] & 0b11, last.beyond[1] & 0b11);
        let root =
            usize::from(beyond_left == 0b11) * LEFT + usize::from(beyond_right == 0b11) * RIGHT;
        let all = [self.bends[ROOT], self.bends[LEFT], self.bends[RIGHT], ends[0], ends[1]];
        let bends = [
            all[root],
            all[select_unpredictable(beyond_left == 0b01, LEFT, LEFT_END)],
            all[select_unpredictable(beyond_right == 0b10, RIGHT, RIGHT_END)],
        ];
        // Seen from behind, a portal is reached round its nearer end.
        let root = bends[ROOT].truncate();
        if (left - root).perp_dot(right - root) < 0.0 {
            return Self { bends: [ends[usize::from(costs.y < costs.x)], ends[0], ends[1]] };
        }
        Self { bends }
    }
}

/// The point of a portal at which the way between two points is about cheapest, if the ground
/// before it is `dearness` times as costly as that beyond.
#[inline(always)]
pub fn crossings([first, last]: [Points; 2], from: Points, to: Points, dearness: f32) -> Points {
    // Along each axis, as if the portal lay along it. The clamp keeps the answer that counts.
    let (before, after) = ((from - first).abs(), (to - first).abs());
    let along = |from: Vec4, to: Vec4, before: Vec4, after: Vec4| {
        from + (to - from) * before / (before + after * dearness + 1e-3)
    };
    Points {
        x: along(from.x, to.x, before.z, after.z).max(first.x).min(last.x),
        z: along(from.z, to.z, before.x, after.x).max(first.z).min(last.z),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;

    /// The cost to a point from the origin, going east through portals given as x and a range of z.
    fn cost(portals: &[(f32, f32, f32)], to: (f32, f32)) -> f32 {
        let through = |cone: Cone, &(x, left, right): &(f32, f32, f32)| {
            cone.through([left, right].map(|z| Vec2::new(x, z)), Points::length)
        };
        let cone = portals.iter().fold(Cone::at(Vec2::ZERO, 0.0), through);
        cone.costs_to(Points::splat(to.into()), Points::length).x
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
