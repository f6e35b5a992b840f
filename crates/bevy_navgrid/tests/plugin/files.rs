//! Settings in RON files.

use std::fs;

use crate::support::*;

fn parse(text: impl AsRef<[u8]>) -> Result<NavGridSettings, String> {
    RonReader::default().parse("nav.ron", text.as_ref()).map_err(|error| error.to_string())
}

fn version_1() -> NavGridSettings {
    let rat = Profile::new("rat")
        .with_radius(0.1)
        .with_height(0.3)
        .with_step(0.15)
        .with_slope(60.0)
        .with_directions(Directions::Four)
        .with_straight_cost(2.0)
        .with_diagonal_cost(3.0)
        .with_area("lava", 9.0);
    let search = SearchSettings::default()
        .with_mode(SearchMode::Exact)
        .with_fast_beyond(30.0)
        .with_smooth(false)
        .with_max_expanded(Some(5000))
        .with_snap_horizontal(1.0)
        .with_snap_vertical(3.0);
    let mut grid = GridSettings::default()
        .with_cell_size(0.5)
        .with_profiles([rat, Profile::new("ogre")])
        .with_two_sided(true)
        .with_search(search)
        .with_max_columns(1_000_000)
        .with_max_floors(7);
    grid.areas = [("lava".into(), Cost::Impassable), ("ice".into(), Cost::Times(0.5))].into();
    let area = ScanArea::Fixed(Bounds::new(Vec3::new(-5.0, -1.0, -6.0), Vec3::new(7.0, 8.0, 9.0)));
    NavGridSettings::default()
        .with_grid(grid)
        .with_scan(
            ScanSettings::default()
                .with_area(area)
                .with_padding(4.0)
                .with_max_growth(20.0)
                .with_vast_size(300.0)
                .with_groups(5),
        )
        .with_requests(
            RequestSettings::default()
                .with_timeout(5.0)
                .with_max_retries(2)
                .with_max_waiting(99)
                .with_cache_size(0),
        )
        .with_execution(Execution::inline().with_tiles_per_frame(3).with_nodes_per_frame(400))
}

#[test]
fn a_version_1_file_opens_whole_however_an_editor_saved_it() {
    let text = include_str!("../fixtures/settings_v1.ron");
    for text in [
        text.to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        format!("/* a */ {}// b", text.trim_end()),
        version_1().to_ron(),
    ] {
        assert_eq!(parse(text), Ok(version_1()));
    }
}

#[test]
fn missing_fields_take_their_defaults() {
    assert_eq!(parse("()"), Ok(default()));
    assert_eq!(
        parse("NavGridSettings(grid: (cell_size: 1))"),
        Ok(NavGridSettings::default().with_grid(GridSettings::default().with_cell_size(1.0)))
    );
}

#[test]
fn the_shipped_file_holds_the_defaults_and_explains_every_value() {
    let text = NavGridSettings::default().to_ron();
    let shipped =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/navgrid.ron"))
            .unwrap();
    assert_eq!(shipped.replace('\r', ""), text, "press Reset all, then Save, in the inspector");
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let is_value = |line: &str| line.starts_with(char::is_alphabetic) && !line.ends_with('(');
    assert_eq!(lines.windows(2).find(|pair| is_value(pair[1]) && !pair[0].starts_with("//")), None);
}

