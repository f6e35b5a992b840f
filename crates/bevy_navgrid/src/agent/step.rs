//! Moves and turns each agent.

use bevy::prelude::*;
use navgrid::Situation;

use super::{
    components::{Movement, NavAgent},
    motion::{Frame, NavMotion},
    think::AgentCrowd,
};
use crate::{
    backend::contract::{Character, ControllerOrder},
    grid::{nav_grid::NavGrid, state::GridState},
};

pub(super) fn step(
    mut agents: Query<(&mut Character, &NavAgent, &mut NavMotion, &mut Transform)>,
    crowd: Res<AgentCrowd>,
    grid: Res<NavGrid>,
    state: Res<GridState>,
    time: Res<Time>,
) {
    let seconds = time.delta_secs();
    for (mut character, agent, mut motion, mut transform) in &mut agents {
        let Some(Frame { gait, feet: from, ref parent }) = motion.frame else { continue };
        let parent = parent.as_deref().copied();
        let Ok(view) = grid.snapshot().view_or_default(agent.profile.as_deref()) else { continue };
        let was_on_link = motion.walker.crossing().is_some();
        let feet = motion.walker.step(&Situation::new(view, &state.history, gait, seconds), &crowd);
        if agent.movement == Movement::Velocity {
            continue;
        }
        let way = feet - from;
        if agent.facing && way.xz().length() > 0.05 * agent.speed * seconds {
            let parent = parent.map_or(Quat::IDENTITY, |parent| parent.rotation());
            let wanted = parent.inverse() * Quat::from_rotation_y((-way.x).atan2(-way.z));
            let turned =
                transform.rotation.rotate_towards(wanted, (agent.turn_rate * seconds).min(7.0));
            if turned.is_finite() && turned != transform.rotation {
                transform.rotation = turned;
            }
        }
        // On a link the controller is passed over, since it would hold the body at the ledge.
        if was_on_link {
            character.fall_speed = 0.0;
        } else if agent.movement == Movement::Auto && character.owed.is_some() {
            character.order =
                Some(ControllerOrder { feet: from, way, profile: agent.profile.clone() });
            continue;
        }
        let origin = feet + Vec3::Y * agent.origin_height;
        let local =
            parent.map_or(origin, |parent| parent.affine().inverse().transform_point3(origin));
        if way != Vec3::ZERO && local.is_finite() {
            transform.translation = local;
        }
    }
}
