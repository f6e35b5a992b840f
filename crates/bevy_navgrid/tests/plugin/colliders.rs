//! Which colliders count, and that their changes are followed.

use std::f32::consts::PI;

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn is_open(game: &mut Game) -> bool {
    game.settle().view().is_reachable(A, B)
}

#[test]
fn sensors_are_neither_walls_nor_floors() {
    let mut game = Game::new();
    let curtain = game.spawn((standing(Vec3::ZERO, Vec3::new(2.0, 3.0, 20.0)), Sensor));
    game.spawn((slab(Vec3::Y * 3.0, Vec2::splat(20.0)), Sensor));
    assert_near(game.settle().path(A, B).unwrap().length(), 16.0, 1e-3);
    assert!(game.cells().iter().all(|cell| cell.position.y < 0.1));
    game.entity(curtain).remove::<Sensor>();
    assert!(!is_open(&mut game));
    game.entity(curtain).insert(Sensor);
    assert!(is_open(&mut game));
}

#[test]
fn disabled_colliders_do_not_block() {
    let mut game = Game::new();
    game.divide(&[(0.0, 2.0)]);
    let body = game.spawn((STATIC, Transform::default()));
    let door = game.spawn((wall(0.0, -1.0, 1.0), ColliderDisabled, ChildOf(body)));
    assert!(is_open(&mut game));
    game.entity(door).remove::<ColliderDisabled>();
    assert!(!is_open(&mut game));
    game.entity(body).insert(RigidBodyDisabled);
    assert!(is_open(&mut game));
    game.entity(body).remove::<RigidBodyDisabled>();
    assert!(!is_open(&mut game));
    game.entity(door).insert(Disabled);
    assert!(is_open(&mut game));
    game.entity(door).remove::<Disabled>();
    assert!(!is_open(&mut game));
}

#[test]
fn a_late_grandchild_blocks_and_goes_with_its_parent() {
    let mut game = Game::new();
    let parent = game.spawn((DynamicObstacle::default(), Transform::from_xyz(3.0, 0.0, 0.0)));
    game.run(10);
    let child = game.spawn((Transform::default(), ChildOf(parent)));
    game.spawn((block(Vec3::new(-3.0, 1.25, 0.0), Vec3::new(0.5, 2.5, 12.0)), ChildOf(child)));
    assert!(crossing(game.settle().walkable_path(A, B).points()).abs() > 6.34);
    game.entity(parent).despawn();
    assert_near(game.settle().path(A, B).unwrap().length(), 16.0, 1e-3);
}

#[test]
fn a_parents_scale_and_turn_count() {
    let mut game = Game::new();
    let parent = game.spawn(Transform::from_scale(Vec3::splat(2.0)));
    game.spawn((block(Vec3::new(2.0, 0.5, 0.0), Vec3::ONE), ChildOf(parent)));
    let around = |x: f32, half: f32| Bounds::around(at(x, 0.0), Vec3::new(half, 0.5, half));
    for x in [4.0, -4.0] {
        let view = game.settle().view();
        assert_eq!(view.cells_in(around(x, 1.25)).count(), 0);
        assert!(view.cell_at(at(x + 1.6, 0.0)).is_some() && view.is_area_clear(around(-x, 2.0)));
        game.get_mut::<Transform>(parent).rotate_y(PI);
    }
}

#[test]
fn what_a_collider_is_attached_to_decides_whether_it_counts() {
    let blocks = |dress: fn(&mut EntityWorldMut)| {
        let mut game = Game::new();
        let parent = game.spawn(Transform::default());
        game.spawn((wall(0.0, -10.0, 10.0), ChildOf(parent)));
        assert!(!is_open(&mut game));
        dress(&mut game.entity(parent));
        !is_open(&mut game)
    };
    assert!(blocks(|parent| _ = parent.insert(STATIC)));
    assert!(blocks(|parent| _ = parent.insert((KINEMATIC, DynamicObstacle::default()))));
    #[cfg(feature = "rapier")]
    assert!(blocks(|parent| _ =
        parent.insert((KinematicCharacterController::default(), DynamicObstacle::default()))));
    assert!(!blocks(|parent| _ = parent.insert(RigidBody::Dynamic)));
    assert!(!blocks(|parent| _ = parent.insert(KINEMATIC)));
    #[cfg(feature = "rapier")]
    assert!(!blocks(|parent| _ = parent.insert(KinematicCharacterController::default())));
    assert!(!blocks(|parent| _ = parent.insert((NavAgent::default(), DynamicObstacle::default()))));
    assert!(!blocks(|parent| _ = parent.insert(NavIgnore)));
}

