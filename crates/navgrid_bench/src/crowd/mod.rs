//! How crowds behave, and what they cost.

mod figures;
#[cfg(test)]
mod random_scenes;
pub mod scene;
pub mod scenes;
mod simulation;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use self::{figures::Figures, scene::Scene, simulation::Simulation};
use crate::{
    detour::Driver,
    level::Mesh,
    measure::{allocations, timed},
};

#[derive(Args)]
pub struct Options {
    /// Runs only the scene of this name. `town` and `jolts` are the timed ones.
    #[arg(long)]
    scene: Option<String>,
    /// How many times each scene is run, with the starts moved by up to 8 cm.
    #[arg(long, default_value = "5")]
    seeds: std::num::NonZeroU64,
    /// Frames a second.
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..=1000))]
    hertz: u16,
    /// Turns and moves each scene at random.
    #[arg(long)]
    turned: bool,
    /// Mixes the sizes and speeds.
    #[arg(long)]
    mixed: bool,
    /// Makes every body solid.
    #[arg(long)]
    solid: bool,
    /// The sizes of the timed crowd.
    #[arg(long, value_delimiter = ',', default_value = "1000,10000", value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    agents: Vec<u32>,
    /// The threads of Bevy's compute pool, for the timed scenes.
    #[cfg(feature = "engine")]
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    threads: u8,
    /// Times DetourCrowd too. That needs `c++` and the package `librecast-dev`.
    #[arg(long)]
    detour: bool,
    /// A folder that gets the boxes and tracks of each scene's slowest run, as JSON.
    #[arg(long)]
    tracks: Option<PathBuf>,
}

/// Seconds after which a run is given up.
const LIMIT: f32 = 240.0;

pub fn run(options: &Options) -> Result<()> {
    let is_wanted = |name: &str| options.scene.as_ref().is_none_or(|wanted| wanted == name);
    let all: Vec<Scene> = scenes::all().collect();
    let names: Vec<_> = all.iter().map(|scene| scene.name).chain(["town", "jolts"]).collect();
    ensure!(names.iter().any(|name| is_wanted(name)), "the scenes are: {}", names.join(", "));
    println!(
        "| Scene | Last arrival: median, worst | At rest, worst | Deepest overlap | Over 10% | \
         Reversals an agent | Most spins | Least clearance | Strays |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for scene in all.iter().filter(|scene| is_wanted(scene.name)) {
        judge(scene, options)?;
    }
    #[cfg(feature = "engine")]
    crate::engine::use_threads(options.threads.into())?;
    #[cfg(feature = "engine")]
    if is_wanted("jolts") {
        crate::engine::time_heap();
        crate::engine::time_towers();
    }
    if is_wanted("town") {
        for &count in &options.agents {
            let town = scenes::open_town(count as usize);
            time_core(&town)?;
            if options.detour {
                time_detour(&town)?;
            }
            #[cfg(feature = "engine")]
            crate::engine::time_town(&town);
            if let Some(folder) = &options.tracks {
                write_tracks(
                    folder.join(format!("town_{count}.json")),
                    &town,
                    &Figures::default(),
                )?;
            }
        }
    }
    Ok(())
}

fn judge(scene: &Scene, options: &Options) -> Result<()> {
    let mut runs = Vec::new();
    for seed in 0..options.seeds.get() {
        let mut scene = scene.clone().jittered(seed);
        scene = if options.turned { scene.turned(seed) } else { scene };
        scene = if options.mixed { scene.mixed(seed) } else { scene };
        scene.bodies.iter_mut().for_each(|body| body.gait.solid = options.solid);
        runs.push((figures::run(&scene, options.hertz.into(), LIMIT)?.0, scene));
    }
    let or_never = |seconds: Option<f32>| seconds.unwrap_or(f32::INFINITY);
    let seconds =
        |seconds: f32| if seconds.is_finite() { format!("{seconds:.1} s") } else { "never".into() };
    let end = |run: &Figures| (or_never(run.last_arrival), or_never(run.at_rest));
    runs.sort_by(|a, b| end(&a.0).0.total_cmp(&end(&b.0).0));
    let worst = |figure: &dyn Fn(&Figures) -> f32| {
        runs.iter().map(|run| figure(&run.0)).fold(f32::MIN, f32::max)
    };
    println!(
        "| {} | {}, {} | {} | {:.0}% | {:.2}% | {:.1} | {:.1} | {:.2} | {} |",
        scene.name,
        seconds(end(&runs[runs.len() / 2].0).0),
        seconds(worst(&|run| end(run).0)),
        seconds(worst(&|run| end(run).1)),
        worst(&|run| run.deepest_overlap) * 100.0,
        worst(&|run| run.overlapping) * 100.0,
        worst(&|run| run.reversals),
        worst(&|run| run.most_spins),
        -worst(&|run| -run.least_clearance),
        worst(&|run| run.strays as f32),
    );
    let slowest = runs
        .iter()
        .max_by(|a, b| (end(&a.0).0 + end(&a.0).1).total_cmp(&(end(&b.0).0 + end(&b.0).1)));
    match options.tracks.as_ref().zip(slowest) {
        Some((folder, (figures, scene))) => {
            write_tracks(folder.join(format!("{}.json", scene.name)), scene, figures)
        }
        None => Ok(()),
    }
}

fn write_tracks(path: PathBuf, scene: &Scene, figures: &Figures) -> Result<()> {
    let boxes: Vec<_> = scene.boxes.iter().map(|bounds| [bounds.min, bounds.max]).collect();
    let bodies = scene
        .bodies
        .iter()
        .map(|body| json!({ "radius": body.radius, "start": body.start, "goal": body.goal }));
    let file =
        json!({ "boxes": boxes, "bodies": bodies.collect::<Vec<_>>(), "frames": figures.tracks });
    Ok(std::fs::write(path, file.to_string())?)
}

/// The frames that are run before the timing, and those that are timed.
pub const WARM_UP: u32 = 120;
pub const TIMED: u32 = 300;

fn time_core(town: &Scene) -> Result<()> {
    let mut simulation = Simulation::of(town)?;
    let mut run = |frames: u32| (0..frames).try_for_each(|_| simulation.step(1.0 / 60.0));
    run(WARM_UP)?;
    let before = allocations();
    let (result, seconds) = timed(|| run(TIMED));
    result?;
    let (count, allocated) = (town.bodies.len(), allocations() - before);
    let speed = simulation.actors.iter().map(|actor| actor.walker.velocity().length()).sum::<f32>()
        / count as f32;
    println!(
        "{count} walkers, the core alone: {:.3} µs an agent-frame at {speed:.2} m/s; {} queries \
         in all; {:.1} allocations a frame",
        seconds * 1e6 / count as f64 / f64::from(TIMED),
        simulation.queries,
        allocated as f32 / TIMED as f32,
    );
    Ok(())
}

fn time_detour(town: &Scene) -> Result<()> {
    let mut mesh = Mesh::default();
    town.boxes.iter().for_each(|bounds| mesh.add_box(bounds.center(), bounds.size(), 0.0));
    let routes: Vec<_> =
        town.bodies.iter().map(|body| [body.start, body.goal.unwrap_or(body.start)]).collect();
    let cost = Driver::compile()?.time_crowd(&mesh, &routes, [WARM_UP, TIMED])?;
    println!(
        "{} agents of DetourCrowd: {:.2} µs an agent-frame at {:.2} m/s",
        routes.len(),
        cost.seconds * 1e6,
        cost.speed
    );
    Ok(())
}
