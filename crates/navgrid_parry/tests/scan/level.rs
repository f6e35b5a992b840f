//! Seeded bodies and levels.

use std::{f32::consts::TAU, sync::Arc};

use fastrand::Rng;
use navgrid::{
    glam::{Quat, Vec2, Vec3},
    *,
};
use navgrid_parry::{
    ParryGeometry, Solid,
    parry3d::{math::Pose, shape::SharedShape},
};

/// Metres from the middle of a level to its edge.
pub const HALF_SIDE: f32 = 9.0;

pub fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * random.f32()
}

/// One body, tall enough to be a capsule, and a cell size.
pub fn settings(random: &mut Rng) -> GridSettings {
    let (radius, step) = (between(random, 0.2, 0.7), between(random, 0.15, 0.5));
    let profile = Profile::default()
        .with_radius(radius)
        .with_step(step)
        .with_height(2.0 * radius + step + between(random, 0.05, 0.8))
        .with_slope(between(random, 25.0, 55.0));
    let cell_size = [0.15, 0.2, 0.25, 0.33, 0.5][random.usize(..5)];
    GridSettings::default().with_cell_size(cell_size).with_profiles([profile])
}

/// A frame at any yaw, up to `reach` from the origin along x and z.
pub fn frame(random: &mut Rng, reach: f32) -> Pose {
    let [x, z] = [(); 2].map(|()| between(random, -reach, reach));
    Pose::from_parts(Vec3::new(x, 0.0, z), Quat::from_rotation_y(between(random, 0.0, TAU)))
}

pub fn block(frame: Pose, min: [f32; 3], max: [f32; 3]) -> Solid {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    let half = (max - min) / 2.0;
    Solid::new(
        SharedShape::cuboid(half.x, half.y, half.z),
        frame * Pose::from_translation(min + half),
    )
}

pub fn floor() -> Solid {
    block(Pose::IDENTITY, [-HALF_SIDE, -1.0, -HALF_SIDE], [HALF_SIDE, 0.0, HALF_SIDE])
}

/// A wedge that climbs along x to `rise` at the frame's origin.
pub fn ramp(frame: Pose, rise: f32, degrees: f32, width: f32) -> Solid {
    let side = [(-rise / degrees.to_radians().tan(), 0.0), (0.0, 0.0), (0.0, rise)];
    let corners = [-0.5, 0.5].map(|half| side.map(|(x, y)| Vec3::new(x, y, half * width)));
    Solid::new(SharedShape::convex_hull(corners.as_flattened()).unwrap(), frame)
}

/// Four stairs that climb along x to the frame's origin.
pub fn stairs(frame: Pose, riser: f32, tread: f32, width: f32) -> [Solid; 4] {
    [1.0, 2.0, 3.0, 4.0].map(|nth| {
        block(frame, [(nth - 5.0) * tread, 0.0, -width / 2.0], [0.0, nth * riser, width / 2.0])
    })
}

/// Rolling ground of triangles.
fn terrain(random: &mut Rng) -> Solid {
    let corners = (0..100).map(|n| {
        let flat = Vec2::new((n % 10) as f32, (n / 10) as f32) * (HALF_SIDE / 4.5) - HALF_SIDE;
        Vec3::new(flat.x, between(random, -0.9, 0.3), flat.y)
    });
    let quads = (0..90).filter(|n| n % 10 != 9);
    let triangles = quads.flat_map(|n| [[n, n + 10, n + 1], [n + 1, n + 10, n + 11]]);
    Solid::new(
        SharedShape::trimesh(corners.collect(), triangles.collect()).unwrap(),
        Pose::IDENTITY,
    )
}

/// A wall of any thickness or a pillar, taller than any body.
pub fn wall(random: &mut Rng) -> Solid {
    let (frame, length) = (frame(random, HALF_SIDE), between(random, 0.3, 4.0));
    match random.u32(..4) {
        0 => Solid::new(SharedShape::cylinder(4.0, between(random, 0.03, 1.0)), frame),
        n => block(frame, [-length, -1.0, 0.0], [length, 4.0, [0.01, 0.2, 1.0][n as usize - 1]]),
    }
}

pub fn prop(random: &mut Rng) -> Vec<Solid> {
    let frame = frame(random, HALF_SIDE - 1.0);
    let (size, height) = (between(random, 0.5, 2.0), between(random, 0.1, 2.6));
    let deck = |top: f32| block(frame, [0.0, top - 0.15, -size], [3.5, top, size]);
    match random.u32(..9) {
        0 | 1 => vec![wall(random)],
        2 => vec![Solid::new(SharedShape::ball(size), frame * Pose::translation(0.0, -0.4, 0.0))],
        3 => vec![block(frame, [-size, -1.0, -1.0], [size, height / 4.0, 1.0])],
        4 => vec![block(frame, [-size, height, 0.0], [size, height + 0.04, 0.04])],
        5 => vec![ramp(frame, height, between(random, 15.0, 55.0), 2.0 + size), deck(height)],
        6 => {
            let mut solids =
                stairs(frame, height / 5.0, between(random, 0.3, 0.7), 2.0 + size).to_vec();
            solids.push(deck(0.8 * height));
            solids
        }
        7 => {
            let tilted = frame * Pose::from_rotation(Quat::from_rotation_z(height / 2.0));
            vec![block(tilted, [-size, -0.3, -1.0], [size, 0.3, 1.0])]
        }
        _ => {
            let area = Area::named(["road", "swamp"][random.usize(..2)]);
            vec![block(frame, [-3.0, -0.1, -size], [3.0, 0.02, size]).with_area(area)]
        }
    }
}

/// Level or rolling ground, with props all over it.
pub fn cluttered(random: &mut Rng) -> Vec<Solid> {
    let mut solids = vec![if random.u32(..3) == 0 { terrain(random) } else { floor() }];
    solids.extend((0..18).flat_map(|_| prop(random)));
    solids
}

/// Each solid's id is its index.
pub fn geometry(solids: &[Solid]) -> ParryGeometry {
    let mut geometry = ParryGeometry::default();
    for (id, solid) in (0..).zip(solids) {
        geometry.insert(ColliderId(id), solid.clone()).unwrap();
    }
    geometry
}

pub fn scan(settings: &GridSettings, solids: &[Solid]) -> Grid {
    Grid::scan(settings.clone(), Arc::new(geometry(solids))).unwrap()
}

pub fn cells(grid: &Grid) -> Vec<CellInfo> {
    grid.default_view().cells_in(Bounds::EVERYWHERE).collect()
}

/// Each seed with its generator and its settings. `NAVGRID_SEEDS` runs more than CI does.
pub fn cases(default: u64) -> impl Iterator<Item = (u64, Rng, GridSettings)> {
    let count = std::env::var("NAVGRID_SEEDS").map_or(default, |count| count.parse().unwrap());
    (0..count.max(default)).map(case)
}

pub fn case(seed: u64) -> (u64, Rng, GridSettings) {
    let mut random = Rng::with_seed(seed);
    let settings = settings(&mut random);
    (seed, random, settings)
}
