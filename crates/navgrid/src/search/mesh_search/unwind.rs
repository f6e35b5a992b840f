//! From the polygons that a search has visited back to a route.

use super::MeshSearch;
use crate::{
    graph::cell_ref::CellKey,
    search::{
        frontier::{Corner, NONE},
        mesh_memory::Way,
    },
};

impl MeshSearch<'_, '_> {
    /// The way to the floor nearest to the goals, of those on the rims of the polygons expanded.
    pub(super) fn unwind_nearest(&mut self, corners: &mut Vec<Corner>) {
        let walked = self.offers.iter().filter(|offer| matches!(offer.way, Way::Portal(_)));
        let entered = (0..)
            .zip(&self.memory.visits)
            .map(|(index, visit)| (index, &self.offers[visit.offer as usize]));
        let landed = entered.filter(|(_, offer)| matches!(offer.way, Way::Floor { .. }));
        let floors = landed
            .chain(walked.map(|offer| (offer.parent, offer)))
            .map(|(visit, offer)| (visit, self.floor_of(offer)));
        let gap = |(_, floor): &(u32, CellKey)| {
            self.aim.goals.columns.gap_to(floor.column).as_i64vec2().length_squared()
        };
        let (visit, floor) = floors.min_by_key(gap).unwrap_or((0, self.aim.start.key()));
        self.unwind(visit, floor, corners);
    }

    /// Pulls the way to a floor of a visit's polygon taut.
    pub(super) fn unwind(&mut self, last: u32, end: CellKey, corners: &mut Vec<Corner>) {
        let (mut route, mut way) =
            (std::mem::take(&mut self.memory.route), std::mem::take(&mut self.memory.way));
        let (visits, offers) = (&self.memory.visits, &self.offers);
        let parent = |index: &u32| {
            Some(offers[visits[*index as usize].offer as usize].parent)
                .filter(|parent| *parent != NONE)
        };
        way.extend(std::iter::successors(Some(last), parent));
        let (mut tile, mut polygon) = (self.aim.start.tile, 0);
        for visit in way.drain(..).rev().map(|index| &visits[index as usize]) {
            let offer = &offers[visit.offer as usize];
            match offer.way {
                Way::Floor { hop, .. } => {
                    let key = self.floor_of(offer);
                    if hop != NONE {
                        route.walk_to(tile, polygon, self.graph.links.hop_into(key, hop).from);
                    }
                    route.start_at(Corner { key, hop });
                }
                Way::Portal(portal) => {
                    route.pass(
                        tile,
                        polygon,
                        portal,
                        portal.changes_cost.then(|| self.place_of(offer, portal)),
                    );
                }
            }
            (tile, polygon) = (self.pages[visit.page as usize].tile, visit.polygon);
        }
        route.walk_to(tile, polygon, end);
        route.finish(corners);
        (self.memory.route, self.memory.way) = (route, way);
    }
}
