//! Agents among agents.

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};

use crate::support::*;

fn least_distance(game: &Game, agents: &[Entity]) -> f32 {
    let places: Vec<Vec3> = agents.iter().map(|agent| game.position(*agent)).collect();
    (1..places.len())
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .map(|(a, b)| places[a].distance(places[b]))
        .fold(f32::MAX, f32::min)
}

/// Runs until all have arrived, none ever off the grid. Returns the seconds and the closest approach.
#[track_caller]
fn walk_all(game: &mut Game, agents: &[Entity], seconds: f32) -> (f32, f32) {
    let mut closest = f32::MAX;
    let frames = game.run_until((seconds * 60.0) as u32, |game| {
        assert!(agents.iter().all(|agent| game.view().cell_at(game.position(*agent)).is_some()));
        closest = closest.min(least_distance(game, agents));
        agents.iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
    });
    (frames as f32 / 60.0, closest)
}

#[test]
fn two_agents_pass_on_a_bridge_without_rails() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(12.0, 3.0)));
    let ends = [at(-5.0, 0.0), at(5.0, 0.0)];
    let agents = [game.agent(ends[0], ends[1]), game.agent(ends[1], ends[0])];
    let (_, closest) = walk_all(&mut game, &agents, 10.0);
    assert!(closest > 0.75, "{closest}");
}

#[test]
fn two_groups_of_fifty_cross_through_one_door() {
    let level = || {
        let mut game = Game::empty(settings());
        game.spawn(slab(Vec3::ZERO, Vec2::new(36.0, 20.0)));
        game.divide(&[(0.0, 3.0)]);
        game
    };
    let place = |index: u32| at(6.0 + (index / 10) as f32 * 1.4, (index % 10) as f32 * 1.4 - 6.3);
    let mut lone = level();
    let walker = lone.agent(place(49), -place(49));
    let (alone, _) = walk_all(&mut lone, &[walker], 20.0);

    let mut game = level();
    let agents: Vec<_> = (0..50)
        .flat_map(|index| [place(index), -place(index)])
        .map(|start| game.agent(start, -start))
        .collect();
    let (seconds, closest) = walk_all(&mut game, &agents, 3.0 * alone + 60.0);
    assert!(seconds < 4.0 * alone, "alone {alone} s, together {seconds} s");
    assert!(closest > 0.85 * 0.8, "{closest}");
    assert!(least_distance(&game, &agents) > 0.8, "{}", least_distance(&game, &agents));
    assert!(agents.iter().all(|agent| game.events(*agent).contains(&Seen::Arrived)));
}

#[test]
fn two_agents_get_past_each_other_in_a_corridor_too_narrow_for_both() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(18.0, 1.3)));
    let agents = [game.agent(A, B), game.agent(B, A)];
    walk_all(&mut game, &agents, 15.0);
}

#[test]
fn solid_agents_with_nowhere_to_back_out_to_are_held_back_and_never_touch() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(18.0, 1.3)));
    let solid = NavAgent::default().with_solid(true);
    let agents = [A, B].map(|start| {
        game.spawn((solid.clone(), Transform::from_translation(start), NavTarget::point(-start)))
    });
    for _ in 0..900 {
        game.step();
        assert!(least_distance(&game, &agents) >= 0.8);
    }
    for (agent, other) in [(agents[0], agents[1]), (agents[1], agents[0])] {
        assert_eq!(game.state(agent), NavAgentState::HeldBack);
        assert!(game.events(agent).contains(&Seen::HeldBack(other)));
    }
}

