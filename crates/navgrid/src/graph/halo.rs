//! A tile with one ring of its neighbours' columns, costed and joined up for one profile.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec3};

use super::{
    cell_point::ONE,
    passage::{Passage, Spoke},
    snapshot::Snapshot,
    tile::flag,
};
use crate::{
    floors::{layers::pass, nudge::Nudge},
    lattice::{
        coords::{TILE_SIDE, center_of, layer_of, local_of, node_of},
        direction::{Direction, FIRST_DIAGONAL, SOUTH_EAST, SOUTH_WEST, opposite, turned},
        rect::CellRect,
    },
    settings::area::Area,
};

const SIDE: usize = TILE_SIDE as usize + 2;
const AREA: usize = SIDE * SIDE;
pub const NOWHERE: u32 = u32::MAX;

pub struct Halo {
    columns: CellRect,
    passes: Vec<u8>,
    heights: Vec<f32>,
    /// By index.
    nudges: BTreeMap<usize, Nudge>,
    /// Infinite where the profile may not stand.
    pub costs: Vec<f32>,
    pub words: Vec<u16>,
    /// The neighbour in each straight direction.
    pub next: Vec<[u32; 4]>,
}

impl Halo {
    pub fn new(grid: &Snapshot, coord: IVec2, profile: usize) -> Self {
        let mut halo = Self::gather(grid, coord, profile);
        halo.lay_zones(grid, profile);
        for (word, cost) in halo.words.iter_mut().zip(&halo.costs) {
            *word = if cost.is_finite() { flag::OPEN } else { 0 };
        }
        let body = &grid.settings.profiles[profile];
        halo.join_edges(body.step + grid.settings.cell_size * body.gradient() + 0.05);
        halo.join_quads();
        halo
    }

    /// Where a node of the middle tile is in the halo.
    #[inline]
    pub fn index_of(node: u32) -> usize {
        let local = local_of(node) + 1;
        layer_of(node) as usize * AREA + local.y as usize * SIDE + local.x as usize
    }

    pub fn layer_at(index: u32) -> u16 {
        (index as usize / AREA) as u16
    }

    fn gather(grid: &Snapshot, coord: IVec2, profile: usize) -> Self {
        let columns = CellRect::of_tile(coord).grown(1);
        let tiles = grid.floors.within(columns.tiles());
        let len = AREA * tiles.iter().map(|(_, floors)| floors.layers as usize).max().unwrap_or(0);
        let mut halo = Self {
            columns,
            passes: vec![0; len],
            heights: vec![0.0; len],
            nudges: BTreeMap::new(),
            costs: vec![f32::INFINITY; len],
            words: vec![0; len],
            next: vec![[NOWHERE; 4]; len],
        };
        let multipliers = &grid.multipliers[profile];
        let mut last = (Area::PLAIN, 1.0);
        for (coord, floors) in tiles {
            let passes = floors.passes(profile);
            for layer in 0..floors.layers {
                for column in columns.intersection(CellRect::of_tile(coord)).cells() {
                    let node = node_of(column, layer);
                    if passes[node as usize] & pass::WALKABLE == 0 {
                        continue;
                    }
                    let area = floors.areas.get(node);
                    if area != last.0 {
                        let listed = multipliers.iter().find(|entry| entry.0 == area);
                        last = listed.copied().unwrap_or((area, 1.0));
                    }
                    let index = layer as usize * AREA + columns.index(column);
                    halo.passes[index] = passes[node as usize];
                    halo.heights[index] = floors.heights.get(node);
                    halo.costs[index] = last.1;
                    if passes[node as usize] & pass::NUDGED != 0 {
                        halo.nudges.insert(index, floors.nudge(node, profile));
                    }
                }
            }
        }
        halo
    }

