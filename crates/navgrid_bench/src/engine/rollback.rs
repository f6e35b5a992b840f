//! What a snapshot costs beside a tick.

use std::collections::VecDeque;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;

use super::frames::percentile;
use crate::{crowd::scenes::open_town, measure::timed, table::Report};

const TICKS: usize = 240;
/// The snapshots that are kept, as for a rollback of seven ticks.
const KEPT: usize = 8;

fn town(agents: usize) -> App {
    let (mut app, town) = (App::new(), open_town(agents));
    let execution =
        Execution::inline().with_tiles_per_frame(u32::MAX).with_nodes_per_frame(u32::MAX);
    let plugin = NavGridPlugin::new(NavGridSettings::default().with_execution(execution));
    app.add_plugins((MinimalPlugins, TransformPlugin, plugin.in_lockstep(FixedUpdate)))
        .edit_schedule(FixedUpdate, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        })
        .insert_resource(Time::<Fixed>::from_hz(60.0));
    let world = app.world_mut();
    for bounds in &town.boxes {
        let half = bounds.size() / 2.0;
        world.spawn((
            Collider::cuboid(half.x, half.y, half.z),
            Transform::from_translation(bounds.center()),
        ));
    }
    for body in &town.bodies {
        let target = NavTarget::point(body.goal.unwrap_or(body.start));
        world.spawn((NavAgent::default(), Transform::from_translation(body.start), target));
    }
    (0..120).for_each(|_| world.run_schedule(FixedUpdate));
    app
}

/// Two worlds play the same ticks in turn, and one of them plays each twice.
pub fn rollback(report: &mut Report) {
    for agents in [200, 1000, 10_000] {
        let (mut plain, mut rolling, mut kept) = (town(agents), town(agents), VecDeque::new());
        let times = Vec::from_iter((0..TICKS).map(|_| {
            let ((), tick) = timed(|| plain.world_mut().run_schedule(FixedUpdate));
            let world = rolling.world_mut();
            let (saved, take) = timed(|| {
                kept.push_front(NavSnapshot::take(world));
                kept.truncate(KEPT);
                kept[0].clone()
            });
            let (_, checksum) = timed(|| saved.checksum());
            world.run_schedule(FixedUpdate);
            let ((), restore) = timed(|| saved.restore(world));
            let ((), replay) = timed(|| world.run_schedule(FixedUpdate));
            [tick, take, restore, checksum, replay]
        }));
        let [plain, rolling] =
            [plain, rolling].map(|app| NavSnapshot::take(app.world()).checksum());
        assert_eq!(plain, rolling, "the replay has gone its own way");
        let [tick, take, restore, checksum, replay] =
            std::array::from_fn(|nth| percentile(times.iter().map(|all| all[nth] * 1e3), 0.5));
        report.figure(
            &format!("a snapshot of {agents} walking agents"),
            format!(
                "{take:.3} ms to take and drop, and {restore:.3} to restore: {:.2} ticks of \
                 {tick:.3} ms; {checksum:.3} ms for its checksum; the tick after takes {replay:.3}",
                (take + restore) / tick
            ),
        );
    }
}
