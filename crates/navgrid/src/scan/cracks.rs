//! Floors for the columns whose ray fell into a crack, or onto a stair's bevel.
//!
//! Most narrow cracks lie between rays and are never seen. One that a ray does find is filled, so
//! that it makes no difference where the lattice lies. A wider one may only be crossed square on.

use glam::{IVec2, Vec2};

use super::{
    filter::SpanFilter,
    footing::SLACK,
    gaps::Gaps,
    spans::{Span, SpanField},
};
use crate::lattice::{
    bit_plane::places_in,
    coords::center_of,
    direction::{Direction, FIRST_DIAGONAL, STEPS, diagonal_after},
    rect::CellRect,
};

/// A span, and a direction in which it has no neighbour.
struct Side {
    /// The first to bridge a column wins, so this goes by coordinates alone: the column, the edge,
    /// the side of that, and then the span. One number sorts quicker than four. The limits on a body's
    /// radius and on `max_floors` keep a window under 2^15 columns and 2^30 spans.
    order: u64,
    near: u32,
    direction: u8,
}

/// Whether the ground around a column lies to one side of it. Where joints cross, the next ray and
/// the far rim's may both fall into one, but the whole ring does not.
fn is_plain_drop(ground: &SpanField, expected: &Span, reach: f32, gaps: &Gaps) -> bool {
    let way = |place: u32| {
        let side = (place / 2) as usize % FIRST_DIAGONAL;
        STEPS[if place.is_multiple_of(2) { side } else { diagonal_after(side) }]
    };
    let is_open =
        |place: u32| ground.nearest(expected.column + way(place), expected.height, reach).is_none();
    let open = (0..8).fold(0_u8, |open, place| open | u8::from(is_open(place)) << place);
    let inner = open & open.rotate_left(1) & open.rotate_right(1);
    let is_one_arc = (open & !open.rotate_left(1)).count_ones() <= 1;
    // Two joints can take half the ring too. They leave ground halfway to the corner that ends it.
    let corner = (open & !inner & 0b1010_1010).trailing_zeros();
    is_one_arc
        && match open.count_ones() {
            ..4 => false,
            4 => gaps.rim_at(expected, way(corner).as_vec2() / 2.0).is_none(),
            _ => true,
        }
}

