//! One floor of a tile map, as a game gives it.

use crate::{setters, settings::area::Area};

/// A floor of a tile map. It joins the floors beside it that are within a step of its height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// Its height in metres.
    pub height: f32,
    /// Its kind of ground.
    pub area: Area,
}

impl Floor {
    /// Plain ground at this height.
    pub fn at(height: f32) -> Self {
        Self { height, area: Area::PLAIN }
    }

    setters! { with_area(area: Area) }
}
