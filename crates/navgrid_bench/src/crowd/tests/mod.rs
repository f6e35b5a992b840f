//! What crowds promise, judged by positions alone.

mod bystanders;
mod errands;
mod links;
mod obstacles;
mod put_down;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use navgrid::{Avoidance, BodyId, Bounds, PathQuery, WalkEvent, WalkState, Walker};

use super::{
    figures::{self, Figures},
    random_scenes,
    scene::{Body, Scene, at, block},
    scenes,
    simulation::Simulation,
};

/// Runs a scene, and checks what holds in every one.
#[track_caller]
fn run(scene: &Scene, hertz: f32) -> (Figures, Simulation) {
    run_for(scene, hertz, 90.0)
}

#[track_caller]
fn run_for(scene: &Scene, hertz: f32, limit: f32) -> (Figures, Simulation) {
    let (mut figures, simulation) = figures::run(scene, hertz, limit).unwrap();
    let tracks = std::mem::take(&mut figures.tracks);
    assert_apart_and_calm(scene, hertz, &figures);
    (Figures { tracks, ..figures }, simulation)
}

fn most_overlap(is_solid: bool) -> f32 {
    if is_solid { 0.0 } else { 0.15 }
}

#[track_caller]
fn assert_apart_and_calm(scene: &Scene, hertz: f32, figures: &Figures) {
    let is_solid = scene.bodies.iter().all(|body| body.gait.solid);
    let is_apart =
        figures.deepest_overlap <= most_overlap(is_solid) && figures.overlapping <= 0.005;
    let is_calm = figures.reversals <= 3.0 && figures.at_rest.is_some();
    assert!(
        is_apart && is_calm && figures.least_clearance > 0.84,
        "{} at {hertz} Hz: {figures:?}",
        scene.name
    );
}

#[test]
fn the_eight_crowds_arrive_in_time_and_come_to_rest() {
    for (scene, limit) in
        scenes::eight().into_iter().zip([24.0, 27.0, 32.0, 19.0, 18.0, 14.0, 14.0, 18.0])
    {
        let mut times = [0, 1, 2].map(|seed| {
            let (figures, _) = run(&scene.clone().jittered(seed), 60.0);
            let (arrival, rest) = (figures.last_arrival.unwrap(), figures.at_rest.unwrap());
            assert!(
                rest < arrival + 10.0 && figures.strays == 0,
                "{}: {rest}, {}",
                scene.name,
                figures.strays
            );
            arrival
        });
        times.sort_by(f32::total_cmp);
        assert!(times[1] <= limit, "{}: {times:?}", scene.name);
    }
}

#[test]
fn every_scene_clears_when_turned_mixed_or_solid_at_any_frame_rate() {
    for (seed, scene) in (0..).zip(scenes::eight().into_iter().chain(scenes::passages())) {
        let scene = scene.jittered(seed).turned(seed);
        let mut solid = scene.clone();
        solid.bodies.iter_mut().for_each(|body| body.gait.solid = true);
        // Solid bodies keep a tenth further apart.
        solid.near_enough = solid.near_enough.map(|metres| 1.1 * metres);
        let hertz = [20.0, 60.0, 144.0];
        for (nth, scene) in [scene.clone(), scene.mixed(seed), solid].iter().enumerate() {
            let (figures, _) = run(scene, hertz[(nth + seed as usize) % 3]);
            assert!(figures.last_arrival.is_some(), "{}, variant {nth}", scene.name);
        }
    }
}

fn named(name: &str) -> Option<Scene> {
    scenes::all().find(|scene| scene.name == name)
}

/// A seed picks the angle, the starts, the frame rate, and whether the bodies are mixed or solid.
fn varied(name: &str, seed: u64) -> (Scene, f32) {
    let scene = random_scenes::named(name, seed).or_else(|| named(name));
    let mut scene = scene.unwrap().jittered(seed).turned(seed);
    scene.bodies.iter_mut().for_each(|body| body.gait.solid = seed % 3 == 2);
    let hertz = [20.0, 60.0, 144.0][seed as usize / 3 % 3];
    (if seed % 3 == 1 { scene.mixed(seed) } else { scene }, hertz)
}

