//! What it costs when something happens to a whole crowd at once.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use cpu_time::ProcessTime;

use super::{frames::percentile, town::level};
use crate::crowd::scene::Scene;

fn floor(size: Vec2) -> App {
    let mut app = level(&Scene::on_floor("floor", size));
    (0..5).for_each(|_| app.update());
    app
}

/// The milliseconds of CPU that each of some frames takes.
fn run(app: &mut App, frames: u32) -> Vec<f64> {
    let frame = |_| {
        let start = ProcessTime::now();
        app.update();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..frames).map(frame).collect()
}

/// A thousand are spawned on one point, against as many who walk apart.
pub fn time_heap() {
    let frames = [0.0, 3.0].map(|spacing| {
        let mut app = floor(Vec2::splat(140.0));
        for nth in 0..1000 {
            let start = Vec3::new((nth % 32 - 16) as f32, 0.0, (nth / 32 - 16) as f32) * spacing;
            let mut agent =
                app.world_mut().spawn((NavAgent::default(), Transform::from_translation(start)));
            if spacing > 0.0 {
                agent.insert(NavTarget::point(-start));
            }
        }
        run(&mut app, 600)
    });
    let [heap, walking] = frames;
    println!(
        "1000 on one point: at most {:.1} ms a frame, where as many who walk usually take {:.1}",
        percentile(heap, 1.0),
        percentile(walking, 0.5)
    );
}

/// Creeps make for one exit, while towers are built across their way.
pub fn time_towers() {
    const TOWERS: u32 = 50;
    let mut app = floor(Vec2::new(160.0, 50.0));
    for nth in 0..2000 {
        let start = Vec3::new((nth / 40) as f32 - 78.0, 0.0, (nth % 40) as f32 - 20.0);
        let exit = NavTarget::point(Vec3::X * 78.0).within(4.0);
        app.world_mut().spawn((
            NavAgent::default().with_speed(1.5),
            Transform::from_translation(start),
            exit,
        ));
    }
    run(&mut app, 60);
    let (before, mut random) =
        (app.world().resource::<NavGridStats>().clone(), fastrand::Rng::with_seed(1));
    let mut frames = Vec::new();
    for _ in 0..TOWERS {
        let place = Vec3::new(15.0 + 55.0 * random.f32(), 0.0, 16.0 * random.f32() - 8.0);
        let tower = CostZone::rectangle(Vec2::splat(2.0), Cost::Impassable);
        app.world_mut().spawn((tower, Transform::from_translation(place)));
        frames.extend(run(&mut app, 30));
    }
    let (stats, grid) = (app.world().resource::<NavGridStats>(), app.world().resource::<NavGrid>());
    let sweeps = (stats.nodes_expanded - before.nodes_expanded) as f64
        / grid.default_view().walkable_cells() as f64;
    println!(
        "2000 creeps and {TOWERS} towers: {} new paths, searched for the cost of {sweeps:.0} \
         sweeps of the level; {:.1} ms a frame on average, searches included",
        stats.requests - before.requests,
        frames.iter().sum::<f64>() / frames.len() as f64,
    );
}
