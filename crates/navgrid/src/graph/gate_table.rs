//! The gates of a grid, by id and by place. Every path and every walker asks what is near it.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use rpds::RedBlackTreeMapSync;
use smallvec::SmallVec;

use super::{
    gate::{Gate, GateId},
    view::GraphView,
};
use crate::lattice::{bounds::Bounds, panel::Panel, rect::CellRect, tile_table::TileTable};

/// Metres across the squares under which gates are filed.
const SQUARE: f32 = 8.0;

#[derive(Clone)]
struct Filed {
    id: GateId,
    /// Holds its doorway, its swing and its leaves.
    bounds: Bounds,
    gate: Arc<Gate>,
}

#[derive(Clone, Default)]
pub struct GateTable {
    gates: RedBlackTreeMapSync<GateId, Arc<Gate>>,
    squares: TileTable<Arc<[Filed]>>,
}

fn squares_of(gate: &Gate) -> impl Iterator<Item = IVec2> {
    gate.boxes().flat_map(|bounds| CellRect::touching(bounds, SQUARE).cells())
}

impl GateTable {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.gates.is_empty()
    }

    pub fn get(&self, id: GateId) -> Option<&Gate> {
        self.gates.get(&id).map(|gate| &**gate)
    }

    pub fn iter(&self) -> impl Iterator<Item = (GateId, &Gate)> {
        self.gates.iter().map(|(id, gate)| (*id, &**gate))
    }

    /// Adds, replaces or removes a gate, and returns what was there.
    pub fn set(&mut self, id: GateId, gate: Option<Arc<Gate>>) -> Option<Arc<Gate>> {
        let old = self.gates.get(&id).cloned();
        old.iter().flat_map(|old| squares_of(old)).for_each(|square| self.file(square, id, None));
        let Some(gate) = gate else {
            self.gates.remove_mut(&id);
            return old;
        };
        let bounds = gate.boxes().fold(gate.doorway.bounds(), Bounds::union);
        for square in squares_of(&gate) {
            self.file(square, id, Some(Filed { id, bounds, gate: gate.clone() }));
        }
        self.gates.insert_mut(id, gate);
        old
    }

    fn file(&mut self, square: IVec2, id: GateId, new: Option<Filed>) {
        let known = self.squares.get(square).into_iter().flat_map(|filed| filed.iter());
        let filed: Arc<[Filed]> =
            known.filter(|filed| filed.id != id).cloned().chain(new).collect();
        self.squares.set(square, Some(filed).filter(|filed| !filed.is_empty()));
    }

    /// The gates whose leaves or swing may meet a box, in an order that peers with other ids share.
    #[inline]
    pub fn near(&self, bounds: Bounds) -> SmallVec<[(GateId, &Gate); 4]> {
        let mut found = SmallVec::new();
        if !self.is_empty() {
            self.gather(bounds, &mut found);
        }
        found
    }

    fn gather<'t>(&'t self, bounds: Bounds, found: &mut SmallVec<[(GateId, &'t Gate); 4]>) {
        /// With more squares than this, those that hold gates are listed first.
        const FEW: u64 = 256;
        let add = |filed: &'t Arc<[Filed]>| {
            let near = filed.iter().filter(|filed| filed.bounds.intersects(bounds));
            found.extend(near.map(|filed| (filed.id, &*filed.gate)));
        };
        let squares = CellRect::touching(bounds, SQUARE);
        match squares.area() <= FEW {
            true => squares.cells().filter_map(|square| self.squares.get(square)).for_each(add),
            false => self.squares.within(squares).into_iter().map(|entry| entry.1).for_each(add),
        }
        found.sort_unstable_by_key(|(id, gate)| {
            (gate.doorway.center.to_array().map(f32::to_bits), *id)
        });
        found.dedup_by_key(|entry| entry.0);
    }

    fn any_leaf(&self, from: Vec3, to: Vec3, test: fn(&Panel, Vec3, Vec3) -> bool) -> bool {
        let near = self.near(Bounds::new(from.min(to), from.max(to)));
        near.iter().flat_map(|(_, gate)| &gate.leaves).any(|leaf| test(leaf, from, to))
    }

    /// Whether a line touches any leaf.
    pub fn meets_any(&self, from: Vec3, to: Vec3) -> bool {
        self.any_leaf(from, to, Panel::meets_line)
    }

    /// Whether a line runs through any leaf that holds neither of its ends.
    pub fn is_any_across(&self, from: Vec3, to: Vec3) -> bool {
        self.any_leaf(from, to, Panel::is_across)
    }
}

impl GraphView<'_> {
    /// Whether a leaf stands between a point and a body on `floor`, as a wall would.
    pub(crate) fn is_gate_between(&self, point: Vec3, floor: Vec3) -> bool {
        let knee = floor.y + self.profile().step + 0.02;
        self.grid.gates.is_any_across(point.with_y(point.y.max(knee)), floor.with_y(knee))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_is_found_once_and_only_where_it_now_is() {
        let gate = |x: f32| Some(Arc::new(Gate::new(Panel::new(Vec3::X * x, Vec3::splat(2.0)))));
        let mut table = GateTable::default();
        table.set(GateId(1), gate(0.0));
        let before = table.clone();
        table.set(GateId(1), gate(100.0));
        let count =
            |table: &GateTable, x: f32| table.near(Bounds::around(Vec3::X * x, Vec3::ONE)).len();
        assert_eq!([count(&before, 0.0), count(&table, 0.0), count(&table, 96.5)], [1, 0, 1]);
        assert_eq!(table.near(Bounds::EVERYWHERE).len(), 1);
        table.set(GateId(1), None);
        assert_eq!(table.squares.len(), 0);
    }
}
