//! The surfaces down each column of a window, shared by all profiles.

use glam::IVec2;

use super::geometry::{ColliderId, Geometry, RayLattice, Surface};
use crate::{
    floors::heights::rounded_height,
    lattice::rect::CellRect,
    settings::{area::Area, grid::GridSettings},
};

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

/// A level floor keeps its very height. A slope's is rounded, so that hills pack well.
#[inline]
fn as_kept(surface: Surface) -> Surface {
    let is_level = surface.normal.x.abs() + surface.normal.z.abs() < 1e-5;
    Surface {
        height: if is_level { surface.height } else { rounded_height(surface.height) },
        ..surface
    }
}

/// Orders coincident surfaces by how well they serve as the floor.
pub fn floor_rank(surface: &Surface) -> impl Ord + use<> {
    let bits = |value: f32| value.to_bits();
    let upward = surface.normal.y > 0.0;
    let normal = surface.normal.to_array().map(bits);
    let is_named = surface.area != Area::PLAIN;
    // Among plain surfaces the size would only pick another normal.
    let smallness = if is_named { !bits(surface.patch_size.max(0.0)) } else { 0 };
    (
        upward,
        surface.walkable,
        (surface.priority, is_named, smallness, surface.area),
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
                surface: as_kept(surface),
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
        let levels = self.at(column);
        let lowest_above =
            levels[..levels.partition_point(|level| level.surface.height > bottom)].last()?;
        if lowest_above.surface.underside.min(lowest_above.surface.height) < top {
            return Some(lowest_above.surface.collider);
        }
        (lowest_above.ceiling < top).then_some(lowest_above.ceiling_collider)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Bounds, fixtures::*};

    fn cast(boxes: &[Bounds]) -> Columns {
        Columns::cast(&Boxes(boxes.into()), rect((0, 0), (1, 0)), &GridSettings::default())
    }

    fn levels(columns: &Columns, x: i32) -> Vec<(f32, f32)> {
        columns.at(IVec2::new(x, 0)).iter().map(|hit| (hit.surface.height, hit.ceiling)).collect()
    }

    #[test]
    fn each_surface_has_the_lowest_underside_above_it_as_its_ceiling() {
        let columns = cast(&[GROUND, slab(0.0..0.25, 2.0..2.5), slab(0.0..0.25, 1.0..3.0)]);
        assert_eq!(levels(&columns, 0), [(3.0, f32::INFINITY), (2.5, 1.0), (0.0, 1.0)]);
        assert_eq!(columns.at(IVec2::ZERO)[2].ceiling_collider, ColliderId(2));
        assert_eq!(levels(&columns, 1), [(0.0, f32::INFINITY)]);
    }

    #[test]
    fn coincident_surfaces_are_one_in_either_order() {
        let rug = slab(0.0..1.0, 0.0..0.001);
        for boxes in [[GROUND, rug], [rug, GROUND]] {
            assert_eq!(levels(&cast(&boxes), 0), [(0.001, f32::INFINITY)]);
        }
    }

    #[test]
    fn a_column_is_occupied_only_where_a_solid_is() {
        let columns = cast(&[GROUND, slab(0.0..1.0, 2.0..2.5)]);
        assert_eq!(columns.occupant(IVec2::ZERO, 0.4, 1.8), None);
        assert_eq!(columns.occupant(IVec2::ZERO, 0.4, 2.1), Some(ColliderId(1)));
        assert_eq!(columns.occupant(IVec2::ZERO, 2.6, 9.0), None);
    }

    #[test]
    fn back_faces_turn_over_only_if_two_sided_and_nan_is_dropped() {
        let normal = |height: f32, two_sided: bool| {
            let settings = GridSettings::default().with_two_sided(two_sided);
            tidy(Surface::new(height, Vec3::NEG_Y), &settings).map(|surface| surface.normal)
        };
        assert_eq!(normal(0.0, false), Some(Vec3::NEG_Y));
        assert_eq!(normal(0.0, true), Some(Vec3::Y));
        assert_eq!(normal(f32::NAN, true), None);
    }
}
