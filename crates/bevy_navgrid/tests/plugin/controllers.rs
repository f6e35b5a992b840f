//! Agents that are character controllers.

use crate::support::*;

fn character(feet: Vec3, goal: Vec3) -> impl Bundle {
    let body = Profile::default();
    let capsule = shapes::capsule_y(body.height / 2.0 - body.radius, body.radius);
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
        children![Transform::default()],
    ));
    game.entity(agent).insert(KINEMATIC);
    game.walk(agent, 700);
    assert!(game.position(agent).distance(Vec3::new(7.0, 5.9, 0.0)) < 0.2);
    game.entity(agent).insert(NavTarget::point(at(2.0, 8.0)));
    game.walk(agent, 500);
    game.run(30);
    assert!(game.position(agent).distance(Vec3::new(2.0, 0.9, 8.0)) < 0.2);
    #[cfg(feature = "rapier")]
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
    for (x, _has_autostep) in [(-1.5, true), (-2.0, true), (-2.5, true), (-2.0, false)] {
        let mut game = Game::new();
        game.spawn(standing(at(3.0, 0.0), Vec3::new(6.0, 2.0, 6.0)));
        game.stairs(Vec3::Y * 2.0, 0.25, 0.4, 3.0);
        let agent = game.spawn(character(at(x, 5.0), Vec3::new(4.0, 2.0, 0.5)));
        #[cfg(feature = "rapier")]
        game.get_mut::<KinematicCharacterController>(agent).autostep.take_if(|_| !_has_autostep);
        game.walk(agent, 400);
        assert_eq!(game.events(agent), [Seen::Arrived], "from {x}");
    }
}

