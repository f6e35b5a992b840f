//! The grid stays current, and the work stays local.

use crate::support::*;

fn crate_at(x: f32, z: f32) -> Piece {
    standing(at(x, z), Vec3::ONE)
}

#[test]
fn a_moved_obstacle_is_scanned_under_its_old_and_new_boxes_only() {
    let columns = [20.0, 120.0].map(|side| {
        let mut game = Game::empty(settings());
        game.spawn(floor(side));
        let moved = game.spawn(obstacle(crate_at(-4.0, 3.0)));
        let (before, seen) = (game.settle().stats().columns_scanned, game.log().changes.len());
        game.move_to(moved, Vec3::new(4.0, 0.5, -3.0));
        game.settle();
        assert!(
            game.view().cell_at(at(-4.0, 3.0)).is_some()
                && game.view().cell_at(at(4.0, -3.0)).is_none()
        );
        let changes = &game.log().changes[seen..];
        assert!(changes.iter().all(
            |change| change.bounds.size().x < 4.0 && change.revision == game.grid().revision()
        ));
        assert!(
            [at(-4.0, 3.0), at(4.0, -3.0)]
                .iter()
                .all(|place| changes.iter().any(|change| change.bounds.contains(*place)))
        );
        game.stats().columns_scanned - before
    });
    assert_eq!(columns[0], columns[1]);
    // Two boxes of 4 by 4 columns, each with a margin of at most 10 columns.
    assert!((32..=2 * 24 * 24).contains(&columns[0]), "{columns:?}");
}

#[test]
fn any_box_can_be_rescanned_on_demand() {
    let mut game = Game::new();
    let before = game.settle().stats().columns_scanned;
    game.run(30);
    assert_eq!(game.stats().columns_scanned, before);
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    grid.rescan(Bounds::around(at(4.0, 4.0), Vec3::ONE)).unwrap();
    assert_eq!(grid.rescan(Bounds::new(Vec3::ONE, Vec3::ZERO)).unwrap_err().field, "bounds");
    assert!((64..900).contains(&(game.settle().stats().columns_scanned - before)));
}

#[test]
fn a_shape_that_changes_in_place_is_followed() {
    let mut game = Game::new();
    let changing = game.spawn(obstacle(standing(Vec3::ZERO, Vec3::new(1.0, 2.0, 1.0))));
    for (half_length, is_open) in [(0.5, true), (10.0, false), (0.5, true)] {
        game.entity(changing).insert(shapes::cuboid(0.5, 1.0, half_length));
        game.assert_same_as_fresh();
        assert_eq!(game.view().is_reachable(A, B), is_open);
    }
}

#[test]
fn editing_or_removing_the_component_is_followed() {
    let mut game = Game::new();
    let step = game.spawn((obstacle(standing(Vec3::ZERO, Vec3::new(4.0, 0.3, 20.0))), KINEMATIC));
    assert_eq!(game.settle().path(A, B), Err(PathError::NoPath));
    game.get_mut::<DynamicObstacle>(step).walkable = true;
    assert_near(game.settle().view().ground_height(Vec2::ZERO).unwrap(), 0.3, 1e-3);
    game.entity(step).remove::<DynamicObstacle>();
    assert_near(game.settle().view().ground_height(Vec2::ZERO).unwrap(), 0.0, 1e-3);
}

#[test]
fn a_move_during_a_rescan_leaves_nothing_behind() {
    for execution in [Execution::inline().with_tiles_per_frame(1), Execution::default()] {
        let mut game = Game::with(settings().with_execution(execution));
        game.settle();
        let moved = game.spawn(obstacle(standing(Vec3::ZERO, Vec3::new(3.0, 2.0, 3.0))));
        game.step();
        assert!(!game.status().settled);
        game.move_to(moved, Vec3::new(6.0, 1.0, 0.0));
        game.assert_same_as_fresh();
        assert!(game.view().is_area_clear(Bounds::around(Vec3::ZERO, Vec3::splat(2.0))));
        let cover = game.spawn(obstacle(standing(at(-4.0, -4.0), Vec3::new(9.0, 2.0, 9.0))));
        game.assert_same_as_fresh();
        game.entity(cover).despawn();
        game.assert_same_as_fresh();
    }
}

