//! What a crowd adds to the whole frame of a Bevy app.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Sub,
};

use anyhow::{Result, ensure};
use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
    time::TimeUpdateStrategy,
};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use cpu_time::ProcessTime;

use super::{FRAME, frames::percentile};
use crate::{
    crowd::{TIMED, WARM_UP, scene::Scene},
    measure::{allocations, heap_bytes, timed},
};

/// For each frame.
#[derive(Clone, Copy)]
struct Cost {
    cpu: f64,
    wall: f64,
    allocations: f64,
    /// Those of the median frame. In the others, an agent may ask for a new path.
    steady_allocations: f64,
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, less: Self) -> Self {
        Self {
            cpu: self.cpu - less.cpu,
            wall: self.wall - less.wall,
            allocations: self.allocations - less.allocations,
            steady_allocations: self.steady_allocations - less.steady_allocations,
        }
    }
}

#[derive(Component, Clone)]
struct Moving;

fn time_frames(app: &mut App) -> Cost {
    (0..WARM_UP).for_each(|_| app.update());
    let (mut allocated, cpu) = (Vec::with_capacity(TIMED as usize), ProcessTime::now());
    let frame = |_| {
        let before = allocations();
        app.update();
        (allocations() - before) as f64
    };
    let ((), wall) = timed(|| allocated.extend((0..TIMED).map(frame)));
    let frames = f64::from(TIMED);
    Cost {
        cpu: cpu.elapsed().as_secs_f64() / frames,
        wall: wall / frames,
        allocations: allocated.iter().sum::<f64>() / frames,
        steady_allocations: percentile(allocated, 0.5),
    }
}

/// Sizes Bevy's compute pool. A process has only one, so this must come before its first app.
pub fn use_threads(threads: usize) -> Result<()> {
    let pool = ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
    ensure!(pool.thread_num() == threads, "the pool already has {} threads", pool.thread_num());
    Ok(())
}

/// Searches are inline, so that runs can be compared bit for bit.
pub fn level(town: &Scene) -> App {
    let mut app = App::new();
    let execution =
        Execution::inline().with_tiles_per_frame(u32::MAX).with_nodes_per_frame(u32::MAX);
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        RapierPhysicsPlugin::<NoUserData>::default(),
        NavGridPlugin::new(NavGridSettings::default().with_execution(execution)),
    ));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)).finish();
    for bounds in &town.boxes {
        let half = bounds.size() / 2.0;
        app.world_mut().spawn((
            Collider::cuboid(half.x, half.y, half.z),
            Transform::from_translation(bounds.center()),
        ));
    }
    app
}

/// What Bevy itself adds to a frame for so many plain entities that move.
fn cost_of_moving(app: &mut App, count: usize) -> Cost {
    let stir = |mut all: Query<&mut Transform, With<Moving>>| {
        all.iter_mut().for_each(|mut transform| transform.translation.x += 0.05)
    };
    app.add_systems(Update, stir);
    let still = time_frames(app);
    app.world_mut().spawn_batch(vec![(Moving, Transform::default()); count]);
    time_frames(app) - still
}

/// Prints the cost of the town's crowd, walking and at rest.
pub fn time_town(town: &Scene) {
    let count = town.bodies.len() as f64;
    let plain = cost_of_moving(&mut level(town), town.bodies.len());
    println!(
        "{count} plain entities that move, the whole app: {:.3} µs of CPU each a frame; {:.1} \
         allocations a frame, {} in the median",
        plain.cpu * 1e6 / count,
        plain.allocations,
        plain.steady_allocations,
    );
    for (name, walks) in [("walking", true), ("at rest", false)] {
        let mut app = level(town);
        let (empty, bytes) = (time_frames(&mut app), heap_bytes());
        // Bevy allocates for each system that it runs, however few the agents.
        let lone = app.world_mut().spawn(NavAgent::default()).id();
        let running = time_frames(&mut app);
        app.world_mut().despawn(lone);
        for body in &town.bodies {
            let goal = body.goal.filter(|_| walks).unwrap_or(body.start);
            app.world_mut().spawn((
                NavAgent::default(),
                Transform::from_translation(body.start),
                NavTarget::point(goal),
            ));
        }
        let (full, world) = (time_frames(&mut app), app.world_mut());
        let (mut speed, mut bits) = (0.0, DefaultHasher::new());
        for (transform, motion) in world.query::<(&Transform, &NavMotion)>().iter(world) {
            speed += f64::from(motion.velocity().length()) / count;
            transform.translation.to_array().map(f32::to_bits).hash(&mut bits);
        }
        let added = full - empty;
        let [cpu, wall] = [added.cpu, added.wall].map(|seconds| seconds * 1e6 / count);
        println!(
            "{count} agents {name}, the whole app: {cpu:.3} µs of CPU an agent-frame, {wall:.3} \
             by the clock, at {speed:.2} m/s; {:.1} more allocations a frame than with one, {} in \
             the median; {:.0} bytes an agent; positions {:016x}",
            (full - running).allocations,
            (full - running).steady_allocations,
            (heap_bytes() as f64 - bytes as f64) / count,
            bits.finish(),
        );
    }
}
