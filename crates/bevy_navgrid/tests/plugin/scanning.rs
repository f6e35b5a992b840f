//! Shapes become the right cells.

use std::f32::consts::PI;

use crate::support::*;

fn positions(game: &Game) -> Vec<Vec3> {
    game.cells().iter().map(|cell| (cell.position * 1000.0).round()).collect()
}

fn box_mesh(half: Vec3) -> Collider {
    let (vertices, triangles) = parry::shape::Cuboid::new(half).to_trimesh();
    shapes::trimesh(vertices, triangles).unwrap()
}

#[test]
fn a_wall_thinner_than_a_cell_blocks_wherever_it_stands() {
    let slim = || settings_with(1.0, [Profile::default().with_radius(0.1)]);
    for (tenths, degrees) in (0..10).flat_map(|tenths| [(tenths, 0.0_f32), (tenths, 30.0)]) {
        let pose = Transform::from_xyz(tenths as f32 / 10.0, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_y(degrees.to_radians()));
        let mut game = Game::with(slim());
        let parent = game.spawn(pose);
        let [_, middle, _] = [(-15.0, 2.0), (2.0, 5.0), (5.0, 15.0)].map(|(from, to)| {
            game.spawn((
                standing(at(0.0, (from + to) / 2.0), Vec3::new(0.02, 2.5, to - from)),
                ChildOf(parent),
            ))
        });
        assert_eq!(game.settle().path(A, B), Err(PathError::NoPath), "{tenths} {degrees}");
        game.entity(middle).despawn();
        game.settle().walkable_path(A, B);
    }
}

#[test]
fn rays_on_edges_and_vertices_find_the_floor() {
    // Cell centres fall on the whole metres of a floor that is shifted by half a cell.
    let scan = |collider: Collider, scale: Vec3, top: f32| {
        let mut game = Game::empty(settings());
        game.spawn((collider, Transform::from_xyz(0.125, -top, 0.125).with_scale(scale)));
        positions(game.settle())
    };
    let expected = scan(shapes::cuboid(16.0, 0.5, 16.0), Vec3::ONE, 0.5);
    assert!(expected.len() > 120 * 120);
    let field = shapes::heightfield(vec![0.0; 33 * 33], 33, 33, Vec3::new(32.0, 1.0, 32.0));
    let (vertices, triangles) = shape_of(&field).as_heightfield().unwrap().to_trimesh();
    let mesh = shapes::trimesh(vertices, triangles).unwrap();
    let mirror = Vec3::new(-1.0, 1.0, 1.0);
    assert!(scan(field, Vec3::ONE, 0.0) == expected);
    assert!(scan(mesh.clone(), Vec3::ONE, 0.0) == expected);
    assert!(scan(mesh, mirror, 0.0) == expected);
    assert!(scan(shapes::cuboid(16.0, 0.5, 16.0), mirror, 0.5) == expected);
    assert!(scan(box_mesh(Vec3::new(16.0, 0.5, 16.0)), mirror, 0.5) == expected);
}

#[test]
fn a_half_space_is_scanned_around_other_colliders_only() {
    let mut game = Game::empty(settings());
    game.spawn((shapes::halfspace(Vec3::Y).unwrap(), Transform::default()));
    game.spawn(standing(Vec3::ZERO, Vec3::ONE));
    game.settle().walkable_path(A, B);
    assert!(
        game.view()
            .is_area_clear(Bounds::new(Vec3::new(2.0, -0.1, -16.0), Vec3::new(16.0, 0.1, 16.0)))
    );
    assert!(game.view().bounds().unwrap().size().x <= 48.0);
}

#[test]
fn touching_floor_tiles_are_one_floor() {
    let (mut tiled, mut whole) = (Game::empty(settings()), Game::empty(settings()));
    for index in 0..400 {
        tiled.spawn(slab(at((index % 20) as f32 - 9.375, (index / 20) as f32 - 9.375), Vec2::ONE));
    }
    whole.spawn(slab(at(0.125, 0.125), Vec2::splat(20.0)));
    assert!(positions(tiled.settle()) == positions(whole.settle()));
    assert_eq!(tiled.regions(), 1);
    assert_near(tiled.path(A, B).unwrap().length(), 16.0, 1e-3);
}

