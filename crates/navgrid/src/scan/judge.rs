//! The rules by which one profile takes or refuses each floor of a window.

use glam::IVec2;

use super::{
    Refusal,
    body::{Body, SNUG},
    columns::{Columns, Level},
    footing::gradient_of,
    ground::{Ground, Tread},
};
use crate::{
    ColliderId, Geometry, GridSettings, Profile, Surface,
    grid::lattice::{CellRect, STEPS},
};

pub struct Judge<'a> {
    pub geometry: &'a dyn Geometry,
    pub columns: &'a Columns,
    pub settings: &'a GridSettings,
    pub profile: &'a Profile,
    least_normal_y: f32,
}

impl<'a> Judge<'a> {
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

    /// The ground around `window`, with the passes of the treads inside it.
    pub fn ground(&self, window: CellRect) -> Ground {
        let cell_size = self.settings.cell_size;
        let ground = Ground::new(self.columns.cells, |column, treads| {
            for level in self.columns.at(column).iter().rev() {
                if self.refusal_at(level).is_none() {
                    let surface = &level.surface;
                    treads.push(Tread::new(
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

        // An edge needs both its ends, so one more ring is judged than is kept.
        let (body, judged) = (Body::of(self.profile), window.grown(1));
        self.keep_from_brinks(&mut ground, judged);
        self.stand(&body, &mut ground, judged);
        ground.set_passes(window, |treads| self.fits_between(&body, treads));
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
    pub fn refusal_at(&self, level: &Level) -> Option<(Refusal, ColliderId)> {
        let headroom = level.ceiling - level.surface.height;
        match self.refusal_of(&level.surface) {
            _ if headroom <= 2e-3 => Some((Refusal::InsideSolid, level.ceiling_collider)),
            Some(refusal) => Some((refusal, level.surface.collider)),
            None => (headroom < self.profile.height - 1e-3)
                .then_some((Refusal::LowCeiling, level.ceiling_collider)),
        }
    }

    /// Refuses the treads that are within the radius of where the ground ends.
    fn keep_from_brinks(&self, ground: &mut Ground, judged: CellRect) {
        let radius = self.profile.radius / self.settings.cell_size * SNUG;
        let (reach, mut refused) = (radius as i32, Vec::new());
        for (index, direction) in ground.brinks(judged.grown(reach)) {
            let tread = &ground.treads[index];
            // A drop may begin right after the last centre. A wall stands no further than the
            // next one, and the body test finds exactly where.
            let wall = self.wall_at(tread, direction);
            let brink = tread.column + if wall.is_some() { STEPS[direction] } else { IVec2::ZERO };
            ground.spread(index, reach, |other| {
                let distance = (ground.treads[other].column - brink).length_squared();
                refused.extend(((distance as f32) < radius * radius).then_some(other));
            });
            let refusal = if wall.is_some() { Refusal::NearWall } else { Refusal::NearEdge };
            for other in refused.drain(..) {
                ground.treads[other].refuse(refusal, wall);
            }
        }
    }
}
