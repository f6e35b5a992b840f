//! Smoothing, snapping and the other queries, on scanned levels.

use crate::support::*;

#[test]
fn smoothed_paths_keep_clear_of_corners_near_and_far_from_the_origin() {
    let lengths = [Vec3::ZERO, Vec3::new(20_000.0, 500.0, -20_000.0)].map(|origin| {
        let mut game = Game::empty(settings());
        game.spawn(slab(origin, Vec2::splat(20.0)));
        game.spawn(standing(origin, Vec3::new(4.0, 2.5, 4.0)));
        game.settle();
        let mut random = fastrand::Rng::with_seed(18);
        let mut point =
            |side: f32| origin + at(side * (2.6 + random.f32() * 6.0), random.f32() * 10.0 - 5.0);
        (0..200).map(|_| game.walkable_path(point(-1.0), point(1.0)).length()).collect::<Vec<_>>()
    });
    for (near, far) in lengths[0].iter().zip(&lengths[1]) {
        assert_near(*far, *near, near * 0.01);
    }
}

#[test]
fn a_partial_path_is_marked_and_stays_on_the_ground() {
    let mut game = Game::new();
    game.spawn(slab(Vec3::Y * 3.0, Vec2::splat(4.0)));
    let query = PathQuery::new(A, Vec3::Y * 3.0);
    assert_eq!(game.settle().grid().find_path(&query), Err(PathError::NoPath));
    let path = game.grid().find_path(&query.with_partial(true)).unwrap();
    assert!(
        path.is_partial()
            && path.points().iter().all(|point| point.y.abs() < 0.01)
            && path.end().length() < 0.3
    );
    let agent = game.agent(A, Vec3::Y * 3.0);
    game.run(300);
    assert_eq!(
        (game.state(agent), game.events(agent)),
        (NavAgentState::Unreachable, vec![Seen::Unreachable(PathError::NoPath)])
    );
    assert!(game.position(agent).length() < 0.4);
}

#[test]
fn a_point_snaps_to_the_storey_beneath_it() {
    let mut game = Game::new();
    game.spawn(block(Vec3::Y * 2.15, Vec3::new(8.0, 0.1, 6.0)));
    game.spawn(ramp(at(0.0, 8.0), Vec3::new(0.0, 2.2, 3.0), 3.0));
    let agent = game.agent(A, B);
    assert!(game.walk(agent, 400).iter().all(|point| point.y.abs() < 0.01));
    for smooth in [true, false] {
        let path = game
            .grid()
            .find_path(&PathQuery::new(Vec3::Y * 1.3, Vec3::Y * 2.2).with_smooth(smooth))
            .unwrap();
        assert!(path.start().y.abs() < 0.01 && path.end().y > 2.19 && path.length() > 12.0);
        game.assert_walkable(path.points());
    }
}

#[test]
fn ends_snap_within_their_distances_and_never_through_a_wall() {
    let mut game = Game::new();
    // The strip between the walls has no floor to stand on, and there is one just behind each.
    game.spawn(wall(-0.4, -5.0, 5.0));
    game.spawn(wall(0.4, -5.0, 5.0));
    game.settle();
    assert_eq!(game.path(Vec3::ZERO, B), Err(PathError::InvalidStart));
    assert_eq!(game.path(A, at(12.0, 0.0)), Err(PathError::InvalidGoal));
    assert_eq!(game.path(A + Vec3::Y * 2.1, B), Err(PathError::InvalidStart));
    assert_near(game.path(A, at(10.5, 0.0)).unwrap().end().x, 9.5, 0.2);
    assert_near(game.view().nearest_point(at(0.55, 0.0)).unwrap().x, 1.0, 0.15);
}

#[test]
fn a_goal_with_a_range_is_met_from_any_floor_inside_it() {
    let mut game = Game::new();
    game.pen(Vec3::ZERO, 3.0);
    let query = |range: f32| PathQuery::new(A, Vec3::ZERO).with_range(range);
    assert_eq!(game.settle().grid().find_path(&query(1.0)), Err(PathError::NoPath));
    let path = game.grid().find_path(&query(3.0)).unwrap();
    assert!(
        !path.is_partial() && (2.7..=3.0).contains(&path.end().length()) && path.length() < 5.4
    );
}

#[test]
fn random_points_are_reachable_near_and_repeatable() {
    let mut game = Game::new();
    game.pen(at(1.75, 0.0), 2.0);
    let view = game.settle().view();
    assert!(view.cell_at(at(1.75, 0.0)).is_some());
    let points = || {
        (0..1000).map(|seed| view.random_point(Vec3::ZERO, 3.0, seed).unwrap()).collect::<Vec<_>>()
    };
    assert!(
        points().iter().all(
            |point| point.length() <= 3.0 && (*point - at(1.75, 0.0)).abs().max_element() > 1.0
        )
    );
    assert!(
        points().iter().any(|point| point.x < -2.5) && points().iter().any(|point| point.z > 2.5)
    );
    assert_eq!(points(), points());
}

#[test]
fn sight_lines_clear_areas_and_heights_follow_the_level() {
    let mut game = Game::new();
    game.spawn(standing(Vec3::ZERO, Vec3::splat(2.0)));
    let view = game.settle().view();
    assert!(!view.line_of_sight(A, B) && view.line_of_sight(A, at(0.0, 5.0)));
    assert!(!view.line_of_sight(at(-8.0, 1.2), at(8.0, 1.2)), "the body needs its radius");
    assert!(
        !view.is_area_clear(Bounds::around(at(2.0, 0.0), Vec3::ONE))
            && view.is_area_clear(Bounds::around(B, Vec3::ONE))
    );
    assert_near(view.ground_height(Vec2::ZERO).unwrap(), 2.0, 1e-3);
    assert_eq!(view.ground_height(Vec2::splat(50.0)), None);
}

#[test]
fn would_block_answers_without_changing_the_grid() {
    let mut game = Game::new();
    game.divide(&[(0.0, 2.0)]);
    let (view, tower) =
        (game.settle().view(), CostZone::rectangle(Vec2::splat(1.0), Cost::Impassable));
    let blocks = |place: Vec3| {
        view.would_block(tower.at(Transform::from_translation(place)), &[A, at(5.0, 5.0)], B)
            .unwrap()
    };
    assert!(blocks(Vec3::ZERO) && blocks(B) && !blocks(at(-4.0, 0.0)));
    assert!(view.is_reachable(A, B));
}
