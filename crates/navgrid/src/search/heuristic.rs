//! The estimate of the cost that is left.

use glam::IVec2;

use crate::{
    graph::{link_table::Hop, metric::Metric, profile_graph::Graph, shortcuts::Shortcuts},
    lattice::rect::CellRect,
};

/// A cost to the goal that is never too high, even with cheap ground and teleporters: that of
/// the cheapest route if there were no walls.
pub struct Heuristic {
    metric: Metric,
    least_cost: f64,
    goal: CellRect,
    /// If the goal is several places, the box of each.
    parts: Vec<CellRect>,
    shortcuts: Shortcuts,
    /// Where the shortcuts that help are entered, with the cost from there, cheapest first.
    entries: Vec<(IVec2, f64)>,
    /// The cost from outside the shortcuts' area, if they have one.
    from_outside: f64,
    /// No route that takes a shortcut costs less.
    by_any_shortcut: f64,
}

impl Heuristic {
    pub fn new(graph: &Graph, start: IVec2, goal: CellRect) -> Self {
        // A route that leaves the area then seems at least three times as long as a straight one.
        let margin = 1.5 * f64::from(goal.gap_to(start).max_element()) + 64.0;
        let shortcuts = Shortcuts::between(graph, start, goal, margin);
        let least_cost = f64::from(graph.least_cost());
        let is_plain = shortcuts.known.is_empty() && shortcuts.area.is_none();
        let clear = graph.metric.estimate(shortcuts.clear_of_goal) * least_cost;
        let mut heuristic = Self {
            metric: graph.metric,
            least_cost,
            goal,
            parts: Vec::new(),
            shortcuts,
            entries: Vec::new(),
            from_outside: f64::INFINITY,
            by_any_shortcut: if is_plain { f64::INFINITY } else { clear },
        };
        if !is_plain {
            heuristic.price_shortcuts();
        }
        heuristic
    }

    /// The estimate for the nearest of some boxes within the goal's.
    pub fn with_parts(mut self, parts: impl ExactSizeIterator<Item = CellRect>) -> Self {
        /// Any more take longer to look through than they save.
        const MOST_PARTS: usize = 64;
        if (2..=MOST_PARTS).contains(&parts.len()) {
            self.parts = parts.collect();
        }
        self
    }

    #[inline]
    pub fn has_parts(&self) -> bool {
        !self.parts.is_empty()
    }

    /// The part of the goal that is nearest as the crow flies, or all of it.
    pub fn nearest_part(&self, column: IVec2) -> CellRect {
        let gap = |part: &&CellRect| part.gap_to(column).as_i64vec2().length_squared();
        *self.parts.iter().min_by_key(gap).unwrap_or(&self.goal)
    }

    #[inline(never)]
    fn to_nearest_part(&self, column: IVec2) -> f64 {
        let estimates = self.parts.iter().map(|part| self.metric.estimate(part.gap_to(column)));
        estimates.fold(f64::MAX, |least, estimate| if estimate < least { estimate } else { least })
    }

    /// Dijkstra's search back from the goal, over the known shortcuts and the outside.
    fn price_shortcuts(&mut self) {
        self.from_outside = self.to_outside(self.goal);
        let mut open: Vec<_> = (self.shortcuts.known.iter())
            .map(|hop| (*hop, hop.cost + self.moving(self.goal.gap_to(hop.to.column))))
            .collect();
        loop {
            for (hop, cost) in &mut open {
                let by_outside =
                    self.to_outside(CellRect::single(hop.to.column)) + self.from_outside;
                *cost = cost.min(hop.cost + by_outside);
            }
            let Some(next) = (0..open.len()).min_by(|a, b| open[*a].1.total_cmp(&open[*b].1))
            else {
                return;
            };
            let (entry, cost) = (open[next].0.from.column, open.swap_remove(next).1);
            if cost >= self.relaxed(entry) {
                continue;
            }
            self.entries.push((entry, cost));
            self.from_outside =
                self.from_outside.min(self.to_outside(CellRect::single(entry)) + cost);
            for (hop, own) in &mut open {
                *own = own.min(hop.cost + self.moving((entry - hop.to.column).abs()) + cost);
            }
        }
    }

    fn moving(&self, gap: IVec2) -> f64 {
        self.metric.estimate(gap) * self.shortcuts.rate
    }

    fn to_outside(&self, columns: CellRect) -> f64 {
        self.shortcuts
            .depth_of(columns)
            .map_or(f64::INFINITY, |depth| self.moving(IVec2::new(depth, 0)))
    }

    fn relaxed(&self, column: IVec2) -> f64 {
        let by_outside = self.to_outside(CellRect::single(column)) + self.from_outside;
        let mut least = self.moving(self.goal.gap_to(column)).min(by_outside);
        for &(entry, cost) in &self.entries {
            if cost >= least {
                break;
            }
            least = least.min(self.moving((entry - column).abs()) + cost);
        }
        least
    }

    pub fn estimate(&self, column: IVec2) -> f64 {
        let direct = match self.has_parts() {
            true => self.to_nearest_part(column),
            false => self.metric.estimate(self.goal.gap_to(column)),
        } * self.least_cost;
        if direct <= self.by_any_shortcut {
            return direct;
        }
        self.relaxed(column).max(self.by_any_shortcut)
    }

