//! The space that each request was made in, and what becomes of it when that goes.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    components::{NavPath, PathBlocked, PathRequest},
    dispatch::hand_over,
    queue::{Client, RequestQueue},
};
use crate::{
    grid::stats::NavGridStats,
    news::Restoring,
    space::{Space, components::NavSpace, membership::no_such_space, parts::Each},
    turns::Turns,
};

/// Those of the world are left out.
#[derive(Resource, Clone, Default)]
pub struct Homes(EntityHashMap<Entity>);

impl Homes {
    /// Returns the space that it was in.
    pub fn set(&mut self, request: Entity, space: Space) -> Space {
        Space(match space.0 {
            Some(space) => self.0.insert(request, space),
            None => self.0.remove(&request),
        })
    }
}

pub fn refuse(commands: &mut Commands, entity: Entity, request: &PathRequest, space: Space) {
    let query = request.query.clone();
    commands.queue(move |world: &mut World| {
        let (result, mut stats) =
            (Err(no_such_space(space).into()), world.resource_mut::<NavGridStats>());
        stats.count_outcome(&result, 0.0, 0);
        hand_over(world, entity, query, result, (space, 0));
    });
}

pub fn end_requests(
    removed: On<Remove, NavSpace>,
    mut commands: Commands,
    mut stats: ResMut<NavGridStats>,
    mut paths: Query<(Entity, &mut NavPath)>,
    queues: Each<RequestQueue>,
    requests: Query<&PathRequest>,
    turns: Turns,
    restoring: Option<Res<Restoring>>,
) {
    let space = Space::of(removed.entity);
    let Some(queue) = queues.get(space).filter(|_| restoring.is_none()) else { return };
    let unanswered = queue.unanswered();
    // Those that were not counted yet are now, and the open ones that nobody hears of are cancelled.
    stats.cancelled += queue.open.len() as u64;
    for (entity, request) in turns
        .sorted(unanswered, |entity| *entity)
        .filter_map(|entity| Some((entity, requests.get(entity).ok()?)))
    {
        match queue.open_for(Client::Request(entity)) {
            Some(_) => stats.cancelled -= 1,
            None => stats.requests += 1,
        }
        refuse(&mut commands, entity, request, space);
    }
    for (entity, mut path) in turns
        .sorted(&mut paths, |held| held.0)
        .filter(|(_, path)| path.space == space && !path.blocked)
    {
        path.blocked = true;
        commands.trigger(PathBlocked { entity });
    }
}
