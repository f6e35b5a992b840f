//! Targets that move, and what a target may ask for.

use crate::support::*;

#[test]
fn a_faster_chaser_catches_up_when_the_closing_speed_says() {
    for way in WAYS {
        for (prey_speed, speed, range) in [(2.0, 3.0, 2.0), (4.0, 6.0, 0.8)] {
            let mut game = Game::empty(settings());
            game.spawn(slab(at(10.0, 0.0), Vec2::new(40.0, 6.0)));
            let prey = game.settle().spawn(Transform::default());
            let agent = game.sent(way, at(-5.0, 0.0), NavTarget::entity(prey).within(range));
            game.get_mut::<NavAgent>(agent).speed = speed;
            let frames = game.run_until(400, |game| {
                game.get_mut::<Transform>(prey).translation.x += prey_speed / 60.0;
                game.events(agent) == [Seen::Arrived]
            });
            let least = (5.0 - range) / (speed - prey_speed);
            assert!((least..least + 0.9).contains(&(frames as f32 / 60.0)), "{way:?}: {frames}");
        }
    }
}

#[test]
fn a_follower_keeps_its_leaders_pace() {
    for way in WAYS {
        let mut game = Game::new();
        let leader = game.spawn(Transform::from_translation(at(-4.0, 0.0)));
        let agent = game.sent(way, A, NavTarget::entity(leader).within(3.0));
        for frame in 0..600 {
            game.get_mut::<Transform>(leader).translation.x += 0.5 / 60.0;
            game.step();
            assert!(
                frame < 150 || (game.velocity(agent).x - 0.5).abs() < 0.05,
                "{way:?}: {}",
                game.velocity(agent)
            );
        }
        assert_eq!(game.events(agent), [Seen::Arrived], "{way:?}");
    }
}

#[test]
fn sight_passes_over_a_desk_and_not_through_a_wall_or_a_floor() {
    let stop = |piece: Piece, prey: Vec3| {
        let mut game = Game::new();
        game.spawn(piece);
        game.stairs(Vec3::new(-2.0, 2.2, 0.0) + Vec3::Z * 8.0, 0.2, 0.3, 2.0);
        let prey = game.spawn((NavAvoid::default(), Transform::from_translation(prey)));
        let agent = game.sent(
            Way::Transform,
            at(-1.0, 0.0),
            NavTarget::entity(prey).within(2.5).in_sight(),
        );
        *game.walk(agent, 900).last().unwrap()
    };
    assert_eq!(stop(standing(Vec3::ZERO, Vec3::new(0.8, 0.8, 6.0)), at(1.0, 0.0)), at(-1.0, 0.0));
    let round_the_wall = stop(wall(0.0, -4.0, 4.0), at(1.0, 0.0));
    assert!(
        round_the_wall.x > 0.1 && round_the_wall.distance(at(1.0, 0.0)) <= 2.51,
        "{round_the_wall}"
    );
    let deck = slab(Vec3::new(1.0, 2.2, 0.0), Vec2::new(6.0, 20.0));
    assert_near(stop(deck, Vec3::new(0.0, 2.2, 0.0)).y, 2.2, 0.01);
}

#[test]
fn a_facing_agent_keeps_turning_to_its_target() {
    for way in [Way::Transform, Way::Controller] {
        let mut game = Game::new();
        let prey = game.spawn(Transform::from_translation(at(2.0, 0.0)));
        let agent = game.sent(way, Vec3::ZERO, NavTarget::entity(prey).within(3.0).facing());
        for place in [at(2.0, 0.0), at(0.0, 2.0), at(-2.0, 0.0)] {
            game.move_to(prey, place);
            game.run(40);
            assert!(game.get::<Transform>(agent).forward().distance(place / 2.0) < 0.01, "{way:?}");
        }
        assert!(game.feet(agent).length() < 0.05);
    }
}

#[test]
fn a_controller_that_stands_does_not_sink_whichever_way_it_faces() {
    let mut game = Game::new();
    let agents = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(|nth| {
        let feet = at(if nth < 4.0 { 0.0 } else { 5.0 }, nth % 4.0 * 3.0 - 3.0);
        let ahead = Quat::from_rotation_y(nth * std::f32::consts::FRAC_PI_4) * Vec3::X;
        game.sent(Way::Controller, feet, NavTarget::point(feet + ahead).within(3.0).facing())
    });
    for frame in 0..600 {
        game.step();
        for agent in agents {
            assert!(game.feet(agent).y > -0.05, "{} in frame {frame}", game.feet(agent));
        }
    }
}

#[test]
fn a_passing_target_is_reached_at_speed_and_the_next_taken_up_without_a_stop() {
    for way in WAYS {
        let mut game = Game::new();
        let agent = game.sent(way, A, NavTarget::point(Vec3::ZERO).passing());
        game.get_mut::<NavAgent>(agent).acceleration = 4.0;
        game.run_until(300, |game| game.events(agent) == [Seen::Arrived]);
        assert!(game.feet(agent).length() < 0.2, "{way:?}");
        game.entity(agent).insert(NavTarget::point(B));
        for _ in 0..30 {
            assert!(game.velocity(agent).x > 2.9, "{way:?}: {}", game.velocity(agent));
            game.step();
        }
    }
}

#[test]
fn chasers_across_a_gap_search_no_more_for_having_a_range() {
    let work = [0.0, 12.0].map(|range| {
        let mut game = Game::empty(settings());
        game.spawn(slab(at(-10.0, 0.0), Vec2::new(10.0, 30.0)));
        game.spawn(slab(at(15.0, 0.0), Vec2::new(20.0, 30.0)));
        let prey = game.settle().spawn(Transform::from_translation(at(15.0, 0.0)));
        for nth in 0..10 {
            game.sent(
                Way::Transform,
                at(-12.0, nth as f32 * 2.0 - 9.0),
                NavTarget::entity(prey).within(range),
            );
        }
        for _ in 0..240 {
            game.get_mut::<Transform>(prey).translation.z += 1.0 / 60.0;
            game.step();
        }
        game.stats().requests + game.stats().nodes_expanded
    });
    assert!(work[1] <= 2 * work[0] && work[0] < 100, "{work:?}");
}

#[test]
fn agents_that_are_cut_off_do_not_search_when_a_crate_moves_far_away() {
    let mut game = Game::new();
    game.divide(&[]);
    game.spawn(slab(at(1000.0, 0.0), Vec2::splat(20.0)));
    let far = game.spawn(obstacle(standing(at(995.0, 0.0), Vec3::ONE)));
    (0..10).for_each(|nth| {
        _ = game.agent(at(-3.0, nth as f32 * 2.0 - 9.0), at(8.0, nth as f32 * 2.0 - 9.0))
    });
    game.run(120);
    let (before, revision) = (game.stats().requests, game.grid().revision());
    for _ in 0..240 {
        game.get_mut::<Transform>(far).translation.x += 0.04;
        game.step();
    }
    assert!(game.grid().revision() > revision + 20);
    assert_eq!(game.stats().requests, before);
}
