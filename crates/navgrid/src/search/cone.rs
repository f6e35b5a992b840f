//! What a search over polygons remembers of a route, to tell how long it will be once pulled taut.
//!
//! Points are in cells from the search's start. Side 0 is to the left of a walker, and 1 to the right.

use glam::Vec2;

/// The route's latest bend, and the wedge in which it can go straight on through the gates since.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    root: Vec2,
    /// From the start to the root.
    cost: f32,
    /// The points that bound the wedge on each side.
    edges: [Vec2; 2],
    /// The ends of the latest gate.
    gate: [Vec2; 2],
}

impl Cone {
    /// A route that ends at a point, and may go on any way.
    #[inline]
    pub fn at(root: Vec2, cost: f32) -> Self {
        Self { root, cost, edges: [root; 2], gate: [root; 2] }
    }

    #[inline]
    fn is_beyond(&self, side: usize, point: Vec2) -> bool {
        let turn = (self.edges[side] - self.root).perp_dot(point - self.root);
        if side == 0 { turn < 0.0 } else { turn > 0.0 }
    }

    /// The last bend on the way to a point, and the cost as far as that.
    #[inline]
    pub fn bend_before(&self, point: Vec2, cost_of: impl Fn(Vec2) -> f32) -> (Vec2, f32) {
        match (0..2).find(|side| self.is_beyond(*side, point)) {
            Some(side) => (self.edges[side], self.cost + cost_of(self.edges[side] - self.root)),
            None => (self.root, self.cost),
        }
    }

    #[inline]
    pub fn cost_to(&self, point: Vec2, cost_of: impl Fn(Vec2) -> f32) -> f32 {
        let (bend, cost) = self.bend_before(point, &cost_of);
        cost + cost_of(point - bend)
    }

    /// The route once it has gone through one more gate.
    #[inline]
    pub fn through(mut self, gate: [Vec2; 2], cost_of: impl Fn(Vec2) -> f32) -> Self {
        // Round an edge of the wedge, and then perhaps round an end of the gate before.
        for _ in 0..2 {
            let Some(side) = (0..2).find(|side| self.is_beyond(*side, gate[1 - side])) else {
                break;
            };
            self.cost += cost_of(self.edges[side] - self.root);
            (self.root, self.edges) = (self.edges[side], self.gate);
            if self.root == self.gate[side] {
                self.edges = [self.root; 2];
            }
        }
        let edges = [0, 1].map(|side| {
            if self.is_beyond(side, gate[side]) { self.edges[side] } else { gate[side] }
        });
        Self { edges, gate, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;

    /// The cost to a point from the origin, going east through gates given as x and a range of z.
    fn cost(gates: &[(f32, f32, f32)], to: (f32, f32)) -> f32 {
        let through = |cone: Cone, &(x, left, right): &(f32, f32, f32)| {
            cone.through([Vec2::new(x, left), Vec2::new(x, right)], Vec2::length)
        };
        gates.iter().fold(Cone::at(Vec2::ZERO, 0.0), through).cost_to(to.into(), Vec2::length)
    }

    #[test]
    fn gates_that_a_line_passes_add_nothing() {
        assert_near(cost(&[(2.0, -9.0, 9.0), (4.0, 0.0, 30.0)], (8.0, 6.0)), 10.0);
    }

    #[test]
    fn a_route_bends_round_the_end_of_an_earlier_gate() {
        assert_near(cost(&[(4.0, 3.0, 9.0), (6.0, -50.0, 50.0)], (8.0, 0.0)), 10.0);
    }

    #[test]
    fn a_slalom_bends_at_each_gate() {
        let gates = [(4.0, 3.0, 9.0), (8.0, -9.0, 0.0), (12.0, 3.0, 9.0)];
        assert_near(cost(&gates, (16.0, 0.0)), 20.0);
    }
}
