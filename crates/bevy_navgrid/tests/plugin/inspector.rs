//! The inspector's real widgets, driven by clicks and keys.

use bevy_egui::egui::{self, accesskit::Role};
use egui_kittest::{Harness, kittest::Queryable};

use crate::{plane, support::*};

pub type Desk = Harness<'static, Game>;

pub fn desk(inspector: NavGridInspector, build: impl FnOnce(&mut Game)) -> Desk {
    let mut game = Game::with_plugins((
        bevy::input::InputPlugin,
        NavGridInspectorPlugin::new(inspector),
        physics(),
        NavGridPlugin::new(settings()),
    ));
    game.spawn(floor(20.0));
    build(&mut game);
    desk_for(game)
}

/// Each frame of the harness is one of the game.
pub fn desk_for(mut game: Game) -> Desk {
    game.settle();

    let frame = |ui: &mut egui::Ui, game: &mut Game| {
        game.step();
        NavGridInspector::show(game.world_mut(), ui);
    };
    Harness::builder().with_size([420.0, 1400.0]).build_ui_state(frame, game)
}

pub fn click(desk: &mut Desk, label: &str) {
    desk.get_by_label(label).click();
    desk.run_steps(3);
}

/// Types a number into a slider's box, and waits for it to rest.
pub fn enter(desk: &mut Desk, label: &str, text: &str) {
    desk.get_by_role_and_label(Role::SpinButton, label).click();
    desk.run_steps(2);
    desk.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
    desk.event(egui::Event::Text(text.into()));
    desk.key_press(egui::Key::Enter);
    desk.run_steps(30);
}

pub fn narrow_door(game: &mut Game) {
    game.divide(&[(4.0, 0.7)]);
}

#[test]
fn a_typed_radius_opens_a_door_and_its_reset_closes_it() {
    let mut desk = desk(default(), narrow_door);
    assert_eq!(desk.state().path(A, B), Err(PathError::NoPath));
    enter(&mut desk, "Radius", "0.15");
    assert!(desk.state().path(A, B).is_ok());
    click(&mut desk, "Reset radius");
    desk.run_steps(30);
    assert_eq!(desk.state().path(A, B), Err(PathError::NoPath));
}

#[test]
fn a_dragged_slider_rebuilds_once_it_rests() {
    let mut desk = desk(default(), |_| {});
    let (rail, revision) = (
        desk.get_by_role_and_label(Role::Slider, "Cell size").rect(),
        desk.state().grid().revision(),
    );
    desk.hover_at(rail.center());
    desk.drag_at(rail.center());
    for step in 0..40 {
        desk.hover_at(rail.center() + egui::vec2(step as f32, 0.0));
        desk.step();
        assert_eq!(desk.state().grid().revision(), revision);
    }
    desk.drop_at(rail.center() + egui::vec2(40.0, 0.0));
    desk.run_steps(30);
    assert!(desk.state().view().cell_size() > 1.0);
    assert_eq!(desk.state().grid().revision(), revision + 1);
}

#[test]
fn an_invalid_value_is_explained_and_not_applied() {
    let mut desk = desk(default(), |_| {});
    enter(&mut desk, "Step", "2");
    desk.get_by_label("This is 2, but must be less than the height, 1.8.");
    assert_eq!(*desk.state_mut().settings(), settings());
    enter(&mut desk, "Height", "3");
    assert!(desk.query_by_label_contains("must be").is_none());
    assert_eq!(
        (desk.state().view().profile().step, desk.state().view().profile().height),
        (2.0, 3.0)
    );
}

#[test]
fn looking_at_every_setting_changes_none_and_the_games_own_changes_show() {
    let mut desk = desk(default(), |game| game.settings().grid.profiles[0].radius = 0.123_456);
    let before = desk.state_mut().settings().clone();
    for group in [
        "Path reveal",
        "Execution",
        "Requests",
        "Scanned area",
        "Limits",
        "Search",
        "Area costs",
        "Moves and costs",
    ] {
        click(&mut desk, group);
    }
    for line in before
        .to_ron()
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with(char::is_alphabetic) && line.ends_with(','))
    {
        let field = line.split(':').next().unwrap();
        assert!(
            ["version", "areas"].contains(&field)
                || desk.query_by_label(&format!("Reset {field}")).is_some(),
            "{field}"
        );
    }
    desk.run_steps(30);
    assert_eq!(*desk.state_mut().settings(), before);

    desk.state_mut().settings().grid.profiles[0].name = "knight".into();
    desk.run_steps(3);
    desk.get_by_label("Profile: knight");
}

