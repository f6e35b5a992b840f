//! Collects what the rays of a lattice meet, a flat face at a time.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::geometry::{RayLattice, Surface};
use crate::{
    floors::heights::rounded_height,
    lattice::{
        bounds::Bounds,
        coords::{center_of, floor_of},
        rect::CellRect,
    },
};

/// Hits on one face by rays that follow one another in a row.
pub(super) struct Run {
    pub first_ray: u32,
    pub hits: Range<u32>,
}

/// Takes the hits of a [`RayLattice`]: see [`Geometry::rasterize`](crate::Geometry::rasterize).
pub struct Raster {
    lattice: RayLattice,
    two_sided: bool,
    first_ray: Vec2,
    /// Cells to a metre, and the metres that outweigh any rounding.
    per_metre: f32,
    slack: f32,
    /// The x of each column of rays.
    xs: Vec<f32>,
    /// Each with its first run. Its heights are those of any of its hits.
    pub(super) faces: Vec<(Surface, u32)>,
    pub(super) runs: Vec<Run>,
    /// The height and the underside.
    pub(super) hits: Vec<[f32; 2]>,
}

/// Turns a back face over if those count, and says whether the surface is finite. A level floor
/// keeps its very height, and a slope's is rounded, so that hills pack well.
#[inline]
pub fn tidy(surface: &mut Surface, two_sided: bool) -> bool {
    if two_sided && surface.normal.y < 0.0 {
        surface.normal = -surface.normal;
    }
    if slopes(surface) {
        surface.height = rounded_height(surface.height);
    }
    surface.height.is_finite() & surface.normal.element_sum().is_finite()
}

#[inline]
fn slopes(surface: &Surface) -> bool {
    surface.normal.x.abs() + surface.normal.z.abs() > 1e-5
}

impl Raster {
    pub(super) fn new(lattice: RayLattice, two_sided: bool) -> Self {
        let RayLattice { cells, cell_size } = lattice;
        let xs = (cells.min.x..cells.max.x + 1).map(|x| center_of(IVec2::splat(x), cell_size).x);
        Self {
            lattice,
            two_sided,
            first_ray: center_of(cells.min, cell_size),
            per_metre: cell_size.recip(),
            slack: lattice.slack(),
            xs: xs.collect(),
            faces: Vec::with_capacity(64),
            runs: Vec::with_capacity(512),
            hits: Vec::with_capacity(2 * cells.area() as usize),
        }
    }

    /// The rays to cast.
    #[inline]
    pub fn lattice(&self) -> RayLattice {
        self.lattice
    }

    /// False only if no ray passes through `bounds`, as with most triangles of a fine mesh.
    #[inline]
    pub fn may_hit(&self, bounds: Bounds) -> bool {
        !self.cells_over(bounds).is_empty()
    }

    /// The columns whose rays pass through `bounds` or near it, counted from the first.
    #[inline]
    fn cells_over(&self, Bounds { min, max }: Bounds) -> CellRect {
        let size = (self.lattice.cells.max - self.lattice.cells.min + 1).as_vec2().xyxy();
        let ends =
            Vec4::new(min.x, min.z, max.x, max.z) + Vec4::new(-1.0, -1.0, 1.0, 1.0) * self.slack;
        // How many rays lie before each.
        let before = ((ends - self.first_ray.xyxy()) * self.per_metre + 1.0)
            .max(Vec4::ZERO)
            .min(size)
            .as_ivec4();
        CellRect { min: before.xy(), max: before.zw() - 1 }
    }

    /// Adds one hit of the ray with this index.
    #[inline]
    pub fn add_hit(&mut self, ray: u32, mut surface: Surface) {
        if u64::from(ray) >= self.lattice.cells.area() || !tidy(&mut surface, self.two_sided) {
            return;
        }
        let Surface { height, underside, .. } = surface;
        if self.faces.last().is_none_or(|last| Surface { height, underside, ..last.0 } != surface) {
            self.faces.push((surface, self.runs.len() as u32));
        }
        let hit = self.hits.len() as u32;
        self.runs.push(Run { first_ray: ray, hits: hit..hit + 1 });
        self.hits.push([height, underside]);
    }

    /// Adds the hits on a flat, convex face that lies within `bounds`.
    ///
    /// A ray at (x, z) hits if the dot product of (x, z, 1) with each of the `sides` is at least zero.
    /// It then finds `surface`, with the height and the underside that `heights` gives for it.
    #[inline]
    pub fn add_face(
        &mut self,
        mut surface: Surface,
        bounds: Bounds,
        sides: &[DVec3],
        heights: impl Fn(Vec2) -> [f32; 2],
    ) {
        let (RayLattice { cells, cell_size }, within) = (self.lattice, self.cells_over(bounds));
        surface.height = 0.0;
        if within.is_empty()
            || sides.iter().any(|side| side.is_nan())
            || !tidy(&mut surface, self.two_sided)
        {
            return;
        }
        let (first_run, is_rounded) = (self.runs.len(), slopes(&surface));
        let places = within.min.x as usize..within.max.x as usize + 1;
        for row in cells.min.y + within.min.y..cells.min.y + within.max.y + 1 {
            let z = center_of(IVec2::splat(row), cell_size).y;
            let run = self.places_between(chord(sides, z.into()), &places);
            if run.is_empty() {
                continue;
            }
            let (first_ray, first_hit) =
                (cells.index(cells.min.with_y(row)) + run.start, self.hits.len());
            self.hits.extend(self.xs[run].iter().map(|x| {
                let [height, underside] = heights(Vec2::new(*x, z));
                [if is_rounded { rounded_height(height) } else { height }, underside]
            }));
            self.runs.push(Run {
                first_ray: first_ray as u32,
                hits: first_hit as u32..self.hits.len() as u32,
            });
        }
        if let Some(run) = self.runs.get(first_run) {
            surface.height = self.hits[run.hits.start as usize][0];
            self.faces.push((surface, first_run as u32));
        }
    }

