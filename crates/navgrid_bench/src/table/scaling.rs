//! How the work grows with the level.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{IVec2, Vec3};
use navgrid::{Claim, ClaimId, ColliderId, Grid, GridSettings, PathError, PathQuery, Survey};
use navgrid_parry::{ParryGeometry, Solid};
use parry3d::{math::Pose, shape::SharedShape, utils::Array2};

use super::{Report, generated::town};
use crate::{
    map::Map,
    measure::{best_time, time_each, timed, weighed},
    solver::{grid_of, point_of},
};

const MOVED: ColliderId = ColliderId(u64::MAX);

pub fn cuboid(center: Vec3, size: Vec3) -> Solid {
    Solid::new(
        SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Pose::from_translation(center),
    )
}

/// A scanned square floor that is kept current.
#[derive(Clone)]
pub struct Site {
    pub geometry: ParryGeometry,
    pub survey: Survey,
    pub grid: Grid,
}

impl Site {
    pub fn new(side: f32, things: impl IntoIterator<Item = Solid>) -> Result<Self> {
        let grid = Grid::new(GridSettings::default())?;
        let mut site =
            Self { geometry: ParryGeometry::default(), survey: Survey::new(&grid), grid };
        let floor = cuboid(Vec3::NEG_Y * 0.5, Vec3::new(side, 1.0, side));
        for (id, solid) in (0..).zip([floor].into_iter().chain(things)) {
            site.survey
                .claim(ClaimId(id), Claim::Ground(site.geometry.insert(ColliderId(id), solid)?))?;
        }
        site.update();
        Ok(site)
    }

    fn update(&mut self) {
        let mut edit = self.grid.edit();
        self.survey.plan(&mut edit, Arc::new(self.geometry.clone()));
        self.grid = edit.into_work().finish().grid;
    }

    /// The seconds to rescan, repair and publish a move between two places.
    pub fn time_move(&mut self, size: Vec3, places: [Vec3; 2]) -> f64 {
        time_each(&places, |place| {
            let (old, new) = (
                self.geometry.bounds(MOVED),
                self.geometry.insert(MOVED, cuboid(place, size).with_walkable(false)),
            );
            old.into_iter().chain(new).for_each(|bounds| self.survey.touch(bounds));
            self.update();
        })
    }
}

fn time_unreachable(side: i32) -> Result<f64> {
    let pen = IVec2::splat(side - 10);
    let grid =
        grid_of(&Map::from_fn(IVec2::splat(side), |cell| (cell - pen).abs().max_element() != 4))?;
    let query = PathQuery::new(point_of(IVec2::ONE), point_of(pen));
    ensure!(grid.find_path(&query) == Err(PathError::NoPath), "the pen leaks");
    Ok(time_each(&[&query; 1000], |query| grid.find_path(query)))
}

/// The seconds to move a crate, and to open or close the one door in a wall across the level.
fn time_edits(cells: f32) -> Result<[f64; 2]> {
    let side = cells * GridSettings::default().cell_size;
    let walls = [-1.0, 1.0].map(|sign| {
        cuboid(Vec3::new(0.0, 1.0, sign * (side / 4.0 + 1.0)), Vec3::new(0.2, 2.0, side / 2.0))
    });
    let mut site = Site::new(side, walls)?;
    let crate_move =
        site.time_move(Vec3::ONE, [Vec3::new(11.5, 0.5, 12.0), Vec3::new(12.5, 0.5, 12.0)]);
    let door = site.time_move(Vec3::new(0.2, 2.0, 2.0), [Vec3::new(0.0, 1.0, 2.0), Vec3::Y]);
    ensure!(
        !site.grid.default_view().is_reachable(Vec3::X * -5.0, Vec3::X * 5.0),
        "the door leaks"
    );
    Ok([crate_move, door])
}

/// The seconds and the bytes that building takes.
fn cost_of<T>(build: impl Fn() -> Result<T>) -> Result<[f64; 2]> {
    let (built, bytes) = weighed(&build);
    drop(built?);
    Ok([best_time(build), bytes])
}

pub fn versus(small: f64, large: f64, digits: usize) -> String {
    format!("{:.2}× ({:.digits$} and {:.digits$} µs)", large / small, large * 1e6, small * 1e6)
}

pub fn growth_row(report: &mut Report, what: &str, [small, large]: [[f64; 2]; 2]) {
    let (time, memory) = (large[0] / small[0], large[1] / small[1]);
    report.figure(
        &format!("ten times the {what}"),
        format!("{time:.1}× the time and {memory:.1}× the memory"),
    );
}

pub fn run(report: &mut Report) -> Result<()> {
    let (small, large) = (time_unreachable(256)?, time_unreachable(2048)?);
    report.figure("unreachable goal, 2048² against 256² cells", versus(small, large, 2));
    let (small, large) = (time_edits(256.0)?, time_edits(2048.0)?);
    report.figure("moving a 1 m crate, 2048² against 256² cells", versus(small[0], large[0], 0));
    report.figure("a door that splits the level, the same", versus(small[1], large[1], 0));

    let [small, large] = [512, 1619].map(town).map(|map| cost_of(|| grid_of(&map)));
    growth_row(report, "cells", [small?, large?]);
    let [small, large] = [2000, 20_000].map(|count: u32| {
        cost_of(|| {
            let mut random = fastrand::Rng::with_seed(5);
            let mut place = move || {
                Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 250.0 + Vec3::Y * 0.5
            };
            Site::new(256.0, (0..count).map(|_| cuboid(place(), Vec3::ONE * 0.5 + Vec3::Y * 0.5)))
        })
    });
    growth_row(report, "colliders", [small?, large?]);
    Ok(())
}

pub fn terrain(report: &mut Report) -> Result<()> {
    const POINTS: usize = 513;
    let height = |x: f32, z: f32| {
        (x * 0.04).sin() * (z * 0.03).cos() * 20.0 + (x * 0.21 + z * 0.13).sin() * 3.0
    };
    let heights = (0..POINTS * POINTS)
        .map(|index| height((index / POINTS) as f32, (index % POINTS) as f32))
        .collect();
    let shape = SharedShape::heightfield(
        Array2::new(POINTS, POINTS, heights),
        Vec3::new(1000.0, 1.0, 1000.0),
    );
    let mut geometry = ParryGeometry::default();
    geometry.insert(ColliderId(0), Solid::new(shape, Pose::IDENTITY))?;
    let ((grid, seconds), bytes) =
        weighed(|| timed(|| Grid::scan(GridSettings::default(), Arc::new(geometry))));
    let grid = grid?;
    let corner = |at: f32| {
        Vec3::new(
            at,
            grid.default_view().ground_height(glam::Vec2::splat(at)).unwrap_or(f32::NAN),
            at,
        )
    };
    let query = PathQuery::new(corner(-490.0), corner(490.0));
    let length = grid.find_path(&query)?.length();
    let measured = format!(
        "{seconds:.1} s and {:.0} MB; a path of {length:.0} m in {:.2} ms",
        bytes / 1e6,
        best_time(|| grid.find_path(&query)) * 1e3
    );
    report.figure("a 1 km heightfield at default settings", measured);
    Ok(())
}
