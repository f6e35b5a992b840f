//! What can be reached from where, read from region labels without a search.

use std::{cell::RefCell, collections::VecDeque};

use rustc_hash::FxHashSet;

use super::{bridges::Bridges, cell_ref::CellRef, link_table::LinkTable, profile_graph::Graph};

/// A breadth-first walk over regions that takes one bridge at a time.
#[derive(Default)]
struct Flood {
    seen: FxHashSet<u64>,
    /// Regions, each with the least label that its untried bridges may lead to.
    open: VecDeque<(u64, u64)>,
}

impl Flood {
    fn visit(&mut self, region: u64) {
        self.open.extend(self.seen.insert(region).then_some((region, 0)));
    }

    /// Crosses one more bridge, and returns the region behind it.
    fn step(&mut self, bridges: &Bridges) -> Option<u64> {
        loop {
            let (region, least) = self.open.pop_front()?;
            if let Some(next) = bridges.next(region, least) {
                self.open.push_back((region, next + 1));
                self.visit(next);
                return Some(next);
            }
        }
    }
}

/// The regions that can be reached from one floor, worked out as they are asked about.
pub struct Reach<'g> {
    links: &'g LinkTable,
    start: u64,
    reached: RefCell<Flood>,
    cut_off: RefCell<FxHashSet<u64>>,
}

impl<'g> Reach<'g> {
    pub fn from(graph: &'g Graph, start: CellRef) -> Self {
        Self::from_region(&graph.links, graph.region(start))
    }

    fn from_region(links: &'g LinkTable, start: u64) -> Self {
        let (reached, cut_off) = Default::default();
        Self { links, start, reached, cut_off }
    }

    /// Whether there is a way to a region, and a way back from it.
    pub fn has_round_trip(&self, region: u64) -> bool {
        self.has_region(region) && Self::from_region(self.links, region).has_region(self.start)
    }

    pub fn has_region(&self, region: u64) -> bool {
        region == self.start || !self.links.forth.is_empty() && self.is_bridged_to(region)
    }

    pub fn contains(&self, graph: &Graph, cell: CellRef) -> bool {
        self.has_region(graph.region(cell))
    }

    /// Floods from both ends in turn, so the side with fewer bridges bounds the work.
    fn is_bridged_to(&self, region: u64) -> bool {
        let (mut reached, mut cut_off) = (self.reached.borrow_mut(), self.cut_off.borrow_mut());
        if reached.seen.contains(&region) || cut_off.contains(&region) {
            return reached.seen.contains(&region);
        }
        reached.visit(self.start);
        let mut leading_there = Flood::default();
        leading_there.visit(region);
        while let Some(behind) = leading_there.step(&self.links.back) {
            let Some(ahead) =
                reached.step(&self.links.forth).or(reached.seen.get(&behind).copied())
            else {
                break;
            };
            if reached.seen.contains(&behind) || leading_there.seen.contains(&ahead) {
                reached.visit(region);
                return true;
            }
        }
        cut_off.insert(region);
        false
    }
}

impl Graph {
    pub fn reaches(&self, from: CellRef, to: CellRef) -> bool {
        Reach::from(self, from).contains(self, to)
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

    #[test]
    fn questions_in_any_order_agree_with_a_plain_closure() {
        const ISLANDS: usize = 12;
        let islands = field(2 * ISLANDS as i32, 1, |x, _| if x % 2 == 0 { '.' } else { '#' });
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let pairs: Vec<[usize; 2]> =
                (0..seed % 20).map(|_| [0; 2].map(|_| random.usize(..ISLANDS))).collect();
            let grid = with_links(
                &islands,
                pairs
                    .iter()
                    .map(|[a, b]| Link::one_way(at(2 * *a as i32, 0), at(2 * *b as i32, 0))),
            );
            let mut reached = [false; ISLANDS];
            reached[0] = true;
            for [a, b] in pairs.iter().cycle().take(ISLANDS * pairs.len()) {
                reached[*b] |= reached[*a];
            }
            let reach = super::Reach::from(graph(&grid), cell(&grid, 0, 0));
            for island in (0..30).map(|_| random.usize(..ISLANDS)) {
                assert_eq!(
                    reach.contains(graph(&grid), cell(&grid, 2 * island as i32, 0)),
                    reached[island],
                    "{seed}"
                );
            }
        }
    }
}
