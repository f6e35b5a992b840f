//! Watches one platform's moves: when it has docked, and when it has stalled.

use bevy::prelude::*;

use super::components::NavPlatform;

/// Metres from a stop within which a platform is at it.
const AT_STOP: f32 = 0.25;
/// Metres a second under which it docks, and over which it has left.
const RESTING: (f32, f32) = (0.3, 0.6);
/// Seconds at a stop after which one that goes up and down is bobbing, and not passing.
const BOBBING: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stall {
    /// It is called, and does not move.
    Still,
    /// It is called, and moves, but docks nowhere.
    Adrift,
    /// It is there, and nobody gets on or off. It is tried again at this time.
    Blocked(f64),
    /// It keeps docking, but never at this stop, to which it is called. It is tried again at this time.
    Skips(usize, f64),
}

/// What is asked of a platform in this frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    None,
    Elsewhere,
    Here,
}

#[derive(Clone, Default)]
pub struct Vigil {
    pub docked: Option<usize>,
    pub stall: Option<Stall>,
    /// When it docked, or someone last got on or off, or nobody wanted anything.
    pub served_at: f64,
    /// The stop that it has been near, and the place at which it has stood, each since when.
    near: Option<(usize, f64)>,
    standing: (Vec3, f64),
    /// How often it has been found blocked since it was last of use.
    blocks: u32,
    aboard: u32,
    /// For each stop: how often it has docked elsewhere while it was called there.
    passed_over: Vec<usize>,
}

impl Vigil {
    /// Says whether it has just docked.
    pub fn follow(
        &mut self,
        platform: &NavPlatform,
        origin: Vec3,
        velocity: Vec3,
        now: f64,
    ) -> bool {
        let near = platform.stops.iter().position(|stop| stop.distance(origin) <= AT_STOP);
        self.near = near.map(|stop| self.near.filter(|old| old.0 == stop).unwrap_or((stop, now)));
        let most = if self.docked.is_some() { RESTING.1 } else { RESTING.0 };
        let rests = |(stop, since): &(usize, f64)| {
            velocity.xz().length() < most
                && (velocity.y.abs() < most || self.docked == Some(*stop) || now - since > BOBBING)
        };
        let docked = self.near.filter(rests).map(|(stop, _)| stop);
        if self.standing.0.distance(origin) > 2.0 * AT_STOP {
            self.standing = (origin, now);
            self.stall.take_if(|stall| !matches!(stall, Stall::Adrift | Stall::Skips(..)));
        }
        let has_docked = std::mem::replace(&mut self.docked, docked) != docked && docked.is_some();
        if has_docked {
            self.note_service(now);
        }
        has_docked
    }

    pub fn note_service(&mut self, now: f64) {
        (self.served_at, self.standing.1, self.blocks) = (now, now, 0);
        self.stall
            .take_if(|stall| !matches!(*stall, Stall::Skips(stop, _) if self.docked != Some(stop)));
    }

    /// Takes note of the stop that it was called to when it docked.
    pub fn note_docking(&mut self, called_to: Option<usize>, stops: usize) {
        self.passed_over.resize(stops, 0);
        for (stop, count) in self.passed_over.iter_mut().enumerate() {
            *count = if self.docked == Some(stop) {
                0
            } else {
                *count + usize::from(called_to == Some(stop))
            };
        }
    }

    /// The stall that begins now, if one does.
    pub fn judge(
        &mut self,
        platform: &NavPlatform,
        demand: Demand,
        aboard: u32,
        now: f64,
    ) -> Option<Stall> {
        let (patience, has_emptied) =
            (f64::from(platform.patience), aboard < std::mem::replace(&mut self.aboard, aboard));
        let has_ended = self
            .stall
            .take_if(|stall| match *stall {
                Stall::Blocked(until) => now >= until || has_emptied,
                Stall::Skips(_, until) => now >= until,
                _ => false,
            })
            .is_some();
        if demand == Demand::None || has_ended {
            self.served_at = now;
        }
        if demand != Demand::Elsewhere {
            self.standing.1 = now;
        }
        // Twice round all its stops leaves time for one that is slower than it says.
        let round = || {
            platform.stops.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>()
                / platform.speed
        };
        // A timetable gets to every stop in one trip there and back.
        let skipped = self.passed_over.iter().position(|count| *count > 2 * platform.stops.len());
        let stall = match demand {
            _ if self.stall.is_some() => return None,
            _ if let Some(stop) = skipped => {
                self.passed_over[stop] = 0;
                Stall::Skips(stop, now + 2.0 * patience)
            }
            Demand::Elsewhere if now - self.standing.1 > patience => Stall::Still,
            Demand::Elsewhere if now - self.served_at > 2.0 * (patience + f64::from(round())) => {
                Stall::Adrift
            }
            Demand::Here if now - self.served_at > patience => {
                // Each rest is longer, so that nobody is called back from the stairs for ever.
                self.blocks += 1;
                Stall::Blocked(now + patience * 2_f64.powi(self.blocks.min(8) as i32))
            }
            _ => return None,
        };
        Some(*self.stall.insert(stall))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The stops at which it docks and the stalls that begin, in a minute of this motion.
    fn watch(demand: Demand, height: impl Fn(f32) -> f32) -> (Vec<usize>, Vec<Stall>) {
        let (lift, mut vigil) =
            (NavPlatform::with_stops([0.0, 4.0, 8.0].map(|y| Vec3::Y * y)), Vigil::default());
        let (mut dockings, mut stalls) = (Vec::new(), Vec::new());
        for now in (0..1200).map(|frame| frame as f32 / 20.0) {
            let velocity = Vec3::Y * (height(now) - height(now - 0.1)) / 0.1;
            if vigil.follow(&lift, Vec3::Y * height(now), velocity, now.into()) {
                dockings.extend(vigil.docked);
            }
            stalls.extend(vigil.judge(&lift, demand, 0, now.into()));
        }
        (dockings, stalls)
    }

    #[test]
    fn it_docks_once_where_it_bobs_and_not_where_it_passes() {
        assert_eq!(watch(Demand::None, |now| 0.2 * (3.5 * now).sin()), (vec![0], vec![]));
        assert_eq!(watch(Demand::None, |now| (now - 1.0).clamp(0.0, 8.0)), (vec![0, 2], vec![]));
    }

    #[test]
    fn each_way_of_being_no_use_is_a_stall() {
        assert_eq!(watch(Demand::Elsewhere, |_| 2.0).1, [Stall::Still]);
        assert_eq!(watch(Demand::Elsewhere, |now| 2.0 + now.sin()).1, [Stall::Adrift]);
        assert!(
            matches!(watch(Demand::Here, |_| 4.0).1[..], [Stall::Blocked(until)] if (until - 45.0).abs() < 0.2)
        );
    }
}
