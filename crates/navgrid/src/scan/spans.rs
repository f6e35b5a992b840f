//! The ground that one profile could stand on if it had no width.
//!
//! Spans lie in dense layers, a column's lowest first, and most of what is known of them is one bit
//! each. So plain ground is judged a word at a time, and only its rims span by span.

use std::sync::OnceLock;

use glam::{IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{geometry::ColliderId, joins::Joins, refusal::Refusal};
use crate::{
    floors::nudge::Nudge,
    lattice::{
        bit_plane::{BitPlane, WORD},
        coords::center_of,
        rect::CellRect,
    },
    settings::{area::Area, grid::GridSettings, profile::Profile},
};

/// A column may have so many spans for each floor that it may keep, since most ledges are refused.
const SPANS_A_FLOOR: u32 = 8;

/// One floor of one column.
#[derive(Clone, Copy)]
pub struct Span {
    pub column: IVec2,
    pub height: f32,
    /// The rise for each metre along x and z.
    pub gradient: Vec2,
    pub area: Area,
    /// The axis along which this floor bridges a crack, if it is not real ground.
    pub bridges: Option<u8>,
    /// Whether its ray fell into a crack.
    pub is_fill: bool,
}

impl Span {
    pub fn new(column: IVec2, height: f32, gradient: Vec2, area: Area) -> Self {
        Self { column, height, gradient, area, bridges: None, is_fill: false }
    }
}

type Verdict = (Refusal, Option<ColliderId>);

/// A span's index is its layer times `layer_size`, plus its column's index in `cells`.
pub struct SpanField {
    pub cells: CellRect,
    pub cell_size: f32,
    /// A whole number of words.
    pub layer_size: usize,
    /// How many spans each column has.
    pub counts: Vec<u16>,
    most_spans: u16,
    /// A column that had more.
    pub overfull: Option<IVec2>,

    /// NaN where there is no span. These tables go on for a row and a word past the last layer.
    pub heights: Vec<f32>,
    pub gradients: [Vec<f32>; 2],
    pub areas: Vec<Area>,
    pub present: BitPlane,
    pub fills: BitPlane,
    /// The fills that bridge a crack, by its axis.
    bridges: FxHashMap<usize, u8>,
    pub joins: Joins,

    pub refused: BitPlane,
    /// In the order in which they were given.
    refusals: Vec<(usize, Verdict)>,
    verdicts: OnceLock<FxHashMap<usize, Verdict>>,
    pub near_drop: BitPlane,
    /// Where the body's own probe is known to fit at the centre, and where it is known not to.
    pub fits: BitPlane,
    pub misfits: BitPlane,
    /// Where the body is known to fit all over the quad towards +x and +z.
    pub in_the_open: BitPlane,
    /// How far the underside of a squat body is raised to clear the ground. Empty for other bodies.
    pub lifts: Vec<f32>,
    pub nudged: BitPlane,
    pub nudges: FxHashMap<usize, Nudge>,
    pub passes: Vec<u8>,
}

impl SpanField {
    /// A field with no spans yet. None will be joined that differ by more than `max_rise`.
    pub fn new(cells: CellRect, settings: &GridSettings, body: &Profile, max_rise: f32) -> Self {
        let count = cells.area() as usize;
        Self {
            cells,
            cell_size: settings.cell_size,
            layer_size: count.next_multiple_of(WORD),
            counts: vec![0; count],
            most_spans: (SPANS_A_FLOOR * settings.max_floors.max(WORD as u32)) as u16,
            overfull: None,
            heights: Vec::new(),
            gradients: Default::default(),
            areas: Vec::new(),
            present: BitPlane::default(),
            fills: BitPlane::default(),
            bridges: FxHashMap::default(),
            joins: Joins::new(body, max_rise),
            refused: BitPlane::default(),
            refusals: Vec::new(),
            verdicts: OnceLock::new(),
            near_drop: BitPlane::default(),
            fits: BitPlane::default(),
            misfits: BitPlane::default(),
            in_the_open: BitPlane::default(),
            lifts: Vec::new(),
            nudged: BitPlane::default(),
            nudges: FxHashMap::default(),
            passes: Vec::new(),
        }
    }

    /// The columns in which cracks are looked for. What lies beyond the outermost ring is not known.
    #[inline]
    pub fn inner(&self) -> CellRect {
        self.cells.grown(-1)
    }

    /// The words in each plane.
    #[inline]
    pub fn words(&self) -> usize {
        self.present.0.len()
    }

    pub fn layers(&self) -> usize {
        self.words() * WORD / self.layer_size
    }

    /// From a span's index to that of the next in its layer, along x and along z.
    #[inline(always)]
    pub fn strides(&self) -> [usize; 2] {
        [1, self.cells.width()]
    }

    /// Spares the copying of its tables as they grow to so many layers.
    pub fn reserve(&mut self, layers: usize) {
        let size = layers.min(self.most_spans.into()) * self.layer_size + WORD + self.cells.width();
        self.areas.reserve(size);
        self.gradients.iter_mut().chain([&mut self.heights]).for_each(|table| table.reserve(size));
    }

    /// Adds a span above the others of the column with this index.
    #[inline(always)]
    pub fn push(&mut self, column: usize, height: f32, gradient: Vec2, area: Area) {
        let layer = usize::from(self.counts[column]);
        let index = layer * self.layer_size + column;
        if index / WORD >= self.words() && !self.add_layer(column) {
            return;
        }
        self.counts[column] += 1;
        (self.heights[index], self.areas[index]) = (height, area);
        (self.gradients[0][index], self.gradients[1][index]) = gradient.into();
    }

    #[cold]
    fn add_layer(&mut self, column: usize) -> bool {
        if self.layers() >= self.most_spans.into() {
            self.overfull = self.overfull.or(Some(self.column_of(column)));
            return false;
        }
        let words = self.words() + self.layer_size / WORD;
        let size = (words + 1) * WORD + self.cells.width();
        self.present.0.resize(words, 0);
        self.fills.0.resize(words, 0);
        self.heights.resize(size, f32::NAN);
        self.areas.resize(size, Area::PLAIN);
        self.gradients.iter_mut().for_each(|gradients| gradients.resize(size, 0.0));
        true
    }

    /// Adds spans over cracks, each among the others of its column.
    pub fn add_fills(&mut self, fills: &[Span]) {
        for fill in fills {
            let mut spans: Vec<Span> =
                self.column(fill.column).map(|index| self.span(index)).collect();
            spans.insert(spans.partition_point(|span| span.height < fill.height), *fill);
            let column = self.cells.index(fill.column);
            self.counts[column] = 0;
            spans.iter().for_each(|span| self.push(column, span.height, span.gradient, span.area));
            for (index, span) in self.column(fill.column).zip(spans) {
                self.present.set(index);
                self.fills.unset(index);
                self.fills.set_if(index, span.is_fill);
                self.bridges.remove(&index);
                self.bridges.extend(span.bridges.map(|axis| (index, axis)));
                self.roughen(index);
            }
        }
    }

    /// Makes room for what is found out about the spans, once they are all there.
    pub(super) fn clear_findings(&mut self) {
        let clear = BitPlane::clear(self.words());
        let Self { refused, near_drop, fits, misfits, in_the_open, nudged, .. } = self;
        [refused, near_drop, fits, misfits, in_the_open, nudged]
            .into_iter()
            .for_each(|plane| plane.clone_from(&clear));
    }

    #[inline]
    pub fn index(&self, column: IVec2, layer: usize) -> usize {
        layer * self.layer_size + self.cells.index(column)
    }

    #[inline(always)]
    pub fn column_of(&self, index: usize) -> IVec2 {
        let (column, width) = (index as u32 % self.layer_size as u32, self.cells.width() as u32);
        self.cells.min + IVec2::new((column % width) as i32, (column / width) as i32)
    }

    /// The spans of a column, lowest first.
    #[inline]
    pub fn column(&self, column: IVec2) -> impl Iterator<Item = usize> + use<> {
        let (first, size) =
            (self.cells.contains(column).then(|| self.cells.index(column)), self.layer_size);
        let count = first.map_or(0, |first| self.counts[first].into());
        (0..count).map(move |layer| layer * size + first.unwrap_or(0))
    }

    #[inline(always)]
    pub fn span(&self, index: usize) -> Span {
        Span {
            column: self.column_of(index),
            height: self.heights[index],
            gradient: Vec2::new(self.gradients[0][index], self.gradients[1][index]),
            area: self.areas[index],
            bridges: self.bridge_at(index),
            is_fill: self.fills.has(index),
        }
    }

    #[inline(always)]
    pub fn bridge_at(&self, index: usize) -> Option<u8> {
        self.fills.has(index).then(|| self.bridges.get(&index).copied())?
    }

    #[inline]
    pub fn feet(&self, index: usize) -> Vec3 {
        let center = center_of(self.column_of(index), self.cell_size);
        Vec3::new(center.x, self.heights[index], center.y)
    }

    /// The spans in some columns.
    pub fn present_in(&self, columns: CellRect) -> BitPlane {
        let (columns, mut mask) =
            (columns.intersection(self.cells), BitPlane::clear(self.layer_size / WORD));
        for z in (columns.min.y..columns.max.y + 1).filter(|_| !columns.is_empty()) {
            mask.set_run(self.cells.index(columns.min.with_y(z)), columns.width());
        }
        let mut plane = self.present.clone();
        for layer in plane.0.chunks_mut(mask.0.len()) {
            layer.iter_mut().zip(&mask.0).for_each(|(bits, mask)| *bits &= mask);
        }
        plane
    }

    /// The span of a column that is nearest to `height`, if it is within `reach`.
    #[inline]
    pub fn nearest(&self, column: IVec2, height: f32, reach: f32) -> Option<usize> {
        self.cells
            .contains(column)
            .then(|| self.nearest_in(self.cells.index(column), height, reach))?
    }

    /// The same for the column with this index. Of two that are as near, the higher.
    #[inline(always)]
    pub(super) fn nearest_in(&self, column: usize, height: f32, reach: f32) -> Option<usize> {
        let (mut best, mut count) = (column, usize::from(self.counts[column]));
        if count == 0 {
            return None;
        }
        while count > 1 {
            let middle = best + count / 2 * self.layer_size;
            let is_nearer =
                height - self.heights[middle - self.layer_size] >= self.heights[middle] - height;
            (best, count) = if is_nearer { (middle, count - count / 2) } else { (best, count / 2) };
        }
        ((self.heights[best] - height).abs() <= reach).then_some(best)
    }

    #[inline]
    pub fn refuse(&mut self, index: usize, refusal: Refusal, culprit: Option<ColliderId>) {
        if !self.refused.has(index) {
            self.refused.set(index);
            self.refusals.push((index, (refusal, culprit)));
        }
    }

    /// Why a span of a finished field was refused, and the collider to blame.
    pub fn verdict(&self, index: usize) -> Option<Verdict> {
        let verdicts = self.verdicts.get_or_init(|| self.refusals.iter().copied().collect());
        verdicts.get(&index).copied().filter(|_| self.refused.has(index))
    }

    #[inline]
    pub fn note_fit(&mut self, index: usize, fits: bool) {
        self.fits.set_if(index, fits);
        self.misfits.set_if(index, !fits);
    }

    /// Has the body stand off a span's centre, even if it was refused there.
    pub fn nudge(&mut self, index: usize, nudge: Nudge) {
        self.refused.unset(index);
        self.nudged.set(index);
        self.nudges.insert(index, nudge);
    }

    pub fn nudge_at(&self, index: usize) -> Option<Nudge> {
        self.nudges.get(&index).copied()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::fixtures::rect;

    /// Level spans at these heights, for cells of a metre and rises up to 0.5.
    pub fn level_spans(cells: CellRect, heights: impl Fn(i32, i32) -> Vec<f32>) -> SpanField {
        let settings = GridSettings::default().with_cell_size(1.0);
        let mut ground =
            SpanField::new(cells, &settings, &Profile::default().with_height(0.4), 0.5);
        for (index, column) in cells.cells().enumerate() {
            for height in heights(column.x, column.y) {
                ground.push(index, height, Vec2::ZERO, Area::PLAIN);
            }
        }
        ground.find_smooth_edges();
        ground
    }

    #[test]
    fn the_nearest_span_is_found_among_any_number() {
        for count in 1..8 {
            let ground =
                level_spans(rect((0, 0), (0, 0)), |_, _| (0..count).map(|n| n as f32).collect());
            for tenths in -10..80_i32 {
                let found = ground.nearest(IVec2::ZERO, tenths as f32 / 10.0, 0.5);
                let expected = ((tenths + 5) / 10).min(count - 1);
                let is_in_reach = (tenths - 10 * expected).abs() <= 5;
                assert_eq!(
                    found.map(|span| ground.heights[span]),
                    is_in_reach.then_some(expected as f32)
                );
            }
        }
    }

    #[test]
    fn a_fill_takes_its_place_among_the_spans_of_its_column() {
        let mut ground = level_spans(rect((0, 0), (1, 0)), |_, _| vec![3.0]);
        let fill = |height| Span {
            is_fill: true,
            bridges: Some(1),
            ..Span::new(IVec2::X, height, Vec2::ZERO, Area::PLAIN)
        };
        ground.add_fills(&[fill(1.0), Span { bridges: None, ..fill(0.0) }]);
        let spans = ground.column(IVec2::X).map(|index| ground.span(index));
        let expected = [(0.0, true, None), (1.0, true, Some(1)), (3.0, false, None)];
        assert!(spans.map(|span| (span.height, span.is_fill, span.bridges)).eq(expected));
    }

    #[test]
    fn a_column_of_endless_ledges_is_cut_short_and_reported() {
        let ground =
            level_spans(rect((0, 0), (1, 0)), |x, _| (0..1 + 5000 * x).map(|n| n as f32).collect());
        assert_eq!((ground.layers(), ground.overfull), (1024, Some(IVec2::X)));
    }
}
