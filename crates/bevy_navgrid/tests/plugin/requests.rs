//! Every request ends in one outcome, unless it is cancelled.

use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};

use crate::support::*;

/// One search a frame.
fn slow() -> NavGridSettings {
    let mut settings = settings();
    settings.execution.nodes_per_frame = 1;
    settings
}

fn frame_of_first(game: &Game, entity: Entity) -> u32 {
    game.log().events.iter().find(|event| event.0 == entity).unwrap().2
}

#[test]
fn a_request_is_answered_off_the_main_thread_as_find_path_would() {
    let mut game = Game::with(NavGridSettings::default());
    game.divide(&[(7.0, 2.0)]);
    let asker = game.settle().spawn(PathRequest::new(A, B));
    game.step();
    assert_eq!(game.events(asker).is_empty(), bevy::tasks::cfg::multi_threaded!());
    assert_eq!(game.settle().events(asker), [Seen::Found]);
    assert_eq!(game.walkable_path(A, B), **game.get::<NavPath>(asker));

    game.get_mut::<PathRequest>(asker).query.goal = at(50.0, 0.0);
    assert_eq!(game.settle().events(asker), [Seen::Found, Seen::Failed(PathError::InvalidGoal)]);
    assert!(
        game.entity(asker).contains::<PathRequest>() && !game.entity(asker).contains::<NavPath>()
    );
}

#[test]
fn a_request_waits_for_the_edits_made_before_it() {
    for execution in [Execution::inline().with_tiles_per_frame(1), Execution::default()] {
        let mut game = Game::with(settings().with_execution(execution));
        game.settle().spawn(obstacle(wall(0.0, -10.0, 10.0)));
        let asker = game.spawn(PathRequest::new(A, B));
        assert_eq!(game.settle().events(asker), [Seen::Failed(PathError::NoPath)]);
    }
}

#[test]
fn only_the_newest_request_of_a_living_entity_is_answered() {
    for settings in [slow(), NavGridSettings::default()] {
        let mut game = Game::with(settings);
        game.divide(&[(7.0, 2.0)]);
        game.settle();
        let askers: Vec<_> = (0..100)
            .map(|index| game.spawn(PathRequest::new(A, at(8.0, index as f32 * 0.05))))
            .collect();
        game.step();
        game.world_mut().resource_mut::<Log>().events.clear();
        let (gone, kept) = askers.split_at(50);
        gone[..25].iter().for_each(|asker| game.entity(*asker).despawn());
        gone[25..].iter().for_each(|asker| _ = game.entity(*asker).remove::<PathRequest>());
        kept.iter()
            .for_each(|asker| game.get_mut::<PathRequest>(*asker).query.goal = at(8.0, -8.0));
        for cell_size in [0.2, 0.125] {
            game.settings().grid.cell_size = cell_size;
            game.step();
        }
        game.settle();
        assert!(gone.iter().all(|asker| game.events(*asker).is_empty()));
        for asker in kept {
            assert_eq!(
                game.events(*asker)
                    .iter()
                    .filter(|seen| **seen != Seen::Blocked)
                    .collect::<Vec<_>>(),
                [&Seen::Found]
            );
            assert!(game.get::<NavPath>(*asker).end().distance(at(8.0, -8.0)) < 0.01);
        }
        assert_eq!(game.stats().requests, game.stats().answered() + game.stats().cancelled);
    }
}

#[test]
fn writing_the_same_request_every_frame_still_gets_answers() {
    let mut game = Game::with(NavGridSettings::default());
    let asker = game.spawn(());
    game.run_until(5000, |game| {
        game.entity(asker).insert(PathRequest::new(A, B)).contains::<NavPath>()
    });
}

