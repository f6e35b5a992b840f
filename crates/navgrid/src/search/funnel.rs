//! The funnel algorithm: pulls a string taut between floors that it must pass on its left and right.

use super::frontier::Corner;
use crate::graph::cell_ref::CellKey;

/// The shortest ways from the latest corner to the latest floor on each side, left first.
#[derive(Default)]
pub struct Funnel {
    apex: CellKey,
    chains: [Vec<CellKey>; 2],
    /// How much of each chain the apex has passed.
    passed: [usize; 2],
    /// The corners that are settled, from the start on.
    pub corners: Vec<Corner>,
}

/// How far `to` turns off the line through the others, towards `side`, and how far it goes on.
#[inline]
fn turn([from, via, to]: [CellKey; 3], side: usize) -> (i64, i64) {
    let (way, on) =
        ((via.column - from.column).as_i64vec2(), (to.column - via.column).as_i64vec2());
    (if side == 0 { -way.perp_dot(on) } else { way.perp_dot(on) }, way.dot(on))
}

impl Funnel {
    /// Starts again at a corner, with no walk to it.
    pub fn start_at(&mut self, corner: Corner) {
        self.chains.iter_mut().for_each(Vec::clear);
        (self.apex, self.passed) = (corner.key, [0; 2]);
        self.corners.push(corner);
    }

    /// Adds the next floor that the string must keep on one side, or touch.
    #[inline]
    pub fn add(&mut self, side: usize, floor: CellKey) {
        let chain = &mut self.chains[side];
        loop {
            let (before, last) = match chain[self.passed[side]..] {
                [] => break,
                [last] => (self.apex, last),
                [.., before, last] => (before, last),
            };
            if last == floor {
                return;
            }
            if turn([before, last, floor], side).0 > 0 {
                return chain.push(floor);
            }
            chain.pop();
        }
        // The floor may lie behind the other side's corners, which are then settled.
        while let Some(&next) = self.chains[1 - side].get(self.passed[1 - side])
            && turn([self.apex, next, floor], 1 - side) >= (0, 0)
        {
            self.apex = next;
            self.passed[1 - side] += 1;
            self.corners.push(Corner::walked(next));
        }
        if floor != self.apex {
            self.chains[side].push(floor);
        }
    }

    /// Leads the string through a floor.
    pub fn pin(&mut self, floor: CellKey) {
        self.add(0, floor);
        self.corners.extend(self.chains[0][self.passed[0]..].iter().copied().map(Corner::walked));
        self.chains.iter_mut().for_each(Vec::clear);
        (self.apex, self.passed) = (floor, [0; 2]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The corners from the origin to `end`, past floors given as a side and a column.
    fn taut(floors: &[(usize, i32, i32)], end: (i32, i32)) -> Vec<(i32, i32)> {
        let key = |column: (i32, i32)| CellKey { column: column.into(), layer: 0 };
        let mut funnel = Funnel::default();
        funnel.start_at(Corner::walked(key((0, 0))));
        floors.iter().for_each(|&(side, x, z)| funnel.add(side, key((x, z))));
        funnel.pin(key(end));
        funnel.corners[1..].iter().map(|corner| corner.key.column.into()).collect()
    }

    #[test]
    fn wide_portals_leave_a_straight_line() {
        assert_eq!(taut(&[(0, 2, -3), (1, 2, 3), (0, 5, -1), (1, 5, 9)], (9, 2)), [(9, 2)]);
    }

    #[test]
    fn a_slalom_touches_each_side_in_turn() {
        let portals = [(0, 2, 3), (1, 2, 9), (0, 4, -9), (1, 4, -1)];
        assert_eq!(taut(&portals, (6, 4)), [(2, 3), (4, -1), (6, 4)]);
    }

    #[test]
    fn a_hairpin_goes_round_both_corners_of_a_wall() {
        let portals = [(0, 5, -3), (1, 5, 1), (0, 9, 2), (1, 5, 2), (0, 4, 6), (1, 4, 1)];
        assert_eq!(taut(&portals, (0, 2)), [(5, 1), (5, 2), (0, 2)]);
    }

    #[test]
    fn floors_in_line_do_not_draw_the_string_past_its_end() {
        assert_eq!(taut(&[(1, 9, 0), (0, 3, 0)], (3, -4)), [(3, 0), (3, -4)]);
    }
}
