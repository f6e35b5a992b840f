//! The estimate of the cost that is left, for A* and HPA*.

use glam::IVec2;
use smallvec::SmallVec;

use crate::{
    graph::{metric::Metric, profile_graph::Graph},
    lattice::rect::CellRect,
};

/// A cost to the goal that is never too high, even with cheap ground and teleporters.
pub struct Heuristic {
    metric: Metric,
    least_cost: f64,
    goal: CellRect,
    /// The least that any route costs from where it enters its last shortcut.
    by_shortcut: f64,
    /// Where shortcuts start. Empty if there are too many to be worth measuring to.
    entries: SmallVec<[IVec2; Self::MOST_ENTRIES]>,
}

impl Heuristic {
    const MOST_ENTRIES: usize = 8;

    pub fn new(graph: &Graph, goal: CellRect) -> Self {
        let least_cost = f64::from(graph.least_cost());
        let mut heuristic = Self {
            metric: graph.metric,
            least_cost,
            goal,
            by_shortcut: f64::INFINITY,
            entries: SmallVec::new(),
        };
        let mut count = 0;
        for hop in &graph.links.hops {
            if hop.cost < heuristic.walking((hop.to.column - hop.from.column).abs()) {
                heuristic.by_shortcut = heuristic
                    .by_shortcut
                    .min(hop.cost + heuristic.walking(goal.gap_to(hop.to.column)));
                count += 1;
                heuristic.entries.extend((count <= Self::MOST_ENTRIES).then_some(hop.from.column));
            }
        }
        if count > Self::MOST_ENTRIES {
            heuristic.entries.clear();
        }
        heuristic
    }

    pub fn has_shortcuts(&self) -> bool {
        self.by_shortcut.is_finite()
    }

    #[inline]
    fn walking(&self, gap: IVec2) -> f64 {
        self.metric.estimate(gap) * self.least_cost
    }

    #[inline]
    pub fn estimate(&self, column: IVec2) -> f64 {
        let direct = self.walking(self.goal.gap_to(column));
        if direct <= self.by_shortcut {
            return direct;
        }
        let to_entry =
            self.entries.iter().map(|entry| self.walking((*entry - column).abs())).reduce(f64::min);
        direct.min(self.by_shortcut + to_entry.unwrap_or(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Link, fixtures::*};

    #[test]
    fn distance_is_priced_at_the_cheapest_ground() {
        let heuristic = Heuristic::new(graph(&map(&[".~="])), rect((10, 0), (12, 5)));
        assert_near(heuristic.estimate(IVec2::new(0, 3)), 8.0);
        assert_eq!(heuristic.estimate(IVec2::new(11, 3)), 0.0);
    }

    #[test]
    fn only_a_link_that_beats_walking_is_a_shortcut() {
        for (cost, estimate) in [(1.0, 4.0), (20.0, 19.0)] {
            let link = Link::one_way(at(2, 0), at(18, 0)).with_cost(cost);
            let grid = with_links(&field(20, 1, |_, _| '.'), [link]);
            let heuristic = Heuristic::new(graph(&grid), rect((19, 0), (19, 0)));
            assert_eq!(
                (heuristic.estimate(IVec2::ZERO), heuristic.has_shortcuts()),
                (estimate, cost == 1.0)
            );
        }
    }

    #[test]
    fn the_estimate_is_never_too_high_with_few_teleporters_or_many() {
        for count in [2, 4, 5, 12] {
            let links =
                (0..count).map(|n| Link::two_way(at(2 * n, n), at(39 - n, 11 - n)).with_cost(0.5));
            let grid = with_links(&field(40, 12, |x, _| if x == 20 { '=' } else { '.' }), links);
            // Every way leads both ways, so the cost from the goal is the cost to it.
            let costs = dijkstra(&grid, at(0, 11));
            let heuristic = Heuristic::new(graph(&grid), rect((0, 11), (0, 11)));
            assert_eq!(costs.len(), 480);
            for (cell, cost) in costs {
                assert!(
                    heuristic.estimate(cell.column()) <= f64::from(cost) + 1e-4,
                    "{count}, {cell:?}"
                );
            }
        }
    }
}
