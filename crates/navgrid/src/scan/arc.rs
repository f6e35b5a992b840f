//! The way of a body through the air.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::geometry::{BodyProbe, ColliderId, Geometry};
use crate::{settings::profile::Profile, trig};

/// Metres a second, each second.
pub const GRAVITY: f32 = 9.81;
/// Seconds between the points of an arc that are tested, and the metres that it may stray between them.
const STRIDE: f32 = 0.12;
const STRAY: f32 = 0.035;

/// How a link is crossed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum LinkKind {
    /// The game placed it.
    #[default]
    Placed,
    /// Down from a ledge.
    Drop,
    /// Across a gap.
    Jump,
    /// Up onto a ledge, or over a low wall.
    Climb,
}

/// When a body covers the level distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub enum Pace {
    Even,
    /// It is clear of the ledge before it falls past it.
    Early,
    Late,
    /// At the top, as over a wall.
    Midway,
}

/// The way of a body's feet through the air. They rise and fall under gravity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct LinkArc {
    /// The floor that it leaves.
    pub from: Vec3,
    /// The floor that it lands on.
    pub to: Vec3,
    /// The height of its highest point.
    pub apex: f32,
    pub(crate) pace: Pace,
}

impl LinkArc {
    /// The seconds for which it rises, and for which it falls.
    fn halves(&self) -> [f32; 2] {
        [self.from.y, self.to.y].map(|end| (2.0 * (self.apex - end).max(0.0) / GRAVITY).sqrt())
    }

    /// How long it takes.
    pub fn seconds(&self) -> f32 {
        self.halves().iter().sum()
    }

    /// Where the feet are, so many seconds after they left the ground.
    pub fn point_at(&self, seconds: f32) -> Vec3 {
        let [up, down] = self.halves();
        if !(seconds > 0.0 && seconds < up + down) {
            return if seconds > 0.0 { self.to } else { self.from };
        }
        let (share, early) = (seconds / (up + down), |seconds: f32, up: f32, down: f32| {
            1.0 - trig::squared((1.0 - seconds / (up + down).min(4.0 * up)).max(0.0))
        });
        let across = match self.pace {
            Pace::Even => share,
            Pace::Early => early(seconds, up, down),
            Pace::Late => 1.0 - early(up + down - seconds, down, up),
            Pace::Midway => share * share * (3.0 - 2.0 * share),
        };
        self.from
            .lerp(self.to, across)
            .with_y(self.apex - GRAVITY / 2.0 * trig::squared(seconds - up))
    }

    /// The same way, from its other end.
    #[must_use]
    pub fn reversed(self) -> Self {
        let pace = match self.pace {
            Pace::Early => Pace::Late,
            Pace::Late => Pace::Early,
            pace => pace,
        };
        Self { from: self.to, to: self.from, apex: self.apex, pace }
    }

    /// What a body would touch on its way.
    pub(crate) fn obstruction(
        &self,
        geometry: &dyn Geometry,
        body: &Profile,
    ) -> Option<ColliderId> {
        let (radius, lift) = (0.85 * body.radius + STRAY, 0.05);
        let probe = match 2.0 * body.radius + lift < body.height {
            true => {
                BodyProbe::capsule(self.from, body.radius + lift, body.height - body.radius, radius)
            }
            false => BodyProbe::cylinder(self.from, lift, (body.height + STRAY).max(lift), radius),
        };
        // The level distance is covered no faster than gravity would cover it, or it takes more points.
        let [up, down] = self.halves();
        let push = match self.pace {
            Pace::Even => 0.0,
            Pace::Early | Pace::Late => 2.0 / trig::squared((up + down).min(4.0 * up.min(down))),
            Pace::Midway => 6.0 / trig::squared(up + down),
        } * self.from.xz().distance(self.to.xz());
        let stride = STRIDE.min((8.0 * STRAY / libm::hypotf(GRAVITY, push)).sqrt());
        let pairs = ((up + down) / (2.0 * stride)).ceil().max(1.0);
        let point = |nth: u32| self.point_at((up + down) * nth as f32 / (2.0 * pairs));
        // On a slope the body touches the ground as it stands, so at that end it is lifted by a step.
        let lifted = BodyProbe {
            bottom: (probe.bottom + body.step - lift)
                .clamp(probe.bottom, probe.top.max(probe.bottom)),
            ..probe
        };
        let is_on_slope = |end: Vec3| geometry.obstruction(&probe.across(&[end])).is_some();
        (0..pairs as u32).find_map(|pair| {
            let feet = [0, 1, 2].map(|nth| point(2 * pair + nth));
            let collider = geometry.obstruction(&probe.across(&feet))?;
            let may_lift = pair == 0 && is_on_slope(self.from)
                || pair + 1 == pairs as u32 && is_on_slope(self.to);
            if may_lift { geometry.obstruction(&lifted.across(&feet)) } else { Some(collider) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;

    #[test]
    fn an_arc_falls_under_gravity_and_is_the_same_way_backwards() {
        for pace in [Pace::Even, Pace::Early, Pace::Late, Pace::Midway] {
            let arc = LinkArc { from: Vec3::Y * 14.715, to: Vec3::X * 2.0, apex: 19.62, pace };
            assert_near(arc.seconds(), 3.0);
            assert_near(arc.point_at(1.0).y, 19.62);
            assert_eq!(
                [-1.0, f32::NAN, 3.1].map(|at| arc.point_at(at)),
                [arc.from, arc.from, arc.to]
            );
            for seconds in [0.01, 0.4, 1.7, 2.99] {
                assert!(
                    arc.point_at(seconds).distance(arc.reversed().point_at(3.0 - seconds)) < 1e-3
                );
            }
        }
    }
}
