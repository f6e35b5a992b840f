//! What a file holds of a grid, and how that becomes a grid again.

use std::{fmt, sync::Arc};

use glam::IVec2;

use super::{edit::GridEdit, grid::Grid};
use crate::{
    error::InputError,
    floors::layers::Floors,
    graph::{
        found_links::FoundLink,
        gate::{Gate, GateId},
        links::{Link, LinkId},
        snapshot::{Landings, Snapshot},
        view::GraphView,
        zone::{Zone, ZoneId},
    },
    lattice::{bounds::Bounds, rect::CellRect, tile_table::TileTable},
    scan::ledges::leap_margin,
    settings::grid::GridSettings,
};

/// Raise it with any change to what the scan finds. Older files still load, but their tiles are stale.
const SCANNER: u64 = 3;

#[derive(Clone)]
pub(crate) struct SavedTile {
    pub floors: Arc<Floors>,
    pub links: Option<Arc<[FoundLink]>>,
    pub fingerprint: Option<u64>,
}

pub(crate) struct Contents {
    pub settings: GridSettings,
    /// The box that the scan kept to. A tile map has none.
    pub clip: Option<Bounds>,
    pub tiles: TileTable<SavedTile>,
    pub zones: Vec<(ZoneId, Zone)>,
    pub links: Vec<(LinkId, Link)>,
    pub gates: Vec<(GateId, Gate)>,
    pub landings: Arc<Landings>,
}

/// The contents of a grid's file, which is cheap to clone.
///
/// [`to_grid`](Self::to_grid) makes it the whole level. [`Survey::use_saved`](crate::Survey::use_saved)
/// makes it a cache, which spares the scan of each tile whose colliders are as they were.
#[derive(Clone)]
pub struct SavedGrid(pub(crate) Arc<Contents>);

impl fmt::Debug for SavedGrid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SavedGrid").field("tiles", &self.0.tiles.len()).finish_non_exhaustive()
    }
}

impl Snapshot {
    fn landings_now(&self) -> Arc<Landings> {
        if self.geometry.is_none() {
            return self.landings.clone();
        }
        let mut landings = Landings::new();
        for (profile, body) in self.settings.profiles.iter().enumerate() {
            let view = GraphView::new(self, profile);
            for end in self.links.iter().flat_map(|(_, link)| link.lanes(body)).flatten() {
                landings.insert(
                    (profile as u8, end.to_array().map(f32::to_bits)),
                    view.snap(end).map(|floor| view.center(floor.cell)),
                );
            }
        }
        landings.into()
    }

    /// Of all the geometry that bears on a tile's floors and links.
    fn fingerprint(&self, tile: IVec2) -> Option<u64> {
        let Some(geometry) = &self.geometry else { return self.fingerprints.get(tile).copied() };
        let (cell_size, margin) =
            (self.settings.cell_size, leap_margin(&self.settings).unwrap_or(0));
        let columns = CellRect::of_tile(tile)
            .grown(margin + 1 + (self.settings.influence() / cell_size).ceil() as i32);
        Some(
            geometry
                .fingerprint(columns.bounds(cell_size, f32::MIN, f32::MAX))?
                .wrapping_add(SCANNER),
        )
    }
}

