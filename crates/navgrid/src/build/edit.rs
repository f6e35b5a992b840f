//! A batch of changes to a grid.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    aftermath::GateChange,
    grid::Grid,
    saved_grid::SavedGrid,
    tile_draft::TileDrafts,
    work::{GridWork, Update},
};
use crate::{
    error::InputError,
    floors::layers::Floors,
    graph::{
        gate::{Gate, GateId},
        links::{Link, LinkId},
        lock::Lockable,
        snapshot::Snapshot,
        zone::{Zone, ZoneId},
    },
    lattice::{bounds::Bounds, panel::Panel, rect::CellRect},
    scan::window::Window,
    settings::grid::GridSettings,
};

/// The floors to work out again, by tile.
#[derive(Default)]
pub(crate) struct Windows(pub FxHashMap<IVec2, SmallVec<[Window; 2]>>);

impl Windows {
    /// Adds the part of `window` that lies in `tile`, merged with what it overlaps.
    pub fn add(&mut self, tile: IVec2, window: impl Into<Window>) {
        const MOST_A_TILE: usize = 4;
        let mut window = window.into();
        window.columns = window.columns.intersection(CellRect::of_tile(tile));
        if window.columns.is_empty() {
            return;
        }
        let windows = self.0.entry(tile).or_default();
        while let Some(at) =
            (windows.iter().position(|other| other.columns.intersects(window.columns)))
                .or((windows.len() == MOST_A_TILE).then_some(0))
        {
            window = window.union(windows.swap_remove(at));
        }
        windows.push(window);
    }
}

/// Changes that become one new [`Grid`] when committed. A refused change leaves the rest intact.
#[must_use = "an edit does nothing until it is committed"]
pub struct GridEdit {
    pub(super) base: Grid,
    pub(crate) next: Snapshot,
    pub(super) drafts: TileDrafts,
    pub(super) new_tiles: usize,
    pub(crate) windows: Windows,
    /// What spares the scan of new tiles.
    pub(super) saved: Option<SavedGrid>,
    /// Where floors or costs have changed, by tile.
    pub(super) changed: FxHashMap<IVec2, Window>,
    /// The columns whose geometry has changed, whether or not their floors have.
    pub(super) touched: Vec<CellRect>,
    pub(super) edited_links: FxHashSet<LinkId>,
    pub(super) edited_gates: Vec<GateChange>,
    /// Boxes that changed besides those of `changed`.
    pub(super) changed_boxes: Vec<Bounds>,
    /// Whether the graphs start from nothing.
    pub(super) rebuilt: bool,
}

impl GridEdit {
    pub(super) fn new(base: Grid) -> Self {
        Self {
            next: (*base.0).clone(),
            base,
            drafts: TileDrafts::default(),
            new_tiles: 0,
            windows: Windows::default(),
            saved: None,
            changed: FxHashMap::default(),
            touched: Vec::new(),
            edited_links: FxHashSet::default(),
            edited_gates: Vec::new(),
            changed_boxes: Vec::new(),
            rebuilt: false,
        }
    }

    /// Adds a zone, or replaces the one with this id.
    pub fn set_zone(&mut self, id: ZoneId, zone: Zone) -> Result<(), InputError> {
        zone.validate()?;
        if self.next.zones.get(id.0) != Some(&zone) {
            self.remove_zone(id);
            self.next.zones.insert(id.0, zone);
            self.next.filter_index.rekey(Lockable::Zone(id), None, zone.unless_key);
            self.mark_zone(&zone);
        }
        Ok(())
    }

    /// Removes a zone, if there is one with this id.
    pub fn remove_zone(&mut self, id: ZoneId) {
        if let Some(zone) = self.next.zones.get(id.0).copied() {
            self.next.zones.remove(id.0);
            self.next.filter_index.rekey(Lockable::Zone(id), zone.unless_key, None);
            self.mark_zone(&zone);
        }
    }

    /// Adds a link, or replaces the one with this id.
    pub fn set_link(&mut self, id: LinkId, link: Link) -> Result<(), InputError> {
        link.validate(&self.next.settings)?;
        if self.next.links.get(id.0) != Some(&link) {
            self.remove_link(id);
            self.mark_link(id, &link);
            self.next.filter_index.rekey(Lockable::Link(id), None, link.key);
            self.next.links.insert(id.0, link);
        }
        Ok(())
    }

