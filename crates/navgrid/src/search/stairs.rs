//! An estimate that knows of storeys. A route to another height has to cross each
//! [contour](crate::graph::contours) between, at some ramp, stair or link.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use std::ops::Range;

use glam::{IVec2, IVec4, Vec2, Vec4};

use super::{
    aim::Aim,
    points::{LANES, Measure, Points, in_lane},
};
use crate::{
    graph::{cell_ref::CellRef, contours::Contours, profile_graph::Slot, tile::Tile},
    lattice::{
        coords::{TILE_SIDE, tile_of},
        rect::CellRect,
    },
};

/// Stairs are looked for so many cells around the ends of a route.
const MARGIN: i32 = 8 * TILE_SIDE;
/// A contour with more ways through it, as on hills, says too little to be worth its time.
const MOST_CROSSINGS: usize = 16;
/// So many contours beyond the ends of a route count too, to keep it off the storeys there.
const SPARE_CONTOURS: i32 = 2;
const MOST_CONTOURS: i32 = 1024;
/// A search that is over after so many nodes is quicker without.
const LEAST_EXPANDED: u32 = 96;
/// So many tiles are looked through in the time that one node takes.
const TILES_A_NODE: u64 = 8;

/// A box in which a contour can be crossed, and the least cost from there to the goals.
#[derive(Clone, Copy)]
struct Crossing {
    corners: [Vec2; 2],
    rest: f32,
}

impl Aim<'_, '_> {
    fn tiles(&self) -> CellRect {
        self.goals.columns.union(CellRect::single(self.start.column())).grown(MARGIN).tiles()
    }

    /// After how many nodes a search does well to plan, if it ever does.
    pub fn needs_stairs_after(&self) -> Option<u32> {
        let contours = Contours::of(self.view);
        let [lowest, highest] = self.goals.heights.map(|height| contours.tier_at(height));
        let tiles = self.tiles().area().min(self.view.graph.slots.len() as u64);
        let climbs = !(lowest..=highest).contains(&contours.tier_at(self.start.height()));
        (climbs && self.heuristic.most_saved().is_finite())
            .then(|| LEAST_EXPANDED + (tiles / TILES_A_NODE) as u32)
    }
}

/// The outermost columns of some tiles.
fn sides_of(tiles: CellRect) -> [CellRect; 4] {
    let (min, max) = (CellRect::of_tile(tiles.min).min, CellRect::of_tile(tiles.max).max);
    [
        CellRect { min, max: max.with_x(min.x) },
        CellRect { min, max: max.with_y(min.y) },
        CellRect { min: min.with_x(max.x), max },
        CellRect { min: min.with_y(max.y), max },
    ]
}

/// Never too high, but it may drop sharply behind a crossing. Points are in cells from the start.
#[derive(Default)]
pub struct Stairs {
    contours: Contours,
    measure: Measure,
    least_cost: f32,
    saving: f32,
    origin: IVec2,
    /// The tiles that it knows.
    area: CellRect,
    /// The lowest and the highest tier of the goals.
    goal_tiers: [i32; 2],
    lowest_tier: i32,
    /// For each tier from that up, the crossings of the next contour on the way to the goals.
    tiers: Vec<Range<usize>>,
    crossings: Vec<Crossing>,
    /// For each tier, where the contour above it can be crossed. Kept for its memory.
    found: Vec<Vec<CellRect>>,
}

impl Stairs {
    pub fn clear(&mut self) {
        self.crossings.clear();
    }

    #[inline(always)]
    pub fn is_planned(&self) -> bool {
        !self.crossings.is_empty()
    }

    pub fn plan(&mut self, aim: &Aim, measure: Measure) {
        let Aim { view, start, goals, heuristic } = *aim;
        (self.contours, self.measure, self.origin) = (Contours::of(view), measure, start.column());
        (self.least_cost, self.saving) = (view.graph.least_cost(), heuristic.most_saved());
        self.area = aim.tiles();
        self.goal_tiers = goals.heights.map(|height| self.contours.tier_at(height));
        let ([lowest, highest], own) = (self.goal_tiers, self.contours.tier_at(start.height()));
        self.lowest_tier = lowest.min(own) - SPARE_CONTOURS;
        let count = highest.max(own) + SPARE_CONTOURS - self.lowest_tier;
        self.clear();
        if count > MOST_CONTOURS {
            return;
        }
        self.found.resize_with(self.found.len().max(count as usize), Vec::new);
        self.found.iter_mut().for_each(Vec::clear);
        self.tiers.clear();
        self.tiers.resize(count as usize + 1, 0..0);
        self.find_crossings(aim);

        let [lowest, highest] = self.goal_tiers.map(|tier| (tier - self.lowest_tier) as usize);
        for tier in (0..lowest).rev() {
            self.tiers[tier] = self.add_contour(tier, self.tiers[tier + 1].clone(), goals.columns);
        }
        for tier in highest + 1..self.tiers.len() {
            self.tiers[tier] =
                self.add_contour(tier - 1, self.tiers[tier - 1].clone(), goals.columns);
        }
    }

