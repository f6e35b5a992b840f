//! Drives Rapier's character controller.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::prelude::*;

use super::NavMotion;
use crate::{GridView, Profile};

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

#[derive(SystemParam)]
pub struct Controllers<'w, 's> {
    controllers: Query<
        'w,
        's,
        (
            &'static mut KinematicCharacterController,
            Option<&'static KinematicCharacterControllerOutput>,
            Option<&'static RapierContextEntityLink>,
        ),
    >,
    configurations: Query<'w, 's, &'static RapierConfiguration>,
}

impl Controllers<'_, '_> {
    /// Asks the entity's controller to go `way`, and to fall. False if that is not how it moves:
    /// it has no controller, or there is no `way` since it is on a link.
    pub fn drive(
        &mut self,
        entity: Entity,
        motion: &mut NavMotion,
        way: Option<Vec3>,
        (view, feet): (&GridView, Vec3),
        seconds: f32,
    ) -> bool {
        let Ok((mut controller, output, context)) = self.controllers.get_mut(entity) else {
            return false;
        };
        let Some(way) = way else {
            motion.fall_speed = 0.0;
            return false;
        };
        let configuration = context.and_then(|context| self.configurations.get(context.0).ok());
        let gravity = configuration.map_or(9.81, |configuration| -configuration.gravity.y).max(0.0);
        let is_grounded = output.is_some_and(|output| output.grounded);
        motion.fall_speed = (if is_grounded { 0.0 } else { motion.fall_speed } + gravity * seconds)
            .min(TERMINAL_SPEED);
        let mut rise = -motion.fall_speed * seconds;
        // Rapier's autostep gives up at the corner of a stair, but a body that pushes upwards slides over.
        if output.is_some_and(is_held_up)
            && let Some(height) = step_ahead(view, feet, way)
        {
            (rise, motion.fall_speed) = (height.min(way.xz().length()), 0.0);
        }
        *controller.translation.get_or_insert_default() += way.with_y(rise);
        true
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
