//! Everything that a grid holds at one moment.

use std::sync::Arc;

use super::{links::Link, profile_graph::Graph, zone::Zone};
use crate::{
    floors::layers::Floors,
    lattice::{catalog::Catalog, tile_table::TileTable},
    scan::geometry::Geometry,
    settings::{area::Area, grid::GridSettings},
};

#[derive(Clone)]
pub struct Snapshot {
    pub settings: Arc<GridSettings>,
    /// The cost of each named area, by profile.
    pub multipliers: Arc<[Vec<(Area, f32)>]>,
    pub revision: u64,
    /// What the floors were scanned from. A tile map has none.
    pub geometry: Option<Arc<dyn Geometry>>,
    pub floors: TileTable<Arc<Floors>>,
    pub zones: Catalog<Zone>,
    pub links: Catalog<Link>,
    pub graphs: Vec<Graph>,
}

impl Snapshot {
    pub fn empty(settings: GridSettings) -> Self {
        Self {
            multipliers: settings
                .profiles
                .iter()
                .map(|profile| settings.multipliers(profile))
                .collect(),
            graphs: settings.profiles.iter().map(Graph::new).collect(),
            settings: Arc::new(settings),
            revision: 0,
            geometry: None,
            floors: TileTable::default(),
            zones: Catalog::default(),
            links: Catalog::default(),
        }
    }
}
