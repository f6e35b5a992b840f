//! One side of a polygon that is growing row by row, which says when it may grow no further.

use crate::lattice::coords::ROW;

/// The search takes a polygon to be convex, so its notches may be only this many cells deep.
const DEEPEST_NOTCH: i32 = 3;

/// How far out each row reaches.
#[derive(Clone, Copy)]
pub struct Outline {
    reaches: [i8; ROW],
    rows: u8,
    has_shrunk: bool,
}

impl Outline {
    pub fn new(reach: i32) -> Self {
        Self { reaches: [reach as i8; ROW], rows: 1, has_shrunk: false }
    }

    #[inline]
    pub fn last(&self) -> i32 {
        self.reaches[usize::from(self.rows) - 1].into()
    }

    #[inline]
    pub fn admits(&self, reach: i32) -> bool {
        let is_straight = reach == self.last() && !self.has_shrunk;
        is_straight || !(self.has_shrunk && reach > self.last()) && self.stays_shallow(reach)
    }

    pub fn push(&mut self, reach: i32) {
        self.has_shrunk |= reach < self.last();
        self.reaches[usize::from(self.rows)] = reach as i8;
        self.rows += 1;
    }

    /// Whether every row is near the line that would be drawn tight back from the new one.
    fn stays_shallow(&self, reach: i32) -> bool {
        let earlier = self.reaches[..self.rows.into()].iter().rev();
        let rows = (1..).zip(earlier.map(|other| i32::from(*other) - reach));
        let furthest_out = |best: (i32, i32), row: (i32, i32)| {
            if row.1 * best.0 > best.1 * row.0 { row } else { best }
        };
        let Some((back, out)) = rows.clone().reduce(furthest_out) else { return true };
        let inside =
            rows.take(back as usize).map(|row| out * row.0 - back * row.1).fold(0, i32::max);
        inside * inside <= DEEPEST_NOTCH * DEEPEST_NOTCH * (back * back + out * out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the rows make one polygon.
    fn admitted(reaches: &[i32]) -> usize {
        let mut outline = Outline::new(reaches[0]);
        let admit = |reach: &&i32| outline.admits(**reach).then(|| outline.push(**reach)).is_some();
        1 + reaches[1..].iter().take_while(admit).count()
    }

    #[test]
    fn slanting_and_bulging_walls_are_one_side() {
        assert_eq!(admitted(&[0, 0, 0, 0, 1, 1, 1, 1, 2, 2]), 10);
        assert_eq!(admitted(&[0, 9, 18, 27]), 4);
        assert_eq!(admitted(&[0, 5, 8, 9, 9, 8, 5, 0]), 8);
    }

    #[test]
    fn a_side_that_has_come_in_never_goes_out_again() {
        assert_eq!(admitted(&[5, 4, 5]), 2);
    }

    #[test]
    fn the_corner_of_a_room_ends_a_side() {
        assert_eq!(admitted(&[0, 0, 0, 0, 0, 0, 20]), 6);
        assert!(admitted(&[20, 20, 0, 0, 0, 0, 0, 0, 0, 0]) < 8);
    }
}
