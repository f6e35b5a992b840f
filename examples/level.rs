//! Opens a glTF level, or a house of ours, with the debug view, the inspector and click-to-path.

use std::path::PathBuf;

use bevy::{asset::RecursiveDependencyLoadState, prelude::*};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::{Parser, ValueEnum};
use navgrid_examples::{Help, Launch, LevelFile, Mode, Orbit, Shutter};

/// Opens a level with the debug view and the inspector. Click a start and a goal to try a path.
#[derive(Parser, Resource, Clone)]
struct Cli {
    /// A .glb, .gltf or .ron level. Without one, a house with three storeys.
    file: Option<PathBuf>,
    /// Multiplies the size of a glTF level.
    #[arg(long, default_value_t = 1.0)]
    scale: f32,
    /// Leaves out the glTF nodes of this name, such as a baked navmesh.
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
    /// Starts with a path from here.
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, requires = "to")]
    from: Option<Vec3>,
    /// Starts with a path to here.
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, requires = "from")]
    to: Option<Vec3>,
    /// Starts with the probe pinned here.
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    probe: Option<Vec3>,
    /// Starts with the floors up to this height drawn through the level.
    #[arg(long, value_name = "METRES", allow_hyphen_values = true)]
    slice: Option<f32>,
    /// What the floors' colours say.
    #[arg(long, default_value = "walkability")]
    colors: Colors,
    /// Starts with the coarse graph drawn.
    #[arg(long)]
    coarse: bool,
    /// Saves the level's grid to this file, and exits.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Starts from a grid that was saved, and scans only what has changed since.
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

#[derive(ValueEnum, Clone, Copy)]
enum Colors {
    Walkability,
    Cost,
    Region,
    Height,
}

fn parse_point(text: &str) -> Result<Vec3, String> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers
        .and_then(|numbers| <[f32; 3]>::try_from(numbers).ok())
        .map(Vec3::from)
        .ok_or("write three numbers, such as 1,0,-2.5".into())
}

fn main() -> AppExit {
    let cli = Cli::parse();
    let saved = cli.load.as_ref().and_then(|file| std::path::absolute(file).ok());
    let plugin = saved.into_iter().fold(NavGridPlugin::default(), |plugin, file| {
        plugin.with_saved_grid(file.to_string_lossy())
    });
    cli.launch
        .app("level")
        .add_plugins((
            RapierPhysicsPlugin::<NoUserData>::default(),
            plugin,
            NavGridSettingsPlugin::default(),
        ))
        .insert_resource(Help(&[("Click", "a start, then a goal")]))
        .insert_resource(cli)
        .add_systems(Startup, (spawn_level, choose_view).chain())
        .add_systems(
            Update,
            (exit_if_unreadable, ignore_named, frame_level.run_if(nav_ready.and_then(run_once))),
        )
        .run()
}

fn spawn_level(mut commands: Commands, mut cli: ResMut<Cli>, assets: Res<AssetServer>) -> Result {
    let file = std::path::absolute(cli.file.clone().unwrap_or(LevelFile::path_of("house.ron")))?;
    if let Some(file) = &cli.save {
        commands.spawn(SaveGrid::to(file).then_exit());
    }
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
        let level = LevelFile::read_or_exit(file);
        level.spawn(&mut commands);
        if cli.from.is_none() && cli.probe.is_none() && cli.slice.is_none() {
            (cli.from, cli.to) = (Some(level.start), Some(level.goal));
        }
    } else {
        commands.spawn((
            WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(file))),
            Transform::from_scale(Vec3::splat(cli.scale)),
            AsyncSceneCollider::default(),
        ));
    }
    Ok(())
}

fn choose_view(
    mut debug: ResMut<NavGridDebug>,
    mut inspector: ResMut<NavGridInspector>,
    cli: Res<Cli>,
) {
    debug.selected = cli.from.zip(cli.to).map(|(from, to)| PathQuery::new(from, to));
    debug.slice = cli.slice.map(|top| HeightSlice::new(top - 2.0, top));
    debug.coarse_graph = cli.coarse;
    debug.colors = match cli.colors {
        Colors::Walkability => FloorColors::Walkability,
        Colors::Cost => FloorColors::Cost,
        Colors::Region => FloorColors::Region,
        Colors::Height => FloorColors::Height,
    };
    inspector.probe = cli.probe;
    inspector.tab = match (cli.probe, cli.slice) {
        (Some(_), _) => InspectorTab::Probe,
        (_, Some(_)) => InspectorTab::View,
        _ => InspectorTab::Path,
    };
}

fn exit_if_unreadable(
    mut exit: MessageWriter<AppExit>,
    scene: Single<&WorldAssetRoot>,
    assets: Res<AssetServer>,
) {
    if let RecursiveDependencyLoadState::Failed(error) =
        assets.recursive_dependency_load_state(&scene.0)
    {
        eprintln!("The level cannot be opened: {error}");
        exit.write(AppExit::error());
    }
}

fn ignore_named(mut commands: Commands, named: Query<(Entity, &Name), Added<Name>>, cli: Res<Cli>) {
    for (entity, _) in
        named.iter().filter(|(_, name)| cli.ignore.iter().any(|ignored| ignored == name.as_str()))
    {
        commands.entity(entity).insert((NavIgnore, Visibility::Hidden));
    }
}

fn frame_level(
    mut commands: Commands,
    mut shutter: ResMut<Shutter>,
    mut exit: MessageWriter<AppExit>,
    grid: Res<NavGrid>,
    stats: Res<NavGridStats>,
    cli: Res<Cli>,
    mode: Res<Mode>,
) {
    let view = grid.default_view();
    info!("{} cells are walkable; {} tiles were loaded", view.walkable_cells(), stats.tiles_loaded);
    match Bounds::of_points(view.cells_in(Bounds::EVERYWHERE).map(|cell| cell.position)) {
        Some(bounds) => commands.insert_resource(Orbit {
            pitch: 0.65,
            ..Orbit::around(
                bounds.center().with_y(bounds.min.y + bounds.size().y * 0.4),
                (bounds.size() * Vec3::new(1.0, 1.4, 1.0)).length() * 1.3 + 3.0,
            )
        }),
        None => warn!("Nothing is walkable. If the level is not in metres, try `--scale`."),
    }
    if let Some((from, to)) = cli.from.zip(cli.to) {
        match (view.find_path(&PathQuery::new(from, to)), view.separation(from, to)) {
            (Ok(path), _) => info!("the path is {:.1} m long", path.length()),
            (Err(error), Some(separation)) => info!("{error}: {}", separation.barrier),
            (Err(error), None) => info!("{error}"),
        }
    }
    shutter.press();
    if *mode == Mode::Headless && cli.save.is_none() {
        exit.write(AppExit::Success);
    }
}
