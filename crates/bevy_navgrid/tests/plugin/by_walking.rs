//! The nearest of a set, fleeing, and fields and spots as requests.

use crate::support::*;

fn stores(game: &mut Game, places: &[Vec3]) -> (Entity, Vec<Entity>) {
    let set = game.spawn(());
    (
        set,
        places
            .iter()
            .map(|place| game.spawn((Transform::from_translation(*place), NavGoalOf(set))))
            .collect(),
    )
}

fn chosen(game: &Game, agent: Entity) -> Option<Entity> {
    game.get::<NavMotion>(agent).chosen_goal()
}

#[test]
fn the_nearest_of_a_set_is_the_nearest_on_foot_and_may_be_a_building() {
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(9.0, 1.4)]);
    let (set, members) = stores(&mut game, &[at(1.0, 0.0), at(-8.0, -8.0)]);
    let agent = game.sent(Way::Transform, at(-1.0, 0.0), NavTarget::nearest_of(set));
    game.walk(agent, 400);
    assert_eq!((chosen(&game, agent), game.events(agent)), (Some(members[1]), vec![Seen::Arrived]));

    // Its middle is nearer than the other store, and far from any floor that can be reached.
    let barn = game.spawn((standing(at(-6.0, 4.0), Vec3::splat(5.0)), NavGoalOf(set)));
    game.put(agent, at(-1.0, 0.0));
    game.run(3);
    game.walk(agent, 400);
    assert_eq!(chosen(&game, agent), Some(barn));
    assert!(game.position(agent).distance(at(-3.5, 1.5)) < 1.0);
}

#[test]
fn an_agent_in_its_own_set_goes_to_the_nearest_of_the_others() {
    let mut game = Game::new();
    let (allies, others) = stores(&mut game, &[at(8.0, 0.0), at(-3.0, 0.0)]);
    let agent = game.sent(Way::Transform, Vec3::ZERO, NavTarget::nearest_of(allies).within(1.0));
    game.entity(agent).insert(NavGoalOf(allies));
    game.walk(agent, 200);
    assert_eq!(chosen(&game, agent), Some(others[1]));
}

#[test]
fn the_choice_follows_the_set_and_the_grid() {
    let mut game = Game::new().at_hertz(20.0);
    let (set, members) = stores(&mut game, &[at(6.0, 0.0), at(8.0, 3.0), at(8.0, -7.0)]);
    let agent = game.spawn((
        NavAgent::default().with_speed(1.0),
        Transform::from_translation(A),
        NavTarget::nearest_of(set),
    ));
    let next_choice = |game: &mut Game| {
        let old = chosen(game, agent);
        game.run_until(30, |game| chosen(game, agent).is_some_and(|new| Some(new) != old));
        chosen(game, agent).unwrap()
    };
    assert_eq!(next_choice(&mut game), members[0]);
    game.entity(members[0]).despawn();
    assert_eq!(next_choice(&mut game), members[1]);
    game.pen(at(8.0, 3.0), 3.5);
    assert_eq!(next_choice(&mut game), members[2]);
    let near = game.spawn((Transform::from_translation(at(0.0, 9.0)), NavGoalOf(set)));
    assert_eq!(next_choice(&mut game), near);
    game.move_to(members[2], at(-5.0, -2.0));
    assert_eq!(next_choice(&mut game), members[2]);
    game.walk(agent, 600);
    assert!(!game.events(agent).contains(&Seen::TargetLost));
}

#[test]
fn an_empty_set_is_named_and_one_that_is_gone_is_a_lost_target() {
    let mut game = Game::new().at_hertz(20.0);
    let (set, _) = stores(&mut game, &[]);
    let agent = game.sent(Way::Transform, A, NavTarget::nearest_of(set));
    game.run(60);
    let [Seen::Unreachable(error)] = &game.events(agent)[..] else {
        panic!("{:?}", game.events(agent))
    };
    assert!(
        error.to_string().starts_with("`goals` is empty")
            && game.state(agent) == NavAgentState::Unreachable
    );
    let member = game.spawn(NavGoalOf(set));
    game.walk(agent, 400);
    game.entity(set).despawn();
    game.run(5);
    assert_eq!(
        (&game.events(agent)[1..], game.state(agent)),
        (&[Seen::Arrived, Seen::TargetLost][..], NavAgentState::Idle)
    );
    assert!(game.world().get_entity(member).is_ok());
}

