//! A map loaded into navgrid or into the baseline.

use anyhow::Result;
use glam::{IVec2, Vec3};
use navgrid::{
    Floor, Grid, GridEdit, GridSettings, Path, PathError, PathQuery, Profile, SearchMode,
};

use crate::{baseline, map::Map, scenario::Query};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mode {
    Exact,
    Fast,
    Baseline,
}

pub enum Found {
    Path(Path),
    Cells(Vec<IVec2>),
}

impl Found {
    pub fn points(&self) -> Vec<Vec3> {
        match self {
            Self::Path(path) => path.points().to_vec(),
            Self::Cells(cells) => cells.iter().copied().map(point_of).collect(),
        }
    }
}

pub fn point_of(cell: IVec2) -> Vec3 {
    Vec3::new(cell.x as f32 + 0.5, 0.0, cell.y as f32 + 0.5)
}

/// A grid with cells of 1 and a body of radius 0.
pub fn grid_of(map: &Map) -> Result<Grid> {
    let settings = GridSettings::default()
        .with_cell_size(1.0)
        .with_profiles([Profile::default().with_radius(0.0)]);
    let mut edit = Grid::new(settings)?.edit();
    paste(&mut edit, map, IVec2::ZERO)?;
    Ok(edit.commit().grid)
}

fn paste(edit: &mut GridEdit, patch: &Map, at: IVec2) -> Result<()> {
    Ok(patch
        .cells()
        .try_for_each(|(cell, open)| edit.set_cell(at + cell, open.then_some(Floor::at(0.0))))?)
}

pub enum Solver {
    Ours { grid: Grid, pending: Option<Box<GridEdit>>, mode: SearchMode, smooth: bool },
    Baseline(Map),
}

impl Solver {
    pub fn new(map: &Map, mode: Mode, smooth: bool) -> Result<Self> {
        let mode = match mode {
            Mode::Baseline => return Ok(Self::Baseline(map.clone())),
            Mode::Exact => SearchMode::Exact,
            Mode::Fast => SearchMode::Fast,
        };
        Ok(Self::Ours { grid: grid_of(map)?, pending: None, mode, smooth })
    }

    pub fn walkable_cells(&self) -> u64 {
        match self {
            Self::Ours { grid, .. } => grid.default_view().walkable_cells(),
            Self::Baseline(map) => map.open.iter().filter(|open| **open).count() as u64,
        }
    }

    pub fn paste(&mut self, patch: &Map, at: IVec2) -> Result<()> {
        match self {
            Self::Ours { grid, pending, .. } => {
                paste(pending.get_or_insert_with(|| Box::new(grid.edit())), patch, at)?
            }
            Self::Baseline(map) => {
                for (cell, open) in patch.cells() {
                    map.index(at + cell).into_iter().for_each(|index| map.open[index] = open);
                }
            }
        }
        Ok(())
    }

    /// Applies the pastes since the last query.
    pub fn commit(&mut self) {
        if let Self::Ours { grid, pending, .. } = self
            && let Some(edit) = pending.take()
        {
            *grid = edit.commit().grid;
        }
    }

    pub fn solve(&self, query: Query) -> Result<Found, PathError> {
        match self {
            Self::Ours { grid, mode, smooth, .. } => {
                let query = PathQuery::new(point_of(query[0]), point_of(query[1]))
                    .with_mode(*mode)
                    .with_smooth(*smooth);
                grid.find_path(&query).map(Found::Path)
            }
            Self::Baseline(map) if !map.is_open(query[0]) => Err(PathError::InvalidStart),
            Self::Baseline(map) if !map.is_open(query[1]) => Err(PathError::InvalidGoal),
            Self::Baseline(map) => {
                baseline::find_path(map, query, |_| 1).map(Found::Cells).ok_or(PathError::NoPath)
            }
        }
    }
}
