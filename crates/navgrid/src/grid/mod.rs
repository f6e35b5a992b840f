//! The layered, tiled grid and the edits that make one snapshot from another.

mod cell;
mod derive;
mod edit;
pub(crate) mod floors;
pub(crate) mod graph;
mod halo;
mod inspect;
pub(crate) mod lattice;
pub(crate) mod links;
mod packed;
pub(crate) mod place;
mod regions;
pub(crate) mod spot;
pub(crate) mod tile;
mod tile_map;
pub(crate) mod trace;
mod view;
mod work;
mod zone;

use std::{collections::BTreeMap, fmt, sync::Arc};

pub use self::{
    cell::{Cell, CellInfo, RegionId},
    edit::{Floor, GridEdit, ZoneId},
    inspect::{MemoryUse, Patch},
    links::{Link, LinkId, LinkState},
    view::GridView,
    work::{GridWork, Stage, Update},
    zone::{Footprint, Zone},
};
use self::{floors::Floors, graph::Graph, tile_map::TileMap};
use crate::{Area, Geometry, GridSettings, InputError, Path, PathError, PathQuery};

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub settings: Arc<GridSettings>,
    /// The cost of each named area, by profile.
    pub multipliers: Arc<[Vec<(Area, f32)>]>,
    pub revision: u64,
    /// What the floors were scanned from. A tile map has none.
    pub geometry: Option<Arc<dyn Geometry>>,
    pub floors: TileMap<Arc<Floors>>,
    pub zones: Arc<BTreeMap<ZoneId, Zone>>,
    pub links: Arc<BTreeMap<LinkId, Link>>,
    pub graphs: Vec<Graph>,
}

impl Snapshot {
    fn empty(settings: GridSettings) -> Self {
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
            floors: TileMap::default(),
            zones: Arc::default(),
            links: Arc::default(),
        }
    }
}

/// A navigation grid at one moment.
///
/// It never changes, is cheap to clone, and can be searched from many threads at once.
/// [`edit`](Self::edit) makes a new grid that shares whatever the edit left alone.
#[derive(Clone)]
pub struct Grid(pub(crate) Arc<Snapshot>);

impl Default for Grid {
    fn default() -> Self {
        Self(Arc::new(Snapshot::empty(GridSettings::default())))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Grid").field("revision", &self.revision()).finish_non_exhaustive()
    }
}

impl Grid {
    /// A grid with no floors.
    pub fn new(settings: GridSettings) -> Result<Self, InputError> {
        settings.validate()?;
        Ok(Self(Arc::new(Snapshot::empty(settings))))
    }

    /// The settings that this grid was made with.
    pub fn settings(&self) -> &GridSettings {
        &self.0.settings
    }

    /// A number that grows with every edit that changes something.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// This grid with a revision after that of `other`, which it is to replace.
    #[must_use]
    pub fn succeeding(mut self, other: &Self) -> Self {
        let revision = self.revision().max(other.revision() + 1);
        Arc::make_mut(&mut self.0).revision = revision;
        self
    }

    /// Starts a batch of changes.
    pub fn edit(&self) -> GridEdit {
        GridEdit::new(self.clone())
    }

    /// The grid as the named profile walks it.
    pub fn view(&self, profile: &str) -> Result<GridView<'_>, InputError> {
        Ok(self.0.view(self.settings().profile_index(profile)?))
    }

    /// The grid as the first profile walks it.
    pub fn default_view(&self) -> GridView<'_> {
        self.0.view(0)
    }

    /// The view of the named profile, or of the first.
    pub fn view_or_default(&self, profile: Option<&str>) -> Result<GridView<'_>, InputError> {
        profile.map_or(Ok(self.default_view()), |name| self.view(name))
    }

    /// Searches now, on this thread.
    pub fn find_path(&self, query: &PathQuery) -> Result<Path, PathError> {
        self.default_view().find_path(query)
    }

    /// The zones that lie over the grid.
    pub fn zones(&self) -> impl Iterator<Item = (ZoneId, &Zone)> {
        self.0.zones.iter().map(|(id, zone)| (*id, zone))
    }

    /// The links, whether or not their ends have floors.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.0.links.iter().map(|(id, link)| (*id, link))
    }
}
