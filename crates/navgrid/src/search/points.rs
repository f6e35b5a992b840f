//! Four points at once, so that a polygon's portals are weighed side by side and with no branch.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use std::ops::{Add, Mul, Sub};

use glam::{Vec2, Vec4};

use crate::graph::metric::Metric;

pub const LANES: usize = 4;

/// Indexing a vector itself takes a jump that cannot be predicted.
#[inline(always)]
pub fn in_lane(values: Vec4, lane: usize) -> f32 {
    values.to_array()[lane % LANES]
}

#[derive(Clone, Copy, Debug)]
pub struct Points {
    pub x: Vec4,
    pub z: Vec4,
}

impl Points {
    #[inline(always)]
    pub fn splat(point: Vec2) -> Self {
        Self { x: Vec4::splat(point.x), z: Vec4::splat(point.y) }
    }

    #[inline(always)]
    pub fn get(self, lane: usize) -> Vec2 {
        Vec2::new(in_lane(self.x, lane), in_lane(self.z, lane))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> Vec4 {
        self.x * other.z - self.z * other.x
    }

    #[inline(always)]
    pub fn length(self) -> Vec4 {
        (self.x * self.x + self.z * self.z).map(f32::sqrt)
    }

    /// From the nearest point of a box to each.
    #[inline(always)]
    pub fn gap_from(self, [min, max]: [Vec2; 2]) -> Self {
        let (min, max) = (Self::splat(min), Self::splat(max));
        self - Self { x: self.x.max(min.x).min(max.x), z: self.z.max(min.z).min(max.z) }
    }
}

impl From<[Vec2; LANES]> for Points {
    #[inline(always)]
    fn from([a, b, c, d]: [Vec2; LANES]) -> Self {
        Self { x: Vec4::new(a.x, b.x, c.x, d.x), z: Vec4::new(a.y, b.y, c.y, d.y) }
    }
}

impl Sub for Points {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Sub<Vec2> for Points {
    type Output = Self;

    #[inline(always)]
    fn sub(self, point: Vec2) -> Self {
        self - Self::splat(point)
    }
}

impl Add<Vec2> for Points {
    type Output = Self;

    #[inline(always)]
    fn add(self, offset: Vec2) -> Self {
        Self { x: self.x + offset.x, z: self.z + offset.y }
    }
}

impl Mul<f32> for Points {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}

/// How long a way is, in cell lengths.
#[derive(Clone, Copy)]
pub enum Measure {
    /// As its straight line, times this.
    Line(f32),
    /// As its steps: so much for each cell along the longer axis, and along the shorter.
    Steps([f32; 2]),
}

impl Default for Measure {
    fn default() -> Self {
        Self::Line(1.0)
    }
}

impl Measure {
    pub fn new(metric: &Metric, is_free: bool) -> Self {
        let [longer, shorter] = metric.per_axis;
        match is_free {
            true => Self::Line(metric.straight as f32),
            false => Self::Steps([longer as f32, shorter as f32]),
        }
    }

    #[inline(always)]
    pub fn price(self, deltas: Points, cost: f32) -> Vec4 {
        match (self, deltas.abs()) {
            (Self::Line(rate), _) => deltas.length() * (cost * rate),
            (Self::Steps([longer, shorter]), Points { x, z }) => {
                (x.max(z) * longer + x.min(z) * shorter) * cost
            }
        }
    }
}
