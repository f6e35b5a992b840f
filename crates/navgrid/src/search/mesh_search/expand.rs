//! One step of the search: into a polygon, and on to each way out of it.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use std::hint::select_unpredictable;

use glam::{IVec2, Vec2, Vec4};

use super::{CLOSED, MeshSearch};
use crate::{
    graph::{cell_ref::CellRef, mesh::Portal},
    lattice::{bits::bits_of, coords::TILE_SIDE, direction::STEPS},
    search::{
        cone::{Bend, Cone, crossings},
        mesh_memory::{Offer, Page, Visit, Way},
        points::{LANES, Points, in_lane},
    },
};

impl<'g> MeshSearch<'_, 'g> {
    /// Goes into the polygon behind an offer, and offers each way out of it.
    pub(super) fn expand(&mut self, index: u32) {
        let (visit, back) = self.enter(index);
        let own = self.expanded();
        match self.stairs.is_planned() {
            true => self.offer_portals_by_stairs(&visit, own, back),
            false => self.offer_portals::<false>(&visit, own, back),
        }
        self.memory.visits.push(visit);
        if self.pages[visit.page as usize].has_errands {
            self.visit_floors(own);
        }
    }

    /// Also returns the first end of the portal back, as the far side has it.
    #[inline(always)]
    fn enter(&mut self, index: u32) -> (Visit, IVec2) {
        let Offer { entry, parent, mut page, way, .. } = self.offers[index as usize];
        let Page { tile, corner, .. } = self.pages[page as usize];
        let mut cone = Cone::at(entry.point, entry.cost);
        let portal = match way {
            Way::Portal(portal) => portal,
            Way::Floor { node, .. } => {
                let polygon = tile.mesh.polygon_of.get(node);
                return (Visit { cone, offer: index, page, polygon }, IVec2::MIN);
            }
        };
        if !portal.changes_cost {
            let (parent, left) = (&self.memory.visits[parent as usize], portal.left_end());
            let cost_of = self.pricing(tile.mesh.polygons[parent.polygon as usize].cost);
            let end = |end: usize| corner + portal.end(end).as_vec2() / 2.0;
            cone = parent.cone.through([end(left), end(1 - left)], cost_of);
        }
        let mut back = portal.end(0);
        if portal.leaves_tile() {
            let step = STEPS[portal.direction()];
            page = self.page(tile.coord + step);
            back -= step * 2 * TILE_SIDE;
        }
        (Visit { cone, offer: index, page, polygon: portal.far }, back)
    }

    /// Which portals are worth an offer cannot be predicted, so several are weighed at once, and
    /// only the offers take a branch.
    #[inline(always)]
    pub(super) fn offer_portals<const BY_STAIRS: bool>(
        &mut self,
        visit: &Visit,
        parent: u32,
        back: IVec2,
    ) {
        let &Visit { ref cone, page, polygon, offer } = visit;
        let Page { tile, seams, first_slot, corner, has_errands } = self.pages[page as usize];
        let cost = tile.mesh.polygons[polygon as usize].cost;
        let (cost_of, dearness) = (self.pricing(cost), cost / self.least_cost);
        let [min, max] = self.target_from(self.offers[offer as usize].entry.point);
        let (tier, stairs) = if BY_STAIRS { self.bearings(visit) } else { (None, None) };
        let goal = Points::splat(stairs.unwrap_or(min.midpoint(max)));
        let (from, back) = (cone.bends_before(goal).points, Points::splat(back.as_vec2()));

        let (inner, outer) = (tile.mesh.portals.range(polygon), seams.range(polygon));
        let first_slot = first_slot as usize + inner.start + outer.start;
        let (inner, outer) = (&tile.mesh.portals.items[inner], &seams.items[outer]);
        let count = inner.len() + outer.len();
        for batch in (0..count).step_by(LANES) {
            let portal = |lane: usize| {
                let nth = (batch + lane).min(count - 1);
                let among_outer = (outer, nth.wrapping_sub(inner.len()));
                let (list, nth) =
                    select_unpredictable(nth < inner.len(), (inner, nth), among_outer);
                &list[nth]
            };
            let portals = [portal(0), portal(1), portal(2), portal(3)];
            let coordinate = |nth: u32| Portal::coordinates(portals, nth).as_vec4();
            let first = Points { x: coordinate(0), z: coordinate(1) };
            let last = Points { x: coordinate(2), z: coordinate(3) };
            let is_real =
                Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat((count - batch) as i32 as f32));
            let is_back = is_real & first.x.cmpeq(back.x) & first.z.cmpeq(back.z);

            let ends = [first * 0.5 + corner, last * 0.5 + corner];
            let points = crossings(ends, from, self.aims(ends, goal), dearness);
            let (costs, mut estimates) = (cone.costs_to(points, cost_of), self.estimates(points));
            if BY_STAIRS {
                estimates = estimates.max(self.estimates_by_stairs((tile, tier), portals, points));
            }
            let (totals, priorities) = (costs + estimates, costs + estimates * self.weight);

            let slots = &mut self.memory.totals[first_slot + batch..][..LANES];
            let known = Vec4::select(is_back, Vec4::splat(CLOSED), Vec4::from_slice(slots));
            let is_better = is_real & totals.cmplt(known);
            Vec4::select(is_better, totals, known).write_to_slice(slots);
            let dead_ends = (0..LANES).map(|lane| u32::from(portals[lane].is_dead_end) << lane);
            let unwanted = if has_errands { 0 } else { dead_ends.sum() };
            for lane in bits_of(is_better.bitmask() & !unwanted).map(|lane| lane % LANES) {
                self.enqueue(
                    in_lane(priorities, lane),
                    Offer {
                        entry: Bend { point: points.get(lane), cost: in_lane(costs, lane) },
                        total: in_lane(totals, lane),
                        parent,
                        page,
                        slot: (first_slot + batch + lane) as u32,
                        way: Way::Portal(portals[lane]),
                    },
                );
            }
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, priority: f32, offer: Offer<'g>) {
        self.memory.queue.push(priority, self.offers.len() as u32);
        self.offers.push(offer);
    }

    #[inline(always)]
    fn column_at(&self, point: Vec2) -> IVec2 {
        point.as_ivec2() + self.aim.start.column()
    }

    /// The corners of the box to make for from a point.
    #[inline(always)]
    fn target_from(&self, point: Vec2) -> [Vec2; 2] {
        if !self.aim.heuristic.has_parts() {
            return self.target;
        }
        let part = self.aim.heuristic.nearest_part(self.column_at(point));
        [part.min, part.max].map(|corner| (corner - self.aim.start.column()).as_vec2())
    }

    /// What to make for from each portal: the goal, or a shortcut to it.
    #[inline(always)]
    fn aims(&self, [first, last]: [Points; 2], goal: Points) -> Points {
        if !self.aim.heuristic.has_shortcuts() {
            return goal;
        }
        Points::from(std::array::from_fn(|lane| {
            let middle = self.column_at(first.get(lane).midpoint(last.get(lane)));
            let shortcut = self.aim.heuristic.shortcut_from(middle);
            shortcut.map_or(goal.get(lane), |column| (column - self.aim.start.column()).as_vec2())
        }))
    }

    /// The cost that is left from each point.
    #[inline(always)]
    pub(super) fn estimates(&self, points: Points) -> Vec4 {
        let gaps = match self.aim.heuristic.has_parts() {
            false => points.gap_from(self.target),
            true => Points::from(std::array::from_fn(|lane| {
                points.gap_from(self.target_from(points.get(lane))).get(lane)
            })),
        };
        let direct = self.pricing(self.least_cost)(gaps);
        if !direct.cmpgt(Vec4::splat(self.aim.heuristic.by_any_shortcut() as f32)).any() {
            return direct;
        }
        Vec4::from_array(std::array::from_fn(|lane| {
            self.aim.heuristic.with_shortcuts(direct[lane], self.column_at(points.get(lane)))
        }))
    }

    /// The costs of lines over ground of one cost.
    #[inline(always)]
    fn pricing(&self, cost: f32) -> impl Fn(Points) -> Vec4 + Copy + use<> {
        let measure = self.measure;
        move |deltas| measure.price(deltas, cost)
    }

    /// Looks at the goals and the links' ends in a polygon.
    fn visit_floors(&mut self, index: u32) {
        let Visit { cone, page, polygon, .. } = self.memory.visits[index as usize];
        let (graph, tile, origin) =
            (self.graph, self.pages[page as usize].tile, self.aim.start.column());
        let cost_of = self.pricing(tile.mesh.polygons[polygon as usize].cost);
        let reach = |node: u32| {
            (tile.mesh.polygon_of.get(node) == polygon).then(|| {
                let floor = CellRef { tile, node }.key();
                (cone.costs_to(Points::splat((floor.column - origin).as_vec2()), cost_of).x, floor)
            })
        };
        for (cost, floor) in self.aim.goals.nodes_in(tile.coord).filter_map(reach) {
            if self.best.is_none_or(|best| cost < best.0) {
                self.best = Some((cost, index, floor));
            }
        }
        for (cost, floor) in tile.link_ends.iter().copied().filter_map(reach) {
            for (number, hop) in graph.links.leaving(floor) {
                let point = (hop.to.column - origin).as_vec2();
                let entry = Bend { point, cost: cost + hop.cost as f32 };
                self.offer_landing(entry, index, graph.cell(hop.to), number);
            }
        }
    }

    /// Queues the way by a link's hop if it is the best so far to that end.
    fn offer_landing(&mut self, entry: Bend, parent: u32, end: CellRef, hop: u32) {
        let (CellRef { tile, node }, page) = (end, self.page(end.tile.coord));
        let Page { seams, first_slot, .. } = self.pages[page as usize];
        let nth = tile.link_ends.partition_point(|end| *end < node);
        let slot = first_slot + (tile.mesh.portals.items.len() + seams.items.len() + nth) as u32;
        let mut estimate = self.estimates(Points::splat(entry.point)).x;
        if self.stairs.is_planned() {
            estimate = estimate.max(self.stairs.estimate_at(end));
        }
        let (total, known) = (entry.cost + estimate, &mut self.memory.totals[slot as usize]);
        if total < *known {
            *known = total;
            self.enqueue(
                entry.cost + estimate * self.weight,
                Offer { entry, total, parent, page, slot, way: Way::Floor { node, hop } },
            );
        }
    }
}
