//! A 2D game in pixels. Its twin on the ground, in metres, is the oracle.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;

use crate::support::*;

const TILE: f32 = 32.0;
const SIZE: IVec2 = IVec2::new(24, 16);

pub fn pixels() -> NavPlane {
    NavPlane::xy().with_units_per_metre(TILE)
}

fn lay_out(game: &mut Game, is_wall: impl Fn(IVec2) -> bool) {
    let mut tiles = (0..SIZE.x).flat_map(|x| (0..SIZE.y).map(move |y| IVec2::new(x, y)));
    let floor = |tile| (!is_wall(tile)).then_some(Floor::at(0.0));
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    grid.edit(|map| tiles.try_for_each(|tile| map.set_cell(tile, floor(tile)))).unwrap();
}

pub fn plugin(plane: NavPlane) -> NavGridPlugin {
    let grid = GridSettings::default().with_cell_size(plane.units_per_metre);
    NavGridPlugin::tile_map(settings().with_grid(grid)).with_plane(plane)
}

/// A wall in column 12, with a doorway in rows 10 and 11.
pub fn divide(game: &mut Game) {
    lay_out(game, |tile| tile.x == 12 && !(10..12).contains(&tile.y));
}

fn divided(plugin: NavGridPlugin) -> Game {
    let mut game = Game::with_plugins(plugin);
    divide(&mut game);
    game
}

fn game() -> Game {
    divided(plugin(pixels()))
}

pub fn tile(x: i32, y: i32) -> Vec3 {
    Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0) * TILE
}

/// A game in an odd plane, its twin in metres, and what takes a point of that to the first.
fn twins(seed: u64) -> (Game, Game, impl Fn(Vec3) -> Vec3 + Copy, f32) {
    let (units, rows_down) = ([16.0, 48.0, 100.0][seed as usize % 3], seed % 2 == 1);
    let origin = Vec2::new(-333.0, 170.5);
    let plane = NavPlane::xy().with_units_per_metre(units).with_origin(origin);
    let flat = NavGridPlugin::tile_map(settings_with(1.0, [Profile::default()]));
    let [ours, twin] = [plugin(plane.with_rows_down(rows_down)), flat].map(|plugin| {
        let mut game = Game::with_plugins(plugin);
        let roll = |tile: IVec2| Rng::with_seed(seed << 32 | (tile.x * 99 + tile.y) as u64).u8(..7);
        lay_out(&mut game, |tile| roll(tile) == 0);
        game
    });
    let sign = Vec2::new(1.0, if rows_down { -1.0 } else { 1.0 });
    (ours, twin, move |point: Vec3| (origin + point.xz() * sign * units).extend(0.0), units)
}

fn somewhere(random: &mut Rng) -> Vec3 {
    at(random.f32() * SIZE.x as f32, random.f32() * SIZE.y as f32)
}

