//! A game with no physics sets its cells directly. Nothing here needs the `rapier` feature.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_navgrid::prelude::*;
use clap::Parser;
use navgrid_examples::{
    Help, Launch, Mode, Notice, Orbit, Paint, Shape, Shutter, figure, text_map,
};

/// `#` is a wall, `=` a road, `,` a swamp and `~` water. Digits are heights in steps.
const MAP: [&str; 14] = [
    "............~~..........",
    ".====.......~~...123333.",
    "....=..###..~~...123333.",
    "....=..#....~~......333.",
    "....=..#...,~~,.........",
    "....=..#..,,,,,,..####..",
    "....=.....,,,,,,.....#..",
    "....=......,~~,......#..",
    ".##.=.......~~...#......",
    ".##.=.......~~...#..=...",
    "....=.......~~......=...",
    "....=================...",
    "............~~..........",
    "............~~..........",
];
const START: Vec3 = Vec3::new(1.5, 0.0, 1.5);
const GOAL: Vec3 = Vec3::new(21.5, 0.9, 2.5);

/// A tile map on which walls can be built, as long as they leave a way through.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

fn main() -> AppExit {
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_cell_size(1.0));
    (Cli::parse().launch.app("tile map"))
        .add_plugins(NavGridPlugin::tile_map(settings))
        .insert_resource(Orbit::around(Vec3::new(12.0, 0.0, 7.0), 38.0))
        .insert_resource(Help(&[("Click", "build a wall")]))
        .add_systems(Startup, set_up)
        .add_systems(Update, build_wall.run_if(input_just_pressed(MouseButton::Left)))
        .add_observer(report)
        .add_observer(walk_again)
        .run()
}

fn tile(column: IVec2, top: f32, color: Color) -> impl Bundle {
    let place = Transform::from_xyz(column.x as f32 + 0.5, top - 1.0, column.y as f32 + 0.5);
    (place, Shape::Block(Vec3::new(1.0, 2.0, 1.0)), Paint(color))
}

fn set_up(
    mut commands: Commands,
    mut grid: ResMut<NavGrid>,
    mut debug: ResMut<NavGridDebug>,
) -> Result {
    debug.colors = FloorColors::Cost;
    let tiles = (0..)
        .zip(MAP)
        .flat_map(|(z, row)| (0..).zip(row.chars()).map(move |(x, kind)| (IVec2::new(x, z), kind)));
    grid.edit(|map| {
        for (column, kind) in tiles {
            let ground = |area: &str| Some(Floor::at(0.0).with_area(Area::named(area)));
            let (floor, color) = match kind {
                '#' => (None, Color::srgb_u8(176, 182, 196)),
                '=' => (ground("road"), Color::srgb_u8(150, 140, 125)),
                ',' => (ground("swamp"), Color::srgb_u8(70, 80, 50)),
                '~' => (ground("water"), Color::srgb_u8(50, 110, 190)),
                _ => (
                    Some(Floor::at(kind.to_digit(10).unwrap_or(0) as f32 * 0.3)),
                    Color::srgb_u8(90, 130, 90),
                ),
            };
            map.set_cell(column, floor)?;
            commands.spawn(tile(column, floor.map_or(1.0, |floor| floor.height), color));
        }
        Ok(())
    })?;
    commands.spawn(PathRequest::new(START, GOAL).with_refresh(true));
    commands.spawn((
        figure(START, 0.35, 1.4, Color::WHITE),
        NavAgent::default().with_origin_height(0.7),
        NavTarget::point(GOAL),
    ));
    Ok(())
}

fn build_wall(
    mut commands: Commands,
    mut grid_and_pointer: ParamSet<(ResMut<NavGrid>, NavPointer)>,
    mut notice: ResMut<Notice>,
) -> Result {
    let Some(point) = grid_and_pointer.p1().point() else { return Ok(()) };
    let (mut grid, column) = (grid_and_pointer.p0(), point.xz().floor().as_ivec2());
    let center = Transform::from_xyz(column.x as f32 + 0.5, point.y, column.y as f32 + 0.5);
    let footprint = CostZone::rectangle(Vec2::ONE, Cost::Impassable).at(center);
    if grid.default_view().would_block(footprint, &[START], GOAL)? {
        notice.say("A wall there would leave no way through.");
        return Ok(());
    }
    commands.spawn(tile(column, point.y + 1.0, Color::srgb_u8(190, 130, 70)));
    Ok(grid.edit(|map| map.set_cell(column, None))?)
}

fn report(
    found: On<PathFound>,
    paths: Query<&NavPath>,
    grid: Res<NavGrid>,
    mode: Res<Mode>,
    mut shutter: ResMut<Shutter>,
) -> Result {
    let path = paths.get(found.entity)?;
    println!("The path is {:.1} m long and costs {:.1}.", path.length(), path.cost());
    if *mode == Mode::Headless {
        println!("{}", text_map(&grid.default_view(), Some(path), 0.5));
    }
    shutter.press();
    Ok(())
}

fn walk_again(
    _: On<Arrived>,
    mut walker: Single<&mut Transform, With<NavAgent>>,
    mut exit: MessageWriter<AppExit>,
    mode: Res<Mode>,
) {
    println!("The walker has arrived.");
    walker.translation = START + Vec3::Y * 0.7;
    if *mode == Mode::Headless {
        exit.write(AppExit::Success);
    }
}
