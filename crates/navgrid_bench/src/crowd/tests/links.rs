//! Ladders, and the catwalks between them.

use super::*;
use crate::crowd::simulation::Actor;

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

fn ledge_seeds() -> impl Iterator<Item = u64> {
    (0..90).chain([296, 341, 629, 2174, 6473, 6557, 7568])
}

/// Runs a ledge until the first climber is on it, and only then gives the one up there its goal.
fn climbed_unawares(scene: &Scene, hertz: f32) -> Simulation {
    let mut simulation = Simulation::of(scene).unwrap();
    let goal = simulation.actors[0].goal.take();
    let is_up = |actor: &Actor| {
        scene.unplaced(actor.feet).y > 2.4 && actor.walker.state() == WalkState::Moving
    };
    assert!((0..(10.0 * hertz) as u32).any(|_| {
        simulation.step(1.0 / hertz).unwrap();
        simulation.actors[1..].iter().any(is_up)
    }));
    simulation.actors[0].goal = goal;
    simulation
}

#[test]
fn nobody_climbs_towards_one_who_has_set_out_along_a_ledge() {
    for seed in ledge_seeds() {
        let (scene, hertz) = varied("ledge", seed);
        let (figures, _) = run_for(&scene, hertz, 60.0);
        assert!(figures.last_arrival.is_some(), "seed {seed}");
    }
}

#[test]
fn those_who_have_climbed_onto_a_ledge_go_back_down_for_one_who_cannot() {
    // Bodies of mixed sizes may squeeze past each other instead, where they nearly fit.
    for seed in ledge_seeds().filter(|seed| seed % 3 != 1) {
        let (scene, hertz) = varied("ledge", seed);
        let simulation = climbed_unawares(&scene, hertz);
        let (figures, simulation) = figures::go_on(&scene, simulation, hertz, 120.0).unwrap();
        assert_apart_and_calm(&scene, hertz, &figures);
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
fn one_who_stands_on_a_catwalk_is_squeezed_past_unless_it_is_solid() {
    for seed in 0..18 {
        let (mut scene, hertz) = varied("ledge", seed);
        scene.bodies.truncate(2);
        scene.bodies[0].goal = None;
        let (figures, Simulation { actors, .. }) = figures::run(&scene, hertz, 60.0).unwrap();
        let has_arrived = actors[1].walker.state() == WalkState::Arrived;
        let was_held = actors[1].events.contains(&WalkEvent::HeldBack(BodyId(0)));
        assert!(
            if scene.bodies[0].gait.solid {
                was_held && !has_arrived && figures.deepest_overlap == 0.0
            } else {
                has_arrived
            },
            "seed {seed}"
        );
    }
}

#[test]
fn one_who_goes_back_turns_to_its_goal_again_if_that_comes_to_it_or_the_way_back_is_taken() {
    for is_met_by_goal in [true, false] {
        let mut scene = random_scenes::named("ledge", 0).unwrap();
        scene.bodies.truncate(2);
        scene.bodies.iter_mut().for_each(|body| body.gait.solid = true);
        let mut simulation = climbed_unawares(&scene.clone().with([player(at(15.0, 5.0))]), 60.0);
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
