//! Where Bevy's transforms and queries tell another story than physics does.

use bevy::{ecs::entity_disabling::Disabled, transform::systems::mark_dirty_trees};

use crate::support::*;

fn is_open(game: &mut Game, place: Vec3) -> bool {
    game.settle()
        .view()
        .cell_at(place)
        .is_some_and(|cell| game.view().cell_info(cell).unwrap().position.y < 0.1)
}

#[test]
fn a_collider_with_no_transform_is_at_its_body_and_moves_with_it() {
    let mut game = Game::new();
    let body = game.spawn((
        STATIC,
        Transform::from_xyz(5.0, 1.0, 5.0),
        children![shapes::cuboid(1.0, 1.0, 1.0)],
    ));
    assert_eq!([Vec3::ZERO, at(5.0, 5.0)].map(|place| is_open(&mut game, place)), [true, false]);
    game.move_to(body, Vec3::new(-5.0, 1.0, 5.0));
    assert_eq!([at(5.0, 5.0), at(-5.0, 5.0)].map(|place| is_open(&mut game, place)), [true, false]);
    game.walkable_path(at(-8.0, 5.0), at(8.0, 5.0));
}

#[test]
fn in_a_fixed_schedule_things_are_at_their_true_places_at_once() {
    let plugin = NavGridPlugin::new(settings()).with_sync_schedule(FixedUpdate);
    let mut game = Game::with_plugins((physics(), plugin));
    game.set_frame_time(0.05);
    let root = game.spawn((Transform::from_xyz(3.0, 0.0, 0.0), children![floor(30.0)]));
    game.settle();
    game.spawn((wall(-3.0, -5.0, 5.0), ChildOf(root)));
    game.spawn((CostZone::circle(1.0, 2.0), Transform::from_xyz(12.0, 0.0, 12.0)));
    let asker = game.spawn(PathRequest::new(at(-2.0, 3.0), at(2.0, 3.0)));
    game.world_mut().resource_mut::<Log>().changes.clear();
    game.settle();
    assert_eq!(game.events(asker), [Seen::Found]);
    assert!(crossing(game.get::<NavPath>(asker).points()) > 5.0);
    assert_eq!(
        game.log()
            .changes
            .iter()
            .map(|change| change.revision)
            .collect::<std::collections::HashSet<_>>()
            .len(),
        1
    );
}

#[test]
fn a_wall_counts_unless_it_is_itself_disabled_or_gone() {
    #[derive(Component)]
    struct Asleep;
    let mut game = Game::with_plugins((
        |app: &mut App| app.world_mut().register_disabling_component::<Asleep>(),
        physics(),
        NavGridPlugin::new(settings()),
    ));
    game.spawn(floor(20.0));
    let parent = game.spawn(Transform::default());
    let wall = game.spawn((wall(0.0, -10.0, 10.0), ChildOf(parent)));
    game.settle().entity(parent).insert(Disabled);
    assert_eq!(game.settle().path(A, B), Err(PathError::NoPath));

    game.entity(wall).insert(Asleep);
    assert!(game.settle().path(A, B).is_ok());
    #[cfg(feature = "rapier")]
    game.assert_warned(wall, &["disabled", "ColliderDisabled"]);
    game.entity(wall).remove::<Asleep>();
    assert_eq!(game.settle().path(A, B), Err(PathError::NoPath));
    game.entity(wall).insert(Asleep);
    game.entity(wall).despawn();
    assert!(game.settle().path(A, B).is_ok());
}

#[test]
#[cfg(feature = "rapier")]
fn a_body_under_a_turned_parent_is_warned_of() {
    let mut game = Game::new();
    let parent = game.spawn(Transform::from_rotation(Quat::from_rotation_y(1.0)));
    let body = game.spawn((STATIC, wall(4.0, -1.0, 1.0), ChildOf(parent)));
    game.settle().assert_warned(body, &["turned or scaled parent"]);
}

#[test]
fn a_game_may_order_a_system_against_the_marking_of_dirty_trees() {
    let mut game = Game::new();
    game.add_systems(PostUpdate, (|| {}).before(mark_dirty_trees));
    assert!(game.settle().path(A, B).is_ok());
}