#[test]
fn a_store_behind_a_gate_that_does_not_open_is_given_up_for_the_next() {
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(0.0, 1.2)]);
    game.door(NavGate::default().with_patience(1.0), Vec3::ZERO, 1.2, Opening::Slides);
    let (set, members) = stores(&mut game, &[at(2.0, 0.0), at(-8.0, 9.0)]);
    let agent = game.sent(Way::Transform, at(-4.0, 0.0), NavTarget::nearest_of(set));
    game.walk(agent, 600);
    assert_eq!(chosen(&game, agent), Some(members[1]));
}

#[test]
fn one_who_flees_keeps_its_distance_on_foot() {
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(9.0, 1.4)]);
    let threat = game.spawn(Transform::from_translation(at(-1.0, 0.0)));
    let [behind_wall, near] = [1.0, -2.0]
        .map(|x| game.sent(Way::Transform, at(x, 0.0), NavTarget::away_from(threat, 6.0)));
    game.walk(near, 200);
    assert!(
        (6.0 * 0.92..7.0).contains(&game.position(near).distance(at(-1.0, 0.0))),
        "{}",
        game.position(near)
    );
    game.run(40);
    assert_eq!(
        [behind_wall, near].map(|agent| game.events(agent)),
        [[Seen::Arrived], [Seen::Arrived]]
    );
    assert_eq!(game.position(behind_wall), at(1.0, 0.0));
    game.entity(threat).despawn();
    game.run(3);
    assert_eq!(
        (game.state(near), game.events(near).pop()),
        (NavAgentState::Idle, Some(Seen::TargetLost))
    );
}

#[test]
fn those_who_flee_together_all_get_to_safety() {
    for count in [6, 24] {
        let mut game = Game::empty(settings()).at_hertz(20.0);
        game.spawn(floor(36.0));
        let threat = game.spawn(Transform::default());
        let all = Vec::from_iter((0..count).map(|nth| {
            let start = at(1.0 + (nth % 3) as f32, (nth / 3) as f32 + 0.3);
            game.sent(Way::Transform, start, NavTarget::away_from(threat, 8.0))
        }));
        game.run(240);
        for agent in all {
            let (state, distance) = (game.state(agent), game.feet(agent).length());
            assert!(
                state == NavAgentState::Arrived && distance > 8.0 * 0.92,
                "{count}: {state:?} at {distance}"
            );
        }
    }
}

#[test]
fn a_threat_that_could_come_down_is_fled_from_and_one_out_of_reach_is_not() {
    let mut game = Game::new().at_hertz(20.0);
    game.spawn(standing(Vec3::ZERO, Vec3::new(2.0, 0.8, 2.0)));
    game.spawn(standing(Vec3::new(-4.0, 2.5, 0.0), Vec3::new(3.0, 0.2, 6.0)));
    let (start, on_table, hovering) = (at(-3.0, 0.0), Vec3::Y * 0.8, Vec3::new(-2.0, 4.0, 4.0));
    let (upstairs, in_the_sky, far_off) =
        (Vec3::new(-4.0, 2.7, 0.0), Vec3::Y * 30.0, Vec3::X * -1e30);
    let view = game.settle().view();
    let flees =
        |threat| view.find_path(&PathQuery::away_from(start, threat, 6.0)).unwrap().length() > 0.0;
    assert_eq!(
        [on_table, hovering, upstairs, in_the_sky, far_off].map(flees),
        [true, true, false, false, false]
    );
}

#[test]
fn a_chased_agent_goes_round_and_round_a_block_and_is_never_caught() {
    let mut game = Game::new().at_hertz(20.0);
    game.spawn(standing(Vec3::ZERO, Vec3::new(14.0, 3.0, 14.0)));
    let prey = game.body(Way::Transform, at(-8.5, 0.0));
    let hunter = game.spawn((
        NavAgent::default().with_speed(2.5),
        Transform::from_translation(at(-8.5, -4.0)),
        NavTarget::entity(prey),
    ));
    game.entity(prey).insert(NavTarget::away_from(hunter, 6.0));
    let mut walked = 0.0;
    for _ in 0..600 {
        game.step();
        walked += game.velocity(prey).length() / 20.0;
        assert!(
            game.position(prey).distance(game.position(hunter)) > 2.0,
            "{}",
            game.position(prey)
        );
    }
    assert!(walked > 64.0, "{walked}");
}

