//! Players and guards who stand in the way.

use super::*;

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
