//! What an agent knows of spaces: where it is in its own, where its goal is, and the leg between.

use bevy::{math::Affine3A, prelude::*};
use navgrid::PathError;

use super::{goal::NavTarget, motion::NavAgentState};
use crate::{
    grid::pin::{Pin, Place},
    space::Space,
};

/// Only agents in a game with spaces have these.
#[derive(Clone, Debug, Default)]
pub struct Whereabouts {
    /// `None` in the world.
    pub aboard: Option<Aboard>,
    /// While the ground that it stands on is not known.
    pub search: Option<Pin>,
    /// Seconds until it looks again for ground in another space.
    pub until_search: f32,
    pub target: Option<Mark>,
    pub patrol: Vec<Mark>,
    pub goal: Destination,
    /// The target of its order.
    pub aim: Option<NavTarget>,
    /// The goal that its way between spaces was last worked out for, and seconds until that is checked.
    pub routed: Option<Place>,
    pub until_route: f32,
    /// What it does in place of its order, to get to another space or over a platform.
    pub leg: Option<Leg>,
    /// Why no leg leads there.
    pub failure: Option<PathError>,
    /// The gates across the gangway that it has reached.
    pub gates: Vec<Entity>,
}

/// An agent's place in its space. That is the truth, and its `Transform` follows, so it cannot drift.
#[derive(Clone, Debug)]
pub struct Aboard {
    pub local: Transform,
    /// The pose of the space, and its realm, when the agent was last carried.
    pub pose: Isometry3d,
    pub realm: Space,
    /// Seconds for which the space has been level and still.
    pub steady_for: f32,
    /// `None` until it has been carried.
    pub placed: Option<Placed>,
}

impl Aboard {
    /// Whether a character controller can walk here. It knows no other up, and no moving ground.
    pub fn is_steady(&self) -> bool {
        self.steady_for > 0.5
    }
}

/// What the plugin last left in an agent's `Transform`.
#[derive(Clone, Debug)]
pub struct Placed {
    pub transform: Transform,
    pub parent: Option<Entity>,
    /// From the parent's coordinates to the space's.
    pub into_space: Affine3A,
}

/// A point of an order, and the ground that it was found to lie on.
#[derive(Clone, Debug)]
pub struct Mark {
    pub given: Vec3,
    pub pin: Pin,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Destination {
    /// It has no order, or one that it cannot carry out.
    #[default]
    None,
    /// The space that holds it is not known yet.
    Pending,
    At(Place),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leg {
    /// It shows this state, and only makes room for others.
    Stand(NavAgentState),
    /// With the state that it shows unless it is in trouble.
    Walk { to: Vec3, range: f32, passing: bool, state: NavAgentState },
    /// It is off both grids, between its own and the one `beyond`. Others make room for `push`.
    Stride { velocity: Vec3, push: Vec3, beyond: Space, state: NavAgentState },
}
