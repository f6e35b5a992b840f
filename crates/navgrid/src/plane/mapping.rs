//! Takes values from a plane to the grid, or back.

use glam::Vec3;

use super::xy::NavPlane;
use crate::{lattice::bounds::Bounds, settings::grid::GridSettings};

/// One of the two directions between a [`NavPlane`] and the grid's metres.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub(super) plane: NavPlane,
    pub(super) is_to_grid: bool,
}

/// A value that a [`Projection`](crate::Projection) converts. A `Vec3` is a point, and an `f32` a
/// length, a speed or a cost.
pub trait Planar {
    /// The same, on the other side.
    #[must_use]
    fn mapped(self, by: Mapping) -> Self;
}

impl Mapping {
    /// Converts a value.
    pub fn map<T: Planar>(self, value: T) -> T {
        value.mapped(self)
    }

    /// Turns a direction, and keeps its length. What is across the plane is dropped.
    pub fn direction(self, way: Vec3) -> Vec3 {
        match self.is_to_grid {
            true => Vec3::new(way.x, 0.0, self.row_sign() * way.y),
            false => Vec3::new(way.x, self.row_sign() * way.z, 0.0),
        }
    }

    /// Converts a velocity, or the way from one point to another.
    pub fn vector(self, way: Vec3) -> Vec3 {
        self.direction(way).map(|part| self.map(part))
    }

    /// Converts a turn about the plane's z to one about the grid's Y, or back.
    pub fn angle(self, radians: f32) -> f32 {
        -self.row_sign() * radians
    }

    pub(crate) fn reversed(self) -> Self {
        Self { is_to_grid: !self.is_to_grid, ..self }
    }

    fn row_sign(self) -> f32 {
        if self.plane.rows_down { -1.0 } else { 1.0 }
    }
}

impl Planar for f32 {
    fn mapped(self, by: Mapping) -> Self {
        if by.is_to_grid {
            self / by.plane.units_per_metre
        } else {
            self * by.plane.units_per_metre
        }
    }
}

impl Planar for Vec3 {
    fn mapped(self, by: Mapping) -> Self {
        let origin = by.plane.origin.extend(0.0);
        if by.is_to_grid { by.vector(self - origin) } else { by.vector(self) + origin }
    }
}

/// Across the plane, a box holds every floor and every sprite.
impl Planar for Bounds {
    fn mapped(self, by: Mapping) -> Self {
        if self == Self::EVERYWHERE {
            return self;
        }
        let (across, rows) = if by.is_to_grid { (Vec3::Y, 2) } else { (Vec3::Z * 1e6, 1) };
        let finite = |corner: Vec3| by.map(corner).map(|part| part.clamp(f32::MIN, f32::MAX));
        let (mut min, mut max) = (finite(self.min), finite(self.max));
        if by.plane.rows_down {
            std::mem::swap(&mut min[rows], &mut max[rows]);
        }
        Self::new(min - across, max + across)
    }
}

impl Planar for GridSettings {
    fn mapped(mut self, by: Mapping) -> Self {
        for_each_length(&mut self, |length, _| *length = by.map(*length));
        self
    }
}

/// Visits each length of the settings, with its default.
pub(super) fn for_each_length(settings: &mut GridSettings, mut visit: impl FnMut(&mut f32, f32)) {
    let GridSettings { cell_size, search, profiles, .. } = GridSettings::default();
    visit(&mut settings.cell_size, cell_size);
    visit(&mut settings.search.fast_beyond, search.fast_beyond);
    visit(&mut settings.search.snap_horizontal, search.snap_horizontal);
    visit(&mut settings.search.snap_vertical, search.snap_vertical);
    for (body, usual) in settings.profiles.iter_mut().zip(profiles.iter().cycle()) {
        visit(&mut body.radius, usual.radius);
        visit(&mut body.height, usual.height);
        visit(&mut body.step, usual.step);
        visit(&mut body.drop, usual.drop);
        visit(&mut body.jump, usual.jump);
        visit(&mut body.climb, usual.climb);
    }
}

impl<T: Planar> Planar for Option<T> {
    fn mapped(self, by: Mapping) -> Self {
        self.map(|value| by.map(value))
    }
}

impl<T: Planar, E> Planar for Result<T, E> {
    fn mapped(self, by: Mapping) -> Self {
        self.map(|value| by.map(value))
    }
}

impl<T: Planar> Planar for Vec<T> {
    fn mapped(self, by: Mapping) -> Self {
        self.into_iter().map(|value| by.map(value)).collect()
    }
}

impl<T: Planar, const COUNT: usize> Planar for [T; COUNT] {
    fn mapped(self, by: Mapping) -> Self {
        self.map(|value| by.map(value))
    }
}
