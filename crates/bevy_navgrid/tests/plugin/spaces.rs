//! Grids in the frames of entities: ships, and matches that lie on top of one another.

use crate::support::*;

pub const BOW: Vec3 = at(0.0, -10.0);
const STERN: Vec3 = at(0.0, 10.0);

fn ready(game: &mut Game, space: Entity) {
    game.run_until(200, |game| {
        game.with_grids(|grids| grids.status(space).is_some_and(|status| status.settled))
    });
}

#[test]
fn a_ship_at_twenty_metres_a_second_carries_its_crew_with_no_drift_and_no_rescan() {
    for (way, is_child) in WAYS
        .into_iter()
        .flat_map(|way| [(way, false), (way, true)])
        .filter(|case| *case != (Way::Velocity, true))
    {
        let mut game = Game::harbour().at_hertz(30.0);
        let ship = game.ship(at(3000.0, 0.0));
        let start = if is_child { Vec3::ZERO } else { game.position(ship) };
        let (walker, idler) =
            (game.body(way, start + STERN), game.body(way, start + at(3.0, -5.0)));
        if is_child {
            game.entity(ship).add_children(&[walker, idler]);
        }
        game.step();
        game.entity(ship).insert(Sailing(20.0));
        ready(&mut game, ship);
        game.run(10);
        assert_eq!([walker, idler].map(|agent| game.space_of(agent)), [Some(ship); 2]);
        let (scanned, changes, stood) =
            (game.stats().columns_scanned, game.log().changes.len(), game.feet_on(idler, ship));
        assert!(stood.distance(at(3.0, -5.0)) < 0.05, "{way:?} {stood}");
        for goal in [BOW, STERN, BOW] {
            game.entity(walker).insert(NavTarget::point(goal).in_space(ship));
            let frames = game.run_until(400, |game| {
                let feet = game.feet_on(walker, ship);
                assert!(
                    feet.y.abs() < 0.1 && feet.xz().abs().max_element() > 2.3,
                    "{way:?} {is_child} is at {feet}"
                );
                assert!(game.feet_on(idler, ship).distance(stood) < 0.003);
                game.state(walker) == NavAgentState::Arrived
            });
            assert!(
                game.feet_on(walker, ship).distance(goal) < 0.15 && frames < 240,
                "{way:?} took {frames}"
            );
        }
        let up = |entity| game.get::<GlobalTransform>(entity).up();
        assert!(up(walker).dot(*up(ship)) > 0.9999 && up(idler).dot(*up(ship)) > 0.9999);
        assert!(game.position(ship).distance(at(3000.0, 0.0)) > 350.0);
        assert_eq!((game.stats().columns_scanned, game.log().changes.len()), (scanned, changes));
        assert_eq!(
            (game.events(walker), &game.log().warnings[..]),
            (vec![Seen::Arrived; 3], &[][..])
        );
    }
}

#[test]
fn a_crew_keeps_up_with_a_ship_that_physics_moves() {
    for is_child in [false, true] {
        let mut game = Game::harbour();
        let ship = game.ship(Vec3::ZERO);
        let sailor = game.sent(Way::Controller, STERN, NavTarget::point(BOW));
        if is_child {
            game.entity(ship).add_child(sailor);
        }
        game.entity(ship).insert(sailing_at(Vec3::X * 20.0, Vec3::Y * 0.3));
        game.walk(sailor, 600);
        let feet = game.feet_on(sailor, ship);
        assert!(feet.distance(BOW) < 0.2 && game.position(ship).x > 100.0, "{feet}");
    }
}