    /// Removes a link, if there is one with this id.
    pub fn remove_link(&mut self, id: LinkId) {
        if let Some(link) = self.next.links.get(id.0).cloned() {
            self.next.links.remove(id.0);
            self.next.filter_index.rekey(Lockable::Link(id), link.key, None);
            self.mark_link(id, &link);
        }
    }

    /// Adds a gate, or replaces the one with this id.
    pub fn set_gate(&mut self, id: GateId, gate: Gate) -> Result<(), InputError> {
        gate.validate()?;
        self.replace_gate(id, Some(gate));
        Ok(())
    }

    /// Removes a gate, if there is one with this id.
    pub fn remove_gate(&mut self, id: GateId) {
        self.replace_gate(id, None);
    }

    /// Changes the settings, keeping the floors. No ray is cast, so a scanned grid refuses
    /// settings that [need a rescan](GridSettings::needs_rescan_for): make a new grid for those.
    pub fn set_settings(&mut self, settings: GridSettings) -> Result<(), InputError> {
        settings.validate()?;
        let reshaped = self.next.settings.needs_rescan_for(&settings);
        if reshaped && self.next.clip.is_some() {
            return Err(InputError::new(
                "settings",
                "change the cells or the bodies, so they need a new scan",
            ));
        }
        if *self.next.settings == settings {
            return Ok(());
        }
        let same_costs = (self.next.settings.areas == settings.areas)
            && self.next.settings.profiles == settings.profiles;
        let fresh = Snapshot::empty(settings);
        self.next.settings = fresh.settings;
        self.edited_links.extend(self.next.links.iter().map(|(id, _)| LinkId(id)));
        if same_costs && !reshaped {
            return Ok(());
        }
        self.next.graphs = fresh.graphs;
        // With no geometry they cannot be found again, and costs act on them afterwards in any case.
        if self.next.geometry.is_some() {
            self.next.found_links = fresh.found_links;
        }
        self.rebuilt = true;
        for tile in self.all_tiles() {
            self.mark(tile, CellRect::of_tile(tile));
            if reshaped {
                self.drafts.of(tile).changed = CellRect::of_tile(tile);
            }
        }
        Ok(())
    }

    /// Does all the work now, on this thread.
    pub fn commit(self) -> Update {
        self.into_work().finish()
    }

    /// Hands the work over in small jobs, to share between threads or spread over frames.
    pub fn into_work(self) -> GridWork {
        GridWork::new(self)
    }

    pub(crate) fn drop_tile(&mut self, tile: IVec2) {
        self.windows.0.remove(&tile);
        if self.next.floors.set(tile, None).is_some() {
            self.mark(tile, CellRect::of_tile(tile));
        }
    }

    /// Replaces a tile's floors, which differ from the old ones within `changed`.
    pub(super) fn put_floors(&mut self, tile: IVec2, floors: Option<Arc<Floors>>, changed: Window) {
        let old = self.next.floors.set(tile, floors.clone());
        // A new layout renumbers every node.
        let is_laid_out_anew =
            old.zip(floors).is_some_and(|(old, new)| !old.is_laid_out_like(&new));
        let columns = if is_laid_out_anew { CellRect::of_tile(tile) } else { changed.columns };
        self.mark(tile, Window { columns, ..changed });
    }

    pub(super) fn mark(&mut self, tile: IVec2, window: impl Into<Window>) {
        let (window, changed) = (window.into(), self.changed.entry(tile).or_insert(Window::EMPTY));
        *changed = changed.union(Window {
            columns: window.columns.intersection(CellRect::of_tile(tile)),
            ..window
        });
    }

    pub(super) fn all_tiles(&self) -> Vec<IVec2> {
        self.next.floors.iter().map(|(tile, _)| tile).collect()
    }

    fn replace_gate(&mut self, id: GateId, gate: Option<Gate>) {
        if self.next.gates.get(id) == gate.as_ref() {
            return;
        }
        let new = gate.map(Arc::new);
        let old = self.next.gates.set(id, new.clone());
        let [old_key, new_key] = [&old, &new].map(|gate| gate.as_ref()?.key);
        self.next.filter_index.rekey(Lockable::Gate(id), old_key, new_key);
        let margin = (self.next.settings.rim() + 2) as f32 * self.next.settings.cell_size;
        let headroom =
            self.next.settings.profiles.iter().map(|body| body.height).fold(0.0, f32::max);
        for gate in old.iter().chain(&new) {
            let all =
                gate.leaves.iter().map(Panel::bounds).fold(gate.doorway.bounds(), Bounds::union);
            let bounds = Bounds { min: all.min - Vec3::Y * headroom, ..all }.grown(margin);
            self.changed_boxes
                .extend((self.changed_boxes.last() != Some(&bounds)).then_some(bounds));
        }
        self.edited_gates.push(GateChange { id, old, new });
    }