    /// Multiplies each floor's cost by that of the costliest zone over it.
    fn lay_zones(&mut self, grid: &Snapshot, profile: usize) {
        let (cell_size, body) = (grid.settings.cell_size, &grid.settings.profiles[profile]);
        let mut costliest: Vec<f32> = Vec::new();
        let near = self.columns.grown(grid.settings.rim() + 1).bounds(cell_size, 0.0, 0.0);
        for (_, zone) in grid.zones.meeting(near) {
            let columns = zone.columns(&grid.settings).intersection(self.columns);
            if columns.is_empty() {
                continue;
            }
            costliest.resize(self.costs.len(), 0.0);
            let covers = zone.coverage(body, cell_size);
            for column in columns.cells() {
                let center = center_of(column, cell_size);
                for index in (self.columns.index(column)..self.costs.len()).step_by(AREA) {
                    if self.passes[index] != 0
                        && covers(
                            Vec3::new(center.x, self.heights[index], center.y)
                                + self.nudge_at(index).in_cells() * cell_size,
                        )
                    {
                        costliest[index] = costliest[index].max(zone.cost.multiplier());
                    }
                }
            }
        }
        for (cost, zone) in self.costs.iter_mut().zip(costliest).filter(|(_, zone)| *zone > 0.0) {
            *cost *= zone;
        }
    }

    /// Edges between two columns never cross, so the nth from below on each side are one edge.
    /// Each side has its say, which keeps tiles that were scanned at different times safe.
    fn join_edges(&mut self, max_rise: f32) {
        let len = self.passes.len();
        for (direction, stride) in [(0, 1), (1, SIDE)] {
            let (out, back) = (1 << direction, 1 << opposite(direction));
            for column in 0..AREA - stride {
                if direction == 0 && column % SIDE == SIDE - 1 {
                    continue;
                }
                let (mut from, mut to) = (column, column + stride);
                while from < len && to < len {
                    if self.passes[from] & out == 0 {
                        from += AREA;
                    } else if self.passes[to] & back == 0 {
                        to += AREA;
                    } else {
                        let open = self.words[from] & self.words[to] & flag::OPEN != 0;
                        if open && (self.heights[from] - self.heights[to]).abs() <= max_rise {
                            self.next[from][direction] = to as u32;
                            self.next[to][opposite(direction)] = from as u32;
                            self.allow(from, to, direction, to != from + stride);
                        }
                        (from, to) = (from + AREA, to + AREA);
                    }
                }
            }
        }
    }

    fn join_quads(&mut self) {
        for corner in 0..self.passes.len() {
            let [east, south, ..] = self.next[corner];
            if self.passes[corner] & pass::QUAD == 0 || east == NOWHERE || south == NOWHERE {
                continue;
            }
            let (east, south) = (east as usize, south as usize);
            let far = self.next[east][1];
            if far != NOWHERE && far == self.next[south][0] {
                let far = far as usize;
                self.allow(corner, far, SOUTH_EAST, far != corner + SIDE + 1);
                self.allow(east, south, SOUTH_WEST, south != east + SIDE - 1);
            }
        }
    }

    #[inline]
    fn allow(&mut self, from: usize, to: usize, direction: Direction, shifts: bool) {
        let mixed = if self.costs[from] == self.costs[to] { 0 } else { flag::MIXED_COST };
        let uneven = if self.heights[from] == self.heights[to] { 0 } else { flag::UNEVEN };
        let flags = mixed | uneven | if shifts { flag::SHIFTS_LAYER } else { 0 };
        self.words[from] |= flags | 1 << direction;
        self.words[to] |= flags | 1 << opposite(direction);
    }

    #[inline]
    fn nudge_at(&self, index: usize) -> Nudge {
        let is_nudged = self.passes[index] & pass::NUDGED != 0;
        is_nudged.then(|| self.nudges.get(&index).copied()).flatten().unwrap_or_default()
    }

    /// Flags the nodes at and beside the nudged ones, and returns the middle tile's passages.
    pub fn lay_passages(&mut self, leeway: f32, cell_size: f32) -> Box<[(u32, Passage)]> {
        let mut indices = BTreeSet::new();
        for &index in self.nudges.keys().filter(|index| self.costs[**index].is_finite()) {
            indices.insert(index as u32);
            indices.extend(self.next[index].into_iter().filter(|next| *next != NOWHERE));
        }
        let inside = indices.into_iter().filter(|index| Self::is_inside(*index));
        inside.map(|index| self.lay_passage(index as usize, leeway, cell_size)).collect()
    }

