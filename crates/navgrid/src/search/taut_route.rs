//! The shortest route through a row of polygons, which reads no cell between its corners.

use glam::IVec2;

use super::{frontier::Corner, funnel::Funnel};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        mesh::Portal,
        tile::Tile,
    },
    lattice::{coords::layer_of, direction::STEPS, rect::CellRect},
};

/// A route that is led from polygon to polygon.
#[derive(Default)]
pub struct TautRoute {
    funnel: Funnel,
    /// The first and last floor by which it came into the polygon at hand, and the way that it came.
    entry: [CellKey; 2],
    ahead: IVec2,
    /// Each with its place along the way, and its side.
    notches: Vec<(i32, usize, CellKey)>,
}

impl TautRoute {
    /// Goes on from a floor that it did not walk to.
    pub fn start_at(&mut self, corner: Corner) {
        self.funnel.start_at(corner);
        (self.entry, self.ahead) = ([corner.key; 2], IVec2::ZERO);
    }

    pub fn walk_to(&mut self, tile: &Tile, polygon: u32, floor: CellKey) {
        self.pass_notches(tile, polygon, CellRect::single(floor.column));
        self.funnel.pin(floor);
    }

    /// Leaves a polygon by a portal: anywhere along it, or so many cells from its first end.
    pub fn pass(&mut self, tile: &Tile, polygon: u32, portal: &Portal, place: Option<u32>) {
        let direction = portal.direction();
        let floors = |node: u32| {
            let near = CellRef { tile, node }.key();
            [
                near,
                CellKey {
                    column: near.column + STEPS[direction],
                    layer: layer_of(tile.beside(node, direction)),
                },
            ]
        };
        let (first, last) = (portal.node(0), portal.node(1));
        if let Some(cells) = place.or((first == last).then_some(0)) {
            let [near, far] = floors(tile.node_along(portal, cells));
            self.walk_to(tile, polygon, near);
            return self.start_at(Corner::walked(far));
        }
        let ends = [floors(first), floors(last)];
        self.pass_notches(
            tile,
            polygon,
            CellRect { min: ends[0][0].column, max: ends[1][0].column },
        );
        let left = portal.left_end();
        for (left, right) in ends[left].into_iter().zip(ends[1 - left]) {
            self.funnel.add(0, left);
            self.funnel.add(1, right);
        }
        (self.entry, self.ahead) = ([ends[0][1], ends[1][1]], STEPS[direction]);
    }

    /// Moves the corners to `corners`, from the end back.
    pub fn finish(&mut self, corners: &mut Vec<Corner>) {
        corners.extend(self.funnel.corners.drain(..).rev());
    }

    /// Only a notch that reaches into the box round the entry and the exit can be in the way.
    fn pass_notches(&mut self, tile: &Tile, polygon: u32, exit: CellRect) {
        // The funnel cannot tell left from right behind its last portal. A way that turns back
        // goes round that portal's end, so it starts afresh there.
        let depths = [exit.min, exit.max].map(|end| (end - self.entry[0].column).dot(self.ahead));
        if depths[0].max(depths[1]) <= 0 && depths[0].min(depths[1]) < 0 {
            let is_past_last = (exit.min - self.entry[0].column).dot(self.ahead.perp().abs()) > 0;
            self.entry = [self.entry[usize::from(is_past_last)]; 2];
            self.funnel.pin(self.entry[0]);
        }
        let entry = CellRect { min: self.entry[0].column, max: self.entry[1].column };
        let between = entry.union(exit);
        // The two lie apart along some axis, and the notches are met in order along that.
        let heading = match () {
            () if entry.max.y <= exit.min.y => IVec2::Y,
            () if exit.max.y <= entry.min.y => IVec2::NEG_Y,
            () if entry.max.x <= exit.min.x => IVec2::X,
            () => IVec2::NEG_X,
        };
        self.notches.clear();
        for notch in tile.mesh.notches.of(polygon) {
            let (column, outside) = (tile.column_of(notch.node), notch.outside.as_ivec2());
            let furthest = IVec2::select(outside.cmpgt(IVec2::ZERO), between.max, between.min);
            if ((furthest - column) * outside).min_element() > 0 {
                let place = 2 * heading.dot(column) + heading.dot(outside).max(0);
                let side = usize::from(heading.perp_dot(outside) > 0);
                self.notches.push((place, side, CellKey { column, layer: layer_of(notch.node) }));
            }
        }
        self.notches.sort_unstable_by_key(|(place, side, _)| (*place, *side));
        self.notches.iter().for_each(|(_, side, floor)| self.funnel.add(*side, *floor));
    }
}
