//! What crowds promise, judged by positions alone.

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
    let is_solid = scene.bodies.iter().all(|body| body.gait.solid);
    let is_apart = figures.deepest_overlap <= if is_solid { 0.0 } else { 0.15 }
        && figures.overlapping <= 0.005;
    let is_calm = figures.reversals <= 3.0 && figures.at_rest.is_some();
    assert!(
        is_apart && is_calm && figures.least_clearance > 0.84,
        "{} at {hertz} Hz: {figures:?}",
        scene.name
    );
    (Figures { tracks, ..figures }, simulation)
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
fn four_crowds_get_across_a_narrow_junction() {
    for seed in 0..45 {
        let (scene, hertz) = varied("junction", seed);
        assert!(run_for(&scene, hertz, 180.0).0.last_arrival.is_some(), "seed {seed}");
    }
}

#[test]
fn nobody_is_brushed_or_trapped_at_the_foot_of_a_ladder() {
    for seed in [226, 521, 917, 1126, 1127, 1282, 1471, 1994, 3043, 20172, 20240, 20663, 20961] {
        assert_all_arrive("ladder", seed);
    }
}

#[test]
fn two_sides_take_turns_on_a_catwalk_between_ladders() {
    (0..90).for_each(|seed| assert_all_arrive("catwalk", seed));
}

#[test]
fn those_who_have_climbed_onto_a_ledge_go_back_down_for_one_who_cannot() {
    // Bodies of mixed sizes may squeeze past each other instead, where they nearly fit.
    for seed in (0..90).chain([296, 341, 629]).filter(|seed| seed % 3 != 1) {
        let (scene, hertz) = varied("ledge", seed);
        let (figures, simulation) = run_for(&scene, hertz, 120.0);
        assert!(figures.last_arrival.is_some(), "seed {seed}");
        for climber in &simulation.actors[1..] {
            let count = |test: fn(&WalkEvent) -> bool| {
                climber.events.iter().filter(|event| test(event)).count()
            };
            assert_eq!(count(|event| *event == WalkEvent::Arrived), 1, "seed {seed}");
            assert_eq!(count(|event| matches!(event, WalkEvent::Unreachable(_))), 0, "seed {seed}");
        }
    }
}

#[test]
fn one_who_goes_back_turns_to_its_goal_again_if_that_comes_to_it_or_the_way_back_is_taken() {
    for is_met_by_goal in [true, false] {
        let mut scene = random_scenes::named("ledge", 0).unwrap();
        scene.bodies.truncate(2);
        scene.bodies.iter_mut().for_each(|body| body.gait.solid = true);
        let player = Body { is_bystander: true, ..Body::idle(at(15.0, 5.0)) };
        let mut simulation = Simulation::of(&scene.clone().with([player])).unwrap();
        let run_until =
            |simulation: &mut Simulation, seconds: u32, is_done: fn(&Walker) -> bool| {
                (0..60 * seconds).any(|_| {
                    simulation.step(1.0 / 60.0).unwrap();
                    is_done(&simulation.actors[1].walker)
                })
            };
        assert!(run_until(&mut simulation, 30, |walker| {
            walker.has_turned_back() && walker.velocity().x < -1.0
        }));
        let actors = &mut simulation.actors;
        (actors[0].body.is_bystander, actors[0].feet) = (true, at(15.0, -5.0));
        if is_met_by_goal {
            let near = PathQuery::new(Vec3::ZERO, actors[1].feet).with_range(1.0);
            let goal = actors[1].goal.replace(near);
            assert!(run_until(&mut simulation, 1, |walker| walker.state() == WalkState::Arrived));
            simulation.actors[1].goal = goal;
            assert!(run_until(&mut simulation, 1, |walker| walker.velocity().x > 1.0));
        } else {
            actors[2].feet = scene.links[0][0];
        }
        assert!(run_until(&mut simulation, 35, |walker| walker.state() == WalkState::Arrived));
    }
}

