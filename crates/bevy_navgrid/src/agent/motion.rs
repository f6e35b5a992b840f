//! What the plugin tells about an agent.

use bevy::prelude::*;
use navgrid::{Gait, PathError, WalkState, Walker};

use super::goal::NavTarget;
use crate::grid::id::NavId;

/// What an agent is doing. It changes only when the state does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub enum NavAgentState {
    /// It has no target.
    #[default]
    Idle,
    /// It waits for a path, or for the grid.
    Waiting,
    /// It is on its way, or would be if it were not paused.
    Moving,
    /// It is crossing a link.
    OnLink,
    /// It is within range of its target.
    Arrived,
    /// Other agents are in its way, or have filled the space around its target.
    HeldBack,
    /// No route leads to its target, and it has gone as far as it will.
    Unreachable,
    /// It gets nowhere, though it keeps trying.
    Stuck,
}

impl NavAgentState {
    pub(super) fn of(state: WalkState) -> Self {
        match state {
            WalkState::Waiting => Self::Waiting,
            WalkState::Moving => Self::Moving,
            WalkState::OnLink => Self::OnLink,
            WalkState::Arrived => Self::Arrived,
            WalkState::HeldBack => Self::HeldBack,
            WalkState::Unreachable => Self::Unreachable,
            WalkState::Stuck => Self::Stuck,
            _ => Self::Idle,
        }
    }
}

/// An agent's velocity and route.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(opaque, Component, Default)]
pub struct NavMotion {
    pub(super) walker: Walker,
    /// The target of the last frame, and whether it could be found.
    pub(super) target: Option<(NavTarget, bool)>,
    /// What the step needs of this frame's thinking. `None` if the agent sits the frame out.
    pub(super) frame: Option<Frame>,
    pub(super) has_asked: bool,
    /// The queries that new orders have replaced since one was last answered.
    pub(super) overtaken: u8,
    /// Why it cannot walk at all.
    pub(super) refusal: Option<Box<PathError>>,

    /// Its feet and its goal, between which there must be scanned ground.
    pub(crate) journey: Option<[Vec3; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub gait: Gait,
    pub feet: Vec3,
    /// Boxed, since few agents have one and a crowd's time goes on fetching memory.
    pub parent: Option<Box<GlobalTransform>>,
}

impl NavMotion {
    /// The velocity that it wants, in metres a second and in world space.
    pub fn velocity(&self) -> Vec3 {
        if self.frame.is_some() { self.walker.velocity() } else { Vec3::ZERO }
    }

    /// Metres to the end of its route, if it has one.
    pub fn remaining_distance(&self) -> Option<f32> {
        self.walker.remaining_distance()
    }

    /// The corners of its route that are still before it.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.walker.corners()
    }

    /// Why it cannot get to its target, if it cannot.
    pub fn failure(&self) -> Option<&PathError> {
        self.refusal.as_deref().or(self.walker.failure())
    }

    /// The entity of the link that it is on.
    pub fn link(&self) -> Option<Entity> {
        self.walker.crossing()?.link.entity()
    }

    /// Tells the agent that the game has carried it over its link. It goes on from where it is.
    pub fn finish_link(&mut self) {
        self.walker.finish_link();
    }
}
