//! What the grid says of a missing path, and where a line meets the level.

use crate::support::*;

#[track_caller]
fn assert_separated(game: &mut Game, goal: Vec3, words: &str, culprit: Option<Entity>, near: Vec3) {
    let separation = game.settle().view().separation(A, goal).unwrap();
    assert_eq!(separation.barrier.to_string(), words, "{separation:?}");
    assert!(
        culprit.is_none() || separation.culprit.and_then(NavId::entity) == culprit,
        "{separation:?}"
    );
    assert!(separation.near.position.distance(near) < 2.5, "{separation:?}");
    assert_ne!(separation.near.region, separation.far.region);
}

fn door() -> Game {
    let mut game = Game::new();
    game.divide(&[(4.0, 2.0)]);
    game
}

#[test]
fn what_closes_a_door_is_named_in_preference_to_the_wall_beside_it() {
    let doorway = at(0.0, 4.0);
    let mut game = door();
    assert_eq!(game.settle().view().separation(A, B), None);

    let sill = game.spawn(standing(doorway, Vec3::new(0.2, 0.55, 2.0)));
    assert_separated(&mut game, B, "step of 0.55 m, limit 0.40", Some(sill), doorway);
    game.entity(sill).insert(DynamicObstacle::default());
    assert_separated(&mut game, B, "an obstacle", Some(sill), doorway);

    let mut game = door();
    let lintel = game.spawn(block(doorway + Vec3::Y * 2.0, Vec3::new(0.2, 1.0, 2.0)));
    assert_separated(&mut game, B, "headroom of 1.50 m, needs 1.80", Some(lintel), doorway);

    let mut game = door();
    game.spawn((
        CostZone::rectangle(Vec2::new(0.1, 2.0), Cost::Impassable),
        Transform::from_translation(doorway),
    ));
    assert_separated(&mut game, B, "an impassable area or zone", None, doorway);

    let mut game = Game::new();
    game.divide(&[(4.0, 0.7)]);
    assert_separated(&mut game, B, "passage too narrow for radius 0.40", None, doorway);
}

#[test]
fn walls_gaps_steps_and_slopes_are_told_apart() {
    let mut game = Game::new();
    game.pen(B, 2.0);
    assert_separated(&mut game, B, "a wall", None, B);

    let mut game = Game::new();
    game.spawn(slab(at(12.0, 0.0), Vec2::splat(2.0)));
    assert_separated(&mut game, at(12.0, 0.0), "a gap with no floor", None, at(10.0, 0.0));

    let mut game = Game::new();
    let terrace = game.spawn(standing(Vec3::ZERO, Vec3::new(2.0, 0.55, 2.0)));
    assert_separated(
        &mut game,
        Vec3::Y * 0.55,
        "step of 0.55 m, limit 0.40",
        Some(terrace),
        Vec3::ZERO,
    );

    let mut game = Game::new();
    game.spawn(standing(at(2.0, 0.0), Vec3::new(4.0, 2.0, 4.0)));
    let steep = game.spawn(ramp(at(-2.0 / 50_f32.to_radians().tan(), 0.0), Vec3::Y * 2.0, 3.0));
    assert_separated(
        &mut game,
        Vec3::new(2.0, 2.0, 0.0),
        "slope of 50°, limit 45°",
        Some(steep),
        at(-2.0, 0.0),
    );
}

#[test]
fn a_line_stops_at_the_first_thing_that_it_meets() {
    let mut game = door();
    let view = game.settle().view();
    let eye = Vec3::new(-6.0, 3.0, 0.0);
    assert!(
        view.raycast(eye, Vec3::new(6e3, -6e3 - 3.0, 0.0)).unwrap().distance(at(-3.0, 0.0)) < 0.01
    );
    assert!(view.raycast(eye, at(5.8, 0.0)).unwrap().distance(Vec3::new(-0.1, 1.5, 0.0)) < 0.01);
    for to in [eye, eye + Vec3::X * 1e30, Vec3::NAN, Vec3::INFINITY] {
        assert_eq!(view.raycast(eye, to), None);
    }
}
