//! Keeps count of who needs each gate, so that a game can shut it behind the last.

use bevy::prelude::*;
use navgrid::GateId;

use super::{events::GateAbandoned, motion::NavMotion};
use crate::{overlay::gate::NavGateStatus, turns::Turns};

/// Lets go for those who can no longer say so: the despawned, the disabled and the replaced.
pub fn drop_absent_users(
    mut commands: Commands,
    mut gates: Query<(Entity, &mut NavGateStatus)>,
    agents: Query<&NavMotion>,
    turns: Turns,
) {
    for (gate, mut status) in turns.sorted(&mut gates, |gate| gate.0) {
        let is_using = |motion: &NavMotion| {
            motion.walker.gates_in_use().any(|id| id == GateId(gate.to_bits()))
                || motion
                    .whereabouts
                    .as_ref()
                    .is_some_and(|known| known.leg.is_some() && known.gates.contains(&gate))
        };
        while let Some(at) =
            status.users.iter().position(|user| !agents.get(*user).is_ok_and(is_using))
        {
            let entity = status.users.remove(at);
            commands.trigger(GateAbandoned { entity, gate, is_last: status.users.is_empty() });
        }
    }
}
