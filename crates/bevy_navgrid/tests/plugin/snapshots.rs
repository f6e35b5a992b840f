//! What a snapshot puts back, and what lockstep refuses.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn on_a_map(plugin: NavGridPlugin) -> Game {
    let mut game = Game::with_plugins(plugin);
    let mut tiles = (0..1600).map(|nth| IVec2::new(nth % 40, nth / 40) - 20);
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    grid.edit(|map| tiles.try_for_each(|tile| map.set_cell(tile, Floor::at(0.0)))).unwrap();
    game
}

fn plugin() -> NavGridPlugin {
    NavGridPlugin::tile_map(settings_with(1.0, [Profile::default()]).with_execution(default()))
}

fn game() -> Game {
    on_a_map(plugin().in_lockstep(FixedUpdate))
}

impl Game {
    fn tick(&mut self, ticks: u32) -> NavSnapshot {
        (0..ticks).for_each(|_| self.world_mut().run_schedule(FixedUpdate));
        NavSnapshot::take(self.world())
    }
}

#[test]
fn ids_make_up_for_another_order_of_spawning() {
    let play = |order: &[u64], has_ids| {
        let mut game = game();
        for &nth in order {
            let agent = game.agent(A, at(8.0, nth as f32));
            if has_ids {
                game.entity(agent).insert(LockstepId(nth));
            }
        }
        game.tick(60).report()
    };
    assert_eq!(play(&[0, 1, 2, 3], true), play(&[2, 0, 3, 1], true));
    assert_ne!(play(&[0, 1, 2, 3], false), play(&[2, 0, 3, 1], false));
}

#[test]
fn the_checksum_notices_one_bit_of_a_place_and_the_area_of_one_far_cell() {
    let mut game = game();
    let agent = game.agent(A, B);
    let saved = game.tick(10);
    let right = game.tick(1);

    saved.restore(game.world_mut());
    let road = Floor::at(0.0).with_area(Area::named("road"));
    game.world_mut()
        .resource_mut::<NavGrid>()
        .edit(|map| map.set_cell(IVec2::splat(19), road))
        .unwrap();
    assert_ne!(game.tick(1).checksum(), right.checksum());

    right.restore(game.world_mut());
    assert_eq!(game.tick(0).checksum(), right.checksum());
    let x = &mut game.get_mut::<Transform>(agent).into_inner().translation.x;
    *x = x.next_up();
    let (wrong, right) = (game.tick(0).report(), right.report());
    let parted = Vec::from_iter(wrong.lines().filter(|line| !right.contains(line)));
    assert!(matches!(parted[..], [line] if line.starts_with("Transform 0")), "{parted:?}");
}

#[test]
fn a_request_is_answered_once_in_each_playing_and_an_answered_one_not_again() {
    let mut game = game();
    let old = game.spawn(PathRequest::new(A, B));
    game.tick(5);
    let new = game.spawn(PathRequest::new(B, A));
    let saved = game.tick(0);
    for playing in 1..=3 {
        game.tick(5);
        assert_eq!((game.events(old).len(), game.events(new).len()), (1, playing));
        saved.restore(game.world_mut());
        assert!(game.world().get::<NavPath>(new).is_none());
    }
}

#[test]
fn a_zone_that_has_despawned_itself_comes_back_and_is_freed_with_the_snapshot() {
    let mut game = game();
    let zone = game
        .spawn(CostZone::circle(2.0, Cost::Impassable).despawns_after(Duration::from_millis(200)));
    let saved = game.tick(5);
    let later = game.tick(20);
    assert!(
        game.world().get::<Disabled>(zone).is_some() && game.view().cell_at(Vec3::ZERO).is_some()
    );
    saved.restore(game.world_mut());
    assert!(game.world().get::<Disabled>(zone).is_none());
    assert_eq!(game.tick(20).checksum(), later.checksum());
    saved.restore(game.world_mut());
    later.restore(game.world_mut());
    assert!(game.world().get::<Disabled>(zone).is_some());
    drop((saved, later));
    game.step();
    assert!(game.world().get_entity(zone).is_err());
    assert_eq!(game.log().warnings, []);
}

#[test]
fn an_old_snapshot_keeps_no_newer_entity_alive() {
    let mut game = game();
    let _start = game.tick(1);
    let zone = game.spawn(CostZone::circle(2.0, 3.0).despawns_after(Duration::from_millis(50)));
    game.run(10);
    assert!(game.world().get_entity(zone).is_err());
}