#[test]
fn every_question_has_its_twins_answer_in_the_games_units() {
    for seed in 0..6 {
        let ((mut ours, mut twin, shown, units), random) = (twins(seed), &mut Rng::with_seed(seed));
        let (grid, view, metric) =
            (ours.settle().grid().clone(), ours.view(), twin.settle().view());
        let is_near = |a: Vec3, b: Vec3| a.distance(shown(b)) < 0.01 * units;
        assert_near(view.profile().radius, 0.4 * units, 1e-3);
        assert_eq!((view.cell_size(), grid.settings().cell_size), (units, units));
        let mut found = 0;
        for _ in 0..60 {
            let [a, b] = [(); 2].map(|()| somewhere(random));
            let (from, to) = (shown(a).with_z(7.0), shown(b).with_z(-300.0));
            assert_eq!(grid.tile_at(from), a.xz().floor().as_ivec2());
            assert!(is_near(grid.tile_center(grid.tile_at(from)), a.floor() + 0.5));
            assert_eq!(view.cell_at(from), metric.cell_at(a));
            assert_eq!(view.ground_height(from.xy()), metric.ground_height(a.xz()));
            assert_eq!(view.line_of_sight(from, to), metric.line_of_sight(a, b));
            assert_eq!(view.is_reachable(from, to), metric.is_reachable(a, b));
            assert_eq!(view.explain(from).is_some(), metric.explain(a).is_some());
            let (inner, outer) = (Vec3::new(1.3, 1.0, 2.1), Vec3::new(1.3, 2.1, 0.0) * units);
            let boxes = (Bounds::around(from, outer), Bounds::around(a, inner));
            assert_eq!(view.is_area_clear(boxes.0), metric.is_area_clear(boxes.1));
            assert!(
                view.cells_in(boxes.0).map(|c| c.cell).eq(metric.cells_in(boxes.1).map(|c| c.cell))
            );
            let Ok(expected) = metric.find_path(&PathQuery::new(a, b)) else { continue };
            let path = grid.find_path(&PathQuery::new(from, to)).unwrap();
            assert!(is_near(path.start(), expected.start()) && is_near(path.end(), expected.end()));
            assert_near(path.length() / units, expected.length(), 0.02);
            assert_near(path.cost() / units, expected.cost(), 0.02);
            assert!(view.is_path_open(&path));
            assert!(is_near(view.nearest_point(from).unwrap(), metric.nearest_point(a).unwrap()));
            let roamed = view.random_point(from, 4.0 * units, seed).unwrap();
            assert!(
                roamed.xy().distance(from.xy()) < 4.01 * units && view.is_reachable(from, roamed)
            );
            let (near, far) =
                (view.distance_field(&[to], 99.0 * units), metric.distance_field(&[b], 99.0));
            let (near, far) = (near.unwrap(), far.unwrap());
            assert_near(near.cost_at(from).unwrap() / units, far.cost_at(a).unwrap(), 1e-3);
            let ahead = from.with_z(0.0) + near.direction_at(from).unwrap() * units;
            assert!(is_near(ahead, a + far.direction_at(a).unwrap()));
            let any = PathQuery::to_any(from, [shown(at(-50.0, 0.0)), to]);
            assert_eq!(view.find_path(&any).unwrap().goal_index(), Some(1));
            let volume = std::sync::Arc::new(Bounds::around(to, outer));
            let end =
                view.find_path(&PathQuery::to_volume(from, volume.clone(), units)).unwrap().end();
            assert!(volume.distance(end.with_z(to.z)) < 1.01 * units);
            found += 1;
        }
        assert!(found > 40, "{found}");
    }
}

#[test]
fn an_agent_is_as_quick_as_its_twin_keeps_its_z_and_off_walls_and_faces_its_way() {
    for seed in 0..6 {
        let (mut ours, mut twin, shown, units) = twins(seed);
        let [a, b] =
            [at(1.5, 2.5), at(21.5, 13.5)].map(|end| twin.view().nearest_point(end).unwrap());
        let (agent, other) = (ours.agent(shown(a).with_z(5.0), shown(b)), twin.agent(a, b));
        let (mut frames, mut faced) = (0, 0);
        let expected = twin.walk(other, 1000).len() as f32;
        let tiles = (-1..=SIZE.x)
            .flat_map(|x| (-1..=SIZE.y).map(move |z| at(x as f32 + 0.5, z as f32 + 0.5)));
        let walls = Vec::from_iter(
            tiles.filter(|middle| twin.view().cell_at(*middle).is_none()).map(shown),
        );
        while ours.state(agent) != NavAgentState::Arrived && frames < 1000 {
            // Games sort their sprites by height.
            let z = if frames < 100 { 5.0 } else { -ours.position(agent).y / 100.0 };
            ours.get_mut::<Transform>(agent).translation.z = z;
            ours.step();
            let (place, velocity) =
                (*ours.get::<Transform>(agent), ours.get::<NavMotion>(agent).velocity());
            let gap = |wall: &Vec3| {
                ((*wall - place.translation).xy().abs() / units - 0.5).max(Vec2::ZERO).length()
            };
            assert!(
                walls.iter().map(gap).all(|gap| gap > 0.34),
                "seed {seed}: {}",
                place.translation
            );
            assert!(place.translation.z == z && velocity.z == 0.0 && place.back().z > 0.9999);
            faced += u32::from(
                velocity.length() > 2.0 * units && place.up().dot(velocity.normalize()) > 0.95,
            );
            frames += 1;
        }
        assert!(faced > frames * 3 / 4, "{faced} of {frames}");
        assert_near(frames as f32, expected, 0.05 * expected);
        assert!(ours.position(agent).with_z(0.0).distance(shown(b)) < 0.11 * units);
        assert_eq!(ours.log().warnings, []);
    }
}

