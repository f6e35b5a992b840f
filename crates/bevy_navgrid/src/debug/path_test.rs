//! Keeps the selected query answered in each mode, off the main thread.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};
use navgrid::{
    FloorReport, GridView, PathError, PathQuery, RegionId, SearchMode, SearchReport, Separation,
};

use super::{options::view_of, spaces::Shown};
use crate::{grid::access::GridRef, job::Job};

/// In metres.
#[cfg_attr(not(feature = "inspector"), expect(dead_code, reason = "the inspector reads the rest"))]
pub struct Findings {
    pub query: PathQuery,
    /// The query as it is, with the nodes that it expanded.
    pub traced: SearchReport,
    pub by_mode: [(SearchMode, SearchReport, Duration); 3],
    pub separation: Option<Separation>,
    /// For each side of that: the region of its end, and the one that links lead on to.
    sides: Option<[[RegionId; 2]; 2]>,
    /// The metres from the start and from the goal to the floors that stand in for them.
    pub snapped: [Option<f32>; 2],
    /// The surface under an end that has no walkable floor.
    pub refused: Option<FloorReport>,
}

#[derive(Resource, Default)]
pub struct PathTest {
    pub findings: Option<Findings>,
}

impl PathTest {
    pub fn sides(&self) -> Option<[[RegionId; 2]; 2]> {
        self.findings.as_ref()?.sides
    }
}

fn examine(view: &GridView, query: PathQuery) -> Findings {
    // This goes first, so that the timed searches find their memory warm.
    let traced = view.search_traced(&query);
    let by_mode = [SearchMode::Auto, SearchMode::Exact, SearchMode::Fast].map(|mode| {
        let (query, start) = (query.clone().with_mode(mode), Instant::now());
        (mode, view.search(&query), start.elapsed())
    });
    let (separation, refused) = match view.check(&query) {
        Err(PathError::NoPath) => (view.separation(query.start, query.goal), None),
        Err(PathError::InvalidStart) => (None, view.explain(query.start)),
        Err(PathError::InvalidGoal) => (None, view.explain(query.goal)),
        _ => (None, None),
    };
    let floors = [query.start, query.goal].map(|end| view.nearest_point(end));
    let region = |floor: Option<Vec3>| Some(view.cell_info(view.cell_at(floor?)?)?.region);
    let sides = separation.map(|Separation { near, far, .. }| {
        [(floors[0], near), (floors[1], far)]
            .map(|(floor, rim)| [region(floor).unwrap_or(rim.region), rim.region])
    });
    let moved = |end: Vec3, floor: Option<Vec3>| {
        let way = floor? - end;
        (way.xz().length() > 0.01 || way.y.abs() > view.profile().step).then_some(way.length())
    };
    let is_point = query.range == 0.0 && query.volume.is_none();
    let snapped =
        [moved(query.start, floors[0]), moved(query.goal, floors[1]).filter(|_| is_point)];
    let under = |end| view.explain(end).filter(|report| report.refusal.is_some());
    let refused = refused
        .or_else(|| under(snapped[1].map(|_| query.goal).or(snapped[0].map(|_| query.start))?));
    Findings { query, traced, by_mode, separation, sides, snapped, refused }
}

#[derive(Default)]
pub struct Progress {
    job: Option<Job<Findings>>,
    /// That of the grid at the latest start. `None` if the options have changed since.
    stamp: Option<(u64, u64)>,
}

pub(super) fn run_path_test(
    mut path_test: ResMut<PathTest>,
    mut progress: Local<Progress>,
    shown: Shown,
) {
    let (options, of @ GridRef { grid, settings, .. }) = (&shown.options, shown.chosen());
    let Some(query) = options.selected.as_ref().filter(|_| options.enabled) else {
        *progress = default();
        if path_test.findings.is_some() {
            path_test.findings = None;
        }
        return;
    };
    progress.stamp.take_if(|_| options.is_changed());
    if progress.job.is_none() && progress.stamp != Some(of.stamp()) && grid.is_ready() {
        let profile =
            query.profile.clone().unwrap_or_else(|| options.view(grid).profile().name.clone());
        let filter = query.filter.clone().unwrap_or_else(|| options.view(grid).filter().clone());
        let (query, grid) =
            (grid.projection.to_grid(query.clone()).with_profile(&profile), grid.clone());
        progress.stamp = Some(of.stamp());
        let work = async move { examine(&view_of(&grid, Some(&profile), &filter), query) };
        progress.job = Some(Job::start(settings.execution.is_inline(), work));
    }
    if let Some(findings) = progress.job.as_mut().and_then(|job| job.poll(&mut 1)) {
        (path_test.findings, progress.job) = (Some(findings), None);
    }
}
