//! What the plugin tells about an agent.

use bevy::{
    ecs::entity::{EntityMapper, MapEntities},
    prelude::*,
};
use navgrid::{Gait, LinkCrossing, LinkId, PathError, Planar, WalkState, Walker};
use serde::{Deserialize, Serialize};

use super::{
    choice::Choice,
    order::Orders,
    plane::InPlane,
    routine::KeptRoutine,
    whereabouts::{Aboard, Leg, Whereabouts},
};
use crate::{grid::id::NavId, requests::workers::Ticket, space::Space};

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
    /// It waits for a gate to open.
    AtGate,
    /// It waits for a [`NavPlatform`](crate::NavPlatform), or for its turn to step to another space.
    AtPlatform,
    /// It rides a platform to its stop.
    Riding,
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
            WalkState::AtGate => Self::AtGate,
            _ => Self::Idle,
        }
    }
}

/// An agent's velocity and route. It can be cloned, and saved in a scene.
#[derive(Component, Reflect, Clone, Debug, Default, Serialize, Deserialize)]
#[reflect(opaque, Component, Default, Serialize, Deserialize)]
#[component(map_entities)]
#[repr(C, align(64))]
pub struct NavMotion {
    /// First, so that it shares a cache line with what the walker needs to cruise.
    #[serde(skip)]
    pub(crate) routine: KeptRoutine,

    pub(crate) walker: Walker,
    #[serde(skip, default = "Orders::loaded")]
    pub(crate) orders: Orders,
    /// What the step needs of this frame's thinking. `None` if the agent sits the frame out.
    #[serde(skip)]
    pub(super) frame: Option<Frame>,
    /// The request that it waits for.
    #[serde(skip)]
    pub(super) ticket: Option<Ticket>,
    /// Whether its order has changed since it was handed over at a link.
    #[serde(skip)]
    pub(super) is_diverted: bool,
    /// Why it cannot walk at all.
    #[serde(skip)]
    pub(super) refusal: Option<Box<PathError>>,
    /// What has yet to be reported, besides the walker's events.
    #[serde(skip)]
    pub(super) has_new_refusal: bool,
    #[serde(skip)]
    pub(super) has_lost_target: bool,
    /// Its feet and its goal, between which there must be scanned ground.
    #[serde(skip)]
    pub(crate) journey: Option<[Vec3; 2]>,
    /// What it has picked, for a target that is not one place.
    #[serde(skip)]
    pub(super) choice: Option<Box<Choice>>,
    #[serde(skip)]
    pub(crate) whereabouts: Option<Box<Whereabouts>>,
    #[serde(skip)]
    pub(crate) space: Space,
    #[serde(skip)]
    pub(super) in_plane: Option<Box<InPlane>>,
}

impl MapEntities for NavMotion {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.walker.map_links(|link| {
            link.entity().map_or(link, |entity| LinkId(mapper.get_mapped(entity).to_bits()))
        });
        self.orders.latest.iter_mut().for_each(|order| order.target.goal.map_entities(mapper));
    }
}

#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub gait: Gait,
    pub feet: Vec3,
    pub seconds: f32,
    /// Its orders, as a routine lists them, if only a change of its components can change those.
    pub plain_orders: Option<[bool; 3]>,
    /// Boxed, since few agents have one and a crowd's time goes on fetching memory.
    pub parent: Option<Box<GlobalTransform>>,
}

impl NavMotion {
    /// Asks the processor for the first cache `lines` of the agent that a query comes to a little later.
    /// They lie too far apart for it to foresee that. Past a table's end, this does no harm.
    #[inline(always)]
    pub(super) fn prefetch_ahead(&self, lines: usize) {
        const AHEAD: usize = 8;
        let later = std::ptr::from_ref(self).wrapping_add(AHEAD).cast::<[u8; 64]>();
        (0..lines).for_each(|line| branches::prefetch_read_data::<_, 0>(later.wrapping_add(line)));
    }

    /// Its velocity along the ground, in metres a second and along the world's axes. In a space that
    /// moves, it is relative to that.
    pub fn velocity(&self) -> Vec3 {
        self.in_world_axes(self.walker.velocity())
    }

    /// The velocity that it would have if nobody were in its way.
    pub fn wanted_velocity(&self) -> Vec3 {
        self.in_world_axes(self.walker.wanted_velocity())
    }

    fn in_world_axes(&self, walked: Vec3) -> Vec3 {
        let velocity = match self.leg() {
            _ if self.frame.is_none() => Vec3::ZERO,
            Some(Leg::Stride { velocity, .. }) => velocity,
            _ => walked,
        };
        let outward = self.in_plane.as_ref().and_then(|known| known.projection.outward());
        let velocity = outward.map_or(velocity, |by| by.vector(velocity));
        self.aboard().map_or(velocity, |aboard| aboard.pose.rotation * velocity)
    }