#[test]
fn defaults_are_scaled_and_given_values_are_not() {
    let mut game = game();
    let [plain, quick] = [NavAgent::default(), NavAgent::default().with_speed(200.0)]
        .map(|agent| game.spawn((agent, Transform::from_translation(tile(1, 1)))));
    assert_eq!([plain, quick].map(|agent| game.get::<NavAgent>(agent).speed), [96.0, 200.0]);
    game.entity(plain).despawn();
    game.entity(quick).insert(NavTarget::point(tile(1, 14)).within(TILE));
    game.run(40);
    let motion = game.get::<NavMotion>(quick);
    assert!(motion.velocity().distance(Vec3::Y * 200.0) < 1.0, "{}", motion.velocity());
    let left = motion.corners().last().unwrap().distance(game.position(quick));
    assert_near(motion.remaining_distance().unwrap(), left, 5.0);
    game.walk(quick, 200);
    assert_near(game.position(quick).distance(tile(1, 14)), TILE, 6.0);

    assert_eq!(game.settings().grid.profiles[0].radius, 12.8);
    game.settings().grid.profiles[0].radius = 40.0;
    assert_eq!(game.settle().view().profile().radius, 40.0);
    assert_eq!(game.path(tile(4, 8), tile(20, 8)), Err(PathError::NoPath));
    game.settings().grid.profiles = vec![Profile::new("other")];
    assert!(game.settle().path(tile(4, 8), tile(20, 8)).is_ok());
    assert_eq!(game.grid().settings().profiles[0].radius, 12.8);
}

#[test]
fn a_sprite_may_have_a_parent_its_own_forward_and_feet_under_its_middle() {
    let mut game = divided(plugin(pixels().with_forward(Vec2::X)));
    let parent =
        game.spawn(Transform::from_xyz(50.0, 20.0, 3.0).with_scale(Vec3::new(2.0, 2.0, 0.0)));
    let agent = game.spawn((
        (
            NavAgent::default().with_origin_height(10.0),
            NavTarget::point(tile(2, 9)),
            ChildOf(parent),
        ),
        Transform::from_xyz(15.0, 20.0, 1.0),
    ));
    game.walk(agent, 400);
    let place = game.get::<GlobalTransform>(agent);
    assert!(place.translation().distance(tile(2, 9) + Vec3::new(0.0, 10.0, 3.0)) < 4.0);
    let own = game.get::<Transform>(agent);
    assert!(own.right().y > 0.99 && own.translation.z == 1.0);
}

#[test]
fn a_group_keeps_apart_through_a_door_and_round_the_player() {
    let mut game = game();
    let player = game.spawn((NavAvoid::default(), Transform::from_translation(tile(9, 9))));
    let spawn = |nth: i32| {
        let place = tile(2 + nth % 4, 3 + nth / 4).with_z(nth as f32 * 10.0);
        game.spawn((NavAgent::default(), Transform::from_translation(place)))
    };
    let units = Vec::from_iter((0..16).map(spawn));
    game.world_mut().commands().queue(OrderGroup::new(units.clone(), tile(19, 6)));
    game.run_until(1500, |game| {
        let places =
            Vec::from_iter(units.iter().chain([&player]).map(|unit| game.position(*unit).xy()));
        for (nth, place) in places.iter().enumerate() {
            assert!(places[..nth].iter().all(|other| other.distance(*place) > 20.0));
            assert!(game.view().cell_at(place.extend(0.0)).is_some());
        }
        units.iter().all(|unit| game.state(*unit) == NavAgentState::Arrived)
    });
    assert!(
        units.iter().all(|unit| game.position(*unit).xy().distance(tile(19, 6).xy()) < 3.5 * TILE)
    );
}

#[test]
fn agents_chase_choose_flee_and_patrol() {
    let mut game = game();
    let set = game.spawn(());
    let [behind_wall, _] = [tile(13, 2), tile(2, 2)]
        .map(|place| game.spawn((NavGoalOf(set), Transform::from_translation(place.with_z(80.0)))));
    let threat = game.spawn(Transform::from_translation(tile(5, 13)));
    let orders = [
        (tile(20, 13), NavTarget::entity(behind_wall).within(2.0 * TILE)),
        (tile(10, 2), NavTarget::nearest_of(set)),
        (tile(6, 12), NavTarget::away_from(threat, 5.0 * TILE)),
    ];
    let [chaser, chooser, coward] = orders.map(|(place, target)| {
        game.spawn((NavAgent::default(), target, Transform::from_translation(place)))
    });
    let round = NavPatrol::once([tile(22, 3), tile(22, 8)]);
    let guard = game.spawn((NavAgent::default(), round, Transform::from_translation(tile(22, 1))));
    game.run(400);
    assert_near(game.position(chaser).distance(tile(13, 2)), 2.0 * TILE, 8.0);
    assert!(game.position(chooser).distance(tile(2, 2)) < 8.0);
    assert_near(game.position(coward).distance(tile(5, 13)), 6.0 * TILE, 1.5 * TILE);
    assert_eq!(game.events(guard), [Seen::PatrolPoint(0), Seen::PatrolPoint(1), Seen::Arrived]);
    assert!(game.position(guard).distance(tile(22, 8)) < 8.0);
}