#[test]
fn points_of_the_world_stay_with_the_deck_that_they_were_given_on() {
    let mut game = Game::harbour().at_hertz(30.0);
    let ship = game.ship(at(50.0, 0.0));
    game.entity(ship).insert(Sailing(20.0));
    game.run(40);
    let on_deck = |game: &Game, point| game.get::<GlobalTransform>(ship).transform_point(point);
    let round =
        NavPatrol::looping([at(3.0, 8.0), at(-3.0, 8.0)].map(|point| on_deck(&game, point)));
    let guard = game.spawn((
        NavAgent::default(),
        Transform::from_translation(on_deck(&game, STERN)),
        round,
    ));
    let sailor = game.agent(on_deck(&game, at(3.0, -4.0)), on_deck(&game, BOW));
    let squad = [-3.0, -2.0, 2.0].map(|x| {
        game.spawn((NavAgent::default(), Transform::from_translation(on_deck(&game, at(x, 4.0)))))
    });
    let rally = on_deck(&game, at(0.0, -6.0));
    game.world_mut().commands().queue(OrderGroup::new(squad, rally));
    game.run(240);
    assert!(game.feet_on(sailor, ship).distance(BOW) < 0.15);
    assert_eq!(game.events(guard)[..3], [0, 1, 0].map(Seen::PatrolPoint));
    for unit in squad {
        assert!(
            game.state(unit) == NavAgentState::Arrived
                && game.feet_on(unit, ship).distance(at(0.0, -6.0)) < 1.5
        );
    }
}

#[test]
fn an_agent_chases_and_avoids_a_player_who_is_merely_standing_on_deck() {
    let mut game = Game::harbour().at_hertz(30.0);
    let ship = game.ship(Vec3::ZERO);
    let [player, bystander] = [BOW, at(3.0, 5.0)]
        .map(|place| game.spawn((NavAvoid::default(), Transform::from_translation(place))));
    let keep_up = move |mut places: Query<&mut Transform>| {
        let deck = *places.get(ship).unwrap();
        for (body, place) in [(player, BOW), (bystander, at(3.0, 5.0))] {
            places.get_mut(body).unwrap().translation = deck.transform_point(place);
        }
    };
    game.add_systems(PostUpdate, keep_up.before(NavGridSystems::Agents));
    let chaser = game.sent(Way::Transform, at(3.0, 10.0), NavTarget::entity(player).within(1.5));
    game.step();
    game.entity(ship).insert(Sailing(20.0));
    game.run_until(400, |game| {
        assert!(game.feet_on(chaser, ship).distance(at(3.0, 5.0)) > 0.75);
        game.state(chaser) == NavAgentState::Arrived
    });
    assert_near(game.feet_on(chaser, ship).distance(BOW), 1.4, 0.2);
}

#[test]
fn obstacles_zones_links_gates_and_requests_work_in_a_space_that_moves() {
    let mut game = Game::harbour();
    game.spawn(floor(20.0));
    let ship = game.ship(Vec3::Y * 30.0);
    game.entity(ship).insert(Sailing(20.0));
    let asker = game.spawn((PathRequest::new(STERN, BOW), InSpace(ship)));
    let field = game.spawn((FieldRequest::new([BOW], 50.0), ChildOf(ship)));
    game.run_until(50, |game| !game.events(asker).is_empty() && !game.events(field).is_empty());
    assert_near(game.get::<NavPath>(asker).length(), 20.8, 0.4);
    assert_near(game.get::<NavField>(field).cost_at(STERN).unwrap(), 21.5, 1.0);
    let path = |game: &mut Game| {
        game.run(2);
        ready(game, ship);
        game.with_grids(|grids| grids.get(ship).unwrap().find_path(&PathQuery::new(STERN, BOW)))
    };
    let world = game.grid().revision();

    let barrel = game.spawn((obstacle(standing(at(-3.0, 0.0), Vec3::splat(2.0))), ChildOf(ship)));
    let zone = game.spawn((
        CostZone::circle(1.5, Cost::Impassable),
        Transform::from_translation(at(3.0, 0.0)),
        ChildOf(ship),
    ));
    assert_eq!(path(&mut game).err(), Some(PathError::NoPath));
    assert_eq!(game.events(asker), [Seen::Found, Seen::Blocked]);
    let link = game.spawn((NavLink::two_way(at(0.0, 4.0), at(0.0, -4.0)), ChildOf(ship)));
    assert_eq!(path(&mut game).unwrap().links()[0].id.entity(), Some(link));
    game.entity(link).despawn();
    game.move_to(barrel, Vec3::new(0.0, 1.0, 6.0));
    assert!(path(&mut game).unwrap().points().iter().any(|point| point.x < -2.0));
    let gate = game.spawn((
        standing(at(-3.0, 0.0), Vec3::new(2.0, 2.0, 0.1)),
        NavGate::default(),
        ChildOf(ship),
    ));
    assert_eq!(path(&mut game).unwrap().gates()[0].id.entity(), Some(gate));

    let changes = game.log().changes.len();
    game.run(120);
    assert_eq!((game.log().changes.len(), game.grid().revision()), (changes, world));
    assert!(
        game.log().changes.last().unwrap().space == Some(ship) && game.log().warnings.is_empty()
    );
    game.entity(zone).remove::<ChildOf>();
    assert!(path(&mut game).unwrap().points().len() > 1);
    assert_eq!(
        (
            game.grid().snapshot().zones().count(),
            game.with_grids(|grids| grids.get(ship).unwrap().snapshot().zones().count())
        ),
        (1, 0)
    );
}

