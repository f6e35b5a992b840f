//! Bad input gives one message that names it, and the rest of the level works.

use crate::support::*;

#[test]
fn bad_settings_are_named_and_the_last_good_ones_stay() {
    let cases: [(fn(&mut NavGridSettings), &str); 10] = [
        (|settings| settings.grid.cell_size = f32::NAN, "grid.cell_size"),
        (|settings| settings.grid.cell_size = 0.0, "grid.cell_size"),
        (|settings| settings.grid.profiles.clear(), "grid.profiles"),
        (|settings| settings.grid.profiles[0].radius = f32::INFINITY, "grid.profiles[0].radius"),
        (
            |settings| _ = settings.grid.areas.insert("mud".into(), Cost::Times(-1.0)),
            "grid.areas.mud",
        ),
        (|settings| settings.scan.padding = -1.0, "scan.padding"),
        (
            |settings| settings.scan.area = ScanArea::Fixed(Bounds::new(Vec3::ONE, Vec3::ZERO)),
            "scan.area",
        ),
        (
            |settings| {
                settings.scan.area = ScanArea::Fixed(Bounds::around(Vec3::ZERO, Vec3::splat(1e6)))
            },
            "grid.max_columns",
        ),
        (|settings| settings.requests.timeout = f32::NAN, "requests.timeout"),
        (|settings| settings.execution.tiles_per_frame = 0, "execution.tiles_per_frame"),
    ];
    for (spoil, field) in cases {
        let mut game = Game::with(settings_with(0.5, [Profile::default()]));
        game.settle();
        for _ in 0..3 {
            spoil(&mut game.settings());
            game.step();
        }
        game.assert_warned(None, &[field]);
        assert!(
            game.status().settings_error.is_some()
                && game.view().cell_size() == 0.5
                && game.path(A, B).is_ok()
        );
    }
}

#[test]
fn a_bad_collider_is_named_and_left_out() {
    let cube = || shapes::cuboid(1.0, 1.0, 1.0);
    let cases = [
        (cube(), Transform::from_translation(Vec3::NAN), "translation"),
        (cube(), Transform::from_xyz(f32::INFINITY, 0.0, 0.0), "translation"),
        (cube(), Transform::from_xyz(1e30, 0.0, 0.0), "translation"),
        (cube(), Transform::from_xyz(1e9, 0.0, 0.0), "position"),
        (cube(), Transform::from_scale(Vec3::ZERO), "scale"),
        (cube(), Transform::from_scale(Vec3::new(1.0, f32::NAN, 1.0)), ""),
        (cube(), Transform::from_rotation(Quat::NAN), ""),
        (shapes::ball(f32::NAN), Transform::default(), "shape"),
        (shapes::cuboid(f32::INFINITY, 1.0, 1.0), Transform::default(), "shape"),
    ];
    for (collider, transform, word) in cases {
        // Physics is left out, since it would itself panic on some of these.
        let mut game = Game::with_plugins(NavGridPlugin::new(settings()));
        game.spawn(floor(20.0));
        game.settle().assert_warned(None, &[&format!("add `app.add_plugins({PLUGIN_NAME}")]);
        game.world_mut().resource_mut::<Log>().warnings.clear();
        let bad = game.spawn((collider, transform, Name::new("rock")));
        game.run(5);
        game.assert_warned(bad, &["`rock`", word]);
        assert_eq!(game.path(A, B).unwrap().length(), 16.0);
        game.entity(bad).insert((cube(), Transform::default()));
        assert!(game.settle().path(A, B).unwrap().length() > 16.1);
    }
}

#[test]
fn degenerate_meshes_do_no_harm() {
    let mut game = Game::new();
    let vertices = vec![Vec3::ZERO, Vec3::ZERO, Vec3::X * 1e-30, Vec3::X, Vec3::X * 2.0];
    game.spawn((
        shapes::trimesh(vertices, vec![[0, 1, 2], [0, 0, 0], [0, 3, 4]]).unwrap(),
        Transform::default(),
    ));
    game.spawn((shapes::ball(0.0), Transform::default()));
    game.spawn((shapes::segment(Vec3::ZERO, Vec3::X), Transform::default()));
    game.spawn((shapes::polyline(vec![Vec3::ZERO, Vec3::X, Vec3::Z], None), Transform::default()));
    assert_eq!(game.settle().path(A, B).unwrap().length(), 16.0);
}

#[test]
fn a_level_with_no_colliders_says_so() {
    let mut game = Game::empty(settings());
    game.set_frame_time(1.0);
    let asker = game.spawn(PathRequest::new(A, B));
    game.run(70);
    game.assert_warned(None, &["waiting for a collider"]);
    assert_eq!(game.events(asker), [Seen::Failed(PathError::NotReady)]);
}

#[test]
fn a_level_past_the_limits_is_refused_with_the_setting_to_raise() {
    let mut game =
        Game::with(settings().with_grid(GridSettings::default().with_max_columns(100_000)));
    let large = game.spawn(slab(at(700.0, 0.0), Vec2::splat(1000.0)));
    game.settle().assert_warned(large, &["max_columns", "raise it"]);
    assert!(game.path(A, B).is_ok() && game.stats().columns_scanned < 100_000);

    let mut game = Game::with(settings().with_grid(GridSettings::default().with_max_floors(2)));
    (1..4).for_each(|storey| _ = game.spawn(slab(Vec3::Y * 3.0 * storey as f32, Vec2::splat(4.0))));
    game.settle().assert_warned(None, &["max_floors", "raise it"]);
    assert!(game.path(A, B).is_ok());
}

