//! Everything that a grid holds at one moment.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec3;

use super::{
    filter_index::FilterIndex, found_links::FoundLink, gate_table::GateTable, links::Link,
    profile_graph::Graph, variants::Variants, zone::Zone,
};
use crate::{
    floors::layers::Floors,
    lattice::{bounds::Bounds, catalog::Catalog, tile_table::TileTable},
    scan::geometry::Geometry,
    settings::grid::GridSettings,
};

/// By profile, and the bits of the end.
pub type Landings = BTreeMap<(u8, [u32; 3]), Option<Vec3>>;

#[derive(Clone)]
pub struct Snapshot {
    pub settings: Arc<GridSettings>,

    pub revision: u64,
    /// What the floors were scanned from. A tile map has none, nor has a grid that was loaded.
    pub geometry: Option<Arc<dyn Geometry>>,
    /// The box that the scan keeps to. Only a tile map has none.
    pub clip: Option<Bounds>,
    /// For a grid that was loaded: those of the geometry that it was scanned from.
    pub fingerprints: TileTable<u64>,
    /// And the floors that its links' ends snapped to, while it could see the walls.
    pub landings: Arc<Landings>,
    pub floors: TileTable<Arc<Floors>>,
    pub zones: Catalog<Zone>,
    pub links: Catalog<Link>,
    pub found_links: TileTable<Arc<[FoundLink]>>,
    pub gates: GateTable,
    pub filter_index: FilterIndex,
    /// By profile, with no filter.
    pub graphs: Vec<Graph>,
    pub variants: Arc<Variants>,
}

impl Snapshot {
    pub fn empty(settings: GridSettings) -> Self {
        Self {
            graphs: (0..settings.profiles.len())
                .map(|profile| Graph::new(&settings, profile))
                .collect(),
            variants: Arc::default(),
            settings: Arc::new(settings),
            revision: 0,
            geometry: None,
            clip: None,
            fingerprints: TileTable::default(),
            landings: Arc::default(),
            floors: TileTable::default(),
            zones: Catalog::default(),
            links: Catalog::default(),
            found_links: TileTable::default(),
            gates: GateTable::default(),
            filter_index: FilterIndex::default(),
        }
    }
}