    fn find_crossings(&mut self, Aim { view, start, .. }: &Aim) {
        let (graph, contours, area) = (view.graph, self.contours, self.area);
        let region = (graph.links.tiles.len() == 0).then(|| graph.region(*start));
        // The lowest and the highest tier in which a route can leave the area, or come back.
        let mut exits = [i32::MAX, i32::MIN];
        let mut add_exit = |tier: i32| exits = [exits[0].min(tier), exits[1].max(tier)];
        for (coord, Slot { tile, regions, .. }) in graph.slots.within(area) {
            if !area.grown(-1).contains(coord) {
                add_exit(contours.tier_at(tile.floors.lowest));
                add_exit(contours.tier_at(tile.floors.highest));
            }
            for ramp in view.ramps_of(tile) {
                if region.is_none_or(|region| regions[ramp.piece as usize] == region) {
                    self.add_crossing([ramp.contour - 1, ramp.contour], ramp.columns, true);
                }
            }
            for hop in graph.links.tiles.get(coord).into_iter().flat_map(|hops| &hops.cheapest) {
                let ends = [hop.from, hop.to];
                let tiers = ends.map(|end| contours.tier_at(graph.cell(end).height()));
                if ends.iter().any(|end| !area.contains(tile_of(end.column))) {
                    tiers.into_iter().for_each(&mut add_exit);
                }
                self.add_crossing(tiers, CellRect::single(hop.from.column), false);
            }
        }
        if exits[0] < exits[1] {
            sides_of(area).into_iter().for_each(|side| self.add_crossing(exits, side, true));
        }
    }

    /// Notes a way from one tier to another, for each contour that it crosses towards the goals.
    fn add_crossing(&mut self, [from, to]: [i32; 2], columns: CellRect, is_two_way: bool) {
        let tiers = self.lowest_tier..self.lowest_tier + self.tiers.len() as i32 - 1;
        for below in from.min(to).max(tiers.start)..from.max(to).min(tiers.end) {
            let known = &mut self.found[(below - tiers.start) as usize];
            if (is_two_way || (from < to) == (below < self.goal_tiers[0]))
                && known.len() <= MOST_CROSSINGS
                && known.last() != Some(&columns)
            {
                known.push(columns);
            }
        }
    }

    /// Prices the crossings of the contour above a tier, after which come the `next` ones.
    fn add_contour(&mut self, tier: usize, next: Range<usize>, goal: CellRect) -> Range<usize> {
        if !(1..=MOST_CROSSINGS).contains(&self.found[tier].len()) {
            return next;
        }
        let (first, origin) = (self.crossings.len(), self.origin);
        let corners = |of: CellRect| [of.min, of.max].map(|corner| (corner - origin).as_vec2());
        let goal = [Crossing { corners: corners(goal), rest: 0.0 }];
        for [min, max] in self.found[tier].iter().copied().map(corners) {
            let by = |next: &Crossing| {
                let gap = (next.corners[0] - max).max(min - next.corners[1]).max(Vec2::ZERO);
                next.rest + self.measure.price(Points::splat(gap), self.least_cost).x
            };
            let next = if next.is_empty() { &goal } else { &self.crossings[next.clone()] };
            let rest = next.iter().map(by).fold(f32::MAX, f32::min);
            self.crossings.push(Crossing { corners: [min, max], rest });
        }
        first..self.crossings.len()
    }

    /// The tier of whichever of two floors, or of those between, is nearest to the goals.
    /// Outside the area, that of the goals: there may be other stairs.
    #[inline(always)]
    pub fn tier_between(&self, tile: &Tile, nodes: [u32; 2]) -> i32 {
        if !self.area.contains(tile.coord) {
            return self.goal_tiers[0];
        }
        let heights = [tile.floors.heights.get(nodes[0]), tile.floors.heights.get(nodes[1])];
        let (one, other) = (self.contours.tier_at(heights[0]), self.contours.tier_at(heights[1]));
        self.goal_tiers[0].clamp(one.min(other), one.max(other))
    }

