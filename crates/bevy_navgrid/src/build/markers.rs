use bevy::prelude::*;
use navgrid::Bounds;

/// With [`ScanArea::Anchors`](crate::ScanArea::Anchors) or
/// [`EachAnchor`](crate::ScanArea::EachAnchor), the world is scanned around the entities that have
/// this, and dropped behind them.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[require(Transform)]
#[type_path = "bevy_navgrid::markers"]
pub struct NavAnchor;

/// The grid is not ready while any entity has this. Use it while a level is put together over
/// several frames, so that no request is answered through walls that have yet to arrive.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[type_path = "bevy_navgrid::markers"]
pub struct NavHold;

impl NavHold {
    /// A hold on one box of the world, such as a chunk that is streaming in. The grid stays ready,
    /// and only a query whose path, or the line between whose ends, runs into the box waits.
    pub fn within(bounds: Bounds) -> (Self, NavHoldBounds) {
        (Self, NavHoldBounds { bounds })
    }
}

/// Limits the [`NavHold`] on its entity to a box. See [`NavHold::within`].
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component)]
#[non_exhaustive]
pub struct NavHoldBounds {
    /// In the coordinates of the entity's space, which are the world's unless it is in a
    /// [`NavSpace`](crate::NavSpace).
    pub bounds: Bounds,
}
