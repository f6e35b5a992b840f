//! Seeded maps and levels, for a run with no data folder.

use anyhow::Result;
use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3};
use navgrid::{Bounds, Grid, GridSettings};

use super::data::{Data, LevelCase, MapCase, QUERIES_A_MAP};
use crate::{
    level::Mesh,
    map::Map,
    scenario::{Command, Query, Scenario},
    solver::{grid_of, point_of},
};

fn hash(cell: IVec2) -> u32 {
    Rng::with_seed((cell.x as u64) << 32 | cell.y as u64).u32(..)
}

/// Blocks of houses between streets.
pub fn town(side: i32) -> Map {
    Map::from_fn(IVec2::splat(side), |cell| {
        let (within, size) = (cell % 24, hash(cell / 24) as i32);
        within.x > 6 + (size & 15) || within.y > 6 + (size >> 4 & 15)
    })
}

fn rooms(side: i32) -> Map {
    Map::from_fn(IVec2::splat(side), |cell| {
        let (within, door) = (cell % 16, hash(cell / 16) as i32);
        (within.x != 0 || within.y == 1 + (door & 15))
            && (within.y != 0 || within.x == 1 + (door >> 4 & 15))
    })
}

fn joined_pairs(map: &Map, random: &mut Rng) -> Result<Vec<Query>> {
    let grid = grid_of(map)?;
    let pairs = std::iter::repeat_with(|| {
        [(); 2].map(|()| IVec2::new(random.i32(0..map.size.x), random.i32(0..map.size.y)))
    });
    let is_joined = |[from, to]: &Query| {
        map.is_open(*from)
            && map.is_open(*to)
            && grid.default_view().is_reachable(point_of(*from), point_of(*to))
    };
    Ok(pairs.filter(is_joined).take(QUERIES_A_MAP).collect())
}

/// Three storeys with ramps between them, and crates on each.
fn building(name: &str, area_a_crate: f32, random: &mut Rng) -> Result<LevelCase> {
    let mut mesh = Mesh::default();
    for storey in 0..3 {
        let (height, side) = (4.0 * storey as f32, 80.0 - 24.0 * storey as f32);
        mesh.add_box(Vec3::Y * (height - 0.1), Vec3::new(side, 0.2, side), 0.0);
        if storey > 0 {
            mesh.add_box(
                Vec3::new(-side / 2.0 - 4.0, height - 2.1, 0.0),
                Vec3::new(8.0, 0.2, 6.0),
                0.5,
            );
        }
        for _ in 0..(side * side / area_a_crate) as u32 {
            let place = (Vec2::new(random.f32(), random.f32()) - 0.5) * (side - 4.0);
            mesh.add_box(
                Vec3::new(place.x, height + 1.0, place.y),
                Vec3::new(0.5 + 3.0 * random.f32(), 2.0, 0.5 + 3.0 * random.f32()),
                0.0,
            );
        }
    }
    let grid = Grid::scan(GridSettings::default(), mesh.geometry()?)?;
    let cells: Vec<Vec3> =
        grid.default_view().cells_in(Bounds::EVERYWHERE).map(|cell| cell.position).collect();
    let pairs = std::iter::repeat_with(|| [(); 2].map(|()| cells[random.usize(..cells.len())]));
    let queries = pairs
        .filter(|[from, to]| grid.default_view().is_reachable(*from, *to))
        .take(QUERIES_A_MAP)
        .collect();
    Ok(LevelCase { name: name.into(), mesh, queries })
}

pub fn data() -> Result<Data> {
    let (mut data, random) = (Data::default(), &mut Rng::with_seed(1));
    let noise = Map::from_fn(IVec2::splat(512), |cell| !hash(cell).is_multiple_of(10));
    for (name, map) in
        [("town", town(512)), ("large town", town(1024)), ("rooms", rooms(512)), ("noise", noise)]
    {
        data.maps.push(MapCase { name: name.into(), queries: joined_pairs(&map, random)?, map });
    }
    data.levels.push(building("cluttered building", 50.0, random)?);
    // `rerecast` fails on some layouts, the one above among them. It builds this one.
    data.levels.push(building("building", 100.0, &mut Rng::with_seed(2))?);

    let map = town(256);
    let patches =
        vec![Map::from_fn(IVec2::splat(8), |_| false), Map::from_fn(IVec2::splat(8), |_| true)];
    let mut commands = Vec::new();
    for queries in joined_pairs(&map, random)?.chunks(5) {
        commands.push(Command::Paste {
            patch: random.usize(..2),
            at: IVec2::new(random.i32(0..248), random.i32(0..248)),
        });
        commands.extend(queries.iter().copied().map(Command::Query));
    }
    data.replays.push((map, Scenario { patches, commands }));
    Ok(data)
}
