//! The plugin's test of Rapier's async colliders. It is here because only the examples turn them on.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::Launch;

#[test]
fn a_request_waits_for_a_scene_whose_walls_load_late() {
    let mut app = Launch::HEADLESS.app("test");
    let settings = NavGridSettings::default().with_execution(Execution::inline());
    app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::new(settings)));
    app.finish();
    let world = app.world_mut();
    let scene = world.resource::<Assets<WorldAsset>>().reserve_handle();
    world.spawn((Collider::cuboid(10.0, 0.1, 10.0), Transform::from_xyz(0.0, -0.1, 0.0)));
    world.spawn((WorldAssetRoot(scene.clone()), AsyncSceneCollider::default()));
    let request = world.spawn(PathRequest::new(Vec3::X * -8.0, Vec3::X * 8.0)).id();
    (0..30).for_each(|_| app.update());
    assert!(app.world().get::<NavPath>(request).is_none());
    assert_eq!(
        app.world().resource::<NavGridStatus>().waiting_for.as_deref(),
        Some("an async collider")
    );

    let (mut walls, mesh) =
        (World::new(), app.world_mut().add_asset(Mesh::from(Cuboid::new(0.2, 5.0, 12.0))));
    walls.spawn((Name::new("Wall"), Mesh3d(mesh)));
    app.world_mut()
        .resource_mut::<Assets<WorldAsset>>()
        .insert(&scene, WorldAsset::new(walls))
        .unwrap();
    (0..30).for_each(|_| app.update());
    let path = app.world().get::<NavPath>(request).unwrap();
    assert!(path.points().iter().any(|point| point.z.abs() > 6.3), "{path:?}");
}

#[test]
fn an_async_collider_that_has_failed_or_is_ignored_is_not_waited_for() {
    let mut app = Launch::HEADLESS.app("test");
    let settings = NavGridSettings::default().with_execution(Execution::inline());
    app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::new(settings)));
    app.finish();
    let world = app.world_mut();
    let never = world.resource::<Assets<Mesh>>().reserve_handle();
    let missing = world.resource::<AssetServer>().load("missing.glb#Mesh0/Primitive0");
    let empty = world.add_asset(Mesh::new(default(), default()));
    world.spawn((Collider::cuboid(10.0, 0.1, 10.0), Transform::from_xyz(0.0, -0.1, 0.0)));
    world.spawn((
        NavIgnore,
        Transform::default(),
        children![(Mesh3d(never), AsyncCollider::default())],
    ));
    world.spawn_batch([missing, empty].map(|mesh| (Mesh3d(mesh), AsyncCollider::default())));
    let is_ready = |_| {
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(2));
        app.world().resource::<NavGridStatus>().ready
    };
    assert!((0..2000).any(is_ready));
}
