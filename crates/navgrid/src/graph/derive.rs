//! Builds a profile's [`Tile`] from the floors and zones around it.

use std::{
    borrow::Cow,
    ops::{Range, RangeInclusive},
    sync::OnceLock,
};

use glam::IVec2;

use super::{
    access::Access,
    halo::{Halo, max_rise},
    mesh::Mesh,
    partition::partition,
    sections::{Section, stretches},
    snapshot::Snapshot,
    stack::{Part, stack},
    stops::find_stops,
    tile::{Tile, find_plain, open_rows, share_words},
};
use crate::floors::bands::{nodes_of, rows_of, spliced_list};

/// A tile as it was, and the heights at which a floor, a zone or a gate has changed since.
pub type Before<'a> = (&'a Tile, RangeInclusive<f32>);

/// The tile at `coord`, or `None` if the profile can stand nowhere in it. What it was `before` only
/// spares work: the result is the same without.
pub fn derive_tile(
    grid: &Snapshot,
    coord: IVec2,
    access: &Access,
    before: Option<Before>,
) -> Option<Tile> {
    let (floors, max_rise) = (grid.floors.get(coord)?.clone(), max_rise(grid, access));
    let (body, cell_size) = (&grid.settings.profiles[access.profile], grid.settings.cell_size);
    // A zone shuts the floors a body's height below it. Their nudges and quads carry that a little further.
    let margin = body.height + 2.0 * (cell_size + max_rise);
    let section = before.as_ref().map_or(Section::default(), |(old, heights)| {
        Section::around(grid, old, heights.start() - margin..=heights.end() + margin, max_rise)
    });
    let (mut halo, layers, all) =
        (Halo::new(grid, coord, access, section), section.layers(&floors), floors.layers);
    let old = before.map(|(old, _)| old).filter(|_| layers != (0..all));
    let passages = halo.lay_passages(body.leeway(cell_size), cell_size);
    let words = halo.inside(&halo.words, &layers);
    let open: Vec<u32> = open_rows(&words).collect();
    let mut tile = Tile {
        coord,
        shifts: halo.shifts(&layers),
        least_cost: 0.0,
        greatest_cost: 0.0,
        costs: halo.costs(&layers, &open),
        stops: find_stops(&words),
        plain: find_plain(&words),
        floors,
        words: share_words(words),
        passages,
        mesh: Mesh::default(),
        ramps: OnceLock::new(),
        link_ends: Box::default(),
        open_count: open.iter().map(|row| row.count_ones()).sum(),
    };
    if let Some(old) = old {
        let bare = if old.link_ends.is_empty() {
            Cow::Borrowed(old)
        } else {
            Cow::Owned(old.with_link_ends(&[]))
        };
        tile = with_other_layers(tile, &layers, &bare);
    }
    if tile.open_count == 0 {
        return None;
    }
    tile.mesh = mesh_of(&tile, layers, old, max_rise);
    let costs = tile.mesh.polygons.iter().map(|polygon| polygon.cost);
    (tile.least_cost, tile.greatest_cost) =
        (costs.clone().fold(f32::MAX, f32::min), costs.fold(0.0, f32::max));
    Some(tile)
}

/// A whole tile but for its mesh, from the tables of some `layers` and the rest of an `old` one.
fn with_other_layers(part: Tile, layers: &Range<u32>, old: &Tile) -> Tile {
    fn spliced<T: Clone>(old: &[T], taken: Range<usize>, new: &[T]) -> Cow<'static, [T]> {
        Cow::Owned([&old[..taken.start], new, &old[taken.end..]].concat())
    }
    let (by_layer, nodes) = (layers.start as usize..layers.end as usize, nodes_of(layers));
    let all_rows = rows_of(&(0..old.floors.layers)).end;
    let was_open: u32 = open_rows(&old.words[nodes.clone()]).map(u32::count_ones).sum();
    Tile {
        words: spliced(&old.words, nodes, &part.words),
        stops: spliced(&old.stops, by_layer.clone(), &part.stops),
        plain: spliced(&old.plain, by_layer, &part.plain),
        shifts: old.shifts.spliced(all_rows, rows_of(layers), &part.shifts),
        passages: spliced_list(&old.passages, layers, &part.passages, |passage| passage.0),
        costs: old.costs.spliced(all_rows, rows_of(layers), &part.costs),
        open_count: old.open_count - was_open + part.open_count,
        ..part
    }
}

/// Cuts some `layers` into polygons, and takes those of the other layers from an `old` tile.
fn mesh_of(tile: &Tile, layers: Range<u32>, old: Option<&Tile>, max_rise: f32) -> Mesh {
    if tile.floors.bands.list.is_empty() {
        return partition(tile, layers);
    }
    let stretches = stretches(&tile.floors, layers.clone(), max_rise);
    let meshes: Vec<_> =
        stretches.map(|layers| (partition(tile, layers.clone()), layers)).collect();
    let mut parts: Vec<Part> =
        meshes.iter().map(|(mesh, layers)| Part::whole(mesh, layers)).collect();
    if let Some(old) = old {
        let [below, above] = Part::outside(&old.mesh, &layers, tile.floors.layers);
        parts.insert(0, below);
        parts.push(above);
    }
    stack(&parts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn floors_that_join_only_outside_the_tile_are_separate_pieces() {
        let grid = field(34, 3, |x, z| if z == 1 && x < 32 { '#' } else { '.' });
        let pieces = |coord| {
            derive_tile(&grid.0, coord, &graph(&grid).access, None)
                .map(|tile| (tile.mesh.piece_count, tile.open_count))
        };
        assert_eq!([IVec2::ZERO, IVec2::X].map(pieces), [Some((2, 64)), Some((1, 6))]);
    }

    #[test]
    fn a_tile_with_nowhere_to_stand_is_left_out() {
        let lake = map(&["ww"]);
        assert!(derive_tile(&lake.0, IVec2::ZERO, &graph(&lake).access, None).is_none());
    }

    #[test]
    fn only_a_tile_of_open_floor_shares_its_tables() {
        let grid = field(70, 70, |_, _| '.');
        let is_shared = |coord| matches!(graph(&grid).tile(coord).unwrap().words, Cow::Borrowed(_));
        assert_eq!([IVec2::ONE, IVec2::X].map(is_shared), [true, false]);
    }
}
