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
