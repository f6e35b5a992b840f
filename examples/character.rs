//! A Rapier character controller chases the player up stairs and a ladder.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, LevelFile, Mode, Orbit, Shutter, figure, give_up};

/// A character controller that chases the player through a house.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

#[derive(Component)]
struct Player;

fn main() -> AppExit {
    (Cli::parse().launch.app("character"))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::default()))
        .insert_resource(Orbit { pitch: 0.6, ..Orbit::around(Vec3::Y * 2.0, 48.0) })
        .insert_resource(Help(&[("Click", "send the player there")]))
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (
                send_player.run_if(input_just_pressed(MouseButton::Left)),
                give_up("The chaser never caught up."),
            ),
        )
        .run()
}

fn capsule_for(body: &Profile) -> impl Bundle {
    (controller_for(body), Collider::capsule_y(body.height / 2.0 - body.radius, body.radius))
}

fn set_up(
    mut commands: Commands,
    mut debug: ResMut<NavGridDebug>,
    mut inspector: ResMut<NavGridInspector>,
) {
    (debug.colors, inspector.tab) = (FloorColors::Height, InspectorTab::View);
    let level = LevelFile::read_or_exit(LevelFile::path_of("house.ron"));
    level.spawn(&mut commands);

    let body = Profile::default();
    let agent = NavAgent::default().with_origin_height(body.height / 2.0);
    let looks =
        |feet: Vec3, color: Color| figure(feet + Vec3::Y * 0.05, body.radius, body.height, color);
    let player = commands
        .spawn((
            Name::new("Player"),
            Player,
            looks(level.start + Vec3::X * 3.0, Color::WHITE),
            agent.clone().with_speed(4.5),
            NavTarget::point(level.goal),
        ))
        .id();
    commands
        .spawn((
            Name::new("Chaser"),
            looks(level.start, Color::srgb_u8(230, 80, 60)),
            capsule_for(&body),
            agent,
            NavTarget::entity(player).within(1.5),
        ))
        .observe(reach_ladder)
        .observe(catch);
}

fn send_player(mut target: Single<&mut NavTarget, With<Player>>, pointer: NavPointer) {
    if let Some(point) = pointer.point() {
        **target = NavTarget::point(point);
    }
}

fn reach_ladder(reached: On<LinkReached>, mut shutter: ResMut<Shutter>) {
    println!("The chaser takes a link from {:.1} to {:.1}.", reached.from, reached.to);
    shutter.press();
}

fn catch(
    _: On<Arrived>,
    chaser: Single<&Transform, With<KinematicCharacterController>>,
    mut exit: MessageWriter<AppExit>,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    println!(
        "The chaser caught up at {:.1} after {:.1} s.",
        chaser.translation,
        time.elapsed_secs()
    );
    if *mode == Mode::Headless {
        exit.write(AppExit::Success);
    }
}