fn assert_all_arrive(name: &str, seed: u64) {
    let (scene, hertz) = varied(name, seed);
    let arrival = run(&scene, hertz).0.last_arrival;
    assert!(arrival.is_some_and(|seconds| seconds < 45.0), "{name}, seed {seed}: {arrival:?}");
}

#[test]
fn bodies_get_past_one_another_in_narrow_places_at_any_angle() {
    // Notches, pinned retreats, arches before a door, dead ends that are left too late, refuges that
    // are overlooked, left too soon or beyond the other, and a turn at a link that is missed.
    let awkward: [(&str, &[u64]); 6] = [
        (
            "alcove",
            &[
                115, 222, 419, 500, 583, 676, 1557, 1753, 51292, 102382, 105736, 117823, 303353,
                306771, 113081, 305903, 403639, 415652, 503110, 504937, 505154, 603506, 809776,
                832690,
            ],
        ),
        ("dead_end", &[206, 233, 294, 589, 605, 722, 793, 102179]),
        ("two_doors", &[53, 250, 339, 364]),
        ("door_both_ways", &[160, 449]),
        ("ladder", &[22, 169, 349, 40247, 200337]),
        ("stair", &[30124]),
    ];
    for (name, seeds) in awkward {
        let any = 0..if matches!(name, "alcove" | "dead_end") { 100 } else { 10 };
        for seed in any.chain(seeds.iter().copied()) {
            assert_all_arrive(name, seed);
        }
    }
}

#[test]
fn solid_bodies_that_nearly_fit_side_by_side_do_not_stay_wedged() {
    let awkward: [(&str, &[u64]); 2] =
        [("dead_end", &[10456, 10979]), ("alcove", &[11683, 11901, 12229, 12844])];
    for (name, seeds) in awkward {
        let scene = named(name).unwrap();
        for seed in (0..100).chain(seeds.iter().copied()) {
            let mut scene = scene.clone().jittered(seed).turned(seed).mixed(seed);
            scene.bodies.iter_mut().for_each(|body| body.gait.solid = true);
            let arrival = run(&scene, [20.0, 60.0, 144.0][seed as usize % 3]).0.last_arrival;
            assert!(arrival.is_some_and(|seconds| seconds < 35.0), "{name} {seed}: {arrival:?}");
        }
    }
}

#[test]
fn two_streams_of_solid_bodies_form_lanes_before_they_meet() {
    for seed in (2..18).step_by(3) {
        let (scene, hertz) = varied("corridor", seed);
        let figures = figures::run(&scene, hertz, 90.0).unwrap().0;
        // Their fronts meet after 2.3 s.
        let places = &figures.tracks[(2.2 * hertz) as usize];
        let side =
            |first: usize| places[first..16].iter().step_by(2).map(|at| at.z).sum::<f32>() / 8.0;
        assert!(side(0) > 0.3 && side(1) < -0.3, "seed {seed}: {} and {}", side(0), side(1));
        assert!(figures.last_arrival.unwrap() < 27.0, "seed {seed}: {:?}", figures.last_arrival);
    }
}

#[test]
fn two_crowds_that_block_each_other_in_a_narrow_way_go_one_after_the_other() {
    for name in ["hall", "bends"] {
        let mut times = Vec::from_iter((0..18).map(|seed| {
            let (scene, hertz) = varied(name, seed);
            let arrival = run_for(&scene, hertz, 240.0).0.last_arrival;
            arrival.unwrap_or_else(|| panic!("{name}, seed {seed}"))
        }));
        times.sort_by(f32::total_cmp);
        // If neither drew back, half would still be in the bends after two minutes.
        assert!(times[9] < 60.0, "{name}: {times:?}");
    }
}

#[test]
fn a_long_press_at_a_high_frame_rate_sinks_nobody_into_another() {
    for seed in [910204, 910573, 910780] {
        let (scene, hertz) = varied("bends", seed);
        assert!(run_for(&scene, hertz, 240.0).0.last_arrival.is_some(), "seed {seed}");
    }
}

#[test]
fn four_crowds_get_across_a_narrow_junction() {
    for seed in 0..45 {
        let (scene, hertz) = varied("junction", seed);
        assert!(run_for(&scene, hertz, 180.0).0.last_arrival.is_some(), "seed {seed}");
    }
}

