//! Decides whether a collider counts, and what it is to the scan.

use bevy::{ecs::entity_disabling::DefaultQueryFilters, prelude::*};

use super::{
    components::{DynamicObstacle, NavArea, NavIgnore},
    engine::Engine,
};
use crate::{
    backend::contract::{Character, Leaves},
    placement::DEEPEST,
    settings::ActiveSettings,
    space::{
        Space,
        components::{InSpace, NavSpace},
        frames::Frames,
        parts::part_of,
    },
};

pub struct Role<'a> {
    pub obstacle: Option<(Entity, DynamicObstacle)>,
    pub area: Option<(Entity, &'a NavArea)>,
    pub body: Option<EntityRef<'a>>,
    pub gate: Option<Entity>,
    pub space: Space,
    pub settings: &'a ActiveSettings,
}

/// The physics context to scan, and the one that colliders have unless they choose.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Contexts {
    pub chosen: Option<Entity>,
    pub default: Option<Entity>,
}

/// An entity and its ancestors. Unlike a query, this also sees those that are disabled.
pub fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let parent = move |at: &EntityRef| world.get_entity(at.get::<ChildOf>()?.parent()).ok();
    std::iter::successors(world.get_entity(entity).ok(), parent).take(DEEPEST)
}

/// By Bevy's `Disabled`, or by a component of the game's that works like it.
pub fn is_disabled(world: &World, entity: EntityRef) -> bool {
    let filters = world.get_resource::<DefaultQueryFilters>();
    filters.is_some_and(|filters| filters.disabling_ids().any(|id| entity.contains_id(id)))
}

/// `None` if the entity has no collider that counts.
pub fn role_of<'a, E: Engine>(
    world: &'a World,
    entity: EntityRef,
    contexts: Contexts,
) -> Option<Role<'a>> {
    if !entity.contains::<E::Collider>()
        || entity.contains::<E::Sensor>()
        || entity.contains::<E::ColliderDisabled>()
    {
        return None;
    }
    let settings = world.resource();
    let mut role =
        Role { obstacle: None, area: None, body: None, gate: None, space: Space::WORLD, settings };
    let (mut context, mut space) = (None, None);
    for at in lineage(world, entity.id()) {
        if at.contains::<NavIgnore>() {
            return None;
        }
        role.area = role.area.or_else(|| Some((at.id(), at.get()?)));
        // Whatever moves a space does not move its colliders within it.
        if at.contains::<NavSpace>() {
            space.get_or_insert(at.id());
            break;
        }
        space = space.or_else(|| at.get::<InSpace>().map(|named| named.0));
        role.obstacle = role.obstacle.or_else(|| Some((at.id(), *at.get()?)));
        if role.gate.is_none() && at.contains::<Leaves>() {
            // A leaf that has sunk into the floor is walked over.
            role.obstacle.get_or_insert((at.id(), DynamicObstacle::default().with_walkable(true)));
            role.gate = Some(at.id());
        }
        role.body = role.body.or_else(|| at.contains::<E::Body>().then_some(at));
        context = context.or_else(|| at.get::<E::ContextLink>());
        let is_character = at.contains::<E::Controller>() && role.obstacle.is_none();
        if is_character || at.contains::<Character>() {
            return None;
        }
    }
    let moves = role.body.is_some_and(|body| body.get().is_some_and(E::moves));
    let is_off = role.body.is_some_and(|body| body.contains::<E::BodyDisabled>());
    let memberships = E::memberships(entity.get());
    let context = context.map(E::context).or(contexts.default);
    role.space =
        space.map_or_else(|| world.resource::<Frames>().contexts.space_of(context), Space::of);
    role.settings = part_of(world, role.space)?;
    let is_in_context =
        role.space != Space::WORLD || context == contexts.chosen.or(contexts.default);
    let counts = memberships & role.settings.scan.groups != 0 && is_in_context;
    (counts && !is_off && (!moves || role.obstacle.is_some())).then_some(role)
}
