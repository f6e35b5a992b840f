//! What only Avian has.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_navgrid::prelude::*;

use crate::support::{A, B, Game, Seen, assert_near, at, avian::physics, crossing, settings};

fn game_with(plugin: NavGridPlugin) -> Game {
    let mut game = Game::with_plugins((physics(), plugin));
    game.spawn((RigidBody::Static, block(Vec3::Y * -0.1, Vec3::new(20.0, 0.2, 20.0))));
    game
}

fn game() -> Game {
    game_with(NavGridPlugin::avian(settings()))
}

fn block(center: Vec3, size: Vec3) -> (Collider, Transform) {
    (Collider::cuboid(size.x, size.y, size.z), Transform::from_translation(center))
}

fn walker(from: Vec3, to: Vec3) -> impl Bundle {
    (
        (RigidBody::Kinematic, Collider::capsule(0.4, 1.0)),
        (NavAgent::default().with_origin_height(0.9), NavTarget::point(to)),
        Transform::from_translation(from + Vec3::Y * 0.9),
    )
}

#[test]
fn the_grid_waits_for_a_collider_whose_mesh_is_loading() {
    let mut game = game();
    let mesh = game.world().resource::<Assets<Mesh>>().reserve_handle();
    game.spawn((Mesh3d(mesh.clone()), ColliderConstructor::TrimeshFromMesh));
    let asker = game.spawn(PathRequest::new(A, B));
    game.run(30);
    assert_eq!(game.status().waiting_for.as_deref(), Some("a collider constructor"));
    let mut meshes = game.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.insert(&mesh, Cuboid::new(0.2, 5.0, 12.0).into()).unwrap();
    assert_eq!(game.settle().events(asker), [Seen::Found]);
    assert!(crossing(game.get::<NavPath>(asker).points()).abs() > 6.3);
}

/// The build with both engines has Avian's scenes, for which it needs their spawner.
#[test]
#[cfg(not(feature = "rapier"))]
fn the_grid_waits_for_the_colliders_of_a_hierarchy() {
    let mut game = game();
    let mesh = game.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::new(0.2, 5.0, 4.0));
    game.settle().spawn((
        ColliderConstructorHierarchy::new(ColliderConstructor::ConvexHullFromMesh),
        Transform::from_scale(Vec3::new(1.0, 1.0, 3.0)),
        children![Mesh3d(mesh)],
    ));
    let asker = game.spawn(PathRequest::new(A, B));
    assert_eq!(game.settle().events(asker), [Seen::Found]);
    assert!(crossing(game.get::<NavPath>(asker).points()).abs() > 6.3);
}

#[test]
fn a_level_that_stands_still_is_scanned_once_though_avian_rewrites_it() {
    let mut game = game();
    let turn = Quat::from_euler(EulerRot::YXZ, 0.7, 0.2, 0.1);
    let parent =
        Transform::from_xyz(1.3, 0.1, -2.7).with_rotation(turn).with_scale(Vec3::splat(1.37));
    let parent = game.spawn(parent);
    for nth in 0..8 {
        let (collider, place) = block(at(nth as f32 * 0.77 - 3.0, 0.31), Vec3::splat(0.5));
        game.spawn((RigidBody::Static, collider, place.with_rotation(turn), ChildOf(parent)));
    }
    game.step();
    let scanned = game.stats().columns_scanned;
    game.run(30);
    assert!(scanned > 0 && game.stats().columns_scanned == scanned, "{scanned}");
}

#[test]
fn a_wall_is_followed_when_its_position_is_written() {
    let mut game = game();
    let wall = game.spawn((RigidBody::Static, block(at(15.0, 0.0), Vec3::new(0.2, 5.0, 20.0))));
    game.run(5);
    assert!(game.view().is_reachable(A, B));
    game.get_mut::<Position>(wall).x = 0.0;
    game.run_until(5, |game| !game.view().is_reachable(A, B));
}

#[test]
fn a_character_pushes_a_light_crate_and_not_a_heavy_one() {
    for (mass, is_pushed) in [(0.5, true), (5000.0, false)] {
        let mut game = game();
        let size = Vec3::new(1.0, 1.0, 3.0);
        let load = game.spawn((RigidBody::Dynamic, block(Vec3::Y * 0.5, size), Mass(mass)));
        let agent = game.spawn(walker(at(-3.0, 0.0), at(3.0, 0.0)));
        let trail = game.trail(agent, 110);
        assert_eq!(game.position(load).x > 1.0, is_pushed, "{}", game.position(load));
        assert!(game.position(load).x - game.position(agent).x > 0.85);
        assert!(trail.iter().all(|feet| feet.y < 0.05), "it climbed the crate");
    }
}

