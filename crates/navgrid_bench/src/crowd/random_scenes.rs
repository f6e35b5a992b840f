//! Small levels made at random, on which bodies go between random places.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3};
use navgrid::{Bounds, PathQuery};

use super::scene::{Body, Scene, at, block};

/// Metres that starts, and goals, keep from one another.
const APART: f32 = 1.3;
/// Metres that they keep from walls and edges.
const CLEAR: f32 = 0.62;

pub const NAMES: [&str; 4] = ["rooms", "clutter", "crossroads", "gap"];

pub fn named(name: &str, seed: u64) -> Option<Scene> {
    let nth =
        NAMES.iter().chain(&["junction", "catwalk", "ledge"]).position(|known| *known == name)?;
    let make = [rooms, clutter, crossroads, gap, junction, catwalk, ledge][nth];
    // The same seed turns the scene, which should not go with its shape.
    Some(make(&mut Rng::with_seed(!seed)))
}

fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * random.f32()
}

/// Rooms in a row, with a door between each two.
fn rooms(random: &mut Rng) -> Scene {
    let mut scene = Scene::on_floor("rooms", Vec2::new(18.0, 8.0));
    for x in [-4.5, 0.0, 4.5] {
        let door = (between(random, -3.0, 3.0), between(random, 1.3, 2.0));
        scene = scene.divided(x + between(random, -0.8, 0.8), &[door]);
    }
    peopled(scene, random)
}

/// Crates, with at least the width of a door between any two.
fn clutter(random: &mut Rng) -> Scene {
    let mut scene = Scene::on_floor("clutter", Vec2::splat(14.0));
    for _ in 0..60 {
        let corner = at(between(random, -5.7, 2.7), between(random, -5.7, 2.7));
        let size = Vec3::new(between(random, 0.3, 3.0), 2.0, between(random, 0.3, 3.0));
        let solid = Bounds::new(corner, corner + size);
        if scene.boxes[1..].iter().all(|other| !other.grown(1.3).intersects(solid)) {
            scene.boxes.push(solid);
        }
    }
    peopled(scene, random)
}

/// Two corridors that cross, and end in a yard that goes all round.
fn crossroads(random: &mut Rng) -> Scene {
    let mut scene = Scene::on_floor("crossroads", Vec2::splat(16.0));
    let [x, z] = [(); 2].map(|()| between(random, 0.65, 1.1));
    for along_x in [[-5.0, -x], [x, 5.0]] {
        scene = scene.wall(along_x, [-5.0, -z]).wall(along_x, [z, 5.0]);
    }
    peopled(scene, random)
}

/// Two small decks, with one link between them.
fn gap(random: &mut Rng) -> Scene {
    let mut scene = Scene { name: "gap", ..Scene::default() };
    let half = between(random, 0.5, 1.5);
    let ends = [-1.0, 1.0].map(|side| {
        let (length, width) = (between(random, 5.0, 8.0), between(random, 2.5, 4.0));
        let (near, far) = (at(side * half, -width), at(side * (half + length), width).with_y(-1.0));
        scene.boxes.push(Bounds::new(near.min(far), near.max(far)));
        at(side * (half + 0.7), between(random, -1.8, 1.8))
    });
    peopled(Scene { links: vec![ends], ..scene }, random)
}

/// Four yards, and a group from each that goes to another by narrow halls that cross.
fn junction(random: &mut Rng) -> Scene {
    let mut scene = Scene::on_floor("junction", Vec2::splat(34.0));
    let [x, z] = [(); 2].map(|()| between(random, 0.75, 1.25));
    for (near_x, far_x) in [([-7.0, -x], [-17.0, -7.0]), ([x, 7.0], [7.0, 17.0])] {
        scene = scene.wall(near_x, [-7.0, -z]).wall(near_x, [z, 7.0]);
        scene = scene.wall(far_x, [-7.0, -6.8]).wall(far_x, [6.8, 7.0]);
    }
    let (yard, turns) =
        (|nth: u8| Quat::from_rotation_y(f32::from(nth) * FRAC_PI_2), random.u8(1..4));
    for nth in 0..4 {
        scene = scene.with(block(random.u32(2..5), random.u32(2..6), APART).map(|place| {
            let (start, goal) = (at(9.0 - place.x, place.z), at(15.5 + place.x, place.z));
            Body::going(yard(nth) * start, yard(nth + turns) * goal)
        }));
    }
    scene
}

