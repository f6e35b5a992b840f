//! Lifts that break down, and ways in and out that are blocked.

use crate::{
    platforms::{LOBBY, upstairs},
    support::*,
};

#[test]
fn a_lift_that_leaves_at_any_moment_of_a_boarding_takes_the_agent_along_or_leaves_it_ashore() {
    let mut outcomes = [0, 0];
    for (frames, way) in (0..18).step_by(2).zip(WAYS.into_iter().cycle()) {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(2, 2.6, false);
        game.move_to(lift, storey(1, 0.0, 0.0));
        let agent = game.sent(way, storey(1, 5.0, 0.0), NavTarget::point(LOBBY));
        game.run_until(200, |game| game.feet(agent).x < 2.3);
        game.run(frames);
        for _ in 0..20 {
            game.get_mut::<Lift>(lift).to = Some(0);
            game.step();
            game.assert_safe(&[agent]);
        }
        outcomes[usize::from(game.space_of(agent).is_some())] += 1;
        game.travel(&[agent], 25.0, |_| {});
    }
    assert!(outcomes.iter().all(|count| *count >= 2), "{outcomes:?}");
}

#[test]
fn a_lift_that_stalls_strands_nobody_silently_and_is_used_again_when_it_moves() {
    let mut game = Game::harbour().at_hertz(30.0);
    let lift = game.tower(2, 2.6, true);
    game.get_mut::<NavPlatform>(lift).patience = 3.0;
    let rider = game.sent(Way::Controller, LOBBY, upstairs(1));
    game.run_until(300, |game| game.feet(rider).y > 2.5);
    game.get_mut::<Lift>(lift).is_broken = true;
    let waiter = game.sent(Way::Transform, storey(1, 5.0, 3.0), NavTarget::point(LOBBY));
    game.run(30 * 12);
    for agent in [rider, waiter] {
        game.assert_safe(&[agent]);
        assert_eq!(
            (game.state(agent), &game.events(agent)[1..]),
            (NavAgentState::Unreachable, &[Seen::Unreachable(PathError::NoPath)][..])
        );
    }
    assert_eq!(
        game.events(lift),
        [Seen::Called(1), Seen::Stalled, Seen::Called(1), Seen::Called(1)]
    );
    game.get_mut::<Lift>(lift).is_broken = false;
    game.travel(&[rider, waiter], 25.0, |_| {});
}

#[test]
fn those_who_wait_for_a_stalled_lift_take_the_stairs() {
    let mut game = Game::harbour().at_hertz(30.0);
    let lift = game.tower(2, 2.6, true);
    game.spawn(ramp(at(-7.0, 4.5), storey(1, 1.35, 4.5), 2.0));
    game.entity(lift).insert((
        Lift { is_broken: true, ..default() },
        Transform::from_translation(storey(1, 0.0, 0.0)),
    ));
    (game.get_mut::<NavPlatform>(lift).wait, game.get_mut::<NavPlatform>(lift).patience) =
        (0.0, 2.0);
    let agent = game.sent(Way::Transform, LOBBY, upstairs(1));
    game.travel(&[agent], 20.0, |_| {});
    assert_eq!(game.events(agent), [Seen::PlatformReached(0), Seen::Arrived]);
}

#[test]
fn a_lift_that_is_despawned_drops_nobody_and_tells_everyone() {
    for way in WAYS {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(2, 2.6, false);
        let rider = game.sent(way, LOBBY, upstairs(1));
        game.run_until(300, |game| game.feet(rider).y > 1.0);
        let waiter = game.sent(way, storey(1, 5.0, 3.0), NavTarget::point(LOBBY));
        game.run_until(300, |game| game.feet(rider).y > 2.5);
        let feet = game.feet(rider);
        game.entity(lift).despawn();
        game.run(120);
        game.assert_safe(&[waiter]);
        assert!(game.feet(rider).distance(feet) < 0.01, "{way:?}");
        for agent in [rider, waiter] {
            assert!(
                game.state(agent) == NavAgentState::Unreachable
                    && matches!(game.events(agent).last(), Some(Seen::Unreachable(_)))
            );
        }
        game.put(rider, storey(1, 4.0, -4.0));
        game.travel(&[rider], 5.0, |_| {});
    }
}

#[test]
fn one_who_idles_in_the_doorway_steps_in_to_let_another_out() {
    for has_order in [true, false] {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(2, 2.6, true);
        let aboard = |x, z| NavTarget::point(Vec3::new(x, 0.0, z)).in_space(lift);
        let leaver = game.sent(Way::Transform, LOBBY, aboard(-0.5, -0.5));
        game.travel(&[leaver], 20.0, |_| {});
        let idler = game.sent(Way::Transform, LOBBY, aboard(0.6, 0.0));
        game.travel(&[idler], 20.0, |_| {});
        if !has_order {
            game.entity(idler).remove::<NavTarget>();
        }
        game.entity(leaver).insert(upstairs(1));
        game.travel(&[leaver], 15.0, |_| {});
        game.run(60);
        assert_eq!(game.space_of(idler), Some(lift));
        assert_eq!(
            game.state(idler),
            if has_order { NavAgentState::Arrived } else { NavAgentState::Idle }
        );
    }
}

