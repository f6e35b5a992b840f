//! What agents tell the game.

use bevy::prelude::*;
use navgrid::{LinkArc, LinkKind, PathError};

/// The agent has come within range of its target. It fires once for each approach.
///
/// If a point is blocked, the floor that it snaps to stands in for it, even outside the range.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
}

/// The agent has learnt that it cannot get to its target. It tries again when the grid changes.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct GoalUnreachable {
    /// The agent.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}

/// The agent has got nowhere for a few seconds, and no crowd is to blame. It keeps trying.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct AgentStuck {
    /// The agent.
    pub entity: Entity,
}

/// Someone has been in the agent's way for about a second. It fires once for each hold-up.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct AgentHeldBack {
    /// The agent.
    pub entity: Entity,
    /// The agent, or the entity with a [`NavAvoid`](crate::NavAvoid), that is in the way.
    pub by: Entity,
}

/// The agent has come to a point of its [`NavPatrol`](crate::NavPatrol).
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PatrolPointReached {
    /// The agent.
    pub entity: Entity,
    /// Which of the patrol's points it is.
    pub index: usize,
    /// The point.
    pub point: Vec3,
}

/// The entity that the agent chased is gone, or has no `Transform`. The agent is idle.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct TargetLost {
    /// The agent.
    pub entity: Entity,
}

/// The agent is about to cross a link.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct LinkReached {
    /// The agent.
    pub entity: Entity,
    /// The entity with the [`NavLink`](crate::NavLink), or `Entity::PLACEHOLDER` if the link was found.
    pub link: Entity,
    /// Whether the link was placed, or is a drop, a jump or a climb that was found.
    #[reflect(default)]
    pub kind: LinkKind,
    /// For a link that was found: the way through the air, and how long that takes.
    #[reflect(default)]
    pub arc: Option<LinkArc>,
    /// The floor at which it enters.
    pub from: Vec3,
    /// The floor at which it leaves.
    pub to: Vec3,
    /// If true, the plugin leaves the agent alone until the game has carried it over and called
    /// [`NavMotion::finish_link`](crate::NavMotion::finish_link), or
    /// [`cancel_link`](crate::NavMotion::cancel_link).
    pub manual: bool,
}

/// The agent has crossed a link.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct LinkCrossed {
    /// The agent.
    pub entity: Entity,
    /// The entity with the [`NavLink`](crate::NavLink), or `Entity::PLACEHOLDER` if the link was found.
    pub link: Entity,
    /// How it was crossed.
    #[reflect(default)]
    pub kind: LinkKind,
}

/// The agent is about a second from having to stop for a [`NavGate`](crate::NavGate) that it may open.
///
/// It fires for an open gate too, and again if the gate shuts before the agent is through. One
/// [`GatePassed`] or one [`GateAbandoned`] follows.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct GateReached {
    /// The agent.
    pub entity: Entity,
    /// The entity with the gate.
    pub gate: Entity,
}

/// The agent is through a gate that it reached, and is out of its swing or has stopped.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct GatePassed {
    /// The agent.
    pub entity: Entity,
    /// The entity with the gate.
    pub gate: Entity,
    /// Whether no other agent needs the gate now, so that it may be shut.
    pub is_last: bool,
}

/// The agent no longer needs a gate that it reached: its way has changed, it has lost the key, it
/// has been despawned, or the gate did not open.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct GateAbandoned {
    /// The agent.
    pub entity: Entity,
    /// The entity with the gate.
    pub gate: Entity,
    /// Whether no other agent needs the gate now, so that it may be shut.
    pub is_last: bool,
}
