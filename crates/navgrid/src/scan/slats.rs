//! Floors for a deck whose cracks keep step with the rays, so that a run of rays misses every slat.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    filter::SpanFilter,
    footing::SLACK,
    gaps::Gaps,
    spans::{Span, SpanField},
};
use crate::{
    lattice::{bounds::Bounds, coords::center_of, rect::CellRect},
    settings::area::Area,
};

/// In cells. Planks are often exactly a cell wide, and rounding must not decide for them.
const WIDEST: f32 = 1.01;

/// A slat that passes a column which has no floor at its height.
struct Passing {
    column: IVec2,
    height: f32,
    /// From the column's centre to the slat.
    offset: Vec2,
}

/// The point of a line that is nearest to a place, as seen from above.
fn nearest_on([from, to]: [Vec3; 2], place: Vec2) -> Vec3 {
    let along = (to - from).xz();
    let share = (place - from.xz()).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    from.lerp(to, share.clamp(0.0, 1.0))
}

impl SpanFilter<'_> {
    /// Adds a floor over each crack that has a slat on either side, within a cell of its centre.
    pub fn bridge_slats(&self, ground: &mut SpanField) {
        let step = self.profile.step + SLACK;
        let mut passings = self.passings(ground);
        if passings.is_empty() {
            return;
        }
        passings.sort_unstable_by(|a, b| {
            let place = |passing: &Passing| (passing.column.y, passing.column.x);
            place(a).cmp(&place(b)).then_with(|| a.height.total_cmp(&b.height))
        });
        let (mut bridges, mut gaps) = (Vec::<Span>::new(), Gaps::new(self));
        for over_column in passings.chunk_by(|a, b| a.column == b.column) {
            for (nth, &Passing { column, height, offset }) in over_column.iter().enumerate() {
                let is_taken = |height: f32| {
                    let is_near =
                        |last: &Span| last.column == column && height - last.height <= step;
                    bridges.last().is_some_and(is_near)
                        || ground.nearest(column, height, step).is_some()
                };
                let mut alike =
                    over_column[nth + 1..].iter().take_while(|other| other.height - height <= step);
                if alike.any(|other| other.offset.dot(offset) < 0.0)
                    && !is_taken(height)
                    && !self.is_covered(column, height)
                {
                    let slat = Span::new(column, height, Vec2::ZERO, Area::PLAIN);
                    let bridge =
                        gaps.fill(&slat, Vec2::ZERO).filter(|bridge| !is_taken(bridge.height));
                    bridges.extend(bridge);
                }
            }
        }
        ground.add_fills(&bridges);
    }

    fn passings(&self, ground: &SpanField) -> Vec<Passing> {
        let (step, cell_size) = (self.profile.step + SLACK, self.settings.cell_size);
        let (mut slats, mut passings) = (Vec::new(), Vec::new());
        self.geometry.slats(WIDEST * cell_size, &|normal| self.is_ground(normal), &mut slats);
        for slat @ [from, to] in slats {
            let around = Bounds::new(from.min(to), from.max(to)).grown(cell_size);
            for column in
                CellRect::centered_in(around, cell_size).intersection(ground.inner()).cells()
            {
                let center = center_of(column, cell_size);
                let nearest = nearest_on(slat, center);
                let (offset, height) = (nearest.xz() - center, nearest.y);
                if offset.length_squared() < cell_size * cell_size
                    && ground.nearest(column, height, step).is_none()
                {
                    passings.push(Passing { column, height, offset });
                }
            }
        }
        passings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_point_has_the_lines_height_and_stops_at_its_ends() {
        let line = [Vec3::ZERO, Vec3::new(4.0, 2.0, 0.0)];
        assert_eq!(nearest_on(line, Vec2::new(1.0, 3.0)), Vec3::new(1.0, 0.5, 0.0));
        assert_eq!(nearest_on(line, Vec2::new(9.0, 1.0)), line[1]);
        assert_eq!(nearest_on([Vec3::ONE; 2], Vec2::ZERO), Vec3::ONE);
    }
}
