//! How the spans of a field join up.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use glam::{IVec2, Vec4};
use rustc_hash::FxHashMap;

use super::{
    footing::{Footing, SMOOTH},
    spans::{Span, SpanField},
};
use crate::{
    lattice::{
        bit_plane::{BitPlane, WORD, places_in},
        direction::{Direction, FIRST_DIAGONAL, STEPS, opposite, turned},
        rect::CellRect,
    },
    settings::profile::Profile,
};

/// A pair of planes is for the edges towards +x and +z.
#[derive(Default)]
pub struct Joins {
    max_rise: f32,
    /// A span this near to where a slope leads is the nearest, and no crack lies before it.
    sure_reach: f32,
    /// One slope or a shallow crease leads to the next span of the layer, which settles the edge.
    pub smooth: [BitPlane; 2],
    /// The next span of the layer has the very same height.
    pub level: [BitPlane; 2],
    /// Joined to the next span of the layer.
    pub in_layer: [BitPlane; 2],
    /// For each straight direction, joined to a span of another layer.
    pub shifting: [BitPlane; 4],
    /// Those spans, by the span and the direction that lead to them.
    shifts: FxHashMap<(u32, u8), u32>,
    /// Joined, with at least the footing of a seam.
    pub passable: [BitPlane; 2],
    pub firm: [BitPlane; 2],
    /// Not joined on all four sides.
    pub at_ledge: BitPlane,
}

impl Joins {
    pub fn new(body: &Profile, max_rise: f32) -> Self {
        // The spans of a column are a body's height apart.
        Self { max_rise, sure_reach: body.step.min(0.45 * body.height - 1e-3), ..Self::default() }
    }
}

/// The bits of the places from `first` on that pass a test, which takes four at a time.
#[inline(always)]
fn word_of<const N: usize, const BITS: usize>(
    tables: [(&[f32], usize); N],
    test: impl Fn([Vec4; N]) -> [u32; BITS],
) -> [u64; BITS] {
    let (tables, mut words) =
        (tables.map(|(table, first)| table[first..first + WORD].as_chunks::<4>().0), [0; BITS]);
    for at in (0..WORD / 4).rev() {
        let bits = test(tables.map(|table| Vec4::from_array(table[at])));
        (0..BITS).for_each(|nth| words[nth] = words[nth] << 4 | u64::from(bits[nth]));
    }
    words
}

impl SpanField {
    /// Notes the spans that have been pushed, and the edges between them that need no closer look.
    pub fn find_smooth_edges(&mut self) {
        let (words, heights) = (self.words(), &self.heights[..]);
        self.present = BitPlane::from_fn(words, |word| {
            word_of([(heights, word * WORD)], |[height]| [height.cmpeq(height).bitmask()])[0]
        });
        let (reach, max_rise) =
            (Vec4::splat(self.joins.sure_reach), Vec4::splat(self.joins.max_rise));
        // A little less, so that rounding lets nothing by which the closer look would not.
        let tolerance = Vec4::splat(0.9 * SMOOTH);
        for (axis, stride) in self.strides().into_iter().enumerate() {
            let (mut smooth, mut level) = (self.with_next(axis), BitPlane::clear(words));
            let gradients = &self.gradients[axis][..];
            for (word, bits) in smooth.0.iter_mut().enumerate().filter(|(_, bits)| **bits != 0) {
                let (near, far) = (word * WORD, word * WORD + stride);
                let tables = [(heights, near), (heights, far), (gradients, near), (gradients, far)];
                let [is_smooth, is_level] =
                    word_of(tables, |[near, far, near_slope, far_slope]| {
                        let rise = far - near;
                        let misses =
                            [near_slope, far_slope].map(|slope| rise - slope * self.cell_size);
                        let (least, most) = (misses[0].min(misses[1]), misses[0].max(misses[1]));
                        let is_explained =
                            least.max(-most).cmple(tolerance) & most.max(-least).cmple(reach);
                        [
                            (is_explained & rise.abs().cmple(max_rise)).bitmask(),
                            near.cmpeq(far).bitmask(),
                        ]
                    });
                (*bits, level.0[word]) = (*bits & is_smooth, is_level);
            }
            (self.joins.smooth[axis], self.joins.level[axis]) = (smooth, level);
        }
    }

    /// The spans whose column has a next one along an axis.
    fn with_next(&self, axis: usize) -> BitPlane {
        self.present_in(CellRect { max: self.cells.max - STEPS[axis], ..self.cells })
    }

