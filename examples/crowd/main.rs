//! A crowd of three sizes goes over a bridge and under it, round moving obstacles and a danger zone.

mod level;
mod orders;

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Orbit, Shutter, figure};

use self::{
    level::{BANK, Stretch},
    orders::Selected,
};

/// Each body's name, radius, height and mass.
const BODIES: [(&str, f32, f32, f32); 3] =
    [("small", 0.25, 1.2, 1.0), ("middling", 0.4, 1.8, 2.0), ("large", 0.7, 2.6, 6.0)];
const SECONDS: f32 = 30.0;

/// A crowd that crosses a bridge and passes under it.
#[derive(Parser, Resource)]
struct Cli {
    /// How many agents walk. The level grows to fit them: try 10000, with `--release`.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(..=50_000))]
    agents: u32,
    /// Look at an agent that is held back, once the crowd has met.
    #[arg(long)]
    inspect: bool,
    #[command(flatten)]
    launch: Launch,
}

#[derive(Resource, Deref, DerefMut)]
struct Random(fastrand::Rng);

/// How many journeys have ended.
#[derive(Resource, Default)]
struct Arrivals(u32);

pub(crate) fn main() -> AppExit {
    let cli = Cli::parse();
    let profiles = BODIES.map(|(name, radius, height, _)| {
        Profile::new(name).with_radius(radius).with_height(height)
    });
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_profiles(profiles));
    let stretch = Stretch((cli.agents as f32 / 1000.0).sqrt().max(1.0));
    let mut app = cli.launch.app("crowd");
    if *app.world().resource::<Mode>() == Mode::Window {
        app.add_plugins(orders::plugin);
    }
    app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::new(settings)))
        .insert_resource(Orbit {
            yaw: 0.45,
            pitch: 0.75,
            ..Orbit::around(Vec3::ZERO, 125.0 * stretch.0)
        })
        .insert_resource(Help(&[
            ("Drag", "select agents"),
            ("Click", "send them there"),
            ("1 to 4", "block, keep, line or loose"),
        ]))
        .insert_resource(Random(fastrand::Rng::with_seed(1)))
        .insert_resource(stretch)
        .insert_resource(cli)
        .init_resource::<Arrivals>()
        .add_systems(Startup, (choose_view, level::spawn, spawn_crowd))
        .add_systems(Update, (level::swing, level::move_danger, inspect, finish))
        .add_observer(turn_back)
        .run()
}

fn choose_view(mut debug: ResMut<NavGridDebug>, mut inspector: ResMut<NavGridInspector>) {
    (debug.colors, debug.paths, debug.agents, debug.rescans) =
        (FloorColors::Cost, false, false, false);
    inspector.tab = InspectorTab::Stats;
}

/// A point at one end of the road, or on one bank.
fn somewhere(random: &mut Random, stretch: &Stretch, is_on_road: bool, side: f32) -> Vec3 {
    let (along, across) = (random.f32(), random.f32() * 2.0 - 1.0);
    match is_on_road {
        true => stretch.of(across * 11.0, 0.0, side * (28.5 + along * 5.5)),
        false => stretch.of(side * (14.0 + along * 25.0), BANK, across * 27.0),
    }
}

fn spawn_crowd(
    mut commands: Commands,
    mut random: ResMut<Random>,
    stretch: Res<Stretch>,
    cli: Res<Cli>,
) {
    for index in 0..cli.agents {
        let (is_on_road, side) = (index % 3 == 0, if index % 2 == 0 { 1.0 } else { -1.0 });
        let (name, radius, height, mass) =
            BODIES[usize::from(index % 7 == 0) + usize::from(index % 35 == 0)];
        let color =
            if is_on_road { Color::srgb_u8(250, 250, 250) } else { Color::srgb_u8(255, 190, 60) };
        let start = somewhere(&mut random, &stretch, is_on_road, side)
            * if is_on_road { Vec3::new(1.0, 1.0, random.f32() * 0.7) } else { Vec3::ONE };
        commands.spawn((
            figure(start, radius, height, color),
            NavAgent::default()
                .with_profile(name)
                .with_mass(mass)
                .with_speed(2.5 + random.f32())
                .with_origin_height(height / 2.0),
            NavTarget::point(somewhere(&mut random, &stretch, is_on_road, -side)).within(1.0),
        ));
    }
}

fn turn_back(
    arrived: On<Arrived>,
    mut agents: Query<(&Transform, &mut NavTarget), Without<Selected>>,
    stretch: Res<Stretch>,
    mut random: ResMut<Random>,
    mut arrivals: ResMut<Arrivals>,
) {
    let Ok((Transform { translation: at, .. }, mut target)) = agents.get_mut(arrived.entity) else {
        return;
    };
    let is_on_road = at.y < BANK;
    let side = if is_on_road { at.z.signum() } else { at.x.signum() };
    *target = NavTarget::point(somewhere(&mut random, &stretch, is_on_road, -side)).within(1.0);
    arrivals.0 += 1;
}

fn inspect(
    mut commands: Commands,
    mut cli: ResMut<Cli>,
    (mut debug, mut inspector): (ResMut<NavGridDebug>, ResMut<NavGridInspector>),
    agents: Query<(Entity, &NavAgentState)>,
    time: Res<Time>,
) {
    if cli.inspect
        && time.elapsed_secs() > SECONDS / 2.0 - 0.5
        && let Some((agent, _)) = agents.iter().find(|agent| *agent.1 == NavAgentState::HeldBack)
    {
        (cli.inspect, debug.agent, inspector.tab) = (false, Some(agent), InspectorTab::Agents);
        commands.trigger(LookAtAgent::new(agent));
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