    /// Those of some places in a row whose x is between two, ends included.
    #[inline(always)]
    fn places_between(&self, ends: DVec2, places: &Range<usize>) -> Range<usize> {
        let RayLattice { cells, cell_size } = self.lattice;
        // The columns that the ends lie in. Only their own rays are in doubt.
        let [first, last] = [places.start, places.end - 1]
            .map(|place| DVec2::splat(f64::from(cells.min.x) + place as f64));
        let columns = floor_of((ends / f64::from(cell_size)).max(first).min(last));
        let [start, end] = (columns - cells.min.x).to_array().map(|place| place as usize);
        start + usize::from(f64::from(self.xs[start]) < ends.x)
            ..end + usize::from(f64::from(self.xs[end]) <= ends.y)
    }
}

/// The least and the greatest x that are inside all the sides at some z.
#[inline(always)]
fn chord(sides: &[DVec3], z: f64) -> DVec2 {
    let (mut least, mut most) = (f64::MIN, f64::MAX);
    for side in sides {
        let depth = side.y * z + side.z;
        let x = -depth / side.x;
        if side.x > 0.0 {
            least = if x > least { x } else { least };
        } else if side.x < 0.0 {
            most = if x < most { x } else { most };
        } else if depth < 0.0 {
            least = f64::INFINITY;
        }
    }
    DVec2::new(least, most)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::fixtures::rect;

    fn rays(raster: &Raster) -> Vec<u32> {
        raster
            .runs
            .iter()
            .flat_map(|run| run.first_ray..run.first_ray + run.hits.len() as u32)
            .collect()
    }

    #[test]
    fn a_face_is_hit_by_the_rays_inside_its_sides() {
        let (mut random, mut count) = (fastrand::Rng::with_seed(1), 0);
        let lattice = RayLattice { cells: rect((-9, -7), (10, 6)), cell_size: 0.3 };
        for round in 0..500 {
            let mut side =
                || DVec3::new(random.f64() - 0.5, random.f64() - 0.5, random.f64() - 0.2);
            let sides =
                [side(), side(), side() * [DVec3::ONE, DVec3::new(0.0, 1.0, 1.0)][round % 2]];
            let mut raster = Raster::new(lattice, false);
            raster.add_face(Surface::new(0.0, Vec3::Y), Bounds::EVERYWHERE, &sides, |at| at.into());
            let is_inside =
                |at: &Vec2| sides.iter().all(|side| side.dot(at.as_dvec2().extend(1.0)) >= 0.0);
            let expected: (Vec<u32>, Vec<[f32; 2]>) = (lattice.rays_over(Bounds::EVERYWHERE))
                .filter(|(_, at)| is_inside(at))
                .map(|(ray, at)| (ray, at.to_array()))
                .unzip();
            count += expected.0.len();
            assert_eq!((rays(&raster), raster.hits), expected);
        }
        assert!(count > 10_000);
    }

    #[test]
    fn a_ray_on_a_side_hits() {
        let mut raster =
            Raster::new(RayLattice { cells: rect((0, 0), (7, 0)), cell_size: 0.25 }, false);
        let sides = [DVec3::new(1.0, 0.0, -0.375), DVec3::new(-1.0, 0.0, 0.875)];
        raster.add_face(Surface::new(0.0, Vec3::Y), Bounds::EVERYWHERE, &sides, |_| [0.0; 2]);
        assert_eq!(rays(&raster), [1, 2, 3]);
    }

    #[test]
    fn no_ray_is_inside_a_side_that_is_not_a_number() {
        let mut raster =
            Raster::new(RayLattice { cells: rect((0, 0), (7, 0)), cell_size: 0.25 }, false);
        raster
            .add_face(Surface::new(0.0, Vec3::Y), Bounds::EVERYWHERE, &[DVec3::NAN], |_| [0.0; 2]);
        assert_eq!(rays(&raster), []);
    }

    #[test]
    fn back_faces_turn_over_only_if_two_sided_and_nan_is_dropped() {
        let normal = |height: f32, two_sided: bool| {
            let mut surface = Surface::new(height, Vec3::NEG_Y);
            tidy(&mut surface, two_sided).then_some(surface.normal)
        };
        assert_eq!(normal(0.0, false), Some(Vec3::NEG_Y));
        assert_eq!(normal(0.0, true), Some(Vec3::Y));
        assert_eq!(normal(f32::NAN, true), None);
    }
}
