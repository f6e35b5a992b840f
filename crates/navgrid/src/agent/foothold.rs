//! Where a walker is on the grid. It is tracked from step to step, so it cannot change storey or
//! side of a wall.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{
    graph::{cell_point::CellPoint, cell_ref::CellKey, view::GraphView},
    lattice::coords::column_at,
};

/// The share of the radius that the scan keeps clear. No wall is nearer than this to tested space.
pub const CLEAR_SHARE: f32 = 0.85;

/// Metres that physics may hold a body over or under the ground without being corrected.
pub const HOVER: f32 = 0.05;

/// A cell point that borrows nothing, and so outlives the grid that it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foothold {
    key: CellKey,
    offset: IVec2,
    /// The height of the cell. An edit may renumber a column's layers.
    height: f32,
    /// The height of the ground at the very point.
    floor_height: f32,
}

impl Foothold {
    #[inline]
    pub fn at<'g>(view: &GraphView<'g>, point: CellPoint<'g>) -> Self {
        let (CellPoint { cell, offset }, floor_height) = (point, view.height_at(point));
        Self { key: cell.key(), offset, height: cell.height(), floor_height }
    }

    #[inline]
    pub fn floor_height(&self) -> f32 {
        self.floor_height
    }

    /// The foothold at another point of the clearing that this one is in.
    #[inline]
    pub fn moved_to(&self, view: &GraphView, point: Vec2) -> Self {
        let (column, offset) = view.split(point);
        Self { key: CellKey { column, ..self.key }, offset, ..*self }
    }

    /// The same place in a grid that may be newer, if it is still walkable.
    #[inline]
    pub fn resolve<'g>(&self, view: &GraphView<'g>) -> Option<CellPoint<'g>> {
        let same = view.graph.find(self.key).filter(|cell| cell.height() == self.height);
        let cell = same.or_else(|| {
            let step = view.profile().step + 0.01;
            view.graph
                .column(self.key.column)
                .find(|cell| (cell.height() - self.height).abs() <= step)
        })?;
        Some(CellPoint::nearest(cell, self.offset))
    }
}

impl<'g> GraphView<'g> {
    /// Whether a body at `feet` counts as standing on `point`. Physics may hold it a little off,
    /// but never so far that a wall or a floor could be between the two.
    pub(crate) fn holds(&self, point: CellPoint<'g>, feet: Vec3) -> bool {
        let (body, floor) = (self.profile(), self.position(point));
        let is_beside = floor.xz().distance(feet.xz()) <= CLEAR_SHARE * body.radius
            || column_at(feet.xz(), self.cell_size) == point.cell.column();
        is_beside
            && (-body.step - 0.01..=body.step + body.height / 2.0).contains(&(feet.y - floor.y))
    }

    /// Looks up afresh where a body stands.
    pub(crate) fn footing(&self, feet: Vec3) -> Option<CellPoint<'g>> {
        let (body, (column, offset)) = (self.profile(), self.split(feet.xz()));
        let holds = |point: &CellPoint<'g>| self.holds(*point, feet);
        let below = self.graph.column(column).map(|cell| CellPoint::nearest(cell, offset));
        let beside = || {
            self.snap_within(feet, CLEAR_SHARE * body.radius, body.step + body.height / 2.0, false)
        };
        // The higher wins, or a body at the edge of a low deck would drop off it.
        let found = [below.filter(holds).last(), beside().filter(holds)].into_iter().flatten();
        found.reduce(|own, other| {
            let is_higher = other.cell.height() > own.cell.height() + body.step;
            if is_higher { other } else { own }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Floor, Grid, GridSettings};

    fn column(heights: &[f32]) -> Grid {
        let mut edit = Grid::new(GridSettings::default().with_cell_size(1.0)).unwrap().edit();
        let floors: Vec<_> = heights.iter().copied().map(Floor::at).collect();
        edit.set_column(IVec2::ZERO, &floors).unwrap();
        edit.commit().grid
    }

    #[test]
    fn a_foothold_keeps_its_storey_when_layers_are_renumbered() {
        let before = column(&[0.0, 3.0]);
        let upstairs = before.default_view().inner.footing(Vec3::new(0.5, 3.0, 0.5)).unwrap();
        let height_in = |heights: &[f32]| {
            let grid = column(heights);
            Foothold::at(&before.default_view().inner, upstairs)
                .resolve(&grid.default_view().inner)
                .map(|at| at.cell.height())
        };
        assert_eq!(height_in(&[3.0]), Some(3.0));
        assert_eq!(height_in(&[-3.0, 0.0, 3.1]), Some(3.1));
        assert_eq!(height_in(&[0.0, 6.0]), None);
    }
}
