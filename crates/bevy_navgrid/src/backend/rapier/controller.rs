//! Drives Rapier's character controller.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use navgrid::{GridView, Profile};

use crate::{
    backend::contract::{Character, ControllerOrder},
    grid::nav_grid::NavGrid,
};

const TERMINAL_SPEED: f32 = 50.0;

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

pub fn read_controllers(
    mut characters: Query<(&mut Character, Option<&KinematicCharacterController>)>,
) {
    for (mut character, controller) in &mut characters {
        let owed = |controller: &KinematicCharacterController| {
            controller
                .translation
                .filter(|owed| owed.is_finite())
                .map_or(Vec3::ZERO, |owed| owed.with_y(0.0))
        };
        character.owed = controller.map(owed);
    }
}

/// Asks each controller to go its way, and to fall.
pub fn drive_controllers(
    mut characters: Query<(
        &mut Character,
        &mut KinematicCharacterController,
        Option<&KinematicCharacterControllerOutput>,
        Option<&RapierContextEntityLink>,
    )>,
    configurations: Query<&RapierConfiguration>,
    grid: Res<NavGrid>,
    time: Res<Time>,
) {
    let seconds = time.delta_secs();
    for (mut character, mut controller, output, context) in &mut characters {
        let Some(ControllerOrder { feet, way, profile }) = character.order.take() else { continue };
        let Ok(view) = grid.snapshot().view_or_default(profile.as_deref()) else { continue };
        let configuration = context.and_then(|context| configurations.get(context.0).ok());
        let gravity = configuration.map_or(9.81, |configuration| -configuration.gravity.y).max(0.0);
        let is_grounded = output.is_some_and(|output| output.grounded);
        character.fall_speed = (if is_grounded { 0.0 } else { character.fall_speed }
            + gravity * seconds)
            .min(TERMINAL_SPEED);
        let mut rise = -character.fall_speed * seconds;
        // Rapier's autostep gives up at the corner of a stair, but a body that pushes upwards slides over.
        if output.is_some_and(is_held_up)
            && let Some(height) = step_ahead(&view, feet, way)
        {
            (rise, character.fall_speed) = (height.min(way.xz().length()), 0.0);
        }
        *controller.translation.get_or_insert_default() += way.with_y(rise);
    }
}

fn is_held_up(output: &KinematicCharacterControllerOutput) -> bool {
    let wanted = output.desired_translation.xz();
    output.effective_translation.xz().dot(wanted) < 0.5 * wanted.length_squared()
}

/// The metres up to a floor just ahead that the grid lets the body step onto.
fn step_ahead(view: &GridView, feet: Vec3, way: Vec3) -> Option<f32> {
    let reach = way.with_y(0.0).try_normalize()? * (view.profile().radius + view.cell_size());
    let floors = [0.5, 0.75, 1.0]
        .into_iter()
        .filter_map(|share| view.ground_height_below(feet + reach * share));
    floors.map(|floor| floor - feet.y).reduce(f32::max).filter(|height| *height > 0.01)
}
