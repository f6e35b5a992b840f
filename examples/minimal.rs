//! Adds the plugin, asks for a path, prints it and exits. It needs no window.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::default()))
        .add_systems(Startup, set_up)
        .add_observer(print_path)
        .add_observer(print_failure)
        .run()
}

fn set_up(mut commands: Commands) {
    // A floor with a wall on it.
    commands.spawn((Collider::cuboid(10.0, 0.1, 10.0), Transform::from_xyz(0.0, -0.1, 0.0)));
    commands.spawn((Collider::cuboid(0.2, 1.0, 5.0), Transform::from_xyz(0.0, 1.0, 0.0)));

    // The request waits for the scan.
    commands.spawn(PathRequest::new(Vec3::new(-8.0, 0.0, 0.0), Vec3::new(8.0, 0.0, 0.0)));
}

fn print_path(found: On<PathFound>, paths: Query<&NavPath>, mut exit: MessageWriter<AppExit>) {
    if let Ok(path) = paths.get(found.entity) {
        println!("A path of {:.1} m:", path.length());
        path.points().iter().for_each(|point| println!("  {point:.2}"));
    }
    exit.write(AppExit::Success);
}

fn print_failure(failed: On<PathFailed>, mut exit: MessageWriter<AppExit>) {
    eprintln!("No path: {}", failed.error);
    exit.write(AppExit::error());
}
