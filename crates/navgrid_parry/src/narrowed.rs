//! The pieces around one tile, gathered once for its many questions.

use glam::{Vec3, Vec3Swizzles};
use navgrid::{
    BodyProbe, Bounds, ColliderId, DownRay, Geometry, Neighborhood, RayLattice, Surface,
};

use crate::{ParryGeometry, bins::Bins, piece::Piece};

pub struct Narrowed<'a> {
    whole: &'a ParryGeometry,
    neighborhood: Neighborhood,
    pieces: Vec<Piece<'a>>,

    bins: Bins,
}

impl<'a> Narrowed<'a> {
    pub fn new(whole: &'a ParryGeometry, neighborhood: Neighborhood) -> Self {
        let pieces = whole.pieces(neighborhood.bounds.grown(neighborhood.reach));
        Self { bins: Bins::new(&pieces, &neighborhood), whole, neighborhood, pieces }
    }

    /// The pieces whose boxes overlap `bounds`, if the bins cover it.
    #[inline]
    fn near(&self, bounds: Bounds) -> Option<impl Iterator<Item = &Piece<'a>>> {
        let covered = self.neighborhood.bounds.contains(bounds.center())
            && bounds.size().xz().max_element() <= 2.0 * self.neighborhood.reach + 0.01;
        let pieces = || self.bins.near(bounds).map(|index| &self.pieces[index]);
        covered.then(|| pieces().filter(move |piece| piece.bounds.intersects(bounds)))
    }
}

impl Geometry for Narrowed<'_> {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        let Bounds { min, max } = ray.bounds();
        let slack = Vec3::splat(1e-3);
        let Some(pieces) = self.near(Bounds::new(min - slack, max + slack)) else {
            return self.whole.cast_down(ray, surfaces);
        };
        for piece in pieces {
            piece.cast(std::iter::once(((), ray.position)), |(), surface| surfaces.push(surface));
        }
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        let Some(mut pieces) = self.near(probe.bounds()) else {
            return self.whole.obstruction(probe);
        };
        pieces.find(|piece| piece.overlaps(probe)).map(|piece| piece.owner.id)
    }

    fn cast_lattice(&self, lattice: &RayLattice, hits: &mut Vec<(u32, Surface)>) {
        for piece in &self.pieces {
            piece.cast(lattice.rays_over(piece.bounds), |index, surface| {
                hits.push((index, surface))
            });
        }
    }
}
