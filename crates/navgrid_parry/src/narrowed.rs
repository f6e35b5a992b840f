//! The pieces around one tile, sorted into bins.

use glam::{IVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};
use navgrid::{
    BodyProbe, Bounds, ColliderId, DownRay, Geometry, Neighborhood, RayLattice, Surface,
};

use crate::{ParryGeometry, piece::Piece};

const MOST_BINS_A_SIDE: f32 = 16.0;

/// Pieces are listed in every bin within reach of them, so a question reads one bin only.
struct Bins {
    origin: Vec2,
    per_metre: f32,
    side: i32,
    starts: Vec<u32>,
    pieces: Vec<u32>,
}

impl Bins {
    fn new(pieces: &[Piece], neighborhood: &Neighborhood) -> Self {
        let size = neighborhood.bounds.size().xz().max_element();
        let side = (size / neighborhood.reach)
            .min((pieces.len() as f32).sqrt() * 2.0)
            .clamp(1.0, MOST_BINS_A_SIDE) as i32;
        let mut bins = Self {
            origin: neighborhood.bounds.min.xz(),
            per_metre: side as f32 / size,
            side,
            starts: vec![0; (side * side) as usize + 1],
            pieces: Vec::new(),
        };
        let span = |piece: &Piece| {
            let bounds = piece.bounds.grown(neighborhood.reach + 0.01);
            (bins.bin_at(bounds.min.xz()), bins.bin_at(bounds.max.xz()))
        };
        let spans: Vec<(IVec2, IVec2)> = pieces.iter().map(span).collect();
        let rows = |(min, max): &(IVec2, IVec2)| {
            let (first, last) = (min.x as usize, max.x as usize);
            (min.y..max.y + 1)
                .map(move |z| (z * side) as usize)
                .map(move |row| row + first..row + last + 1)
        };
        for row in spans.iter().flat_map(rows) {
            bins.starts[row].iter_mut().for_each(|count| *count += 1);
        }
        let mut total = 0;
        for start in &mut bins.starts {
            total += *start;
            *start = total;
        }
        bins.pieces = vec![0; total as usize];
        for (piece, span) in (0..).zip(&spans) {
            for row in rows(span) {
                for start in &mut bins.starts[row] {
                    *start -= 1;
                    bins.pieces[*start as usize] = piece;
                }
            }
        }
        bins
    }

    #[inline]
    fn bin_at(&self, position: Vec2) -> IVec2 {
        ((position - self.origin) * self.per_metre)
            .as_ivec2()
            .clamp(IVec2::ZERO, IVec2::splat(self.side - 1))
    }

    #[inline]
    fn at(&self, position: Vec2) -> &[u32] {
        let bin = self.bin_at(position);
        let index = (bin.y * self.side + bin.x) as usize;
        &self.pieces[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

pub struct Narrowed<'a> {
    whole: &'a ParryGeometry,
    neighborhood: Neighborhood,
    pieces: Vec<Piece<'a>>,
    /// The pieces' boxes, packed for the test that rejects most of them.
    boxes: Vec<[Vec3A; 2]>,
    bins: Bins,
}

impl<'a> Narrowed<'a> {
    pub fn new(whole: &'a ParryGeometry, neighborhood: Neighborhood) -> Self {
        let pieces = whole.pieces(neighborhood.bounds.grown(neighborhood.reach));
        Self {
            boxes: pieces
                .iter()
                .map(|piece| [piece.bounds.min.into(), piece.bounds.max.into()])
                .collect(),
            bins: Bins::new(&pieces, &neighborhood),
            whole,
            neighborhood,
            pieces,
        }
    }

    /// The pieces whose boxes overlap `bounds`, if the bins cover it.
    #[inline]
    fn near(&self, bounds: Bounds) -> Option<impl Iterator<Item = &Piece<'a>>> {
        let covered = self.neighborhood.bounds.contains(bounds.center())
            && bounds.size().xz().max_element() <= 2.0 * self.neighborhood.reach + 0.01;
        let (min, max) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let overlaps = move |index: &&u32| {
            let [low, high] = self.boxes[**index as usize];
            (low.cmple(max) & min.cmple(high)).all()
        };
        covered.then(|| {
            self.bins
                .at(bounds.center().xz())
                .iter()
                .filter(overlaps)
                .map(|index| &self.pieces[*index as usize])
        })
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
