//! The grid: a snapshot that is cheap to share.

use std::{fmt, sync::Arc};

use super::edit::GridEdit;
use crate::{
    error::InputError,
    graph::{
        gate::{Gate, GateId},
        links::{Link, LinkId},
        snapshot::Snapshot,
        zone::{Zone, ZoneId},
    },
    lattice::bounds::Bounds,
    settings::grid::GridSettings,
};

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

    /// The zones that lie over the grid.
    pub fn zones(&self) -> impl Iterator<Item = (ZoneId, &Zone)> {
        self.0.zones.iter().map(|(id, zone)| (ZoneId(id), zone))
    }

    /// The zone with this id.
    pub fn zone(&self, id: ZoneId) -> Option<&Zone> {
        self.0.zones.get(id.0)
    }

    /// The links with an end over or under this box.
    pub fn links_in(&self, bounds: Bounds) -> impl Iterator<Item = (LinkId, &Link)> {
        self.0.links.meeting(bounds).map(|(id, link)| (LinkId(id), link))
    }

    /// The gates, in the order of their ids.
    pub fn gates(&self) -> impl Iterator<Item = (GateId, &Gate)> {
        self.0.gates.iter()
    }

    /// The gate with this id.
    pub fn gate(&self, id: GateId) -> Option<&Gate> {
        self.0.gates.get(id)
    }

    /// Whether both are clones of one grid.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The links, whether or not their ends have floors.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.0.links.iter().map(|(id, link)| (LinkId(id), link))
    }
}
