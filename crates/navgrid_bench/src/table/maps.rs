//! Queries on flat maps: plain, weighted and edited.

use std::{hint::black_box, path::Path};

use anyhow::{Context, Result};
use glam::IVec2;
use navgrid::{Footprint, Grid, MemoryUse, PathQuery, SearchMode, Zone, ZoneId};

use super::{
    Report, chart,
    data::{Data, MapCase},
};
use crate::{
    baseline,
    map::Map,
    measure::{allocations, best_time, geomean, least, time_each, timed, weighed},
    scenario::{Command, Query, Scenario},
    solver::{Mode, Solver, grid_of, point_of},
};

fn query_of([from, to]: Query, mode: SearchMode) -> PathQuery {
    PathQuery::new(point_of(from), point_of(to))
        .with_mode(mode)
        .with_smooth(mode == SearchMode::Fast)
}

fn time_ours(grid: &Grid, case: &MapCase, mode: SearchMode) -> f64 {
    time_each(&case.queries, |query| grid.find_path(&query_of(query, mode)))
}

fn speed_row(report: &mut Report, work: &str, ratios: &[f64]) {
    let (mean, worst) = (geomean(ratios), least(ratios));
    report.figure(work, format!("{mean:.0}× the baseline (geomean); {worst:.1}× on the worst map"));
}

pub fn plain(data: &Data, chart_file: Option<&Path>, report: &mut Report) -> Result<()> {
    let (mut baselines, mut series) = (Vec::new(), Vec::<(&str, Vec<f64>)>::new());
    let (mut bytes, mut parts, mut most_allocations) = (Vec::new(), Vec::new(), 0);
    for case in &data.maps {
        let (grid, held) = weighed(|| grid_of(&case.map));
        let (grid, cells) = (grid?, case.map.open.len() as f64);
        let baseline =
            time_each(&case.queries, |query| baseline::find_path(&case.map, query, |_| 1));
        let ours = [
            ("navgrid, fast and smoothed", SearchMode::Fast),
            ("navgrid, exact", SearchMode::Exact),
        ];
        let times = ours.map(|(name, mode)| (name, time_ours(&grid, case, mode))).into_iter();
        #[cfg(feature = "rivals")]
        let times = times.chain(super::rivals::time_searches(case));
        for (index, (name, seconds)) in times.enumerate() {
            series.extend((index == series.len()).then_some((name, Vec::new())));
            series[index].1.push(baseline / seconds);
        }
        for query in
            case.queries.iter().flat_map(|query| ours.map(|(_, mode)| query_of(*query, mode)))
        {
            let before = allocations();
            grid.find_path(&query).with_context(|| format!("on {}", case.name))?;
            most_allocations = most_allocations.max(allocations() - before);
        }
        let MemoryUse { floors, moves, regions, hierarchy, tables, .. } = grid.memory_use();
        let shares = [floors, moves, regions, hierarchy, tables]
            .map(|part| part as f64)
            .into_iter()
            .chain([held]);
        parts.push(
            [case.name.clone()]
                .into_iter()
                .chain(shares.map(|part| format!("{:.1}", part / cells)))
                .collect(),
        );
        bytes.push(held / cells);
        baselines.push(baseline);
    }
    speed_row(report, "`fast`, smoothed", &series[0].1);
    speed_row(report, "`exact`", &series[1].1);
    report.figure(
        "memory on the maps, one profile",
        format!("{:.1} bytes a map cell (geomean)", geomean(&bytes)),
    );
    report.figure("allocations of a warm query", format!("at most {most_allocations}"));

    let names = data.maps.iter().map(|case| case.name.as_str());
    let header: Vec<&str> =
        ["Speed-up over the baseline"].into_iter().chain(names).chain(["geomean"]).collect();
    let line = |name: &str, values: &[f64]| -> Vec<String> {
        let figures = values
            .iter()
            .copied()
            .chain([geomean(values)])
            .map(|value| format!("{value:.*}", usize::from(value < 10.0)));
        [name.to_owned()].into_iter().chain(figures).collect()
    };
    let micros: Vec<f64> = baselines.iter().map(|seconds| seconds * 1e6).collect();
    let rows: Vec<_> = [line("(baseline, µs a query)", &micros)]
        .into_iter()
        .chain(series.iter().map(|(name, ratios)| line(name, ratios)))
        .collect();
    report.detail(&header, &rows);
    report.detail(
        &[
            "Bytes a map cell",
            "floors",
            "moves and jumps",
            "regions",
            "polygons",
            "tables",
            "heap held",
        ],
        &parts,
    );
    chart_file.map_or(Ok(()), |file| {
        std::fs::write(file, chart::draw(&series))
            .with_context(|| format!("cannot write {}", file.display()))
    })
}

