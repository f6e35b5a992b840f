//! Measures the gap under a column's centre with rays, to tell a narrow crack from a drop.

use std::f32::consts::PI;

use glam::Vec2;

use super::{
    filter::SpanFilter,
    footing::{SLACK, gradient_of},
    geometry::DownRay,
    spans::Span,
};
use crate::{lattice::coords::center_of, trig};

/// A gap is measured along so many lines through a centre, evenly turned. Each has two spokes.
const LINES: usize = 8;
const SPOKES: usize = 2 * LINES;
/// Rays to a cell along a spoke. Gaps are counted in the strides between them.
const STRIDES: u32 = 8;
/// The most that a crack of half a cell measures within 22.5° of square on, with a stride over at
/// each rim. Every other line is therefore enough to find one.
const NARROW: u32 = 6;
/// The most that the crossing of two such cracks measures. It is under a cell and a half.
const CROSSING: u32 = 11;
/// So many neighbouring spokes without a rim span 45°. A narrow crack opens by 30° at most.
const WIDE_OPENING: usize = 3;
/// Expected floors that lie within this share of a step of each other have the same rims.
const ALIKE: f32 = 0.25;

/// Measures gaps column by column.
pub struct Gaps<'f> {
    filter: &'f SpanFilter<'f>,
    spokes: [Vec2; SPOKES],
    /// The floors already tried in the latest column. Many neighbours suggest the same one.
    tried: Vec<Span>,
}

impl<'f> Gaps<'f> {
    pub fn new(filter: &'f SpanFilter<'f>) -> Self {
        let spokes = std::array::from_fn(|spoke| {
            trig::unit_at((spoke % LINES) as f32 * PI / LINES as f32)
                * if spoke < LINES { 1.0 } else { -1.0 }
        });
        Self { filter, spokes, tried: Vec::new() }
    }

    /// A floor near the `expected` one, if that lies over a narrow crack and was not tried before.
    /// A rim is least likely towards `outwards`, so that side is tried first.
    pub fn fill(&mut self, expected: &Span, outwards: Vec2) -> Option<Span> {
        let (step, cell_size) = (self.filter.profile.step, self.filter.settings.cell_size);
        let is_alike = |other: &Span| {
            let tilt = other.gradient.distance(expected.gradient) * cell_size;
            (other.height - expected.height).abs() + tilt <= ALIKE * step
        };
        self.tried.retain(|other| other.column == expected.column);
        if self.tried.iter().any(is_alike) {
            return None;
        }
        self.tried.push(*expected);
        Gap { gaps: self, expected, outwards, spokes: [Spoke::Unknown; SPOKES] }.fill()
    }

    /// The ground so many cells from the `expected` floor and within a step of its slope, carried
    /// on at its own slope to the centre.
    pub fn rim_at(&self, expected: &Span, cells: Vec2) -> Option<Span> {
        let (column, offset) = (expected.column, cells * self.filter.settings.cell_size);
        let DownRay { position, top, bottom } = self.ray_at(expected, cells);
        let surface = self.filter.ground_at(position, bottom, top)?;
        let gradient = gradient_of(&surface);
        Some(Span {
            is_fill: true,
            ..Span::new(column, surface.height - gradient.dot(offset), gradient, surface.area)
        })
    }

    #[inline]
    fn ray_at(&self, expected: &Span, cells: Vec2) -> DownRay {
        let (step, cell_size) = (self.filter.profile.step + SLACK, self.filter.settings.cell_size);
        let offset = cells * cell_size;
        let height = expected.height + expected.gradient.dot(offset);
        let position = center_of(expected.column, cell_size) + offset;
        DownRay { position, top: height + step, bottom: height - step }
    }

    /// The strides along a spoke that surely have no rim. Most gaps are drops, so that is often all.
    fn bare_strides(&self, expected: &Span, spoke: usize) -> u32 {
        let ends = [1.0 / STRIDES as f32, 1.0];
        let ends = ends.map(|cells| self.ray_at(expected, self.spokes[spoke] * cells));
        let share = self.filter.geometry.bare_share(&ends, &|normal| self.filter.is_ground(normal));
        STRIDES.min((share * (STRIDES - 1) as f32 + 0.99) as u32)
    }
}

/// What the rays have shown so far, one way from a centre.
#[derive(Clone, Copy)]
enum Spoke {
    Unknown,
    /// No ground within so many strides.
    Open(u32),
    /// The first ground, so many strides out.
    Rim(u32, Span),
}

/// One gap. It casts each ray only when an answer depends on it.
struct Gap<'g> {
    gaps: &'g Gaps<'g>,
    expected: &'g Span,
    outwards: Vec2,
    spokes: [Spoke; SPOKES],
}