#[test]
fn a_space_has_the_cells_that_the_same_level_has_in_the_world() {
    let pieces =
        || [floor(12.0), wall(1.0, -6.0, 2.0), ramp(at(-5.0, 4.0), Vec3::new(0.0, 2.0, 4.0), 2.0)];
    let mut plain = Game::empty(settings());
    pieces().into_iter().for_each(|piece| _ = plain.spawn(piece));
    let wanted: Vec<Vec3> = plain.settle().cells().iter().map(|cell| cell.position).collect();
    for scale in [1.0, 4.0] {
        let mut game = Game::harbour();
        let outer = game.spawn((NavSpace::default(), Sailing(20.0), children![floor(4.0)]));
        let place = Transform::from_xyz(9.0, 30.0, 1.0)
            .with_rotation(Quat::from_rotation_z(2.0))
            .with_scale(Vec3::splat(scale));
        let inner = game.spawn((NavSpace::default(), place, ChildOf(outer)));
        let unscaled =
            game.spawn((Transform::from_scale(Vec3::splat(1.0 / scale)), ChildOf(inner)));
        pieces().into_iter().for_each(|piece| _ = game.spawn((piece, ChildOf(unscaled))));
        let walker = game.spawn((
            NavAgent::default(),
            Transform::from_translation(at(-3.0, -3.0) / scale),
            ChildOf(inner),
            NavTarget::point(at(4.0, -3.0)).in_space(inner),
        ));
        ready(&mut game, inner);
        let scanned = game.stats().columns_scanned;
        let cells = |game: &mut Game, space| {
            game.with_grids(|grids| {
                grids
                    .get(space)
                    .unwrap()
                    .default_view()
                    .cells_in(Bounds::EVERYWHERE)
                    .map(|cell| cell.position)
                    .collect::<Vec<_>>()
            })
        };
        let found = cells(&mut game, inner);
        assert!(
            found.len() == wanted.len()
                && found.iter().zip(&wanted).all(|(a, b)| a.distance(*b) < 1e-3)
        );
        assert_eq!(cells(&mut game, outer).len(), 12 * 12);
        game.walk(walker, 400);
        assert!(game.feet_on(walker, inner).distance(at(4.0, -3.0)) < 0.15);
        assert_eq!((game.stats().columns_scanned, &game.log().warnings[..]), (scanned, &[][..]));
    }
}

