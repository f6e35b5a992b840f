//! Lifts and ferries.

use crate::{
    random_levels::{between, place, seeds},
    support::*,
};

pub const LOBBY: Vec3 = at(9.0, 3.0);

pub fn upstairs(nth: usize) -> NavTarget {
    NavTarget::point(storey(nth, 8.0, -3.0))
}

/// A party on one storey, each with a place of its own on another.
fn party(game: &mut Game, way: Way, count: usize, from: usize, to: usize) -> Vec<Entity> {
    let place = |storey_nth, nth: usize, z: f32| {
        storey(storey_nth, 7.0 + 1.2 * (nth % 5) as f32, z * (1.5 + 1.2 * (nth / 5) as f32))
    };
    (0..count)
        .map(|nth| game.sent(way, place(from, nth, 1.0), NavTarget::point(place(to, nth, -1.0))))
        .collect()
}

fn least_distance(game: &Game, agents: &[Entity]) -> f32 {
    let pairs =
        agents.iter().flat_map(|a| agents.iter().filter(move |b| a < *b).map(move |b| (*a, *b)));
    pairs.map(|(a, b)| game.feet(a).distance(game.feet(b))).fold(f32::MAX, f32::min)
}

#[test]
fn an_agent_calls_a_lift_waits_clear_of_the_shaft_boards_rides_and_leaves() {
    for (way, walled) in WAYS.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(3, 2.6, walled);
        game.move_to(lift, storey(2, 0.0, 0.0));
        let agent = game.sent(way, LOBBY, upstairs(1));
        let (mut states, mut last) = (Vec::new(), LOBBY);
        let seconds = game.travel(&[agent], 20.0, |game| {
            let (state, feet) = (game.state(agent), game.feet(agent));
            assert!(
                game.space_of(agent).is_some()
                    || game.platform(lift).docked.is_some()
                    || feet.xz().abs().max_element() > 1.65,
                "{way:?} at {feet}"
            );
            assert!(
                std::mem::replace(&mut last, feet).distance(feet) < 0.2,
                "{way:?} jumped to {feet}"
            );
            states.extend((states.last() != Some(&state)).then_some(state));
        });
        use NavAgentState::*;
        states.retain(|state| *state != Waiting);
        states.dedup();
        assert!(
            states.ends_with(&[AtPlatform, Moving, Riding, Moving, Arrived]),
            "{way:?} {states:?}"
        );
        assert_eq!(game.events(agent), [Seen::PlatformReached(0), Seen::Arrived], "{way:?}");
        assert_eq!(game.events(lift), [Seen::Called(0), Seen::Called(1)]);
        assert!(
            seconds < 12.5 && game.space_of(agent).is_none() && game.log().warnings.is_empty(),
            "{way:?} {seconds}"
        );
    }
}

#[test]
fn paths_lead_over_a_lift_and_round_its_shaft_unless_the_stairs_are_quicker() {
    let mut game = Game::harbour();
    let lift = game.tower(2, 2.6, false);
    let asker = game.spawn(PathRequest::new(LOBBY, storey(1, 8.0, -3.0)));
    game.settle();
    let ride = |game: &Game, path: &Path| {
        path.links().first().map(|link| *game.get::<PlatformLink>(link.id.entity().unwrap()))
    };
    assert_eq!(
        ride(&game, game.get::<NavPath>(asker)).map(|ride| (ride.platform, ride.stops)),
        Some((lift, [0, 1]))
    );
    assert!(crossing(game.path(A, B).unwrap().points()).abs() > 1.65);

    game.spawn(ramp(at(-7.0, 4.5), storey(1, 1.35, 4.5), 2.0));
    for (wait, takes_lift) in [(0.5, true), (10.0, false)] {
        game.get_mut::<NavPlatform>(lift).wait = wait;
        let path = game.settle().path(LOBBY, storey(1, 8.0, -3.0)).unwrap();
        assert_eq!(ride(&game, &path).is_some(), takes_lift);
    }
    game.entity(lift).despawn();
    assert_eq!(
        (game.settle().path(A, B).unwrap().points().len(), game.grid().snapshot().links().count()),
        (2, 0)
    );
    assert_eq!(game.world_mut().query::<&PlatformLink>().iter(game.world()).count(), 0);
}

