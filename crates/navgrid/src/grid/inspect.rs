//! What a debug view or a profiler wants to know of a grid.

use std::{fmt, sync::Arc};

use glam::{IVec2, Vec3};

use super::{graph::Slot, lattice::CellRect, place::Place, tile::Tile};
use crate::{Bounds, Grid, GridView};

/// Bytes of heap that a grid holds, by purpose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Heights, areas and where each body fits.
    pub floors: usize,
    /// Allowed moves, costs and jump tables.
    pub moves: usize,
    /// Region labels.
    pub regions: usize,
    /// The coarse graph with its cached routes.
    pub hierarchy: usize,
    /// The tables that find a tile.
    pub tables: usize,
}

impl MemoryUse {
    /// The sum of all parts.
    pub fn total(&self) -> usize {
        self.floors + self.moves + self.regions + self.hierarchy + self.tables
    }
}

impl Grid {
    /// Adds up the grid's memory. This visits every tile.
    pub fn memory_use(&self) -> MemoryUse {
        let mut bytes = MemoryUse {
            floors: self.0.floors.iter().map(|(_, floors)| floors.heap_bytes()).sum(),
            tables: self.0.floors.heap_bytes(),
            ..MemoryUse::default()
        };
        for graph in &self.0.graphs {
            bytes.tables += graph.slots.heap_bytes();
            for (_, Slot { tile, regions }) in graph.slots.iter() {
                bytes.moves += size_of::<Tile>() + tile.costs.heap_bytes();
                bytes.moves += size_of_val(&*tile.words)
                    + size_of_val(&*tile.shifts)
                    + size_of_val(&*tile.stops);
                bytes.regions += tile.pieces.heap_bytes() + size_of_val(&**regions);
                bytes.hierarchy += size_of_val(&*tile.portals)
                    + tile.routes.get().map_or(0, |routes| routes.heap_bytes());
            }
        }
        bytes
    }
}

/// A part of the grid that changes as a whole, for whoever keeps something made from it, such as
/// a mesh. Patches are equal while nothing in them has changed.
#[derive(Clone)]
pub struct Patch {
    slot: Slot,
    bounds: Bounds,
}

impl Patch {
    /// Names the patch's place in the world, across edits.
    pub fn id(&self) -> u64 {
        let IVec2 { x, y } = self.slot.tile.coord;
        u64::from(x as u32) << 32 | u64::from(y as u32)
    }

    /// Holds the patch's cells and no others.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the two are equal but for their [`RegionId`](crate::RegionId)s.
    pub fn has_same_cells(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slot.tile, &other.slot.tile)
    }
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.has_same_cells(other) && self.slot.regions == other.slot.regions
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Patch").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

impl<'g> GridView<'g> {
    /// The patches that hold walkable cells, in no fixed order.
    pub fn patches(&self) -> impl Iterator<Item = Patch> + use<'g> {
        let cell_size = self.cell_size;
        self.graph.slots.iter().map(move |(coord, slot)| {
            let floors = &slot.tile.floors;
            let bounds = CellRect::of_tile(coord).bounds(cell_size, floors.lowest, floors.highest);
            Patch { slot: slot.clone(), bounds }
        })
    }

    /// The smallest box of whole patches that holds every walkable cell.
    pub fn bounds(&self) -> Option<Bounds> {
        self.patches().map(|patch| patch.bounds).reduce(Bounds::union)
    }

    /// The edges of the coarse graph within a patch, as straight lines.
    pub fn coarse_edges(&self, patch: &Patch) -> Vec<[Vec3; 2]> {
        let Some(tile) = self.graph.tile(patch.slot.tile.coord) else { return Vec::new() };
        let position =
            |portal: u32| self.center(Place { tile, node: tile.portals[portal as usize].node });
        let routes = tile.routes(self.graph);
        (0..tile.portals.len() as u32)
            .flat_map(|from| routes.leaving(from).iter().map(move |route| [from, route.to]))
            .filter(|[from, to]| from < to)
            .map(|ends| ends.map(position))
            .collect()
    }
}