#[test]
fn the_crew_of_a_mirrored_ship_goes_round_its_wall_where_that_is_drawn() {
    for is_child in [false, true] {
        let mut game = Game::harbour().at_hertz(30.0);
        let place = Transform::from_rotation(Quat::from_rotation_y(0.7))
            .with_scale(Vec3::new(1.0, 1.0, -1.0));
        let ship =
            game.spawn((NavSpace::default(), place, children![floor(12.0), wall(1.0, -6.0, 2.0)]));
        let [start, goal] = [at(-3.0, -3.0), at(4.0, -3.0)];
        let target = NavTarget::point(place * goal);
        let sailor = game.spawn((
            NavAgent::default(),
            Transform::from_translation(if is_child { start } else { place * start }),
            target,
        ));
        if is_child {
            game.entity(ship).add_child(sailor);
        }
        let on_deck = |game: &Game| {
            place
                .compute_affine()
                .inverse()
                .transform_point3(game.get::<GlobalTransform>(sailor).translation())
        };
        game.step();
        game.run_until(400, |game| {
            let feet = on_deck(game);
            assert!((feet.x - 1.0).abs() > 0.3 || feet.z > 2.0, "{is_child}: {feet}");
            assert!(game.get::<GlobalTransform>(sailor).up().y > 0.999);
            game.state(sailor) == NavAgentState::Arrived
        });
        assert!(on_deck(&game).distance(goal) < 0.15);
    }
}

#[test]
fn each_space_has_its_own_settings_and_holds() {
    let mut game = Game::harbour();
    game.spawn(floor(20.0));
    let (follower, own) = (game.ship(at(50.0, 0.0)), game.ship(at(100.0, 0.0)));
    game.get_mut::<NavSpace>(own).settings =
        Some(settings_with(0.1, [Profile::new("rat").with_radius(0.1)]));
    let hold = game.spawn((NavHold, InSpace(follower)));
    game.settle().run(5);
    let ready = |game: &mut Game| {
        game.with_grids(|grids| [follower, own].map(|space| grids.status(space).unwrap().ready))
    };
    assert_eq!(ready(&mut game), [false, true]);
    game.entity(hold).despawn();
    game.settings().grid.cell_size = 0.5;
    game.get_mut::<NavSpace>(own).settings.as_mut().unwrap().grid.cell_size = -1.0;
    game.run(10);
    assert_eq!(ready(&mut game), [true, true]);
    assert_eq!(
        game.with_grids(|grids| [follower, own].map(|space| grids
            .get(space)
            .unwrap()
            .settings()
            .cell_size)),
        [0.5, 0.1]
    );
    game.assert_warned(own, &["cell_size"]);
}

#[test]
#[cfg(feature = "rapier")]
fn two_matches_at_the_same_place_never_see_each_other() {
    for way in WAYS {
        let mut game = Game::harbour();
        let [open, walled] = [false, true].map(|is_walled| {
            let context =
                game.spawn((RapierContextSimulation::default(), RapierConfiguration::new(1.0)));
            let (space, link) = (
                game.spawn(NavSpace::default().with_context(context)),
                RapierContextEntityLink(context),
            );
            game.spawn((floor(20.0), link));
            if is_walled {
                game.spawn((wall(0.0, -10.0, 4.0), link));
            }
            let (from, to) = if is_walled { (B, A) } else { (A, B) };
            let [runner, stander] = [
                game.sent(way, from, NavTarget::point(to)),
                game.body(way, at(-4.0, if is_walled { 0.0 } else { 6.0 })),
            ];
            for agent in [runner, stander] {
                game.entity(agent).insert(link);
            }
            (space, runner, stander)
        });
        let (mut straight, mut round) = (Vec::new(), Vec::new());
        game.run_until(700, |game| {
            straight.push(game.feet(open.1));
            round.push(game.feet(walled.1));
            [open.1, walled.1].iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
        });
        assert!(
            straight.iter().all(|feet| feet.z.abs() < 0.05 && feet.y.abs() < 0.1)
                && crossing(&round) > 4.3,
            "{way:?}"
        );
        assert_eq!(
            [open.1, open.2, walled.1].map(|agent| game.space_of(agent)),
            [open.0, open.0, walled.0].map(Some)
        );
        assert_eq!(game.view().walkable_cells(), 0);
        if way == Way::Controller {
            assert!(game.get::<KinematicCharacterControllerOutput>(open.1).grounded);
        }
        game.run(700);
        assert_eq!(game.log().warnings, []);
    }
}

