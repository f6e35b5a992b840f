//! Finds the patches of ground on which a body fits everywhere, with one probe for each.
//!
//! This only spares the probes of single cells: the result is the same without it.

use glam::{IVec2, Vec3};

use super::{clearance::Body, filter::SpanFilter, geometry::BodyProbe, spans::SpanField};
use crate::lattice::{
    bit_plane::{BitPlane, WORD},
    rect::CellRect,
};

/// Metres by which a patch's probe is larger than it need be, to outweigh rounding.
const MARGIN: f32 = 2e-3;
/// With fewer quads than this, a patch takes as long to try as its cells.
const LEAST_QUADS: u32 = 3;

/// One layer's search for patches. A patch is a rectangle of quads, counted from `first`.
struct Patches<'a> {
    filter: &'a SpanFilter<'a>,
    body: &'a Body,
    ground: &'a mut SpanField,
    first: usize,
    /// By rows, the quads whose spans are joined and not refused.
    whole: [u64; WORD],
}

impl SpanFilter<'_> {
    /// `columns` are at most a word wide and deep.
    pub fn find_open_ground(&self, body: &Body, ground: &mut SpanField, columns: CellRect) {
        let (row, [east, south]) = (ground.strides()[1] as isize, &ground.joins.in_layer);
        let quads = BitPlane::from_fn(ground.words(), |word| {
            let refused = [0, 1, row, row + 1]
                .into_iter()
                .fold(0, |any, corner| any | ground.refused.beside(word, corner));
            east.word(word)
                & south.word(word)
                & east.beside(word, row)
                & south.beside(word, 1)
                & !refused
        });
        let all = CellRect { min: IVec2::ZERO, max: columns.max - columns.min - 1 };
        for layer in 0..ground.layers() {
            let (first, mut whole) = (ground.index(columns.min, layer), [0; WORD]);
            for (z, whole) in (0..=all.max.y as isize).zip(&mut whole) {
                *whole = quads.beside(0, first as isize + z * row);
            }
            Patches { filter: self, body, ground, first, whole }.search(all);
        }
    }
}

impl Patches<'_> {
    /// Tries the box round the whole quads of a patch, and if that will not do, each half of it.
    fn search(&mut self, within: CellRect) {
        let mask = u64::MAX >> (WORD - within.width()) << within.min.x;
        let (mut columns, mut rows, mut common) = (0, 0_u64, u64::MAX);
        for z in within.min.y as usize..within.max.y as usize + 1 {
            let bits = self.whole[z % WORD] & mask;
            (columns, rows) = (columns | bits, rows | u64::from(bits != 0) << z);
            common &= if bits == 0 { u64::MAX } else { bits };
        }
        if columns == 0 {
            return;
        }
        let patch = CellRect {
            min: IVec2::new(columns.trailing_zeros() as i32, rows.trailing_zeros() as i32),
            max: IVec2::new(columns.ilog2() as i32, rows.ilog2() as i32),
        };
        let size = patch.max - patch.min + 1;
        if (size.element_product() as u32) < LEAST_QUADS {
            return;
        }
        let is_whole =
            common >> patch.min.x == (1 << size.x) - 1 && rows >> patch.min.y == (1 << size.y) - 1;
        if is_whole
            && self
                .probe_over(patch)
                .is_some_and(|probe| self.filter.geometry.is_surely_clear(&probe))
        {
            return self.mark(patch);
        }
        let axis = usize::from(size.y > size.x);
        let (mut low, mut high) = (patch, patch);
        high.min[axis] += size[axis] / 2;
        low.max[axis] = high.min[axis] - 1;
        self.search(low);
        self.search(high);
    }

    #[inline]
    fn span_at(&self, x: i32, z: i32) -> usize {
        self.first + z as usize * self.ground.strides()[1] + x as usize
    }

    /// A probe that holds the body wherever it stands or moves on a patch, if that is nearly flat.
    fn probe_over(&self, CellRect { min, max }: CellRect) -> Option<BodyProbe> {
        let (body, ground, size) = (self.body, &*self.ground, max - min + 1);
        let feet = |x: i32, z: i32| ground.feet(self.span_at(x, z));
        let (first, east, south) =
            (feet(min.x, min.y), feet(max.x + 1, min.y), feet(min.x, max.y + 1));
        let (rise_x, rise_z) =
            ((east.y - first.y) / size.x as f32, (south.y - first.y) / size.y as f32);
        let (mut below, mut above) = (0.0_f32, 0.0_f32);
        for z in 0..size.y + 1 {
            let row = &ground.heights[self.span_at(min.x, min.y + z)..][..size.x as usize + 1];
            let start = first.y + rise_z * z as f32;
            // Most rows are level, which shows many heights at a time.
            if rise_x == 0.0
                && row.iter().fold(true, |is_level, height| is_level & (*height == start))
            {
                continue;
            }
            for (x, height) in (0_i32..).zip(row) {
                let off = height - (start + rise_x * x as f32);
                (below, above) =
                    (if off < below { off } else { below }, if off > above { off } else { above });
            }
            // A quad that is twisted by a whole step has a rule of its own.
            if above - below >= self.filter.profile.step / 2.0 {
                return None;
            }
        }
        Some(BodyProbe {
            bottom: body.standing.bottom.min(body.moving.bottom) + below - MARGIN,
            top: body.standing.top.max(body.moving.top) + above + MARGIN,
            radius: body.standing.radius.max(body.moving.radius) + MARGIN,
            ..body.standing.across(&[
                first,
                east,
                south,
                east + Vec3::new(0.0, south.y - first.y, south.z - first.z),
            ])
        })
    }

    fn mark(&mut self, patch: CellRect) {
        for z in patch.min.y..patch.max.y + 2 {
            let first = self.span_at(patch.min.x, z);
            self.ground.fits.set_run(first, patch.width() + 1);
            self.ground.in_the_open.set_run(first, if z > patch.max.y { 0 } else { patch.width() });
        }
    }
}