#[test]
fn unused_filters_are_freed_after_a_long_way_back_too() {
    let mut game = game().at_hertz(1.0);
    game.insert_resource(Time::<Fixed>::from_hz(1.0));
    game.spawn(CostZone::circle(9.0, Cost::Impassable).unless_key("red"));
    let start = game.tick(5);
    game.tick(100);
    start.restore(game.world_mut());
    let (bare, revision) = (game.grid().snapshot().memory_use().total(), game.grid().revision());
    game.view().with_filter(NavFilter::default().with_key("red")).unwrap();
    assert!(game.grid().snapshot().memory_use().total() > bare);
    game.tick(12);
    assert_eq!(
        (game.grid().snapshot().memory_use().total(), game.grid().revision()),
        (bare, revision)
    );
}

#[test]
#[cfg(feature = "asset")]
fn files_are_taken_again_after_a_restore_to_before_they_came() {
    let (folder, saved) = (tempfile::tempdir().unwrap(), game());
    saved.grid().save_to(folder.path().join("map.navgrid")).unwrap();
    let mut settings = settings_with(1.0, [Profile::default()]);
    settings.requests.max_retries = 3;
    settings.save(folder.path().join("navgrid.ron")).unwrap();
    let file_path = folder.path().display().to_string();
    let assets = AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() };
    let mut game = Game::with_plugins((
        assets,
        plugin().with_saved_grid("map.navgrid"),
        NavGridSettingsPlugin::default(),
    ));
    let start = NavSnapshot::take(game.world());
    for _ in 0..2 {
        game.run_until(5000, |game| game.path(A, B).is_ok());
        assert_eq!(game.settings().requests.max_retries, 3);
        start.restore(game.world_mut());
        assert!(game.path(A, B).is_err());
    }
}

#[test]
fn newer_entities_start_afresh_and_a_despawned_one_is_named() {
    let mut game = game();
    let (gone, bare) = (game.agent(A, B), game.spawn(Transform::default()));
    let saved = game.tick(1);
    let (newer, wall) = (game.agent(B, A), game.spawn(CostZone::circle(2.0, Cost::Impassable)));
    game.entity(bare).insert(NavAgent::default());
    game.tick(30);
    game.entity(gone).despawn();
    saved.restore(game.world_mut());
    assert!(
        game.world().get::<NavAgent>(bare).is_none()
            && game.world().get::<CostZone>(wall).is_some()
    );
    let trail = game.walk(newer, 900);
    assert!(trail.iter().all(|place| place.length() > 2.0));
    game.assert_warned(gone, &["despawned after", "despawn_rollback"]);
}

#[test]
fn on_threads_a_restored_agent_does_not_wait_for_ever() {
    for frames in 0..6 {
        let mut game = on_a_map(plugin());
        let agents = Vec::from_iter(
            (0..30).map(|nth| game.agent(at(-8.0, nth as f32 - 15.0), at(-6.0, nth as f32 - 15.0))),
        );
        (0..frames).for_each(|_| game.update());
        let saved = NavSnapshot::take(game.world());
        game.run(10);
        saved.restore(game.world_mut());
        game.run_until(300, |game| {
            agents.iter().all(|agent| game.state(*agent) == NavAgentState::Arrived)
        });
    }
}

#[test]
fn what_cannot_be_the_same_on_every_peer_is_refused_by_name() {
    let mut threaded = game();
    threaded.settings().execution = Execution::default();
    threaded.tick(2);
    assert_eq!(threaded.status().settings_error.as_ref().unwrap().field, "execution.inline");

    let mut split = on_a_map(plugin().in_lockstep(FixedUpdate).with_agent_schedule(Update));
    split.run(5);
    split.assert_warned(None, &["with_agent_schedule(Update)", "FixedUpdate"]);

    let mut uneven = on_a_map(plugin().in_lockstep(Update));
    uneven.run(5);
    assert_eq!(uneven.log().warnings, []);
    let mut uneven = uneven.at_hertz(30.0);
    uneven.run(2);
    uneven.assert_warned(None, &["in_lockstep(Update)", "FixedUpdate"]);
}

#[test]
#[cfg(feature = "asset")]
fn a_file_that_is_still_loading_at_the_first_tick_is_named() {
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    let mut game = Game::with_plugins((
        assets,
        plugin().with_saved_grid("late.navgrid").in_lockstep(FixedUpdate),
    ));
    game.tick(1);
    game.step();
    assert!(
        game.log().warnings[0]
            .text
            .contains("lockstep has begun without the file of `with_saved_grid`")
    );
}

#[test]
fn a_snapshot_is_of_one_world() {
    let (mut game, other) = (game(), game().tick(3));
    other.restore(game.world_mut());
    other.restore(&mut World::new());
    NavSnapshot::take(&World::new()).restore(game.world_mut());
    game.run(3);
    game.assert_warned(None, &["another `World`"]);
}
