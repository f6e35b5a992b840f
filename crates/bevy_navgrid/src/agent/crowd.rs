//! Gathers everyone that agents avoid in this frame.

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{Avoidance, BodyId, InputError, Situation};

use super::{
    components::{LastSeen, NavAgent, NavAvoid},
    motion::NavMotion,
    report::Reporter,
    whereabouts::Leg,
};
use crate::{
    clock::Delta,
    grid::{
        access::Grids,
        pin::{Place, place_of},
    },
    placement::Placements,
    space::{Space, membership::Spaces, parts::EachMut},
    turns::Turns,
    warning::Warnings,
};

#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct AgentCrowd(navgrid::Crowd);

/// It reports too, since a second pass over the agents would cost more than either job.
pub fn gather(
    mut agents: Query<(Entity, (&NavAgent, &mut NavMotion))>,
    mut crowds: EachMut<AgentCrowd>,
    mut reporter: Reporter,
    mut bystanders: Bystanders,
    grids: Grids,
    turns: Turns,
) {
    crowds.iter().for_each(|(_, mut crowd)| crowd.clear());
    turns.take(
        &mut agents,
        #[inline(always)]
        |(entity, (agent, motion))| {
            let (motion, id) = (motion.into_inner(), BodyId(entity.to_bits()));
            motion.prefetch_ahead(3);
            if let Some(routine) = &*motion.routine
                && let Some(mut crowd) =
                    crowds.get(if routine.is_in_world { Space::WORLD } else { motion.space })
            {
                motion.walker.join_cruising(crowd.bypass_change_detection());
                return;
            }
            reporter.report(entity, agent, motion);
            let (Some(frame), Some(of)) = (&motion.frame, grids.get(motion.space)) else { return };
            let Some(view) = agent.view(of.grid.snapshot(), motion.walker.filter()) else { return };
            if let Some(Leg::Stride { push, beyond, .. }) = motion.leg() {
                // Those on both sides make room for it.
                for space in [of.space, beyond] {
                    let (into, body) =
                        (bystanders.spaces.frames.between(of.space, space), view.profile());
                    if let Some(mut crowd) =
                        crowds.get(space).filter(|_| agent.avoidance != Avoidance::Off)
                    {
                        crowd.add_named_bystander(
                            id,
                            into * frame.feet,
                            into.rotation * push,
                            body.radius,
                            body.height,
                        );
                    }
                }
            } else if let Some(mut crowd) = crowds.get(of.space) {
                motion.walker.set_id(id);
                motion.walker.join(
                    &Situation::new(view, &of.state.history, frame.gait, frame.seconds),
                    &mut crowd,
                );
            }
        },
    );
    bystanders.add_to(&mut crowds, &grids, &mut reporter.warnings);
    crowds.iter().for_each(|(_, mut crowd)| crowd.sort());
}

#[derive(SystemParam)]
pub struct Bystanders<'w, 's> {
    bodies: Query<'w, 's, (Entity, (&'static NavAvoid, &'static mut LastSeen)), Without<NavAgent>>,
    placements: Placements<'w, 's>,
    spaces: Spaces<'w, 's>,
    delta: Delta<'w>,
    turns: Turns<'w>,
}

impl Bystanders<'_, '_> {
    fn add_to(&mut self, crowds: &mut EachMut<AgentCrowd>, grids: &Grids, warnings: &mut Warnings) {
        /// Anything faster has been teleported.
        const TOP_SPEED: f32 = 100.0;
        self.turns.take(&mut self.bodies, |(entity, (body, mut last_seen))| {
            let last = last_seen.0.map(|last| last.space);
            let Some(place @ Place { space, point: feet }) =
                place_of(entity, body.origin_height, last, &self.spaces, &self.placements, grids)
            else {
                return;
            };
            if let Err(error) = body.validate().and(InputError::check_point("translation", feet)) {
                warnings.refuse(entity, "the `NavAvoid` is ignored", &error);
                return;
            }
            let velocity = last_seen
                .0
                .replace(place)
                .filter(|last| last.space == space)
                .map(|last| (feet - last.point) / self.delta.seconds());
            let velocity =
                velocity.filter(|velocity| velocity.length() < TOP_SPEED).unwrap_or_default();
            let Some(mut crowd) = crowds.get(space) else { return };
            let [radius, height] =
                self.spaces.frames.projection.to_grid([body.radius, body.height]);
            crowd.add_named_bystander(BodyId(entity.to_bits()), feet, velocity, radius, height);
        });
    }
}
