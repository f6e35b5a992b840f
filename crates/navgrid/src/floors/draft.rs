//! A tile's floors in a form that can be written to.

use std::{
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
};

use glam::IVec2;

use super::{
    bands::{nodes_of, rows_of},
    floor::Floor,
    layers::{FloorRecord, Floors, pass},
    nudge::Nudge,
};
use crate::{
    lattice::{
        coords::{ROW, TILE_AREA, node_of},
        rect::CellRect,
    },
    settings::area::Area,
};

/// A column's number in its tile, the bits of a floor's height, and a profile.
type NudgeKey = (usize, u32, usize);

/// Adding zero makes one of the two zeros, as packing does.
fn nudge_key(node: usize, height: f32, profile: usize) -> NudgeKey {
    (node % TILE_AREA, (height + 0.0).to_bits(), profile)
}

/// Floors in dense layers, a column's lowest first.
#[derive(Clone)]
pub struct FloorsDraft {
    /// How many floors each column has. The nodes above those hold anything.
    pub counts: Vec<u16>,
    pub(super) heights: Vec<f32>,
    pub(super) areas: Vec<Area>,
    /// For each profile.
    pub(super) passes: Vec<Vec<u8>>,
    pub(super) nudges: BTreeMap<NudgeKey, Nudge>,
}

fn unpack<T>(layers: &Range<u32>, row: impl Fn(usize) -> [T; ROW]) -> Vec<T> {
    rows_of(layers).map(row).collect::<Vec<_>>().into_flattened()
}

#[inline]
fn number_of(column: IVec2) -> usize {
    node_of(column, 0) as usize
}

impl FloorsDraft {
    pub fn new(profiles: usize) -> Self {
        Self {
            counts: vec![0; TILE_AREA],
            heights: Vec::new(),
            areas: Vec::new(),
            passes: vec![Vec::new(); profiles],
            nudges: BTreeMap::new(),
        }
    }

    pub fn of(floors: Option<&Floors>, profiles: usize) -> Self {
        floors.map_or_else(
            || Self::new(profiles),
            |floors| Self::of_layers(floors, 0..floors.layers, profiles),
        )
    }

    /// The floors in some layers only.
    pub fn of_layers(floors: &Floors, layers: Range<u32>, profiles: usize) -> Self {
        let (mut draft, nodes) = (Self::new(profiles), nodes_of(&layers));
        draft.heights = unpack(&layers, |row| floors.heights.row(row));
        draft.areas = unpack(&layers, |row| floors.areas.row(row));
        for (profile, passes) in draft.passes.iter_mut().enumerate() {
            let packed = floors.passes.get(profile);
            *passes = unpack(&layers, |row| packed.map_or([0; ROW], |packed| packed.row(row)));
            for (node, nudge) in
                floors.nudges_of(profile).filter(|(node, _)| nodes.contains(&(*node as usize)))
            {
                let height = floors.heights.get(node);
                draft.nudges.insert(nudge_key(node as usize, height, profile), nudge);
            }
        }
        for layer in 0..layers.len() {
            let first = layer * TILE_AREA;
            let mut has_holes = false;
            for (count, bits) in draft.counts.iter_mut().zip(&draft.passes[0][first..]) {
                has_holes |= (*bits != 0) & (*count != layer as u16);
                *count += u16::from(*bits != 0);
            }
            for column in (0..TILE_AREA).take_while(|_| has_holes) {
                if draft.passes[0][first + column] != 0 {
                    draft.copy_node(
                        first + column,
                        usize::from(draft.counts[column] - 1) * TILE_AREA + column,
                    );
                }
            }
        }
        draft
    }

    /// The nodes of the column with this number.
    #[inline]
    fn nodes(
        &self,
        column: usize,
    ) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone + use<> {
        (0..usize::from(self.counts[column])).map(move |layer| layer * TILE_AREA + column)
    }

    #[inline]
    fn make_room(&mut self, layers: usize) {
        if self.heights.len() < layers * TILE_AREA {
            self.resize(layers);
        }
    }

    #[cold]
    pub(super) fn resize(&mut self, layers: usize) {
        self.heights.resize(layers * TILE_AREA, 0.0);
        self.areas.resize(layers * TILE_AREA, Area::PLAIN);
        self.passes.iter_mut().for_each(|passes| passes.resize(layers * TILE_AREA, 0));
    }

    #[inline]
    pub(super) fn copy_node(&mut self, from: usize, to: usize) {
        (self.heights[to], self.areas[to]) = (self.heights[from], self.areas[from]);
        self.passes.iter_mut().for_each(|passes| passes[to] = passes[from]);
    }

    #[inline(always)]
    fn write(&mut self, node: usize, floor: &FloorRecord) {
        (self.heights[node], self.areas[node]) = (floor.height, floor.area);
        self.passes.iter_mut().zip(&floor.passes).for_each(|(passes, bits)| passes[node] = *bits);
    }

