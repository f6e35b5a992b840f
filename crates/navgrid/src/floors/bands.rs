//! The layers of a tile with many storeys go by bands of height, not by a floor's rank in its column.
//! So an edit of one storey leaves the nodes of the others as they are.

use std::ops::{Range, RangeInclusive};

use super::{
    heights::Heights,
    layers::{Floors, pass},
    packed::Packed,
};
use crate::lattice::{
    bits::row_bits,
    coords::{ROW, TILE_AREA, layer_of, node_of},
    rect::CellRect,
};

/// Metres. No band starts at a round height, where rounding would split a level floor.
const BAND: f32 = 4.0;
const OFFSET: f32 = 1.37;
/// Some column must have so many floors.
pub const LEAST_DEPTH: u32 = 6;

#[inline]
pub fn band_of(height: f32) -> i32 {
    let bands = (height + OFFSET) / BAND;
    (bands as i32).saturating_sub((bands < 0.0).into())
}

/// Whether bands that take so many layers are worth it, if the fullest column has `depth` floors.
pub fn are_worthwhile(layers: u32, depth: u32) -> bool {
    depth >= LEAST_DEPTH && 2 * layers <= 3 * depth
}

/// A column's floors in a band fill its layers from the first.
#[derive(Clone, Debug)]
pub struct Band {
    pub index: i32,
    pub layers: Range<u32>,
    pub lowest: f32,
    pub highest: f32,
}

/// Empty for a tile whose layers go by rank.
#[derive(Clone, Debug, Default)]
pub struct Bands {
    /// Those that have a floor, lowest first.
    pub list: Box<[Band]>,
    /// How many floors each column has.
    pub counts: Box<[u16]>,
}

impl Bands {
    /// The places in the list of those that may hold floors at these heights.
    pub fn holding(&self, heights: &RangeInclusive<f32>) -> Range<usize> {
        let (first, last) = (band_of(*heights.start()), band_of(*heights.end()));
        self.list.partition_point(|band| band.index < first)
            ..self.list.partition_point(|band| band.index <= last)
    }

    /// The first layer of the band at a place in the list, or the end of the last.
    pub fn first_layer(&self, place: usize) -> u32 {
        place.checked_sub(1).map_or(0, |below| self.list[below].layers.end)
    }

    pub fn layers(&self, places: &Range<usize>) -> Range<u32> {
        self.first_layer(places.start)..self.first_layer(places.end)
    }
}

/// The floors below some height, and those above it.
pub struct Divide {
    /// The highest of those below, and the end of their layers.
    pub highest: f32,
    pub end: u32,
    /// The lowest of those above, and the start of their layers.
    pub lowest: f32,
    pub start: u32,
}

impl Default for Divide {
    fn default() -> Self {
        Self { highest: f32::NEG_INFINITY, end: 0, lowest: f32::INFINITY, start: u32::MAX }
    }
}

pub fn rows_of(layers: &Range<u32>) -> Range<usize> {
    layers.start as usize * ROW..layers.end as usize * ROW
}

pub fn nodes_of(layers: &Range<u32>) -> Range<usize> {
    layers.start as usize * TILE_AREA..layers.end as usize * TILE_AREA
}

/// A list that is sorted by node, with `new` entries in place of those in some layers.
pub fn spliced_list<T: Clone>(
    old: &[T],
    layers: &Range<u32>,
    new: &[T],
    node: impl Fn(&T) -> u32,
) -> Box<[T]> {
    let place = |layer: u32| old.partition_point(|entry| layer_of(node(entry)) < layer);
    [&old[..place(layers.start)], new, &old[place(layers.end)..]].concat().into()
}

impl Floors {
    /// The most floors in any column.
    pub fn depth(&self) -> u32 {
        self.bands.counts.iter().max().map_or(self.layers, |count| (*count).into())
    }

    /// Whether a floor that both have is in the same layer wherever its band is unchanged.
    pub fn is_laid_out_like(&self, other: &Self) -> bool {
        let layout = |band: &Band| (band.index, band.layers.end);
        self.bands.list.iter().map(layout).eq(other.bands.list.iter().map(layout))
    }

