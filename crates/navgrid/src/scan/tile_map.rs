//! The rules for a tile map, whose cells are squares and whose walls are the cells left out.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::{clearance::SNUG, footing::Footing, refusal::Refusal, spans::SpanField};
use crate::{
    floors::layers::{FloorRecord, Floors},
    lattice::{coords::tile_of, direction::STEPS, rect::CellRect, tile_table::TileTable},
    settings::{grid::GridSettings, profile::Profile},
};

/// Gives each column of `window` to `write`, with what each profile may do on its floors.
pub(crate) fn filter_tile_map(
    settings: &GridSettings,
    tiles: &TileTable<Arc<Floors>>,
    window: CellRect,
    mut write: impl FnMut(IVec2, &[FloorRecord]),
) {
    let grounds: Vec<SpanField> = settings
        .profiles
        .iter()
        .map(|profile| tile_map_spans(settings, tiles, profile, window))
        .collect();
    let Some(floors) = tiles.get(tile_of(window.min)) else { return };
    let mut records = Vec::new();
    for column in window.cells() {
        records.clear();
        for node in floors.column(column) {
            let mut record = FloorRecord::new(floors.heights.get(node), floors.areas.get(node));
            for (passes, ground) in record.passes.iter_mut().zip(&grounds) {
                *passes |= ground
                    .nearest(column, record.height, 0.0)
                    .map_or(0, |index| ground.passes[index]);
            }
            records.push(record);
        }
        write(column, &records);
    }
}

/// A body's radius in cells, if it is too wide to stand beside a wall.
pub fn erosion_of(profile: &Profile, cell_size: f32) -> Option<f32> {
    Some(profile.radius / cell_size * SNUG).filter(|radius| *radius > 0.5)
}

/// The columns each way that a change of one bears on: those beside it, and beside any that it erodes.
pub fn widest_reach(settings: &GridSettings) -> i32 {
    let radii = settings.profiles.iter().filter_map(|body| erosion_of(body, settings.cell_size));
    radii.map(|radius| radius as i32 + 2).max().unwrap_or(1)
}

pub fn tile_map_spans(
    settings: &GridSettings,
    tiles: &TileTable<Arc<Floors>>,
    profile: &Profile,
    window: CellRect,
) -> SpanField {
    let cell_size = settings.cell_size;
    let (radius, reach) =
        erosion_of(profile, cell_size).map_or((0.0, -1), |radius| (radius, radius as i32));
    let mut last: (IVec2, Option<&Floors>) = (IVec2::MAX, None);
    let mut ground =
        SpanField::new(window.grown(reach + 2), settings, profile, profile.step + 1e-3);
    for (index, column) in ground.cells.cells().enumerate() {
        if last.0 != tile_of(column) {
            last = (tile_of(column), tiles.get(tile_of(column)).map(|floors| &**floors));
        }
        let Some(floors) = last.1 else { continue };
        let mut nodes =
            floors.column(column).map(|node| (node, floors.heights.get(node))).peekable();
        while let Some((node, height)) = nodes.next() {
            if nodes.peek().is_none_or(|above| above.1 - height >= profile.height - 1e-3) {
                ground.push(index, height, Vec2::ZERO, floors.areas.get(node));
            }
        }
    }
    ground.find_smooth_edges();
    ground.join(|_, _, _| Footing::Firm);

    let mut refused = Vec::new();
    let ledges = if reach < 0 { Vec::new() } else { ground.ledges(window.grown(reach + 1)) };
    for (index, direction) in ledges {
        ground.spread(index, reach, |other, offset| {
            let gap = ((offset - STEPS[direction]).abs().as_vec2() - 0.5).max(Vec2::ZERO);
            refused.extend((gap.length() < radius).then_some(other));
        });
    }
    for index in refused {
        ground.refuse(index, Refusal::NearWall, None);
    }
    ground.set_passes(window, true, |_, _| true);
    ground
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, fixtures::*};

    fn row(grid: &Grid, z: i32, radius: f32) -> String {
        let profile = Profile::default().with_radius(radius);
        let ground =
            tile_map_spans(grid.settings(), &grid.0.floors, &profile, rect((0, z), (10, z)));
        let is_open = |x| ground.column(IVec2::new(x, z)).any(|span| ground.passes[span] != 0);
        (0..11).map(|x| if is_open(x) { '.' } else { '#' }).collect()
    }

    #[test]
    fn a_wide_body_keeps_its_radius_from_the_sides_of_missing_cells() {
        let grid = field(11, 11, |x, z| if (x, z) == (5, 5) { '#' } else { '.' });
        assert_eq!(row(&grid, 5, 0.5), ".....#.....");
        assert_eq!(row(&grid, 5, 0.6), "#...###...#");
        assert_eq!(row(&grid, 5, 1.6), "##.#####.##");
        // The hole's corner is 0.71 from the centre diagonally beside it, and 1.58 from the next.
        assert_eq!(row(&grid, 4, 0.7), "#....#....#");
        assert_eq!(row(&grid, 4, 1.55), "##..###..##");
    }

    #[test]
    fn a_floor_needs_headroom_under_the_next() {
        for (deck, expected) in [(1.8, vec![0.0, 1.8]), (1.7, vec![1.7])] {
            let grid = with_floors(&map(&["."]), 0, 0, &[0.0, deck]);
            assert!(graph(&grid).column(IVec2::ZERO).map(|cell| cell.height()).eq(expected));
        }
    }

    #[test]
    fn floors_join_within_a_step() {
        let grid = map(&["013"]);
        assert_eq!([0, 1, 2].map(|x| cell(&grid, x, 0).moves()), [0b001, 0b100, 0]);
    }
}