#[test]
fn a_cornered_agent_does_not_run_past_the_threat_and_says_so() {
    let mut game = Game::new().at_hertz(20.0);
    game.spawn(wall(-8.0, -10.0, 6.0));
    let threat = game.spawn(Transform::from_translation(at(-9.0, -3.0)));
    let agent = game.sent(Way::Transform, at(-9.0, -5.0), NavTarget::away_from(threat, 9.0));
    game.run(80);
    assert_eq!(
        (game.events(agent), game.state(agent)),
        (vec![Seen::Unreachable(PathError::NoPath)], NavAgentState::Unreachable)
    );
    assert!(game.position(agent).z < -8.8);
    game.move_to(threat, B);
    game.walk(agent, 120);
}

#[test]
fn a_field_comes_once_and_goes_stale_only_for_a_change_under_it() {
    for settings in [
        settings(),
        NavGridSettings::default(),
        settings().with_execution(Execution::inline().with_nodes_per_frame(1)),
    ] {
        let mut game = Game::with(settings);
        let [once, fresh] = [false, true]
            .map(|refresh| game.spawn(FieldRequest::new([A], 6.0).with_refresh(refresh)));
        game.run_until(5000, |game| game.log().events.len() == 2);
        assert_near(game.get::<NavField>(once).cost_at(at(-4.0, 0.0)).unwrap(), 4.0, 0.01);
        game.spawn(obstacle(standing(at(-0.5, 0.0), Vec3::ONE * 0.5)));
        game.settle().run(30);
        assert!(!game.get::<NavField>(once).is_stale());

        game.spawn(obstacle(wall(-6.0, -1.0, 1.0)));
        game.run_until(5000, |game| game.events(fresh).len() == 3);
        assert_eq!(game.events(once), [Seen::FieldFound, Seen::FieldStale]);
        assert!(game.get::<NavField>(once).is_stale() && !game.get::<NavField>(fresh).is_stale());
        assert!(game.get::<NavField>(fresh).cost_at(at(-4.0, 0.0)).unwrap() > 4.9);
    }
}

#[test]
fn a_spot_request_gives_what_the_view_gives() {
    let mut game = Game::new().at_hertz(20.0);
    game.spawn(wall(-5.0, 2.0, 4.0));
    let score = |spot: Spot, view: &GridView| {
        view.raycast(B + Vec3::Y, spot.position + Vec3::Y).map(|_| -spot.cost)
    };
    let requests = [
        SpotRequest::best(A, 6.0, score),
        SpotRequest::random(A, 6.0, 7),
        SpotRequest::best(A, 1.0, score),
    ]
    .map(|request| game.spawn(request));
    game.run_until(100, |game| game.log().events.len() == 3);
    let view = game.view();
    let cover = view.best_spot(A, 6.0, |spot| score(spot, &view)).unwrap().unwrap().position;
    assert!(cover.z > 2.0 && cover.x < -5.0);
    let spots = [Some(cover), view.random_point_by_walk(A, 6.0, 7).ok(), None];
    assert_eq!(requests.map(|request| game.events(request)), spots.map(|spot| [Seen::Spot(spot)]));
}

#[test]
fn every_question_has_one_outcome_unless_it_is_cancelled() {
    let mut game = Game::with(
        settings()
            .with_requests(RequestSettings::default().with_max_waiting(200).with_timeout(1.0)),
    );
    let hold = game.spawn(NavHold);
    let (late, cancelled) =
        (game.spawn(FieldRequest::new([A], 1.0)), game.spawn(FieldRequest::new([A], 1.0)));
    game.run(5);
    game.entity(cancelled).remove::<FieldRequest>();
    game.run(70);
    game.entity(hold).despawn();
    let bad = [
        FieldRequest::new([], 1.0),
        FieldRequest::new([A], f32::NAN),
        FieldRequest::new([A], 1.0).with_profile("ogre"),
    ]
    .map(|request| game.spawn(request));
    let many = Vec::from_iter((0..203).map(|seed| game.spawn(SpotRequest::random(A, 1.0, seed))));
    game.run(30);
    assert_eq!(
        [late, cancelled].map(|asker| game.events(asker)),
        [vec![Seen::Failed(PathError::NotReady)], vec![]]
    );
    for (asker, field) in bad.into_iter().zip(["sources", "max_cost", "profile"]) {
        assert!(
            matches!(&game.events(asker)[..], [Seen::Failed(PathError::BadInput(error))] if error.field == field),
            "{field}"
        );
    }
    let outcomes = Vec::from_iter(many.iter().flat_map(|asker| game.events(*asker)));
    assert_eq!(
        (
            outcomes.len(),
            outcomes.iter().filter(|seen| **seen == Seen::Failed(PathError::QueueFull)).count()
        ),
        (203, 3)
    );
}
