//! How much memory a grid holds.

use crate::{
    build::grid::Grid,
    graph::{profile_graph::Slot, tile::Tile},
};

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
                    + size_of_val(&*tile.stops)
                    + size_of_val(&*tile.plain)
                    + size_of_val(&*tile.passages);
                bytes.regions += tile.pieces.heap_bytes() + size_of_val(&**regions);
                bytes.hierarchy += size_of_val(&*tile.portals)
                    + tile.routes.get().map_or(0, |routes| routes.heap_bytes());
            }
        }
        bytes
    }
}
