//! First frames, loading screens, second levels and new settings.

use crate::support::*;

#[test]
fn a_request_made_in_startup_waits_for_the_level_however_physics_runs() {
    for pace in ["usual", "fixed", "paused"] {
        let mut game = match pace {
            "fixed" => Game::with_plugins((fixed_physics(), NavGridPlugin::default())),
            _ => Game::with_plugins((physics(), NavGridPlugin::default())),
        };
        game.insert_resource(Time::<Fixed>::from_hz(10.0));
        let asker = game.spawn(());
        game.add_systems(Startup, move |mut commands: Commands| {
            commands.queue(move |world: &mut World| pause_physics(world, pace == "paused"));
            commands.spawn(floor(20.0));
            // Physics bakes the scale in only when it runs.
            commands.spawn((
                shapes::cuboid(0.1, 1.25, 1.0),
                Transform::from_xyz(0.0, 1.25, 0.0).with_scale(Vec3::new(1.0, 1.0, 6.0)),
            ));
            commands.entity(asker).insert(PathRequest::new(A, B));
        });
        assert_eq!(game.path(A, B), Err(PathError::NotReady));
        assert_eq!(game.settle().events(asker), [Seen::Found], "{pace}");
        assert!(crossing(game.get::<NavPath>(asker).points()).abs() > 6.3, "{pace}");
        let door = game.spawn(obstacle(wall(4.0, -10.0, 10.0)));
        assert_eq!(game.settle().path(A, B), Err(PathError::NoPath));
        game.world_mut().resource_mut::<Time<Virtual>>().pause();
        game.move_to(door, Vec3::Y * 10.0);
        assert!(game.settle().path(A, B).is_ok());
    }
}

#[test]
fn a_hold_keeps_requests_waiting_for_every_level() {
    #[derive(Resource, Default)]
    struct Runs(u32);
    let mut game = Game::empty(settings());
    game.init_resource::<Runs>()
        .add_systems(Update, (|mut runs: ResMut<Runs>| runs.0 += 1).run_if(nav_ready));
    for _level in 0..2 {
        let level = game.spawn((Transform::default(), NavHold));
        game.spawn((floor(20.0), ChildOf(level)));
        let asker = game.spawn(PathRequest::new(A, B));
        game.step();
        let runs = game.world().resource::<Runs>().0;
        game.run(20);
        assert_eq!((game.events(asker), game.path(A, B)), (vec![], Err(PathError::NotReady)));
        assert_eq!(
            (game.world().resource::<Runs>().0, game.status().waiting_for.as_deref()),
            (runs, Some("a `NavHold`"))
        );
        game.spawn((wall(0.0, -6.0, 6.0), ChildOf(level)));
        game.entity(level).remove::<NavHold>();
        assert_eq!(game.settle().events(asker), [Seen::Found]);
        assert!(game.get::<NavPath>(asker).length() > 20.0);
        game.run(70);
        assert!(game.world().resource::<Runs>().0 > runs && game.stats().memory_bytes > 20_000);

        game.entity(level).despawn();
        game.run(70);
        assert!(!game.status().ready && game.view().walkable_cells() == 0);
        assert!(game.stats().memory_bytes < 1000, "{}", game.stats().memory_bytes);
    }
}

#[test]
fn a_level_swapped_within_a_frame_is_not_ready_until_it_is_scanned() {
    let mut game =
        Game::empty(settings().with_execution(Execution::inline().with_tiles_per_frame(2)));
    let old = game.spawn(floor(20.0));
    game.settle().entity(old).despawn();
    game.spawn(floor(30.0));
    game.step();
    assert_eq!(game.path(A, B), Err(PathError::NotReady));
    let mut progress = Vec::new();
    game.run_until(100, |game| {
        progress.push(game.status().progress);
        game.status().ready
    });
    assert!(progress.len() > 10 && progress.is_sorted() && progress[0] < 0.3, "{progress:?}");
    assert!(game.path(A, at(14.0, 14.0)).is_ok());
}

#[test]
fn the_old_grid_answers_and_stays_current_while_new_settings_are_built() {
    let mut game =
        Game::with(settings().with_execution(Execution::inline().with_tiles_per_frame(4)));
    game.settle().settings().grid.cell_size = 0.05;
    game.run(2);
    game.spawn(obstacle(wall(0.0, -3.0, 3.0)));
    let asker = game.spawn(PathRequest::new(A, B));
    game.run_until(10, |game| !game.events(asker).is_empty());
    assert!(game.status().rebuilding && game.status().ready && game.view().cell_size() == 0.25);
    assert!(game.get::<NavPath>(asker).length() > 17.0);
    let revision = game.grid().revision();
    game.assert_same_as_fresh();
    assert!(game.view().cell_size() == 0.05 && game.grid().revision() > revision);
}

#[test]
fn zones_and_links_survive_new_settings() {
    let mut game = Game::new();
    game.spawn(CostZone::rectangle(Vec2::new(1.0, 30.0), Cost::Impassable));
    game.spawn(NavLink::one_way(at(-3.0, 0.0), at(3.0, 0.0)));
    game.settle().settings().grid.cell_size = 0.5;
    game.assert_same_as_fresh();
    assert_eq!(
        (game.path(A, B).unwrap().links().len(), game.path(B, A)),
        (1, Err(PathError::NoPath))
    );
}

#[test]
fn everything_can_run_on_the_fixed_schedule() {
    let plugin = NavGridPlugin::new(settings())
        .with_agent_schedule(FixedUpdate)
        .with_sync_schedule(FixedUpdate);
    let mut game = Game::with_plugins((fixed_physics(), plugin));
    game.insert_resource(Time::<Fixed>::from_hz(25.0));
    game.spawn(floor(20.0));
    game.spawn(wall(0.0, -6.0, 6.0));
    let agent = game.agent(A, B);
    let trail = game.walk(agent, 500);
    game.assert_walkable(&trail);
}

#[test]
fn quitting_mid_scan_cancels_the_scan() {
    use std::sync::Arc;

    let mut game = Game::empty(NavGridSettings::default());
    let (collider, transform) = floor(1400.0);
    let shape = Arc::downgrade(&shape_of(&collider).0);
    game.spawn((collider, transform));
    game.run_until(5000, |game| game.status().progress > 0.0);
    assert!(game.status().progress < 0.2);
    drop(game);
    // The whole scan would hold the shape for far longer.
    let is_freed = |_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        shape.strong_count() == 0
    };
    assert!((0..300).any(is_freed));
}
