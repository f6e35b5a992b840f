//! A tile with one ring of its neighbours' columns, costed and joined up for one profile.

mod passages;

use std::{cell::Cell, collections::BTreeMap, ops::Range};

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use super::{access::Access, sections::Section, snapshot::Snapshot, tile::flag};
use crate::{
    floors::{
        bands::nodes_of,
        layers::{Floors, pass},
        nudge::Nudge,
        packed::Packed,
    },
    lattice::{
        bits::{bits_of, row_bits},
        coords::{ROW, TILE_BITS, center_of, layer_of, local_of, node_of, tile_of},
        direction::{Direction, EAST, SOUTH, SOUTH_EAST, SOUTH_WEST, STEPS, opposite},
        rect::CellRect,
    },
    settings::area::{Area, Cost},
};

const SIDE: usize = ROW + 2;
const AREA: usize = SIDE * SIDE;

/// The most by which two floors that join can differ.
pub fn max_rise(grid: &Snapshot, access: &Access) -> f32 {
    let body = &grid.settings.profiles[access.profile];
    body.step + grid.settings.cell_size * body.gradient() + 0.05
}

pub struct Halo {
    columns: CellRect,
    /// The layer that its tables start with. Those in `shifts` are counted from there.
    base: u32,
    passes: Vec<u8>,
    heights: Vec<f32>,
    /// By index.
    nudges: BTreeMap<usize, Nudge>,
    /// Infinite where the profile may not stand.
    costs: Vec<f32>,
    pub words: Vec<u16>,
    /// Whether all its floors surely have one height, and one cost unless they are shut.
    is_even: bool,
    /// The layer in each direction, for the indices that shift layer.
    shifts: FxHashMap<usize, [u16; STEPS.len()]>,
}

/// Copies some layers of a tile's table, in a `part` of a halo's `columns`: whole rows, or one column.
#[inline(always)]
fn copy_part<T: Copy>(
    table: &mut [T],
    (columns, base, part, layers): (CellRect, u32, CellRect, &Range<u32>),
    value_at: impl Fn(u32) -> T,
    row_at: impl Fn(usize) -> [T; ROW],
) {
    for layer in layers.clone() {
        let first = (layer - base) as usize * AREA + columns.index(part.min);
        let nodes = (node_of(part.min, layer)..).step_by(ROW);
        let rows = (0..part.max.y + 1 - part.min.y).zip(table[first..].chunks_mut(SIDE).zip(nodes));
        for (_, (row, node)) in rows {
            match part.min.x == part.max.x {
                true => row[0] = value_at(node),
                false => row[..ROW].copy_from_slice(&row_at(node as usize / ROW)),
            }
        }
    }
}

impl Halo {
    pub fn new(grid: &Snapshot, coord: IVec2, access: &Access, section: Section) -> Self {
        let mut halo = Self::gather(grid, coord, access, section);
        halo.lay_zones(grid, access, section);
        halo.words =
            halo.costs.iter().map(|cost| if cost.is_finite() { flag::OPEN } else { 0 }).collect();
        halo.join_edges(EAST, 1, max_rise(grid, access));
        halo.join_edges(SOUTH, SIDE, max_rise(grid, access));
        halo.join_quads();
        halo
    }

    /// The middle tile's part of one of the halo's tables, by node.
    pub fn inside<T: Copy>(&self, table: &[T], layers: &Range<u32>) -> Vec<T> {
        let mut nodes = Vec::with_capacity(layers.len() * ROW * ROW);
        for layer in table.chunks(AREA).skip((layers.start - self.base) as usize).take(layers.len())
        {
            layer
                .chunks(SIDE)
                .skip(1)
                .take(ROW)
                .for_each(|row| nodes.extend_from_slice(&row[1..=ROW]));
        }
        nodes
    }

    /// The costs of the middle tile's `open` nodes.
    pub fn costs(&self, layers: &Range<u32>, open: &[u32]) -> Packed<f32> {
        match self.is_even.then(|| self.costs.iter().find(|cost| cost.is_finite())).flatten() {
            Some(cost) => Packed::Uniform(*cost),
            None => Packed::new(&self.inside(&self.costs, layers), open.iter().copied()),
        }
    }

