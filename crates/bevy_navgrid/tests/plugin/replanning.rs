//! When an agent asks for a new path, and when it does not.

use crate::support::*;

#[test]
fn an_agent_tries_again_with_another_body_or_another_order() {
    let ogre = Profile::new("ogre").with_radius(1.0).with_height(3.0);
    let mut game = Game::with(settings_with(0.25, [ogre, Profile::default()]));
    game.divide(&[(0.0, 1.4)]);
    let agent = game.agent(A, B);
    game.get_mut::<NavAgent>(agent).when_unreachable = WhenUnreachable::Stay;
    game.run(30);
    assert_eq!((game.state(agent), game.position(agent)), (NavAgentState::Unreachable, A));
    game.get_mut::<NavAgent>(agent).when_unreachable = WhenUnreachable::Approach;
    game.run(200);
    assert!(game.position(agent).x > -2.0);
    game.get_mut::<NavAgent>(agent).profile = Some(Profile::default().name);
    game.walk(agent, 250);
}

#[test]
fn an_agent_sets_out_once_a_far_quarry_leaves_its_pen() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(70.0, 10.0)));
    game.pen(at(30.0, 0.0), 3.0);
    let quarry = game.spawn(Transform::from_translation(at(30.0, 0.0)));
    let stays = NavAgent::default().with_when_unreachable(WhenUnreachable::Stay);
    let agent =
        game.spawn((stays, Transform::from_translation(at(-30.0, 0.0)), NavTarget::entity(quarry)));
    game.run(120);
    assert_eq!(game.state(agent), NavAgentState::Unreachable);
    game.move_to(quarry, at(30.0, 3.0));
    game.run_until(30, |game| game.state(agent) == NavAgentState::Moving);
}

#[test]
fn a_point_that_jumps_in_every_frame_is_still_made_for() {
    let mut game = Game::new();
    let agent = game.settle().agent(A, B);
    for frame in 0..120 {
        game.entity(agent).insert(NavTarget::point(at(8.0, (frame % 2) as f32)));
        game.step();
    }
    assert!(game.position(agent).x > -3.0, "{}", game.position(agent));
}

#[test]
fn a_far_change_is_no_reason_to_ask_again_though_the_level_has_a_link() {
    let mut game = Game::empty(settings());
    game.spawn(floor(60.0));
    game.spawn(wall(0.0, -3.0, 3.0));
    game.spawn(NavLink::two_way(at(20.0, 20.0), at(23.0, 21.0)));
    let far = game.spawn(obstacle(standing(at(-25.0, -25.0), Vec3::ONE)));
    let agent = game.settle().agent(A, B);
    for frame in 0..200 {
        game.move_to(far, Vec3::new(-25.0 + frame as f32 / 20.0, 0.5, -25.0));
        game.step();
    }
    assert_eq!((game.state(agent), game.stats().requests), (NavAgentState::Moving, 1));
}

#[test]
fn a_link_that_is_removed_just_ahead_is_not_crossed() {
    for delay in 0..12 {
        let mut game = Game::new();
        game.divide(&[]);
        let link = game.spawn(NavLink::one_way(at(-1.0, 0.0), at(1.0, 0.0)));
        let agent = game.agent(at(-3.0 - 0.05 * delay as f32, 0.0), B);
        game.run_until(100, |game| game.position(agent).x > -1.25);
        game.entity(link).despawn();
        game.run(60);
        assert_eq!(game.events(agent), [Seen::Unreachable(PathError::NoPath)], "{delay}");
    }
}

#[test]
fn agents_that_outlive_their_queries_walk_only_to_their_newest_goals() {
    let mut game = Game::with(NavGridSettings::default());
    game.spawn(wall(0.0, -8.0, 8.0));
    game.settle();
    let agents: Vec<_> = (0..100)
        .map(|_| {
            game.spawn((
                NavAgent::default().with_avoidance(Avoidance::Off),
                Transform::from_translation(at(-4.0, 0.0)),
                NavTarget::point(B),
            ))
        })
        .collect();
    game.step();
    for pair in agents.chunks(2) {
        game.entity(pair[0]).despawn();
        game.entity(pair[1]).insert(NavTarget::point(A));
    }
    game.settings().grid.cell_size = 0.2;
    game.run_until(5000, |game| {
        let mut survivors = agents.iter().skip(1).step_by(2);
        assert!(survivors.clone().all(|agent| game.position(*agent).x <= -4.0));
        survivors.all(|agent| game.events(*agent) == [Seen::Arrived])
    });
}
