//! The scenes that crowds are judged by.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use navgrid::Bounds;

use super::scene::{Body, Scene, at, block};

/// Those of the manual's table.
pub fn eight() -> [Scene; 8] {
    [
        circle(),
        corridor(),
        door(),
        door_both_ways(),
        streams(),
        one_point(),
        through_idlers(),
        alcove(),
    ]
}

/// Places where bodies have to take turns.
pub fn passages() -> [Scene; 6] {
    [wide_door(), dead_end(), two_doors(), stair(), ladder(), three_sizes()]
}

/// With those in which two crowds block each other, and take up to minutes.
pub fn all() -> impl Iterator<Item = Scene> {
    eight().into_iter().chain(passages()).chain([hall(), bends()])
}

fn circle() -> Scene {
    let start = |index: u32| Quat::from_rotation_y(index as f32 / 100.0 * TAU) * Vec3::X * 20.0;
    Scene::on_floor("circle", Vec2::splat(50.0))
        .with((0..100).map(|index| Body::going(start(index), -start(index))))
}

/// Two groups that change places, and keep their order.
fn swapping(group: impl Iterator<Item = Vec3> + Clone, front: f32) -> impl Iterator<Item = Body> {
    let depth = group.clone().map(|point| -point.x).fold(0.0, f32::max);
    let one_way = move |point: Vec3| [point - Vec3::X * front, point + Vec3::X * (front + depth)];
    let turned = |point: Vec3| point * Vec3::new(-1.0, 1.0, -1.0);
    group.map(one_way).flat_map(move |[start, goal]| {
        [Body::going(start, goal), Body::going(turned(start), turned(goal))]
    })
}

fn corridor() -> Scene {
    let one_way = block(10, 4, 1.0).map(|point| {
        let start = point * Vec3::new(1.1, 1.0, 0.9) - Vec3::X * 7.0;
        [start, point * Vec3::new(1.1, 1.0, 1.5) + Vec3::X * 30.0]
    });
    Scene::on_floor("corridor", Vec2::new(70.0, 14.0))
        .wall([-18.0, 18.0], [2.0, 7.0])
        .wall([-18.0, 18.0], [-7.0, -2.0])
        .with(
            one_way
                .flat_map(|[start, goal]| [Body::going(start, goal), Body::going(-start, -goal)]),
        )
}

fn door() -> Scene {
    let going =
        |point: Vec3| Body::going(point * 1.2 - Vec3::X * 4.0, point * 16.0 / 9.0 + Vec3::X * 22.0);
    Scene::on_floor("door", Vec2::new(50.0, 24.0))
        .divided(0.0, &[(0.0, 1.6)])
        .with(block(10, 10, 1.0).map(going))
}

fn door_both_ways() -> Scene {
    Scene::on_floor("door_both_ways", Vec2::new(30.0, 16.0))
        .divided(0.0, &[(0.0, 1.6)])
        .with(swapping(block(2, 5, 1.2), 5.0))
}

fn streams() -> Scene {
    let starts = block(10, 5, 1.2).map(|point| point - Vec3::X * 9.0);
    let across = |point: Vec3| at(point.z, point.x);
    let both = |start: Vec3| {
        [
            Body::going(start, start + Vec3::X * 30.0),
            Body::going(across(start), across(start + Vec3::X * 30.0)),
        ]
    };
    Scene::on_floor("streams", Vec2::splat(50.0)).with(starts.flat_map(both))
}

fn one_point() -> Scene {
    let bodies = block(10, 20, 1.2).map(|point| Body::going(point - Vec3::X * 16.0, Vec3::ZERO));
    Scene {
        near_enough: Some(8.0),
        ..Scene::on_floor("one_point", Vec2::new(60.0, 30.0)).with(bodies)
    }
}

fn through_idlers() -> Scene {
    Scene::on_floor("through_idlers", Vec2::new(20.0, 5.4))
        .with([Body::going(at(-8.0, 0.0), at(8.0, 0.0))])
        .with(block(10, 5, 1.0).map(|point| Body::idle(point + Vec3::X * 4.5)))
}

fn alcove() -> Scene {
    Scene::on_floor("alcove", Vec2::new(20.0, 6.0))
        .wall([-10.0, 10.0], [-3.0, -0.65])
        .wall([-10.0, 2.35], [0.65, 3.0])
        .wall([3.65, 10.0], [0.65, 3.0])
        .wall([2.35, 3.65], [1.95, 3.0])
        .with([Body::going(at(-9.0, 0.0), at(9.0, 0.0)), Body::going(at(9.0, 0.0), at(-9.0, 0.0))])
}

/// Fifty each way, with goals that make their ways cross in the door.
fn wide_door() -> Scene {
    let starts = block(5, 10, 1.4).map(|point| point - Vec3::X * 6.0);
    Scene::on_floor("wide_door", Vec2::new(36.0, 20.0))
        .divided(0.0, &[(0.0, 3.0)])
        .with(starts.flat_map(|start| [Body::going(start, -start), Body::going(-start, start)]))
}

