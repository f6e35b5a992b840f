//! Turns the world's changes into new grids, off the main thread.

pub mod area;
pub mod builder;
pub mod geometry;
pub mod markers;
pub mod pipeline;
pub mod publish;
pub mod readiness;

use bevy::prelude::*;

use self::{geometry::NavGeometry, pipeline::Pipelines};
use crate::{
    backend::contract::ColliderSet,
    grid::{nav_grid::NavGrid, stats::measure_memory},
    schedule::{AgentStep, NavGridSystems, NavSchedules, SyncStep},
    settings::ActiveSettings,
    space::parts::{declared, give_each_space, init_everywhere},
};

pub(crate) fn install(
    app: &mut App,
    schedules: NavSchedules,
    colliders: Option<Box<dyn ColliderSet>>,
) {
    let schedule = schedules.sync;
    let (grid, settings) =
        (app.world().resource::<NavGrid>(), app.world().resource::<ActiveSettings>());
    let (pipelines, is_tile_map) =
        (Pipelines::new(grid, settings, colliders.clone()), grid.is_tile_map);
    give_each_space(app, move |space| {
        Pipelines::new(declared(space), declared::<ActiveSettings>(space), colliders.clone())
    });
    init_everywhere::<area::Claimed>(app);
    let follow_edits = || publish::follow_game_edits.run_if(publish::has_game_edits);
    let update = (follow_edits(), pipeline::update_grids, readiness::update_readiness).chain();
    // Agents must not see a change that the log of changes lacks.
    app.add_systems(schedules.agents, follow_edits().in_set(AgentStep::FollowEdits));
    app.insert_resource(pipelines)
        .configure_sets(schedule, SyncStep::Area.run_if(area::has_claims))
        .add_systems(schedule, update.in_set(NavGridSystems::Update))
        .add_systems(
            schedule,
            readiness::update_status.in_set(NavGridSystems::Report).before(measure_memory),
        );
    if !is_tile_map {
        app.add_systems(schedule, area::claim_around_anchors.in_set(SyncStep::Area));
    }
    if app.world().contains_resource::<NavGeometry>() {
        app.init_resource::<geometry::SentGeometry>()
            .add_systems(schedule, geometry::sync_geometry.in_set(SyncStep::Level));
    }
}
