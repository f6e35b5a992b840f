//! Says what stands between two floors, by feeling along the ground from one to the other.

use std::fmt;

use glam::{Vec3, Vec3Swizzles};

use super::floor::slope_of;
use crate::{
    graph::{lock::Lock, view::GraphView},
    scan::{
        geometry::{BodyProbe, ColliderId, Surface},
        refusal::Refusal,
    },
};

const MOST_SAMPLES: f32 = 512.0;

/// What keeps a body from walking between two floors. It displays as a phrase with its figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Barrier {
    /// The ground rises or drops by more than the profile's step.
    #[non_exhaustive]
    Step {
        /// Metres.
        height: f32,
        /// The profile's step.
        limit: f32,
    },
    /// The ground is too steep.
    #[non_exhaustive]
    Slope {
        /// Degrees.
        degrees: f32,
        /// The profile's slope.
        limit: f32,
    },
    /// There is too little headroom.
    #[non_exhaustive]
    Ceiling {
        /// Metres.
        headroom: f32,
        /// The profile's height.
        needed: f32,
    },
    /// A thinner body could pass.
    #[non_exhaustive]
    Narrow {
        /// The profile's radius.
        radius: f32,
    },
    /// Something taller than the body.
    Wall,
    /// An obstacle, whose top may not be walked on.
    Obstacle,
    /// There is no floor.
    Gap,
    /// An area or a zone that is impassable.
    Impassable,
    /// Ground outside the scanned area.
    NotScanned,
    /// A gate, a zone or a link that the filter has no key for.
    Locked(Lock),
    /// A gap that is wider than the profile jumps.
    #[non_exhaustive]
    Jump {
        /// Metres from edge to edge.
        gap: f32,
        /// The profile's jump.
        reach: f32,
    },
    /// A ledge that is higher than the profile drops from.
    #[non_exhaustive]
    Drop {
        /// Metres.
        height: f32,
        /// The most of the profile's drop, climb and step.
        reach: f32,
    },
    /// A ledge that is higher than the profile climbs.
    #[non_exhaustive]
    Climb {
        /// Metres.
        height: f32,
        /// The profile's climb, or its step if that is more.
        reach: f32,
    },
    /// A gap or a ledge is within reach, but the body would touch something in the air.
    NoRoomInTheAir,
}

impl fmt::Display for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step { height, limit } => write!(f, "step of {height:.2} m, limit {limit:.2}"),
            Self::Slope { degrees, limit } => {
                write!(f, "slope of {degrees:.0}°, limit {limit:.0}°")
            }
            Self::Ceiling { headroom, needed } => {
                write!(f, "headroom of {headroom:.2} m, needs {needed:.2}")
            }
            Self::Narrow { radius } => write!(f, "passage too narrow for radius {radius:.2}"),
            Self::Jump { gap, reach } => write!(f, "gap of {gap:.1} m, jump reaches {reach:.1}"),
            Self::Drop { height, reach } => {
                write!(f, "ledge of {height:.1} m, drop reaches {reach:.1}")
            }
            Self::Climb { height, reach } => {
                write!(f, "ledge of {height:.1} m, climb reaches {reach:.1}")
            }
            Self::NoRoomInTheAir => f.write_str("no room for the body in the air"),
            Self::Wall => f.write_str("a wall"),
            Self::Obstacle => f.write_str("an obstacle"),
            Self::Gap => f.write_str("a gap with no floor"),
            Self::Impassable => Refusal::Impassable.fmt(f),
            Self::Locked(lock) => lock.fmt(f),
            Self::NotScanned => write!(f, "ground {}", Refusal::NotScanned),
        }
    }
}

impl Barrier {
    /// How many times over its limit it is. The least is the likeliest to have been meant as a way.
    pub(super) fn severity(self) -> f32 {
        match self {
            Self::Obstacle | Self::Impassable | Self::NotScanned | Self::Locked(_) => 1.0,
            Self::Step { height, limit } => height / limit.max(0.01),
            Self::Slope { degrees, limit } => degrees / limit.max(1.0),
            Self::Ceiling { headroom, needed } => needed / headroom.max(0.01),
            Self::Jump { gap: metres, reach }
            | Self::Drop { height: metres, reach }
            | Self::Climb { height: metres, reach } => metres / reach.max(0.01),
            Self::Narrow { .. } => 2.0,
            // So it comes before the same gap taken askew.
            Self::NoRoomInTheAir => 0.9,
            Self::Wall | Self::Gap => f32::INFINITY,
        }
    }
}

type Blame = (Barrier, Option<ColliderId>);