    /// The node at an index, if that lies in the middle tile.
    fn node_at(&self, index: usize) -> Option<u32> {
        let local = IVec2::new((index % SIDE) as i32, (index / SIDE % SIDE) as i32) - 1;
        (local >> TILE_BITS == IVec2::ZERO)
            .then(|| node_of(local, self.base + (index / AREA) as u32))
    }

    /// The layer in each direction of the middle tile's nodes that shift layer, from the first of `layers` on.
    pub fn shifts(&self, layers: &Range<u32>) -> Packed<[u16; STEPS.len()]> {
        let first = nodes_of(layers).start as u32;
        let inside = self.shifts.iter().filter_map(|(index, layers)| {
            Some((self.node_at(*index)? - first, layers.map(|layer| layer + self.base as u16)))
        });
        let mut shifts: Box<[_]> = inside.collect();
        shifts.sort_unstable_by_key(|shift| shift.0);
        Packed::sparse(layers.len() * ROW, shifts)
    }

    fn gather(grid: &Snapshot, coord: IVec2, access: &Access, section: Section) -> Self {
        let (columns, profile) = (CellRect::of_tile(coord).grown(1), access.profile);
        let parts = section.parts(grid, coord);
        let base = parts.iter().map(|(_, _, layers)| layers.start).min().unwrap_or(0);
        let len = AREA
            * parts.iter().map(|(_, _, layers)| (layers.end - base) as usize).max().unwrap_or(0);
        let ground_of = |floors: &Floors| floors.heights.uniform().zip(floors.areas.uniform());
        let even = (parts.first().and_then(|(floors, ..)| ground_of(floors)))
            .filter(|first| parts.iter().all(|(floors, ..)| ground_of(floors) == Some(*first)));
        let last = Cell::new((Area::PLAIN, 1.0));
        let cost_of = |area: Area| {
            if area != last.get().0 {
                let listed = access.multipliers.iter().find(|entry| entry.0 == area);
                last.set(listed.copied().unwrap_or((area, 1.0)));
            }
            last.get().1
        };
        let (height, area) = even.unwrap_or((0.0, Area::PLAIN));
        let mut halo = Self {
            columns,
            base,
            passes: vec![0; len],
            heights: vec![height; len],
            nudges: BTreeMap::new(),
            costs: vec![cost_of(area); len],
            words: Vec::new(),
            is_even: even.is_some(),
            shifts: FxHashMap::default(),
        };
        for (floors, part, layers) in parts {
            let (place, passes) = ((columns, base, part, &layers), floors.passes(profile));
            copy_part(&mut halo.passes, place, |node| passes.get(node), |row| passes.row(row));
            if even.is_none() {
                let Floors { heights, areas, .. } = floors;
                copy_part(
                    &mut halo.heights,
                    place,
                    |node| heights.get(node),
                    |row| heights.row(row),
                );
                if areas.uniform() != Some(area) {
                    let row = |row| areas.row(row).map(&cost_of);
                    copy_part(&mut halo.costs, place, |node| cost_of(areas.get(node)), row);
                }
            }
            for (node, nudge) in floors.nudges_of(profile) {
                let column = (tile_of(part.min) << TILE_BITS) + local_of(node);
                if part.contains(column) && layers.contains(&layer_of(node)) {
                    halo.nudges.insert(
                        (layer_of(node) - base) as usize * AREA + columns.index(column),
                        nudge,
                    );
                }
            }
        }
        // Loops of one kind of value, with no branch, take many at a time.
        halo.passes.iter_mut().for_each(|bits| *bits *= u8::from(*bits & pass::WALKABLE != 0));
        for (cost, bits) in halo.costs.iter_mut().zip(&halo.passes) {
            *cost += f32::from_bits(u32::from(*bits == 0) * f32::INFINITY.to_bits());
        }
        halo
    }

