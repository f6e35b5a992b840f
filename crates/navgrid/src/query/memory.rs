//! How much memory a grid holds.

use std::borrow::Cow;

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
    /// The coarse graph: polygons and their portals.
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

#[expect(clippy::ptr_arg, reason = "what is borrowed takes no heap")]
fn owned_bytes<T: Clone>(table: &Cow<[T]>) -> usize {
    if let Cow::Owned(own) = table { size_of_val(&**own) } else { 0 }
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
            for (_, Slot { tile, regions, seams }) in graph.slots.iter() {
                bytes.moves += size_of::<Tile>() + tile.costs.heap_bytes();
                bytes.moves += owned_bytes(&tile.words)
                    + owned_bytes(&tile.stops)
                    + owned_bytes(&tile.plain)
                    + size_of_val(&*tile.shifts)
                    + size_of_val(&*tile.passages);
                bytes.regions += size_of_val(&**regions);
                bytes.hierarchy +=
                    tile.mesh.heap_bytes() + seams.heap_bytes() + size_of_val(&*tile.link_ends);
            }
        }
        bytes
    }
}
