//! One agent gets where it is sent.

use crate::support::*;

fn length(trail: &[Vec3]) -> f32 {
    trail.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

#[test]
fn an_agent_speeds_up_faces_its_way_and_arrives_once() {
    let mut game = Game::new();
    let agent = game.spawn((
        NavAgent::default().with_acceleration(3.0),
        Transform::from_translation(A),
        NavTarget::point(B),
    ));
    game.run(32);
    assert_near(game.get::<NavMotion>(agent).velocity().x, 1.5, 0.1);
    game.run(100);
    let motion = game.get::<NavMotion>(agent);
    assert_near(motion.velocity().x, 3.0, 0.01);
    assert_near(motion.remaining_distance().unwrap(), 8.0 - game.position(agent).x, 0.06);
    assert!(
        game.get::<Transform>(agent).forward().distance(Vec3::X) < 0.01
            && game.state(agent) == NavAgentState::Moving
    );
    game.walk(agent, 300);
    game.run(60);
    assert!(game.position(agent).distance(B) <= 0.1 && game.entity(agent).contains::<NavTarget>());
    assert_eq!(game.events(agent), [Seen::Arrived]);
    game.entity(agent).insert(NavTarget::point(A));
    game.walk(agent, 500);
    assert_eq!(game.events(agent), [Seen::Arrived, Seen::Arrived]);
}

#[test]
fn pausing_keeps_the_path_and_removing_the_target_stops() {
    let mut game = Game::new();
    let agent = game.spawn((
        NavAgent::default().with_facing(false),
        Transform::from_translation(A),
        NavTarget::point(B),
    ));
    let halts: [fn(&mut NavAgent, bool); 2] =
        [|agent, on| agent.paused = on, |agent, on| agent.speed = if on { 0.0 } else { 3.0 }];
    for halt in halts {
        game.run(60);
        halt(&mut game.get_mut(agent), true);
        let place = game.position(agent);
        game.run(300);
        assert_eq!(
            (game.position(agent), game.state(agent), game.stats().requests),
            (place, NavAgentState::Moving, 1)
        );
        halt(&mut game.get_mut(agent), false);
    }
    game.run(30);
    let place = game.position(agent);
    game.entity(agent).remove::<NavTarget>();
    game.run(30);
    assert_eq!((game.position(agent), game.state(agent)), (place, NavAgentState::Idle));
    assert!(place.x > -2.0 && game.get::<Transform>(agent).rotation == Quat::IDENTITY);
}

#[test]
fn an_agent_takes_the_other_gap_when_its_own_closes() {
    for (settings, closes_at) in
        [(settings(), -5.0), (NavGridSettings::default(), -5.0), (NavGridSettings::default(), -9.0)]
    {
        let mut game = Game::with(settings);
        game.divide(&[(0.0, 2.0), (7.0, 2.0)]);
        let agent = game.settle().agent(A, B);
        game.run_until(2000, |game| game.position(agent).x >= closes_at);
        game.spawn(obstacle(wall(0.0, -1.0, 1.0)));
        let trail = game.walk(agent, 3000);
        assert_near(crossing(&trail), 7.0, 0.7);
        game.assert_walkable(&trail);
    }
}

#[test]
fn an_agent_far_from_a_change_keeps_its_path() {
    let mut game = Game::new();
    game.spawn(wall(0.0, -10.0, -6.0));
    let agent = game.agent(at(-8.0, -8.0), at(8.0, -8.0));
    game.run(30);
    game.spawn(obstacle(standing(at(0.0, 8.0), Vec3::ONE)));
    game.walk(agent, 400);
    assert_eq!(game.stats().requests, 1);
}

#[test]
fn an_agent_stops_where_its_path_is_cut_while_it_waits() {
    let mut game = Game::new();
    let agent = game.agent(A, B);
    game.run(30);
    game.spawn((obstacle(wall(0.0, -3.0, 3.0)), NavHold));
    game.run(400);
    assert_eq!(game.state(agent), NavAgentState::Waiting);
    assert!(game.position(agent).distance(at(-0.65, 0.0)) < 0.25, "{}", game.position(agent));
}

#[test]
fn an_agent_takes_a_new_shortcut_within_a_second() {
    let mut game = Game::new();
    game.divide(&[(-7.0, 2.0), (8.0, 2.0)]);
    let door = game.spawn(obstacle(wall(0.0, -8.0, -6.0)));
    let agent = game.agent(at(-8.0, -7.0), at(8.0, -7.0));
    game.run(40);
    game.entity(door).despawn();
    game.run_until(60, |game| game.get::<NavMotion>(agent).remaining_distance().unwrap() < 20.0);
    assert_near(crossing(&game.walk(agent, 400)), -7.0, 0.7);
}

#[test]
fn an_agent_steers_round_a_new_danger() {
    let mut game = Game::new();
    let agent = game.agent(A, B);
    game.run(10);
    game.spawn(CostZone::circle(3.0, 10.0));
    assert!(game.walk(agent, 450).iter().all(|point| point.length() > 2.8));
}

#[test]
fn feet_follow_ridges_and_ditches() {
    let slope = 25_f32.to_radians().tan();
    let height = |x: f32| {
        (1.5 - (x + 3.5).abs() * slope).max(0.0) - (1.0 - (x - 3.5).abs() * slope).max(0.0)
    };
    let heights = (0..=200).flat_map(|column| [height(column as f32 / 10.0 - 10.0); 2]).collect();
    let mut game = Game::empty(settings());
    game.spawn((
        shapes::heightfield(heights, 2, 201, Vec3::new(20.0, 1.0, 20.0)),
        Transform::default(),
    ));
    let agent = game.agent(A, B);
    let trail = game.walk(agent, 400);
    assert!(trail.iter().any(|point| point.y > 1.3) && trail.iter().any(|point| point.y < -0.8));
    trail.iter().for_each(|point| assert_near(point.y, height(point.x), 0.15));
}

#[test]
fn a_fast_agent_neither_overshoots_nor_jitters() {
    for origin in [Vec3::ZERO, Vec3::new(20_000.0, 500.0, -20_000.0)] {
        let mut game = Game::empty(settings());
        game.spawn(slab(origin + at(0.0, -8.0), Vec2::new(18.0, 2.0)));
        game.spawn(slab(origin + at(8.0, 0.0), Vec2::new(2.0, 18.0)));
        game.set_frame_time(0.05);
        let runner = NavAgent::default().with_speed(40.0).with_acceleration(f32::INFINITY);
        let goal = origin + at(8.0, 8.0);
        let agent = game.spawn((
            runner,
            Transform::from_translation(origin + at(-8.0, -8.0)),
            NavTarget::point(goal),
        ));
        game.run(4);
        game.set_frame_time(0.5);
        game.step();
        game.set_frame_time(0.05);
        assert!(game.position(agent).distance(goal) > 1.0);
        for point in game.walk(agent, 12).iter().map(|point| *point - origin) {
            assert!(
                ((point.z + 8.0).abs() < 0.7 || (point.x - 8.0).abs() < 0.7)
                    && point.y.abs() < 0.01,
                "{point}"
            );
        }
        let place = game.position(agent);
        game.run(100);
        assert!(place.distance(goal) <= 0.1 && game.position(agent) == place);
        assert_eq!(game.events(agent), [Seen::Arrived]);
    }
}

#[test]
fn a_body_keeps_its_origin_height_and_blocks_no_cell() {
    let mut game = Game::new();
    let open = game.settle().view().walkable_cells();
    let agents = [(0.0, -3.0), (0.9, 0.0), (1.3, 3.0)].map(|(height, z)| {
        let body = (shapes::capsule_y(0.5, 0.4), Transform::from_xyz(-8.0, height, z));
        (
            game.spawn((
                body,
                NavAgent::default().with_origin_height(height),
                NavTarget::point(at(8.0, z)),
            )),
            height,
        )
    });
    game.run_until(400, |game| {
        agents
            .iter()
            .for_each(|(agent, height)| assert_near(game.position(*agent).y, *height, 1e-3));
        agents.iter().all(|(agent, _)| game.state(*agent) == NavAgentState::Arrived)
    });
    assert_eq!(game.view().walkable_cells(), open);
}

#[test]
fn a_new_goal_is_followed_from_the_start_of_its_path() {
    let mut game = Game::new();
    for index in 0..6 {
        let (from, to) = if index % 2 == 0 { (-10.0, 3.0) } else { (-3.0, 10.0) };
        game.spawn(wall(index as f32 * 2.4 - 6.0, from, to));
    }
    let agent = game.agent(A, B);
    game.run_until(1500, |game| game.position(agent).x > 1.2);
    game.entity(agent).insert(NavTarget::point(at(-2.4, -8.0)));
    let trail = game.walk(agent, 1000);
    game.assert_walkable(&trail);
    assert!(game.position(agent).distance(at(-2.4, -8.0)) <= 0.1);
}

#[test]
fn a_goal_that_trembles_does_not_make_an_agent_dither() {
    let frames = [0.0, 0.05].map(|tremble| {
        let mut game =
            Game::with(settings().with_execution(Execution::inline().with_nodes_per_frame(1)));
        game.spawn(standing(Vec3::ZERO, Vec3::new(4.0, 2.5, 4.0)));
        let (agent, mut side) = (game.settle().agent(A, B), tremble);
        let frames = game.run_until(1000, |game| {
            side = -side;
            game.entity(agent).insert(NavTarget::point(B + Vec3::Z * side));
            game.get_mut::<Transform>(agent).rotate_y(1.0);
            // Two requests in the queue make each answer take three frames.
            (game.stats().queue_depth..3).for_each(|_| _ = game.spawn(PathRequest::new(A, B)));
            game.state(agent) == NavAgentState::Arrived
        });
        game.run(30);
        assert_eq!(game.events(agent), [Seen::Arrived]);
        frames
    });
    assert!(frames[1] as f32 <= 1.25 * frames[0] as f32, "{frames:?}");
}

#[test]
fn an_agent_chases_an_entity_and_arrives_once_for_each_approach() {
    let mut game = Game::new();
    game.spawn(wall(0.0, -6.0, 6.0));
    let player = game.spawn(Transform::from_translation(at(5.0, 0.0)));
    let agent = game.spawn((
        NavAgent::default(),
        Transform::from_translation(A),
        NavTarget::entity(player).within(2.0),
    ));
    let mut trail = Vec::new();
    game.run_until(900, |game| {
        game.move_to(
            player,
            at(5.0, 0.0) + Quat::from_rotation_y(trail.len() as f32 / 120.0) * Vec3::Z * 3.0,
        );
        trail.push(game.position(agent));
        game.state(agent) == NavAgentState::Arrived
    });
    game.assert_walkable(&trail);
    assert_near(game.position(agent).distance(game.position(player)), 1.95, 0.1);
    assert!(game.stats().requests < 30, "{}", game.stats().requests);
    game.move_to(player, A);
    game.walk(agent, 900);
    game.entity(player).despawn();
    game.run(5);
    assert_eq!(
        (game.events(agent), game.state(agent)),
        (vec![Seen::Arrived, Seen::Arrived, Seen::TargetLost], NavAgentState::Idle)
    );
}

#[test]
fn the_range_to_a_building_is_measured_to_its_wall() {
    for (range, stops_at) in [(0.0, 0.4..=0.8), (2.0, 1.9..=2.01)] {
        let mut game = Game::new();
        let building = game.spawn(Transform::from_xyz(4.0, 0.0, 0.0));
        game.spawn((standing(Vec3::ZERO, Vec3::splat(8.0)), ChildOf(building)));
        let agent = game.spawn((
            NavAgent::default(),
            Transform::from_translation(A),
            NavTarget::entity(building).within(range),
        ));
        game.walk(agent, 300);
        assert!(stops_at.contains(&-game.position(agent).x), "{}", game.position(agent));
        assert_eq!(game.events(agent), [Seen::Arrived]);
    }
}

#[test]
fn an_agent_recovers_from_teleports_pushes_and_being_covered() {
    let mut game = Game::new();
    game.spawn(wall(0.0, -6.0, 6.0));
    let agent = game.agent(Vec3::new(-11.0, 1.0, 0.0), B);
    game.run(120);
    assert!(game.view().cell_at(game.position(agent)).is_some());
    game.move_to(agent, at(-3.0, 0.0));
    game.run(10);
    game.spawn(obstacle(standing(game.position(agent), Vec3::splat(2.0))));
    game.run_until(60, |game| game.view().cell_at(game.position(agent)).is_some());
    for _ in 0..30 {
        game.get_mut::<Transform>(agent).translation.z *= 0.97;
        game.step();
    }
    game.walk(agent, 900);
    assert_eq!(game.events(agent), [Seen::Arrived]);
}

#[test]
fn a_blocked_goal_is_replaced_by_the_nearest_spot_until_it_clears() {
    let mut game = Game::new();
    let heap = game.spawn(obstacle(standing(B, Vec3::ONE)));
    let agent = game.agent(A, B);
    game.walk(agent, 450);
    assert_near(game.position(agent).distance(B), 1.1, 0.25);
    game.entity(heap).despawn();
    game.run_until(120, |game| game.position(agent).distance(B) <= 0.1);
}

#[test]
fn agents_with_no_route_fail_from_labels_and_wait_for_a_change() {
    let mut game = Game::empty(settings());
    game.spawn(floor(250.0));
    let pen = game.pen(Vec3::ZERO, 6.0);
    let stayer = NavAgent::default().with_when_unreachable(WhenUnreachable::Stay);
    let starts: Vec<_> = (0..200).map(|index| at(index as f32 - 100.0, 50.0)).collect();
    let agents: Vec<_> = starts
        .iter()
        .map(|start| {
            game.spawn((
                stayer.clone(),
                Transform::from_translation(*start),
                NavTarget::point(Vec3::ZERO),
            ))
        })
        .collect();
    game.run(600);
    assert_eq!(
        [game.stats().requests, game.stats().no_path, game.stats().nodes_expanded],
        [200, 200, 0]
    );
    for (agent, start) in agents.iter().zip(starts) {
        assert_eq!(
            (game.state(*agent), game.position(*agent)),
            (NavAgentState::Unreachable, start)
        );
        assert_eq!(game.events(*agent), [Seen::Unreachable(PathError::NoPath)]);
    }
    game.entity(pen).despawn();
    game.run_until(70, |game| {
        agents.iter().all(|agent| game.state(*agent) == NavAgentState::Moving)
    });
}

#[test]
fn an_agent_crosses_links_by_itself() {
    let mut game = Game::new();
    let ledge = Vec3::Y * 3.0;
    game.spawn(standing(Vec3::ZERO, Vec3::new(4.0, 3.0, 4.0)));
    game.spawn(NavLink::two_way(at(-2.6, 0.0), ledge + at(-1.4, 0.0)));
    game.spawn(NavLink::one_way(ledge + at(1.0, 0.0), B).with_cost(0.0));
    let agent = game.agent(A, ledge);
    game.run_until(200, |game| game.state(agent) == NavAgentState::OnLink);
    let climb = game.walk(agent, 200);
    assert!(climb.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.06) && length(&climb) > 5.0);
    game.entity(agent).insert(NavTarget::point(at(8.0, 1.0)));
    game.walk(agent, 80);
    let crossing = [Seen::LinkReached { manual: false }, Seen::LinkCrossed, Seen::Arrived];
    assert_eq!(game.events(agent), [crossing.clone(), crossing].concat());
}

