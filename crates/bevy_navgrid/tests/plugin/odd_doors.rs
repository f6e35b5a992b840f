//! Doors that ease, stick, shut by a timer, or get in the way.

use crate::support::Seen::{Arrived, GateAbandoned, GatePassed, GateReached};
use crate::support::*;

const LEAF: Vec3 = Vec3::new(0.06, 2.2, 1.4);

/// Its doors shut as soon as nobody needs them.
fn house(width: f32) -> Game {
    let mut game = Game::new().at_hertz(20.0).with_tidy_doormen();
    game.divide(&[(0.0, width)]);
    game.add_observer(|left: On<bevy_navgrid::GateAbandoned>, mut commands: Commands| {
        if left.is_last {
            commands.entity(left.gate).remove::<Opens>();
        }
    });
    game
}

/// A door that eases open to an angle when it is reached, and shut again after some seconds.
fn eased(rate: f32, most: f32, seconds: f32) -> (Game, Entity) {
    #[derive(Component)]
    struct OpenUntil(f32);
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(0.0, 1.4)]);
    let gate = game.spawn((NavGate::default(), standing(Vec3::ZERO, LEAF), OpenUntil(0.0)));
    game.add_observer(
        move |_: On<bevy_navgrid::GateReached>,
              mut until: Single<&mut OpenUntil>,
              time: Res<Time>| {
            until.0 = time.elapsed_secs() + seconds;
        },
    );
    game.add_systems(
        Update,
        move |mut door: Single<(&OpenUntil, &mut Transform)>,
              mut angle: Local<f32>,
              time: Res<Time>| {
            let to = if time.elapsed_secs() < door.0.0 { most } else { 0.0 };
            angle.smooth_nudge(&to, rate, time.delta_secs());
            let turn = Quat::from_rotation_y(*angle);
            *door.1 = Transform::from_rotation(turn)
                .with_translation(Vec3::new(0.0, 1.1, -0.7) + turn * at(0.0, 0.7));
        },
    );
    (game, gate)
}

#[test]
fn a_door_that_eases_or_opens_part_of_the_way_is_asked_for_once() {
    for (rate, most) in [(3.0, 1.57), (1.0, -1.57), (3.0, 1.2), (30.0, 1.05)] {
        let (mut game, gate) = eased(rate, most, 99.0);
        let agent = game.agent(at(-5.0, -2.0), at(4.0, -2.0));
        game.walk(agent, 250);
        assert_eq!(
            game.events(agent),
            [GateReached(gate), GatePassed(gate, true), Arrived],
            "{rate}, {most}"
        );
    }
}

#[test]
fn one_who_is_through_as_the_door_falls_shut_has_passed() {
    for seconds in [2.0, 2.2, 2.5] {
        let (mut game, gate) = eased(5.0, 1.57, seconds);
        let agent = game.agent(at(-5.0, -2.0), at(4.0, -2.0));
        game.walk(agent, 300);
        let events = game.events(agent);
        assert!(
            events.ends_with(&[GateReached(gate), GatePassed(gate, true), Arrived]),
            "{seconds}: {events:?}"
        );
    }
}

#[test]
fn a_leaf_may_be_replaced_by_one_in_another_place() {
    let mut game = Game::new().at_hertz(20.0);
    game.divide(&[(0.0, 1.4)]);
    let gate = game.spawn(NavGate::default());
    game.spawn((standing(Vec3::ZERO, LEAF), ChildOf(gate)));
    game.add_observer(move |_: On<bevy_navgrid::GateReached>, mut commands: Commands| {
        commands.entity(gate).despawn_children().with_child(standing(at(0.0, -1.4), LEAF));
    });
    game.add_observer(move |_: On<bevy_navgrid::GatePassed>, mut commands: Commands| {
        commands.entity(gate).despawn_children().with_child(standing(Vec3::ZERO, LEAF));
    });
    for x in [5.0, -5.0] {
        let agent = game.agent(at(-x, 3.0), at(x, 0.0));
        game.walk(agent, 200);
        assert_eq!(game.events(agent), [GateReached(gate), GatePassed(gate, true), Arrived]);
        assert!(!game.is_open(gate));
    }
}

#[test]
fn a_gate_is_held_for_as_long_as_the_target_is_seen_through_it() {
    let mut game = house(1.3);
    let gate = game.door(default(), Vec3::ZERO, 1.3, Opening::Slides);
    let mut target = NavTarget::point(at(3.0, 0.0)).within(8.0);
    target.in_sight = true;
    let archer = game.sent(Way::Transform, at(-8.0, 0.0), target);
    game.run(200);
    assert_eq!((game.events(archer), game.is_open(gate)), (vec![GateReached(gate), Arrived], true));
    game.entity(archer).remove::<NavTarget>();
    game.run(30);
    assert_eq!(game.events(archer).pop(), Some(GateAbandoned(gate, true)));
}

#[test]
fn a_gate_is_held_by_one_who_stops_where_its_leaf_would_hit() {
    for (opening, is_held) in
        [(Opening::Swings(1.0), true), (Opening::Swings(-1.0), false), (Opening::Slides, false)]
    {
        let mut game = house(1.4);
        let gate = game.door(default(), Vec3::ZERO, 1.4, opening);
        let agent = game.agent(at(-4.0, 1.0), at(0.7, 0.0));
        for _ in 0..160 {
            game.step();
            assert!(game.gap_to_leaves(agent) > 0.32, "{opening:?}");
        }
        assert_eq!(
            (game.state(agent), game.is_open(gate)),
            (NavAgentState::Arrived, is_held),
            "{opening:?}"
        );
        game.entity(agent).insert(NavTarget::point(B));
        game.run(40);
        assert!(game.events(agent).contains(&GatePassed(gate, true)), "{opening:?}");
    }
}

#[test]
fn a_door_that_opens_across_the_way_to_it_does_not_flap() {
    let mut game = house(1.1);
    game.spawn(wall(-1.8, -10.0, 10.0));
    let gate = game.door(default(), Vec3::ZERO, 1.1, Opening::Swings(-1.0));
    let agent = game.agent(at(-0.9, -6.0), at(4.0, 0.0));
    game.run(400);
    let events = game.events(agent);
    assert_eq!(events.iter().filter(|event| **event == GateReached(gate)).count(), 2, "{events:?}");
}

#[test]
fn one_long_frame_does_not_use_up_the_patience() {
    let mut game = house(1.3);
    let gate = game.door(default(), Vec3::ZERO, 1.3, Opening::Slides);
    let agent = game.agent(at(-5.0, 0.0), at(5.0, 0.0));
    game.run_until(100, |game| !game.events(agent).is_empty());
    game.set_frame_time(5.0);
    game.step();
    game.set_frame_time(0.05);
    game.walk(agent, 150);
    assert_eq!(game.events(agent), [GateReached(gate), GatePassed(gate, true), Arrived]);
}

#[test]
fn a_gate_that_can_be_stepped_over_is_named() {
    let mut game = Game::new();
    let [_, low] = [(-3.0, 2.0), (3.0, 0.6)].map(|(x, size)| {
        game.spawn((
            NavGate::locked("red").with_size(Vec3::splat(size)),
            Transform::from_translation(at(x, 0.0)),
        ))
    });
    game.settle().run(3);
    game.assert_warned(low, &["ends 0.30 m above the floor"]);
    assert_eq!(game.log().warnings.len(), 1);
}
