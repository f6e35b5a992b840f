//! Drives Rapier's character controller.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use navgrid::Profile;

use super::carry::{Carrier, Contexts};
use crate::backend::{
    colliders::promise::TERMINAL_SPEED,
    contract::{Character, ControllerOrder},
};

/// Metres under the grid's floor to which a controller is told to fall at once.
const MOST_SUNK: f32 = 0.1;
/// Metres of fall that are just enough for Rapier to look for the ground.
const LEAST_FALL: f32 = 2e-5;
/// Seconds of moves that a controller may owe. If physics stays away for longer, the agent waits.
const MOST_OWED: f32 = 0.15;

/// A character controller that takes the steps and slopes that a profile's paths may lead over.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # use bevy_rapier3d::prelude::*;
/// let body = Profile::default();
/// World::new().spawn((
///     controller_for(&body),
///     Collider::capsule_y(body.height / 2.0 - body.radius, body.radius),
///     NavAgent::default().with_origin_height(body.height / 2.0),
/// ));
/// ```
pub fn controller_for(body: &Profile) -> KinematicCharacterController {
    let (slope, offset) = (body.slope.to_radians(), body.radius.max(0.1) / 20.0);
    // Rapier takes a step only if its edge meets the capsule within the slope limit this far on.
    let min_width = body.radius * (1.0 - slope.sin()) + 2.0 * offset;
    KinematicCharacterController {
        offset: CharacterLength::Absolute(offset),
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(body.step),
            min_width: CharacterLength::Absolute(min_width),
            include_dynamic_bodies: false,
        }),
        max_slope_climb_angle: slope,
        min_slope_slide_angle: slope,
        snap_to_ground: Some(CharacterLength::Absolute(body.step)),
        ..default()
    }
}

/// Asks each controller to go its way, and to fall.
pub fn drive_controllers(
    mut characters: Query<(
        &mut Character,
        &mut KinematicCharacterController,
        &mut Transform,
        Carrier,
    )>,
    contexts: Contexts,
) {
    for (mut character, mut controller, mut transform, carrier) in &mut characters {
        let Some(order @ ControllerOrder { way, seconds, .. }) = character.order.take() else {
            continue;
        };
        if character.owing_for > MOST_OWED
            || character.controller.is_some_and(|state| state.is_halted)
        {
            continue;
        }
        if let Some(local) =
            carrier.carry(&order, &controller, &mut character.carried_for, &contexts)
        {
            transform
                .reborrow()
                .map_unchanged(|transform| &mut transform.translation)
                .set_if_neq(local);
            character.fall_speed = 0.0;
            continue;
        }
        let gravity = carrier
            .configuration(&contexts)
            .map_or(9.81, |configuration| -configuration.gravity.y)
            .max(0.0);
        let falling = if carrier.is_grounded() { 0.0 } else { character.fall_speed };
        character.fall_speed = (falling + gravity * seconds).min(TERMINAL_SPEED);
        character.owed += way.with_y(0.0);
        character.owing_for += seconds;
        // Now and then Rapier's cast misses the floor. The body must not get far into it.
        let stands = carrier.is_grounded() && way.xz() == Vec2::ZERO;
        let furthest = match order.clearance {
            // On one spot the same cast misses again and again, and those falls would add up.
            Some(..=0.0) if stands => LEAST_FALL,
            Some(clearance) => clearance.max(0.0) + MOST_SUNK,
            None => f32::MAX,
        };
        *controller.translation.get_or_insert_default() +=
            way.with_y(-(character.fall_speed * seconds).min(furthest));
    }
}
