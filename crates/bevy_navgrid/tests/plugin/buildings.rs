//! What any building has: tight doors, flush water, decks and links near panes.

use fastrand::Rng;

use crate::{random_levels::between, support::*};

#[test]
fn every_kind_of_body_walks_through_a_door_of_90_cm_at_any_angle() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let frame = Transform::from_translation(at(random.f32(), random.f32()))
            .with_rotation(Quat::from_rotation_y(between(&mut random, 0.0, 6.3)));
        let (mut game, thickness) = (Game::new(), [0.05, 0.3, 3.0, 0.15][seed as usize % 4]);
        for side in [-1.0, 1.0] {
            let (collider, place) = standing(at(0.0, side * 8.45), Vec3::new(thickness, 2.5, 16.0));
            game.spawn((collider, frame * place));
        }
        let [start, goal] =
            [at(-4.0, 2.0), at(4.0, between(&mut random, -3.0, 3.0))].map(|end| frame * end);
        let length = game.settle().walkable_path(start, goal).length();
        let agent = game.sent(WAYS[seed as usize % 3], start, NavTarget::point(goal));
        let frames = game.walk(agent, 600).len() as f32;
        assert_eq!(game.events(agent), [Seen::Arrived], "seed {seed}");
        assert!(frames / 60.0 < length / NavAgent::default().speed + 1.5, "seed {seed}: {frames}");
    }
}

fn with_strip(floor_area: NavArea, strip_area: NavArea) -> Game {
    let mut game = Game::empty(settings());
    game.settings()
        .grid
        .areas
        .extend([("grass".into(), Cost::Times(1.0)), ("water".into(), Cost::Impassable)]);
    game.spawn((floor(20.0), floor_area));
    game.spawn((slab(Vec3::ZERO, Vec2::new(4.0, 20.0)), strip_area));
    game.settle();
    game
}

#[test]
fn of_two_flush_areas_the_smaller_counts_unless_a_priority_says_otherwise() {
    let [grass, water] = ["grass", "water"].map(NavArea::new);
    assert_eq!(with_strip(grass.clone(), water.clone()).path(A, B), Err(PathError::NoPath));
    let causeway = with_strip(water.clone(), grass.clone());
    assert!(causeway.path(at(0.0, -8.0), at(0.0, 8.0)).is_ok());
    assert_eq!(causeway.path(A, B), Err(PathError::InvalidStart));
    assert!(with_strip(grass.with_priority(1), water).path(A, B).is_ok());
}

#[test]
fn a_priority_that_is_edited_takes_effect_and_may_yield_to_plain_ground() {
    let mut game = Game::new();
    let strip = game.spawn((slab(Vec3::ZERO, Vec2::new(4.0, 20.0)), NavArea::new("swamp")));
    assert!(game.settle().path(A, B).unwrap().cost() > 20.0);
    game.get_mut::<NavArea>(strip).priority = -1;
    assert_near(game.settle().path(A, B).unwrap().cost(), 16.0, 0.01);
}

#[test]
fn an_area_that_the_scan_cannot_see_is_warned_of() {
    let mut game = Game::new();
    let strip = game.spawn((slab(Vec3::ZERO, Vec2::new(0.1, 20.0)), NavArea::new("swamp")));
    game.settle().assert_warned(strip, &["swamp", "0.10 m wide", "CostZone"]);
    let mut game = Game::new();
    let pond = game.spawn((floor(4.0), Sensor, NavArea::new("swamp")));
    game.settle().assert_warned(pond, &["Sensor", "CostZone"]);
}

#[test]
fn a_fixed_area_may_cut_the_banks_under_a_bridge_at_any_height() {
    for bottom in [-1.0, -2.0, -2.6, -3.0, -3.4, -5.0] {
        let area =
            ScanArea::Fixed(Bounds::new(Vec3::new(-14.0, bottom, -6.0), Vec3::new(14.0, 3.0, 6.0)));
        let mut game = Game::empty(settings().with_scan(ScanSettings::default().with_area(area)));
        game.spawn(slab(Vec3::ZERO, Vec2::new(16.0, 4.0)));
        for side in [-1.0, 1.0] {
            game.spawn(slab(at(side * 11.0, 0.0), Vec2::new(6.0, 12.0)));
            game.spawn(ramp(Vec3::Y * -4.0, at(side * 8.0, 0.0), 12.0));
        }
        assert_near(
            game.settle().walkable_path(at(-11.0, 0.0), at(11.0, 0.0)).length(),
            22.0,
            0.01,
        );
    }
}

#[test]
fn a_fixed_area_that_misses_the_level_is_warned_of() {
    let area = ScanArea::Fixed(Bounds::around(Vec3::Y * 20.0, Vec3::splat(5.0)));
    let mut game = Game::with(settings().with_scan(ScanSettings::default().with_area(area)));
    game.settle().assert_warned(None, &["scan.area", "no walkable floor"]);
}

#[test]
fn a_pane_that_changes_no_cell_still_cuts_a_link_off() {
    let mut game = Game::empty(settings());
    game.spawn(slab(at(-5.0, 0.0), Vec2::splat(10.0)));
    game.spawn(slab(at(15.0, 0.0), Vec2::splat(10.0)));
    let link = game.spawn(NavLink::one_way(at(0.8, 0.0), at(12.0, 0.0)));
    let asker = game.spawn(PathRequest::new(at(-5.0, 0.0), at(15.0, 0.0)));
    game.settle();
    let pane = game.spawn(obstacle(standing(at(0.5, 0.0), Vec3::new(0.04, 3.0, 10.0))));
    game.assert_same_as_fresh();
    assert_eq!(game.events(asker), [Seen::Found, Seen::Blocked]);
    assert_eq!(game.get::<NavLinkStatus>(link).state, Some(LinkState::NoFloorAtStart));
    game.entity(pane).despawn();
    assert!(game.settle().path(at(-5.0, 0.0), at(15.0, 0.0)).is_ok());
    assert_eq!(game.get::<NavLinkStatus>(link).state, Some(LinkState::Connected));
}