    /// How the floors of some of its columns lie on either side of the start of a band.
    pub fn divide(&self, band: i32, columns: CellRect) -> Divide {
        let is_present = |node: &u32| self.passes(0).get(*node) & pass::PRESENT != 0;
        let place = self.bands.list.partition_point(|own| own.index < band);
        let (mut divide, layers) = (Divide::default(), Vec::from_iter(0..self.layers));
        for column in columns.cells() {
            let node = |layer: u32| node_of(column, layer);
            let is_below = |layer: &u32| {
                is_present(&node(*layer)) && band_of(self.heights.get(node(*layer))) < band
            };
            let layer = match self.bands.list.is_empty() {
                true => layers.partition_point(is_below) as u32,
                false => self.bands.first_layer(place),
            };
            if let Some(below) = (0..layer).rev().map(node).find(is_present) {
                (divide.end, divide.highest) =
                    (divide.end.max(layer), divide.highest.max(self.heights.get(below)));
            }
            if let Some(above) = (layer..self.layers).map(node).find(is_present) {
                (divide.start, divide.lowest) =
                    (divide.start.min(layer), divide.lowest.min(self.heights.get(above)));
            }
        }
        divide
    }

    /// These floors with a `part` in place of the bands at some `places`, in which the columns had
    /// so many floors `before`. `None` if the whole would be laid out otherwise.
    pub fn with_bands(&self, places: Range<usize>, before: &[u16], part: &Self) -> Option<Self> {
        let (layers, mut bands) = (self.bands.layers(&places), self.bands.clone());
        if places.len() != part.bands.list.len() {
            return None;
        }
        for (band, new) in bands.list[places].iter_mut().zip(&part.bands.list) {
            let is_alike = (band.index, band.layers.len()) == (new.index, new.layers.len());
            (band.lowest, band.highest) = is_alike.then_some((new.lowest, new.highest))?;
        }
        for (count, (before, after)) in
            bands.counts.iter_mut().zip(before.iter().zip(&part.bands.counts))
        {
            *count = *count - before + after;
        }
        let (Heights::Runs(old), Heights::Runs(new)) = (&self.heights, &part.heights) else {
            return None;
        };
        let (rows, all, first_node) =
            (rows_of(&layers), self.layers as usize * ROW, nodes_of(&layers).start as u32);
        let nudges: Vec<_> = part
            .nudges
            .iter()
            .map(|&((node, profile), nudge)| ((first_node + node, profile), nudge))
            .collect();
        let passes = |(old, new): (&Packed<u8>, _)| old.spliced(all, rows.clone(), new);
        let replaced = Packed::joined([(&self.areas, rows.clone(), |area| area)]);
        let mut floors = Self {
            layers: self.layers,
            heights: Heights::Runs(old.spliced(all, rows.clone(), new)),
            areas: self.areas.spliced(all, rows.clone(), &part.areas),
            passes: self.passes.iter().zip(&part.passes).map(passes).collect(),
            nudges: spliced_list(&self.nudges, &layers, &nudges, |((node, _), _)| *node),
            lowest: bands.list.first()?.lowest,
            highest: bands.list.last()?.highest,
            bands,
        };
        // A splice may keep a run that no node reads, and the tile would still seem to have that area.
        if replaced.values().iter().any(|area| !part.areas.values().contains(area)) {
            let areas: Vec<_> = (0..all).flat_map(|row| floors.areas.row(row)).collect();
            let present =
                (0..all).map(|row| floors.passes[0].row(row)).map(|row| row_bits(|x| row[x] != 0));
            floors.areas = Packed::new(&areas, present);
        }
        are_worthwhile(floors.layers, floors.depth()).then_some(floors)
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use crate::{Area, Floor, floors::draft::FloorsDraft};

    #[test]
    fn an_area_that_is_taken_from_one_band_is_gone_from_the_tile() {
        let mut floors: Vec<Floor> = (0..8).map(|storey| Floor::at(4.0 * storey as f32)).collect();
        floors[3].area = Area::named("swamp");
        let mut draft = FloorsDraft::new(1);
        draft.set_ground(IVec2::ONE, &floors);
        let old = draft.freeze().unwrap();
        let before = FloorsDraft::of_layers(&old, 3..4, 1);
        let mut part = before.clone();
        part.set_ground(IVec2::ONE, &[Floor::at(12.5)]);
        let new = old.with_bands(3..4, &before.counts, &part.freeze_in_bands().unwrap()).unwrap();
        assert_eq!(new.areas.uniform(), Some(Area::PLAIN));
        let heights = new.column(IVec2::ONE).map(|node| new.heights.get(node));
        assert!(heights.eq([0.0, 4.0, 8.0, 12.5, 16.0, 20.0, 24.0, 28.0]));
    }
}