    /// Has the edges of a span looked into, since its column has changed.
    pub(super) fn roughen(&mut self, index: usize) {
        let (words, strides) = (self.words(), self.strides());
        for planes in [&mut self.joins.smooth, &mut self.joins.level] {
            for (plane, stride) in planes.iter_mut().zip(strides) {
                plane.0.resize(words, 0);
                [index, index.saturating_sub(stride)]
                    .into_iter()
                    .for_each(|from| plane.unset(from));
            }
        }
    }

    /// Whether a span's column and the one beside it have their spans within `step` of each other.
    pub fn are_even(&self, index: usize, direction: Direction, step: f32) -> bool {
        let is_even = |near: usize| {
            (self.heights[near] - self.heights[self.beside(near, direction)]).abs() <= step
        };
        let column = self.column_of(index);
        is_even(index)
            && self.column(column).count() == self.column(column + STEPS[direction]).count()
            && self.column(column).all(is_even)
    }

    /// The index beside one, in the same layer.
    #[inline(always)]
    fn beside(&self, index: usize, direction: Direction) -> usize {
        let stride = self.strides()[direction % 2];
        if direction < 2 { index + stride } else { index.wrapping_sub(stride) }
    }

    /// Joins each span to its neighbours towards +x and +z, where there is footing between.
    pub fn join(&mut self, footing: impl Fn(&Span, &Span, usize) -> Footing) {
        self.clear_findings();
        let (words, joins) = (self.words(), &mut self.joins);
        joins.shifting = [(); 4].map(|()| BitPlane::clear(words));
        for planes in [&mut joins.in_layer, &mut joins.passable, &mut joins.firm] {
            planes.clone_from(&joins.smooth);
        }
        for axis in 0..2 {
            for (word, bits) in self.with_next(axis).0.into_iter().enumerate() {
                for from in places_in(word, bits & !self.joins.smooth[axis].word(word)) {
                    if let Some(to) = self.partner(from, axis) {
                        self.add_edge(
                            [from, to],
                            axis,
                            footing(&self.span(from), &self.span(to), axis),
                        );
                    }
                }
            }
        }
        self.joins.at_ledge = BitPlane::from_fn(words, |word| {
            let sides = (0..FIRST_DIAGONAL).map(|direction| self.joined(word, direction));
            self.present.word(word) & !sides.fold(u64::MAX, |all, side| all & side)
        });
    }

    /// The span of the next column, if the two are each other's nearest.
    #[inline]
    fn partner(&self, from: usize, axis: usize) -> Option<usize> {
        let column = (from as u32 % self.layer_size as u32) as usize;
        // Follow the slope, or a low body would take the floor beneath a ramp for the ramp.
        let rise = |span: usize| self.gradients[axis][span] * self.cell_size;
        let to = self.nearest_in(
            self.beside(column, axis),
            self.heights[from] + rise(from),
            f32::INFINITY,
        )?;
        ((self.heights[to] - self.heights[from]).abs() <= self.joins.max_rise
            && self.nearest_in(column, self.heights[to] - rise(to), f32::INFINITY) == Some(from))
        .then_some(to)
    }

    #[inline]
    fn add_edge(&mut self, [from, to]: [usize; 2], axis: usize, footing: Footing) {
        if footing == Footing::Broken {
            return;
        }
        let (stays_in_layer, joins) = (to == self.beside(from, axis), &mut self.joins);
        joins.passable[axis].set_if(from, footing >= Footing::Seam);
        joins.firm[axis].set_if(from, footing == Footing::Firm);
        if stays_in_layer {
            return joins.in_layer[axis].set(from);
        }
        for (from, to, direction) in [(from, to, axis), (to, from, opposite(axis))] {
            joins.shifting[direction].set(from);
            joins.shifts.insert((from as u32, direction as u8), to as u32);
        }
    }

    /// The spans of a word that are joined in a straight direction.
    #[inline(always)]
    fn joined(&self, word: usize, direction: Direction) -> u64 {
        let back = if direction < 2 { 0 } else { -(self.strides()[direction % 2] as isize) };
        self.joins.in_layer[direction % 2].beside(word, back)
            | self.joins.shifting[direction].word(word)
    }

    /// The span that one is joined to in a straight direction.
    #[inline(always)]
    pub fn next(&self, index: usize, direction: Direction) -> Option<usize> {
        let next = self.beside(index, direction);
        if self.joins.in_layer[direction % 2].has(if direction < 2 { index } else { next }) {
            return Some(next);
        }
        self.joins.shifting[direction]
            .has(index)
            .then(|| self.joins.shifts[&(index as u32, direction as u8)] as usize)
    }