/// Thirty each way, through a hall that just takes two abreast.
fn hall() -> Scene {
    Scene::on_floor("hall", Vec2::new(36.0, 14.0))
        .wall([-6.0, 6.0], [1.1, 7.0])
        .wall([-6.0, 6.0], [-7.0, -1.1])
        .with(swapping(block(6, 5, 1.25), 9.0))
}

/// Twenty-five each way, round two corners, where the ways of both sides hug the inner wall.
fn bends() -> Scene {
    Scene::on_floor("bends", Vec2::new(32.0, 16.0))
        .wall([-4.0, -1.15], [-8.0, 2.0])
        .wall([-4.0, 4.0], [4.3, 8.0])
        .wall([1.15, 4.0], [-2.0, 4.3])
        .wall([-1.15, 4.0], [-8.0, -4.3])
        .with(swapping(block(5, 5, 1.25), 7.0))
}

/// Two come out of a dead end, while two go in.
fn dead_end() -> Scene {
    let swaps = [(at(9.0, 0.0), at(-6.0, 2.0)), (at(7.0, 0.0), at(-7.0, -2.0))];
    Scene::on_floor("dead_end", Vec2::new(20.0, 10.0))
        .wall([0.0, 10.0], [-5.0, -0.65])
        .wall([0.0, 10.0], [0.65, 5.0])
        .with(swaps.into_iter().flat_map(|(inside, outside)| {
            [Body::going(inside, outside), Body::going(outside, inside)]
        }))
}

fn two_doors() -> Scene {
    Scene::on_floor("two_doors", Vec2::new(36.0, 12.0))
        .divided(-2.0, &[(1.0, 1.4)])
        .divided(2.0, &[(-1.0, 1.4)])
        .with(swapping(block(2, 5, 1.2), 7.0))
}

/// A floor with a deck 3 m over its far half, and two groups that change storeys.
fn two_storeys(name: &'static str) -> Scene {
    let mut scene =
        Scene::on_floor(name, Vec2::new(30.0, 12.0)).with(swapping(block(2, 3, 1.2), 8.0));
    scene.boxes.push(Bounds::new(at(2.0, -6.0), Vec3::new(15.0, 3.0, 6.0)));
    for body in &mut scene.bodies {
        for point in [Some(&mut body.start), body.goal.as_mut()].into_iter().flatten() {
            point.y = if point.x > 0.0 { 3.0 } else { 0.0 };
        }
    }
    scene
}

fn stair() -> Scene {
    let mut scene = two_storeys("stair");
    let step = |nth: u8| {
        Bounds::new(
            at(2.0 - f32::from(17 - nth) * 0.28, -0.9),
            Vec3::new(2.0, f32::from(nth) * 3.0 / 17.0, 0.9),
        )
    };
    scene.boxes.extend((1..17).map(step));
    scene
}

fn ladder() -> Scene {
    Scene { links: vec![[at(1.4, 0.0), Vec3::new(2.6, 3.0, 0.0)]], ..two_storeys("ladder") }
}

fn three_sizes() -> Scene {
    let small = block(8, 20, 1.2).map(|point| (point - Vec3::X * 5.0, 0.4));
    let middling = block(3, 10, 2.2).map(|point| (point - Vec3::X * 16.0, 0.8));
    let large = block(2, 5, 3.6).map(|point| (point - Vec3::X * 24.0, 1.5));
    let going = |(start, radius)| Body { radius, ..Body::going(start, at(25.0, 0.0)) };
    let scene = Scene::on_floor("three_sizes", Vec2::new(80.0, 36.0)).divided(0.0, &[(0.0, 5.0)]);
    Scene { near_enough: Some(18.0), ..scene.with(small.chain(middling).chain(large).map(going)) }
}

/// Ten square metres a body, pillars of 2 m that are 12 m apart, and goals 25 to 45 m away.
pub fn open_town(count: usize) -> Scene {
    let side = (count as f32 * 10.0).sqrt();
    let (mut scene, mut random) =
        (Scene::on_floor("town", Vec2::splat(side)), fastrand::Rng::with_seed(1));
    let pillars = (side / 12.0) as u32;
    for center in
        block(pillars, pillars, 12.0).map(|point| point + Vec3::X * (pillars - 1) as f32 * 6.0)
    {
        scene = scene.wall([center.x - 1.0, center.x + 1.0], [center.z - 1.0, center.z + 1.0]);
    }
    let is_free = |point: &Vec3| {
        point.abs().max_element() < side / 2.0 - 1.0
            && scene.boxes[1..].iter().all(|pillar| !pillar.grown(0.7).contains(*point))
    };
    let across = (side / 1.5) as u32;
    let mut starts: Vec<Vec3> = block(across, across, 1.5)
        .map(|point| point + Vec3::X * side / 2.0)
        .filter(is_free)
        .collect();
    random.shuffle(&mut starts);
    let going = |start: &Vec3| {
        let away = || {
            *start
                + Quat::from_rotation_y(random.f32() * TAU) * Vec3::X * (25.0 + 20.0 * random.f32())
        };
        Body::going(
            *start,
            std::iter::repeat_with(away).take(1000).find(is_free).unwrap_or(-*start),
        )
    };
    let bodies: Vec<Body> = starts.iter().take(count).map(going).collect();
    scene.with(bodies)
}
