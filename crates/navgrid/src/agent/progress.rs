//! Notices when a walker gets nowhere, from what its body did.

use glam::Vec2;

/// Seconds without progress after which it is stuck.
pub const STUCK_AFTER: f32 = 2.5;
/// Getting on means gaining as much as this many seconds at the wanted speed would.
const WORTH_NOTING: f32 = 0.125;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Metres along the way since it last got on.
    gained: f32,
    /// Where that has brought it, from there.
    shift: Vec2,
    /// Seconds of trying since then.
    pub stalled: f32,
}

impl Progress {
    /// Takes how the body moved in one frame, and the heading and speed that were wanted.
    #[inline]
    pub fn note(&mut self, shift: Vec2, heading: Vec2, wanted_speed: f32, seconds: f32) {
        let enough = wanted_speed * WORTH_NOTING;
        // Lost ground has to be made up, or to and fro would count. A long shove is forgiven.
        self.gained = (self.gained + shift.dot(heading)).max(-2.0 * enough);
        self.shift += shift;
        self.stalled += seconds;
        // One whose heading turns with each push gains all the time, and stays where it is.
        if self.gained >= enough && self.shift.length_squared() >= enough * enough / 4.0 {
            *self = Self::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes the speed and the heading along one line, for each frame.
    fn longest_stall(motion_in: impl Fn(u32) -> (f32, f32)) -> f32 {
        let mut progress = Progress::default();
        let stalls = (0..300).map(|frame| {
            let (speed, heading) = motion_in(frame);
            progress.note(Vec2::X * speed / 60.0, Vec2::X * heading, 3.0, 1.0 / 60.0);
            progress.stalled
        });
        stalls.fold(0.0, f32::max)
    }

    #[test]
    fn a_slow_walk_is_progress_and_rocking_is_none() {
        assert!(longest_stall(|_| (1.0, 1.0)) < 0.4);
        assert!(longest_stall(|frame| (if frame % 10 < 5 { 3.0 } else { -3.0 }, 1.0)) > 4.9);
    }

    #[test]
    fn rocking_is_no_progress_if_the_heading_rocks_too_and_turning_back_is() {
        let turning_after = |frames: u32| {
            move |frame: u32| if frame % (2 * frames) < frames { (1.0, 1.0) } else { (-1.0, -1.0) }
        };
        assert!(longest_stall(turning_after(5)) > 4.9 && longest_stall(turning_after(100)) < 0.6);
    }
}
