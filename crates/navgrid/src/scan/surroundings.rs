//! One profile's floors round a tile, read before there is a graph of them.

use std::sync::Arc;

use glam::{IVec2, Vec3};

use crate::{
    floors::layers::{Floors, pass},
    lattice::{
        coords::{ROW, center_of, node_of, tile_of},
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
    /// The middle tile, which is asked about most, and its nodes' passes and heights unpacked.
    middle: IVec2,
    pub passes: Vec<[u8; ROW]>,
    heights: Vec<[f32; ROW]>,
    profile: usize,
    /// The most that the ground rises from one cell to the next.
    pub rise: f32,
}

impl<'f> Surroundings<'f> {
    pub fn new(
        floors: &'f TileTable<Arc<Floors>>,
        middle: IVec2,
        margin: i32,
        settings: &GridSettings,
        profile: usize,
    ) -> Self {
        let body = &settings.profiles[profile];
        let area = CellRect::of_tile(middle).grown(margin).tiles();
        let tiles = area.cells().map(|tile| floors.get(tile).map(|floors| &**floors)).collect();
        let rows = floors
            .get(middle)
            .into_iter()
            .flat_map(|own| (0..own.nodes() / ROW).map(move |row| (own, row)));
        let (passes, heights) =
            rows.map(|(own, row)| (own.passes(profile).row(row), own.heights.row(row))).unzip();
        let rise = body.step + settings.cell_size * body.gradient();
        Self { area, tiles, middle, passes, heights, profile, rise }
    }

    /// The highest walkable floor of a column that passes a test.
    #[inline(always)]
    pub fn highest(&self, column: IVec2, test: impl Fn(Spot) -> bool) -> Option<Spot> {
        let tile = tile_of(column);
        let spot_in = |layer: u32, passes: u8, height: &dyn Fn() -> f32| {
            (passes & pass::WALKABLE != 0)
                .then(|| Spot { column, layer, height: height(), passes })
                .filter(|spot| test(*spot))
        };
        if tile == self.middle {
            let (passes, heights) = (self.passes.as_flattened(), self.heights.as_flattened());
            return (0..(self.passes.len() / ROW) as u32).rev().find_map(|layer| {
                let node = node_of(column, layer) as usize;
                spot_in(layer, passes[node], &|| heights[node])
            });
        }
        let floors = self.area.contains(tile).then(|| self.tiles[self.area.index(tile)])??;
        (0..floors.layers).rev().find_map(|layer| {
            let node = node_of(column, layer);
            spot_in(layer, floors.passes(self.profile).get(node), &|| floors.heights.get(node))
        })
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
        let [mut round, mut next_round] = [(); 2].map(|()| Vec::with_capacity(32));
        round.push(from);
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
        let around = Surroundings::new(&grid.0.floors, IVec2::ZERO, 0, grid.settings(), 0);
        let [from, to] = [0, 2].map(|x| around.below(IVec2::new(x, 0), 1.0).unwrap());
        assert_eq!([2, 3].map(|detour| around.is_short_walk(from, to, detour)), [false, true]);
    }
}
