//! What lies over the floors: cost zones and links.

mod link;
mod zone;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) use self::link::report_links;
pub use self::{
    link::{NavLink, NavLinkStatus},
    zone::{ClearCostZones, CostZone},
};
use crate::plugin::SyncStep;

fn was_ever_used(
    overlays: Query<(), Or<(With<CostZone>, With<NavLink>)>>,
    mut was: Local<bool>,
) -> bool {
    *was |= !overlays.is_empty();
    *was
}

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    app.add_systems(
        schedule,
        (zone::expire_zones, zone::sync_zones, link::sync_links)
            .chain()
            .run_if(was_ever_used)
            .in_set(SyncStep::Overlay),
    );
}
