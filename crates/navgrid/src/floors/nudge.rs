//! Where a body stands in a cell of a narrow passage: on the passage's middle line, not at the centre.

use glam::{IVec2, Vec2, Vec3};

/// An offset from a floor's centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nudge {
    flat: [i8; 2],
    rise: i8,
}

impl Nudge {
    /// The units of a cell, sideways and upwards.
    pub const FLAT: i32 = 256;
    const UP: f32 = 64.0;

    /// The nearest to an offset, in cells. It stays clear of the cell's rim.
    pub fn new(flat: Vec2, rise: f32) -> Self {
        let flat =
            (flat * Self::FLAT as f32).round().to_array().map(|units| (units as i8).max(-i8::MAX));
        Self { flat, rise: (rise * Self::UP).round() as i8 }
    }

    pub fn to_bytes(self) -> [i8; 3] {
        [self.flat[0], self.flat[1], self.rise]
    }

    pub fn from_bytes([x, z, rise]: [i8; 3]) -> Self {
        Self { flat: [x, z].map(|units| units.max(-i8::MAX)), rise }
    }

    pub fn flat(self) -> IVec2 {
        IVec2::from(self.flat.map(i32::from))
    }

    pub fn in_cells(self) -> Vec3 {
        let flat = self.flat().as_vec2() / Self::FLAT as f32;
        Vec3::new(flat.x, f32::from(self.rise) / Self::UP, flat.y)
    }
}
