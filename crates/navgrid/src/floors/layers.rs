//! What a scan or a tile map says of one tile, before any cost is laid over it.

use glam::IVec2;

use super::{bands::Bands, heights::Heights, nudge::Nudge, packed::Packed};
use crate::{
    lattice::{
        coords::{ROW, TILE_AREA, node_of},
        rect::CellRect,
    },
    settings::{area::Area, grid::MAX_PROFILES},
};

/// What one profile may do on one floor. Bits 0 to 3 are the edges in those directions.
pub mod pass {
    /// The body fits everywhere between this floor and its three neighbours towards +x and +z.
    pub const QUAD: u8 = 1 << 4;
    pub const WALKABLE: u8 = 1 << 5;
    /// There is a floor here, whoever may walk on it.
    pub const PRESENT: u8 = 1 << 6;
    /// The body stands off the centre, and is in no quad.
    pub const NUDGED: u8 = 1 << 7;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FloorRecord {
    pub height: f32,
    pub area: Area,
    pub passes: [u8; MAX_PROFILES],
}

impl FloorRecord {
    pub fn new(height: f32, area: Area) -> Self {
        let mut passes = [0; MAX_PROFILES];
        passes[0] = pass::PRESENT;
        Self { height, area, passes }
    }
}

/// A node and a profile.
type NudgeKey = (u32, u8);

/// The floors of a tile in dense layers. A column's lowest floor is in layer 0, unless the tile has `bands`.
#[derive(Debug)]
pub struct Floors {
    pub layers: u32,
    pub bands: Bands,
    pub heights: Heights,
    pub areas: Packed<Area>,
    /// For each profile.
    pub(super) passes: Box<[Packed<u8>]>,
    /// Sorted.
    pub(super) nudges: Box<[(NudgeKey, Nudge)]>,
    pub lowest: f32,
    pub highest: f32,
}

impl Floors {
    pub fn nodes(&self) -> usize {
        self.layers as usize * TILE_AREA
    }

    pub fn passes(&self, profile: usize) -> &Packed<u8> {
        &self.passes[profile]
    }

    pub fn nudge(&self, node: u32, profile: usize) -> Nudge {
        let at = self.nudges.binary_search_by_key(&(node, profile as u8), |entry| entry.0);
        at.map_or(Nudge::default(), |at| self.nudges[at].1)
    }

    /// Each node at which a profile is nudged.
    pub fn nudges_of(&self, profile: usize) -> impl Iterator<Item = (u32, Nudge)> {
        let own = self.nudges.iter().filter(move |((_, owner), _)| usize::from(*owner) == profile);
        own.map(|((node, _), nudge)| (*node, *nudge))
    }

    pub fn record(&self, node: u32) -> FloorRecord {
        let mut record = FloorRecord::new(self.heights.get(node), self.areas.get(node));
        record.passes.iter_mut().zip(&self.passes).for_each(|(copy, bits)| *copy = bits.get(node));
        record
    }

    /// The nodes of one column, lowest first.
    pub fn column(&self, column: IVec2) -> impl Iterator<Item = u32> {
        (0..self.layers)
            .map(move |layer| node_of(column, layer))
            .filter(|node| self.passes[0].get(*node) & pass::PRESENT != 0)
    }

    /// Whether any floor in these columns, which are some of its own, has this area.
    pub fn has_area_in(&self, area: Area, columns: CellRect) -> bool {
        let mut nodes = columns.cells().flat_map(|column| self.column(column));
        self.areas.values().contains(&area)
            && (columns.area() == TILE_AREA as u64
                || nodes.any(|node| self.areas.get(node) == area))
    }

    /// These floors, which have one layer, with other passes, and the columns of the tile in which
    /// those differ.
    pub fn with_passes(&self, passes: Box<[Packed<u8>]>) -> (Self, CellRect) {
        let (mut changed, none) = (CellRect::EMPTY, Packed::default());
        for (profile, new) in passes.iter().enumerate() {
            let old = self.passes.get(profile).unwrap_or(&none);
            for z in 0..ROW {
                let differing = new.row_unlike(old, z);
                if let Some(last) = differing.checked_ilog2() {
                    let column = |x: u32| IVec2::new(x as i32, z as i32);
                    changed = changed.union(CellRect {
                        min: column(differing.trailing_zeros()),
                        max: column(last),
                    });
                }
            }
        }
        (
            Self {
                passes,
                heights: self.heights.clone(),
                areas: self.areas.clone(),
                nudges: Box::default(),
                bands: Bands::default(),
                ..*self
            },
            changed,
        )
    }

    pub fn heap_bytes(&self) -> usize {
        size_of::<Self>()
            + self.heights.heap_bytes()
            + self.areas.heap_bytes()
            + size_of_val(&*self.passes)
            + self.passes.iter().map(Packed::heap_bytes).sum::<usize>()
            + size_of_val(&*self.nudges)
            + size_of_val(&*self.bands.list)
            + size_of_val(&*self.bands.counts)
    }
}
