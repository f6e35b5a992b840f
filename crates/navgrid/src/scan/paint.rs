//! The rules for a tile map, whose cells are squares and whose walls are the cells left out.

use glam::{IVec2, Vec2};

use super::{
    Refusal,
    body::SNUG,
    footing::Footing,
    ground::{Ground, Tread},
};
use crate::{
    Profile,
    grid::{
        Snapshot,
        floors::{FloorRecord, Floors},
        lattice::{CellRect, STEPS, tile_of},
    },
};

/// Gives each column of `window` to `write`, with what each profile may do on its floors.
pub(crate) fn paint_window(
    grid: &Snapshot,
    window: CellRect,
    mut write: impl FnMut(IVec2, &[FloorRecord]),
) {
    let grounds: Vec<Ground> = grid
        .settings
        .profiles
        .iter()
        .map(|profile| painted_ground(grid, profile, window))
        .collect();
    let Some(floors) = grid.floors.get(tile_of(window.min)) else { return };
    let mut records = Vec::new();
    for column in window.cells() {
        records.clear();
        for node in floors.column(column) {
            let mut record = FloorRecord::new(floors.heights.get(node), floors.areas.get(node));
            for (passes, ground) in record.passes.iter_mut().zip(&grounds) {
                *passes |= ground
                    .nearest(column, record.height, 0.0)
                    .map_or(0, |index| ground.treads[index].pass);
            }
            records.push(record);
        }
        write(column, &records);
    }
}

pub(super) fn painted_ground(grid: &Snapshot, profile: &Profile, window: CellRect) -> Ground {
    let cell_size = grid.settings.cell_size;
    let radius = profile.radius / cell_size * SNUG;
    let reach = if radius > 0.5 { radius as i32 } else { -1 };
    let mut last: (IVec2, Option<&Floors>) = (IVec2::MAX, None);
    let mut ground = Ground::new(window.grown(reach + 2), |column, treads| {
        if last.0 != tile_of(column) {
            last = (tile_of(column), grid.floors.get(tile_of(column)).map(|floors| &**floors));
        }
        let (Some(floors), first) = (last.1, treads.len()) else { return };
        for node in floors.column(column) {
            let height = floors.heights.get(node);
            if treads[first..]
                .last()
                .is_some_and(|below| height - below.height < profile.height - 1e-3)
            {
                treads.pop();
            }
            treads.push(Tread::new(column, height, Vec2::ZERO, floors.areas.get(node)));
        }
    });
    ground.join(cell_size, profile.step + 1e-3, |_, _, _| Footing::Firm);

    let mut refused = Vec::new();
    let brinks = if reach < 0 { Vec::new() } else { ground.brinks(window.grown(reach + 1)) };
    for (index, direction) in brinks {
        let blocked = ground.treads[index].column + STEPS[direction];
        ground.spread(index, reach, |other| {
            let gap =
                ((ground.treads[other].column - blocked).abs().as_vec2() - 0.5).max(Vec2::ZERO);
            refused.extend((gap.length() < radius).then_some(other));
        });
    }
    for index in refused {
        ground.treads[index].refuse(Refusal::NearWall, None);
    }
    ground.set_passes(window, |_| true);
    ground
}