#[test]
fn there_is_no_way_into_a_solid() {
    let half = Vec3::new(3.0, 2.0, 3.0);
    let corners = parry::shape::Cuboid::new(half).to_trimesh().0;
    for (collider, is_hollow) in [
        (shapes::cuboid(3.0, 2.0, 3.0), false),
        (shapes::convex_hull(&corners).unwrap(), false),
        (box_mesh(half), true),
    ] {
        let mut game = Game::new();
        game.spawn((collider, Transform::from_xyz(0.0, 2.0, 0.0)));
        let view = game.settle().view();
        assert!(
            is_hollow
                || view.cells_in(Bounds::around(Vec3::ZERO, Vec3::new(3.0, 1.0, 3.0))).count() == 0
        );
        for seed in 0..1000 {
            let point = view.random_point(A, 30.0, seed).unwrap();
            assert!(point.y < 0.01 && point.xz().abs().max_element() > 3.3, "{point}");
        }
        assert_eq!(game.path(A, Vec3::Y * 4.0), Err(PathError::NoPath));
    }
}

#[test]
fn every_storey_is_scanned() {
    let mut game = Game::empty(settings());
    let heights = [0.0, 3.0, 45.0];
    for height in heights {
        game.spawn(slab(Vec3::Y * height, Vec2::splat(10.0)));
    }
    assert_eq!(game.settle().regions(), 3);
    let counts = heights.map(|height| {
        game.cells().iter().filter(|cell| (cell.position.y - height).abs() < 0.01).count()
    });
    assert!(counts[0] > 1000 && counts == [counts[0]; 3], "{counts:?}");
    assert_eq!(game.path(Vec3::ZERO, Vec3::Y * 3.0), Err(PathError::NoPath));
}

#[test]
fn tile_borders_do_not_change_a_room() {
    let mut game = Game::empty(settings());
    game.spawn(floor(32.0));
    let (room, mut counts) = (game.pen(Vec3::ZERO, 5.0), Vec::new());
    for center in
        (0..=32).flat_map(|cells| [Vec3::X, Vec3::Z].map(|axis| axis * cells as f32 * 0.25))
    {
        game.move_to(room, center);
        counts.push(
            game.settle().view().cells_in(Bounds::around(center, Vec3::new(2.5, 0.5, 2.5))).count(),
        );
        assert_eq!(game.path(center, at(-14.0, -14.0)), Err(PathError::NoPath));
    }
    assert!(counts[0] > 200 && counts.iter().all(|count| *count == counts[0]), "{counts:?}");
}

#[test]
fn ramps_and_stairs_connect_only_within_the_limits() {
    for cell_size in [0.25, 0.5] {
        let mut game = Game::empty(settings_with(cell_size, [Profile::default()]));
        game.spawn(floor(32.0));
        let heads = [-12.0, -4.0, 4.0, 12.0].map(|z| Vec3::new(0.0, 2.0, z));
        for head in heads {
            game.spawn(standing(at(2.0, head.z), Vec3::new(4.0, 2.0, 4.0)));
        }
        for (head, degrees) in [(heads[0], 40.0_f32), (heads[1], 50.0)] {
            game.spawn(ramp(at(-2.0 / degrees.to_radians().tan(), head.z), head, 3.0));
        }
        game.stairs(heads[2], 0.2, 0.3, 3.0);
        game.stairs(heads[3], 0.5, 0.3, 3.0);
        game.settle();
        let tops = heads.map(|head| head + Vec3::X * 2.0);
        assert_eq!(
            tops.map(|top| game.view().is_reachable(A, top)),
            [true, false, true, false],
            "{cell_size}"
        );
        game.walkable_path(A, tops[0]);
        game.walkable_path(A, tops[2]);

        let tread = Vec3::new(-1.3, 1.0, 4.0);
        let beam = game.spawn(block(tread + Vec3::Y * 1.6, Vec3::new(0.6, 0.2, 4.0)));
        assert_eq!(game.settle().path(A, tops[2]), Err(PathError::NoPath));
        let report = game.view().explain(tread).unwrap();
        assert_eq!(
            (report.refusal, report.culprit.unwrap().entity()),
            (Some(Refusal::LowCeiling), Some(beam))
        );
    }
}

#[test]
fn each_body_takes_a_door_that_fits_it() {
    let body = |name: &str, radius: f32| {
        Profile::new(name).with_radius(radius).with_height(2.0 * radius + 1.0)
    };
    let mut game = Game::with(settings_with(
        0.25,
        [body("small", 0.3), body("large", 1.0), body("huge", 1.8)],
    ));
    game.divide(&[(0.0, 1.4), (7.0, 3.0)]);
    game.settle();
    let path =
        |game: &Game, name: &str| game.grid().find_path(&PathQuery::new(A, B).with_profile(name));
    for (name, radius, door) in [("small", 0.3, 0.0), ("large", 1.0, 7.0)] {
        let path = path(&game, name).unwrap();
        assert_near(crossing(path.points()), door, 0.6);
        game.sweep(path.points(), &body(name, radius)).unwrap();
    }
    assert_eq!(path(&game, "huge"), Err(PathError::NoPath));
    assert!(
        path(&game, "dragon")
            .unwrap_err()
            .to_string()
            .contains("`dragon`, but the settings have only: small")
    );
}

