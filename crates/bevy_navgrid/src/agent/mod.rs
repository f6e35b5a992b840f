//! The ECS face of [`navgrid::Walker`].

mod components;
#[cfg(feature = "rapier")]
mod controller;
mod events;
mod motion;
mod step;
mod target;
mod think;
#[cfg(feature = "rapier")]
mod volume;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

#[cfg(feature = "rapier")]
pub use self::controller::controller_for;
pub use self::{
    components::{Goal, Movement, NavAgent, NavAvoid, NavTarget},
    events::{AgentStuck, Arrived, GoalUnreachable, LinkCrossed, LinkReached, TargetLost},
    motion::{NavAgentState, NavMotion},
};
use crate::NavGridSystems;

/// Everyone that agents avoid in this frame.
#[derive(Resource, Default, Deref, DerefMut)]
struct Throng(navgrid::Crowd);

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (think::think, think::add_bystanders, step::step).chain();
    app.init_resource::<Throng>().add_observer(think::forget_removed).add_systems(
        schedule,
        systems.run_if(any_with_component::<NavAgent>).in_set(NavGridSystems::Agents),
    );
}