#[test]
fn a_manual_link_waits_for_the_game() {
    let mut game = Game::new();
    game.divide(&[]);
    let link = game.spawn(NavLink::two_way(at(-1.0, 0.0), at(1.0, 0.0)).with_manual(true));
    let agent = game.agent(A, B);
    game.run(400);
    assert_eq!(
        (game.state(agent), game.get::<NavMotion>(agent).link()),
        (NavAgentState::OnLink, Some(link))
    );
    assert!(game.position(agent).distance(at(-1.0, 0.0)) < 0.4);
    game.move_to(agent, at(1.5, 0.5));
    game.run(10);
    game.get_mut::<NavMotion>(agent).finish_link();
    game.walk(agent, 200);
    assert_eq!(
        game.events(agent),
        [Seen::LinkReached { manual: true }, Seen::LinkCrossed, Seen::Arrived]
    );
}

#[test]
fn an_agent_under_a_moved_parent_walks_in_world_space() {
    let mut game = Game::new();
    let parent = game.spawn(
        Transform::from_xyz(-8.0, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_y(1.0))
            .with_scale(Vec3::splat(2.0)),
    );
    let agent = game.spawn((NavAgent::default(), NavTarget::point(B), ChildOf(parent)));
    assert_near(game.walk(agent, 400).len() as f32, 330.0, 10.0);
    let pose = game.get::<GlobalTransform>(agent);
    assert!(pose.translation().distance(B) <= 0.11 && pose.forward().distance(Vec3::X) < 0.01);
}

#[test]
fn a_game_can_move_the_agent_itself_and_is_told_if_it_gets_nowhere() {
    let mut game = Game::new();
    game.spawn(wall(0.0, -6.0, 6.0));
    let agent = game.spawn((
        NavAgent::default().with_movement(Movement::Velocity),
        Transform::from_translation(A),
        NavTarget::point(B),
    ));
    game.run(300);
    assert_eq!(
        (*game.get::<Transform>(agent), game.state(agent)),
        (Transform::from_translation(A), NavAgentState::Stuck)
    );
    // A body with inertia, which swings wide of its line.
    let mut velocity = Vec3::ZERO;
    game.run_until(700, |game| {
        velocity = velocity.lerp(game.get::<NavMotion>(agent).velocity(), 0.15);
        game.get_mut::<Transform>(agent).translation += velocity / 60.0;
        game.state(agent) == NavAgentState::Arrived
    });
    assert_eq!(game.events(agent), [Seen::Stuck, Seen::Arrived]);
}