#[test]
fn save_writes_the_settings_and_a_failure_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nav.ron");
    let mut desk = desk(NavGridInspector::default().with_save_path(file.clone()), |_| {});
    click(&mut desk, "Add profile");
    desk.run_steps(30);
    click(&mut desk, "Save");
    assert_eq!(
        RonReader::default().read::<NavGridSettings>(&file).unwrap().grid,
        *desk.state().grid().settings()
    );
    assert!(desk.state().grid().view("body 2").is_ok());
    drop(folder);
    click(&mut desk, "Save");
    desk.get_by_label_contains("was not saved");
}

#[test]
fn the_grid_is_saved_among_the_assets_and_a_failure_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut game = Game::with_plugins((
        (assets, bevy::input::InputPlugin, NavGridInspectorPlugin::default()),
        (physics(), NavGridPlugin::new(settings())),
    ));
    game.spawn(floor(20.0));
    let mut desk = desk_for(game);
    click(&mut desk, "Stats");
    click(&mut desk, "Save the grid");
    desk.run_steps(5);
    desk.get_by_label_contains("Saved to");
    let file = std::fs::File::open(folder.path().join("level.navgrid")).unwrap();
    assert_eq!(
        NavGrid::load(file).unwrap().default_view().walkable_cells(),
        desk.state().view().walkable_cells()
    );
    drop(folder);
    click(&mut desk, "Save the grid");
    desk.run_steps(5);
    desk.get_by_label_contains("was not saved");
}

#[test]
fn the_view_page_switches_layers() {
    let mut desk = desk(default(), |_| {});
    for label in ["View", "Region", "Coarse graph", "Links", "Height slice"] {
        click(&mut desk, label);
    }
    let expected = NavGridDebug::default()
        .with_colors(FloorColors::Region)
        .with_coarse_graph(true)
        .with_links(false)
        .with_slice(HeightSlice::new(-1.0, 1.5));
    assert_eq!(*desk.state().world().resource::<NavGridDebug>(), expected);
}

#[test]
fn the_probe_names_the_rule_and_the_collider() {
    let table =
        |game: &mut Game| _ = game.spawn((Name::new("Table"), slab(Vec3::Y, Vec2::splat(3.0))));
    let mut desk = desk(NavGridInspector::default().with_probe(Vec3::ZERO), table);
    click(&mut desk, "Probe");
    desk.get_by_label_contains("Refused: low ceiling (0.80 m, needs 1.80): Table");
    desk.get_by_label("1.00 m: Walkable");
}

#[test]
fn an_agent_with_no_route_is_listed_and_the_tester_says_why() {
    let mut desk = desk(default(), |game| {
        narrow_door(game);
        let lost = game.agent(A, B);
        game.entity(lost).insert(Name::new("Courier"));
        game.agent(at(-5.0, -5.0), A);
        game.run(10);
    });
    click(&mut desk, "Agents");
    desk.get_by_label("1 of 2 agents are stuck or have no route.");
    desk.get_by_label_contains("Courier");
    click(&mut desk, "Why?");
    desk.get_by_label_contains("passage too narrow for radius 0.40");
    assert_eq!(desk.query_all_by_label("no path").count(), 3);

    desk.state_mut().settings().grid.profiles[0].radius = 0.15;
    desk.run_steps(5);
    assert_eq!(desk.query_all_by_label("found").count(), 3);
    click(&mut desk, "Stats");
    desk.run_steps(40);
    desk.get_by_label_contains("Queue depth: 0");
}