#[test]
fn a_crowd_moves_on_several_threads_with_the_same_bits_as_on_one() {
    // A process has one pool.
    if !is_alone() {
        return;
    }
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(4).build());
    // Those who stand on the other storey only make the agents enough to be worth threads.
    let [on_one, on_four] = [0, 1900].map(|bystanders| {
        let mut game = Game::empty(settings());
        let upstairs = Vec3::Y * 10.0;
        game.spawn(slab(Vec3::ZERO, Vec2::splat(40.0)));
        game.spawn(slab(upstairs + Vec3::X * 40.0, Vec2::new(80.0, 28.0)));
        game.divide(&[(0.0, 3.0)]);
        let place = |nth: u32| at(2.0 + (nth / 25) as f32, (nth % 25) as f32 - 12.0);
        let agents: Vec<_> = (0..100)
            .flat_map(|nth| [place(nth), -place(nth)])
            .map(|start| game.agent(start, -start))
            .collect();
        let starts: Vec<_> = agents.iter().map(|agent| game.position(*agent)).collect();
        for nth in 0..bystanders {
            game.spawn((NavAgent::default(), Transform::from_translation(place(nth) + upstairs)));
        }
        game.run(300);
        let ends: Vec<_> = agents.iter().map(|agent| game.position(*agent)).collect();
        let moved: f32 = starts.iter().zip(&ends).map(|(start, end)| start.distance(*end)).sum();
        assert!(moved / 200.0 > 2.0, "{moved}");
        ends
    });
    assert_eq!(on_one, on_four);
}

#[test]
fn a_group_sent_to_one_point_settles_around_it() {
    let mut game = Game::new();
    let agents: Vec<_> = (0..40)
        .map(|index| {
            game.agent(at((index / 10) as f32 - 9.0, (index % 10) as f32 - 5.0), at(3.0, 0.0))
        })
        .collect();
    game.run(25 * 60);
    let places: Vec<_> = agents.iter().map(|agent| game.position(*agent)).collect();
    game.run(120);
    for (agent, place) in agents.iter().zip(places) {
        assert!(
            matches!(game.state(*agent), NavAgentState::Arrived | NavAgentState::HeldBack),
            "{:?}",
            game.state(*agent)
        );
        assert!(
            place.distance(game.position(*agent)) < 0.05 && place.distance(at(3.0, 0.0)) < 4.5,
            "{place}"
        );
    }
    assert!(least_distance(&game, &agents) > 0.7, "{}", least_distance(&game, &agents));
    assert!(agents.iter().any(|agent| game.state(*agent) == NavAgentState::Arrived));
}

#[test]
fn agents_on_other_storeys_do_not_mind_each_other() {
    let mut game = Game::new();
    let up = Vec3::Y * 2.2;
    game.spawn(slab(up, Vec2::splat(20.0)));
    let agents = [game.agent(A, B), game.agent(B + up, A + up)];
    game.run_until(340, |game| {
        assert!(agents.iter().all(|agent| game.position(*agent).z == 0.0));
        agents.iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
    });
}

#[test]
fn agents_go_round_those_who_hold_their_ground_and_through_those_who_do_not_avoid() {
    let closest = |dress: fn(&mut EntityWorldMut)| {
        let mut game = Game::new();
        let (other, agent) = (game.spawn(Transform::default()), game.agent(A, B));
        dress(&mut game.entity(other));
        let trail = game.walk(agent, 420);
        assert_eq!(game.position(other), Vec3::ZERO);
        trail.iter().map(|point| point.length()).fold(f32::MAX, f32::min)
    };
    assert!(
        closest(|other| _ = other.insert(NavAgent::default().with_avoidance(Avoidance::HoldGround)))
            > 0.78
    );
    assert!(closest(|other| _ = other.insert(NavAvoid::default().with_radius(1.0))) > 1.38);
    assert!(
        closest(|other| _ = other.insert(NavAgent::default().with_avoidance(Avoidance::Off)))
            < 0.05
    );
}

#[test]
fn a_guard_in_a_doorway_holds_an_agent_back() {
    let mut game = Game::new();
    game.divide(&[(0.0, 1.4)]);
    let guard = game.spawn(NavAgent::default().with_avoidance(Avoidance::HoldGround));
    let agent = game.agent(A, B);
    game.run(600);
    assert!(
        game.state(agent) == NavAgentState::HeldBack && game.position(agent).x < -0.5,
        "{:?}",
        game.state(agent)
    );
    game.get_mut::<NavAgent>(guard).avoidance = Avoidance::Yield;
    game.walk(agent, 600);
}

