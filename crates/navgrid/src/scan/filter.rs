//! The rules by which one profile takes or refuses each floor of a window.

use std::cell::RefCell;

use glam::{IVec2, Vec2, Vec3};

use super::{
    clearance::{Body, SNUG},
    columns::{ColumnHit, Columns},
    footing::gradient_of,
    geometry::{ColliderId, Geometry, Surface},
    refusal::Refusal,
    spans::SpanField,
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
        let mut ground = self.spans();
        self.bridge_cracks(&mut ground);
        self.bridge_slats(&mut ground);
        ground.join(|near, far, axis| self.footing(near, far, axis));

        // An edge needs both its ends, so one more ring is tested than is kept.
        let (body, tested) = (Body::of(self.profile), window.grown(1));
        self.erode_ledges(&mut ground, tested);
        self.find_open_ground(&body, &mut ground, tested);
        self.stand(&body, &mut ground, tested);
        self.thread_passages(&body, &mut ground, tested);
        // Before the passes, since one to a floor that is not kept would be paired with another.
        if self.clip != Bounds::EVERYWHERE {
            for index in ground.present.clone().places() {
                if !(self.clip.min.y..=self.clip.max.y).contains(&ground.heights[index]) {
                    ground.refuse(index, Refusal::NearEdge, None);
                }
            }
        }
        let fits = |ground: &SpanField, spans: &[usize]| self.fits_between(&body, ground, spans);
        ground.set_passes(window, body.fits_level_quad(self.settings.cell_size), fits);
        ground
    }

    /// The surfaces that have nothing wrong with them.
    fn spans(&self) -> SpanField {
        let gradients: Vec<Option<Vec2>> = (self.columns.faces.iter())
            .map(|face| self.refusal_of(face).is_none().then(|| gradient_of(face)))
            .collect();
        let (cell_size, body) = (self.settings.cell_size, self.profile);
        let max_rise = body.step + cell_size * body.gradient() + 0.01;
        let mut ground = SpanField::new(self.columns.cells, self.settings, body, max_rise);
        ground.reserve(self.columns.iter().map(<[_]>::len).max().unwrap_or(0));
        for (column, levels) in self.columns.iter().enumerate() {
            for level in levels.iter().rev() {
                if let Some(gradient) = gradients[level.face as usize]
                    && self.lack_of_room(level.ceiling - level.height).is_none()
                {
                    ground.push(
                        column,
                        level.height,
                        gradient,
                        self.columns.faces[level.face as usize].area,
                    );
                }
            }
        }
        ground.find_smooth_edges();
        ground
    }

    #[inline]
    fn lack_of_room(&self, headroom: f32) -> Option<Refusal> {
        match headroom {
            ..=2e-3 => Some(Refusal::InsideSolid),
            _ => (headroom < self.profile.height - 1e-3).then_some(Refusal::LowCeiling),
        }
    }

    /// Whether a face with this normal is level enough to stand on.
    #[inline]
    pub fn is_ground(&self, normal: Vec3) -> bool {
        (if self.settings.two_sided { normal.y.abs() } else { normal.y }) >= self.least_normal_y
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
        match (
            self.lack_of_room(level.ceiling - level.surface.height),
            self.refusal_of(&level.surface),
        ) {
            (None | Some(Refusal::LowCeiling), Some(refusal)) => {
                Some((refusal, level.surface.collider))
            }
            (lack, _) => Some((lack?, level.ceiling_collider)),
        }
    }

    /// Refuses the spans that are within the radius of where the ground ends.
    fn erode_ledges(&self, ground: &mut SpanField, tested: CellRect) {
        let radius = self.profile.radius / self.settings.cell_size * SNUG;
        let (reach, mut refused) = (radius as i32, Vec::new());
        for (index, direction) in ground.ledges(tested.grown(reach)) {
            // A drop may begin right after the last centre. A wall stands no further than the
            // next one, and the body test finds exactly where.
            let wall = self.wall_at(ground.column_of(index), ground.heights[index], direction);
            let ledge = if wall.is_some() { STEPS[direction] } else { IVec2::ZERO };
            ground.spread(index, reach, |other, offset| {
                if ((offset - ledge).length_squared() as f32) < radius * radius {
                    refused.push(other);
                }
            });
            let refusal = if wall.is_some() { Refusal::NearWall } else { Refusal::NearEdge };
            for other in refused.drain(..) {
                ground.refuse(other, refusal, wall);
                ground.near_drop.set_if(other, wall.is_none());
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
            assert_eq!(ground.verdict(span(&ground, 0).unwrap()), Some((Refusal::NearEdge, None)));
        }
    }
}