#[test]
fn the_tester_tries_an_agents_route_with_its_range() {
    let mut desk = desk(default(), |game| {
        narrow_door(game);
        let archer = game.agent(A, B);
        game.entity(archer).insert(NavTarget::point(B).within(1.5));
        game.run(10);
    });
    click(&mut desk, "Agents");
    click(&mut desk, "Why?");
    let tried = desk.state().world().resource::<NavGridDebug>().selected.clone().unwrap();
    assert_eq!((tried.goal, tried.range), (B, 1.5));
    assert!(tried.start.x < 0.0);
}

#[test]
fn agents_that_wait_for_a_body_or_for_a_hold_are_listed_with_the_cause() {
    let mut desk = desk(default(), |game| {
        game.divide(&[(0.0, 1.4)]);
        game.spawn((Name::new("Player"), NavAvoid::default()));
        game.agent(at(-3.0, 0.0), at(3.0, 0.0));
        game.run(300);
    });
    let game = desk.state_mut();
    game.spawn(NavHold::within(Bounds::around(at(-8.0, 8.0), Vec3::ONE)));
    game.agent(A, at(-8.0, 8.0));
    click(&mut desk, "Agents");
    desk.get_by_label("0 of 2 agents are stuck or have no route.");
    desk.get_by_label("Ground that is not ready keeps 1 waiting.");
    desk.get_by_label("Others are in the way of 1.");
    desk.get_by_label_contains("held back by Player");
    desk.get_by_label_contains("leads into a `NavHold`");
}

#[test]
fn a_click_on_the_inspector_does_not_reach_the_game() {
    use bevy::{
        input::{ButtonState, mouse::MouseButtonInput},
        window::PrimaryWindow,
    };
    let mut desk = desk(default(), |_| {});
    let window = desk.state_mut().spawn((Window::default(), PrimaryWindow));
    let reaches_game = [200.0, 800.0].map(|x| {
        let game = desk.state_mut();
        game.get_mut::<Window>(window).set_cursor_position(Some(Vec2::new(x, 100.0)));
        game.world_mut().write_message(MouseButtonInput {
            button: MouseButton::Left,
            state: ButtonState::Pressed,
            window,
        });
        desk.step();
        desk.state().world().resource::<ButtonInput<MouseButton>>().pressed(MouseButton::Left)
    });
    assert_eq!(reaches_game, [false, true]);
}

pub fn vault(game: &mut Game) -> Entity {
    game.divide(&[(0.0, 1.4)]);
    let gate = game.door(NavGate::locked("red"), Vec3::ZERO, 1.4, Opening::Slides);
    game.entity(gate).insert(Name::new("Vault door"));
    gate
}

#[test]
fn the_path_test_names_a_lock_and_takes_its_key() {
    let mut desk = desk(
        NavGridInspector::default().with_tab(InspectorTab::Path).with_probe(Vec3::ZERO),
        |game| {
            vault(game);
            game.world_mut().resource_mut::<NavGridDebug>().selected = Some(PathQuery::new(A, B));
        },
    );
    desk.run_steps(3);
    desk.get_by_label_contains("locked: needs key red, at Vault door");
    click(&mut desk, "Probe");
    desk.get_by_label_contains("Refused: locked: needs key red, at Vault door");
    click(&mut desk, "red");
    desk.get_by_label("Walkable");
    click(&mut desk, "Path");
    desk.get_by_label_contains("Through Vault door");
}

#[test]
fn an_agent_at_a_gate_says_which_and_then_that_it_did_not_open() {
    let mut desk = desk(NavGridInspector::default().with_tab(InspectorTab::Agents), |game| {
        let gate = vault(game);
        game.entity(gate).insert(NavGate::default().with_patience(0.5));
        game.agent(at(-2.0, 0.0), B);
    });
    desk.run_steps(15);
    desk.get_by_label_contains("it waits for Vault door");
    desk.run_steps(45);
    desk.get_by_label_contains("did not open, and no route");
    click(&mut desk, "Why?");
    desk.get_by_label_contains("a gate that did not open, at Vault door");
}