#[test]
fn more_than_fit_queue_and_those_who_leave_go_first() {
    for (way, walled, capacity) in [
        (Way::Transform, true, None),
        (Way::Controller, true, None),
        (Way::Velocity, false, Some(2)),
    ] {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(2, 2.6, walled);
        game.get_mut::<NavPlatform>(lift).capacity = capacity;
        let (up, down) = (party(&mut game, way, 8, 0, 1), party(&mut game, way, 6, 1, 0));
        let (all, mut most) = ([&up[..], &down].concat(), 0);
        game.travel(&all, 45.0, |game| {
            let [rising, sinking] = [&up, &down]
                .map(|party| party.iter().filter(|agent| game.space_of(**agent).is_some()).count());
            assert!(rising.min(sinking) == 0, "{way:?}: {rising} and {sinking} are aboard");
            assert!(
                least_distance(game, &all) > 0.65,
                "{way:?}: {} apart in frame {}",
                least_distance(game, &all),
                game.log().frame
            );
            most = most.max(rising + sinking);
        });
        assert_eq!(most as u32, capacity.unwrap_or(4), "{way:?}");
    }
}

#[test]
fn a_lift_serves_every_storey_however_busy_two_of_them_keep_it() {
    let mut game = Game::harbour().at_hertz(20.0);
    game.tower(3, 2.6, true);
    for (from, to) in [(0, 1), (1, 0)] {
        for agent in party(&mut game, Way::Transform, 5, from, to) {
            let round =
                NavPatrol::looping([game.feet(agent).with_y(STOREY * to as f32), game.feet(agent)]);
            game.entity(agent).remove::<NavTarget>().insert(round);
        }
    }
    game.run(100);
    let late = game.sent(Way::Transform, storey(2, 5.0, 0.0), NavTarget::point(at(-8.0, 0.0)));
    game.travel(&[late], 90.0, |_| {});
}

#[test]
fn a_ferry_that_keeps_its_own_timetable_takes_everyone_over_and_drops_nobody() {
    for (way, rest) in [(Way::Transform, 6.0), (Way::Controller, 2.5), (Way::Velocity, 1.6)] {
        let mut game = Game::harbour().at_hertz(30.0);
        let ferry = game.river(rest);
        let agents: Vec<Entity> = (0..8)
            .map(|nth| {
                let (x, z) = (if nth < 5 { 20.0 } else { -20.0 }, 1.5 * nth as f32 - 5.0);
                game.sent(way, at(x, z), NavTarget::point(at(-1.15 * x, z)))
            })
            .collect();
        game.travel(&agents, 120.0, |_| {});
        assert!(!game.events(ferry).contains(&Seen::Stalled) && game.log().warnings.is_empty());
    }
}

#[test]
fn orders_change_while_an_agent_waits_or_rides() {
    let mut game = Game::harbour().at_hertz(30.0);
    let lift = game.tower(3, 2.6, true);
    let agent = game.sent(Way::Transform, LOBBY, upstairs(2));
    game.run_until(300, |game| game.feet(agent).y > 1.0);
    game.entity(agent).insert(upstairs(1));
    game.travel(&[agent], 20.0, |_| {});
    game.entity(agent).insert(NavTarget::point(Vec3::ZERO).in_space(lift));
    game.travel(&[agent], 10.0, |_| {});
    assert_eq!(game.space_of(agent), Some(lift));

    let chaser = game.sent(Way::Transform, LOBBY, NavTarget::entity(agent).within(1.5));
    game.run_until(100, |game| game.state(chaser) == NavAgentState::AtPlatform);
    game.entity(agent).insert(upstairs(2));
    game.travel(&[agent, chaser], 40.0, |_| {});
    assert!(game.feet(chaser).distance(game.feet(agent)) < 1.6);

    let exits = game.spawn(());
    game.spawn((NavGoalOf(exits), Transform::from_translation(LOBBY)));
    game.entity(chaser).insert(NavTarget::nearest_of(exits));
    game.travel(&[chaser], 30.0, |_| {});
    assert!(game.feet(chaser).distance(LOBBY) < 0.2);
    assert!(
        !game.log().events.iter().any(|event| matches!(
            event.1,
            Seen::Unreachable(_) | Seen::Stuck | Seen::LinkReached { .. }
        )),
        "{:?}",
        game.log().events
    );
}

