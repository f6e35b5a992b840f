//! Decides which parts of the world are scanned, and which are due again.

use std::{collections::BTreeMap, sync::Arc};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::{
    claim::{Claim, ClaimId, ClaimedTiles, Counts, count, union_area},
    edit::GridEdit,
    grid::Grid,
    saved_grid::SavedGrid,
};
use crate::{
    error::InputError,
    lattice::{
        bounds::Bounds,
        coords::{MAX_COLUMN, TILE_AREA, TILE_SIDE},
        rect::CellRect,
    },
    scan::{geometry::Geometry, window::Window},
    setters,
    settings::grid::GridSettings,
};

/// A journey that lacks no more tiles than this is never scanned in parts.
const SHORT_JOURNEY: usize = 64;

/// Keeps a grid's scanned area in step with a changing set of [`Claim`]s, and collects the boxes
/// in which the geometry has changed. One survey serves one grid and the grids edited from it.
#[derive(Clone)]
pub struct Survey {
    /// Metres around other claims within which vast ground is scanned.
    pub padding: f32,
    /// Ground that is longer than this many metres is vast.
    pub vast_size: f32,
    /// Floors outside this box are left out.
    pub clip: Bounds,
    cell_size: f32,
    influence: Vec3,
    max_columns: u64,
    claims: FxHashMap<ClaimId, ClaimedTiles>,
    vast: BTreeMap<ClaimId, CellRect>,
    solid: Counts,
    /// Kept only while there is vast ground, since most levels have none.
    near: Counts,
    scanned: FxHashSet<IVec2>,
    /// Tiles that may have become wanted or unwanted.
    dirty: FxHashSet<IVec2>,
    stale: Vec<Window>,
    /// The tiles that journeys may still lack, the next last.
    lacking: BTreeMap<ClaimId, Vec<IVec2>>,
    saved: Option<SavedGrid>,
}

impl Survey {
    /// A survey for an empty grid with these settings.
    pub fn new(grid: &Grid) -> Self {
        let settings: &GridSettings = grid.settings();
        Self {
            padding: 16.0,
            vast_size: 1500.0,
            clip: Bounds::EVERYWHERE,
            cell_size: settings.cell_size,
            influence: Vec3::splat(settings.influence()).with_y(settings.vertical_influence()),
            max_columns: settings.max_columns,
            claims: FxHashMap::default(),
            vast: BTreeMap::new(),
            solid: Counts::default(),
            near: Counts::default(),
            scanned: FxHashSet::default(),
            dirty: FxHashSet::default(),
            stale: Vec::new(),
            lacking: BTreeMap::new(),
            saved: None,
        }
    }

    setters! { with_padding(padding: f32), with_vast_size(vast_size: f32), with_clip(clip: Bounds) }

    /// Takes each new tile from a saved grid, unless the geometry there has changed. [`Update::tiles_stale`](crate::Update::tiles_stale)
    /// counts those. One that was saved with settings that need another scan is refused.
    pub fn use_saved(
        &mut self,
        saved: SavedGrid,
        settings: &GridSettings,
    ) -> Result<(), InputError> {
        saved.check_fit(settings, self.clip)?;
        self.saved = Some(saved);
        Ok(())
    }

    /// Makes a claim, or replaces the one with this id. One that is refused changes nothing.
    pub fn claim(&mut self, id: ClaimId, claim: Claim) -> Result<(), InputError> {
        let claimed = self.tiles_of(claim)?;
        if self.claims.get(&id) == Some(&claimed) {
            return Ok(());
        }
        self.check_room(&claimed, self.claims.get(&id).unwrap_or(&ClaimedTiles::default()))?;
        if let Some(tiles) = claimed.vast {
            if self.vast.is_empty() {
                for tiles in self.claims.values().flat_map(|claimed| &claimed.near) {
                    count(&mut self.near, *tiles, 1, |_| {});
                }
            }
            self.vast.insert(id, tiles);
            self.dirty.extend(self.near.keys());
        }
        self.count(&claimed, 1);
        self.lacking.remove(&id);
        if !self.vast.is_empty() {
            let tiles = claimed.near.iter().flat_map(|tiles| tiles.cells());
            let mut tiles: Vec<IVec2> = tiles
                .filter(|tile| !self.scanned.contains(tile) && self.is_wanted(*tile))
                .collect();
            if claimed.is_journey && tiles.len() > SHORT_JOURNEY {
                tiles.reverse();
                self.lacking.insert(id, tiles);
            } else {
                self.dirty.extend(tiles);
            }
        }
        let still_vast = claimed.vast.is_some();
        if let Some(old) = self.claims.insert(id, claimed) {
            self.withdraw(id, &old, still_vast);
        }
        Ok(())
    }

