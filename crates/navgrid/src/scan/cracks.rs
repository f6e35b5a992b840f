//! Floors for the columns whose ray fell into a crack, or onto a stair's bevel.
//!
//! Most narrow cracks lie between rays and are never seen. One that a ray does find is filled, so
//! that it makes no difference where the lattice lies. A wider one may only be crossed square on.

use std::f32::consts::PI;

use glam::{IVec2, Vec2};

use super::{
    filter::SpanFilter,
    footing::{SLACK, gradient_of},
    spans::{Span, SpanField},
};
use crate::lattice::{
    coords::center_of,
    direction::{Direction, STEPS, diagonal_after, opposite},
};

/// A gap is measured along so many lines through a centre, evenly turned.
const LINES: usize = 8;
/// Rays to a cell along such a line. Gaps are counted in the strides between them.
const STRIDES: u32 = 8;
/// The most that a crack of half a cell measures on its best line, with a stride over at each rim.
const NARROW: u32 = 6;
/// The most that the crossing of two such cracks measures. It is under a cell and a half.
const CROSSING: u32 = 11;
/// So many neighbouring directions without a rim span 45°. A narrow crack opens by 30° at most.
const WIDE_OPENING: usize = 3;
/// Ground that was found so many strides from a centre.
#[derive(Clone, Copy)]
struct Rim {
    strides: u32,
    /// That ground, carried on at its own slope to the centre.
    fill: Span,
}

/// The height that a span's slope would reach, so many metres from its centre.
fn height_towards(span: &Span, offset: Vec2) -> f32 {
    span.height + span.gradient.dot(offset)
}

impl SpanField {
    /// Adds spans, which are in the order of their columns.
    pub(super) fn with(self, more: Vec<Span>) -> Self {
        if more.is_empty() {
            return self;
        }
        let mut more = more.into_iter().peekable();
        Self::new(self.cells, |column, spans| {
            let first = spans.len();
            spans.extend_from_slice(&self.spans[self.column(column)]);
            while let Some(span) = more.next_if(|span| span.column == column) {
                let at = spans[first..].partition_point(|other| other.height < span.height);
                spans.insert(first + at, span);
            }
        })
    }
}

