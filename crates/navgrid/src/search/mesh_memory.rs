//! What the search over polygons keeps of the tiles, portals and polygons that it has met.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{
    cone::{Bend, Cone},
    frontier::Queue,
    taut_route::TautRoute,
};
use crate::graph::{cell_ref::CellRef, grouped::Grouped, mesh::Portal, tile::Tile};

/// A way into a polygon that is waiting its turn.
#[derive(Clone, Copy)]
pub struct Offer {
    /// Where it is entered, and at what cost.
    pub entry: Bend,
    /// The estimated cost of a whole route by it.
    pub total: f32,
    pub parent: u32,
    /// The page of the portal or the link's end that it goes through, and its slot there.
    pub page: u32,
    pub slot: u32,
    pub hop: u32,
}

/// A polygon that has been expanded.
#[derive(Clone, Copy)]
pub struct Visit {
    pub cone: Cone,
    pub offer: u32,
    pub page: u32,
    pub polygon: u32,
}

/// A tile that the search has entered. It has a slot for each portal within it, then for each to
/// another tile, and then for each link's end.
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

pub enum Way<'g> {
    Portal { portal: &'g Portal, leaves_tile: bool },
    Floor(CellRef<'g>),
}

/// The memory of a search, which is kept for the next.
#[derive(Default)]
pub struct MeshMemory {
    pub page_of: FxHashMap<IVec2, u32>,
    /// The least total that has been offered for each slot.
    pub totals: Vec<f32>,
    pub offers: Vec<Offer>,
    pub visits: Vec<Visit>,
    pub queue: Queue,
    pub route: TautRoute,
    /// The visits of a route, from its end back.
    pub way: Vec<u32>,
    /// Empty between searches.
    pub pages: Vec<Page<'static>>,
}

impl MeshMemory {
    pub fn reset(&mut self) {
        self.page_of.clear();
        self.totals.clear();
        self.offers.clear();
        self.visits.clear();
        self.queue.clear();
    }
}

/// An empty list with the memory of another, so that pages of one graph make room for the next's.
pub fn recycled<'new>(mut pages: Vec<Page>) -> Vec<Page<'new>> {
    pages.clear();
    pages.into_iter().map_while(|_| None).collect()
}
