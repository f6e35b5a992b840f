//! Agents on drops, jumps and climbs that were found for them, and on wide links.

use bevy_navgrid::{LinkArc, LinkKind};

use crate::support::*;

#[derive(Resource, Default)]
struct Crossings(Vec<(LinkKind, Option<LinkArc>)>);

fn rooftops(hertz: f32) -> Game {
    let body = Profile::default().with_drop(3.0).with_jump(2.0).with_climb(1.2);
    let mut game = Game::empty(settings_with(0.25, [body])).at_hertz(hertz);
    game.init_resource::<Crossings>().add_observer(
        |at: On<LinkReached>, mut all: ResMut<Crossings>| {
            all.0.push((at.kind, at.arc));
        },
    );
    game
}

/// A roof 6 m wide, between two x.
fn roof(from: f32, to: f32, height: f32) -> Piece {
    standing(Vec3::new(from.midpoint(to), -5.0, 4.0), Vec3::new(to - from, height + 5.0, 6.0))
}

/// A jump, a climb, a low wall and a drop.
fn course(game: &mut Game) -> [Vec3; 2] {
    for (from, to, height) in [
        (-12.0, -8.0, 1.0),
        (-6.3, -2.0, 1.0),
        (-2.0, 6.0, 2.0),
        (2.0, 2.2, 2.9),
        (6.0, 11.0, -0.5),
    ] {
        game.spawn(roof(from, to, height));
    }
    [Vec3::new(-11.0, 1.0, 3.0), Vec3::new(10.0, -0.5, 5.0)]
}

fn crossings(game: &Game) -> &[(LinkKind, Option<LinkArc>)] {
    &game.world().resource::<Crossings>().0
}

#[test]
fn every_kind_of_body_follows_the_arcs_and_touches_nothing() {
    use parry::{math::Pose, query::intersection_test};
    for (way, hertz) in WAYS.into_iter().zip([20.0, 60.0, 30.0]) {
        let mut game = rooftops(hertz);
        let [start, goal] = course(&mut game);
        let (agent, body) =
            (game.sent(way, start, NavTarget::point(goal)), shapes::capsule_y(0.47, 0.34));
        let mut frames_in_air = 0.0;
        game.run_until(14 * hertz as u32, |game| {
            let pose = Pose::from_translation(game.feet(agent) + Vec3::Y * 0.92);
            frames_in_air += f32::from(game.state(agent) == NavAgentState::OnLink);
            let world = game.world_mut();
            for (solid, place) in
                world.query_filtered::<(&Collider, &Transform), Without<NavAgent>>().iter(world)
            {
                let touches = intersection_test(
                    &pose,
                    &**shape_of(&body),
                    &Pose::from_translation(place.translation),
                    &**shape_of(solid),
                );
                assert_eq!(touches, Ok(false), "{way:?} at {}", pose.translation);
            }
            game.state(agent) == NavAgentState::Arrived
        });
        let kinds = Vec::from_iter(crossings(&game).iter().map(|crossing| crossing.0));
        assert_eq!(
            kinds,
            [LinkKind::Jump, LinkKind::Climb, LinkKind::Climb, LinkKind::Drop],
            "{way:?}"
        );
        let seconds: f32 =
            crossings(&game).iter().map(|crossing| crossing.1.unwrap().seconds()).sum();
        assert_near(frames_in_air / hertz, seconds, 0.3);
        assert_eq!(game.events(agent).iter().filter(|seen| **seen == Seen::LinkCrossed).count(), 4);
        assert!(game.feet(agent).distance(goal) < 0.3, "{way:?}");
    }
}

#[test]
fn a_game_may_carry_the_agent_over_by_itself() {
    let mut game = rooftops(20.0);
    let [start, goal] = course(&mut game);
    let agent = game.agent(start, goal);
    game.get_mut::<NavAgent>(agent).manual_links = true;
    game.add_observer(
        |at: On<LinkReached>, mut agent: Single<(&mut Transform, &mut NavMotion)>| {
            agent.0.translation = at.to;
            agent.1.finish_link();
        },
    );
    game.walk(agent, 160);
    let handed_over =
        game.events(agent).into_iter().filter(|seen| *seen == Seen::LinkReached { manual: true });
    assert_eq!(handed_over.count(), 4);
}

