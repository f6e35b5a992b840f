//! The shortest route through a row of polygons, which reads no cell between its corners.

use glam::IVec2;

use super::{frontier::Corner, funnel::Funnel};
use crate::{
    graph::{
        cell_ref::{CellKey, CellRef},
        mesh::Portal,
        tile::Tile,
    },
    lattice::{
        coords::layer_of,
        direction::{EAST, NORTH, direction_of},
        rect::CellRect,
    },
};

/// The stretch that two portals have in common: the near one first, each with its tile.
#[derive(Clone, Copy)]
pub struct Gate<'g>(pub [(&'g Tile, &'g Portal); 2]);

impl<'g> Gate<'g> {
    /// Its first and last place along its axis, from the tiles' corners.
    #[inline]
    pub fn span(&self) -> [i32; 2] {
        let [near, far] = self.0.map(|(_, portal)| portal.span());
        [near[0].max(far[0]), near[1].min(far[1])]
    }

    /// Which of its ends is on a walker's left.
    #[inline]
    pub fn left_end(&self) -> usize {
        usize::from(!matches!(self.0[0].1.direction(), EAST | NORTH))
    }

    /// The near and the far floor at one of its ends, or so many cells on from the first.
    #[inline]
    pub fn floors(&self, end: usize, cells: i32) -> [CellKey; 2] {
        let owner = usize::from(self.0[0].1.span()[end] != self.span()[end]);
        let ((tile, portal), other) = (self.0[owner], self.0[1 - owner].0);
        let along = direction_of(IVec2::AXES[portal.along()]);
        let node = (0..cells).fold(portal.ends[end], |node, _| tile.beside(node, along));
        let own = CellRef { tile, node }.key();
        let across = CellRef { tile: other, node: tile.beside(node, portal.direction()) }.key();
        if owner == 0 { [own, across] } else { [across, own] }
    }
}

/// A route that is led from polygon to polygon.
#[derive(Default)]
pub struct TautRoute {
    funnel: Funnel,
    /// The columns through which it came into the polygon at hand.
    entry: [IVec2; 2],
    /// Each with its place along the way, and its side.
    notches: Vec<(i32, usize, CellKey)>,
}

impl TautRoute {
    /// Goes on from a floor that it did not walk to.
    pub fn start_at(&mut self, corner: Corner) {
        self.funnel.start_at(corner);
        self.entry = [corner.key.column; 2];
    }

    pub fn walk_to(&mut self, tile: &Tile, polygon: u32, floor: CellKey) {
        self.pass_notches(tile, polygon, CellRect::single(floor.column));
        self.funnel.pin(floor);
    }

    /// Leaves a polygon by a gate: anywhere along it, or at a given place.
    pub fn pass(&mut self, gate: Gate, place: Option<i32>) {
        let ([first, last], (tile, portal)) = (gate.span(), gate.0[0]);
        if let Some(place) = place.or((first == last).then_some(first)) {
            let [near, far] = gate.floors(0, place - first);
            self.walk_to(tile, portal.polygon, near);
            return self.start_at(Corner::walked(far));
        }
        let ends = [0, 1].map(|end| gate.floors(end, 0));
        self.pass_notches(
            tile,
            portal.polygon,
            CellRect { min: ends[0][0].column, max: ends[1][0].column },
        );
        let (left, right) = (ends[gate.left_end()], ends[1 - gate.left_end()]);
        for (left, right) in left.into_iter().zip(right) {
            self.funnel.add(0, left);
            self.funnel.add(1, right);
        }
        self.entry = ends.map(|[_, far]| far.column);
    }

    /// Moves the corners to `corners`, from the end back.
    pub fn finish(&mut self, corners: &mut Vec<Corner>) {
        corners.extend(self.funnel.corners.drain(..).rev());
    }

    /// Only a notch that reaches into the box round the entry and the exit can be in the way.
    fn pass_notches(&mut self, tile: &Tile, polygon: u32, exit: CellRect) {
        let entry = CellRect { min: self.entry[0], max: self.entry[1] };
        let between = entry.union(exit);
        // The two lie apart along some axis, and the notches are met in order along that.
        let heading = match () {
            () if entry.max.y <= exit.min.y => IVec2::Y,
            () if exit.max.y <= entry.min.y => IVec2::NEG_Y,
            () if entry.max.x <= exit.min.x => IVec2::X,
            () => IVec2::NEG_X,
        };
        self.notches.clear();
        for notch in tile.mesh.notches(polygon) {
            let (column, outside) = (tile.column_of(notch.node), notch.outside());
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