#[test]
fn urgent_requests_go_first_and_none_starves() {
    let mut game = Game::with(slow());
    let ask =
        |game: &mut Game, priority| game.spawn(PathRequest::new(A, B).with_priority(priority));
    game.settle();
    let batches = [Priority::Low, Priority::Normal, Priority::High, Priority::Critical]
        .map(|priority| (0..16).map(|_| ask(&mut game, priority)).collect::<Vec<_>>());
    game.settle();
    let ends = batches.map(|batch| frame_of_first(&game, batch[15]));
    assert!(ends.is_sorted_by(|a, b| a > b), "{ends:?}");

    let low = ask(&mut game, Priority::Low);
    game.run_until(9, |game| {
        [Priority::Critical, Priority::High, Priority::Normal]
            .into_iter()
            .for_each(|priority| _ = ask(game, priority));
        !game.events(low).is_empty()
    });
}

#[test]
fn a_critical_request_is_not_stuck_behind_a_long_scan() {
    for execution in [Execution::inline(), Execution::default()] {
        let mut game = Game::with(settings().with_execution(execution));
        game.settle().spawn(slab(at(1000.0, 0.0), Vec2::splat(1000.0)));
        let normal = game.spawn(PathRequest::new(A, B));
        let critical = game.spawn(PathRequest::new(A, B).with_priority(Priority::Critical));
        game.run_until(3000, |game| game.events(critical) == [Seen::Found]);
        assert!(game.events(normal).is_empty() && game.status().progress < 0.5);
    }
}

#[test]
fn an_answer_from_an_older_grid_is_checked_before_delivery() {
    for (max_retries, outcome) in [(8, PathError::NoPath), (0, PathError::KeptChanging)] {
        let mut settings = settings();
        settings.requests.max_retries = max_retries;
        let mut game = Game::with(settings);
        // More are searched in one frame than can be delivered in it.
        let askers: Vec<_> = (0..600).map(|_| game.spawn(PathRequest::new(A, B))).collect();
        game.step();
        game.spawn(obstacle(wall(0.0, -10.0, 10.0)));
        assert_eq!(game.settle().events(askers[0]), [Seen::Found, Seen::Blocked]);
        assert_eq!(game.events(askers[599]), [Seen::Failed(outcome)]);
    }
}

#[test]
fn a_held_path_is_reported_when_cut_and_can_be_kept_fresh() {
    let mut game = Game::new();
    let cut = game.spawn(PathRequest::new(A, B));
    let apart = game.spawn(PathRequest::new(at(-8.0, 8.0), at(8.0, 8.0)));
    let fresh = game.spawn(PathRequest::new(A, B).with_refresh(true));
    let door = game.settle().spawn(obstacle(wall(0.0, -3.0, 3.0)));
    assert_eq!(game.settle().events(cut), [Seen::Found, Seen::Blocked]);
    assert_eq!(game.events(apart), [Seen::Found]);
    assert!(game.get::<NavPath>(cut).is_blocked() && game.get::<NavPath>(fresh).length() > 17.0);
    game.entity(door).despawn();
    assert_near(game.settle().get::<NavPath>(fresh).length(), 16.0, 1e-3);
    assert_eq!(game.events(fresh), [Seen::Found, Seen::Blocked, Seen::Found, Seen::Found]);
}

#[test]
fn the_cache_is_bounded_and_never_changes_an_answer() {
    let mut settings = settings();
    settings.requests.cache_size = 2;
    let mut game = Game::with(settings);
    game.spawn(wall(0.0, -3.0, 3.0));
    let ask = |game: &mut Game, query: PathQuery| {
        let asker = game.spawn(PathRequest::from(query.clone()));
        game.settle();
        assert_eq!(Ok((**game.get::<NavPath>(asker)).clone()), game.grid().find_path(&query));
        game.stats().cache_hits
    };
    let query = PathQuery::new(A, B);
    assert_eq!([ask(&mut game, query.clone()), ask(&mut game, query.clone())], [0, 1]);
    assert_eq!(ask(&mut game, query.clone().with_smooth(false)), 1);
    game.spawn(CostZone::circle(6.0, 2.0));
    assert_eq!(ask(&mut game, query.clone().with_smooth(false)), 1);
    for goal in [B, at(1.0, 8.0), at(2.0, 8.0), B] {
        assert_eq!(ask(&mut game, PathQuery::new(A, goal)), 1);
    }
}

