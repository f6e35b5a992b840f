//! Grids that are saved, and games that start from one.

use std::fs;

use tempfile::{TempDir, tempdir};

use crate::support::*;

fn game_from(folder: &TempDir, plugin: NavGridPlugin) -> Game {
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    Game::with_plugins((plugin.with_saved_grid("keep.navgrid"), assets, physics()))
}

/// Returns a crate, far from the wall.
fn build(game: &mut Game, door: f32) -> Entity {
    game.spawn(floor(20.0));
    game.spawn(slab(at(40.0, 0.0), Vec2::splat(10.0)));
    game.divide(&[(door, 1.5)]);
    game.spawn(obstacle(standing(at(40.0, 0.0), Vec3::ONE)))
}

/// A folder with the grid of that level, and the game that saved it.
fn baked(settings: NavGridSettings) -> (TempDir, Game) {
    let (folder, mut game) = (tempdir().unwrap(), Game::empty(settings));
    build(&mut game, 4.0);
    let order = game.spawn(SaveGrid::to(folder.path().join("keep.navgrid")).then_exit());
    game.run_until(100, |game| game.world().get::<SaveGrid>(order).is_none());
    assert_eq!(game.should_exit(), Some(AppExit::Success));
    (folder, game)
}

fn ready(game: &mut Game) -> &mut Game {
    game.run_until(5000, |game| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        game.status().settled
    });
    game.settle()
}

#[test]
fn a_game_starts_from_its_file_with_no_scan_and_goes_on_following_obstacles() {
    let (folder, mut scanned) = baked(settings());
    let mut game = game_from(&folder, NavGridPlugin::default());
    let hold = game.spawn(NavHold);
    game.spawn(floor(20.0));
    game.run(20);
    game.spawn(slab(at(40.0, 0.0), Vec2::splat(10.0)));
    game.divide(&[(4.0, 1.5)]);
    game.spawn(obstacle(standing(at(40.0, 0.0), Vec3::ONE)));
    game.entity(hold).despawn();
    assert_eq!(ready(&mut game).path(A, B).unwrap().points(), scanned.path(A, B).unwrap().points());
    assert!(
        game.stats().columns_scanned < scanned.stats().columns_scanned / 2
            && game.stats().tiles_loaded > 10
    );
    assert_eq!(game.log().warnings, []);
    for game in [&mut game, &mut scanned] {
        game.spawn(obstacle(standing(at(0.0, 4.0), Vec3::splat(2.0))));
        assert_eq!(game.settle().path(A, B).err(), Some(PathError::NoPath));
    }
    assert_eq!(game.cells().len(), scanned.cells().len());
}

#[test]
fn a_stale_or_bad_file_gives_a_warning_and_never_a_wrong_path() {
    let cases: [(f32, f32, fn(&mut Vec<u8>), &[&str]); 4] = [
        (-6.0, 0.25, |_| {}, &["stale", "tiles have changed"]),
        (4.0, 0.2, |_| {}, &["stale", "settings"]),
        (-6.0, 0.25, |bytes| bytes.truncate(100), &["keep.navgrid", "cut short"]),
        (-6.0, 0.25, |bytes| bytes[8] = 9, &["keep.navgrid", "version 9"]),
    ];
    let (folder, _) = baked(settings());
    let (file, good) =
        (folder.path().join("keep.navgrid"), fs::read(folder.path().join("keep.navgrid")).unwrap());
    for (door, cell_size, spoil, words) in cases {
        let mut bytes = good.clone();
        spoil(&mut bytes);
        fs::write(&file, bytes).unwrap();
        let mut game =
            game_from(&folder, NavGridPlugin::new(settings_with(cell_size, [Profile::default()])));
        build(&mut game, door);
        let request = game.spawn(PathRequest::new(A, B));
        assert_near(crossing(ready(&mut game).get::<NavPath>(request).points()), door, 0.5);
        game.assert_warned(None, words);
    }
    fs::remove_file(file).unwrap();
    let mut game = game_from(&folder, NavGridPlugin::new(settings()));
    build(&mut game, 4.0);
    ready(&mut game).assert_warned(None, &["keep.navgrid", "not found"]);
}

#[test]
fn for_a_server_with_no_colliders_the_file_is_the_whole_level() {
    let (folder, scanned) = baked(settings_with(0.2, [Profile::default().with_radius(0.3)]));
    let wanted = scanned.path(A, B).unwrap();
    let load =
        || NavGrid::load(fs::File::open(folder.path().join("keep.navgrid")).unwrap()).unwrap();
    assert_eq!(load().find_path(&PathQuery::new(A, B)).unwrap().points(), wanted.points());

    let (mut from_assets, mut from_bytes) = (
        game_from(&folder, NavGridPlugin::tile_map(settings())),
        Game::with_plugins(NavGridPlugin::tile_map(settings())),
    );
    from_bytes.run(3);
    from_bytes.insert_resource(load());
    for game in [&mut from_assets, &mut from_bytes] {
        let agent = game.agent(A, B);
        assert_eq!(ready(game).path(A, B).unwrap().points(), wanted.points());
        assert_near(crossing(&game.walk(agent, 600)), 4.0, 0.6);
        game.spawn((
            CostZone::circle(2.0, Cost::Impassable),
            Transform::from_translation(at(0.0, 4.0)),
        ));
        assert_eq!(
            (game.settle().path(A, B).err(), &game.log().warnings[..]),
            (Some(PathError::NoPath), &[][..])
        );
    }
    let mut other =
        game_from(&folder, NavGridPlugin::tile_map(settings_with(1.0, [Profile::default()])));
    assert_eq!(ready(&mut other).path(A, B).unwrap().points(), wanted.points());
    other.assert_warned(None, &["its settings are used"]);
}

#[test]
fn a_save_that_fails_leaves_the_old_file_and_says_why() {
    let (folder, mut game) = baked(settings());
    let (file, empty) = (folder.path().join("keep.navgrid"), Game::empty(settings()));
    let old = fs::read(&file).unwrap();
    assert!(matches!(empty.grid().save_to(&file), Err(GridFileError::NotReady)));
    game.spawn(SaveGrid::to(folder.path().join("no such folder/keep.navgrid")));
    game.run(5);
    game.assert_warned(None, &["was not saved", "no such folder"]);
    assert_eq!((fs::read(&file).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (old, 1));
}