#[test]
fn solid_bodies_who_meet_on_a_beam_take_another_way_down() {
    // Both start up there, so neither has come by a link that it could go back over.
    let mut scene = Scene::on_floor("beam", Vec2::new(30.0, 12.0)).wall([-8.0, 8.0], [-0.8, 0.8]);
    scene.links =
        Vec::from([-1.0, 1.0].map(|side| [at(side * 8.8, 0.0), at(side * 7.4, 0.0).with_y(2.5)]));
    let across = |side: f32| Body::going(at(side * 3.0, 0.0).with_y(2.5), at(-side * 10.0, 0.0));
    let mut scene = scene.with([-1.0, 1.0].map(across));
    scene.bodies.iter_mut().for_each(|body| body.gait.solid = true);
    for seed in 0..9 {
        let arrival = run(&scene.clone().turned(seed), 60.0).0.last_arrival;
        assert!(arrival.is_some_and(|seconds| seconds < 25.0), "seed {seed}: {arrival:?}");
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

fn guard(place: Vec3) -> Body {
    let body = Body::idle(place);
    Body { gait: body.gait.with_avoidance(Avoidance::HoldGround), ..body }
}

#[test]
fn a_walker_goes_round_those_who_stand_in_its_way() {
    let floor = || Scene::on_floor("standing", Vec2::splat(20.0));
    let at_corner = floor()
        .wall([-0.1, 0.1], [0.0, 10.0])
        .with([Body::going(at(-6.0, 4.0), at(6.0, 4.0)), player(at(0.0, -1.0))]);
    let in_a_row =
        floor().with([Body::going(at(-6.0, 0.0), at(6.0, 0.0))]).with(block(1, 5, 0.8).map(guard));
    for (seed, scene) in (0..8).zip([at_corner, in_a_row].into_iter().cycle()) {
        let (figures, _) = run(&scene.jittered(seed).turned(seed), 60.0);
        assert!(
            figures.last_arrival.is_some_and(|seconds| seconds < 9.0),
            "{seed}: {:?}",
            figures.last_arrival
        );
    }
}

#[test]
fn nobody_stays_wedged_between_a_player_and_a_wall() {
    for name in ["rooms", "clutter", "crossroads"] {
        for seed in 0..200 {
            let (scene, hertz) = varied(name, seed);
            let arrival = run(&random_scenes::among_players(scene), hertz).0.last_arrival;
            assert!(arrival.is_some_and(|seconds| seconds < 45.0), "{name} {seed}: {arrival:?}");
        }
    }
}

#[test]
fn nobody_gets_through_guards_who_plug_a_gap_and_each_says_who_is_in_its_way() {
    let attackers =
        block(5, 6, 1.2).map(|start| Body::going(start - Vec3::X * 4.0, start + Vec3::X * 10.0));
    let scene = Scene::on_floor("plug", Vec2::splat(24.0)).divided(0.0, &[(0.0, 4.8)]);
    let (_, mut simulation) = run(&scene.with(block(1, 6, 0.8).map(guard)).with(attackers), 60.0);
    for actor in &simulation.actors[6..] {
        assert!(actor.feet.x < 0.0 && actor.walker.state() == WalkState::HeldBack);
        assert!(actor.events.iter().any(|event| matches!(event, WalkEvent::HeldBack(_))));
    }
    simulation.actors.drain(..6);
    (0..900).for_each(|_| simulation.step(1.0 / 60.0).unwrap());
    assert!(simulation.actors.iter().all(|actor| actor.walker.state() == WalkState::Arrived));
}

#[test]
fn those_who_have_waited_long_for_a_player_go_on_once_it_leaves() {
    for seed in 0..12 {
        let going = |start: Vec3| Body::going(start - Vec3::X * 2.0, start + Vec3::X * 9.0);
        let scene = Scene::on_floor("wait", Vec2::new(24.0, 10.0)).divided(0.0, &[(0.0, 1.4)]);
        let mut scene = scene
            .with([player(Vec3::ZERO), guard(at(-1.0, 1.0))])
            .with(block(3, 1, 1.5).map(going));
        scene.bodies[3].gait.mass = 5.0;
        let mut simulation = Simulation::of(&scene.jittered(seed).turned(seed)).unwrap();
        (0..1800).for_each(|_| simulation.step(1.0 / 60.0).unwrap());
        assert!(simulation.actors[2..].iter().all(|actor| actor.walker.held_by().is_some()));
        simulation.actors.remove(0);
        (0..1200).for_each(|_| simulation.step(1.0 / 60.0).unwrap());
        let states =
            Vec::from_iter(simulation.actors[1..].iter().map(|actor| actor.walker.state()));
        assert_eq!(states, [WalkState::Arrived; 3], "seed {seed}");
    }
}

#[test]
fn walkers_whose_goals_are_taken_come_to_rest() {
    let floor = || Scene::on_floor("taken", Vec2::splat(24.0));
    let (figures, simulation) =
        run(&floor().with([Body::going(at(-3.0, 0.0), Vec3::ZERO), player(Vec3::ZERO)]), 60.0);
    assert!(
        figures.at_rest.unwrap() < 3.0
            && simulation.actors[0].events == [WalkEvent::HeldBack(BodyId(1))]
    );
    for seed in 0..6 {
        let tight =
            block(4, 4, 1.0).map(|point| Body::going(point * 1.2 - Vec3::X * 6.0, point * 0.7));
        let (figures, _) = run(&floor().with(tight).jittered(seed), 60.0);
        assert!(figures.at_rest.unwrap() < 8.0, "{seed}: {:?}", figures.at_rest);
    }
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
