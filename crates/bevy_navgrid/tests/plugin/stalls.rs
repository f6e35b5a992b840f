//! No request, hold, zone or edit holds up the others, or is done twice.

use crate::support::*;

#[test]
fn a_long_journey_over_vast_ground_does_not_hold_up_a_short_one() {
    let mut game = Game::empty(settings().with_execution(Execution::inline()));
    game.spawn((shapes::halfspace(Vec3::Y).unwrap(), Transform::default()));
    game.spawn(PathRequest::new(A, B));
    game.settle();
    let long = game.spawn(PathRequest::new(A, at(1400.0, 0.0)));
    for pause in [1, 2, 3, 5] {
        game.run(pause);
        let short =
            game.spawn(PathRequest::new(at(-5.0, 0.0), at(5.0, 0.0)).with_priority(Priority::High));
        game.run_until(8, |game| game.events(short) == [Seen::Found]);
    }
    assert_eq!(game.events(long), []);
    assert_eq!(game.settle().events(long), [Seen::Found]);
    assert_near(game.get::<NavPath>(long).length(), 1408.0, 0.1);
}

#[test]
fn a_burst_is_taken_in_over_many_frames_and_an_urgent_request_goes_ahead() {
    let mut game = Game::new();
    game.settle().world_mut().spawn_batch((0..20_000).map(|_| PathRequest::new(A, B)));
    let urgent = game.spawn(PathRequest::new(B, A).with_priority(Priority::High));
    game.step();
    assert!(game.stats().requests < 2000 && game.stats().queue_depth > 19_000);
    assert_eq!(game.events(urgent), [Seen::Found]);
    assert_eq!(game.settle().log().events.len(), 20_001);
}

#[test]
fn a_hold_with_bounds_stops_only_the_paths_that_run_into_it() {
    let mut game = Game::new();
    game.divide(&[(6.0, 2.0)]);
    let hold = game.settle().spawn(NavHold::within(Bounds::around(at(0.0, 6.0), Vec3::splat(2.0))));
    let clear = game.spawn(PathRequest::new(A, at(-2.0, -8.0)));
    let [round, through] = [(A, B), (at(-8.0, 6.0), at(8.0, 6.0))]
        .map(|(from, to)| game.spawn(PathRequest::new(from, to)));
    let agent = game.agent(at(-8.0, -8.0), at(-3.0, -8.0));
    game.walk(agent, 200);
    assert_eq!(
        [clear, round, through].map(|asker| game.events(asker)),
        [vec![Seen::Found], vec![], vec![]]
    );
    assert_eq!((game.status().ready, game.path(A, B)), (true, Err(PathError::NotReady)));

    game.spawn(wall(0.0, 4.0, 8.0));
    game.entity(hold).remove::<NavHold>();
    game.settle();
    assert_eq!(
        [round, through].map(|asker| game.events(asker)),
        [(); 2].map(|()| [Seen::Failed(PathError::NoPath)])
    );
}

#[test]
fn a_request_waits_for_a_held_chunk_that_may_bring_its_only_route() {
    let mut game = Game::empty(settings());
    let island = at(0.0, -30.0);
    for middle in [A, B, island] {
        game.spawn(slab(middle, Vec2::new(8.0, 20.0)));
    }
    let bridge = at(0.0, 7.0);
    let hold =
        game.settle().spawn(NavHold::within(Bounds::around(bridge, Vec3::new(4.0, 2.0, 2.0))));
    let queries = [
        PathQuery::new(A, B),
        PathQuery::new(A, B).with_partial(true),
        PathQuery::to_volume(A, std::sync::Arc::new(Bounds::around(B, Vec3::ONE)), 1.0),
    ];
    let across = queries.map(|query| {
        let mut request = PathRequest::new(A, B);
        request.query = query;
        game.spawn(request)
    });
    let hopeless =
        [(A, island), (island, B)].map(|(from, to)| game.spawn(PathRequest::new(from, to)));
    game.run(20);
    assert!(across.iter().all(|asker| game.events(*asker).is_empty()));
    assert!(hopeless.iter().all(|asker| game.events(*asker) == [Seen::Failed(PathError::NoPath)]));
    assert_eq!(game.path(A, B), Err(PathError::NotReady));

    game.spawn(slab(bridge, Vec2::new(8.0, 4.0)));
    game.entity(hold).despawn();
    game.settle();
    assert!(across.iter().all(|asker| !game.get::<NavPath>(*asker).is_partial()));
}

#[test]
fn a_request_in_a_hold_that_never_lifts_ends_as_not_ready() {
    let mut game =
        Game::with(settings().with_requests(RequestSettings::default().with_timeout(0.5)));
    game.settle().spawn(NavHold::within(Bounds::EVERYWHERE));
    let asker = game.spawn(PathRequest::new(A, B));
    assert_eq!(game.settle().events(asker), [Seen::Failed(PathError::NotReady)]);
}

#[test]
fn anchors_far_apart_each_have_their_own_ground() {
    for (area, apart) in [(ScanArea::EachAnchor, 400.0), (ScanArea::Anchors, 2100.0)] {
        let mut game = Game::empty(settings().with_scan(ScanSettings::default().with_area(area)));
        game.spawn((shapes::halfspace(Vec3::Y).unwrap(), Transform::default()));
        let places = [Vec3::ZERO, at(apart, apart)];
        let anchors =
            places.map(|place| game.spawn((NavAnchor, Transform::from_translation(place))));
        game.settle();
        assert!(places.iter().all(|place| game.path(*place + A, *place + B).is_ok()));
        assert!(game.view().walkable_cells() < 60_000 && game.log().warnings.is_empty());
        game.entity(anchors[1]).despawn();
        assert_eq!(game.settle().path(places[1], places[1] + B), Err(PathError::InvalidStart));
        assert!(game.path(A, B).is_ok());
    }
}

#[test]
fn a_zone_counts_for_would_block_from_the_moment_that_it_is_spawned() {
    let mut game = Game::new();
    game.divide(&[(0.0, 4.0)]);
    game.settle();
    let tower = CostZone::rectangle(Vec2::splat(2.0), Cost::Impassable);
    let [first, second] = [-1.0, 1.0].map(|z| Transform::from_xyz(0.0, 0.0, z));
    let blocks = |game: &Game, place| game.view().would_block(tower.at(place), &[A], B).unwrap();
    assert!(!blocks(&game, first) && !blocks(&game, second));
    assert_eq!(
        game.view().would_block_together(&[tower.at(first), tower.at(second)], &[A], B),
        Ok(true)
    );
    let built = game.spawn((tower.clone(), first));
    assert!(blocks(&game, second) && blocks(game.settle(), second));
    game.entity(built).despawn();
    assert!(!blocks(&game, second) && !blocks(game.settle(), second));
}

#[test]
fn a_zone_or_link_that_trembles_is_built_only_once_it_rests() {
    let mut game = Game::new();
    let things = [game.spawn(CostZone::circle(20.0, 2.0)), game.spawn(NavLink::two_way(A, B))];
    let before = game.settle().grid().revision();
    for frame in 0..100 {
        things
            .into_iter()
            .for_each(|thing| game.move_to(thing, Vec3::X * 1e-4 * (frame % 2) as f32));
        game.step();
    }
    assert_eq!((game.grid().revision(), game.status().settled), (before, true));
    game.assert_same_as_fresh();
    assert_eq!(game.grid().snapshot().zones().next().unwrap().1.center.x, 1e-4);
}
