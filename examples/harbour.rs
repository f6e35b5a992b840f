//! Porters take a lift and a ferry, and a crew walks its deck while the ship sails and rolls.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Launch, Mode, Orbit, Paint, Shape, Shutter, block, figure, give_up};

/// A lift that comes when it is called, a ferry with a timetable, and a ship that calls at the quay.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

const STONE: Color = Color::srgb_u8(130, 130, 136);
const WOOD: Color = Color::srgb_u8(170, 120, 80);
const CLIFF: f32 = 5.0;
/// The ship lies here, and sails round a circle to the south of it.
const BERTH: Vec3 = Vec3::new(-4.0, 0.0, 9.15);
const CIRCLE: f32 = 9.0;

#[derive(Component)]
struct Lift;

/// The stop that it makes for, and the seconds that it has lain there.
#[derive(Component, Default)]
struct Ferry(usize, f32);

#[derive(Component)]
struct Ship;

/// It boards the ship, and goes ashore again at the next call.
#[derive(Component)]
struct Visitor;

pub(crate) fn main() -> AppExit {
    (Cli::parse().launch.app("harbour"))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::default()))
        .insert_resource(Orbit { pitch: 0.75, ..Orbit::around(Vec3::new(4.0, 0.0, 7.0), 72.0) })
        .add_systems(Startup, (build_land, build_lift, build_ferry, build_ship, hire_porters))
        .add_systems(
            Update,
            (
                run_lift,
                run_ferry,
                sail,
                give_up("The lift, the ferry and the ship have not all been used."),
            ),
        )
        .add_observer(turn_back)
        .add_observer(count_errands)
        .run()
}

/// A box whose top has its middle at `top`.
fn slab(top: Vec3, size: Vec3, color: Color) -> impl Bundle {
    block(Transform::from_translation(top - Vec3::Y * size.y / 2.0), size, color)
}

fn build_land(mut commands: Commands) {
    commands.spawn(slab(Vec3::new(-5.0, 0.0, 0.0), Vec3::new(26.0, 2.0, 12.0), STONE));
    commands.spawn(slab(Vec3::new(-8.0, CLIFF, -10.0), Vec3::new(20.0, CLIFF + 2.0, 8.0), STONE));
    commands.spawn(slab(Vec3::new(25.0, 0.0, -2.0), Vec3::new(8.0, 2.0, 10.0), STONE));
    let sea = Shape::Block(Vec3::new(90.0, 0.1, 70.0));
    commands.spawn((Transform::from_xyz(4.0, -1.5, 8.0), sea, Paint(Color::srgb_u8(16, 44, 48))));
}

fn build_lift(mut commands: Commands) {
    let stops = [0.1, CLIFF].map(|height| Vec3::new(-10.0, height, -4.5));
    let rail = |x: f32| slab(Vec3::new(x, 1.0, 0.0), Vec3::new(0.1, 1.0, 2.9), WOOD);
    commands.spawn((
        (Name::new("Lift"), Lift, NavPlatform::with_stops(stops)),
        (Transform::from_translation(stops[0]), Visibility::default()),
        children![slab(Vec3::ZERO, Vec3::new(2.9, 0.2, 2.9), WOOD), rail(-1.4), rail(1.4)],
    ));
}

fn run_lift(
    lift: Single<(&mut Transform, &NavPlatform, &NavPlatformStatus), With<Lift>>,
    time: Res<Time>,
) {
    let (mut place, platform, status) = lift.into_inner();
    if let Some(stop) = status.called_to {
        place.translation = place
            .translation
            .move_towards(platform.stops[stop], platform.speed * time.delta_secs());
    }
}

fn build_ferry(mut commands: Commands) {
    let stops = [10.6, 18.4].map(|x| Vec3::new(x, 0.0, -2.0));
    commands.spawn((
        (
            Name::new("Ferry"),
            Ferry::default(),
            NavPlatform::with_stops(stops).with_speed(3.0).with_wait(8.0),
        ),
        (Transform::from_translation(stops[0]), Visibility::default()),
        children![slab(Vec3::ZERO, Vec3::new(5.0, 1.8, 3.5), WOOD)],
    ));
}

