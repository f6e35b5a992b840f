//! The rules by which one profile takes or refuses each floor of a window.

use std::cell::RefCell;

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
    lattice::{bounds::Bounds, direction::STEPS, rect::CellRect},
    settings::{grid::GridSettings, profile::Profile},
};

pub struct SpanFilter<'a> {
    pub geometry: &'a dyn Geometry,
    pub columns: &'a Columns,
    pub settings: &'a GridSettings,
    pub profile: &'a Profile,
    /// Floors above or below this box are left out.
    pub clip: Bounds,
    pub least_normal_y: f32,
    /// Room for the hits of one ray.
    pub surfaces: RefCell<Vec<Surface>>,
}

impl<'a> SpanFilter<'a> {
    pub fn new(
        geometry: &'a dyn Geometry,
        columns: &'a Columns,
        settings: &'a GridSettings,
        profile: &'a Profile,
    ) -> Self {
        // A ramp built at exactly the limit must not fail by rounding.
        let least_normal_y = libm::cosf((profile.slope + 0.1).to_radians());
        Self {
            geometry,
            columns,
            settings,
            profile,
            clip: Bounds::EVERYWHERE,
            least_normal_y,
            surfaces: RefCell::default(),
        }
    }

    /// The ground around `window`, with the passes of the spans inside it.
    pub fn ground(&self, window: CellRect) -> SpanField {
        let cell_size = self.settings.cell_size;
        let mut levels = self.columns.iter();
        let ground = SpanField::new(self.columns.cells, |column, spans| {
            for level in levels.next().unwrap_or_default().iter().rev() {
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
        let mut ground = self.bridge_slats(self.bridge_cracks(ground));
        let max_rise = self.profile.step + cell_size * self.profile.gradient() + 0.01;
        ground.join(cell_size, max_rise, |near, far, axis| self.footing(near, far, axis));

        // An edge needs both its ends, so one more ring is tested than is kept.
        let (body, tested) = (Body::of(self.profile), window.grown(1));
        self.erode_ledges(&mut ground, tested);
        self.find_open_ground(&body, &mut ground, window);
        self.stand(&body, &mut ground, tested);
        self.thread_passages(&body, &mut ground, tested);
        // Before the passes, since one to a floor that is not kept would be paired with another.
        let heights = self.clip.min.y..=self.clip.max.y;
        ground
            .spans
            .iter_mut()
            .filter(|span| !heights.contains(&span.height))
            .for_each(|span| span.refuse(Refusal::NearEdge, None));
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
                ground.spans[other].is_near_drop |= wall.is_none();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::fixtures::*;

    fn refusal(surface: Surface, ceiling: f32) -> Option<Refusal> {
        let (level, settings) = (Boxes(Vec::new()), GridSettings::default());
        let columns = Columns::cast(&level, rect((0, 0), (0, 0)), &settings);
        let filter = SpanFilter::new(&level, &columns, &settings, &settings.profiles[0]);
        let hit = ColumnHit { surface, ceiling, ceiling_collider: ColliderId(1) };
        filter.refusal_at(&hit).map(|(refusal, _)| refusal)
    }

    #[test]
    fn a_slope_at_the_limit_is_taken_and_a_steeper_one_is_not() {
        let sloped = |degrees: f32| Surface::new(0.0, Vec3::Y.rotate_z(degrees.to_radians()));
        assert_eq!(refusal(sloped(45.0), 9.0), None);
        assert_eq!(refusal(sloped(45.5), 9.0), Some(Refusal::TooSteep));
        assert_eq!(refusal(sloped(180.0), 9.0), Some(Refusal::BackFace));
    }

    #[test]
    fn a_floor_needs_headroom_and_leave_to_stand() {
        let floor = Surface::new(1.0, Vec3::Y);
        assert_eq!(refusal(floor, 2.8), None);
        assert_eq!(refusal(floor, 2.79), Some(Refusal::LowCeiling));
        assert_eq!(refusal(floor, 0.5), Some(Refusal::InsideSolid));
        assert_eq!(refusal(floor.with_walkable(false), 9.0), Some(Refusal::OnObstacle));
    }

    #[test]
    fn a_ledge_is_eroded_by_the_radius() {
        for (radius, expected) in
            [(0.25, "#..............#"), (0.4, "##............##"), (0.7, "###..........###")]
        {
            let settings =
                GridSettings::default().with_profiles([Profile::default().with_radius(radius)]);
            let ground = Boxes(vec![slab(0.0..4.0, -1.0..0.0)]).spans(&settings);
            assert_eq!(walkable(&ground), expected);
            assert_eq!(span(&ground, 0).unwrap().refusal, Some(Refusal::NearEdge));
        }
    }
}
