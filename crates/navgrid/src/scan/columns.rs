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

/// Turns a back face over if those count, and says whether the surface is finite. A level floor
/// keeps its very height, and a slope's is rounded, so that hills pack well.
#[inline]
pub fn tidy(surface: &mut Surface, settings: &GridSettings) -> bool {
    if settings.two_sided && surface.normal.y < 0.0 {
        surface.normal = -surface.normal;
    }
    if surface.normal.x.abs() + surface.normal.z.abs() > 1e-5 {
        surface.height = rounded_height(surface.height);
    }
    surface.height.is_finite() & surface.normal.element_sum().is_finite()
}

/// Of coincident surfaces, the one that serves best as the floor.
#[inline]
pub fn best_floor<'s>(surfaces: impl Iterator<Item = &'s Surface>) -> Option<&'s Surface> {
    surfaces.reduce(|best, other| if floor_rank(other) < floor_rank(best) { best } else { other })
}

fn floor_rank(surface: &Surface) -> impl Ord + use<> {
    let bits = |value: f32| value.to_bits();
    let upward = surface.normal.y > 0.0;
    let normal = (bits(surface.normal.x), bits(surface.normal.y), bits(surface.normal.z));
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

/// Adds the levels of one column, whose surfaces are given by their numbers.
#[inline]
fn add_levels<'s>(
    hits: &mut [u32],
    surface_of: impl Fn(u32) -> &'s Surface,
    levels: &mut Vec<ColumnHit>,
) {
    let height = |hit: &u32| surface_of(*hit).height;
    let (mut ceiling, mut ceiling_collider) = (f32::INFINITY, ColliderId::default());
    if let [only] = *hits {
        return levels.push(ColumnHit { surface: *surface_of(only), ceiling, ceiling_collider });
    }
    hits.sort_unstable_by(|a, b| height(b).total_cmp(&height(a)));
    for group in hits.chunk_by(|above, below| height(above) - height(below) <= COINCIDENT) {
        let surfaces = group.iter().map(|hit| surface_of(*hit));
        levels.extend(best_floor(surfaces.clone()).map(|&surface| ColumnHit {
            surface,
            ceiling,
            ceiling_collider,
        }));
        for surface in surfaces {
            let underside = surface.underside.min(surface.height);
            if underside < ceiling {
                (ceiling, ceiling_collider) = (underside, surface.collider);
            }
        }
    }
}

impl Columns {
    pub fn cast(geometry: &dyn Geometry, cells: CellRect, settings: &GridSettings) -> Self {
        let count = cells.area() as usize;
        let mut hits = Vec::with_capacity(2 * count);
        geometry.cast_lattice(&RayLattice { cells, cell_size: settings.cell_size }, &mut hits);

        hits.retain_mut(|(column, surface)| (*column as usize) < count && tidy(surface, settings));
        // Sorts the hits' indices by column.
        let (mut starts, mut order, mut total) = (vec![0; count + 1], vec![0; hits.len()], 0);
        hits.iter().for_each(|(column, _)| starts[*column as usize] += 1);
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        for (hit, (column, _)) in (0..).zip(&hits) {
            starts[*column as usize] -= 1;
            order[starts[*column as usize] as usize] = hit;
        }
        let mut levels = Vec::with_capacity(hits.len());
        for column in 0..count {
            let own = starts[column] as usize..starts[column + 1] as usize;
            starts[column] = levels.len() as u32;
            add_levels(&mut order[own], |hit| &hits[hit as usize].1, &mut levels);
        }
        starts[count] = levels.len() as u32;
        Self { cells, starts, levels }
    }

    /// The levels of each column in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[ColumnHit]> {
        self.starts.array_windows().map(|[start, end]| &self.levels[*start as usize..*end as usize])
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
            let mut surface = Surface::new(height, Vec3::NEG_Y);
            tidy(&mut surface, &settings).then_some(surface.normal)
        };
        assert_eq!(normal(0.0, false), Some(Vec3::NEG_Y));
        assert_eq!(normal(0.0, true), Some(Vec3::Y));
        assert_eq!(normal(f32::NAN, true), None);
    }
}
