//! Agents at doors of every kind.

use crate::support::Seen::{Arrived, GateAbandoned, GatePassed, GateReached, Unreachable};
use crate::support::*;

fn house(gaps: &[(f32, f32)]) -> Game {
    let mut game = Game::new().at_hertz(20.0).with_tidy_doormen();
    game.divide(gaps);
    game
}

#[test]
fn every_kind_of_door_opens_for_every_kind_of_body_and_shuts_behind_it() {
    for (nth, opening) in OPENINGS.into_iter().enumerate() {
        for (way, width) in WAYS.into_iter().zip([1.0, 1.2, 2.0].into_iter().cycle().skip(nth)) {
            println!("{opening:?}, {way:?}, {width}");
            let mut game = house(&[(3.1, width)]);
            let gate = game.door(default(), at(0.0, 3.1), width, opening);
            let path = game.settle().path(A, B).unwrap();
            assert_eq!(
                Vec::from_iter(path.gates().iter().map(|gate| (gate.id.entity(), gate.is_open))),
                [(Some(gate), false)]
            );
            assert_near(path.gates()[0].position.x, -0.37, 0.02);

            let agent = game.sent(way, at(-5.0, 1.0), NavTarget::point(at(4.0, 1.0)));
            game.walk_clear_of_leaves(&[agent], 600);
            assert_eq!(game.events(agent), [GateReached(gate), GatePassed(gate, true), Arrived]);
            game.run(10);
            assert!(!game.is_open(gate) && game.log().warnings.is_empty());
        }
    }
}

#[test]
fn random_doors_at_any_angle_are_passed_from_any_side() {
    let mut random = fastrand::Rng::with_seed(16);
    let rounds = std::env::var("NAVGRID_SEEDS").map_or(6, |count| count.parse().unwrap());
    for opening in OPENINGS.into_iter().cycle().take(rounds) {
        let turn = Quat::from_rotation_y(random.f32() * 6.3);
        let (width, mut game) = (
            1.0 + random.f32(),
            Game::new().at_hertz([15.0, 20.0, 30.0][random.usize(..3)]).with_tidy_doormen(),
        );
        let level = game
            .spawn(Transform::from_rotation(turn).with_translation(at(random.f32(), random.f32())));
        for piece in [wall(0.0, -16.0, -width / 2.0), wall(0.0, width / 2.0, 16.0)] {
            game.spawn((piece, ChildOf(level)));
        }
        let gate = game.door(default(), Vec3::ZERO, width, opening);
        game.entity(gate).insert(ChildOf(level));
        let [from, to] = [-1.0, 1.0].map(|side| {
            game.position(level)
                + turn
                    * at(side * (0.8 + 3.0 * random.f32()), if random.bool() { 6.0 } else { -6.0 })
        });
        println!("{opening:?}, {width}, {turn}, {from} to {to}");
        let agent = game.agent(from, to);
        game.walk_clear_of_leaves(&[agent], 900);
        assert_eq!(game.events(agent), [GateReached(gate), GatePassed(gate, true), Arrived]);
    }
}

#[test]
fn a_quick_door_is_asked_for_in_time_and_a_slow_one_is_waited_for() {
    let frames = |seconds: Option<f32>| {
        let mut game = house(&[(0.0, 1.6)]);
        let gate = game.spawn(NavGate::default());
        let leaf = game.leaf(gate, at(0.0, -0.8), 1.6, Opening::Slides);
        game.get_mut::<Leaf>(leaf).seconds = seconds.unwrap_or(1.0);
        if seconds.is_none() {
            game.entity(gate).despawn();
        }
        let (agent, mut waited) = (game.settle().agent(A, B), 0);
        let frames = game.run_until(1200, |game| {
            if game.state(agent) == NavAgentState::AtGate {
                assert_eq!(game.get::<NavMotion>(agent).awaited_gate(), Some(gate));
                assert!(game.position(agent).x < -2.0);
                waited += 1;
            }
            game.state(agent) == NavAgentState::Arrived
        });
        assert!(game.events(agent).len() <= 3, "{:?}", game.events(agent));
        (frames, waited)
    };
    assert_eq!(frames(Some(0.4)), frames(None));
    assert!(frames(Some(9.0)).1 > 7 * 20);
}

#[test]
fn double_doors_work_as_one_gate_or_as_two() {
    for (is_one, opening) in [
        (true, Opening::Swings(1.0)),
        (true, Opening::Slides),
        (false, Opening::Swings(-1.0)),
        (false, Opening::Slides),
    ] {
        let mut game = house(&[(0.0, 1.4)]);
        let left = game.spawn(NavGate::default());
        let right = if is_one { left } else { game.spawn(NavGate::default()) };
        game.leaf(left, at(0.0, -0.7), 0.7, opening);
        game.leaf(
            right,
            at(0.0, 0.7),
            -0.7,
            if let Opening::Swings(side) = opening { Opening::Swings(-side) } else { opening },
        );
        let agent = game.agent(at(-6.0, 5.0), at(6.0, 5.0));
        game.walk_clear_of_leaves(&[agent], 900);
        let events = game.events(agent);
        assert!(
            [left, right].iter().all(|gate| events.contains(&GatePassed(*gate, true))),
            "{events:?}"
        );
        assert_eq!(events.len(), if is_one { 3 } else { 5 }, "{events:?}");
    }
}

