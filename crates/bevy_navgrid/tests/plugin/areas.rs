//! The three kinds of scanned area, and vast ground.

use crate::support::*;

fn with_area(scan: ScanSettings) -> Game {
    let mut game = Game::empty(settings().with_scan(scan));
    game.spawn(floor(1000.0));
    game
}

fn anchored() -> ScanSettings {
    ScanSettings::default().with_area(ScanArea::Anchors).with_padding(6.0)
}

#[test]
fn a_fixed_area_holds_just_the_floors_inside_it() {
    let bounds = Bounds::new(Vec3::new(-5.0, -1.0, -3.0), Vec3::new(5.0, 2.0, 3.0));
    let mut game = with_area(ScanSettings::default().with_area(ScanArea::Fixed(bounds)));
    game.spawn(slab(Vec3::Y * 3.0, Vec2::splat(4.0)));
    assert_eq!(game.settle().cells().len(), 40 * 24);
    assert_eq!(game.path(Vec3::ZERO, B), Err(PathError::InvalidGoal));
    game.settings().scan.area = ScanArea::Fixed(bounds.grown(5.0));
    assert!(game.settle().path(Vec3::ZERO, B).is_ok());
}

#[test]
fn tiles_stream_in_and_out_as_anchors_move() {
    let mut game = with_area(anchored());
    let anchor = game.spawn(NavAnchor);
    for x in (0..200).map(|step| step as f32) {
        game.move_to(anchor, at(x, 0.0));
        let view = game.settle().view();
        assert!(view.is_reachable(at(x - 5.5, -5.5), at(x + 5.5, 5.5)));
        assert!(view.walkable_cells() <= 9 * 1024);
    }
    assert!(game.view().cell_at(Vec3::ZERO).is_none());
    game.spawn((NavAnchor, Transform::from_xyz(150.0, 0.0, 0.0)));
    assert!(game.settle().view().is_reachable(at(150.0, 0.0), at(199.0, 0.0)));
}

#[test]
fn the_anchors_area_grows_for_a_detour_up_to_its_limit() {
    for (max_growth, outcome) in [
        (0.0, Seen::Failed(PathError::NoPath)),
        (8.0, Seen::Failed(PathError::NoPath)),
        (40.0, Seen::Found),
    ] {
        let mut game = with_area(anchored().with_max_growth(max_growth));
        game.spawn(wall(0.0, -25.0, 25.0));
        for end in [A, B] {
            game.spawn((NavAnchor, Transform::from_translation(end)));
        }
        let small = game.settle().view().walkable_cells();
        let asker = game.spawn(PathRequest::new(A, B));
        assert_eq!(game.settle().events(asker), [outcome]);
        game.entity(asker).despawn();
        assert_eq!(game.settle().view().walkable_cells(), small);
    }
}

#[test]
fn vast_ground_is_scanned_for_requests_and_agents() {
    let slab = block(Vec3::NEG_Y, Vec3::new(10_000.0, 2.0, 10_000.0));
    for ground in [slab, (shapes::halfspace(Vec3::Y).unwrap(), Transform::default())] {
        let mut game = Game::empty(settings());
        game.spawn(ground);
        let asker = game.spawn(PathRequest::new(at(1000.0, 0.0), at(1200.0, 150.0)));
        let agent = game.agent(at(-500.0, 0.0), at(-500.0, 60.0));
        game.walk(agent, 1300);
        assert_near(game.get::<NavPath>(asker).length(), 250.0, 0.1);
        assert_eq!(
            (game.events(asker), game.events(agent)),
            (vec![Seen::Found], vec![Seen::Arrived])
        );
        assert!(game.view().walkable_cells() < 500_000);
        [asker, agent].into_iter().for_each(|entity| game.entity(entity).despawn());
        assert_eq!(game.settle().view().walkable_cells(), 0);
    }
}

#[test]
fn strays_do_not_stretch_the_automatic_area() {
    let mut game = Game::new();
    let before = game.settle().stats().columns_scanned;
    game.spawn(standing(at(1e6, 0.0), Vec3::splat(4.0)));
    game.spawn((
        obstacle(block(at(12.0, 0.0), Vec3::ONE)),
        RigidBody::Dynamic,
        moving_at(Vec3::X * 30.0),
    ));
    game.run(600);
    assert!(game.status().settled && game.stats().columns_scanned < before * 2);
    assert!(game.view().cell_at(Vec3::new(1e6, 4.0, 0.0)).is_some());
    assert_eq!(game.log().warnings, []);
}