/// Two yards, and between them a wall whose top takes a single file. It has a ladder at each end.
fn wall_walk(name: &'static str, half: f32, random: &mut Rng) -> Scene {
    let width = between(random, 0.75, 0.82);
    let mut scene =
        Scene::on_floor(name, Vec2::new(40.0, 12.0)).wall([-half, half], [-width, width]);
    scene.boxes.push(Bounds::new(at(-0.1, -6.0), at(0.1, 6.0).with_y(1.5)));
    let ladder =
        |side: f32| [at(side * (half + 0.8), 0.0), at(side * (half - 0.6), 0.0).with_y(2.5)];
    Scene { links: vec![ladder(-1.0), ladder(1.0)], ..scene }
}

/// A group from each yard goes to the other.
fn catwalk(random: &mut Rng) -> Scene {
    let half = between(random, 3.0, 9.0);
    let mut scene = wall_walk("catwalk", half, random);
    for side in [-1.0, 1.0] {
        let front = at(half + between(random, 2.0, 5.0), 0.0);
        scene = scene.with(block(2, 4, APART).take(random.usize(1..=8)).map(|place| {
            Body::going((front - place) * side, (place - at(half + 6.0, 0.0)) * side)
        }));
    }
    scene
}

/// One who starts on the wall meets those who have climbed it, and neither has anywhere to step aside to.
fn ledge(random: &mut Rng) -> Scene {
    let half = between(random, 7.0, 9.0);
    let slow = Body::going(at(half - 2.0, 0.0).with_y(2.5), at(-half - 6.0, 3.0));
    let slow = Body { gait: slow.gait.with_speed(1.0), ..slow };
    let climbers = block(1, random.u32(1..=3), APART)
        .map(|place| Body::going(place - at(half + 2.0, 0.0), place + at(half + 6.0, 0.0)));
    wall_walk("ledge", half, random).with([slow]).with(climbers)
}

/// Makes every third body a player who stands on its goal. Only walkers with an ample way round those stay.
pub fn among_players(mut scene: Scene) -> Scene {
    let mut walled = scene.clone();
    for body in scene.bodies.iter_mut().step_by(3) {
        (body.start, body.is_bystander) = (body.goal.take().unwrap(), true);
        let (Vec3 { x, z, .. }, half) = (body.start, 1.2 * body.radius + 0.12);
        walled = walled.wall([x - half, x + half], [z - half, z + half]);
    }
    let grid = walled.grid().unwrap();
    scene.bodies.retain(|body| {
        body.goal.is_none_or(|goal| {
            let [start, goal] = [body.start, goal].map(|point| walled.placed(point));
            let path = grid.find_path(&PathQuery::new(start, goal).with_profile(body.profile()));
            path.is_ok_and(|path| path.start().distance(start).max(path.end().distance(goal)) < 0.1)
        })
    });
    scene
}

fn peopled(scene: Scene, random: &mut Rng) -> Scene {
    let is_free = |point: Vec3| {
        let is_over = |solid: &Bounds, by: f32| {
            (point.x - solid.center().x).abs() < solid.size().x / 2.0 + by
                && (point.z - solid.center().z).abs() < solid.size().z / 2.0 + by
        };
        scene.boxes.iter().any(|floor| floor.max.y == 0.0 && is_over(floor, -CLEAR))
            && scene.boxes.iter().all(|wall| wall.max.y == 0.0 || !is_over(wall, CLEAR))
    };
    let count = random.usize(4..=12);
    let [starts, goals] = [(); 2].map(|()| {
        let mut places: Vec<Vec3> = Vec::new();
        while places.len() < count {
            let point = at(between(random, -10.0, 10.0), between(random, -10.0, 10.0));
            if is_free(point) && places.iter().all(|other| other.distance(point) > APART) {
                places.push(point);
            }
        }
        places
    });
    scene.with(starts.into_iter().zip(goals).map(|(start, goal)| Body::going(start, goal)))
}
