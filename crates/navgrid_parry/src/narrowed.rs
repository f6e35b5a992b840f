//! The pieces around one tile, gathered once for its many questions.

use std::{mem::replace, sync::OnceLock};

use glam::{Vec3, Vec3Swizzles};
use navgrid::{
    BodyProbe, Bounds, ColliderId, DownRay, Geometry, Neighborhood, RayLattice, Surface,
};

use super::{ParryGeometry, bins::Bins, piece::Piece};

pub struct Narrowed<'a> {
    whole: &'a ParryGeometry,
    neighborhood: Neighborhood,
    pieces: Vec<Piece<'a>>,

    bins: Bins,
    /// Only what a ray can meet, and only where. Open ground needs no single rays.
    ray_bins: OnceLock<Bins>,
}

impl<'a> Narrowed<'a> {
    pub fn new(whole: &'a ParryGeometry, neighborhood: Neighborhood) -> Self {
        let pieces = whole.pieces(neighborhood.bounds.grown(neighborhood.reach));
        Self {
            bins: Bins::new(&pieces, |_| true, &neighborhood, neighborhood.reach),
            ray_bins: OnceLock::new(),
            whole,
            neighborhood,
            pieces,
        }
    }

    /// Whether one bin has all the pieces that overlap `bounds`.
    #[inline]
    fn covers(&self, bounds: Bounds) -> bool {
        self.neighborhood.bounds.contains(bounds.center())
            & (bounds.size().xz().max_element() <= 2.0 * self.neighborhood.reach + 0.01)
    }
}

impl Geometry for Narrowed<'_> {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        let bounds = ray.bounds().grown(1e-3);
        if !self.covers(bounds) {
            return self.whole.cast_down(ray, surfaces);
        }
        let bins = self.ray_bins.get_or_init(|| {
            Bins::new(&self.pieces, |piece| !piece.is_wall(), &self.neighborhood, 0.0)
        });
        bins.find(bounds, |index| {
            let piece = &self.pieces[index];
            if piece.bounds.intersects(bounds) {
                piece.cast(std::iter::once(((), ray.position)), |(), surface| {
                    surfaces.push(surface)
                });
            }
            false
        });
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        let bounds = probe.bounds();
        if !self.covers(bounds) {
            return self.whole.obstruction(probe);
        }
        let overlaps = |piece: &Piece| piece.bounds.intersects(bounds) && piece.overlaps(probe);
        self.bins
            .find(bounds, |index| overlaps(&self.pieces[index]))
            .map(|index| self.pieces[index].owner.id)
    }

    fn is_surely_clear(&self, probe: &BodyProbe) -> bool {
        let (bounds, Neighborhood { bounds: inner, reach, .. }) =
            (probe.bounds(), self.neighborhood);
        let mut passed = [usize::MAX; 16];
        let may_overlap = |index: usize| {
            let (piece, is_new) =
                (&self.pieces[index], replace(&mut passed[index % 16], index) != index);
            is_new && piece.bounds.intersects(bounds) && !piece.is_parted_from(probe)
        };
        [bounds.min, bounds.max].iter().all(|corner| inner.grown(reach).contains(*corner))
            && !self.bins.any_across(bounds, reach, may_overlap)
    }

    fn slats(&self, width: f32, is_ground: &dyn Fn(Vec3) -> bool, lines: &mut Vec<[Vec3; 2]>) {
        lines.extend(self.pieces.iter().filter_map(|piece| piece.slat(width, is_ground)));
    }

    fn cast_lattice(&self, lattice: &RayLattice, hits: &mut Vec<(u32, Surface)>) {
        for piece in self.pieces.iter().filter(|piece| !piece.is_wall()) {
            piece.cast(lattice.rays_over(piece.bounds), |index, surface| {
                hits.push((index, surface))
            });
        }
    }
}