#[test]
fn a_bad_file_names_the_line_and_the_field() {
    let deep = format!("(grid: (moat: {}))", "[".repeat(100_000));
    for (text, expected) in [
        (
            "(grid: (\n\ncel_size: 1))",
            "nav.ron:3: `grid.cel_size` cannot be read: Unexpected field named `cel_size`",
        ),
        (
            "(grid: (profiles: [(),\n(name: \"b\",\nradius: -1)]))",
            "nav.ron:3: `grid.profiles[1].radius` is -1, but",
        ),
        (
            "(grid: (profiles: [\n(height: 0.2)]))",
            "nav.ron:2: `grid.profiles[0].step` is 0.4, but must be less than the height",
        ),
        ("// cell_size: 1\n(grid: (\ncell_size: NaN))", "nav.ron:3: `grid.cell_size` is NaN"),
        (
            "(grid: (areas: {\"a\": Impassable,\n\"b\": Times(0)}))",
            "nav.ron:2: `grid.areas.b` is 0",
        ),
        ("(scan: (\narea: Fixed((min: (1, 1, 1), max: (0, 0, 0)))))", "nav.ron:2: `scan.area` is"),
        (
            "(scan: (\n\npadding: \"wide\"))",
            "nav.ron:3: `scan.padding` cannot be read: Expected float",
        ),
        (
            "(grid: (search: (\nmode: Quick)))",
            "nav.ron:2: `grid.search.mode` cannot be read: Unexpected variant named `Quick`",
        ),
        ("(moat: Deep(3),\nversion: 2)", "nav.ron:2: `version` is 2, but this build reads up to 1"),
        ("()\n()", "nav.ron:2: cannot be read"),
        ("", "nav.ron:1: cannot be read"),
        (&deep, "nav.ron:1: `grid.moat` cannot be read"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(parse(b"(\n\xff)").unwrap_err().starts_with("nav.ron:2: is not UTF-8"));
    for (reader, limit) in [
        (RonReader::default().with_max_bytes(9), "max_bytes"),
        (RonReader::default().with_max_depth(2), "max_depth"),
    ] {
        let error = reader
            .parse::<NavGridSettings>("nav.ron", version_1().to_ron().as_bytes())
            .unwrap_err();
        assert!(error.problem.contains(limit), "{error}");
    }
}

#[test]
fn saving_loses_nothing_and_a_failed_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, backup) = (folder.path().join("nav.ron"), folder.path().join("nav.ron.bak"));
    let by_hand = "// Mind the moat.\n(version: 7)";
    fs::write(&file, by_hand).unwrap();

    let invalid = NavGridSettings::default().with_grid(GridSettings::default().with_cell_size(0.0));
    assert!(invalid.save(&file).unwrap_err().to_string().contains("grid.cell_size"));
    fs::create_dir(&backup).unwrap();
    assert!(version_1().save(&file).unwrap_err().to_string().contains("nav.ron: was not saved"));
    assert_eq!(fs::read_to_string(&file).unwrap(), by_hand);
    fs::remove_dir(&backup).unwrap();

    // One who has the old file open goes on reading it, since it is replaced and not rewritten.
    let reader = fs::File::open(&file).unwrap();
    NavGridSettings::default().save(&file).unwrap();
    version_1().save(&file).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), by_hand);
    assert_eq!(RonReader::default().read(&file), Ok(version_1()));
    assert_eq!(fs::read_to_string(&backup).unwrap(), by_hand);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

fn game_with_file(folder: &tempfile::TempDir) -> Game {
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut game = Game::with_plugins((
        NavGridSettingsPlugin::new("nav.ron"),
        assets,
        physics(),
        NavGridPlugin::default(),
    ));
    game.spawn(floor(20.0));
    game
}

#[test]
fn the_first_scan_waits_for_the_file_and_a_bad_reload_keeps_the_last_good_settings() {
    let folder = tempfile::tempdir().unwrap();
    let write = |text: &str| fs::write(folder.path().join("nav.ron"), text).unwrap();
    write("(grid: (cell_size: 1, profiles: [(name: \"rat\", radius: 0.1)]))");
    let mut game = game_with_file(&folder);
    let request = game.spawn(PathRequest::new(A, B).with_profile("rat"));
    game.settle();
    assert_eq!(game.events(request), [Seen::Found]);
    let mut direct = Game::with(game.settings().clone());
    assert_eq!(game.stats().columns_scanned, direct.settle().stats().columns_scanned);

    let reload = |game: &mut Game, text: &str| {
        write(text);
        game.world().resource::<AssetServer>().reload("nav.ron");
    };
    reload(&mut game, "(grid: (\ncell_size: -2))");
    game.run_until(5000, |game| !game.log().warnings.is_empty());
    game.settle().assert_warned(None, &["nav.ron:2", "grid.cell_size"]);
    assert_eq!(game.view().cell_size(), 1.0);

    reload(&mut game, "(grid: (cell_size: 0.5))");
    game.run_until(5000, |game| game.view().cell_size() == 0.5);
}

#[test]
fn a_missing_file_is_reported_and_the_level_works() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game_with_file(&folder);
    game.settle().assert_warned(None, &["nav.ron", "not found"]);
    assert!(game.path(A, B).is_ok());
}

#[test]
fn a_value_that_is_typed_in_another_way_is_told_what_to_write() {
    for (text, words) in [
        ("(grid: (areas: {\"mud\": 2.0}))", "`grid.areas.mud` is `2.0`; write `Times(2.0)`"),
        ("(grid: (profiles: [(areas: {\"mud\": 2})]))", "write `Times(2)`"),
        ("(grid: (profiles: [(directions: 8)]))", "write `Four` or `Eight`"),
        ("(grid: (cell_size: 0,5))", "has `0,5`; write `0.5`"),
        ("(grid: (cell_size: 0,25, two_sided: true))", "write `0.25`"),
        ("(grid: (areas: {\"mud\": Times(2,5)}))", "write `2.5`"),
        ("(grid: (area_speeds: {\"road\": 1,5}))", "write `1.5`"),
        ("(scan: (area: \"Auto\"))", "no quotes. What is scanned: Auto"),
        ("(grid: (areas: {\"mud\": Times(2), \"mud\": Impassable}))", "`mud` is listed twice"),
        ("(grid: (area_speeds: {\"road\": 1, \"road\": 2}))", "`road` is listed twice"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains(words) && !error.contains("raw"), "{text}: {error}");
    }
}
