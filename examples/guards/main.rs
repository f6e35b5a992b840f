//! Guards patrol a building. They see an intruder, chase it, lose it, search, and go back to their rounds.
//! One has the key to the vault, and civilians flee and hide.

mod building;
mod civilians;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Orbit, Shutter, figure};

use self::{
    building::{VAULT_KEY, at},
    civilians::Mood,
};

/// Guards who patrol a building, and chase whom they see.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

const SIGHT: f32 = 8.0;

#[derive(Component)]
struct Intruder;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
enum Duty {
    Patrolling,
    Chasing,
    /// With the number of places that it has yet to look at.
    Searching(u64),
}

/// A target interrupts a patrol, so a guard needs only to be given one and to lose it again.
fn watch(
    mut commands: Commands,
    mut guards: Query<(Entity, &Transform, &mut Duty, &mut NavAgent)>,
    intruder: Single<(Entity, &Transform), With<Intruder>>,
    grid: Res<NavGrid>,
) {
    let (intruder, place) = (intruder.0, intruder.1.translation);
    for (guard, transform, mut duty, mut agent) in &mut guards {
        let (eyes, way) = (transform.translation + Vec3::Y * 0.7, place - transform.translation);
        let looks_there = *duty == Duty::Chasing || transform.forward().dot(way) > 0.0;
        let sees = looks_there
            && way.length() < SIGHT
            && grid.default_view().raycast(eyes, place + Vec3::Y * 0.7).is_none();
        if sees && duty.set_if_neq(Duty::Chasing) {
            agent.speed = 2.5;
            commands
                .entity(guard)
                .insert(NavTarget::entity(intruder).within(1.5).in_sight().facing());
        } else if !sees && *duty == Duty::Chasing {
            *duty = Duty::Searching(2);
            commands.entity(guard).insert(NavTarget::point(place).within(1.0));
        }
    }
}

fn search(
    arrived: On<Arrived>,
    mut commands: Commands,
    mut guards: Query<(&Transform, &mut Duty, &mut NavAgent)>,
    grid: Res<NavGrid>,
) {
    let Ok((transform, mut duty, mut agent)) = guards.get_mut(arrived.entity) else { return };
    let Duty::Searching(left) = *duty else { return };
    agent.speed = 1.5;
    if let Some(place) =
        grid.default_view().random_point(transform.translation, 4.0, left).filter(|_| left > 0)
    {
        *duty = Duty::Searching(left - 1);
        commands.entity(arrived.entity).insert(NavTarget::point(place).within(1.0));
    } else {
        *duty = Duty::Patrolling;
        commands.entity(arrived.entity).remove::<NavTarget>();
    }
}

pub(crate) fn main() -> AppExit {
    (Cli::parse().launch.app("guards"))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::default()))
        .insert_resource(Orbit { pitch: 1.1, ..Orbit::around(Vec3::X * 1.5, 54.0) })
        .insert_resource(Help(&[("Click", "send the intruder there")]))
        .add_plugins((building::plugin, civilians::plugin))
        .add_systems(Startup, spawn_people)
        .add_systems(
            Update,
            (watch, report, send_intruder.run_if(input_just_pressed(MouseButton::Left))),
        )
        .add_observer(search)
        .run()
}

fn spawn_people(mut commands: Commands) {
    let body = Profile::default();
    let agent = NavAgent::default().with_origin_height(body.height / 2.0);
    let looks = |feet: Vec3, color: Color| figure(feet, body.radius, body.height, color);
    let rounds = [
        (
            "West guard",
            NavPatrol::looping([at(-2.0, 2.0), at(-8.5, 1.5), at(-8.0, -5.5), at(-1.5, -1.5)]),
            NavFilter::default(),
        ),
        (
            "East guard",
            NavPatrol::back_and_forth([at(8.5, -5.5), at(13.0, -5.0), at(1.5, -5.5), at(1.5, 2.0)]),
            NavFilter::default().with_key(VAULT_KEY),
        ),
    ];
    for (name, round, keys) in rounds {
        let figure = looks(round.points[0], Color::srgb_u8(230, 80, 60));
        commands.spawn((
            Name::new(name),
            figure,
            agent.clone().with_speed(1.5).with_filter(keys),
            round.with_pause(1.0),
            Duty::Patrolling,
        ));
    }
    let raid = NavPatrol::once([
        at(-8.0, 5.0),
        at(6.0, 5.0),
        at(6.0, 9.0),
        at(16.5, -9.0),
        at(-13.0, -9.0),
    ]);
    commands.spawn((
        Name::new("Intruder"),
        Intruder,
        looks(at(-13.0, 3.0), Color::WHITE),
        agent.with_speed(5.0),
        raid,
    ));
}

fn send_intruder(
    mut commands: Commands,
    intruder: Single<Entity, With<Intruder>>,
    pointer: NavPointer,
) {
    if let Some(point) = pointer.point() {
        commands.entity(*intruder).remove::<NavPatrol>().insert(NavTarget::point(point));
    }
}

fn report(
    mut exit: MessageWriter<AppExit>,
    mut shutter: ResMut<Shutter>,
    mut seen: Local<[bool; 3]>,
    guards: Query<(&Name, Ref<Duty>), Changed<Duty>>,
    civilians: Query<(&Name, Ref<Mood>), Changed<Mood>>,
    door: Single<&NavGateStatus>,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    for (name, duty) in guards.iter().filter(|guard| !guard.1.is_added()) {
        println!("{:.1} s: {name} is {:?}.", time.elapsed_secs(), *duty);
        if matches!(*duty, Duty::Searching(_)) {
            shutter.press();
        }
        seen[0] |= *duty == Duty::Patrolling;
    }
    for (name, mood) in civilians.iter().filter(|civilian| !civilian.1.is_added()) {
        println!("{:.1} s: {name} is {:?}.", time.elapsed_secs(), *mood);
        seen[1] |= *mood == Mood::Hiding;
    }
    if door.is_open && !std::mem::replace(&mut seen[2], true) {
        println!("{:.1} s: the vault is open.", time.elapsed_secs());
    }
    if *seen == [true; 3] && *mode == Mode::Headless {
        exit.write(AppExit::Success);
    } else if *mode != Mode::Window && time.elapsed_secs() > 120.0 {
        eprintln!("No guard went back to its round, nobody hid, or the vault stayed shut.");
        exit.write(AppExit::error());
    }
}
