//! Watches a goal: its floor, its velocity, and whether it is in range.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::situation::Situation;
use crate::search::{goal_range::GoalRange, query::PathQuery};

/// Seconds over which the goal's place, and then its velocity, are smoothed.
const SMOOTHING: f32 = 0.1;
/// A goal that goes further than this in a frame, at more than the speed below, has jumped.
const JUMP: f32 = 0.5;
const TOP_SPEED: f32 = 50.0;
/// Metres a second below which a goal is at rest.
const AT_REST: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct GoalWatch {
    pub point: Vec3,
    smoothed: Vec2,
    velocity: Vec2,
    /// The height of the goal's floor, if it has been looked up since the goal or the grid changed.
    floor: Option<Option<f32>>,
    /// Whether it was in sight at the last look.
    is_seen: bool,
}

impl GoalWatch {
    pub fn new(point: Vec3) -> Self {
        Self { point, smoothed: point.xz(), velocity: Vec2::ZERO, floor: None, is_seen: false }
    }

    /// Takes where the goal is in this frame, and says whether it has moved.
    #[inline]
    pub fn observe(&mut self, point: Vec3, seconds: f32) -> bool {
        let has_moved = point != self.point;
        if !has_moved && self.velocity == Vec2::ZERO {
            return false;
        }
        if !self.smoothed.is_finite() || point.distance(self.point) > JUMP.max(TOP_SPEED * seconds)
        {
            *self = Self::new(point);
            return true;
        }
        if seconds > 0.0 {
            let share = seconds / (SMOOTHING + seconds);
            let shift = (point.xz() - self.smoothed) * share;
            self.smoothed += shift;
            self.velocity += (shift / seconds - self.velocity) * share;
        }
        if has_moved {
            (self.point, self.floor) = (point, None);
        } else if self.velocity.length() < AT_REST / 10.0 {
            (self.smoothed, self.velocity) = (point.xz(), Vec2::ZERO);
        }
        has_moved
    }

    /// Whether not even a trace of motion is left.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.velocity == Vec2::ZERO
    }

    pub fn forget_floor(&mut self) {
        self.floor = None;
    }

    /// Its velocity, unless it is at rest.
    #[inline]
    pub fn velocity(&self) -> Option<Vec2> {
        (self.velocity.length_squared() > AT_REST * AT_REST).then_some(self.velocity)
    }

    /// The metres by which `feet` are out of range. Sight costs a ray, so it waits for `may_look`.
    pub fn excess(&mut self, now: &Situation, goal: &PathQuery, feet: Vec3, may_look: bool) -> f32 {
        let flat = match &goal.volume {
            Some(volume) => volume.bounds().nearest(feet).xz().distance(feet.xz()),
            None => goal.goal.xz().distance(feet.xz()),
        };
        // The exact gap needs the goal's floor, which is worth finding only nearby.
        if flat > goal.range + 1.0 {
            self.is_seen = false;
            return flat - goal.range;
        }
        let floor = *self.floor.get_or_insert_with(|| floor_of(now, goal));
        let range = GoalRange::new(&now.view, goal, floor);
        let excess = range.distance(feet) - goal.range - 5e-3;
        if goal.in_sight && may_look {
            self.is_seen = range.is_seen_from(&now.view, feet);
        }
        if goal.in_sight && !self.is_seen { f32::INFINITY } else { excess }
    }
}

fn floor_of(now: &Situation, goal: &PathQuery) -> Option<f32> {
    let floor = goal.volume.is_none().then(|| now.view.snap(goal.goal)).flatten();
    floor.map(|floor| now.view.height_at(floor))
}

/// The distance that a goal's range is compared with.
pub fn gap_to(now: &Situation, goal: &PathQuery, feet: Vec3) -> f32 {
    GoalRange::new(&now.view, goal, floor_of(now, goal)).distance(feet)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn velocity_after(frames: u32, place: impl Fn(u32) -> f32) -> Option<f32> {
        let mut watch = GoalWatch::new(Vec3::X * place(0));
        (1..=frames).for_each(|frame| _ = watch.observe(Vec3::X * place(frame), 1.0 / 144.0));
        watch.velocity().map(|velocity| velocity.x)
    }

    #[test]
    fn a_goal_that_moves_on_a_slower_clock_has_an_even_velocity() {
        for frames in 144..160 {
            let speed = velocity_after(frames, |frame| (frame * 64 / 144) as f32 * 2.0 / 64.0);
            assert!((speed.unwrap() - 2.0).abs() < 0.05, "{speed:?}");
        }
    }

    #[test]
    fn trembling_jumping_and_stopping_are_no_motion() {
        assert_eq!(velocity_after(200, |frame| (frame % 2) as f32 * 0.1), None);
        assert_eq!(velocity_after(12, |frame| (frame / 10) as f32 * 5.0), None);
        assert_eq!(velocity_after(250, |frame| frame.min(100) as f32 * 0.02), None);
    }
}