#[test]
fn a_controller_keeps_its_speed_when_physics_runs_less_often() {
    let mut game = Game::with_plugins((fixed_physics(), NavGridPlugin::new(settings())));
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

#[test]
fn a_controller_passes_under_any_beam_that_its_profile_is_led_under() {
    for underside in [1.805, 1.815, 1.83] {
        let mut game = Game::new();
        game.spawn(standing(Vec3::Y * underside, Vec3::new(0.4, 0.3, 6.0)));
        let agent = game.spawn(character(at(-3.0, 0.0), at(3.0, 0.0)));
        let trail = game.walk(agent, 160);
        assert!(crossing(&trail).abs() < 0.1 && game.events(agent) == [Seen::Arrived]);
    }
}

#[test]
fn a_controller_takes_stairs_under_a_slabs_edge_if_the_grid_does() {
    let mut climbed = 0;
    for headroom in [1.85, 1.9, 1.95, 2.05, 2.2] {
        let mut game = Game::new();
        let top = Vec3::new(2.0, 2.8, 0.0);
        game.spawn(standing(at(4.0, 0.0), Vec3::new(4.0, 2.8, 4.0)));
        game.stairs(Vec3::Y * 2.8, 0.175, 0.28, 2.0);
        game.spawn(standing(at(1.0, 0.0), Vec3::new(2.0, 2.8, 2.0)));
        // Its edge is over the nosing of the fifth step.
        game.spawn(standing(
            Vec3::new(-11.0 * 0.28 - 2.0, 5.0 * 0.175 + headroom, 0.0),
            Vec3::new(4.0, 0.2, 6.0),
        ));
        if game.settle().path(A, top).is_ok() {
            let agent = game.spawn(character(A, top));
            game.walk(agent, 400);
            game.entity(agent).insert(NavTarget::point(A));
            game.walk(agent, 400);
            assert_eq!(game.events(agent), [Seen::Arrived, Seen::Arrived], "{headroom}");
            climbed += 1;
        }
    }
    assert!(climbed >= 3, "{climbed}");
}

#[test]
fn a_controller_takes_an_open_spiral_stair_both_ways() {
    let mut game = Game::new();
    game.spawn((shapes::cylinder(3.0, 0.3), Transform::default()));
    let tread = |nth: u32| {
        Quat::from_rotation_y(nth as f32 * 0.25) * Vec3::X * 1.5 + Vec3::Y * nth as f32 * 0.18
    };
    for nth in 1..=20 {
        let (collider, transform) = block(
            tread(nth) - Vec3::Y * 0.025,
            Vec3::new(2.6, 0.05, if nth == 20 { 1.6 } else { 0.7 }),
        );
        game.spawn((collider, transform.with_rotation(Quat::from_rotation_y(nth as f32 * 0.25))));
    }
    let agent = game.spawn(character(at(4.0, 3.0), tread(20)));
    game.walk(agent, 500);
    assert_near(game.feet(agent).y, 3.6, 0.1);
    game.entity(agent).insert(NavTarget::point(at(4.0, 3.0)));
    game.walk(agent, 500);
    assert_eq!(game.events(agent), [Seen::Arrived, Seen::Arrived]);
}

#[test]
fn a_controller_goes_round_what_the_grid_does_not_know() {
    let mut game = Game::new();
    game.spawn((standing(Vec3::ZERO, Vec3::ONE), NavIgnore));
    let agent = game.spawn(character(at(-3.0, 0.0), at(3.0, 0.0)));
    assert!(crossing(&game.walk(agent, 600)).abs() > 0.8);
}

#[test]
fn a_controller_crosses_a_kinematic_deck_at_its_speed() {
    let mut game = Game::empty(settings());
    game.spawn(slab(at(-7.0, 0.0), Vec2::new(6.0, 4.0)));
    game.spawn(slab(at(7.0, 0.0), Vec2::new(6.0, 4.0)));
    game.spawn((
        slab(Vec3::ZERO, Vec2::new(8.0, 4.0)),
        KINEMATIC,
        DynamicObstacle::default().with_walkable(true),
    ));
    let agent = game.spawn(character(A, B));
    assert_near(game.walk(agent, 400).len() as f32, 335.0, 15.0);
}

#[test]
fn a_controller_whose_collider_is_on_a_child_walks() {
    let mut game = Game::new();
    let agent = game
        .spawn((character(A, B), children![(capsule(&Profile::default()), Transform::default())]));
    game.entity(agent).remove::<Collider>();
    game.walk(agent, 400);
    assert!(game.feet(agent).distance(B) < 0.15);
    #[cfg(feature = "rapier")]
    game.assert_warned(agent, &["KinematicCharacterController", "Collider"]);
}

#[test]
fn a_controller_under_a_turned_parent_arrives() {
    for degrees in [90_f32, 200.0] {
        let mut game = Game::new();
        let turn = Quat::from_rotation_y(degrees.to_radians());
        let parent = game.spawn(Transform::from_rotation(turn));
        let agent = game.spawn((character(turn.inverse() * A, B), ChildOf(parent)));

        assert_near(game.walk(agent, 400).len() as f32, 330.0, 10.0);
        assert!(
            game.get::<GlobalTransform>(agent).translation().distance(B + Vec3::Y * 0.9) < 0.15
        );
    }
}

#[test]
fn a_controller_stands_while_physics_is_paused() {
    let mut game = Game::empty(settings());
    game.step();
    pause_physics(game.world_mut(), true);
    game.spawn(floor(20.0));
    let agent = game.spawn(character(A, B));
    game.run(240);
    assert!(game.feet(agent).distance(A) < 0.05, "{}", game.feet(agent));
    pause_physics(game.world_mut(), false);
    game.walk(agent, 400);
    assert!(game.feet(agent).distance(B) < 0.15 && game.events(agent) == [Seen::Arrived]);
}

#[test]
#[cfg(feature = "rapier")]
fn a_kinematic_body_keeps_its_speed_when_physics_is_interpolated() {
    for (way, is_smoothed) in
        [(Way::Controller, false), (Way::Controller, true), (Way::Transform, false)]
    {
        let mut game = Game::new();
        game.insert_resource(TimestepMode::Interpolated {
            dt: 1.0 / 60.0,
            time_scale: 1.0,
            substeps: 1,
        });
        game.set_frame_time(1.0 / 144.0);
        let agent = game.sent(way, at(-4.0, 0.0), NavTarget::point(at(4.0, 0.0)));
        game.entity(agent).insert(KINEMATIC);
        if is_smoothed {
            game.entity(agent).insert(TransformInterpolation::default());
        }
        assert_near(game.walk(agent, 500).len() as f32 / 144.0, 2.8, 0.12);
    }
}

#[test]
fn a_controller_that_is_thrown_off_a_balcony_falls_and_plans_from_there() {
    let mut game = Game::new();
    game.spawn(standing(at(2.0, 0.0), Vec3::new(4.0, 3.0, 4.0)));
    game.stairs(Vec3::Y * 3.0, 0.2, 0.3, 2.0);
    let agent = game.spawn(character(Vec3::new(1.0, 3.0, 1.0), Vec3::new(3.0, 3.0, -1.0)));
    game.run(15);
    game.put(agent, Vec3::new(2.0, 3.0, 2.9));
    assert!(game.trail(agent, 45).iter().all(|point| point.z > 2.8));
    game.run_until(30, |game| game.feet(agent).y < 0.1);
    game.walk(agent, 600);
    assert_eq!(game.events(agent), [Seen::Arrived]);
}

#[test]
fn the_velocity_of_a_controller_runs_along_the_ground() {
    let mut game = Game::new();
    let agent = game.spawn(character(A, B));
    game.get_mut::<NavAgent>(agent).speed = 1.2;
    game.run(60);
    assert!(game.velocity(agent).distance(Vec3::X * 1.2) < 0.01, "{}", game.velocity(agent));
}

#[test]
fn a_dynamic_body_that_is_given_the_velocity_climbs_stairs() {
    let mut game = Game::new();
    game.spawn(standing(at(2.0, 0.0), Vec3::new(4.0, 1.75, 4.0)));
    game.stairs(Vec3::Y * 1.75, 0.175, 0.28, 3.0);
    let agent = game.spawn(character(A, Vec3::new(2.0, 1.75, 0.0)));
    game.entity(agent).insert((RigidBody::Dynamic, LockedAxes::ROTATION_LOCKED));
    #[cfg(feature = "rapier")]
    game.entity(agent).remove::<KinematicCharacterController>();
    game.get_mut::<NavAgent>(agent).movement = Movement::Velocity;
    game.run_until(400, |game| {
        let velocity = game.velocity(agent);
        game.entity(agent).insert(moving_at(velocity));
        game.state(agent) == NavAgentState::Arrived
    });
    assert!(game.feet(agent).distance(Vec3::new(2.0, 1.75, 0.0)) < 0.2);
}

#[test]
#[cfg(feature = "rapier")]
fn a_controller_that_is_knocked_into_a_wall_stays_on_its_side() {
    for (metres, frames) in [(0.7, 1), (1.6, 1), (0.2, 30)] {
        let mut game = Game::new();
        game.divide(&[]);
        let agent = game.spawn(character(at(-0.7, -4.0), at(-0.7, 4.0)));
        game.run(20);
        for frame in 0..60 {
            if frame < frames {
                game.get_mut::<KinematicCharacterController>(agent).translation =
                    Some(Vec3::X * metres);
            }
            game.step();
            assert!(game.feet(agent).x < -0.4, "{metres}: {}", game.feet(agent));
        }
        game.walk(agent, 200);
    }
}

#[test]
fn a_controller_gathers_speed_far_from_the_origin_at_a_high_frame_rate() {
    let (mut game, far) = (Game::empty(settings()).at_hertz(360.0), at(4000.0, -4000.0));
    game.spawn(slab(far, Vec2::splat(10.0)));
    let agent = game.settle().spawn(character(far - Vec3::X * 2.0, far + at(2.0, 0.5)));
    assert_near(game.walk(agent, 900).len() as f32 / 360.0, 1.55, 0.2);
}

#[test]
fn a_controller_that_stands_or_creeps_stays_on_its_floor() {
    for (hertz, speed) in [(20.0, 0.05), (60.0, 0.05), (144.0, 0.3), (60.0, 0.0), (144.0, 0.0)] {
        let mut game = Game::new().at_hertz(hertz);
        game.spawn(slab(Vec3::new(-5.0, 3.0, 0.0), Vec2::splat(8.0)));
        game.spawn(ramp(at(5.0, -4.0), Vec3::new(5.0, 2.0, 4.0), 8.0));
        game.settle();
        let height = |place: Vec3| if place.x < 0.0 { 3.0 } else { 1.0 + place.z / 4.0 };
        let on_floor = |place: Vec3| place.with_y(height(place));
        let starts =
            [(-7.0, 135.0), (-5.0, -30.0), (-3.0, 160.0), (3.0, 20.0), (5.0, -150.0), (7.0, 45.0)];
        let agents = starts.map(|(x, degrees): (f32, f32)| {
            let (feet, ahead) = (at(x, 0.0), Vec3::Z.rotate_y(degrees.to_radians()));
            let target = NavTarget::point(on_floor(feet + ahead * 1.5)).facing();
            let range = if speed > 0.0 { 0.1 } else { 3.0 };
            let agent = game.sent(Way::Controller, on_floor(feet), target.within(range));
            game.get_mut::<NavAgent>(agent).speed = f32::max(speed, 0.05);
            agent
        });
        for frame in 0..3 * hertz as u32 {
            game.step();
            for feet in agents.map(|agent| game.feet(agent)) {
                assert!(
                    feet.y > height(feet) - 0.05,
                    "{feet} in frame {frame}, {hertz} Hz, {speed} m/s"
                );
            }
        }
    }
}
