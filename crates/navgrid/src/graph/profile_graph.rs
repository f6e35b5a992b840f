//! The whole grid as one profile walks it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::IVec2;
use rpds::RedBlackTreeMapSync;

use super::{
    access::Access,
    cell_ref::{CellKey, CellRef},
    grouped::Grouped,
    link_table::LinkTable,
    mesh::Portal,
    metric::Metric,
    tile::{Tile, flag},
};
use crate::{
    lattice::{
        coords::{TILE_SIDE, layer_of, local_of, node_of, tile_of},
        direction::{Direction, STEPS, direction_of},
        rect::CellRect,
        tile_table::TileTable,
    },
    settings::{filter::NavFilter, grid::GridSettings},
};

#[derive(Clone)]
pub struct Slot {
    pub tile: Arc<Tile>,
    /// The region of each of the tile's pieces. Apart from the tile, so relabelling is cheap.
    pub regions: Arc<[u64]>,
    /// By polygon, the portals into other tiles, which change with those tiles.
    pub seams: Arc<Grouped<Portal>>,
}

#[derive(Clone)]
pub struct Graph {
    pub access: Arc<Access>,
    pub slots: TileTable<Slot>,
    pub links: Arc<LinkTable>,
    pub metric: Metric,
    pub next_region: u64,
    /// Roughly how many pieces each of the larger regions has.
    pub region_sizes: RedBlackTreeMapSync<u64, u32>,
    /// Changes with every edit that may have made some way better than it was.
    pub eased: u64,
    /// How many tiles have each least and each greatest cost, by the cost's bits.
    cost_counts: BTreeMap<u32, u32>,
    /// How many tiles have a floor at a height other than zero.
    raised_tiles: u32,
    /// How many tiles have a narrow passage.
    passage_tiles: u32,
    pub open_count: u64,
}

impl Graph {
    pub fn new(settings: &GridSettings, profile: usize) -> Self {
        Self {
            access: Arc::new(Access::new(settings, profile, NavFilter::default())),
            slots: TileTable::default(),
            links: Arc::default(),
            metric: Metric::of(&settings.profiles[profile]),
            next_region: 0,
            region_sizes: RedBlackTreeMapSync::new_sync(),
            eased: 0,
            cost_counts: BTreeMap::new(),
            raised_tiles: 0,
            passage_tiles: 0,
            open_count: 0,
        }
    }

    #[inline]
    pub fn tile(&self, coord: IVec2) -> Option<&Tile> {
        self.slots.get(coord).map(|slot| &*slot.tile)
    }

    /// Replaces a tile, which is then still to be stitched and labelled.
    pub fn set_tile(&mut self, coord: IVec2, tile: Option<Arc<Tile>>) {
        if let Some(tile) = &tile {
            self.count(tile, 1);
        }
        let slot = tile.map(|tile| Slot {
            regions: vec![0; tile.mesh.piece_count as usize].into(),
            seams: Arc::default(),
            tile,
        });
        if let Some(old) = self.slots.set(coord, slot) {
            self.count(&old.tile, -1);
        }
    }

    /// Notes an edit that may have made some way better.
    pub fn ease(&mut self) {
        // No two grids may share a number, since one may take the other's place.
        static EASINGS: AtomicU64 = AtomicU64::new(1);
        self.eased = EASINGS.fetch_add(1, Ordering::Relaxed);
    }

    fn count(&mut self, tile: &Tile, change: i32) {
        for bits in [tile.least_cost, tile.greatest_cost].map(f32::to_bits) {
            let count = self.cost_counts.entry(bits).or_default();
            *count = count.wrapping_add_signed(change);
            if *count == 0 {
                self.cost_counts.remove(&bits);
            }
        }
        if !tile.passages.is_empty() {
            self.passage_tiles = self.passage_tiles.wrapping_add_signed(change);
        }
        if tile.floors.heights.uniform() != Some(0.0)
            || tile.passages.iter().any(|entry| entry.1.rise != 0.0)
        {
            self.raised_tiles = self.raised_tiles.wrapping_add_signed(change);
        }
        let open = i64::from(change) * i64::from(tile.open_count);
        self.open_count = self.open_count.wrapping_add_signed(open);
    }

