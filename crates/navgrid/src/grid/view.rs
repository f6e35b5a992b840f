use std::fmt;

use glam::Vec3;

use super::{Snapshot, graph::Graph, lattice::center_of, place::Place};
use crate::{LinkId, LinkState, Profile};

/// A [`Grid`](crate::Grid) as one profile walks it. All questions about floors are asked here.
#[derive(Clone, Copy)]
pub struct GridView<'g> {
    pub(crate) grid: &'g Snapshot,
    pub(crate) graph: &'g Graph,
    pub(crate) index: usize,
    pub(crate) cell_size: f32,
}

impl Snapshot {
    pub fn view(&self, index: usize) -> GridView<'_> {
        GridView {
            grid: self,
            graph: &self.graphs[index],
            index,
            cell_size: self.settings.cell_size,
        }
    }
}

impl fmt::Debug for GridView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("GridView").field("profile", &self.profile().name).finish_non_exhaustive()
    }
}

impl<'g> GridView<'g> {
    /// The body whose view this is.
    pub fn profile(&self) -> &'g Profile {
        &self.grid.settings.profiles[self.index]
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The revision of the grid.
    pub fn revision(&self) -> u64 {
        self.grid.revision
    }

    /// How many cells the profile can stand on.
    pub fn walkable_cells(&self) -> u64 {
        self.graph.open_count
    }

    /// Whether a link works. `None` if there is no such link, or this profile may not use it.
    pub fn link_state(&self, link: LinkId) -> Option<LinkState> {
        Some(match self.graph.links.ends.get(&link)? {
            [None, _] => LinkState::NoFloorAtStart,
            [_, None] => LinkState::NoFloorAtEnd,
            _ => LinkState::Connected,
        })
    }

    #[inline]
    pub(crate) fn center(&self, place: Place) -> Vec3 {
        let center = center_of(place.column(), self.cell_size);
        Vec3::new(center.x, place.height(), center.y)
    }
}
