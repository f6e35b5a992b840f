//! What the search over polygons keeps of the tiles, portals and polygons that it has met.

use glam::Vec2;

use super::{
    cone::{Bend, Cone},
    frontier::Pages,
    queue::Queue,
    taut_route::TautRoute,
};
use crate::graph::{grouped::Grouped, mesh::Portal, tile::Tile};

/// A way into a polygon that is waiting its turn.
#[derive(Clone, Copy)]
pub struct Offer<'g> {
    /// Where it is entered, and at what cost.
    pub entry: Bend,
    /// The estimated cost of a whole route by it.
    pub total: f32,
    pub parent: u32,
    /// The page of what it goes through, and the slot of that among the totals.
    pub page: u32,
    pub slot: u32,
    pub way: Way<'g>,
}

/// A polygon that has been expanded.
#[derive(Clone, Copy)]
pub struct Visit {
    pub cone: Cone,
    pub offer: u32,
    pub page: u32,
    pub polygon: u32,
}

/// A tile that the search has entered. It has a slot for each portal, by polygon, and then for each
/// link's end.
#[derive(Clone, Copy)]
pub struct Page<'g> {
    pub tile: &'g Tile,
    pub seams: &'g Grouped<Portal>,
    pub first_slot: u32,
    /// Its first centre.
    pub corner: Vec2,
    /// Whether a route may have to go into its dead ends.
    pub has_errands: bool,
}

#[derive(Clone, Copy)]
pub enum Way<'g> {
    Portal(&'g Portal),
    /// The start, or the end of a link's hop.
    Floor {
        node: u32,
        hop: u32,
    },
}

/// The memory of a search, which is kept for the next.
#[derive(Default)]
pub struct MeshMemory {
    pub page_of: Pages,
    /// The least total that has been offered for each slot.
    pub totals: Vec<f32>,
    pub visits: Vec<Visit>,
    pub queue: Queue,
    pub route: TautRoute,
    /// The visits of a route, from its end back.
    pub way: Vec<u32>,
    /// Empty between searches.
    pub pages: Vec<Page<'static>>,
    pub offers: Vec<Offer<'static>>,
}

impl MeshMemory {
    pub fn reset(&mut self) {
        self.page_of.clear();
        self.totals.clear();
        self.visits.clear();
        self.queue.clear();
    }
}

/// An empty list with the memory of another, so that what borrows one graph makes room for the next's.
pub fn recycled<Old, New>(list: &mut Vec<Old>) -> Vec<New> {
    list.clear();
    std::mem::take(list).into_iter().map_while(|_| None).collect()
}
