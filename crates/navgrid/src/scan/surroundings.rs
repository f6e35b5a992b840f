//! One profile's floors round a tile, read before there is a graph of them.

use std::sync::Arc;

use glam::{IVec2, Vec3};

use crate::{
    floors::layers::{Floors, pass},
    lattice::{
        coords::{center_of, node_of, tile_of},
        direction::{Direction, STEPS, STRAIGHT_MOVES, directions_in, opposite},
        rect::CellRect,
        tile_table::TileTable,
    },
    settings::grid::GridSettings,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub column: IVec2,
    pub layer: u32,
    pub height: f32,
    pub passes: u8,
}

impl Spot {
    /// Whether a body stands at its very centre.
    pub fn is_roomy(self) -> bool {
        self.passes & pass::NUDGED == 0
    }

    pub fn feet(self, cell_size: f32) -> Vec3 {
        let center = center_of(self.column, cell_size);
        Vec3::new(center.x, self.height, center.y)
    }
}

pub struct Surroundings<'f> {
    area: CellRect,
    tiles: Vec<Option<&'f Floors>>,
    profile: usize,
    /// The most that the ground rises from one cell to the next.
    pub rise: f32,
}

impl<'f> Surroundings<'f> {
    pub fn new(
        floors: &'f TileTable<Arc<Floors>>,
        columns: CellRect,
        settings: &GridSettings,
        profile: usize,
    ) -> Self {
        let body = &settings.profiles[profile];
        let area = columns.tiles();
        let tiles = area.cells().map(|tile| floors.get(tile).map(|floors| &**floors)).collect();
        Self { area, tiles, profile, rise: body.step + settings.cell_size * body.gradient() }
    }

    /// The highest walkable floor of a column that passes a test.
    #[inline(always)]
    pub fn highest(&self, column: IVec2, test: impl Fn(Spot) -> bool) -> Option<Spot> {
        let tile = tile_of(column);
        let floors = self.area.contains(tile).then(|| self.tiles[self.area.index(tile)])??;
        let packed = floors.passes(self.profile);
        for layer in (0..floors.layers).rev() {
            let node = node_of(column, layer);
            let passes = packed.get(node);
            if passes & pass::WALKABLE != 0 {
                let spot = Spot { column, layer, height: floors.heights.get(node), passes };
                if test(spot) {
                    return Some(spot);
                }
            }
        }
        None
    }

    #[inline]
    pub fn below(&self, column: IVec2, top: f32) -> Option<Spot> {
        self.highest(column, |spot| spot.height <= top)
    }

    /// The floor one straight step away, if the body can take that step.
    #[inline]
    pub fn step(&self, from: Spot, direction: Direction) -> Option<Spot> {
        let leads_back = |spot: Spot| {
            spot.passes >> opposite(direction) & 1 != 0
                && (spot.height - from.height).abs() <= self.rise
        };
        (from.passes >> direction & 1 != 0)
            .then(|| self.highest(from.column + STEPS[direction], leads_back))?
    }

    /// Whether one floor can be walked to from another, going at most `detour` cells out of the way.
    pub fn is_short_walk(&self, from: Spot, to: Spot, detour: i32) -> bool {
        let area = CellRect::single(from.column).union(CellRect::single(to.column)).grown(detour);
        let mut seen = vec![0_u64; area.area() as usize];
        let left = |spot: Spot| (to.column - spot.column).abs().element_sum();
        // Each round has the floors that take one more step away from the goal.
        let (mut round, mut next_round) = (vec![from], Vec::new());
        for _ in 0..=detour {
            while let Some(spot) = round.pop() {
                if spot == to {
                    return true;
                }
                let (layers, bit) = (&mut seen[area.index(spot.column)], 1 << (spot.layer % 64));
                if std::mem::replace(layers, *layers | bit) & bit != 0 {
                    continue;
                }
                let steps = directions_in(spot.passes & STRAIGHT_MOVES);
                for next in steps.filter_map(|direction| self.step(spot, direction)) {
                    if left(next) < left(spot) { &mut round } else { &mut next_round }.push(next);
                }
            }
            std::mem::swap(&mut round, &mut next_round);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn a_walk_round_a_wall_is_short_just_if_the_detour_allows_for_it() {
        let grid = map(&[".#.", ".#.", ".#.", "..."]);
        let around =
            Surroundings::new(&grid.0.floors, CellRect::of_tile(IVec2::ZERO), grid.settings(), 0);
        let [from, to] = [0, 2].map(|x| around.below(IVec2::new(x, 0), 1.0).unwrap());
        assert_eq!([2, 3].map(|detour| around.is_short_walk(from, to, detour)), [false, true]);
    }
}
