//! Tests a profile's body against the real shapes.
//!
//! A centre must fit the full radius. The space between centres must fit 85% of it, which mostly
//! follows from the centres alone and needs no test.

use glam::{IVec2, Vec3};

use super::{
    filter::SpanFilter,
    geometry::{BodyProbe, ColliderId},
    refusal::Refusal,
    spans::SpanField,
};
use crate::{
    lattice::{
        bit_plane::places_in,
        coords::center_of,
        direction::{Direction, STEPS},
        rect::CellRect,
    },
    settings::profile::Profile,
};

/// Lets a body through a gap of exactly its size.
pub const SNUG: f32 = 0.999;
const LEVEL: f32 = 0.01;

pub struct Body {
    /// Too wide for a capsule between its step and its height, so tested as a cylinder.
    squat: bool,
    pub standing: BodyProbe,
    pub moving: BodyProbe,
    /// How far, squared, feet may be from their mean before the space between them needs a test.
    spread: f32,
}

impl Body {
    pub fn of(profile: &Profile) -> Self {
        let Profile { radius, height, step, .. } = *profile;
        let needed = profile.tested_radius();
        let full = (radius * SNUG).max(1e-3);
        if 2.0 * radius > height - step {
            let cylinder =
                |radius: f32| BodyProbe::cylinder(Vec3::ZERO, step + 1e-3, height - 1e-3, radius);
            return Self {
                squat: true,
                standing: cylinder(full),
                moving: cylinder(needed),
                spread: full * full - needed * needed,
            };
        }
        // On its steepest slope a wide capsule would graze the ground, so it is raised a little.
        let graze = radius / libm::cosf(profile.slope.to_radians()) - (step + radius);
        let raised = (graze + 0.01 * radius).clamp(0.0, 0.5 * radius);
        let top = height - radius;
        let assured = full - raised;
        Self {
            squat: false,
            standing: BodyProbe::capsule(Vec3::ZERO, (step + radius + raised).min(top), top, full),
            moving: BodyProbe::capsule(Vec3::ZERO, step + radius, top, needed),
            spread: assured * assured - needed * needed,
        }
    }

    /// Whether it fits between centres that it fits, so many of them and so far apart in height.
    #[inline]
    fn surely_fits_between(&self, centers: usize, rise: f32, cell_size: f32) -> bool {
        // Whatever is r from each corner is at least sqrt(r² - variance) from a blend of them.
        let variance = (cell_size * cell_size * (centers / 2) as f32 + rise * rise) / 4.0;
        variance <= self.spread && (!self.squat || rise < LEVEL)
    }

    pub fn fits_level_quad(&self, cell_size: f32) -> bool {
        self.surely_fits_between(4, 0.0, cell_size)
    }
}