#[test]
fn waiting_is_bounded_in_time_and_in_number() {
    let mut settings = slow();
    settings.requests = RequestSettings::default().with_timeout(0.5).with_max_waiting(100);
    let mut game = Game::with(settings);
    let hold = game.spawn(NavHold);
    let early = game.spawn(PathRequest::new(A, B));
    game.run(40);
    assert_eq!(game.events(early), [Seen::Failed(PathError::NotReady)]);
    game.entity(hold).despawn();
    let askers: Vec<_> = (0..101).map(|_| game.spawn(PathRequest::new(A, B))).collect();
    game.settle();
    let outcomes = [0, 99, 100].map(|index| game.events(askers[index]));
    assert_eq!(
        outcomes,
        [[Seen::Found], [Seen::Failed(PathError::TimedOut)], [Seen::Failed(PathError::QueueFull)]]
    );
}

#[test]
fn inline_runs_repeat_frame_for_frame() {
    let play = || {
        let mut game =
            Game::with(settings().with_execution(
                Execution::inline().with_tiles_per_frame(2).with_nodes_per_frame(100),
            ));
        let mut random = fastrand::Rng::with_seed(7);
        let mut point = || at(random.f32() * 18.0 - 9.0, random.f32() * 18.0 - 9.0);
        let agents: Vec<_> = (0..30).map(|_| game.agent(A, point())).collect();
        for frame in 0..240 {
            if frame % 12 == 0 {
                game.spawn(obstacle(standing(point(), Vec3::ONE)));
                game.spawn(PathRequest::new(point(), point()));
            }
            game.step();
        }
        (
            game.log().events.clone(),
            agents.iter().map(|agent| game.position(*agent)).collect::<Vec<_>>(),
            game.stats().clone(),
        )
    };
    let first = play();
    assert!(first.0.len() > 20);
    assert_eq!(first, play());
}

#[test]
fn statistics_count_outcomes_and_are_diagnostics() {
    let mut game = Game::new();
    game.pen(at(0.0, 6.0), 3.0);
    for goal in [B, at(0.0, 0.0), at(0.0, 6.0), at(99.0, 0.0), Vec3::NAN] {
        game.spawn(PathRequest::new(A, goal));
    }
    let stats = game.settle().stats().clone();
    assert_eq!(
        [stats.requests, stats.found, stats.no_path, stats.invalid_goal, stats.bad_input],
        [5, 2, 1, 1, 1]
    );
    assert_near(stats.mean_path_length() as f32, 12.0, 1e-3);
    let store = game.world().resource::<DiagnosticsStore>();
    for (name, value) in stats.figures() {
        assert_eq!(
            store.get(&DiagnosticPath::new(format!("navgrid/{name}"))).unwrap().value(),
            Some(value)
        );
    }
}

#[test]
fn a_hill_that_rises_under_a_path_blocks_it() {
    let mut game = Game::new();
    let holder = game.spawn(PathRequest::new(A, B));
    game.settle().spawn(slab(Vec3::Y * 0.05, Vec2::splat(2.0)));
    assert_eq!(game.settle().events(holder), [Seen::Found], "a rug does not");
    let hill = [-3.2, 3.2].map(|x| game.spawn(ramp(at(x, 0.0), Vec3::Y * 1.5, 20.0)));
    assert!(game.settle().view().line_of_sight(A, B));
    assert_eq!(game.events(holder), [Seen::Found, Seen::Blocked]);
    let over = game.walkable_path(A, B);
    assert!(game.view().is_path_open(&over));
    hill.into_iter().for_each(|side| game.entity(side).despawn());
    assert!(!game.settle().view().is_path_open(&over));
}

#[test]
fn a_request_on_a_disabled_entity_is_answered_once_that_is_enabled() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut game = Game::new();
    let asker = game.spawn((PathRequest::new(A, B), Disabled));
    game.run(10);
    game.entity(asker).remove::<Disabled>();
    assert_eq!(game.settle().events(asker), [Seen::Found]);
}
