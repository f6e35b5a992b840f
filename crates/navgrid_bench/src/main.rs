//! Runs navgrid's public API on benchmark maps and levels.

mod answers;
mod baseline;
mod crowd;
mod detour;
#[cfg(feature = "engine")]
mod engine;
mod level;
mod map;
mod measure;
mod scenario;
mod solver;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser};
use navgrid::{GridSettings, PathQuery, Profile};
use serde_json::json;

use crate::{
    answers::Answers,
    map::Map,
    measure::{heap_bytes, timed},
    scenario::{Command, Scenario},
    solver::{Mode, Solver},
};

/// Runs navgrid on benchmark maps and levels.
#[derive(Parser)]
enum Cli {
    /// Answers a Moving AI scenario on its map.
    Grid {
        map: PathBuf,
        scen: PathBuf,
        #[command(flatten)]
        run: Run,
    },
    /// Answers a scenario that edits the map between queries.
    Replay {
        scen: PathBuf,
        #[command(flatten)]
        run: Run,
    },
    /// Scans an OBJ mesh and answers queries on it.
    Level(LevelRun),
    /// Runs crowds through small scenes, and times large ones.
    Crowd(crowd::Options),
    /// Measures everything, and prints the tables of docs/performance.md.
    Table(table::Options),
    /// Has a Rapier character controller walk each query of a level.
    #[cfg(feature = "engine")]
    Walk { obj: PathBuf, queries: PathBuf },
    /// The same for random routes that need a drop, a jump or a climb.
    #[cfg(feature = "engine")]
    Leap {
        obj: PathBuf,
        #[arg(long, default_value_t = 200)]
        routes: usize,
    },
}

#[derive(Args)]
struct Run {
    #[arg(long)]
    mode: Mode,
    /// Pull the paths straight.
    #[arg(long)]
    smooth: bool,
    /// Answer only every Nth query.
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Gets one JSON line a query.
    #[arg(long)]
    out: PathBuf,
}

#[derive(Args)]
struct LevelRun {
    obj: PathBuf,
    queries: PathBuf,
    #[arg(long, default_value_t = 1.0)]
    scale: f32,
    #[arg(long, default_value_t = GridSettings::default().cell_size)]
    cell: f32,
    #[arg(long, default_value_t = Profile::default().radius)]
    radius: f32,
    #[arg(long, default_value_t = Profile::default().height)]
    height: f32,
    #[arg(long, default_value_t = Profile::default().step)]
    step: f32,
    /// In degrees.
    #[arg(long, default_value_t = Profile::default().slope)]
    slope: f32,
    /// Gets one JSON line a query.
    #[arg(long)]
    out: PathBuf,
}

fn run_scenario(map: Map, scenario: &Scenario, run: &Run, edits: bool) -> Result<()> {
    let before = heap_bytes();
    let (solver, build) = timed(|| Solver::new(&map, run.mode, run.smooth));
    let mut solver = solver?;
    let mut summary = json!({ "build_ms": build * 1e3, "bytes": heap_bytes() - before, "walkable_cells": solver.walkable_cells() });
    let (mut answers, mut index, mut editing) = (Answers::create(&run.out)?, 0, 0.0);
    for command in &scenario.commands {
        let (edited, seconds) = timed(|| match command {
            Command::Paste { patch, at } => solver.paste(&scenario.patches[*patch], *at),
            Command::Query(_) => {
                solver.commit();
                Ok(())
            }
        });
        edited?;
        editing += seconds;
        if let Command::Query(query) = command {
            if index % run.every == 0 {
                let (answer, seconds) = timed(|| solver.solve(*query));
                answers.write(index, &answer, seconds)?;
            }
            index += 1;
        }
    }
    if edits {
        let ((), seconds) = timed(|| solver.commit());
        summary["edit_ms"] = json!((editing + seconds) * 1e3);
    }
    answers.finish(&summary)
}

fn run_level(run: &LevelRun) -> Result<()> {
    let body = Profile::default()
        .with_radius(run.radius)
        .with_height(run.height)
        .with_step(run.step)
        .with_slope(run.slope);
    let settings = GridSettings::default().with_cell_size(run.cell).with_profiles([body]);
    let geometry = level::Mesh::read(&run.obj, run.scale)?.geometry()?;
    let before = heap_bytes();
    let (grid, build) = timed(|| navgrid::Grid::scan(settings, geometry.clone()));
    let grid = grid?;
    let summary = json!({ "build_ms": build * 1e3, "bytes": heap_bytes() - before, "walkable_cells": grid.default_view().walkable_cells() });
    let mut answers = Answers::create(&run.out)?;
    for (index, [start, goal]) in level::read_queries(&run.queries)?.into_iter().enumerate() {
        let (path, seconds) = timed(|| grid.find_path(&PathQuery::new(start, goal)));
        answers.write(index, &path.map(solver::Found::Path), seconds)?;
    }
    answers.finish(&summary)
}

fn main() -> Result<()> {
    match Cli::parse() {
        Cli::Grid { map, scen, run } => {
            run_scenario(Map::read(&map)?, &Scenario::read_static(&scen)?, &run, false)
        }
        Cli::Replay { scen, run } => {
            let (map, scenario) = Scenario::read_replay(&scen)?;
            run_scenario(map, &scenario, &run, true)
        }
        Cli::Level(run) => run_level(&run),
        Cli::Crowd(options) => crowd::run(&options),
        Cli::Table(options) => table::run(&options),
        #[cfg(feature = "engine")]
        Cli::Walk { obj, queries } => engine::walk(
            &level::Mesh::read(&obj, 1.0)?,
            Profile::default(),
            &level::read_queries(&queries)?,
        ),
        #[cfg(feature = "engine")]
        Cli::Leap { obj, routes } => engine::leap(&level::Mesh::read(&obj, 1.0)?, routes),
    }
}
