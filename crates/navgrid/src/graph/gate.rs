//! Doors that a walker may have opened.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::zone::{Footprint, Zone};
use crate::{
    error::InputError,
    lattice::{bounds::Bounds, panel::Panel},
    setters,
    settings::{area::Cost, grid::GridSettings, key::Key, profile::Profile},
    trig,
};

/// Names a gate to its owner. Paths and walkers hand it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct GateId(pub u64);

/// A door. Paths lead through it if their filter may open it, and otherwise round its leaves.
///
/// The floor under it must be walkable, so leave its `leaves` out of what is scanned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gate {
    /// The space that it fills when it is shut.
    pub doorway: Panel,
    /// Where its leaves are now, 64 at most. An open gate has none.
    pub leaves: Vec<Panel>,
    /// Only the holders of this key may open it.
    pub key: Option<Key>,
    /// Metres from the doorway that a waiting body leaves free, from 0 to 256.
    pub swing: f32,
    /// Seconds that a walker waits for it to move before giving it up, from 0.
    pub patience: f32,
    /// What its leaves cross when they shut, as far as that is known.
    pub(crate) sweep: Panel,
}

impl Gate {
    const MAX_LEAVES: usize = 64;

    /// A shut gate of one leaf, which anyone may open. It swings as far as it is wide.
    pub fn new(doorway: Panel) -> Self {
        let swing = doorway.size.xz().max_element();
        Self { doorway, leaves: vec![doorway], key: None, swing, patience: 4.0, sweep: doorway }
    }

    setters! {
        with_leaves(leaves: impl Into<Vec<Panel>>),
        with_swing(swing: f32),
        with_patience(patience: f32),
    }

    /// Sets [`key`](field@Self::key).
    #[must_use]
    pub fn with_key(self, name: &str) -> Self {
        Self { key: Some(Key::named(name)), ..self }
    }

    /// The same gate, standing open. A walker that stops between its doorway and where its leaves
    /// were goes on needing it.
    #[must_use]
    pub fn opened(self) -> Self {
        let sweep = self.sweep.holding(self.leaves.iter().flat_map(Panel::corners));
        Self { sweep, ..self.with_leaves([]) }
    }

    /// Whether it stands open.
    pub fn is_open(&self) -> bool {
        self.leaves.is_empty()
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self) -> Result<(), InputError> {
        self.doorway.validate().map_err(|error| error.inside("doorway"))?;
        InputError::check_range("leaves", self.leaves.len(), 0, Self::MAX_LEAVES)?;
        self.leaves.iter().try_for_each(Panel::validate).map_err(|error| error.inside("leaves"))?;
        InputError::check_range("swing", self.swing, 0.0, Panel::MAX_SIZE)?;
        InputError::check_range("patience", self.patience, 0.0, f32::INFINITY)
    }

    /// Whether its leaves leave room for every profile that fits the doorway, so that they could be
    /// scanned like any obstacle. A leaf that still swings or slides may leave room too.
    pub fn leaves_room(&self, settings: &GridSettings) -> bool {
        /// Room enough whatever the body, since a leaf's own thickness takes some of a doorway.
        const MOST_NEEDED: f32 = 0.8;
        let doorway = self.doorway;
        let [along, _] = doorway.axes();
        let floor = doorway.center.y - doorway.size.y / 2.0;
        let needs = |body: &Profile| 2.0 * body.radius + 0.4 * settings.cell_size;
        let [near_wall, far_wall] = [-1.0, 1.0].map(|side| {
            let shift = Vec3::AXES[along] * side * doorway.size[along];
            let turned = trig::unit_at(-doorway.yaw).rotate(shift.xz());
            Panel { center: doorway.center + Vec3::new(turned.x, shift.y, turned.y), ..doorway }
        });
        // There is room unless a chain of leaves, each too near the last, leads from wall to wall.
        let has_room = |body: &Profile| {
            let head = floor + body.height.min(doorway.size.y);
            let gap = needs(body).min(MOST_NEEDED * doorway.size[along]);
            let is_level = |leaf: &&Panel| leaf.is_between(floor + body.step, head);
            let mut apart: Vec<&Panel> = self.leaves.iter().filter(is_level).collect();
            let mut chain = vec![&near_wall];
            while let Some(last) = chain.pop() {
                if last.is_near(&far_wall, gap) {
                    return false;
                }
                chain.extend(apart.extract_if(.., |leaf| leaf.is_near(last, gap)));
            }
            true
        };
        let narrowest = settings.profiles.iter().map(needs).fold(f32::MAX, f32::min);
        let mut fitting = settings.profiles.iter();
        fitting.all(|body| needs(body) > doorway.size[along].max(narrowest) || has_room(body))
    }

