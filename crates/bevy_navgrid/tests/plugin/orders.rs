//! No order is lost, and each has its outcome.

use crate::support::*;

#[test]
fn each_new_order_has_its_arrival_and_a_point_that_drifts_has_one() {
    for way in WAYS {
        let mut game = Game::new();
        let agent = game.sent(way, Vec3::ZERO, NavTarget::point(Vec3::ZERO).within(2.0));
        game.run(30);
        game.entity(agent).insert(NavTarget::point(at(0.45, 0.0)).within(2.0));
        game.run(30);
        assert_eq!(game.events(agent), [Seen::Arrived, Seen::Arrived]);
        for frame in 0..90 {
            game.entity(agent)
                .insert(NavTarget::point(at(0.45, frame.min(60) as f32 / 100.0)).within(2.0));
            game.step();
        }
        assert_eq!(game.events(agent).len(), 2);
    }
}

fn at_a_manual_link(way: Way) -> (Game, Entity, Entity) {
    let mut game = Game::new();
    game.divide(&[]);
    let link = game.spawn(NavLink::two_way(at(-1.0, 0.0), at(1.0, 0.0)).with_manual(true));
    let agent = game.sent(way, at(-3.0, 0.0), NavTarget::point(B));
    game.run_until(200, |game| game.state(agent) == NavAgentState::OnLink);
    (game, agent, link)
}

#[test]
fn an_agent_walks_when_its_manual_link_is_taken_away_and_it_is_sent_elsewhere() {
    for (way, delay) in WAYS.into_iter().zip([0, 3, 0]) {
        let (mut game, agent, link) = at_a_manual_link(way);
        game.put(agent, at(-4.0, 4.0));
        game.entity(agent).insert(NavTarget::point(A));
        game.run(delay);
        game.entity(link).despawn();
        game.walk(agent, 200);
        assert_eq!(game.events(agent), [Seen::LinkReached { manual: true }, Seen::Arrived]);
    }
}

#[test]
fn a_cancelled_link_is_not_crossed() {
    let (mut game, agent, _) = at_a_manual_link(Way::Transform);
    game.get_mut::<NavMotion>(agent).cancel_link();
    game.entity(agent).insert(NavTarget::point(A));
    game.walk(agent, 200);
    assert_eq!(game.events(agent), [Seen::LinkReached { manual: true }, Seen::Arrived]);
}

#[test]
fn an_agent_whose_goal_flips_picks_a_side() {
    for period in [5, 20] {
        let mut game = Game::new();
        game.spawn(standing(Vec3::ZERO, Vec3::new(4.0, 2.5, 8.0)));
        let (agent, mut frame) = (game.settle().agent(A, at(8.0, 2.0)), 0);
        let frames = game.run_until(600, |game| {
            frame += 1;
            game.entity(agent).insert(NavTarget::point(at(8.0, [2.0, -2.0][frame / period % 2])));
            game.position(agent).x > 2.0
        });
        assert!(frames < 280, "{period}: {frames}");
    }
}

#[test]
fn a_target_whose_parent_has_no_transform_is_chased() {
    let mut game = Game::new();
    let team = game.spawn(Name::new("team"));
    let prey = game.spawn((Transform::from_translation(B), ChildOf(team)));
    let agent = game.sent(Way::Transform, A, NavTarget::entity(prey).within(1.0));
    game.walk(agent, 400);
    assert_eq!(game.events(agent), [Seen::Arrived]);
}

#[test]
fn slow_motion_keeps_the_speed_and_the_course() {
    for way in [Way::Transform, Way::Velocity] {
        let mut game = Game::new();
        let agent = game.sent(way, at(-4.0, -1.5), NavTarget::point(at(8.0, 3.0)));
        game.get_mut::<NavAgent>(agent).speed = 1.0;
        game.run(60);
        game.set_frame_time(1.0 / 144.0);
        game.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.01);
        let trail = game.trail(agent, 301);
        let way = (trail[300] - trail[0]).xz();
        assert_near(way.length() / (300.0 / 144.0 * 0.01), 1.0, 0.02);
        assert_near(way.angle_to(Vec2::new(12.0, 4.5)).to_degrees(), 0.0, 1.0);
    }
}

#[test]
fn an_agent_keeps_the_speed_of_the_area_that_it_is_in() {
    let mut game =
        Game::empty(settings().with_grid(GridSettings::default().with_area_speed("swamp", 0.5)));
    game.spawn(slab(at(-5.0, 0.0), Vec2::new(10.0, 4.0)));
    game.spawn((slab(at(5.0, 0.0), Vec2::new(10.0, 4.0)), NavArea::new("swamp")));
    let agent = game.agent(A, B);
    for (x, speed) in [(-4.0, 3.0), (2.0, 1.5)] {
        game.run_until(300, |game| game.position(agent).x > x);
        assert_near(game.velocity(agent).x, speed, 0.01);
    }
}

#[test]
fn a_corner_is_taken_in_a_curve() {
    let mut game = Game::new();
    game.spawn(standing(at(-4.0, 4.0), Vec3::new(12.0, 2.5, 12.0)));
    let agent = game.agent(at(-8.0, -2.6), at(2.6, 8.0));
    let trail = game.walk(agent, 500);
    game.assert_walkable(&trail);
    let turns =
        trail.windows(3).map(|three| [(three[1] - three[0]).xz(), (three[2] - three[1]).xz()]);
    let sharpest = turns
        .filter(|[a, b]| a.length().min(b.length()) > 0.01)
        .map(|[a, b]| a.angle_to(b).abs().to_degrees());
    let sharpest = sharpest.fold(0.0, f32::max);
    assert!((1.0..15.0).contains(&sharpest), "{sharpest}");
}

