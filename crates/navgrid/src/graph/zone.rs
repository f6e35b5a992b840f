//! Volumes that change what floors cost.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::{
    error::InputError,
    lattice::{bounds::Bounds, catalog::Placed, rect::CellRect},
    setters,
    settings::{area::Cost, grid::GridSettings, key::Key, profile::Profile},
    trig,
};

/// Names a zone to its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ZoneId(pub u64);

/// The outline of a zone, seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::grid::zone")]
pub enum Footprint {
    /// A circle of this radius.
    Circle(f32),
    /// A rectangle of this full size along x and z.
    Rectangle(Vec2),
}

/// A volume that changes the cost of the floors in it, or keeps bodies out.
///
/// A floor costs its area's multiplier times that of the costliest zone over it. An impassable
/// zone beats all others, and keeps out the whole body as a wall does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::grid::zone")]
pub struct Zone {
    /// The middle of the volume.
    pub center: Vec3,
    /// Its outline.
    pub footprint: Footprint,
    /// Its turn about the Y axis, in radians.
    pub yaw: f32,
    /// Its full height in metres, half above `center` and half below.
    pub height: f32,
    /// What it costs to cross.
    pub cost: Cost,
    /// It does not exist for the holders of this key.
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub unless_key: Option<Key>,
}

impl Placed for Zone {
    fn boxes(&self) -> impl Iterator<Item = Bounds> {
        std::iter::once(self.bounds())
    }
}

impl Zone {
    /// A zone 2 m high.
    pub fn new(center: Vec3, footprint: Footprint, cost: impl Into<Cost>) -> Self {
        Self { center, footprint, yaw: 0.0, height: 2.0, cost: cost.into(), unless_key: None }
    }

    setters! { with_yaw(yaw: f32), with_height(height: f32) }

    /// Sets [`unless_key`](field@Self::unless_key).
    #[must_use]
    pub fn unless_key(self, name: &str) -> Self {
        Self { unless_key: Some(Key::named(name)), ..self }
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        InputError::check_point("center", self.center)?;
        InputError::check_range("yaw", self.yaw, -1e9, 1e9)?;
        InputError::check_range("height", self.height, 0.0, 1e9)?;
        let size = match self.footprint {
            Footprint::Circle(radius) => Vec2::splat(radius),
            Footprint::Rectangle(size) => size,
        };
        InputError::check_range("footprint", size.x, 0.0, 1e9)?;
        InputError::check_range("footprint", size.y, 0.0, 1e9)?;
        self.cost.validate("cost")
    }

    /// The smallest box that holds the zone.
    pub fn bounds(&self) -> Bounds {
        let half = match self.footprint {
            Footprint::Circle(radius) => Vec2::splat(radius),
            Footprint::Rectangle(size) => {
                let turn = trig::unit_at(self.yaw).abs();
                Vec2::new(size.dot(turn), size.dot(turn.yx())) / 2.0
            }
        };
        Bounds::around(self.center, Vec3::new(half.x, self.height / 2.0, half.y))
    }

    /// The columns that the zone can bear on, for any profile.
    pub(crate) fn columns(&self, settings: &GridSettings) -> CellRect {
        let margin = if self.cost == Cost::Impassable { settings.rim() } else { 0 };
        CellRect::touching(self.bounds(), settings.cell_size).grown(margin)
    }

    /// A test of whether the zone applies to a body whose feet are at a cell's centre.
    pub(crate) fn coverage(&self, body: &Profile, cell_size: f32) -> impl Fn(Vec3) -> bool + use<> {
        let (zone, body_height) = (*self, body.height);
        let turn = trig::unit_at(self.yaw);
        let (half_cell, needed) = (cell_size * 0.499, body.radius * 0.86);
        // A path runs between centres, so they keep a little further off than it has to.
        let reach = if half_cell >= needed {
            body.radius
        } else {
            body.radius.max(libm::hypotf(needed, half_cell))
        };
        let outline = self.bounds().size().xz() / 2.0;
        move |feet| {
            let (offset, rise) = ((feet - zone.center).xz(), feet.y - zone.center.y);
            let (distance, touches_cell) = match zone.footprint {
                Footprint::Circle(radius) => (
                    offset.length() - radius,
                    (offset.abs() - half_cell).max(Vec2::ZERO).length() <= radius,
                ),
                Footprint::Rectangle(size) => {
                    let outside = turn.rotate(offset).abs() - size / 2.0;
                    let overlaps = outside.max_element() <= half_cell * turn.abs().element_sum()
                        && (offset.abs() - outline).max_element() <= half_cell;
                    (outside.max(Vec2::ZERO).length(), overlaps)
                }
            };
            let half_height = zone.height / 2.0;
            match zone.cost {
                Cost::Impassable => {
                    (distance < reach || touches_cell)
                        && rise <= half_height
                        && rise + body_height >= -half_height
                }
                Cost::Times(_) => distance <= 0.0 && rise.abs() <= half_height,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coverage(zone: Zone, cell_size: f32) -> impl Fn(f32, f32, f32) -> bool {
        let covers = zone.coverage(&Profile::default(), cell_size);
        move |x, y, z| covers(Vec3::new(x, y, z))
    }

    #[test]
    fn a_cost_applies_to_feet_inside_the_volume() {
        let covers = coverage(Zone::new(Vec3::ZERO, Footprint::Circle(1.0), 2.0), 0.25);
        assert!(covers(0.99, 0.99, 0.0));
        assert!(!covers(1.01, 0.0, 0.0) && !covers(0.0, 1.01, 0.0) && !covers(0.0, -1.01, 0.0));
    }

    #[test]
    fn an_impassable_zone_keeps_out_shoulders_and_head() {
        let covers =
            coverage(Zone::new(Vec3::ZERO, Footprint::Circle(1.0), Cost::Impassable), 0.25);
        assert!(covers(1.39, 0.0, 0.0) && covers(0.0, -2.79, 0.0));
        assert!(!covers(1.41, 0.0, 0.0) && !covers(0.0, -2.81, 0.0) && !covers(0.0, 1.01, 0.0));
    }

    #[test]
    fn a_thin_impassable_zone_cannot_slip_between_large_cells() {
        let fence =
            Zone::new(Vec3::ZERO, Footprint::Rectangle(Vec2::new(0.1, 9.0)), Cost::Impassable);
        let covers = coverage(fence, 2.0);
        assert!(covers(1.0, 0.0, 0.0) && !covers(1.1, 0.0, 0.0));
    }

    #[test]
    fn yaw_turns_a_rectangle_as_a_rotation_about_y_does() {
        let zone =
            Zone::new(Vec3::ZERO, Footprint::Rectangle(Vec2::new(6.0, 1.0)), 2.0).with_yaw(0.5);
        let (covers, tip) =
            (coverage(zone, 0.25), glam::Quat::from_rotation_y(0.5) * Vec3::X * 2.9);
        assert!(covers(tip.x, 0.0, tip.z) && !covers(tip.x, 0.0, -tip.z));
        assert!(zone.bounds().max.abs_diff_eq(Vec3::new(2.8725, 1.0, 1.8771), 1e-3));
    }

    #[test]
    fn a_negative_size_is_refused_by_name() {
        let zone = Zone::new(Vec3::ZERO, Footprint::Rectangle(Vec2::new(1.0, -1.0)), 2.0);
        assert_eq!(zone.validate().unwrap_err().field, "footprint");
    }
}
