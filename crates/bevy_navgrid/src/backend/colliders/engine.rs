//! What differs between the engines' colliders.

use bevy::prelude::*;
use navgrid::InputError;

use super::{loading::Loader, solid::Solid};
use crate::{backend::presence::Usage, warning::Warnings};

/// An engine's components, and what they mean. One that it does not have is never spawned.
pub trait Engine: 'static {
    const USAGE: &'static Usage;
    const LOADER: Loader;
    /// Whether it writes the `Transform` of a body that has not moved, a rounding error off.
    const ROUNDS_POSES: bool;

    type Collider: Component;
    type Sensor: Component;
    type ColliderDisabled: Component;
    /// Overrides the scale of the `Transform`.
    type Scale: Component;
    type Layers: Component;
    type Body: Component;
    type BodyDisabled: Component;
    /// Marks a character that is no agent.
    type Controller: Component;
    /// Names the physics world that an entity is in.
    type ContextLink: Component;
    type DefaultContext: Component;
    type ChosenContext: Component;
    /// Changes whenever the engine has had a chance to make the colliders that are loading.
    type Heartbeat: Component;

    fn moves(body: &Self::Body) -> bool;

    fn memberships(layers: Option<&Self::Layers>) -> u32;

    fn context(link: &Self::ContextLink) -> Entity;

    /// A collider as the engine has it, or will have after its next run.
    fn solid_of(
        collider: &Self::Collider,
        transform: &GlobalTransform,
        scale: Option<&Self::Scale>,
    ) -> Result<Solid, InputError>;

    /// Where the engine puts a collider that Bevy's transforms do not reach.
    fn place_on_body(
        _world: &World,
        _collider: EntityRef,
        _body: EntityRef,
    ) -> Option<GlobalTransform> {
        None
    }

    /// Warns if the engine keeps a collider solid though its entity is disabled.
    fn check_disabled(_collider: EntityRef, _warnings: &mut Warnings) {}

    /// Warns if the engine has a body elsewhere than Bevy does.
    fn check_body(_world: &World, _body: Entity, _warnings: &mut Warnings) {}
}