    /// Withdraws a claim, if there is one with this id.
    pub fn release(&mut self, id: ClaimId) {
        self.lacking.remove(&id);
        if let Some(old) = self.claims.remove(&id) {
            self.withdraw(id, &old, false);
        }
    }

    /// Notes that the geometry in this box has changed.
    pub fn touch(&mut self, bounds: Bounds) {
        if !self.scanned.is_empty() && !bounds.min.is_nan() && !bounds.max.is_nan() {
            let Bounds { min, max } =
                Bounds::new(bounds.min - self.influence, bounds.max + self.influence);
            let columns = CellRect::centered_in(Bounds { min, max }, self.cell_size);
            self.stale.push(Window { columns, bottom: min.y, top: max.y });
        }
    }

    /// Adds to `edit` whatever brings its grid in line with the claims and with `geometry`.
    pub fn plan(&mut self, edit: &mut GridEdit, geometry: Arc<dyn Geometry>) {
        self.plan_in_part(edit, geometry, usize::MAX);
    }

    /// The long journeys whose ground has yet to be planned.
    pub fn unfinished(&self) -> impl Iterator<Item = ClaimId> {
        self.lacking.keys().copied()
    }

    /// Like [`plan`](Self::plan), but with no more than `most_tiles` for long journeys, the shortest
    /// first. Other changes then need not wait for all of one.
    pub fn plan_in_part(
        &mut self,
        edit: &mut GridEdit,
        geometry: Arc<dyn Geometry>,
        most_tiles: usize,
    ) {
        self.take_up_journeys(most_tiles);
        (edit.next.geometry, edit.next.clip, edit.saved) =
            (Some(geometry), Some(self.clip), self.saved.clone());
        for window in self.stale.drain(..) {
            edit.touched.push(window.columns);
            let tiles = window.columns.tiles();
            let add = |tile: IVec2| edit.windows.add(tile, window);
            if tiles.area() <= self.scanned.len() as u64 {
                tiles.cells().filter(|tile| self.scanned.contains(tile)).for_each(add);
            } else {
                self.scanned.iter().copied().filter(|tile| tiles.contains(*tile)).for_each(add);
            }
        }
        for tile in std::mem::take(&mut self.dirty) {
            let wanted = self.is_wanted(tile);
            if wanted && self.scanned.insert(tile) {
                edit.windows.add(tile, CellRect::of_tile(tile));
            } else if !wanted && self.scanned.remove(&tile) {
                edit.drop_tile(tile);
            }
        }
    }

    fn is_wanted(&self, tile: IVec2) -> bool {
        self.solid.contains_key(&tile)
            || self.near.contains_key(&tile) && self.vast.values().any(|vast| vast.contains(tile))
    }

    fn take_up_journeys(&mut self, mut budget: usize) {
        let mut journeys: Vec<_> = self.lacking.values_mut().collect();
        journeys.sort_by_key(|tiles| tiles.len());
        for tiles in journeys {
            while let Some(&tile) = tiles.last() {
                if !self.scanned.contains(&tile) && !self.dirty.contains(&tile) {
                    let Some(left) = budget.checked_sub(1) else { break };
                    budget = left;
                    self.dirty.insert(tile);
                }
                tiles.pop();
            }
        }
        self.lacking.retain(|_, tiles| !tiles.is_empty());
    }

    fn withdraw(&mut self, id: ClaimId, old: &ClaimedTiles, still_vast: bool) {
        self.count(old, -1);
        if old.vast.is_some() && !still_vast {
            self.vast.remove(&id);
            self.dirty.extend(self.near.keys());
            if self.vast.is_empty() {
                self.near = Counts::default();
            }
        }
    }

