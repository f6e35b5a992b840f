//! Lets an agent whose components are as they were skip the reading of them.

use bevy::prelude::*;

/// What a plain agent's next frame needs, if it only cruises on.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// Where the latest step put it.
    pub translation: Vec3,
    pub origin_height: f32,
    pub turn_rate: f32,
    /// The metres a second from which it turns to face its way.
    pub least_speed: f32,
    /// Whether it has a target, a patrol and a march. To lose one is no change to Bevy.
    pub orders: [bool; 3],
    /// Whether it is in no space and no plane, so that its `Transform` is its place on the grid.
    pub is_in_world: bool,
}

#[derive(Debug, Default, Deref, DerefMut)]
pub struct KeptRoutine(Option<Routine>);

/// A copy may be put beside other components than its original's.
impl Clone for KeptRoutine {
    fn clone(&self) -> Self {
        Self(None)
    }
}
