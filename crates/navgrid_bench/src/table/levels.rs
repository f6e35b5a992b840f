//! Scans and queries of 3D levels.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::Vec3;
use navgrid::{
    Cell, Claim, ClaimId, Geometry, Grid, GridSettings, GridView, PathQuery, Stage, Survey,
};
use pathfinding::prelude::astar;

use super::{Report, data::Data};
use crate::{
    detour::Driver,
    measure::{best_times, geomean, time_each, weighed},
};

/// The `pathfinding` crate's A* over the grid's public read API, with costs in micrometres.
fn read_api_astar(view: &GridView, [from, to]: [Vec3; 2]) -> Option<Vec<Cell>> {
    let cell_near =
        |point: Vec3| view.cell_at(point).or_else(|| view.cell_at(view.nearest_point(point)?));
    let (start, goal, straight) = (cell_near(from)?, cell_near(to)?, view.cell_size() * 1e6);
    let (straight, diagonal) = (straight as u64, (straight * std::f32::consts::SQRT_2) as u64);
    let octile = |cell: &Cell| {
        let gap = (goal.column() - cell.column()).abs().as_u64vec2();
        straight * gap.max_element() + (diagonal - straight) * gap.min_element()
    };
    let steps = |cell: &Cell| view.neighbors(*cell).map(|(next, cost)| (next, (cost * 1e6) as u64));
    astar(&start, steps, octile, |cell| *cell == goal).map(|(cells, _)| cells)
}

/// A scan with its regions and polygons, shared between threads as the plugin shares it.
fn scan(geometry: Arc<dyn Geometry>, threads: usize) -> Result<Grid> {
    let grid = Grid::new(GridSettings::default())?;
    let (mut survey, mut edit) = (Survey::new(&grid), grid.edit());
    for (id, bounds) in (0..).zip(geometry.extents()) {
        survey.claim(ClaimId(id), Claim::Ground(bounds))?;
    }
    survey.plan(&mut edit, geometry);
    let mut work = edit.into_work();
    loop {
        std::thread::scope(|scope| {
            (1..threads).for_each(|_| drop(scope.spawn(|| while work.step() {})));
            while work.step() {}
        });
        match work.advance() {
            Stage::Working(next) => work = *next,
            Stage::Done(update) => return Ok(update.grid),
        }
    }
}

pub fn run(data: &Data, detour: Option<&Driver>, report: &mut Report) -> Result<()> {
    let (mut bytes, mut beside_detour, mut detour_rows) =
        (Vec::new(), [Vec::new(), Vec::new()], Vec::new());
    let (mut rows, mut searches, mut builds, mut sharing) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for case in &data.levels {
        let geometry = case.mesh.geometry()?;
        let (grid, held) = weighed(|| scan(geometry.clone(), 1));
        let grid = grid?;
        let view = grid.default_view();
        bytes.push(held / view.walkable_cells() as f64);
        for query in &case.queries {
            grid.find_path(&PathQuery::new(query[0], query[1]))
                .with_context(|| format!("on {}", case.name))?;
            read_api_astar(&view, *query)
                .with_context(|| format!("A* found no path on {}", case.name))?;
        }
        let ours = time_each(&case.queries, |[from, to]| grid.find_path(&PathQuery::new(from, to)));
        let theirs = time_each(&case.queries, |query| read_api_astar(&view, query));
        #[cfg(feature = "rivals")]
        let build_navmesh = || super::rivals::build_navmesh(&case.mesh).map(drop);
        #[cfg(not(feature = "rivals"))]
        let build_navmesh = || Err(anyhow::anyhow!("needs the `rivals` feature"));
        let mut navmesh = Ok(());
        let [one, two, recast] = best_times([
            &mut || drop(scan(geometry.clone(), 1)),
            &mut || drop(scan(geometry.clone(), 2)),
            &mut || navmesh = build_navmesh(),
        ]);
        if let Err(error) = &navmesh {
            report.figure(&format!("no `rerecast` build of {}", case.name), format!("{error:#}"));
        }
        let recast = navmesh.is_ok().then_some(recast);
        let in_ms = |seconds: f64| format!("{:.0}", seconds * 1e3);
        let micros = [ours, theirs].map(|seconds| format!("{:.1}", seconds * 1e6));
        rows.push(
            [case.name.clone(), in_ms(one), in_ms(two), recast.map_or("none".into(), in_ms)]
                .into_iter()
                .chain(micros)
                .collect(),
        );
        if let Some(detour) = detour {
            let cost = detour.time_level(&case.mesh, &case.queries)?;
            beside_detour[0].push(cost.query_seconds / ours);
            beside_detour[1].push(cost.build_seconds / one);
            detour_rows.push(vec![
                case.name.clone(),
                in_ms(cost.build_seconds),
                format!("{:.1}", cost.query_seconds * 1e6),
                format!("{} of {}", cost.found, case.queries.len()),
                format!("{:.0}", cost.bytes / 1e3),
                format!("{:.0}", held / 1e3),
            ]);
        }
        searches.push(theirs / ours);
        builds.extend(recast.map(|recast| recast / one));
        sharing.push(one / two);
    }
    let list = |ratios: &[f64], digits: usize| {
        ratios.iter().map(|ratio| format!("{ratio:.digits$}×")).collect::<Vec<_>>().join(", ")
    };
    report.figure(
        "default query on each 3D level",
        format!("{} as fast as A* over the read API", list(&searches, 0)),
    );
    if detour.is_some() {
        let [queries, builds] = beside_detour
            .map(|ratios| format!("{} (geomean {:.2}×)", list(&ratios, 2), geomean(&ratios)));
        report.figure("the same beside Detour", format!("{queries} as fast"));
        report.figure("whole build of each level beside Recast", format!("{builds} as fast"));
        report.detail(
            &["Recast and Detour", "build, ms", "query, µs", "routes found", "kB", "our kB"],
            &detour_rows,
        );
    }
    let each: Vec<String> = bytes.iter().map(|bytes| format!("{bytes:.1}")).collect();
    report.figure(
        "memory on each level",
        format!("{} bytes a walkable cell (geomean {:.1})", each.join(", "), geomean(&bytes)),
    );
    if !builds.is_empty() {
        report.figure(
            "whole build of each level",
            format!("{} as fast as `rerecast`", list(&builds, 2)),
        );
    }
    report.figure("whole build on two threads", format!("{} as fast as on one", list(&sharing, 2)));
    report.detail(
        &[
            "Level",
            "build, ms",
            "on two threads",
            "`rerecast`",
            "query, µs",
            "A* over the read API",
        ],
        &rows,
    );
    Ok(())
}
