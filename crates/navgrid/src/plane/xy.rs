//! How a tile map lies in a 2D game.

use glam::Vec2;

use crate::{error::InputError, setters};

/// The XY plane of a 2D game, in that game's units. Z is the game's own, for the order of drawing.
///
/// ```
/// # use navgrid::{NavPlane, glam::Vec2};
/// // Tiles of 32 pixels, with the middle of tile (0, 0) at the world's origin.
/// let plane = NavPlane::xy().with_units_per_metre(32.0).with_origin(Vec2::splat(-16.0));
/// assert_eq!(plane.validate(), Ok(()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavPlane {
    /// The game's units in a metre, from 0.1 to 500. A person is 0.8 m wide and walks 3 m a second.
    pub units_per_metre: f32,
    /// The corner of tile (0, 0) from which tiles are counted.
    pub origin: Vec2,
    /// Whether rows are counted down the screen, as Tiled and LDtk do. `origin` is then the top left
    /// corner, and otherwise the bottom left.
    pub rows_down: bool,
    /// The way that a sprite faces when it is not turned. Up by default.
    pub forward: Vec2,
}

impl NavPlane {
    /// With one unit a metre, and rows that are counted up from the world's origin.
    pub const fn xy() -> Self {
        Self { units_per_metre: 1.0, origin: Vec2::ZERO, rows_down: false, forward: Vec2::Y }
    }

    setters! {
        with_units_per_metre(units_per_metre: f32),
        with_origin(origin: Vec2),
        with_rows_down(rows_down: bool),
        with_forward(forward: Vec2),
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        InputError::check_range("units_per_metre", self.units_per_metre, 0.1, 500.0)?;
        InputError::check_point("origin", self.origin.extend(0.0))?;
        match self.forward.try_normalize() {
            Some(_) => Ok(()),
            None => Err(InputError::new(
                "forward",
                format!("is {}, but must be a direction", self.forward),
            )),
        }
    }
}
