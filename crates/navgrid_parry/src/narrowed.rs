//! The pieces around one tile, gathered once for its many questions.

use glam::{Vec3, Vec3Swizzles};
use navgrid::{
    BodyProbe, Bounds, ColliderId, DownRay, Geometry, Neighborhood, Raster, RayLattice, Surface,
};

use super::{ParryGeometry, overlap::underside_of, piece::Piece, slabs::Slabs};

pub struct Narrowed<'a> {
    whole: &'a ParryGeometry,
    neighborhood: Neighborhood,
    pieces: Vec<Piece<'a>>,
    slabs: Slabs,
}

impl<'a> Narrowed<'a> {
    pub fn new(whole: &'a ParryGeometry, neighborhood: Neighborhood) -> Self {
        let around = neighborhood.bounds.grown(neighborhood.reach);
        let pieces = whole.pieces(around);
        let tops = pieces.iter().map(|piece| piece.bounds.max.y);
        let (lowest, highest) =
            tops.fold((f32::MAX, f32::MIN), |(low, high), top| (low.min(top), high.max(top)));
        let region = Bounds::new(around.min.with_y(lowest), around.max.with_y(highest + 1.0));
        let slabs = Slabs::new(pieces.iter().map(|piece| (piece.bounds, piece.is_wall())), region);
        Self { whole, neighborhood, pieces, slabs }
    }

    /// The first piece that overlaps `bounds` and is taken.
    #[inline(always)]
    fn find(
        &self,
        bounds: Bounds,
        with_walls: bool,
        mut take: impl FnMut(&Piece) -> bool,
    ) -> Option<&Piece<'a>> {
        let takes = |index: usize| {
            self.pieces[index].bounds.intersects(bounds) && take(&self.pieces[index])
        };
        self.slabs.find(bounds, with_walls, takes).map(|index| &self.pieces[index])
    }

    /// Whether it has all the pieces that overlap `bounds`.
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
        self.find(bounds, false, |piece| {
            surfaces.extend(piece.surface_at(ray.position));
            false
        });
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        let bounds = probe.bounds();
        if !self.covers(bounds) {
            return self.whole.obstruction(probe);
        }
        self.find(bounds, true, |piece| piece.overlaps(probe)).map(|piece| piece.owner.id)
    }

    fn is_surely_clear(&self, probe: &BodyProbe) -> bool {
        let (bounds, around) =
            (probe.bounds(), self.neighborhood.bounds.grown(self.neighborhood.reach));
        let underside = underside_of(probe);
        let may_overlap =
            |piece: &Piece| !piece.is_under(&underside, probe) && !piece.is_parted_from(probe);
        around.contains(bounds.min)
            && around.contains(bounds.max)
            && self.find(bounds, true, may_overlap).is_none()
    }

    fn bare_share(&self, ends: &[DownRay; 2], is_ground: &dyn Fn(Vec3) -> bool) -> f32 {
        let bounds = ends[0].bounds().union(ends[1].bounds()).grown(1e-3);
        if !self.covers(bounds) {
            return 0.0;
        }
        let mut least = f32::INFINITY;
        self.find(bounds, false, |piece| {
            if piece.may_be_ground(is_ground) {
                least = least.min(piece.bare_share(ends));
            }
            least == 0.0
        });
        least
    }

    fn slats(&self, width: f32, is_ground: &dyn Fn(Vec3) -> bool, lines: &mut Vec<[Vec3; 2]>) {
        lines.extend(self.pieces.iter().filter_map(|piece| piece.slat(width, is_ground)));
    }

    /// For a game's geometry that wraps this one, and hands on only this.
    fn cast_lattice(&self, lattice: &RayLattice, hits: &mut Vec<(u32, Surface)>) {
        for piece in &self.pieces {
            let hit = |(index, position)| Some((index, piece.surface_at(position)?));
            hits.extend(lattice.rays_over(piece.bounds).filter_map(hit));
        }
    }

    fn rasterize(&self, raster: &mut Raster) {
        for piece in &self.pieces {
            if !piece.is_wall() && raster.may_hit(piece.bounds) {
                piece.rasterize(raster);
            }
        }
    }
}
