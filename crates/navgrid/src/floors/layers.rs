//! What a scan or a tile map says of one tile, before any cost is laid over it.

use std::{collections::BTreeMap, mem::replace};

use glam::IVec2;

use super::{floor::Floor, heights::Heights, nudge::Nudge, packed::Packed};
use crate::{
    lattice::{
        bits::row_bits,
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

/// The nudge of one profile on one layer of a column.
#[derive(Clone, Copy, Debug)]
pub struct LayerNudge {
    pub layer: u32,
    pub profile: u8,
    pub nudge: Nudge,
}

/// The floors of a tile in dense layers. A column's lowest floor is in layer 0.
#[derive(Debug)]
pub struct Floors {
    pub layers: u32,
    pub heights: Heights,
    pub areas: Packed<Area>,
    /// For each profile.
    passes: Box<[Packed<u8>]>,
    /// Sorted.
    nudges: Box<[(NudgeKey, Nudge)]>,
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
            .take_while(|node| self.passes[0].get(*node) & pass::PRESENT != 0)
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
    pub fn with_passes(&self, mut passes: Vec<[u8; TILE_AREA]>) -> (Self, CellRect) {
        let mut changed = CellRect::EMPTY;
        passes[0].iter_mut().filter(|bits| **bits != 0).for_each(|bits| *bits |= pass::PRESENT);
        for (profile, new) in passes.iter().enumerate() {
            for (z, new) in new.as_chunks::<ROW>().0.iter().enumerate() {
                let old = self.passes.get(profile).map_or([0; ROW], |old| old.row(z));
                let differing = row_bits(|x| old[x] != new[x]);
                if let Some(last) = differing.checked_ilog2() {
                    let column = |x: u32| IVec2::new(x as i32, z as i32);
                    changed = changed.union(CellRect {
                        min: column(differing.trailing_zeros()),
                        max: column(last),
                    });
                }
            }
        }
        let passes =
            passes.iter().map(|passes| Packed::new(passes, std::iter::repeat(u32::MAX))).collect();
        (
            Self {
                passes,
                heights: self.heights.clone(),
                areas: self.areas.clone(),
                nudges: Box::default(),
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
    }
}

/// [`Floors`] in a form that can be written to.
#[derive(Clone)]
pub struct FloorsDraft {
    heights: Vec<f32>,
    areas: Vec<Area>,
    /// For each profile.
    passes: Vec<Vec<u8>>,
    nudges: BTreeMap<NudgeKey, Nudge>,
}

fn unpack<T>(nodes: usize, row: impl Fn(usize) -> [T; ROW]) -> Vec<T> {
    (0..nodes / ROW).map(row).collect::<Vec<_>>().into_flattened()
}

impl FloorsDraft {
    pub fn of(floors: Option<&Floors>, profiles: usize) -> Self {
        let Some(floors) = floors else {
            let passes = vec![Vec::new(); profiles];
            return Self {
                heights: Vec::new(),
                areas: Vec::new(),
                passes,
                nudges: BTreeMap::new(),
            };
        };
        let passes = |profile: usize| {
            let packed = floors.passes.get(profile);
            unpack(floors.nodes(), |row| packed.map_or([0; ROW], |packed| packed.row(row)))
        };
        Self {
            heights: unpack(floors.nodes(), |row| floors.heights.row(row)),
            areas: unpack(floors.nodes(), |row| floors.areas.row(row)),
            passes: (0..profiles).map(passes).collect(),
            nudges: floors.nudges.iter().copied().collect(),
        }
    }

    /// Gives a column these floors, with no passes yet, unless it has them. Says whether it had not.
    #[inline]
    pub fn set_ground(&mut self, column: IVec2, floors: &[Floor]) -> bool {
        let node = |layer: usize| node_of(column, layer as u32) as usize;
        let has_floor =
            |layer: usize| self.passes[0].get(node(layer)).is_some_and(|bits| *bits != 0);
        let has = |(layer, floor): (usize, &Floor)| {
            has_floor(layer)
                && self.heights[node(layer)] == floor.height
                && self.areas[node(layer)] == floor.area
        };
        if floors.iter().enumerate().all(has) && !has_floor(floors.len()) {
            return false;
        }
        self.set_column(
            column,
            floors.iter().map(|floor| FloorRecord::new(floor.height, floor.area)),
        )
    }

    #[cold]
    pub fn add_layers(&mut self, layers: usize) {
        self.heights.resize(layers * TILE_AREA, 0.0);
        self.areas.resize(layers * TILE_AREA, Area::PLAIN);
        self.passes.iter_mut().for_each(|passes| passes.resize(layers * TILE_AREA, 0));
    }

    /// Writes one floor in a layer that it has, and gives the height of the one below.
    #[inline]
    pub fn set_node(&mut self, node: u32, floor: &FloorRecord) -> Option<f32> {
        let node = node as usize;
        (self.heights[node], self.areas[node]) = (floor.height, floor.area);
        self.passes.iter_mut().zip(floor.passes).for_each(|(passes, bits)| passes[node] = bits);
        Some(self.heights[node.checked_sub(TILE_AREA)?])
    }

    /// Replaces a column's floors, lowest first, and says whether that changed anything.
    #[inline]
    pub fn set_column(
        &mut self,
        column: IVec2,
        floors: impl ExactSizeIterator<Item = FloorRecord>,
    ) -> bool {
        if self.heights.len() < floors.len() * TILE_AREA {
            self.add_layers(floors.len());
        }
        let (mut node, mut changed) = (node_of(column, 0) as usize, false);
        for floor in floors {
            changed |= replace(&mut self.heights[node], floor.height) != floor.height;
            changed |= replace(&mut self.areas[node], floor.area) != floor.area;
            for (passes, bits) in self.passes.iter_mut().zip(floor.passes) {
                changed |= replace(&mut passes[node], bits) != bits;
            }
            node += TILE_AREA;
        }
        while self.passes[0].get(node).is_some_and(|bits| *bits != 0) {
            self.passes.iter_mut().for_each(|passes| passes[node] = 0);
            (node, changed) = (node + TILE_AREA, true);
        }
        changed
    }

    /// Sets the nudges that go with a column's new floors, and says whether any has moved.
    pub fn set_nudges(&mut self, column: IVec2, nudges: &[LayerNudge]) -> bool {
        nudges.iter().fold(false, |changed, LayerNudge { layer, profile, nudge }| {
            changed
                | (self.nudges.insert((node_of(column, *layer), *profile), *nudge) != Some(*nudge))
        })
    }

    /// Packs the draft, or gives `None` if it has no floor.
    pub fn freeze(&self) -> Option<Floors> {
        let rows = self.passes[0].as_chunks::<ROW>().0.iter();
        let mut present: Vec<u32> =
            rows.map(|row| row_bits(|x| row[x] & pass::PRESENT != 0)).collect();
        let layers = present.iter().rposition(|row| *row != 0)? / ROW + 1;
        present.truncate(layers * ROW);
        let nodes = ..layers * TILE_AREA;
        let (heights, lowest, highest) = Heights::new(&self.heights[nodes], &present);
        let is_used = |((node, profile), _): &(NudgeKey, Nudge)| {
            let passes = self.passes.get(usize::from(*profile));
            passes
                .and_then(|passes| passes.get(*node as usize))
                .is_some_and(|bits| bits & pass::NUDGED != 0)
        };
        let packed = |passes: &Vec<u8>| Packed::new(&passes[nodes], std::iter::repeat(u32::MAX));
        Some(Floors {
            nudges: self.nudges.iter().map(|(key, nudge)| (*key, *nudge)).filter(is_used).collect(),
            layers: layers as u32,
            lowest,
            highest,
            heights,
            areas: Packed::new(&self.areas[nodes], present),
            passes: self.passes.iter().map(packed).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floors(heights: &[f32]) -> Vec<FloorRecord> {
        heights.iter().map(|height| FloorRecord::new(*height, Area::PLAIN)).collect()
    }

    #[test]
    fn a_draft_survives_being_frozen() {
        let (mut draft, mut records) = (FloorsDraft::of(None, 2), floors(&[1.0, 4.0]));
        (records[1].area, records[1].passes[1]) = (Area::named("road"), pass::WALKABLE);
        draft.set_column(IVec2::X, records.iter().copied());
        draft.set_column(IVec2::Y, floors(&[2.0]).iter().copied());
        let frozen = draft.freeze().unwrap();
        assert_eq!((frozen.layers, frozen.lowest, frozen.highest), (2, 1.0, 4.0));
        assert!(frozen.column(IVec2::X).eq([1, 1025]) && frozen.column(IVec2::Y).eq([32]));
        assert_eq!(frozen.passes(1).get(1025), pass::WALKABLE);
        assert!(!FloorsDraft::of(Some(&frozen), 2).set_column(IVec2::X, records.iter().copied()));
    }

    #[test]
    fn only_a_difference_counts_as_a_change() {
        let mut draft = FloorsDraft::of(None, 2);
        assert!(draft.set_column(IVec2::X, floors(&[0.0, 3.0]).iter().copied()));
        assert!(!draft.set_column(IVec2::X, floors(&[0.0, 3.0]).iter().copied()));
        assert!(draft.set_column(IVec2::X, floors(&[0.0]).iter().copied()));
    }

    #[test]
    fn emptied_layers_are_dropped() {
        let mut draft = FloorsDraft::of(None, 2);
        draft.set_column(IVec2::X, floors(&[0.0, 3.0]).iter().copied());
        draft.set_column(IVec2::X, floors(&[0.0]).iter().copied());
        assert_eq!(draft.freeze().unwrap().layers, 1);
        draft.set_column(IVec2::X, [].into_iter());
        assert!(draft.freeze().is_none());
    }
}