impl SpanFilter<'_> {
    /// Adds a floor over each crack that is beside a span. It depends on no column further off
    /// than the next, which is all that the settings' influence allows for.
    pub fn bridge_cracks(&self, ground: &mut SpanField) {
        let sides = self.open_sides(ground);
        if sides.is_empty() {
            return;
        }
        let (mut bridges, mut gaps) = (Vec::<Span>::new(), Gaps::new(self));
        for Side { near, direction, .. } in sides {
            let (near, step) = (&ground.span(near as usize), self.profile.step + SLACK);
            let direction = Direction::from(direction);
            let column = near.column + STEPS[direction];
            let is_taken = |height: f32| {
                let mut here = bridges.iter().rev().take_while(|bridge| bridge.column == column);
                here.any(|other| (other.height - height).abs() <= step)
                    || ground.nearest(column, height, step).is_some()
            };
            if !is_taken(self.height_ahead(near, direction)) {
                let bridge = self.bridge_from(ground, near, direction, &mut gaps);
                bridges.extend(bridge.filter(|bridge| !is_taken(bridge.height)));
            }
        }
        ground.add_fills(&bridges);
    }

    #[inline]
    fn height_ahead(&self, span: &Span, direction: Direction) -> f32 {
        span.height + span.gradient.dot(STEPS[direction].as_vec2() * self.settings.cell_size)
    }

    /// Each span with a direction in which the next column may have a crack, by that column.
    fn open_sides(&self, ground: &SpanField) -> Vec<Side> {
        let mut sides = Vec::new();
        for (direction, &offset) in STEPS[..FIRST_DIAGONAL].iter().enumerate() {
            let axis = direction % 2;
            let back = if direction == axis { 0 } else { -(ground.strides()[axis] as isize) };
            let inner = CellRect { min: ground.cells.min - offset, max: ground.cells.max - offset };
            for (word, within) in ground.present_in(inner).0.into_iter().enumerate() {
                for near in places_in(word, within & !ground.joins.smooth[axis].beside(word, back))
                {
                    self.add_open_sides(ground, near, direction, &mut sides);
                }
            }
        }
        sides.sort_unstable_by_key(|side| side.order);
        sides
    }

    fn add_open_sides(
        &self,
        ground: &SpanField,
        index: usize,
        direction: Direction,
        sides: &mut Vec<Side>,
    ) {
        let (near, step) = (&ground.span(index), self.profile.step + SLACK);
        let next = near.column + STEPS[direction];
        if ground.nearest(next, self.height_ahead(near, direction), step).is_some()
            || ground.are_even(index, direction, step)
        {
            return;
        }
        // Where two cracks cross, only the diagonal neighbours may be ground.
        for way in [direction, diagonal_after(direction)] {
            let (offset, column) = (STEPS[way], near.column + STEPS[way]);
            // Most sides have no ground beyond. Of those, only an open one can be the edge of a plank.
            if ground.inner().contains(column)
                && (ground.nearest(column + offset, near.height, 2.0 * step).is_some()
                    || way == direction && !self.is_covered(column, self.height_ahead(near, way)))
            {
                let [column, edge] =
                    [column, near.column.min(next)].map(|column| ground.cells.index(column) as u64);
                let side = (2 * (direction % 2) + direction / 2) as u64;
                let order = column << 48 | edge << 32 | side << 30 | index as u64;
                sides.push(Side { order, near: index as u32, direction: way as u8 });
            }
        }
    }

    fn bridge_from(
        &self,
        ground: &SpanField,
        near: &Span,
        direction: Direction,
        gaps: &mut Gaps,
    ) -> Option<Span> {
        let (step, offset) = (self.profile.step + SLACK, STEPS[direction]);
        let column = near.column + offset;
        let ahead = Span::new(column, self.height_ahead(near, direction), near.gradient, near.area);
        let far = ground.nearest(column + offset, near.height, 2.0 * step);
        let far = far.map(|far| ground.span(far));
        let is_straight = offset.x == 0 || offset.y == 0;
        let wide = || {
            self.wide_bridge(near, &far.filter(|_| is_straight)?, direction)
                .filter(|bridge| self.has_room(column, bridge.height))
        };
        if self.is_covered(column, ahead.height) {
            return wide();
        }
        // Among planks the next ray may have fallen into a crack too. A drop costs this one ray.
        let has_far_rim = || is_straight && gaps.rim_at(&ahead, offset.as_vec2() / 2.0).is_some();
        if far.is_none() && !has_far_rim() && is_plain_drop(ground, &ahead, 2.0 * step, gaps) {
            return None;
        }
        gaps.fill(&ahead, offset.as_vec2()).or_else(wide)
    }

    pub(super) fn is_covered(&self, column: IVec2, height: f32) -> bool {
        self.columns.occupant(column, height + 2.0 * SLACK, height + self.profile.height).is_some()
    }

    pub(super) fn has_room(&self, column: IVec2, height: f32) -> bool {
        let step = self.profile.step + SLACK;
        self.columns.occupant(column, height + step, height + self.profile.height).is_none()
    }

    /// A floor between two spans, over a crack that lies within the cell between them.
    fn wide_bridge(&self, near: &Span, far: &Span, direction: Direction) -> Option<Span> {
        let (step, cell_size) = (self.profile.step + SLACK, self.settings.cell_size);
        let column = near.column + STEPS[direction];
        let (center, half) =
            (center_of(column, cell_size), STEPS[direction].as_vec2() * (cell_size / 2.0));
        let before = self.ground_at(center - half, near.height - step, near.height + step)?;
        let after = self.ground_at(center + half, far.height - step, far.height + step)?;
        let bridge = Span::new(column, before.height.midpoint(after.height), Vec2::ZERO, near.area);
        ((before.height - after.height).abs() <= step).then_some(Span {
            bridges: Some(direction as u8 % 2),
            is_fill: true,
            ..bridge
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bounds, GridSettings, fixtures::*, scan::footing::Footing};

    fn ground(boxes: &[Bounds]) -> SpanField {
        Boxes(boxes.into()).spans(&GridSettings::default())
    }

    #[test]
    fn a_narrow_crack_under_a_centre_is_firm_ground() {
        let ground = ground(&[slab(-4.0..2.075, -1.0..0.0), slab(2.175..8.0, -1.0..0.0)]);
        let fill = ground.span(span(&ground, 8).unwrap());
        assert!(fill.is_fill);
        assert_eq!(
            (fill.bridges, fill.height, footings(&ground, 8)),
            (None, 0.0, [Footing::Firm; 2])
        );
        assert_eq!(walkable(&ground), "................");
    }

    #[test]
    fn a_wide_crack_under_a_centre_is_bridged_across_but_not_along() {
        for (from, to) in [(2.025, 2.225), (2.015, 2.235)] {
            let ground = ground(&[slab(-4.0..from, -1.0..0.0), slab(to..8.0, -1.0..0.0)]);
            let bridge = ground.span(span(&ground, 8).unwrap());
            assert_eq!((bridge.bridges, bridge.height), (Some(0), 0.0));
            assert_eq!(footings(&ground, 8), [Footing::Seam, Footing::Crack]);
            assert_eq!(walkable(&ground), "................");
        }
    }

    #[test]
    fn a_gap_of_a_cell_and_a_half_is_not_bridged() {
        let ground = ground(&[slab(-4.0..1.9375, -1.0..0.0), slab(2.3125..8.0, -1.0..0.0)]);
        assert!(span(&ground, 8).is_none());
    }

    #[test]
    fn a_thin_wall_is_not_a_crack() {
        let ground = ground(&[GROUND, slab(2.1..2.15, 0.0..3.0)]);
        assert_eq!(ground.heights[span(&ground, 8).unwrap()], 3.0);
    }
}
