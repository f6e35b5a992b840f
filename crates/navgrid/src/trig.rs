//! Angles and arithmetic with the same bits on every machine. The standard library uses the platform's own.

use glam::Vec2;

/// The unit vector at an angle.
#[inline]
pub fn unit_at(radians: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(radians);
    Vec2::new(cos, sin)
}

/// The reverse.
pub fn angle_of(way: Vec2) -> f32 {
    libm::atan2f(way.y, way.x)
}

/// `powi` is not promised to round alike everywhere.
#[inline]
pub fn squared(value: f32) -> f32 {
    value * value
}

/// `f32::max` in one instruction. If either is no number, it is `b`.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
