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
    /// The surface under an end that has no walkable floor.
    pub refused: Option<FloorReport>,
}

#[derive(Resource, Default)]
pub struct PathTest {
    pub findings: Option<Findings>,
}

impl PathTest {
    pub fn sides(&self) -> Option<[RegionId; 2]> {
        let separation = self.findings.as_ref()?.separation.as_ref()?;
        Some([separation.near.region, separation.far.region])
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
    Findings { query, traced, by_mode, separation, refused }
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