impl SavedGrid {
    /// All that a file would hold of this grid.
    pub fn of(grid: &Grid) -> Self {
        let (of, mut tiles) = (&*grid.0, TileTable::default());
        for (tile, floors) in of.floors.iter() {
            let links = of.found_links.get(tile).cloned();
            tiles.set(
                tile,
                Some(SavedTile {
                    floors: floors.clone(),
                    links,
                    fingerprint: of.fingerprint(tile),
                }),
            );
        }
        let mut zones: Vec<_> = grid.zones().map(|(id, zone)| (id, *zone)).collect();
        let mut links: Vec<_> = grid.links().map(|(id, link)| (id, link.clone())).collect();
        zones.sort_unstable_by_key(|zone| zone.0);
        links.sort_unstable_by_key(|link| link.0);
        let gates = grid.gates().map(|(id, gate)| (id, gate.clone())).collect();
        Self(Arc::new(Contents {
            settings: grid.settings().clone(),
            clip: of.clip,
            tiles,
            zones,
            links,
            gates,
            landings: of.landings_now(),
        }))
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &GridSettings {
        &self.0.settings
    }

    /// Whether it was scanned. If not, it is a tile map.
    pub fn is_scanned(&self) -> bool {
        self.0.clip.is_some()
    }

    /// The grid as it was saved, with its zones, links and gates, but with no geometry.
    pub fn to_grid(&self) -> Grid {
        let mut edit = Grid(Arc::new(Snapshot::empty(self.0.settings.clone()))).edit();
        edit.restore(self);
        // They were checked when they were set, or read.
        self.0.zones.iter().for_each(|(id, zone)| _ = edit.set_zone(*id, *zone));
        self.0.links.iter().for_each(|(id, link)| _ = edit.set_link(*id, link.clone()));
        self.0.gates.iter().for_each(|(id, gate)| _ = edit.set_gate(*id, gate.clone()));
        edit.commit().grid
    }

    pub(super) fn check_fit(
        &self,
        settings: &GridSettings,
        clip: Bounds,
    ) -> Result<(), InputError> {
        let (field, problem) = match self.0.clip {
            None => ("grid", "was saved from a tile map, and not from a scan"),
            Some(_) if self.0.settings.needs_rescan_for(settings) => {
                ("settings", "have other cells, bodies or limits than those that it was saved with")
            }
            Some(own) if own != clip => ("area", "is not the one that it was saved with"),
            Some(_) => return Ok(()),
        };
        Err(InputError::new(field, problem))
    }

    /// The tile, if the geometry there is as it was.
    pub(super) fn current(&self, tile: IVec2, grid: &Snapshot) -> Option<&SavedTile> {
        self.0.tiles.get(tile).filter(|saved| {
            saved.fingerprint.is_some() && saved.fingerprint == grid.fingerprint(tile)
        })
    }

    /// The links of a tile, if everything that they were found from is as it was.
    pub(super) fn current_links(
        &self,
        tile: IVec2,
        grid: &Snapshot,
    ) -> Option<Option<Arc<[FoundLink]>>> {
        let (old, new) = (&self.0.settings, &*grid.settings);
        let mut near = CellRect::of_tile(tile).grown(leap_margin(new)?).tiles().cells();
        let is_same = |tile| {
            self.0.tiles.get(tile).map(|saved| Arc::as_ptr(&saved.floors))
                == grid.floors.get(tile).map(Arc::as_ptr)
        };
        (old.profiles == new.profiles && old.areas == new.areas && near.all(is_same))
            .then(|| Some(self.current(tile, grid)?.links.clone()))?
    }
}

impl GridEdit {
    /// Puts the floors of a saved grid in place of all others, and forgets the geometry. The zones,
    /// links and gates stay. So do the settings, unless the floors need those that they were saved with.
    pub fn restore(&mut self, saved: &SavedGrid) {
        self.clear_floors();
        self.drop_found_links();
        (self.next.geometry, self.next.clip, self.next.fingerprints) =
            (None, None, TileTable::default());
        self.next.landings = saved.0.landings.clone();
        if self.next.settings.needs_rescan_for(saved.settings()) {
            // They were checked when they were read, and no floor is left to need a scan.
            _ = self.set_settings(saved.settings().clone());
        }
        self.next.clip = saved.0.clip;
        for (tile, SavedTile { floors, links, fingerprint }) in saved.0.tiles.iter() {
            self.next.floors.set(tile, Some(floors.clone()));
            self.next.fingerprints.set(tile, *fingerprint);
            self.mark(tile, CellRect::of_tile(tile));
            self.keep_links(tile, links.clone());
        }
    }

    fn drop_found_links(&mut self) {
        let tiles: Vec<IVec2> = self.next.found_links.iter().map(|(tile, _)| tile).collect();
        tiles.into_iter().for_each(|tile| self.keep_links(tile, None));
    }
}