    /// Gives a column these floors, with no passes yet, unless it has them. Says whether it had not.
    #[inline(always)]
    pub fn set_ground(&mut self, column: IVec2, floors: &[Floor]) -> bool {
        let (column, count) = (number_of(column), floors.len() as u16);
        let has = |(layer, floor): (usize, &Floor)| {
            let node = layer * TILE_AREA + column;
            self.heights[node] == floor.height && self.areas[node] == floor.area
        };
        if self.counts[column] == count && floors.iter().enumerate().all(has) {
            return false;
        }
        self.make_room(floors.len());
        self.counts[column] = count;
        for (layer, floor) in floors.iter().enumerate() {
            self.write(layer * TILE_AREA + column, &FloorRecord::new(floor.height, floor.area));
        }
        true
    }

    /// Replaces a column's floors, lowest first.
    pub fn set_column(&mut self, column: IVec2, floors: &[FloorRecord]) {
        self.counts[number_of(column)] = 0;
        floors.iter().for_each(|floor| _ = self.push(column, floor));
    }

    /// Puts a floor on top of a column's, and gives the height of the one below.
    #[inline]
    pub fn push(&mut self, column: IVec2, floor: &FloorRecord) -> Option<f32> {
        let column = number_of(column);
        let layer = usize::from(self.counts[column]);
        self.make_room(layer + 1);
        self.counts[column] += 1;
        self.write(layer * TILE_AREA + column, floor);
        Some(self.heights[layer.checked_sub(1)? * TILE_AREA + column])
    }

    pub fn remove_floors(&mut self, columns: CellRect, heights: RangeInclusive<f32>) {
        if self.heights.is_empty() {
            return;
        }
        for column in columns.cells().map(number_of) {
            let mut kept = 0;
            for node in self.nodes(column) {
                if !heights.contains(&self.heights[node]) {
                    self.copy_node(node, kept * TILE_AREA + column);
                    kept += 1;
                }
            }
            self.counts[column] = kept as u16;
        }
    }

    /// Adds a profile's floors in a row of columns from `first` on: those that have a pass and lie
    /// `within` some heights. Profiles share a floor of the same height.
    #[inline]
    pub fn add_row(
        &mut self,
        first: IVec2,
        (heights, areas): (&[f32], &[Area]),
        (profile, passes): (usize, &[u8]),
        within: RangeInclusive<f32>,
    ) {
        let (first, is_kept) = (number_of(first), |(bits, height): (&u8, &f32)| {
            (*bits != 0) & within.contains(height)
        });
        if passes.iter().fold(0, |any, bits| any | bits) == 0 {
            return;
        }
        let counts = &self.counts[first..first + passes.len()];
        if profile == 0 && counts.iter().fold(0, |any, count| any | count) == 0 {
            self.make_room(1);
            let row = first..first + passes.len();
            self.heights[row.clone()].copy_from_slice(heights);
            self.areas[row.clone()].copy_from_slice(areas);
            self.passes[0][row.clone()]
                .iter_mut()
                .zip(passes)
                .for_each(|(own, bits)| *own = bits | pass::PRESENT);
            self.passes[1..].iter_mut().for_each(|passes| passes[row.clone()].fill(0));
            for (count, floor) in self.counts[row].iter_mut().zip(passes.iter().zip(heights)) {
                *count = is_kept(floor).into();
            }
            return;
        }
        for (place, floor) in
            passes.iter().zip(heights).enumerate().filter(|(_, floor)| is_kept(*floor))
        {
            let node = self.find_or_insert(first + place, *floor.1, areas[place]);
            self.passes[profile][node] |= floor.0;
        }
    }

    #[inline(always)]
    fn find_or_insert(&mut self, column: usize, height: f32, area: Area) -> usize {
        let count = usize::from(self.counts[column]);
        let top = count * TILE_AREA + column;
        let mut node = top;
        while node > column && self.heights[node - TILE_AREA] >= height {
            node -= TILE_AREA;
        }
        if node == top || self.heights[node] != height {
            self.make_room(count + 1);
            (node..top)
                .step_by(TILE_AREA)
                .rev()
                .for_each(|above| self.copy_node(above, above + TILE_AREA));
            self.counts[column] += 1;
            self.write(node, &FloorRecord::new(height, area));
        }
        node
    }

    /// It counts once the floor at that height is [`pass::NUDGED`].
    pub fn add_nudge(&mut self, column: IVec2, height: f32, profile: usize, nudge: Nudge) {
        self.nudges.insert(nudge_key(number_of(column), height, profile), nudge);
    }

    /// Leaves some columns their lowest floors only, and returns one that had more.
    pub fn truncate(&mut self, columns: CellRect, most: u32) -> Option<IVec2> {
        if self.heights.len() <= most as usize * TILE_AREA {
            return None;
        }
        let mut overfull = None;
        for column in columns.cells() {
            let count = &mut self.counts[number_of(column)];
            if u32::from(*count) > most {
                (*count, overfull) = (most as u16, overfull.or(Some(column)));
            }
        }
        overfull
    }

