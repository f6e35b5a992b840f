use bevy::prelude::*;

/// The plugin's own time, which goes on while the game is paused.
#[derive(Resource, Default)]
pub struct Clock {
    /// Counts the runs of the sync schedule, from 1.
    pub frame: u64,
    pub seconds: f64,
}

pub(crate) fn tick(mut clock: ResMut<Clock>, game: Res<Time>, real: Res<Time<Real>>) {
    clock.frame += 1;
    clock.seconds +=
        if game.delta().is_zero() { real.delta_secs_f64() } else { game.delta_secs_f64() };
}
