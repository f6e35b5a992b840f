//! Questions about the ground at a point or along a line.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::view::GridView;
use crate::{
    graph::{cell_point::CellPoint, cell_ref::CellKey, reach::Reach},
    lattice::{bounds::Bounds, rect::CellRect},
};

impl<'g> GridView<'g> {
    /// The walkable point that `point` snaps to, as the ends of a query do.
    pub fn nearest_point(&self, point: Vec3) -> Option<Vec3> {
        let floor = self.inner.snap(self.projection.to_grid(point))?;
        Some(self.projection.to_game(self.inner.position(floor)))
    }

    /// The height of the highest walkable floor at (x, z).
    pub fn ground_height(&self, position: Vec2) -> Option<f32> {
        self.ground_height_below(match self.projection.plane() {
            Some(_) => position.extend(0.0),
            None => Vec3::new(position.x, f32::MAX, position.y),
        })
    }

    /// The height of the highest walkable floor under a point, or up to a step above it.
    pub fn ground_height_below(&self, point: Vec3) -> Option<f32> {
        let point = self.projection.to_grid(point);
        let (column, offset) = self.inner.split(point.xz());
        let cell = self
            .inner
            .graph
            .column(column)
            .filter(|cell| cell.height() <= point.y + self.inner.profile().step)
            .last()?;
        point.is_finite().then(|| self.inner.height_at(CellPoint::nearest(cell, offset)))
    }

    /// Whether every cell that the box covers has a walkable floor within the box's heights.
    pub fn is_area_clear(&self, area: Bounds) -> bool {
        let area = self.projection.to_grid(area);
        // Shrunk, so that a box on cell borders does not count the cells beside it.
        let inset = (area.size() / 2.0).min(Vec3::splat(self.inner.cell_size * 1e-3));
        let columns = CellRect::touching(
            Bounds::new(area.min + inset, area.max - inset),
            self.inner.cell_size,
        );
        let heights = area.min.y - 1e-3..=area.max.y + 1e-3;
        area.is_valid()
            && columns.cells().all(|column| {
                self.inner.graph.column(column).any(|cell| heights.contains(&cell.height()))
            })
    }

    /// Whether the body can walk the straight line between the floors under two points.
    pub fn line_of_sight(&self, from: Vec3, to: Vec3) -> bool {
        let under = |point: Vec3| {
            let cell = self.inner.graph.find(self.cell_at(point)?.0)?;
            Some(CellPoint::nearest(cell, self.inner.split(self.projection.to_grid(point).xz()).1))
        };
        under(from).zip(under(to)).is_some_and(|(from, to)| self.inner.graph.sees(from, to))
    }

    /// A cell's centre within `radius` metres of `from` that can be reached from there. Every such
    /// cell is as likely as any other, and the same seed gives the same point.
    pub fn random_point(&self, from: Vec3, radius: f32, seed: u64) -> Option<Vec3> {
        const GUESSES: usize = 64;
        let (from, radius) = (self.projection.to_grid(from), self.projection.to_grid(radius));
        let start = self.inner.snap(from).filter(|_| radius >= 0.0)?;
        let (middle, reach) =
            (from.with_y(self.inner.height_at(start)), Reach::from(self.inner.graph, start.cell));
        let columns =
            CellRect::touching(Bounds::around(middle, Vec3::splat(radius)), self.inner.cell_size);
        let mut random = fastrand::Rng::with_seed(seed);
        let suits = |cell: &_| {
            self.inner.center(*cell).distance(middle) <= radius
                && reach.contains(self.inner.graph, *cell)
        };
        // Guessing is even only if every guess has the same number of layers to pick from.
        let layers = self
            .inner
            .graph
            .slots
            .within(columns.tiles())
            .iter()
            .map(|(_, slot)| slot.tile.floors.layers)
            .max()?;
        let mut guesses = std::iter::repeat_with(|| {
            let column =
                [0, 1].map(|axis| random.i32(columns.min[axis]..=columns.max[axis])).into();
            self.inner.graph.find(CellKey { column, layer: random.u32(..layers) })
        })
        .take(GUESSES);
        let cell = guesses.find_map(|cell| cell.filter(suits)).or_else(|| {
            let all: Vec<_> = self.inner.graph.cells_within(columns).filter(suits).collect();
            random.choice(all)
        })?;
        Some(self.projection.to_game(self.inner.center(cell)))
    }
}
