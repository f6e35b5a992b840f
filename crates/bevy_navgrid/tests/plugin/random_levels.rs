//! Seeded random levels of every shape, held to the engine's own queries and to a fresh scan.

use std::f32::consts::TAU;

use bevy::ecs::schedule::ScheduleLabel;
use fastrand::Rng;

use crate::support::*;

/// `NAVGRID_SEEDS` runs more than CI does.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("NAVGRID_SEEDS").map_or(default, |count| count.parse().unwrap())
}

pub fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    least + random.f32() * (most - least)
}

pub fn place(random: &mut Rng) -> Vec3 {
    at(between(random, -9.0, 9.0), between(random, -9.0, 9.0))
}

fn vector(random: &mut Rng, least: f32, most: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| between(random, least, most)))
}

fn terrain(random: &mut Rng, side: f32, relief: f32) -> Collider {
    shapes::heightfield(
        (0..49).map(|_| random.f32()).collect(),
        7,
        7,
        Vec3::new(side, relief, side),
    )
}

pub fn shape(random: &mut Rng) -> Collider {
    let Vec3 { x, y, z } = vector(random, 0.2, 1.5);
    let cloud: Vec<Vec3> = (0..10).map(|_| vector(random, -1.5, 1.5)).collect();
    match random.u32(..16) {
        0 => shapes::cuboid(x, y, z),
        1 => shapes::cuboid(2.0 * x, 0.05, 2.0 * z),
        2 => shapes::cuboid(0.01, 2.0 * y, 2.0 * z),
        3 => shapes::ball(x),
        4 => shapes::capsule_y(y, x / 2.0),
        5 => shapes::cylinder(y, x),
        6 => shapes::cylinder(2.0, 0.02),
        7 => shapes::cone(y, x),
        8 => shapes::round_cuboid(x, y, z, 0.2),
        9 => shapes::round_cylinder(y, x, 0.1),
        10 => shapes::convex_hull(&cloud).unwrap(),
        11 => shapes::compound(vec![
            (Vec3::X, Quat::from_rotation_z(x), shapes::cuboid(x, 0.2, z)),
            (Vec3::NEG_X, Quat::IDENTITY, shapes::ball(y)),
        ]),
        12 => {
            let (vertices, triangles) = parry::transformation::convex_hull(&cloud);
            shapes::trimesh(vertices, triangles).unwrap()
        }
        13 => terrain(random, 5.0, y),
        14 => shapes::voxels_from_points(Vec3::splat(0.35), &cloud),
        _ => shapes::round_cone(y, x, 0.1),
    }
}

fn prop(random: &mut Rng) -> Piece {
    let tilt = [0.0, 0.5, TAU][random.usize(..3)];
    let rotation = Quat::from_euler(
        EulerRot::YXZ,
        random.f32() * TAU,
        random.f32() * tilt,
        random.f32() * tilt,
    );
    let scale = [Vec3::ONE, Vec3::splat(between(random, 0.5, 2.0)), vector(random, 0.5, 2.0)]
        [random.usize(..3)];
    (
        shape(random),
        Transform {
            translation: place(random).with_y(between(random, -0.8, 2.0)),
            rotation,
            scale,
        },
    )
}

/// What a building has, under one parent: a plank deck, a wall with a tight door, or a flush area.
pub fn fitting(game: &mut Game, random: &mut Rng) -> Entity {
    let turn = Quat::from_rotation_y(random.f32() * TAU);
    let parent = game.spawn(Transform::from_translation(place(random) * 0.7).with_rotation(turn));
    let gap = 2.0 * game.settings().grid.profiles[0].radius + between(random, 0.0, 0.3);
    match random.u32(..3) {
        0 => (0..12).for_each(|nth| {
            _ = game.spawn((
                slab(Vec3::new(nth as f32 * 0.23, 0.9, 0.0), Vec2::new(0.2, 2.5)),
                ChildOf(parent),
            ))
        }),
        1 => [(-3.0, 0.0), (gap, 3.0)]
            .into_iter()
            .for_each(|(from, to)| _ = game.spawn((wall(0.0, from, to), ChildOf(parent)))),
        _ => {
            let area =
                NavArea::new(["road", "swamp"][random.usize(..2)]).with_priority(random.i16(0..2));
            game.spawn((
                slab(Vec3::ZERO, Vec2::new(between(random, 1.0, 5.0), 4.0)),
                area,
                ChildOf(parent),
            ));
        }
    }
    parent
}

fn level(random: &mut Rng) -> Game {
    level_in(random, PostUpdate)
}