impl SpanFilter<'_> {
    /// Adds a floor over each crack that is beside a span. It depends on no column further off
    /// than the next, which is all that the settings' influence allows for.
    pub fn bridge_cracks(&self, ground: SpanField) -> SpanField {
        let mut sides = self.open_sides(&ground);
        sides.sort_by_key(|(near, direction)| ground.cells.index(near.column + STEPS[*direction]));
        let mut bridges: Vec<Span> = Vec::new();
        for (near, direction) in sides {
            let column = near.column + STEPS[direction];
            let ahead = self.height_ahead(near, direction);
            let is_taken = |height: f32| {
                (bridges.iter().rev().take_while(|bridge| bridge.column == column))
                    .chain(&ground.spans[ground.column(column)])
                    .any(|other| (other.height - height).abs() <= self.profile.step + SLACK)
            };
            if !is_taken(ahead) {
                let bridge = self.bridge_from(&ground, near, direction);
                bridges.extend(bridge.filter(|bridge| !is_taken(bridge.height)));
            }
        }
        ground.with(bridges)
    }

    #[inline]
    fn height_ahead(&self, span: &Span, direction: Direction) -> f32 {
        height_towards(span, STEPS[direction].as_vec2() * self.settings.cell_size)
    }

    /// Each span with a direction in which the next column may lack its floor.
    fn open_sides<'g>(&self, ground: &'g SpanField) -> Vec<(&'g Span, Direction)> {
        let (step, mut sides) = (self.profile.step + SLACK, Vec::new());
        let is_even = |(near, far): (&Span, &Span)| (near.height - far.height).abs() <= step;
        SpanField::for_each_pair(
            ground.cells,
            &ground.starts,
            #[inline(always)]
            |here, next, axis| {
                let (here, next) = (&ground.spans[here], &ground.spans[next]);
                if here.len() != next.len() || !here.iter().zip(next).all(is_even) {
                    self.add_open_sides([here, next], axis, &mut sides);
                }
            },
        );
        sides.retain(|(near, direction)| ground.cells.contains(near.column + STEPS[*direction]));
        sides
    }

    fn add_open_sides<'g>(
        &self,
        [here, next]: [&'g [Span]; 2],
        axis: usize,
        sides: &mut Vec<(&'g Span, Direction)>,
    ) {
        for (spans, others, direction) in [(here, next, axis), (next, here, opposite(axis))] {
            for near in spans {
                let (ahead, step) = (self.height_ahead(near, direction), self.profile.step + SLACK);
                let above = others.partition_point(|other| other.height - ahead < -step);
                if others.get(above).is_none_or(|other| other.height - ahead > step) {
                    // Where two cracks cross, only the diagonal neighbours may be ground.
                    sides.extend([(near, direction), (near, diagonal_after(direction))]);
                }
            }
        }
    }

    fn bridge_from(&self, ground: &SpanField, near: &Span, direction: Direction) -> Option<Span> {
        let (step, offset) = (self.profile.step + SLACK, STEPS[direction]);
        let column = near.column + offset;

        let far = ground.nearest(column + offset, near.height, 2.0 * step);
        let far = far.map(|far| &ground.spans[far]);
        let is_straight = offset.x == 0 || offset.y == 0;
        let wide = || {
            self.wide_bridge(near, far.filter(|_| is_straight)?, direction)
                .filter(|bridge| self.has_room(column, bridge.height))
        };
        if self.is_covered(column, self.height_ahead(near, direction)) {
            return wide();
        }
        // Among planks the next ray may have fallen into a crack too. A drop costs this one ray.
        let has_far_rim =
            || is_straight && self.rim_at(near, column, offset.as_vec2() / 2.0).is_some();
        if far.is_none() && !has_far_rim() {
            return None;
        }
        self.narrow_bridge(near, column).or_else(wide)
    }

    pub(super) fn is_covered(&self, column: IVec2, height: f32) -> bool {
        self.columns.occupant(column, height + 2.0 * SLACK, height + self.profile.height).is_some()
    }

    fn has_room(&self, column: IVec2, height: f32) -> bool {
        let step = self.profile.step + SLACK;
        self.columns.occupant(column, height + step, height + self.profile.height).is_none()
    }

    /// A floor over a narrow crack under the centre of `column`, whose rims carry on from `near`.
    pub(super) fn narrow_bridge(&self, near: &Span, column: IVec2) -> Option<Span> {
        let (step, offset) = (self.profile.step + SLACK, column - near.column);
        let along = |nth: usize| {
            Vec2::from_angle((nth % LINES) as f32 * PI / LINES as f32)
                * if nth < LINES { 1.0 } else { -1.0 }
        };
        let (mut has_rim, mut crossing) = ([None; 2 * LINES], None);
        for line in 0..LINES {
            // The way back to `near` mostly has a rim, so the other is tried first.
            let (out, back) = if along(line).dot(offset.as_vec2()) >= 0.0 {
                (line, line + LINES)
            } else {
                (line + LINES, line)
            };
            let mut rim_towards = |nth: usize| {
                let rim = self.first_rim(near, column, along(nth));
                has_rim[nth] = Some(rim.is_some());
                rim
            };
            let Some(outer) = rim_towards(out) else { continue };
            let Some(inner) = rim_towards(back) else { continue };
            let (one, other) = if out == line { (outer, inner) } else { (inner, outer) };
            let fill = if one.strides <= other.strides { one.fill } else { other.fill };
            if (one.fill.height - other.fill.height).abs() <= step
                && self.has_room(column, fill.height)
            {
                match one.strides + other.strides {
                    gap if gap <= NARROW => return Some(fill),
                    gap if gap <= CROSSING => crossing = crossing.or(Some(fill)),
                    _ => {}
                }
            }
        }
        // Where narrow cracks cross the gap is longer, but only narrow ways lead out of it.
        let mut is_open = |nth: usize| {
            !*has_rim[nth].get_or_insert_with(|| self.first_rim(near, column, along(nth)).is_some())
        };
        let mut is_wide = || {
            (0..2 * LINES)
                .any(|first| (first..first + WIDE_OPENING).all(|nth| is_open(nth % (2 * LINES))))
        };
        crossing.filter(|_| !is_wide())
    }

    /// The ground so many cells from a centre and within a step of `near`'s slope, as a span there.
    fn rim_at(&self, near: &Span, column: IVec2, cells: Vec2) -> Option<Span> {
        let (step, cell_size) = (self.profile.step + SLACK, self.settings.cell_size);
        let offset = cells * cell_size;
        let expected = height_towards(near, (column - near.column).as_vec2() * cell_size + offset);
        let position = center_of(column, cell_size) + offset;
        let surface = self.ground_at(position, expected - step, expected + step)?;
        let gradient = gradient_of(&surface);
        Some(Span {
            is_fill: true,
            ..Span::new(column, surface.height - gradient.dot(offset), gradient, surface.area)
        })
    }

    /// The nearest ground one way from a centre, if there is any within a cell.
    fn first_rim(&self, near: &Span, column: IVec2, along: Vec2) -> Option<Rim> {
        (1..=STRIDES).find_map(|strides| {
            let fill = self.rim_at(near, column, along * (strides as f32 / STRIDES as f32))?;
            Some(Rim { strides, fill })
        })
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
        let fill = span(&ground, 8).unwrap();
        assert_eq!((fill.bridges, fill.height, fill.footing), (None, 0.0, [Footing::Firm; 2]));
        assert_eq!(walkable(&ground), "................");
    }

    #[test]
    fn a_wide_crack_under_a_centre_is_bridged_across_but_not_along() {
        let ground = ground(&[slab(-4.0..2.025, -1.0..0.0), slab(2.225..8.0, -1.0..0.0)]);
        let bridge = span(&ground, 8).unwrap();
        assert_eq!((bridge.bridges, bridge.height), (Some(0), 0.0));
        assert_eq!(bridge.footing, [Footing::Seam, Footing::Crack]);
        assert_eq!(walkable(&ground), "................");
    }

    #[test]
    fn a_gap_of_a_cell_and_a_half_is_not_bridged() {
        let ground = ground(&[slab(-4.0..1.9375, -1.0..0.0), slab(2.3125..8.0, -1.0..0.0)]);
        assert!(span(&ground, 8).is_none());
    }

    #[test]
    fn a_thin_wall_is_not_a_crack() {
        let ground = ground(&[GROUND, slab(2.1..2.15, 0.0..3.0)]);
        assert_eq!(span(&ground, 8).unwrap().height, 3.0);
    }
}