#[test]
#[cfg(feature = "rapier")]
fn edits_in_place_are_followed() {
    let mut game = Game::with(
        settings().with_scan(ScanSettings::default().with_groups(Group::GROUP_1.bits())),
    );
    let wall = game.spawn((
        wall(0.0, -10.0, 10.0),
        STATIC,
        CollisionGroups::new(Group::GROUP_2, Group::ALL),
    ));
    assert!(is_open(&mut game));
    game.get_mut::<CollisionGroups>(wall).memberships = Group::GROUP_1;
    assert!(!is_open(&mut game));
    *game.get_mut::<RigidBody>(wall) = KINEMATIC;
    assert!(is_open(&mut game));
    *game.get_mut::<RigidBody>(wall) = STATIC;
    assert!(!is_open(&mut game));
    game.settings().scan.groups = Group::GROUP_3.bits();
    assert!(is_open(&mut game));
    game.entity(wall).remove::<CollisionGroups>();
    assert!(!is_open(&mut game));
    game.get_mut::<Collider>(wall).as_cuboid_mut().unwrap().set_half_extents(Vec3::ONE);
    assert!(is_open(&mut game));
}

#[test]
fn new_layers_bodies_and_shapes_are_followed() {
    let mut game = Game::with(settings().with_scan(ScanSettings::default().with_groups(0b101)));
    let wall = game.spawn((wall(0.0, -10.0, 10.0), STATIC, in_layers(0b010)));
    assert!(is_open(&mut game));
    game.entity(wall).insert(in_layers(0b110));
    assert!(!is_open(&mut game));
    game.entity(wall).insert(KINEMATIC);
    assert!(is_open(&mut game));
    game.entity(wall).insert(STATIC);
    assert!(!is_open(&mut game));
    game.settings().scan.groups = 0b001;
    assert!(is_open(&mut game));
    game.entity(wall).insert(in_layers(0b001));
    assert!(!is_open(&mut game));
    game.entity(wall).insert(shapes::ball(1.0));
    assert!(is_open(&mut game));
}

#[test]
fn a_static_collider_in_a_large_level_is_followed_within_the_stated_delay() {
    let mut game = Game::new();
    for index in 0..9000 {
        game.spawn(block(
            Vec3::new((index % 100) as f32 * 0.1, -5.0, (index / 100) as f32 * 0.1),
            Vec3::splat(0.05),
        ));
    }
    let wall = game.spawn(wall(15.0, -10.0, 10.0));
    assert!(is_open(&mut game));
    game.move_to(wall, Vec3::Y * 1.25);
    game.run_until(3, |game| !game.view().is_reachable(A, B));
    // A request does not wait for the sweep's turn.
    for (x, outcome) in
        [(15.0, Seen::Found), (0.0, Seen::Failed(PathError::NoPath)), (15.0, Seen::Found)]
    {
        game.move_to(wall, Vec3::new(x, 1.25, 0.0));
        let asker = game.spawn(PathRequest::new(A, B));
        game.step();
        assert_eq!(game.events(asker), [outcome]);
    }
}

#[test]
#[cfg(feature = "rapier")]
fn only_the_chosen_rapier_context_is_scanned() {
    let mut game = Game::new();
    let other = game.spawn(RapierContextSimulation::default());
    game.spawn((floor(20.0), RapierContextEntityLink(other)));
    game.spawn((wall(0.0, -10.0, 10.0), RapierContextEntityLink(other)));
    assert!(is_open(&mut game));
    game.entity(other).insert(NavContext);
    assert!(!is_open(&mut game));
}

#[test]
fn a_door_that_is_a_body_with_child_colliders_moves() {
    for body in [STATIC, KINEMATIC] {
        let mut game = Game::new();
        game.divide(&[(0.0, 2.0)]);
        let door = game.spawn((body, DynamicObstacle::default()));
        game.spawn((wall(0.0, -1.0, 1.0), ChildOf(door)));
        game.run(30);
        assert!(!is_open(&mut game));
        game.move_to(door, at(0.0, 3.0));
        game.run(30);
        assert_eq!(game.position(door), at(0.0, 3.0));
        game.settle().walkable_path(A, B);
    }
}
