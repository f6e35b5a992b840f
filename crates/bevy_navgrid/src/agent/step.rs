//! Moves and turns each agent.

use bevy::prelude::*;
use navgrid::Situation;

#[cfg(feature = "rapier")]
use super::controller::Controllers;
use super::{Movement, NavAgent, NavMotion, Throng, motion::Frame};
use crate::{NavGrid, grid::History};

pub(super) fn step(
    mut agents: Query<(Entity, &NavAgent, &mut NavMotion, &mut Transform)>,
    #[cfg(feature = "rapier")] mut controllers: Controllers,
    throng: Res<Throng>,
    grid: Res<NavGrid>,
    history: Res<History>,
    time: Res<Time>,
) {
    let seconds = time.delta_secs();
    for (_entity, agent, mut motion, mut transform) in &mut agents {
        let Some(Frame { gait, feet: from, ref parent }) = motion.frame else { continue };
        let parent = parent.as_deref().copied();
        let Ok(view) = grid.snapshot().view_or_default(agent.profile.as_deref()) else { continue };
        let _was_on_link = motion.walker.crossing().is_some();
        let feet = motion.walker.step(&Situation::new(view, &history, gait, seconds), &throng);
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
        #[cfg(feature = "rapier")]
        if agent.movement == Movement::Auto
            && controllers.drive(
                _entity,
                &mut motion,
                (!_was_on_link).then_some(way),
                (&view, from),
                seconds,
            )
        {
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
