use glam::Vec3;
use serde::{Deserialize, Serialize};

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::bounds")]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The bits of its corners, by which boxes can be sorted or hashed.
    pub fn to_bits(self) -> [[u32; 3]; 2] {
        [self.min, self.max].map(|corner| corner.to_array().map(f32::to_bits))
    }

    /// All of space.
    pub const EVERYWHERE: Self = Self::new(Vec3::MIN, Vec3::MAX);

    /// The box from `min` to `max`.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The box that reaches `half_size` from `center`.
    pub fn around(center: Vec3, half_size: Vec3) -> Self {
        Self::new(center - half_size, center + half_size)
    }

    /// The smallest box that holds all the points, if there are any.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        (points.into_iter().map(|point| Self::new(point, point))).reduce(Self::union)
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// This box with `margin` added on every side.
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    /// The middle of the box.
    #[inline]
    pub fn center(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The full extent along each axis.
    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Whether the point lies in the box or on it.
    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        self.intersects(Self::new(point, point))
    }

    /// Whether the boxes overlap or touch.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether any of the straight line between two points lies in the box.
    pub fn meets_line(self, from: Vec3, to: Vec3) -> bool {
        let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
        for axis in (0..3).filter(|axis| from[*axis] != to[*axis]) {
            let [a, b] = [self.min, self.max]
                .map(|side| (side[axis] - from[axis]) / (to[axis] - from[axis]));
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
        enters <= leaves && self.intersects(Self::new(from.min(to), from.max(to)))
    }

    /// The point of the box that is nearest to `point`.
    #[inline]
    pub fn nearest(self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }

    /// Whether the corners are finite and in order.
    pub fn is_valid(self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.min.cmple(self.max).all()
    }
}
