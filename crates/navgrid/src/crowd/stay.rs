use glam::Vec2;

use crate::agent::navigator::TICK;

/// Where a walker has been, and for how long.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stay {
    place: Vec2,
    pub seconds: f32,
}

impl Stay {
    /// How long it has lasted, for one at `feet`. It ends `reach` from its place.
    #[inline]
    pub fn seconds_at(&self, feet: Vec2, reach: f32) -> f32 {
        if self.place.distance_squared(feet) > reach * reach { 0.0 } else { self.seconds }
    }

    #[inline]
    pub fn tick(&mut self, feet: Vec2, reach: f32) {
        let seconds = self.seconds_at(feet, reach);
        *self =
            Self { place: if seconds > 0.0 { self.place } else { feet }, seconds: seconds + TICK };
    }
}