impl SpanFilter<'_> {
    /// A slim capsule that fills the body's heights above one point.
    fn post(&self, feet: Vec3, radius: f32) -> Option<ColliderId> {
        let bottom = self.profile.step + radius + 2e-3;
        let top = (self.profile.height - radius).max(bottom);
        self.geometry.obstruction(&BodyProbe::capsule(feet, bottom, top, radius))
    }

    /// What stands in the way at a broken edge, if it is a wall and not a drop.
    pub fn wall_at(&self, column: IVec2, height: f32, direction: Direction) -> Option<ColliderId> {
        let (step, half_cell) = (STEPS[direction], self.settings.cell_size / 2.0);
        let (bottom, top) = (height + self.profile.step + 2e-3, height + self.profile.height);
        self.columns.occupant(column + step, bottom, top).or_else(|| {
            let halfway = center_of(column, self.settings.cell_size) + step.as_vec2() * half_cell;
            self.post(Vec3::new(halfway.x, height, halfway.y), half_cell * 1.05)
        })
    }

    /// Refuses the spans of `columns` on which the body does not fit.
    pub fn stand(&self, body: &Body, ground: &mut SpanField, columns: CellRect) {
        let mut posts = Vec::new();
        if body.squat {
            (posts, ground.lifts) =
                (vec![None; ground.heights.len()], vec![0.0; ground.heights.len()]);
        }
        for (word, within) in ground.present_in(columns).0.into_iter().enumerate() {
            for index in
                places_in(word, within & !ground.refused.word(word) & !ground.fits.word(word))
            {
                let probe = body.standing.across(&[ground.feet(index)]);
                let mut culprit = self.geometry.obstruction(&probe);
                ground.note_fit(index, culprit.is_none());
                if body.squat && culprit.is_some() {
                    (ground.lifts[index], culprit) =
                        self.stand_on_slope(probe, ground, index, &mut posts);
                }
                if culprit.is_some() {
                    ground.refuse(index, Refusal::NearWall, culprit);
                }
            }
        }
    }

    /// Ground within its limits does not block a cylinder. So the cylinder is lifted above the
    /// ground that it covers, and slim posts test the space that this leaves out.
    fn stand_on_slope(
        &self,
        probe: BodyProbe,
        ground: &SpanField,
        index: usize,
        posts: &mut [Option<Option<ColliderId>>],
    ) -> (f32, Option<ColliderId>) {
        let cell_size = self.settings.cell_size;
        let cells = self.profile.radius / cell_size;
        let (mut lift, mut covered) = (0.0_f32, Vec::new());
        ground.spread(index, cells as i32 + 1, |other, offset| {
            let distance = offset.as_vec2().length();
            if distance <= cells + 1.0 {
                lift = lift.max(ground.heights[other] - ground.heights[index]);
            }
            covered.extend((distance <= (cells - 0.71).max(0.0)).then_some(other));
        });
        if lift < LEVEL {
            return (0.0, self.geometry.obstruction(&probe));
        }
        let lifted = BodyProbe { bottom: probe.bottom + lift, ..probe };
        let above =
            (lifted.bottom < lifted.top).then(|| self.geometry.obstruction(&lifted)).flatten();
        let radius = (0.71 * cell_size).min(probe.radius);
        let mut post = |other: usize| {
            *posts[other].get_or_insert_with(|| self.post(ground.feet(other), radius))
        };
        (lift, above.or_else(|| covered.into_iter().find_map(&mut post)))
    }

    /// Whether the body fits all the way between spans on which it can stand.
    pub fn fits_between(&self, body: &Body, ground: &SpanField, spans: &[usize]) -> bool {
        if spans.iter().any(|span| ground.nudged.has(*span)) {
            return matches!(spans, [from, to] if self.fits_along_passage(body, ground, [*from, *to]));
        }
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for span in spans {
            (lowest, highest) =
                (lowest.min(ground.heights[*span]), highest.max(ground.heights[*span]));
        }
        let rise = highest - lowest;
        if body.surely_fits_between(spans.len(), rise, self.settings.cell_size)
            || ground.in_the_open.has(spans[0])
        {
            return true;
        }
        let lift = spans
            .iter()
            .filter_map(|span| ground.lifts.get(*span))
            .fold(0.0_f32, |most, lift| most.max(*lift));
        let mut feet = [Vec3::ZERO; 4];
        for (foot, span) in feet.iter_mut().zip(spans) {
            *foot = ground.feet(*span);
        }
        let feet = &feet[..spans.len()];
        if spans.len() == 4 && rise > self.profile.step {
            // A twisted quad's diagonals pass far from one another, so one is far from the ground.
            let twist = (feet[0].y + feet[3].y - feet[1].y - feet[2].y).abs() / 2.0;
            if twist > self.profile.step {
                return false;
            }
        }
        let probe = BodyProbe { bottom: body.moving.bottom + lift, ..body.moving.across(feet) };
        probe.bottom > probe.top || self.geometry.obstruction(&probe).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{GridSettings, fixtures::*, lattice::direction::*};

    #[test]
    fn the_body_is_tested_against_the_wall_and_not_its_column() {
        // Column 10 is centred on 2.625, and both walls begin in column 12.
        for (face, expected) in [(3.02, "..........######"), (3.03, "...........#####")] {
            let ground =
                Boxes(vec![GROUND, slab(face..3.9, 0.0..3.0)]).spans(&GridSettings::default());
            assert_eq!(walkable(&ground), expected);
        }
    }

    #[test]
    fn a_wall_that_no_ray_hits_still_keeps_the_body_off() {
        let ground =
            Boxes(vec![GROUND, slab(1.99..2.01, 0.0..3.0)]).spans(&GridSettings::default());
        assert_eq!(walkable(&ground), "......####......");
        let verdict = ground.verdict(span(&ground, 6).unwrap());
        assert_eq!(verdict, Some((Refusal::NearWall, Some(ColliderId(1)))));
    }

    #[test]
    fn a_wall_between_two_roomy_centres_closes_the_edge() {
        let settings = GridSettings::default().with_cell_size(1.0);
        let ground = Boxes(vec![GROUND, slab(1.99..2.01, 0.0..3.0)]).spans(&settings);
        let sideways =
            |x| ground.passes[span(&ground, x).unwrap()] & (move_bit(EAST) | move_bit(WEST));
        assert_eq!([sideways(1), sideways(2)], [move_bit(WEST), move_bit(EAST)]);
    }

    #[test]
    fn a_squat_body_is_stopped_by_a_rail_but_not_by_stairs() {
        let tank = Profile::default().with_radius(0.7).with_height(1.0).with_step(0.2);
        assert!(Body::of(&tank).squat && !Body::of(&Profile::default()).squat);
        let settings = GridSettings::default().with_profiles([tank]);
        let stairs = Boxes(vec![GROUND, slab(2.0..8.0, 0.0..0.15), slab(2.25..8.0, 0.0..0.3)]);
        assert_eq!(walkable(&stairs.spans(&settings)), "................");
        let rail = Boxes(vec![GROUND, slab(1.99..2.01, 0.25..0.3)]);
        assert_eq!(walkable(&rail.spans(&settings)), ".....######.....");
    }
}
