//! A 2D game in pixels: a squad crosses a tile map, through a door and round a fire.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_navgrid::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Shutter, give_up};

const TILE: f32 = 32.0;
/// `#` is a wall, `=` a road and `~` water. The first row is at the top.
const MAP: [&str; 18] = [
    "############################",
    "#...........#..............#",
    "#...........#...~~~~.......#",
    "#...........#..~~~~~~......#",
    "#...........#...~~~~.......#",
    "#...###.....#..............#",
    "#...###.....#..............#",
    "#.......==============.....#",
    "#.......==============.....#",
    "#.......==..#.......==.....#",
    "#.......==..#.......==.....#",
    "#..##...==..#..###..==.....#",
    "#..##...==..#..###..==.....#",
    "#.......==..#..............#",
    "#...........#..............#",
    "#...........#..............#",
    "#...........#..............#",
    "############################",
];
const RALLY: IVec2 = IVec2::new(23, 14);

/// A squad on a tile map in the XY plane.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

fn main() -> AppExit {
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_cell_size(TILE));
    let top_left = Vec2::new(-16.5, 9.5) * TILE;
    let plane = NavPlane::xy().with_units_per_metre(TILE).with_origin(top_left);
    (Cli::parse().launch.app_2d("top-down 2D"))
        .add_plugins(NavGridPlugin::tile_map(settings).with_plane(plane.with_rows_down(true)))
        .insert_resource(Help(&[("Click", "send the squad there"), ("F", "show the way there")]))
        .add_systems(Startup, (lay_out, populate).chain())
        .add_systems(Update, (open_door, watch, give_up("Not all have arrived.")))
        .add_systems(Update, send_squad.run_if(input_just_pressed(MouseButton::Left)))
        .add_systems(Update, show_field.run_if(input_just_pressed(KeyCode::KeyF)))
        .run()
}

fn lay_out(mut commands: Commands, mut grid: ResMut<NavGrid>) -> Result {
    let mut floors = Vec::new();
    for (y, row) in (0..).zip(MAP) {
        for (x, kind) in (0..).zip(row.chars()) {
            let ground = |area: &str| Some(Floor::at(0.0).with_area(Area::named(area)));
            let (floor, color) = match kind {
                '#' => (None, Color::srgb_u8(176, 182, 196)),
                '=' => (ground("road"), Color::srgb_u8(120, 110, 95)),
                '~' => (ground("water"), Color::srgb_u8(50, 110, 190)),
                _ => (ground("grass"), Color::srgb_u8(50, 80, 55)),
            };
            let place = Transform::from_translation(grid.tile_center(IVec2::new(x, y)));
            commands.spawn((Sprite::from_color(color, Vec2::splat(TILE)), place));
            floors.push((IVec2::new(x, y), floor));
        }
    }
    Ok(grid
        .edit(|map| floors.into_iter().try_for_each(|(tile, floor)| map.set_cell(tile, floor)))?)
}

fn populate(mut commands: Commands, grid: Res<NavGrid>) {
    let on_tile =
        |x, y| Transform::from_translation(grid.tile_center(IVec2::new(x, y)).with_z(1.0));
    let (leaf, mut doorway) = (Vec2::new(8.0, 2.0 * TILE), on_tile(12, 7));
    doorway.translation.y -= TILE / 2.0;
    commands.spawn((
        Name::new("Door"),
        NavGate::default().with_size(leaf.extend(0.0)).with_swing(0.0),
        Sprite::from_color(Color::srgb_u8(190, 130, 70), leaf),
        doorway,
    ));
    commands.spawn((
        Name::new("Fire"),
        CostZone::circle(1.8 * TILE, 10.0),
        Sprite::from_color(Color::srgb_u8(240, 110, 40), Vec2::splat(TILE)),
        on_tile(19, 9),
    ));
    let unit = |nth: i32| {
        let visor = Sprite::from_color(Color::BLACK, Vec2::new(12.0, 5.0));
        let looks = (
            Sprite::from_color(Color::WHITE, Vec2::splat(18.0)),
            children![(visor, Transform::from_xyz(0.0, 6.0, 0.1))],
        );
        let place = on_tile(1 + nth % 6, 13 + nth / 6);
        commands.spawn((NavAgent::default().with_speed(110.0), looks, place)).id()
    };
    let squad: Vec<Entity> = (0..24).map(unit).collect();
    let rally = grid.tile_center(RALLY);
    commands.queue(OrderGroup::new(squad, rally));
    commands.spawn(FieldRequest::new([rally], f32::INFINITY).with_refresh(true));
}

fn open_door(door: Single<(&mut NavGate, &NavGateStatus, &mut Sprite)>) {
    let (gate, status, mut sprite) = door.into_inner();
    let is_needed = !status.users.is_empty();
    gate.map_unchanged(|gate| &mut gate.open).set_if_neq(is_needed);
    sprite.color.set_alpha(if is_needed { 0.2 } else { 1.0 });
}

fn send_squad(
    mut commands: Commands,
    mut field: Single<&mut FieldRequest>,
    squad: Query<Entity, With<NavAgent>>,
    pointer: NavPointer,
) {
    if let Some(point) = pointer.point() {
        commands.queue(OrderGroup::new(squad, point));
        field.sources = vec![point];
    }
}

fn show_field(mut debug: ResMut<NavGridDebug>, field: Single<Entity, With<FieldRequest>>) {
    debug.field = debug.field.xor(Some(*field));
}

fn watch(
    squad: Query<&NavAgentState>,
    mut exit: MessageWriter<AppExit>,
    mut shutter: ResMut<Shutter>,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    if time.elapsed_secs() > 4.5 {
        shutter.press();
    }
    if *mode == Mode::Headless && squad.iter().all(|state| *state == NavAgentState::Arrived) {
        println!("All {} have arrived after {:.1} s.", squad.count(), time.elapsed_secs());
        exit.write(AppExit::Success);
    }
}
