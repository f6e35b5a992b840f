//! What can be reached from where, read from region labels without a search.

use smallvec::{SmallVec, smallvec};

use super::goal::Vicinity;
use crate::{
    GridView,
    grid::{graph::Graph, lattice::CellRect, place::Place},
};

/// The regions that can be reached from one floor, sorted.
pub struct Reach(SmallVec<[u64; 8]>);

impl Reach {
    pub fn from(graph: &Graph, start: Place) -> Self {
        let mut regions: SmallVec<[u64; 8]> = smallvec![graph.region(start)];
        let region = |key| graph.region(graph.place(key));
        let mut bridges: SmallVec<[(u64, u64); 16]> = (graph.links.hops.iter())
            .map(|hop| (region(hop.from), region(hop.to)))
            .filter(|(from, to)| from != to)
            .collect();
        bridges.sort_unstable();
        let mut open = regions.clone();
        while let Some(from) = open.pop() {
            let first = bridges.partition_point(|bridge| bridge.0 < from);
            for &(_, to) in bridges[first..].iter().take_while(|bridge| bridge.0 == from) {
                if let Err(at) = regions.binary_search(&to) {
                    regions.insert(at, to);
                    open.push(to);
                }
            }
        }
        Self(regions)
    }

    pub fn has_region(&self, region: u64) -> bool {
        self.0.binary_search(&region).is_ok()
    }

    pub fn contains(&self, graph: &Graph, place: Place) -> bool {
        self.has_region(graph.region(place))
    }
}

impl Graph {
    pub fn reaches(&self, from: Place, to: Place) -> bool {
        self.region(from) == self.region(to) || Reach::from(self, from).contains(self, to)
    }
}

impl<'g> GridView<'g> {
    /// The reachable floor that is nearest to a goal.
    pub(super) fn nearest_reachable(&self, start: Place<'g>, goal: &Vicinity) -> Place<'g> {
        let (reach, core) = (Reach::from(self.graph, start), goal.core());
        let mut best = (goal.distance(self.center(start)), start);
        let (mut margin, mut searched) = (8.0 * self.cell_size, CellRect::EMPTY);
        // Widening rings keep the work near the goal, however large the level is.
        loop {
            let tiles = CellRect::touching(core.grown(margin), self.cell_size).tiles();
            let mut candidates = self.graph.slots.within(tiles);
            candidates.retain(|(coord, slot)| {
                !searched.contains(*coord)
                    && slot.regions.iter().any(|region| reach.has_region(*region))
            });
            let mut candidates: Vec<_> = (candidates.into_iter())
                .map(|(coord, slot)| {
                    let floors = &slot.tile.floors;
                    let bounds = CellRect::of_tile(coord).bounds(
                        self.cell_size,
                        floors.lowest,
                        floors.highest,
                    );
                    (
                        (bounds.min - core.max)
                            .max(core.min - bounds.max)
                            .max(glam::Vec3::ZERO)
                            .length(),
                        slot,
                    )
                })
                .collect();
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (least, slot) in candidates {
                if least >= best.0 {
                    break;
                }
                let tile = &*slot.tile;
                for node in tile
                    .open_nodes()
                    .filter(|node| reach.has_region(slot.regions[tile.pieces.get(*node) as usize]))
                {
                    let distance = goal.distance(self.center(Place { tile, node }));
                    if distance < best.0 {
                        best = (distance, Place { tile, node });
                    }
                }
            }
            if best.0 <= margin || !margin.is_finite() || best.0.is_nan() {
                return best.1;
            }
            (margin, searched) = (margin * 4.0, tiles);
        }
    }
}
