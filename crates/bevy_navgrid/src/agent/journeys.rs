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
    let is_gone = |seeker, space| match seeker {
        Claimant::Agent(entity) => {
            !agents.get(entity).is_ok_and(|(_, motion)| motion.space == space)
        }
        _ => false,
    };
    journeys.claim(is_gone, |space| {
        let within = agents.iter().filter(move |(_, motion)| motion.space == space);
        within.filter_map(|(entity, motion)| Some((Claimant::Agent(entity), motion.journey?)))
    });
}
