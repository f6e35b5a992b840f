//! Turns the world's changes into new grids, off the main thread.

mod area;
mod geometry;
mod inbox;
mod pipeline;
mod surveyor;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use self::geometry::NavGeometry;
pub(crate) use self::{
    area::Growth,
    geometry::sync_geometry,
    inbox::Inbox,
    pipeline::{Pipelines, update_grid},
};
use crate::{NavGrid, NavGridSettings, plugin::SyncStep};

pub(crate) fn install(
    app: &mut App,
    schedule: InternedScheduleLabel,
    grid: &NavGrid,
    settings: &NavGridSettings,
) {
    app.insert_resource(Pipelines::new(grid, settings))
        .init_resource::<Inbox>()
        .init_resource::<Growth>();
    if !grid.is_tile_map {
        app.add_systems(
            schedule,
            (area::claim_around_anchors, area::claim_journeys).chain().in_set(SyncStep::Area),
        );
    }
}
