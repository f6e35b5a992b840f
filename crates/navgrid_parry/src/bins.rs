//! Finds the pieces that may overlap a small box, among all those around a tile.

use std::ops::Range;

use glam::{IVec2, IVec3, UVec3, Vec2, Vec3, Vec3A, Vec3Swizzles};
use navgrid::{Bounds, Neighborhood};

use super::piece::Piece;

const MOST_BINS_A_SIDE: f32 = 12.0;
/// A tall stack of pieces is also cut into bands of at least this many metres, about a storey.
const BAND_HEIGHT: f32 = 3.0;
const MOST_BANDS: usize = 64;

/// A box is rounded outwards to six numbers of nine bits, each with a spare bit above it. One
/// subtraction then compares all six: a spare bit is borrowed wherever two boxes lie apart.
const STEPS: u32 = (1 << 9) - 1;
const SPARE_BITS: u64 = pack([UVec3::splat(STEPS + 1); 2]);

const fn pack([low, high]: [UVec3; 2]) -> u64 {
    (low.x | low.y << 10 | low.z << 20) as u64
        | ((high.x | high.y << 10 | high.z << 20) as u64) << 30
}

/// Pieces are listed in every bin within reach of them, so a question reads one bin only in
/// each band that it spans.
pub struct Bins {
    origin: Vec3A,
    bins_per_metre: f32,
    steps_per_metre: Vec3A,
    side: i32,
    /// The steps of height in a band, as a power of two.
    band_bits: u32,
    starts: Vec<u32>,
    /// Each piece's rounded box and its index, bin by bin.
    entries: Vec<(u64, u32)>,
}

impl Bins {
    /// Lists the pieces that are `wanted`, for questions that reach so far from their middles.
    pub fn new(
        pieces: &[Piece],
        wanted: impl Fn(&Piece) -> bool,
        neighborhood: &Neighborhood,
        reach: f32,
    ) -> Self {
        let size = neighborhood.bounds.size().xz().max_element();
        let side = (size / neighborhood.reach)
            .min((pieces.len() as f32).sqrt() * 2.0)
            .clamp(1.0, MOST_BINS_A_SIDE) as i32;
        let tops = pieces.iter().map(|piece| piece.bounds.max.y);
        let (lowest, highest) =
            tops.fold((f32::MAX, f32::MIN), |(low, high), top| (low.min(top), high.max(top)));
        let bands = (((highest - lowest) / BAND_HEIGHT) as usize)
            .min(pieces.len() / 64)
            .clamp(1, MOST_BANDS)
            .ilog2();
        let mut bins = Self {
            band_bits: (STEPS + 1).ilog2() - bands,
            origin: neighborhood.bounds.min.with_y(lowest).into(),
            bins_per_metre: side as f32 / size,
            steps_per_metre: (STEPS as f32
                / Vec3::new(size, (highest - lowest).max(0.0) + 1.0, size))
            .into(),
            side,
            starts: vec![0; (((side * side) as usize) << bands) + 1],
            entries: Vec::new(),
        };
        let mut spans = Vec::with_capacity(pieces.len());
        for (index, piece) in (0..).zip(pieces).filter(|(_, piece)| wanted(piece)) {
            let (low, high) = (bins.steps_to(piece.bounds.min), bins.steps_to(piece.bounds.max));
            let around = piece.bounds.grown(reach + 0.01);
            let corner = |flat: Vec3, steps: UVec3| {
                bins.bin_at(flat.xz()).extend((steps.y >> bins.band_bits) as i32)
            };
            let span = (corner(around.min, low), corner(around.max, high));
            spans.push(((pack([low, STEPS - high]), index), span));
        }
        let for_each_row = |(min, max): (IVec3, IVec3), visit: &mut dyn FnMut(Range<usize>)| {
            for band in min.z..max.z + 1 {
                for z in min.y..max.y + 1 {
                    let row = (band * side + z) * side;
                    visit((row + min.x) as usize..(row + max.x + 1) as usize);
                }
            }
        };
        for (_, span) in &spans {
            for_each_row(*span, &mut |row| {
                bins.starts[row].iter_mut().for_each(|count| *count += 1)
            });
        }
        let mut total = 0;
        for start in &mut bins.starts {
            total += *start;
            *start = total;
        }
        bins.entries = vec![(0, 0); total as usize];
        for (entry, span) in &spans {
            for_each_row(*span, &mut |row| {
                for start in &mut bins.starts[row] {
                    *start -= 1;
                    bins.entries[*start as usize] = *entry;
                }
            });
        }
        bins
    }

    #[inline]
    fn bin_at(&self, position: Vec2) -> IVec2 {
        ((position - self.origin.xz()) * self.bins_per_metre)
            .as_ivec2()
            .clamp(IVec2::ZERO, IVec2::splat(self.side - 1))
    }

    #[inline]
    fn steps_to(&self, point: Vec3) -> UVec3 {
        ((Vec3A::from(point) - self.origin) * self.steps_per_metre)
            .max(Vec3A::ZERO)
            .min(Vec3A::splat(STEPS as f32))
            .as_ivec3()
            .as_uvec3()
    }

    /// Gives `take` the index of each piece that overlaps or nearly overlaps `bounds`, until it takes
    /// one. `bounds` must lie within reach of its middle.
    #[inline(always)]
    pub fn find(&self, bounds: Bounds, take: impl FnMut(usize) -> bool) -> Option<usize> {
        self.find_in(self.bin_at(bounds.center().xz()), self.limits_of(bounds), take)
    }

    /// Whether `take` takes any of the pieces near a box of any size. It may be given one twice.
    #[inline]
    pub fn any_across(
        &self,
        bounds: Bounds,
        reach: f32,
        mut take: impl FnMut(usize) -> bool,
    ) -> bool {
        let (limits, middle) = (self.limits_of(bounds), bounds.center().xz());
        let (min, max) = (
            self.bin_at((bounds.min.xz() + reach).min(middle)),
            self.bin_at((bounds.max.xz() - reach).max(middle)),
        );
        (min.y..max.y + 1).any(|z| {
            (min.x..max.x + 1).any(|x| self.find_in(IVec2::new(x, z), limits, &mut take).is_some())
        })
    }

    /// What a piece's rounded box is taken from, and the first and last band.
    #[inline(always)]
    fn limits_of(&self, bounds: Bounds) -> (u64, [u32; 2]) {
        let (low, high) = (self.steps_to(bounds.min), self.steps_to(bounds.max));

        (
            pack([high, STEPS - low]) | SPARE_BITS,
            [low.y >> self.band_bits, high.y >> self.band_bits],
        )
    }

    #[inline(always)]
    fn find_in(
        &self,
        bin: IVec2,
        (limits, [first, last]): (u64, [u32; 2]),
        mut take: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        for band in first..last + 1 {
            let index = ((band as i32 * self.side + bin.y) * self.side + bin.x) as usize;
            for &(rounded, piece) in
                &self.entries[self.starts[index] as usize..self.starts[index + 1] as usize]
            {
                if (limits - rounded) & SPARE_BITS == SPARE_BITS
                    && (band == first || ((rounded >> 10) as u32 & STEPS) >> self.band_bits == band)
                    && take(piece as usize)
                {
                    return Some(piece as usize);
                }
            }
        }
        None
    }
}
