//! Builds a profile's [`Tile`] from the floors and zones around it.

use std::sync::OnceLock;

use glam::IVec2;

use super::{
    halo::{Halo, NOWHERE},
    snapshot::Snapshot,
    tile::{GROUPS, Portal, Tile, find_plain, find_stops, flag},
};
use crate::{
    floors::packed::Packed,
    lattice::{
        coords::{TILE_SIDE, layer_of, node_of},
        direction::{
            Direction, EAST, NORTH, NORTH_EAST, SOUTH, SOUTH_EAST, SOUTH_WEST, STEPS, WEST,
            directions_in,
        },
    },
};

/// The most cells of an opening that one portal stands for.
const PORTAL_SPACING: usize = 16;
/// Each of the two portals of a border pays for this share of the step across it.
const TOLL_SHARE: f32 = 0.5;

/// The tile at `coord`, or `None` if the profile can stand nowhere in it.
pub fn derive_tile(grid: &Snapshot, coord: IVec2, profile: usize) -> Option<Tile> {
    let floors = grid.floors.get(coord)?.clone();
    let (mut halo, cell_size) = (Halo::new(grid, coord, profile), grid.settings.cell_size);
    let passages = halo.lay_passages(grid.settings.profiles[profile].leeway(cell_size), cell_size);
    let indices: Vec<usize> = (0..floors.nodes() as u32).map(Halo::index_of).collect();
    let words: Box<[u16]> = indices.iter().map(|index| halo.words[*index]).collect();
    let open = (indices.iter().zip(&words))
        .map(|(index, word)| (word & flag::OPEN != 0).then_some(*index));
    let open_count = open.clone().flatten().count() as u32;
    if open_count == 0 {
        return None;
    }

    let costs = Packed::new(open.clone().map(|index| Some(halo.costs[index?])));
    let (labels, piece_count) = label_pieces(&halo, open.clone().flatten());
    let (mut portals, mut groups) = (Vec::new(), [0; GROUPS + 1]);
    for side in [EAST, SOUTH, WEST, NORTH] {
        let first = portals.len();
        add_portals(&halo, floors.layers, side, &mut portals);
        for portal in &mut portals[first..] {
            portal.toll *= grid.graphs[profile].metric.straight as f32;
        }
        groups[side + 1..].fill(portals.len() as u32);
    }
    Some(Tile {
        coord,
        shifts: find_shifts(&halo, &words),
        least_cost: costs.values().iter().copied().fold(f32::MAX, f32::min),
        greatest_cost: costs.values().iter().copied().fold(0.0, f32::max),
        costs,
        pieces: Packed::new(open.map(|index| Some(labels[index?]))),
        piece_count,
        stops: find_stops(&words),
        plain: find_plain(&words),
        floors,
        words,
        passages,
        portals,
        groups,
        open_count,
        routes: OnceLock::new(),
    })
}

fn find_shifts(halo: &Halo, words: &[u16]) -> Box<[(u32, [u16; STEPS.len()])]> {
    let shifting = (0..).zip(words).filter(|(_, word)| **word & flag::SHIFTS_LAYER != 0);
    let with_layers = |(node, word): (u32, &u16)| {
        let mut layers = [layer_of(node) as u16; STEPS.len()];
        for direction in directions_in(*word as u8) {
            layers[direction] = Halo::layer_at(halo.beside(Halo::index_of(node), direction));
        }
        (node, layers)
    };
    shifting.map(with_layers).collect()
}

fn label_pieces(halo: &Halo, open: impl Iterator<Item = usize>) -> (Vec<u32>, u32) {
    let (mut labels, mut count, mut stack) = (vec![NOWHERE; halo.words.len()], 0, Vec::new());
    for seed in open {
        if labels[seed] != NOWHERE {
            continue;
        }
        labels[seed] = count;
        stack.push(seed);
        while let Some(index) = stack.pop() {
            for next in halo.next[index] {
                if labels.get(next as usize) == Some(&NOWHERE) && Halo::is_inside(next) {
                    labels[next as usize] = count;
                    stack.push(next as usize);
                }
            }
        }
        count += 1;
    }
    (labels, count)
}

