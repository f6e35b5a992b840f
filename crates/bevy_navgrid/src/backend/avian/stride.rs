//! One move of a character: along walls, up steps and slopes, and down to the ground.

use avian3d::parry::query::Ray;
use bevy::prelude::*;

use super::slide::{Hit, Kind, SKIN, Sweeper};
use crate::backend::contract::BodySize;

/// Metres past an edge at which the ground behind it is felt for.
const FEEL: f32 = 0.02;
/// The most metres that a body is pushed aside. From deeper within a collider the nearest way out may
/// lead through a wall or onto a roof, so the agent walks out.
const NUDGE: f32 = 0.08;

pub struct Stride {
    pub end: Vec3,
    pub is_grounded: bool,
    /// What it has walked into, and the normal there.
    pub bumps: Vec<(Kind, Vec3)>,
}

pub struct Legs<'a> {
    sweeper: Sweeper<'a>,
    step: f32,
    /// The least upward part of the normal of ground that it can stand on.
    least_upright: f32,
}

impl<'a> Legs<'a> {
    pub fn new(sweeper: Sweeper<'a>, body: BodySize) -> Self {
        let slope = (body.slope + 1.0).min(89.0).to_radians();
        Self { sweeper, step: body.step, least_upright: slope.cos() }
    }

    /// A round foot meets the edge of a step at any angle, so there the face behind it decides.
    fn is_ground(&self, hit: &Hit) -> bool {
        let over =
            hit.point - hit.normal.with_y(0.0).normalize_or_zero() * FEEL + Vec3::Y * 4.0 * FEEL;
        let face = || {
            let ray = Ray::new(over, Vec3::NEG_Y);
            hit.other.shape.cast_ray_and_get_normal(&hit.other.pose, &ray, 8.0 * FEEL, true)
        };
        hit.normal.y >= self.least_upright
            || hit.normal.y > 0.0
                && face().is_some_and(|face| {
                    face.time_of_impact > 0.0 && face.normal.y.abs() >= self.least_upright
                })
    }

    /// The place on the ground within `depth` under this one.
    fn land(&self, place: Vec3, depth: f32) -> Option<(Vec3, Hit<'a>)> {
        let (end, hit) = self.sweeper.advance(place, Vec3::NEG_Y * depth);
        hit.filter(|hit| self.is_ground(hit)).map(|hit| (end, hit))
    }

    /// Up slopes that it can stand on, and along all else.
    fn go(&self, from: Vec3, way: Vec3) -> Stride {
        let mut bumps = Vec::new();
        let end = self.sweeper.slide(from, way, |Hit { normal, other, .. }, left| {
            let left = left.with_y(0.0);
            if normal.y >= self.least_upright && other.kind != Kind::Character {
                return left.with_y(-left.dot(normal) / normal.y);
            }
            bumps.push((other.kind, normal));
            // A little away from the wall, or rounding would have it hit that again.
            let wall = normal.with_y(0.0).normalize_or_zero();
            left - wall * (1.01 * left.dot(wall)).min(0.0)
        });
        Stride { end, is_grounded: false, bumps }
    }

    /// Up, along and down again, if that ends on the level and no higher than it may step.
    fn step_up(&self, from: Vec3, way: Vec3, footing: f32) -> Option<Stride> {
        let bottom = self.sweeper.bottom(from);
        let highest = footing.max(bottom) + self.step + SKIN;
        let (raised, _) = self.sweeper.advance(from, Vec3::Y * (highest - bottom + SKIN));
        let stride = self.go(raised, way);
        let (end, ground) = self.land(stride.end, stride.end.y - from.y + self.step)?;
        let slope_rise = way.length() * (self.least_upright.powi(-2) - 1.0).sqrt();
        let highest = highest + if way.length() > self.step { slope_rise } else { 0.0 };
        (matches!(ground.other.kind, Kind::Level { .. }) && ground.point.y <= highest)
            .then_some(Stride { end, is_grounded: true, ..stride })
    }