#[test]
fn everyone_arrives_and_comes_to_rest_on_levels_made_at_random() {
    // Solid bodies wedged in a door or a corridor, two whose goals lie in one corridor, and those who
    // are caught between a landing and an edge.
    let awkward: [&[u64]; 4] = [
        &[1434, 10706, 12416, 34212, 35882],
        &[273, 10364, 10628, 10713],
        &[
            302, 507, 981, 1454, 10494, 10824, 10914, 11115, 14093, 15332, 33112, 42880, 46874,
            47999, 62681, 62971, 75554,
        ],
        &[917, 1589, 3725, 11399, 12224, 12287, 12432, 15701, 21525, 70901],
    ];
    for (name, seeds) in random_scenes::NAMES.into_iter().zip(awkward) {
        for seed in (0..60).chain(seeds.iter().copied()) {
            assert_all_arrive(name, seed);
        }
    }
}

#[test]
fn one_who_swerves_from_another_beyond_a_door_still_gets_round_its_post() {
    let (mut scene, hertz) = varied("rooms", 28);
    let idlers = [at(-1.55, 1.24), at(0.78, 1.49)].map(Body::idle);
    for nth in 0..100 {
        let start = at(5.0 + 0.02 * nth as f32, -1.2);
        scene.bodies =
            [Body::going(start, at(-2.68, 1.97))].into_iter().chain(idlers.clone()).collect();
        scene.bodies[0].gait.speed = 2.6;
        let arrival = run(&scene, hertz).0.last_arrival;
        assert!(arrival.is_some_and(|seconds| seconds < 10.0), "from {start}: {arrival:?}");
    }
}

#[test]
fn a_hundred_do_not_clog_a_door_that_is_turned() {
    // Two abreast in its frame, and arches between the corners of cells.
    for seed in [9040, 9053, 9109, 9121, 9137, 9142, 9151, 18023] {
        assert_all_arrive("door", seed);
    }
}

#[test]
fn a_hundred_go_through_a_door_at_any_angle_as_fast_as_a_file_can() {
    // In single file and at full speed they would take 31 s.
    let seeds = (0..63).step_by(3);
    let mut times = Vec::from_iter(seeds.map(|seed| {
        let (scene, hertz) = varied("door", seed);
        run(&scene, hertz).0.last_arrival.unwrap()
    }));
    times.sort_by(f32::total_cmp);
    assert!(times[10] <= 32.0 && times[20] <= 38.0, "{times:?}");
}

#[test]
fn a_queue_of_mixed_masses_is_as_quick_as_any() {
    for seed in [0, 3, 6] {
        let (mut scene, hertz) = varied("door", seed);
        let masses = [1.0, 10.0, 3.0].into_iter().cycle();
        scene.bodies.iter_mut().zip(masses).for_each(|(body, mass)| body.gait.mass = mass);
        let arrival = run(&scene, hertz).0.last_arrival;
        assert!(arrival.is_some_and(|seconds| seconds < 38.0), "seed {seed}: {arrival:?}");
    }
}

#[test]
fn two_doors_side_by_side_let_through_more_than_one() {
    let seconds = |doors: &[(f32, f32)]| {
        let going = |start: Vec3| Body::going(start - Vec3::X * 4.0, start + Vec3::X * 14.0);
        let scene = Scene::on_floor("turnstiles", Vec2::new(40.0, 16.0)).divided(0.0, doors);
        run(&scene.with(block(8, 6, 1.2).map(going)), 60.0).0.last_arrival.unwrap()
    };
    let (one, two) = (seconds(&[(0.0, 1.2)]), seconds(&[(-0.9, 1.2), (0.9, 1.2)]));
    assert!(two < 0.75 * one, "{two} against {one}");
}

#[test]
fn one_who_is_carried_off_its_goal_by_those_who_come_later_gets_back_to_it() {
    for seed in [26, 41, 27014] {
        let (scene, hertz) = varied("wide_door", seed);
        assert_eq!(run(&scene, hertz).0.strays, 0, "seed {seed}");
    }
}