#[test]
fn a_character_meets_only_what_its_layers_do() {
    for (filters, passes) in [(0b011, false), (0b001, true)] {
        let mut game = game();
        let fence = block(Vec3::ZERO, Vec3::new(0.2, 5.0, 20.0));
        game.spawn((fence, NavIgnore, CollisionLayers::new(0b010, LayerMask::ALL)));
        let agent = game.spawn(walker(at(-2.0, 0.0), at(2.0, 0.0)));
        game.entity(agent).insert(CollisionLayers::new(0b100, filters));
        game.run(120);
        assert_eq!(game.feet(agent).x > 0.0, passes, "{}", game.feet(agent));
    }
}

#[test]
fn a_character_whose_collider_is_on_a_child_falls_and_stands_on_that() {
    let mut game = game();
    let agent = game.spawn((
        (RigidBody::Kinematic, NavAgent::default(), Transform::from_xyz(0.0, 4.0, 0.0)),
        children![
            (Collider::sphere(3.0), Sensor),
            (Collider::capsule(0.4, 1.0), Transform::from_xyz(0.0, 0.9, 0.0))
        ],
    ));
    let frames = game.run_until(120, |game| game.position(agent).y < 0.03);
    assert_near(frames as f32 / 60.0, (2.0 * 4.0 / 9.81_f32).sqrt(), 0.1);
    game.run(10);
    let rest = game.position(agent);
    game.run(60);
    assert!(rest.y >= 0.0 && game.position(agent) == rest, "{rest} {}", game.position(agent));
}

#[test]
fn a_character_falls_when_its_floor_goes() {
    let mut game = game();
    let shelf = game.spawn(block(Vec3::Y * 3.0, Vec3::new(4.0, 0.2, 4.0)));
    let agent = game.spawn(walker(Vec3::Y * 3.1, Vec3::Y * 3.1));
    game.run(20);
    assert_near(game.feet(agent).y, 3.1, 0.03);
    game.entity(shelf).despawn();
    game.run(70);
    assert_near(game.feet(agent).y, 0.0, 0.03);
}

#[test]
fn a_character_keeps_its_speed_in_any_schedule_and_when_it_is_interpolated() {
    for (is_fixed, is_smoothed) in [(false, false), (false, true), (true, false), (true, true)] {
        let plugin = NavGridPlugin::avian(settings());
        let plugin = if is_fixed { plugin.with_agent_schedule(FixedUpdate) } else { plugin };
        for hertz in [25.0, 144.0] {
            let mut game = game_with(plugin.clone()).at_hertz(hertz);
            let agent = game.spawn(walker(at(-4.0, 0.0), at(4.0, 0.0)));
            if is_smoothed {
                game.entity(agent).insert(TransformInterpolation);
            }
            assert_near(game.walk(agent, 500).len() as f32 / hertz, 2.8, 0.15);
        }
    }
}

#[test]
fn a_character_on_a_tile_map_stands_on_its_cells_and_is_stopped_by_colliders() {
    let mut game = Game::with_plugins((NavGridPlugin::tile_map(settings()), physics()));
    let mut columns = (-40..40).flat_map(|x| (-8..8).map(move |z| IVec2::new(x, z)));
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    grid.edit(|map| columns.try_for_each(|column| map.set_cell(column, Floor::at(0.0)))).unwrap();
    let fence = game.spawn(block(Vec3::ZERO, Vec3::new(0.2, 5.0, 20.0)));
    let agent = game.spawn(walker(at(-2.0, 0.0), at(2.0, 0.0)));
    assert!(game.trail(agent, 90).iter().all(|feet| feet.x < -0.45 && feet.y.abs() < 0.05));
    game.entity(fence).despawn();
    game.walk(agent, 400);
}

#[test]
fn a_character_rests_against_a_wall_that_the_grid_does_not_know() {
    for hertz in [60.0, 144.0] {
        let mut game = game().at_hertz(hertz);
        game.spawn((RigidBody::Kinematic, block(Vec3::ZERO, Vec3::new(0.2, 5.0, 20.0))));
        let agent = game.spawn(walker(at(-2.0, 0.0), at(3.0, 1.0)));
        let trail = game.trail(agent, 2 * hertz as u32);
        assert!(trail.iter().all(|feet| feet.x < -0.499) && game.feet(agent).x > -0.52);
    }
}
