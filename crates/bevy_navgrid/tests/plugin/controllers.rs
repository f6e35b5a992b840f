//! Agents that are Rapier character controllers.

use crate::support::*;

fn character(feet: Vec3, goal: Vec3) -> impl Bundle {
    let body = Profile::default();
    let capsule = Collider::capsule_y(body.height / 2.0 - body.radius, body.radius);
    let agent = NavAgent::default().with_origin_height(body.height / 2.0);
    (
        controller_for(&body),
        capsule,
        agent,
        Transform::from_translation(feet + Vec3::Y * (body.height / 2.0 + 0.03)),
        NavTarget::point(goal),
    )
}

#[test]
fn a_controller_falls_climbs_stairs_and_a_ladder_and_comes_down_a_ramp() {
    let mut game = Game::new();
    game.spawn(standing(at(2.0, 0.0), Vec3::new(4.0, 2.0, 4.0)));
    game.stairs(Vec3::Y * 2.0, 0.2, 0.3, 3.0);
    game.spawn(standing(at(6.0, 0.0), Vec3::new(4.0, 5.0, 4.0)));
    game.spawn(ramp(at(2.0, 6.0), Vec3::new(2.0, 2.0, 2.0), 3.0));
    game.spawn(NavLink::two_way(Vec3::new(3.3, 2.0, 0.0), Vec3::new(4.7, 5.0, 0.0)));
    let agent = game.spawn((
        character(A + Vec3::Y * 2.0, Vec3::new(7.0, 5.0, 0.0)),
        RigidBody::KinematicPositionBased,
        children![Transform::default()],
    ));
    game.walk(agent, 700);
    assert!(game.position(agent).distance(Vec3::new(7.0, 5.9, 0.0)) < 0.2);
    game.entity(agent).insert(NavTarget::point(at(2.0, 8.0)));
    game.walk(agent, 500);
    game.run(30);
    assert!(game.position(agent).distance(Vec3::new(2.0, 0.9, 8.0)) < 0.2);
    assert!(game.get::<KinematicCharacterControllerOutput>(agent).grounded);
}

#[test]
fn a_controller_goes_up_and_down_steps_as_high_as_its_profile_allows() {
    for shift in [0.0, 0.06, 0.12, 0.18] {
        let mut game = Game::new();
        game.spawn(standing(at(2.0 + shift, 0.0), Vec3::new(4.0, 1.6, 4.0)));
        game.stairs(Vec3::new(shift, 1.6, 0.0), 0.4, 0.8, 3.0);
        let agent = game.spawn(character(A, Vec3::new(2.0, 1.6, 0.0)));
        game.walk(agent, 300);
        game.entity(agent).insert(NavTarget::point(A));
        game.walk(agent, 300);
        assert_eq!(game.events(agent), [Seen::Arrived, Seen::Arrived], "shift {shift}");
    }
}

#[test]
fn a_controller_gets_onto_stairs_from_the_side_with_or_without_autostep() {
    for (x, has_autostep) in [(-1.5, true), (-2.0, true), (-2.5, true), (-2.0, false)] {
        let mut game = Game::new();
        game.spawn(standing(at(3.0, 0.0), Vec3::new(6.0, 2.0, 6.0)));
        game.stairs(Vec3::Y * 2.0, 0.25, 0.4, 3.0);
        let agent = game.spawn(character(at(x, 5.0), Vec3::new(4.0, 2.0, 0.5)));
        game.get_mut::<KinematicCharacterController>(agent).autostep.take_if(|_| !has_autostep);
        game.walk(agent, 400);
        assert_eq!(game.events(agent), [Seen::Arrived], "from {x}");
    }
}

#[test]
fn a_controller_keeps_its_speed_when_physics_runs_less_often() {
    let mut game = Game::with_plugins((
        RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule(),
        NavGridPlugin::new(settings()),
    ));
    game.insert_resource(Time::<Fixed>::from_hz(20.0));
    game.spawn(floor(20.0));
    let agent = game.spawn(character(A, B));
    assert_near(game.walk(agent, 400).len() as f32, 330.0, 12.0);
}

#[test]
fn a_controller_is_stuck_at_a_wall_that_the_grid_does_not_know() {
    let mut game = Game::new();
    let hidden = game.spawn((wall(0.0, -10.0, 10.0), NavIgnore));
    let agent = game.spawn(character(A, B));
    game.run_until(500, |game| game.state(agent) == NavAgentState::Stuck);
    assert!(game.position(agent).x < -0.4);
    game.entity(hidden).despawn();
    game.walk(agent, 300);
    assert_eq!(game.events(agent), [Seen::Stuck, Seen::Arrived]);
}
