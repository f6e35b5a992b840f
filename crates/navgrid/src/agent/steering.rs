//! The velocity that a walker wants, and how fast it may take it up.

use glam::Vec2;

use super::gait::Gait;

/// Metres by which a walker may swing wide of its line after a corner.
pub const SWING: f32 = 0.25;
/// Seconds in which a follower makes up a gap. Shorter, and it would copy every jolt.
const EASING: f32 = 0.2;

/// What lies before a walker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    pub to_corner: Vec2,
    /// The way on from there. `None` at the end, or at a link.
    pub heading_after: Option<Vec2>,
    /// Metres to where it is to stop, or to fall in with its goal. Negative if it is past that.
    pub to_stop: f32,
    pub goal_velocity: Option<Vec2>,
}

/// How a walker would go if it were alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wish {
    /// A unit vector, or zero.
    pub heading: Vec2,
    pub speed: f32,
    /// Metres that it goes this way.
    pub reach: f32,
}

impl Wish {
    #[inline]
    pub fn velocity(&self) -> Vec2 {
        self.heading * self.speed
    }
}

#[inline]
pub fn wish_for(course: &Course, gait: &Gait, top_speed: f32, seconds: f32) -> Wish {
    let distance = course.to_corner.length();
    if distance < 1e-6 {
        return Wish::default();
    }
    let heading = course.to_corner / distance;
    // The speed from which it can slow to `end` within `metres`.
    let braking = |metres: f32, end: f32| match metres > 0.0 {
        true => (end * end + 2.0 * gait.acceleration * metres).sqrt(),
        false => end,
    };
    let mut speed = match course.goal_velocity {
        _ if gait.passing => top_speed,
        Some(velocity) => {
            let closing = braking(course.to_stop, 0.0).min(course.to_stop / EASING.max(seconds));
            velocity.dot(heading).max(0.0) + closing
        }
        None => braking(course.to_stop, 0.0).min(course.to_stop / seconds),
    };
    match course.heading_after {
        Some(after) => {
            let sharpness =
                if heading.dot(after) < 0.0 { 1.0 } else { heading.perp_dot(after).abs() };
            speed = speed.min(braking(distance, braking(SWING, 0.0) / sharpness));
        }
        None => speed = speed.min(distance / seconds),
    }
    let reach = if gait.passing { distance } else { distance.min(course.to_stop.max(0.0)) };
    Wish { heading, speed: speed.clamp(0.0, top_speed), reach }
}

/// Takes up `wanted` as fast as the acceleration allows, for a body that has `reach` metres to go.
#[inline]
pub fn accelerate(
    velocity: Vec2,
    wanted: Vec2,
    reach: f32,
    acceleration: f32,
    seconds: f32,
) -> Vec2 {
    let budget = acceleration * seconds;
    if velocity.distance_squared(wanted) <= budget * budget {
        return wanted;
    }
    let speed = wanted.length();
    if speed < 1e-6 {
        return velocity.move_towards(Vec2::ZERO, budget);
    }
    let heading = wanted / speed;
    let (along, across) = (velocity.dot(heading), velocity.dot(heading.perp()));
    // Drift is shed first, and in good time, or the body would orbit its corner.
    let grip = budget.max(across.abs() * 2.0 * velocity.length() * seconds / reach.max(1e-3));
    let drift = across - across.clamp(-grip, grip);
    let spare =
        (budget * budget - (across - drift) * (across - drift)).max(budget * budget / 4.0).sqrt();
    // Braking is planned ahead, so more of it than the budget means that it cannot wait.
    let pace = (along + spare).min(speed);
    (heading * pace + heading.perp() * drift).clamp_length_max(velocity.length().max(speed))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: f32 = 1.0 / 60.0;

    #[test]
    fn a_follower_at_its_place_matches_the_pace_of_its_goal() {
        let course = |to_stop| Course {
            to_corner: Vec2::X * 3.0,
            to_stop,
            goal_velocity: Some(Vec2::X * 0.5),
            ..Course::default()
        };
        let speed = |to_stop| wish_for(&course(to_stop), &Gait::default(), 3.0, FRAME).speed;
        assert_eq!([speed(-1.0), speed(0.0), speed(2.0)], [0.0, 0.5, 3.0]);
    }

    #[test]
    fn a_sluggish_body_brakes_for_a_sharp_corner_and_not_for_a_slight_one() {
        let speed = |after: Vec2| {
            let heading_after = Some(after.normalize());
            let course = Course {
                to_corner: Vec2::X * 0.1,
                heading_after,
                to_stop: 9.0,
                goal_velocity: None,
            };
            wish_for(&course, &Gait::default().with_acceleration(2.0), 3.0, FRAME).speed
        };
        assert!(speed(Vec2::Y) < 1.2 && speed(Vec2::new(10.0, 1.0)) == 3.0);
    }

    #[test]
    fn a_body_that_goes_sideways_does_not_orbit_its_corner() {
        let (mut place, mut velocity) = (Vec2::ZERO, Vec2::Y * 3.0);
        let reached = (0..240).any(|_| {
            let way = Vec2::X - place;
            velocity = accelerate(velocity, way.normalize() * 3.0, way.length(), 1.0, FRAME);
            place += velocity * FRAME;
            place.distance(Vec2::X) < 0.03
        });
        assert!(reached);
    }
}