#[test]
fn a_lift_on_a_sailing_ship_has_its_stops_in_the_ships_coordinates() {
    let mut game = Game::harbour().at_hertz(30.0);
    let ship = game.deck(Vec3::ZERO, Vec2::splat(20.0), Sailing(20.0));
    game.spawn((slab(storey(1, 5.3, 0.0), Vec2::splat(8.0)), ChildOf(ship)));
    let stops = NavPlatform::with_stops([Vec3::Y * 0.1, storey(1, 0.0, 0.0)]);
    game.spawn((
        stops,
        Transform::from_xyz(0.0, 0.1, 0.0),
        Lift::default(),
        ChildOf(ship),
        children![floor(2.5)],
    ));
    let goal = storey(1, 7.0, 2.0);
    let sailor = game.spawn((
        NavAgent::default(),
        Transform::from_translation(A),
        ChildOf(ship),
        NavTarget::point(goal).in_space(ship),
    ));
    game.walk(sailor, 450);
    assert!(game.feet_on(sailor, ship).distance(goal) < 0.15 && game.log().warnings.is_empty());
    assert_eq!(game.get::<ChildOf>(sailor).parent(), ship);
}

#[test]
fn the_doors_of_a_lift_are_asked_for_when_it_is_there_and_not_passed_while_shut() {
    for is_on_car in [false, true] {
        let mut game = Game::harbour().at_hertz(30.0);
        let lift = game.tower(2, 2.6, true);
        game.move_to(lift, storey(1, 0.0, 0.0));
        let door =
            |place| (standing(place, Vec3::new(0.1, 2.0, 1.2)), NavGate::default().with_swing(0.0));
        let doors = match is_on_car {
            true => [game.spawn((door(at(1.25, 0.0)), ChildOf(lift))); 2],
            false => [0, 1].map(|nth| {
                [-1.1, 1.1].into_iter().for_each(|z| {
                    _ = game.spawn(standing(storey(nth, 1.5, z), Vec3::new(0.2, 2.2, 1.0)))
                });
                game.spawn(door(storey(nth, 1.5, 0.0)))
            }),
        };
        let agent = game.sent(Way::Transform, at(6.0, 0.0), upstairs(1));
        game.run_until(200, |game| game.events(agent).contains(&Seen::GateReached(doors[0])));
        assert_eq!(game.platform(lift).docked, Some(0));
        game.run(60);
        assert_eq!((game.state(agent), game.space_of(agent)), (NavAgentState::AtPlatform, None));
        game.entity(doors[0]).insert(ColliderDisabled);
        game.add_observer(|at: On<GateReached>, mut commands: Commands| {
            _ = commands.entity(at.gate).insert(ColliderDisabled)
        });
        game.add_observer(|at: On<GatePassed>, mut commands: Commands| {
            _ = commands.entity(at.gate).remove::<ColliderDisabled>()
        });
        game.travel(&[agent], 15.0, |_| {});
        let passed: Vec<_> = game
            .events(agent)
            .into_iter()
            .filter(|seen| matches!(seen, Seen::GatePassed(..) | Seen::GateAbandoned(..)))
            .collect();
        assert_eq!(passed, doors.map(|door| Seen::GatePassed(door, true)), "{is_on_car}");
    }
}

