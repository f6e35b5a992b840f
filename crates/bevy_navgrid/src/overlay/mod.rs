//! What lies over the floors: cost zones, links and gates.

pub mod gate;
pub mod gate_watch;
pub mod link;
pub mod steady;
pub mod zone;

use bevy::prelude::*;

use self::{gate::NavGate, link::NavLink, steady::Steady, zone::CostZone};
use crate::{schedule::Step, space::parts::init_everywhere, steps::AppSteps};

pub(crate) fn install(app: &mut App) {
    init_everywhere::<Steady<navgrid::Zone>>(app);
    init_everywhere::<Steady<navgrid::Link>>(app);
    init_everywhere::<gate::SentGates>(app);
    app.add_observer(zone::expect_inserted)
        .add_observer(zone::expect_removed)
        .add_observer(gate::forget_removed)
        .sleep_until_any::<NavGate>(&[Step::Leaves, Step::Gates, Step::GateUsers])
        .sleep_until_any::<(CostZone, NavLink)>(&[Step::Overlay, Step::ReportLinks])
        .add_to_step(Step::Gates, gate::sync_gates)
        .add_to_step(
            Step::Overlay,
            (zone::expire_zones, zone::sync_zones, link::sync_links).chain(),
        )
        .add_to_step(Step::ReportLinks, link::report_links);
}