#[test]
fn a_zone_turns_about_z_whichever_way_the_rows_run() {
    for (rows_down, top) in [(false, 0.0), (true, 16.0 * TILE)] {
        let mut game =
            divided(plugin(pixels().with_rows_down(rows_down).with_origin(Vec2::Y * top)));
        let place = Transform::from_translation(tile(5, 8).with_z(500.0));
        let fence = CostZone::rectangle(Vec2::new(9.0 * TILE, 4.0), Cost::Impassable);
        let zone = game.spawn((fence, place.with_rotation(Quat::from_rotation_z(FRAC_PI_2 / 2.0))));
        let view = game.settle().view();
        assert!(view.cell_at(tile(7, 10)).is_none() && view.cell_at(tile(7, 6)).is_some());
        game.entity(zone).despawn();
        let wall = CostZone::rectangle(Vec2::new(20.0 * TILE, 4.0), Cost::Impassable);
        let blocks = [0.0, FRAC_PI_2].map(|turn| {
            let footprint = wall.at_2d(place.with_rotation(Quat::from_rotation_z(turn)));
            game.settle().view().would_block(footprint, &[tile(1, 3)], tile(10, 3)).unwrap()
        });
        assert_eq!(blocks, [false, true]);
    }
}

#[test]
fn a_gate_is_waited_at_until_it_swings_open_and_stays_shut_without_its_key() {
    let mut game = game();
    let middle = (tile(12, 10) + tile(12, 11)) / 2.0;
    let shut = Transform::from_translation(middle.with_z(9.0))
        .with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let gate =
        game.spawn((NavGate::locked("red").with_size(Vec3::new(2.0 * TILE, 6.0, 0.0)), shut));
    assert_eq!(game.settle().path(tile(4, 4), tile(20, 4)), Err(PathError::NoPath));
    let agent = game.agent(tile(4, 4), tile(20, 4));
    game.get_mut::<NavAgent>(agent).filter = NavFilter::default().with_key("red");
    game.run_until(400, |game| game.state(agent) == NavAgentState::AtGate);
    assert!((10.0..4.0 * TILE).contains(&(middle.x - game.position(agent).x)));
    game.entity(gate)
        .insert(Transform::from_translation(middle + Vec3::new(TILE, TILE + 4.0, 9.0)));
    game.walk(agent, 500);
    assert_eq!(
        game.events(agent),
        [Seen::GateReached(gate), Seen::GatePassed(gate, true), Seen::Arrived]
    );
}

#[test]
fn a_link_is_placed_and_reported_in_pixels() {
    let mut game = game();
    game.spawn(NavLink::one_way(tile(11, 1), tile(13, 1)).with_manual(true));
    game.add_observer(|reached: On<LinkReached>| assert!(reached.to.distance(tile(13, 1)) < 1.0));
    let agent = game.agent(tile(8, 1), tile(16, 1));
    game.run_until(200, |game| game.state(agent) == NavAgentState::OnLink);
    let crossing = *game.get::<NavMotion>(agent).crossing().unwrap();
    assert!(crossing.handed_over && crossing.from.distance(tile(11, 1)) < 1.0);
    game.move_to(agent, crossing.to);
    game.get_mut::<NavMotion>(agent).finish_link();
    game.walk(agent, 200);
}

#[test]
fn requests_are_answered_held_and_watched_in_pixels() {
    let mut game = game();
    let hold = game.spawn(NavHold::within(Bounds::around(tile(20, 4), Vec3::new(40.0, 40.0, 0.0))));
    let asker = game.spawn(PathRequest::new(tile(4, 4).with_z(3.0), tile(20, 4)));
    let field = game.spawn(FieldRequest::new([tile(4, 4)], 5.0 * TILE));
    let spot = game.spawn(SpotRequest::best(tile(4, 4), 3.0 * TILE, |spot, _| spot.position.y));
    game.run(10);
    assert_eq!(
        (game.events(asker), game.events(spot)),
        (vec![], vec![Seen::Spot(Some(tile(4, 7)))])
    );
    let costs = [8, 10].map(|x| game.get::<NavField>(field).cost_at(tile(x, 4)));
    assert_eq!(costs, [Some(4.0 * TILE), None]);
    game.entity(hold).despawn();
    game.run_until(10, |game| {
        // A request that is written in every frame is still the same one.
        game.get_mut::<PathRequest>(asker).set_changed();
        !game.events(asker).is_empty()
    });
    let path = game.settle().get::<NavPath>(asker);
    assert!(path.end().distance(tile(20, 4)) < 0.1 && path.length() > 19.0 * TILE);
    assert!(game.stats().mean_path_length() > 600.0);

    game.world_mut().resource_mut::<Log>().changes.clear();
    lay_out(&mut game, |tile| tile.x == 12 || tile == IVec2::new(5, 4));
    assert_eq!(game.settle().events(asker).last(), Some(&Seen::Blocked));
    assert_eq!(game.events(field), [Seen::FieldFound, Seen::FieldStale]);
    assert!(
        game.log().changes.iter().any(|change| change.bounds.contains(tile(12, 10).with_z(9.0)))
    );
}

