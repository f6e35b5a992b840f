//! Finds the middle line of a narrow passage within one cell, from nothing but where a body fits.
//!
//! Lengths are in cells, from the cell's centre.

use glam::Vec2;

/// The widest band of fitting places that counts as a narrow passage.
const WIDEST: f32 = 2.4;
/// How far along an axis the body is tried.
const REACH: f32 = 2.5;
/// Between the two chords that give the direction. The narrowest band is still met at 45°.
const APART: f32 = 0.25;
const HALVINGS: u32 = 7;
/// Along a diagonal. A band 0.4 wide whose middle crosses the cell holds one of these points.
const SEEDS: [f32; 2] = [0.25, 0.5];

#[derive(Clone, Copy, Debug)]
struct Midline {
    /// Whether the line crosses the cell.
    is_met: bool,
    /// The point of the cell that is on the line, or nearest to it.
    point: Vec2,
    /// Whether its walls are parallel.
    is_straight: bool,
}

/// The stretch along an axis in which the body fits.
#[derive(Clone, Copy)]
struct Chord {
    axis: usize,
    middle: Vec2,
    half: f32,
}

pub struct Sounder<F> {
    pub fits: F,
    /// A step that cannot carry the body through a wall.
    pub stride: f32,
    /// How far the line may miss the cell.
    pub leeway: f32,
}

impl<F: Fn(Vec2) -> bool> Sounder<F> {
    /// Where the body is to stand in a cell whose centre it does not fit.
    pub fn best_place(&self) -> Option<Vec2> {
        let seed = self.seed()?;
        match self.line_through(seed) {
            Some(line) if line.is_met && (self.fits)(line.point) => Some(line.point),
            // The cells beside this one hold the line.
            Some(line) if line.is_straight && !line.is_met => None,
            _ => Some(self.middle_of_room(seed)),
        }
    }

    /// The cell's point on the middle line of a straight passage.
    pub fn midline(&self) -> Option<Vec2> {
        let line = self.line_through(self.seed()?)?;
        (line.is_met && line.is_straight).then_some(line.point)
    }

    fn seed(&self) -> Option<Vec2> {
        let diagonals = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        let others = SEEDS.into_iter().flat_map(|out| diagonals.map(|diagonal| diagonal * out));
        [Vec2::ZERO].into_iter().chain(others).find(|seed| (self.fits)(*seed))
    }

    /// The mean of the cell's fitting places, for a mouth, a bend or a junction.
    fn middle_of_room(&self, seed: Vec2) -> Vec2 {
        let samples = (0..25).map(|nth| Vec2::new((nth % 5) as f32, (nth / 5) as f32) / 4.0 - 0.5);
        let (sum, count) = (samples.filter(|sample| (self.fits)(*sample)))
            .fold((Vec2::ZERO, 0.0), |(sum, count), sample| (sum + sample, count + 1.0));
        Some(sum / count).filter(|mean| (self.fits)(*mean)).unwrap_or(seed)
    }

    fn line_through(&self, seed: Vec2) -> Option<Midline> {
        let chords = [0, 1].into_iter().filter_map(|axis| self.chord(seed, axis));
        let first = chords.min_by(|a, b| a.half.total_cmp(&b.half))?;
        let (across, along) = (first.axis, 1 - first.axis);
        let inward = Vec2::AXES[along] * APART.copysign(-first.middle[along]);
        let second = [inward, -inward].into_iter().find_map(|shift| {
            (self.fits)(first.middle + shift).then(|| self.chord(first.middle + shift, across))?
        });
        let way = second.map_or(Vec2::AXES[along], |second| second.middle - first.middle);
        let slope = (way[across] / way[along]).clamp(-1.5, 1.5);
        let cosine = (1.0 + slope * slope).sqrt().recip();

        // The line is `offset + slope * t` across, at `t` along.
        let offset = first.middle[across] - slope * first.middle[along];
        let nearest = -offset * slope * cosine * cosine;
        let excess = |t: f32| offset + slope * t - (offset + slope * t).clamp(-0.5, 0.5);
        let inside = if slope == 0.0 { nearest } else { nearest - excess(nearest) / slope };
        let mut point = Vec2::ZERO;
        point[along] = inside.clamp(-0.5, 0.5);
        point[across] = (offset + slope * point[along]).clamp(-0.5, 0.5);
        let is_met = excess(point[along]).abs() * cosine <= self.leeway;
        (2.0 * first.half * cosine <= WIDEST).then_some(Midline {
            is_met,
            point,
            is_straight: second.is_some_and(|second| (second.half - first.half).abs() < 0.015),
        })
    }

    /// `None` if there is no wall in reach on one side.
    fn chord(&self, from: Vec2, axis: usize) -> Option<Chord> {
        let fits = |at: f32| (self.fits)(from + Vec2::AXES[axis] * (at - from[axis]));
        let bracket = |side: f32| {
            let mut inner = from[axis];
            while inner * side < REACH {
                let outer = (inner + side * self.stride).clamp(-REACH, REACH);
                if !fits(outer) {
                    return Some((inner, outer));
                }
                inner = outer;
            }
            None
        };
        let [least, most] = [bracket(-1.0)?, bracket(1.0)?].map(|(mut inner, mut outer)| {
            for _ in 0..HALVINGS {
                let middle = inner.midpoint(outer);
                *(if fits(middle) { &mut inner } else { &mut outer }) = middle;
            }
            inner.midpoint(outer)
        });
        let mut middle = from;
        middle[axis] = least.midpoint(most);
        Some(Chord { axis, middle, half: (most - least) / 2.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound(fits: impl Fn(Vec2) -> bool) -> Option<Vec2> {
        Sounder { fits, stride: 1.0, leeway: 0.1 }.midline()
    }

    #[test]
    fn the_middle_of_any_narrow_band_is_found_in_each_cell_that_it_crosses() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let normal = Vec2::from_angle(random.f32() * std::f32::consts::TAU);
            let (offset, half) =
                ((random.f32() - 0.5) * normal.abs().element_sum(), 0.2 + 0.6 * random.f32());
            let found = sound(|point| (point.dot(normal) - offset).abs() < half).unwrap();
            assert!((found.dot(normal) - offset).abs() < 0.04, "{normal} {offset} {half}");
            assert!(found.abs().max_element() <= 0.5);
        }
    }

    #[test]
    fn a_mouth_gets_a_place_and_a_cell_beside_a_straight_line_none() {
        let place =
            |fits: fn(Vec2) -> bool| Sounder { fits, stride: 1.0, leeway: 0.1 }.best_place();
        assert_eq!(place(|point| point.x > 0.2), Some(Vec2::new(0.375, 0.0)));
        assert_eq!(place(|point| (point.x - 0.8).abs() < 0.5), None);
    }

    #[test]
    fn a_lone_wall_a_wide_passage_and_a_line_beside_the_cell_give_none() {
        assert!(sound(|point| point.x > 0.2).is_none());
        assert!(sound(|point| point.x.abs() < 1.15).is_some());
        assert!(sound(|point| point.x.abs() < 1.25).is_none());
        assert!(sound(|point| (point.x - 0.8).abs() < 0.5).is_none());
    }
}