#[test]
fn a_chaser_waits_once_and_new_stops_do_not_cut_its_route() {
    let mut game = Game::harbour().at_hertz(30.0);
    let lift = game.tower(3, 2.6, false);
    let top = game.get_mut::<NavPlatform>(lift).stops.pop().unwrap();
    let round = NavPatrol::looping([storey(1, 8.0, -4.0), storey(1, 8.0, 4.0)]);
    let prey = game.spawn((
        NavAgent::default().with_speed(2.5),
        Transform::from_translation(storey(1, 8.0, 0.0)),
        round,
    ));
    let chaser = game.sent(Way::Transform, LOBBY, NavTarget::entity(prey).within(1.5));
    game.run(60);
    assert_eq!(game.events(chaser), [Seen::PlatformReached(0)]);
    game.get_mut::<NavPlatform>(lift).stops.push(top);
    game.travel(&[chaser], 20.0, |_| {});
    assert!(!game.events(chaser).iter().any(|seen| matches!(seen, Seen::Unreachable(_))));
    game.entity(lift).remove::<NavPlatform>();
    assert!(!game.entity(lift).contains::<NavPlatformStatus>());
}

#[test]
fn a_ferry_with_one_ramp_says_how_it_lies_at_each_stop() {
    let mut game = Game::harbour().at_hertz(30.0);
    let ferry = game.river(0.0);
    game.entity(ferry).remove::<Timetable>().insert(Lift::default());
    game.spawn((standing(at(2.45, 0.0), Vec3::new(0.1, 1.0, 4.0)), ChildOf(ferry)));
    game.get_mut::<NavPlatform>(ferry).rotations =
        vec![Quat::IDENTITY, Quat::from_rotation_y(std::f32::consts::PI)];
    let agent = game.sent(Way::Transform, at(-14.0, 0.0), NavTarget::point(at(14.0, 0.0)));
    game.add_systems(
        PostUpdate,
        (move |mut places: Query<&mut Transform>| {
            let mut place = places.get_mut(ferry).unwrap();
            place.rotation = Quat::from_rotation_y(
                (place.translation.x / 8.0 + 0.5).clamp(0.0, 1.0)
                    * std::f32::consts::PI
                    * f32::from(place.translation.x != 0.0),
            );
        })
        .before(NavGridSystems::Agents),
    );
    game.travel(&[agent], 20.0, |_| {});
}

/// `NAVGRID_SEEDS=200` makes it a long run.
#[test]
fn lifts_of_any_size_and_at_any_angle_get_a_mixed_party_to_its_storeys() {
    for seed in seeds(3) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (side, walled, hertz) = (
            between(&mut random, 1.9, 3.6),
            random.u8(..4) > 0,
            [20.0, 30.0, 60.0][random.usize(..3)],
        );
        println!("seed {seed}: {side} m, walled {walled}, {hertz} Hz");
        let mut game = Game::harbour().at_hertz(hertz);
        let lift = game.tower(3, side, walled);
        let turn = Transform::from_translation(place(&mut random))
            .with_rotation(Quat::from_rotation_y(7.0 * random.f32()));
        let mut pieces = game.world_mut().query_filtered::<&mut Transform, Without<ChildOf>>();
        pieces.iter_mut(game.world_mut()).for_each(|mut piece| *piece = turn * *piece);
        game.get_mut::<NavPlatform>(lift).stops.iter_mut().for_each(|stop| *stop = turn * *stop);
        let agents: Vec<Entity> = (0..10)
            .map(|nth| {
                let (from, way) = (random.usize(..3), WAYS[random.usize(..3)]);
                let place = |nth_storey, z: f32| {
                    turn * storey(
                        nth_storey,
                        6.0 + 1.3 * (nth % 5) as f32,
                        z * (1.5 + 1.3 * (nth / 5) as f32),
                    )
                };
                let agent = game.sent(
                    way,
                    place(from, 1.0),
                    NavTarget::point(place((from + random.usize(1..3)) % 3, -1.0)),
                );
                game.get_mut::<NavAgent>(agent).speed = between(&mut random, 1.5, 5.0);
                agent
            })
            .collect();
        let mut least = f32::MAX;
        let seconds =
            game.travel(&agents, 150.0, |game| least = least.min(least_distance(game, &agents)));
        println!("  {seconds} s, {least} m apart");
        assert!(
            least > 0.59 && game.log().warnings.is_empty(),
            "{least} m apart, {:?}",
            game.log().warnings
        );
    }
}
