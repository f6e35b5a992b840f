//! One grid's state, status and messages.

pub mod adopt;
pub mod growth;
pub mod holds;
pub mod id;
pub mod nav_grid;
pub mod pending;
pub mod state;
pub mod stats;
pub mod status;
pub mod tile_edit;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};
use navgrid::Grid;

use self::{
    nav_grid::{NavGrid, NavGridChanged},
    state::GridState,
    stats::NavGridStats,
    status::NavGridStatus,
};
use crate::{
    clock::{Clock, tick},
    schedule::{NavGridSystems, SyncStep},
    settings::{ActiveSettings, NavGridSettings},
    warning::{NavWarning, Warnings, send_warnings},
};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel, is_tile_map: bool) {
    let settings = app.world_mut().get_resource_or_init::<NavGridSettings>().clone();
    let settings = if settings.validate().is_ok() { settings } else { default() };
    let grid = Grid::new(settings.grid.clone()).unwrap_or_default();
    let report = (stats::measure_memory, stats::report_diagnostics, send_warnings);
    app.insert_resource(GridState { seen: grid.clone(), ..default() })
        .insert_resource(NavGrid {
            grid,
            ready: false,
            is_tile_map,
            rescans: Vec::new(),
            edited: Vec::new(),
            basis: 0,
            coming_zones: Vec::new(),
            holds: default(),
        })
        .insert_resource(ActiveSettings(settings))
        .init_resource::<NavGridStatus>()
        .init_resource::<NavGridStats>()
        .init_resource::<Clock>()
        .init_resource::<Warnings>()
        .add_message::<NavGridChanged>()
        .add_message::<NavWarning>()
        .add_systems(schedule, (tick, adopt::adopt_settings).chain().in_set(SyncStep::Begin))
        .add_systems(schedule, report.chain().in_set(NavGridSystems::Report));
    stats::register_diagnostics(app);
}