/// It minds no calls, and does not wait for those who are late.
fn run_ferry(ferry: Single<(&mut Transform, &NavPlatform, &mut Ferry)>, time: Res<Time>) {
    let (mut place, platform, mut ferry) = ferry.into_inner();
    let stop = platform.stops[ferry.0];
    place.translation = place.translation.move_towards(stop, platform.speed * time.delta_secs());
    ferry.1 += if place.translation == stop { time.delta_secs() } else { 0.0 };
    if ferry.1 > 4.0 {
        *ferry = Ferry(1 - ferry.0, 0.0);
    }
}

fn build_ship(mut commands: Commands) {
    let ship = commands
        .spawn((
            (
                Name::new("Ship"),
                Ship,
                NavSpace::default(),
                Transform::from_translation(BERTH),
                Visibility::default(),
            ),
            children![
                slab(Vec3::ZERO, Vec3::new(15.0, 2.2, 6.0), WOOD),
                slab(Vec3::new(-2.0, 2.2, 0.0), Vec3::new(4.0, 2.2, 2.4), Color::WHITE),
            ],
        ))
        .id();
    let round =
        [(6.0, -2.0), (6.0, 2.0), (-6.0, 2.0), (-6.0, -2.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
    for (index, post) in round.into_iter().enumerate().take(3) {
        let mut watch = NavPatrol::looping(round).in_space(ship);
        watch.index = index;
        commands.spawn((person(post, Color::srgb_u8(60, 130, 240)), ChildOf(ship), watch));
    }
    for x in [-2.0, 0.0] {
        let amidships = NavTarget::point(Vec3::new(x + 4.0, 0.0, 0.0)).in_space(ship);
        commands.spawn((
            person(Vec3::new(x, 0.0, 1.0), Color::srgb_u8(240, 200, 40)),
            Visitor,
            amidships,
        ));
    }
}

/// Eight seconds at the quay, and then a round of sixteen. It rolls more, the faster it goes.
fn sail(mut ship: Single<&mut Transform, With<Ship>>, time: Res<Time>) {
    let share = ((time.elapsed_secs() % 24.0 - 8.0) / 16.0).max(0.0);
    let (angle, swell) =
        (TAU * share - (TAU * share).sin(), 0.01 + 0.2 * (share * TAU / 2.0).sin().powi(4));
    let heading = Quat::from_rotation_y(-angle);
    ship.translation = BERTH + Vec3::Z * CIRCLE - heading * Vec3::Z * CIRCLE;
    ship.rotation = heading * Quat::from_rotation_x(swell * (1.7 * time.elapsed_secs()).sin());
}

fn person(feet: Vec3, color: Color) -> impl Bundle {
    (figure(feet, 0.4, 1.8, color), NavAgent::default().with_origin_height(0.9))
}

fn hire_porters(mut commands: Commands) {
    for nth in 0..9 {
        let aside = Vec3::new((nth % 3) as f32, 0.0, (nth / 3) as f32) * 1.4;
        let mut ends = [Vec3::new(-4.0, CLIFF, -12.0) + aside, Vec3::new(24.5, 0.0, -3.0) + aside];
        ends.rotate_left(usize::from(nth >= 6));
        commands.spawn((
            person(ends[0], Color::srgb_u8(235, 235, 235)),
            NavPatrol::back_and_forth(ends).with_pause(1.0),
        ));
    }
}

fn turn_back(
    arrived: On<Arrived>,
    mut visitors: Query<(&mut NavTarget, Has<InSpace>), With<Visitor>>,
    ship: Single<Entity, With<Ship>>,
) {
    if let Ok((mut target, is_aboard)) = visitors.get_mut(arrived.entity) {
        let other_side = if is_aboard {
            NavTarget::point(Vec3::new(2.0, 0.0, 2.0))
        } else {
            NavTarget::point(Vec3::X * 3.0).in_space(*ship)
        };
        *target = other_side.within(1.0);
    }
}

/// The show is over once agents have stepped off the lift, the ferry and the ship.
fn count_errands(
    left: On<Remove, InSpace>,
    names: (Query<&InSpace>, Query<&Name>),
    mut seen: Local<Vec<Entity>>,
    mut shutter: ResMut<Shutter>,
    mut exit: MessageWriter<AppExit>,
    mode: Res<Mode>,
) {
    let Some(&InSpace(space)) =
        names.0.get(left.entity).ok().filter(|space| !seen.contains(&space.0))
    else {
        return;
    };
    names.1.get(space).iter().for_each(|name| println!("Someone has come ashore from: {name}."));
    seen.push(space);
    if seen.len() == 3 {
        shutter.press();
        if *mode == Mode::Headless {
            exit.write(AppExit::Success);
        }
    }
}
