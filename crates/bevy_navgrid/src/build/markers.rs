use bevy::prelude::*;

/// With [`ScanArea::Anchors`](crate::ScanArea::Anchors), the world is scanned around the entities
/// that have this, and dropped behind them.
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