/// Spreads portals over each opening of one side. The tile across sees the same openings.
fn add_portals(halo: &Halo, layers: u32, side: Direction, portals: &mut Vec<Portal>) {
    let last = TILE_SIDE - 1;
    // The way along the side, and the diagonal that crosses it one cell further on.
    let (along, diagonal) = match side {
        EAST => (SOUTH, SOUTH_EAST),
        SOUTH => (EAST, SOUTH_EAST),
        WEST => (SOUTH, SOUTH_WEST),
        _ => (EAST, NORTH_EAST),
    };
    let column = |at: i32| IVec2::from([(last, at), (at, last), (0, at), (at, 0)][side]);
    let costs = |index: usize| (halo.costs[index], halo.costs[halo.next[index][side] as usize]);
    let mut seen = vec![0_u32; layers as usize];
    let (mut chosen, mut opening) = (Vec::new(), Vec::new());
    for (start, layer) in (0..TILE_SIDE).flat_map(|at| (0..layers).map(move |layer| (at, layer))) {
        let mut index = Halo::index_of(node_of(column(start), layer));
        if halo.next[index][side] == NOWHERE || seen[layer as usize] >> start & 1 != 0 {
            continue;
        }
        opening.clear();
        for at in start..TILE_SIDE {
            let layer = u32::from(Halo::layer_at(index as u32));
            seen[layer as usize] |= 1 << at;
            opening.push((at, layer, costs(index)));
            let next = halo.next[index][along] as usize;
            // A change of cost starts a new opening, so that a road has a portal of its own.
            if halo.words[index] & (1 << diagonal) == 0 || costs(next) != costs(index) {
                break;
            }
            index = next;
        }
        let count = opening.len().div_ceil(PORTAL_SPACING);
        let middle_of_part = |nth: usize| (2 * nth + 1) * opening.len() / (2 * count);
        chosen.extend((0..count).map(|nth| opening[middle_of_part(nth)]));
    }
    chosen.sort_unstable_by_key(|(at, layer, _)| (*at, *layer));
    portals.extend(chosen.into_iter().map(|(at, layer, (near, far))| Portal {
        node: node_of(column(at), layer),
        toll: (near + far) / 2.0 * TOLL_SHARE,
    }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*};

    /// The row and toll of each portal between the first two tiles, which both must agree on.
    fn portals(grid: &Grid) -> Vec<(i32, f32)> {
        let [near, far] = [(IVec2::ZERO, EAST), (IVec2::X, WEST)].map(|(coord, side)| {
            let tile = derive_tile(&grid.0, coord, 0).unwrap();
            let place = |portal: &Portal| (tile.column_of(portal.node).y, portal.toll);
            tile.group(side).iter().map(place).collect::<Vec<_>>()
        });
        assert_eq!(near, far);
        near
    }

    #[test]
    fn a_wide_opening_has_evenly_spread_portals() {
        assert_eq!(portals(&field(34, 32, |_, _| '.')), [(8, 0.5), (24, 0.5)]);
    }

    #[test]
    fn each_door_has_a_portal_in_its_middle() {
        let grid = field(34, 32, |x, z| if x != 32 || matches!(z, 2..=4 | 31) { '.' } else { '#' });
        assert_eq!(portals(&grid), [(3, 0.5), (31, 0.5)]);
    }

    #[test]
    fn a_road_has_a_portal_of_its_own() {
        let grid = field(34, 9, |_, z| if z == 3 { '=' } else { '~' });
        assert_eq!(portals(&grid), [(1, 1.5), (3, 0.4), (6, 1.5)]);
    }

    #[test]
    fn floors_that_join_only_outside_the_tile_are_separate_pieces() {
        let grid = field(34, 3, |x, z| if z == 1 && x < 32 { '#' } else { '.' });
        let pieces =
            |coord| derive_tile(&grid.0, coord, 0).map(|tile| (tile.piece_count, tile.open_count));
        assert_eq!([IVec2::ZERO, IVec2::X].map(pieces), [Some((2, 64)), Some((1, 6))]);
    }

    #[test]
    fn a_tile_with_nowhere_to_stand_is_left_out() {
        assert!(derive_tile(&map(&["ww"]).0, IVec2::ZERO, 0).is_none());
    }
}
