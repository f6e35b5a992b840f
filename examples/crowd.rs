//! A crowd of two sizes goes over a bridge and under it, round moving obstacles and a danger zone.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Orbit, Shutter, block, figure, ramp};

/// The height of the two banks, between which a road runs along z.
const BANK: f32 = 3.5;
const BODIES: [(&str, f32, f32); 2] = [("small", 0.25, 1.2), ("large", 0.55, 2.3)];
const SECONDS: f32 = 30.0;

/// A crowd that crosses a bridge and passes under it.
#[derive(Parser, Resource)]
struct Cli {
    /// How many agents walk.
    #[arg(long, default_value_t = 1000)]
    agents: u32,
    #[command(flatten)]
    launch: Launch,
}

#[derive(Resource, Deref, DerefMut)]
struct Random(fastrand::Rng);

/// How many journeys have ended.
#[derive(Resource, Default)]
struct Arrivals(u32);

/// Swings to and fro about a point.
#[derive(Component)]
struct Swing(Vec3, Vec3);

fn main() -> AppExit {
    let cli = Cli::parse();
    let profiles = BODIES
        .map(|(name, radius, height)| Profile::new(name).with_radius(radius).with_height(height));
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_profiles(profiles));
    cli.launch
        .app("crowd")
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::new(settings)))
        .insert_resource(Orbit { yaw: 0.45, pitch: 0.75, ..Orbit::around(Vec3::ZERO, 125.0) })
        .insert_resource(Help(&[("Pointer", "move the danger zone")]))
        .insert_resource(Random(fastrand::Rng::with_seed(1)))
        .insert_resource(cli)
        .init_resource::<Arrivals>()
        .add_systems(Startup, (spawn_level, spawn_crowd))
        .add_systems(Update, (swing, move_danger, finish))
        .add_observer(turn_back)
        .run()
}

fn spawn_level(
    mut commands: Commands,
    mut debug: ResMut<NavGridDebug>,
    mut inspector: ResMut<NavGridInspector>,
) {
    (debug.colors, debug.paths, debug.agents, debug.rescans) =
        (FloorColors::Cost, false, false, false);
    inspector.tab = InspectorTab::Stats;
    let (stone, wood) = (Color::srgb_u8(120, 126, 140), Color::srgb_u8(190, 130, 70));
    commands.spawn(block(Transform::from_xyz(0.0, -0.5, 0.0), Vec3::new(24.0, 1.0, 70.0), stone));
    commands.spawn(block(
        Transform::from_xyz(0.0, BANK - 0.2, 0.0),
        Vec3::new(24.0, 0.4, 20.0),
        wood,
    ));
    for side in [-1.0, 1.0] {
        commands.spawn(block(
            Transform::from_xyz(26.0 * side, BANK / 2.0 - 0.5, 0.0),
            Vec3::new(28.0, BANK + 1.0, 56.0),
            stone,
        ));
        commands.spawn(ramp(
            Vec3::new(2.0, 0.0, 25.0) * side,
            Vec3::new(12.0 * side, BANK, 25.0 * side),
            5.0,
            wood,
        ));
        let swings = [
            (Vec3::new(20.0 * side, BANK + 1.0, 0.0), Vec3::Z * 14.0 * side),
            (Vec3::new(30.0 * side, BANK + 1.0, 0.0), Vec3::Z * -18.0 * side),
            (Vec3::new(0.0, 1.0, 16.0 * side), Vec3::X * 8.0 * side),
        ];
        for (middle, reach) in swings {
            let body = (
                Swing(middle, reach),
                RigidBody::KinematicPositionBased,
                DynamicObstacle::default(),
            );
            commands.spawn((
                body,
                block(
                    Transform::from_translation(middle),
                    Vec3::new(3.0, 2.0, 3.0),
                    Color::srgb_u8(213, 94, 0),
                ),
            ));
        }
    }
    commands.spawn(CostZone::circle(5.0, 10.0).with_height(3.0));
}