    fn count(&mut self, claimed: &ClaimedTiles, change: i32) {
        if let Some(tiles) = claimed.solid {
            count(&mut self.solid, tiles, change, |tile| _ = self.dirty.insert(tile));
        }
        for tiles in claimed.near.iter().filter(|_| !self.vast.is_empty()) {
            count(&mut self.near, *tiles, change, |tile| {
                self.dirty.extend((change < 0).then_some(tile))
            });
        }
    }

    fn tiles_of(&self, claim: Claim) -> Result<ClaimedTiles, InputError> {
        let bounds = match claim {
            Claim::Area(bounds) | Claim::Ground(bounds) | Claim::Presence(bounds) => bounds,
            Claim::Journey(from, to) => {
                InputError::check_point("journey", from + to)?;
                Bounds::new(from.min(to), from.max(to))
            }
        };
        if !bounds.is_valid() {
            return Err(InputError::new(
                "bounds",
                format!("is {} to {}, but must be finite and in order", bounds.min, bounds.max),
            ));
        }
        let tiles = |bounds: Bounds| CellRect::touching(bounds, self.cell_size).tiles();
        let near = |bounds: Bounds| tiles(bounds.grown(self.padding.max(0.0)));
        let size = bounds.size().xz().max_element();
        if matches!(claim, Claim::Ground(_)) && size > self.vast_size {
            return Ok(ClaimedTiles { vast: Some(tiles(bounds)), ..ClaimedTiles::default() });
        }
        let range = MAX_COLUMN as f32 * self.cell_size;
        InputError::check_range("position", bounds.min.xz().min_element(), -range, range)?;
        InputError::check_range("position", bounds.max.xz().max_element(), -range, range)?;
        Ok(match claim {
            Claim::Area(_) => {
                ClaimedTiles { solid: Some(tiles(bounds)), ..ClaimedTiles::default() }
            }
            Claim::Ground(_) => ClaimedTiles {
                solid: Some(tiles(bounds)),
                vast: None,
                near: smallvec![near(bounds)],
                is_journey: false,
            },
            Claim::Presence(_) => {
                ClaimedTiles { near: smallvec![near(bounds)], ..ClaimedTiles::default() }
            }
            Claim::Journey(from, to) => {
                let legs =
                    (size / (4.0 * TILE_SIDE as f32 * self.cell_size)).ceil().clamp(1.0, 4096.0);
                let leg = |nth: u32| {
                    Bounds::of_points([nth, nth + 1].map(|end| from.lerp(to, end as f32 / legs)))
                };
                ClaimedTiles {
                    near: (0..legs as u32).filter_map(leg).map(near).collect(),
                    is_journey: true,
                    ..ClaimedTiles::default()
                }
            }
        })
    }

    /// Refuses, before anything is allocated, a claim that would take the grid past its limit.
    fn check_room(
        &self,
        claimed: &ClaimedTiles,
        replaced: &ClaimedTiles,
    ) -> Result<(), InputError> {
        let most = self.max_columns / TILE_AREA as u64;
        let total = |counts: &Counts, rects: &[CellRect], old: &[CellRect]| {
            let area: u64 = rects.iter().map(|tiles| tiles.area()).sum();
            if area > most || counts.len() as u64 + area <= most {
                return area;
            }
            let new = rects
                .iter()
                .flat_map(|tiles| tiles.cells())
                .filter(|tile| !counts.contains_key(tile));
            let freed = old.iter().flat_map(|tiles| tiles.cells()).filter(|tile| {
                counts.get(tile) == Some(&1) && !rects.iter().any(|tiles| tiles.contains(*tile))
            });
            (counts.len() + new.count() - freed.count()) as u64
        };
        let near = match claimed {
            _ if !self.vast.is_empty() => total(&self.near, &claimed.near, &replaced.near),
            // The first vast ground brings the surroundings of all other claims in.
            ClaimedTiles { vast: Some(_), .. } => {
                union_area(self.claims.values().flat_map(|claimed| &claimed.near), most)
            }
            _ => 0,
        };
        let needed =
            total(&self.solid, claimed.solid.as_slice(), replaced.solid.as_slice()).max(near);
        if needed <= most {
            return Ok(());
        }
        let (limit, needed) = (self.max_columns, needed.saturating_mul(TILE_AREA as u64));
        let problem = format!(
            "is {limit}, but {needed} columns are needed; raise it, use larger cells or scan a \
             smaller area"
        );
        Err(InputError::new("max_columns", problem))
    }
}

