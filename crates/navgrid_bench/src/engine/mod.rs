//! The benchmarks that run a headless Bevy app.

mod bursts;
mod fleets;
mod frames;
mod jolts;
mod rollback;
mod town;
#[cfg(feature = "view")]
mod view;
mod walk;

use std::time::{Duration, Instant};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, time::TimeUpdateStrategy};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use cpu_time::ThreadTime;

#[cfg(feature = "view")]
pub use self::view::debug_view;
pub use self::{
    bursts::bursts,
    fleets::fleets,
    frames::{crowds, still_level},
    jolts::{time_heap, time_towers},
    rollback::rollback,
    town::{time_town, use_threads},
    walk::{leap, walk},
};

const FRAME: Duration = Duration::from_nanos(16_666_667);

/// The seconds that systems took in the latest frame.
#[derive(Resource, Default, Clone, Copy)]
struct Spent {
    ours: f64,
    rapier: f64,
    /// Of `ours`, the time in which the main thread was not put aside for another.
    our_cpu: f64,
    since: Option<(Instant, Duration)>,
}

impl Spent {
    /// The seconds since the last lap: by the clock, and of this thread's CPU.
    fn lap(&mut self) -> (f64, f64) {
        let (now, cpu) = (Instant::now(), ThreadTime::now().as_duration());
        // To read the CPU's time is a system call, which the next lap leaves out.
        let (then, cpu_then) = self.since.replace((Instant::now(), cpu)).unwrap_or((now, cpu));
        ((now - then).as_secs_f64(), (cpu - cpu_then).as_secs_f64())
    }

    fn add_lap(&mut self) {
        let (clock, cpu) = self.lap();
        (self.ours, self.our_cpu) = (self.ours + clock, self.our_cpu + cpu);
    }
}

/// Systems run one after another, so that the time of a phase is the sum over its systems. Scans and
/// searches run on Bevy's async pool as usual.
fn app(settings: NavGridSettings, extend: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        RapierPhysicsPlugin::<NoUserData>::default(),
        NavGridPlugin::new(settings),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
    .init_resource::<Spent>();
    let start = || |mut spent: ResMut<Spent>| _ = spent.lap();
    let laps = (
        start().before(NavGridSystems::Agents),
        (|mut spent: ResMut<Spent>| (spent.ours, spent.our_cpu) = spent.lap())
            .after(NavGridSystems::Agents)
            .before(PhysicsSet::SyncBackend),
        (|mut spent: ResMut<Spent>| spent.rapier = spent.lap().0)
            .after(PhysicsSet::Writeback)
            .before(NavGridSystems::Carry),
        (|mut spent: ResMut<Spent>| spent.add_lap())
            .after(NavGridSystems::Carry)
            .before(TransformSystems::Propagate),
        start().after(TransformSystems::Propagate).before(NavGridSystems::Sync),
        (|mut spent: ResMut<Spent>| spent.add_lap()).after(NavGridSystems::Report),
    );
    app.add_systems(PostUpdate, laps).edit_schedule(PostUpdate, |schedule| {
        _ = schedule.set_executor(SingleThreadedExecutor::new())
    });
    extend(&mut app);
    app.finish();
    app
}

/// Runs one frame, and sleeps for the rest of it.
fn paced_frame(app: &mut App) -> Spent {
    let start = Instant::now();
    app.update();
    std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    *app.world().resource()
}

/// Runs until the grid has settled, and returns what each frame took.
fn settle(app: &mut App) -> Vec<Spent> {
    let mut frames = vec![paced_frame(app)];
    while !app.world().resource::<NavGridStatus>().settled {
        frames.push(paced_frame(app));
    }
    frames
}