#[test]
fn a_saved_map_answers_in_pixels_with_an_app_and_without() {
    let (mut saver, mut bytes) = (game(), Vec::new());
    saver.settle().grid().save(&mut bytes).unwrap();
    let query = PathQuery::new(tile(4, 4), tile(20, 4));
    let expected = saver.grid().find_path(&query).unwrap();
    let mut loaded = NavGrid::load(&bytes[..]).unwrap();
    let mut game = Game::with_plugins(NavGridPlugin::tile_map(settings()).with_plane(pixels()));
    game.insert_resource(loaded.clone());
    assert_eq!(game.grid().tile_center(IVec2::new(2, 3)), tile(2, 3));
    assert_eq!(game.settle().grid().find_path(&query).unwrap().points(), expected.points());
    assert_eq!((game.settings().grid.cell_size, game.log().warnings.len()), (TILE, 0));
    loaded.project(pixels()).unwrap();
    assert_eq!(loaded.find_path(&query).unwrap().points(), expected.points());
}

#[test]
fn an_agent_on_the_wrong_plane_or_scale_is_warned_of_once() {
    let on_ground = |cell| NavGridPlugin::tile_map(settings_with(cell, [Profile::default()]));
    let usual = NavAgent::default;
    let cases = [
        (on_ground(1.0), usual(), 1.0, ["XZ plane", "with_plane"]),
        (on_ground(1.0), usual(), TILE, ["XZ plane", "units_per_metre"]),
        (on_ground(TILE), usual(), TILE, ["XZ plane", "with_plane"]),
        (on_ground(TILE).with_plane(NavPlane::xy()), usual(), TILE, ["11 s", "units_per_metre"]),
        (
            on_ground(1.0).with_plane(pixels()),
            usual(),
            TILE,
            ["no tile has room", "`cell_size` is 1"],
        ),
        (plugin(pixels()), usual(), TILE * TILE, ["far off", "`cell_size` is 32"]),
        (on_ground(8.0).with_plane(NavPlane::xy()), usual(), 8.0, ["3 s", "units_per_metre"]),
        (on_ground(0.25).with_plane(pixels()), usual(), TILE, ["off the tile map", "left at 8"]),
        (plugin(pixels()), usual().with_speed(4.0), TILE, ["`speed` is 4", "by 32"]),
    ];
    for (plugin, agent, scale, words) in cases {
        let mut game = divided(plugin);
        let [first, _] = [4, 6].map(|y| {
            let [from, to] = [tile(4, y), tile(9, y)].map(|point| point * scale / TILE);
            game.spawn((agent.clone(), NavTarget::point(to), Transform::from_translation(from)))
        });
        game.run(30);

        game.assert_warned(first, &words);
    }
}

#[test]
fn what_a_plane_cannot_do_is_refused_by_name() {
    let mut game = game();
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    let error = grid.edit(|map| map.set_cell(IVec2::ONE, Floor::at(2.0))).unwrap_err();
    assert!(error.to_string().contains("flat"), "{error}");
    let ship = game.spawn(NavPlatform::with_stops([Vec3::ZERO, tile(3, 3)]));
    let agent = game.agent(tile(1, 1), tile(3, 1));
    game.entity(agent).insert(InSpace(ship));
    game.walk(agent, 100);
    game.assert_warned(ship, &["`NavSpace`", "one grid"]);

    let planes = [
        (pixels().with_units_per_metre(0.0), "units_per_metre"),
        (pixels().with_origin(Vec2::NAN), "origin"),
        (pixels().with_forward(Vec2::ZERO), "forward"),
    ];
    for (plane, word) in planes {
        let mut game = divided(NavGridPlugin::tile_map(settings()).with_plane(plane));
        game.settle().assert_warned(None, &["`NavPlane`", word]);
    }
}