#[test]
fn links_follow_the_reaches_and_the_obstacles() {
    let mut game = rooftops(20.0);
    game.spawn(roof(-9.0, 0.0, 0.0));
    game.spawn(roof(2.4, 9.0, 0.0));
    let agent = game.agent(at(-8.0, 4.0), at(8.0, 4.0));
    game.run(20);
    assert_eq!(game.events(agent), [Seen::Unreachable(PathError::NoPath)]);
    // Clear of both roofs, so that no floor changes.
    let beam = game.spawn(obstacle(block(Vec3::new(1.2, 1.6, 4.0), Vec3::new(0.1, 0.1, 8.0))));
    game.settings().grid.profiles[0].jump = 2.5;
    game.run(80);
    assert_eq!((game.state(agent), crossings(&game).len()), (NavAgentState::Unreachable, 0));
    game.entity(beam).despawn();
    game.walk(agent, 120);
}

/// The most that are on links at once, and the seconds that all take, with half of them coming back.
fn cross_in_a_crowd(mut game: Game, is_both_ways: bool) -> (usize, f32) {
    game.spawn(roof(-9.0, 0.0, 0.0));
    game.spawn(roof(1.6, 10.6, 0.0));
    let all = Vec::from_iter((0..12).map(|nth| {
        let (side, row) = (if is_both_ways && nth % 2 == 1 { -1.0 } else { 1.0 }, nth as f32 / 2.0);
        let (z, x) = (2.5 + (nth % 3) as f32, 2.5 + row);
        game.agent(at(0.8 - side * x, z), at(0.8 + side * (11.0 - x), z))
    }));
    let mut most = 0;
    let frames = game.run_until(900, |game| {
        most = most
            .max(all.iter().filter(|agent| game.state(**agent) == NavAgentState::OnLink).count());
        for (nth, one) in all.iter().enumerate() {
            for other in &all[..nth] {
                let apart = game.feet(*one).distance(game.feet(*other));
                assert!(
                    apart > 0.6,
                    "{apart} at {} in frame {}",
                    game.feet(*one),
                    game.log().frame
                );
            }
        }
        all.iter().all(|agent| game.events(*agent).contains(&Seen::Arrived))
    });
    (most, frames as f32 / 20.0)
}

#[test]
fn a_crowd_jumps_abreast_and_nobody_lands_on_anybody() {
    for is_both_ways in [false, true] {
        let (most, seconds) = cross_in_a_crowd(rooftops(20.0), is_both_ways);
        assert!(most >= 3 && seconds < 14.0, "{most} at once, in {seconds} s");
    }
}

#[test]
fn two_sides_take_turns_over_stepping_stones() {
    for stones in [1, 3] {
        let (mut game, far) = (rooftops(20.0), 1.5 + 3.5 * stones as f32);
        game.spawn(roof(-8.0, 0.0, 0.0));
        game.spawn(roof(far, far + 8.0, 0.0));
        (0..stones).for_each(|nth| {
            _ = game.spawn(slab(at(2.5 + 3.5 * nth as f32, 4.0), Vec2::splat(2.0)))
        });
        let all = Vec::from_iter((0..8).map(|nth| {
            let (z, [west, east]) = (2.0 + (nth / 2) as f32 * 1.3, [-5.0, far + 5.0]);
            if nth % 2 == 0 {
                game.agent(at(west, z), at(east + 2.0, z))
            } else {
                game.agent(at(east, z), at(west - 2.0, z))
            }
        }));
        game.run_until(900, |game| {
            for (nth, one) in all.iter().enumerate() {
                assert!(
                    all[..nth]
                        .iter()
                        .all(|other| game.feet(*one).distance(game.feet(*other)) > 0.4),
                    "{}",
                    game.feet(*one)
                );
            }
            all.iter().all(|agent| game.events(*agent).contains(&Seen::Arrived))
        });
    }
}

#[test]
fn one_who_stands_on_a_landing_is_passed_by_another_lane() {
    let mut game = rooftops(20.0);
    game.spawn(roof(-6.0, 0.0, 0.0));
    game.spawn(roof(1.8, 8.0, 0.0));
    let path = game.settle().path(at(-5.0, 4.0), at(7.0, 4.0)).unwrap();
    let landing = path.points()[path.links()[0].point + 1];
    game.spawn((NavAgent::default().with_speed(0.0), Transform::from_translation(landing)));
    let agent = game.agent(path.start(), path.end());
    game.walk(agent, 160);
}

#[test]
fn a_wide_link_takes_a_crowd_from_both_sides_sooner_than_a_narrow_one() {
    let [narrow, wide] = [0.0, 4.0].map(|width| {
        let mut game = Game::empty(settings()).at_hertz(20.0);
        game.spawn(NavLink::two_way(at(-0.7, 4.0), at(2.3, 4.0)).with_width(width));
        cross_in_a_crowd(game, true).1
    });
    assert!(wide < 0.8 * narrow, "{wide} against {narrow}");
}
