//! The rules that can refuse a surface.

use std::fmt;

/// Why a profile may not stand on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::scan::explain")]
pub enum Refusal {
    /// It slopes more than the profile allows.
    TooSteep,
    /// There is less headroom than the profile's height.
    LowCeiling,
    /// It lies inside a solid collider.
    InsideSolid,
    /// The body would touch something.
    NearWall,
    /// It is within the radius of a drop or of ground that is too steep.
    NearEdge,
    /// It is the top of an obstacle.
    OnObstacle,
    /// It is the back of a triangle.
    BackFace,
    /// Its area, or a zone over it, is impassable.
    Impassable,
    /// It would do, but lies outside the scanned area.
    NotScanned,
    /// A gate or a zone keeps out those who lack its key.
    Locked,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::TooSteep => "too steep",
            Self::LowCeiling => "low ceiling",
            Self::InsideSolid => "inside a solid",
            Self::NearWall => "too near a wall",
            Self::NearEdge => "too near an edge",
            Self::OnObstacle => "on an obstacle",
            Self::BackFace => "the back of a triangle",
            Self::Impassable => "an impassable area or zone",
            Self::NotScanned => "outside the scanned area",
            Self::Locked => "locked",
        })
    }
}
