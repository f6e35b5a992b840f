//! Everything that a grid holds at one moment.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    links::{Link, LinkId},
    profile_graph::Graph,
    zone::{Zone, ZoneId},
};
use crate::{
    floors::layers::Floors,
    lattice::tile_table::TileTable,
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
    pub zones: Arc<BTreeMap<ZoneId, Zone>>,
    pub links: Arc<BTreeMap<LinkId, Link>>,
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
            zones: Arc::default(),
            links: Arc::default(),
        }
    }
}