    /// Whether a node of its own and one of an `other` draft, in the same column, hold the same floor.
    #[inline]
    fn agrees(&self, other: &Self, (own, theirs): (usize, usize)) -> bool {
        let nudge = |draft: &Self, profile: usize| {
            draft.nudges.get(&nudge_key(own, self.heights[own], profile)).copied()
        };
        self.heights[own] == other.heights[theirs]
            && self.areas[own] == other.areas[theirs]
            && (0..).zip(&self.passes).all(|(profile, passes)| {
                passes[own] == other.passes[profile][theirs]
                    && (passes[own] & pass::NUDGED == 0
                        || nudge(self, profile) == nudge(other, profile))
            })
    }

    /// The lowest and the highest floor in `columns` that only one of the two has.
    pub fn differing_heights(&self, other: &Self, columns: CellRect) -> (f32, f32) {
        let mut range = (f32::MAX, f32::MIN);
        for column in columns.cells().map(number_of) {
            let (own, theirs) = (self.nodes(column), other.nodes(column));
            let agrees = |nodes: &(usize, usize)| self.agrees(other, *nodes);
            let below = own.clone().zip(theirs.clone()).take_while(agrees).count();
            let (own, theirs) = (own.skip(below).rev(), theirs.skip(below).rev());
            let above = own.clone().zip(theirs.clone()).take_while(agrees).count();
            let heights = (own.skip(above).map(|node| self.heights[node]))
                .chain(theirs.skip(above).map(|node| other.heights[node]));
            range = heights.fold(range, |(low, high), height| (low.min(height), high.max(height)));
        }
        range
    }

    /// The box round those of `columns` in which the two differ.
    pub fn differences(&self, other: &Self, columns: CellRect) -> CellRect {
        let differs = |column: IVec2| {
            let column = number_of(column);
            self.counts[column] != other.counts[column]
                || self.nodes(column).any(|node| !self.agrees(other, (node, node)))
        };
        let in_row = |z: i32| {
            let mut row = (columns.min.x..columns.max.x + 1).map(|x| IVec2::new(x, z));
            let min = row.find(|column| differs(*column))?;
            Some(CellRect { min, max: row.rfind(|column| differs(*column)).unwrap_or(min) })
        };
        (columns.min.y..columns.max.y + 1).filter_map(in_row).fold(CellRect::EMPTY, CellRect::union)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TILE: CellRect = CellRect { min: IVec2::ZERO, max: IVec2::splat(31) };

    fn floors(heights: &[f32]) -> Vec<FloorRecord> {
        heights.iter().map(|height| FloorRecord::new(*height, Area::PLAIN)).collect()
    }

    #[test]
    fn a_draft_survives_being_frozen() {
        let (mut draft, mut records) = (FloorsDraft::new(2), floors(&[1.0, 4.0]));
        (records[1].area, records[1].passes[1]) = (Area::named("road"), pass::WALKABLE);
        draft.set_column(IVec2::X, &records);
        draft.set_column(IVec2::Y, &floors(&[2.0]));
        let frozen = draft.clone().freeze().unwrap();
        assert_eq!((frozen.layers, frozen.lowest, frozen.highest), (2, 1.0, 4.0));
        assert!(frozen.column(IVec2::X).eq([1, 1025]) && frozen.column(IVec2::Y).eq([32]));
        assert_eq!(frozen.passes(1).get(1025), pass::WALKABLE);
        assert!(FloorsDraft::of(Some(&frozen), 2).differences(&draft, TILE).is_empty());
    }

    #[test]
    fn only_a_difference_counts_as_a_change() {
        let mut before = FloorsDraft::new(2);
        before.set_column(IVec2::X, &floors(&[0.0, 3.0, 6.0]));
        let mut draft = before.clone();
        assert!(!draft.set_ground(IVec2::X, &[0.0, 3.0, 6.0].map(Floor::at)));
        assert!(draft.differences(&before, TILE).is_empty());
        assert!(draft.set_ground(IVec2::X, &[0.0, 2.0, 6.0].map(Floor::at)));
        assert_eq!(draft.differences(&before, TILE), CellRect::single(IVec2::X));
        assert_eq!(draft.differing_heights(&before, TILE), (2.0, 3.0));
    }

    #[test]
    fn a_tower_with_a_hole_keeps_each_storey_in_one_layer() {
        let (mut draft, storeys) =
            (FloorsDraft::new(2), floors(&[0.0, 4.0, 8.0, 12.0, 16.0, 20.0]));
        draft.set_column(IVec2::ZERO, &storeys);
        draft.set_column(IVec2::X, &storeys[2..]);
        let frozen = draft.clone().freeze().unwrap();
        assert!(frozen.column(IVec2::X).eq([2, 3, 4, 5].map(|layer| node_of(IVec2::X, layer))));
        assert!(FloorsDraft::of(Some(&frozen), 2).differences(&draft, TILE).is_empty());
    }

    #[test]
    fn emptied_layers_are_dropped() {
        let mut draft = FloorsDraft::new(2);
        draft.set_column(IVec2::X, &floors(&[0.0, 3.0]));
        draft.set_column(IVec2::X, &floors(&[0.0]));
        assert_eq!(draft.clone().freeze().unwrap().layers, 1);
        draft.set_column(IVec2::X, &[]);
        assert!(draft.freeze().is_none());
    }
}
