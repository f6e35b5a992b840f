//! Grids from files, against scans.

use std::sync::Arc;

use anyhow::Result;
use navgrid::{Claim, ClaimId, Geometry, Grid, GridSettings, SavedGrid, Survey};
use navgrid_parry::ParryGeometry;

use super::{Report, data::Data};
use crate::measure::best_times;

/// As a game with colliders does it: each tile is checked against those.
fn load_checked(file: &[u8], geometry: Arc<ParryGeometry>) -> Result<Grid> {
    let grid = Grid::default();
    let (mut survey, mut edit) = (Survey::new(&grid), grid.edit());
    survey.use_saved(SavedGrid::read(file)?, grid.settings())?;
    for (id, bounds) in (0..).zip(geometry.extents()) {
        survey.claim(ClaimId(id), Claim::Ground(bounds))?;
    }
    survey.plan(&mut edit, geometry);
    let update = edit.commit();
    anyhow::ensure!(update.tiles_stale == 0, "{} tiles are stale", update.tiles_stale);
    Ok(update.grid)
}

pub fn run(data: &Data, report: &mut Report) -> Result<()> {
    let mut rows = Vec::new();
    for case in &data.levels {
        let (geometry, mut file) = (case.mesh.geometry()?, Vec::new());
        let grid = Grid::scan(GridSettings::default(), geometry.clone())?;
        grid.save(&mut file)?;
        // A geometry keeps its fingerprints, so each round gets one that has none yet.
        let mut fresh = (0..32).map(|_| case.mesh.geometry()).collect::<Result<Vec<_>>>()?;
        let mut used = Vec::new();
        load_checked(&file, geometry.clone())?;
        let [scan, checked, alone] = best_times([
            &mut || drop(Grid::scan(GridSettings::default(), geometry.clone())),
            &mut || {
                used.extend(
                    fresh.pop().inspect(|geometry| drop(load_checked(&file, geometry.clone()))),
                )
            },
            &mut || drop(Grid::load(&file[..])),
        ]);
        let bytes = file.len() as f64 / grid.default_view().walkable_cells() as f64;
        rows.push(vec![
            case.name.clone(),
            format!("{:.1} ms", scan * 1e3),
            format!("{:.1}×", scan / checked),
            format!("{:.1}×", scan / alone),
            format!("{bytes:.2}"),
        ]);
    }
    report.detail(
        &["From a file", "a scan", "as soon, with colliders", "with none", "bytes a walkable cell"],
        &rows,
    );
    Ok(())
}