    /// Goes a level `way`, and drops by up to `fall` if it finds no ground.
    pub fn walk(&self, way: Vec3, fall: f32) -> Stride {
        let is_near =
            |place: &Vec3| place.with_y(place.y.min(0.0)).length() <= NUDGE && place.y <= self.step;
        let start = self
            .sweeper
            .push_out(Vec3::ZERO, self.least_upright)
            .filter(is_near)
            .unwrap_or_default();
        let footing = self.land(start, 4.0 * SKIN);
        if let Some((end, _)) = footing.filter(|_| way == Vec3::ZERO) {
            let end = if end.distance(start) < SKIN / 2.0 { start } else { end };
            return Stride { end, is_grounded: true, bumps: Vec::new() };
        }
        let mut stride = self.go(start, way);
        if let Some((_, ground)) = footing {
            if stride.bumps.iter().any(|bump| matches!(bump.0, Kind::Level { .. }))
                && let Some(higher) = self.step_up(start, way, ground.point.y)
                && (higher.end - stride.end).dot(way) > 0.01 * way.length_squared()
            {
                return higher;
            }
            if let Some((end, _)) = self.land(stride.end, self.step + way.length() + 2.0 * SKIN) {
                return Stride { end, is_grounded: true, ..stride };
            }
        }
        let top = stride.end.y;
        stride.end = self.sweeper.slide(stride.end, Vec3::NEG_Y * fall, |hit, left| {
            stride.is_grounded |= self.is_ground(&hit);
            if stride.is_grounded { Vec3::ZERO } else { left.reject_from_normalized(hit.normal) }
        });
        // It may be wedged between two steep faces.
        stride.is_grounded |= top - stride.end.y < 0.01 * fall;
        stride
    }
}

#[cfg(test)]
mod tests {
    use avian3d::parry::{
        math::Pose,
        shape::{Capsule, Cuboid},
    };

    use super::{super::slide::Nearby, *};

    const LEVEL: Kind = Kind::Level { is_scanned: true };
    const BODY: BodySize = BodySize { radius: 0.4, height: 1.8, step: 0.4, slope: 45.0 };

    /// Where the feet end after 3 m along x, in strides of this length, with a floor and this box.
    fn walk_into(half: Vec3, pose: Pose, kind: Kind, length: f32) -> Vec3 {
        let (floor, other) = (Cuboid::new(Vec3::new(20.0, 0.5, 20.0)), Cuboid::new(half));
        let nearby = [
            Nearby { shape: &floor, pose: Pose::from_translation(Vec3::Y * -0.5), kind: LEVEL },
            Nearby { shape: &other, pose, kind },
        ];
        let (capsule, mut feet) = (Capsule::new(Vec3::Y * 0.4, Vec3::Y * 1.4, 0.4), Vec3::X * -1.0);
        for _ in 0..(3.0 / length).round() as u32 {
            let sweeper =
                Sweeper { shape: &capsule, pose: Pose::from_translation(feet), nearby: &nearby };
            feet += Legs::new(sweeper, BODY).walk(Vec3::X * length, 0.05).end;
        }
        feet
    }

    #[test]
    fn a_step_is_climbed_only_up_to_the_limit_and_only_on_the_level() {
        for length in [0.005, 0.05, 0.3] {
            for (height, kind, is_climbed) in [
                (0.1, LEVEL, true),
                (0.4, LEVEL, true),
                (0.45, LEVEL, false),
                (0.3, Kind::Character, false),
                (0.3, Kind::Loose(Entity::PLACEHOLDER), false),
            ] {
                let pose = Pose::from_translation(Vec3::X * 5.0);
                let feet = walk_into(Vec3::new(5.0, height, 5.0), pose, kind, length);
                let expected =
                    if is_climbed { Vec2::new(2.0, height) } else { Vec2::new(-0.4, 0.0) };
                let squeeze = if kind == Kind::Character { Vec2::X * 0.06 } else { Vec2::ZERO };
                assert!(
                    feet.xy().distance(expected + squeeze) < 0.06,
                    "{height} by {length}: {feet}"
                );
            }
        }
    }

    #[test]
    fn a_slope_is_climbed_only_up_to_the_limit() {
        for length in [0.005, 0.05, 0.3] {
            for degrees in [10.0_f32, 45.0, 50.0, 75.0] {
                let turn = Quat::from_rotation_z(degrees.to_radians());
                let pose = Pose::from_parts(turn * Vec3::NEG_Y, turn);
                let feet = walk_into(Vec3::new(9.0, 1.0, 5.0), pose, LEVEL, length);
                let is_right =
                    if degrees <= 45.0 { (feet.x - 2.0).abs() < 0.05 } else { feet.y < 0.05 };
                assert!(is_right, "{degrees}° by {length}: {feet}");
            }
        }
    }

    #[test]
    fn a_slanted_wall_is_followed() {
        let turn = Quat::from_rotation_y(45_f32.to_radians());
        let pose = Pose::from_parts(turn * Vec3::X, turn);
        let feet = walk_into(Vec3::new(1.0, 3.0, 9.0), pose, LEVEL, 0.05);
        assert!(((turn.inverse() * feet).x + 0.41).abs() < 0.02 && feet.z > 1.2, "{feet}");
    }
}
