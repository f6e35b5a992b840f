//! Without a window: prints the path, slides the doors, prints the new path and exits.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_navgrid::prelude::*;
use navgrid_examples::{Door, text_map};

use super::{doors_rest, swap_doors};

pub fn plugin(app: &mut App) {
    // The countdown takes real seconds.
    app.insert_resource(TimeUpdateStrategy::Automatic)
        .add_systems(Last, || std::thread::sleep(Duration::from_millis(10)))
        .add_systems(Update, report)
        .add_observer(give_up);
}

fn report(
    mut commands: Commands,
    mut exit: MessageWriter<AppExit>,
    mut has_slid: Local<bool>,
    found: Single<(&NavPath, &PathReveal)>,
    doors: Query<(&Door, &Transform)>,
    grid: Res<NavGrid>,
    status: Res<NavGridStatus>,
    stats: Res<NavGridStats>,
) {
    let (path, reveal) = *found;
    let is_final = doors_rest(&doors) && status.settled && stats.queue_depth == 0;
    if !is_final || reveal.phase() != RevealPhase::Finished {
        return;
    }
    let title = if *has_slid { "The new path" } else { "The path" };
    println!(
        "{title} is {:.1} m long:\n{}",
        path.length(),
        text_map(&grid.default_view(), Some(path), 0.35)
    );
    if std::mem::replace(&mut *has_slid, true) {
        exit.write(AppExit::Success);
    } else {
        println!("A door closes, and another opens.");
        commands.run_system_cached(swap_doors);
    }
}

fn give_up(failed: On<PathFailed>, mut exit: MessageWriter<AppExit>) {
    eprintln!("No path: {}", failed.error);
    exit.write(AppExit::error());
}
