//! Makes a filter's graph from another, and carries it through edits. The two share each tile that
//! the filter does not change.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::{
    access::Access,
    attach::{attach_links, links_near},
    derive::{Before, derive_tile},
    gate::GateId,
    links::LinkId,
    lock::Lockable,
    profile_graph::Graph,
    regions::relabel,
    seams::stitch,
    snapshot::Snapshot,
    tile::Tile,
};
use crate::{
    lattice::{bounds::Bounds, rect::CellRect},
    scan::window::Window,
    settings::area::Area,
};

/// How a filter's tile differs from its profile's own. Filters that agree in this share the tile.
#[derive(PartialEq, Eq, Hash)]
pub struct TileTerms {
    profile: usize,
    coord: IVec2,
    /// The bits of each multiplier that is another.
    costs: Vec<(Area, u32)>,
    /// What stops only one of the two.
    locks: Vec<Lockable>,
}

impl Snapshot {
    /// The columns that something impassable within a box can close.
    pub fn columns_around(&self, bounds: Bounds) -> CellRect {
        CellRect::touching(bounds, self.settings.cell_size).grown(self.settings.rim())
    }

    /// The tiles with floors that are derived from any of these columns.
    pub fn tiles_reading(&self, columns: CellRect) -> impl Iterator<Item = IVec2> {
        self.floors.within(columns.grown(1).tiles()).into_iter().map(|(coord, _)| coord)
    }

    /// The gates, zones and links that may stop one of the two and not the other.
    pub fn locks_between(&self, one: &Access, other: &Access) -> Vec<Lockable> {
        let keys = one.keys.iter().chain(&other.keys).copied();
        let own_keys = keys.filter(|key| one.opens(Some(*key)) != other.opens(Some(*key)));
        let given_up = one.filter.given_up().chain(other.filter.given_up());
        (own_keys.flat_map(|key| self.filter_index.locked_by(key)))
            .chain(given_up.map(|id| Lockable::Gate(GateId(id))))
            .collect()
    }

    /// All of an `access` that bears on a tile.
    fn terms_at(&self, coord: IVec2, access: &Access) -> TileTerms {
        let (columns, plain) =
            (CellRect::of_tile(coord).grown(1), &self.graphs[access.profile].access);
        let has_area = |(area, _): &(Area, f32)| {
            self.floors.within(columns.tiles()).into_iter().any(|(coord, floors)| {
                floors.has_area_in(*area, columns.intersection(CellRect::of_tile(coord)))
            })
        };
        let costs =
            access.costs_unlike(plain).filter(has_area).map(|(area, cost)| (area, cost.to_bits()));
        let locks = self.zones_near(columns, &self.settings.profiles[access.profile]).filter(
            |(zone, lock)| {
                access.is_stopped_by(*lock) != plain.is_stopped_by(*lock)
                    && zone.columns(&self.settings).intersects(columns)
            },
        );
        TileTerms {
            profile: access.profile,
            coord,
            costs: costs.collect(),
            locks: locks.map(|(_, lock)| lock.on).collect(),
        }
    }

    /// A tile of `access`: its profile's own if that will do, or else one that filters share.
    fn tile_for(
        &self,
        terms: TileTerms,
        access: &Access,
        old: Option<Before>,
    ) -> Option<Arc<Tile>> {
        let coord = terms.coord;
        if terms.costs.is_empty() && terms.locks.is_empty() {
            return self.graphs[access.profile].slots.get(coord).map(|slot| slot.tile.clone());
        }
        self.variants.shared_tile(terms, || derive_tile(self, coord, access, old).map(Arc::new))
    }
}

/// Tiles in the order that their graph's labels depend on, each once.
pub fn in_order(mut coords: Vec<IVec2>) -> Vec<IVec2> {
    coords.sort_unstable_by_key(|tile| (tile.y, tile.x));
    coords.dedup();
    coords
}

/// Puts new tiles in a copy of `old`, and brings its seams, regions and links up to date. Returns
/// that, and the links whose ends have moved.
pub fn with_tiles(
    grid: &Snapshot,
    old: &Graph,
    access: Arc<Access>,
    coords: &[IVec2],
    tiles: impl IntoIterator<Item = Option<Arc<Tile>>>,
    disturbed: &FxHashSet<LinkId>,
) -> (Graph, Vec<LinkId>) {
    let mut graph = old.clone();
    graph.access = access;
    coords.iter().zip(tiles).for_each(|(coord, tile)| graph.set_tile(*coord, tile));
    stitch(&mut graph, coords);
    let relabelled = relabel(&mut graph, old, coords);
    let moved = attach_links(grid, &mut graph, disturbed, coords, &relabelled);
    (graph, moved)
}

/// The graph of `access`, from one of the same grid and profile.
pub fn vary(grid: &Snapshot, from: &Graph, access: Access) -> Graph {
    let (mut coords, mut disturbed) = (Vec::new(), FxHashSet::default());
    for lockable in grid.locks_between(&from.access, &access) {
        if let Lockable::Link(id) = lockable {
            disturbed.insert(id);
            continue;
        }
        for bounds in grid.boxes_of(lockable) {
            coords.extend(grid.tiles_reading(grid.columns_around(bounds)));
        }
    }
    for tile in
        access.costs_unlike(&from.access).flat_map(|(area, _)| grid.filter_index.tiles_with(area))
    {
        coords.extend(grid.tiles_reading(CellRect::of_tile(tile)));
    }
    let all = in_order(coords).into_iter().map(|coord| grid.terms_at(coord, &access));
    let changed: Vec<TileTerms> =
        all.filter(|terms| *terms != grid.terms_at(terms.coord, &from.access)).collect();
    let coords: Vec<IVec2> = changed.iter().map(|terms| terms.coord).collect();
    disturbed.extend(coords.iter().flat_map(|coord| links_near(grid, CellRect::of_tile(*coord))));
    let access = Arc::new(access);
    let tiles = changed.into_iter().map(|terms| grid.tile_for(terms, &access, None));
    let (mut graph, _) = with_tiles(grid, from, access.clone(), &coords, tiles, &disturbed);
    graph.ease();
    graph
}

/// A filter's graph after an edit that bears on some tiles, in a grid whose own graphs are finished.
pub fn carry(
    grid: &Snapshot,
    old: &Graph,
    changed: &[(IVec2, Window)],
    disturbed: &FxHashSet<LinkId>,
) -> (Graph, Vec<LinkId>) {
    let coords: Vec<IVec2> = changed.iter().map(|(coord, _)| *coord).collect();
    let tiles = changed.iter().map(|(coord, window)| {
        let before = old.tile(*coord).map(|tile| (tile, window.heights()));
        grid.tile_for(grid.terms_at(*coord, &old.access), &old.access, before)
    });
    with_tiles(grid, old, old.access.clone(), &coords, tiles, disturbed)
}
