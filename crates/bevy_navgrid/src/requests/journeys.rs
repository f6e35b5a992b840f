//! Has the ground that requests need scanned in time.

use bevy::prelude::*;

use super::{components::PathRequest, fields::FieldRequest, spots::SpotRequest};
use crate::{
    build::area::Journeys,
    grid::{pending::Claimant, state::GridState},
    space::membership::Spaces,
};

pub fn flag_new_requests(
    mut state: ResMut<GridState>,
    asked: Query<(), Or<(Changed<PathRequest>, Changed<FieldRequest>, Changed<SpotRequest>)>>,
) {
    state.inbox.is_urgent = !asked.is_empty();
}

pub fn claim_request_journeys(
    mut journeys: Journeys,
    requests: Query<(Entity, &PathRequest)>,
    spaces: Spaces,
) {
    journeys
        .shrink(|seeker| matches!(seeker, Claimant::Request(entity) if !requests.contains(entity)));
    let is_gone = |seeker, space| match seeker {
        Claimant::Request(entity) => !requests.contains(entity) || spaces.of(entity) != space,
        _ => false,
    };
    let spaces = &spaces;
    journeys.claim(is_gone, |space| {
        let asked = requests.iter().filter(move |(entity, _)| spaces.of(*entity) == space);
        asked.map(|(entity, request)| {
            (Claimant::Request(entity), [request.query.start, request.query.goal])
        })
    });
}
