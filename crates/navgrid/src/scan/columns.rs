//! The surfaces down each column of a window, shared by all profiles.

use std::ops::Range;

use glam::IVec2;

use super::{
    geometry::{ColliderId, Geometry, RayLattice, Surface},
    raster::Raster,
};
use crate::{
    lattice::rect::CellRect,
    settings::{area::Area, grid::GridSettings},
};

/// Surfaces closer than this are one.
const COINCIDENT: f32 = 2e-3;
const CACHED_BYTES: usize = 1 << 19;

/// A surface, and the lowest thing above it.
#[derive(Clone, Copy)]
pub struct ColumnHit {
    pub surface: Surface,
    /// Lower than the surface if that lies inside a solid.
    pub ceiling: f32,
    pub ceiling_collider: ColliderId,
}

/// A [`ColumnHit`] as it is stored, with faces by their numbers.
#[derive(Clone, Copy, Default)]
pub struct Level {
    pub height: f32,
    underside: f32,
    pub ceiling: f32,
    pub face: u32,
    ceiling_face: u32,
}

pub struct Columns {
    pub cells: CellRect,
    /// What all the hits on a face have in common.
    pub faces: Vec<Surface>,
    /// The levels of each column.
    stacks: Vec<Range<u32>>,
    /// Column by column, highest first.
    levels: Vec<Level>,
}