/// The map's grid under 30 circles of cost 3, and each cell's multiplier.
fn with_circles(map: &Map) -> Result<(Grid, Vec<u8>)> {
    let (mut edit, mut weights, mut random) =
        (grid_of(map)?.edit(), vec![1; map.open.len()], fastrand::Rng::with_seed(3));
    let open: Vec<IVec2> = map.cells().filter_map(|(cell, open)| open.then_some(cell)).collect();
    for id in 0..30 {
        let center = open[random.usize(..open.len())];
        // The fraction keeps every cell's centre off the rim.
        let radius = (map.size.min_element() as f32 * (0.02 + 0.04 * random.f32())).floor() + 0.37;
        edit.set_zone(ZoneId(id), Zone::new(point_of(center), Footprint::Circle(radius), 3.0))?;
        for (weight, (cell, _)) in weights.iter_mut().zip(map.cells()) {
            *weight = if (cell - center).as_vec2().length() <= radius { 3 } else { *weight };
        }
    }
    Ok((edit.into_work().finish().grid, weights))
}

pub fn weighted(data: &Data, report: &mut Report) -> Result<()> {
    let (mut ratios, mut rows, mut worst) = (Vec::new(), Vec::new(), [f64::MIN; 3]);
    for case in &data.maps {
        let (grid, weights) = with_circles(&case.map)?;
        let weight = |cell: IVec2| u64::from(weights[(cell.y * case.map.size.x + cell.x) as usize]);
        let search = |query: Query| baseline::find_path(&case.map, query, weight);
        let (mut excesses, mut exact_error) = (Vec::new(), 0.0_f64);
        for query in case.queries.iter().filter(|[from, to]| from != to) {
            let cells = search(*query).context("the baseline found no path")?;
            let step = |pair: &[IVec2]| {
                (pair[1] - pair[0]).as_dvec2().length() * (weight(pair[0]) + weight(pair[1])) as f64
                    / 2.0
            };
            let best: f64 = cells.windows(2).map(step).sum();
            let excess = |mode: SearchMode| {
                grid.find_path(&query_of(*query, mode))
                    .map(|path| f64::from(path.cost()) / best - 1.0)
            };
            excesses.push(excess(SearchMode::Fast)? * 100.0);
            exact_error = exact_error.max(excess(SearchMode::Exact)?.abs());
        }
        let ratio = time_each(&case.queries, search) / time_ours(&grid, case, SearchMode::Fast);
        let (mean, most) = (
            excesses.iter().sum::<f64>() / excesses.len() as f64,
            excesses.iter().copied().fold(f64::MIN, f64::max),
        );
        rows.push(vec![
            case.name.clone(),
            format!("{ratio:.0}×"),
            format!("{mean:+.2}%"),
            format!("{most:+.1}%"),
        ]);
        worst = [worst[0].max(mean), worst[1].max(most), worst[2].max(exact_error)];
        ratios.push(ratio);
    }
    let [mean, most, exact_error] = worst;
    report.figure(
        "`fast`, smoothed, under 30 circles of cost 3",
        format!("{:.0}× a weighted baseline (geomean)", geomean(&ratios)),
    );
    report.figure(
        "the cost of those paths over the optimum",
        format!("{mean:+.2}% on the worst map; {most:+.1}% on the worst query"),
    );
    report.figure("the same for `exact`", format!("off by {exact_error:.0e} at most"));
    report.detail(&["Weighted", "speed-up", "mean excess", "worst excess"], &rows);
    Ok(())
}

pub fn replay(data: &Data, report: &mut Report) -> Result<()> {
    for (map, scenario) in &data.replays {
        // The seconds with the first build of the map, and without.
        let time = |mode: Mode| -> Result<[f64; 2]> {
            let mut playing = f64::MAX;
            let mut round = || -> Result<()> {
                let mut solver = Solver::new(map, mode, mode == Mode::Fast)?;
                let (played, seconds) = timed(|| play(&mut solver, scenario));
                playing = playing.min(seconds);
                played
            };
            round()?;
            Ok([best_time(round), playing])
        };
        let (baseline, fast, exact) =
            (time(Mode::Baseline)?, time(Mode::Fast)?, time(Mode::Exact)?);
        let names = ["`replay`: the first build, edits and queries", "its edits and queries alone"];
        for (part, name) in names.into_iter().enumerate() {
            let (fast, exact) = (baseline[part] / fast[part], baseline[part] / exact[part]);
            report.figure(name, format!("`fast` {fast:.1}× the baseline, `exact` {exact:.1}×"));
        }
    }
    Ok(())
}

fn play(solver: &mut Solver, scenario: &Scenario) -> Result<()> {
    for command in &scenario.commands {
        match command {
            Command::Paste { patch, at } => solver.paste(&scenario.patches[*patch], *at)?,
            Command::Query(query) => {
                solver.commit();
                drop(black_box(solver.solve(*query)));
            }
        }
    }
    Ok(())
}