    fn in_game_units<T: Planar>(&self, value: T) -> T {
        if let Some(known) = &self.in_plane { known.projection.to_game(value) } else { value }
    }

    #[inline]
    pub(crate) fn aboard(&self) -> Option<&Aboard> {
        self.whereabouts.as_ref()?.aboard.as_ref()
    }

    #[inline]
    pub(crate) fn leg(&self) -> Option<Leg> {
        self.whereabouts.as_ref()?.leg
    }

    pub(crate) fn set_leg(&mut self, leg: Option<Leg>) {
        if let Some(known) = self.whereabouts.as_mut().filter(|known| known.leg != leg) {
            (known.leg, *self.routine) = (leg, None);
        }
    }

    /// It stands still until it next thinks, and forgets nothing.
    #[cfg(feature = "inspector")]
    pub(crate) fn sit_out(&mut self) {
        (*self.routine, self.frame) = (None, None);
    }

    /// A clone, for a snapshot that holds the agent's other components too.
    pub(crate) fn exact_copy(&self) -> Self {
        let mut copy = self.clone();
        *copy.routine = *self.routine;
        copy
    }

    /// The same in place, which leaves alone what the two walkers share.
    pub(crate) fn copy_exactly_from(&mut self, source: &Self) {
        let Self {
            routine,
            walker,
            orders,
            frame,
            ticket,
            is_diverted,
            refusal,
            has_new_refusal,
            has_lost_target,
            journey,
            choice,
            whereabouts,
            space,
            in_plane,
        } = self;
        (**routine, *ticket, *journey, *space) =
            (*source.routine, source.ticket, source.journey, source.space);
        (*is_diverted, *has_new_refusal, *has_lost_target) =
            (source.is_diverted, source.has_new_refusal, source.has_lost_target);
        walker.clone_from(&source.walker);
        orders.clone_from(&source.orders);
        frame.clone_from(&source.frame);
        refusal.clone_from(&source.refusal);
        choice.clone_from(&source.choice);
        whereabouts.clone_from(&source.whereabouts);
        in_plane.clone_from(&source.in_plane);
    }

    pub(crate) fn is_solid(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| frame.gait.solid)
    }

    /// Where its feet were before its latest step.
    pub(crate) fn last_feet(&self) -> Option<Vec3> {
        self.frame.as_ref().map(|frame| frame.feet)
    }

    /// Forgets all that it knew of a grid. `velocity` is in its space's coordinates.
    pub(crate) fn start_afresh(&mut self, velocity: Vec3) {
        (self.walker, self.orders, self.ticket) = (Walker::moving_at(velocity), default(), None);
        (*self.routine, self.frame) = (None, None);
    }

    /// Who is in its way, while it is [held back](NavAgentState::HeldBack).
    pub fn held_by(&self) -> Option<Entity> {
        self.walker.held_by()?.entity()
    }

    /// Metres to the end of its route, if it has one.
    pub fn remaining_distance(&self) -> Option<f32> {
        self.in_game_units(self.walker.remaining_distance())
    }

    /// The corners of its route that are still before it, in the world. The route ends where it has to
    /// step to another space.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.walker.corners().map(|corner| {
            self.aboard().map_or(self.in_game_units(corner), |aboard| aboard.pose * corner)
        })
    }

    /// Why it cannot get to its target, if it cannot.
    pub fn failure(&self) -> Option<&PathError> {
        self.refusal
            .as_deref()
            .or_else(|| self.whereabouts.as_ref()?.failure.as_ref())
            .or(self.walker.failure())
            .or_else(|| self.choice.as_ref()?.failure())
    }

    /// The member that it makes for, if its target is the [nearest of](crate::NavTarget::nearest_of) a set.
    pub fn chosen_goal(&self) -> Option<Entity> {
        self.choice.as_ref()?.member()
    }

    /// The gate that it waits for, while it is [at one](NavAgentState::AtGate).
    pub fn awaited_gate(&self) -> Option<Entity> {
        self.walker.awaited_gate()?.entity()
    }

    /// The link that it is on, with its kind, its arc and how far along that it is.
    pub fn crossing(&self) -> Option<&LinkCrossing> {
        let in_plane = self.in_plane.as_ref().and_then(|known| known.crossing.as_ref());
        self.walker.crossing().map(|own| in_plane.unwrap_or(own))
    }

    /// The entity of the link that it is on, if that was placed.
    pub fn link(&self) -> Option<Entity> {
        self.walker.crossing()?.link.entity()
    }

    /// Tells the agent that the game has carried it over its link. It goes on from where it is.
    pub fn finish_link(&mut self) {
        self.walker.finish_link();
    }

    /// Gives up the link that it is on, with no `LinkCrossed`. It plans afresh from where it is.
    pub fn cancel_link(&mut self) {
        self.walker.cancel_link();
    }
}