const ROUND: [Vec3; 3] = [at(-2.0, 0.0), at(2.0, 0.0), at(0.0, 2.0)];

fn points_reached(game: &Game, agent: Entity) -> Vec<usize> {
    let index = |seen| if let Seen::PatrolPoint(index) = seen { Some(index) } else { None };
    game.events(agent).into_iter().filter_map(index).collect()
}

#[test]
fn a_patrol_visits_its_points_in_the_order_of_its_mode() {
    let patrols = [
        (NavPatrol::looping(ROUND), &[0, 1, 2, 0, 1, 2][..]),
        (NavPatrol::back_and_forth(ROUND), &[0, 1, 2, 1, 0, 1]),
        (NavPatrol::once(ROUND), &[0, 1, 2]),
        (NavPatrol::looping([ROUND[0]]), &[0]),
    ];
    for ((patrol, expected), way) in patrols.into_iter().zip(WAYS.into_iter().cycle()) {
        let mut game = Game::new();
        let agent = game.body(way, at(-3.0, 0.0));
        game.entity(agent).insert(patrol);
        for _ in 0..480 {
            let before = points_reached(&game, agent).len();
            game.step();
            if let Some(index) = points_reached(&game, agent).get(before) {
                assert!(game.feet(agent).distance(ROUND[*index]) < 0.2);
            }
        }
        assert_eq!(points_reached(&game, agent).into_iter().take(6).collect::<Vec<_>>(), expected);
        assert_eq!(game.events(agent).contains(&Seen::Arrived), expected.len() < 6);
    }
}

#[test]
fn a_patrol_pauses_gives_way_to_a_target_and_goes_on() {
    let mut game = Game::new();
    let agent = game.body(Way::Transform, ROUND[0]);
    game.entity(agent).insert(NavPatrol::looping(ROUND).with_pause(1.0));
    assert_near(game.run_until(99, |game| game.velocity(agent) != Vec3::ZERO) as f32, 64.0, 4.0);
    game.entity(agent).insert(NavTarget::point(A));
    game.walk(agent, 200);
    game.entity(agent).remove::<NavTarget>();
    game.run_until(300, |game| points_reached(game, agent).len() == 2);
    assert_eq!(game.events(agent), [Seen::PatrolPoint(0), Seen::Arrived, Seen::PatrolPoint(1)]);
    game.entity(agent).insert(NavTarget::point(A));
    game.run(10);
    game.entity(agent).insert(NavPatrol::once([at(3.0, 0.0)]));
    game.walk(agent, 100);
    assert!(game.position(agent).distance(at(3.0, 0.0)) < 0.2);
}

#[test]
fn a_games_first_patrol_replaces_an_older_target_but_not_one_given_with_it() {
    for frames_between in [0, 1, 10] {
        let mut game = Game::new();
        let agent = game.body(Way::Transform, ROUND[0]);
        game.run(5);
        game.entity(agent).insert(NavTarget::point(A));
        game.run(frames_between);
        game.entity(agent).insert(NavPatrol::looping(ROUND));
        game.run(2);
        assert_eq!(game.entity(agent).contains::<NavTarget>(), frames_between == 0);
    }
}

#[test]
fn a_patrol_leaves_out_a_point_that_it_cannot_get_to() {
    let mut game = Game::new();
    game.pen(at(0.0, -4.0), 3.0);
    let agent =
        game.spawn((NavAgent::default(), NavPatrol::once([ROUND[0], at(0.0, -4.0), ROUND[1]])));
    game.run_until(600, |game| game.events(agent).contains(&Seen::Arrived));
    assert_eq!(
        game.events(agent),
        [
            Seen::PatrolPoint(0),
            Seen::Unreachable(PathError::NoPath),
            Seen::PatrolPoint(2),
            Seen::Arrived
        ]
    );
}

#[test]
fn a_bad_patrol_or_mass_gets_one_warning_and_the_agent_stands() {
    let cases = [
        (1.0, NavPatrol::once([]), "points"),
        (1.0, NavPatrol::once([Vec3::NAN]), "points"),
        (1.0, NavPatrol::once([B]).with_pause(-1.0), "pause"),
        (f32::NAN, NavPatrol::once([B]), "mass"),
    ];
    for (mass, patrol, field) in cases {
        let mut game = Game::new();
        let agent = game.spawn((NavAgent::default().with_mass(mass), patrol));
        game.run(30);
        game.assert_warned(agent, &[field]);
        assert_eq!(
            (game.position(agent), game.state(agent)),
            (Vec3::ZERO, NavAgentState::Unreachable)
        );
    }
}

#[test]
fn a_body_that_gets_nowhere_on_a_link_is_stuck() {
    let mut game = Game::new();
    game.divide(&[]);
    game.spawn(NavLink::two_way(at(-1.0, 0.0), at(1.0, 0.0)));
    let agent = game.sent(Way::Velocity, at(-2.0, 0.0), NavTarget::point(B));
    game.run_until(60, |game| game.state(agent) == NavAgentState::OnLink);
    game.entity(agent).remove::<Driven>();
    game.run_until(200, |game| game.events(agent).contains(&Seen::Stuck));
}
