//! The links that beat walking, as far as a lower bound on a route's cost must allow for them.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{link_table::Hop, profile_graph::Graph, view::GraphView};
use crate::lattice::{
    bounds::Bounds,
    coords::{center_of, column_at},
    rect::CellRect,
};

/// The most shortcuts that are allowed for one by one. Any others lower the rate.
const MOST_KNOWN: usize = 32;
const WIDEST_MARGIN: f64 = (1 << 26) as f64;

pub struct Shortcuts {
    /// From the lowest rate up.
    pub known: Vec<Hop>,
    /// No ground, and no other hop with an end in the area, has a lower cost for its length.
    pub rate: f64,
    /// Nothing is known of what lies outside it, so moving there counts as free. That keeps the
    /// work from growing with the links elsewhere.
    pub area: Option<CellRect>,
    /// How many cells along each axis lie between the goal and the nearest tile with a shortcut.
    pub clear_of_goal: IVec2,
}

impl Shortcuts {
    /// For routes from `start` to `goal` that stray no more than `margin` cells.
    pub fn between(graph: &Graph, start: IVec2, goal: CellRect, margin: f64) -> Self {
        let (links, rate) = (&graph.links, f64::from(graph.least_cost()));
        let mut found = Self { known: Vec::new(), rate, area: None, clear_of_goal: IVec2::ZERO };
        if links.cheapest.first().is_none_or(|(_, hop)| hop.rate >= rate) {
            return found;
        }
        found
            .known
            .extend(links.cheapest.values().take_while(|hop| hop.rate < rate).take(MOST_KNOWN + 1));
        if found.known.len() <= MOST_KNOWN {
            return found;
        }

        let margin = margin.min(WIDEST_MARGIN) as i32;
        let area = goal.union(CellRect::single(start)).grown(margin);
        (found.area, found.clear_of_goal) = (Some(area), IVec2::new(margin, 0));
        found.known.clear();
        for (coord, tile) in links.tiles.within(area.tiles()) {
            let gap = goal.gap_between(CellRect::of_tile(coord));
            if tile.cheapest[0].rate < rate
                && graph.metric.estimate(gap) < graph.metric.estimate(found.clear_of_goal)
            {
                found.clear_of_goal = gap;
            }
            for hop in &tile.cheapest {
                if hop.rate >= found.rate {
                    break;
                }
                found.add(*hop);
            }
        }
        found
    }

    fn add(&mut self, hop: Hop) {
        if let Err(at) = self.known.binary_search_by_key(&hop.by_rate(), Hop::by_rate) {
            self.known.insert(at, hop);
        }
        if self.known.len() > MOST_KNOWN {
            self.rate = self.known[MOST_KNOWN].rate;
            self.known.retain(|hop| hop.rate < self.rate);
        }
    }

    /// How many cells lie between some columns and the outside of the area.
    pub fn depth_of(&self, columns: CellRect) -> Option<i32> {
        self.area
            .map(|area| (columns.min - area.min).min(area.max - columns.max).min_element().max(0))
    }
}

impl GraphView<'_> {
    /// For a route of less than `cost`: the shortcuts, the least cost of a metre without the known
    /// ones, and the most that those save.
    fn best_pace(&self, start: IVec2, goal: IVec2, cost: f32) -> (Shortcuts, f32, f32) {
        let metric = &self.graph.metric;
        let per_cell = metric.straight.min(metric.diagonal / std::f64::consts::SQRT_2);
        let margin = f64::from(cost / self.cell_size / self.graph.least_cost()) / per_cell;
        let shortcuts =
            Shortcuts::between(self.graph, start, CellRect::single(goal), margin.max(0.0));
        let per_metre = (shortcuts.rate * per_cell) as f32;
        let saving = |hop: &Hop| {
            ((hop.to.column - hop.from.column).as_vec2().length() * per_metre - hop.cost as f32)
                .max(0.0)
        };
        let saved = shortcuts.known.iter().map(saving).sum::<f32>() * self.cell_size;
        (shortcuts, per_metre, saved)
    }

    /// The most metres from `start`, seen from above, at which a route of `cost` can end.
    pub(crate) fn reach_of(&self, start: IVec2, cost: f32) -> f32 {
        let (shortcuts, per_metre, saved) =
            self.best_pace(start, start, 2.0 * cost + 8.0 * self.cell_size);
        let metres = (cost + saved) / per_metre;
        let known = shortcuts
            .depth_of(CellRect::single(start))
            .map_or(f32::INFINITY, |cells| cells as f32 * self.cell_size);
        if metres <= known { metres } else { f32::INFINITY }
    }

    /// A test of whether a route from `from` to `to` through a box could cost less than `cost`.
    pub(crate) fn shortcut_test(
        &self,
        from: Vec3,
        to: Vec3,
        cost: f32,
    ) -> impl Fn(&Bounds) -> bool + use<> {
        let [start, goal] = [from, to].map(|end| column_at(end.xz(), self.cell_size));
        let (shortcuts, per_metre, saved) = self.best_pace(start, goal, cost);
        let depth = |column| {
            shortcuts.depth_of(CellRect::single(column)).map_or(f32::MAX, |cells| cells as f32)
        };
        let by_outside = ((depth(start) + depth(goal)) * self.cell_size).min(f32::MAX);
        let (from, to) = (from.xz(), center_of(goal, self.cell_size));
        move |bounds| {
            let gap = |point: Vec2| point.max(bounds.min.xz()).min(bounds.max.xz()).distance(point);
            (gap(from) + gap(to)).max(from.distance(to)).min(by_outside) * per_metre - saved < cost
        }
    }
}