    #[inline(always)]
    fn crossings_from(&self, tier: i32) -> &[Crossing] {
        let nth = (tier - self.lowest_tier).clamp(0, self.tiers.len() as i32 - 1);
        &self.crossings[self.tiers[nth as usize].clone()]
    }

    #[inline(always)]
    fn costs_by(&self, crossing: &Crossing, points: Points) -> Vec4 {
        crossing.rest + self.measure.price(points.gap_from(crossing.corners), self.least_cost)
    }

    /// The least cost from points in one tier by way of the stairs, or zero if they need take none.
    #[inline(always)]
    pub fn estimates(&self, tier: i32, points: Points) -> Vec4 {
        let costs =
            self.crossings_from(tier).iter().map(|crossing| self.costs_by(crossing, points));
        costs.reduce(Vec4::min).map_or(Vec4::ZERO, |least| least - self.saving)
    }

    /// The same for points that each have their own tier.
    #[inline(always)]
    pub fn estimates_across(&self, tiers: IVec4, points: Points) -> Vec4 {
        let mut estimates = self.estimates(tiers.x, points);
        for lane in (1..LANES).filter(|lane| tiers[*lane] != tiers.x) {
            estimates[lane] = in_lane(self.estimates(tiers[lane], points), lane);
        }
        estimates
    }

    #[inline]
    pub fn estimate_at(&self, cell: CellRef) -> f32 {
        let point = (cell.column() - self.origin).as_vec2();
        self.estimates(self.tier_between(cell.tile, [cell.node; 2]), Points::splat(point)).x
    }