#[test]
fn despawning_a_space_ends_its_requests_and_frees_its_memory() {
    let mut game = Game::harbour();
    game.spawn(floor(20.0));
    game.settle().run(70);
    let alone = game.stats().memory_bytes;
    let ship = game.ship(at(50.0, 0.0));
    let holder = game.spawn((PathRequest::new(STERN, BOW), InSpace(ship)));
    let sailor = game.sent(Way::Controller, at(50.0, 10.0), NavTarget::point(at(50.0, -10.0)));
    game.run(70);
    assert!(game.stats().memory_bytes > alone);
    let shape = shape_of(game.get(game.get::<Children>(ship)[0])).0.clone();
    game.spawn((NavHold, ChildOf(ship)));
    game.step();
    let waiting = [
        game.spawn((PathRequest::new(STERN, BOW), InSpace(ship))),
        game.spawn((FieldRequest::new([BOW], 5.0), InSpace(ship))),
    ];
    game.run(3);
    let feet = game.feet(sailor);
    game.entity(ship).despawn();
    let late = game.spawn((PathRequest::new(STERN, BOW), InSpace(ship)));
    game.run(70);
    for asker in [waiting[0], waiting[1], late] {
        assert!(
            matches!(&game.events(asker)[..], [Seen::Failed(PathError::BadInput(error))] if error.to_string().contains("is gone")),
            "{:?}",
            game.events(asker)
        );
    }
    assert_eq!(game.events(holder), [Seen::Found, Seen::Blocked]);
    assert!(
        matches!(game.events(sailor)[..], [Seen::Unreachable(PathError::BadInput(_))])
            && game.feet(sailor) == feet
    );
    assert_eq!((game.stats().memory_bytes, std::sync::Arc::strong_count(&shape)), (alone, 1));
    assert_eq!(game.stats().requests, game.stats().answered() + game.stats().cancelled);
}

#[test]
fn a_collider_and_an_agent_go_to_the_space_that_the_game_puts_them_in() {
    let mut game = Game::harbour();
    game.spawn(floor(20.0));
    let ship = game.ship(at(50.0, 0.0));
    let agent = game.body(Way::Transform, A);
    game.settle().run(5);
    game.put(agent, at(50.0, 10.0));
    game.run(2);
    assert_eq!(game.space_of(agent), Some(ship));
    for height in [0.0, 1.0, 9.0] {
        game.put(agent, at(50.0, 10.0));
        game.run(2);
        game.put(agent, A.with_y(height));
        game.run(2);
        assert_eq!((game.space_of(agent), game.feet(agent).xz()), (None, A.xz()));
    }

    let cells = |game: &mut Game| {
        game.run(5);
        game.with_grids(|grids| {
            [None, Some(ship)].map(|space| {
                grids.get(space).map_or(0, |grid| grid.default_view().walkable_cells())
            })
        })
    };
    let before = cells(&mut game);
    game.entity(ship).insert(STATIC).remove::<NavSpace>();
    assert_eq!(cells(&mut game), [before[0] + before[1], 0]);
    game.entity(ship).insert(NavSpace::default());
    assert_eq!(cells(&mut game), before);
    game.entity(ship).remove::<NavSpace>().insert(NavSpace::default());
    assert_eq!(cells(&mut game), before);
}

#[test]
fn a_space_with_a_bad_transform_stays_where_it_was_and_says_so() {
    let mut game = Game::harbour();
    let ship = game.spawn(NavSpace::default());
    game.spawn((floor(20.0), InSpace(ship)));
    let sailor = game.agent(A, B);
    game.run(20);
    game.move_to(ship, Vec3::NAN);
    game.walk(sailor, 400);
    assert!(game.feet(sailor).distance(B) < 0.15);
    game.assert_warned(ship, &["Transform", "finite"]);
}
