//! The rules by which one profile takes or refuses each floor of a window.

use glam::IVec2;

use super::{
    clearance::{Body, SNUG},
    columns::{ColumnHit, Columns},
    footing::gradient_of,
    geometry::{ColliderId, Geometry, Surface},
    refusal::Refusal,
    spans::{Span, SpanField},
};
use crate::{
    lattice::{direction::STEPS, rect::CellRect},
    settings::{grid::GridSettings, profile::Profile},
};

pub struct SpanFilter<'a> {
    pub geometry: &'a dyn Geometry,
    pub columns: &'a Columns,
    pub settings: &'a GridSettings,
    pub profile: &'a Profile,
    least_normal_y: f32,
}

impl<'a> SpanFilter<'a> {
    pub fn new(
        geometry: &'a dyn Geometry,
        columns: &'a Columns,
        settings: &'a GridSettings,
        profile: &'a Profile,
    ) -> Self {
        // A ramp built at exactly the limit must not fail by rounding.
        let least_normal_y = (profile.slope + 0.1).to_radians().cos();
        Self { geometry, columns, settings, profile, least_normal_y }
    }

    /// The ground around `window`, with the passes of the spans inside it.
    pub fn ground(&self, window: CellRect) -> SpanField {
        let cell_size = self.settings.cell_size;
        let ground = SpanField::new(self.columns.cells, |column, spans| {
            for level in self.columns.at(column).iter().rev() {
                if self.refusal_at(level).is_none() {
                    let surface = &level.surface;
                    spans.push(Span::new(
                        column,
                        surface.height,
                        gradient_of(surface),
                        surface.area,
                    ));
                }
            }
        });
        let mut ground = self.bridge_cracks(ground);
        let max_rise = self.profile.step + cell_size * self.profile.gradient() + 0.01;
        ground.join(cell_size, max_rise, |near, far, axis| self.footing(near, far, axis));

        // An edge needs both its ends, so one more ring is tested than is kept.
        let (body, tested) = (Body::of(self.profile), window.grown(1));
        self.erode_ledges(&mut ground, tested);
        self.stand(&body, &mut ground, tested);
        ground.set_passes(window, |spans| self.fits_between(&body, spans));
        ground
    }

    /// What is wrong with a surface itself.
    #[inline]
    pub fn refusal_of(&self, surface: &Surface) -> Option<Refusal> {
        if surface.normal.y < 0.0 {
            Some(Refusal::BackFace)
        } else if !surface.walkable {
            Some(Refusal::OnObstacle)
        } else {
            (surface.normal.y < self.least_normal_y).then_some(Refusal::TooSteep)
        }
    }

    /// What is wrong with a surface or the column above it, and the collider to blame.
    #[inline]
    pub fn refusal_at(&self, level: &ColumnHit) -> Option<(Refusal, ColliderId)> {
        let headroom = level.ceiling - level.surface.height;
        match self.refusal_of(&level.surface) {
            _ if headroom <= 2e-3 => Some((Refusal::InsideSolid, level.ceiling_collider)),
            Some(refusal) => Some((refusal, level.surface.collider)),
            None => (headroom < self.profile.height - 1e-3)
                .then_some((Refusal::LowCeiling, level.ceiling_collider)),
        }
    }

    /// Refuses the spans that are within the radius of where the ground ends.
    fn erode_ledges(&self, ground: &mut SpanField, tested: CellRect) {
        let radius = self.profile.radius / self.settings.cell_size * SNUG;
        let (reach, mut refused) = (radius as i32, Vec::new());
        for (index, direction) in ground.ledges(tested.grown(reach)) {
            let span = &ground.spans[index];
            // A drop may begin right after the last centre. A wall stands no further than the
            // next one, and the body test finds exactly where.
            let wall = self.wall_at(span, direction);
            let ledge = span.column + if wall.is_some() { STEPS[direction] } else { IVec2::ZERO };
            ground.spread(index, reach, |other| {
                let distance = (ground.spans[other].column - ledge).length_squared();
                refused.extend(((distance as f32) < radius * radius).then_some(other));
            });
            let refusal = if wall.is_some() { Refusal::NearWall } else { Refusal::NearEdge };
            for other in refused.drain(..) {
                ground.spans[other].refuse(refusal, wall);
            }
        }
    }
}
