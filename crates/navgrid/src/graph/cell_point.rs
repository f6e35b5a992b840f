//! Points between cell centres.
//!
//! The scan tests the body at centres, along the edges between them, and over the quads that four
//! of them span, and along narrow passages. A cell point always lies in that tested space.

use glam::{I64Vec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{cell_ref::CellRef, profile_graph::Graph, view::GraphView};
use crate::lattice::{
    coords::{floor_of, in_cells},
    direction::{ALL_MOVES, direction_of, move_bit},
};

/// Units of a cell point's offset in one cell. Whole numbers make sight lines exact and repeatable.
pub const ONE: i32 = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
pub struct CellPoint<'g> {
    pub cell: CellRef<'g>,
    /// From the centre of the cell, at most half a cell each way.
    pub offset: IVec2,
}

/// The offset nearest to one within a cell that is on the edges and quads of its `moves`.
#[inline]
pub fn nearest_on_lattice(moves: u8, offset: IVec2) -> IVec2 {
    let tested =
        |offset: &IVec2| *offset == IVec2::ZERO || moves & move_bit(direction_of(*offset)) != 0;
    let (along_x, along_z) = (offset.with_y(0), offset.with_x(0));
    let [longer, shorter] =
        if offset.x.abs() >= offset.y.abs() { [along_x, along_z] } else { [along_z, along_x] };
    [offset, longer, shorter].into_iter().find(tested).unwrap_or(IVec2::ZERO)
}

impl<'g> CellPoint<'g> {
    /// The cell's own point: its centre, unless it is nudged.
    #[inline]
    pub fn center(cell: CellRef<'g>) -> Self {
        Self { cell, offset: cell.passage().map_or(IVec2::ZERO, |passage| passage.point) }
    }

    /// The tested point of the cell that is nearest to `offset`.
    #[inline]
    pub fn nearest(cell: CellRef<'g>, offset: IVec2) -> Self {
        let offset = offset.clamp(IVec2::splat(-ONE / 2), IVec2::splat(ONE / 2));
        let offset = match cell.passage() {
            _ if cell.moves() == ALL_MOVES => offset,
            Some(passage) => passage.nearest(offset),
            None => nearest_on_lattice(cell.moves(), offset),
        };
        Self { cell, offset }
    }

    #[inline]
    pub fn fixed(self) -> I64Vec2 {
        self.cell.column().as_i64vec2() * i64::from(ONE) + self.offset.as_i64vec2()
    }
}

impl<'g> GraphView<'g> {
    /// A position's column, and its offset from that column's centre.
    #[inline]
    pub(crate) fn split(&self, position: Vec2) -> (IVec2, IVec2) {
        let cells = in_cells(position, self.cell_size);
        let column = floor_of(cells);
        let offset = floor_of((cells - column.as_dvec2() - 0.5) * f64::from(ONE) + 0.5);
        // Far from the origin, an `f32` cannot hit a centre any better than this.
        let noise = column.abs() / ((1 << 23) / ONE);
        (column, IVec2::select(offset.abs().cmple(noise), IVec2::ZERO, offset))
    }

    /// The offset of a position from the centre of `column`, which is near it.
    pub(crate) fn offset_from(&self, column: IVec2, position: Vec2) -> IVec2 {
        let (own, offset) = self.split(position);
        (own - column).clamp(IVec2::splat(-1024), IVec2::splat(1024)) * ONE + offset
    }

    #[inline]
    pub(crate) fn position(&self, cell_point: CellPoint) -> Vec3 {
        let flat = ((cell_point.fixed().as_dvec2() / f64::from(ONE) + 0.5)
            * f64::from(self.cell_size))
        .as_vec2();
        Vec3::new(flat.x, self.height_at(cell_point), flat.y)
    }

    /// The height at a cell point, blended from the centres around it.
    #[inline]
    pub(crate) fn height_at(&self, point: CellPoint) -> f32 {
        if point.cell.is_level() { point.cell.height() } else { self.graph.height_on_slope(point) }
    }

    /// The cell point of a point that is on the grid already, such as a corner of a path.
    pub(crate) fn locate(&self, point: Vec3) -> Option<CellPoint<'g>> {
        self.locate_near(point).filter(|(_, moved)| !moved).map(|(cell_point, _)| cell_point)
    }

    /// The tested cell point nearest to a point in its own cell, and whether that is another point.
    pub(crate) fn locate_near(&self, point: Vec3) -> Option<(CellPoint<'g>, bool)> {
        let (column, offset) = self.split(point.xz());
        let on = |column: IVec2, offset: IVec2| {
            let gap = |cell: &CellRef| (cell.height() - point.y).abs();
            let cell = self.graph.column(column).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            let cell_point = CellPoint::nearest(cell, offset);
            let near = gap(&cell) <= self.profile().step + 0.01
                || (self.height_at(cell_point) - point.y).abs() <= self.profile().step + 0.01;
            near.then_some((cell_point, cell_point.offset != offset))
        };
        on(column, offset).filter(|_| point.is_finite())
    }
}

impl Graph {
    pub fn height_on_slope(&self, CellPoint { cell, offset }: CellPoint) -> f32 {
        let height = cell.height();
        if let Some(rise) = cell.passage().and_then(|passage| passage.rise_at(offset)) {
            return height + rise;
        }
        let rise = |toward: IVec2| match toward {
            IVec2::ZERO => 0.0,
            _ => self.step(cell, direction_of(toward)).height() - height,
        };
        let share = offset.abs().as_vec2() / ONE as f32;
        let (along_x, along_z) = (rise(offset.with_y(0)), rise(offset.with_x(0)));
        height
            + along_x * share.x
            + along_z * share.y
            + (rise(offset) - along_x - along_z) * share.x * share.y
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn an_offset_falls_back_to_an_edge_and_then_to_the_centre() {
        let nearest =
            |rows: &[&str]| CellPoint::nearest(cell(&map(rows), 0, 0), IVec2::new(ONE, 100)).offset;
        assert_eq!(nearest(&["..", ".."]), IVec2::new(ONE / 2, 100));
        assert_eq!(nearest(&["..", ".#"]), IVec2::new(ONE / 2, 0));
        assert_eq!(nearest(&[".#", ".."]), IVec2::new(0, 100));
        assert_eq!(nearest(&[".#", "#."]), IVec2::ZERO);
    }

    #[test]
    fn a_position_splits_into_a_column_and_an_offset_from_its_centre() {
        let split = view(&map(&["."])).split(Vec2::new(-0.25, 2.25));
        assert_eq!(split, (IVec2::new(-1, 2), IVec2::new(ONE / 4, -ONE / 4)));
    }

    #[test]
    fn height_is_blended_from_four_centres() {
        let grid = map(&["00", "01"]);
        let point = CellPoint::nearest(cell(&grid, 0, 0), IVec2::new(ONE / 2, ONE / 4));
        assert_eq!(view(&grid).position(point), Vec3::new(1.0, 0.25 / 8.0, 0.75));
    }

    #[test]
    fn only_a_point_in_tested_space_is_located() {
        let grid = map(&[".."]);
        let is_located = |x, y, z| view(&grid).locate(Vec3::new(x, y, z)).is_some();
        assert!(is_located(0.75, 0.3, 0.5));
        assert!(!is_located(0.75, 0.5, 0.5) && !is_located(0.75, 0.0, 0.6));
    }
}
