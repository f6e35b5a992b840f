//! One grid's state, status and messages.

pub mod access;
pub mod adopt;
pub mod growth;
pub mod holds;
pub mod id;
pub mod nav_grid;
pub mod nav_grids;
pub mod pending;
pub mod pin;
pub mod state;
pub mod stats;
pub mod status;
pub mod tile_edit;

use bevy::prelude::*;

use self::{
    nav_grid::{NavGrid, NavGridChanged},
    state::GridState,
    stats::NavGridStats,
    status::NavGridStatus,
};
use crate::{
    clock::{Clock, Lockstep, tick},
    schedule::Step,
    settings::{ActiveSettings, NavGridSettings},
    space::{
        components::NavSpace,
        frames::Frames,
        parts::{declared, give_each_space, init_everywhere},
    },
    steps::AppSteps,
    warning::{NavWarning, Warnings, has_warnings, send_warnings},
};

/// A space is a tile map unless the plugin `has_colliders` to scan.
pub(crate) fn install(app: &mut App, is_tile_map: bool, has_colliders: bool) {
    let is_lockstep = app.world().contains_resource::<Lockstep>();
    let projection = app.world().resource::<Frames>().projection.clone();
    let mut settings = app.world_mut().get_resource_or_init::<NavGridSettings>();
    settings.grid = projection.scale_defaults(settings.grid.clone());
    settings.execution.inline |= is_lockstep;
    let mut settings = settings.in_metres(&projection).unwrap_or_default();
    settings.execution.inline |= is_lockstep;
    let loaded = app.world().get_resource::<NavGrid>().and_then(|grid| grid.loaded.clone());
    let mut grid = NavGrid { loaded, ..NavGrid::empty(&settings.grid, is_tile_map) }
        .repeatable_if(is_lockstep);
    if let Some(plane) = projection.plane() {
        grid.project(*plane).ok();
        app.add_to_step(Step::FollowPlane, adopt::follow_plane)
            .add_observer(adopt::project_inserted);
    }
    if is_tile_map {
        let follow = adopt::follow_saved_grid.after(tick).before(adopt::adopt_settings);
        app.add_to_step(Step::BeginSync, follow);
    }
    let report = (
        stats::measure_memory,
        stats::report_diagnostics.run_if(resource_changed::<NavGridStats>),
        send_warnings.run_if(has_warnings),
    );
    give_each_space(app, |space| {
        let own = space
            .get::<NavSpace>()
            .and_then(|space| space.settings.clone())
            .filter(|own| own.validate().is_ok());
        ActiveSettings(own.unwrap_or_else(|| adopt::inherited(space.resource::<ActiveSettings>())))
    });
    give_each_space(app, move |space| {
        NavGrid::empty(&declared::<ActiveSettings>(space).grid, !has_colliders)
            .repeatable_if(is_lockstep)
    });
    give_each_space(app, |space| GridState::of(declared(space)));
    init_everywhere::<NavGridStatus>(app);
    app.insert_resource(GridState::of(&grid))
        .insert_resource(grid)
        .insert_resource(ActiveSettings(settings))
        .init_resource::<NavGridStats>()
        .init_resource::<Clock>()
        .init_resource::<Warnings>()
        .add_message::<NavGridChanged>()
        .add_message::<NavWarning>()
        .add_to_step(Step::BeginSync, (tick, adopt::adopt_settings).chain())
        .add_to_step(Step::Status, report.chain());
    stats::register_diagnostics(app);
}
