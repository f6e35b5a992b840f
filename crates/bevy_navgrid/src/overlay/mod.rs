//! What lies over the floors: cost zones, links and gates.

pub mod gate;
pub mod gate_watch;
pub mod link;
pub mod steady;
pub mod zone;

use bevy::{
    ecs::{query::QueryFilter, schedule::InternedScheduleLabel},
    prelude::*,
};

use self::{gate::NavGate, link::NavLink, steady::Steady, zone::CostZone};
use crate::{
    build::readiness::update_readiness,
    schedule::{NavGridSystems, SyncStep},
    space::parts::init_everywhere,
};

/// The systems that a game with no zones and no links does without.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ZonesAndLinks;

fn was_ever_used<Kind: QueryFilter>(overlays: Query<(), Kind>, mut was: Local<bool>) -> bool {
    *was |= !overlays.is_empty();
    *was
}

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    init_everywhere::<Steady<navgrid::Zone>>(app);
    init_everywhere::<Steady<navgrid::Link>>(app);
    init_everywhere::<gate::SentGates>(app);
    app.add_observer(zone::expect_inserted)
        .add_observer(zone::expect_removed)
        .add_observer(gate::forget_removed)
        .configure_sets(
            schedule,
            ZonesAndLinks.run_if(was_ever_used::<Or<(With<CostZone>, With<NavLink>)>>),
        )
        .add_systems(
            schedule,
            gate::sync_gates.run_if(was_ever_used::<With<NavGate>>).in_set(SyncStep::Gates),
        )
        .add_systems(
            schedule,
            (zone::expire_zones, zone::sync_zones, link::sync_links)
                .chain()
                .in_set(ZonesAndLinks)
                .in_set(SyncStep::Overlay),
        )
        .add_systems(
            schedule,
            link::report_links
                .in_set(ZonesAndLinks)
                .in_set(NavGridSystems::Update)
                .after(update_readiness),
        );
}
