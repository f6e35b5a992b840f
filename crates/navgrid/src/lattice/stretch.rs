//! The part of a line that lies in a flat shape.

use glam::Vec2;

/// Shares of a line. It is empty if the first is the greater.
pub type Stretch = [f32; 2];
pub const NO_STRETCH: Stretch = [f32::INFINITY, f32::NEG_INFINITY];

#[inline]
pub fn in_box(from: Vec2, way: Vec2, min: Vec2, max: Vec2) -> Stretch {
    (0..2).fold([f32::NEG_INFINITY, f32::INFINITY], |[enter, leave], axis| {
        let (near, far) = (min[axis] - from[axis], max[axis] - from[axis]);
        if way[axis] == 0.0 {
            return if near <= 0.0 && far >= 0.0 { [enter, leave] } else { NO_STRETCH };
        }
        let (near, far) = (near / way[axis], far / way[axis]);
        [enter.max(near.min(far)), leave.min(near.max(far))]
    })
}

#[inline]
pub fn in_disc(from: Vec2, way: Vec2, center: Vec2, radius: f32) -> Stretch {
    let middle = (center - from).dot(way) / way.length_squared();
    let spare = radius * radius - (from + way * middle).distance_squared(center);
    let half = (spare / way.length_squared()).sqrt();
    if spare >= 0.0 { [middle - half, middle + half] } else { NO_STRETCH }
}
