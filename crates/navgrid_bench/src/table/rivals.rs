//! Other crates, used as their documentation shows.

use anyhow::Result;
use glam::IVec2;
use grid_pathfinding::PathingGrid;
use grid_util::{ValueGrid, point::Point};
use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use navgrid::{GridSettings, Profile};
use rerecast::{AreaType, ConfigBuilder, DetailNavmesh, HeightfieldBuilder, TriMesh};

use super::data::MapCase;
use crate::{level::Mesh, measure::time_each};

pub fn time_searches(MapCase { map, queries, .. }: &MapCase) -> [(&'static str, f64); 2] {
    let size = (map.size.x as usize, map.size.y as usize);
    let mut jumps = PathingGrid::new(size.0, size.1, false);
    map.cells().filter(|(_, open)| !open).for_each(|(cell, _)| jumps.set(cell.x, cell.y, true));
    jumps.initialize();
    jumps.generate_components();
    let point = |cell: IVec2| Point::new(cell.x, cell.y);

    let cost = |(x, y): (usize, usize)| if map.open[y * size.0 + x] { 1 } else { -1 };
    let chunks = PathCache::new(
        size,
        cost,
        MooreNeighborhood::new(size.0, size.1),
        PathCacheConfig::HIGH_PERFORMANCE,
    );
    let pair = |cell: IVec2| (cell.x as usize, cell.y as usize);
    [
        (
            "grid_pathfinding",
            time_each(queries, |[from, to]| {
                jumps.get_path_single_goal(point(from), point(to), false)
            }),
        ),
        (
            "hierarchical_pathfinding",
            time_each(queries, |[from, to]| {
                chunks.find_path(pair(from), pair(to), cost).map(|path| path.resolve(cost))
            }),
        ),
    ]
}

/// From triangles to the detail mesh, for the default body and cell size.
pub fn build_navmesh(mesh: &Mesh) -> Result<DetailNavmesh> {
    let mut triangles = TriMesh {
        vertices: mesh.vertices.iter().map(|vertex| vertex.to_array().into()).collect(),
        indices: mesh.triangles.iter().map(|triangle| (*triangle).into()).collect(),
        area_types: vec![AreaType::NOT_WALKABLE; mesh.triangles.len()],
    };
    let (body, cell_size) = (Profile::default(), GridSettings::default().cell_size);
    let config = ConfigBuilder {
        agent_radius: body.radius,
        agent_height: body.height,
        walkable_climb: body.step,
        walkable_slope_angle: body.slope.to_radians(),
        cell_size_fraction: body.radius / cell_size,
        aabb: triangles.compute_aabb().unwrap_or_default(),
        ..Default::default()
    }
    .build();
    triangles.mark_walkable_triangles(config.walkable_slope_angle);
    let mut field = HeightfieldBuilder {
        aabb: config.aabb,
        cell_size: config.cell_size,
        cell_height: config.cell_height,
    }
    .build()?;
    field.populate_from_trimesh(triangles, config.walkable_height, config.walkable_climb)?;
    let mut field = field.into_compact(config.walkable_height, config.walkable_climb)?;
    field.erode_walkable_area(config.walkable_radius);
    field.build_distance_field();
    field.build_regions(0, config.min_region_area, config.merge_region_area)?;
    let contours = field.build_contours(
        config.max_simplification_error,
        config.max_edge_len,
        config.contour_flags,
    );
    let polygons = contours.into_polygon_mesh(config.max_vertices_per_polygon)?;
    Ok(DetailNavmesh::new(
        &polygons,
        &field,
        config.detail_sample_dist,
        config.detail_sample_max_error,
    )?)
}
