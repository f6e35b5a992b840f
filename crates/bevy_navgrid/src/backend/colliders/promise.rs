//! The room that the grid promises a character.
//!
//! Where a controller will not go though the grid leads there, the body is carried: it follows the
//! grid's floor, for as long as the capsule that the grid promises room for touches nothing.

use bevy::prelude::*;

use crate::backend::contract::{BodySize, ControllerOrder};

pub const TERMINAL_SPEED: f32 = 50.0;
/// Metres over the floor at which a body is carried, so that a controller finds it clear of the ground.
pub const HOVER: f32 = 0.02;
/// Seconds for which it is carried before its controller is tried again.
const CARRY: f32 = 0.5;
/// A little less than the share of the radius that the grid promises.
const SLIM: f32 = 0.8;

/// The ends of the capsule's axis, measured from the feet, and its radius.
pub fn promised_capsule(BodySize { radius, height, step, .. }: BodySize) -> (Vec3, Vec3, f32) {
    let (bottom, top) = (step.min(0.9 * height) + HOVER, height - HOVER);
    let radius = (SLIM * radius).min((top - bottom) / 2.0).max(1e-3);
    (Vec3::Y * (bottom + radius), Vec3::Y * (top - radius), radius)
}

impl ControllerOrder {
    /// Where that capsule starts from, and its way.
    pub fn promised_sweep(&self) -> (Vec3, Vec3) {
        (self.feet + Vec3::Y * self.way.y.max(0.0), self.way.with_y(0.0))
    }
}

/// Whether a controller has made too little of the way that it was told.
pub fn falls_short(wanted: Vec3, made: Vec3) -> bool {
    made.xz().dot(wanted.xz()) < 0.7 * wanted.xz().length_squared()
}

/// The seconds for which a body is still carried after this frame. They run only while it `fits`.
pub fn carried_for(left: f32, fits: bool, seconds: f32) -> f32 {
    match (left > 0.0, fits) {
        (false, _) => CARRY,
        (true, true) => left - seconds,
        (true, false) => left,
    }
}
