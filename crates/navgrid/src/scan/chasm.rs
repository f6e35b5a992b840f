//! Measures the air between the edges of two floors, no more finely than a question needs.

use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};

use super::geometry::{DownRay, Geometry, Surface};
use crate::settings::profile::Profile;

/// Metres to which an edge is found at best.
const FINEST: f32 = 0.02;

pub struct Chasm<'g> {
    geometry: &'g dyn Geometry,
    step: f32,
    banks: [Vec3; 2],
    heading: Vec3,
    span: f32,
    /// The metres beyond each bank between which its ground ends.
    edges: [Range<f32>; 2],
    surfaces: Vec<Surface>,
}

impl<'g> Chasm<'g> {
    pub fn between(
        geometry: &'g dyn Geometry,
        body: &Profile,
        cell_size: f32,
        banks: [Vec3; 2],
    ) -> Self {
        let (heading, span) = (banks[1] - banks[0]).with_y(0.0).normalize_and_length();
        let edges = [(); 2].map(|()| 0.0..span.min(body.radius + 3.0 * cell_size));
        Self { geometry, step: body.step, banks, heading, span, edges, surfaces: Vec::new() }
    }

    /// Its width in metres. Below 0 where the two grounds overlap.
    pub fn width(&mut self) -> f32 {
        while self.narrow_down() {}
        self.edges.iter().fold(self.span, |left, edge| left - edge.start.midpoint(edge.end))
    }

    /// Puts its width to a test whose answer changes once at most.
    pub fn passes(&mut self, test: impl Fn(f32) -> bool) -> bool {
        loop {
            let [near, far] = &self.edges;
            let answer = test(self.span - near.end - far.end);
            if answer == test(self.span - near.start - far.start) {
                return answer;
            }
            if !self.narrow_down() {
                return test(self.width());
            }
        }
    }

    /// Halves the doubt about one edge. False if both are known as well as they can be.
    fn narrow_down(&mut self) -> bool {
        let doubts = self.edges.each_ref().map(|edge| edge.end - edge.start);
        let side = usize::from(doubts[1] > doubts[0]);
        let is_open = doubts[side] > FINEST;
        if is_open {
            let middle = self.edges[side].start.midpoint(self.edges[side].end);
            let is_ground =
                self.is_ground_at(self.banks[side] + [self.heading, -self.heading][side] * middle);
            *if is_ground { &mut self.edges[side].start } else { &mut self.edges[side].end } =
                middle;
        }
        is_open
    }

    /// Whether there is ground within a step of a point.
    fn is_ground_at(&mut self, point: Vec3) -> bool {
        let [bottom, top] = [-1.0, 1.0].map(|side| point.y + side * (self.step + 0.01));
        self.surfaces.clear();
        self.geometry.cast_down(&DownRay { position: point.xz(), top, bottom }, &mut self.surfaces);
        self.surfaces
            .iter()
            .any(|surface| surface.walkable && (bottom..=top).contains(&surface.height))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bounds, fixtures::Boxes};

    #[test]
    fn a_question_gets_the_answer_of_the_full_width_from_less_measuring() {
        let roof =
            |from: f32, to: f32| Bounds::new(Vec3::new(from, -1.0, -2.0), Vec3::new(to, 0.0, 2.0));
        let (roofs, banks) =
            (Boxes(vec![roof(-5.0, 0.3), roof(1.8, 5.0)]), [Vec3::ZERO, Vec3::X * 2.5]);
        let chasm = || Chasm::between(&roofs, &Profile::default(), 0.25, banks);
        let width = chasm().width();
        assert!((width - 1.5).abs() <= FINEST, "{width}");
        for limit in (0..300).map(|nth| nth as f32 / 100.0) {
            assert_eq!(chasm().passes(|metres| metres > limit), width > limit, "{limit}");
        }
        let mut plain = chasm();
        assert!(plain.passes(|metres| metres > 0.4) && plain.narrow_down());
    }
}
