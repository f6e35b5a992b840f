//! Notices when a walker gets nowhere, from what its body did.

/// Seconds without progress after which it is stuck.
pub const STUCK_AFTER: f32 = 2.5;
/// Getting on means gaining as much as this many seconds at the wanted speed would.
const WORTH_NOTING: f32 = 0.125;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Metres along the way since it last got on.
    gained: f32,
    /// Seconds of trying since then.
    pub stalled: f32,
}

impl Progress {
    /// Takes the metres gained along the way in one frame, and the speed that was wanted.
    #[inline]
    pub fn note(&mut self, gained: f32, wanted_speed: f32, seconds: f32) {
        let enough = wanted_speed * WORTH_NOTING;
        // Lost ground has to be made up, or to and fro would count. A long shove is forgiven.
        self.gained = (self.gained + gained).max(-2.0 * enough);
        self.stalled += seconds;
        if self.gained >= enough {
            *self = Self::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longest_stall(speed_in: impl Fn(u32) -> f32) -> f32 {
        let mut progress = Progress::default();
        let stalls = (0..300).map(|frame| {
            progress.note(speed_in(frame) / 60.0, 3.0, 1.0 / 60.0);
            progress.stalled
        });
        stalls.fold(0.0, f32::max)
    }

    #[test]
    fn a_slow_walk_is_progress_and_rocking_is_none() {
        assert!(longest_stall(|_| 1.0) < 0.4);
        assert!(longest_stall(|frame| if frame % 10 < 5 { 3.0 } else { -3.0 }) > 4.9);
    }
}