#[test]
fn a_rider_whose_way_out_is_blocked_stays_aboard_and_says_by_whom() {
    for way in WAYS {
        let mut game = Game::harbour().at_hertz(30.0);
        game.tower(2, 2.6, true);
        let player =
            game.spawn((NavAvoid::default(), Transform::from_translation(storey(1, 1.9, 0.0))));
        let rider = game.sent(way, at(4.0, 0.0), upstairs(1));
        for _ in 0..360 {
            game.step();
            game.assert_safe(&[rider]);
        }
        assert_eq!(
            game.events(rider),
            [Seen::PlatformReached(0), Seen::HeldBack(player)],
            "{way:?}"
        );
        game.entity(player).despawn();
        game.travel(&[rider], 6.0, |_| {});
    }
}

#[test]
fn one_who_is_paused_or_loses_its_order_on_the_sill_holds_up_nobody() {
    for (x, is_paused) in [(1.6, true), (1.1, true), (1.6, false), (1.1, false)] {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(2, 2.6, false);
        let first = game.sent(Way::Transform, at(4.0, 0.0), upstairs(1));
        game.run_until(100, |game| game.feet(first).x < x);
        if is_paused {
            game.get_mut::<NavAgent>(first).paused = true;
        } else {
            game.entity(first).remove::<NavTarget>();
            game.run(60);
            assert_eq!(game.events(lift), []);
        }
        let second = game.sent(Way::Transform, at(5.0, 2.0), upstairs(1));
        game.travel(&[second], 25.0, |game| game.assert_safe(&[first]));
    }
}

#[test]
fn a_lift_that_is_full_of_idlers_is_given_up_until_one_leaves() {
    let mut game = Game::harbour().at_hertz(30.0);
    let lift = game.tower(2, 2.6, true);
    (game.get_mut::<NavPlatform>(lift).capacity, game.get_mut::<NavPlatform>(lift).patience) =
        (Some(1), 3.0);
    let idler = game.body(Way::Transform, Vec3::Y * 0.1);
    let waiter = game.sent(Way::Transform, at(4.0, 0.0), upstairs(1));
    game.run(120);
    assert_eq!(
        (game.events(lift), game.events(waiter)),
        (vec![Seen::Stalled], vec![Seen::PlatformReached(0), Seen::Unreachable(PathError::NoPath)])
    );
    game.entity(idler).insert(NavTarget::point(LOBBY));
    game.travel(&[idler, waiter], 15.0, |_| {});
}

#[test]
fn a_platform_that_cannot_work_says_why() {
    let cases: [(fn(&mut NavPlatform), &[&str]); 6] = [
        (|lift| lift.stops[1] = lift.stops[0], &["stops[1]", "earlier stop"]),
        (|lift| lift.stops.clear(), &["stops", "has 0 points"]),
        (|lift| lift.stops = vec![Vec3::ZERO; 33], &["stops", "32"]),
        (|lift| lift.stops[1] = Vec3::NAN, &["stops", "finite"]),
        (|lift| lift.speed = 0.0, &["speed"]),
        (|lift| lift.stops[1].y += 1.0, &["stop 1", "within a step"]),
    ];
    for (spoil, words) in cases {
        let mut game = Game::harbour();
        let lift = game.tower(2, 2.6, false);
        spoil(&mut game.get_mut::<NavPlatform>(lift));
        let agent = game.sent(Way::Transform, LOBBY, upstairs(1));
        game.settle().run(10);
        game.assert_warned(lift, words);
        assert_eq!(game.events(agent), [Seen::Unreachable(PathError::NoPath)]);
    }
    let mut game = Game::harbour();
    let lift = game.tower(2, 0.6, false);
    game.settle().run(2);
    game.assert_warned(lift, &["no walkable floor"]);
}

#[test]
fn a_ferry_that_never_docks_at_an_agents_stop_is_not_waited_for_in_silence() {
    let mut game = Game::harbour().at_hertz(10.0);
    let ferry = game.river(1.0);
    game.spawn(slab(at(0.0, 4.1), Vec2::splat(4.0)));
    game.get_mut::<NavPlatform>(ferry).stops.insert(1, at(0.0, 0.0));
    let agent = game.sent(Way::Transform, at(14.0, 0.0), NavTarget::point(at(-14.0, 0.0)));
    game.run_until(400, |game| {
        game.get_mut::<Timetable>(ferry).to %= 2;
        game.state(agent) == NavAgentState::Unreachable
    });
    game.assert_warned(ferry, &["never at stop 2"]);
    game.travel(&[agent], 60.0, |_| {});
}