    fn lay_passage(&mut self, index: usize, leeway: f32, cell_size: f32) -> (u32, Passage) {
        let is_nudged = |index: usize| self.passes[index] & pass::NUDGED != 0;
        let point_of = |other: usize| {
            let nudge = self.nudge_at(other);
            let rise = self.heights[other] - self.heights[index] + nudge.in_cells().y * cell_size;
            (nudge.flat() * (ONE / Nudge::FLAT), rise)
        };
        let (point, rise) = point_of(index);
        let spokes: [_; 4] = std::array::from_fn(|direction| {
            let next = Some(self.next[index][direction]).filter(|next| *next != NOWHERE)? as usize;
            (is_nudged(index) || is_nudged(next))
                .then(|| Spoke::between((point, rise), direction, point_of(next)))
        });
        let on_spokes = (0..)
            .zip(&spokes)
            .fold(0, |moves, (direction, spoke)| moves | u8::from(spoke.is_some()) << direction);
        let lattice_moves = (!is_nudged(index)).then_some(self.words[index] as u8 & !on_spokes);
        let is_level = rise == 0.0 && spokes.iter().flatten().all(|spoke| spoke.rise == 0.0);
        self.words[index] |= flag::PASSAGE | if is_level { 0 } else { flag::UNEVEN };
        let local = IVec2::new((index % SIDE) as i32, (index / SIDE % SIDE) as i32) - 1;
        let leeway = leeway / cell_size * ONE as f32;
        (
            node_of(local, Self::layer_at(index as u32).into()),
            Passage { point, rise, leeway, lattice_moves, spokes },
        )
    }

    /// The neighbour in any of the eight directions that `index` can move in.
    pub fn beside(&self, index: usize, direction: Direction) -> u32 {
        let first = self.next[index][turned(direction, 0)];
        if direction < FIRST_DIAGONAL {
            first
        } else {
            self.next[first as usize][turned(direction, 1)]
        }
    }

    /// Whether an index lies in the middle tile.
    #[inline]
    pub fn is_inside(index: u32) -> bool {
        let (x, z) = (index as usize % SIDE, index as usize / SIDE % SIDE);
        (1..SIDE - 1).contains(&x) && (1..SIDE - 1).contains(&z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Footprint, Grid, Zone, ZoneId, fixtures::*, lattice::direction::*};

    fn halo(grid: &Grid) -> Halo {
        Halo::new(&grid.0, IVec2::ZERO, 0)
    }

    fn index(x: i32, z: i32) -> usize {
        Halo::index_of(node_of(IVec2::new(x, z), 0))
    }

    #[test]
    fn a_diagonal_never_cuts_a_corner() {
        let halo = halo(&map(&[".w.", "...", "..#"]));
        let moves: Vec<_> = directions_in(halo.words[index(1, 1)] as u8).collect();
        assert_eq!(moves, [EAST, SOUTH, WEST, SOUTH_WEST]);
    }

    #[test]
    fn moves_lead_into_the_ring_of_the_next_tile() {
        let halo = halo(&field(33, 2, |_, _| '.'));
        assert!(Halo::is_inside(halo.beside(index(31, 0), SOUTH_WEST)));
        assert!(!Halo::is_inside(halo.beside(index(31, 0), SOUTH_EAST)));
        assert_ne!(halo.words[index(31, 0)] as u8 & move_bit(SOUTH_EAST), 0);
    }

    #[test]
    fn both_sides_of_a_change_are_flagged() {
        let halo = halo(&map(&["~...1"]));
        let flags =
            [0, 1, 2, 3, 4].map(|x| halo.words[index(x, 0)] & (flag::MIXED_COST | flag::UNEVEN));
        assert_eq!(flags, [flag::MIXED_COST, flag::MIXED_COST, 0, flag::UNEVEN, flag::UNEVEN]);
    }

    #[test]
    fn an_edge_onto_a_bridge_shifts_layer() {
        let halo = halo(&with_floors(&map(&["88"]), 1, 0, &[0.0, 2.0]));
        assert_eq!(Halo::layer_at(halo.beside(index(0, 0), EAST)), 1);
        assert_ne!(halo.words[index(0, 0)] & flag::SHIFTS_LAYER, 0);
    }

    #[test]
    fn the_costliest_zone_multiplies_the_area() {
        let grid = edited(&map(&["~..."]), |edit| {
            edit.set_zone(ZoneId(0), Zone::new(at(0, 0), Footprint::Circle(1.2), 2.0))?;
            edit.set_zone(ZoneId(1), Zone::new(at(0, 0), Footprint::Circle(2.2), 0.5))
        });
        assert_eq!(halo(&grid).costs[index(0, 0)..][..4], [6.0, 2.0, 0.5, 1.0]);
    }
}
