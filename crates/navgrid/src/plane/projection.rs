//! The coordinates in which a game speaks to a grid.

use std::sync::Arc;

use super::{
    mapping::{Mapping, Planar, for_each_length},
    xy::NavPlane,
};
use crate::{error::InputError, settings::grid::GridSettings};

/// Converts between a game's coordinates and the grid's, which are metres with Y up. The default
/// changes nothing. It is cheap to clone.
///
/// [`GridView::projected`](crate::GridView::projected) makes a view take and give the game's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Projection(Option<Arc<(NavPlane, GridSettings)>>);

pub(crate) static UNPROJECTED: Projection = Projection(None);

impl Projection {
    /// For a grid with these settings, which are in metres, that lies in a plane.
    pub fn new(plane: NavPlane, settings: &GridSettings) -> Result<Self, InputError> {
        plane.validate()?;
        let settings = Mapping { plane, is_to_grid: false }.map(settings.clone());
        Ok(Self(Some(Arc::new((plane, settings)))))
    }

    /// The plane, if there is one.
    #[inline]
    pub fn plane(&self) -> Option<&NavPlane> {
        self.0.as_ref().map(|known| &known.0)
    }

    /// The grid's settings in the plane's units, if there is one.
    pub fn settings(&self) -> Option<&GridSettings> {
        self.0.as_ref().map(|known| &known.1)
    }

    /// The way from the plane to the grid, if there is one.
    #[inline]
    pub fn inward(&self) -> Option<Mapping> {
        self.plane().map(|plane| Mapping { plane: *plane, is_to_grid: true })
    }

    /// The way back.
    #[inline]
    pub fn outward(&self) -> Option<Mapping> {
        self.inward().map(Mapping::reversed)
    }

    /// A value of the game's, in the grid's coordinates.
    #[inline]
    pub fn to_grid<T: Planar>(&self, value: T) -> T {
        if let Some(by) = self.inward() { by.map(value) } else { value }
    }

    /// A value of the grid's, in the game's coordinates.
    #[inline]
    pub fn to_game<T: Planar>(&self, value: T) -> T {
        if let Some(by) = self.outward() { by.map(value) } else { value }
    }

    /// Gives a length that was left at its `default`, which is in metres, the game's units.
    pub fn scale_default(&self, length: &mut f32, default: f32) {
        if *length == default {
            *length = self.to_game(default);
        }
    }

    /// The same for each length of the settings.
    #[must_use]
    pub fn scale_defaults(&self, mut settings: GridSettings) -> GridSettings {
        for_each_length(&mut settings, |length, default| self.scale_default(length, default));
        settings
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};

    use super::*;
    use crate::lattice::bounds::Bounds;

    fn projection(rows_down: bool) -> Projection {
        let plane = NavPlane::xy().with_units_per_metre(16.0).with_origin(Vec2::new(-8.0, 40.0));
        Projection::new(plane.with_rows_down(rows_down), &GridSettings::default()).unwrap()
    }

    #[test]
    fn a_point_loses_its_z_and_nothing_else() {
        for (rows_down, z) in [(false, 2.0), (true, -2.0)] {
            let on_grid = projection(rows_down).to_grid(Vec3::new(40.0, 72.0, f32::NAN));
            assert_eq!(on_grid, Vec3::new(3.0, 0.0, z));
            assert_eq!(projection(rows_down).to_game(on_grid), Vec3::new(40.0, 72.0, 0.0));
        }
    }

    #[test]
    fn a_box_stays_in_order_or_out_of_it() {
        for projection in [false, true].map(projection) {
            let (low, high) = (Vec3::ZERO, Vec3::new(16.0, 64.0, 0.0));
            let on_grid = projection.to_grid(Bounds::new(low, high));
            assert_eq!(on_grid.size(), Vec3::new(1.0, 2.0, 4.0));
            assert!(projection.to_game(on_grid).contains(high.with_z(999.0)));
            assert!(!projection.to_grid(Bounds::new(high.with_x(0.0), low)).is_valid());
        }
    }

    #[test]
    fn only_lengths_that_were_left_alone_are_scaled_and_only_once() {
        let scaled = projection(false).scale_defaults(GridSettings::default().with_cell_size(8.0));
        assert_eq!((scaled.cell_size, scaled.profiles[0].radius), (8.0, 6.4));
        assert_eq!(projection(false).scale_defaults(scaled.clone()), scaled);
        assert_eq!(projection(false).to_grid(scaled), GridSettings::default().with_cell_size(0.5));
    }
}
