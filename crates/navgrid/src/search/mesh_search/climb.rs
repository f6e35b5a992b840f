//! The part of the search that minds the stairs, once it is clear that the way is not simple.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use glam::{IVec2, IVec4, Vec2, Vec4};

use super::{MeshSearch, weight_for};
use crate::{
    graph::{cell_ref::CellRef, mesh::Portal, tile::Tile},
    search::{
        mesh_memory::{Visit, Way},
        points::{LANES, Points},
    },
};

impl<'g> MeshSearch<'_, 'g> {
    /// Plans the stairs, and weighs the waiting offers anew.
    #[inline(never)]
    pub(super) fn plan_stairs(&mut self) {
        self.stairs.plan(&self.aim, self.measure);
        if !self.stairs.is_planned() {
            return;
        }
        let cells = self.stairs.estimate_at(self.aim.start)
            / self.least_cost
            / self.graph.metric.straight as f32;
        self.weight = self.weight.max(weight_for(cells));
        self.memory.queue.clear();
        // The first offer is the start, which has no slot.
        for index in 1..self.offers.len() {
            let offer = self.offers[index];
            if self.memory.totals[offer.slot as usize] != offer.total {
                continue;
            }
            let (tile, point) = (self.pages[offer.page as usize].tile, offer.entry.point);
            let by_stairs = match offer.way {
                Way::Portal(portal) => {
                    self.stairs.estimates(self.tier_of(tile, portal), Points::splat(point)).x
                }
                Way::Floor { node, .. } => self.stairs.estimate_at(CellRef { tile, node }),
            };
            let estimate = self.estimates(Points::splat(point)).x.max(by_stairs);
            let total = offer.entry.cost + estimate;
            (self.offers[index].total, self.memory.totals[offer.slot as usize]) = (total, total);
            self.memory.queue.push(offer.entry.cost + estimate * self.weight, index as u32);
        }
    }

    /// Out of line, so that the usual search stays small.
    #[inline(never)]
    pub(super) fn offer_portals_by_stairs(&mut self, visit: &Visit, parent: u32, back: IVec2) {
        self.offer_portals::<true>(visit, parent, back);
    }

    #[inline(always)]
    fn tier_of(&self, tile: &Tile, portal: &Portal) -> i32 {
        self.stairs.tier_between(tile, [portal.node(0), portal.node(1)])
    }

    /// The estimates from points on portals of a polygon, which is in `tier` unless it slopes.
    #[inline(always)]
    pub(super) fn estimates_by_stairs(
        &self,
        (tile, tier): (&'g Tile, Option<i32>),
        portals: [&Portal; LANES],
        points: Points,
    ) -> Vec4 {
        match tier {
            Some(tier) => self.stairs.estimates(tier, points),
            None => {
                let mut tiers = IVec4::ZERO;
                (0..LANES).for_each(|lane| tiers[lane] = self.tier_of(tile, portals[lane]));
                self.stairs.estimates_across(tiers, points)
            }
        }
    }

    /// The tier of a visit's polygon if it has only one, and the stairs to make for from it.
    #[inline(always)]
    pub(super) fn bearings(&self, visit: &Visit) -> (Option<i32>, Option<Vec2>) {
        let (tile, offer) =
            (self.pages[visit.page as usize].tile, &self.offers[visit.offer as usize]);
        let node = match offer.way {
            Way::Portal(portal) => {
                self.pages[offer.page as usize].tile.beside(portal.node(0), portal.direction())
            }
            Way::Floor { node, .. } => node,
        };
        let tier = self.stairs.tier_between(tile, [node; 2]);
        let piece = tile.mesh.polygons[visit.polygon as usize].piece;
        let slopes = self.aim.view.ramps_of(tile).iter().any(|ramp| ramp.piece == piece);
        ((!slopes).then_some(tier), self.stairs.next_crossing(tier, offer.entry.point))
    }
}
