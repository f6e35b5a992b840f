use serde::{Deserialize, Serialize};

use crate::error::InputError;

/// A kind of ground, such as road or swamp. The settings give each name its [`Cost`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct Area(u32);

impl Area {
    /// Ground with no name, which costs 1.
    pub const PLAIN: Self = Self(0);

    /// The area of this name.
    pub const fn named(name: &str) -> Self {
        // A hash (FNV-1a) needs no registry, so scanned floors outlive any change of the costs.
        let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
        while at < name.len() {
            hash = (hash ^ name.as_bytes()[at] as u32).wrapping_mul(0x0100_0193);
            at += 1;
        }
        Self(if hash == 0 { 1 } else { hash })
    }

    /// A number that stands for it, and is the same in every release.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// What it takes to cross some ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Cost {
    /// A step costs its horizontal length times this, from 0.001 to 1,000,000.
    Times(f32),
    /// No path crosses it.
    Impassable,
}

impl Cost {
    pub(crate) fn multiplier(self) -> f32 {
        match self {
            Self::Times(multiplier) => multiplier,
            Self::Impassable => f32::INFINITY,
        }
    }

    pub(crate) fn validate(self, field: &str) -> Result<(), InputError> {
        match self {
            Self::Times(multiplier) => InputError::check_range(field, multiplier, 1e-3, 1e6),
            Self::Impassable => Ok(()),
        }
    }
}

impl From<f32> for Cost {
    fn from(multiplier: f32) -> Self {
        Self::Times(multiplier)
    }
}