#[test]
fn an_agent_takes_another_door_or_says_who_is_in_the_only_one() {
    for way in WAYS {
        let mut game = Game::new();
        game.divide(&[(0.0, 1.4), (3.0, 1.4)]);
        let player = game.spawn(NavAvoid::default());
        let agent = game.sent(way, at(-3.0, 0.0), NavTarget::point(at(3.0, 0.0)));
        assert_near(crossing(&game.walk(agent, 400)), 3.0, 0.4);

        game.spawn(obstacle(wall(0.0, 2.0, 4.0)));
        let agent = game.sent(way, at(-3.0, 0.0), NavTarget::point(at(3.0, -2.0)));
        game.run(400);
        assert_eq!(
            (game.events(agent), game.get::<NavMotion>(agent).held_by()),
            (vec![Seen::HeldBack(player)], Some(player)),
            "{way:?}"
        );
        game.move_to(player, at(0.0, 30.0));
        game.walk(agent, 150);
    }
}

#[test]
fn controllers_that_collide_get_past_each_other_in_a_narrow_corridor() {
    let mut game = Game::with(settings_with(0.25, [Profile::default().with_radius(0.3)]));
    for side in [-1.0, 1.0] {
        game.spawn(standing(at(0.0, side * 5.3), Vec3::new(6.0, 2.5, 9.4)));
    }
    let agents =
        [-5.0, 5.0].map(|x| game.sent(Way::Controller, at(x, 0.0), NavTarget::point(at(-x, 1.0))));
    game.run_until(900, |game| {
        assert!(least_distance(game, &agents) > 0.6);
        agents.iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
    });
}

#[test]
fn controllers_that_collide_take_turns_at_a_door_and_at_a_link() {
    for has_link in [false, true] {
        let mut game = Game::new();
        game.divide(if has_link { &[] } else { &[(0.0, 1.4)] });
        if has_link {
            game.spawn(NavLink::two_way(at(-1.0, 0.0), at(1.0, 0.0)));
        }
        let starts = (0..8).map(|nth| at([-4.0, 4.0][nth % 2], (nth / 2) as f32 * 1.5 - 2.0));
        let agents: Vec<_> = starts
            .map(|start| {
                game.sent(
                    Way::Controller,
                    start,
                    NavTarget::point(start * Vec3::new(-1.6, 0.0, 1.0)),
                )
            })
            .collect();
        game.run_until(1500, |game| {
            let feet: Vec<_> = agents.iter().map(|agent| game.feet(*agent)).collect();
            assert!(
                least_distance(game, &agents) > 0.8 && feet.iter().all(|feet| feet.y < 0.1),
                "{has_link}: {feet:.2?}"
            );
            agents.iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
        });
    }
}

#[test]
fn controllers_that_collide_take_turns_on_a_catwalk_and_go_back_for_one_who_is_on_it() {
    for start in [at(8.0, 1.0), Vec3::new(4.0, 2.5, 0.0)] {
        let mut game = Game::empty(settings());
        lay_catwalk(&mut game);
        let climber = game.sent(Way::Controller, at(-8.0, 0.0), NavTarget::point(at(10.0, -2.0)));
        if start.y > 0.0 {
            game.run_until(600, |game| game.position(climber).x > -5.0);
        }
        let agents = [climber, game.sent(Way::Controller, start, NavTarget::point(at(-10.0, 2.0)))];
        game.run_until(1800, |game| {
            assert!(least_distance(game, &agents) > 0.75);
            agents.iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
        });
    }
}

#[test]
fn nobody_is_handed_over_at_a_link_while_another_moves_about_at_its_far_end() {
    let mut game = Game::new();
    game.divide(&[]);
    game.spawn(NavLink::two_way(at(-1.0, 0.0), at(1.0, 0.0)).with_manual(true));
    let dancer = game.spawn((NavAvoid::default(), Transform::from_translation(at(1.0, 0.0))));
    let agent = game.agent(at(-3.0, 0.0), B);
    for frame in 0..240 {
        game.move_to(
            dancer,
            at(1.0, 0.0) + Quat::from_rotation_y(frame as f32 / 5.0) * Vec3::X * 0.2,
        );
        game.run(1);
    }
    assert_eq!(game.state(agent), NavAgentState::HeldBack);
    game.move_to(dancer, B);
    game.run_until(60, |game| game.state(agent) == NavAgentState::OnLink);
}

