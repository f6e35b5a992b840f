//! What can be reached from where, read from region labels without a search.

use smallvec::{SmallVec, smallvec};

use super::{cell_ref::CellRef, profile_graph::Graph};

/// The regions that can be reached from one floor, sorted.
pub struct Reach(SmallVec<[u64; 8]>);

impl Reach {
    pub fn from(graph: &Graph, start: CellRef) -> Self {
        let mut regions: SmallVec<[u64; 8]> = smallvec![graph.region(start)];
        let region = |key| graph.region(graph.cell(key));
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

    pub fn contains(&self, graph: &Graph, cell: CellRef) -> bool {
        self.has_region(graph.region(cell))
    }
}

impl Graph {
    pub fn reaches(&self, from: CellRef, to: CellRef) -> bool {
        self.region(from) == self.region(to) || Reach::from(self, from).contains(self, to)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Link, fixtures::*};

    #[test]
    fn links_chain_and_lead_only_the_way_that_they_point() {
        let links = [Link::one_way(at(0, 0), at(2, 0)), Link::two_way(at(4, 0), at(2, 0))];
        let grid = with_links(&map(&[".#.#.#."]), links);
        let reached = |from| {
            [0, 2, 4, 6].map(|to| graph(&grid).reaches(cell(&grid, from, 0), cell(&grid, to, 0)))
        };
        assert_eq!(reached(0), [true, true, true, false]);
        assert_eq!(reached(4), [false, true, true, false]);
        assert_eq!(reached(6), [false, false, false, true]);
    }
}
