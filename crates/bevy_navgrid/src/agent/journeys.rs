//! Has the ground that agents need scanned in time.

use bevy::prelude::*;

use super::{goal::NavTarget, motion::NavMotion, patrol::NavPatrol};
use crate::{build::area::Journeys, grid::pending::Claimant};

pub fn claim_agent_journeys(
    mut journeys: Journeys,
    agents: Query<(Entity, &NavMotion)>,
    targets: Query<(), Or<(With<NavTarget>, With<NavPatrol>)>>,
) {
    journeys
        .shrink(|seeker| matches!(seeker, Claimant::Agent(entity) if !targets.contains(entity)));
    let walked = agents
        .iter()
        .filter_map(|(entity, motion)| Some((Claimant::Agent(entity), motion.journey?)));
    journeys.claim(|entity| !agents.contains(entity), walked);
}
