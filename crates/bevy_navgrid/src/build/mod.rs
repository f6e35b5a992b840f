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
    schedule::Step,
    settings::ActiveSettings,
    space::parts::{declared, give_each_space, init_everywhere},
    steps::AppSteps,
};

pub(crate) fn install(app: &mut App, colliders: Option<Box<dyn ColliderSet>>) {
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
    app.add_to_step(Step::FollowEdits, follow_edits());
    app.insert_resource(pipelines)
        .configure_step(Step::Area, Step::Area.run_if(area::has_claims))
        .add_to_step(Step::Publish, update)
        .add_to_step(Step::Status, readiness::update_status.before(measure_memory));
    if !is_tile_map {
        app.add_to_step(Step::Area, area::claim_around_anchors);
    }
    if app.world().contains_resource::<NavGeometry>() {
        app.init_resource::<geometry::SentGeometry>()
            .add_to_step(Step::Level, geometry::sync_geometry);
    }
}
