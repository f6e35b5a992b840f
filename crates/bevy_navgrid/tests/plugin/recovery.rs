//! Whatever lands on an agent, it keeps its storey and its side of every wall.

use crate::support::*;

/// Drops something on an agent in each way of moving, with and without a target. Returns the trails.
fn trails(
    feet: Vec3,
    goal: Vec3,
    build: impl Fn(&mut Game),
    drop: impl Fn(&mut Game),
) -> Vec<Vec<Vec3>> {
    let trail = |(way, has_target): (Way, bool)| {
        let mut game = Game::new();
        build(&mut game);
        let agent = game.settle().body(way, feet);
        game.run(5);
        drop(&mut game);
        if has_target {
            game.entity(agent).insert(NavTarget::point(goal));
        }
        let trail = game.trail(agent, 330);
        let end = game.feet(agent);
        assert!(game.view().cell_at(end).is_some(), "{way:?} {has_target}: off the grid at {end}");
        assert!(!has_target || game.state(agent) == NavAgentState::Arrived, "{way:?}: {end}");
        assert!(
            trail.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.15),
            "{way:?} {has_target} jumps"
        );
        assert_eq!(
            trail.iter().find(|point| (point.y - feet.y).abs() > 0.1),
            None,
            "{way:?} {has_target}"
        );
        trail
    };
    WAYS.into_iter().flat_map(|way| [(way, false), (way, true)]).map(trail).collect()
}

#[test]
fn an_agent_under_a_crate_or_a_zone_stays_upstairs() {
    let up = Vec3::Y * 3.0;
    let deck = |game: &mut Game| _ = game.spawn(slab(up, Vec2::splat(12.0)));
    let under_crate = trails(up, up + at(4.0, 0.0), deck, |game| {
        _ = game.spawn(obstacle(standing(up, Vec3::new(2.0, 1.0, 2.0))))
    });
    let in_zone = trails(up, up + at(4.0, 0.0), deck, |game| {
        game.spawn((CostZone::circle(1.5, Cost::Impassable), Transform::from_translation(up)));
    });
    assert!(under_crate.iter().chain(&in_zone).all(|trail| trail[329].xz().length() > 1.3));
}

#[test]
fn an_agent_under_a_crate_by_a_wall_comes_out_on_its_own_side() {
    let drop =
        |game: &mut Game| _ = game.spawn(obstacle(standing(at(-0.85, 0.0), Vec3::splat(1.5))));
    let trails = trails(at(-0.6, 0.0), at(-4.0, 3.0), |game| game.divide(&[]), drop);
    assert!(trails.iter().flatten().all(|point| point.x < -0.4));
}

#[test]
fn an_agent_walks_out_of_a_building_and_not_onto_its_roof() {
    for size in [Vec3::new(4.0, 1.5, 4.0), Vec3::new(16.0, 3.0, 16.0)] {
        let trails = trails(
            at(0.3, 0.0),
            at(9.0, 0.0),
            |_| {},
            |game| _ = game.spawn(standing(Vec3::ZERO, size)),
        );
        assert!(trails.iter().all(|trail| trail[329].abs().max_element() > size.x / 2.0 + 0.3));
    }
}

#[test]
fn an_agent_whose_ground_streams_out_stays_and_waits() {
    let mut game = Game::empty(settings());
    game.spawn(slab(at(-16.0, 0.0), Vec2::splat(16.0)));
    let chunk = game.spawn(slab(Vec3::ZERO, Vec2::splat(16.0)));
    let agent = game.agent(at(-9.0, 0.0), at(-6.0, 0.0));
    let place = *game.walk(agent, 200).last().unwrap();
    game.entity(chunk).despawn();
    game.run(300);
    assert_eq!((game.position(agent), game.state(agent)), (place, NavAgentState::Waiting));
    game.spawn(slab(Vec3::ZERO, Vec2::splat(16.0)));
    game.walk(agent, 60);
    assert_eq!(game.events(agent), [Seen::Arrived]);
}
