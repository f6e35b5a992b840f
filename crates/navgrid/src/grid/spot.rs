//! Points between cell centres.
//!
//! The scan tests the body at centres, along the edges between them, and over the quads that four
//! of them span. A spot always lies in that tested space.

use glam::{I64Vec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    lattice::{direction_of, floor_of, in_cells},
    place::Place,
};
use crate::GridView;

/// Units of a spot's offset in one cell. Whole numbers make sight lines exact and repeatable.
pub const ONE: i32 = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
pub struct Spot<'g> {
    pub place: Place<'g>,
    /// From the centre of the cell, at most half a cell each way.
    pub offset: IVec2,
}

impl<'g> Spot<'g> {
    #[inline]
    pub fn center(place: Place<'g>) -> Self {
        Self { place, offset: IVec2::ZERO }
    }

    /// The tested point of the cell that is nearest to `offset`.
    pub fn nearest(place: Place<'g>, offset: IVec2) -> Self {
        let offset = offset.clamp(IVec2::splat(-ONE / 2), IVec2::splat(ONE / 2));
        let tested =
            |offset: &IVec2| *offset == IVec2::ZERO || place.can_move(direction_of(*offset));
        let (along_x, along_z) = (offset.with_y(0), offset.with_x(0));
        let [longer, shorter] =
            if offset.x.abs() >= offset.y.abs() { [along_x, along_z] } else { [along_z, along_x] };
        Self {
            place,
            offset: [offset, longer, shorter].into_iter().find(tested).unwrap_or(IVec2::ZERO),
        }
    }

    #[inline]
    pub fn fixed(self) -> I64Vec2 {
        self.place.column().as_i64vec2() * i64::from(ONE) + self.offset.as_i64vec2()
    }
}

impl<'g> GridView<'g> {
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
    pub(crate) fn position(&self, spot: Spot<'g>) -> Vec3 {
        if spot.offset == IVec2::ZERO {
            return self.center(spot.place);
        }
        let flat = ((spot.fixed().as_dvec2() / f64::from(ONE) + 0.5) * f64::from(self.cell_size))
            .as_vec2();
        Vec3::new(flat.x, self.height_at(spot), flat.y)
    }

    /// The height at a spot, blended from the centres around it.
    pub(crate) fn height_at(&self, Spot { place, offset }: Spot<'g>) -> f32 {
        let height = place.height();
        if place.is_level() {
            return height;
        }
        let rise = |toward: IVec2| match toward {
            IVec2::ZERO => 0.0,
            _ => self.graph.step(place, direction_of(toward)).height() - height,
        };
        let share = offset.abs().as_vec2() / ONE as f32;
        let (along_x, along_z) = (rise(offset.with_y(0)), rise(offset.with_x(0)));
        height
            + along_x * share.x
            + along_z * share.y
            + (rise(offset) - along_x - along_z) * share.x * share.y
    }

    /// The spot of a point that is on the grid already, such as a corner of a path.
    pub(crate) fn locate(&self, point: Vec3) -> Option<Spot<'g>> {
        self.locate_near(point).filter(|(_, moved)| !moved).map(|(spot, _)| spot)
    }

    /// The tested spot nearest to a point in its own cell, and whether that is another point.
    pub(crate) fn locate_near(&self, point: Vec3) -> Option<(Spot<'g>, bool)> {
        let (column, offset) = self.split(point.xz());
        let on = |column: IVec2, offset: IVec2| {
            let gap = |place: &Place| (place.height() - point.y).abs();
            let place = self.graph.column(column).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            let spot = Spot::nearest(place, offset);
            let near = gap(&place) <= self.profile().step + 0.01
                || (self.height_at(spot) - point.y).abs() <= self.profile().step + 0.01;
            near.then_some((spot, spot.offset != offset))
        };
        on(column, offset).filter(|_| point.is_finite())
    }
}