#[test]
fn a_light_agent_goes_round_a_parked_heavy_one_and_a_heavy_one_keeps_its_line() {
    for (mass, parked_mass) in [(1.0, 10.0), (10.0, 1.0)] {
        let mut game = Game::new();
        let parked = game.spawn(NavAgent::default().with_mass(parked_mass));
        let agent = game.agent(at(-4.0, 0.0), at(4.0, 0.0));
        game.get_mut::<NavAgent>(agent).mass = mass;
        let swerve = crossing(&game.walk(agent, 250)).abs();
        let shove = game.position(parked).length();
        assert!(
            if mass < parked_mass { shove == 0.0 && swerve > 0.75 } else { shove > swerve },
            "{shove}, {swerve}"
        );
    }
}

#[test]
fn a_game_that_touches_its_agents_in_every_frame_gets_the_same_walk() {
    let [untouched, touched] = [false, true].map(|touches| {
        let mut game = Game::new();
        for foot in [0.0, 6.0] {
            game.spawn(ramp(at(foot, 0.0), Vec3::new(3.0, 0.7, 0.0), 5.0));
        }
        let agents: Vec<_> = (0..12)
            .map(|nth| {
                let start = Quat::from_rotation_y(nth as f32 / 2.0) * Vec3::new(6.0, 0.0, 6.0);
                let agent = game.agent(start + Vec3::Y * 0.9, -start);
                game.get_mut::<NavAgent>(agent).origin_height = 0.9;
                agent
            })
            .collect();
        let mut tracks = Vec::new();
        for frame in 0..600 {
            if frame == 100 {
                game.spawn(obstacle(standing(at(-2.0, 0.0), Vec3::ONE)));
            }
            for agent in agents.iter().filter(|_| touches) {
                game.get_mut::<NavAgent>(*agent).set_changed();
            }
            game.step();
            tracks
                .extend(agents.iter().map(|agent| (game.position(*agent), game.velocity(*agent))));
        }
        for agent in agents {
            assert_eq!(game.state(agent), NavAgentState::Arrived, "at {}", game.position(agent));
        }
        tracks
    });
    assert!(untouched == touched);
}

#[test]
fn an_agent_at_rest_is_woken_at_once_by_all_that_concerns_it() {
    let jolts: [fn(&mut Game, Entity); 5] = [
        |game, agent| _ = game.entity(agent).insert(NavTarget::point(B)),
        |game, agent| _ = game.entity(agent).insert(NavPatrol::looping([A, B])),
        |game, _| _ = game.spawn(obstacle(standing(at(0.2, 0.0), Vec3::ONE))),
        |game, _| _ = game.spawn((NavAgent::default(), Transform::from_xyz(0.3, 0.0, 0.0))),
        |game, _| _ = game.spawn((NavAvoid::default(), Transform::from_xyz(0.3, 0.0, 0.0))),
    ];
    for jolt in jolts {
        let mut game = Game::new();
        let agent = game.spawn(NavAgent::default());
        game.settle().run(30);
        jolt(&mut game, agent);
        game.run_until(15, |game| game.position(agent).length() > 0.02);
    }
}

#[test]
fn a_far_door_that_shuts_is_noticed_while_another_obstacle_keeps_moving() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(70.0, 20.0)));
    game.divide(&[(0.0, 2.0), (7.0, 2.0)]);
    let cart = game.spawn(obstacle(standing(at(20.0, 0.0), Vec3::ONE)));
    let agent = game.agent(at(-33.0, 0.0), at(30.0, 1.5));
    for frame in 0..200 {
        game.get_mut::<Transform>(cart).translation.x = 20.0 + 3.0 * (frame as f32 / 30.0).sin();
        if frame == 30 {
            game.spawn(obstacle(wall(0.0, -1.0, 1.0)));
        }
        game.step();
    }
    assert!(game.get::<NavMotion>(agent).corners().any(|corner| corner.z > 6.0));
}