/// A point at one end of the road, or on one bank.
fn somewhere(random: &mut Random, is_on_road: bool, side: f32) -> Vec3 {
    let (along, across) = (random.f32(), random.f32() * 2.0 - 1.0);
    match is_on_road {
        true => Vec3::new(across * 11.0, 0.0, side * (28.5 + along * 5.5)),
        false => Vec3::new(side * (14.0 + along * 25.0), BANK, across * 27.0),
    }
}

fn spawn_crowd(mut commands: Commands, mut random: ResMut<Random>, cli: Res<Cli>) {
    for index in 0..cli.agents {
        let (is_on_road, side) = (index % 3 == 0, if index % 2 == 0 { 1.0 } else { -1.0 });
        let (name, radius, height) = BODIES[usize::from(index % 7 == 0)];
        let color =
            if is_on_road { Color::srgb_u8(250, 250, 250) } else { Color::srgb_u8(255, 190, 60) };
        let start = somewhere(&mut random, is_on_road, side)
            * if is_on_road { Vec3::new(1.0, 1.0, random.f32() * 0.7) } else { Vec3::ONE };
        commands.spawn((
            figure(start, radius, height, color),
            NavAgent::default()
                .with_profile(name)
                .with_speed(2.5 + random.f32())
                .with_origin_height(height / 2.0),
            NavTarget::point(somewhere(&mut random, is_on_road, -side)).within(1.0),
        ));
    }
}

fn turn_back(
    arrived: On<Arrived>,
    mut agents: Query<(&Transform, &mut NavTarget)>,
    mut random: ResMut<Random>,
    mut arrivals: ResMut<Arrivals>,
) -> Result {
    let (Transform { translation: at, .. }, mut target) = agents.get_mut(arrived.entity)?;
    let is_on_road = at.y < BANK;
    let side = if is_on_road { at.z.signum() } else { at.x.signum() };
    *target = NavTarget::point(somewhere(&mut random, is_on_road, -side)).within(1.0);
    arrivals.0 += 1;
    Ok(())
}

fn swing(mut obstacles: Query<(&Swing, &mut Transform)>, time: Res<Time>) {
    for (Swing(middle, reach), mut transform) in &mut obstacles {
        transform.translation = middle + reach * (time.elapsed_secs() * 0.12).sin();
    }
}

/// It roams one bank until the pointer takes it.
fn move_danger(
    mut zone: Single<&mut Transform, With<CostZone>>,
    mut is_taken: Local<bool>,
    pointer: NavPointer,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    if let Some(point) = pointer.point().filter(|_| *mode == Mode::Window) {
        (zone.translation, *is_taken) = (point, true);
    } else if !*is_taken {
        zone.translation = Vec3::new(-22.0, BANK, 8.0 * (time.elapsed_secs() * 0.1).cos());
    }
}

fn finish(
    mut exit: MessageWriter<AppExit>,
    mut shutter: ResMut<Shutter>,
    states: Query<&NavAgentState>,
    arrivals: Res<Arrivals>,
    stats: Res<NavGridStats>,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    if time.elapsed_secs() > SECONDS / 2.0 {
        shutter.press();
    }
    if *mode == Mode::Headless && time.elapsed_secs() > SECONDS {
        let count = |wanted: NavAgentState| states.iter().filter(|state| **state == wanted).count();
        println!(
            "In {SECONDS} s, {} agents finished {} journeys and were given {} paths.",
            states.iter().len(),
            arrivals.0,
            stats.found
        );
        println!(
            "Now {} move, {} are held back, {} are stuck and {} have no route.",
            count(NavAgentState::Moving),
            count(NavAgentState::HeldBack),
            count(NavAgentState::Stuck),
            count(NavAgentState::Unreachable),
        );
        exit.write(AppExit::Success);
    }
}
