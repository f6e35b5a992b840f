//! The plugin's time.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};

/// The plugin's own time. It goes on while the game is paused, but not in lockstep.
#[derive(Resource, Clone, Default)]
pub struct Clock {
    /// Counts the runs of the sync schedule, from 1.
    pub frame: u64,
    pub seconds: f64,
}

/// It is there only in lockstep.
#[derive(Resource, Default)]
pub struct Lockstep {
    /// The length of the tick that runs, or ran last.
    pub tick: Duration,
}

/// The game time that this frame or tick covers.
#[derive(SystemParam)]
pub struct Delta<'w> {
    time: Res<'w, Time>,
    lockstep: Option<Res<'w, Lockstep>>,
}

impl Delta<'_> {
    #[inline]
    pub fn get(&self) -> Duration {
        self.lockstep.as_ref().map_or(self.time.delta(), |lockstep| lockstep.tick)
    }

    #[inline]
    pub fn seconds(&self) -> f32 {
        self.get().as_secs_f32()
    }
}

pub(crate) fn tick(mut clock: ResMut<Clock>, delta: Delta, real: Res<Time<Real>>) {
    let is_paused = delta.get().is_zero() && delta.lockstep.is_none();
    clock.frame += 1;
    clock.seconds += if is_paused { real.delta() } else { delta.get() }.as_secs_f64();
}