#[test]
fn bad_components_are_named_and_ignored() {
    let cases: [(fn(&mut EntityWorldMut), &str); 13] = [
        (|bad| _ = bad.insert(CostZone::circle(3.0, f32::NAN)), "cost"),
        (|bad| _ = bad.insert(CostZone::circle(3.0, 0.0)), "cost"),
        (|bad| _ = bad.insert(CostZone::circle(3.0, -1.0)), "cost"),
        (|bad| _ = bad.insert(CostZone::circle(f32::INFINITY, 2.0)), "footprint"),
        (|bad| _ = bad.insert(NavLink::one_way(A, Vec3::NAN)), "end"),
        (|bad| _ = bad.insert(NavLink::one_way(A, B).with_cost(-1.0)), "cost"),
        (|bad| _ = bad.insert(NavLink::one_way(A, B).with_profiles(["ghost"])), "`ghost`"),
        (|bad| _ = bad.insert((slab(at(0.0, 5.0), Vec2::ONE), NavArea::new("lava"))), "`lava`"),
        (
            |bad| {
                _ = bad.insert((
                    slab(at(0.0, 5.0), Vec2::ONE),
                    DynamicObstacle::default().with_min_move(f32::NAN),
                ))
            },
            "min_move",
        ),
        (|bad| _ = bad.insert(NavAgent::default().with_speed(f32::NAN)), "speed"),
        (|bad| _ = bad.insert(NavAgent::default().with_profile("ghost")), "`ghost`"),
        (
            |bad| _ = bad.insert((NavAgent::default(), Transform::from_translation(Vec3::NAN))),
            "translation",
        ),
        (|bad| _ = bad.insert(NavAvoid::default().with_radius(-1.0)), "radius"),
    ];
    for (dress, word) in cases {
        let mut game = Game::new();
        let (bad, agent) = (game.spawn(()), game.agent(A, at(-4.0, 0.0)));
        dress(&mut game.entity(bad));
        game.walk(agent, 100);
        game.assert_warned(bad, &[word]);
        assert_eq!(game.path(A, B).unwrap().cost(), 16.0);
    }
}

#[test]
fn agents_stay_finite_on_one_point_in_empty_frames_and_with_bad_goals() {
    let mut game = Game::new();
    game.settle();
    let twins = [game.agent(A, B), game.agent(A, B)];
    let (home, lost) =
        (game.agent(at(0.0, 5.0), at(0.0, 5.0)), game.agent(at(0.0, -5.0), Vec3::NAN));
    game.step();
    assert_eq!(game.events(home), [Seen::Arrived]);
    for seconds in [0.0, 0.02].repeat(100) {
        game.set_frame_time(seconds);
        game.step();
    }
    assert!(
        twins
            .iter()
            .all(|twin| game.get::<Transform>(*twin).is_finite() && game.position(*twin).x > -5.0)
    );
    assert!(game.position(twins[0]).distance(game.position(twins[1])) > 0.7);
    assert!(
        matches!(&game.events(lost)[..], [Seen::Unreachable(PathError::BadInput(error))] if error.field == "goal"),
        "{:?}",
        game.events(lost)
    );
    assert_eq!(game.position(lost), at(0.0, -5.0));
    game.assert_warned(lost, &["NavTarget", "goal"]);
}

#[test]
fn extreme_but_finite_numbers_end_in_an_outcome() {
    let mut game = Game::new();
    game.spawn((CostZone::circle(1e9, 1e6), Transform::from_xyz(1e8, 0.0, 0.0)));
    let far = [Vec3::MAX, Vec3::MIN, Vec3::X * 1e12, Vec3::Y * 1e30];
    let ask = |goal: Vec3| {
        [
            PathRequest::new(A, goal).with_partial(true),
            PathRequest::new(goal, A),
            PathRequest::new(A, goal).within(1e9),
        ]
    };
    let askers: Vec<_> = far.into_iter().flat_map(ask).map(|request| game.spawn(request)).collect();
    let agents: Vec<_> = far
        .into_iter()
        .flat_map(|point| [(A, point), (point, A)])
        .map(|(from, to)| game.agent(from, to))
        .collect();
    game.run(100);
    assert!(askers.iter().all(|asker| game.events(*asker).len() == 1));
    assert!(agents.iter().all(|agent| game.get::<Transform>(*agent).is_finite()
        && game.state(*agent) != NavAgentState::Arrived));
}

#[test]
fn a_half_space_does_not_take_a_wide_padding_past_the_limit() {
    let mut game = Game::new();
    game.settings().scan.padding = 10_000.0;
    let plain = game
        .settle()
        .spawn((shapes::halfspace(Vec3::Y).unwrap(), Transform::from_xyz(0.0, -5.0, 0.0)));
    game.settle().assert_warned(plain, &["max_columns"]);
    assert!(
        game.view().cell_at(A).is_some() && game.view().ground_height(Vec2::splat(50.0)).is_none()
    );
}

#[test]
fn ground_that_was_past_the_limit_is_scanned_once_there_is_room() {
    let mut game = Game::empty(settings());
    game.settings().grid.max_columns = 20_000;
    let first = game.spawn(floor(20.0));
    let second = game.settle().spawn(slab(at(104.0, 0.0), Vec2::splat(20.0)));
    game.settle().assert_warned(second, &["max_columns"]);
    game.move_to(first, Vec3::new(-104.0, -0.1, 0.0));
    assert!(game.settle().view().cell_at(at(-104.0, 0.0)).is_some());
    game.entity(first).despawn();
    assert!(game.settle().view().cell_at(at(104.0, 0.0)).is_some());
}
