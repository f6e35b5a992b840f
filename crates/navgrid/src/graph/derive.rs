//! Builds a profile's [`Tile`] from the floors and zones around it.

use glam::IVec2;

use super::{
    access::Access,
    halo::Halo,
    mesh::Mesh,
    partition::partition,
    snapshot::Snapshot,
    stops::find_stops,
    tile::{Tile, find_plain, open_rows, share_words},
};
use crate::floors::packed::Packed;

/// The tile at `coord`, or `None` if the profile can stand nowhere in it.
pub fn derive_tile(grid: &Snapshot, coord: IVec2, access: &Access) -> Option<Tile> {
    let floors = grid.floors.get(coord)?.clone();
    let (mut halo, cell_size) = (Halo::new(grid, coord, access), grid.settings.cell_size);
    let passages =
        halo.lay_passages(grid.settings.profiles[access.profile].leeway(cell_size), cell_size);
    let words = Halo::inside(&halo.words, floors.layers);
    let open: Vec<u32> = open_rows(&words).collect();
    let open_count = open.iter().map(|row| row.count_ones()).sum();
    if open_count == 0 {
        return None;
    }
    let costs = Packed::new(&Halo::inside(&halo.costs, floors.layers), open.iter().copied());
    let mut tile = Tile {
        coord,
        shifts: halo.shifts(),
        least_cost: costs.values().iter().copied().fold(f32::MAX, f32::min),
        greatest_cost: costs.values().iter().copied().fold(0.0, f32::max),
        costs,
        stops: find_stops(&words),
        plain: find_plain(&words),
        floors,
        words: share_words(words),
        passages,
        mesh: Mesh::default(),
        link_ends: Box::default(),
        open_count,
    };
    tile.mesh = partition(&tile, &open);
    Some(tile)
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use super::*;
    use crate::fixtures::*;

    #[test]
    fn floors_that_join_only_outside_the_tile_are_separate_pieces() {
        let grid = field(34, 3, |x, z| if z == 1 && x < 32 { '#' } else { '.' });
        let pieces = |coord| {
            derive_tile(&grid.0, coord, &graph(&grid).access)
                .map(|tile| (tile.mesh.piece_count, tile.open_count))
        };
        assert_eq!([IVec2::ZERO, IVec2::X].map(pieces), [Some((2, 64)), Some((1, 6))]);
    }

    #[test]
    fn a_tile_with_nowhere_to_stand_is_left_out() {
        let lake = map(&["ww"]);
        assert!(derive_tile(&lake.0, IVec2::ZERO, &graph(&lake).access).is_none());
    }

    #[test]
    fn only_a_tile_of_open_floor_shares_its_tables() {
        let grid = field(70, 70, |_, _| '.');
        let is_shared = |coord| matches!(graph(&grid).tile(coord).unwrap().words, Cow::Borrowed(_));
        assert_eq!([IVec2::ONE, IVec2::X].map(is_shared), [true, false]);
    }
}
