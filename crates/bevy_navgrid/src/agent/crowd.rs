//! Gathers everyone that agents avoid in this frame.

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{BodyId, InputError, Situation};

use super::{
    components::{LastSeen, NavAgent, NavAvoid},
    motion::NavMotion,
    report::Reporter,
};
use crate::{
    grid::{nav_grid::NavGrid, state::GridState},
    placement::Placements,
    warning::Warnings,
};

#[derive(Resource, Default, Deref, DerefMut)]
pub struct AgentCrowd(navgrid::Crowd);

/// It reports too, since a second pass over the agents would cost more than either job.
pub fn gather(
    mut agents: Query<(Entity, &NavAgent, &mut NavMotion)>,
    mut crowd: ResMut<AgentCrowd>,
    mut reporter: Reporter,
    mut bystanders: Bystanders,
    grid: Res<NavGrid>,
    state: Res<GridState>,
) {
    crowd.clear();
    for (entity, agent, motion) in &mut agents {
        let motion = motion.into_inner();
        if motion.routine.is_some() {
            motion.walker.join_cruising(&mut crowd);
            continue;
        }
        reporter.report(entity, agent, motion);
        if let Some(frame) = &motion.frame
            && let Some(view) = agent.view(grid.snapshot(), motion.walker.filter())
        {
            motion.walker.set_id(BodyId(entity.to_bits()));
            motion
                .walker
                .join(&Situation::new(view, &state.history, frame.gait, frame.seconds), &mut crowd);
        }
    }
    bystanders.add_to(&mut crowd, &mut reporter.warnings);
    crowd.sort();
}

#[derive(SystemParam)]
pub struct Bystanders<'w, 's> {
    bodies: Query<'w, 's, (Entity, &'static NavAvoid, &'static mut LastSeen), Without<NavAgent>>,
    placements: Placements<'w, 's>,
    time: Res<'w, Time>,
}

impl Bystanders<'_, '_> {
    fn add_to(&mut self, crowd: &mut navgrid::Crowd, warnings: &mut Warnings) {
        /// Anything faster has been teleported.
        const TOP_SPEED: f32 = 100.0;
        for (entity, body, mut last_seen) in &mut self.bodies {
            let Some(transform) = self.placements.of(entity) else { continue };
            let feet = transform.translation() - Vec3::Y * body.origin_height;
            if let Err(error) = body.validate().and(InputError::check_point("translation", feet)) {
                warnings.refuse(entity, "the `NavAvoid` is ignored", &error);
                continue;
            }
            let velocity =
                last_seen.0.replace(feet).map(|last| (feet - last) / self.time.delta_secs());
            let velocity =
                velocity.filter(|velocity| velocity.length() < TOP_SPEED).unwrap_or_default();
            crowd.add_named_bystander(
                BodyId(entity.to_bits()),
                feet,
                velocity,
                body.radius,
                body.height,
            );
        }
    }
}
