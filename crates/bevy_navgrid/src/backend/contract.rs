//! What the plugin needs of a physics engine.

use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashMap, query::QueryFilter},
    prelude::*,
};
use navgrid::{Bounds, Claim, ColliderId, Geometry, GoalVolume, InputError, Panel};

use super::presence::Usage;
use crate::{clock::Lockstep, grid::pending::ColliderShape, schedule::NavSchedules};

pub trait Backend: Sync {
    /// Adds the systems that report changed colliders to the grid's inbox, and that hold the grid
    /// back while some are loading. It returns the empty set that those reports are applied to.
    fn scan_colliders(&self, app: &mut App) -> Box<dyn ColliderSet>;

    /// Adds the systems that serve each [`Character`], each [`Leaves`] and the [`TargetShapes`].
    fn serve_agents(&self, app: &mut App, schedules: NavSchedules);

    fn usage(&self) -> &'static Usage;

    /// Whether the game has added the engine's plugin.
    fn is_running(&self, world: &World) -> bool;
}

/// The colliders of a level, kept off the main thread in the form that is scanned.
pub trait ColliderSet: Send + Sync {
    /// Adds or replaces a collider, and says what it needs scanned.
    fn insert(&mut self, id: ColliderId, shape: &ColliderShape) -> Result<Claim, InputError>;
    /// The box that a collider would have.
    fn measure(&self, shape: &ColliderShape) -> Bounds;
    fn remove(&mut self, id: ColliderId);
    fn bounds(&self, id: ColliderId) -> Option<Bounds>;
    /// The colliders as they are now.
    fn geometry(&self) -> Arc<dyn Geometry>;
    fn boxed_clone(&self) -> Box<dyn ColliderSet>;
}

impl Clone for Box<dyn ColliderSet> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

/// An agent as the backend sees it. The colliders on and under it are never scanned.
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(not(feature = "rapier"), allow(dead_code, reason = "only Rapier owes moves"))]
pub struct Character {
    /// From the backend: its character controller, if it has one that can move it.
    pub controller: Option<ControllerState>,
    /// From the backend: whether its collider meets those of its like.
    pub is_solid: bool,
    /// From the backend: whether forces move its body.
    pub is_dynamic: bool,
    /// From the backend: how long this frame is for it, if only some frames can move its body.
    pub seconds: Option<f32>,
    /// To the backend: what the controller is to do in this frame.
    pub order: Option<ControllerOrder>,
    pub fall_speed: f32,
    /// The moves that the controller has been told and has yet to make, as physics has not run.
    /// What the game has told it is not among them, since a wall may cut that short.
    pub owed: Vec3,
    /// The backend's own: seconds since its body could last be moved, seconds for which the
    /// controller has owed a move, and seconds for which it is still moved without the controller.
    pub skipped: f32,
    pub owing_for: f32,
    pub carried_for: f32,
}

/// Whether any character has a body. It holds for one frame more, in which the last is made plain again.
/// A rollback may repeat that frame.
pub fn has_characters<IsPhysical: QueryFilter>(
    bodies: Query<(), (With<Character>, IsPhysical)>,
    mut had: Local<bool>,
    lockstep: Option<Res<Lockstep>>,
) -> bool {
    std::mem::replace(&mut *had, !bodies.is_empty()) || *had || lockstep.is_some()
}

#[derive(Clone, Copy, Debug)]
pub struct ControllerState {
    /// Whether physics is paused.
    pub is_halted: bool,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "Rapier has its own slope limit"))]
pub struct BodySize {
    pub radius: f32,
    pub height: f32,
    pub step: f32,
    /// In degrees.
    pub slope: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct ControllerOrder {
    pub feet: Vec3,
    pub way: Vec3,
    /// Where its origin is after that, in the world and under its parent.
    pub origin: Vec3,
    pub local: Vec3,
    pub seconds: f32,
    pub body: BodySize,
    /// Whether it is on the grid, which then promises that body room for the move.
    pub is_promised: bool,
    /// The metres by which its feet are over the grid's floor, if they are near one.
    pub clearance: Option<f32>,
}

/// A gate as the backend sees it. The colliders on and under it are obstacles while they are scanned.
#[derive(Component, Clone, Default)]
pub struct Leaves {
    /// From the backend: each of those colliders, and its box.
    pub parts: Vec<(Entity, Panel)>,
    /// To the backend.
    pub are_scanned: bool,
}

/// The entities that agents chase. The backend adds the shapes of those that have colliders.
#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct TargetShapes(EntityHashMap<Option<Arc<dyn GoalVolume>>>);

/// The spaces of those that are in one. Their shapes are in its coordinates.
#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct TargetSpaces(EntityHashMap<Entity>);