#[test]
fn a_wide_body_climbs_a_wide_ramp() {
    for height in [1.8, 3.0] {
        let mut game = Game::with(settings_with(
            0.25,
            [Profile::default().with_radius(1.0).with_height(height)],
        ));
        game.spawn(standing(at(4.0, 0.0), Vec3::new(8.0, 2.0, 8.0)));
        game.spawn(ramp(at(-2.0 / 40_f32.to_radians().tan(), 0.0), Vec3::Y * 2.0, 6.0));
        assert_near(game.settle().path(A, Vec3::new(4.0, 2.0, 0.0)).unwrap().end().y, 2.0, 0.01);
    }
}

#[test]
fn the_rat_goes_under_the_table_and_rays_are_cast_once() {
    let rat = Profile::new("rat").with_radius(0.1).with_height(0.3).with_step(0.1);
    let mut games = [vec![Profile::default()], vec![Profile::default(), rat]].map(|profiles| {
        let mut game = Game::with(settings_with(0.25, profiles));
        game.spawn(slab(Vec3::Y * 0.8, Vec2::new(2.0, 8.0)));
        game
    });
    games.iter_mut().for_each(|game| assert!(game.settle().path(A, B).unwrap().length() > 18.0));
    assert_near(
        games[1].grid().view("rat").unwrap().find_path(&PathQuery::new(A, B)).unwrap().length(),
        16.0,
        1e-3,
    );
    assert_eq!(games[0].stats().columns_scanned, games[1].stats().columns_scanned);
}

#[test]
fn a_passage_with_a_cell_and_a_half_to_spare_is_open_to_any_body_at_any_angle() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..60 {
        let (cell_size, radius) = ([0.125, 0.25, 0.5][round % 3], [0.1, 0.4, 0.65, 0.3][round % 4]);
        let mut game =
            Game::empty(settings_with(cell_size, [Profile::default().with_radius(radius)]));
        game.spawn(floor(12.0));
        let pose = Transform::from_translation(at(random.f32(), random.f32()))
            .with_rotation(Quat::from_rotation_y(random.f32() * PI));
        let (parent, width) = (game.spawn(pose), 2.0 * radius + 1.5 * cell_size);
        for side in [-1.0, 1.0] {
            game.spawn((
                standing(at(0.0, side * (width / 2.0 + 6.0)), Vec3::new(4.0, 2.5, 12.0)),
                ChildOf(parent),
            ));
        }
        let (from, to) = (pose * at(-4.0, 0.0), pose * at(4.0, 0.0));
        assert!(
            game.settle().view().is_reachable(from, to),
            "cell {cell_size}, radius {radius}, {pose:?}"
        );
        game.walkable_path(from, to);
    }
}

#[test]
fn a_refused_floor_names_its_rule_and_its_collider() {
    let mut game = Game::new();
    let wall = game.spawn(wall(-5.0, -3.0, 3.0));
    let steep = game.spawn(ramp(at(0.0, 6.0), Vec3::new(1.0, 2.0, 6.0), 3.0));
    let barrel = game.spawn(obstacle(standing(at(5.0, -5.0), Vec3::splat(2.0))));
    let roof = game.spawn(slab(Vec3::new(5.0, 1.2, 5.0), Vec2::splat(2.0)));
    game.settle();
    let why = |point: Vec3| {
        game.view()
            .explain(point)
            .map(|report| (report.refusal, report.culprit.and_then(NavId::entity)))
    };
    assert_eq!(why(Vec3::ZERO), Some((None, None)));
    assert_eq!(why(at(-4.7, 0.0)), Some((Some(Refusal::NearWall), Some(wall))));
    assert_eq!(why(Vec3::new(0.6, 1.2, 6.0)), Some((Some(Refusal::TooSteep), Some(steep))));
    assert_eq!(why(Vec3::new(5.0, 2.0, -5.0)), Some((Some(Refusal::OnObstacle), Some(barrel))));
    assert_eq!(why(at(5.0, 5.0)), Some((Some(Refusal::LowCeiling), Some(roof))));
    assert_eq!(why(at(9.9, 0.0)), Some((Some(Refusal::NearEdge), None)));
    assert_eq!(why(at(30.0, 0.0)), None);
}