impl GraphView<'_> {
    /// The worst thing on the straight way.
    pub(super) fn barrier_between(&self, from: Vec3, to: Vec3) -> Blame {
        let (barrier, culprit) = self.barrier_on_foot(from, to);
        let is_break = matches!(barrier, Barrier::Gap | Barrier::Step { .. } | Barrier::Wall);
        let leap = is_break.then(|| self.leap_between(from, to)).flatten();
        leap.map_or((barrier, culprit), |leap| (leap, None))
    }

    fn barrier_on_foot(&self, from: Vec3, to: Vec3) -> Blame {
        let (body, is_scanned) = (self.profile(), self.grid.geometry.is_some());
        let count =
            (from.xz().distance(to.xz()) / self.cell_size * 8.0).ceil().clamp(1.0, MOST_SAMPLES);
        let (mut feet, mut underfoot, mut beside, mut met) = (from, None, None, Vec::new());
        for nth in 0..=count as u32 {
            let next = from.lerp(to, nth as f32 / count).with_y(feet.y);
            let ground = match self.stride_to(feet, next, underfoot, &mut met) {
                Ok(ground) => ground,
                Err((barrier, culprit)) => return (barrier, culprit.filter(|_| is_scanned)),
            };
            (feet, underfoot) = (next.with_y(ground.height), Some(ground.collider));
            let report = (nth % 8 == 4).then(|| self.explain(feet)).flatten();
            match report.and_then(|report| report.refusal) {
                Some(Refusal::Locked) => met
                    .extend(report.and_then(|report| Some((Barrier::Locked(report.lock?), None)))),
                Some(Refusal::Impassable) => met.push((Barrier::Impassable, None)),
                Some(Refusal::NotScanned) => met.push((Barrier::NotScanned, None)),
                _ => beside = beside.or(report.and_then(|report| report.culprit)),
            }
        }
        let height = (to.y - feet.y).abs();
        met.extend(
            (height > body.step).then_some((Barrier::Step { height, limit: body.step }, None)),
        );
        match met.into_iter().min_by(|a, b| b.0.severity().total_cmp(&a.0.severity())) {
            Some((barrier, culprit)) => (barrier, culprit.filter(|_| is_scanned)),
            // Two tiles that touch at a corner.
            None if !is_scanned && body.radius <= self.cell_size / 2.0 => (Barrier::Gap, None),
            None => (Barrier::Narrow { radius: body.radius }, beside),
        }
    }

    /// The ground at `to`, which is level with `from` and near it, or what stops any body. What stops
    /// only this one is added to `met`.
    fn stride_to(
        &self,
        from: Vec3,
        to: Vec3,
        underfoot: Option<ColliderId>,
        met: &mut Vec<Blame>,
    ) -> Result<Surface, Blame> {
        let (body, surfaces) = (self.profile(), self.surfaces_at(to));
        let underside = |surface: &Surface| surface.underside.min(surface.height);
        let knee = Vec3::Y * (body.step + 0.01);
        let in_the_way =
            self.grid.geometry.as_ref().and_then(|geometry| {
                geometry.obstruction(&BodyProbe::line(from + knee, to + knee))
            });
        // A mesh has no inside, so the top of what the knees met stands in for the ground.
        let top_of_it = surfaces
            .iter()
            .filter(|surface| {
                Some(surface.collider) == in_the_way && surface.height > to.y + knee.y
            })
            .min_by(|a, b| a.height.total_cmp(&b.height));
        let below_the_knees = surfaces
            .iter()
            .filter(|surface| underside(surface) <= to.y + knee.y)
            .max_by(|a, b| a.height.total_cmp(&b.height));
        let ground = match (in_the_way, top_of_it, below_the_knees) {
            (Some(_), Some(top), _) if top.normal.y > 0.0 => top,
            (Some(_), ..) => return Err((Barrier::Wall, in_the_way)),
            (None, _, Some(ground)) => ground,
            (None, _, None) => return Err((Barrier::Gap, None)),
        };
        let (rise, degrees, own) = (ground.height - to.y, slope_of(ground), Some(ground.collider));
        if !ground.walkable || rise > body.height {
            return Err((if ground.walkable { Barrier::Wall } else { Barrier::Obstacle }, own));
        }
        if rise.abs() > body.step {
            met.push((
                Barrier::Step { height: rise.abs(), limit: body.step },
                if rise > 0.0 { own } else { underfoot },
            ));
        }
        if degrees > body.slope + 0.1 {
            met.push((Barrier::Slope { degrees, limit: body.slope }, own));
        }
        for ceiling in &surfaces {
            let headroom = underside(ceiling) - ground.height;
            if (0.01..body.height).contains(&headroom) {
                met.push((
                    Barrier::Ceiling { headroom, needed: body.height },
                    Some(ceiling.collider),
                ));
            }
        }
        Ok(*ground)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bounds, fixtures::*};

    /// What lies between x = 0 and x = 4, where the floor is at `height`.
    fn blame(boxes: &[Bounds], height: f32) -> Blame {
        view(&Boxes(boxes.into()).scan()).barrier_between(Vec3::ZERO, Vec3::new(4.0, height, 0.0))
    }

    #[test]
    fn each_kind_of_barrier_is_named_with_its_collider() {
        let culprit = Some(ColliderId(1));
        assert_eq!(
            blame(&[GROUND, slab(2.0..8.0, 0.0..0.75)], 0.75),
            (Barrier::Step { height: 0.75, limit: 0.4 }, culprit)
        );
        assert_eq!(
            blame(&[GROUND, slab(2.0..3.0, 1.5..1.75)], 0.0),
            (Barrier::Ceiling { headroom: 1.5, needed: 1.8 }, culprit)
        );
        assert_eq!(blame(&[GROUND, slab(2.0..3.0, 0.0..3.0)], 0.0), (Barrier::Wall, culprit));
        assert_eq!(
            blame(&[slab(-4.0..2.0, -1.0..0.0), slab(3.0..8.0, -1.0..0.0)], 0.0),
            (Barrier::Gap, None)
        );
    }

    #[test]
    fn the_worst_of_several_barriers_is_blamed() {
        let boxes = [GROUND, slab(1.0..1.5, 1.5..1.75), slab(3.0..8.0, 0.0..1.0)];
        assert_eq!(blame(&boxes, 1.0).0.to_string(), "step of 1.00 m, limit 0.40");
    }

    #[test]
    fn a_tile_map_has_no_collider_to_blame() {
        assert_eq!(
            view(&map(&[".w."])).barrier_between(at(0, 0), at(2, 0)),
            (Barrier::Impassable, None)
        );
    }
}