    pub fn least_cost(&self) -> f32 {
        self.cost_counts.keys().next().map_or(1.0, |bits| f32::from_bits(*bits))
    }

    pub fn has_one_cost(&self) -> bool {
        self.cost_counts.len() <= 1
    }

    pub fn has_passages(&self) -> bool {
        self.passage_tiles > 0
    }

    /// Whether every floor is at height zero, as in most tile maps.
    pub fn is_flat(&self) -> bool {
        self.raised_tiles == 0
    }

    /// The open floor at `key`, if there is one.
    #[inline]
    pub fn find(&self, key: CellKey) -> Option<CellRef<'_>> {
        let tile = self.tile(tile_of(key.column)).filter(|tile| key.layer < tile.floors.layers)?;
        Some(CellRef { tile, node: node_of(key.column, key.layer) }).filter(|cell| cell.is_open())
    }

    /// The floor at a key that came from this very graph.
    #[inline]
    pub fn cell(&self, key: CellKey) -> CellRef<'_> {
        let tile = self.tile(tile_of(key.column)).expect("the key came from this graph");
        CellRef { tile, node: node_of(key.column, key.layer) }
    }

    /// The open floors of a column, lowest first.
    #[inline]
    pub fn column(&self, column: IVec2) -> impl Iterator<Item = CellRef<'_>> {
        let tile = self.tile(tile_of(column));
        (0..tile.map_or(0, |tile| tile.floors.layers))
            .filter_map(move |layer| Some(CellRef { tile: tile?, node: node_of(column, layer) }))
            .filter(|cell| cell.is_open())
    }

    /// The open floors in a rectangle of columns, in an order fixed by their coordinates.
    pub fn cells_within(&self, columns: CellRect) -> impl Iterator<Item = CellRef<'_>> {
        self.slots.within(columns.tiles()).into_iter().flat_map(move |(coord, slot)| {
            let (tile, cells) = (&*slot.tile, columns.intersection(CellRect::of_tile(coord)));
            (0..tile.floors.layers)
                .flat_map(move |layer| {
                    cells.cells().map(move |column| CellRef { tile, node: node_of(column, layer) })
                })
                .filter(|cell| cell.is_open())
        })
    }

    /// The neighbour in a direction that `from` can move in.
    #[inline(always)]
    pub fn step<'g>(&'g self, from: CellRef<'g>, direction: Direction) -> CellRef<'g> {
        let local = local_of(from.node) + STEPS[direction];
        let layer = match from.word() & flag::SHIFTS_LAYER {
            0 => layer_of(from.node),
            _ => from.tile.shifted_layer(from.node, direction),
        };
        let inside = ((local.x | local.y) as u32) < TILE_SIDE as u32;
        let tile = if inside { from.tile } else { self.neighbor(from.tile, tile_of(local)) };
        CellRef { tile, node: node_of(local, layer) }
    }

    #[inline(never)]
    pub fn neighbor(&self, tile: &Tile, offset: IVec2) -> &Tile {
        self.tile(tile.coord + offset).expect("moves lead only into tiles that exist")
    }

    #[inline]
    pub fn try_step<'g>(&'g self, from: CellRef<'g>, direction: Direction) -> Option<CellRef<'g>> {
        from.can_move(direction).then(|| self.step(from, direction))
    }

    /// One step along `way`, or else along one of its axes. Also returns the part that it follows.
    #[inline]
    pub fn try_step_along<'g>(
        &'g self,
        from: CellRef<'g>,
        way: IVec2,
    ) -> Option<(CellRef<'g>, IVec2)> {
        [way, way.with_y(0), way.with_x(0)]
            .into_iter()
            .filter(|way| *way != IVec2::ZERO)
            .find_map(|way| Some((self.try_step(from, direction_of(way))?, way)))
    }

    /// The floor as near to a column as steps towards that lead.
    #[inline]
    pub fn step_towards<'g>(&'g self, mut from: CellRef<'g>, column: IVec2) -> CellRef<'g> {
        while let Some((next, _)) = self.try_step_along(from, column - from.column()) {
            from = next;
        }
        from
    }

    pub fn region(&self, cell: CellRef) -> u64 {
        let slot = self.slots.get(cell.tile.coord).expect("the cell came from this graph");
        slot.regions[cell.tile.mesh.piece_of(cell.node) as usize]
    }
}