#[test]
fn a_group_fills_its_range() {
    let going =
        |start: Vec3| Body { range: 8.0, ..Body::going(start - Vec3::X * 14.0, Vec3::ZERO) };
    let (figures, _) =
        run(&Scene::on_floor("range", Vec2::splat(50.0)).with(block(8, 6, 1.2).map(going)), 60.0);
    assert!(figures.last_arrival.is_some_and(|seconds| seconds < 12.0) && figures.strays == 0);
}

#[test]
fn attackers_spread_round_a_building() {
    let building = Arc::new(Bounds::new(at(-3.0, -3.0), Vec3::new(3.0, 2.5, 3.0)));
    let going = |start: Vec3| Body {
        range: 0.8,
        volume: Some(building.clone()),
        ..Body::going(start - Vec3::X * 10.0, Vec3::ZERO)
    };
    for seed in 0..4 {
        let scene = Scene::on_floor("siege", Vec2::splat(40.0)).wall([-3.0, 3.0], [-3.0, 3.0]);
        let (figures, _) = run(&scene.with(block(4, 6, 1.2).map(going)).jittered(seed), 60.0);
        assert!(
            figures.last_arrival.is_some() && figures.strays == 0,
            "{seed}: {}",
            figures.strays
        );
    }
}

fn player(place: Vec3) -> Body {
    Body { is_bystander: true, ..Body::idle(place) }
}

#[test]
fn bodies_on_either_side_of_a_wall_do_not_mind_each_other() {
    let scene = Scene::on_floor("wall", Vec2::splat(20.0)).divided(0.0, &[]);
    let (figures, _) = run(
        &scene.with([Body::going(at(-8.0, 0.0), at(-0.6, 0.0)), Body::idle(at(0.6, 0.0))]),
        60.0,
    );
    assert!(figures.tracks.iter().all(|frame| frame[0].z.abs() < 0.01 && frame[1] == at(0.6, 0.0)));
}

#[test]
fn a_heap_on_one_point_spreads_out() {
    let scene = Scene::on_floor("heap", Vec2::splat(60.0)).with(vec![Body::idle(Vec3::ZERO); 1000]);
    let mut simulation = Simulation::of(&scene).unwrap();
    (0..270).for_each(|_| simulation.step(1.0 / 30.0).unwrap());
    let places: Vec<_> = simulation.actors.iter().map(|actor| actor.feet.xz()).collect();
    let nearest =
        |a: usize| places[..a].iter().map(|other| other.distance(places[a])).fold(9.0, f32::min);
    let least = (0..1000).map(nearest).fold(9.0, f32::min);
    assert!(least > 0.85 * 0.8, "{least}");
}

#[test]
fn the_order_of_the_bodies_changes_no_bit() {
    let [scene, ..] = scenes::passages().map(|scene| scene.jittered(1));
    let mut reversed = scene.clone();
    reversed.bodies.reverse();
    let [one, mut other] = [scene, reversed].map(|scene| {
        let mut simulation = Simulation::of(&scene).unwrap();
        (0..600).for_each(|_| simulation.step(1.0 / 60.0).unwrap());
        simulation.actors.iter().map(|actor| actor.feet).collect::<Vec<_>>()
    });
    other.reverse();
    assert_eq!(one, other);
}

#[test]
fn a_lone_walker_gets_along_a_narrow_corridor_at_any_angle() {
    let mut slowed = 0;
    for seed in 0..480 {
        let half = 0.45 + 0.025 * (seed % 16) as f32;
        let scene = Scene::on_floor("narrow", Vec2::new(20.0, 4.0))
            .wall([0.0, 10.0], [-2.0, -half])
            .wall([0.0, 10.0], [half, 2.0])
            .with([Body::going(at(9.0, 0.0), at(-3.0, 1.0))]);
        let hertz = [20.0, 60.0, 144.0][seed as usize % 3];
        let (figures, _) = figures::run(&scene.clone().turned(seed), hertz, 20.0).unwrap();
        let (seconds, straight) =
            (figures.last_arrival.unwrap_or(f32::MAX), 12.0 / scene.bodies[0].gait.speed);
        assert!(seconds < 3.0 * straight, "seed {seed}, {} m wide: {seconds}", 2.0 * half);
        // Just too wide to be walked down its middle, an askew corridor is walked in zigzags.
        slowed += u32::from(seconds > 1.15 * straight + 0.5);
    }
    assert!(slowed <= 24, "{slowed}");
}