    fn mark_zone(&mut self, zone: &Zone) {
        let (columns, bounds) = (zone.columns(&self.next.settings), zone.bounds());
        let tiles: Vec<IVec2> =
            self.next.floors.within(columns.tiles()).iter().map(|entry| entry.0).collect();
        for tile in tiles {
            self.mark(tile, Window { columns, bottom: bounds.min.y, top: bounds.max.y });
        }
    }

    fn mark_link(&mut self, id: LinkId, link: &Link) {
        self.edited_links.insert(id);
        self.changed_boxes.extend(link.surroundings(&self.next.settings));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Area, Floor, Footprint, Profile, fixtures::*};

    #[test]
    fn overlapping_windows_merge_and_all_stay_in_their_tile() {
        let mut windows = Windows::default();
        for columns in [
            rect((-5, 0), (3, 3)),
            rect((20, 20), (40, 21)),
            rect((3, 3), (6, 6)),
            rect((28, 9), (8, 9)),
        ] {
            windows.add(IVec2::ZERO, columns);
        }
        let merged: Vec<_> = windows.0[&IVec2::ZERO].iter().map(|window| window.columns).collect();
        assert_eq!(merged, [rect((20, 20), (31, 21)), rect((0, 0), (6, 6))]);
    }

    #[test]
    fn an_edit_that_changes_nothing_keeps_the_revision() {
        let zone = Zone::new(at(0, 0), Footprint::Circle(1.0), 2.0);
        let grid = edited(&map(&[".."]), |edit| edit.set_zone(ZoneId(0), zone));
        let same = edited(&grid, |edit| {
            edit.set_cell(IVec2::ZERO, Floor::at(0.0))?;
            edit.set_cell(IVec2::splat(500), None)?;
            edit.set_zone(ZoneId(0), zone)
        });
        assert_eq!(same.revision(), grid.revision());
        assert_eq!(with_floors(&grid, 0, 0, &[]).revision(), grid.revision() + 1);
    }

    #[test]
    fn an_edit_shares_the_tiles_that_it_leaves_alone() {
        let old = field(100, 1, |_, _| '.');
        let new = with_floors(&old, 32, 0, &[]);
        let is_shared = |x| std::ptr::eq(cell(&old, x, 0).tile, cell(&new, x, 0).tile);
        // The first tile loses its move across the border.
        assert_eq!([0, 33, 64, 99].map(is_shared), [false, false, true, true]);
    }

    #[test]
    fn a_moved_zone_leaves_no_cost_behind() {
        let mut grid = field(100, 1, |_, _| '.');
        for x in [5, 90] {
            let zone = Zone::new(at(x, 0), Footprint::Circle(1.0), 2.0);
            grid = edited(&grid, |edit| edit.set_zone(ZoneId(0), zone));
        }
        assert_eq!([5, 90].map(|x| cell(&grid, x, 0).cost()), [1.0, 2.0]);
    }

    #[test]
    fn a_refused_change_names_its_field_and_leaves_the_rest() {
        let grid = edited(&map(&["."]), |edit| {
            let lava = Floor::at(0.0).with_area(Area::named("lava"));
            for (floor, field) in [(Floor::at(f32::NAN), "height"), (lava, "area")] {
                assert_eq!(edit.set_cell(IVec2::ZERO, floor).unwrap_err().field, field);
            }
            edit.set_cell(IVec2::X, Floor::at(0.0))
        });
        assert_eq!(graph(&grid).open_count, 2);
    }

    #[test]
    fn a_new_body_refilters_a_tile_map_but_a_scanned_grid_refuses_it() {
        let wide = Profile::default().with_radius(1.0);
        assert_eq!(graph(&with_profile(&field(5, 5, |_, _| '.'), wide.clone())).open_count, 9);
        let mut edit = Boxes(vec![GROUND]).scan().edit();
        let error = edit.set_settings(GridSettings::default().with_profiles([wide])).unwrap_err();
        assert_eq!(error.field, "settings");
        assert_eq!(edit.set_cell(IVec2::ZERO, None).unwrap_err().field, "column");
    }
}