    /// Visits the spans up to `reach` columns away along each axis that are joined to `from` by
    /// two straight runs, with their offsets. Such a route stays between its ends, so no window edge
    /// can cut it.
    #[inline(always)]
    pub fn spread(&self, from: usize, reach: i32, mut visit: impl FnMut(usize, IVec2)) {
        let run = |mut at: usize, direction: Direction| {
            (1..reach + 1).map_while(move |steps| {
                at = self.next(at, direction)?;
                Some((at, STEPS[direction] * steps))
            })
        };
        visit(from, IVec2::ZERO);
        for direction in 0..FIRST_DIAGONAL {
            for (turn, out) in run(from, direction) {
                visit(turn, out);
                for side in [1, 3] {
                    run(turn, turned(direction, side))
                        .for_each(|(span, aside)| visit(span, out + aside));
                }
            }
        }
    }

    /// The broken edges of the spans in `columns`, each as a span and a direction.
    pub fn ledges(&self, columns: CellRect) -> Vec<(usize, Direction)> {
        let mut ledges = Vec::new();
        for (word, within) in self.present_in(columns).0.into_iter().enumerate() {
            for index in places_in(word, within & self.joins.at_ledge.word(word)) {
                let broken =
                    (0..FIRST_DIAGONAL).filter(|direction| self.next(index, *direction).is_none());
                ledges.extend(broken.map(|direction| (index, direction)));
            }
        }
        ledges
    }
}

#[cfg(test)]
pub(super) mod tests {
    use glam::Vec2;

    use super::*;
    use crate::{Area, GridSettings, fixtures::rect, scan::spans::tests::level_spans};

    pub fn joined(cells: CellRect, heights: impl Fn(i32, i32) -> Vec<f32>) -> SpanField {
        let mut ground = level_spans(cells, heights);
        ground.join(|_, _, _| Footing::Firm);
        ground
    }

    #[test]
    fn only_spans_that_are_each_others_nearest_join() {
        let ground = joined(rect((0, 0), (1, 0)), |x, _| {
            [vec![0.0, 0.4, 3.0], vec![0.3, 3.6]][x as usize].clone()
        });
        let from = |x: i32, direction: usize| {
            let spans = ground.column(IVec2::new(x, 0));
            Vec::from_iter(spans.map(|span| Some(ground.heights[ground.next(span, direction)?])))
        };
        assert_eq!(from(0, 0), [None, Some(0.3), None]);
        assert_eq!(from(1, 2), [Some(0.4), None]);
    }

    #[test]
    fn a_ramp_joins_its_own_slope_and_not_the_floor_beneath() {
        let settings = GridSettings::default().with_cell_size(1.0);
        let mut ground = SpanField::new(
            rect((0, 0), (1, 0)),
            &settings,
            &Profile::default().with_height(1.0),
            1.5,
        );
        ground.push(1, 0.0, Vec2::ZERO, Area::PLAIN);
        (0..2).for_each(|x| ground.push(x, 0.1 + x as f32, Vec2::X, Area::PLAIN));
        ground.find_smooth_edges();
        ground.join(|_, _, _| Footing::Firm);
        assert_eq!(ground.next(0, 0), Some(ground.index(IVec2::X, 1)));
    }

    #[test]
    fn smooth_edges_join_what_the_closer_look_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let heights: Vec<Vec<f32>> = (0..900)
            .map(|_| {
                (0..4)
                    .filter_map(|storey| {
                        random
                            .choice([None, Some(0.0), Some(0.0), Some(0.005), Some(0.1)])?
                            .map(|bump| storey as f32 * 0.5 + bump)
                    })
                    .collect()
            })
            .collect();
        let ground = joined(rect((0, 0), (29, 29)), |x, z| heights[(z * 30 + x) as usize].clone());
        for axis in 0..2 {
            assert!(ground.joins.smooth[axis].places().count() > 300);
            assert!(
                ground
                    .with_next(axis)
                    .places()
                    .all(|span| ground.next(span, axis) == ground.partner(span, axis))
            );
        }
    }

    #[test]
    fn spreading_stops_at_its_reach_and_at_a_ledge() {
        let ground = joined(rect((0, 0), (6, 0)), |x, _| vec![if x > 4 { 2.0 } else { 0.0 }]);
        let mut visited = Vec::new();
        ground.spread(3, 2, |index, offset| visited.push((index, offset.x)));
        visited.sort_unstable();
        assert_eq!(visited, [(1, -2), (2, -1), (3, 0), (4, 1)]);
        assert_eq!(ground.ledges(rect((4, 0), (4, 0))), [(4, 0), (4, 1), (4, 3)]);
    }
}