impl Grid {
    /// Scans all of the geometry's [extents](Geometry::extents) now, on this thread. Use a
    /// [`Survey`] to keep a grid current.
    pub fn scan(settings: GridSettings, geometry: Arc<dyn Geometry>) -> Result<Self, InputError> {
        let grid = Self::new(settings)?;
        let (mut survey, mut edit) = (Survey::new(&grid), grid.edit());
        for (id, bounds) in (0..).zip(geometry.extents()) {
            survey.claim(ClaimId(id), Claim::Ground(bounds))?;
        }
        survey.plan(&mut edit, geometry);
        Ok(edit.into_work().finish().grid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Update, fixtures::*};

    fn plan(survey: &mut Survey, grid: &Grid, boxes: &[Bounds]) -> Update {
        let mut edit = grid.edit();
        survey.plan(&mut edit, Arc::new(Boxes(boxes.into())));
        edit.commit()
    }

    fn tiles(grid: &Grid) -> Vec<(i32, i32)> {
        grid.0
            .floors
            .within(rect((-99, -99), (99, 99)))
            .iter()
            .map(|entry| entry.0.into())
            .collect()
    }

    /// A small box in a tile of row 0. Tiles are 8 m wide.
    fn spot(tile: i32) -> Bounds {
        Bounds::around(Vec3::new(tile as f32 * 8.0 + 4.0, 0.0, 4.0), Vec3::ONE)
    }

    const PLAIN: Bounds = Bounds::new(Vec3::new(-1e4, -1.0, -1e4), Vec3::new(1e4, 0.0, 1e4));

    #[test]
    fn a_tile_stays_until_its_last_claim_goes() {
        let mut grid = Grid::default();
        let mut survey = Survey::new(&grid);
        for id in 0..2 {
            survey.claim(ClaimId(id), Claim::Area(spot(0))).unwrap();
        }
        for (id, expected) in [(0, vec![(0, 0)]), (1, vec![])] {
            survey.release(ClaimId(id));
            grid = plan(&mut survey, &grid, &[PLAIN]).grid;
            assert_eq!(tiles(&grid), expected);
        }
    }

    #[test]
    fn vast_ground_is_scanned_only_around_a_presence() {
        let mut grid = Grid::default();
        let mut survey = Survey::new(&grid).with_padding(1.0);
        survey.claim(ClaimId(0), Claim::Ground(PLAIN)).unwrap();
        for tile in [0, 5] {
            survey.claim(ClaimId(1), Claim::Presence(spot(tile))).unwrap();
            grid = plan(&mut survey, &grid, &[PLAIN]).grid;
            assert_eq!(tiles(&grid), [(tile, 0)]);
        }
    }

    #[test]
    fn a_touch_rescans_only_its_surroundings() {
        let mut survey = Survey::new(&Grid::default());
        survey.claim(ClaimId(0), Claim::Area(spot(0).union(spot(3)))).unwrap();
        let grid = plan(&mut survey, &Grid::default(), &[PLAIN]).grid;
        assert_eq!(plan(&mut survey, &grid, &[PLAIN]).columns_cast, 0);
        survey.touch(spot(1));
        let update = plan(&mut survey, &grid, &[PLAIN, spot(1)]);
        assert!((64..1024).contains(&update.columns_cast), "{}", update.columns_cast);
        assert_eq!(cell(&update.grid, 48, 16).height(), 1.0);
    }

    #[test]
    fn a_claim_past_the_limit_is_refused_and_changes_nothing() {
        let grid = Grid::new(GridSettings::default().with_max_columns(2048)).unwrap();
        let mut survey = Survey::new(&grid);
        survey.claim(ClaimId(0), Claim::Area(spot(0).union(spot(1)))).unwrap();
        assert_eq!(
            survey.claim(ClaimId(1), Claim::Area(spot(2))).unwrap_err().field,
            "max_columns"
        );
        // A claim that moves frees its old tiles.
        survey.claim(ClaimId(0), Claim::Area(spot(4).union(spot(5)))).unwrap();
        assert_eq!(tiles(&plan(&mut survey, &grid, &[PLAIN]).grid), [(4, 0), (5, 0)]);
    }
}