#[test]
fn in_a_plane_the_pages_take_and_show_the_games_units() {
    let inspector = NavGridInspectorPlugin::default();
    let mut game =
        Game::with_plugins((bevy::input::InputPlugin, inspector, plane::plugin(plane::pixels())));
    plane::divide(&mut game);
    let query = PathQuery::new(plane::tile(4, 10), plane::tile(20, 10));
    game.world_mut().resource_mut::<NavGridDebug>().selected = Some(query);
    game.world_mut().resource_mut::<NavGridInspector>().probe = Some(plane::tile(12, 3));
    let mut desk = desk_for(game);
    click(&mut desk, "Path");
    assert_eq!(desk.query_all_by_label("512.0 units").count(), 3);
    click(&mut desk, "Probe");
    desk.get_by_label("Tile [12, 3]");
    desk.get_by_label("This tile has no floor.");
    click(&mut desk, "Settings");
    enter(&mut desk, "Radius", "40");
    click(&mut desk, "Path");
    desk.get_by_label_contains("too narrow for radius 40.00");
    click(&mut desk, "Settings");
    click(&mut desk, "Reset radius");
    desk.run_steps(30);
    assert_eq!(desk.state().view().profile().radius, 12.8);
    enter(&mut desk, "Cell size", "20");
    assert_eq!(desk.state().view().cell_size(), 20.0);
    click(&mut desk, "Reset all");
    desk.run_steps(30);
    assert_eq!(desk.state().view().cell_size(), 32.0);
}

#[test]
fn a_failed_path_test_says_that_it_has_the_colours_and_gives_them_back() {
    let mut desk = desk(NavGridInspector::default().with_tab(InspectorTab::View), narrow_door);
    desk.state_mut().world_mut().resource_mut::<NavGridDebug>().selected =
        Some(PathQuery::new(A, B));
    desk.run_steps(3);
    desk.get_by_label("The colours show why a tested path fails.");
    click(&mut desk, "Cost");
    assert!(desk.query_by_label("End the test").is_none());
    click(&mut desk, "Sides of the tested path");
    click(&mut desk, "End the test");
    let options = desk.state().world().resource::<NavGridDebug>();
    assert_eq!((options.colors, &options.selected), (FloorColors::Cost, &None));
}

#[test]
fn a_goal_in_a_wall_and_a_level_with_no_floor_do_not_look_like_success() {
    let mut desk = desk(NavGridInspector::default().with_tab(InspectorTab::Path), narrow_door);
    desk.state_mut().world_mut().resource_mut::<NavGridDebug>().selected =
        Some(PathQuery::new(A, at(-0.2, 0.0)));
    desk.run_steps(3);
    assert_eq!(desk.query_all_by_label("nearby").count(), 3);
    desk.get_by_label_contains("The goal is not on walkable ground. A floor 0.");
    desk.get_by_label_contains("Refused: too near a wall");
    desk.state_mut().settings().grid.profiles[0].radius = 11.0;
    desk.run_steps(5);
    desk.get_by_label_contains("No cell is walkable");
}

#[test]
fn an_impassable_area_has_a_ticked_box() {
    use egui_kittest::kittest::NodeT;
    let mut desk = desk(default(), |_| {});
    click(&mut desk, "Area costs");
    assert_eq!(
        desk.get_by_label("water is impassable").accesskit_node().toggled(),
        Some(true.into())
    );
    click(&mut desk, "water is impassable");
    desk.run_steps(30);
    assert_eq!(desk.state().grid().settings().areas["water"], Cost::Times(1.0));
}

#[test]
fn in_lockstep_the_stats_show_the_checksum() {
    let plugin = NavGridPlugin::new(settings()).in_lockstep(FixedUpdate);
    let inspector =
        NavGridInspectorPlugin::new(NavGridInspector::default().with_tab(InspectorTab::Stats));
    let mut game = Game::with_plugins((bevy::input::InputPlugin, inspector, physics(), plugin));
    game.spawn(floor(20.0));
    let desk = desk_for(game);
    let now = NavSnapshot::take(desk.state().world());
    desk.get_by_label(&format!("Tick {}: {:016x}", now.tick(), now.checksum()));
}