    /// Multiplies each floor's cost by that of the costliest zone over it.
    fn lay_zones(&mut self, grid: &Snapshot, access: &Access, section: Section) {
        let (cell_size, body) = (grid.settings.cell_size, &grid.settings.profiles[access.profile]);
        let mut costliest: Vec<f32> = Vec::new();
        for (zone, _) in
            grid.zones_near(self.columns, body).filter(|(_, lock)| access.is_stopped_by(*lock))
        {
            let columns = zone.columns(&grid.settings).intersection(self.columns);
            let reach = zone.height / 2.0 + body.height + 2.0 * cell_size;
            if columns.is_empty() || !section.meets(zone.center.y - reach, zone.center.y + reach) {
                continue;
            }
            self.is_even &= zone.cost == Cost::Impassable;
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

    /// Edges between two columns never cross, so they are paired from below as their heights allow.
    /// Each side has its say, which keeps tiles that were scanned at different times safe.
    #[inline(always)]
    fn join_edges(&mut self, direction: Direction, stride: usize, max_rise: f32) {
        // Nearly all edges stay in their layer, and those are joined many at a time.
        let mut is_odd = [0_u8; AREA.next_multiple_of(ROW)];
        for (passes, heights) in self.passes.chunks_exact(AREA).zip(self.heights.chunks_exact(AREA))
        {
            for from in 0..AREA - stride {
                let (own, other) =
                    (passes[from] >> direction, passes[from + stride] >> opposite(direction));
                let is_far =
                    !self.is_even && (heights[from] - heights[from + stride]).abs() > max_rise;
                is_odd[from] |= (own ^ other | own & u8::from(is_far)) & 1;
            }
        }
        let is_inside = |column: usize| direction == SOUTH || column % SIDE != SIDE - 1;
        let mut odd = Vec::new();
        for (first, some) in (0..).step_by(ROW).zip(is_odd.as_chunks::<ROW>().0) {
            let columns = bits_of(row_bits(|at| some[at] != 0)).map(|at| first + at);
            odd.extend(columns.filter(|column| is_inside(*column)));
        }
        if direction == EAST {
            is_odd[SIDE - 1..].iter_mut().step_by(SIDE).for_each(|odd| *odd = 1);
        }
        for first in (0..self.passes.len()).step_by(AREA) {
            let layer = first..first + AREA;
            let (passes, words) = (&self.passes[layer.clone()], &self.words[layer]);
            let mut is_joined = [0; AREA];
            for from in 0..AREA - stride {
                let is_open = words[from] & words[from + stride] & flag::OPEN != 0;
                is_joined[from] = passes[from] >> direction & !is_odd[from] & u8::from(is_open);
            }
            self.allow_in_layer(first, stride, direction, &is_joined[..AREA - stride]);
        }
        odd.into_iter().for_each(|column| self.join_column(column, direction, stride, max_rise));
    }

    fn join_column(&mut self, column: usize, direction: Direction, stride: usize, max_rise: f32) {
        let (mut from, mut to) = (column, column + stride);
        while from.max(to) < self.passes.len() {
            let rise = self.heights[to] - self.heights[from];
            let [leaves, arrives] = [(from, direction), (to, opposite(direction))]
                .map(|(end, way)| self.passes[end] & 1 << way != 0);
            if !leaves || arrives && rise > max_rise {
                from += AREA;
            } else if !arrives || rise < -max_rise {
                to += AREA;
            } else {
                if self.words[from] & self.words[to] & flag::OPEN != 0 {
                    self.allow(from, to, direction);
                }
                (from, to) = (from + AREA, to + AREA);
            }
        }
    }

    fn join_quads(&mut self) {
        const CORNERS: usize = AREA - SIDE - 1;
        // Only a quad with an edge that shifts layer at its first corner or beside it can do so.
        let mut odd: Vec<usize> = (self.shifts.keys())
            .flat_map(|index| [0, 1, SIDE].map(|back| index.checked_sub(back)))
            .flatten()
            .collect();
        odd.sort_unstable();
        odd.dedup();
        for first in (0..self.passes.len()).step_by(AREA) {
            let (passes, words) =
                (&self.passes[first..first + AREA], &self.words[first..first + AREA]);
            let mut is_joined = [0; CORNERS];
            for corner in 0..CORNERS {
                let (own, east, south) = (words[corner], words[corner + 1], words[corner + SIDE]);
                let has_edges = (own & south) >> EAST & (own & east) >> SOUTH & 1 != 0;
                let shifts = (own | east | south) & flag::SHIFTS_LAYER != 0;
                is_joined[corner] =
                    u8::from(has_edges & !shifts & (passes[corner] & pass::QUAD != 0));
            }
            self.allow_in_layer(first, SIDE + 1, SOUTH_EAST, &is_joined);
            self.allow_in_layer(first + 1, SIDE - 1, SOUTH_WEST, &is_joined);
        }
        for corner in odd {
            if self.passes[corner] & pass::QUAD != 0
                && let Some((east, south)) =
                    self.beside(corner, EAST).zip(self.beside(corner, SOUTH))
                && let Some(far) = self.beside(east, SOUTH)
                && self.beside(south, EAST) == Some(far)
            {
                self.allow(corner, far, SOUTH_EAST);
                self.allow(east, south, SOUTH_WEST);
            }
        }
    }

    #[inline(always)]
    fn flags_between(costs: [f32; 2], heights: [f32; 2]) -> u16 {
        (u16::from(costs[0] != costs[1]) * flag::MIXED_COST)
            | (u16::from(heights[0] != heights[1]) * flag::UNEVEN)
    }

    /// Allows the move from each index from `first` on that is joined to the one `stride` further.
    #[inline(always)]
    fn allow_in_layer(
        &mut self,
        first: usize,
        stride: usize,
        direction: Direction,
        is_joined: &[u8],
    ) {
        let ends = [(first, direction), (first + stride, opposite(direction))];
        if self.is_even {
            for (start, direction) in ends {
                for (word, is_joined) in self.words[start..].iter_mut().zip(is_joined) {
                    *word |= u16::from(*is_joined) << direction;
                }
            }
            return;
        }
        let (count, mut flags) = (is_joined.len(), [0; AREA]);
        let (near, far) = (first..first + count, first + stride..first + stride + count);
        let costs = [&self.costs[near.clone()], &self.costs[far.clone()]];
        let heights = [&self.heights[near], &self.heights[far]];
        for (at, flags) in flags[..count].iter_mut().enumerate() {
            *flags =
                Self::flags_between([costs[0][at], costs[1][at]], [heights[0][at], heights[1][at]]);
        }
        for (start, direction) in ends {
            for (word, (flags, is_joined)) in
                self.words[start..].iter_mut().zip(flags.iter().zip(is_joined))
            {
                *word |= (flags | 1 << direction) * u16::from(*is_joined);
            }
        }
    }

    fn allow(&mut self, from: usize, to: usize, direction: Direction) {
        let ends = [from, to];
        let flags =
            Self::flags_between(ends.map(|end| self.costs[end]), ends.map(|end| self.heights[end]));
        for (from, to, direction) in [(from, to, direction), (to, from, opposite(direction))] {
            self.words[from] |= flags | 1 << direction;
            if from / AREA != to / AREA {
                self.words[from] |= flag::SHIFTS_LAYER;
                self.shifts.entry(from).or_insert([(from / AREA) as u16; _])[direction] =
                    (to / AREA) as u16;
            }
        }
    }

    /// The neighbour in a direction, if `index` can move in it.
    fn beside(&self, index: usize, direction: Direction) -> Option<usize> {
        (self.words[index] & 1 << direction != 0).then(|| {
            let layer =
                self.shifts.get(&index).map_or(index / AREA, |layers| layers[direction].into());
            let offset = STEPS[direction].y * SIDE as i32 + STEPS[direction].x;
            layer * AREA + (index % AREA).wrapping_add_signed(offset as isize)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Footprint, Grid, Zone, ZoneId, fixtures::*, lattice::direction::*};

    fn halo(grid: &Grid) -> Halo {
        Halo::new(&grid.0, IVec2::ZERO, &graph(grid).access, Section::default())
    }

    fn index(x: i32, z: i32) -> usize {
        (z + 1) as usize * SIDE + (x + 1) as usize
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
        let node = |direction| halo.node_at(halo.beside(index(31, 0), direction).unwrap());
        assert_eq!([SOUTH_WEST, SOUTH_EAST].map(node), [Some(62), None]);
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
        assert_eq!(halo.beside(index(0, 0), EAST), Some(AREA + index(1, 0)));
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