#[test]
fn two_in_a_row_are_asked_for_in_turn_even_in_an_airlock() {
    for (apart, opening) in
        [(1.5, Opening::Slides), (2.5, Opening::Rises), (5.0, Opening::Swings(-1.0))]
    {
        let mut game = house(&[(0.0, 1.2)]);
        game.spawn(wall(apart, -10.0, -0.6));
        game.spawn(wall(apart, 0.6, 10.0));
        let [outer, inner] = [0.0, apart].map(|x| game.door(default(), at(x, 0.0), 1.2, opening));
        game.add_systems(PreUpdate, move |mut commands: Commands, gates: Query<&NavGateStatus>| {
            let [outer, is_wanted] =
                [gates.get(outer).unwrap().is_open, !gates.get(inner).unwrap().users.is_empty()];
            if is_wanted && !outer {
                commands.entity(inner).insert(Opens);
            } else {
                commands.entity(inner).remove::<Opens>();
            }
        });
        let agent = game.agent(A, B + Vec3::X);
        game.walk_clear_of_leaves(&[agent], 1200);
        let events = game.events(agent);
        let place = |seen: Seen| {
            events
                .iter()
                .position(|event| *event == seen)
                .unwrap_or_else(|| panic!("{apart}: {events:?}"))
        };
        assert!(
            place(GateReached(outer)) < place(GateReached(inner))
                && place(GatePassed(outer, true)) < place(GatePassed(inner, true))
        );
        assert_eq!(events.len(), 5, "{apart}: {events:?}");
    }
}

#[test]
fn a_crowd_from_both_sides_shares_one_opening_and_pushes_nobody_into_the_leaf() {
    for (opening, has_one_goal) in
        [(Opening::Swings(1.0), false), (Opening::Swings(-1.0), true), (Opening::Slides, false)]
    {
        let mut game = house(&[(0.0, 2.0)]);
        let gate = game.door(default(), Vec3::ZERO, 2.0, opening);
        let leaf = game.get::<Children>(gate)[0];
        game.get_mut::<Leaf>(leaf).seconds = 3.0;
        let agents = Vec::from_iter((0..16).map(|nth| {
            let side = if nth < 12 { -1.0 } else { 1.0 };
            let from = at(side * (5.0 + (nth / 4 % 3) as f32), (nth % 4) as f32 - 1.5);
            let target = if has_one_goal {
                NavTarget::point(at(-side * 7.5, 0.0)).within(2.5)
            } else {
                NavTarget::point(at(-1.2 * from.x, 3.0 * from.z))
            };
            game.sent(Way::Transform, from, target)
        }));
        game.walk_clear_of_leaves(&agents, 2400);
        game.run(20);
        let count = |seen: Seen| game.log().events.iter().filter(|event| event.1 == seen).count();
        assert_eq!(
            [GateReached(gate), GatePassed(gate, false), GatePassed(gate, true)].map(count),
            [16, 15, 1],
            "{opening:?}"
        );
        assert!(game.get::<NavGateStatus>(gate).users.is_empty());
    }
}

#[test]
fn a_gate_that_never_opens_is_given_up_for_another_way() {
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(0.0, 1.2), (8.0, 1.2)]);
    let gate = game.door(default(), Vec3::ZERO, 1.2, Opening::Slides);
    let agent = game.agent(A, B);
    let frames = game.walk_clear_of_leaves(&[agent], 1200);
    assert_eq!(game.events(agent), [GateReached(gate), GateAbandoned(gate, true), Arrived]);
    assert!(frames > 11 * 20, "{frames}");
}

#[test]
fn with_no_other_way_the_agent_says_so_and_goes_on_when_the_gate_opens() {
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(0.0, 1.2)]);
    let gate = game.door(NavGate::default().with_patience(1.0), Vec3::ZERO, 1.2, Opening::Slides);
    let agent = game.agent(A, B);
    game.run(120);
    assert_eq!(
        game.events(agent),
        [GateReached(gate), GateAbandoned(gate, true), Unreachable(PathError::NoPath)]
    );
    assert!(game.state(agent) == NavAgentState::Unreachable && game.gap_to_leaves(agent) > 0.34);
    // It asks again by itself, and this time somebody is there.
    let mut game = game.with_doormen();
    game.walk_clear_of_leaves(&[agent], 1200);
}

#[test]
fn one_who_starts_within_the_swing_steps_back() {
    let mut game = house(&[(0.0, 1.6)]);
    let gate = game.door(default(), Vec3::ZERO, 1.6, Opening::Swings(-1.0));
    let leaf = game.get::<Children>(gate)[0];
    game.get_mut::<Leaf>(leaf).seconds = 3.0;
    let agent = game.agent(at(-0.7, 0.2), B);
    game.walk_clear_of_leaves(&[agent], 600);
}