#[test]
fn a_burst_of_obstacles_is_taken_whole() {
    let mut game = Game::empty(NavGridSettings::default());
    game.spawn(floor(100.0));
    let (open, mut random) = (game.settle().view().walkable_cells(), fastrand::Rng::with_seed(16));
    let mut crates: Vec<_> = (0..499)
        .map(|_| {
            game.spawn(obstacle(crate_at(random.f32() * 98.0 - 49.0, random.f32() * 98.0 - 49.0)))
        })
        .collect();
    crates.push(game.spawn(obstacle(crate_at(300.0, 0.0))));
    game.assert_same_as_fresh();
    assert!(game.view().walkable_cells() < open - 10_000);
    crates.into_iter().for_each(|entity| game.entity(entity).despawn());
    game.assert_same_as_fresh();
    assert_eq!(game.view().walkable_cells(), open);
}

#[test]
fn an_obstacle_keeps_its_pace_and_its_final_pose_is_scanned() {
    let updates = |obstacle: DynamicObstacle| {
        let mut game = Game::new();
        let moved = game.spawn((crate_at(0.0, 0.0), obstacle));
        let before = game.settle().grid().revision();
        for frame in 1..=120 {
            game.move_to(moved, Vec3::new(frame as f32 * 0.031, 0.5, 0.0));
            game.step();
        }
        let updates = game.grid().revision() - before;
        game.assert_same_as_fresh();
        updates
    };
    let eager = DynamicObstacle::default().with_min_move(0.0).with_min_interval(0.0);
    assert_eq!(updates(eager), 120);
    assert_eq!(updates(eager.with_min_move(1.0)), 3);
    assert_eq!(updates(eager.with_min_interval(0.51)), 4);
}

#[test]
fn an_obstacle_can_block_only_at_rest() {
    let mut game = Game::new();
    let cart = game.spawn((crate_at(0.0, 0.0), DynamicObstacle::default().with_only_at_rest(true)));
    assert!(game.settle().view().cell_at(Vec3::ZERO).is_none());
    for frame in 1..=60 {
        game.move_to(cart, Vec3::new(frame as f32 * 0.05, 0.5, 0.0));
        game.step();
        assert!(
            frame < 4 || game.view().is_area_clear(Bounds::around(Vec3::ZERO, Vec3::splat(5.0)))
        );
    }
    assert!(game.settle().view().cell_at(at(3.0, 0.0)).is_none());
}

#[test]
fn a_falling_crate_is_scanned_where_it_lands() {
    let mut game = Game::empty(settings());
    game.spawn((floor(20.0), STATIC));
    game.spawn((obstacle(block(Vec3::Y * 4.0, Vec3::ONE)), RigidBody::Dynamic));
    game.run(240);
    game.assert_same_as_fresh();
    assert!(game.view().cell_at(Vec3::ZERO).is_none());
}

#[test]
fn jittering_crates_do_not_starve_requests() {
    let mut game =
        Game::empty(settings().with_execution(Execution::inline().with_tiles_per_frame(16)));
    game.spawn(floor(64.0));
    let places: Vec<Vec3> = (0..1000)
        .map(|index| Vec3::new((index % 40) as f32 * 1.5 - 30.0, 0.25, (index / 40) as f32 + 4.0))
        .collect();
    let crates: Vec<_> =
        places.iter().map(|place| game.spawn(obstacle(block(*place, Vec3::splat(0.5))))).collect();
    game.settle();
    let (mut random, mut askers) = (fastrand::Rng::with_seed(3), Vec::new());
    for frame in 0..90 {
        for (entity, place) in crates.iter().zip(&places) {
            game.move_to(*entity, *place + at(random.f32(), random.f32()) * 0.4);
        }
        askers.extend((frame < 60).then(|| game.spawn(PathRequest::new(A, B))));
        game.step();
        assert!(game.stats().queue_depth <= 20);
    }
    assert!(askers.iter().all(|asker| game.events(*asker) == [Seen::Found]));
    game.assert_same_as_fresh();
}
