//! How much memory a grid holds.

use std::{borrow::Cow, sync::Arc};

use rustc_hash::FxHashSet;

use crate::{
    build::grid::Grid,
    graph::{
        profile_graph::{Graph, Slot},
        tile::Tile,
    },
};

/// Bytes of heap that a grid holds, by purpose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Heights, areas and where each body fits, and the arcs of found links.
    pub floors: usize,
    /// Allowed moves, costs and jump tables.
    pub moves: usize,
    /// Region labels.
    pub regions: usize,
    /// The coarse graph: polygons and their portals.
    pub hierarchy: usize,
    /// The tables that find a tile.
    pub tables: usize,
    /// All that filters hold beyond what they share with their profiles.
    pub filters: usize,
}

impl MemoryUse {
    /// The sum of all parts.
    pub fn total(&self) -> usize {
        self.floors + self.moves + self.regions + self.hierarchy + self.tables + self.filters
    }

    fn add_tile(&mut self, tile: &Tile) {
        self.moves += size_of::<Tile>() + tile.costs.heap_bytes();
        self.moves += owned_bytes(&tile.words)
            + owned_bytes(&tile.stops)
            + owned_bytes(&tile.plain)
            + tile.shifts.heap_bytes()
            + size_of_val(&*tile.passages);
        self.hierarchy += tile.mesh.heap_bytes()
            + size_of_val(&*tile.link_ends)
            + tile.ramps.get().map_or(0, |ramps| size_of_val(&**ramps));
    }

    /// Adds a slot's regions and seams, unless they are also those of `shared`.
    fn add_labels(&mut self, Slot { regions, seams, .. }: &Slot, shared: Option<&Slot>) {
        if shared.is_none_or(|shared| !Arc::ptr_eq(regions, &shared.regions)) {
            self.regions += size_of_val(&**regions);
        }
        if shared.is_none_or(|shared| !Arc::ptr_eq(seams, &shared.seams)) {
            self.hierarchy += seams.heap_bytes();
        }
    }
}

#[expect(clippy::ptr_arg, reason = "what is borrowed takes no heap")]
fn owned_bytes<T: Clone>(table: &Cow<[T]>) -> usize {
    if let Cow::Owned(own) = table { size_of_val(&**own) } else { 0 }
}

impl Grid {
    /// Adds up the grid's memory. This visits every tile. The sum grows a little when a search to
    /// another storey first looks for a tile's ramps.
    pub fn memory_use(&self) -> MemoryUse {
        let links = self.0.found_links.iter().flat_map(|(_, links)| links.iter());
        let arcs = links.map(|link| size_of_val(link) + size_of_val(&*link.lanes));
        let mut bytes = MemoryUse {
            floors: self.0.floors.iter().map(|(_, floors)| floors.heap_bytes()).chain(arcs).sum(),
            tables: self.0.floors.heap_bytes(),
            ..MemoryUse::default()
        };
        for graph in &self.0.graphs {
            bytes.tables += graph.slots.heap_bytes();
            for (_, slot) in graph.slots.iter() {
                bytes.add_tile(&slot.tile);
                bytes.add_labels(slot, None);
            }
        }
        let mut counted = FxHashSet::default();
        for graph in self.0.variants.graphs() {
            let (plain, mut own) =
                (&self.0.graphs[graph.access.profile].slots, MemoryUse::default());
            for (block, slots) in graph.slots.blocks_not_in(plain) {
                own.tables += block;
                for (coord, slot) in slots {
                    let is_new = |shared: &Slot| !Arc::ptr_eq(&slot.tile, &shared.tile);
                    if plain.get(coord).is_none_or(is_new)
                        && counted.insert(Arc::as_ptr(&slot.tile))
                    {
                        own.add_tile(&slot.tile);
                    }
                    own.add_labels(slot, plain.get(coord));
                }
            }
            bytes.filters += size_of::<Graph>() + own.total();
        }
        bytes
    }
}