#[test]
fn a_gate_that_shuts_before_the_agent_is_through_is_asked_for_again() {
    let mut game = house(&[(0.0, 1.2)]);
    let gate = game.door(default(), Vec3::ZERO, 1.2, Opening::Vanishes);
    let agent = game.agent(A, B);
    game.run_until(400, |game| game.position(agent).x > -1.2);
    game.entity(gate).remove::<Opens>();
    game.walk_clear_of_leaves(&[agent], 600);
    assert_eq!(
        game.events(agent),
        [GateReached(gate), GateReached(gate), GatePassed(gate, true), Arrived]
    );
}

#[test]
fn whoever_turns_away_or_is_despawned_lets_go_of_the_gate() {
    let mut game = house(&[(0.0, 1.2)]);
    let gate = game.door(default(), Vec3::ZERO, 1.2, Opening::Slides);
    let [turns, stops, dies] = [-1.0, 0.0, 1.0].map(|z| game.agent(at(-4.0, z), B));
    game.run_until(60, |game| game.get::<NavGateStatus>(gate).users.len() == 3);
    game.entity(turns).insert(NavTarget::point(A));
    game.entity(stops).remove::<NavTarget>();
    game.run(20);
    game.entity(dies).despawn();
    game.run(2);
    assert_eq!(
        [turns, stops, dies].map(|agent| game.events(agent)[1].clone()),
        [false, false, true].map(|is_last| GateAbandoned(gate, is_last))
    );
}

#[test]
fn a_gate_may_open_by_being_despawned() {
    let mut game = Game::new();
    game.divide(&[(0.0, 1.2)]);
    let gate = game.spawn((standing(Vec3::ZERO, Vec3::new(0.1, 2.2, 1.2)), NavGate::default()));
    game.add_observer(|at: On<bevy_navgrid::GateReached>, mut commands: Commands| {
        commands.entity(at.gate).despawn()
    });
    let agent = game.agent(A, B);
    game.walk(agent, 400);
    assert_eq!(game.events(agent), [GateReached(gate), GatePassed(gate, true), Arrived]);
}

#[test]
fn passing_by_a_door_or_under_one_asks_for_nothing() {
    let mut game = house(&[(0.0, 1.2)]);
    game.door(default(), Vec3::ZERO, 1.2, Opening::Slides);
    game.spawn(slab(Vec3::new(-5.0, 2.5, 0.0), Vec2::splat(6.0)));
    game.door(default(), Vec3::new(-5.0, 2.5, 0.0), 2.0, Opening::Slides);
    let agents = [game.agent(at(-0.5, -6.0), at(-0.5, 6.0)), game.agent(A, at(-2.0, 0.0))];
    game.walk_clear_of_leaves(&agents, 400);
    assert_eq!(agents.map(|agent| game.events(agent)), [[Arrived], [Arrived]]);
}

#[test]
fn an_open_leaf_is_an_obstacle_and_a_gate_may_be_spawned_open() {
    let mut game = Game::new();
    game.divide(&[(0.0, 2.0)]);
    let (collider, shut) = standing(Vec3::ZERO, Vec3::new(0.06, 2.2, 2.0));
    let open = Transform::from_xyz(1.0, 1.1, -1.0).with_rotation(Quat::from_rotation_y(1.57));
    let gate = game.spawn((collider, open, NavGate::locked("red").with_shut_pose(shut), KINEMATIC));
    assert!(game.settle().is_open(gate) && !game.path(A, B).unwrap().gates().is_empty());
    assert!(game.path(at(1.0, 0.0), at(1.0, -2.0)).unwrap().length() > 3.0);
    *game.get_mut::<Transform>(gate) = shut;
    assert_eq!(game.settle().path(A, B), Err(PathError::NoPath));
    assert_near(game.path(at(1.0, 0.0), at(1.0, -2.0)).unwrap().length(), 2.0, 1e-3);
    // Without the component it is a body like any other, which the scan leaves out.
    game.entity(gate).remove::<NavGate>();
    assert!(game.settle().path(A, B).unwrap().gates().is_empty());
}

#[test]
fn a_gate_that_cannot_be_used_is_named() {
    for (gate, has_collider, words) in [
        (NavGate::default(), false, ["no solid collider", "`size`"]),
        (NavGate::default().with_swing(f32::NAN), true, ["plain obstacle", "`swing` is NaN"]),
        (
            NavGate::default().with_size(Vec3::splat(-1.0)),
            true,
            ["plain obstacle", "`doorway.size` is -1"],
        ),
    ] {
        let mut game = Game::new();
        game.divide(&[(0.0, 1.2)]);
        let gate = game.spawn(gate);
        if has_collider {
            game.leaf(gate, at(0.0, -0.6), 1.2, Opening::Slides);
        }
        game.settle().run(2);
        game.assert_warned(gate, &words);
        assert_eq!(game.path(A, B).is_err(), has_collider);
    }
}