/// Of coincident surfaces, the one that serves best as the floor.
#[inline]
pub fn best_floor<T>(
    all: impl Iterator<Item = T>,
    surface_of: impl Fn(&T) -> Surface,
) -> Option<T> {
    let rank = |one: &T| floor_rank(&surface_of(one));
    all.reduce(|best, other| if rank(&other) < rank(&best) { best } else { other })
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

impl Level {
    #[inline]
    fn surface(&self, faces: &[Surface]) -> Surface {
        Surface { height: self.height, underside: self.underside, ..faces[self.face as usize] }
    }

    /// The lower of a ceiling and this level's underside, with its face.
    #[inline(always)]
    fn lower(&self, ceiling: (f32, u32)) -> (f32, u32) {
        let underside = if self.underside < self.height { self.underside } else { self.height };
        if underside < ceiling.0 { (underside, self.face) } else { ceiling }
    }
}

/// Sorts a column's levels, merges those that coincide and finds their ceilings. Returns how many
/// are left.
#[inline]
fn stack_up(levels: &mut [Level], faces: &[Surface]) -> usize {
    if !levels.is_sorted_by(|above, below| above.height >= below.height) {
        levels.sort_unstable_by(|a, b| b.height.total_cmp(&a.height));
    }
    let (mut kept, mut first, mut ceiling) = (0, 0, (f32::INFINITY, 0));
    while let Some(&(mut level)) = levels.get(first) {
        let (above, mut end) = (ceiling, first + 1);
        ceiling = level.lower(ceiling);
        while end < levels.len() && levels[end - 1].height - levels[end].height <= COINCIDENT {
            (ceiling, end) = (levels[end].lower(ceiling), end + 1);
        }
        if end > first + 1 {
            let group = levels[first..end].iter().copied();
            // They fill the column together, whichever of them is the floor.
            let underside =
                group.clone().fold(f32::MAX, |lowest, level| lowest.min(level.underside));
            level = Level {
                underside,
                ..best_floor(group, |level| level.surface(faces)).unwrap_or(level)
            };
        }
        levels[kept] = Level { ceiling: above.0, ceiling_face: above.1, ..level };
        (kept, first) = (kept + 1, end);
    }
    kept
}

impl Columns {
    pub fn cast(geometry: &dyn Geometry, cells: CellRect, settings: &GridSettings) -> Self {
        let mut raster =
            Raster::new(RayLattice { cells, cell_size: settings.cell_size }, settings.two_sided);
        geometry.rasterize(&mut raster);
        let (mut columns, count) = (Self::sorted_from(&raster, cells), cells.area() as usize);
        if raster.hits.iter().fold(false, |is_bad, hit| is_bad | !hit[0].is_finite()) {
            (0..count).for_each(|column| columns.drop_endless(column));
        }
        for stack in columns.stacks.iter_mut().filter(|stack| stack.end > stack.start + 1) {
            let levels = &mut columns.levels[stack.start as usize..stack.end as usize];
            stack.end = stack.start + stack_up(levels, &columns.faces) as u32;
        }
        columns
    }

    /// A raster's hits by column, each as if nothing were above it.
    fn sorted_from(raster: &Raster, cells: CellRect) -> Self {
        // How many more hits each column has than the one before.
        let mut steps = vec![0_u32; cells.area() as usize + 1];
        for run in &raster.runs {
            let (first, end) = (run.first_ray as usize, run.first_ray as usize + run.hits.len());
            steps[first] = steps[first].wrapping_add(1);
            steps[end] = steps[end].wrapping_sub(1);
        }
        let (mut depth, mut total) = (0_u32, 0);
        let empty_stack = |step: &u32| {
            total += depth;
            depth = depth.wrapping_add(*step);
            total..total
        };
        let mut stacks: Vec<_> = steps[..steps.len() - 1].iter().map(empty_stack).collect();

        // With the highest faces first, most columns come out in order.
        let mut order: Vec<u32> = (0..raster.faces.len() as u32).collect();
        if raster.hits.len() > 2 * stacks.len() {
            let height = |face: &u32| raster.faces[*face as usize].0.height;
            order.sort_unstable_by(|a, b| height(b).total_cmp(&height(a)));
        }
        let mut levels = vec![Level::default(); raster.hits.len()];
        let first_run = |face: u32| {
            raster.faces.get(face as usize).map_or(raster.runs.len(), |face| face.1 as usize)
        };
        let mut runs = Vec::with_capacity(raster.runs.len());
        for face in order {
            runs.extend(
                raster.runs[first_run(face)..first_run(face + 1)].iter().map(|run| (face, run)),
            );
        }
        // A tower's levels fit in the cache only a few rows at a time.
        if size_of_val(&*levels) > CACHED_BYTES {
            runs.sort_by_key(|(_, run)| run.first_ray / 128);
        }
        for (face, run) in runs {
            let hits = &raster.hits[run.hits.start as usize..run.hits.end as usize];
            for (stack, &[height, underside]) in
                stacks[run.first_ray as usize..].iter_mut().zip(hits)
            {
                levels[stack.end as usize] =
                    Level { height, underside, ceiling: f32::INFINITY, face, ceiling_face: 0 };
                stack.end += 1;
            }
        }
        Self { cells, faces: raster.faces.iter().map(|face| face.0).collect(), stacks, levels }
    }

    #[cold]
    fn drop_endless(&mut self, column: usize) {
        let stack = &mut self.stacks[column];
        let levels = &mut self.levels[stack.start as usize..stack.end as usize];
        levels.sort_by_key(|level| !level.height.is_finite());
        stack.end = stack.start + levels.partition_point(|level| level.height.is_finite()) as u32;
    }

    /// The levels of each column in turn, highest first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[Level]> {
        self.stacks.iter().map(|stack| &self.levels[stack.start as usize..stack.end as usize])
    }

    #[inline]
    fn levels_at(&self, column: IVec2) -> &[Level] {
        let stack = &self.stacks[self.cells.index(column)];
        &self.levels[stack.start as usize..stack.end as usize]
    }

    /// The hits of a column, highest first.
    pub fn at(&self, column: IVec2) -> impl Iterator<Item = ColumnHit> {
        self.levels_at(column).iter().map(|level| ColumnHit {
            surface: level.surface(&self.faces),
            ceiling: level.ceiling,
            ceiling_collider: self.faces[level.ceiling_face as usize].collider,
        })
    }

    /// Whatever fills any of a column between two heights.
    #[inline]
    pub fn occupant(&self, column: IVec2, bottom: f32, top: f32) -> Option<ColliderId> {
        let levels = self.levels_at(column);
        let above = levels[..levels.partition_point(|level| level.height > bottom)].last()?;
        let face = if above.underside.min(above.height) < top {
            above.face
        } else {
            (above.ceiling < top).then_some(above.ceiling_face)?
        };
        Some(self.faces[face as usize].collider)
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
        columns.at(IVec2::new(x, 0)).map(|hit| (hit.surface.height, hit.ceiling)).collect()
    }

    #[test]
    fn each_surface_has_the_lowest_underside_above_it_as_its_ceiling() {
        let columns = cast(&[GROUND, slab(0.0..0.25, 2.0..2.5), slab(0.0..0.25, 1.0..3.0)]);
        assert_eq!(levels(&columns, 0), [(3.0, f32::INFINITY), (2.5, 1.0), (0.0, 1.0)]);
        assert_eq!(columns.at(IVec2::ZERO).last().unwrap().ceiling_collider, ColliderId(2));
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
    fn a_wall_whose_top_is_flush_with_a_slab_fills_its_column_in_either_order() {
        let (wall, lid) = (slab(0.0..0.25, 0.0..3.0), slab(0.0..1.0, 2.8..3.0));
        for boxes in [[GROUND, wall, lid], [GROUND, lid, wall]] {
            assert!(cast(&boxes).occupant(IVec2::ZERO, 0.4, 1.8).is_some());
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
    fn a_height_that_is_not_finite_is_dropped() {
        struct Faulty;
        impl Geometry for Faulty {
            fn cast_down(&self, _: &crate::DownRay, _: &mut Vec<Surface>) {}

            fn obstruction(&self, _: &crate::BodyProbe) -> Option<ColliderId> {
                None
            }

            fn rasterize(&self, raster: &mut Raster) {
                for height in [f32::NAN, 1.0, f32::INFINITY] {
                    raster.add_face(Surface::new(0.0, Vec3::Y), Bounds::EVERYWHERE, &[], |_| {
                        [height; 2]
                    });
                }
            }
        }
        let columns = Columns::cast(&Faulty, rect((0, 0), (1, 0)), &GridSettings::default());
        assert_eq!(levels(&columns, 1), [(1.0, f32::INFINITY)]);
    }
}
