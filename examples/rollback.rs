//! A strategy game under bevy_ggrs, whose sync test rolls back seven ticks on every tick.

use bevy::prelude::*;
use bevy_ggrs::{LocalInputs, RollbackDespawnCommandExtension, RollbackFrameCount, prelude::*};
use bevy_navgrid::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Orbit, Paint, Shape, Shutter, figure};
use serde::{Deserialize, Serialize};

const SIDE: i32 = 48;
const TICKS_A_SECOND: usize = 30;
/// Ticks between two inputs of the player who plays itself.
const BEAT: i32 = 20;
const SQUADS: [Color; 4] = [
    Color::srgb_u8(86, 180, 233),
    Color::srgb_u8(230, 159, 0),
    Color::srgb_u8(240, 240, 240),
    Color::srgb_u8(204, 121, 167),
];

/// Two players give orders and place buildings, and every tick is played eight times.
#[derive(Parser, Resource)]
struct Cli {
    /// How many agents walk.
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(..=1000))]
    agents: u16,
    #[command(flatten)]
    launch: Launch,
}

/// All that peers send one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Input {
    #[default]
    Nothing,
    Send(u8, IVec2),
    Build(IVec2),
}

type Config = GgrsConfig<Input>;

/// What the person at the keyboard has asked for since the last tick.
#[derive(Resource, Default)]
struct Wish(Input);

#[derive(Component, Clone, Copy)]
struct Squad(u8);

#[derive(Component, Clone, Copy)]
struct Building(IVec2);

fn main() -> Result<AppExit, Box<dyn std::error::Error>> {
    let cli = Cli::parse();
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_cell_size(1.0));
    let session = SessionBuilder::<Config>::new().with_num_players(2)?.with_check_distance(7);
    let mut app = cli.launch.app("rollback");
    // These two lines are all that navigation needs.
    app.add_plugins(NavGridPlugin::tile_map(settings).in_lockstep(GgrsSchedule))
        .add_plugins(NavGridRollbackPlugin);
    app.add_plugins(GgrsPlugin::<Config>::default())
        .insert_resource(Session::SyncTest(session.start_synctest_session()?))
        .insert_resource(RollbackFrameRate(TICKS_A_SECOND))
        .rollback_component_with_copy::<Transform>()
        .insert_resource(Orbit::around(Vec3::new(24.0, 0.0, 24.0), 85.0))
        .insert_resource(Help(&[("Click", "send the blue squad"), ("B", "build or raze")]))
        .insert_resource(cli)
        .init_resource::<Wish>()
        .add_systems(Startup, set_up)
        .add_systems(Update, (note_wish, finish))
        .add_systems(ReadInputs, read_inputs)
        .add_systems(GgrsSchedule, obey.before(NavGridSystems::Agents))
        .add_observer(|mismatch: On<SyncTestMismatch>, mut exit: MessageWriter<AppExit>| {
            eprintln!("The replay of ticks {:?} differs.", mismatch.mismatched_frames);
            exit.write(AppExit::error());
        });
    Ok(app.run())
}

fn set_up(
    mut commands: Commands,
    mut grid: ResMut<NavGrid>,
    mut debug: ResMut<NavGridDebug>,
    mut inspector: ResMut<NavGridInspector>,
    cli: Res<Cli>,
) -> Result {
    (debug.agents, inspector.tab) = (false, InspectorTab::Stats);
    let mut tiles = (0..SIDE * SIDE).map(|nth| IVec2::new(nth % SIDE, nth / SIDE));
    grid.edit(|map| tiles.try_for_each(|tile| map.set_cell(tile, Floor::at(0.0))))?;
    let side = SIDE as f32;
    commands.spawn((
        Transform::from_xyz(side / 2.0, -0.5, side / 2.0),
        Shape::Block(Vec3::new(side, 1.0, side)),
        Paint(Color::srgb_u8(90, 130, 90)),
    ));
    for nth in 0..i32::from(cli.agents) {
        let (squad, rank) = (nth % 4, nth / 4);
        let tile =
            IVec2::new(squad % 2, squad / 2) * (SIDE / 2) + IVec2::new(rank % 12, rank / 12) + 2;
        commands.spawn((
            figure(grid.tile_center(tile), 0.4, 1.8, SQUADS[squad as usize]),
            (NavAgent::default().with_origin_height(0.9), Squad(squad as u8), Rollback),
        ));
    }
    Ok(())
}

fn note_wish(
    mut wish: ResMut<Wish>,
    pointer: NavPointer,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
    grid: Res<NavGrid>,
) {
    let Some(tile) = pointer.point().map(|point| grid.tile_at(point)) else { return };
    if buttons.just_pressed(MouseButton::Left) {
        wish.0 = Input::Send(0, tile);
    } else if keys.just_pressed(KeyCode::KeyB) {
        wish.0 = Input::Build(tile);
    }
}

/// The second player plays itself.
fn read_inputs(mut commands: Commands, mut wish: ResMut<Wish>, tick: Res<RollbackFrameCount>) {
    let mut random = fastrand::Rng::with_seed(tick.0 as u64);
    let tile = IVec2::new(random.i32(4..SIDE - 4), random.i32(4..SIDE - 4));
    let other = match (tick.0 % BEAT, tick.0 / BEAT % 6) {
        (0, squad @ (1 | 3 | 5)) => Input::Send(squad as u8 / 2 + 1, tile),
        (0, _) => Input::Build(tile),
        _ => Input::Nothing,
    };
    commands.insert_resource(LocalInputs::<Config>(
        [(0, std::mem::take(&mut wish.0)), (1, other)].into(),
    ));
}

fn obey(
    mut commands: Commands,
    inputs: Res<PlayerInputs<Config>>,
    units: Query<(Entity, &Squad)>,
    buildings: Query<(Entity, &Building)>,
    grid: Res<NavGrid>,
) {
    for (input, _) in inputs.iter() {
        match *input {
            Input::Nothing => {}
            Input::Send(squad, tile) => {
                let members = units.iter().filter(|unit| unit.1.0 == squad).map(|unit| unit.0);
                commands.queue(OrderGroup::new(members, grid.tile_center(tile)));
            }
            Input::Build(tile) => {
                let near = |(_, old): &(Entity, &Building)| old.0.chebyshev_distance(tile) < 3;
                // A plain despawn would come back from a rollback as another entity.
                let razed = buildings
                    .iter()
                    .filter(near)
                    .map(|old| commands.entity(old.0).despawn_rollback());
                if razed.count() == 0 {
                    commands.spawn((
                        (
                            Building(tile),
                            Rollback,
                            Transform::from_translation(grid.tile_center(tile)),
                        ),
                        CostZone::rectangle(Vec2::splat(3.0), Cost::Impassable),
                        (
                            Shape::Block(Vec3::new(3.0, 5.0, 3.0)),
                            Paint(Color::srgb_u8(190, 130, 70)),
                        ),
                    ));
                }
            }
        }
    }
}

fn finish(world: &mut World) {
    let (tick, mode) = (world.resource::<RollbackFrameCount>().0, *world.resource::<Mode>());
    if tick >= 10 * BEAT {
        world.resource_mut::<Shutter>().press();
        if mode == Mode::Headless {
            let checksum = NavSnapshot::take(world).checksum();
            println!("Every replay matched. The checksum of tick {tick} is {checksum:016x}.");
            world.write_message(AppExit::Success);
        }
    }
}
