//! What a scan or a tile map says of one tile, before any cost is laid over it.

use std::collections::BTreeMap;

use glam::IVec2;

use super::{nudge::Nudge, packed::Packed};
use crate::{
    lattice::coords::{TILE_AREA, node_of},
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

    fn is_present(&self) -> bool {
        self.passes[0] & pass::PRESENT != 0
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
    pub heights: Packed<f32>,
    pub areas: Packed<Area>,
    /// All of the first profile's nodes, then the second's, and so on.
    passes: Box<[u8]>,
    /// Sorted.
    nudges: Box<[(NudgeKey, Nudge)]>,
    pub lowest: f32,
    pub highest: f32,
}

impl Floors {
    pub fn nodes(&self) -> usize {
        self.layers as usize * TILE_AREA
    }

    pub fn passes(&self, profile: usize) -> &[u8] {
        &self.passes[profile * self.nodes()..][..self.nodes()]
    }

    pub fn nudge(&self, node: u32, profile: usize) -> Nudge {
        let at = self.nudges.binary_search_by_key(&(node, profile as u8), |entry| entry.0);
        at.map_or(Nudge::default(), |at| self.nudges[at].1)
    }

    pub fn record(&self, node: u32) -> FloorRecord {
        let mut record = FloorRecord::new(self.heights.get(node), self.areas.get(node));
        let passes = self.passes[node as usize..].iter().step_by(self.nodes());
        record.passes.iter_mut().zip(passes).for_each(|(copy, bits)| *copy = *bits);
        record
    }

    /// The nodes of one column, lowest first.
    pub fn column(&self, column: IVec2) -> impl Iterator<Item = u32> {
        (0..self.layers)
            .map(move |layer| node_of(column, layer))
            .take_while(|node| self.passes[*node as usize] & pass::PRESENT != 0)
    }

    pub fn heap_bytes(&self) -> usize {
        size_of::<Self>()
            + self.heights.heap_bytes()
            + self.areas.heap_bytes()
            + self.passes.len()
            + size_of_val(&*self.nudges)
    }
}

/// [`Floors`] in a form that can be written to.
#[derive(Clone, Default)]
pub struct FloorsDraft {
    records: Vec<FloorRecord>,
    nudges: BTreeMap<NudgeKey, Nudge>,
}

impl FloorsDraft {
    pub fn of(floors: Option<&Floors>) -> Self {
        let Some(floors) = floors else { return Self::default() };
        let mut records = vec![FloorRecord::default(); floors.nodes()];
        for (node, record) in (0..).zip(&mut records) {
            if floors.passes[node as usize] & pass::PRESENT != 0 {
                (record.height, record.area) = (floors.heights.get(node), floors.areas.get(node));
            }
        }
        for (profile, passes) in floors.passes.chunks(floors.nodes()).enumerate() {
            for (record, bits) in records.iter_mut().zip(passes) {
                record.passes[profile] = *bits;
            }
        }
        Self { records, nudges: floors.nudges.iter().copied().collect() }
    }

    pub fn column(&self, column: IVec2) -> impl Iterator<Item = &FloorRecord> {
        let layers = self.records.iter().skip(node_of(column, 0) as usize).step_by(TILE_AREA);
        layers.take_while(|record| record.is_present())
    }

    /// Replaces a column's floors, lowest first, and says whether that changed anything.
    pub fn set_column(&mut self, column: IVec2, floors: &[FloorRecord]) -> bool {
        if self.records.len() < floors.len() * TILE_AREA {
            self.records.resize(floors.len() * TILE_AREA, FloorRecord::default());
        }
        let mut changed = false;
        for layer in 0..self.records.len() / TILE_AREA {
            let record = floors.get(layer).copied().unwrap_or_default();
            let slot = &mut self.records[node_of(column, layer as u32) as usize];
            changed |= *slot != record;
            *slot = record;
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
    pub fn freeze(&self, profiles: usize) -> Option<Floors> {
        let layers = self.records.iter().rposition(FloorRecord::is_present)? / TILE_AREA + 1;
        let records = &self.records[..layers * TILE_AREA];
        let present = records.iter().map(|record| record.is_present().then_some(record));
        let heights = Packed::new(present.clone().map(|record| Some(record?.height)));
        let mut passes = Vec::with_capacity(profiles * records.len());
        for profile in 0..profiles {
            passes.extend(records.iter().map(|record| record.passes[profile]));
        }
        let is_used = |((node, profile), _): &(NudgeKey, Nudge)| {
            records
                .get(*node as usize)
                .is_some_and(|record| record.passes[usize::from(*profile)] & pass::NUDGED != 0)
        };
        Some(Floors {
            nudges: self.nudges.iter().map(|(key, nudge)| (*key, *nudge)).filter(is_used).collect(),
            layers: layers as u32,
            lowest: heights.values().iter().copied().fold(f32::MAX, f32::min),
            highest: heights.values().iter().copied().fold(f32::MIN, f32::max),
            heights,
            areas: Packed::new(present.map(|record| Some(record?.area))),
            passes: passes.into(),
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
        let (mut draft, mut records) = (FloorsDraft::default(), floors(&[1.0, 4.0]));
        (records[1].area, records[1].passes[1]) = (Area::named("road"), pass::WALKABLE);
        draft.set_column(IVec2::X, &records);
        draft.set_column(IVec2::Y, &floors(&[2.0]));
        let frozen = draft.freeze(2).unwrap();
        assert_eq!((frozen.layers, frozen.lowest, frozen.highest), (2, 1.0, 4.0));
        assert!(frozen.column(IVec2::X).eq([1, 1025]) && frozen.column(IVec2::Y).eq([32]));
        assert_eq!(frozen.passes(1)[1025], pass::WALKABLE);
        assert!(FloorsDraft::of(Some(&frozen)).column(IVec2::X).eq(&records));
    }

    #[test]
    fn only_a_difference_counts_as_a_change() {
        let mut draft = FloorsDraft::default();
        assert!(draft.set_column(IVec2::X, &floors(&[0.0, 3.0])));
        assert!(!draft.set_column(IVec2::X, &floors(&[0.0, 3.0])));
        assert!(draft.set_column(IVec2::X, &floors(&[0.0])));
    }

    #[test]
    fn emptied_layers_are_dropped() {
        let mut draft = FloorsDraft::default();
        draft.set_column(IVec2::X, &floors(&[0.0, 3.0]));
        draft.set_column(IVec2::X, &floors(&[0.0]));
        assert_eq!(draft.freeze(1).unwrap().layers, 1);
        draft.set_column(IVec2::X, &[]);
        assert!(draft.freeze(1).is_none());
    }
}
