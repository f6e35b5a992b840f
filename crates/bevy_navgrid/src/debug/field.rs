//! Draws one distance field, as colours and arrows.

use bevy::{mesh::PrimitiveTopology, prelude::*};
use navgrid::{DistanceField, Projection};

use super::{
    canvas::Canvas,
    cell_mesh::{lift, mesh_of, spots_mesh},
    options::{HeightSlice, NavGridDebug},
    palette,
};
use crate::{job::Job, requests::fields::NavField, settings::ActiveSettings};

/// The cheapest so many cells are drawn.
const MOST_CELLS: usize = 250_000;
/// The most arrows across a field.
const ARROWS_ACROSS: f32 = 48.0;

#[derive(Resource, Default)]
pub struct DrawnField {
    /// The entity and the slice of the latest job.
    source: Option<(Entity, Option<HeightSlice>)>,
    is_outdated: bool,
    job: Option<Job<(Vec<Mesh>, f32)>>,
    entities: Vec<Entity>,
    /// The cost at the far end of the colours, while a field is shown.
    pub greatest_cost: Option<f32>,
}

fn meshes_of(
    field: &DistanceField,
    slice: Option<HeightSlice>,
    projection: &Projection,
) -> (Vec<Mesh>, f32) {
    let in_metres = Projection::default();
    let view = field.view().projected(&in_metres);
    let spots = || field.cells().take(MOST_CELLS).map(|spot| projection.to_grid(spot));
    let greatest = spots().next_back().map_or(0.0, |spot| spot.cost).max(view.cell_size());
    let shown = || spots().filter(|spot| HeightSlice::holds(slice, spot.position));
    let colors = spots_mesh(
        &view,
        shown().map(|spot| (spot.cell, palette::ramp(1.0 - spot.cost / greatest))),
    );
    let least = (2.0 * view.profile().radius / view.cell_size()).max(1.0);
    let stride = ((spots().len() as f32).sqrt() / ARROWS_ACROSS).max(least).ceil();
    let arrows =
        shown().filter(|spot| spot.cell.column() % stride as i32 == IVec2::ZERO).flat_map(|spot| {
            let way = field.direction_at(projection.to_game(spot.position)).unwrap_or_default();
            let way = projection.inward().map_or(way, |by| by.direction(way))
                * 0.35
                * stride
                * view.cell_size();
            let (tip, side) = (spot.position + 3.0 * lift(&view) + way, way.cross(Vec3::Y) / 2.0);
            let color = if spot.cost < 0.45 * greatest { palette::BLACK } else { palette::WHITE };
            [tip - 2.0 * way, tip, tip - way + side, tip, tip - way - side, tip]
                .map(|end| (end, Vec2::splat(0.5), color))
        });
    (
        colors.into_iter().chain(mesh_of(PrimitiveTopology::LineList, arrows)).collect(),
        projection.to_game(greatest),
    )
}

pub(super) fn update_field(
    mut canvas: Canvas,
    mut drawn: ResMut<DrawnField>,
    fields: Query<Ref<NavField>>,
    options: Res<NavGridDebug>,
    settings: Res<ActiveSettings>,
) {
    let shown = options
        .field
        .filter(|_| options.enabled)
        .and_then(|entity| Some((entity, fields.get(entity).ok()?)));
    let Some((entity, field)) = shown else {
        if drawn.source.is_some() {
            std::mem::take(&mut *drawn)
                .entities
                .into_iter()
                .for_each(|old| canvas.commands.entity(old).try_despawn());
        }
        return;
    };
    let (drawn, slice) = (&mut *drawn, options.slice);
    drawn.is_outdated |=
        drawn.source.replace((entity, slice)) != Some((entity, slice)) || field.is_changed();
    if drawn.job.is_none() && std::mem::take(&mut drawn.is_outdated) {
        let (field, projection) = (DistanceField::clone(&field), canvas.frames.projection.clone());
        drawn.job = Some(Job::start(settings.execution.is_inline(), async move {
            meshes_of(&field, slice, &projection)
        }));
    }
    let Some((parts, greatest)) = drawn.job.as_mut().and_then(|job| job.poll(&mut 1)) else {
        return;
    };
    (drawn.job, drawn.greatest_cost) = (None, Some(greatest));
    drawn.entities.drain(..).for_each(|old| canvas.commands.entity(old).try_despawn());
    let show =
        |mesh| canvas.show("Navigation field", mesh, (field.space, Vec3::ZERO), slice.is_some());
    drawn.entities.extend(parts.into_iter().map(show));
}
