//! Groups that are ordered together, or that have one goal.

use crate::support::*;

fn squad(game: &mut Game, corner: Vec3, count: u32) -> Vec<Entity> {
    (0..count)
        .map(|nth| game.body(Way::Transform, corner + at((nth / 4) as f32, (nth % 4) as f32) * 1.2))
        .collect()
}

fn order(game: &mut Game, order: OrderGroup) {
    game.world_mut().commands().queue(order);
    game.world_mut().flush();
}

fn all_arrive(game: &mut Game, units: &[Entity], mut each_frame: impl FnMut(&[Vec3])) -> Vec<Vec3> {
    let places = |game: &Game| units.iter().map(|unit| game.position(*unit)).collect::<Vec<_>>();
    game.run_until(1500, |game| {
        each_frame(&places(game));
        units.iter().all(|unit| game.state(*unit) == NavAgentState::Arrived)
    });
    places(game)
}

fn size(places: &[Vec3]) -> Vec3 {
    Bounds::of_points(places.iter().copied()).unwrap().size()
}

#[test]
fn each_formation_has_its_shape_and_each_member_one_arrival() {
    let shapes = [
        (Formation::Block, 2.1, 3.1),
        (Formation::Keep, 2.4, 3.6),
        (Formation::Line, 0.0, 11.4),
        (Formation::Loose, 4.0, 6.0),
    ];
    for (formation, depth, width) in shapes {
        let mut game = Game::new();
        let units = squad(&mut game, at(-8.0, -1.8), 12);
        order(&mut game, OrderGroup::new(units.clone(), at(5.0, 0.0)).with_formation(formation));
        let size = size(&all_arrive(&mut game, &units, |_| {}));
        assert!(size.distance(at(depth, width)) < 0.4, "{formation:?}: {size}");
        let arrivals = |unit: &Entity| {
            game.events(*unit).iter().filter(|seen| **seen == Seen::Arrived).count()
        };
        assert!(units.iter().all(|unit| arrivals(unit) == 1));
    }
}

#[test]
fn a_group_keeps_its_slowest_pace_and_goes_one_way_round() {
    let mut game = Game::empty(settings());
    game.spawn(slab(Vec3::ZERO, Vec2::new(36.0, 24.0)));
    game.spawn(standing(Vec3::ZERO, Vec3::new(4.0, 2.5, 12.0)));
    let units = squad(&mut game, at(-14.0, -1.8), 8);
    units.iter().step_by(2).for_each(|unit| game.get_mut::<NavAgent>(*unit).speed = 6.0);
    order(&mut game, OrderGroup::new(units.clone(), at(13.0, 0.0)));
    all_arrive(&mut game, &units, |places| assert!(size(places).length() < 9.0, "{places:?}"));
    game.entity(units[0]).insert(NavTarget::point(at(16.0, 10.0)));
    game.run_until(120, |game| (game.velocity(units[0]).length() - 6.0).abs() < 0.1);
}

#[test]
fn places_that_are_blocked_or_behind_a_wall_are_left_out() {
    let mut game = Game::new();
    game.divide(&[]);
    game.spawn(standing(at(-2.0, 1.2), Vec3::ONE));
    let mut units = squad(&mut game, at(-9.0, -1.8), 16);
    let gone = game.spawn(());
    game.entity(gone).despawn();
    order(&mut game, OrderGroup::new([&units[..], &[gone, units[0]]].concat(), at(-1.0, 0.0)));
    let places = all_arrive(&mut game, &units, |_| {});
    assert!(places.iter().all(|place| place.x < 0.0 && place.distance(at(-1.0, 0.0)) < 4.5));
    units.retain(|unit| game.events(*unit).iter().any(|seen| matches!(seen, Seen::Unreachable(_))));
    assert_eq!(units, []);
}