    /// Boxes that hold its leaves, and all the ground from which a walker minds it.
    pub(crate) fn boxes(&self) -> impl Iterator<Item = Bounds> {
        self.leaves.iter().map(Panel::bounds).chain([self.doorway.bounds().grown(self.swing)])
    }

    /// Its leaves, as they keep out a body that may not open it.
    pub(crate) fn zones(&self, body: &Profile) -> impl Iterator<Item = Zone> {
        // What can be stepped onto stops nobody, so neither does a leaf's top in the floor above.
        let step = body.step + 0.01;
        self.leaves.iter().filter(move |leaf| leaf.size.y > step).map(move |leaf| {
            let center = leaf.center - Vec3::Y * step / 2.0;
            Zone::new(center, Footprint::Rectangle(leaf.size.xz()), Cost::Impassable)
                .with_yaw(leaf.yaw)
                .with_height(leaf.size.y - step)
        })
    }
}

impl Panel {
    /// Whether a body whose feet are at this height is level with it.
    pub(crate) fn is_level_with(&self, body: &Profile, floor: f32) -> bool {
        self.is_between(floor + body.step + 0.01, floor + body.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOORWAY: Panel =
        Panel { center: Vec3::new(0.0, 1.25, 0.0), size: Vec3::new(2.0, 2.5, 0.1), yaw: 0.0 };

    fn has_room(leaves: &[Panel], settings: &GridSettings) -> bool {
        Gate::new(DOORWAY).with_leaves(leaves).leaves_room(settings)
    }

    fn moved(x: f32, y: f32, z: f32) -> Panel {
        Panel { center: DOORWAY.center + Vec3::new(x, y, z), ..DOORWAY }
    }

    #[test]
    fn a_leaf_leaves_room_whichever_way_it_goes() {
        let swung = |angle: f32| moved(angle.cos() - 1.0, 0.0, -angle.sin()).with_yaw(angle);
        let cases = [
            ("slid", moved(0.8, 0.0, 0.0), moved(1.0, 0.0, 0.0)),
            ("raised", moved(0.0, 1.7, 0.0), moved(0.0, 1.9, 0.0)),
            ("sunk", moved(0.0, -2.0, 0.0), moved(0.0, -2.2, 0.0)),
            ("pushed back", moved(0.0, 0.0, 0.7), moved(0.0, 0.0, 1.05)),
            // The gap from the jamb to the leaf is 2 sin(angle).
            ("swung", swung(0.45), swung(0.55)),
        ];
        for (how, too_little, enough) in cases {
            let settings = GridSettings::default();
            assert!(!has_room(&[too_little], &settings) && has_room(&[enough], &settings), "{how}");
        }
    }

    #[test]
    fn the_room_is_for_the_widest_body_that_fits_the_doorway() {
        let with = |radius| {
            GridSettings::default()
                .with_profiles([Profile::default(), Profile::new("other").with_radius(radius)])
        };
        assert!(!has_room(&[moved(1.0, 0.0, 0.0)], &with(0.7)));
        assert!(has_room(&[moved(1.0, 0.0, 0.0)], &with(1.5)));
    }
}
