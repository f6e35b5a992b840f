use std::f32::consts::SQRT_2;

use glam::{IVec2, Vec2};

use super::cell_ref::CellRef;
use crate::{
    lattice::direction::{ALL_MOVES, Direction, FIRST_DIAGONAL, STRAIGHT_MOVES},
    settings::profile::{Directions, Profile},
};

/// How one profile measures distance, in cell lengths.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    pub straight: f64,
    pub diagonal: f64,
    /// A bit for each direction that a search may take.
    pub allowed: u8,
    /// Whether diagonal-first paths are always among the cheapest, which jumping relies on.
    pub jumps: bool,
    /// Whether a straight line is the cheapest way between two points.
    pub euclidean: bool,
    /// The least cost of a cell of progress along the longer axis, and then along the shorter.
    pub per_axis: [f64; 2],
}

impl Metric {
    pub fn of(profile: &Profile) -> Self {
        let euclidean = (profile.diagonal_cost / profile.straight_cost - SQRT_2).abs() < 1e-6;
        let straight = f64::from(profile.straight_cost);
        let diagonal = if euclidean {
            straight * std::f64::consts::SQRT_2
        } else {
            f64::from(profile.diagonal_cost)
        };
        let eight = profile.directions == Directions::Eight;
        let (along, across) = if eight {
            (straight.min(diagonal), diagonal.min(2.0 * straight))
        } else {
            (straight, 2.0 * straight)
        };
        Self {
            straight,
            diagonal,
            allowed: if eight { ALL_MOVES } else { STRAIGHT_MOVES },
            jumps: eight && straight < diagonal && diagonal < 2.0 * straight,
            euclidean,
            per_axis: [along, across - along],
        }
    }

    #[inline]
    pub fn step_length(&self, direction: Direction) -> f64 {
        if direction < FIRST_DIAGONAL { self.straight } else { self.diagonal }
    }

    /// Half of a step lies in each cell.
    #[inline]
    pub fn step_cost(&self, direction: Direction, from: CellRef, to: CellRef) -> f64 {
        let spoke = from.passage().and_then(|passage| *passage.spokes.get(direction)?);
        // Never less than a plain step, or the heuristic would be too high.
        let stretch = spoke.map_or(1.0, |spoke| f64::from(spoke.length.max(1.0)));
        stretch * self.step_length(direction) * (f64::from(from.cost()) + f64::from(to.cost()))
            / 2.0
    }

    /// The octile or Manhattan distance over a gap of so many cells along each axis.
    #[inline]
    pub fn estimate(&self, gap: IVec2) -> f64 {
        f64::from(gap.max_element()) * self.per_axis[0]
            + f64::from(gap.min_element()) * self.per_axis[1]
    }

    /// Whether two diagonal steps are cheaper than the two straight ones that they stand for.
    pub fn zigzags(&self) -> bool {
        self.per_axis[0] < self.straight
    }

    /// The length of a line at any angle, which agrees with the steps' costs at their angles.
    #[inline]
    pub fn line_length(&self, delta: Vec2) -> f32 {
        let (straight, length) = (self.straight as f32, delta.length());
        if self.euclidean || length == 0.0 {
            return length * straight;
        }
        let (long, short) = (delta.abs().max_element(), delta.abs().min_element());
        length * (straight * (long - short) + self.diagonal as f32 * short)
            / (long - short + SQRT_2 * short)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    fn metric(straight: f32, diagonal: f32) -> Metric {
        Metric::of(&Profile::default().with_straight_cost(straight).with_diagonal_cost(diagonal))
    }

    #[test]
    fn the_estimate_takes_the_cheapest_mix_of_steps() {
        let gap = IVec2::new(2, 6);
        assert_eq!(metric(2.0, 3.0).estimate(gap), 14.0);
        // Two straight steps replace a dear diagonal, and a zigzag of cheap ones a straight run.
        assert_eq!(metric(2.0, 5.0).estimate(gap), 16.0);
        assert_eq!(metric(2.0, 1.5).estimate(gap), 9.0);
        assert_eq!(
            Metric::of(&Profile::default().with_directions(Directions::Four)).estimate(gap),
            8.0
        );
    }

    #[test]
    fn jumps_need_a_diagonal_that_costs_between_one_and_two_steps() {
        assert_eq!(
            [2.0, 3.0, 4.0].map(|diagonal| metric(2.0, diagonal).jumps),
            [false, true, false]
        );
    }

    #[test]
    fn a_line_costs_what_the_steps_along_it_do() {
        assert_near(metric(2.0, 3.0).line_length(Vec2::new(0.0, -4.0)), 8.0);
        assert_near(metric(2.0, 3.0).line_length(Vec2::new(-4.0, 4.0)), 12.0);
        assert_near(metric(1.0, SQRT_2).line_length(Vec2::new(3.0, 4.0)), 5.0);
    }

    #[test]
    fn half_of_a_step_lies_in_each_cell() {
        let grid = map(&[".~"]);
        assert_eq!(metric(2.0, 3.0).step_cost(0, cell(&grid, 0, 0), cell(&grid, 1, 0)), 4.0);
    }
}