#[test]
fn a_group_forms_up_on_ground_that_comes_after_its_order() {
    let line = |game: &mut Game, goal: Vec3| {
        let units = squad(game, at(-8.0, -1.8), 4);
        order(game.settle(), OrderGroup::new(units.clone(), goal).with_formation(Formation::Line));
        game.run(10);
        units
    };
    let assert_in_line = |game: &mut Game, units: &[Entity]| {
        assert!(size(&all_arrive(game, units, |_| {})).distance(at(0.0, 3.1)) < 0.4);
    };

    let mut vast = Game::empty(settings());
    vast.spawn((shapes::halfspace(Vec3::Y).unwrap(), Transform::default()));
    vast.settings().scan.padding = 4.0;
    let units = line(&mut vast, at(50.0, 0.0));
    assert_in_line(&mut vast, &units);

    let mut held = Game::new();
    let hold =
        held.settle().spawn(NavHold::within(Bounds::around(at(15.0, 0.0), Vec3::splat(5.0))));
    held.spawn(slab(at(15.0, 0.0), Vec2::new(10.0, 1.5)));
    let units = line(&mut held, at(15.0, 0.0));
    held.spawn(slab(at(15.0, 0.0), Vec2::splat(10.0)));
    held.entity(hold).despawn();
    assert_in_line(&mut held, &units);

    let mut shut = Game::new();
    let door = shut.spawn(obstacle(wall(0.0, -10.0, 10.0)));
    let units = line(&mut shut, B);
    shut.run_until(600, |game| {
        units.iter().any(|unit| game.state(*unit) == NavAgentState::Unreachable)
    });
    shut.entity(door).despawn();
    assert_in_line(&mut shut, &units);
}

#[test]
fn a_member_too_wide_for_the_goal_does_not_cost_the_others_their_places() {
    let mut ogre = Profile::default().with_radius(1.5);
    ogre.name = "ogre".into();
    let mut game = Game::with(settings_with(0.25, [Profile::default(), ogre]));
    game.spawn(slab(at(15.0, 0.0), Vec2::new(10.0, 2.5)));
    let units = squad(&mut game, at(-8.0, -1.8), 4);
    let ogre =
        game.spawn((NavAgent::default().with_profile("ogre"), Transform::from_xyz(-6.0, 0.0, 7.0)));
    order(&mut game, OrderGroup::new([&units[..], &[ogre]].concat(), at(17.0, 0.0)));
    all_arrive(&mut game, &units, |_| {});
    assert_eq!(game.state(ogre), NavAgentState::Unreachable);
}

#[test]
fn the_tracks_of_a_group_do_not_cross() {
    let mut game = Game::new();
    let units = squad(&mut game, at(-8.0, -6.0), 16);
    let starts: Vec<_> = units.iter().map(|unit| game.position(*unit).xz()).collect();
    order(&mut game, OrderGroup::new(units.clone(), at(5.0, 4.0)));
    let ends = all_arrive(&mut game, &units, |_| {});
    for (a, b) in (0..16).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert!(
            (starts[a] - starts[b]).dot((ends[a] - ends[b]).xz()) > -0.3,
            "{a} and {b} change places"
        );
    }
}

#[test]
fn creeps_with_one_exit_share_the_search_when_a_tower_is_built() {
    let mut game = Game::new();
    game.spawn(wall(4.0, -8.0, 8.0));
    let creep = NavAgent::default().with_speed(0.2).with_avoidance(Avoidance::Off);
    for nth in 0..200 {
        let start = at(-9.0 + (nth / 20) as f32 * 0.3, (nth % 20) as f32 * 0.2 + 1.0);
        game.spawn((creep.clone(), Transform::from_translation(start), NavTarget::point(B)));
    }
    game.run(30);
    for x in [2.0, 0.0, -2.0] {
        let before = game.stats().clone();
        game.spawn(obstacle(wall(x, -8.0 - x, 8.2 - x / 4.0)));
        // A change that follows another and lies far ahead is noticed within three seconds.
        game.run(190);
        let (asked, expanded) = (
            game.stats().requests - before.requests,
            game.stats().nodes_expanded - before.nodes_expanded,
        );
        assert!(asked >= 100 && expanded <= game.view().walkable_cells(), "{asked}, {expanded}");
    }
}
