//! A maze with a bridge and sliding doors: the path is revealed, then a character walks it.

mod controls;
mod headless;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Door, Launch, LevelFile, Mode, Orbit, Shutter, figure, marker};

const HEIGHT: f32 = 1.8;
const DOOR_SPEED: f32 = 3.0;

/// A maze whose path is revealed, and found again when a door slides or a crate falls.
#[derive(Parser)]
struct Cli {
    /// A level file to use in place of assets/levels/maze.ron.
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

#[derive(Component)]
enum Marker {
    Start,
    Goal,
}

pub(crate) fn main() -> AppExit {
    let cli = Cli::parse();
    let level = LevelFile::maze_or_exit(cli.level);
    let mut app = cli.launch.app("maze");
    app.add_plugins((
        RapierPhysicsPlugin::<NoUserData>::default(),
        NavGridPlugin::default(),
        NavGridSettingsPlugin::default(),
    ))
    .insert_resource(level)
    .insert_resource(Orbit {
        yaw: 0.12,
        pitch: 0.95,
        ..Orbit::around(Vec3::new(-0.4, 0.0, 0.0), 47.0)
    })
    .add_systems(Startup, set_up)
    .add_systems(Update, (slide_doors, follow_request));
    match app.world().resource::<Mode>() {
        Mode::Headless => app.add_plugins(headless::plugin),
        Mode::Window => app.add_plugins(controls::plugin).add_systems(Update, walk_after_reveal),
        Mode::Screenshot => app.add_plugins(controls::plugin).add_observer(shoot_at_finish),
    };
    app.run()
}

fn set_up(mut commands: Commands, mut debug: ResMut<NavGridDebug>, level: Res<LevelFile>) {
    (debug.colors, debug.paths, debug.agents) = (FloorColors::Height, false, false);
    level.spawn(&mut commands);
    commands.spawn((Marker::Start, marker(level.start, Color::srgb_u8(40, 225, 220))));
    commands.spawn((Marker::Goal, marker(level.goal, Color::srgb_u8(255, 185, 40))));
    commands.spawn((
        PathRequest::new(level.start, level.goal).with_refresh(true),
        PathReveal::default(),
    ));
    commands.spawn((
        Name::new("Walker"),
        figure(level.start, 0.4, HEIGHT, Color::srgb_u8(250, 250, 250)),
        NavAgent::default().with_speed(5.0).with_origin_height(HEIGHT / 2.0),
    ));
}

fn swap_doors(mut doors: Query<&mut Door>) {
    doors.iter_mut().for_each(|mut door| door.places.reverse());
}

fn doors_rest(doors: &Query<(&Door, &Transform)>) -> bool {
    doors.iter().all(|(door, transform)| transform.translation == door.places[0])
}

fn slide_doors(mut doors: Query<(&Door, &mut Transform)>, time: Res<Time>) {
    for (door, mut transform) in &mut doors {
        if transform.translation != door.places[0] {
            transform.translation =
                transform.translation.move_towards(door.places[0], DOOR_SPEED * time.delta_secs());
        }
    }
}

/// Moves the markers to a new request's ends, and the character back to its start.
fn follow_request(
    mut commands: Commands,
    mut markers: Query<(&Marker, &mut Transform)>,
    request: Single<&PathRequest, Changed<PathRequest>>,
    walker: Single<Entity, With<NavAgent>>,
) {
    let PathQuery { start, goal, .. } = request.query;
    for (marker, mut transform) in &mut markers {
        transform.translation = if matches!(marker, Marker::Start) { start } else { goal };
    }
    commands
        .entity(*walker)
        .remove::<NavTarget>()
        .insert(Transform::from_translation(start + Vec3::Y * HEIGHT / 2.0));
}

/// Sends the character off. Once it has stood at the goal for a while, the doors slide for a new round.
fn walk_after_reveal(
    mut commands: Commands,
    mut at_goal_for: Local<f32>,
    path: Single<(&mut PathRequest, &PathReveal)>,
    walker: Single<(Entity, &NavAgentState)>,
    doors: Query<(&Door, &Transform)>,
    time: Res<Time>,
) {
    let ((mut request, reveal), (walker, state)) = (path.into_inner(), *walker);
    if *state == NavAgentState::Idle
        && reveal.phase() == RevealPhase::Finished
        && doors_rest(&doors)
    {
        commands.entity(walker).insert(NavTarget::point(request.query.goal));
    }
    *at_goal_for =
        if *state == NavAgentState::Arrived { *at_goal_for + time.delta_secs() } else { 0.0 };
    if *at_goal_for > 3.0 {
        *at_goal_for = 0.0;
        commands.run_system_cached(swap_doors);
        request.set_changed();
    }
}

fn shoot_at_finish(cue: On<RevealCue>, mut shutter: ResMut<Shutter>) {
    if cue.phase == RevealPhase::Finished {
        shutter.press();
    }
}
