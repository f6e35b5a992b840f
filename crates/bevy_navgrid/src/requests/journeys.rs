//! Has the ground that requests need scanned in time.

use bevy::prelude::*;

use super::{components::PathRequest, fields::FieldRequest, spots::SpotRequest};
use crate::{
    build::area::Journeys,
    grid::{pending::Claimant, state::GridState},
};

pub fn flag_new_requests(
    mut state: ResMut<GridState>,
    asked: Query<(), Or<(Changed<PathRequest>, Changed<FieldRequest>, Changed<SpotRequest>)>>,
) {
    state.inbox.is_urgent = !asked.is_empty();
}

pub fn claim_request_journeys(mut journeys: Journeys, requests: Query<(Entity, &PathRequest)>) {
    let is_gone = |entity| !requests.contains(entity);
    journeys.shrink(|seeker| matches!(seeker, Claimant::Request(entity) if is_gone(entity)));
    let asked = requests.iter().map(|(entity, request)| {
        (Claimant::Request(entity), [request.query.start, request.query.goal])
    });
    journeys.claim(is_gone, asked);
}