    /// The nearest point of the crossing that the estimate from `point` counts on.
    #[inline]
    pub fn next_crossing(&self, tier: i32, point: Vec2) -> Option<Vec2> {
        let cost = |crossing: &&Crossing| self.costs_by(crossing, Points::splat(point)).x.to_bits();
        let [min, max] = self.crossings_from(tier).iter().min_by_key(cost)?.corners;
        Some(point.max(min).min(max))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{
        Floor, Grid, Link, PathQuery, SearchMode,
        fixtures::*,
        search::{goal_set::GoalSet, heuristic::Heuristic},
    };

    /// Decks 4 m apart with scattered pillars. Beside them a ramp of 16 cells leads up from each, and
    /// starts at that deck's `x` of `ramps`.
    fn building(size: IVec2, ramps: &[i32]) -> Grid {
        edited(&field(1, 1, |_, _| '.'), |edit| {
            rect((0, 0), (size.x - 1, size.y - 1)).cells().try_for_each(|column| {
                let mut random = fastrand::Rng::with_seed((column.x * 999 + column.y) as u64);
                let decks = (0..=ramps.len()).map(|deck| 4.0 * deck as f32);
                let heights: Vec<f32> = match column.y {
                    0 => (decks.zip(ramps))
                        .filter(|(_, x)| (0..=16).contains(&(column.x - *x)))
                        .map(|(deck, x)| deck + (column.x - x) as f32 / 4.0)
                        .collect(),
                    1 | 2 => decks.collect(),
                    _ => decks
                        .filter(|_| column.x % 2 == 0 || column.y % 2 == 0 || random.u8(..4) > 0)
                        .collect(),
                };
                edit.set_column(column, &Vec::from_iter(heights.into_iter().map(Floor::at)))
            })
        })
    }

    /// Checks the estimate from every floor against the true cost, which is the same both ways.
    /// Returns that from `start`.
    #[track_caller]
    fn checked_estimate(grid: &Grid, start: Vec3, goal: Vec3) -> f32 {
        let (view, mut goals, mut stairs) = (view(grid), GoalSet::default(), Stairs::default());
        let floor = |point: Vec3| view.snap(point).unwrap().cell;
        goals.insert(floor(goal));
        let heuristic = Heuristic::new(view.graph, floor(start).column(), goals.columns);
        let aim = Aim { view: &view, start: floor(start), goals: &goals, heuristic: &heuristic };
        stairs.plan(&aim, Measure::new(&view.graph.metric, false));
        for (cell, cost) in dijkstra(grid, goal) {
            let point = grid.default_view().cell_info(cell).unwrap().position;
            let estimate = stairs.estimate_at(floor(point));
            assert!(estimate <= cost + 1e-2, "{estimate} is over {cost} from {point}");
        }
        stairs.estimate_at(floor(start))
    }

    #[test]
    fn the_estimate_counts_the_way_to_each_ramp_and_back() {
        let grid = building(IVec2::new(100, 6), &[80, 2]);
        let ends = [at(50, 2), at(50, 2).with_y(8.0)];
        for [start, goal] in [ends, [ends[1], ends[0]]] {
            let best = unsmoothed(&grid, start, goal, SearchMode::Exact).cost();
            assert!(best > 170.0 && checked_estimate(&grid, start, goal) > 0.85 * best);
        }
    }

    #[test]
    fn ladders_and_teleporters_lower_the_estimate_as_far_as_they_help() {
        let grid = building(IVec2::new(100, 6), &[80, 2]);
        let (start, goal) = (at(50, 2), at(50, 2).with_y(8.0));
        let by = |from: Vec3, to: Vec3, cost: f32| {
            checked_estimate(
                &with_links(&grid, [Link::two_way(from, to).with_cost(cost)]),
                start,
                goal,
            )
        };
        assert_near(by(at(40, 2), at(40, 2).with_y(8.0), 8.0), 20.0);
        assert!((100.0..150.0).contains(&by(at(50, 2), at(80, 2), 0.0)));
    }

    #[test]
    fn stairs_outside_the_area_are_allowed_for() {
        for ramps in [&[420][..], &[420, 30], &[30, 420], &[270, 420]] {
            let grid = building(IVec2::new(440, 3), ramps);
            let top = at(5, 2).with_y(4.0 * ramps.len() as f32);
            assert!(checked_estimate(&grid, at(5, 2), top) > 400.0, "{ramps:?}");
            checked_estimate(&grid, top, at(5, 2));
        }
    }

    #[test]
    fn a_valley_outside_the_area_is_no_reason_to_take_the_stairs_inside() {
        // Along the first row a ramp leads up to a ridge, which dips far away.
        let height = |x: i32| match x {
            ..400 => (x as f32 / 4.0).min(4.0),
            _ => ((x - 420).abs() as f32 / 4.0).min(4.0),
        };
        let grid = edited(&field(1, 1, |_, _| '.'), |edit| {
            (0..440).try_for_each(|x| edit.set_cell(IVec2::new(x, 0), Some(Floor::at(height(x)))))
        });
        checked_estimate(&grid, at(0, 0), at(60, 0).with_y(4.0));
    }

    #[test]
    fn a_search_for_the_floor_overhead_is_optimal_and_does_not_flood_its_own() {
        let grid = building(IVec2::new(120, 120), &[100]);
        let (start, goal) = (at(60, 60), at(60, 60).with_y(4.0));
        let best = dijkstra(&grid, start)[&grid.default_view().cell_at(goal).unwrap()];
        // With a shortcut that saves more than the whole walk, the stairs say nothing.
        let free = [0.0, 4.0].map(|height| {
            Link::one_way(at(0, 118).with_y(height), at(118, 118).with_y(height)).with_cost(0.0)
        });
        let (query, blind) =
            (PathQuery::new(start, goal).with_smooth(false), with_links(&grid, free));
        let report = grid.default_view().search(&query);
        assert_near(report.result.unwrap().cost(), best.into());
        let flooded = blind.default_view().search(&query).expanded;
        assert!(3 * report.expanded < flooded, "{} against {flooded}", report.expanded);
    }

    #[test]
    fn every_mode_finds_its_way_between_random_floors() {
        let grid = building(IVec2::new(150, 70), &[120, 5, 70]);
        let (view, mut random) = (grid.default_view(), fastrand::Rng::with_seed(1));
        let start = at(90, 40).with_y(4.0);
        let mut costs = Vec::from_iter(dijkstra(&grid, start));
        costs.sort_by(|a, b| a.1.total_cmp(&b.1));
        for _ in 0..100 {
            let (cell, best) = costs[random.usize(..costs.len())];
            let goal = view.cell_info(cell).unwrap().position;
            let [exact, fast] = [SearchMode::Exact, SearchMode::Fast]
                .map(|mode| unsmoothed(&grid, start, goal, mode));
            assert!((exact.cost() - best).abs() < 1e-2, "{goal}: {} is not {best}", exact.cost());
            assert!(view.is_path_open(&fast) && fast.cost() <= 1.1 * best, "{goal}: {fast:?}");
        }
    }
}