fn level_in(random: &mut Rng, schedule: impl ScheduleLabel) -> Game {
    let body = Profile::default()
        .with_radius(between(random, 0.1, 0.6))
        .with_step(between(random, 0.2, 0.5))
        .with_slope(between(random, 30.0, 55.0));
    let plugin =
        NavGridPlugin::new(settings_with([0.125, 0.25, 0.25, 0.5, 1.0][random.usize(..5)], [body]));
    let mut game = Game::with_plugins((physics(), plugin.with_sync_schedule(schedule)));
    match random.u32(..3) {
        0 => game.spawn(floor(20.0)),
        1 => game.spawn((terrain(random, 20.0, 1.5), Transform::from_xyz(0.0, -0.7, 0.0))),
        _ => game
            .spawn((shapes::halfspace(Vec3::new(0.05, 1.0, 0.0)).unwrap(), Transform::default())),
    };
    game.settings().scan.padding = 1.0;
    let deck = place(random).with_y(2.6) * Vec3::new(0.5, 1.0, 0.5);
    game.spawn(slab(deck, Vec2::splat(6.0)));
    game.spawn(ramp((deck - Vec3::X * 9.0).with_y(-0.5), deck - Vec3::X * 3.0, 3.0));
    for _ in 0..14 {
        game.spawn(prop(random));
    }
    (0..4).for_each(|_| _ = fitting(&mut game, random));
    if random.u32(..4) == 0 {
        // Its top and bottom cut through the ramp and the ground.
        let corner = |side: f32, y: f32| Vec3::new(side * 9.0, y, side * 9.0);
        let bounds = Bounds::new(
            corner(-1.0, between(random, -0.6, -0.1)),
            corner(1.0, between(random, 0.8, 3.0)),
        );
        game.settings().scan.area = ScanArea::Fixed(bounds);
    }
    game
}

#[test]
fn every_path_on_a_random_level_can_be_walked() {
    let mut checked = 0;
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let mut game = level(&mut random);
        let mut cells = game.settle().cells();
        cells.retain(|cell| cell.position.xz().abs().max_element() < 10.0);
        let body = game.view().profile().clone();
        for round in 0..20 {
            let [from, to] = [(); 2].map(|()| {
                cells[random.usize(..cells.len())].position + vector(&mut random, -0.2, 0.2)
            });
            let mode = [SearchMode::Exact, SearchMode::Fast][round % 2];
            let Ok(path) = game
                .grid()
                .find_path(&PathQuery::new(from, to).with_mode(mode).with_smooth(round % 4 != 0))
            else {
                continue;
            };
            assert_eq!(
                game.sweep(path.points(), &body),
                Ok(()),
                "seed {seed}, round {round}, cell {}, {body:?}",
                game.view().cell_size()
            );
            assert!(game.view().is_path_open(&path), "seed {seed}, round {round}: {path:?}");
            checked += 1;
        }
    }
    assert!(checked > 400, "{checked}");
}

#[test]
fn an_agent_arrives_wherever_there_is_a_path() {
    for seed in seeds(15) {
        let mut random = Rng::with_seed(seed);
        let mut game = level(&mut random);
        game.set_frame_time(0.05);
        let cells = game.settle().cells();
        for _ in 0..3 {
            let [from, to] = [(); 2].map(|()| cells[random.usize(..cells.len())].position);
            let Ok(path) = game.path(from, to) else { continue };
            let agent = game.agent(from, to);
            game.walk(agent, (path.length() / 3.0 * 20.0 * 1.3) as u32 + 20);
            assert!(game.position(agent).distance(to) < 0.11, "seed {seed}");
            game.entity(agent).despawn();
        }
    }
}

#[test]
fn a_randomly_edited_level_equals_a_fresh_scan() {
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let mut game =
            if seed % 3 == 0 { level_in(&mut random, FixedUpdate) } else { level(&mut random) };
        game.set_frame_time(0.02);
        for _ in 0..12 {
            let (start, end) = (place(&mut random), place(&mut random));
            game.spawn(NavLink::two_way(start, end.with_y(between(&mut random, 0.0, 3.0))));
        }
        game.settings().execution.tiles_per_frame = random.u32(1..20);
        let mut things = Vec::new();
        for _ in 0..30 {
            let thing = random.choice(&things).copied();
            match (random.u32(..8), thing) {
                (0, Some(thing)) => game.move_to(thing, place(&mut random)),
                (1, Some(thing)) => game.get_mut::<Transform>(thing).rotate_y(random.f32()),
                (2, Some(thing)) => _ = game.entity(thing).insert(shape(&mut random)),
                (3, Some(thing)) => {
                    game.entity(thing).despawn();
                    things.retain(|other| *other != thing);
                }
                (4, _) => things.push(game.spawn((
                    CostZone::circle(2.0, [Cost::Impassable, Cost::Times(0.5)][random.usize(..2)]),
                    prop(&mut random).1,
                ))),
                (7, _) => things.push(fitting(&mut game, &mut random)),
                (5, _) => things.push(game.spawn(prop(&mut random))),
                _ => things.push(game.spawn(obstacle(prop(&mut random)))),
            }
            game.run(random.u32(..3));
        }
        game.assert_same_as_fresh();
    }
}
