//! Lays a draft's floors out in their layers, and packs them.

use super::{
    bands::{Band, Bands, LEAST_DEPTH, are_worthwhile, band_of},
    draft::FloorsDraft,
    heights::Heights,
    layers::{Floors, pass},
    packed::Packed,
};
use crate::lattice::{
    bits::row_bits,
    coords::{ROW, TILE_AREA},
};

/// The band of a node's floor, and how many of its column's floors are below it in that band.
type Place = (i32, u32);

impl FloorsDraft {
    /// Packs the draft, or gives `None` if it has no floor.
    pub fn freeze(self) -> Option<Floors> {
        self.freeze_with(|depth| depth >= LEAST_DEPTH, are_worthwhile)
    }

    /// The same in bands, however few floors it has.
    pub fn freeze_in_bands(self) -> Option<Floors> {
        self.freeze_with(|_| true, |_, _| true)
    }

    fn freeze_with(
        mut self,
        may_band: fn(u32) -> bool,
        does_band: fn(u32, u32) -> bool,
    ) -> Option<Floors> {
        let depth = self.counts.iter().copied().max().filter(|depth| *depth > 0)?;
        for passes in &mut self.passes {
            passes.truncate(usize::from(depth) * TILE_AREA);
            for (layer, passes) in (0..).zip(passes.chunks_mut(TILE_AREA)) {
                passes
                    .iter_mut()
                    .zip(&self.counts)
                    .for_each(|(bits, count)| *bits = if *count > layer { *bits } else { 0 });
            }
        }
        let (depth, mut bands) = (u32::from(depth), Bands::default());
        if may_band(depth) {
            let (list, places) = self.find_bands();
            if does_band(list.last()?.layers.end, depth) {
                self.spread(&list, &places);
                bands = Bands { list: list.into(), counts: self.counts[..].into() };
            }
        }
        Some(self.pack(bands))
    }

    /// The bands that have floors, and the place of each node's.
    fn find_bands(&self) -> (Vec<Band>, Vec<Place>) {
        let (mut bands, mut places, mut at) =
            (Vec::<Band>::new(), vec![(0, 0); self.passes[0].len()], 0);
        for (node, (bits, &height)) in self.passes[0].iter().zip(&self.heights).enumerate() {
            if *bits == 0 {
                continue;
            }
            let index = band_of(height);
            let below = node.checked_sub(TILE_AREA).map(|below| places[below]);
            let rank = below.filter(|below| below.0 == index).map_or(0, |below| below.1 + 1);
            places[node] = (index, rank);
            if bands.get(at).is_none_or(|band| band.index != index) {
                at = bands.binary_search_by_key(&index, |band| band.index).unwrap_or_else(|at| {
                    bands.insert(at, Band { index, layers: 0..0, lowest: height, highest: height });
                    at
                });
            }
            let band = &mut bands[at];
            if rank >= band.layers.end || !(band.lowest..=band.highest).contains(&height) {
                band.layers.end = band.layers.end.max(rank + 1);
                (band.lowest, band.highest) = (band.lowest.min(height), band.highest.max(height));
            }
        }
        let mut start = 0;
        for band in &mut bands {
            band.layers = start..start + band.layers.end;
            start = band.layers.end;
        }
        (bands, places)
    }

    /// Moves each floor up to its layer in its band, the highest first.
    fn spread(&mut self, bands: &[Band], places: &[Place]) {
        self.resize(bands.last().map_or(0, |band| band.layers.end as usize));
        let mut band = &bands[0];
        for (node, &(index, rank)) in places.iter().enumerate().rev() {
            if self.passes[0][node] == 0 {
                continue;
            }
            if band.index != index {
                band = &bands[bands.partition_point(|band| band.index < index)];
            }
            let to = (band.layers.start + rank) as usize * TILE_AREA + node % TILE_AREA;
            if to != node {
                self.copy_node(node, to);
                self.passes.iter_mut().for_each(|passes| passes[node] = 0);
            }
        }
    }

    fn pack(&self, bands: Bands) -> Floors {
        let nodes = self.passes[0].len();
        let rows = self.passes[0].as_chunks::<ROW>().0.iter();
        let present: Vec<u32> = rows.map(|row| row_bits(|x| row[x] != 0)).collect();
        let (heights, lowest, highest) = match &*bands.list {
            [] => Heights::new(&self.heights[..nodes], &present),
            // Only runs can be spliced.
            list @ [first, ..] => {
                let runs = Packed::new(&self.heights[..nodes], present.iter().copied());
                (Heights::Runs(runs), first.lowest, list[list.len() - 1].highest)
            }
        };
        let placed = self.nudges.iter().filter_map(|(&(column, height, profile), &nudge)| {
            let is_nudged = |node: &usize| {
                self.passes[profile][*node] & pass::NUDGED != 0
                    && self.heights[*node] == f32::from_bits(height)
            };
            Some((
                ((column..nodes).step_by(TILE_AREA).find(is_nudged)? as u32, profile as u8),
                nudge,
            ))
        });
        let mut nudges: Box<[_]> = placed.collect();
        nudges.sort_unstable_by_key(|(key, _)| *key);
        let packed = |passes: &Vec<u8>| Packed::new(passes, std::iter::repeat(u32::MAX));
        Floors {
            layers: (nodes / TILE_AREA) as u32,
            bands,
            nudges,
            lowest,
            highest,
            heights,
            areas: Packed::new(&self.areas[..nodes], present),
            passes: self.passes.iter().map(packed).collect(),
        }
    }
}