impl Gap<'_> {
    fn fill(&mut self) -> Option<Span> {
        let narrow = (0..LINES).step_by(2).find_map(|line| self.fill_along(line, NARROW));
        // Where narrow cracks cross the gap is longer, but only narrow ways lead out of it.
        if narrow.is_some() || self.is_wide() {
            return narrow;
        }
        [NARROW, CROSSING]
            .into_iter()
            .find_map(|most| (0..LINES).find_map(|line| self.fill_along(line, most)))
    }

    /// The floor of the nearer rim, if a line has two that are at `most` so many strides apart.
    fn fill_along(&mut self, line: usize, most: u32) -> Option<Span> {
        let is_outwards = self.gaps.spokes[line].dot(self.outwards) >= 0.0;
        let (out, back) = if is_outwards { (line, line + LINES) } else { (line + LINES, line) };
        let outer = self.rim(out, most - 1)?;
        let inner = self.rim(back, most - outer.0)?;
        let (one, other) = if is_outwards { (outer, inner) } else { (inner, outer) };
        let (fill, filter) = (if one.0 <= other.0 { one.1 } else { other.1 }, self.gaps.filter);
        let is_even = (one.1.height - other.1.height).abs() <= filter.profile.step + SLACK;
        (is_even && filter.has_room(fill.column, fill.height)).then_some(fill)
    }

    fn is_wide(&mut self) -> bool {
        let opening = |first: usize| (first..first + WIDE_OPENING).map(|spoke| spoke % SPOKES);
        // The opening that the rays have followed furthest is the likeliest, and the cheapest.
        let known = |spoke: usize| match self.spokes[spoke] {
            Spoke::Open(strides) => strides,
            Spoke::Unknown | Spoke::Rim(..) => 0,
        };
        let likeliest = (0..SPOKES).max_by_key(|first| opening(*first).map(known).sum::<u32>());
        (likeliest.into_iter().chain(0..SPOKES))
            .any(|first| opening(first).all(|spoke| self.rim(spoke, STRIDES).is_none()))
    }

    /// The first ground on a spoke and the strides to it, if they are at `most` so many.
    fn rim(&mut self, spoke: usize, most: u32) -> Option<(u32, Span)> {
        loop {
            match self.spokes[spoke] {
                Spoke::Rim(strides, fill) => return (strides <= most).then_some((strides, fill)),
                Spoke::Open(strides) if strides >= most.min(STRIDES) => return None,
                Spoke::Unknown => {
                    self.spokes[spoke] = Spoke::Open(self.gaps.bare_strides(self.expected, spoke))
                }
                Spoke::Open(strides) => {
                    let strides = strides + 1;
                    let cells = self.gaps.spokes[spoke] * (strides as f32 / STRIDES as f32);
                    self.spokes[spoke] = (self.gaps.rim_at(self.expected, cells))
                        .map_or(Spoke::Open(strides), |fill| Spoke::Rim(strides, fill));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use glam::IVec2;

    use super::*;
    use crate::{
        Area, BodyProbe, Bounds, ColliderId, DownRay, Geometry, GridSettings, Surface, fixtures::*,
        scan::columns::Columns,
    };

    struct Counted(Boxes, AtomicU32);

    impl Geometry for Counted {
        fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
            self.1.fetch_add(1, Relaxed);
            self.0.cast_down(ray, surfaces);
        }

        fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
            self.0.obstruction(probe)
        }
    }

    /// For each expected height in turn, the fill of column (8, 0) and the rays that it took.
    fn fills(boxes: &[Bounds], heights: &[f32]) -> Vec<(Option<f32>, u32)> {
        let (level, settings) = (Counted(Boxes(boxes.into()), 0.into()), GridSettings::default());
        let columns = Columns::cast(&level.0, rect((8, 0), (8, 0)), &settings);
        let filter = SpanFilter::new(&level, &columns, &settings, &settings.profiles[0]);
        let mut gaps = Gaps::new(&filter);
        let fill = |height: &f32| {
            let expected = Span::new(IVec2::new(8, 0), *height, Vec2::ZERO, Area::PLAIN);
            (gaps.fill(&expected, Vec2::X).map(|fill| fill.height), level.1.swap(0, Relaxed))
        };
        heights.iter().map(fill).collect()
    }

    #[test]
    fn a_drop_takes_few_rays_and_is_measured_once() {
        let tries = fills(&[slab(-4.0..2.0, -1.0..0.0)], &[0.0, 0.05]);
        assert!(matches!(tries[..], [(None, 1..=34), (None, 0)]), "{tries:?}");
    }

    #[test]
    fn a_crack_is_filled_after_another_height_has_failed() {
        let rims = [slab(-4.0..2.075, -1.0..0.0), slab(2.175..8.0, -1.0..0.0)];
        let tries = fills(&rims, &[0.45, 0.3]);
        assert_eq!((tries[0].0, tries[1].0), (None, Some(0.0)));
    }
}