    #[inline]
    pub fn has_shortcuts(&self) -> bool {
        !self.entries.is_empty()
    }

    /// Where the shortcut is entered that the estimate from `column` counts on, if it does.
    #[inline]
    pub fn shortcut_from(&self, column: IVec2) -> Option<IVec2> {
        let mut best = (self.moving(self.goal.gap_to(column)), None);
        for &(entry, cost) in &self.entries {
            if cost >= best.0 {
                break;
            }
            let total = self.moving((entry - column).abs()) + cost;
            best = if total < best.0 { (total, Some(entry)) } else { best };
        }
        best.1
    }

    #[inline]
    pub fn by_any_shortcut(&self) -> f64 {
        self.by_any_shortcut
    }

    /// An estimate that knows of no shortcut, lowered if one may help at `column`.
    pub fn with_shortcuts(&self, direct: f32, column: IVec2) -> f32 {
        if f64::from(direct) <= self.by_any_shortcut {
            direct
        } else {
            direct.min(self.estimate(column) as f32)
        }
    }

    /// The most by which shortcuts make any route cheaper than its length over the cheapest ground.
    pub fn most_saved(&self) -> f32 {
        let saving = |hop: &Hop| {
            self.metric.estimate((hop.to.column - hop.from.column).abs()) * self.least_cost
                - hop.cost
        };
        match self.shortcuts.area.is_some() {
            true => f32::INFINITY,
            false => self.shortcuts.known.iter().map(saving).sum::<f64>() as f32,
        }
    }

    /// Whether some shortcut might beat a straight line over the cheapest ground.
    pub fn may_beat_line(&self, column: IVec2) -> bool {
        let gap = self.goal.gap_to(column);
        let line = f64::from(self.metric.line_length(gap.as_vec2())).min(self.metric.estimate(gap));
        self.estimate(column) < line * self.least_cost
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Link, fixtures::*};

    #[test]
    fn distance_is_priced_at_the_cheapest_ground() {
        let heuristic = Heuristic::new(graph(&map(&[".~="])), IVec2::ZERO, rect((10, 0), (12, 5)));
        assert_near(heuristic.estimate(IVec2::new(0, 3)), 8.0);
        assert_eq!(heuristic.estimate(IVec2::new(11, 3)), 0.0);
    }

    #[test]
    fn only_a_link_that_beats_walking_is_a_shortcut() {
        for (cost, estimate) in [(1.0, 4.0), (20.0, 19.0)] {
            let link = Link::one_way(at(2, 0), at(18, 0)).with_cost(cost);
            let grid = with_links(&field(20, 1, |_, _| '.'), [link]);
            let heuristic = Heuristic::new(graph(&grid), IVec2::ZERO, rect((19, 0), (19, 0)));
            assert_eq!(
                (heuristic.estimate(IVec2::ZERO), heuristic.may_beat_line(IVec2::ZERO)),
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
            let heuristic = Heuristic::new(graph(&grid), IVec2::ZERO, rect((0, 11), (0, 11)));
            assert_eq!(costs.len(), 480);
            for (cell, cost) in costs {
                assert!(
                    heuristic.estimate(cell.column()) <= f64::from(cost) + 1e-4,
                    "{count}, {cell:?}"
                );
            }
        }
    }

    #[test]
    fn the_estimate_is_never_too_high_when_most_links_lie_outside_its_area() {
        let ground = field(400, 6, |_, _| '.');
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let links = (0..10 + 3 * seed).map(|_| {
                let (x, length) = (random.i32(0..400), [8, 8, 8, 30, 400][random.usize(..5)]);
                let ends = [x, (x + random.i32(-length..length)).clamp(0, 399)]
                    .map(|x| at(x, random.i32(0..6)));
                Link::two_way(ends[0], ends[1]).with_cost(
                    ends[0].distance(ends[1])
                        * [0.0, 0.3, 0.9, 1.0][random.usize(seed as usize % 3..4)],
                )
            });
            let grid = with_links(&ground, links.collect::<Vec<_>>());
            let x = random.i32(0..400);
            let heuristic =
                Heuristic::new(graph(&grid), IVec2::new(x + 9, 0), rect((x, 3), (x, 3)));
            for (cell, cost) in dijkstra(&grid, at(x, 3)) {
                assert!(
                    heuristic.estimate(cell.column()) <= f64::from(cost) + 1e-3,
                    "{seed}, {cell:?}"
                );
            }
        }
    }

    #[test]
    fn teleporters_elsewhere_leave_the_estimate_whole() {
        let far = (0..100).map(|n| Link::two_way(at(300 + n, 0), at(399 - n, 5)).with_cost(0.0));
        let grid = with_links(&field(400, 6, |_, _| '.'), far);
        let heuristic = Heuristic::new(graph(&grid), IVec2::ZERO, rect((60, 0), (60, 0)));
        assert_eq!(
            (heuristic.estimate(IVec2::ZERO), heuristic.may_beat_line(IVec2::ZERO)),
            (60.0, false)
        );
    }
}
