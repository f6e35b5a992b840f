//! The surfaces down each column of a window, shared by all profiles.

use glam::IVec2;

use super::geometry::{ColliderId, Geometry, RayLattice, Surface};
use crate::{lattice::rect::CellRect, settings::grid::GridSettings};

/// Surfaces closer than this are one.
const COINCIDENT: f32 = 2e-3;

/// A surface, and the lowest thing above it.
#[derive(Clone, Copy)]
pub struct ColumnHit {
    pub surface: Surface,
    /// Lower than the surface if that lies inside a solid.
    pub ceiling: f32,
    pub ceiling_collider: ColliderId,
}

pub struct Columns {
    pub cells: CellRect,
    starts: Vec<u32>,
    /// Column by column, highest first.
    levels: Vec<ColumnHit>,
}

/// Drops what is not finite, and turns back faces over if they count.
pub fn tidy(surface: Surface, settings: &GridSettings) -> Option<Surface> {
    let flipped = settings.two_sided && surface.normal.y < 0.0;
    let normal = if flipped { -surface.normal } else { surface.normal };
    (surface.height.is_finite() && normal.is_finite()).then_some(Surface { normal, ..surface })
}

/// Orders coincident surfaces by how well they serve as the floor.
pub fn floor_rank(surface: &Surface) -> impl Ord + use<> {
    let bits = |value: f32| value.to_bits();
    let upward = surface.normal.y > 0.0;
    let normal = surface.normal.to_array().map(bits);
    (
        upward,
        surface.walkable,
        surface.area,
        bits(surface.normal.y.max(0.0)),
        bits(surface.height),
        normal,
    )
}

impl Columns {
    pub fn cast(geometry: &dyn Geometry, cells: CellRect, settings: &GridSettings) -> Self {
        let count = cells.area() as usize;
        let mut hits = Vec::with_capacity(2 * count);
        geometry.cast_lattice(&RayLattice { cells, cell_size: settings.cell_size }, &mut hits);

        // Each column's hits, as a chain through `earlier`.
        let (mut latest, mut earlier) = (vec![u32::MAX; count], Vec::with_capacity(hits.len()));
        for (hit, (column, _)) in (0..).zip(&hits) {
            earlier.push(
                latest
                    .get_mut(*column as usize)
                    .map_or(u32::MAX, |last| std::mem::replace(last, hit)),
            );
        }
        let mut columns = Self {
            cells,
            starts: Vec::with_capacity(count + 1),
            levels: Vec::with_capacity(hits.len()),
        };
        columns.starts.push(0);
        let mut surfaces = Vec::new();
        for mut hit in latest {
            surfaces.clear();
            while let Some((_, surface)) = hits.get(hit as usize) {
                surfaces.extend(tidy(*surface, settings));
                hit = earlier[hit as usize];
            }
            columns.push_column(&mut surfaces);
        }
        columns
    }

    fn push_column(&mut self, surfaces: &mut [Surface]) {
        surfaces.sort_unstable_by(|a, b| b.height.total_cmp(&a.height));
        let (mut ceiling, mut ceiling_collider) = (f32::INFINITY, ColliderId::default());
        for group in surfaces.chunk_by(|above, below| above.height - below.height <= COINCIDENT) {
            let best = if group.len() == 1 {
                group.first()
            } else {
                group.iter().max_by_key(|surface| floor_rank(surface))
            };
            self.levels.extend(best.map(|&surface| ColumnHit {
                surface,
                ceiling,
                ceiling_collider,
            }));
            for surface in group {
                let underside = surface.underside.min(surface.height);
                if underside < ceiling {
                    (ceiling, ceiling_collider) = (underside, surface.collider);
                }
            }
        }
        self.starts.push(self.levels.len() as u32);
    }

    /// The levels of a column, highest first.
    #[inline]
    pub fn at(&self, column: IVec2) -> &[ColumnHit] {
        let index = self.cells.index(column);
        &self.levels[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// Whatever fills any of a column between two heights.
    pub fn occupant(&self, column: IVec2, bottom: f32, top: f32) -> Option<ColliderId> {
        let lowest_above =
            self.at(column).iter().take_while(|level| level.surface.height > bottom).last()?;
        if lowest_above.surface.underside.min(lowest_above.surface.height) < top {
            return Some(lowest_above.surface.collider);
        }
        (lowest_above.ceiling < top).then_some(lowest_above.ceiling_collider)
    }
}
